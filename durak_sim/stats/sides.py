"""The two teams of a line-up, and the scores of its matches, as estimates."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from durak_sim.stats.estimates import NEVER, Estimate
from durak_sim.stats.totals import Totals

EVEN = Estimate(0.5, 0.5, 0.5)
MOST_TOTALS, GROUPS = 2000, 200  # beyond so many, totals of points are shown in groups


def total_groups(bins: int) -> list[range]:
    step = 1 if bins <= MOST_TOTALS else -(-bins // GROUPS)
    return [range(points, points + step) for points in range(0, bins, step)]


def _numbered(totals: Totals, start: str) -> list[tuple[tuple[int, ...], str]]:
    """The tallies whose names go on with numbers, in their order."""
    found = ((re.fullmatch(rf"{start}((?:\.\d+)+)", name), name) for name in totals.tally)
    return sorted((tuple(map(int, one[1][1:].split("."))), name) for one, name in found if one)


def share_and_score(totals: Totals, names: Sequence[str]) -> dict[str, Any]:
    """How often the games of these tallies come up, and the first side's score in them."""
    scores = np.array(totals.by_block(*(f"{name}.score" for name in names))) / totals.job.score_unit
    share = totals.share(names, totals.job.games_per_deal)
    return {"share": share, "score": totals.batches.ratio(scores, totals.by_block(*names))}


def by_score(totals: Totals) -> list[dict[str, Any]]:
    """A row for each score at which a round began, the earliest first."""
    start = totals.job.points or [0] * totals.job.rules.players
    rows = [
        {"points": np.add(start, gained).tolist()} | share_and_score(totals, [name])
        for gained, name in _numbered(totals, r"side\.(?:passed|match)")  # an older folder has the second name
    ]
    return sorted(rows, key=lambda row: (sum(row["points"]), row["points"]))


def by_deal(totals: Totals, keys: Iterable[str]) -> list[dict[str, Any]]:
    """The first side's score by some of `trumps`, `their_trumps` and `leads`."""
    groups = defaultdict(list)
    kept = list(keys)
    for (ours, theirs, leads), name in _numbered(totals, r"side\.deal"):
        known = {"trumps": ours, "their_trumps": theirs, "leads": bool(leads)}
        groups[tuple(known[key] for key in kept)].append(name)
    return [dict(zip(kept, key, strict=True)) | share_and_score(totals, groups[key]) for key in sorted(groups)]


class Sides:
    """Side 0 has the line-up's first player. Sides that are alike share their figures."""

    def __init__(self, totals: Totals) -> None:
        self.totals = totals
        self.job = totals.job

    @cached_property
    def _ways(self) -> dict[tuple[int, ...], list[str]]:
        """The tallies for each pair of totals. Where a game is counted for both sides, it is here twice."""
        found = defaultdict(list)
        for points, name in _numbered(self.totals, r"side\.totals"):
            for seen in (points, points[::-1]) if self.job.sides_are_alike else (points,):
                found[seen].append(name)
        return found

    @property
    def _per_deal(self) -> int:
        return self.job.games_per_deal * (2 if self.job.sides_are_alike else 1)

    def _by_total(self, side: int) -> dict[int, list[str]]:
        found: dict[int, list[str]] = defaultdict(list)
        for points, names in self._ways.items():
            found[points[side]] += names
        for own in (0, 1) if self.job.sides_are_alike else (side,):
            for (total,), name in _numbered(self.totals, rf"side{own}\.total"):
                found[total].append(name)
        return found

    def ways(self) -> dict[tuple[int, ...], Estimate]:
        """The share of games with each pair of totals, from the first side's best. Very many are not counted."""
        ordered = sorted(self._ways, key=lambda points: (points[0] - points[1], points[0]))
        return {points: self.totals.share(self._ways[points], self._per_deal) for points in ordered}

    def points(self, side: int) -> dict[int, Estimate]:
        """The share of games with each total from 0, up to the highest that either side came to."""
        names = self._by_total(side)
        highest = max(max(self._by_total(own)) for own in (0, 1))
        start = sum(self.job.points[side::2])
        shares = {}
        for group in total_groups(self.job.side_bins if self.job.side_bins <= 16 else highest + 1):
            tallies = [name for total in group for name in names.get(total, ())]
            shares[group[0]] = self.totals.share(tallies, self._per_deal) if group[-1] >= start else NEVER
        return shares

    def score(self, side: int) -> Estimate:
        return EVEN if self.job.sides_are_alike else self.totals.scores(self.job.groups_of(side)[0]).share()

    def penalty(self, side: int) -> Estimate:
        if self.job.sides_are_alike:
            names = [f"strategy{number}.penalty" for number in range(len(self.job.entrants))]
        else:
            names = [f"{group}.penalty" for group in self.job.groups_of(side)]
        mean = self.totals.mean_points(names, self._per_deal, self.job.side_bins - 1)
        return mean.within(sum(self.job.points[side::2]), mean.high)


def _lead(
    totals: Totals, ours: Sequence[str], theirs: Sequence[str], tallies: Sequence[str], most: int, alpha: float
) -> Estimate:
    """How far the mean of some groups' hands is above that of others, in tallies that come to `most` at the most."""
    first, second = (
        totals.batches.merge(totals.by_block(*(f"{group}.{name}" for group in side for name in tallies)))
        / sum(map(totals.hands, side))
        for side in (ours, theirs)
    )
    return totals.batches.signed((first - second) / most, alpha).scaled(most)


def points_fewer(totals: Totals, ours: Sequence[str], theirs: Sequence[str]) -> Estimate:
    """How many penalty points a team, or else a player, has fewer than the other."""
    job = totals.job
    return _lead(totals, theirs, ours, ["penalty"], 2 * job.most_penalty, 0.05).scaled(
        job.rules.players // 2 if job.has_teams else 1
    )


def score_lead(totals: Totals, ours: str, theirs: str) -> Estimate:
    """How far the score of one group is above that of another in the same games."""
    unit = totals.job.score_unit
    return _lead(totals, [ours], [theirs], ["score"], unit, 0.05).scaled(1 / unit)


def place_leads(totals: Totals, ours: Sequence[str], theirs: Sequence[str], alpha: float) -> list[Estimate]:
    """For the first place, the first two and so on: how much more often some groups are within them than others."""
    firsts = range(1, totals.job.rules.players)
    return [_lead(totals, ours, theirs, [f"outcome{place}" for place in range(places)], 1, alpha) for places in firsts]
