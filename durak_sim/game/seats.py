"""Who sits where: sides, neighbours and stand-ins. In a set of seats, bit s stands for seat s."""

from collections.abc import Sequence
from typing import TypeVar

from durak_sim.game.cardsets import several
from durak_sim.game.notation import Cards
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import low_bit, pick
from durak_sim.native.jit import dual, inline

EVEN_SEATS = 0b01010101
Item = TypeVar("Item")


@dual
def only(seat: int) -> int:
    return 1 << seat


@dual
def among(seats: int, seat: int) -> bool:
    return seats >> seat & 1 != 0


@dual
def all_seats(players: int) -> int:
    return (1 << players) - 1


@dual
def team_number(seat: int) -> int:
    """Partners sit alternately: team 0 has the even seats, and team 1 the odd ones."""
    return seat & 1


@dual
def team_of(seat: int) -> int:
    return EVEN_SEATS << team_number(seat)


def by_teams(by_seat: Sequence[Item]) -> tuple[Sequence[Item], Sequence[Item]]:
    """What each seat has, such as its player or its points, for team 0 and for team 1."""
    return by_seat[0::2], by_seat[1::2]


@inline
def across_from(seat: int) -> int:
    """The partner, at a table of four."""
    return seat ^ 2


@inline
def other_of_two(seat: int) -> int:
    return seat ^ 1


@inline
def stands_in(game: GameState) -> bool:
    """Whether a partner plays the seat of one who is out."""
    return game.rules.teams != 0 and game.rules.stand_in != 0


@dual
def left_of(game: GameState, seat: int, steps: int) -> int:
    """The seat `steps` places clockwise, for at most one turn of the table."""
    seat += steps
    if not several(game.rules.players):  # a power of two, which wraps round without a branch
        return seat & (game.rules.players - 1)
    return seat - game.rules.players if seat >= game.rules.players else seat


@inline
def steps_between(game: GameState, start: int, seat: int) -> int:
    """How many places `seat` lies clockwise from `start`."""
    return left_of(game, seat, game.rules.players - start)


@dual
def side_of(game: GameState, seat: int) -> int:
    return team_of(seat) if game.rules.teams else only(seat)


@inline
def first_from(game: GameState, seats: int, start: int) -> int:
    """The first of `seats`, going clockwise from `start` itself."""
    twice_round = seats | seats << game.rules.players
    return left_of(game, start, low_bit(twice_round >> start))


@inline
def attacker_at(game: GameState, turn: int) -> int:
    """Who plays when the turn is at this seat: its owner, or else a partner or the next player still in."""
    if game.rules.players == 2:
        return turn
    return first_from(game, game.playing & side_of(game, turn) if stands_in(game) else game.playing, turn)


@inline
def owner_or_partner(game: GameState, seat: int) -> tuple[int, Cards]:
    """Of a seat's owner and their partner at a table of four, the first who holds cards, and those cards."""
    own = game.hands[seat]
    return pick(own, seat, across_from(seat)), pick(own, own, game.hands[across_from(seat)])


@inline
def defender_against(game: GameState, turn: int) -> int:
    """The first opponent still in, on the left of the attacking seat."""
    if game.rules.players == 2:
        return other_of_two(turn)
    return first_from(game, game.playing & ~side_of(game, turn), turn)


@inline
def defended_seat(game: GameState) -> int:
    """The seat that the defender plays: their own, unless they stand in."""
    return left_of(game, game.turn, 1) if stands_in(game) else game.defender
