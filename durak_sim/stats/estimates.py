"""Means and ratios with 95% intervals. The deal is the independent unit: its games share their cards."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri, stdtrit

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
BATCHES = 500  # blocks are merged until each has 1/500 of the deals
ENOUGH_BATCHES = 20
FEW_EVENTS = 5.5
Key = TypeVar("Key")


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    def scaled(self, factor: float, shift: float = 0.0) -> "Estimate":
        low, high = sorted((self.low * factor + shift, self.high * factor + shift))
        return estimate(self.mean * factor + shift, low, high)

    def within(self, least: float, most: float) -> "Estimate":
        """The same without any part of the interval that cannot happen."""
        return estimate(self.mean, max(self.low, least), min(self.high, most))


NEVER = Estimate(0.0, 0.0, 0.0)  # the share of what the rules do not allow


def tidy(number: float) -> float:
    """Rounds to twelve digits, since the last bits of logarithms and quantiles differ between machines."""
    return float(f"{number:.12g}") + 0.0


def estimate(mean: float, low: float, high: float) -> Estimate:
    return Estimate(tidy(mean), tidy(min(low, mean)), tidy(max(high, mean)))


def leaders(means: Mapping[Key, float], best: Callable[[Iterable[float]], float] = max) -> list[Key]:
    """All that tie for the best."""
    top = best(means.values())
    return [key for key, mean in means.items() if mean == top]


def quantile(freedom: int, alpha: float = 0.05) -> float:
    return float(stdtrit(max(freedom, 1), 1 - alpha / 2))


def unseen(deals: int, alpha: float = 0.05) -> float:
    """How common a kind of deal could be and yet not have come up: Wilson's upper bound for a count of 0.

    Below ten deals or so the exact bound is the higher.
    """
    z = float(ndtri(1 - alpha / 2))
    return max(z * z / (deals + z * z), 1 - alpha ** (1 / deals))


def _rare(share: float, trials: float, alpha: float) -> float:
    """The exact lower bound of a share that rests on few events. Wilson's is too high there, up to one time in six."""
    events = share * trials
    return float(betaincinv(events, trials - events + 1, alpha)) if events < FEW_EVENTS else 1.0


def _share(mean: float, variance: float, deals: int, freedom: int, alpha: float = 0.05) -> Estimate:
    """Wilson's interval at the sample size that gives this variance, and never narrower than `unseen` allows."""
    low = mean * (1 - unseen(deals, alpha))
    high = mean + (1 - mean) * unseen(deals, alpha)
    if freedom < 1:
        return estimate(mean, 0, 1)
    if variance > 0 and 0 < mean < 1:
        weight = quantile(freedom, alpha) ** 2 * variance / (mean * (1 - mean))
        centre = (mean + weight / 2) / (1 + weight)
        half = math.sqrt(weight * mean * (1 - mean) + weight * weight / 4) / (1 + weight)
        low = min(low, centre - half)
        high = max(high, centre + half)
        trials = mean * (1 - mean) / variance
        low = min(low, _rare(mean, trials, alpha))
        high = max(high, 1 - _rare(1 - mean, trials, alpha))
    return estimate(mean, max(low, 0), min(high, 1))


class Moments(NamedTuple):
    """A number between 0 and 1 for each deal: how many deals, their sum, and the sum of their squares."""

    deals: int
    total: Fraction
    squares: Fraction

    @classmethod
    def of(cls, deals: int, total: int, squares: int, unit: int, shift: int = 0) -> "Moments":
        """The moments from the tallies of an integer x, where (x + shift) / unit runs from 0 to 1."""
        moved = squares + 2 * shift * total + deals * shift**2
        return cls(deals, Fraction(total + deals * shift, unit), Fraction(moved, unit**2))

    def plus(self, other: "Moments | None") -> "Moments":
        """The moments of the deals of both."""
        return (
            Moments(self.deals + other.deals, self.total + other.total, self.squares + other.squares) if other else self
        )

    @property
    def mean(self) -> float:
        return float(self.total / self.deals)

    @property
    def variance(self) -> float:
        """The variance of the mean."""
        return float((self.squares - self.total**2 / self.deals) / max(self.deals - 1, 1) / self.deals)

    def share(self, alpha: float = 0.05) -> Estimate:
        return _share(self.mean, self.variance, self.deals, self.deals - 1, alpha)


def _score_interval(mean: float, excess: float, weight: float) -> tuple[float, float]:
    """The ends for a mean whose variance grows in step with its `excess` over the least that it can be."""
    centre = mean + weight / 2
    half = math.sqrt(weight * excess + weight * weight / 4)
    return centre - half, centre + half


