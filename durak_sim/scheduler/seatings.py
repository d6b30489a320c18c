"""The orders round the table in which a line-up plays each deal.

An *order* has the entrant in each seat. A *placing* has the seat of each position of a line-up.
For the line-up (0, 1, 1), the placing (1, 2, 0) puts position 0 in seat 1, and so gives the order (1, 0, 1).
"""

from collections.abc import Hashable, Sequence
from itertools import permutations, product
from typing import Any, TypeVar

from durak_sim.game.seats import by_teams

Seats = tuple[int, ...]  # a line-up, an order or a placing
Item = TypeVar("Item")

MOST_ORDERS = 120  # those of five players; more would make one deal too long to play
# By the number of players. These permutations generate a group that takes any two seats to any other two equally often.
GENERATORS: dict[int, list[Seats]] = {
    4: [(1, 2, 0, 3), (1, 0, 3, 2)],  # 12 orders: the even permutations
    6: [(1, 2, 3, 4, 0, 5), (5, 4, 2, 3, 1, 0)],  # 60: x + 1 and -1 / x, modulo 5 and with infinity
    7: [(1, 2, 3, 4, 5, 6, 0), (0, 3, 6, 2, 5, 1, 4)],  # 42: x + 1 and 3x, modulo 7
    8: [(1, 0, 3, 2, 5, 4, 7, 6), (0, 2, 4, 6, 3, 1, 7, 5)],  # 56: x + 1 and ax, in the field of 8 elements
}


def _without_repeats(orders: Sequence[Seats]) -> list[Seats]:
    return list(dict.fromkeys(orders))


def _permuted(players: Seats, permutation: Seats) -> Seats:
    return tuple(players[place] for place in permutation)


def order_from(line_up: Seats, placing: Seats) -> Seats:
    return tuple(line_up[placing.index(seat)] for seat in range(len(placing)))


def line_up_from(order: Seats, placing: Seats) -> Seats:
    return _permuted(order, placing)


def in_turn_of(one: Sequence[Item], other: Sequence[Item]) -> tuple[Item, ...]:
    """The members of two teams, alternating round the table, with a member of the first team in seat 0."""
    return tuple(player for pair in zip(one, other, strict=True) for player in pair)


def rotations(line_up: Seats) -> list[Seats]:
    """The distinct rotations, each a seat further clockwise."""
    return _without_repeats([line_up[-steps:] + line_up[:-steps] for steps in range(len(line_up))])


def all_orders(line_up: Seats) -> list[Seats]:
    """Every distinct order. The rotations come first, so that their games are the same as with rotations alone."""
    every_order = sorted(set(permutations(line_up)))
    return _without_repeats(rotations(line_up) + every_order)


def _balanced_permutations(size: int) -> list[Seats]:
    """The whole group that the GENERATORS for `size` players make."""
    found = [tuple(range(size))]
    for known in found:  # the list grows as it is walked, until nothing new turns up
        for generator in GENERATORS[size]:
            new = _permuted(known, generator)
            if new not in found:
                found.append(new)
    return found


def _with_each_team_first(pairs: Sequence[tuple[Seats, Seats]]) -> list[Seats]:
    orders = []
    for one, other in pairs:
        orders.append(in_turn_of(one, other))
        orders.append(in_turn_of(other, one))
    return orders


def _orders_of_teams(one: Seats, other: Seats) -> list[Seats]:
    orders_of_one = _without_repeats(list(permutations(one)))
    orders_of_other = _without_repeats(list(permutations(other)))
    every_pair = list(product(orders_of_one, orders_of_other))
    every_order = _without_repeats(_with_each_team_first(every_pair))
    if len(every_order) <= MOST_ORDERS:
        return every_order
    balanced_pairs = []
    for permutation in _balanced_permutations(len(one)):
        for steps in range(len(other)):
            turned = other[steps:] + other[:steps]
            balanced_pairs.append((_permuted(one, permutation), _permuted(turned, permutation)))
    return _with_each_team_first(balanced_pairs)


def _orders_without_teams(players: Seats) -> list[Seats]:
    every_order = _without_repeats(list(permutations(players)))
    if len(every_order) <= MOST_ORDERS:
        return every_order
    return [_permuted(players, permutation) for permutation in _balanced_permutations(len(players))]


def fair_orders(line_up: Seats, teams: bool, keys: Sequence[Any]) -> list[Seats]:
    """Every order that keeps the teams. Beyond MOST_ORDERS, a subset in which all have each neighbour equally often.

    Entrants are first sorted by their `keys`, so that the order of typing changes no game.
    """

    def by_keys(players: Sequence[int]) -> Seats:
        return tuple(sorted(players, key=lambda entrant: keys[entrant]))

    if teams:
        sides = [by_keys(side) for side in by_teams(line_up)]
        sides.sort(key=lambda side: [keys[entrant] for entrant in side])
        orders = _orders_of_teams(sides[0], sides[1])
    else:
        orders = _orders_without_teams(by_keys(line_up))
    if set(orders) == set(rotations(line_up)):
        return rotations(line_up)
    return orders


def two_alternate(line_up: Sequence[Hashable]) -> bool:
    """Whether the line-up repeats its first two entrants, as ABAB does. Rotations alone are then fair."""
    return list(line_up) == list(line_up[:2]) * (len(line_up) // 2)


def in_turn(names: Sequence[Hashable]) -> list[int]:
    """The indices of the names, reordered so that two names with half the seats each alternate.

    AABB gives [0, 2, 1, 3]. Any other list of names keeps its order.
    """
    firsts = [place for place, name in enumerate(names) if name == names[0]]
    others = [place for place, name in enumerate(names) if name != names[0]]
    if len(firsts) != len(others) or len(set(names)) != 2:
        return list(range(len(names)))
    return list(in_turn_of(firsts, others))


def seats_at(line_up: Seats, order: Seats) -> Seats:
    """The placing that puts a line-up in this order.

    Where an entrant has several positions, several placings would do. A rotation is preferred, and next one that
    keeps partners in the same team.
    """
    size = len(line_up)
    for steps in range(size):
        if order[steps:] + order[:steps] == line_up:
            return tuple((position + steps) % size for position in range(size))
    teams = [sorted(team) for team in by_teams(line_up)]
    even_seats, odd_seats = by_teams(range(size))
    for team_seats in ([even_seats, odd_seats], [odd_seats, even_seats]):
        seated_teams = [sorted(order[seat] for seat in seats) for seats in team_seats]
        if seated_teams == teams:
            return _first_free_seats(line_up, order, team_seats * (size // 2) + team_seats[: size % 2])
    return _first_free_seats(line_up, order, [range(size)] * size)


def _first_free_seats(line_up: Seats, order: Seats, allowed: Sequence[Sequence[int]]) -> Seats:
    """Each position takes the first of its `allowed` seats that has its entrant and is not yet taken."""
    taken: list[int] = []
    for entrant, seats in zip(line_up, allowed, strict=True):
        free = [seat for seat in seats if order[seat] == entrant and seat not in taken]
        taken.append(free[0])
    return tuple(taken)
