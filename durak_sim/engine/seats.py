"""Who sits where: sides, neighbours and stand-ins. In a set of seats, bit s stands for seat s."""

from durak_sim.engine.cardsets import several
from durak_sim.engine.game import Game, Shape
from durak_sim.native.intrinsics import low_bit
from durak_sim.native.jit import dual, inline

EVEN_SEATS = 0b01010101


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
def team_of(seat: int) -> int:
    return EVEN_SEATS << (seat & 1)


@inline
def across_from(seat: int) -> int:
    """The partner, at a table of four."""
    return seat ^ 2


@inline
def other_of_two(seat: int) -> int:
    return seat ^ 1


@inline
def left_of(shape: Shape, seat: int, steps: int) -> int:
    """The seat `steps` places clockwise, for at most one turn of the table."""
    seat += steps
    if not several(shape.players):  # a power of two, which wraps round without a branch
        return seat & (shape.players - 1)
    return seat - shape.players if seat >= shape.players else seat


@inline
def steps_between(shape: Shape, start: int, seat: int) -> int:
    """How many places `seat` lies clockwise from `start`."""
    return left_of(shape, seat, shape.players - start)


@inline
def side_of(shape: Shape, seat: int) -> int:
    return team_of(seat) if shape.teams else only(seat)


@inline
def first_from(shape: Shape, seats: int, start: int) -> int:
    """The first of `seats`, going clockwise from `start` itself."""
    twice_round = seats | seats << shape.players
    return left_of(shape, start, low_bit(twice_round >> start))


@inline
def attacker_at(game: Game, shape: Shape, turn: int) -> int:
    """Who plays when the turn is at this seat: its owner, or else a partner or the next player still in."""
    if shape.players == 2:
        return turn
    if shape.players == 4 and shape.stand_in:
        return turn if among(game.playing, turn) else across_from(turn)
    return first_from(shape, game.playing & side_of(shape, turn) if shape.stand_in else game.playing, turn)


@inline
def defender_against(game: Game, shape: Shape, turn: int) -> int:
    """The first opponent still in, on the left of the attacking seat."""
    if shape.players == 2:
        return other_of_two(turn)
    if shape.players == 4 and shape.stand_in:
        return attacker_at(game, shape, left_of(shape, turn, 1))
    return first_from(shape, game.playing & ~side_of(shape, turn), turn)


@inline
def defended_seat(game: Game, shape: Shape) -> int:
    """The seat that the defender plays: their own, unless they stand in."""
    return left_of(shape, game.turn, 1) if shape.stand_in else game.defender
