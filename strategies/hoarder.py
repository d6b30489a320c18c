from typing import Annotated

from durak_sim import PASS, Phase, Range, View, strategy
from durak_sim.cards import KING, rank_of
from durak_sim.strategies import thrifty


@strategy
def hoarder(
    view: View,
    from_rank: Annotated[int, Range(0, 12)] = KING,
    until_stock: Annotated[int, Range(0, 40)] = 0,
) -> int:
    """Adds neither trumps nor high cards to an attack while the stock lasts. Rank 11 is the king."""
    move = thrifty(view)
    adding = view.phase != Phase.LEAD and view.phase != Phase.DEFEND
    return PASS if adding and move and rank_of(move) >= from_rank and view.stock > until_stock else move
