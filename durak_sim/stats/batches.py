"""The method of batch means: intervals from the variance between batches of deals.

It serves the figures that mix several tallies or several jobs, for which no sum of squares is tallied.
"""

import math
from collections.abc import Sequence

import numpy as np

from durak_sim.stats.estimates import ALPHA, Estimate, Floats, estimate, estimate_share, quantile, unseen

MOST_BATCHES = 500  # blocks are merged until each batch has 1/500 of the deals
ENOUGH_BATCHES = 20  # that are not 0, for a mean to do without its upper bound
WHOLE_RANGE = 2  # of a signed mean, which lies from -1 to 1

ByBlock = Sequence[float] | Floats  # a total for each block of a ledger


class Batches:
    """The blocks of a ledger, merged into independent batches. `sizes` has the deals of each batch."""

    def __init__(self, stops: Sequence[int]) -> None:
        """`stops` has the deal at which each block ends."""
        self.deals = stops[-1]
        self._first_blocks = [0]  # of each batch
        first_deals = [0]
        for block, stop in enumerate(stops[:-1]):
            deals_in_batch = stop - first_deals[-1]
            if deals_in_batch * MOST_BATCHES >= self.deals:
                self._first_blocks.append(block + 1)
                first_deals.append(stop)
        self.sizes = np.diff([*first_deals, self.deals]).astype(float)
        self.freedom = len(self.sizes) - 1

    def merge(self, by_block: ByBlock) -> Floats:
        """The total of each batch, from that of each block."""
        return np.add.reduceat(np.asarray(by_block, float), self._first_blocks)

    def variance(self, residuals: Floats) -> Floats:
        """The variance of a total over all deals, from how far each batch's total lies from what the mean predicts.

        A batch's variance is in proportion to its size. The first axis is the batches', and any others come reversed.
        """
        squares_per_deal = residuals.T**2 / self.sizes
        return squares_per_deal.sum(axis=-1) * self.deals / max(self.freedom, 1)

    def ratio(
        self, numerators: ByBlock, denominators: ByBlock, most: float = 1, alpha: float = ALPHA
    ) -> Estimate | None:
        """The ratio of two totals, which lies from 0 to `most`; None if there is nothing to divide by."""
        share = self.share(self.merge(numerators) / most, self.merge(denominators), alpha)
        return None if share is None else share.scaled(most)

    def share(self, parts: Floats, wholes: Floats, alpha: float = ALPHA) -> Estimate | None:
        """A ratio from 0 to 1, given both totals in each batch; None if there is nothing to divide by.

        It has Wilson's interval, with the variance of a ratio estimator (the delta method).
        """
        whole = wholes.sum()
        if not whole:
            return None
        share = parts.sum() / whole
        variance = float(self.variance(parts - share * wholes)) / whole**2
        trials = int(min(self.deals, whole))
        return estimate_share(share, variance, trials, _freedom_of(wholes), alpha)

    def signed(self, sums: Floats, alpha: float = ALPHA) -> Estimate:
        """The mean of a number from -1 to 1 for each deal, with Student's interval, given its sum in each batch."""
        mean = sums.sum() / self.deals
        if self.freedom:
            error_of_the_total = math.sqrt(self.variance(sums - mean * self.sizes))
            students_half_width = quantile(self.freedom, alpha) * error_of_the_total / self.deals
            # Where the mean rests on few games, one more of them could have moved it by this much.
            least_half_width = unseen(self.deals, alpha) / 2
            half_width = math.hypot(students_half_width, least_half_width)
        else:
            half_width = WHOLE_RANGE
        return estimate(mean, mean - half_width, mean + half_width).within(-1, 1)

    def mean(self, numerators: Floats, denominators: Floats, most: float) -> Estimate | None:
        """A `ratio` that is usually far below `most`, with Student's interval.

        While there is too little evidence for that, it has the interval of `ratio`, which relies on the bound.
        """
        parts = self.merge(numerators)
        wholes = self.merge(denominators)
        if np.count_nonzero(parts) >= ENOUGH_BATCHES:
            mean = parts.sum() / wholes.sum()
            standard_error = math.sqrt(self.variance(parts - mean * wholes)) / wholes.sum()
            half_width = quantile(_freedom_of(wholes)) * standard_error
            if half_width:
                return estimate(mean, max(mean - half_width, 0), mean + half_width)
        ratios_by_batch = parts / np.maximum(wholes, 1)
        bound = max(most, float(ratios_by_batch.max()))
        return self.ratio(numerators, denominators, bound)


def _freedom_of(denominators: Floats) -> int:
    """A rare kind of hand is in few batches, and has only their degrees of freedom."""
    return int(np.count_nonzero(denominators)) - 1
