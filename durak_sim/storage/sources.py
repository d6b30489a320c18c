"""The users' files in a run folder.

A run folder is made to be handed to a stranger, so only these files are copied: code that was loaded or that a
program's command names, the arrays that a player opened in or below its own folder, the inputs of the study, and the
*kept* files, which --keep names. Any other file that a player may read is *withheld*: only its name and hash are
stored. A name for which `is_far` holds is an absolute path, and not relative to the player's folder.
"""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from durak_sim.common.files import digest, file_digest
from durak_sim.common.folder_names import SOURCES, name_in
from durak_sim.players.identity.source import (
    BUILT_IN,
    INSTALLED,
    PYTHON,
    Source,
    is_far,
    name_from,
    names_under_one_folder,
    path_from,
)
from durak_sim.players.player import Player
from durak_sim.players.program import ProgramPlayer

ARRAY_SUFFIXES = (".npy", ".npz", ".pt", ".pth", ".ckpt", ".safetensors", ".onnx", ".h5", ".keras", ".gguf")
PROJECT = f"{SOURCES}/project"  # the copies here keep the originals' layout, so relative paths still work
LARGEST_NAMED_FILE = 64 << 20  # bytes. A larger input, such as a long record, is not copied
HASH_DIGITS = 16  # so many digits of a player's hash name the folder of its copies, if that is not PROJECT


class Copy(NamedTuple):
    content: bytes
    original: Path


class SourceLayout(NamedTuple):
    """Where the users' files are in a run folder."""

    copies: dict[str, Copy]  # by their names in the run folder
    sources: dict[Player, Source]  # as the manifest has them
    named: dict[Path, str]  # the name of the copy of each file that the user named


class _FileState(NamedTuple):
    """What shows that a file has changed, without reading it."""

    size: int
    modified_ns: int


def _state_of(path: Path) -> _FileState | None:
    if not os.path.isfile(path):
        return None
    status = path.stat()
    return _FileState(status.st_size, status.st_mtime_ns)


@dataclass
class _Reads:
    """The files that one player has read, by their names from its folder. Each counts as it was when first noted."""

    player: Player
    kept: Collection[Path]  # the files of --keep
    hashes: dict[str, str] = field(default_factory=dict)
    copied: dict[str, bytes] = field(default_factory=dict)
    states: dict[str, _FileState | None] = field(default_factory=dict)  # of the files that are not in its source

    def _is_copied(self, name: str) -> bool:
        player = self.player
        if isinstance(player, ProgramPlayer):
            if name in player.code:
                return True
            return player.original_of(name) in self.kept and not is_far(name)
        if name == player.source.main:
            return True
        if player.source.origin == PYTHON or is_far(name):
            return False
        suffix = Path(name).suffix.lower()
        is_own_array = suffix in ARRAY_SUFFIXES and not name.startswith("../")
        return suffix == ".py" or is_own_array

    def note(self, name: str) -> None:
        """Keeps the hash of a file that the player has read, and its content if it is to be copied."""
        if name in self.hashes:
            return
        path = self.player.original_of(name)
        content = self.player.files.get(name)
        if content is None and not os.path.isfile(path):
            return
        if name not in self.player.source.files:
            self.states[name] = _state_of(path)
        if self._is_copied(name):
            if content is None:
                content = path.read_bytes()
            self.copied[name] = content
        self.hashes[name] = file_digest(path) if content is None else digest(content)

    @property
    def stands_apart(self) -> bool:
        """Whether the player's copies get a folder of their own, since its files are not part of the user's project."""
        if isinstance(self.player, ProgramPlayer):
            return self.player.names_outside_files
        return self.player.source.origin in (PYTHON, INSTALLED)

    def _path_of(self, name: str) -> Path:
        return path_from(self.player.folder, name)

    def contents(self) -> dict[Path, bytes]:
        """The content of each file that is copied, by the path of the original."""
        return {self._path_of(name): content for name, content in self.copied.items()}

    def folders(self) -> set[Path]:
        """The player's folder and those of its files, copied or not, so that `verify --with` has a place for each."""
        folders = {Path(self.player.folder)}
        for name in self.hashes:
            if not is_far(name):
                folders.add(self._path_of(name).parent)
        return folders

    def stored_source(self, folder: str, copied_paths: Collection[Path]) -> Source:
        """The player's source for a manifest, given the copy of its folder and the originals that have a copy."""
        hashes = dict(sorted(self.hashes.items()))
        withheld = [name for name in hashes if self._path_of(name) not in copied_paths]
        volatile = []
        for name, first_state in self.states.items():
            if _state_of(self.player.original_of(name)) != first_state:
                volatile.append(name)
        return replace(self.player.source, files=hashes, folder=folder, withheld=withheld, volatile=sorted(volatile))


