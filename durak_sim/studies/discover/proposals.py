"""Proposing edits from a table of choices: drafts are improved clause by clause, and the best become edits.

A *draft* is a line made of numbered clauses (see drafts.py), and a *slot* is the place where it would stand. An
*extension* adds at most one clause about a card and one about the position. merits.py gives each its merit.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from durak_sim.studies.discover.drafts import Draft
from durak_sim.studies.discover.edits import Edit, edited
from durak_sim.studies.discover.merits import Scorer, Slot
from durak_sim.studies.discover.phase_groups import PhaseGroup, Phases

FIRST_DRAFTS = 4  # how many drafts are improved, for each slot, each set of phases and each of `prefer` and `avoid`
IMPROVEMENTS = 3  # how often a draft may give way to its best neighbour
# Each proposal has to be raced in real games, so there are few.
MOST_NEW_LINES = 5
MOST_REPLACEMENTS = 2  # for each line of the playbook
LEAST_MERIT = -0.004  # an edit is proposed only if its merit is above this


class Scored(NamedTuple):
    merit: float
    slot: Slot
    draft: Draft


def _best_first(drafts: Iterable[Scored]) -> list[Scored]:
    return sorted(drafts, key=lambda scored: -scored.merit)


class Proposer:
    """Proposes edits for one group of phases."""

    def __init__(self, scorer: Scorer, group: PhaseGroup) -> None:
        self._scorer = scorer
        self._lines = scorer.lines
        self._group = group

    def edits(self) -> list[Edit]:
        """The new lines, the most promising first, and then the replacements for each old line."""
        edits = self._best_edits(self._new_lines(), MOST_NEW_LINES)
        for place in self._scorer.places_in_phases:
            edits += self._best_edits(self._replacements(place), MOST_REPLACEMENTS)
        return edits

    def _best_edits(self, drafts: Iterable[Scored], most: int) -> list[Edit]:
        """The edits of the best drafts. Drafts of the same merit are taken to make the same moves, so one is kept."""
        edits_by_merit: dict[float, Edit] = {}
        for merit, slot, draft in _best_first(drafts):
            edit = Edit(slot.without, slot.place, draft.line)
            if merit > LEAST_MERIT and edited(self._lines, edit) != self._lines:
                edits_by_merit.setdefault(merit, edit)
        return list(edits_by_merit.values())[:most]

    def _new_lines(self) -> list[Scored]:
        """Drafts to stand above the group's first line, if it has one, and at the end of the playbook."""
        drafts = []
        if old_places := self._scorer.places_in_phases:
            at_the_top = Slot(without=(), place=old_places[0])
            drafts += self._from_scratch(at_the_top, self._group.parts)
        at_the_end = Slot(without=(), place=len(self._lines))
        drafts += self._from_scratch(at_the_end, self._group.parts)
        return drafts

    def _replacements(self, place: int) -> list[Scored]:
        """Drafts to stand in a line's place: variations of that line, and wholly new lines."""
        slot = Slot(without=(place,), place=place)
        line = self._lines[place]
        drafts = []
        if old_draft := Draft.of(line):
            neighbours = self._neighbours(slot, old_draft)
            drafts.append(self._improved(neighbours[0]))
            drafts += neighbours[:MOST_REPLACEMENTS]
        drafts += self._from_scratch(slot, [line.phases & self._group.whole])
        return drafts

    def _from_scratch(self, slot: Slot, phase_sets: Sequence[Phases]) -> list[Scored]:
        """The drafts that grow out of empty ones."""
        drafts = []
        for phases in phase_sets:
            for prefers in (True, False):
                first_drafts = self._extended(slot, Draft(phases, prefers), FIRST_DRAFTS)
                drafts += [self._improved(scored) for scored in first_drafts]
        return drafts

    def _improved(self, scored: Scored) -> Scored:
        for _ in range(IMPROVEMENTS):
            best_neighbour = self._neighbours(scored.slot, scored.draft)[0]
            if best_neighbour.merit > scored.merit:
                scored = best_neighbour
        return scored

    def _neighbours(self, slot: Slot, draft: Draft) -> list[Scored]:
        """The best extension of each variant of a draft, the best first."""
        neighbours = []
        for variant in self._variants(draft):
            neighbours += self._extended(slot, variant, most=1)
        return _best_first(neighbours)

    def _variants(self, draft: Draft) -> list[Draft]:
        """The draft as it is, in the group's other phases, without each of its clauses, and turned round."""
        variants = [draft]
        phase_sets = self._group.phase_sets
        if draft.phases in phase_sets:
            variants += [draft._replace(phases=phases) for phases in phase_sets]
        for clause in sorted(draft.description):
            variants.append(draft._replace(description=draft.description - {clause}))
        for clause in sorted(draft.condition):
            variants.append(draft._replace(condition=draft.condition - {clause}))
        if len(draft.description) == 1:
            variants.append(draft.turned_round())
        return variants

    def _extended(self, slot: Slot, draft: Draft, most: int) -> list[Scored]:
        """The `most` best extensions of a draft, no two with the same card clause. One may be the unchanged draft."""
        merits, position_clauses = self._scorer.extensions(slot, draft)
        best_card_clauses = np.argsort(-merits, kind="stable")[:most].tolist()
        drafts = []
        for card_clause in best_card_clauses:
            longer = draft.with_clauses(card_clause, position_clauses[card_clause])
            drafts.append(Scored(merits[card_clause], slot, longer))
        return drafts