def length(deals: int, total: int, squares: int, games: int, shortest: int) -> Estimate:
    """The mean length of a game, given that of the shortest game seen.

    It is a score interval in which the variance grows with the excess over the shortest. Usually that is Student's,
    but it stays right where nearly all games are equally short, as matches to 4 points are.
    """
    moments = Moments.of(deals, total, squares, games)
    if deals == 1:
        return estimate(moments.mean, 1, math.inf)
    if moments.variance == 0:
        # A share of the deals may yet be shorter. Or it goes on for as long again, and then again with that chance.
        share = unseen(deals)
        return estimate(moments.mean, moments.mean - share * (moments.mean - 1), moments.mean / (1 - share))
    excess = moments.mean - shortest
    weight = quantile(deals - 1) ** 2 * moments.variance / excess
    return estimate(moments.mean, *_score_interval(moments.mean, excess, weight))


def mean_of_losses(games: Sequence[Sequence[float]]) -> Estimate:
    """A mean of numbers that are mostly near 0 and now and then large. Their variance is taken to grow with it.

    Those of one game may hang together, so the variance is that between games where that is the larger.
    """
    losses = [loss for game in games for loss in game]
    if len(losses) < 2:
        return estimate(max(math.fsum(losses), 0), 0, 1)
    count = len(losses)
    played = [game for game in games if game]
    mean = math.fsum(losses) / count
    variance = math.fsum((loss - mean) ** 2 for loss in losses) / (count - 1) / count
    if len(played) > 1:
        spread = math.fsum((math.fsum(game) - mean * len(game)) ** 2 for game in played)
        variance = max(variance, spread / count**2 * len(played) / (len(played) - 1))
    # Only the losses that are not 0 tell anything of their size.
    mean, allowance = max(mean, 0), quantile(max(sum(loss != 0 for loss in losses) - 1, 4)) ** 2 * variance
    weight = allowance / max(mean, math.sqrt(variance)) if variance else unseen(count)
    low, high = _score_interval(mean, mean, weight)
    return estimate(mean, max(low, 0), min(high, 1))


class Batches:
    """Blocks of deals as independent batches, for figures that mix several tallies or several jobs."""

    def __init__(self, stops: Sequence[int]) -> None:
        self.deals = stops[-1]
        self._starts = [0]
        edges = [0]
        for block, stop in enumerate(stops[:-1]):
            if (stop - edges[-1]) * BATCHES >= self.deals:
                self._starts.append(block + 1)
                edges.append(stop)
        self.sizes = np.diff([*edges, self.deals]).astype(float)
        self.freedom = len(self.sizes) - 1

    def merge(self, by_block: Sequence[float] | Floats) -> Floats:
        return np.add.reduceat(np.asarray(by_block, float), self._starts)

    def variance(self, residuals: Floats) -> Floats:
        """A total's variance, from each batch's departure from its fair part. A batch's own goes with its size."""
        return (residuals.T**2 / self.sizes).sum(axis=-1) * self.deals / max(self.freedom, 1)

    def ratio(
        self, above: Sequence[float] | Floats, below: Sequence[float] | Floats, most: float = 1, alpha: float = 0.05
    ) -> Estimate | None:
        """The ratio of two totals, which lies from 0 to `most`; None if there is nothing to divide by."""
        share = self.share(self.merge(above) / most, self.merge(below), alpha)
        return share and share.scaled(most)

    def share(self, tops: Floats, bottoms: Floats, alpha: float = 0.05) -> Estimate | None:
        """The same from 0 to 1, given the totals of each batch."""
        if not (total := bottoms.sum()):
            return None
        mean = tops.sum() / total
        variance = float(self.variance(tops - mean * bottoms)) / total**2
        # A rare kind of hand is in few batches, and has only their degrees of freedom.
        freedom = int(np.count_nonzero(bottoms)) - 1
        return _share(mean, variance, int(min(self.deals, total)), freedom, alpha)

    def signed(self, sums: Floats, alpha: float = 0.05) -> Estimate:
        """A mean from -1 to 1, given its sum in each batch. Its variance is that between the batches."""
        mean = sums.sum() / self.deals
        half = quantile(self.freedom, alpha) * math.sqrt(self.variance(sums - mean * self.sizes)) / self.deals
        # Where it rests on few games, one more of them could have moved it by this much.
        half = math.hypot(half, unseen(self.deals, alpha) / 2) if self.freedom else 2
        return estimate(mean, mean - half, mean + half).within(-1, 1)

    def mean(self, above: Floats, below: Floats, most: float) -> Estimate | None:
        """A `ratio` that is usually far below `most`, by Student's t. The bound counts only while evidence is thin."""
        tops = self.merge(above)
        bottoms = self.merge(below)
        if np.count_nonzero(tops) >= ENOUGH_BATCHES:
            mean = tops.sum() / bottoms.sum()
            error = math.sqrt(self.variance(tops - mean * bottoms)) / bottoms.sum()
            if half := quantile(int(np.count_nonzero(bottoms)) - 1) * error:
                return estimate(mean, max(mean - half, 0), mean + half)
        return self.ratio(above, below, max(most, float((tops / np.maximum(bottoms, 1)).max())))
