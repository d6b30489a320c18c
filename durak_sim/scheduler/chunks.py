"""Playing a chunk of a job's deals, on whichever driver the job needs."""

import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob
from durak_sim.engine.orders import orders_size
from durak_sim.engine.pausable import warm_up_driver
from durak_sim.engine.playouts import play_moves, warm_up_playouts
from durak_sim.engine.rest_of_match import MEMO_WORDS
from durak_sim.engine.tally import row_width
from durak_sim.native.engine_cache import Engine
from durak_sim.native.structs import Words
from durak_sim.scheduler.builds import NONE_REMAINING, Remaining
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.driver import GameRange, Played
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.judging import FinishingOrders, Playouts
from durak_sim.scheduler.ledger import Block, MoveRows, Rows, block_end
from durak_sim.scheduler.searching import Proposing, Race
from durak_sim.scheduler.setup import setup_for
from durak_sim.scheduler.watchdog import GameInPlay, Stall, Watchdog


@dataclass
class Chunk:
    start: int
    stop: int  # short of what was asked if time ran out
    pieces: list[Block] = field(default_factory=list)
    rows: list[Rows] = field(default_factory=list)
    moves: list[MoveRows] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # of a record
    files_read: dict[int, set[str]] = field(default_factory=dict)  # by entrant
    seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)
    fault: str = ""
    fault_deal: int = 0

    @classmethod
    def failed(cls, stall: Stall) -> "Chunk":
        return cls(stall.deal, stall.deal, fault=str(stall), fault_deal=stall.deal)


def _status_of(play: Callable[[], int]) -> int:
    try:
        return play()
    except SystemError:  # numba's word for an exception in object mode
        return FAILED


def _fresh(job: Job, start: int, stop: int) -> tuple[GameInPlay, Played]:
    setup = setup_for(job)
    in_play = GameInPlay(job, setup.game.copy(), EngineJob(setup.engine_job.words.copy()), start)
    return in_play, Played.nothing(job, (stop - start) * job.games_per_deal)


@lru_cache(maxsize=64)
def _memo_for(score: tuple[Any, ...]) -> Words:
    """The worths of the ways to end a round, which all playouts at one score of a match share."""
    return np.zeros(MEMO_WORDS, np.int64)


def _play_moves(job: Playouts, start: int, stop: int, watchdog: Watchdog) -> Played:
    in_play, played = _fresh(job, start, stop)
    game, seatings = in_play.game, setup_for(job).seatings
    memo = _memo_for((job.rules, job.orders.tobytes(), game.points.tobytes(), game.rounds_over))
    play = partial(play_moves, game.words, in_play.engine_job.words, seatings, np.array(job.moves), job.orders, memo)
    warm_up_playouts()  # compiling is no part of a strategy's time for a move
    with watchdog.following(job, lambda: in_play):
        samples = job.first_sample + start, job.first_sample + stop
        return played.ended(_status_of(lambda: play(*samples, played.sums, watchdog.halt)), in_play)


def _play_on(engine: Engine, job: Job, start: int, stop: int, watchdog: Watchdog) -> Played:
    in_play, played = _fresh(job, start, stop)
    arguments = in_play.game.words, in_play.engine_job.words, setup_for(job).seatings, start, stop
    rows = np.zeros(orders_size(stop - start), np.int64) if in_play.engine_job.by_orders else played.rows
    with watchdog.following(job, lambda: in_play) if engine.in_memory else nullcontext():
        status = _status_of(lambda: engine.call(*arguments, played.sums, rows, watchdog.halt))
    if status == FAILED and not engine.in_memory:  # it cannot show the position, so another plays up to it
        return _play_on(setup_for(job).engines.calling, job, start, stop, watchdog)
    return played.ended(status, in_play)


def _play_fast(job: Job, start: int, stop: int, watchdog: Watchdog) -> Played:
    """Plays some deals on the best engine that there is so far."""
    engines = setup_for(job).engines
    on_trial, played = engines.on_trial(), _play_on(engines.best, job, start, stop, watchdog)
    if on_trial and played.status == DONE:
        tried = _play_on(on_trial, job, start, stop, watchdog)
        if tried.status != STOPPED:
            agreed = tried.status == DONE and np.array_equal(tried.sums, played.sums)
            engines.judge(agreed, (stop - start) * job.games_per_deal)
    return played


def is_fast(job: Job) -> bool:
    return type(job) is Job and not (job.hosted or job.logs_moves or job.recorded)


