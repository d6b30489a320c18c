"""What a finished round is worth in its match. The further rounds are not played, but drawn from finishing orders.

Those orders have their round's first attacker as the first seat. They are split into PARTS, each of which gives its own
result. The mean of those is the estimate, and how much they differ shows its error.

A seat's *chance* is its mean score in the match, times GRAIN. A *try* is one way to finish the match. A `spare` is a
game whose points may be overwritten. The *memo* has one seat's chances at one standing of a match, by order and part,
each plus 1, so that 0 stands for one that has not been worked out.
"""

from functools import lru_cache

import numpy as np

from durak_sim.game.deal import SEAT_LEADS
from durak_sim.game.match import FRESH, add_penalties, match_is_over, turn_after_fool
from durak_sim.game.scoring import match_result
from durak_sim.game.state import HISTORY_START, GameState, game_in
from durak_sim.judge.orders import end_in_order, order_from_seat_0
from durak_sim.native.intrinsics import keep_alive, mix
from durak_sim.native.jit import entry, inline, outlined
from durak_sim.native.structs import Integers

GRAIN = 10_000  # a chance is a mean score times this, since tallies are integers
PARTS = 20
PART_SIZE = 101  # orders. It is a prime, so that steps of any one length go through all of them
ORDER_ROUNDS = PARTS * PART_SIZE
MOST_PLAYERS_FOR_MEMO = 4  # more players have too many finishing orders to remember each one's worth
_BITS_IN_MEMO = 3  # for each seat: its place, and whether it is a fool
MEMO_SIZE = PARTS << (_BITS_IN_MEMO * MOST_PLAYERS_FOR_MEMO)
MOST_MEMOS = 64  # that are kept


@lru_cache(maxsize=MOST_MEMOS)
def _memo(standing: tuple[bytes, bytes, bytes, int, int]) -> Integers:
    return np.zeros(MEMO_SIZE, np.int64)


def memo_for(game: GameState, seat: int, orders: Integers) -> Integers:
    """The memo that all who work out this seat's chances at this standing of the match share."""
    return _memo((game.rules.array.tobytes(), orders.tobytes(), game.points.tobytes(), game.rounds_over, seat))


@inline
def _add_round(spare: GameState, order: int, first_seat: int) -> None:
    """Adds the penalty points of a round that ends in this order."""
    end_in_order(spare, order, first_seat)
    add_penalties(spare)


@inline
def _next_first_attacker(spare: GameState, draw: int) -> int:
    """The seat that leads the next round. Where the cards would decide, the draw does."""
    if spare.rules.next_lead != FRESH and spare.fools:
        return turn_after_fool(spare)
    if spare.rules.first == SEAT_LEADS:
        return 0
    return draw % spare.rules.players


@inline
def _try(game: GameState, spare: GameState, orders: Integers, part: int, seat: int, number: int) -> int:
    """The seat's score in one way to finish the match. Tries that follow one another go through every next round.

    A try takes its rounds in steps through its part, so it has no order twice, which would make it too one-sided.
    """
    for other in range(game.rules.players):
        spare.points[other] = game.points[other]
    _add_round(spare, order_from_seat_0(game), 0)
    rounds_over = game.rounds_over + 1
    place = number % PART_SIZE
    step = 1 + mix(number, part) % (PART_SIZE - 1)
    draw = number // PART_SIZE
    while not match_is_over(spare, rounds_over):
        _add_round(spare, orders[part * PART_SIZE + place], _next_first_attacker(spare, draw))
        rounds_over += 1
        place = (place + step) % PART_SIZE
        draw = mix(step + number, PARTS * rounds_over + part)
    score, _ = match_result(spare, seat)
    return score


@inline
def rounded_quotient(dividend: int, divisor: int) -> int:
    return (2 * dividend + divisor) // (2 * divisor)


@inline
def _chance_over(
    game: GameState, spare: GameState, orders: Integers, part: int, seat: int, first_try: int, tries: int
) -> int:
    total = 0
    for number in range(first_try, first_try + tries):
        total += _try(game, spare, orders, part, seat, number)
    return rounded_quotient(total * GRAIN, tries)


@outlined
def chance_by_part(game: GameState, spare: GameState, orders: Integers, part: int, seat: int) -> int:
    """The seat's chance after a finished round, from one try for every order of a part and every lead."""
    return _chance_over(game, spare, orders, part, seat, 0, PART_SIZE * game.rules.players)


@inline
def _place_in_memo(game: GameState, part: int) -> int:
    order = game.fools
    for seat in range(game.rules.players):
        order = order * MOST_PLAYERS_FOR_MEMO + game.places[seat]
    return order * PARTS + part


@inline
def chance_after_playout(
    game: GameState, spare: GameState, orders: Integers, memo: Integers, part: int, seat: int, key: int, tries: int
) -> int:
    """Like `chance_by_part`. At a large table it is from only so many tries, which the key picks.

    Threads may share the memo, since an entry is one integer, and always gets the same value.
    """
    if game.rules.players > MOST_PLAYERS_FOR_MEMO:
        first_try = mix(key, part) >> 2
        return _chance_over(game, spare, orders, part, seat, first_try, tries)
    place = _place_in_memo(game, part)
    if not memo[place]:
        memo[place] = chance_by_part(game, spare, orders, part, seat) + 1
    return memo[place] - 1


@entry
def chances_after(game_array: Integers, orders: Integers, seat: int) -> Integers:
    """The seat's chance by each part, after a round whose places and fools are set."""
    spare = game_array[:HISTORY_START].copy()
    chances = np.zeros(PARTS, np.int64)
    for part in range(PARTS):
        chances[part] = chance_by_part(game_in(game_array, 0), game_in(spare, 0), orders, part, seat)
    keep_alive(spare)
    return chances
