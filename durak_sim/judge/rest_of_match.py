"""What a finished round is worth in its match. The further rounds are not played, but drawn from finishing orders.

An order is one integer: for each seat from the first attacker on, its place and whether it is a fool.
"""

from collections.abc import Sequence

from durak_sim.game.deal import SEAT_LEADS
from durak_sim.game.match import FRESH, add_penalties, match_is_over, turn_after_fool
from durak_sim.game.scoring import match_result
from durak_sim.game.seats import among, left_of, only
from durak_sim.game.state import HISTORY_START, GameState, game_in
from durak_sim.native.intrinsics import keep_alive, mix
from durak_sim.native.jit import entry, inline, outlined
from durak_sim.native.structs import Integers

GRAIN = 10_000  # a chance is a whole number of such parts of a score
FEW_PLAYERS, TRIES_AMONG_MANY = 4, 8  # more players have too many finishing orders to remember each one's worth
MEMO_SIZE = 1 << 10
_CHANCE_BITS = 20
_SEAT_BITS = 4
_FOOL = 8


def order_of(places: Sequence[int], fools: int, first: int) -> int:
    seats = [(first + steps) % len(places) for steps in range(len(places))]
    return sum((places[seat] | _FOOL * (fools >> seat & 1)) << _SEAT_BITS * at for at, seat in enumerate(seats))


@inline
def _end_as(game: GameState, order: int, first: int) -> None:
    game.fools = 0
    for steps in range(game.rules.players):
        seat = left_of(game, first, steps)
        own = order >> _SEAT_BITS * steps
        game.places[seat] = own & _FOOL - 1
        game.fools |= only(seat) if own & _FOOL else 0


@inline
def _ending_of(game: GameState) -> int:
    order = 0
    for seat in range(game.rules.players):
        order |= (game.places[seat] | _FOOL * among(game.fools, seat)) << _SEAT_BITS * seat
    return order


@outlined
def _chance(game: GameState, spare: GameState, orders: Integers, seat: int, tries: int, key: int) -> int:
    """The mean over so many tries. Without a `key`, they go through every order and every lead for the next round."""
    total = 0
    ending = _ending_of(game)
    for number in range(tries):
        for other in range(game.rules.players):
            spare.points[other] = game.points[other]
        _end_as(spare, ending, 0)
        add_penalties(spare)
        rounds = game.rounds_over + 1
        draw = mix(key, number) if key else number
        if match_is_over(spare, rounds):
            return match_result(spare, seat)[0] * GRAIN
        while not match_is_over(spare, rounds):
            first = 0 if game.rules.first == SEAT_LEADS else draw // len(orders) % game.rules.players
            if game.rules.next_lead != FRESH and spare.fools:
                first = turn_after_fool(spare)
            _end_as(spare, orders[draw % len(orders)], first)
            add_penalties(spare)
            rounds = rounds + 1
            draw = mix(draw, number)
        total += match_result(spare, seat)[0]
    return (2 * total * GRAIN + tries) // (2 * tries)


@inline
def match_chance(game: GameState, spare: GameState, orders: Integers, memo: Integers, seat: int, key: int) -> int:
    """Threads may share the `memo` of one score, since an entry is one integer and never differs."""
    if game.rules.players > FEW_PLAYERS:
        return _chance(game, spare, orders, seat, TRIES_AMONG_MANY, key | 1)
    name = _ending_of(game) << 4 | seat << 1 | 1
    known = memo[mix(name, 0) % MEMO_SIZE]
    if known >> _CHANCE_BITS != name:
        known = name << _CHANCE_BITS | _chance(game, spare, orders, seat, len(orders) * game.rules.players, 0)
        memo[mix(name, 0) % MEMO_SIZE] = known
    return known & (1 << _CHANCE_BITS) - 1


@entry
def chance_after(game_array: Integers, orders: Integers, seat: int) -> int:
    """The same for a round whose places and fools are set."""
    game = game_in(game_array, 0)
    spare = game_array[:HISTORY_START].copy()
    chance = _chance(game, game_in(spare, 0), orders, seat, len(orders) * game.rules.players, 0)
    keep_alive(spare)
    return chance
