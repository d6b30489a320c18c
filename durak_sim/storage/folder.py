"""A run folder, with its lock and the attempts in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from durak_sim.common.errors import DurakError, InputError
from durak_sim.common.files import disk_is_full, move, writing_to
from durak_sim.common.folder_names import ATTEMPT, LOCK, MANIFEST
from durak_sim.common.json_data import Json
from durak_sim.storage.listed_folder import ListedFolder
from durak_sim.storage.numbering import numbered_paths


class Busy(InputError):
    """Raised when another process holds the folder."""


class RunFolder(ListedFolder):
    """A folder of results: a manifest, the plug-ins' sources, and for each study its tallies, tables and charts.

    Work that would displace results is done in an *attempt*: a run folder within the folder, whose files are moved
    up when it is finished.
    """

    def _is_attempt(self) -> bool:
        if self.path.is_symlink():
            return False
        try:
            manifest = self.read_manifest()
        except DurakError:
            return False
        return bool(manifest.get("attempt"))

    def _is_vacant(self) -> bool:
        """Whether nothing is at its path yet, or only an empty folder."""
        if not os.path.lexists(self.path):
            return True
        return self.path.is_dir() and not self.strangers()

    def attempts(self) -> list["RunFolder"]:
        candidates = [RunFolder(path) for path in sorted(self.path.glob(f"{ATTEMPT}*"))]
        return [candidate for candidate in candidates if candidate._is_attempt()]

    def _finished_attempts(self) -> list["RunFolder"]:
        """The attempts whose files were still to be moved up when their process ended."""
        return [attempt for attempt in self.attempts() if attempt.read_manifest()["finished"]]

    def new_attempt(self) -> "RunFolder":
        """The first place that is free for an attempt. Nothing is written there yet."""
        for path in numbered_paths(self.path / ATTEMPT):
            attempt = RunFolder(path)
            if attempt._is_vacant():
                break
        return attempt

    def drop(self, attempt: "RunFolder") -> None:
        """Removes an attempt. Its folder stays if it holds any of the user's files."""
        attempt.clear()
        attempt.remove([LOCK])
        with suppress(OSError):
            attempt.path.rmdir()

    def publish(self, attempt: "RunFolder") -> None:
        """Moves a finished attempt's files up into this folder. If it is interrupted, a second call completes it."""
        manifest = attempt.read_manifest()
        ours = self.listed()
        edits = self.edits()
        to_move = [name for name in manifest["files"] if attempt.inside(name).exists()]

        displaced = set(self.in_the_way([*to_move, MANIFEST]))
        displaced.update(self.inside(name) for name in edits.intersection(to_move))
        self.set_aside(displaced)

        for name in to_move:
            target = self.inside(name)
            target.parent.mkdir(parents=True, exist_ok=True)
            move(attempt.inside(name), target)

        self.remove_scratch_files()
        outdated = ours - edits - set(manifest["files"])
        self.remove(outdated)
        published = {key: value for key, value in manifest.items() if key not in ("attempt", "seal")}
        self.seal(published)
        self.drop(attempt)

    def settle_and_read_manifest(self) -> Json:
        """Completes any move of an attempt's files that was cut short, and then returns the manifest."""
        if self._finished_attempts():
            with writing_to(self.path), self.locked():
                pass  # taking the lock completes the move
        return self.read_manifest()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Locks the folder, which is made if need be, and first publishes any finished attempt.

        The lock is the operating system's, so it is released however the process ends.
        """
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise Busy(f"another process is writing to {self.path}. Wait for it, or choose another --out.") from None
        except OSError as error:
            if disk_is_full(error):
                raise
            raise InputError(f"cannot use {self.path} as a folder: {error.strerror}. Choose another --out.") from None
        try:
            for attempt in self._finished_attempts():
                self.publish(attempt)
            yield
        finally:
            lock.release()
