"""Specs: optionally LABEL=, then NAME, FILE.py, FILE.py:NAME or FILE.playbook, then optionally :param=value,...

A value may be @FILE.toml, which holds several. A program is cmd:COMMAND. Defaults are built-in:NAME.
In an experiment, study:NAME is the player of an earlier study.
"""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.files import user_path
from durak_sim.common.values import BUILT_IN_PREFIX, Labelled
from durak_sim.players.catalogue import from_builtin, from_file, from_name, from_object, means_the_builtin
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN, FILE
from durak_sim.players.made import player_of_study, refuse_values_after_a_study, study_named_in
from durak_sim.players.player import Player
from durak_sim.players.plugins.bots import BatchBot, Bot
from durak_sim.players.plugins.loading import is_player
from durak_sim.players.plugins.strategy import Configured, Strategy, definition_of
from durak_sim.players.program import ProgramPlayer
from durak_sim.players.spec_values import local_path, local_values, read_values, value_files

Spec = str | os.PathLike[str] | Strategy | type | Configured

MOST_BASES = 8  # playbooks on top of one another. The limit also stops one that builds on itself
_FILE_SPEC = re.compile(
    r"(?P<file>.*?\.(?:py|playbook(?:\.txt)?))(?::(?P<name>\w+))?(?::(?P<values>.*))?", re.IGNORECASE | re.DOTALL
)
_LABELLED_SPEC = re.compile(r"(?P<label>[^=:]+)=(?P<spec>.*)", re.DOTALL)
_LABEL = re.compile(r"[^-=:][^=:]*")


class _ParsedSpec(NamedTuple):
    player: Player
    address: str  # the spec without its values
    local_address: str  # the same from the user's own folder
    values: str  # as they were typed


def split_label(text: str, folder: Path) -> Labelled | None:
    """The two parts of LABEL=SPEC, or None if there is no label. The = may also be part of an existing file's name."""
    labelled = _LABELLED_SPEC.fullmatch(text)
    if labelled is None:
        return None
    file_spec = _FILE_SPEC.fullmatch(text)
    if file_spec and os.path.isfile(user_path(file_spec["file"], folder)):
        return None
    return Labelled(labelled["label"], labelled["spec"])


def _without_label(text: str, folder: Path) -> str:
    labelled = split_label(text, folder)
    return labelled.spec if labelled else text


def checked_label(typed: str) -> str:
    label = typed.strip()
    if not _LABEL.fullmatch(label):
        raise InputError(f"{quoted(label)} cannot be a label. It needs text without = or :, and no - in front.")
    return label


def _names_a_program(text: str) -> bool:
    return text.lower().startswith("cmd:")


def _local_arguments(program: ProgramPlayer, folder: Path) -> list[str]:
    """The arguments of a program's command, as they are typed from the user's own folder."""
    if program.start_in:
        return ["cd", local_path(program.start_in, folder), "&&", *program.arguments]
    arguments = []
    for argument in program.arguments:
        if os.path.isfile(folder / argument):
            arguments.append(local_path(argument, folder))
        else:
            arguments.append(argument)
    return arguments


def _from_program(text: str, folder: Path) -> Entrant:
    _, _, command = text.partition(":")
    program = ProgramPlayer(command, folder)
    local_address = text
    # Shells disagree on how to nest double quotes, so a printed command has single ones.
    if folder != Path() or '"' in text:
        local_address = "cmd:" + shlex.join(_local_arguments(program, folder))
    return Entrant.of(program, text, local_address)


def _as_saved(path: Path) -> Path:
    """The path with .txt added, if only that file exists. Notepad adds it to a name, and Windows then hides it."""
    with_txt = Path(f"{path}.txt")
    if not os.path.exists(path) and os.path.isfile(with_txt):
        return with_txt
    return path


def from_playbook(path: Path, above: int = 0) -> Player:
    """The player of a playbook's file. `above` counts the playbooks that build on this one."""
    from durak_sim.playbooks.files import read_playbook
    from durak_sim.players.playbook import playbook_player

    if above == MOST_BASES:
        raise InputError(f"{path} builds on itself, or on more playbooks than the limit of {MOST_BASES}.")
    path = _as_saved(path)
    playbook = read_playbook(path)
    try:
        if _names_a_program(playbook.base):
            raise InputError("only a compiled @strategy, such as champion, can be the base of a playbook.")
        base = _from_text(playbook.base, path.parent, above + 1)
        file = path.resolve().with_name(path.name)  # a link keeps its own name
        return playbook_player(file.as_posix(), playbook.text, playbook.lines, base)
    except InputError as error:
        if above:  # only the topmost playbook adds its place
            raise InputError(str(error)) from None
        raise InputError(f"{path}, line {playbook.base_line}: {error}") from None


