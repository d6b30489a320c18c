"""A confidence sequence: an interval that holds at every look at once. It is the kind that is made by betting.

For x in [0, 1] with mean m, and a stake 0 <= b < 1, Fan, Grama and Liu's inequality makes

    exp(b * sum(y) - psi(b) * sum(y^2)),   y = (x - m) / m,   psi(b) = -log(1 - b) - b

a supermartingale, which is called the wealth. So is its average over a fixed list of stakes, and by Ville's inequality
that ever reaches 2 / alpha with a chance of at most alpha / 2. The means that it has not ruled out, from either side,
are the interval.
"""

import math
from typing import Any

import numpy as np
from scipy.optimize import brentq

from durak_sim.stats.estimates import Estimate, Moments, estimate

STAKES = 0.9 * 0.5 ** np.arange(22)  # each is half of the one before, since a smaller difference needs a smaller stake
STAKE_WEIGHTS = 1 / np.arange(2, len(STAKES) + 2)  # in the average: 1/2, 1/3 and so on, before they are normalised
LOG_STAKE_WEIGHTS = np.log(STAKE_WEIGHTS / STAKE_WEIGHTS.sum())
PSI = -np.log1p(-STAKES) - STAKES  # psi(b) of each stake
TRIAL_GAPS = np.geomspace(1e-12, 0.9, 100)  # how far below the mean a bound is first looked for, as shares of it
BOUND_TOLERANCE = 1e-15  # well below what the rounding keeps
BOUND_DECIMALS = 10


def _lower_bound(deals: int, mean: float, squared_deviations: float, alpha: float) -> float:
    """The highest mean below the observed one that the wealth rules out, or 0 if it rules out none."""

    def evidence_against(true_means: Any) -> Any:
        """The log of the average wealth over its threshold, for one mean or an array. Above 0 it rules the mean out."""
        true_mean = np.asarray(true_means)[..., None]  # the last axis is for the stakes
        gap = mean - true_mean
        gains = STAKES * deals * gap / true_mean
        costs = PSI * (squared_deviations + deals * gap**2) / true_mean**2
        log_wealth = np.logaddexp.reduce(gains - costs + LOG_STAKE_WEIGHTS, axis=-1)
        return log_wealth - math.log(2 / alpha)

    if mean == 0:
        return 0.0
    # Evidence against a mean is also evidence against all lower ones, so the bound is the highest that is ruled out.
    candidates = mean * (1 - TRIAL_GAPS)
    ruled_out = candidates[evidence_against(candidates) > 0]
    if len(ruled_out) == 0:
        return 0.0
    return float(brentq(evidence_against, ruled_out.max(), mean, xtol=BOUND_TOLERANCE))


def confidence_sequence(moments: Moments, alpha: float) -> Estimate:
    """The mean with an interval that misses with a chance of at most `alpha`, however often it is looked at."""
    mean = moments.total / moments.deals
    squared_deviations = float(moments.squares - moments.total * mean)
    low = _lower_bound(moments.deals, float(mean), squared_deviations, alpha)
    high = 1 - _lower_bound(moments.deals, float(1 - mean), squared_deviations, alpha)
    return estimate(float(mean), round(low, BOUND_DECIMALS), round(high, BOUND_DECIMALS))
