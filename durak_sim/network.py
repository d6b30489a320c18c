"""The network of `master` and of the players that `train` writes. It works in compiled code and in Python."""

from durak_sim.networks.network import best_move, worths
from durak_sim.networks.weights import load_weights

__all__ = ["best_move", "load_weights", "worths"]
