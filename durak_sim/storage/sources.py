"""The users' files in a run folder. It is made to be handed to a stranger, so it copies only these:

code that was loaded or that a program's command names, the arrays that a player opened in or below its own folder,
the inputs of the study, and what --keep names. Of any other file that a player may read it has the name and the hash.
"""

import os
from collections.abc import Collection, Iterable, Sequence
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

ARRAYS = (".npy", ".npz", ".pt", ".pth", ".ckpt", ".safetensors", ".onnx", ".h5", ".keras", ".gguf")
PROJECT = f"{SOURCES}/project"  # the copies lie here as the originals lie to each other, so their paths still work
LARGEST_RECORD = 64 << 20


class Copy(NamedTuple):
    content: bytes
    original: Path


def _state_of(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if os.path.isfile(path) else None


@dataclass
class _Reads:
    """What one player has read. Each file counts as it was when that was first known."""

    player: Player
    kept: Collection[Path]
    hashes: dict[str, str] = field(default_factory=dict)
    copied: dict[str, bytes] = field(default_factory=dict)
    states: dict[str, tuple[int, int] | None] = field(default_factory=dict)  # of those that it did not load

    def is_copied(self, name: str) -> bool:
        source = self.player.source
        suffix = Path(name).suffix.lower()
        if isinstance(self.player, ProgramPlayer):
            return name in self.player.code or (self.player.original_of(name) in self.kept and not is_far(name))
        if name == source.main or source.origin == PYTHON or is_far(name):
            return name == source.main
        return suffix == ".py" or (suffix in ARRAYS and not name.startswith("../"))

    def note(self, name: str) -> None:
        path, content = self.player.original_of(name), self.player.files.get(name)
        if name in self.hashes or (content is None and not os.path.isfile(path)):
            return
        if name not in self.player.source.files:
            self.states[name] = _state_of(path)
        if self.is_copied(name):
            content = self.copied[name] = path.read_bytes() if content is None else content
        self.hashes[name] = file_digest(path) if content is None else digest(content)

    @property
    def stands_apart(self) -> bool:
        """Whether its files are not those of the user's project, under their own names."""
        if isinstance(self.player, ProgramPlayer):
            return self.player.names_outside_files
        return self.player.source.origin in (PYTHON, INSTALLED)

    def copies(self) -> dict[Path, bytes]:
        return {path_from(self.player.folder, name): content for name, content in self.copied.items()}

    def folders(self) -> set[Path]:
        """Those of the files that are not copied count too, so that `verify --with` has a place for each."""
        near = (name for name in self.hashes if not is_far(name))
        return {Path(self.player.folder), *(path_from(self.player.folder, name).parent for name in near)}


class SourceLayout(NamedTuple):
    copies: dict[str, Copy]  # by their names in the run folder
    sources: dict[Player, Source]
    named: dict[Path, str]  # the name of the copy of each file that the user named


def _places(top: str, files: Collection[Path], folders: set[Path]) -> dict[Path, str]:
    """Their names below `top`, which stands for the user's own folder if that holds any of them."""
    folders = folders | {file.parent for file in files}
    folders |= {Path.cwd() for folder in folders if top == PROJECT and folder.is_relative_to(Path.cwd())}
    names = names_under_one_folder([*files, *folders]) if folders else {}
    return {path: name_in(top, name) for path, name in names.items()}


class Sources:
    """The files of some players, and those that were `named`. Any bot or program may read those that are `kept`."""

    def __init__(self, players: Iterable[Player], named: Iterable[Path], kept: Sequence[Path]) -> None:
        self._reads = {player: _Reads(player, set(kept)) for player in players if player.source.origin != BUILT_IN}
        small = (path for path in named if os.path.isfile(path) and path.stat().st_size <= LARGEST_RECORD)
        self._named = {Path(os.path.abspath(path)): path.read_bytes() for path in (*small, *kept)}
        for player in self._reads:
            self.note_names(player, player.files)
            self.note(player, () if player.is_compiled else map(os.path.abspath, kept))

    def note_names(self, player: Player, names: Iterable[str]) -> None:
        for name in names:
            self._reads[player].note(name)

    def note(self, player: Player, paths: Iterable[str]) -> None:
        self.note_names(player, (name_from(Path(player.folder), Path(path)) for path in paths))

    def layout(self) -> SourceLayout:
        together = [reads for reads in self._reads.values() if not reads.stands_apart]
        files = {path: content for reads in together for path, content in reads.copies().items()} | self._named
        project = _places(PROJECT, files, {folder for reads in together for folder in reads.folders()})
        layout = SourceLayout({project[path]: Copy(content, path) for path, content in files.items()}, {}, {})
        layout.named.update((path, project[path]) for path in self._named)
        for player, reads in self._reads.items():
            places = project
            own = files
            if reads.stands_apart:
                own = reads.copies()
                places = _places(f"{SOURCES}/{player.source.hash[:16]}", own, reads.folders())
                layout.copies.update((places[path], Copy(content, path)) for path, content in own.items())
            paths = {name: path_from(player.folder, name) for name in sorted(reads.hashes)}
            layout.sources[player] = replace(
                player.source,
                files={name: reads.hashes[name] for name in paths},
                folder=places[Path(player.folder)],
                withheld=[name for name, path in paths.items() if path not in own and path not in self._named],
                volatile=sorted(
                    name for name, state in reads.states.items() if state != _state_of(player.original_of(name))
                ),
            )
        return layout


def changed_files(stored: Source, player: Player) -> list[str]:
    """The files that a stored player read and that are others now, and those that it now loads besides."""
    loaded = player.source.files

    def hash_now(name: str) -> str:
        path = player.original_of(name)
        known = loaded.get(player.source.main if name == stored.main else name)
        return known or (file_digest(path) if os.path.isfile(path) else "")

    changed = [name for name, stored_hash in stored.files.items() if hash_now(name) != stored_hash]
    return changed or [name for name, now in loaded.items() if now not in stored.files.values()]
