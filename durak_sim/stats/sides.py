"""The scores and penalty points of the two teams of a line-up, as estimates."""

import math
from collections import defaultdict
from functools import cached_property
from itertools import product
from typing import NamedTuple

from durak_sim.engine.tally_layout import SideBins
from durak_sim.game.seats import by_teams
from durak_sim.stats.estimates import EVEN, NEVER, Estimate
from durak_sim.stats.totals import Totals, strategy_group

BOTH_SIDES = (0, 1)
MOST_SINGLE_TOTALS = 2000  # of points, that are shown one by one
TOTAL_RANGES = 200  # into which more totals than that are merged, at most
FEW_TOTALS = 16  # that a team can have; so few are all shown, whether they came up or not


def total_ranges(bins: int) -> list[range]:
    """The totals of points from 0 up to `bins`, in the ranges in which they are shown. Usually each has one total."""
    width = 1 if bins <= MOST_SINGLE_TOTALS else math.ceil(bins / TOTAL_RANGES)
    return [range(lowest, lowest + width) for lowest in range(0, bins, width)]


class Way(NamedTuple):
    """A way in which a game can end: the penalty points of side 0 and of side 1."""

    ours: int
    theirs: int


class Sides:
    """Side 0 has the line-up's first player. Sides that are alike share their figures: each game counts for both."""

    def __init__(self, totals: Totals) -> None:
        self.totals = totals
        self.job = totals.job
        self._are_alike = self.job.sides_are_alike
        times_counted = 2 if self._are_alike else 1
        self._counts_per_deal = self.job.games_per_deal * times_counted
        # Where a team can have very many totals, the engine counts each side's apart, and no ways.
        self._counts_ways = SideBins(totals=self.job.side_bins).are_paired

    @cached_property
    def _tallies_by_way(self) -> dict[Way, list[str]]:
        """The names of the tallies that count each way that came up."""
        if not self._counts_ways:
            return {}
        tallies = defaultdict(list)
        for ours, theirs in product(range(self.job.side_bins), repeat=2):
            name = f"side.totals.{ours}.{theirs}"
            if name in self.totals.tally:
                tallies[Way(ours, theirs)].append(name)
                if self._are_alike:
                    tallies[Way(theirs, ours)].append(name)
        return tallies

    @cached_property
    def _tallies_by_total(self) -> list[dict[int, list[str]]]:
        """For each side, the names of the tallies that count each total that came up."""
        if self._counts_ways:
            return [self._totals_from_ways(side) for side in BOTH_SIDES]
        return [self._totals_counted_apart(side) for side in BOTH_SIDES]

    def _totals_from_ways(self, side: int) -> dict[int, list[str]]:
        tallies: dict[int, list[str]] = defaultdict(list)
        for way, names in self._tallies_by_way.items():
            total = way[side]
            tallies[total] += names
        return tallies

    def _totals_counted_apart(self, side: int) -> dict[int, list[str]]:
        counted_sides = BOTH_SIDES if self._are_alike else [side]
        tallies = defaultdict(list)
        for counted_side in counted_sides:
            for total in range(self.job.side_bins):
                name = f"side{counted_side}.total.{total}"
                if name in self.totals.tally:
                    tallies[total].append(name)
        return tallies

    def _starting_points(self, side: int) -> int:
        return sum(by_teams(self.job.points)[side])

    def ways(self) -> dict[Way, Estimate]:
        """The share of games that end in each way, from the best for side 0 to the worst. It is empty if uncounted."""
        tallies = self._tallies_by_way
        best_first = sorted(tallies, key=lambda way: (way.ours - way.theirs, way.ours))
        return {way: self.totals.share(tallies[way], self._counts_per_deal) for way in best_first}

    def points(self, side: int) -> dict[int, Estimate]:
        """The share of games in which a side ends in each range of totals, by the range's lowest."""
        tallies = self._tallies_by_total[side]
        starting_points = self._starting_points(side)
        shares = {}
        for totals_shown in total_ranges(self._bins_shown):
            if max(totals_shown) < starting_points:
                shares[totals_shown.start] = NEVER
                continue
            names = []
            for total in totals_shown:
                names += tallies.get(total, [])
            shares[totals_shown.start] = self.totals.share(names, self._counts_per_deal)
        return shares

    @property
    def _bins_shown(self) -> int:
        """The totals from 0 are shown: all if they are few, and else up to the highest that either side came to."""
        if self.job.side_bins <= FEW_TOTALS:
            return self.job.side_bins
        highest_total = max(max(tallies) for tallies in self._tallies_by_total)
        return highest_total + 1

    def score(self, side: int) -> Estimate:
        if self._are_alike:
            return EVEN
        any_member = self.job.groups_of(side)[0]  # partners have the same score
        return self.totals.scores(any_member).share()

    def penalty(self, side: int) -> Estimate:
        """The mean of the penalty points that a side's members have together."""
        if self._are_alike:
            groups = [strategy_group(entrant) for entrant in range(len(self.job.entrants))]
        else:
            groups = self.job.groups_of(side)
        names = [f"{group}.penalty" for group in groups]
        most_points = self.job.side_bins - 1
        points = self.totals.mean_points(names, self._counts_per_deal, most_points)
        return points.within(self._starting_points(side), points.high)
