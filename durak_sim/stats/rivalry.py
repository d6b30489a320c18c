"""What a cross table says beyond ratings: the equilibrium mix, real wins and cycles."""

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.sparse.csgraph import shortest_path
from scipy.special import betainc, logsumexp, softmax, stdtr

from durak_sim.stats.estimates import Flags, Floats, tidy


def _most_even(gains: Floats) -> Floats:
    """The mix of most entropy with `gains @ mix <= 0`, by its dual: a price on each row."""
    gains = gains / np.maximum(np.abs(gains).max(axis=1, keepdims=True), 1e-12)

    def dual(prices: Floats) -> tuple[float, Floats]:
        return logsumexp(-prices @ gains), -gains @ softmax(-prices @ gains)

    exact = {"ftol": 0, "gtol": 1e-12, "maxiter": 10_000}
    prices = minimize(dual, np.zeros(len(gains)), jac=True, bounds=[(0, None)] * len(gains), options=exact).x
    return softmax(-prices @ gains)


def equilibrium(table: Floats) -> list[float]:
    """A mix that no entrant beats. Where there are many, the one of most entropy, in which equals share alike."""
    size = len(table)
    unbeaten = {"A_ub": table - 0.5, "b_ub": np.zeros(size), "A_eq": np.ones((1, size)), "b_eq": [1]}
    extremes = np.array([linprog(-favoured, **unbeaten).x for favoured in np.eye(size)])
    mix = extremes.mean(axis=0)
    digits = 9
    if np.ptp(extremes, axis=0).max() > 1e-9:
        usable = extremes.max(axis=0) > 1e-9
        digits = 6
        mix = np.zeros(size)
        mix[usable] = _most_even((table - 0.5)[:, usable])
    return [tidy(round(max(share, 0), digits)) for share in mix]


def _sign_test(lead: Floats, variance: Floats, deals: int) -> Floats:
    """The chance of such a lead from fair coins that vary as much. It is exact where every deal scores 0 or 1."""
    tosses = 4 * deals * ((deals - 1) * variance + lead**2)
    wins = tosses / 2 + deals * np.abs(lead)
    return 2 * betainc(np.maximum(wins, 1e-9), np.maximum(tosses - wins, 0) + 1, 0.5)


def real_wins(
    table: Floats, variance: Floats, deals: int, freedom: int, played: Flags | None = None, alpha: float = 0.05
) -> Flags:
    """Who beats whom, with a chance of at most `alpha` of any false claim among all pairings (Holm)."""
    rows, columns = np.nonzero(np.triu(np.ones(table.shape, bool) if played is None else played, 1))
    lead = table[rows, columns] - 0.5
    variance = variance[rows, columns]
    # As in the intervals, a few deals without variance prove nothing.
    error = np.sqrt(np.maximum(variance, (1 / deals) ** 2))
    chances = np.maximum(2 * stdtr(max(freedom, 1), -np.abs(lead) / error), _sign_test(lead, variance, deals))
    beats = np.zeros(table.shape, bool)
    for passed, pair in enumerate(np.argsort(chances, kind="stable")):
        if chances[pair] * (len(chances) - passed) > alpha:
            break
        beats[(rows[pair], columns[pair]) if lead[pair] > 0 else (columns[pair], rows[pair])] = True
    return beats


def cycles(beats: Flags) -> list[tuple[int, ...]]:
    """The shortest cycle through each win that lies on one."""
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
