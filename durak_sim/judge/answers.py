"""The policy's answers so far. Playouts meet: on many guesses a player has the same hand, and has seen the same moves.

They are kept only for `master2`, which is slow, and whose answer follows from its View without any noise. A *course* is
a hash of a position and of the moves since. The table is a hash table, which threads may share, since an entry is one
integer: a hash of the question, with the answer in its lowest bits.
"""

from functools import cache

import numpy as np

from durak_sim.common.files import digest
from durak_sim.engine.engine_job import Seating, decide
from durak_sim.game.cardsets import ALL
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Move
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import low_bit, mix
from durak_sim.native.jit import inline
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN

USUAL_POLICY = "master2"
TABLE_SIZE = 1 << 19
HEX_DIGITS_OF_A_COURSE = 15

# An answer has the number of its card's bit, or NO_CARD, and then these two flags.
NO_CARD = 63
TRANSFERS = 1 << 6
SHOWS = 1 << 7
ANSWER_MASK = (1 << 8) - 1


def is_the_usual(policy: Entrant) -> bool:
    return policy.source.origin == BUILT_IN and policy.strategy == USUAL_POLICY


@cache
def _table() -> Integers:
    return np.zeros(TABLE_SIZE, np.int64)


def table_for(policy: Entrant) -> Integers:
    """It is empty for a policy whose answers are not kept."""
    return _table() if is_the_usual(policy) else np.zeros(0, np.int64)


def course_at(position: Integers) -> int:
    return int(digest(position.tobytes())[:HEX_DIGITS_OF_A_COURSE], 16)


@inline
def course_after(course: int, seat: int, move: Move) -> int:
    return mix(mix(course, seat), move)


@inline
def _as_answer(move: Move) -> int:
    card = low_bit(move & ALL) if move else NO_CARD
    return card | (TRANSFERS if move & TRANSFER else 0) | (SHOWS if move & SHOW else 0)


@inline
def _as_move(answer: int) -> Move:
    card = answer & NO_CARD
    if card == NO_CARD:
        return PASS
    return (1 << card) | (TRANSFER if answer & TRANSFERS else 0) | (SHOW if answer & SHOWS else 0)


@inline
def ask_policy(game: GameState, seating: Seating, course: int, table: Integers) -> Move:
    """The policy's move. With the course, the hand and the discards, the player's View is fixed."""
    if not len(table):
        return decide(game, seating)
    question = mix(course_after(course, game.seat, game.hands[game.seat]), game.discards)
    slot = mix(question, 0) % TABLE_SIZE
    stored = table[slot]
    if stored & ~ANSWER_MASK == question & ~ANSWER_MASK:
        return _as_move(stored & ANSWER_MASK)
    move = decide(game, seating)
    table[slot] = (question & ~ANSWER_MASK) | _as_answer(move)
    return move
