"""What a finished round is worth in its match. The further rounds are not played, but drawn from finishing orders.

Those orders have their round's first attacker as the first seat. A `spare` is a game whose points may be overwritten.
A seat's *chance* is its mean score in the match, times GRAIN. A *try* is one way to finish the match, and a `draw` is
the integer that picks a round's finishing order.

The *memo* is a hash table of the chances that have been worked out at one standing. An entry is one integer:

    bits 0 to 19    the chance
    bit 20          always set, so that an empty entry is told apart
    bits 21 to 23   the seat whose chance it is
    from bit 24     the finishing order of the round, from seat 0 on

The bits from 20 on are the entry's *name*.
"""

from durak_sim.game.deal import SEAT_LEADS
from durak_sim.game.match import FRESH, add_penalties, match_is_over, turn_after_fool
from durak_sim.game.scoring import match_result
from durak_sim.game.state import HISTORY_START, GameState, game_in
from durak_sim.judge.orders import end_in_order, order_from_seat_0
from durak_sim.native.intrinsics import keep_alive, mix
from durak_sim.native.jit import entry, inline, outlined
from durak_sim.native.structs import Integers

GRAIN = 10_000  # a chance is a mean score times this, since tallies are integers
MOST_PLAYERS_FOR_MEMO = 4  # more players have too many finishing orders to remember each one's worth
TRIES_WITHOUT_MEMO = 8  # few, since they are drawn anew for every playout
MEMO_SIZE = 1 << 10  # entries
NO_KEY = 0  # the key for tries that are not drawn at random

_CHANCE_BITS = 20
_CHANCE_MASK = (1 << _CHANCE_BITS) - 1
# The layout within a name.
_IN_USE = 1
_SEAT_SHIFT = 1
_ORDER_SHIFT = 4


@inline
def _match_score(game: GameState, seat: int) -> int:
    score, _ = match_result(game, seat)
    return score


@inline
def _add_round(spare: GameState, order: int, first_seat: int) -> None:
    """Adds the penalty points of a round that ends in this order."""
    end_in_order(spare, order, first_seat)
    add_penalties(spare)


@inline
def _next_first_attacker(spare: GameState, orders: Integers, draw: int) -> int:
    """The seat that leads the next round.

    Where the cards would decide, `draw // len(orders)` picks the seat. The remainder of that division picks the order.
    """
    if spare.rules.next_lead != FRESH and spare.fools:
        return turn_after_fool(spare)
    if spare.rules.first == SEAT_LEADS:
        return 0
    return draw // len(orders) % spare.rules.players


@inline
def _finish_match(spare: GameState, orders: Integers, rounds_over: int, draw: int, attempt: int) -> None:
    """Adds rounds until the match is over. `draw` picks the first round, and each later draw follows from it."""
    while not match_is_over(spare, rounds_over):
        first_attacker = _next_first_attacker(spare, orders, draw)
        _add_round(spare, orders[draw % len(orders)], first_attacker)
        rounds_over += 1
        draw = mix(draw, attempt)


@inline
def _rounded_quotient(dividend: int, divisor: int) -> int:
    return (2 * dividend + divisor) // (2 * divisor)


@outlined
def _mean_chance(game: GameState, spare: GameState, orders: Integers, seat: int, tries: int, key: int) -> int:
    """The seat's mean score over `tries` ways to finish the match, times GRAIN.

    With NO_KEY, the tries go through every order and every lead for the next round in turn.
    """
    this_order = order_from_seat_0(game)
    rounds_over = game.rounds_over + 1
    total = 0
    for attempt in range(tries):
        for other in range(game.rules.players):
            spare.points[other] = game.points[other]
        _add_round(spare, this_order, 0)
        if match_is_over(spare, rounds_over):
            return _match_score(spare, seat) * GRAIN
        draw = attempt if key == NO_KEY else mix(key, attempt)
        _finish_match(spare, orders, rounds_over, draw, attempt)
        total += _match_score(spare, seat)
    return _rounded_quotient(total * GRAIN, tries)


@inline
def _chance_over_all_orders(game: GameState, spare: GameState, orders: Integers, seat: int) -> int:
    """The chance from one try for every order and every lead of the next round."""
    tries = len(orders) * game.rules.players
    return _mean_chance(game, spare, orders, seat, tries, NO_KEY)


@inline
def _name_in_memo(game: GameState, seat: int) -> int:
    return (order_from_seat_0(game) << _ORDER_SHIFT) | (seat << _SEAT_SHIFT) | _IN_USE


@inline
def _remembered_chance(game: GameState, spare: GameState, orders: Integers, memo: Integers, seat: int) -> int:
    """The chance from the memo, to which it is added if it is not there.

    Threads may share the memo, since an entry is one integer, and a name always has the same chance.
    """
    name = _name_in_memo(game, seat)
    slot = mix(name, 0) % MEMO_SIZE
    stored = memo[slot]
    if stored >> _CHANCE_BITS != name:
        chance = _chance_over_all_orders(game, spare, orders, seat)
        stored = (name << _CHANCE_BITS) | chance
        memo[slot] = stored
    return stored & _CHANCE_MASK


@inline
def match_chance(game: GameState, spare: GameState, orders: Integers, memo: Integers, seat: int, key: int) -> int:
    """The seat's chance in the match after a playout. At a large table it comes from random tries, seeded by `key`."""
    if game.rules.players > MOST_PLAYERS_FOR_MEMO:
        odd_key = key | 1  # so that it is never NO_KEY
        return _mean_chance(game, spare, orders, seat, TRIES_WITHOUT_MEMO, odd_key)
    return _remembered_chance(game, spare, orders, memo, seat)


@entry
def chance_after(game_array: Integers, orders: Integers, seat: int) -> int:
    """The seat's chance in the match after a round whose places and fools are set."""
    game = game_in(game_array, 0)
    spare = game_array[:HISTORY_START].copy()
    chance = _chance_over_all_orders(game, game_in(spare, 0), orders, seat)
    keep_alive(spare)
    return chance
