"""Tools for a strategy that searches. They work alike in compiled code and in Python."""

from durak_sim.lookahead.solver import solvable, solve, solve_face_up
from durak_sim.lookahead.worlds import moves, play, rollout, sample, score, suggest, to_move

__all__ = ["moves", "play", "rollout", "sample", "score", "solvable", "solve", "solve_face_up", "suggest", "to_move"]
