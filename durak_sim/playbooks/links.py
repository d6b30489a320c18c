"""What the English round a line's parts means: `unless`, `until`, `once`, `only` and the like."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from durak_sim.game.state import Phase
from durak_sim.playbooks.forms import Parts
from durak_sim.playbooks.lines import (
    DENIED_SIGNS,
    Comparison,
    Expression,
    Joined,
    Line,
    Name,
    Not,
    combined,
    denial,
    names_in,
    parts_of,
)
from durak_sim.playbooks.sense import Misread
from durak_sim.playbooks.words import NAMES

DENYING_LINKS = ("until", "unless")
LINKS_IN_TIME = ("until", "once")
RISING = ("table_", "_points")  # parts of the names of the numbers that grow as the game goes on


def _denied(condition: Expression) -> Expression:
    if isinstance(condition, Comparison):
        is_none = (condition.sign, condition.value) == ("==", 0) and not condition.word.below_zero
        return replace(condition, sign=">" if is_none else DENIED_SIGNS[condition.sign])
    return condition.part if isinstance(condition, Not) else Not(condition)


def _other_cards(description: Expression) -> Expression:
    if type(description) is Name:
        word, is_opposite = NAMES[description.name]
        return Name(word.name) if is_opposite else denial(description)
    return _denied(description)


def _from_then_on(condition: Expression) -> Expression:
    """The condition with "has reached this number" for "has this number", which it may have for a moment or never."""
    if isinstance(condition, Joined):
        return replace(condition, parts=tuple(map(_from_then_on, condition.parts)))
    if isinstance(condition, Comparison) and condition.sign == "==" and condition.value != 0:
        is_rising = any(part in condition.name for part in RISING)
        return replace(condition, sign=">=" if is_rising else "<=")
    return condition


def _with_conditions(line: Line, parts: Parts, links: Sequence[str], conditions: Sequence[Expression]) -> Line:
    applying = []
    for link, condition in zip(links, conditions, strict=True):
        is_denied = (link in DENYING_LINKS) != parts.only_then
        applying.append(_denied(condition) if is_denied else condition)
    # "Lead trumps only if ..." tells when not to.
    return replace(
        line, prefers=line.prefers != parts.only_then, condition=combined("and", applying) if applying else None
    )


def _check_links(line: Line, parts: Parts, conditions: list[Expression]) -> None:
    links = [condition.link for condition in parts.conditions]
    lasting = [
        _from_then_on(condition) if link in LINKS_IN_TIME else condition
        for link, condition in zip(links, conditions, strict=True)
    ]
    for place, (first, second) in enumerate(pairwise(parts.conditions)):
        is_an_exception = (first.link, second.link) == ("until", "unless")
        if first.link in DENYING_LINKS and first.is_in_front == second.is_in_front and not is_an_exception:
            inner = _denied(lasting[place + 1]) if second.link in DENYING_LINKS else lasting[place + 1]
            lasting[place : place + 2] = [combined("and", [lasting[place], inner])]
            del links[place + 1]
            cause = f"a second condition after `{first.link}` may belong to that, or to the whole line."
            raise Misread(cause, _with_conditions(line, parts, links, lasting))
    for link, typed, meant in zip(links, conditions, lasting, strict=True):
        if typed != meant:
            cause = f"`{link}` needs at most or at least, since the game may skip an exact number or go on past it."
            raise Misread(cause, _with_conditions(line, parts, links, lasting))


def _check_cards(line: Line, parts: Parts) -> None:
    """`line` is the one that the words would come to."""
    names_a_move = any(name.word.names_moves for name in names_in(line.description))
    others = line.description and not line.extreme and _other_cards(line.description)
    if parts.only_those:
        meant = replace(line, prefers=False, description=others) if others and line.prefers else line
        meant = line if line.phases == {Phase.LEAD} else meant
        raise Misread("`only` before the cards may mean to prefer them, or to play no others.", meant)
    if parts.unless_forced and Phase.DEFEND in line.phases and not names_a_move:
        meant = replace(line, prefers=True, description=others) if others else line
        raise Misread("a defender can always take, so it is not clear whether to spend such a card or to take.", meant)
    if parts.keeps_one:
        is_of_trumps = line.description == Name("trump")
        last = [Comparison("my_trumps", "==", 1)] if is_of_trumps else []
        conditions = [*last, *parts_of(line.condition)]
        meant = replace(line, condition=combined("and", conditions) if conditions else None)
        raise Misread("this may mean to keep one such card, or all of them.", meant)


def line_meant(parts: Parts, bare: Line, conditions: list[Expression]) -> Line:
    """Adds the conditions to a line that has none yet. Integers with two readings are refused."""
    _check_links(bare, parts, conditions)
    line = _with_conditions(bare, parts, [condition.link for condition in parts.conditions], conditions)
    _check_cards(line, parts)
    return line
