"""A job laid out for the engine, and the playing of a chunk of its deals."""

import re
import threading
import time
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from durak_sim.engine.deal import streams
from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating
from durak_sim.engine.game import Game
from durak_sim.engine.playouts import play_moves
from durak_sim.engine.simulate import play_deals
from durak_sim.engine.tally import row_width
from durak_sim.native.fitting import TailoredEngine
from durak_sim.native.structs import Words
from durak_sim.plugins.compiler import pack
from durak_sim.plugins.faults import explain
from durak_sim.runner.engines import NO_OUTLOOK, Engines, Outlook, general
from durak_sim.runner.jobs import Job, Playouts
from durak_sim.runner.ledger import Block, Rows, Tally, block_end
from durak_sim.runner.lookout import Lookout, Scene, Stall

PLAYOUTS = TailoredEngine(0, True)  # they have a loop of their own
_SCORES = re.compile(r"^strategy\d+\.(score|why)|^cross")
_setups: "WeakKeyDictionary[Job, Setup]" = WeakKeyDictionary()
_setting_up = threading.Lock()


@dataclass
class Chunk:
    start: int
    stop: int  # short of what was asked if time ran out
    pieces: list[Block] = field(default_factory=list)
    rows: list[Rows] = field(default_factory=list)
    seconds: float = 0.0
    fault: str = ""
    fault_deal: int = 0

    @classmethod
    def failed(cls, stall: Stall) -> "Chunk":
        return cls(stall.deal, stall.deal, fault=str(stall), fault_deal=stall.deal)


class Setup:
    def __init__(self, job: Job) -> None:
        self.game = Game(job.position) if isinstance(job, Playouts) else Game.under(job.rules)
        self.values = [pack(entrant.playable.strategy, entrant.values) for entrant in job.entrants]
        code = np.array([entrant.playable.compiled.address for entrant in job.entrants])
        values = np.array([packed.ctypes.data for packed in self.values])
        seats = np.array([seats for _, seats in job.seatings])
        self.seatings = np.zeros((len(seats), Seating.size), np.int64)
        rotations = np.array([[rotation] for rotation, _ in job.seatings])
        columns = {"strategy": code[seats], "parameters": values[seats], "entrant": seats, "rotation": rotations}
        for name, column in columns.items():
            start = Seating.fields[name].offset
            self.seatings[:, start : start + column.shape[1]] = column

        self.layout, self._scores_only = job.layout, job.scores_only
        self._names: dict[int, str] = {}
        engine_job = self.engine_job = EngineJob()
        engine_job.card_stream, engine_job.noise_stream = streams(job.seed)
        self.moves = np.array(job.moves) if isinstance(job, Playouts) else None
        self.engines: Engines | None = None
        if self.moves is not None:  # compiling is no part of a strategy's time for a move
            self.play(0, self.game.copy(), engine_job, 0, 0, self.moves, self.moves, Lookout().halt)
        else:
            engine_job.matches, engine_job.why, engine_job.entrants = job.matches, job.why, len(job.entrants)
            engine_job.length_step, engine_job.outcome_bins = job.length_step, job.outcome_bins
            for part, start in job.layout.starts.items():
                setattr(engine_job, part, start)
            codes = tuple(entrant.playable.compiled for entrant in job.entrants)
            engine_job.per_game, engine_job.games_per_deal = job.per_game, job.games_per_deal
            self.engines = Engines(self.game, engine_job, codes)

    def _kept_name(self, word: int) -> str:
        """Nothing, for a word that the job does not keep."""
        if word not in self._names:
            name = self.layout.name(word)
            self._names[word] = "" if self._scores_only and not _SCORES.search(name) else name
        return self._names[word]

    def named(self, sums: Words) -> Tally:
        words = np.flatnonzero(sums)
        tally = Counter(dict(zip(map(self._kept_name, words.tolist()), sums[words].tolist(), strict=True)))
        del tally[""]
        return tally

    def play(
        self,
        engine: int,
        game: Game,
        engine_job: EngineJob,
        start: int,
        stop: int,
        sums: Words,
        rows: Words,
        halt: Words,
    ) -> int:
        if self.moves is None:
            return play_deals(engine, game.words, engine_job.words, self.seatings, start, stop, sums, rows, halt)
        return play_moves(game.words, engine_job.words, self.seatings, self.moves, start, stop, sums, halt)

    def play_watched(self, scene: Scene, stop: int, sums: Words, rows: Words, lookout: Lookout) -> int:
        """On the best engine that there is so far."""

        def play_on(engine: TailoredEngine, sums: Words) -> int:
            arguments = engine.address, scene.game, scene.engine_job, scene.start, stop, sums, rows, lookout.halt
            try:
                with lookout.following(scene) if engine.in_memory else nullcontext():
                    return self.play(*arguments)
            except SystemError:  # numba's word for an exception in object mode
                return FAILED

        if self.engines is None:
            return play_on(PLAYOUTS, sums)
        engine, before = self.engines.best, sums.copy() if self.engines.on_trial else None
        status = play_on(engine, sums)
        if status == FAILED and not engine.in_memory:  # it cannot show the position, so the general one plays up to it
            return play_on(general(), sums)
        if status == DONE and before is not None:
            status = play_on(general(), before)
            self.engines.judge(np.array_equal(sums, before), (stop - scene.start) * scene.job.games_per_deal)
            sums[:] = before
        return status


