"""One seat of Durak as a Gymnasium environment: `durak_sim.gymnasium.env(rules="duel")`. It needs that extra."""

from durak_sim.environments.one_seat import env, vector_env

__all__ = ["env", "vector_env"]
