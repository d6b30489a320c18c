"""Finding the code of a stored entrant among what the user of `verify` has chosen to trust.

The user *gives* players and files with --with, and trusts the run folder's own copies of code with --run-stored.
A *withheld* file is one of which the run folder has the hash but no copy. A player's files are named relative to its
folder, except those for which `is_far` holds: these have an absolute path, such as ~/data.csv, and are used in place.
"""

import os
import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from durak_sim.common.errors import DurakError, InputError
from durak_sim.common.files import StrPath, file_digest, files_in, user_path
from durak_sim.common.values import listed
from durak_sim.common.wording import joined
from durak_sim.playbooks.files import SUFFIX
from durak_sim.playbooks.reading import read_line
from durak_sim.players.catalogue import from_builtin, from_file, from_name
from durak_sim.players.copies import write_copies
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN, INSTALLED, PROGRAM, PYTHON, Source, is_far
from durak_sim.players.playbook import playbook_player
from durak_sim.players.player import Player
from durak_sim.players.plugins.loading import load_file
from durak_sim.players.program import ProgramPlayer
from durak_sim.players.specs import Spec, resolve
from durak_sim.storage.folder import RunFolder

COMMAND_PREFIX = "cmd:"  # starts the spec of a program


class CannotReplay(DurakError):
    """A study's games cannot be played again. The message is the reason."""


def _players_in(file: Path, working_folder: StrPath = "") -> list[Player]:
    """Runs a plug-in file, and returns all its players."""
    names = load_file(file, str(working_folder)).players
    return [from_file(file, name, str(working_folder)) for name in names]


# What the user has given


def _is_spec_of_a_player(item: Any) -> bool:
    """Whether a given item stands for one player: a Python object, a program's command or a playbook's file."""
    if not isinstance(item, str | os.PathLike):
        return True
    text = str(item).lower()
    return text.startswith(COMMAND_PREFIX) or text.endswith((SUFFIX, f"{SUFFIX}.txt"))


@dataclass
class Given:
    """The players that the user trusts, and the files that the user has supplied."""

    withheld_hashes: set[str]  # of the files that the run folder lacks
    players: list[Player] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # by their hashes

    def add(self, item: Any) -> None:
        """Adds one item that the user has given. It is taken for the first of these that fits:

        1. The spec of one player.
        2. A folder, which supplies the withheld files that are in it.
        3. A withheld file, which is recognized by its hash.
        4. A plug-in file, which is run for its players. A missing file counts as one, so that loading reports it.

        Any other file raises InputError.
        """
        if _is_spec_of_a_player(item):
            # A playbook is data, so only the strategy at the bottom of its chain of bases needs to be trusted.
            self.players.append(resolve(item).with_bases[-1].player)
            return
        path = user_path(item)
        if os.path.isdir(path):
            self._add_folder(item, path)
        elif os.path.isfile(path) and file_digest(path) in self.withheld_hashes:
            self.files[file_digest(path)] = path.read_bytes()
        elif str(item).lower().endswith(".py") or not os.path.isfile(path):
            self.players += _players_in(path)
        else:
            raise InputError(
                f"{item} is neither a plug-in nor one of the files that the run folder lacks. Check its version."
            )

    def _add_folder(self, typed: StrPath, path: Path) -> None:
        files_by_hash = {file_digest(file): file for file in files_in(path)}
        if self.withheld_hashes.isdisjoint(files_by_hash):
            raise InputError(f"{typed} has none of the files that the run folder lacks. Check their versions.")
        for file_hash, file in files_by_hash.items():
            if file_hash in self.withheld_hashes:
                self.files[file_hash] = file.read_bytes()


def read_given(specs: Sequence[Spec], withheld_hashes: set[str]) -> Given:
    """Loads what the user has given. Each item of `specs` is a spec or a list of specs."""
    given = Given(withheld_hashes)
    for spec in specs:
        for item in listed(spec):
            given.add(item)
    return given


