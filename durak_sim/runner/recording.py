"""Writing a job's games to a record file."""

import os
from contextlib import ExitStack
from pathlib import Path

from durak_sim.errors import InputError
from durak_sim.files import disk_is_full, replacing, writing_to
from durak_sim.jobs.job import Job
from durak_sim.runner.coordinator import Coordinator
from durak_sim.runner.recorder import Recorder

GAMES_AT_ONCE = 64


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
            text = "".join(f"{line}\n" for line in Recorder(job, progress, coordinator.alone).play(batch)).encode()
            if not text.startswith(old.read(len(text))):
                raise taken
            new.write(text)
            progress.advance(len(batch), stored=True)
        if old.read(1):
            raise taken
        old.close()
