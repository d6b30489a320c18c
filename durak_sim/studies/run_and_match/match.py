"""`match`: whole matches of one line-up."""

from durak_sim.stats.estimates import NEVER, Estimate
from durak_sim.stats.sides import total_ranges
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import MatchOptions
from durak_sim.studies.run_and_match.line_up import LineUp


class Match(LineUp):
    model = MatchOptions
    size_option = "matches"
    growing = ("matches",)

    @property
    def matches(self) -> bool:
        return True

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        """The share of a group's matches that end with each total of penalty points.

        If there are very many totals, they are counted in ranges, and the key is a range's lowest total.
        """
        job = totals.job
        # A level match that is played on can reach high totals, but rarely, so the list stops at the highest seen.
        is_played_on = self.rules.level == "play-on"
        bins = totals.highest_outcome + 1 if is_played_on else job.outcome_bins
        starts = [points for position, points in enumerate(job.points) if job.group_at(position) == group]
        lowest_start = min(starts, default=0)
        shares = {}
        for points in total_ranges(bins):
            if max(points) < lowest_start:  # nobody can end below their starting points
                shares[points.start] = NEVER
            else:
                shares[points.start] = totals.outcome_share(group, *points)
        return shares
