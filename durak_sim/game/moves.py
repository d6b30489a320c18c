"""The legal moves of a position, which is a game's state or a View. All that lists them goes by this order."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from durak_sim.game.cardsets import nth_card
from durak_sim.game.state import DEFEND, LEAD
from durak_sim.native.intrinsics import count
from durak_sim.native.jit import dual
from durak_sim.notation import PASS, SHOW, TRANSFER, Cards, Move, move_name


class Choice(NamedTuple):
    """The part of a position that its legal moves follow from."""

    phase: int
    legal: Cards
    transfers: Cards
    shows: Cards


@dual
def count_moves(position: Any) -> int:
    return count(position.legal) + count(position.transfers) + count(position.shows) + (position.phase != LEAD)


@dual
def nth_move(position: Any, n: int) -> Move:
    """The cards come first, from the lowest. Then come the transfers, a show, and the pass."""
    cards, transfers = count(position.legal), count(position.transfers)
    if n < cards:
        return nth_card(position.legal, n)
    if n < cards + transfers:
        return nth_card(position.transfers, n - cards) | TRANSFER
    return position.shows | SHOW if position.shows and n == cards + transfers else PASS


@lru_cache(maxsize=1 << 14)
def named_moves(phase: int, legal: Cards, transfers: Cards, shows: Cards) -> Mapping[str, Move]:
    choice = Choice(phase, int(legal), int(transfers), int(shows))
    moves = (nth_move(choice, n) for n in range(count_moves(choice)))
    return {move_name(move, phase == DEFEND): move for move in moves}


def legal_moves(position: Any) -> Mapping[str, Move]:
    """The legal moves by their names."""
    return named_moves(position.phase, position.legal, position.transfers, position.shows)
