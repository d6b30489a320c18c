"""Reading one line or condition as people type it. files.py reads a whole playbook.

A text is given one spelling (spelling.py), split (parts.py), put into the grammar's words (rephrasing.py), parsed
(grammar.py) and put together again by its links (links.py).
"""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from durak_sim.common.errors import InputError
from durak_sim.playbooks.corrections import corrections_of
from durak_sim.playbooks.grammar import EXTREMES, expression_of, has_an_or, tree_of
from durak_sim.playbooks.lines import PHASE_NAMES, Expression, Line, names_in, names_the_pass
from durak_sim.playbooks.links import line_meant
from durak_sim.playbooks.parts import parts_in
from durak_sim.playbooks.rephrasing import rephrased_condition, rephrased_description
from durak_sim.playbooks.slips import Misread, Unreadable, cause_beside_an_offer
from durak_sim.playbooks.spelling import plain_text

Read = TypeVar("Read", bound=Line | Expression)

_EXTREME = "|".join(EXTREMES)
_EXTREME_AT_THE_START = re.compile(rf"(?P<extreme>{_EXTREME})\b(?: +and\b)?")
_EXTREME_FURTHER_ON = re.compile(rf"(?:\band +)?\b(?P<extreme>{_EXTREME})\b")


class _Cards(NamedTuple):
    """The two fields of a Line that say which cards it is about."""

    description: Expression | None
    extreme: str = ""


def _condition(text: str, phases: list[str]) -> Expression:
    tree = tree_of(rephrased_condition(text, phases))
    condition = expression_of(tree)
    for name in names_in(condition):
        if name.word.about_a_card:
            raise InputError(f"{name.name} is a word about a card, but a condition is about the position.")
    return condition


def _extreme_cards(extreme: str, before: str, after: str) -> _Cards:
    """The cards of a description that has `highest` or `lowest` between these two texts."""
    if re.search(r"\(|\bnot *$", before):
        raise InputError(f"{extreme} picks from all that the line describes, so write it first.")
    rest = f"{before} {after}".strip()
    if not rest:
        return _Cards(None, extreme)
    tree = tree_of(rest)
    if has_an_or(tree):
        raise Unreadable(f"{extreme} has two readings beside `or`.", "Put brackets round all that it picks from.")
    description = expression_of(tree)
    if names_the_pass(description):
        raise InputError(f"{extreme} picks a card, and the pass has none.")
    return _Cards(description, extreme)


def _cards(typed: str) -> _Cards:
    text = rephrased_description(typed).strip()
    match = _EXTREME_AT_THE_START.match(text)
    if not match:
        match = _EXTREME_FURTHER_ON.search(text)
    if not match:
        return _Cards(expression_of(tree_of(text)))
    return _extreme_cards(match["extreme"], text[: match.start()], text[match.end() :])


def _line(text: str) -> Line:
    parts = parts_in(text)
    cards = _cards(parts.description)
    conditions = [_condition(condition.text, parts.phases) for condition in parts.conditions]
    phases = frozenset(phase for name in parts.phases for phase in PHASE_NAMES[name])
    without_conditions = Line(phases, parts.prefers, cards.description, extreme=cards.extreme)
    return line_meant(parts, without_conditions, conditions)


def _condition_by_itself(text: str) -> Expression:
    without_if = re.sub(r"^if\b", "", text)
    return _condition(without_if, phases=[])


def _likely_meaning(text: str, read: Callable[[str], Line | Expression]) -> Line | Expression | None:
    """The line or condition that the first readable correction of the text stands for, or None."""
    for correction in corrections_of(text):
        try:
            return read(correction)
        except Misread as error:
            return error.meant
        except InputError:
            continue
    return None


def _read(typed: str, read: Callable[[str], Read]) -> Read:
    """Reads the text, or refuses it and offers what was probably meant, if a correction can be read."""
    text = plain_text(typed)
    try:
        return read(text)
    except Misread:
        raise
    except InputError as error:
        if meant := _likely_meaning(text, read):
            raise Misread(cause_beside_an_offer(error), meant) from None
        raise InputError(str(error)) from None


def read_condition(text: str) -> Expression:
    return _read(text, _condition_by_itself)


def read_line(text: str) -> Line:
    return _read(text, _line)
