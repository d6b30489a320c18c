"""A run folder: a manifest, the plug-ins' sources, and for each study its tallies, tables and figures."""

import itertools
import json
import os
import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from durak_sim.common.errors import DurakError, InputError, quoted
from durak_sim.common.files import (
    PARTIAL,
    digest,
    disk_is_full,
    file_digest,
    move,
    scratch_files,
    write_file,
    writing_to,
)
from durak_sim.common.folder_names import ATTEMPT, LOCK, MANIFEST, RESULT, SET_ASIDE
from durak_sim.common.json_data import Json, as_json
from durak_sim.common.version import FORMAT, __version__
from durak_sim.native.cache import package_digest
from durak_sim.storage.legacy import unlisted_parts

MAX_MANIFEST_BYTES = 256 << 20


class Busy(InputError):
    """Raised when another process holds the folder."""


@cache
def versions() -> Json:
    libraries = {
        name: version(name) for name in ("numba", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "cmaes")
    }
    return {"durak-sim": __version__, "engine": package_digest(), "python": platform.python_version()} | libraries


def _seal_of(manifest: Json) -> str:
    """The manifest's own hash. It shows accidents, not forgery: only a replay can."""
    return digest(json.dumps({name: value for name, value in manifest.items() if name != "seal"}).encode())


def numbered(path: Path) -> Iterator[Path]:
    """The path, and then the same with -2, -3 and so on."""
    yield path
    yield from (Path(f"{path}-{number}") for number in itertools.count(2))


def beside(name: str) -> Iterator[str]:
    """A file's name, and then those that it gets while the user's edits have the ones before."""
    return (f"{stem.as_posix()}{Path(name).suffix}" for stem in numbered(Path(name).with_suffix("")))


