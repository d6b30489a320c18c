"""The mean of a run that stops when it has a verdict, without the bias of stopping on a lucky streak.

The mean at the first look has no bias. The estimate is its expectation over all the ways of coming to the last look's
sum without having stopped (Rao–Blackwell), where the sum is taken for a normal random walk.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from durak_sim.stats.estimates import Flags, Floats, Moments
from durak_sim.stats.sequential import confidence_sequence

GRID_POINTS = 200  # means that stand for all the possible ones at a look
GRID_REACH = 6  # standard errors to either side; a normal distribution has next to nothing beyond
MEAN_DECIMALS = 8


class StoppingRule(NamedTuple):
    """A run stops once its interval leaves out `value`, or lies within `margin` of it."""

    alpha: float  # of the interval, for its two ends together
    value: float
    margin: float


class _Walks(NamedTuple):
    """The random walks that have not stopped after so many deals, on a grid of their sums."""

    deals: int
    sums: Floats  # of the deals' distances from the last look's mean
    density: Floats  # of the walks at each sum
    first_means: Floats  # the density times those walks' mean distance at the first look

    def chances_of(self, later_sums: Floats, deals: int, variance_of_a_deal: float) -> Floats:
        """The normal density of going from each sum to a later one after `deals` in all, but for a constant factor."""
        distances = later_sums - self.sums
        return np.exp(-(distances**2) / (2 * variance_of_a_deal * (deals - self.deals)))


def _possible_means(
    look: Moments, last_mean: float, variance_of_a_deal: float, rule: StoppingRule
) -> tuple[Floats, Flags]:
    """A grid of the means at a look whose interval would hold the rule's value, and where it would be in the margin."""
    alpha, value, margin = rule
    observed = confidence_sequence(look, alpha)
    reach_below = observed.mean - observed.low
    reach_above = observed.high - observed.mean
    grid_reach = GRID_REACH * math.sqrt(variance_of_a_deal / look.deals)
    lowest = max(value - reach_above, last_mean - grid_reach)
    highest = min(value + reach_below, last_mean + grid_reach)
    midpoints = np.arange(GRID_POINTS) + 0.5
    means = lowest + (highest - lowest) * midpoints / GRID_POINTS
    is_within_margin = (value - margin <= means - reach_below) & (means + reach_above <= value + margin)
    return means, is_within_margin


def unbiased_mean(looks: Sequence[Moments], rule: StoppingRule) -> float:
    """The mean of a run that stopped at the last of these looks, or its plain mean if no correction is possible."""
    *earlier_looks, last = looks
    variance_of_a_deal = last.variance * last.deals
    if not earlier_looks or variance_of_a_deal <= 0:
        return last.mean

    walks = _Walks(deals=0, sums=np.zeros(1), density=np.ones(1), first_means=np.zeros(1))
    for look in earlier_looks:
        means, is_within_margin = _possible_means(look, last.mean, variance_of_a_deal, rule)
        distances = means - last.mean
        sums = distances * look.deals
        chances = walks.chances_of(sums[:, None], look.deals, variance_of_a_deal)  # a row for each new sum
        chances[is_within_margin] = 0  # these walks stop here
        density = chances @ walks.density
        is_first_look = walks.deals == 0
        first_means = chances[:, 0] * distances if is_first_look else chances @ walks.first_means
        total = density.sum()
        if not total:
            return last.mean
        walks = _Walks(look.deals, sums, density / total, first_means / total)

    # The sums are measured from the last mean, so the run itself ended at a sum of 0.
    chances = walks.chances_of(np.zeros(1), last.deals, variance_of_a_deal)
    final_density = chances @ walks.density
    if not final_density:
        return last.mean
    correction = float(chances @ walks.first_means / final_density)
    return round(last.mean + correction, MEAN_DECIMALS)
