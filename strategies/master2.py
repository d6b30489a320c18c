"""A wider network than master's gives each legal move a worth. experiments/master/train.py trained it."""

from pathlib import Path

from durak_sim import View, strategy
from durak_sim.network import best_move, load_weights

FOR_TWO, FOR_TEAMS, FOR_CROWDS = load_weights(Path(__file__).with_suffix(".npy"))


@strategy
def master2(view: View) -> int:
    """Plays like master with a wider network, and for penalty points in a match.

    It is stronger than master in teams, and about half as fast.
    """
    weights = FOR_TWO if view.players == 2 else FOR_TEAMS if view.rules.teams else FOR_CROWDS
    return best_move(view, weights, view.in_match)
