"""Durak as a PettingZoo environment: `durak_sim.pettingzoo.env(rules="duel")`. It needs the `pettingzoo` extra."""

from durak_sim.environments.aec import env

__all__ = ["env"]
