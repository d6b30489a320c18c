"""Reduces an expression to a term, which stands for the moves that fit. A condition fits all moves or none.

There are three kinds of term: AtLeast (a threshold), Both (`and`) and Negation (`not`). For example, `stock == 2`
becomes Both((AtLeast(stock, 2), Negation(AtLeast(stock, 3)))).
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from durak_sim.playbooks.lines import DENIED_SIGNS, Comparison, Expression, Joined, Line, Not, names_in, names_the_pass
from durak_sim.playbooks.move_sets import EVERY_MOVE, WITH_A_CARD, Moves
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.words import NAMES


class AtLeast(NamedTuple):
    """The moves for which `word >= least`, or `word >= other + least` if there is an `other`. True counts as 1."""

    word: Word
    least: int = 1
    other: Word | None = None  # the second word of a comparison such as `my_cards > rival_cards`


class Both(NamedTuple):
    """The moves that fit all the parts. Without any part, that is every move."""

    parts: tuple["Term", ...]


class Negation(NamedTuple):
    """A negation: the moves of `among` that do not fit the part."""

    part: "Term"
    among: Moves = EVERY_MOVE


Term = AtLeast | Both | Negation


def _denied(expression: Expression, term: Term) -> Term:
    """The negation of the expression's term. A word about a card never fits the pass, even when it is negated."""
    if any(name.word.about_a_card for name in names_in(expression)):
        return Negation(term, WITH_A_CARD)
    return Negation(term)


def _any_of(terms: tuple[Term, ...]) -> Term:
    none_fits = Both(tuple(Negation(term) for term in terms))
    return Negation(none_fits)


def _without_the_pass(term: Term) -> Term:
    return Negation(Negation(term), WITH_A_CARD)


def _compared(comparison: Comparison) -> Term:
    if isinstance(comparison.value, str):
        least = 0
        other = NAMES[comparison.value].word
    else:
        least = comparison.value
        other = None
    reaches = AtLeast(comparison.word, least, other)
    exceeds = AtLeast(comparison.word, least + 1, other)
    equals = Both((reaches, Negation(exceeds)))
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
    """The term for the line's description. The pass can fit it only if the description names the pass."""
    if line.description is None:
        every_move = Both(parts=())
        return _without_the_pass(every_move)
    term = term_of(line.description)
    is_only_about_cards = all(name.word.about_a_card for name in names_in(line.description))
    if is_only_about_cards or names_the_pass(line.description):
        return term
    return _without_the_pass(term)


def _term_holds(term: Term, values: Mapping[str, Any]) -> Any:
    """Whether the term is true for these values. It uses `&` and `^` for `and` and `not`, as they work on arrays."""
    if isinstance(term, AtLeast):
        least = term.least
        if term.other:
            least = least + values[term.other.name]
        return values[term.word.name] >= least
    if isinstance(term, Negation):
        return _term_holds(term.part, values) ^ True
    all_hold = True
    for part in term.parts:
        all_hold = all_hold & _term_holds(part, values)
    return all_hold


def holds(condition: Expression, values: Mapping[str, Any]) -> Any:
    """Whether the condition is met by these values of the position's words, which may be arrays."""
    return _term_holds(term_of(condition), values)
