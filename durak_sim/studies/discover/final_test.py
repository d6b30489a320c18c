"""The test of what the search has found: which playbooks race on the study's own deals, and what the races show."""

from collections.abc import Sequence
from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.lines import memory_for
from durak_sim.stats.estimates import ALPHA, Estimate, tidy
from durak_sim.stats.totals import Totals
from durak_sim.studies.discover.edits import Lines, some_of
from durak_sim.studies.discover.race_totals import changed_moves, group_of, loss_of, score_of

# Both races begin with these two playbooks.
AFTER = 0  # the playbook that was found
BEFORE = 1  # the playbook from which the search started


class FinalTest(NamedTuple):
    """The playbooks of two races: one against the pool, and one against the opponent that the search never met."""

    before: Lines
    after: Lines
    order: Sequence[int]  # the places of the lines that were found, in the order to learn them

    @property
    def against_the_unseen(self) -> tuple[Lines, ...]:
        return self.after, self.before

    @property
    def against_the_pool(self) -> tuple[Lines, ...]:
        """The playbooks of the race against the pool.

        AFTER and BEFORE come first. Then comes the found playbook without each of its lines in turn. Last come the
        playbooks that have only the first 0, 1, 2, ... lines of `order`, up to all but one.
        """
        lines = self.after
        without_a_line = [lines[:place] + lines[place + 1 :] for place in range(len(lines))]
        partly_learned = [some_of(lines, self.order[:count]) for count in range(len(lines))]
        return (*self.against_the_unseen, *without_a_line, *partly_learned)

    def _number_without(self, place: int) -> int:
        """In the race against the pool, the number of the playbook that lacks the line at this place."""
        return len(self.against_the_unseen) + place

    def _number_with_first(self, count: int) -> int:
        """In the race against the pool, the number of the playbook with only the first `count` lines of `order`."""
        if count == len(self.after):
            return AFTER
        return len(self.against_the_unseen) + len(self.after) + count

    def line_rows(self, totals: Totals) -> list[Json]:
        """For each line, what it is worth against the pool and how often it changes a move."""
        rows = []
        for place, line in enumerate(self.after):
            number = self._number_without(place)
            alpha = ALPHA / len(self.after)  # Bonferroni's correction, so that all lines' intervals hold at once
            worth = loss_of(totals, number, alpha)
            per_game = tidy(changed_moves(totals.tally, number) / totals.games)
            wording: Json = {"text": str(line), "sentence": sentence_of(line), "memory": memory_for(line).typed}
            rows.append(wording | {"worth": worth, "per_game": per_game})
        return rows

    def learning_rows(self, totals: Totals) -> list[Json]:
        """The score against the pool with no line, and after each line that is learned. Lines are numbered from 1."""
        score_with_none = score_of(totals, self._number_with_first(0))
        rows: list[Json] = [{"lines": 0, "adds": None, "score": score_with_none}]
        for count, place in enumerate(self.order, 1):
            score = score_of(totals, self._number_with_first(count))
            rows.append({"lines": count, "adds": place + 1, "score": score})
        return rows


def before_and_after(totals: Totals) -> dict[str, Estimate]:
    """The scores of the playbooks BEFORE and AFTER in one race, and the gain from the first to the second."""
    return {"start": score_of(totals, BEFORE), "score": score_of(totals, AFTER), "gain": loss_of(totals, BEFORE)}


def gain_in_points(totals: Totals) -> Estimate | None:
    """The gain of AFTER over BEFORE in penalty points a round, or None in matches."""
    return totals.penalty_lead(group_of(AFTER), over=(totals, group_of(BEFORE)))
