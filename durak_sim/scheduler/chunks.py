"""A chunk: the deals that a worker plays in one go, in steps that grow until its time is up.

A *step* is one call that plays some deals. A *piece* is the tally of a run of steps within one block of the ledger.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from durak_sim.engine.engine_job import DONE
from durak_sim.engine.tally import row_width
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.ledger import Block, MoveRows, Rows, block_end
from durak_sim.scheduler.played import Played
from durak_sim.scheduler.setup import setup_for
from durak_sim.scheduler.watchdog import Stall

FASTEST_GROWTH = 16  # a step has at most this many times the chunk's deals so far, whose pace may have been luck
SHORTEST_SECONDS = 1e-9  # stands for a time that the clock could not measure


@dataclass
class Chunk:
    start: int
    stop: int  # short of what was asked if time ran out
    pieces: list[Block] = field(default_factory=list)  # each lies within one block of the ledger
    rows: list[Rows] = field(default_factory=list)
    moves: list[MoveRows] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # of a record
    files_read: dict[int, set[str]] = field(default_factory=dict)  # by entrant
    seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)
    fault: str = ""
    fault_deal: int = 0

    @classmethod
    def stalled(cls, stall: Stall) -> "Chunk":
        return cls(start=stall.deal, stop=stall.deal, fault=str(stall), fault_deal=stall.deal)

    @property
    def deals_a_second(self) -> float:
        return (self.stop - self.start) / max(self.seconds, SHORTEST_SECONDS)

    def add_all_but_the_tally(self, job: JobDescription, played: Played) -> None:
        if job.per_game:
            rows = played.rows.reshape(-1, row_width(job.rules.players))
            self.rows.append(rows.astype(np.int32))
        self.moves += played.moves
        self.lines += played.lines
        # These two are replaced, not added to, since a host reports them for all that it has played so far.
        self.warnings = played.warnings
        self.files_read = played.files_read


def _end_of_piece(job: JobDescription, piece_start: int, stop: int) -> int:
    """The deal before which a piece ends: at `stop`, at the end of its block, or before its sums could overflow."""
    end = min(stop, piece_start + job.most_deals)
    return end if job.one_block else min(end, block_end(piece_start))


def _is_finished(chunk: Chunk, job: JobDescription, stop: int, seconds: float) -> bool:
    keeps_rows = job.per_game or job.per_move or job.recorded
    has_too_many_rows = keeps_rows and chunk.stop - chunk.start >= job.most_deals
    return chunk.stop == stop or chunk.seconds >= seconds or has_too_many_rows


def _next_step(chunk: Chunk, seconds: float) -> int:
    """How many deals the next step plays: enough to fill the rest of the time, within FASTEST_GROWTH."""
    fitting = int(chunk.deals_a_second * (seconds - chunk.seconds))
    most = FASTEST_GROWTH * (chunk.stop - chunk.start)
    return max(1, min(fitting, most))


def play_in_steps(
    job: JobDescription, start: int, stop: int, seconds: float, play: Callable[[int, int], Played]
) -> Chunk:
    """Calls `play` on deals from `start` towards `stop`, for about `seconds` at most."""
    setup = setup_for(job)
    chunk = Chunk(start=start, stop=start)
    piece_start = start
    piece_sums = np.zeros(job.layout.size, np.int64)
    step = 1
    plays_batches = job.slot_count > 1
    while True:
        piece_end = _end_of_piece(job, piece_start, stop)
        end = min(stop, job.cut_at(chunk.stop + 1)) if plays_batches else min(piece_end, chunk.stop + step)
        began = time.perf_counter()
        played = play(chunk.stop, end)
        if played.status != DONE:
            chunk.stop = piece_start
            chunk.fault = played.fault
            chunk.fault_deal = played.fault_deal
            return chunk
        chunk.stop = end
        chunk.seconds += played.seconds or time.perf_counter() - began
        chunk.add_all_but_the_tally(job, played)
        piece_sums += played.sums

        is_finished = _is_finished(chunk, job, stop, seconds)
        if is_finished or end == piece_end or plays_batches:
            chunk.pieces.append(Block(piece_start, end, setup.named(piece_sums)))
            piece_start = end
            piece_sums[:] = 0
        if is_finished:
            return chunk
        step = _next_step(chunk, seconds)
