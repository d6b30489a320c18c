"""Specs: optionally LABEL=, then NAME, FILE.py, FILE.py:NAME or FILE.playbook, then optionally :param=value,...

A value may be @FILE.toml, which holds several. A program is cmd:COMMAND. Defaults are built-in:NAME.
"""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.files import read_toml, user_path
from durak_sim.common.values import BUILT_IN_PREFIX, Labelled, assignment, key, split_outside_brackets
from durak_sim.players.catalogue import from_builtin, from_file, from_name, from_object, means_the_builtin
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN, FILE
from durak_sim.players.player import Player
from durak_sim.players.plugins.bots import BatchBot, Bot, is_bot
from durak_sim.players.plugins.strategy import Configured, Strategy, definition_of
from durak_sim.players.program import ProgramPlayer

Spec = str | os.PathLike[str] | Strategy | type | Configured


MOST_BASES = 8  # playbooks on top of one another
_FILE_SPEC = re.compile(
    r"(?P<file>.*?\.(?:py|playbook(?:\.txt)?))(?::(?P<name>\w+))?(?::(?P<values>.*))?", re.IGNORECASE | re.DOTALL
)


def _parts(text: str, folder: Path) -> list[str]:
    """Each is NAME=VALUE or @FILE. A file's name, and a tuple without its brackets, may have commas."""
    if (text := text.strip()).startswith("@") and os.path.isfile(user_path(text[1:], folder)):
        return [text]
    parts: list[str] = []
    for part in split_outside_brackets(text):
        if parts and "=" not in part and part[0] != "@":
            parts[-1] += f",{part}"
        else:
            parts.append(part)
    return parts


def _values(text: str, folder: Path) -> dict[str, Any]:
    """Files are read in turn, and a value that is typed counts before any of theirs."""
    from_files: dict[str, Any] = {}
    typed: dict[str, Any] = {}
    for part in _parts(text, folder):
        if part[0] == "@":
            from_files |= read_toml(user_path(part[1:].strip(), folder))
            continue
        name, value = assignment(part)
        if name in typed:
            raise InputError(f"{name} is given twice in {quoted(text)}. Keep one of them.")
        typed[name] = value
    return {name: value for name, value in from_files.items() if key(name) not in map(key, typed)} | typed


def _local(text: str, folder: Path) -> str:
    """A path in an experiment file, as it is typed from the user's own folder."""
    path = text if folder == Path() else user_path(text, folder).as_posix()
    return f"./{path}" if path.startswith("-") else path


def split_label(text: str, folder: Path) -> Labelled | None:
    found = re.fullmatch(r"([^=:]+)=(.*)", text, re.DOTALL)
    file = _FILE_SPEC.fullmatch(text)
    if not found or (file and os.path.isfile(user_path(file["file"], folder))):
        return None
    return Labelled(found[1], found[2])


def _from_program(text: str, folder: Path) -> Entrant:
    player = ProgramPlayer(text.partition(":")[2], folder)
    words = [_local(word, folder) if os.path.isfile(folder / word) else word for word in player.words]
    words = ["cd", _local(player.start_in, folder), "&&", *player.words] if player.start_in else words
    # Shells disagree on how to nest double quotes, so a printed command has single ones.
    return Entrant.of(player, text, text if folder == Path() and '"' not in text else f"cmd:{shlex.join(words)}")


def _as_saved(path: Path) -> Path:
    """Notepad adds .txt to a name, and Windows then hides it."""
    saved = Path(f"{path}.txt")
    return saved if not os.path.exists(path) and os.path.isfile(saved) else path


def from_playbook(path: Path, above: int = 0) -> Player:
    """The player of a playbook's file. `above` counts the playbooks that build on this one."""
    from durak_sim.playbooks.files import read_playbook
    from durak_sim.players.playbook import playbook_player

    if above == MOST_BASES:
        raise InputError(f"{path} builds on itself, or on more playbooks than the limit of {MOST_BASES}.")
    playbook = read_playbook(path := _as_saved(path))
    try:
        if playbook.base.lower().startswith("cmd:"):
            raise InputError("only a compiled @strategy, such as champion, can be the base of a playbook.")
        base = _from_text(playbook.base, path.parent, above + 1)
        return playbook_player(path.resolve().with_name(path.name).as_posix(), playbook.text, playbook.lines, base)
    except InputError as error:
        raise InputError(str(error) if above else f"{path}, line {playbook.base_line}: {error}") from None


