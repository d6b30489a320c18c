"""Joins a line's conditions to it by their links, the words before them: `if`, `unless`, `until`, `once` and so on.

A line that these words, or `only`, make ambiguous is refused, with the line that was probably meant.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import (
    DENIED_SIGNS,
    Comparison,
    Expression,
    Joined,
    Line,
    Name,
    Not,
    all_of,
    combined,
    denial,
    names_in,
    parts_of,
)
from durak_sim.playbooks.parts import Condition, Parts
from durak_sim.playbooks.slips import Misread
from durak_sim.playbooks.words import NAMES

DENYING_LINKS = ("until", "unless")
LINKS_IN_TIME = ("until", "once")
# These numbers grow as the game goes on. All others are taken to fall.
RISING = ("table_cards", "table_trumps", "table_high_cards", "my_points", "rival_points", "partner_points")


class Linked(NamedTuple):
    """A condition that has been read, with the link before it."""

    link: str
    condition: Expression


def _denied(condition: Expression) -> Expression:
    if isinstance(condition, Not):
        return condition.part
    if not isinstance(condition, Comparison):
        return Not(condition)
    if condition.sign == "==" and condition.value == 0 and not condition.word.below_zero:
        return replace(condition, sign=">")
    return replace(condition, sign=DENIED_SIGNS[condition.sign])


def _from_then_on(condition: Expression) -> Expression:
    """The condition with each `== n` changed to "has reached n", since the game may skip n or go on past it.

    So `stock == 4` becomes `stock <= 4`, and `table_cards == 4` becomes `table_cards >= 4`. `== 0` stays as it is.
    """
    if isinstance(condition, Joined):
        parts = tuple(_from_then_on(part) for part in condition.parts)
        return replace(condition, parts=parts)
    if isinstance(condition, Comparison) and condition.sign == "==" and condition.value != 0:
        sign = ">=" if condition.name in RISING else "<="
        return replace(condition, sign=sign)
    return condition


def _lasting(linked: Linked) -> Linked:
    """Applies `_from_then_on` to a condition after `until` or `once`. Any other condition stays as it is."""
    if linked.link in LINKS_IN_TIME:
        return Linked(linked.link, _from_then_on(linked.condition))
    return linked


def _with_conditions(line: Line, parts: Parts, conditions: Sequence[Linked]) -> Line:
    """The line with all these conditions, each negated if it follows `until` or `unless`.

    `only if` inverts both the verb and the condition: "lead trumps only if X" becomes "avoid trump if not X".
    """
    applying = []
    for link, condition in conditions:
        is_denied = (link in DENYING_LINKS) != parts.only_then
        if is_denied:
            condition = _denied(condition)
        applying.append(condition)
    prefers = line.prefers != parts.only_then
    return replace(line, prefers=prefers, condition=all_of(applying))


def _may_belong_to(second: Condition, first: Condition) -> bool:
    """Whether the second condition may be a part of the first, as well as of the whole line."""
    is_an_exception = first.link == "until" and second.link == "unless"
    return first.link in DENYING_LINKS and first.is_in_front == second.is_in_front and not is_an_exception


def _merged_with_the_next(conditions: Sequence[Linked], place: int) -> list[Linked]:
    first = conditions[place]
    second = conditions[place + 1]
    inner = _denied(second.condition) if second.link in DENYING_LINKS else second.condition
    merged = Linked(first.link, combined("and", [first.condition, inner]))
    return [*conditions[:place], merged, *conditions[place + 2 :]]


def _check_links(line: Line, parts: Parts, conditions: Sequence[Linked]) -> None:
    """Refuses a condition that may belong to the previous one, and then an exact number after `until` or `once`."""
    lasting = [_lasting(linked) for linked in conditions]
    for place, (first, second) in enumerate(pairwise(parts.conditions)):
        if _may_belong_to(second, first):
            cause = f"a second condition after `{first.link}` may belong to that, or to the whole line."
            raise Misread(cause, _with_conditions(line, parts, _merged_with_the_next(lasting, place)))
    for typed, meant in zip(conditions, lasting, strict=True):
        if typed != meant:
            link = typed.link
            cause = f"`{link}` needs at most or at least, since the game may skip an exact number or go on past it."
            raise Misread(cause, _with_conditions(line, parts, lasting))


def _other_cards(description: Expression) -> Expression:
    if isinstance(description, Comparison | Not | Joined):
        return _denied(description)
    word, is_opposite = NAMES[description.name]
    return Name(word.name) if is_opposite else denial(description)


def _said_of_the_other_cards(line: Line, prefers: bool) -> Line:
    """The line that prefers or avoids all other cards. A line with `highest` or `lowest` stays as it is."""
    if line.description is None or line.extreme:
        return line
    return replace(line, prefers=prefers, description=_other_cards(line.description))


def _keeping_the_last(line: Line) -> Line:
    """Adds the condition `my_trumps == 1` to a line whose description is `trump`. Any other line stays as it is."""
    conditions = parts_of(line.condition)
    if line.description == Name("trump"):
        conditions.insert(0, Comparison("my_trumps", "==", 1))
    return replace(line, condition=all_of(conditions))


def _check_cards(line: Line, parts: Parts) -> None:
    """Refuses a line whose words about its cards have two readings. `line` is the literal reading."""
    if parts.only_those:
        can_hold_back = line.prefers and line.phases != {Phase.LEAD}
        meant = _said_of_the_other_cards(line, prefers=False) if can_hold_back else line
        raise Misread("`only` before the cards may mean to prefer them, or to play no others.", meant)
    names_a_move = any(name.word.names_moves for name in names_in(line.description))
    if parts.unless_forced and Phase.DEFEND in line.phases and not names_a_move:
        meant = _said_of_the_other_cards(line, prefers=True)
        raise Misread("a defender can always take, so it is not clear whether to spend such a card or to take.", meant)
    if parts.keeps_one:
        raise Misread("this may mean to keep one such card, or all of them.", _keeping_the_last(line))


def line_meant(parts: Parts, bare: Line, conditions: list[Expression]) -> Line:
    """Adds the conditions to a line that has none yet. Words with two readings are refused."""
    linked = [Linked(typed.link, condition) for typed, condition in zip(parts.conditions, conditions, strict=True)]
    _check_links(bare, parts, linked)
    line = _with_conditions(bare, parts, linked)
    _check_cards(line, parts)
    return line
