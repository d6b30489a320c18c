"""A set of moves in one word, so that `and`, `or` and `not` are single operations.

Bits 0 to 51 are the cards that attack or beat. The cards that can transfer all have one rank, so a bit for each
suit follows. Then come the show and the pass.
"""

from typing import Any

from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import ALL, cheapest, highest_card, lowest_card, same_rank
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Cards, Move
from durak_sim.game.state import LEAD
from durak_sim.native.intrinsics import low_bit, pick
from durak_sim.native.jit import dual

Moves = int

TRANSFERS = 0b1111 << 52
SHOWING = 1 << 56
PASSING = 1 << 57
WITH_A_CARD = ALL | TRANSFERS | SHOWING
EVERY_MOVE = -1


@dual
def _start_of_rank(position: Any) -> int:
    """The lowest bit of the rank that can transfer."""
    return low_bit(position.to_beat) & 0b111100


@dual
def moves_with(position: Any, cards: Cards) -> Moves:
    """Every way to play one of `cards`, whether it is legal or not. A position is a View or a game's state."""
    if not position.rules.transfer:
        return cards & ALL
    return cards & ALL | (cards >> _start_of_rank(position) & 0b1111) << 52 | pick(cards & position.shows, SHOWING, 0)


@dual
def legal_set(position: Any) -> Moves:
    moves = position.legal | pick(position.phase != LEAD, PASSING, 0)
    if not position.rules.transfer:
        return moves
    return moves | position.transfers >> _start_of_rank(position) << 52 | pick(position.shows, SHOWING, 0)


@dual
def transfers_in(position: Any, moves: Moves) -> Cards:
    return (moves >> 52 & 0b1111) << _start_of_rank(position) if position.rules.transfer else 0


@dual
def shows_in(position: Any, moves: Moves) -> Cards:
    return position.shows if position.rules.transfer and moves & SHOWING else 0


@dual
def set_of(position: Any, move: Move) -> Moves:
    """The set with just this legal move."""
    if position.rules.transfer and move & (TRANSFER | SHOW):
        return SHOWING if move & SHOW else (move ^ TRANSFER) >> _start_of_rank(position) << 52
    return pick(move, move, PASSING)


@dual
def keep(moves: Moves, fitting: Moves) -> Moves:
    """The moves that fit, unless there is none."""
    return pick(moves & fitting, moves & fitting, moves)


@dual
def of_extreme_rank(position: Any, moves: Moves, highest: bool) -> Moves:
    """The moves whose card has the highest rank among them, or the lowest."""
    cards = moves & ALL | transfers_in(position, moves) | shows_in(position, moves)
    return moves & moves_with(position, same_rank(highest_card(cards) if highest else lowest_card(cards)))


@dual
def cheapest_of(position: Any, moves: Moves) -> Move:
    """The move that `lowest` would choose. Of two ways to play a card, a transfer comes first and a show last."""
    transfers = transfers_in(position, moves)
    card = cheapest(moves & ALL | transfers | shows_in(position, moves), position.trumps)
    if not position.rules.transfer or card == PASS:
        return card
    return card | TRANSFER if card & transfers else card if card & moves else card | SHOW


@dual
def or_cheapest(position: Any, moves: Moves, chosen: Move) -> Move:
    """The base's choice, unless a line has ruled it out. One that was never legal stays, as the base's fault."""
    if set_of(position, chosen) & moves or not is_legal(position, position.phase, chosen):
        return chosen
    return cheapest_of(position, moves)
