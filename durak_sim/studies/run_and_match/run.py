"""`run`: single rounds of one line-up."""

from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import RunOptions
from durak_sim.studies.run_and_match.line_up import LineUp


class Run(LineUp):
    model = RunOptions
    size_option = "games"

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        """The share of a group's hands with each penalty. Places that cost the same points are counted together."""
        penalties = self.rules.penalties
        shares = {}
        for points in sorted(set(penalties)):
            places = [place for place, penalty in enumerate(penalties) if penalty == points]
            shares[points] = totals.outcome_share(group, *places)
        return shares
