"""What a cross table says beyond ratings: the equilibrium mix, significant wins and cycles."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog, minimize
from scipy.sparse.csgraph import shortest_path
from scipy.special import betainc, logsumexp, softmax, stdtr

from durak_sim.stats.estimates import ALPHA, Flags, Floats, tidy

NEGLIGIBLE_SHARE = 1e-9  # of a mix
DECIMALS_OF_THE_ONLY_MIX = 9
DECIMALS_OF_A_CHOSEN_MIX = 6  # fewer, as the search for the most entropy is less exact than a linear program
LEAST_ROW_SCALE = 1e-12  # so that a row of zeros is not divided by 0
LEAST_WINS = 1e-9  # the incomplete beta function needs a positive argument


def _mix_of_most_entropy(gains: Floats) -> Floats:
    """The mix of most entropy against which no row gains: `gains @ mix <= 0`.

    It is found by the dual problem, which has a Lagrange multiplier for each row.
    """
    row_scales = np.maximum(np.abs(gains).max(axis=1, keepdims=True), LEAST_ROW_SCALE)
    gains = gains / row_scales

    def dual_and_gradient(multipliers: Floats) -> tuple[float, Floats]:
        log_weights = -multipliers @ gains
        return logsumexp(log_weights), -gains @ softmax(log_weights)

    start = np.zeros(len(gains))
    not_negative = [(0, None)] * len(gains)
    tight_tolerances = {"ftol": 0, "gtol": 1e-12, "maxiter": 10_000}
    multipliers = minimize(dual_and_gradient, start, jac=True, bounds=not_negative, options=tight_tolerances).x
    return softmax(-multipliers @ gains)


def _extreme_mixes(gains: Floats) -> Floats:
    """For each entrant, the unbeaten mix in which it has the greatest share, by linear programming."""
    size = len(gains)
    nobody_gains = {"A_ub": gains, "b_ub": np.zeros(size)}
    shares_add_up_to_one = {"A_eq": np.ones((1, size)), "b_eq": [1]}
    mixes = [linprog(-favoured, **nobody_gains, **shares_add_up_to_one).x for favoured in np.eye(size)]
    return np.array(mixes)


def equilibrium(table: Floats) -> list[float]:
    """A Nash equilibrium: a mix of entrants that no entrant beats.

    Where there are many, it is the one of most entropy, in which entrants that play alike have equal shares.
    """
    gains = table - 0.5
    extremes = _extreme_mixes(gains)
    there_are_many = np.ptp(extremes, axis=0).max() > NEGLIGIBLE_SHARE
    if there_are_many:
        is_in_some_mix = extremes.max(axis=0) > NEGLIGIBLE_SHARE
        mix = np.zeros(len(table))
        mix[is_in_some_mix] = _mix_of_most_entropy(gains[:, is_in_some_mix])
        decimals = DECIMALS_OF_A_CHOSEN_MIX
    else:
        mix = extremes.mean(axis=0)
        decimals = DECIMALS_OF_THE_ONLY_MIX
    return [tidy(round(max(share, 0), decimals)) for share in mix]


def _t_test(leads: Floats, variances: Floats, deals: int, freedom: int) -> Floats:
    """The two-sided p-value of each lead by Student's t-test."""
    # As in the intervals, a few deals without variance prove nothing.
    least_variance = (1 / deals) ** 2
    standard_errors = np.sqrt(np.maximum(variances, least_variance))
    return 2 * stdtr(max(freedom, 1), -np.abs(leads) / standard_errors)


def _sign_test(leads: Floats, variances: Floats, deals: int) -> Floats:
    """The two-sided p-value of each lead by the sign test: its chance from fair coins that vary as much.

    It is exact where every deal scores 0 or 1.
    """
    mean_squares = (deals - 1) * variances + leads**2
    tosses = 4 * deals * mean_squares  # each toss adds a quarter to the sum of squares
    wins = tosses / 2 + deals * np.abs(leads)
    losses = np.maximum(tosses - wins, 0)
    return 2 * betainc(np.maximum(wins, LEAST_WINS), losses + 1, 0.5)


def _significant_by_holm(p_values: Floats, alpha: float) -> list[int]:
    """The places of the tests that pass Holm's step-down correction."""
    significant: list[int] = []
    for test in np.argsort(p_values, kind="stable"):
        tests_left = len(p_values) - len(significant)
        if p_values[test] * tests_left > alpha:
            break
        significant.append(test)
    return significant


def significant_wins(
    table: Floats, variance: Floats, deals: int, freedom: int, played: Flags | None = None, alpha: float = ALPHA
) -> Flags:
    """Who beats whom significantly, with a chance of at most `alpha` of any false claim among all the pairings.

    A win must pass both a t-test and a sign test.
    """
    if played is None:
        played = np.ones(table.shape, bool)
    entrants, opponents = np.nonzero(np.triu(played, 1))  # each pair once
    leads = table[entrants, opponents] - 0.5
    variances = variance[entrants, opponents]
    p_values = np.maximum(_t_test(leads, variances, deals, freedom), _sign_test(leads, variances, deals))

    beats = np.zeros(table.shape, bool)
    for pair in _significant_by_holm(p_values, alpha):
        if leads[pair] > 0:
            beats[entrants[pair], opponents[pair]] = True
        else:
            beats[opponents[pair], entrants[pair]] = True
    return beats


def _path(predecessors: NDArray[np.int32], start: int, end: int) -> list[int]:
    """The entrants on the shortest chain of wins from `start` to `end`, with both of them."""
    path = [end]
    while path[0] != start:
        path.insert(0, int(predecessors[start, path[0]]))
    return path


def cycles(beats: Flags) -> list[tuple[int, ...]]:
    """The shortest cycle through each win that lies on one. Each begins with its lowest entrant."""
    distances, predecessors = shortest_path(beats.astype(float), unweighted=True, return_predecessors=True)
    distinct_cycles = set()
    for winner, loser in np.argwhere(beats).tolist():
        if np.isfinite(distances[loser, winner]):
            cycle = _path(predecessors, loser, winner)
            start = cycle.index(min(cycle))
            distinct_cycles.add(tuple(cycle[start:] + cycle[:start]))
    return sorted(distinct_cycles, key=lambda cycle: (len(cycle), cycle))
