"""Elo ratings from a cross table, by a Bradley–Terry fit. An *upset* is a deal that the weaker side won."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import shortest_path

from durak_sim.stats import OPEN
from durak_sim.stats.estimates import Batches, Estimate, Flags, Floats, estimate, quantile
from durak_sim.stats.likelihood import ELO, Likelihood

ENOUGH_UPSETS = 100  # for a symmetric interval; with fewer, a rating is less certain on one side than on the other
FEW_UPSETS = 4  # with no more than these, an interval is widened the most
MOST_EXTRA_RISE = 0.6  # the share by which the profile likelihood's threshold is then raised
SMOOTHING_DEALS = 1  # drawn deals that each pairing gets, which keeps finite the rating of one who never scores
TRACE_OF_A_DEAL = 1e-4  # the same for the profile likelihood, where it should change next to nothing
LEAST_SCORE = 1e-15  # a lower one is 0 but for rounding
ELO_DECIMALS = 3

DOWN = -1  # towards the low end of an interval
UP = 1


def balanced(table: Floats) -> Floats:
    """Each score averaged with 1 less the opponent's score in the mirrored pairing. Leading axes are kept."""
    mirrored = np.swapaxes(table, -1, -2)
    return (table + 1 - mirrored) / 2


def _with_drawn_deals(scores: Floats, deals: int, drawn_deals: float) -> Floats:
    """The mean scores if each pairing had so many more deals, all drawn."""
    return (scores * deals + drawn_deals / 2) / (deals + drawn_deals)


def _contrasts(size: int, anchor: int | None) -> Floats:
    """A row for each entrant, which gives its strength less the anchor's, or else less the mean of all."""
    identity = np.eye(size)
    if anchor is None:
        return identity - 1 / size
    return identity - identity[anchor]


def _variances(scores_by_batch: Floats, scores: Floats, played: Flags, influences: Floats, batches: Batches) -> Floats:
    """The variance of each rating, by the delta method on the batches, which allows for the pairings' shared deals."""
    surplus_by_batch = ((scores_by_batch - scores) * played).sum(axis=2)  # for each entrant, over its pairings
    weighted_surplus = surplus_by_batch * batches.sizes[:, None] / batches.deals
    residuals = weighted_surplus @ influences.T
    # The least variance that there can be is that from one more deal in each pairing, which went the other way.
    influences_of_pairings = influences[:, :, None] - influences[:, None, :]
    squared_influences = (played * influences_of_pairings**2).sum(axis=(1, 2)) / 2  # each pairing is there twice
    least_variances = squared_influences * (0.5 / batches.deals) ** 2
    return batches.variance(residuals) + least_variances


class _Rating(NamedTuple):
    """What the fit says of one entrant, in units of strength."""

    entrant: int
    contrast: Floats  # gives the rating from the strengths
    influence: Floats  # how far the rating moves with each entrant's total score
    mean: float
    variance: float  # as seen between the batches
    variance_by_the_model: float  # if each deal of each pairing were won or lost independently


