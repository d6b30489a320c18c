"""Means with their 95% confidence intervals. The deal is the independent unit, since its games share their cards.

`alpha` is the chance that an interval misses, and `freedom` is a number of degrees of freedom.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri, stdtrit

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
ByBlock = Sequence[float] | Floats  # a total for each block of a ledger
Key = TypeVar("Key")

ALPHA = 0.05  # the chance that a 95% confidence interval misses
FEW_EVENTS = 5.5  # fewer than six, where the count is worked out from a variance and need not be whole
LEAST_FREEDOM_OF_LOSSES = 4  # with fewer degrees, Student's quantile would grow steeply
MOST_BATCHES = 500  # blocks are merged until each batch has 1/500 of the deals
ENOUGH_BATCHES = 20  # that are not 0, for a mean to do without its upper bound
MANY_DEALS = 100  # two players that differ are most unlikely to tie on so many
WHOLE_RANGE = 2  # of a signed mean, which lies from -1 to 1


class Estimate(NamedTuple):
    """A mean, and the two ends of its confidence interval."""

    mean: float
    low: float
    high: float

    def scaled(self, factor: float, shift: float = 0.0) -> "Estimate":
        """The estimate of `factor * x + shift`. A negative factor swaps the ends."""
        ends = (self.low * factor + shift, self.high * factor + shift)
        low, high = sorted(ends)
        return estimate(self.mean * factor + shift, low, high)

    def within(self, least: float, most: float) -> "Estimate":
        """The estimate without any part of its interval that cannot happen."""
        return estimate(self.mean, max(self.low, least), min(self.high, most))


NEVER = Estimate(0.0, 0.0, 0.0)  # the share of what the rules do not allow
EVEN = Estimate(0.5, 0.5, 0.5)  # the score of a side against its like


def tidy(number: float) -> float:
    """Rounds to twelve digits, since the last bits of logarithms and quantiles differ between machines."""
    rounded = float(f"{number:.12g}")
    return rounded + 0.0  # this turns -0.0 into 0.0


def estimate(mean: float, low: float, high: float) -> Estimate:
    """An estimate of tidy numbers, with its interval widened if need be to hold the mean."""
    return Estimate(tidy(mean), tidy(min(low, mean)), tidy(max(high, mean)))


def sum_of(first: Estimate, second: Estimate) -> Estimate:
    """The sum of two estimates whose errors are independent, or tend to cancel."""
    mean = first.mean + second.mean
    below = math.hypot(first.mean - first.low, second.mean - second.low)
    above = math.hypot(first.high - first.mean, second.high - second.mean)
    return estimate(mean, mean - below, mean + above)


def leaders(means: Mapping[Key, float], best: Callable[[Iterable[float]], float] = max) -> list[Key]:
    """The keys of all the means that tie for the best."""
    best_mean = best(means.values())
    return [key for key, mean in means.items() if mean == best_mean]


def quantile(freedom: int, alpha: float = ALPHA) -> float:
    """How many standard errors an interval reaches to either side: the critical value of Student's t."""
    return float(stdtrit(max(freedom, 1), 1 - alpha / 2))


def unseen(deals: int, alpha: float = ALPHA) -> float:
    """How common a kind of deal could be, and yet not have come up in so many deals.

    This is Wilson's upper bound for a count of 0, or the exact binomial bound, which is higher below about ten deals.
    """
    z = float(ndtri(1 - alpha / 2))
    wilson_bound = z * z / (deals + z * z)
    exact_bound = 1 - alpha ** (1 / deals)
    return max(wilson_bound, exact_bound)


def _wilson_interval(share: float, variance: float, freedom: int, alpha: float) -> tuple[float, float]:
    """Wilson's score interval for a share, at the number of trials that would give it this variance."""
    weight = quantile(freedom, alpha) ** 2 * variance / (share * (1 - share))
    centre = (share + weight / 2) / (1 + weight)
    half_width = math.sqrt(weight * share * (1 - share) + weight * weight / 4) / (1 + weight)
    return centre - half_width, centre + half_width


def _lower_bound_if_rare(share: float, trials: float, alpha: float) -> float:
    """The exact (Clopper–Pearson) lower bound of a share that rests on few events, and else 1, which bounds nothing.

    With few events, Wilson's lower bound is too high up to one time in six.
    """
    events = share * trials
    if events < FEW_EVENTS:
        return float(betaincinv(events, trials - events + 1, alpha))
    return 1.0


def _estimate_share(share: float, variance: float, deals: int, freedom: int, alpha: float) -> Estimate:
    """A share from 0 to 1 with Wilson's interval, widened for deals that were not seen and for rare events."""
    if freedom < 1:
        return estimate(share, 0, 1)
    unseen_share = unseen(deals, alpha)
    low = share * (1 - unseen_share)
    high = share + (1 - share) * unseen_share
    if variance > 0 and 0 < share < 1:
        wilson_low, wilson_high = _wilson_interval(share, variance, freedom, alpha)
        trials = share * (1 - share) / variance  # the effective sample size
        exact_low = _lower_bound_if_rare(share, trials, alpha)
        exact_high = 1 - _lower_bound_if_rare(1 - share, trials, alpha)
        low = min(low, wilson_low, exact_low)
        high = max(high, wilson_high, exact_high)
    return estimate(share, max(low, 0), min(high, 1))


