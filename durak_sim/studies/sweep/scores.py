"""The scores of a sweep's cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.report.verdicts import EVEN_SCORE, Lead, lead_in
from durak_sim.stats.estimates import ALPHA, Estimate, leaders
from durak_sim.stats.frames import MISSING, frame_of
from durak_sim.stats.ranking import NO_DIFFERENCE, alpha_among
from durak_sim.stats.totals import Totals
from durak_sim.studies.varying import Setting

MEASURES = ("score", "difference")

Axes = Mapping[str, Sequence[Any]]  # the values of each. From cell to cell, the last axis changes fastest


def _column_for(axis: str) -> str:
    """An axis's heading in the table. A parameter may itself be called score, so such a name gets an underscore."""
    return f"{axis}_" if axis.startswith(MEASURES) else axis


class CellScores:
    """The scores of a grid. A cell is given by its number, and has no score if an unfinished sweep has not begun it."""

    def __init__(self, axes: Axes, settings: Sequence[Setting], played: Mapping[int, Totals]) -> None:
        """`settings` are those of all cells, and `played` has the cells that have begun."""
        self.axes = axes
        self.settings = settings
        self.played = played
        self.scores = {cell: totals.scores().share() for cell, totals in played.items()}
        means = {cell: score.mean for cell, score in self.scores.items()}
        self.lowest = leaders(means, min)
        self.highest = leaders(means)
        self.best = self.highest[0]
        # The lowest and the highest cell are picked from the results, so their intervals have Bonferroni's correction.
        self.picked_alpha = ALPHA / len(played)
        self.differences = {cell: self._difference_from_the_best(cell) for cell in played}
        self._picked_scores = {cell: totals.scores().share(self.picked_alpha) for cell, totals in played.items()}
        self.leads = {cell: lead_in(score, EVEN_SCORE) for cell, score in self._picked_scores.items()}

    def _difference_from_the_best(self, cell: int) -> Estimate:
        """The cell's score minus the best cell's. The interval is corrected for every pair of cells."""
        if cell == self.best:
            return NO_DIFFERENCE
        return self.played[cell].above(self.played[self.best], alpha_among(len(self.settings)))

    def picked_score(self, cell: int) -> Estimate:
        """A cell's score, with an interval that allows for its having been picked by the results."""
        return self._picked_scores[cell]

    def cells_with(self, lead: Lead) -> list[int]:
        return [cell for cell, its_lead in self.leads.items() if its_lead == lead]

    def dead_axes(self) -> list[str]:
        """The axes that changed no score. None is called dead before every cell has begun."""
        if len(self.played) < len(self.settings):
            return []
        return [axis for axis, values in self.axes.items() if len(values) > 1 and self._changes_no_score(axis)]

    def _changes_no_score(self, axis: str) -> bool:
        """Whether cells that differ only on this axis always had the same score on every block of deals."""
        outcomes_by_other_values = defaultdict(set)
        for cell, totals in self.played.items():
            other_values = tuple(value for name, value in self.settings[cell].items() if name != axis)
            block_scores = tuple(totals.by_block("strategy0.score"))
            outcomes_by_other_values[other_values].add(block_scores)
        return all(len(outcomes) == 1 for outcomes in outcomes_by_other_values.values())

    def entries(self) -> list[Json]:
        """Each cell's entry in the JSON object."""
        entries = []
        for cell, setting in enumerate(self.settings):
            games = self.played[cell].games if cell in self.played else 0
            score = self.scores.get(cell)
            difference = self.differences.get(cell)
            entries.append({"values": setting, "score": score, "games": games, "difference": difference})
        return entries

    def frame(self) -> pd.DataFrame:
        rows = []
        for cell, setting in enumerate(self.settings):
            row = {_column_for(axis): value for axis, value in setting.items()}
            row["score"] = self.scores.get(cell, MISSING)
            row["difference"] = self.differences.get(cell, MISSING)
            rows.append(row)
        return frame_of(rows)
