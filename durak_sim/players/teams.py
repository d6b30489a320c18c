"""Teams as users name them: A+B in a spec, and `team(a, b)` in Python."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import MAX_PLAYERS, Labelled
from durak_sim.players.entrant import Entrant
from durak_sim.players.made import study_named_in
from durak_sim.players.specs import Spec, checked_label, names_a_file, resolve, split_label

LARGEST = MAX_PLAYERS // 2  # members of a team, which fills half of the table
MOST_SIGNS_TRIED = 16  # of the + signs in one text, since each try may load a file
_BRACKETED = re.compile(r"\((?P<member>.*?)\)\s*(?:\+(?P<rest>.*))?", re.DOTALL)  # (MEMBER) or (MEMBER)+REST


@dataclass(frozen=True)
class Team:
    """Partners that were given in Python, before their specs are resolved."""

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


def _is_surely_a_member(first: str, rest: str, folder: Path) -> bool:
    """Whether the text before a + was meant as a player, so that its error is the one to show."""
    is_a_name = bool(re.fullmatch(r"\w+", first))
    may_be_part_of_a_path = "/" in rest
    if is_a_name and not may_be_part_of_a_path:
        return True
    return names_a_file(first, folder) or study_named_in(first) is not None


def _split_off_member(text: str, folder: Path, error_of_whole: InputError) -> tuple[Entrant, str]:
    """The player before the first + that ends a spec, and the text after that sign.

    If there is none, it raises the error of the last part that was surely a player, or else that of the whole text.
    """
    likeliest_error = error_of_whole
    signs = list(re.finditer(r"\+", text))
    for sign in signs[:MOST_SIGNS_TRIED]:
        first = text[: sign.start()].strip()
        rest = text[sign.end() :].strip()
        if not first or not rest:
            raise InputError(f"{quoted(text)} lacks a player beside its +. Write a team as champion+lowest.")
        try:
            return resolve(first, folder), rest
        except InputError as error:
            if _is_surely_a_member(first, rest, folder):
                likeliest_error = error
    raise likeliest_error


def _members(text: str, folder: Path, room: int = LARGEST) -> list[Entrant]:
    """The players that a text names, in a team that has `room` for so many more.

    A text that names one player is that player. Otherwise it is split at the first + that ends a spec.
    """
    if room == 0:
        raise InputError(f"a team has at most {LARGEST} members.")
    text = text.strip()
    if bracketed := _BRACKETED.fullmatch(text):
        if bracketed["rest"] is not None:
            member = resolve(bracketed["member"], folder)
            return [member, *_members(bracketed["rest"], folder, room - 1)]
        has_partners = room < LARGEST
        if has_partners:
            return [resolve(bracketed["member"], folder)]
    try:
        return [resolve(text, folder)]
    except InputError as error:
        error_of_whole = error
    member, rest = _split_off_member(text, folder, error_of_whole)
    return [member, *_members(rest, folder, room - 1)]


def _starts_with_a_bracket(text: str) -> bool:
    return text.lstrip().startswith("(")


def _side_from_text(text: str, folder: Path) -> Entrant:
    if "+" in text:
        labelled = split_label(text.strip(), folder)
        if labelled and _starts_with_a_bracket(labelled.spec):  # LABEL=(A)+B
            return resolve_side(labelled, folder)
    first, *partners = _members(text, folder)
    if partners and first.label and not _starts_with_a_bracket(text):
        # In LABEL=A+B the label was read with the first member, but is the team's.
        unlabelled = replace(first, name=first.spec, label="")
        return Entrant.of_team([unlabelled, *partners]).labelled(first.label)
    return Entrant.of_team([first, *partners])


def resolve_side(spec: Any, folder: Path = Path()) -> Entrant:
    """The player or the team that a spec names. A label in front is the team's."""
    if isinstance(spec, Labelled):
        side = resolve_side(spec.spec, folder)
        return side.labelled(checked_label(spec.label))
    if isinstance(spec, Team):
        members = [resolve(member, folder) for member in spec.members]
        return Entrant.of_team(members)
    if isinstance(spec, str):
        return _side_from_text(spec, folder)
    return resolve(spec, folder)