def names_a_file(spec: str, folder: Path) -> bool:
    """Whether a spec has the form of a plug-in's or a playbook's file, which need not exist."""
    return bool(_FILE_SPEC.fullmatch(_without_label(spec, folder)))


def playbook_in_spec(spec: str) -> Path | None:
    """The file of a spec that names a playbook, and else None. Nothing is read or run."""
    text = _without_label(spec.strip(), Path()).strip()
    file_spec = _FILE_SPEC.fullmatch(text)
    if file_spec is None or file_spec["file"].lower().endswith(".py"):
        return None
    return _as_saved(user_path(file_spec["file"]))


def _parse_file_spec(file_spec: re.Match[str], folder: Path, above: int) -> _ParsedSpec:
    """Loads the player of FILE.py, FILE.py:NAME or FILE.playbook."""
    file = file_spec["file"]
    name = file_spec["name"]
    path = user_path(file, folder)
    is_python = path.suffix.lower() == ".py"
    player = from_file(path, name) if is_python else from_playbook(path, above)
    name_part = f":{name}" if name else ""
    return _ParsedSpec(
        player,
        address=file + name_part,
        local_address=local_path(file, folder) + name_part,
        values=file_spec["values"] or "",
    )


def _local_name(player: Player, name: str, folder: Path) -> str:
    """What names a player from the user's own folder, where `name` names it from `folder`."""
    source = player.source
    if source.origin == BUILT_IN and not means_the_builtin(player.name):
        return BUILT_IN_PREFIX + player.name
    if source.origin == FILE and folder != Path():
        file = local_path(f"strategies/{Path(source.main).name}", folder)
        return f"{file}:{source.variable}"
    return name


def _parse_name_spec(text: str, folder: Path) -> _ParsedSpec:
    """Loads the player of NAME or built-in:NAME."""
    name, _, values = text.removeprefix(BUILT_IN_PREFIX).partition(":")
    asks_for_the_builtin = text.startswith(BUILT_IN_PREFIX)
    player = from_builtin(name) if asks_for_the_builtin else from_name(name.strip(), folder)
    return _ParsedSpec(player, address=name, local_address=_local_name(player, name, folder), values=values)


def _from_text(text: str, folder: Path, above: int = 0) -> Entrant:
    """The entrant of a spec without a label. `above` counts the playbooks that build on it."""
    if _names_a_program(text):
        return _from_program(text, folder)
    if study_name := study_named_in(text):
        if above:
            raise InputError(f"a playbook's base must be a strategy or a file, and cannot be {text}.")
        return player_of_study(study_name)
    refuse_values_after_a_study(text)
    if file_spec := _FILE_SPEC.fullmatch(text):
        parsed = _parse_file_spec(file_spec, folder, above)
        name = text
    else:
        parsed = _parse_name_spec(text, folder)
        name = text.removeprefix(BUILT_IN_PREFIX)

    with_defaults = Entrant.of(parsed.player, parsed.address, parsed.local_address)
    entrant = with_defaults.using(read_values(parsed.values, folder))
    files = value_files(parsed.values, folder)
    local_spec = parsed.local_address
    if values := local_values(parsed.values, folder):
        local_spec += f":{values}"
    return replace(entrant, name=name, spec=name, local_spec=local_spec, value_files=files)


def _from_configured(configured: Configured) -> Entrant:
    player = from_object(configured.strategy)
    entrant = Entrant.of(player, player.name).using(configured.values)
    return replace(entrant, definition=definition_of(configured.strategy))


def _not_a_spec(value: object) -> InputError:
    if isinstance(value, Bot | BatchBot):
        kind = type(value).__name__
        return InputError(
            f"each seat needs a {kind} of its own, so give the class: {kind}, or {kind}.using(NAME=VALUE)."
        )
    return InputError(
        f"{quoted(value)} is not a strategy. Give a name, a file, a @strategy, or a Bot class with a method choose."
    )


def resolve(spec: Spec | Labelled, folder: Path = Path()) -> Entrant:
    """The entrant that a spec names. Paths are relative to `folder`."""
    if isinstance(spec, str):
        text = spec.strip()
        if labelled := split_label(text, folder):
            return resolve(labelled, folder)
        return _from_text(text, folder)
    if isinstance(spec, Labelled):
        entrant = resolve(spec.spec, folder)
        return entrant.labelled(checked_label(spec.label))
    if is_player(spec):
        return _from_configured(Configured(spec, {}))
    if isinstance(spec, Configured):
        return _from_configured(spec)
    if isinstance(spec, os.PathLike):
        return _from_text(Path(spec).as_posix(), folder)
    raise _not_a_spec(spec)
