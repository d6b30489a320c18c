"""Playing games of a job by themselves, move by move, as records."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from durak_sim.errors import InputError, StrategyError
from durak_sim.files import disk_is_full, replacing, writing_to
from durak_sim.jobs.job import Job
from durak_sim.runner.coordinator import Coordinator
from durak_sim.runner.driver import GameRange
from durak_sim.runner.host_pool import Worker
from durak_sim.runner.threads import watched
from durak_sim.runner.watchdog import Stall

GAMES_AT_ONCE = 64


class Recorder:
    """Plays single games into `lines` of JSON, one for a round. After a fault, the last has the moves up to it."""

    def __init__(self, job: Job, coordinator: Coordinator) -> None:
        self.job, self.progress, self._hosts = job, coordinator.progress, coordinator.hosts
        self.lines: list[str] = []

    def play(self, numbers: Sequence[int]) -> list[str]:
        """The lines of these games, which follow one another and count from 1."""
        job, worker = self.job, Worker(self._hosts)
        deal, first = divmod(numbers[0] - 1, job.games_per_deal)
        work = partial(worker.play_pausably, job, GameRange(deal, first, first + len(numbers), recorded=True))
        self.lines = []
        try:
            with self.progress.naming_stalls():
                played = watched(job, work, self.progress.note_stalls, worker.watchdog)
        finally:
            if worker.host:
                worker.host.end_line()
                self.lines = worker.host.played.lines
        if isinstance(played, Stall):
            raise StrategyError(str(played))
        self.lines = played.lines
        for warning in played.warnings:
            self.progress.warn(warning)
        if played.fault:
            raise StrategyError(played.fault)
        return self.lines


def write_record(path: Path, job: Job, numbers: range, overwrite: bool, coordinator: Coordinator) -> None:
    """A file that is there already is replaced only if the new one starts with all of it, or with `overwrite`."""
    if os.path.exists(path) and not path.is_file():
        raise InputError(f"cannot record to {path}: it is not a file. Name one, such as games.jsonl.")
    progress = coordinator.progress
    taken = InputError(f"{path} holds other games. Choose another file for --record, or add --overwrite.")

    with writing_to(path), ExitStack() as stack:
        try:
            old = stack.enter_context(open(path if path.exists() and not overwrite else os.devnull, "rb"))
            new = stack.enter_context(stack.enter_context(replacing(path.resolve())).open("wb"))
        except OSError as error:
            if disk_is_full(error):
                raise
            raise InputError(f"cannot record to {path}: {error.strerror}. Choose another file.") from None
        progress.begin("record", len(numbers))
        for start in range(0, len(numbers), GAMES_AT_ONCE):
            batch = numbers[start : start + GAMES_AT_ONCE]
            text = "".join(f"{line}\n" for line in Recorder(job, coordinator).play(batch)).encode()
            if not text.startswith(old.read(len(text))):
                raise taken
            new.write(text)
            progress.advance(len(batch), stored=True)
        if old.read(1):
            raise taken
        old.close()
