from typing import Annotated

from durak_sim import Phase, Range, View, strategy
from durak_sim.cards import cheapest, lowest_card, rank_of, same_rank
from durak_sim.strategies import thrifty


@strategy
def teammate(view: View, reach: Annotated[int, Range(0, 12)] = 4) -> int:
    """Leads a rank that a partner is known to hold, within `reach` ranks of its cheapest card."""
    partners_hold = 0
    for seat in range(view.players):
        if view.allies >> seat & 1:
            partners_hold |= view.known[seat] & ~view.trumps
    shared = lowest_card(view.legal & ~view.trumps & same_rank(partners_hold))
    if view.phase == Phase.LEAD and shared and rank_of(shared) - rank_of(cheapest(view.legal, view.trumps)) <= reach:
        return shared
    return thrifty(view)
