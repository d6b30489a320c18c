"""Changes to a playbook, and those changes that the search tries without a table of choices.

A line's *place* is its index. For the lines (A, B, C), `Edit(without=(1,))` gives (A, C), `Edit(place=1, line=X)` gives
(A, X, B, C), and `Edit(without=(1,), place=1, line=X)` gives (A, X, C).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import PHASE_NAMES, Expression, Line, combined, names_in, parts_of
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.word import Word
from durak_sim.studies.discover.phase_groups import PhaseGroup, Phases

Lines = tuple[Line, ...]
READING_ORDER = (Phase.LEAD, Phase.SET, Phase.THROW, Phase.PILE, Phase.DEFEND)
ATTACK = PHASE_NAMES["attack"]
LEAD_AND_THROW = frozenset([Phase.LEAD, Phase.THROW])


class Edit(NamedTuple):
    """Takes out the lines at the places `without`, and puts `line` before the line that was at `place`."""

    without: tuple[int, ...] = ()
    place: int = 0
    line: Line | None = None

    def __str__(self) -> str:
        """The edit as a ledger stores it."""
        without = " ".join(str(place) for place in self.without)
        line = str(self.line) if self.line else ""
        return f"{without};{self.place};{line}"

    @classmethod
    def read(cls, text: str) -> "Edit":
        """The edit that a ledger has stored as this text."""
        without_text, place_text, line_text = text.split(";")
        without = tuple(int(place) for place in without_text.split())
        line = read_line(line_text) if line_text else None
        return cls(without, int(place_text), line)

    def phases(self, lines: Lines) -> Phases:
        """The phases in which this edit can change a move."""
        phases: Phases = self.line.phases if self.line else frozenset()
        for place in self.without:
            phases |= lines[place].phases
        return phases


class _PlacedLine(NamedTuple):
    place: int
    line: Line


def places_taken_out(edits: Iterable[Edit]) -> set[int]:
    return {place for edit in edits for place in edit.without}


def edited(lines: Lines, *edits: Edit) -> Lines:
    """The playbook after all the edits. The places in every edit refer to the unedited `lines`."""
    taken_out = places_taken_out(edits)
    new_lines = [_PlacedLine(edit.place, edit.line) for edit in edits if edit.line]
    old_lines = [_PlacedLine(place, line) for place, line in enumerate(lines) if place not in taken_out]
    # The sort is stable, so a new line comes before the old one of the same place.
    in_order = sorted(new_lines + old_lines, key=lambda placed: placed.place)
    return tuple(placed.line for placed in in_order)


def some_of(lines: Lines, places: Iterable[int]) -> Lines:
    """The playbook with only the lines at these places."""
    return tuple(lines[place] for place in sorted(places))


def _related_places_above(lines: Sequence[Line], place: int) -> list[int]:
    """The places of the lines above this one that share a phase with it."""
    return [above for above in range(place) if lines[above].phases & lines[place].phases]


def _reading_rank(line: Line) -> int:
    return min(READING_ORDER.index(phase) for phase in line.phases)


def in_reading_order(lines: Lines) -> Lines:
    """The lines sorted by phase, as far as that changes no move: lines that share a phase keep their order."""
    left = list(lines)
    ordered = []
    while left:
        free_to_move_up = [line for place, line in enumerate(left) if not _related_places_above(left, place)]
        next_line = min(free_to_move_up, key=_reading_rank)
        ordered.append(next_line)
        left.remove(next_line)
    return tuple(ordered)


def _widened(line: Line, more_phases: Phases) -> Line:
    """The line with these phases added. If it then has every phase of the attack but `set`, it gets `set` too."""
    phases = line.phases | more_phases
    if phases | {Phase.SET} == ATTACK:
        phases = ATTACK
    return replace(line, phases=phases)


def _words_of_description(line: Line) -> set[Word]:
    return {name.word for name in names_in(line.description)}


def _may_serve_for(line: Line, other: Line) -> bool:
    """Whether two lines are for different phases, and their descriptions have a word in common."""
    if line.phases & other.phases:
        return False
    return bool(_words_of_description(line) & _words_of_description(other))


def shortenings(lines: Lines) -> Iterator[Edit]:
    """The edits that leave one line fewer: a line is dropped, or it takes over the phases of a similar one."""
    for place in range(len(lines)):
        yield Edit(without=(place,))
    for place, other_place in permutations(range(len(lines)), 2):
        line = lines[place]
        other = lines[other_place]
        if _may_serve_for(line, other):
            merged = _widened(line, other.phases)
            yield Edit(without=(place, other_place), place=place, line=merged)
            yield Edit(without=(place, other_place), place=other_place, line=merged)


def _without_each_part(expression: Expression | None) -> Iterator[Expression | None]:
    """The expression without each of the parts that `and` joins. It is None where no part is left."""
    parts = parts_of(expression)
    for place in range(len(parts)):
        rest = parts[:place] + parts[place + 1 :]
        yield combined("and", rest) if rest else None


def without_a_word(lines: Lines) -> Iterator[Edit]:
    """The edits that drop one line, or one part of a line. A description keeps at least one part."""
    for place, line in enumerate(lines):
        yield Edit(without=(place,))
        for condition in _without_each_part(line.condition):
            yield Edit(without=(place,), place=place, line=replace(line, condition=condition))
        for description in _without_each_part(line.description):
            if description is not None:
                yield Edit(without=(place,), place=place, line=replace(line, description=description))


def for_leads_and_throws(edits: Iterable[Edit]) -> list[Edit]:
    """Those edits whose line is for either leads or throws, with the line made to serve both.

    Leads and throws are searched separately, but are much alike.
    """
    wider_edits = []
    for edit in edits:
        if edit.line and len(edit.line.phases & LEAD_AND_THROW) == 1:
            wider_line = _widened(edit.line, LEAD_AND_THROW)
            wider_edits.append(edit._replace(line=wider_line))
    return wider_edits


def rearrangements(lines: Lines, groups: Sequence[PhaseGroup]) -> Iterator[Edit]:
    """The edits that move a line up, or give a line of the attack more phases.

    A line moves to just above the nearest earlier line that shares a phase with it.
    """
    parts = [part for group in groups for part in group.parts]
    for place, line in enumerate(lines):
        if places_above := _related_places_above(lines, place):
            yield Edit(without=(place,), place=places_above[-1], line=line)
        for part in parts:
            are_both_of_the_attack = Phase.DEFEND not in part and Phase.DEFEND not in line.phases
            if are_both_of_the_attack and not part <= line.phases:
                yield Edit(without=(place,), place=place, line=_widened(line, part))
