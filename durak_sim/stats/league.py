"""A league's standings, from the tallies of its pairings."""

import math
from collections.abc import Mapping

import numpy as np

from durak_sim.game.seats import by_teams
from durak_sim.stats.estimates import EVEN, Estimate, Floats
from durak_sim.stats.ratings import balanced, bradley_terry
from durak_sim.stats.rivalry import cycles, equilibrium, significant_wins
from durak_sim.stats.totals import FIRST_STRATEGY, SECOND_STRATEGY, Totals, strategy_group

Pairing = tuple[int, int]  # the numbers of an entrant and its opponent


class League:
    """All pairings have the same deals. In each table, a row is an entrant and a column is its opponent.

    With two sides that start level, a pairing gives the scores of both. Otherwise the row sits alone or starts with the
    first points, and each pairing has a mirror with the roles swapped. A *balanced* score is the mean over both roles.
    """

    def __init__(self, size: int, pairings: Mapping[Pairing, Totals], anchor: int | None) -> None:
        all_totals = list(pairings.values())
        job = all_totals[0].job
        self._size = size
        self._pairings = pairings
        self.scores_both_ways = job.scores_both_ways
        self.teams = job.rules.teams
        self.matches = job.matches
        self.games = min(totals.games for totals in all_totals)
        self.batches = all_totals[0].batches

        self.table = self._cross_table()  # with None for a pairing that was not played
        self.means = self._mean_scores()  # with NaN there
        self.by_batch = self._mean_scores_by_batch()  # with one half there
        is_missing = np.isnan(self.means)
        self.played = ~is_missing & ~np.eye(size, dtype=bool)

        scores = balanced(np.nan_to_num(self.means, nan=EVEN.mean))
        scores_by_batch = balanced(self.by_batch)
        self.balanced_means = scores
        self.balanced_by_batch = scores_by_batch
        self.elo = bradley_terry(scores_by_batch, self.batches, self.played, anchor)
        # No mix is known to be unbeaten while a pairing is missing.
        self.nash = None if is_missing.any() else equilibrium(scores)
        self.never_scored = [entrant for entrant in range(size) if not scores[entrant, self.played[entrant]].any()]

        variances, freedom = self._variances(scores, scores_by_batch)
        self.beats = significant_wins(scores, variances, self.batches.deals, freedom, self.played)
        self.cycles = cycles(self.beats)

    def has_played(self, entrant: int, opponent: int) -> bool:
        """Unlike `played`, it is also true of an entrant that has played itself."""
        return bool(self.played[entrant, opponent]) or (entrant, opponent) in self._pairings

    def _cross_table(self) -> list[list[Estimate | None]]:
        table: list[list[Estimate | None]] = [[None] * self._size for _ in range(self._size)]
        for entrant in range(self._size):
            table[entrant][entrant] = EVEN
        for (entrant, opponent), totals in self._pairings.items():
            table[entrant][opponent] = totals.scores().share()
            if self.scores_both_ways:
                table[opponent][entrant] = totals.scores(SECOND_STRATEGY).share()
        return table

    def _mean_scores(self) -> Floats:
        means = np.full((self._size, self._size), np.nan)
        for entrant, row in enumerate(self.table):
            for opponent, score in enumerate(row):
                if score is not None:
                    means[entrant, opponent] = score.mean
        return means

    def _mean_scores_by_batch(self) -> Floats:
        """A table of mean scores for each batch."""
        batch_sizes = self.batches.sizes
        tables = np.full((len(batch_sizes), self._size, self._size), EVEN.mean)
        for (entrant, opponent), totals in self._pairings.items():
            sums = self.batches.merge(totals.by_block(f"{FIRST_STRATEGY}.score"))
            most_of_a_deal = totals.hands(FIRST_STRATEGY) * totals.job.score_unit
            scores = sums / batch_sizes / most_of_a_deal
            tables[:, entrant, opponent] = scores
            if self.scores_both_ways:
                tables[:, opponent, entrant] = 1 - scores
        return tables

    def _variances(self, scores: Floats, scores_by_batch: Floats) -> tuple[Floats, int]:
        """The variance of each balanced score, and the degrees of freedom of these variances.

        It is that between deals. But where a score mixes a pairing and its mirror, it is that between batches.
        """
        batches = self.batches
        residuals = (scores_by_batch - scores) * batches.sizes[:, None, None]
        variances = batches.variance(residuals).T / batches.deals**2
        if not self.scores_both_ways:
            return variances, batches.freedom
        for (entrant, opponent), totals in self._pairings.items():
            variance = totals.scores().variance
            variances[entrant, opponent] = variance
            variances[opponent, entrant] = variance
        return variances, batches.deals - 1

    def _pairings_of(self, entrant: int) -> list[tuple[Totals, str]]:
        """The pairings that count the points of the entrant's side, each with the entrant's group in it."""
        played = []
        for pairing, totals in self._pairings.items():
            first, second = pairing
            counted_entrants = pairing if self.scores_both_ways else [first]
            if entrant in counted_entrants and first != second:
                played.append((totals, strategy_group(pairing.index(entrant))))
        return played

    def penalty(self, entrant: int) -> Estimate | None:
        """The mean penalty points of the entrant's side over its pairings. An older folder lacks them."""
        played = self._pairings_of(entrant)
        if not played or not all(totals.counts_sides for totals, _ in played):
            return None
        points_by_pairing = []
        for totals, group in played:
            points = totals.by_block(f"side.of.{group}.ours")
            points_by_pairing.append(np.divide(points, totals.job.games_per_deal))
        points_by_block = np.mean(points_by_pairing, axis=0)
        first_totals, _ = played[0]
        mean = self.batches.mean(points_by_block, first_totals.block_deals, first_totals.most_of_a_side)
        start = first_totals.job.points
        if mean is None or not start:
            return mean
        own_start = sum(by_teams(start)[0]) if self.teams else start[0]
        return mean.within(own_start, math.inf)

    def penalty_lead(self, entrant: int, other: int, alpha: float) -> Estimate | None:
        """How many penalty points a round the entrant has fewer than the other, in the games between the two."""
        totals = self._pairings.get((entrant, other))
        mirror = self._pairings.get((other, entrant))
        if totals and mirror:
            sum_of_both_ways = totals.penalty_lead(over=(mirror, FIRST_STRATEGY), alpha=alpha)
            return None if sum_of_both_ways is None else sum_of_both_ways.scaled(0.5)
        if totals:
            return totals.penalty_lead(alpha=alpha)
        if mirror:
            return mirror.penalty_lead(SECOND_STRATEGY, alpha=alpha)
        return None
