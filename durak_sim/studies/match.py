"""`match`: whole matches of one line-up."""

from typing import Any

from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import MatchOptions
from durak_sim.studies.run.line_up import LineUp

MOST_TOTALS = 2000  # beyond, totals of points are shown in groups
GROUPS = 200


class Match(LineUp):
    model, length_name = MatchOptions, "rounds"
    growing = ("matches",)

    @property
    def matches(self) -> bool:
        return True

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        """The share of each group of totals, by its lowest."""
        bins = totals.job.outcome_bins
        step = 1 if bins <= MOST_TOTALS else -(-bins // GROUPS)
        return {points: totals.outcome_share(group, *range(points, points + step)) for points in range(0, bins, step)}

    def more_keys(self, totals: Totals, group: str) -> dict[str, Any]:
        return {"points": totals.outcome_shares(group)}
