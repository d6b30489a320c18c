"""`run`: single rounds of one line-up."""

from typing import Any

from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import RunOptions
from durak_sim.studies.run_and_match.line_up import LineUp


class Run(LineUp):
    model = RunOptions
    length_name = "bouts"

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        table = self.rules.penalties
        return {
            points: totals.outcome_share(group, *(place for place, penalty in enumerate(table) if penalty == points))
            for points in sorted(set(table))
        }

    def more_keys(self, totals: Totals, group: str) -> dict[str, Any]:
        return {"places": totals.outcome_shares(group)}
