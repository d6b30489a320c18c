"""Durak as a PettingZoo environment: `durak_sim.pettingzoo.env(rules="duel")`. It needs the `pettingzoo` extra."""

from durak_sim.learn.turn_taking import env

__all__ = ["env"]
