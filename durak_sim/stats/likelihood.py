"""The likelihood of the Bradley–Terry model, in which an entrant's score is the logistic function of its lead.

A *strength* is a rating in units of log odds. A *contrast* is a row of weights, and `contrast @ strengths` is the
figure that it stands for, such as one entrant's strength less the mean of all.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit

from durak_sim.stats import OPEN
from durak_sim.stats.estimates import Flags, Floats

ELO = 400 / math.log(10)  # points for a strength of 1, since 400 points stand for odds of 10 to 1

FLAT_GRADIENT = 1e-14  # at which the free fit stops
MOST_NEWTON_STEPS = 100  # of a constrained fit
RIDGE = 1e-15  # is added to the Hessian's diagonal, which keeps it from being singular
NEGLIGIBLE_GAIN = 1e-9  # as a share of the loss; a constrained fit stops when a step promises less
LONGEST_STEP = 2  # in any one strength
SHORTEST_STEP = 1e-9  # that is still halved
BOUND_TOLERANCE = 1e-4  # in strength, which is about a fiftieth of an Elo point


def _leads(strengths: Floats) -> Floats:
    """A table of each entrant's strength less each opponent's."""
    return strengths[:, None] - strengths


class Likelihood(NamedTuple):
    """The likelihood of strengths for one deal, given the mean scores of the pairings that were played."""

    scores: Floats
    played: Flags

    def loss(self, strengths: Floats) -> float:
        """The negative log-likelihood, with a term that holds the mean strength at 0."""
        log_likelihood = (self.played * self.scores * log_expit(_leads(strengths))).sum()
        return -log_likelihood + strengths.sum() ** 2 / 2

    def gradient(self, strengths: Floats) -> Floats:
        """The first derivatives of the loss."""
        expected_scores = expit(_leads(strengths))
        surplus = self.played * (expected_scores - self.scores)
        return surplus.sum(axis=1) + strengths.sum()

    def information(self, strengths: Floats) -> Floats:
        """Each pairing's Fisher information about its lead, which is p (1 - p) for an expected score of p."""
        leads = _leads(strengths)
        return self.played * expit(leads) * expit(-leads)

    def hessian(self, strengths: Floats) -> Floats:
        """The second derivatives of the loss. The 1 comes from its term for the mean."""
        information = self.information(strengths)
        return np.diag(information.sum(axis=1)) - information + 1

    def fit(self) -> Floats:
        """The strengths of maximum likelihood."""
        start = np.zeros(len(self.scores))
        options = {"gtol": FLAT_GRADIENT}
        return minimize(self.loss, start, jac=self.gradient, hess=self.hessian, method="trust-exact", options=options).x

    def fit_at(self, contrast: Floats, value: float, start: Floats) -> Floats:
        """The likeliest strengths at which the contrast has this value, by Newton's method from `start`."""
        # They begin at the nearest point that has the value, and no step changes that value.
        strengths = start + contrast * (value - contrast @ start) / (contrast @ contrast)
        for _ in range(MOST_NEWTON_STEPS):
            loss = self.loss(strengths)
            gradient = self.gradient(strengths)
            step = self._newton_step(strengths, gradient, contrast)
            promised_gain = -gradient @ step
            if promised_gain < NEGLIGIBLE_GAIN * loss:
                break
            step /= max(np.abs(step).max() / LONGEST_STEP, 1)
            while self.loss(strengths + step) > loss and np.abs(step).max() > SHORTEST_STEP:
                step /= 2
            strengths = strengths + step
        return strengths

    def _newton_step(self, strengths: Floats, gradient: Floats, contrast: Floats) -> Floats:
        """The Newton step that leaves the contrast's value as it is, by a Lagrange multiplier."""
        hessian = self.hessian(strengths) + RIDGE * np.eye(len(contrast))
        system = np.block([[hessian, contrast[:, None]], [contrast, 0]])
        step_and_multiplier = np.linalg.solve(system, np.append(-gradient, 0))
        return step_and_multiplier[:-1]

    def upper_bound(self, best: Floats, contrast: Floats, start: Floats, rise: float, stride: float) -> float:
        """The upper end of a profile-likelihood interval, which is infinite if the scores do not bound it.

        It is the value of the contrast at which the least loss lies `rise` above that of the `best` strengths.
        The search begins at the strengths `start`, with a first step of `stride`.
        """
        least_loss = self.loss(best)
        latest_fit = start

        def excess(value: float) -> float:
            """This is below 0 inside the interval, and above 0 outside it. Each fit starts from the one before."""
            nonlocal latest_fit
            latest_fit = self.fit_at(contrast, value, latest_fit)
            rise_there = max(self.loss(latest_fit) - least_loss, 0)
            return math.sqrt(rise_there) - math.sqrt(rise)

        inside = float(contrast @ start)
        if excess(inside) > 0:  # `start` comes from smoothed scores, so it can lie outside
            best_value = float(contrast @ best)
            if inside > best_value:
                return inside
            inside = best_value

        outside = inside + stride
        while excess(outside) < 0:
            if outside * ELO > OPEN:
                return math.inf
            inside = outside
            stride = 2 * stride
            outside = inside + stride
        if excess(inside) < 0:
            return float(brentq(excess, inside, outside, xtol=BOUND_TOLERANCE))
        return inside
