"""Line-ups: from the names that a user gives to the entrant at each position, and from positions to seats.

A *position* is a place in a line-up, and a *seat* is a place at the table.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.engine.tally_layout import MOST_GROUPS
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.scheduler.seatings import Seats, all_orders, fair_orders, in_turn_of, rotations, seats_at, two_alternate

BALANCED = ("fair", "neighbours")  # the seatings in which the order of typing decides nobody's neighbours
OTHER_GROUPS = 2  # of a tally, which are neither a player nor a seat


class LineUps(NamedTuple):
    entrants: tuple[Entrant, ...]
    line_ups: tuple[Seats, ...]  # each has the number of the entrant at each position


def _players_of(rules: Rules, named: Sequence[Entrant]) -> Sequence[Entrant]:
    """The players that fill the seats in turn: the named entrants, or if one is a team, both sides' members."""
    if not any(entrant.members for entrant in named):
        return named
    if len(named) > 2:
        raise InputError(f"a table has two teams, not {len(named)}. Name two sides, or else each seat's player.")
    return in_turn_of(named[0].seated(rules), named[-1].seated(rules))


def _check_seats_can_be_filled(rules: Rules, names: int) -> None:
    if rules.players % names:
        fitting = [str(number) for number in range(1, rules.players + 1) if rules.players % number == 0]
        raise InputError(
            f"{names} strategies cannot fill {rules.players} seats in turn. "
            f"Name {', '.join(fitting)} of them, repeating one if need be, or change the rules' players."
        )


def line_up_of_names(rules: Rules, named: Sequence[Entrant], seating: str) -> LineUps:
    """The line-up in which the names fill the seats in turn.

    Names that play alike become one entrant, unless the seating is "separate".
    """
    players = _players_of(rules, named)
    _check_seats_can_be_filled(rules, len(players))
    entrants: list[Entrant] = []
    numbers: dict[Any, int] = {}
    first_positions = []
    for position, player in enumerate(players):
        key = position if seating == "separate" else player.identity
        if key not in numbers:
            numbers[key] = len(entrants)
            entrants.append(player)
        first_positions.append(numbers[key])
    line_up = tuple(first_positions) * (rules.players // len(players))
    return LineUps(tuple(entrants), (line_up,))


def _numbered_members(rules: Rules, sides: Sequence[Entrant]) -> tuple[list[Entrant], list[list[int]]]:
    """Returns all the players, and for each side the numbers of its members among them.

    Side n's first member is player n. The partners of all sides come after those first members.
    """
    players = [side.players[0] for side in sides]
    partner_numbers: dict[Any, int] = {}
    members = []
    for number, side in enumerate(sides):
        partners = side.seated(rules)[1:] if side.members else []
        for partner in partners:
            if partner.identity not in partner_numbers:
                partner_numbers[partner.identity] = len(players)
                players.append(partner)
        members.append([number, *(partner_numbers[partner.identity] for partner in side.players[1:])])
    return players, members


def line_ups_of_pairs(rules: Rules, sides: Sequence[Entrant], pairs: Sequence[tuple[int, int]]) -> LineUps:
    """A line-up for each pair.

    If the rules have two sides, each of the pair fills one. Otherwise the first has one seat, and the second the rest.
    """
    players, members = _numbered_members(rules, sides)
    most_players = MOST_GROUPS - rules.players - OTHER_GROUPS
    if len(players) > most_players:
        raise InputError(f"these teams have {len(players)} different players, and the limit is {most_players}.")
    side_size = rules.players // 2
    line_ups = []
    for one, other in pairs:
        if rules.two_sided:
            ours = (members[one] * side_size)[:side_size]
            theirs = (members[other] * side_size)[:side_size]
            line_ups.append(in_turn_of(ours, theirs))
        else:
            line_ups.append((one,) + (other,) * (rules.players - 1))
    return LineUps(tuple(players), tuple(line_ups))


def shortest_repeating_part(line_up: Seats) -> Seats:
    """The fewest names that give this line-up when they fill the seats in turn."""
    for length in range(1, len(line_up)):
        if line_up == line_up[:length] * (len(line_up) // length):
            return line_up[:length]
    return line_up


def _needs_more_than_rotations(line_up: Seats, seating: str, entrants: Sequence[Entrant], teams: bool) -> bool:
    """Whether the seating asks for balanced neighbours, and moving round the table does not give them."""
    if seating not in BALANCED:
        return False
    if seating == "fair":
        plays: list[Hashable] = [entrants[entrant].play_key for entrant in line_up]
        two_alternate_but_for_labels = not teams and len(set(plays)) == 2 and two_alternate(plays)
        if two_alternate(line_up) or two_alternate_but_for_labels:
            return False
    return fair_orders(line_up, teams, _sorting_keys(line_up, entrants, points=())) != rotations(line_up)


def _sorting_keys(line_up: Seats, entrants: Sequence[Entrant], points: Sequence[int]) -> list[Any]:
    """A key for each tag of `placings_of`: for each entrant or, if any starts with points, for each position."""
    keys = [(entrant.strategy, repr(entrant.values), entrant.spec, entrant.name) for entrant in entrants]
    if any(points):
        return [(keys[entrant], own_points) for entrant, own_points in zip(line_up, points, strict=True)]
    return keys


def placings_of(
    line_up: Seats, seating: str, entrants: Sequence[Entrant], points: Sequence[int], teams: bool
) -> list[Seats]:
    """For each game that a line-up plays on a deal, the seat of each position."""
    # Positions with the same tag can swap seats without changing the game.
    tags = line_up
    if any(points):  # points move with their players, so an entrant's positions can differ by them
        with_points = list(zip(line_up, points, strict=True))
        tags = tuple(with_points.index(player) for player in with_points)
    if seating == "all":
        orders = all_orders(tags)
    elif _needs_more_than_rotations(line_up, seating, entrants, teams):
        orders = fair_orders(tags, teams, _sorting_keys(line_up, entrants, points))
    else:
        orders = rotations(tags)
    return [seats_at(tags, order) for order in orders]