class _Fit:
    """A Bradley–Terry fit to a league's scores, from which each rating and its interval follow."""

    def __init__(self, scores_by_batch: Floats, batches: Batches, played: Flags, anchor: int | None) -> None:
        self.anchor = anchor
        self.deals = batches.deals
        self.quantile = quantile(batches.freedom)
        scores = np.tensordot(batches.sizes, scores_by_batch, 1) / self.deals

        self.smoothed = Likelihood(_with_drawn_deals(scores, self.deals, SMOOTHING_DEALS), played)
        self.strengths = self.smoothed.fit()
        self.unsmoothed = Likelihood(_with_drawn_deals(scores, self.deals, TRACE_OF_A_DEAL), played)
        self.unsmoothed_strengths = self.unsmoothed.fit()

        self.contrasts = _contrasts(len(scores), anchor)
        self.influences = self.contrasts @ np.linalg.inv(self.smoothed.hessian(self.strengths))
        self.variances = _variances(scores_by_batch, scores, played, self.influences, batches)

        # This says whether a chain of "scored against" leads from one entrant to another.
        scored_against = played & (scores > LEAST_SCORE)
        self.has_chain = np.isfinite(shortest_path(scored_against, unweighted=True))

    def elo(self, entrant: int) -> Estimate:
        contrast = self.contrasts[entrant]
        influence = self.influences[entrant]
        rating = _Rating(
            entrant=entrant,
            contrast=contrast,
            influence=influence,
            mean=contrast @ self.strengths,
            variance=self.variances[entrant],
            variance_by_the_model=contrast @ influence / self.deals,
        )
        low = self._end_of_interval(rating, DOWN)
        high = self._end_of_interval(rating, UP)
        return estimate(round(ELO * rating.mean, ELO_DECIMALS), low, high)

    def _end_of_interval(self, rating: _Rating, direction: int) -> float:
        """One end of a rating's interval, in Elo points."""
        if not self._is_bounded(rating.entrant, direction):
            return direction * OPEN
        is_exact = rating.entrant == self.anchor
        upsets = math.inf if is_exact else self._upsets(rating)
        if upsets < ENOUGH_UPSETS:
            end = self._end_by_profile(rating, direction, upsets)
        else:
            half_width = self.quantile * math.sqrt(rating.variance)
            end = rating.mean + direction * half_width
        return round(ELO * end, ELO_DECIMALS)

    def _is_bounded(self, entrant: int, direction: int) -> bool:
        """A rating has a lower bound if chains lead from its entrant to all that it is measured against.

        It has an upper bound if they lead the other way.
        """
        chains = self.has_chain[entrant, :] if direction == DOWN else self.has_chain[:, entrant]
        if self.anchor is None:
            return bool(chains.all())
        return bool(chains[self.anchor])

    def _upsets(self, rating: _Rating) -> float:
        """The effective number of upsets in the pairings that matter to a rating.

        It is the count of Poisson events that would be as skewed as the rating is.
        """
        information = self.smoothed.information(self.strengths)
        influences_of_pairings = np.abs(rating.influence[:, None] - rating.influence)
        second_moment = (information * influences_of_pairings**2).sum() / 2
        third_moment = (information * influences_of_pairings**3).sum() / 2
        return float(self.deals * second_moment**3 / third_moment**2)

    def _end_by_profile(self, rating: _Rating, direction: int, upsets: float) -> float:
        """One end of the profile-likelihood interval, as a strength. It is rounded outwards to a whole Elo point."""
        # Few upsets say little of their own variance, so a deal is then taken to vary as much as one can.
        doubt = min(FEW_UPSETS / upsets, 1)
        dispersion = max(rating.variance / rating.variance_by_the_model, doubt)
        rise = self.quantile**2 * dispersion * (1 + MOST_EXTRA_RISE * doubt) / (2 * self.deals)

        stride = math.sqrt(rating.variance_by_the_model)
        contrast = direction * rating.contrast
        bound = self.unsmoothed.upper_bound(self.unsmoothed_strengths, contrast, self.strengths, rise, stride)
        end = direction * bound
        if not math.isfinite(end):
            return direction * OPEN / ELO
        return round(ELO * end + direction / 2) / ELO


def bradley_terry(
    scores: Floats, batches: Batches, played: Flags | None = None, anchor: int | None = None
) -> list[Estimate]:
    """Elo ratings with mean 0, or with the anchor's at 0, from each batch's balanced table of mean scores.

    The intervals are by the delta method, or by the profile likelihood where upsets are few. Where no upset bounds a
    rating on one side, that end is OPEN.
    """
    size = scores.shape[1]
    if played is None:
        played = ~np.eye(size, dtype=bool)
    fit = _Fit(scores, batches, played, anchor)
    return [fit.elo(entrant) for entrant in range(size)]
