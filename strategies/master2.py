"""Wider networks than master's give each legal move a worth. The scripts in experiments/master trained them."""

from pathlib import Path

import numpy as np

from durak_sim import View, strategy
from durak_sim.network import best_move, load_weights
from durak_sim.networks.endings import NO_ENDING, best_in_ending

FOR_TWO, FOR_TEAMS, FOR_CROWDS = load_weights(Path(__file__).with_suffix(".npy"))
FOR_ENDINGS = np.load(Path(__file__).with_name("master2_endings.npy")).astype(np.float32)
FOR_ENDINGS.flags.writeable = False


@strategy
def master2(view: View) -> int:
    """The strongest player that does not look ahead. It has larger neural networks than master.

    It is stronger than master, and a little under half as fast.
    """
    move = best_in_ending(view, FOR_ENDINGS)
    if move != NO_ENDING:
        return move
    weights = FOR_TWO if view.players == 2 else FOR_TEAMS if view.rules.teams else FOR_CROWDS
    return best_move(view, weights, view.in_match)
