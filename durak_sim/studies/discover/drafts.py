"""Clauses, from which the search builds lines, and drafts, which are lines given by the numbers of their clauses.

A *clause* compares one word with a threshold, `least`, and its *denial* is its negation. For the word `stock`, the
threshold 4 would give `stock >= 4`, and the denial `stock <= 3`. A word's `steps` are the thresholds that are tried. A
line's *description* says which cards it is about, and its *condition* says in which positions it applies.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import Comparison, Expression, Line, Name, combined, denial, parts_of
from durak_sim.playbooks.logic import Term, term_of
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.words import CARD_WORDS, PASS_WORD, POSITION_WORDS


class Clause(NamedTuple):
    """A test that the word's value is at least `least`, or if `denied` that it is less."""

    word: Word
    least: int
    denied: bool = False

    @property
    def expression(self) -> Expression:
        name = self.word.name
        if not self.word.unit:  # a word without a unit is true or false
            return denial(Name(name)) if self.denied else Name(name)
        if self.least == 1 and not self.word.below_zero:
            return Comparison(name, "==", 0) if self.denied else Comparison(name, ">", 0)
        return Comparison(name, "<=", self.least - 1) if self.denied else Comparison(name, ">=", self.least)


def _clauses_of(words: Iterable[Word]) -> list[Clause]:
    clauses = []
    for word in words:
        if word is not PASS_WORD:
            clauses += [Clause(word, least) for least in word.thresholds]
    return clauses


def _numbered_with_denials(clauses: Sequence[Clause]) -> dict[int, Clause]:
    """The clauses and then their denials, numbered from 1."""
    denials = [clause._replace(denied=True) for clause in clauses]
    return dict(enumerate([*clauses, *denials], 1))


def _numbers_by_term(clauses: Mapping[int, Clause]) -> dict[Term, int]:
    return {term_of(clause.expression): number for number, clause in clauses.items()}


CARD_CLAUSES = _clauses_of(CARD_WORDS)
POSITION_CLAUSES = _clauses_of(POSITION_WORDS)
POSITION_COLUMNS = len(POSITION_WORDS)

# A draft names its clauses by their numbers here.
DESCRIPTIONS = _numbered_with_denials(CARD_CLAUSES)
CONDITIONS = _numbered_with_denials(POSITION_CLAUSES)
NO_CLAUSE = 0  # every card fits it, and every position
DENIAL_OFFSET = len(CARD_CLAUSES)  # in DESCRIPTIONS, a denial's number is that of its clause plus this

_DESCRIPTION_NUMBERS = _numbers_by_term(DESCRIPTIONS)
_CONDITION_NUMBERS = _numbers_by_term(CONDITIONS)
_WORD_ORDER = {word: place for place, word in enumerate(POSITION_WORDS + CARD_WORDS)}


def _leaves_one_value(clause: Clause, clauses: Sequence[Clause]) -> bool:
    """Whether this clause and one of `clauses` fix their word's value, as `stock >= 4` and `stock <= 4` do."""
    if not clause.word.unit:
        return False
    if clause.denied:
        return Clause(clause.word, clause.least - 1) in clauses
    return Clause(clause.word, clause.least + 1, denied=True) in clauses


def _all_of(numbers: Iterable[int], numbered_clauses: Mapping[int, Clause]) -> Expression:
    """The clauses with these numbers, combined by `and`. Two limits that leave a word one value become one `==`."""
    clauses = [numbered_clauses[number] for number in sorted(numbers)]
    clauses.sort(key=lambda clause: _WORD_ORDER[clause.word])
    parts: list[Expression] = []
    for clause in clauses:
        if not _leaves_one_value(clause, clauses):
            parts.append(clause.expression)
        elif not clause.denied:
            parts.append(Comparison(clause.word.name, "==", clause.least))
    return combined("and", parts)


def _limits_of(part: Expression) -> list[Expression]:
    """Splits an `==` with a number into its two limits. Any other part stays as it is."""
    if not isinstance(part, Comparison) or part.sign != "==" or not isinstance(part.value, int):
        return [part]
    if part.value == 0 and not part.word.below_zero:  # no value is lower, so there is only one limit
        return [part]
    return [Comparison(part.name, ">=", part.value), Comparison(part.name, "<=", part.value)]


def _numbers_of(expression: Expression | None, numbers_by_term: Mapping[Term, int]) -> frozenset[int] | None:
    """The numbers of the clauses that make up an expression, or None if it is not made of such clauses."""
    numbers = []
    for part in parts_of(expression):
        for limit in _limits_of(part):
            term = term_of(limit)
            if term not in numbers_by_term:
                return None
            numbers.append(numbers_by_term[term])
    return frozenset(numbers)


def _opposite_description(number: int) -> int:
    if DESCRIPTIONS[number].denied:
        return number - DENIAL_OFFSET
    return number + DENIAL_OFFSET


class Draft(NamedTuple):
    """A line of clauses that must all hold. Without a description it is about every card."""

    phases: frozenset[Phase]
    prefers: bool
    description: frozenset[int] = frozenset()
    condition: frozenset[int] = frozenset()

    @property
    def is_empty(self) -> bool:
        return not self.description and not self.condition

    @property
    def line(self) -> Line:
        condition = _all_of(self.condition, CONDITIONS) if self.condition else None
        if self.description:
            return Line(self.phases, self.prefers, _all_of(self.description, DESCRIPTIONS), condition)
        # To avoid every card is to prefer the pass, and the reverse.
        name_of_pass = "take" if self.phases == {Phase.DEFEND} else "pass"
        return Line(self.phases, not self.prefers, Name(name_of_pass), condition)

    def with_clauses(self, card_clause: int, position_clause: int) -> "Draft":
        """The draft with these two clauses as well. Either may be NO_CLAUSE."""
        description = self.description
        condition = self.condition
        if card_clause != NO_CLAUSE:
            description |= {card_clause}
        if position_clause != NO_CLAUSE:
            condition |= {position_clause}
        return self._replace(description=description, condition=condition)

    def turned_round(self) -> "Draft":
        """The draft with `prefer` and `avoid` swapped, and with each clause of its description negated.

        With one such clause, the two drafts differ only in how they treat the pass.
        """
        opposites = frozenset(_opposite_description(number) for number in self.description)
        return self._replace(prefers=not self.prefers, description=opposites)

    @classmethod
    def of(cls, line: Line) -> "Draft | None":
        """The draft of a line, or None if the clauses cannot express it, as with many lines that people write."""
        if line.extreme:  # no clause stands for `highest` or `lowest`
            return None
        condition = _numbers_of(line.condition, _CONDITION_NUMBERS)
        if condition is None:
            return None
        is_about_the_pass = type(line.description) is Name and line.description.word is PASS_WORD
        if is_about_the_pass:
            return cls(line.phases, not line.prefers, frozenset(), condition)
        description = _numbers_of(line.description, _DESCRIPTION_NUMBERS)
        if description is None:
            return None
        return cls(line.phases, line.prefers, description, condition)
