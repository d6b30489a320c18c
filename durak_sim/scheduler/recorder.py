"""Records of a job's games: single games that are played by themselves, and the file of `--record`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from durak_sim.common.errors import InputError, StrategyError
from durak_sim.common.files import disk_is_full, replacing, writing_to
from durak_sim.records.reading import LONGEST_LINE, parse_record
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.driver import GameRange
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.threads import watched
from durak_sim.scheduler.watchdog import Stall


class Recorder:
    """Plays single games into `lines` of JSON, one for a round. After a fault, the last has the moves up to it."""

    def __init__(self, job: Job, coordinator: Coordinator) -> None:
        self.job = job.as_kind(Job, recorded=True, per_move=False)
        self.progress, self._hosts = coordinator.progress, coordinator.hosts
        self.lines: list[str] = []

    def play(self, numbers: Sequence[int]) -> list[str]:
        """The lines of these games, which follow one another and count from 1."""
        job, worker = self.job, Worker(self._hosts)
        deal, first = divmod(numbers[0] - 1, job.games_per_deal)
        work = partial(worker.play_pausably, job, GameRange(deal, first, first + len(numbers), singly=True))
        self.lines = []
        try:
            with self.progress.naming_stalls():
                played = watched(job, work, self.progress.note_stalls, worker.watchdog)
        finally:
            if worker.host:
                worker.host.end_record()
                self.lines = worker.host.played.lines
        if isinstance(played, Stall):
            raise StrategyError(str(played))
        self.lines = played.lines
        for warning in played.warnings:
            self.progress.warn(warning)
        if played.fault:
            raise StrategyError(played.fault)
        return self.lines


def _is_record(path: Path) -> bool:
    with path.open("rb") as file, suppress(InputError, UnicodeError):
        return not (first := file.readline(LONGEST_LINE)) or bool(parse_record(first.decode()))
    return False


@contextmanager
def writing_a_record(path: Path, overwrite: bool) -> Iterator[Callable[[list[str]], None]]:
    """Gives a function that takes the lines. A record is replaced only by a longer one, or with `overwrite`."""
    if os.path.exists(path) and not path.is_file():
        raise InputError(f"cannot record to {path}: it is not a file. Name one, such as games.jsonl.")
    taken = InputError(f"{path} holds other games. Choose another file for --record, or add --overwrite.")

    def write(lines: list[str]) -> None:
        text = "".join(f"{line}\n" for line in lines).encode()
        if not text.startswith(old.read(len(text))):
            raise taken
        new.write(text)

    with writing_to(path), ExitStack() as stack:
        try:
            if path.exists() and not _is_record(path):
                raise InputError(f"{path} is not a record, so it is not replaced. Choose another file for --record.")
            old = stack.enter_context(open(path if path.exists() and not overwrite else os.devnull, "rb"))
            new = stack.enter_context(stack.enter_context(replacing(path.resolve())).open("wb"))
        except OSError as error:
            if disk_is_full(error):
                raise
            raise InputError(f"cannot record to {path}: {error.strerror}. Choose another file.") from None
        yield write
        if old.read(1):
            raise taken
        old.close()
