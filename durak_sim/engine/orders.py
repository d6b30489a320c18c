"""Counting single rounds by their finishing orders. A small table has few, so each is tallied once, with its count.

A deal's key has the code of each of its games. `orders` is a hash table of keys, each with its count in the same
integer. A key whose slot is taken goes into a list behind the table, which has its length before it.
"""

from typing import Any

from durak_sim.engine.engine_job import EngineJob, seating_in
from durak_sim.engine.sides import count_sides
from durak_sim.engine.tally import count_deal, count_game, count_length, count_measure, length_measure
from durak_sim.game.state import GameState
from durak_sim.native.jit import inline

MOST_PLAYERS, MOST_GAMES = 4, 2  # of a deal that has a key
SLOTS = 1 << 12
CODE_BITS = 16
COUNT_BITS = 31
_SCATTER = 0x61C88647


def orders_size(deals: int) -> int:
    return SLOTS + 1 + deals


@inline
def note_order(game: GameState, job: EngineJob, tally: Any, key: int) -> int:
    """Returns the deal's key with this game in it. Only the length, which no key has, is counted at once."""
    count_length(game, job, tally)
    code = job.first_attacker | game.ending << 2 | game.fools << 4
    for seat in range(game.rules.players):
        code |= game.places[seat] << 8 + 2 * seat
    return key << CODE_BITS | code


@inline
def _recall_order(game: GameState, job: EngineJob, code: int) -> None:
    job.first_attacker = code & 3
    game.ending = code >> 2 & 3
    game.fools = code >> 4 & 15
    for seat in range(game.rules.players):
        game.places[seat] = code >> 8 + 2 * seat & 3


@inline
def note_deal(job: EngineJob, tally: Any, orders: Any, key: int) -> None:
    count_measure(job, tally, length_measure(job), 1)
    slot = key * _SCATTER >> 24 & SLOTS - 1
    if orders[slot] >> COUNT_BITS != key:
        if orders[slot]:
            orders[SLOTS] += 1
            slot = SLOTS + orders[SLOTS]
        orders[slot] = key << COUNT_BITS
    orders[slot] += 1


@inline
def count_orders(game: GameState, job: EngineJob, seatings: Any, tally: Any, orders: Any) -> None:
    listed = orders[SLOTS]
    orders[SLOTS] = 0
    for slot in range(SLOTS + 1 + listed):
        times = orders[slot] & (1 << COUNT_BITS) - 1
        if times:
            for index in range(job.games_per_deal):
                _recall_order(game, job, orders[slot] >> COUNT_BITS + CODE_BITS * (job.games_per_deal - 1 - index))
                count_game(game, job, seating_in(seatings, index), tally, times)
                count_sides(game, job, seating_in(seatings, index), tally, times)
            count_deal(job, tally, times)
