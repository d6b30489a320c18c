"""Playing games of a job by themselves, move by move, as records."""

from collections.abc import Sequence
from functools import partial

from durak_sim.errors import StrategyError
from durak_sim.jobs.job import Job
from durak_sim.runner.driver import GameRange
from durak_sim.runner.hosts import play_pausably
from durak_sim.runner.progress import Progress
from durak_sim.runner.threads import watched
from durak_sim.runner.watchdog import Stall, Watchdog


class Recorder:
    """`lines` gets a line of JSON for each round that is played. After a fault, the last has the moves up to it."""

    def __init__(self, job: Job, progress: Progress, alone: bool = True) -> None:
        self.job, self.progress, self._alone = job, progress, alone
        self.lines: list[str] = []

    def play(self, numbers: Sequence[int]) -> list[str]:
        """The lines of these games, which follow one another and count from 1."""
        job, watchdog = self.job, Watchdog(self._alone)
        deal, first = divmod(numbers[0] - 1, job.games_per_deal)
        work = partial(play_pausably, job, GameRange(deal, first, first + len(numbers), recorded=True))
        self.lines = []
        try:
            with self.progress.naming_stalls():
                played = watched(job, work, self.progress.note_stalls, watchdog)
        finally:
            if hosting := watchdog.hosting:
                hosting.end_line()
                self.lines = hosting.played.lines
        if isinstance(played, Stall):
            raise StrategyError(str(played))
        self.lines = played.lines
        if played.fault:
            raise StrategyError(played.fault)
        return self.lines
