"""The looks of `compare`: the points at which it checks whether the games so far give a verdict."""

from collections.abc import Iterator
from typing import NamedTuple

from durak_sim.scheduler.ledger import block_end
from durak_sim.stats.estimates import Estimate

FIRST_LOOK = 16  # deals; up to here each deal is a block of its own

# The verdicts, as the JSON object has them. They are about the first strategy.
EQUAL = "equal"
BETTER = "better"
WORSE = "worse"
UNDECIDED = "undecided"


class Look(NamedTuple):
    games: int
    difference: Estimate  # in favour of the first strategy
    verdict: str


def deals_at_looks(least_deals: int, most_deals: int) -> Iterator[int]:
    """The deals after which to look. These are the ends of blocks, which do not depend on threads or on time."""
    last_deal_needed = max(least_deals, FIRST_LOOK) - 1
    deals = block_end(last_deal_needed)
    while deals < most_deals:
        yield deals
        deals = block_end(deals)
    yield most_deals


def verdict_on(difference: Estimate, margin: float) -> str:
    """A difference that lies within the margin counts as none, even if its sign is known."""
    if -margin <= difference.low and difference.high <= margin:
        return EQUAL
    if difference.low > 0:
        return BETTER
    if difference.high < 0:
        return WORSE
    return UNDECIDED