def _names_below(top: str, files: Collection[Path], folders: set[Path]) -> dict[Path, str]:
    """The names in the run folder of these files and folders, which keep their layout below `top`.

    If `top` is PROJECT and any of them is within the working folder, the layout includes the working folder too.
    """
    folders = folders | {file.parent for file in files}
    if not folders:
        return {}
    if top == PROJECT and any(folder.is_relative_to(Path.cwd()) for folder in folders):
        folders.add(Path.cwd())
    relative_names = names_under_one_folder([*files, *folders])
    return {path: name_in(top, name) for path, name in relative_names.items()}


def _copies(contents: Mapping[Path, bytes], names: Mapping[Path, str]) -> dict[str, Copy]:
    return {names[path]: Copy(content, path) for path, content in contents.items()}


def _is_small_file(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size <= LARGEST_NAMED_FILE


class Sources:
    """Collects the players' files, the study's inputs (`named`) and the `kept` files, and lays out their copies.

    Every bot and program is taken to read the kept files.
    """

    def __init__(self, players: Iterable[Player], named: Iterable[Path], kept: Sequence[Path]) -> None:
        self._reads: dict[Player, _Reads] = {}
        for player in players:
            if player.source.origin != BUILT_IN:
                self._reads[player] = _Reads(player, set(kept))

        self._named: dict[Path, bytes] = {}
        small_files = [path for path in named if _is_small_file(path)]
        for path in [*small_files, *kept]:
            self._named[Path(os.path.abspath(path))] = path.read_bytes()

        for player in self._reads:
            self.note_names(player, player.files)
            if not player.is_compiled:
                self.note_paths(player, [os.path.abspath(path) for path in kept])

    def note_names(self, player: Player, names: Iterable[str]) -> None:
        """Notes that a player has read the files that have these names from its folder."""
        for name in names:
            self._reads[player].note(name)

    def note_paths(self, player: Player, paths: Iterable[str]) -> None:
        """Notes that a player has read the files at these absolute paths."""
        names = [name_from(Path(player.folder), Path(path)) for path in paths]
        self.note_names(player, names)

    def _project(self) -> tuple[dict[Path, bytes], dict[Path, str]]:
        """The contents of the files that are copied to PROJECT, and the run-folder names of files and folders."""
        contents: dict[Path, bytes] = {}
        folders: set[Path] = set()
        for reads in self._reads.values():
            if not reads.stands_apart:
                contents |= reads.contents()
                folders |= reads.folders()
        contents |= self._named
        return contents, _names_below(PROJECT, contents, folders)

    def layout(self) -> SourceLayout:
        """Where the files that have been noted so far belong in the run folder."""
        project_contents, project_names = self._project()
        copies = _copies(project_contents, project_names)
        sources = {}
        for player, reads in self._reads.items():
            if reads.stands_apart:
                top = f"{SOURCES}/{player.source.hash[:HASH_DIGITS]}"
                contents = reads.contents()
                names = _names_below(top, contents, reads.folders())
                copies |= _copies(contents, names)
            else:
                contents = project_contents
                names = project_names
            copied_paths = contents.keys() | self._named.keys()
            sources[player] = reads.stored_source(names[Path(player.folder)], copied_paths)
        named = {path: project_names[path] for path in self._named}
        return SourceLayout(copies, sources, named)


def _hash_now(name: str, stored: Source, player: Player) -> str:
    """The present hash of a file that a stored player read. It is empty if the file is gone."""
    present_name = player.source.main if name == stored.main else name
    if loaded_hash := player.source.files.get(present_name):
        return loaded_hash
    path = player.original_of(name)
    return file_digest(path) if os.path.isfile(path) else ""


def changed_files(stored: Source, player: Player) -> list[str]:
    """The names of the stored player's files that have changed, or if none has, of the files that it newly loads."""
    changed = [name for name, stored_hash in stored.files.items() if _hash_now(name, stored, player) != stored_hash]
    if changed:
        return changed
    stored_hashes = stored.files.values()
    return [name for name, loaded_hash in player.source.files.items() if loaded_hash not in stored_hashes]
