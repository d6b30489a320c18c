"""How a sweep is shown: who wins in which settings, as a sentence, a table and a chart."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from durak_sim.common.values import typed
from durak_sim.common.wording import clipped, joined, label, plural
from durak_sim.report.page import Cells, Chart, Place, Table
from durak_sim.report.text import PERCENT, PP, interval, intervals
from durak_sim.report.verdicts import EVEN_SCORE, NO_CLEAR_DIFFERENCE, Lead, verdict_on
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import MISSING
from durak_sim.studies.sweep.scores import CellScores
from durak_sim.studies.varying import setting_as_text

MOST_IN_THEIR_ORDER = 15  # settings of a brief table; more are ranked, so that the best are shown
LONGEST_WINNER = 20  # characters of a name in a column or a legend
STYLES = {"score": PERCENT, "difference": PP}
ON_GAPS = "A gap is in percentage points, on the same deals."
ON_MARGINS = (
    "Among many settings, some would look clear by luck. So the margins here are wide enough to hold for all settings "
    "at once. The CSV file and the JSON have each score's own, narrower interval."
)


class SweepReport:
    """The report on the scores of `strategy` against `opponent`."""

    def __init__(self, scores: CellScores, strategy: str, opponent: str, scored: str) -> None:
        self._scores = scores
        self._sides = [strategy, opponent]
        self._strategy = label(strategy)
        self._opponent = label(opponent)
        self._scored = scored
        self._winners = {
            Lead.AHEAD: label(strategy, LONGEST_WINNER),
            Lead.BEHIND: label(opponent, LONGEST_WINNER),
            Lead.UNCLEAR: NO_CLEAR_DIFFERENCE,
        }
        if strategy == opponent:
            self._winners |= {Lead.AHEAD: "the varied one", Lead.BEHIND: "its opponent"}

    def who_wins(self) -> str:
        """A sentence without its full stop."""
        total = len(self._scores.played)
        wins = len(self._scores.cells_with(Lead.AHEAD))
        losses = len(self._scores.cells_with(Lead.BEHIND))
        lead = Lead.UNCLEAR
        if wins or losses:
            lead = Lead.AHEAD if wins else Lead.BEHIND
        verdict = verdict_on(self._strategy, lead, self._opponent)
        if total == 1:
            return f"{verdict} {self._scored}"
        if lead == Lead.UNCLEAR:
            where = "either setting" if total == 2 else f"any of the {total:,} settings"
            return f"{verdict} {self._scored}, in {where}"
        verdict = f"{self._scored.capitalize()}, {verdict}"
        if total in (wins, losses):
            return f"{verdict} in {'both' if total == 2 else f'all {total:,}'} settings"
        clauses = [f"{verdict} in {wins if wins else losses:,} of {total:,} settings"]
        if wins and losses:
            clauses.append(f"loses in {losses:,}")
        if unclear := total - wins - losses:
            clauses.append(f"has no clear result in {unclear:,}")
        return joined(clauses)

    def _score_at(self, cells: Sequence[int]) -> str:
        """Names the first of some cells that tie, and counts the others."""
        first, *others = cells
        values = [f"{axis}={typed(value)}" for axis, value in self._scores.settings[first].items()]
        where = clipped(joined(values, most=len(values)))
        if others:
            where += f", as with {plural(len(others), 'other setting')}"
        return f"{interval(self._scores.picked_score(first), PERCENT)} with {where}"

    def range_in_words(self) -> str:
        highest = self._score_at(self._scores.highest)
        if self._scores.lowest == self._scores.highest:
            return f"{self._strategy} scores {highest}."
        return f"At best {self._strategy} scores {highest}, and at worst {self._score_at(self._scores.lowest)}."

    def _shown_score(self, cell: int) -> Estimate:
        return self._scores.picked_score(cell) if cell in self._scores.played else MISSING

    def _cells(self, cells: Sequence[int]) -> Cells:
        scores = self._scores
        columns = []
        for axis in scores.axes:
            columns.append([label(typed(scores.settings[cell][axis])) for cell in cells])
        gaps = intervals([scores.differences.get(cell, MISSING) for cell in cells], PP)
        columns += [
            intervals([self._shown_score(cell) for cell in cells], PERCENT),
            ["" if cell == scores.best else gap for cell, gap in zip(cells, gaps, strict=True)],
            [self._winners[scores.leads[cell]] if cell in scores.leads else "" for cell in cells],
        ]
        headings = [*(label(axis) for axis in scores.axes), "score", "gap to the best", "winner"]
        return headings, [list(row) for row in zip(*columns, strict=True)]

    def table(self) -> Table:
        cells = self._cells(range(len(self._scores.settings)))
        title = f"The score of {self._strategy}"
        return Table("cells", title, self._scores.frame(), STYLES, Place.BEHIND, ON_GAPS, cells)

    def brief(self) -> Table:
        cells = list(self._scores.played)
        title = f"The score of {self._strategy}"
        if len(cells) > MOST_IN_THEIR_ORDER:
            cells.sort(key=lambda cell: -self._scores.scores[cell].mean)
            title += ", in its best settings"
        return Table.of_text(title, self._cells(cells), note=ON_GAPS, is_ranked=True)

    def chart(self, table: Table, on_the_axes: str) -> Chart:
        """A grid for several axes, a curve over one axis of numbers, and else a dot for each value."""
        cells = range(len(self._scores.settings))
        scores = [self._shown_score(cell) for cell in cells]
        leads = [self._scores.leads.get(cell, Lead.UNCLEAR) for cell in cells]
        (axis, values), *other_axes = self._scores.axes.items()
        subtitle = f"The score of {self._strategy}: above 50% it wins, and below it loses. {on_the_axes}"
        if other_axes:
            kind = "heat"
            data = self._grid(scores, leads)
        elif len(values) > 1 and all(type(value) in (int, float) for value in values):
            kind = "lines"
            order = sorted(cells, key=lambda cell: values[cell])
            curve = [values[cell] for cell in order], [scores[cell] for cell in order]
            data = {"series": {self._sides[0]: curve}, "across": axis, "up": "score", "even": EVEN_SCORE}
            data["are_clear"] = [leads[cell] != Lead.UNCLEAR for cell in order]
        else:
            kind = "dots"
            names = [setting_as_text(setting) for setting in self._scores.settings]
            data = {"names": names, "values": scores, "axis": "score", "style": PERCENT, "even": EVEN_SCORE}
            data["hollow"] = NO_CLEAR_DIFFERENCE
            data["are_clear"] = [lead != Lead.UNCLEAR for lead in leads]
        return Chart("cells", self.who_wins(), kind, data, subtitle, table, Place.ANSWER)

    def _grid(self, scores: Sequence[Estimate], leads: Sequence[Lead]) -> dict[str, Any]:
        """The last axis runs across, and each combination of the others is a row."""
        axes = self._scores.axes
        *row_axes, column_axis = axes
        combinations = product(*(axes[axis] for axis in row_axes))
        width = len(axes[column_axis])
        starts = range(0, len(scores), width)
        legend = {lead: f"won by {self._winners[lead]}" for lead in (Lead.AHEAD, Lead.BEHIND)}
        return {
            "rows": [", ".join(typed(value) for value in combination) for combination in combinations],
            "columns": [typed(value) for value in axes[column_axis]],
            "scores": [scores[start : start + width] for start in starts],
            "leads": [leads[start : start + width] for start in starts],
            "legend": legend | {Lead.UNCLEAR: NO_CLEAR_DIFFERENCE},
            "across": column_axis,
            "down": ", ".join(row_axes),
            "sides": self._sides,
        }
