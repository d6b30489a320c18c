"""A league's standings, from the tallies of its pairings."""

from collections.abc import Mapping

import numpy as np

from durak_sim.stats.estimates import Estimate
from durak_sim.stats.ratings import balanced, bradley_terry
from durak_sim.stats.rivalry import cycles, equilibrium, real_wins
from durak_sim.stats.sides import EVEN
from durak_sim.stats.totals import Totals

Pairing = tuple[int, int]


class League:
    """All pairings have the same deals. With two sides one serves both ways, and otherwise each has its mirror."""

    def __init__(self, size: int, pairings: Mapping[Pairing, Totals], anchor: int | None) -> None:
        first = next(iter(pairings.values()))
        batches = first.batches
        two_sided = first.job.rules.two_sided
        self.games = min(totals.games for totals in pairings.values())
        self.batches = batches
        self.table: list[list[Estimate | None]] = [[EVEN if i == j else None for j in range(size)] for i in range(size)]
        by_batch = np.full((len(batches.sizes), size, size), 0.5)
        for (i, j), totals in pairings.items():
            self.table[i][j] = totals.scores().share()
            unit = totals.hands("strategy0") * totals.job.score_unit
            by_batch[:, i, j] = batches.merge(totals.by_block("strategy0.score")) / batches.sizes / unit
            if two_sided:
                self.table[j][i], by_batch[:, j, i] = totals.scores("strategy1").share(), 1 - by_batch[:, i, j]
        self.by_batch = by_batch
        self.means = np.array([[score.mean if score else np.nan for score in row] for row in self.table])
        self.played = ~np.isnan(self.means) & ~np.eye(size, dtype=bool)
        fair = balanced(np.nan_to_num(self.means, nan=0.5))
        by_batch = balanced(by_batch)
        self.elo = bradley_terry(by_batch, batches, self.played, anchor)
        # No mix is known to be unbeaten while a pairing is missing.
        self.nash = None if np.isnan(self.means).any() else equilibrium(fair)
        self.never_scored = [entrant for entrant in range(size) if not fair[entrant, self.played[entrant]].any()]

        variance = batches.variance((by_batch - fair) * batches.sizes[:, None, None]).T / first.deals**2
        for (i, j), totals in pairings.items() if two_sided else ():
            variance[i, j] = variance[j, i] = totals.scores().variance
        freedom = first.deals - 1 if two_sided else batches.freedom
        self.beats = real_wins(fair, variance, first.deals, freedom, self.played)
        self.cycles = cycles(self.beats)
        self._pairings = pairings
        self.teams = first.job.rules.teams
        self.matches = first.job.matches

    def _games_of(self, entrant: int) -> list[tuple[Totals, str]]:
        """Its pairings, each with its group there."""
        return [
            (totals, f"strategy{pair.index(entrant)}")
            for pair, totals in self._pairings.items()
            if entrant in pair[: totals.job.rivals]
        ]

    def penalty(self, entrant: int) -> Estimate | None:
        """The mean points of its side, over its pairings. A folder of an earlier release does not have them."""
        played = self._games_of(entrant)
        if not (played and all(totals.counts_sides for totals, _ in played)):
            return None
        points = [np.divide(one.by_block(f"side.of.{group}.ours"), one.job.games_per_deal) for one, group in played]
        first = played[0][0]
        return self.batches.mean(np.mean(points, 0), first.block_deals, first.most_of_a_side)

    def margin(self, entrant: int, other: int, alpha: float) -> Estimate | None:
        """How many penalty points a round the first has fewer, in the games between the two."""
        totals = self._pairings.get((entrant, other))
        mirror = self._pairings.get((other, entrant))
        if totals and mirror:
            both = totals.margin(over=(mirror, "strategy0"), alpha=alpha)
            return both and both.scaled(0.5)
        if totals:
            return totals.margin(alpha=alpha)
        return mirror.margin("strategy1", alpha=alpha) if mirror else None
