"""Teams as users name them: A+B in a spec, and `team(a, b)` in Python."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import MAX_PLAYERS, Labelled
from durak_sim.players.entrant import Entrant
from durak_sim.players.specs import Spec, checked_label, names_a_file, resolve, split_label

LARGEST = MAX_PLAYERS // 2
_BRACKETED = re.compile(r"\((.*?)\)\s*(?:\+(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Team:
    members: tuple[Spec, ...]


def team(*members: Spec) -> Team:
    """Partners, wherever a side is meant. It is as "A+B", but its `members` may be functions and classes too.

    >>> result = match(team("champion", "lowest"), "veteran", matches=1000)
    >>> list(result.sides.side)
    ['champion+lowest', 'veteran']
    """
    if not 2 <= len(members) <= LARGEST:
        raise InputError(f"a team has 2 to {LARGEST} members, not {len(members)}.")
    return Team(members)


def _members(text: str, folder: Path, room: int = LARGEST) -> list[Entrant]:
    """A text that names one player is that player. Otherwise it is split at the first + that ends a spec."""
    if not room:
        raise InputError(f"a team has at most {LARGEST} members.")
    if found := _BRACKETED.fullmatch(text := text.strip()):
        if found[2] is not None:
            return [resolve(found[1], folder), *_members(found[2], folder, room - 1)]
        if room < LARGEST:
            return [resolve(found[1], folder)]
    try:
        return [resolve(text, folder)]
    except InputError as error:
        cause = error
    for sign in list(re.finditer(r"\+", text))[:16]:
        first = text[: sign.start()].strip()
        rest = text[sign.end() :].strip()
        if not (first and rest):
            raise InputError(f"{quoted(text)} lacks a player beside its +. Write a team as champion+lowest.")
        try:
            member = resolve(first, folder)
        except InputError as error:
            is_a_name = re.fullmatch(r"\w+", first) and "/" not in rest  # or else the + may be part of a path
            cause = error if is_a_name or names_a_file(first, folder) else cause
        else:
            return [member, *_members(rest, folder, room - 1)]
    raise cause


def resolve_side(spec: Any, folder: Path = Path()) -> Entrant:
    """The player or the team that a spec names. A label in front is the team's."""
    if isinstance(spec, Labelled):
        return resolve_side(spec.spec, folder).labelled(checked_label(spec.label))
    if isinstance(spec, Team):
        return Entrant.of_team([resolve(member, folder) for member in spec.members])
    if not isinstance(spec, str):
        return resolve(spec, folder)
    if "+" in spec and (given := split_label(spec.strip(), folder)) and given.spec.lstrip().startswith("("):
        return resolve_side(given, folder)
    first, *partners = _members(spec, folder)
    if partners and first.label and spec.lstrip()[0] != "(":
        return Entrant.of_team([replace(first, name=first.spec, label=""), *partners]).labelled(first.label)
    return Entrant.of_team([first, *partners])
