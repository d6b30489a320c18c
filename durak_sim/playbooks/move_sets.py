"""A set of moves as a bit mask, so that `and`, `or` and `not` are single operations.

Bits 0 to 51 are the cards that attack or beat. The cards that can transfer all have one rank, so a bit for each
suit follows. Then come a bit for the show, in which the defender transfers by showing the trump of that rank without
laying it, and a bit for the pass. A `position` is a View or a game's state. Its `shows` is the trump that may be shown.
"""

from typing import Any

from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import ALL, cheapest, highest_card, lowest_card, same_rank
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Cards, Move
from durak_sim.game.state import LEAD
from durak_sim.native.intrinsics import low_bit, pick
from durak_sim.native.jit import dual

Moves = int

SUITS = 4
EVERY_SUIT = (1 << SUITS) - 1
RANK_OF_A_BIT = 0b111100  # a mask that rounds a card's bit index down to the first index of its rank
FIRST_TRANSFER_BIT = ALL.bit_length()
SHOW_BIT = FIRST_TRANSFER_BIT + SUITS
PASS_BIT = SHOW_BIT + 1

TRANSFERS = EVERY_SUIT << FIRST_TRANSFER_BIT
SHOWING = 1 << SHOW_BIT
PASSING = 1 << PASS_BIT
WITH_A_CARD = ALL | TRANSFERS | SHOWING
EVERY_MOVE = -1  # all bits are set


@dual
def _start_of_rank(position: Any) -> int:
    """The index of the lowest bit of the rank that can transfer."""
    return low_bit(position.to_beat) & RANK_OF_A_BIT


@dual
def _as_transfers(position: Any, cards: Cards) -> Moves:
    """The transfers with these cards, which must all be of the rank that can transfer."""
    suits = cards >> _start_of_rank(position)
    return suits << FIRST_TRANSFER_BIT


@dual
def moves_with(position: Any, cards: Cards) -> Moves:
    """Every way to play one of `cards`, whether it is legal or not."""
    moves = cards & ALL
    if not position.rules.transfer:
        return moves
    suits = (cards >> _start_of_rank(position)) & EVERY_SUIT
    moves |= suits << FIRST_TRANSFER_BIT
    return moves | pick(cards & position.shows, SHOWING, 0)


@dual
def legal_set(position: Any) -> Moves:
    moves = position.legal | pick(position.phase != LEAD, PASSING, 0)
    if not position.rules.transfer:
        return moves
    moves |= _as_transfers(position, position.transfers)
    return moves | pick(position.shows, SHOWING, 0)


@dual
def transfers_in(position: Any, moves: Moves) -> Cards:
    """The cards that these moves lay as a transfer."""
    if not position.rules.transfer:
        return 0
    suits = (moves >> FIRST_TRANSFER_BIT) & EVERY_SUIT
    return suits << _start_of_rank(position)


@dual
def shows_in(position: Any, moves: Moves) -> Cards:
    """The card that one of these moves shows, if any."""
    if position.rules.transfer and moves & SHOWING:
        return position.shows
    return 0


@dual
def _cards_in(position: Any, moves: Moves) -> Cards:
    """The cards that these moves play in any way."""
    return (moves & ALL) | transfers_in(position, moves) | shows_in(position, moves)


@dual
def set_of(position: Any, move: Move) -> Moves:
    """The set with just this legal move."""
    if position.rules.transfer and move & (TRANSFER | SHOW):
        if move & SHOW:
            return SHOWING
        return _as_transfers(position, move ^ TRANSFER)
    return pick(move, move, PASSING)


@dual
def keep(moves: Moves, fitting: Moves) -> Moves:
    """The moves that fit, or all of them if none does."""
    kept = moves & fitting
    return pick(kept, kept, moves)


@dual
def of_extreme_rank(position: Any, moves: Moves, highest: bool) -> Moves:
    """The moves whose card has the highest rank among them, or the lowest."""
    cards = _cards_in(position, moves)
    extreme_card = highest_card(cards) if highest else lowest_card(cards)
    return moves & moves_with(position, same_rank(extreme_card))


@dual
def cheapest_of(position: Any, moves: Moves) -> Move:
    """The move that the strategy `lowest` would choose. For one card, a transfer comes first and a show last."""
    card = cheapest(_cards_in(position, moves), position.trumps)
    if not position.rules.transfer or card == PASS:
        return card
    if card & transfers_in(position, moves):
        return card | TRANSFER
    if card & moves:
        return card
    return card | SHOW


@dual
def or_cheapest(position: Any, moves: Moves, chosen: Move) -> Move:
    """Returns `chosen`, the move of the playbook's base, if it is among `moves`, and else the cheapest of `moves`.

    An illegal move is returned unchanged, because it is the base's fault.
    """
    if set_of(position, chosen) & moves or not is_legal(position, position.phase, chosen):
        return chosen
    return cheapest_of(position, moves)
