"""Who sits where: sides, neighbours and stand-ins."""

from durak_sim.engine.game import Game, Shape
from durak_sim.native.intrinsics import low_bit
from durak_sim.native.jit import inline

EVEN_SEATS = 0b01010101


@inline
def left_of(shape: Shape, seat: int, steps: int) -> int:
    """The seat `steps` places clockwise, for at most one turn of the table."""
    seat += steps
    if shape.players & (shape.players - 1) == 0:
        return seat & (shape.players - 1)
    return seat - shape.players if seat >= shape.players else seat


@inline
def side_of(shape: Shape, seat: int) -> int:
    return EVEN_SEATS << (seat & 1) if shape.teams else 1 << seat


@inline
def first_from(shape: Shape, seats: int, start: int) -> int:
    """The first of `seats`, going clockwise from `start` itself."""
    return left_of(shape, start, low_bit((seats | seats << shape.players) >> start))


@inline
def attacker_at(game: Game, shape: Shape, turn: int) -> int:
    """Who plays when the turn is at this seat: its owner, or else a partner or the next player still in."""
    if shape.players == 2:
        return turn
    if shape.players == 4 and shape.stand_in:
        return turn ^ (~game.playing >> turn & 1) << 1
    return first_from(shape, game.playing & side_of(shape, turn) if shape.stand_in else game.playing, turn)


@inline
def defender_against(game: Game, shape: Shape, turn: int) -> int:
    """The first opponent still in, on the left of the attacking seat."""
    if shape.players == 2:
        return turn ^ 1
    if shape.players == 4 and shape.stand_in:
        return attacker_at(game, shape, left_of(shape, turn, 1))
    return first_from(shape, game.playing & ~side_of(shape, turn), turn)


@inline
def defended_seat(game: Game, shape: Shape) -> int:
    return left_of(shape, game.turn, 1) if shape.stand_in else game.defender
