"""A folder whose manifest lists the files that durak-sim wrote in it, with their hashes."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from durak_sim.common.errors import DurakError, InputError, quoted
from durak_sim.common.files import PARTIAL, digest, file_digest, move, scratch_files, write_file
from durak_sim.common.folder_names import LOCK, MANIFEST, RESULT, SET_ASIDE
from durak_sim.common.json_data import Json, as_json
from durak_sim.common.version import FORMAT
from durak_sim.storage.legacy import unlisted_parts
from durak_sim.storage.numbering import numbered_paths

MAX_MANIFEST_BYTES = 256 << 20  # a manifest may come from anyone, and is read whole
IGNORED_FILES = (LOCK, ".DS_Store", ".gitkeep")  # a folder that has only these counts as empty


def _seal_of(manifest: Json) -> str:
    """The manifest's *seal*: the hash of its other keys. It reveals damage, but only a replay can reveal forgery."""
    contents = {key: value for key, value in manifest.items() if key != "seal"}
    return digest(json.dumps(contents).encode())


class ListedFolder:
    """A folder in which only files that the manifest lists are replaced or removed, and none that the user edited.

    A file that is listed without a hash is still being written.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    # Names and paths

    def inside(self, name: str) -> Path:
        """The path of a name in a manifest. A manifest may come from anyone, so a name that leads out is refused."""
        path = self.path / name
        if PurePosixPath(name).is_absolute() or not path.resolve().is_relative_to(self.path.resolve()):
            raise DurakError(f"{self.path / MANIFEST} is damaged: it names {quoted(name)}, outside the folder.")
        return path

    def name_of(self, path: Path) -> str:
        """The name that a manifest has for a file in the folder."""
        return path.relative_to(self.path).as_posix()

    # The manifest

    def read_manifest(self) -> Json:
        """Returns the manifest. Raises DurakError if it is missing or damaged, or if its format is a later one."""
        path = self.path / MANIFEST
        if not os.path.isfile(path):
            if os.path.isfile(self.path / RESULT):
                if os.path.isfile(self.path.parent / MANIFEST):
                    raise InputError(f"{self.path} is only a part of a run folder. Give {self.path.parent}.")
                raise DurakError(f"{self.path} is damaged: its {MANIFEST} is missing.")
            raise InputError(f"{self.path} is not a run folder: it has no {MANIFEST}. Give a folder made with --out.")
        try:
            if path.stat().st_size > MAX_MANIFEST_BYTES:
                raise ValueError("it is larger than the limit of 256 MiB")
            manifest = json.loads(path.read_bytes())
            self._check_manifest(manifest)
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise DurakError(f"{path} is damaged: {type(error).__name__}: {error}") from None
        return manifest

    def _check_manifest(self, manifest: Json) -> None:
        if manifest["format"] > FORMAT:
            raise InputError(f"{self.path} has format {manifest['format']}, from a later durak-sim. Upgrade.")
        if manifest["seal"] != _seal_of(manifest):
            raise DurakError(f"{self.path / MANIFEST} is damaged: its contents do not match their hash.")
        # Every reader relies on these keys, so a missing one must raise its KeyError here.
        _ = manifest["finished"]
        _ = manifest["versions"]["durak-sim"]
        names = list(manifest["files"])
        names += [entry["folder"] for entry in manifest["studies"]]
        for name in names:
            self.inside(name)  # raises if the name leads out of the folder

    def seal(self, manifest: Json) -> None:
        """Writes the manifest, with its own hash added."""
        sealed = manifest | {"seal": _seal_of(manifest)}
        write_file(self.path / MANIFEST, as_json(sealed))

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        """Turns errors such as KeyError into a DurakError about damage, since a manifest may come from anyone."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, OSError) as error:
            raise DurakError(f"{self.path} is damaged: {type(error).__name__}: {error}") from None

    # What is in the folder

    def damage(self, name: str, expected_hash: str) -> str:
        """A sentence on what is wrong with a file that should have this hash. It is empty if the file is intact."""
        path = self.inside(name)
        if not path.is_file():
            return f"{path} is missing."
        if file_digest(path) != expected_hash:
            return f"{path} is damaged: it does not match its hash."
        return ""

    def listed(self) -> set[str]:
        """The names of the files that we wrote. Without a manifest that can be trusted, none is known to be ours."""
        try:
            manifest = self.read_manifest()
        except DurakError:
            return set()
        names = set(manifest["files"])
        for part in unlisted_parts(self.path, manifest):
            names.add(self.name_of(part))
        return names

    def edits(self) -> set[str]:
        """The names of the files that we wrote and that have changed since. They are the user's now."""
        try:
            manifest = self.read_manifest()
        except DurakError:
            return set()
        names = []
        for name, listed_hash in manifest["files"].items():
            if listed_hash and self.damage(name, listed_hash):
                names.append(name)
        names += manifest.get("edited", ())
        return {name for name in names if self.inside(name).is_file()}

    def strangers(self) -> list[Path]:
        """The files and folders that keep a folder without a manifest from counting as empty."""
        return [path for path in self.path.iterdir() if path.name not in IGNORED_FILES and path.suffix != PARTIAL]

    def in_the_way(self, names: Iterable[str]) -> list[Path]:
        """Other people's files that lie where files of these names, or their folders, would go."""
        ours = self.listed()
        new_names = set(names) - ours
        if ours:  # then the manifest is ours too, though it does not list itself
            new_names.discard(MANIFEST)
        new_paths = [self.path / name for name in sorted(new_names)]
        needed_folders: set[Path] = set()
        for path in new_paths:
            needed_folders.update(parent for parent in path.parents if parent.is_relative_to(self.path))
        taken_paths = [path for path in new_paths if os.path.lexists(path)]
        taken_folders = [folder for folder in needed_folders if folder.is_file()]
        return taken_paths + taken_folders

    # Changing the folder

    def write(self, manifest: Json, files: Mapping[str, bytes], like: Mapping[str, Path] | None = None) -> None:
        """Writes the files, and enters their hashes in `manifest`, which is then saved in the folder.

        The files are listed before they are written, so that none is ever there unlisted. `like` maps a name to an
        existing file whose permissions the new file gets.
        """
        if like is None:
            like = {}
        hashes = {name: digest(content) for name, content in files.items()}
        to_write = [name for name in files if self.damage(name, hashes[name])]
        if to_write:
            self._set_edits_aside(manifest, to_write)
            with_new_names = manifest["files"] | dict.fromkeys(to_write)
            self.seal(manifest | {"files": with_new_names})
        for name in to_write:
            write_file(self.inside(name), files[name], like.get(name))
        all_hashes = manifest["files"] | hashes
        manifest["files"] = dict(sorted(all_hashes.items()))
        self.seal(manifest)

    def _set_edits_aside(self, manifest: Json, names: Iterable[str]) -> None:
        """Sets aside those of these files that no longer have their hashes in `manifest`."""
        edited = []
        for name in names:
            path = self.path / name
            listed_hash = manifest["files"].get(name)
            if path.is_file() and listed_hash and self.damage(name, listed_hash):
                edited.append(path)
        self.set_aside(edited)

    def set_aside(self, paths: Iterable[Path]) -> None:
        """Moves the files to a new subfolder, in which they keep their names."""
        for aside in numbered_paths(self.path / SET_ASIDE):
            if not os.path.lexists(aside):
                break
        for path in paths:
            target = aside / self.name_of(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            move(path, target)

    def remove(self, names: Iterable[str]) -> None:
        """Removes the files, and the subfolders that this leaves empty."""
        for name in names:
            path = self.inside(name)
            if not path.is_dir():
                path.unlink(missing_ok=True)
            subfolders = Path(name).parents[:-1]  # the last parent is this folder itself
            for subfolder in subfolders:
                with suppress(OSError):
                    (self.path / subfolder).rmdir()

    def remove_scratch_files(self) -> None:
        """Removes the temporary files that a process left behind if it was killed while writing."""
        for name in [*self.listed(), MANIFEST]:
            for scratch in scratch_files(self.inside(name)):
                scratch.unlink()

    def clear(self) -> None:
        """Removes our unedited files. The manifest goes last, so that no file is left unaccounted for."""
        self.remove_scratch_files()
        unedited = self.listed() - self.edits()
        self.remove([*unedited, MANIFEST])
