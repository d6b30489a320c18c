"""The orders round the table in which a line-up plays each deal."""

from collections.abc import Hashable, Sequence
from itertools import permutations, product
from typing import Any

Seats = tuple[int, ...]  # an entrant's number for each seat
MOST_ORDERS = 120
# For so many players, these moves generate a group that takes any two seats to any other two equally often.
GENERATORS: dict[int, list[Seats]] = {
    4: [(1, 2, 0, 3), (1, 0, 3, 2)],  # 12 orders: the even permutations
    6: [(1, 2, 3, 4, 0, 5), (5, 4, 2, 3, 1, 0)],  # 60: x + 1 and -1 / x, modulo 5 and with infinity
    7: [(1, 2, 3, 4, 5, 6, 0), (0, 3, 6, 2, 5, 1, 4)],  # 42: x + 1 and 3x, modulo 7
    8: [(1, 0, 3, 2, 5, 4, 7, 6), (0, 2, 4, 6, 3, 1, 7, 5)],  # 56: x + 1 and ax, in the field of 8 elements
}


def rotations(line_up: Seats) -> list[Seats]:
    """The distinct rotations, each a seat further clockwise."""
    return list(dict.fromkeys(line_up[-steps:] + line_up[:-steps] for steps in range(len(line_up))))


def all_orders(line_up: Seats) -> list[Seats]:
    """Every distinct order, the rotations first, so that those games are the same as without the others."""
    return list(dict.fromkeys([*rotations(line_up), *sorted(set(permutations(line_up)))]))


def _moved(players: Seats, move: Seats) -> Seats:
    return tuple(players[seat] for seat in move)


def _balanced_moves(size: int) -> list[Seats]:
    moves = [tuple(range(size))]
    for known in moves:
        moves += [new for move in GENERATORS[size] if (new := _moved(known, move)) not in moves]
    return moves


def _alternating(one: Seats, other: Seats) -> list[Seats]:
    """Two teams round the table, with each of them in seat 0."""
    return [sum(zip(*sides, strict=True), ()) for sides in ((one, other), (other, one))]


def _orders_of_teams(one: Seats, other: Seats) -> list[Seats]:
    pairs = list(product(*(dict.fromkeys(permutations(team)) for team in (one, other))))
    if len(orders := dict.fromkeys(order for pair in pairs for order in _alternating(*pair))) <= MOST_ORDERS:
        return list(orders)
    turned = [other[steps:] + other[:steps] for steps in range(len(other))]
    pairs = [(_moved(one, move), _moved(team, move)) for move in _balanced_moves(len(one)) for team in turned]
    return [order for pair in pairs for order in _alternating(*pair)]


def fair_orders(line_up: Seats, teams: bool, keys: Sequence[Any]) -> list[Seats]:
    """Every order that keeps the teams, or if those are too many, some in which all have each neighbour equally often.

    They follow the entrants' `keys`, so that the order of typing changes no game.
    """

    def ordered(players: Seats) -> Seats:
        return tuple(sorted(players, key=keys.__getitem__))

    if teams:
        sides = map(ordered, (line_up[::2], line_up[1::2]))
        orders = _orders_of_teams(*sorted(sides, key=lambda side: [keys[entrant] for entrant in side]))
    elif len(orders := list(dict.fromkeys(permutations(ordered(line_up))))) > MOST_ORDERS:
        orders = [_moved(ordered(line_up), move) for move in _balanced_moves(len(line_up))]
    return rotations(line_up) if {*orders} == {*rotations(line_up)} else orders


def two_alternate(line_up: Sequence[Hashable]) -> bool:
    """Two who sit in turn have the same neighbours already, so moving them round the table is fair."""
    return list(line_up) == list(line_up[:2]) * (len(line_up) // 2)


def in_turn(names: Sequence[Hashable]) -> list[int]:
    """The places of the names, in an order in which two who have half the seats each sit in turn.

    Any other names stay as they are.
    """
    firsts = [place for place, name in enumerate(names) if name == names[0]]
    others = [place for place, name in enumerate(names) if name != names[0]]
    if len(firsts) != len(others) or len(set(names)) != 2:
        return list(range(len(names)))
    return [place for pair in zip(firsts, others, strict=True) for place in pair]


def seats_at(line_up: Seats, order: Seats) -> Seats:
    """The seat of each position of the line-up. Where the order is a rotation of it, all have moved alike."""
    size = len(line_up)
    for steps in range(size):
        if order[steps:] + order[:steps] == line_up:
            return tuple((position + steps) % size for position in range(size))
    for shift in range(2):
        if all(sorted(order[(side + shift) % 2 :: 2]) == sorted(line_up[side::2]) for side in range(2)):
            return _first_free(line_up, order, [range((position + shift) % 2, size, 2) for position in range(size)])
    return _first_free(line_up, order, [range(size)] * size)


def _first_free(line_up: Seats, order: Seats, allowed: Sequence[range]) -> Seats:
    seats: list[int] = []
    for player, own in zip(line_up, allowed, strict=True):
        seats.append(next(seat for seat in own if order[seat] == player and seat not in seats))
    return tuple(seats)
