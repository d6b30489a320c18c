"""The legal moves of a position, which is a game's state or a View. All that lists them goes by this order."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from durak_sim.game.cardsets import ALL, nth_card
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Cards, Move, move_name
from durak_sim.game.state import DEFEND, LEAD
from durak_sim.native.intrinsics import count, each
from durak_sim.native.jit import dual


@dual
def count_moves(position: Any) -> int:
    return count(position.legal) + count(position.transfers) + count(position.shows) + (position.phase != LEAD)


@dual
def nth_move(position: Any, n: int) -> Move:
    """The cards come first, from the lowest. Then come the transfers, a show, and the pass."""
    cards = count(position.legal)
    transfers = count(position.transfers)
    if n < cards:
        return nth_card(position.legal, n)
    if n < cards + transfers:
        return nth_card(position.transfers, n - cards) | TRANSFER
    return position.shows | SHOW if position.shows and n == cards + transfers else PASS


@cache
def _move_names(defending: bool) -> dict[Move, str]:
    moves = [PASS, *(card | kind for card in each(ALL) for kind in (0, TRANSFER, SHOW))]
    return {move: move_name(move, defending) for move in moves}


@lru_cache(maxsize=1 << 14)
def named_moves(phase: int, legal: Cards, transfers: Cards, shows: Cards) -> Mapping[str, Move]:
    """The same moves as `nth_move` gives, which is slow in plain Python."""
    moves = list(each(legal))
    moves += [card | TRANSFER for card in each(transfers)]
    if shows:
        moves.append(int(shows) | SHOW)
    if shows or phase != LEAD:
        moves.append(PASS)
    names = _move_names(phase == DEFEND)
    return {names[move]: move for move in moves}


def legal_moves(position: Any) -> Mapping[str, Move]:
    """The legal moves by their names."""
    return named_moves(position.phase, position.legal, position.transfers, position.shows)