# Finding a player


def _loads_only_stored_files(stored: Source, player: Player) -> bool:
    """Whether every file that the player loads has the hash of a file in the stored source."""
    return set(player.source.files.values()) <= set(stored.files.values())


def _same_named_players(players: Sequence[Player], entrant: Entrant) -> list[Player]:
    """The players whose name is that of the entrant's strategy, with the best match for its stored source first.

    A source's `fingerprint` covers the code and constants as they were loaded, and its `hash` the files' contents.
    Its `variable` is the name that the player has in its file.
    """
    stored = entrant.source
    variable = stored.variable
    if not variable:  # an earlier release stored the variable only at the end of the address
        _, _, variable = entrant.address.rpartition(":")

    def likeness(player: Player) -> tuple[bool, ...]:
        """The sort key: the signs of a match, the strongest first."""
        same_fingerprint = player.source.fingerprint == stored.fingerprint
        same_variable = player.source.variable == variable
        return (
            same_fingerprint and same_variable,
            same_fingerprint,
            same_variable,
            player.source.hash == stored.hash,
            _loads_only_stored_files(stored, player),
        )

    same_named = [player for player in players if player.name == entrant.strategy]
    return sorted(same_named, key=likeness, reverse=True)


def _project_of(source: Source) -> str:
    """The top folder of the copies among which a player's files lie, such as sources/project."""
    return "/".join(source.folder.split("/")[:2])


def _damaged(entrant: Entrant) -> CannotReplay:
    return CannotReplay(f"the stored source of {entrant.name} is damaged")


def _not_trusted(entrant: Entrant) -> CannotReplay:
    """The error for an entrant whose code the user has not given. Its message says how to give the code."""
    source = entrant.source
    if source.origin == PROGRAM:
        return CannotReplay(
            f"{entrant.name} is a program, and no stored command is started unasked. "
            f"Read {entrant.address!r} and its files, and add --run-stored"
        )
    if source.origin == PYTHON:
        way = f"in Python as verify(folder, {entrant.strategy})"
    else:
        way = f"read {source.folder} and add --run-stored"
    name = entrant.name if entrant.made_by is None else f"{entrant.name} is made from {entrant.address}, which"
    return CannotReplay(f"{name} is neither built in nor installed. Give it with --with FILE.py, or {way}")


def _program_in(folder: Path, entrant: Entrant) -> Player:
    """The program of an entrant, given `folder`, the copy of the program's own folder.

    The program normally carries its files, and can run from a fresh folder of them. That folder cannot hold a name
    that starts with ../, so such a program is built a second time, with a command that starts in `folder` itself.
    """
    files = {}
    for name in entrant.source.files:
        if not is_far(name) and (folder / name).is_file():
            files[name] = (folder / name).read_bytes()
    working_folder = Path()
    program = ProgramPlayer(entrant.strategy.removeprefix(COMMAND_PREFIX), working_folder, files)
    if any(name.startswith("../") for name in files):
        address = program.address_in(folder.as_posix())
        return ProgramPlayer(address.removeprefix(COMMAND_PREFIX), working_folder)
    return program


def _shapes_of_parameters(owner: Entrant | Player) -> dict[str, Any]:
    return {name: (parameter.kind, parameter.size) for name, parameter in owner.parameters.items()}


