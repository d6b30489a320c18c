"""Elo ratings from a cross table, by a Bradley–Terry fit."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit, log_expit

from durak_sim.stats import OPEN
from durak_sim.stats.estimates import Batches, Estimate, Flags, Floats, estimate, quantile

ELO = 400 / math.log(10)
# A rating's doubt is lopsided while it rests on few deals that the weaker side won.
ENOUGH_UPSETS = 100
FEW_UPSETS = 4


def balanced(table: Floats) -> Floats:
    """Each entry averaged with what its mirror image implies. Leading axes are kept."""
    return (table + 1 - np.swapaxes(table, -1, -2)) / 2


class _Likelihood(NamedTuple):
    """The likelihood of ratings, for one deal. A term of its own holds the mean strength at 0."""

    table: Floats
    played: Flags

    def loss(self, strength: Floats) -> tuple[float, Floats]:
        gap = strength[:, None] - strength
        value = -(self.played * self.table * log_expit(gap)).sum() + strength.sum() ** 2 / 2
        return value, (self.played * (expit(gap) - self.table)).sum(axis=1) + strength.sum()

    def weights(self, strength: Floats) -> Floats:
        gap = strength[:, None] - strength
        return self.played * expit(gap) * expit(-gap)

    def curvature(self, strength: Floats) -> Floats:
        weights = self.weights(strength)
        return np.diag(weights.sum(axis=1)) - weights + 1

    def fit(self) -> Floats:
        start = np.zeros(len(self.table))
        return minimize(
            self.loss, start, jac=True, hess=self.curvature, method="trust-exact", options={"gtol": 1e-14}
        ).x

    def fit_at(self, contrast: Floats, value: float, start: Floats) -> Floats:
        """The likeliest strengths with `contrast @ strength == value`, by Newton's steps that keep to it."""
        strength = start + contrast * (value - contrast @ start) / (contrast @ contrast)
        for _ in range(100):
            loss, slope = self.loss(strength)
            curvature = self.curvature(strength) + 1e-15 * np.eye(len(contrast))
            system = np.block([[curvature, contrast[:, None]], [contrast, 0]])
            step = np.linalg.solve(system, np.append(-slope, 0))[:-1]
            if -slope @ step < 1e-9 * loss:
                break
            step /= max(np.abs(step).max() / 2, 1)
            while self.loss(strength + step)[0] > loss and np.abs(step).max() > 1e-9:
                step /= 2
            strength = strength + step
        return strength

    def reach(self, best: Floats, contrast: Floats, start: Floats, rise: float, stride: float) -> float:
        """How high the contrast can be before the least loss has risen by `rise`. `start` is a value within that."""
        least = self.loss(best)[0]
        latest = start

        def excess(value: float) -> float:
            nonlocal latest
            latest = self.fit_at(contrast, value, latest)
            return math.sqrt(max(self.loss(latest)[0] - least, 0)) - math.sqrt(rise)

        low = high = float(contrast @ start)
        if excess(low) > 0:  # the smoothing took it outside
            if low > contrast @ best:
                return low
            low = high = float(contrast @ best)
        while excess(high := high + stride) < 0:
            if high * ELO > OPEN:
                return math.inf
            low = high
            stride = 2 * stride
        return float(brentq(excess, low, high, xtol=1e-4)) if excess(low) < 0 else low


def _upsets(likelihood: _Likelihood, strength: Floats, lever: Floats, deals: int) -> float:
    """About how many deals the weaker side won, among the pairings that matter to a rating."""
    weights = likelihood.weights(strength)
    moves = np.abs(lever[:, None] - lever)
    return float(deals * ((weights * moves**2).sum() / 2) ** 3 / ((weights * moves**3).sum() / 2) ** 2)


def bradley_terry(
    scores: Floats, batches: Batches, played: Flags | None = None, anchor: int | None = None
) -> list[Estimate]:
    """Ratings with mean 0, or with the anchor's at 0, from each batch's balanced table of mean scores.

    Every pairing gets one extra drawn deal, which keeps finite the rating of a strategy that never scores.
    The intervals are by the delta method on the batches, so they allow for the pairings' shared deals. Where upsets
    are few they are by the profile likelihood, and where there is none to bound a rating, that end is OPEN.
    """
    deals = batches.deals
    size = scores.shape[1]
    played = ~np.eye(size, dtype=bool) if played is None else played
    table = np.tensordot(batches.sizes, scores, 1) / deals
    smoothed, bare = (_Likelihood((table * deals + extra / 2) / (deals + extra), played) for extra in (1, 1e-4))
    strength = smoothed.fit()
    best = bare.fit()
    contrasts = np.eye(size) - (1 / size if anchor is None else np.eye(size)[anchor])
    levers = contrasts @ np.linalg.inv(smoothed.curvature(strength))
    residuals = (((scores - table) * played).sum(axis=2) * batches.sizes[:, None] / deals) @ levers.T
    # One more deal that went the other way in each pairing: the least doubt there can be.
    floor = (played * (levers[:, :, None] - levers[:, None, :]) ** 2).sum(axis=(1, 2)) / 2 * (0.5 / deals) ** 2
    variances = batches.variance(residuals) + floor
    width = quantile(batches.freedom)
    # Whether a chain of "scored against" leads from one entrant to another.
    reaches = np.isfinite(shortest_path(played & (table > 1e-15), unweighted=True))

    found = []
    for entrant, (contrast, lever, variance) in enumerate(zip(contrasts, levers, variances, strict=True)):
        mean = contrast @ strength
        half = width * math.sqrt(variance)
        others = slice(None) if anchor is None else [anchor]
        is_open = {-1: not reaches[entrant, others].all(), 1: not reaches[others, entrant].all()}
        ends = {side: mean + side * half for side in is_open}
        if entrant != anchor and (upsets := _upsets(smoothed, strength, lever, deals)) < ENOUGH_UPSETS:
            # Few upsets say little of their own variance, so a deal is then taken to vary as much as one can.
            doubt, modelled = min(FEW_UPSETS / upsets, 1), contrast @ lever / deals
            rise = width**2 * max(variance / modelled, doubt) * (1 + 0.6 * doubt) / (2 * deals)
            for side in (side for side in ends if not is_open[side]):
                end = side * bare.reach(best, side * contrast, strength, rise, math.sqrt(modelled))
                ends[side] = round(ELO * end + side / 2) / ELO if math.isfinite(end) else side * OPEN / ELO
        low, high = (side * OPEN if is_open[side] else round(ELO * ends[side], 3) for side in ends)
        found.append(estimate(round(ELO * mean, 3), low, high))
    return found
