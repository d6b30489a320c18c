"""Counting single rounds by their finishing orders. A small table has few, so each is tallied once, with its count.

A game's *code* says how it ended, and a deal's *key* has the codes of its games. `orders` is a hash table, in which
each entry is a key with its count. A key whose slot is taken goes into a list behind the table.
"""

from typing import Any

from durak_sim.engine.engine_job import EngineJob, seating_in
from durak_sim.engine.sides import count_sides
from durak_sim.engine.tally import count_deal, count_game, count_length, count_measure, length_measure
from durak_sim.game.state import GameState
from durak_sim.native.bits import bit_field
from durak_sim.native.jit import inline

MOST_PLAYERS = 4  # so that a seat or a place fits SEAT_BITS
MOST_GAMES = 2  # of a deal, so that its key and its count fit one integer

# A code has the first attacker, the kind of ending, the set of fools, and each seat's place.
SEAT_BITS = 2
ENDING_BITS = 2
ENDING_AT = SEAT_BITS
FOOLS_AT = ENDING_AT + ENDING_BITS
PLACES_AT = FOOLS_AT + MOST_PLAYERS
CODE_BITS = PLACES_AT + SEAT_BITS * MOST_PLAYERS
SEAT_MASK = (1 << SEAT_BITS) - 1
ENDING_MASK = (1 << ENDING_BITS) - 1
FOOLS_MASK = (1 << MOST_PLAYERS) - 1
COUNT_BITS = 31  # the lowest of an entry

SLOT_BITS = 12
SLOTS = 1 << SLOT_BITS
LIST_LENGTH = SLOTS  # the place that holds the length of the list, which follows it
HASH_FACTOR = 0x61C88647  # from the golden ratio, which spreads similar keys well
HASH_AT = 24  # the middle bits of the product depend on most bits of the key


def orders_size(deals: int) -> int:
    return SLOTS + 1 + deals


@inline
def note_order(game: GameState, job: EngineJob, tally: Any, key: int) -> int:
    """Returns the deal's key with this game in it. Only the length, which no key has, is counted at once."""
    count_length(game, job, tally)
    code = job.first_attacker | (game.ending << ENDING_AT) | (game.fools << FOOLS_AT)
    for seat in range(game.rules.players):
        code |= game.places[seat] << (PLACES_AT + SEAT_BITS * seat)
    return (key << CODE_BITS) | code


@inline
def _end_as_in_code(game: GameState, job: EngineJob, code: int) -> None:
    """Sets the end of a game from the lowest bits of `code`. With `bit_field` here, the engine is 2% slower."""
    job.first_attacker = code & SEAT_MASK
    game.ending = (code >> ENDING_AT) & ENDING_MASK
    game.fools = (code >> FOOLS_AT) & FOOLS_MASK
    for seat in range(game.rules.players):
        game.places[seat] = (code >> (PLACES_AT + SEAT_BITS * seat)) & SEAT_MASK


@inline
def note_deal(job: EngineJob, tally: Any, orders: Any, key: int) -> None:
    """Counts one more deal with this key."""
    count_measure(job, tally, length_measure(job), 1)
    slot = bit_field(key * HASH_FACTOR, HASH_AT, SLOT_BITS)
    if orders[slot] >> COUNT_BITS != key:
        if orders[slot]:  # another key has it
            orders[LIST_LENGTH] += 1
            slot = LIST_LENGTH + orders[LIST_LENGTH]
        orders[slot] = key << COUNT_BITS
    orders[slot] += 1


@inline
def count_orders(game: GameState, job: EngineJob, seatings: Any, tally: Any, orders: Any) -> None:
    """Adds all the deals that were noted to the tally."""
    listed = orders[LIST_LENGTH]
    orders[LIST_LENGTH] = 0  # it is no entry
    for slot in range(SLOTS + 1 + listed):
        times = bit_field(orders[slot], 0, COUNT_BITS)
        if times:
            for index in range(job.games_per_deal):
                later_games = job.games_per_deal - 1 - index
                code = orders[slot] >> (COUNT_BITS + CODE_BITS * later_games)
                _end_as_in_code(game, job, code)
                count_game(game, job, seating_in(seatings, index), tally, times)
                count_sides(game, job, seating_in(seatings, index), tally, times)
            count_deal(job, tally, times)
