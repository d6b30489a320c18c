"""How a player went on after a move. A move is no mistake just because the policy would have followed it up badly.

A *situation* is a hash of what the player sees at a choice. A *follow-up* is a situation with the move to make there.
"""

import numpy as np

from durak_sim.game.notation import Move
from durak_sim.game.state import GameState, game_in
from durak_sim.native.intrinsics import mix
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers

FollowUp = tuple[int, Move]
NO_FOLLOW_UP = -1


@inline
def _situation(game: GameState) -> int:
    situation = mix(mix(game.bout, game.seat), game.phase)
    for cards in (game.hands[game.seat], game.table, game.discards, game.seen, game.legal, game.transfers):
        situation = mix(situation, cards)
    return situation


@entry
def situation_of(game_array: Integers) -> int:
    return _situation(game_in(game_array, 0))


def as_rows(follow_ups: tuple[FollowUp, ...]) -> Integers:
    return np.array(follow_ups, np.int64).reshape(-1, 2)


@inline
def follow_up_in(game: GameState, rows: Integers) -> Move:
    """The move that the rows have for this situation, or else NO_FOLLOW_UP."""
    if len(rows):
        situation = _situation(game)
        for row in range(len(rows)):
            if rows[row, 0] == situation:
                return rows[row, 1]
    return NO_FOLLOW_UP
