"""A small network gives each legal move a worth. experiments/master/train.py trained it."""

from pathlib import Path

from durak_sim import View, strategy
from durak_sim.network import best_move, load_weights

FOR_TWO, FOR_MANY = load_weights(Path(__file__).with_suffix(".npy"))


@strategy
def master(view: View, for_points: bool = False) -> int:
    """Plays the move that a neural network rates highest. It counts cards, but does not look ahead.

    It plays for penalty points once somebody has any. `for_points` tells it that a match has begun.
    """
    return best_move(view, FOR_TWO if view.players == 2 else FOR_MANY, for_points)
