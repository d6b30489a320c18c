"""A finishing order: how a round ended, packed into one integer.

It has four bits for each seat. Those of a chosen first seat are the lowest, and the others follow clockwise:

    bits 0 to 2   the place in which the seat went out
    bit 3         whether it is a fool

For example, 0x10A says that the first seat had place 2 and is the fool, the next had place 0, and the third place 1.
"""

from collections.abc import Sequence

from durak_sim.game.seats import among, left_of, only
from durak_sim.game.state import GameState
from durak_sim.native.jit import dual, inline

_SEAT_BITS = 4
_PLACE_MASK = 0b0111
_FOOL_FLAG = 0b1000


@dual
def _bits_for_seat(steps: int, place: int, is_fool: bool) -> int:
    """The part of an order for the seat that lies `steps` seats clockwise from the first seat."""
    bits = place | _FOOL_FLAG if is_fool else place
    return bits << (_SEAT_BITS * steps)


def order_of(places: Sequence[int], fools: int, first_seat: int) -> int:
    """The order of a round in which the seats had these places."""
    players = len(places)
    order = 0
    for steps in range(players):
        seat = (first_seat + steps) % players
        order |= _bits_for_seat(steps, places[seat], among(fools, seat))
    return order


@inline
def order_from_seat_0(game: GameState) -> int:
    """The order of a finished round, with seat 0 as its first seat."""
    order = 0
    for seat in range(game.rules.players):
        order |= _bits_for_seat(seat, game.places[seat], among(game.fools, seat))
    return order


@dual
def end_in_order(game: GameState, order: int, first_seat: int) -> None:
    """Sets the places and the fools of a round to those of the order."""
    game.fools = 0
    for steps in range(game.rules.players):
        seat = left_of(game, first_seat, steps)
        bits = order >> (_SEAT_BITS * steps)
        game.places[seat] = bits & _PLACE_MASK
        game.fools |= only(seat) if bits & _FOOL_FLAG else 0
