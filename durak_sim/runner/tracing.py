"""Playing one game of a job by itself, move by move, as a record."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from durak_sim.engine.engine_job import EngineJob, Seating
from durak_sim.engine.game import OVER, Game
from durak_sim.engine.simulate import STEP_WORDS, deal_round, play_noting
from durak_sim.errors import StrategyError
from durak_sim.plugins.faults import explain
from durak_sim.records.writing import RecordWriter
from durak_sim.runner.chunks import setup_for
from durak_sim.runner.jobs import Job, Seats
from durak_sim.runner.lookout import Lookout, Scene
from durak_sim.runner.progress import Progress
from durak_sim.runner.threads import watched


class Tracer:
    """`lines` gets a line of JSON for each round that is played. After a fault, the last has the moves up to it."""

    def __init__(self, job: Job, progress: Progress) -> None:
        self.job, self.progress = job, progress
        self.lines: list[str] = []
        self._game = Game()
        self._rules = job.rules.departures()
        self._writer: RecordWriter | None = None  # of the round at hand
        self._buffer = np.empty((256, STEP_WORDS), np.int64)

    def _note_steps(self) -> None:
        """Every move that was made counts as a decision of its seat."""
        if self._writer:
            self._writer.add(self._buffer[: self._game.decisions.sum() - len(self._writer.steps)].tolist())

    def _end_line(self) -> None:
        if self._writer:
            self._note_steps()
            self.lines.append(self._writer.line(self._game))
            self._writer = None

    def _start_line(self, number: int, seats: Seats, rounds: int) -> None:
        job = self.job
        about = {"seed": job.seed, "game": number, "strategies": [job.entrants[entrant].name for entrant in seats]}
        if job.matches:
            about |= {"round": rounds, "points": self._game.points[: len(seats)].tolist()}
        self._writer = RecordWriter(self._game, about | {"rules": self._rules})

    def _play(self, number: int, lookout: Lookout) -> None:
        job, setup, rounds = self.job, setup_for(self.job), 0
        deal, index = divmod(number - 1, job.games_per_deal)
        _, seats = job.seatings[index]
        game, engine_job = setup.game.copy(), EngineJob(setup.engine_job.words.copy())
        self._game, engine_job.played, scene = game, index, Scene(job, game, engine_job, deal)
        sums = np.zeros(job.layout.size, np.int64)
        while deal_round(game.words, engine_job.words, setup.seatings, index, deal, sums):
            rounds += 1
            self._start_line(number, seats, rounds)
            while game.phase != OVER:
                sound = False
                with suppress(SystemError), lookout.following(scene):  # numba's word for an exception in object mode
                    sound = play_noting(game.words, engine_job.words, setup.seatings, index, self._buffer)
                if lookout.halt[0]:
                    return
                if not sound:
                    raise StrategyError(
                        f"{explain(scene.entrant(), game, engine_job.bad_move)}\n{job.how_to_see(deal, index)}"
                    )
                self._note_steps()
            self._end_line()

    def play(self, numbers: Iterable[int]) -> list[str]:
        """The lines of these games, which count from 1."""

        def work(lookout: Lookout) -> None:
            _warm_up()
            for number in numbers:
                if not lookout.halt[0]:
                    self._play(number, lookout)

        self.lines = []
        try:
            with self.progress.naming_stalls():
                stall = watched(self.job, work, self.progress.note_stalls)
            if stall:
                raise StrategyError(str(stall))
        except (StrategyError, KeyboardInterrupt):
            self._end_line()
            raise
        return self.lines


def _warm_up() -> None:
    """Compiling is no part of a strategy's time for a move."""
    play_noting(
        Game().words, EngineJob().words, np.zeros((0, Seating.size), np.int64), 0, np.empty((0, STEP_WORDS), np.int64)
    )
