"""The looks of `compare`: the points at which it checks whether the games so far give a verdict.

Deals are tallied in blocks of consecutive deals, so a look can be taken only at the end of a block.
"""

from collections.abc import Iterator
from typing import NamedTuple

from durak_sim.scheduler.ledger import block_end
from durak_sim.stats.estimates import Estimate

FIRST_LOOK = 16  # deals; up to here each deal is a block of its own

# The verdicts, as the JSON object has them. They are about the first strategy.
EQUAL = "equal"
BETTER = "better"
WORSE = "worse"
NO_WORSE = "no-worse"
UNDECIDED = "undecided"


class Look(NamedTuple):
    games: int
    difference: Estimate  # in favour of the first strategy
    verdict: str


def deals_at_looks(least_deals: int, most_deals: int) -> Iterator[int]:
    """Yields the number of deals played at each look. The numbers depend neither on threads nor on timing."""
    last_deal_needed = max(least_deals, FIRST_LOOK) - 1
    deals = block_end(last_deal_needed)
    while deals < most_deals:
        yield deals
        deals = block_end(deals)
    yield most_deals


def verdict_on(difference: Estimate, margin: float) -> str:
    """The verdict from the confidence interval. An interval within ±`margin` is EQUAL, even if it excludes 0."""
    if -margin <= difference.low and difference.high <= margin:
        return EQUAL
    if difference.low > 0:
        return BETTER
    if difference.high < 0:
        return WORSE
    return UNDECIDED


def verdict_on_being_no_worse(difference: Estimate, margin: float) -> str:
    """The verdict of --no-worse, which asks only on which side of -`margin` the difference is."""
    if difference.low >= -margin:
        return NO_WORSE
    if difference.high < -margin:
        return WORSE
    return UNDECIDED
