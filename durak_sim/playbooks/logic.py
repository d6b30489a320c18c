"""What an expression means: the moves that fit it, in terms of three operations. A condition fits all moves or none."""

from collections.abc import Mapping
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from durak_sim.playbooks.lines import DENIED_SIGNS, Comparison, Expression, Joined, Line, Not, names_in
from durak_sim.playbooks.move_sets import EVERY_MOVE, WITH_A_CARD, Moves
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.words import NAMES, PASS_WORD


class AtLeast(NamedTuple):
    """The word's number is at least `least`, plus the number of `other` if there is one. What is true counts as 1."""

    word: Word
    least: int = 1
    other: Word | None = None


class Both(NamedTuple):
    parts: tuple["Term", ...]


class Others(NamedTuple):
    """The moves of `among` that do not fit the part."""

    part: "Term"
    among: Moves = EVERY_MOVE


Term = AtLeast | Both | Others


def _not(expression: Expression, term: Term) -> Term:
    """What is said of a card never fits the pass, even if it is denied."""
    return Others(term, WITH_A_CARD if any(name.word.about_a_card for name in names_in(expression)) else EVERY_MOVE)


def _compared(comparison: Comparison) -> Term:
    value = comparison.value
    word = comparison.word
    least, other = (0, NAMES[value][0]) if isinstance(value, str) else (value, None)
    reaches = AtLeast(word, least, other)
    passes = AtLeast(word, least + 1, other)
    equals = Both((reaches, Others(passes)))
    terms: dict[str, Term] = {">=": reaches, ">": passes, "==": equals}
    sign = comparison.sign
    return terms[sign] if sign in terms else _not(comparison, terms[DENIED_SIGNS[sign]])


def term_of(expression: Expression) -> Term:
    if isinstance(expression, Comparison):
        return _compared(expression)
    if isinstance(expression, Not):
        return _not(expression, term_of(expression.part))
    if isinstance(expression, Joined):
        terms = tuple(map(term_of, expression.parts))
        return Both(terms) if expression.link == "and" else Others(Both(tuple(map(Others, terms))))
    word, is_opposite = NAMES[expression.name]
    return _not(expression, AtLeast(word)) if is_opposite else AtLeast(word)


def described_by(line: Line) -> Term:
    """The moves that fit its description, which are cards unless it names the pass."""
    if line.description is None:
        return Others(Others(Both(())), WITH_A_CARD)
    term = term_of(line.description)
    names = list(names_in(line.description))
    if not all(name.word.about_a_card for name in names) and not any(name.word is PASS_WORD for name in names):
        return Others(Others(term), WITH_A_CARD)
    return term


def _holds(term: Term, values: Mapping[str, Any]) -> Any:
    if isinstance(term, AtLeast):
        return values[term.word.name] >= term.least + (values[term.other.name] if term.other else 0)
    if isinstance(term, Both):
        return reduce(and_, (_holds(part, values) for part in term.parts))
    return _holds(term.part, values) ^ True


def holds(condition: Expression, values: Mapping[str, Any]) -> Any:
    """Whether it is met by these values of the position's words, which may be arrays."""
    return _holds(term_of(condition), values)
