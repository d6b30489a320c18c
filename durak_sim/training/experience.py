"""What a network learns from: its choices in some games, each with its features and with how well it turned out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from durak_sim.native.jit import entry
from durak_sim.native.structs import Integers
from durak_sim.networks.features import MOVE_SIZE, POSITION_SIZE, SUIT_SIZE
from durak_sim.networks.network import MOST_OPTIONS
from durak_sim.training.truth import TRUTH_SIZE, TRUTH_SUIT_SIZE

Floats32 = NDArray[np.float32]

SUITS = 4
FIRST_ROOM = 1 << 14  # choices. The room doubles whenever it runs out
ROOM_FOR_MOVES = 8  # rows of moves for each row of choices

# The columns of `Experience.facts`.
GAME = 0  # its number among the games that were played together
SIDE = 1  # the first seat of the side that chose
OPTIONS = 2  # how many of its moves are noted
MADE = 3  # which of those was made
FACT_COLUMNS = 4

# The items of `Notes.used`.
CHOICE_ROWS = 0
MOVE_ROWS = 1


class Experience(NamedTuple):
    """A row for each choice that is noted; `moves` and `suits` have one for each of its likely moves."""

    cards: Floats32
    position: Floats32
    true_cards: Floats32  # these two are for the critic alone
    truth: Floats32
    facts: Integers
    moves: Floats32
    suits: Integers

    @classmethod
    def with_room_for(cls, choices: int) -> "Experience":
        moves = ROOM_FOR_MOVES * choices
        return cls(
            cards=np.empty((choices, SUITS, SUIT_SIZE), np.float32),
            position=np.empty((choices, POSITION_SIZE), np.float32),
            true_cards=np.empty((choices, SUITS, TRUTH_SUIT_SIZE), np.float32),
            truth=np.empty((choices, TRUTH_SIZE), np.float32),
            facts=np.empty((choices, FACT_COLUMNS), np.int64),
            moves=np.empty((moves, MOVE_SIZE), np.float32),
            suits=np.empty(moves, np.int64),
        )


class Notes:
    """Room for the choices of one range of games, which is used again for the next."""

    def __init__(self) -> None:
        self.choices = Experience.with_room_for(FIRST_ROOM)
        self.used = np.zeros(2, np.int64)  # an array, so that compiled code can raise the counts

    def clear(self) -> None:
        self.used[:] = 0

    def make_room(self, more_choices: int) -> None:
        choice_rows = self.used[CHOICE_ROWS] + more_choices
        move_rows = self.used[MOVE_ROWS] + more_choices * MOST_OPTIONS
        while choice_rows > len(self.choices.facts) or move_rows > len(self.choices.suits):
            arrays: list[Any] = list(self.choices)
            self.choices = Experience._make(np.concatenate([array, array]) for array in arrays)

    def noted(self) -> Experience:
        """A copy of the choices that have been noted."""
        choices = self.choices
        choice_rows = self.used[CHOICE_ROWS]
        move_rows = self.used[MOVE_ROWS]
        return Experience(
            cards=choices.cards[:choice_rows].copy(),
            position=choices.position[:choice_rows].copy(),
            true_cards=choices.true_cards[:choice_rows].copy(),
            truth=choices.truth[:choice_rows].copy(),
            facts=choices.facts[:choice_rows].copy(),
            moves=choices.moves[:move_rows].copy(),
            suits=choices.suits[:move_rows].copy(),
        )


@entry
def advantages(facts: Integers, values: Floats32, results: Floats32, gae_lambda: float) -> Floats32:
    """How much better each choice turned out than the critic expected, along the choices of its side.

    It works back from the end of each game, where a side's value is its result.
    """
    later_value = results.copy()
    later_gain = np.zeros_like(results)
    gains = np.empty_like(values)
    for row in range(len(facts) - 1, -1, -1):
        game = facts[row, GAME]
        side = facts[row, SIDE]
        rise_in_value = later_value[game, side] - values[row]
        gains[row] = rise_in_value + gae_lambda * later_gain[game, side]
        later_value[game, side] = values[row]
        later_gain[game, side] = gains[row]
    return gains
