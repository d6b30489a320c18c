from typing import Annotated

from durak_sim import Phase, Range, View, strategy
from durak_sim.cards import cheapest, lowest_card, paired, rank_of
from durak_sim.strategies import thrifty


@strategy
def pairs(view: View, reach: Annotated[int, Range(0, 12)] = 3) -> int:
    """Leads from a plain pair, if one lies within `reach` ranks of its cheapest card."""
    pair = lowest_card(paired(view.legal & ~view.trumps))
    if view.phase == Phase.LEAD and pair and rank_of(pair) - rank_of(cheapest(view.legal, view.trumps)) <= reach:
        return pair
    return thrifty(view)
