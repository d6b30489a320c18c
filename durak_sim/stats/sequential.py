"""A confidence sequence: an interval that holds at every look at once.

For x in [0, 1] with mean m, and a stake 0 <= b < 1, Fan, Grama and Liu's inequality makes

    exp(b * sum(y) - psi(b) * sum(y^2)),   y = (x - m) / m,   psi(b) = -log(1 - b) - b

a supermartingale. So is its average over a fixed list of stakes, and by Ville's inequality that ever reaches
2 / alpha with a chance of at most alpha / 2. The means that it has not ruled out, from either side, are the interval.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import brentq

from durak_sim.stats.estimates import Estimate, Moments, estimate

STAKES = 0.9 * 0.5 ** np.arange(22)
_WEIGHTS = 1 / np.arange(2, len(STAKES) + 2)
_LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum())
_PSI = -np.log1p(-STAKES) - STAKES
_GRID = 200
_GAPS = np.geomspace(1e-12, 0.9, 100)


def _lower_bound(deals: int, mean: float, spread: float, alpha: float) -> float:
    def evidence(m: Any) -> Any:
        m = np.asarray(m)[..., None]
        wealth = STAKES * deals * (mean - m) / m - _PSI * (spread + deals * (mean - m) ** 2) / m**2
        return np.logaddexp.reduce(wealth + _LOG_WEIGHTS, axis=-1) - math.log(2 / alpha)

    if mean == 0:
        return 0.0
    # Evidence against a mean is also evidence against all lower ones, so the bound is the highest that is ruled out.
    candidates = mean * (1 - _GAPS)
    ruled_out = candidates[evidence(candidates) > 0]
    return float(brentq(evidence, ruled_out.max(), mean, xtol=1e-15)) if len(ruled_out) else 0.0


def confidence_sequence(moments: Moments, alpha: float) -> Estimate:
    mean = moments.total / moments.deals
    spread = float(moments.squares - moments.total * mean)
    low = _lower_bound(moments.deals, float(mean), spread, alpha)
    high = 1 - _lower_bound(moments.deals, float(1 - mean), spread, alpha)
    return estimate(float(mean), round(low, 10), round(high, 10))


def unbiased_mean(looks: Sequence[Moments], alpha: float, margin: float) -> float:
    """The mean of a run that stopped at the last of these looks, without the bias of stopping on a lucky streak.

    The mean at the first look has no bias. This is its expectation over all the ways of coming to the last look's sum
    without having stopped (Rao–Blackwell), for a normal random walk. A run stops once its interval leaves out one half,
    or lies within `margin` of it.
    """
    last = looks[-1]
    variance = last.variance * last.deals  # of one deal
    if len(looks) == 1 or variance <= 0:
        return last.mean
    # Sums are of the deals' distances from the last mean. `weights` is their density, and `firsts` the same times the
    # mean at the first look.
    sums, weights, firsts, deals = np.zeros(1), np.ones(1), np.zeros(1), 0
    for look in looks[:-1]:
        seen = confidence_sequence(look, alpha)
        reach = 6 * math.sqrt(variance / look.deals)
        below = seen.mean - seen.low
        above = seen.high - seen.mean
        low = max(0.5 - above, last.mean - reach)
        high = min(0.5 + below, last.mean + reach)
        means = low + (high - low) * (np.arange(_GRID) + 0.5) / _GRID
        later = (means - last.mean) * look.deals
        steps = np.exp(-((later[:, None] - sums) ** 2) / (2 * variance * (look.deals - deals)))
        steps[(0.5 - margin <= means - below) & (means + above <= 0.5 + margin)] = 0
        weights = steps @ weights
        firsts = steps @ firsts if deals else steps[:, 0] * (means - last.mean)
        if not (total := weights.sum()):
            return last.mean
        sums = later
        weights = weights / total
        firsts = firsts / total
        deals = look.deals
    step = np.exp(-(sums**2) / (2 * variance * (last.deals - deals)))
    return round(last.mean + float(step @ firsts / (step @ weights)), 8) if step @ weights else last.mean
