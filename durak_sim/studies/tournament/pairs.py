"""What `tournament --pairs` adds: every team of two in a matrix, and each strategy's mean as a partner."""

from collections.abc import Mapping, Sequence

import numpy as np

from durak_sim.common.json_data import Json
from durak_sim.common.wording import label
from durak_sim.report.page import Chart, Part, Place, Table
from durak_sim.report.text import PERCENT, PP, interval_rows
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.league import League
from durak_sim.stats.ranking import beside_the_best
from durak_sim.studies.tournament.ranking import ON_DIFFERENCES, Ranking
from durak_sim.studies.tournament.standings import LONGEST_HEADING

Pair = tuple[int, int]  # the numbers of two strategies, with the lower first
Matrix = list[list[Estimate]]

STYLES = {"score": PERCENT, "difference": PP}


def _pair(strategy: int, partner: int) -> Pair:
    return min(strategy, partner), max(strategy, partner)


class PairReport:
    """How each team of two has done against the opponents, and how each strategy has done as a partner."""

    def __init__(
        self, league: League, names: Sequence[str], teams: Mapping[Pair, int], opponents: Sequence[int]
    ) -> None:
        """`names` are the single strategies' names. The values of `teams` and `opponents` are indexes in `league`."""
        self._names = list(names)
        self.teams = list(teams.values())

        batch_scores = {}
        for pair, team in teams.items():
            batch_scores[pair] = league.by_batch[:, team, opponents].mean(axis=1)
        comparisons = beside_the_best(league.batches, list(batch_scores.values()))
        self._by_pair = dict(zip(batch_scores, comparisons, strict=True))

        self._scores: Matrix = []
        self._differences: Matrix = []
        means_as_partner = []
        for strategy in range(len(names)):
            pairs = [_pair(strategy, partner) for partner in range(len(names))]
            self._scores.append([self._by_pair[pair].score for pair in pairs])
            self._differences.append([self._by_pair[pair].difference for pair in pairs])
            means_as_partner.append(np.mean([batch_scores[pair] for pair in pairs], axis=0))
        self._as_partner = beside_the_best(league.batches, means_as_partner)

    def data(self) -> Json:
        """Its entry in the JSON object."""
        return {
            "names": self._names,
            "scores": self._scores,
            "differences": self._differences,
            "partners": self._partner_rows(),
        }

    @property
    def pairs(self) -> Ranking:
        by_name = {}
        for (first, second), comparison in self._by_pair.items():
            by_name[f"{self._names[first]}+{self._names[second]}"] = comparison
        return Ranking(by_name)

    def table_of_partners(self) -> Table:
        ranking = Ranking(dict(zip(self._names, self._as_partner, strict=True)))
        cells = ranking.table("", "strategy").cells()
        title = "Each strategy's mean score in the pairs that it is part of"
        return Table(
            "partners", title, self._partner_rows(), STYLES, note=ON_DIFFERENCES, shown=cells, is_optional=True
        )

    def parts(self, against: str, title: str, ranked: Table) -> list[Part]:
        """Its part of the page. `against` names the opponents, `title` is the finding, and `ranked` has the pairs."""
        scores = self._matrix_table("pairs", f"Each pair's score against {against}", self._scores, PERCENT)
        gaps = "Each pair's gap to the best, in percentage points"
        differences = self._matrix_table("pair-differences", gaps, self._differences, PP)
        pairs = self.pairs
        dots = pairs.dots(f"score against {against}")
        subtitle = ""
        if len(dots["names"]) < len(pairs.names):
            subtitle = f"These are the {len(dots['names'])} best of {len(pairs.names)} pairs."
        chart = Chart("pairs", title, "dots", dots, subtitle, ranked, Place.ANSWER)
        return [scores, differences, self.table_of_partners(), chart]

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
        for name, cells in zip(self._names, interval_rows(matrix, style), strict=True):
            shown_rows.append([label(name), *cells])
        return Table(table_name, title, self._pair_rows(), STYLES, Place.BEHIND, shown=(headings, shown_rows))
