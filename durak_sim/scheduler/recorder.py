"""Records of a job's games: single games that are played by themselves, and the file of `--record`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from durak_sim.common.errors import InputError, StrategyError
from durak_sim.common.files import disk_is_full, replacing, writing_to
from durak_sim.records.reading import LONGEST_LINE, parse_record
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.played import GameRange
from durak_sim.scheduler.threads import watched
from durak_sim.scheduler.watchdog import Stall


class Recorder:
    """Plays single games into `lines` of JSON, one for each round. After a fault, the last line ends at the fault."""

    def __init__(self, job: Job, coordinator: Coordinator) -> None:
        self.job = job.as_kind(Job, recorded=True, per_move=False)
        self.progress = coordinator.progress
        self._hosts = coordinator.hosts
        self.lines: list[str] = []

    def play(self, numbers: Sequence[int]) -> list[str]:
        """Plays these games, and returns their lines. The `numbers` must be consecutive, and games count from 1."""
        worker = Worker(self._hosts)
        deal, first = divmod(numbers[0] - 1, self.job.games_per_deal)
        games = GameRange(deal, first, first + len(numbers), singly=True)
        work = partial(worker.play_pausably, self.job, games)
        self.lines = []
        try:
            with self.progress.naming_stalls():
                played = watched(self.job, work, self.progress.note_stalls, worker.watchdog)
        finally:
            if worker.host:  # it played in this process, so its lines can be had even after a hang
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
    """Whether a file is empty, or begins with a game."""
    with path.open("rb") as file, suppress(InputError, UnicodeError):
        first_line = file.readline(LONGEST_LINE)
        return not first_line or bool(parse_record(first_line.decode()))
    return False


def _open_old_and_new(path: Path, overwrite: bool, stack: ExitStack) -> tuple[BinaryIO, BinaryIO]:
    """Opens the old record, which may be empty, and the file that will replace it and must begin with its games."""
    try:
        if path.exists() and not _is_record(path):
            raise InputError(f"{path} is not a record, so it is not replaced. Choose another file for --record.")
        old_path = path if path.exists() and not overwrite else Path(os.devnull)
        old = stack.enter_context(old_path.open("rb"))
        new_path = stack.enter_context(replacing(path.resolve()))
        new = stack.enter_context(new_path.open("wb"))
    except OSError as error:
        if disk_is_full(error):
            raise
        raise InputError(f"cannot record to {path}: {error.strerror}. Choose another file.") from None
    return old, new


@contextmanager
def writing_a_record(path: Path, overwrite: bool) -> Iterator[Callable[[list[str]], None]]:
    """Yields a function that writes lines to the record at `path`.

    Without `overwrite`, an existing record is replaced only by one that begins with all of its games.
    """
    if os.path.exists(path) and not path.is_file():
        raise InputError(f"cannot record to {path}: it is not a file. Name one, such as games.jsonl.")
    holds_other_games = f"{path} holds other games. Choose another file for --record, or add --overwrite."
    with writing_to(path), ExitStack() as stack:
        old, new = _open_old_and_new(path, overwrite, stack)

        def write(lines: list[str]) -> None:
            text = "".join(f"{line}\n" for line in lines).encode()
            old_text = old.read(len(text))
            if not text.startswith(old_text):
                raise InputError(holds_other_games)
            new.write(text)

        yield write
        old_is_longer = bool(old.read(1))
        if old_is_longer:
            raise InputError(holds_other_games)
        old.close()  # Windows cannot replace a file that is open
