"""What a cross table says: ratings, the equilibrium mix, real differences and cycles."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog, minimize
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit, log_expit, stdtr

from durak_sim.stats.estimates import Batches, Estimate, Floats, estimate, quantile, tidy

ELO = 400 / math.log(10)
Flags = NDArray[np.bool_]


def balanced(table: Floats) -> Floats:
    """Each entry averaged with what its mirror image implies. Leading axes are kept."""
    return (table + 1 - np.swapaxes(table, -1, -2)) / 2


def _curvature(strength: Floats) -> Floats:
    """Of the likelihood, plus that of the term which holds the mean strength at 0."""
    chance = expit(strength[:, None] - strength)
    weight = chance * (1 - chance)
    return np.diag(weight.sum(axis=1)) - weight + 1


def bradley_terry(scores: Floats, batches: Batches) -> list[Estimate]:
    """Elo ratings with mean 0, from each batch's balanced table of mean scores.

    Every pairing gets one extra drawn deal, which keeps finite the rating of a strategy that never scores.
    The intervals are by the delta method on the batches, so they allow for the pairings' shared deals.
    """
    deals = batches.deals
    table = np.tensordot(batches.sizes, scores, 1) / deals
    smoothed = (table * deals + 0.5) / (deals + 1)

    def loss(strength: Floats) -> tuple[float, Floats]:
        gap = strength[:, None] - strength
        value = -(smoothed * log_expit(gap)).sum() + strength.sum() ** 2 / 2
        return value, (expit(gap) - smoothed).sum(axis=1) + strength.sum()

    start = np.zeros(len(table))
    strength = minimize(loss, start, jac=True, hess=_curvature, method="trust-exact", options={"gtol": 1e-14}).x
    inverse = np.linalg.inv(_curvature(strength))
    residuals = ((scores - table).sum(axis=2) * batches.sizes[:, None] / deals) @ inverse
    # One more deal that went the other way in each pairing: the least doubt there can be.
    floor = ((inverse[:, :, None] - inverse[:, None, :]) ** 2).sum(axis=(1, 2)) / 2 * (0.5 / deals) ** 2
    half = quantile(batches.freedom) * np.sqrt(batches.variance(residuals) + floor)
    ends = np.round(ELO * np.array([strength, strength - half, strength + half]).T, 3)
    return [estimate(*row) for row in ends]


def equilibrium(table: Floats) -> list[float]:
    """A mix that no entrant beats. Where there are many, the mean of those that most favour each entrant."""
    size = len(table)
    unbeaten = {"A_ub": table - 0.5, "b_ub": np.zeros(size), "A_eq": np.ones((1, size)), "b_eq": [1]}
    mix = np.mean([linprog(-favoured, **unbeaten).x for favoured in np.eye(size)], axis=0)
    return [tidy(round(max(share, 0), 9)) for share in mix]


def real_wins(table: Floats, variance: Floats, deals: int, freedom: int, alpha: float = 0.05) -> Flags:
    """Who beats whom, with a chance of at most `alpha` of any false claim among all pairs (Holm)."""
    rows, columns = np.triu_indices(len(table), 1)
    lead = table[rows, columns] - 0.5
    # As in the intervals, a few deals without variance prove nothing.
    error = np.sqrt(np.maximum(variance[rows, columns], (1 / deals) ** 2))
    chances = 2 * stdtr(max(freedom, 1), -np.abs(lead) / error)
    beats = np.zeros(table.shape, bool)
    for passed, pair in enumerate(np.argsort(chances, kind="stable")):
        if chances[pair] * (len(chances) - passed) > alpha:
            break
        beats[(rows[pair], columns[pair]) if lead[pair] > 0 else (columns[pair], rows[pair])] = True
    return beats


def cycles(beats: Flags) -> list[tuple[int, ...]]:
    """For every win that lies on a cycle, the shortest such cycle."""
    distance, before = shortest_path(beats.astype(float), unweighted=True, return_predecessors=True)
    found = set()
    for winner, loser in zip(*np.nonzero(beats), strict=True):
        if np.isfinite(distance[loser, winner]):
            ring = [int(winner)]
            while ring[0] != loser:
                ring.insert(0, int(before[loser, ring[0]]))
            start = ring.index(min(ring))
            found.add(tuple(ring[start:] + ring[:start]))
    return sorted(found, key=lambda ring: (len(ring), ring))