class RunFolder:
    """A folder of results. Only files that its manifest lists are ever replaced or removed, and no edited one.

    Work that would displace results is done in an *attempt*: a run folder within the folder, whose files are moved
    up when it is finished.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def inside(self, name: str) -> Path:
        """A file named by a manifest, which may have come from anyone and must not point elsewhere."""
        path = self.path / name
        if PurePosixPath(name).is_absolute() or not path.resolve().is_relative_to(self.path.resolve()):
            raise DurakError(f"{self.path / MANIFEST} is damaged: it names {quoted(name)}, outside the folder.")
        return path

    def damage(self, name: str, expected: str) -> str:
        """What is wrong with a file that should have this hash, if anything."""
        path = self.inside(name)
        if not path.is_file():
            return f"{path} is missing."
        return "" if file_digest(path) == expected else f"{path} is damaged: it does not match its hash."

    def read_manifest(self) -> Json:
        path = self.path / MANIFEST
        if not os.path.isfile(path):
            if os.path.isfile(self.path / RESULT):
                raise DurakError(f"{self.path} is damaged: its {MANIFEST} is missing.")
            raise InputError(f"{self.path} is not a run folder: it has no {MANIFEST}. Give a folder made with --out.")
        try:
            if path.stat().st_size > MAX_MANIFEST_BYTES:
                raise ValueError("it is larger than the limit of 256 MiB")
            manifest = json.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise InputError(f"{self.path} has format {manifest['format']}, from a later durak-sim. Upgrade.")
            if manifest["seal"] != _seal_of(manifest):
                raise DurakError(f"{path} is damaged: its contents do not match their hash.")
            _ = manifest["finished"], manifest["versions"]["durak-sim"]
            for name in [*manifest["files"], *(study["folder"] for study in manifest["studies"])]:
                self.inside(name)
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise DurakError(f"{path} is damaged: {type(error).__name__}: {error}") from None
        return manifest

    def seal(self, manifest: Json) -> None:
        write_file(self.path / MANIFEST, as_json(manifest | {"seal": _seal_of(manifest)}))

    def edits(self) -> set[str]:
        """The files of ours that no longer have their hashes. They are the user's now."""
        try:
            manifest = self.read_manifest()
        except DurakError:
            return set()
        changed = (name for name, known in manifest["files"].items() if known and self.damage(name, known))
        return {name for name in (*changed, *manifest.get("edited", ())) if self.inside(name).is_file()}

    def write(self, manifest: Json, files: Mapping[str, bytes], like: Mapping[str, Path] | None = None) -> None:
        """Adds files to the manifest, writes them, and then gives them their hashes. So none is ever there unlisted."""
        if missing := {name: content for name, content in files.items() if self.damage(name, digest(content))}:
            known = {name: manifest["files"].get(name) for name in missing if (self.path / name).is_file()}
            self.set_aside([self.path / name for name in known if known[name] and self.damage(name, known[name])])
            self.seal(manifest | {"files": manifest["files"] | dict.fromkeys(missing)})
        for name, content in missing.items():
            write_file(self.inside(name), content, (like or {}).get(name))
        hashes = manifest["files"] | {name: digest(content) for name, content in files.items()}
        manifest["files"] = dict(sorted(hashes.items()))
        self.seal(manifest)

    def set_aside(self, paths: Iterable[Path]) -> None:
        aside = next(path for path in numbered(self.path / SET_ASIDE) if not os.path.lexists(path))
        for path in paths:
            (aside / self.name_of(path)).parent.mkdir(parents=True, exist_ok=True)
            move(path, aside / self.name_of(path))

    def strangers(self) -> list[Path]:
        """What is in a folder that has no manifest."""
        ignored = (LOCK, ".DS_Store", ".gitkeep")
        return [path for path in self.path.iterdir() if path.name not in ignored and path.suffix != PARTIAL]

    def listed(self) -> set[str]:
        """The files that we wrote. Without a manifest that can be trusted, none is known to be ours."""
        try:
            manifest = self.read_manifest()
        except DurakError:
            return set()
        return {*manifest["files"], *map(self.name_of, unlisted_parts(self.path, manifest))}

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def in_the_way(self, names: Iterable[str]) -> list[Path]:
        """Other people's files where these would go."""
        ours = self.listed()
        wanted = [self.path / name for name in sorted({*names} - ours) if name != MANIFEST or not ours]
        folders = {parent for path in wanted for parent in path.parents if parent.is_relative_to(self.path)}
        return [*filter(os.path.lexists, wanted), *filter(Path.is_file, folders)]

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            path = self.inside(name)
            if not path.is_dir():
                path.unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (self.path / parent).rmdir()

    def clear(self) -> None:
        """The manifest goes last, so that no file is left unaccounted for."""
        self.sweep_up()
        self.remove([*self.listed() - self.edits(), MANIFEST])

    def attempts(self) -> list["RunFolder"]:
        found = []
        for path in sorted(self.path.glob(f"{ATTEMPT}*")):
            with suppress(DurakError):
                found += (
                    [RunFolder(path)]
                    if not path.is_symlink() and RunFolder(path).read_manifest().get("attempt")
                    else []
                )
        return found

    def new_attempt(self) -> "RunFolder":
        for folder in map(RunFolder, numbered(self.path / ATTEMPT)):
            if not os.path.lexists(folder.path) or (folder.path.is_dir() and not folder.strangers()):
                break
        return folder

    def drop(self, attempt: "RunFolder") -> None:
        attempt.clear()
        attempt.remove([LOCK])
        with suppress(OSError):
            attempt.path.rmdir()

    def publish(self, attempt: "RunFolder") -> None:
        """Moves a finished attempt's files up. If that is cut short, doing it again completes it."""
        manifest = attempt.read_manifest()
        ours = self.listed()
        edits = self.edits()
        waiting = [name for name in manifest["files"] if attempt.inside(name).exists()]
        self.set_aside({*self.in_the_way([*waiting, MANIFEST]), *map(self.inside, edits.intersection(waiting))})
        for name in waiting:
            self.inside(name).parent.mkdir(parents=True, exist_ok=True)
            move(attempt.inside(name), self.inside(name))
        self.sweep_up()
        self.remove(ours - edits - set(manifest["files"]))
        self.seal({name: value for name, value in manifest.items() if name not in ("attempt", "seal")})
        self.drop(attempt)

    def unpublished(self) -> list["RunFolder"]:
        return [attempt for attempt in self.attempts() if attempt.read_manifest()["finished"]]

    def settled_manifest(self) -> Json:
        """The manifest for a reader, after completing any move that was cut short."""
        if self.unpublished():
            with writing_to(self.path), self.locked():
                pass
        return self.read_manifest()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system's own lock, which ends with the process however that ends."""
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
            for attempt in self.unpublished():
                self.publish(attempt)
            yield
        finally:
            lock.release()

    def sweep_up(self) -> None:
        """Removes the scratch files of a process that was killed while writing."""
        for name in [*self.listed(), MANIFEST]:
            for scratch in scratch_files(self.inside(name)):
                scratch.unlink()
