from typing import Annotated

from durak_sim import PASS, Phase, Range, View, strategy
from durak_sim.cards import QUEEN, count, rank_of
from durak_sim.strategies import thrifty


@strategy
def taker(
    view: View,
    until_stock: Annotated[int, Range(0, 40)] = 8,
    from_rank: Annotated[int, Range(0, 12)] = QUEEN,
    most_cards: Annotated[int, Range(1, 12)] = 3,
) -> int:
    """Takes a small table rather than spend a high trump, while the stock is long. Rank 10 is the queen."""
    move = thrifty(view)
    high_trump = move & view.trumps and rank_of(move) >= from_rank
    if view.phase == Phase.DEFEND and high_trump and view.stock > until_stock and count(view.table) <= most_cards:
        return PASS
    return move
