"""Several contenders that played the same opponents on the same deals, each set beside the best of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from durak_sim.stats.estimates import ALPHA, Batches, Estimate, Floats

UNKNOWN_SCORE = Estimate(0.5, 0, 1)
NO_DIFFERENCE = Estimate(0.0, 0.0, 0.0)  # of the best from itself


class BesideTheBest(NamedTuple):
    """A score, and its difference from the best score of all the contenders."""

    score: Estimate
    difference: Estimate


def alpha_among(contenders: int) -> float:
    """The best is chosen from the results, so differences from it have Bonferroni's correction for every two."""
    return ALPHA / max(math.comb(contenders, 2), 1)


def beside_the_best(batches: Batches, contenders: Sequence[Floats], rankings: int = 1) -> list[BesideTheBest]:
    """A contender is given as its score in each batch of deals. The differences hold in so many `rankings` at once."""
    alpha = alpha_among(len(contenders)) / rankings
    best = max(contenders, key=lambda scores: scores @ batches.sizes)
    comparisons = []
    for scores in contenders:
        score = batches.share(scores * batches.sizes, batches.sizes)
        if score is None:
            score = UNKNOWN_SCORE
        difference = NO_DIFFERENCE
        if scores is not best:
            difference = batches.signed((scores - best) * batches.sizes, alpha)
        comparisons.append(BesideTheBest(score, difference))
    return comparisons