class Moments(NamedTuple):
    """Sums up a number that each deal has, usually from 0 to 1: how many deals, its sum, and the sum of its squares."""

    deals: int
    total: Fraction
    squares: Fraction

    @classmethod
    def of(cls, deals: int, total: int, squares: int, unit: int, shift: int = 0) -> "Moments":
        """The moments of (x + shift) / unit, from the sum of an integer x and the sum of its squares."""
        shifted_total = total + deals * shift
        shifted_squares = squares + 2 * shift * total + deals * shift**2
        return cls(deals, Fraction(shifted_total, unit), Fraction(shifted_squares, unit**2))

    def plus(self, other: "Moments | None") -> "Moments":
        """The moments of the deals of both."""
        if other is None:
            return self
        return Moments(self.deals + other.deals, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> float:
        return float(self.total / self.deals)

    @property
    def variance(self) -> float:
        """The variance of the mean, which is the square of its standard error."""
        squared_deviations = self.squares - self.total**2 / self.deals
        variance_of_a_deal = squared_deviations / max(self.deals - 1, 1)
        return float(variance_of_a_deal / self.deals)

    @property
    def is_always_even(self) -> bool:
        """Whether the number was one half on each of many deals, as the score is between two that play alike."""
        return self.deals >= MANY_DEALS and self.mean == EVEN.mean and self.variance == 0

    def share(self, alpha: float = ALPHA) -> Estimate:
        """The mean with its interval, for a number from 0 to 1."""
        freedom = self.deals - 1
        return _estimate_share(self.mean, self.variance, self.deals, freedom, alpha)


def _score_interval(mean: float, excess: float, weight: float) -> tuple[float, float]:
    """The score interval for a mean whose variance grows in proportion to its `excess` over the least possible.

    This is the interval of a Poisson count. `weight` is the squared quantile times the variance for an excess of 1.
    """
    centre = mean + weight / 2
    half_width = math.sqrt(weight * excess + weight * weight / 4)
    return centre - half_width, centre + half_width


def length(deals: int, total: int, squares: int, games: int, shortest: int) -> Estimate:
    """The mean length of a game, where each deal has so many `games`, and the `shortest` length was seen.

    The interval is a score interval in which the variance grows with the excess over the shortest. Usually that is
    the same as Student's, but it stays right where nearly all games are equally short, as matches to 4 points are.
    """
    moments = Moments.of(deals, total, squares, games)
    mean = moments.mean
    if deals == 1:
        return estimate(mean, 1, math.inf)
    if moments.variance == 0:
        # An unseen share of the deals may be shorter. Or it goes on for as long again, and then again with that chance.
        unseen_share = unseen(deals)
        low = mean - unseen_share * (mean - 1)
        high = mean / (1 - unseen_share)
        return estimate(mean, low, high)
    excess = mean - shortest
    weight = quantile(deals - 1) ** 2 * moments.variance / excess
    low, high = _score_interval(mean, excess, weight)
    return estimate(mean, low, high)


def _variance_between_games(games: Sequence[Sequence[float]], mean: float) -> float:
    """The cluster-robust variance of the mean loss, with each game a cluster. It is 0 for fewer than two games."""
    with_losses = [game for game in games if game]
    clusters = len(with_losses)
    if clusters < 2:
        return 0.0
    count = sum(len(game) for game in with_losses)
    residuals = [math.fsum(game) - mean * len(game) for game in with_losses]
    squared_residuals = math.fsum(residual**2 for residual in residuals)
    return squared_residuals / count**2 * clusters / (clusters - 1)


def _variance_of_mean(games: Sequence[Sequence[float]], mean: float) -> float:
    """For at least two decisions, the larger of the variances between the decisions and between the games."""
    numbers = [number for game in games for number in game]
    count = len(numbers)
    squared_deviations = math.fsum((number - mean) ** 2 for number in numbers)
    return max(squared_deviations / (count - 1) / count, _variance_between_games(games, mean))


def mean_of_losses(games: Sequence[Sequence[float]]) -> Estimate:
    """The mean loss of a decision, from the losses in each game. Most are near 0, and a few are large.

    The interval is a score interval in which the variance grows with the mean. The losses of one game may be
    correlated, so the variance between games is used where it is larger than that between decisions.
    """
    losses = [loss for game in games for loss in game]
    count = len(losses)
    total = math.fsum(losses)
    if count < 2:
        return estimate(max(total, 0), 0, 1)
    plain_mean = total / count
    variance = _variance_of_mean(games, plain_mean)

    mean = max(plain_mean, 0)
    if variance:
        # Only the losses that are not 0 tell anything of their size.
        nonzero_losses = sum(loss != 0 for loss in losses)
        freedom = max(nonzero_losses - 1, LEAST_FREEDOM_OF_LOSSES)
        standard_error = math.sqrt(variance)
        weight = quantile(freedom) ** 2 * variance / max(mean, standard_error)
    else:
        weight = unseen(count)
    low, high = _score_interval(mean, mean, weight)
    return estimate(mean, max(low, 0), min(high, 1))


def mean_of_gains(games: Sequence[Sequence[float]]) -> Estimate:
    """The mean gain of a decision, which lies from -1 to 1, from the gains in each game. Many are 0."""
    gains = [gain for game in games for gain in game]
    count = len(gains)
    mean = math.fsum(gains) / max(count, 1)
    nonzero_gains = sum(gain != 0 for gain in gains)
    if nonzero_gains < 2:
        return estimate(mean, -1, 1)
    margin = quantile(nonzero_gains - 1) * math.sqrt(_variance_of_mean(games, mean))
    return estimate(mean, mean - margin, mean + margin).within(-1, 1)


class Batches:
    """The method of batch means: a ledger's blocks are merged into batches, whose variance gives the intervals.

    It serves the figures that mix several tallies or several jobs, for which no sum of squares is tallied.
    `sizes` has the deals of each batch.
    """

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
        return _estimate_share(share, variance, trials, _freedom_of(wholes), alpha)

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
