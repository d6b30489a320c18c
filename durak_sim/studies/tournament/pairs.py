"""What `tournament --pairs` adds: every team of two in a matrix, and each strategy's mean as a partner."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from durak_sim.common.json_data import Json
from durak_sim.common.wording import label
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, interval
from durak_sim.stats.estimates import ALPHA, Batches, Estimate, Floats
from durak_sim.stats.league import League
from durak_sim.studies.tournament.standings import LONGEST_HEADING

Pair = tuple[int, int]  # the numbers of two strategies, with the lower first
Matrix = list[list[Estimate]]

STYLES = {"score": PERCENT, "difference": PP}
UNKNOWN_SCORE = Estimate(0.5, 0, 1)
NO_DIFFERENCE = Estimate(0.0, 0.0, 0.0)  # of the best from itself
ON_DIFFERENCES = (
    "A difference is in percentage points (pp), on the same deals. "
    "The intervals of a table's differences hold together."
)


class Comparison(NamedTuple):
    """A score, and its difference from the best score of all the contenders."""

    score: Estimate
    difference: Estimate


def _pair(strategy: int, partner: int) -> Pair:
    return min(strategy, partner), max(strategy, partner)


def _compared(batches: Batches, contenders: Sequence[Floats]) -> list[Comparison]:
    """Compares each contender with the best. A contender is given as its score in each batch of deals.

    The best is chosen from the results, so the differences have Bonferroni's correction for every two contenders.
    """
    alpha = ALPHA / max(math.comb(len(contenders), 2), 1)
    best = max(contenders, key=lambda scores: scores @ batches.sizes)
    comparisons = []
    for scores in contenders:
        score = batches.share(scores * batches.sizes, batches.sizes)
        if score is None:
            score = UNKNOWN_SCORE
        difference = NO_DIFFERENCE
        if scores is not best:
            difference = batches.signed((scores - best) * batches.sizes, alpha)
        comparisons.append(Comparison(score, difference))
    return comparisons


class PairReport:
    """How each team of two has done against the opponents, and how each strategy has done as a partner."""

    def __init__(
        self, league: League, names: Sequence[str], teams: Mapping[Pair, int], opponents: Sequence[int]
    ) -> None:
        """`names` are the single strategies' names. The values of `teams` and `opponents` are indexes in `league`."""
        self._names = list(names)
        self._is_among_pairs = set(opponents) == set(teams.values())

        batch_scores = {}
        for pair, team in teams.items():
            batch_scores[pair] = league.by_batch[:, team, opponents].mean(axis=1)
        comparisons = _compared(league.batches, list(batch_scores.values()))
        self._by_pair = dict(zip(batch_scores, comparisons, strict=True))

        self._scores: Matrix = []
        self._differences: Matrix = []
        means_as_partner = []
        for strategy in range(len(names)):
            pairs = [_pair(strategy, partner) for partner in range(len(names))]
            self._scores.append([self._by_pair[pair].score for pair in pairs])
            self._differences.append([self._by_pair[pair].difference for pair in pairs])
            means_as_partner.append(np.mean([batch_scores[pair] for pair in pairs], axis=0))
        self._as_partner = _compared(league.batches, means_as_partner)

    def data(self) -> Json:
        """Its entry in the JSON object."""
        return {
            "names": self._names,
            "scores": self._scores,
            "differences": self._differences,
            "partners": self._partner_rows(),
        }

    def parts(self) -> list[Table | Chart | str]:
        """Its part of the page."""
        against = "all pairs" if self._is_among_pairs else "the opponents"
        return [
            self._matrix_table("pairs", f"Each pair's score against {against}", self._scores, PERCENT),
            self._matrix_table("pair-differences", "Less the best pair's, in pp", self._differences, PP),
            Table("partners", "Each strategy's mean as a partner", self._partner_rows(), STYLES, up_front=True),
            self._chart(),
            ON_DIFFERENCES,
        ]

    def _partner_rows(self) -> list[Json]:
        rows = []
        for name, comparison in zip(self._names, self._as_partner, strict=True):
            rows.append({"name": name, **comparison._asdict()})
        return rows

    def _pair_rows(self) -> list[Json]:
        rows = []
        for strategy, name in enumerate(self._names):
            for partner, partner_name in enumerate(self._names):
                comparison = self._by_pair[_pair(strategy, partner)]
                rows.append({"strategy": name, "partner": partner_name, **comparison._asdict()})
        return rows

    def _matrix_table(self, table_name: str, title: str, matrix: Matrix, style: str) -> Table:
        """A table that is shown as `matrix`, and stored with a row for each strategy and partner."""
        partner_headings = [f"with {label(name, LONGEST_HEADING)}" for name in self._names]
        headings = ["strategy", *partner_headings]
        shown_rows = []
        for name, estimates in zip(self._names, matrix, strict=True):
            cells = [interval(estimate, style) for estimate in estimates]
            shown_rows.append([label(name), *cells])
        return Table(table_name, title, self._pair_rows(), STYLES, shown=(headings, shown_rows), up_front=True)

    def _on_the_best_partner(self) -> str:
        strategies = range(len(self._names))
        best = max(strategies, key=lambda strategy: self._as_partner[strategy].score.mean)
        others = [self._as_partner[strategy] for strategy in strategies if strategy != best]
        if all(other.difference.high < 0 for other in others):
            return f"As a partner, {label(self._names[best])} has the highest mean"
        return "No partner is clearly the best"

    def _chart(self) -> Chart:
        heat = {
            "rows": self._names,
            "columns": self._names,
            "scores": self._scores,
            "across": "partner",
            "down": "strategy",
        }
        return Chart("pairs", self._on_the_best_partner(), "heat", heat, up_front=True)
