"""Changes to a playbook, and the price of its words."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any, NamedTuple

from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import PHASE_NAMES, Line, Not, combined, names_in, parts_of
from durak_sim.playbooks.reading import read_line
from durak_sim.rules import Rules

Lines = tuple[Line, ...]
Phases = frozenset[Phase]
# What a reader pays, as shares of a score. A change must gain more than it adds to the price.
LINE_PRICE, WORD_PRICE, NOT_PRICE = 0.0005, 0.00015, 0.0006
READING_ORDER = (Phase.LEAD, Phase.SET, Phase.THROW, Phase.PILE, Phase.DEFEND)


def price_of_line(words: Any, denials: Any) -> Any:
    """Each word costs more than the one before, since a long line is hard to keep in mind. It takes arrays too."""
    return WORD_PRICE * words * (words + 1) / 2 + NOT_PRICE * denials


def words_in(line: Line) -> tuple[int, int]:
    """How many it has, and how many times `not`."""
    clauses = [*parts_of(line.description), *parts_of(line.condition)]
    return bool(line.extreme) + sum(1 for clause in clauses for _ in names_in(clause)), sum(
        isinstance(clause, Not) for clause in clauses
    )


def price(lines: Iterable[Line]) -> float:
    return math.fsum(LINE_PRICE + price_of_line(*words_in(line)) for line in lines)


def phase_sets(rules: Rules) -> list[list[Phases]]:
    """The phases that a line may have, in three groups that are searched apart. The last of each is the whole group."""
    throwing = frozenset([Phase.THROW, Phase.SET] if rules.lead == "set" else [Phase.THROW])
    adding = [throwing, frozenset([Phase.PILE]), throwing | {Phase.PILE}] if rules.pile_on else [throwing]
    return [[frozenset([Phase.LEAD])], [frozenset([Phase.DEFEND])], adding]


class Edit(NamedTuple):
    """Takes out the lines at the places `without`, and puts `line` before the one that was at `place`."""

    without: tuple[int, ...] = ()
    place: int = 0
    line: Line | None = None

    def __str__(self) -> str:
        return f"{' '.join(map(str, self.without))};{self.place};{self.line or ''}"

    @classmethod
    def read(cls, text: str) -> "Edit":
        without, place, line = text.split(";")
        return cls(tuple(map(int, without.split())), int(place), read_line(line) if line else None)

    def phases(self, lines: Lines) -> Phases:
        """The phases in which this edit can change a move."""
        touched = [lines[place] for place in self.without] + ([self.line] if self.line else [])
        return frozenset(phase for line in touched for phase in line.phases)


def edited(lines: Lines, *edits: Edit) -> Lines:
    gone = {place for edit in edits for place in edit.without}
    placed = [(edit.place, edit.line) for edit in edits if edit.line]
    placed += [(place, line) for place, line in enumerate(lines) if place not in gone]
    return tuple(line for _, line in sorted(placed, key=lambda pair: pair[0]))


def in_reading_order(lines: Lines) -> Lines:
    """The lines sorted by phase, as far as that leaves the play alone: lines that share a phase keep their order."""
    left = list(lines)
    ordered = []
    while left:
        free = [line for place, line in enumerate(left) if not any(line.phases & up.phases for up in left[:place])]
        ordered.append(min(free, key=lambda line: min(map(READING_ORDER.index, line.phases))))
        left.remove(ordered[-1])
    return tuple(ordered)


def _widened(line: Line, more: Phases) -> Line:
    phases = line.phases | more
    return replace(line, phases=PHASE_NAMES["attack"] if phases | {Phase.SET} == PHASE_NAMES["attack"] else phases)


def shortenings(lines: Lines) -> Iterator[Edit]:
    """Each line dropped, and each made to do for one of other phases that has a word in common with it."""
    yield from (Edit((place,)) for place in range(len(lines)))
    for (place, line), (other_place, other) in permutations(enumerate(lines), 2):
        words = [{name.word for name in names_in(one.description)} for one in (line, other)]
        if not line.phases & other.phases and words[0] & words[1]:
            yield from (Edit((place, other_place), at, _widened(line, other.phases)) for at in (place, other_place))


def without_a_word(lines: Lines) -> Iterator[Edit]:
    """Each line dropped, and each with one of its words dropped."""
    for place, line in enumerate(lines):
        yield Edit((place,))
        for key in ("condition", "description"):
            parts = parts_of(getattr(line, key))
            for at in range(len(parts)):
                rest = parts[:at] + parts[at + 1 :]
                if rest or key == "condition":
                    yield Edit((place,), place, replace(line, **{key: combined("and", rest) if rest else None}))  # type: ignore[arg-type]


def for_leads_and_throws(edit: Edit) -> Iterator[Edit]:
    """The edit with a line that serves both, if it has one of either. They are searched apart, but are much alike."""
    both = frozenset([Phase.LEAD, Phase.THROW])
    if edit.line and len(edit.line.phases & both) == 1:
        yield edit._replace(line=_widened(edit.line, both))


def rearrangements(lines: Lines, groups: Sequence[Sequence[Phases]]) -> Iterator[Edit]:
    """Each line moved above the one before it in its phases, and each line of an attack made to serve another phase."""
    for place, line in enumerate(lines):
        if above := [at for at in range(place) if lines[at].phases & line.phases]:
            yield Edit((place,), above[-1], line)
        for more in (phases for group in groups for phases in group[:2]):
            if Phase.DEFEND not in more | line.phases and not more <= line.phases:
                yield Edit((place,), place, _widened(line, more))