def names_a_file(spec: str, folder: Path) -> bool:
    """Whether a spec has the form of a plug-in's or a playbook's file, which need not exist."""
    labelled = split_label(spec, folder)
    return bool(_FILE_SPEC.fullmatch(labelled.spec if labelled else spec))


def playbook_in_spec(spec: str) -> Path | None:
    """The file of a spec that names a playbook. Nothing is read or run."""
    labelled = split_label(spec.strip(), Path())
    found = _FILE_SPEC.fullmatch(labelled.spec.strip() if labelled else spec.strip())
    return _as_saved(user_path(found["file"])) if found and not found["file"].lower().endswith(".py") else None


def _from_text(text: str, folder: Path, above: int = 0) -> Entrant:
    if text.lower().startswith("cmd:"):
        return _from_program(text, folder)
    if found := _FILE_SPEC.fullmatch(text):
        path = user_path(found["file"], folder)
        player = from_file(path, found["name"]) if path.suffix.lower() == ".py" else from_playbook(path, above)
        address = text[: max(found.end("file"), found.end("name"))]
        values = found["values"] or ""
        local = _local(found["file"], folder) + address[found.end("file") :]
    else:
        is_ours = text.startswith(BUILT_IN_PREFIX)
        text = text.removeprefix(BUILT_IN_PREFIX)
        address, _, values = text.partition(":")
        player = from_builtin(address) if is_ours else from_name(address.strip(), folder)
        local = address
        if player.source.origin == BUILT_IN and not means_the_builtin(player.name):
            local = BUILT_IN_PREFIX + player.name
        if player.source.origin == FILE and folder != Path():
            local = f"{_local(f'strategies/{Path(player.source.main).name}', folder)}:{player.source.variable}"
    entrant = Entrant.of(player, address, local).using(_values(values, folder))
    if "@" in values:
        files = (user_path(part[1:].strip(), folder) for part in _parts(values, folder) if part[0] == "@")
        entrant = replace(entrant, value_files=tuple(map(str, files)))
        values = ",".join(f"@{_local(part[1:], folder)}" if part[0] == "@" else part for part in _parts(values, folder))
    return replace(entrant, name=text, spec=text, local_spec=f"{local}:{values}" if values else local)


def checked_label(typed: str) -> str:
    if not re.fullmatch(r"[^-=:][^=:]*", label := typed.strip()):
        raise InputError(f"{quoted(label)} cannot be a label. It needs text without = or :, and no - in front.")
    return label


def resolve(spec: Spec | Labelled, folder: Path = Path()) -> Entrant:
    """The entrant that a spec names. Paths are relative to `folder`."""
    if isinstance(spec, str):
        spec = split_label(spec.strip(), folder) or spec
    if isinstance(spec, Labelled):
        return resolve(spec.spec, folder).labelled(checked_label(spec.label))
    if isinstance(spec, Strategy) or is_bot(spec):
        spec = Configured(spec, {})
    if isinstance(spec, Configured):
        player = from_object(spec.strategy)
        return replace(Entrant.of(player, player.name).using(spec.values), definition=definition_of(spec.strategy))
    if isinstance(spec, Bot | BatchBot):
        kind = type(spec).__name__
        raise InputError(
            f"each seat needs a {kind} of its own, so give the class: {kind}, or {kind}.using(NAME=VALUE)."
        )
    if not isinstance(spec, str | os.PathLike):
        raise InputError(
            f"{quoted(spec)} is not a strategy. Give a name, a file, a @strategy, or a Bot class with a method choose."
        )
    return _from_text(spec.strip() if isinstance(spec, str) else Path(spec).as_posix(), folder)
