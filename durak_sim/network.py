"""The network of `master` and of the players that `train` writes. It works in compiled code and in Python."""

from durak_sim.learn.network import best_move, load_weights, worths

__all__ = ["best_move", "load_weights", "worths"]
