"""The clauses of one word from which the search builds lines, and such a line as numbers."""

from typing import NamedTuple

from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import Comparison, Expression, Line, Name, combined, denial, parts_of
from durak_sim.playbooks.logic import term_of
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.words import CARD_WORDS, PASS_WORD, POSITION_WORDS


class Clause(NamedTuple):
    """A claim that the word's number is at least `least`, or if `denied` that it is not."""

    word: Word
    least: int
    denied: bool = False

    @property
    def expression(self) -> Expression:
        name = self.word.name
        if not self.word.unit:
            return denial(Name(name)) if self.denied else Name(name)
        if self.least == 1 and not self.word.below_zero:
            return Comparison(name, "==" if self.denied else ">", 0)
        return Comparison(name, "<=", self.least - 1) if self.denied else Comparison(name, ">=", self.least)


def _with_denials(clauses: list[Clause]) -> list[Clause]:
    return clauses + [clause._replace(denied=True) for clause in clauses]


CARD_CLAUSES, POSITION_CLAUSES = (
    [Clause(word, least) for word in words if word is not PASS_WORD for least in word.steps]
    for words in (CARD_WORDS, POSITION_WORDS)
)
# A draft names its clauses by their places here, from 1. Place 0 is no clause: every card fits it, and every position.
DESCRIPTIONS, CONDITIONS = (dict(enumerate(_with_denials(clauses), 1)) for clauses in (CARD_CLAUSES, POSITION_CLAUSES))
POSITION_COLUMNS = len(POSITION_WORDS)
_PLACES = [
    {term_of(clause.expression): place for place, clause in clauses.items()} for clauses in (DESCRIPTIONS, CONDITIONS)
]


def _all_of(clauses: list[Clause]) -> Expression:
    """The clauses combined by `and`. Two limits that leave a word one value become `==`."""
    parts: list[Expression] = []
    for clause in sorted(clauses, key=lambda clause: _ORDER[clause.word]):
        if clause.word.unit and not clause.denied and Clause(clause.word, clause.least + 1, True) in clauses:
            parts.append(Comparison(clause.word.name, "==", clause.least))
        elif not (clause.word.unit and clause.denied and Clause(clause.word, clause.least - 1) in clauses):
            parts.append(clause.expression)
    return combined("and", parts)


def _limits_of(part: Expression) -> list[Expression]:
    if (
        isinstance(part, Comparison)
        and part.sign == "=="
        and isinstance(part.value, int)
        and (part.value or part.word.below_zero)
    ):
        return [Comparison(part.name, sign, part.value) for sign in (">=", "<=")]
    return [part]


_ORDER = {word: place for place, word in enumerate(POSITION_WORDS + CARD_WORDS)}


class Draft(NamedTuple):
    """A line of clauses that must all hold. One that avoids every card prefers the pass."""

    phases: frozenset[Phase]
    prefers: bool
    description: frozenset[int] = frozenset()
    condition: frozenset[int] = frozenset()

    @property
    def size(self) -> int:
        return len(self.description) + len(self.condition)

    @property
    def line(self) -> Line:
        condition = _all_of([CONDITIONS[place] for place in sorted(self.condition)]) if self.condition else None
        if not self.description:
            return Line(
                self.phases, not self.prefers, Name("take" if self.phases == {Phase.DEFEND} else "pass"), condition
            )
        return Line(
            self.phases, self.prefers, _all_of([DESCRIPTIONS[place] for place in sorted(self.description)]), condition
        )

    def turned_round(self) -> "Draft":
        """A draft that prefers the opposite of what this avoids, or the reverse. Only the pass fares differently."""
        opposites = frozenset((place - 1 + len(CARD_CLAUSES)) % len(DESCRIPTIONS) + 1 for place in self.description)
        return self._replace(prefers=not self.prefers, description=opposites)

    @classmethod
    def of(cls, line: Line) -> "Draft | None":
        """A line that a person wrote may have none."""
        if line.extreme:
            return None
        is_pass = type(line.description) is Name and line.description.word is PASS_WORD
        parts = [] if is_pass else parts_of(line.description), parts_of(line.condition)
        found = [
            frozenset(places.get(term_of(limit), 0) for part in own for limit in _limits_of(part))
            for places, own in zip(_PLACES, parts, strict=True)
        ]
        return None if 0 in found[0] | found[1] else cls(line.phases, line.prefers != is_pass, *found)
