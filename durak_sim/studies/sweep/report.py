"""The scores of a sweep's cells, and how they are shown. A cell is one combination of the axes' values."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.common.values import typed
from durak_sim.common.wording import clipped, plural
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, interval
from durak_sim.stats.estimates import ALPHA, Estimate, leaders
from durak_sim.stats.frames import MISSING, frame_of
from durak_sim.stats.totals import Totals

MOST_CELLS_UP_FRONT = 100  # of a table that a page shows at once
STYLES = {"score": PERCENT, "difference": PP}
NO_DIFFERENCE = Estimate(0.0, 0.0, 0.0)  # of the best cell from itself
ON_INTERVALS = (
    "In the table a score's interval is for its cell alone. The headline's allow for picking among the cells."
)
ON_DIFFERENCES = (
    "The difference is from the best cell on the same deals, in percentage points. "
    "Those intervals hold together, so a cell whose interval lies below 0 is really worse."
)

Setting = dict[str, Any]  # a cell's value on each axis
Axes = Mapping[str, Sequence[Any]]  # the values of each. From cell to cell, the last axis changes fastest


def setting_as_text(setting: Setting) -> str:
    return ", ".join(f"{name}={typed(value)}" for name, value in setting.items())


def _column_for(axis: str) -> str:
    """An axis's heading in the table. A parameter may itself be called score, so such a name gets an underscore."""
    return f"{axis}_" if axis.startswith(tuple(STYLES)) else axis


class CellScores:
    """The scores of a grid. A cell is given by its number, and has no score if an unfinished sweep has not begun it."""

    def __init__(self, axes: Axes, settings: Sequence[Setting], played: Mapping[int, Totals]) -> None:
        """`settings` are those of all cells, and `played` has the cells that have begun."""
        self._axes = axes
        self._settings = settings
        self.played = played
        self._scores = {cell: totals.scores().share() for cell, totals in played.items()}
        means = {cell: score.mean for cell, score in self._scores.items()}
        self._lowest = leaders(means, min)
        self._highest = leaders(means)
        self.best = self._highest[0]
        # The lowest and the highest cell are picked from the results, so their intervals have Bonferroni's correction.
        self.picked_alpha = ALPHA / len(played)
        self._differences = {cell: self._difference_from_the_best(cell) for cell in played}

    def _difference_from_the_best(self, cell: int) -> Estimate:
        """The cell's score minus the best cell's. The interval is corrected for every pair of cells."""
        if cell == self.best:
            return NO_DIFFERENCE
        alpha = ALPHA / max(math.comb(len(self._settings), 2), 1)
        return self.played[cell].above(self.played[self.best], alpha)

    def picked_score(self, cell: int) -> Estimate:
        """A cell's score, with an interval that allows for its having been picked by the results."""
        return self.played[cell].scores().share(self.picked_alpha)

    def _score_of_tied(self, cells: list[int]) -> str:
        return interval(self.picked_score(cells[0]), PERCENT)

    def _where(self, cells: list[int]) -> str:
        """Names the first of some cells that tie, and counts the others."""
        first, *others = cells
        where = f"at {clipped(setting_as_text(self._settings[first]))}"
        if others:
            where += f" and {plural(len(others), 'other cell')}"
        return where

    def highest_as_text(self) -> str:
        return f"{self._score_of_tied(self._highest)}, {self._where(self._highest)}"

    def range_as_text(self) -> str:
        """The lowest score and the highest, each with its cell."""
        lowest = f"{self._score_of_tied(self._lowest)} {self._where(self._lowest)}"
        if self._lowest == self._highest:
            return lowest
        highest = f"{self._score_of_tied(self._highest)} {self._where(self._highest)}"
        return f"from {lowest} to {highest}"

    def dead_axes(self) -> list[str]:
        """The axes that changed no score. None is called dead before every cell has begun."""
        if len(self.played) < len(self._settings):
            return []
        return [axis for axis, values in self._axes.items() if len(values) > 1 and self._changes_no_score(axis)]

    def _changes_no_score(self, axis: str) -> bool:
        """Whether cells that differ only on this axis always had the same score on every block of deals."""
        outcomes_by_other_values = defaultdict(set)
        for cell, totals in self.played.items():
            other_values = tuple(value for name, value in self._settings[cell].items() if name != axis)
            block_scores = tuple(totals.by_block("strategy0.score"))
            outcomes_by_other_values[other_values].add(block_scores)
        return all(len(outcomes) == 1 for outcomes in outcomes_by_other_values.values())

    def entries(self) -> list[Json]:
        """Each cell's entry in the JSON object."""
        entries = []
        for cell, setting in enumerate(self._settings):
            games = self.played[cell].games if cell in self.played else 0
            score = self._scores.get(cell)
            difference = self._differences.get(cell)
            entries.append({"values": setting, "score": score, "games": games, "difference": difference})
        return entries

    def _frame(self) -> pd.DataFrame:
        rows = []
        for cell, setting in enumerate(self._settings):
            row = {_column_for(axis): value for axis, value in setting.items()}
            row["score"] = self._scores.get(cell, MISSING)
            row["difference"] = self._differences.get(cell, MISSING)
            rows.append(row)
        return frame_of(rows)

    def table(self, title: str) -> Table:
        is_short = len(self._settings) <= MOST_CELLS_UP_FRONT
        return Table("cells", title, self._frame(), STYLES, up_front=is_short)

    def chart(self, title: str, strategy: str) -> Chart:
        """A heat map of several axes, a curve over one axis of numbers, and else a dot for each value."""
        scores = [self._scores.get(cell, MISSING) for cell in range(len(self._settings))]
        if len(self._axes) > 1:
            return _heat_map(title, self._axes, scores)
        ((axis, values),) = self._axes.items()
        are_numbers = all(type(value) in (int, float) for value in values)
        if are_numbers and len(values) > 1:
            return _curve(title, strategy, axis, dict(zip(values, scores, strict=True)))
        names = [setting_as_text(setting) for setting in self._settings]
        return Chart("cells", title, "dots", {"names": names, "values": scores, "axis": "score", "style": PERCENT})


def _heat_map(title: str, axes: Axes, scores: list[Estimate]) -> Chart:
    """The last axis runs across, and each combination of the others is a row."""
    *row_axes, column_axis = axes
    row_values = [axes[axis] for axis in row_axes]
    rows = []
    for combination in product(*row_values):
        rows.append(", ".join(typed(value) for value in combination))
    columns = [typed(value) for value in axes[column_axis]]
    width = len(columns)
    heat = {
        "rows": rows,
        "columns": columns,
        "scores": [tuple(scores[start : start + width]) for start in range(0, len(scores), width)],
        "across": column_axis,
        "down": ", ".join(row_axes),
    }
    return Chart("cells", title, "heat", heat)


def _curve(title: str, strategy: str, axis: str, score_at: Mapping[float, Estimate]) -> Chart:
    values = tuple(sorted(score_at))
    scores = tuple(score_at[value] for value in values)
    return Chart("cells", title, "lines", {"series": {strategy: (values, scores)}, "across": axis, "up": "score"})
