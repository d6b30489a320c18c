"""A playbook's lines as syntax trees. Printing a line gives text that is parsed to the same line.

In `pile: avoid trump if stock > 0`, the description is `trump` and the condition is `stock > 0`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from durak_sim.game.state import Phase
from durak_sim.playbooks.memory import Memory
from durak_sim.playbooks.word import RANK, Word
from durak_sim.playbooks.words import NAMES, PASS_WORD

COURT = {11: "J", 12: "Q", 13: "K", 14: "A"}
DENIED_SIGNS = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
DEFENCE = frozenset([Phase.DEFEND])
ATTACK = frozenset(Phase) - DEFENCE
PHASE_NAMES = {phase.name.lower(): frozenset([phase]) for phase in Phase}
PHASE_NAMES["attack"] = ATTACK


@dataclass(frozen=True)
class Name:
    """A word that is true or false."""

    name: str

    @property
    def word(self) -> Word:
        return NAMES[self.name].word

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Comparison(Name):
    """A word compared with a number (`stock > 2`), or with a word about the position (`my_cards > rival_cards`)."""

    sign: str
    value: int | str

    def __str__(self) -> str:
        value = self.value
        if self.word.unit == RANK and not isinstance(value, str):
            value = COURT.get(value, value)
        return f"{self.name} {self.sign} {value}"


@dataclass(frozen=True)
class Not:
    part: "Expression"

    def __str__(self) -> str:
        if isinstance(self.part, Comparison | Joined):
            return f"not ({self.part})"
        return f"not {self.part}"


@dataclass(frozen=True)
class Joined:
    link: str  # "and" or "or"
    parts: tuple["Expression", ...]

    def __str__(self) -> str:
        texts = [f"({part})" if isinstance(part, Joined) else str(part) for part in self.parts]
        return f" {self.link} ".join(texts)


Expression = Name | Not | Joined


def parts_of(expression: Expression | None, link: str = "and") -> list[Expression]:
    """The parts that this link joins. An expression of any other shape is its own only part."""
    if expression is None:
        return []
    if isinstance(expression, Joined) and expression.link == link:
        return list(expression.parts)
    return [expression]


def combined(link: str, parts: list[Expression]) -> Expression:
    """The parts joined by the link, flattened: `a and (b and c)` becomes `a and b and c`."""
    flat: list[Expression] = []
    for part in parts:
        flat += parts_of(part, link)
    if len(flat) == 1:
        return flat[0]
    return Joined(link, tuple(flat))


def all_of(parts: list[Expression]) -> Expression | None:
    """The parts joined by `and`, or None if there are none."""
    return combined("and", parts) if parts else None


def denial(name: Name) -> Expression:
    """The negation of a word: its opposite if it has one, as `plain` for `trump`, and else `not` and the word."""
    return Name(name.word.opposite) if name.word.opposite else Not(name)


def names_in(expression: Expression | None) -> Iterator[Name]:
    if isinstance(expression, Name):
        yield expression
    elif isinstance(expression, Not):
        yield from names_in(expression.part)
    elif isinstance(expression, Joined):
        for part in expression.parts:
            yield from names_in(part)


def words_in(*expressions: Expression | None) -> list[Word]:
    """All words in the expressions, with those on the right of a comparison last. A word can come twice."""
    named = []
    compared_with = []
    for expression in expressions:
        for name in names_in(expression):
            named.append(name.word)
            if isinstance(name, Comparison) and isinstance(name.value, str):
                compared_with.append(NAMES[name.value].word)
    return named + compared_with


def word_names_in(*expressions: Expression | None) -> set[str]:
    """The names of all words that are used. An opposite counts as its word, so `plain` gives "trump"."""
    return {word.name for word in words_in(*expressions)}


def names_the_pass(expression: Expression | None) -> bool:
    return any(name.word is PASS_WORD for name in names_in(expression))


@dataclass(frozen=True)
class Line:
    phases: frozenset[Phase]
    prefers: bool  # or else it avoids
    description: Expression | None  # None for any card, in a line with an `extreme`
    condition: Expression | None = None
    extreme: str = ""  # "highest" or "lowest": of the moves that are left and fit, only those of that rank count

    @property
    def phase_bits(self) -> int:
        return sum(1 << phase for phase in self.phases)

    def _phases_as_text(self) -> str:
        if self.phases == ATTACK:
            return "attack"
        return ", ".join(phase.name.lower() for phase in sorted(self.phases))

    def _cards_as_text(self) -> str:
        description = "card" if self.description is None else str(self.description)
        if not self.extreme:
            return description
        if isinstance(self.description, Joined) and self.description.link == "or":
            return f"{self.extreme} ({description})"
        return f"{self.extreme} {description}"

    def __str__(self) -> str:
        verb = "prefer" if self.prefers else "avoid"
        advice = f"{self._phases_as_text()}: {verb} {self._cards_as_text()}"
        if self.condition:
            return f"{advice} if {self.condition}"
        return advice


def memory_for(line: Line) -> Memory:
    """What a player must remember in order to follow a line."""
    names = [*names_in(line.description), *names_in(line.condition)]
    return max((name.word.needs for name in names), default=Memory.NONE)
