"""What an expression means: the moves that fit it, in terms of three operations. A condition fits all moves or none."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from durak_sim.playbooks.lines import DENIED_SIGNS, Comparison, Expression, Joined, Line, Not, names_in, names_the_pass
from durak_sim.playbooks.move_sets import EVERY_MOVE, WITH_A_CARD, Moves
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.words import NAMES


class AtLeast(NamedTuple):
    """The word's number is at least `least`, plus the number of `other` if there is one. What is true counts as 1."""

    word: Word
    least: int = 1
    other: Word | None = None


class Both(NamedTuple):
    """The moves that fit all the parts. Without any part, that is every move."""

    parts: tuple["Term", ...]


class Others(NamedTuple):
    """The moves of `among` that do not fit the part."""

    part: "Term"
    among: Moves = EVERY_MOVE


Term = AtLeast | Both | Others


def _denied(expression: Expression, term: Term) -> Term:
    """The denial of the expression's term. What is said of a card never fits the pass, even if it is denied."""
    if any(name.word.about_a_card for name in names_in(expression)):
        return Others(term, WITH_A_CARD)
    return Others(term)


def _any_of(terms: tuple[Term, ...]) -> Term:
    none_fits = Both(tuple(Others(term) for term in terms))
    return Others(none_fits)


def _without_the_pass(term: Term) -> Term:
    return Others(Others(term), WITH_A_CARD)


def _compared(comparison: Comparison) -> Term:
    if isinstance(comparison.value, str):
        least = 0
        other = NAMES[comparison.value].word
    else:
        least = comparison.value
        other = None
    reaches = AtLeast(comparison.word, least, other)
    exceeds = AtLeast(comparison.word, least + 1, other)
    equals = Both((reaches, Others(exceeds)))
    terms: dict[str, Term] = {">=": reaches, ">": exceeds, "==": equals}
    if comparison.sign in terms:
        return terms[comparison.sign]
    opposite_sign = DENIED_SIGNS[comparison.sign]
    return _denied(comparison, terms[opposite_sign])


def term_of(expression: Expression) -> Term:
    if isinstance(expression, Comparison):
        return _compared(expression)
    if isinstance(expression, Not):
        return _denied(expression, term_of(expression.part))
    if isinstance(expression, Joined):
        terms = tuple(term_of(part) for part in expression.parts)
        return Both(terms) if expression.link == "and" else _any_of(terms)
    word, is_opposite = NAMES[expression.name]
    is_true = AtLeast(word)
    return _denied(expression, is_true) if is_opposite else is_true


def described_by(line: Line) -> Term:
    """The moves that fit its description, which are cards unless it names the pass."""
    if line.description is None:
        return _without_the_pass(Both(()))
    term = term_of(line.description)
    is_only_about_cards = all(name.word.about_a_card for name in names_in(line.description))
    if is_only_about_cards or names_the_pass(line.description):
        return term
    return _without_the_pass(term)


def _term_holds(term: Term, values: Mapping[str, Any]) -> Any:
    """Truths are combined with `&` and `^`, which work on arrays too."""
    if isinstance(term, AtLeast):
        least = term.least
        if term.other:
            least = least + values[term.other.name]
        return values[term.word.name] >= least
    if isinstance(term, Others):
        return _term_holds(term.part, values) ^ True
    all_hold = True
    for part in term.parts:
        all_hold = all_hold & _term_holds(part, values)
    return all_hold


def holds(condition: Expression, values: Mapping[str, Any]) -> Any:
    """Whether it is met by these values of the position's words, which may be arrays."""
    return _term_holds(term_of(condition), values)