def _play(job: Job, start: int, stop: int, worker: Worker) -> Played:
    if isinstance(job, Playouts):
        return _play_moves(job, start, stop, worker.watchdog)
    if isinstance(job, Race):
        from durak_sim.scheduler.racing import play_race

        return play_race(job, *_fresh(job, start, stop), stop, worker.watchdog)
    if is_fast(job):
        return _play_fast(job, start, stop, worker.watchdog)
    return worker.play_pausably(job, GameRange(start, 0, (stop - start) * job.games_per_deal))


def _proposals(job: Proposing, watchdog: Watchdog) -> Chunk:
    from durak_sim.scheduler.racing import propose

    began, (in_play, played) = time.perf_counter(), _fresh(job, 0, job.deals)
    piece = Block(0, job.deals, propose(job, in_play, played, watchdog))
    return Chunk(0, job.deals, [piece], seconds=time.perf_counter() - began, fault=played.fault)


def _finishing_orders(job: FinishingOrders, watchdog: Watchdog) -> Chunk:
    began, (in_play, played) = time.perf_counter(), _fresh(job, 0, job.deals)
    engine, rows = setup_for(job).engines.calling, np.empty(job.deals * row_width(job.rules.players), np.int64)
    arguments = in_play.game.words, in_play.engine_job.words, setup_for(job).seatings, 0, job.deals
    with watchdog.following(job, lambda: in_play):
        played.ended(_status_of(lambda: engine.call(*arguments, played.sums, rows, watchdog.halt)), in_play)
    if played.status != DONE:
        return Chunk(0, 0, fault=played.fault)
    return Chunk(0, job.deals, [Block(0, job.deals, job.orders_in(rows))], seconds=time.perf_counter() - began)


def play_chunk(
    job: Job, start: int, stop: int, seconds: float, worker: Worker, remaining: Remaining = NONE_REMAINING
) -> Chunk:
    """Plays from deal `start` towards `stop` for about `seconds` at most, with a piece for each block on the way."""
    if isinstance(job, Proposing):
        return _proposals(job, worker.watchdog)
    if isinstance(job, FinishingOrders):
        return _finishing_orders(job, worker.watchdog)
    setup, chunk, most = setup_for(job), Chunk(start, start), job.most_deals
    sums, piece, step = np.zeros(job.layout.size, np.int64), start, 1
    while True:
        limit = min(stop, piece + most, stop if job.one_block else block_end(piece))
        end = min(limit, chunk.stop + step) if job.slots == 1 else min(stop, job.cut_at(chunk.stop + 1))
        began, played = time.perf_counter(), _play(job, chunk.stop, end, worker)
        if played.status != DONE:
            chunk.stop, chunk.fault, chunk.fault_deal = piece, played.fault, played.fault_deal
            return chunk
        chunk.stop, chunk.seconds = end, chunk.seconds + (played.seconds or time.perf_counter() - began)
        sums += played.sums
        if job.per_game:
            chunk.rows.append(played.rows.reshape(-1, row_width(job.rules.players)).astype(np.int32))
        chunk.moves += played.moves
        chunk.lines += played.lines
        chunk.warnings, chunk.files_read = played.warnings, played.files_read
        is_full = (job.per_game or job.per_move or job.recorded) and end - start >= most
        done = end == stop or chunk.seconds >= seconds or is_full
        if done or end == limit or job.slots > 1:
            chunk.pieces.append(Block(piece, end, setup.named(sums)))
            sums[:], piece = 0, end
        if done:
            to_come = remaining.of_job * chunk.seconds / ((end - start) * job.games_per_deal)
            for entrant in () if isinstance(job, Race) else job.entrants:
                entrant.player.note_play(chunk.seconds, to_come)
            if is_fast(job):
                setup.engines.note((end - start) * job.games_per_deal, chunk.seconds, remaining)
            return chunk
        pace = (end - start) / max(chunk.seconds, 1e-9)
        step = max(1, min(16 * (end - start), int(pace * (seconds - chunk.seconds))))


def prepare(jobs: Iterable[Job]) -> None:
    """Compiles or loads the engines that these jobs start on, which is no part of the time that they play."""
    for job in jobs:
        if is_fast(job):
            _ = setup_for(job).engines.best
        elif not isinstance(job, Playouts | Race | FinishingOrders):
            warm_up_driver()


def make_engine(job: Job) -> None:
    """Waits for the engine that a long run of this job would end up on."""
    for entrant in job.entrants:
        entrant.player.compile_now()
    if is_fast(job):
        setup_for(job).engines.make_now()
