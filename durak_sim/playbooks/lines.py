"""A playbook's lines as they were written. Printing one gives text that reads back as the same line."""

from collections.abc import Iterator
from dataclasses import dataclass

from durak_sim.game.state import Phase
from durak_sim.playbooks.word import RANK, Word
from durak_sim.playbooks.words import NAMES

COURT = {11: "J", 12: "Q", 13: "K", 14: "A"}
DENIED_SIGNS = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
PHASE_NAMES = {phase.name.lower(): frozenset([phase]) for phase in Phase}
PHASE_NAMES["attack"] = frozenset(Phase) - {Phase.DEFEND}


@dataclass(frozen=True)
class Name:
    """A word that is true or false."""

    name: str

    @property
    def word(self) -> Word:
        return NAMES[self.name][0]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Comparison(Name):
    """A number word against a number, or against the name of a number about the position."""

    sign: str
    value: int | str

    def __str__(self) -> str:
        is_court = self.word.unit == RANK and self.value in COURT
        return f"{self.name} {self.sign} {COURT[int(self.value)] if is_court else self.value}"


@dataclass(frozen=True)
class Not:
    part: "Expression"

    def __str__(self) -> str:
        return f"not {self.part}" if type(self.part) in (Name, Not) else f"not ({self.part})"


@dataclass(frozen=True)
class Joined:
    link: str  # "and" or "or"
    parts: tuple["Expression", ...]

    def __str__(self) -> str:
        return f" {self.link} ".join(f"({part})" if isinstance(part, Joined) else str(part) for part in self.parts)


Expression = Name | Not | Joined


def parts_of(expression: Expression | None, link: str = "and") -> list[Expression]:
    if isinstance(expression, Joined) and expression.link == link:
        return list(expression.parts)
    return [expression] if expression else []


def combined(link: str, parts: list[Expression]) -> Expression:
    flat = [inner for part in parts for inner in parts_of(part, link)]
    return flat[0] if len(flat) == 1 else Joined(link, tuple(flat))


def denial(name: Name) -> Expression:
    """The denial of a word, by its opposite if it has one."""
    return Name(name.word.opposite) if name.word.opposite else Not(name)


def names_in(expression: Expression | None) -> Iterator[Name]:
    if isinstance(expression, Name):
        yield expression
    elif expression is not None:
        for part in expression.parts if isinstance(expression, Joined) else [expression.part]:
            yield from names_in(part)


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

    def __str__(self) -> str:
        whole = [name for name, phases in PHASE_NAMES.items() if phases == self.phases]
        phases = ", ".join(whole or [phase.name.lower() for phase in sorted(self.phases)])
        has_or = self.extreme and isinstance(self.description, Joined) and self.description.link == "or"
        description = f"({self.description})" if has_or else self.description or "card"
        start = " ".join(
            filter(None, [f"{phases}:", "prefer" if self.prefers else "avoid", self.extreme, str(description)])
        )
        return f"{start} if {self.condition}" if self.condition else start