def setup_for(job: Job) -> Setup:
    with _setting_up:
        if job not in _setups:
            _setups[job] = Setup(job)
        return _setups[job]


def warm_up() -> None:
    """Compiles the engine, or loads it, by playing no deals."""
    nothing = np.zeros(0, np.int64)
    play_deals(
        general().address,
        Game().words,
        EngineJob().words,
        np.zeros((0, Seating.size), np.int64),
        0,
        0,
        nothing,
        nothing,
        Lookout().halt,
    )


def play_chunk(
    job: Job, start: int, stop: int, seconds: float, lookout: Lookout, outlook: Outlook = NO_OUTLOOK
) -> Chunk:
    """Plays from deal `start` towards `stop` for about `seconds` at most, with a piece for each block on the way."""
    setup = setup_for(job)
    game, engine_job = setup.game.copy(), EngineJob(setup.engine_job.words.copy())
    width = row_width(job.rules.players) if job.per_game else 0
    chunk, began = Chunk(start, start), time.perf_counter()
    sums, piece, step = np.zeros(setup.layout.size, np.int64), start, 1
    most = job.most_deals
    while True:
        limit = min(stop, piece + most, stop if job.one_block else block_end(piece))
        end = min(limit, chunk.stop + step)
        rows = np.empty((end - chunk.stop) * job.games_per_deal * width, np.int64)
        scene = Scene(job, game, engine_job, chunk.stop)
        status = setup.play_watched(scene, end, sums, rows, lookout)
        if status != DONE:
            if status != STOPPED:
                chunk.fault_deal, index = scene.place()
                what = explain(scene.entrant(), game, engine_job.bad_move)
                chunk.fault = f"{what}\n{job.how_to_see(chunk.fault_deal, index)}"
            chunk.stop = piece
            return chunk
        chunk.stop, chunk.seconds = end, time.perf_counter() - began
        if width:
            chunk.rows.append(rows.reshape(-1, width).astype(np.int32))
        done = end == stop or chunk.seconds >= seconds or (job.per_game and end - start >= most)
        if done or end == limit:
            chunk.pieces.append(Block(piece, end, setup.named(sums)))
            sums[:], piece = 0, end
        if done:
            if setup.engines:
                setup.engines.note((end - start) * job.games_per_deal, chunk.seconds, outlook)
            return chunk
        pace = (end - start) / max(chunk.seconds, 1e-9)
        step = max(1, min(16 * (end - start), int(pace * (seconds - chunk.seconds))))


def make_engine(job: Job) -> None:
    """Waits for the engine that a long run of this job would end up on."""
    if engines := setup_for(job).engines:
        engines.make_now()