@dataclass
class PlayerFinder:
    """Gives stored entrants their code. Raises CannotReplay if the user trusts no code for an entrant."""

    folder: RunFolder
    given: Given
    runs_stored: bool  # whether the user trusts the code in the folder
    note: Callable[[str], None]  # takes what the user should be told

    def revive(self, entrant: Entrant) -> Entrant:
        """The entrant with its code."""
        player = self._player_for(entrant)
        if _shapes_of_parameters(entrant) != _shapes_of_parameters(player):
            raise CannotReplay(f"{entrant.strategy} has other parameters than when it was played")
        return replace(entrant, loaded=player)

    def _player_for(self, entrant: Entrant) -> Player:
        """The code for a stored entrant. It is the first of these that applies:

        1. For a playbook, its stored lines on top of its revived base.
        2. For a built-in, the built-in of that name.
        3. A given player of the same name that loads only files with the stored hashes.
        4. For an installed player, the one that is installed now.
        5. Any other given player of the same name, with a note that its source differs.
        6. The run folder's copy, if the user trusts it, unless the player was given as a Python object.

        Otherwise it raises CannotReplay.
        """
        if entrant.base:  # a playbook is data, so only its base needs to be trusted
            lines = [read_line(text) for text in entrant.lines]
            return playbook_player(entrant.strategy + SUFFIX, text="", lines=lines, base=self.revive(entrant.base))
        source = entrant.source
        if source.origin == BUILT_IN:
            return from_builtin(entrant.strategy)
        same_named = _same_named_players(self.given.players, entrant)
        for player in same_named:
            if _loads_only_stored_files(source, player):
                return player
        if source.origin == INSTALLED:
            with suppress(InputError):
                return from_name(entrant.address, folder=None)
        if same_named:
            self.note(f"The source given for {entrant.name} is not the stored one; the replay decides.")
            return same_named[0]
        if self.runs_stored and source.origin != PYTHON:
            return self._stored_player(entrant)
        raise _not_trusted(entrant)

    def _stored_player(self, entrant: Entrant) -> Player:
        """Loads an entrant's code from the run folder's copies, which are first written to a temporary folder."""
        source = entrant.source
        files = self._project_files(entrant)
        temporary = write_copies(tuple(files.items()))
        player_folder = RunFolder(temporary).inside(source.folder)
        if source.origin == PROGRAM:
            return _program_in(player_folder, entrant)
        players = _players_in(player_folder / source.main, temporary / _project_of(source))
        same_named = _same_named_players(players, entrant)
        if not same_named:
            raise _damaged(entrant)
        return same_named[0]

    def _intact_copies_in(self, project: str) -> dict[str, bytes]:
        files = {}
        for name, listed_hash in self.folder.read_manifest()["files"].items():
            if name.startswith(f"{project}/") and not self.folder.damage(name, listed_hash):
                files[name] = self.folder.inside(name).read_bytes()
        return files

    def _project_files(self, entrant: Entrant) -> dict[str, bytes]:
        """The contents of the copies in an entrant's project and of its supplied files, by names in the run folder."""
        source = entrant.source
        files = self._intact_copies_in(_project_of(source))
        relative_names = [name for name in source.files if not is_far(name)]
        copy_names = {name: posixpath.normpath(f"{source.folder}/{name}") for name in relative_names}
        for name in relative_names:
            stored_hash = source.files[name]
            if stored_hash in self.given.files:
                files[copy_names[name]] = self.given.files[stored_hash]
        lacking = [name for name in relative_names if copy_names[name] not in files]
        if lacking:
            self._report_lacking(entrant, lacking)
        return files

    def _report_lacking(self, entrant: Entrant, lacking: Sequence[str]) -> None:
        """Raises CannotReplay for the `lacking` files, or only leaves a note if they are a program's withheld files.

        A file that is lacking and was not withheld means that the run folder is damaged.
        """
        source = entrant.source
        if any(name not in source.withheld for name in lacking):
            raise _damaged(entrant)
        if source.origin != PROGRAM:
            raise CannotReplay(
                f"{entrant.name} reads {joined(lacking)}, of which the folder has only the hash. "
                "Supply the same file with --with FILE"
            )
        # A program may never open the files that lay in its folder, so the replay goes ahead without them.
        self.note(
            f"The folder has only the hashes of {joined(lacking)}, which {entrant.name} may read. "
            "--with supplies such a file, or a folder of them."
        )
