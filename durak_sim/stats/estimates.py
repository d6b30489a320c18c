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
Key = TypeVar("Key")

ALPHA = 0.05  # the chance that a 95% confidence interval misses
FEW_EVENTS = 5.5  # fewer than six, where the count is worked out from a variance and need not be whole
LEAST_FREEDOM_OF_LOSSES = 4  # with fewer degrees, Student's quantile would grow steeply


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


def estimate_share(share: float, variance: float, deals: int, freedom: int, alpha: float) -> Estimate:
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

    def share(self, alpha: float = ALPHA) -> Estimate:
        """The mean with its interval, for a number from 0 to 1."""
        freedom = self.deals - 1
        return estimate_share(self.mean, self.variance, self.deals, freedom, alpha)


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
    squared_deviations = math.fsum((loss - plain_mean) ** 2 for loss in losses)
    variance_between_decisions = squared_deviations / (count - 1) / count
    variance = max(variance_between_decisions, _variance_between_games(games, plain_mean))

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
