"""Seat 0 against compiled players, as Gymnasium's environment and vector environment. Both stand on Env."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.common.values import BUILT_IN_PREFIX, MAX_SEED, listed, word
from durak_sim.environments.env import NOT_UNDER_WAY, Env, State
from durak_sim.players.specs import Spec
from durak_sim.rules import RulesLike, make_rules
from durak_sim.views.observation import ACTIONS, LARGEST_NUMBER, PASS_ACTION, Masks, Observations, as_actions, illegal
from durak_sim.views.view import snapshot

try:
    import gymnasium
    from gymnasium.envs.registration import EnvSpec
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError('this needs Gymnasium. In the checkout, run: pip install ".[gymnasium]"') from error

Against = Spec | Sequence[Spec]
USUAL_OPPONENT = f"{BUILT_IN_PREFIX}champion"


class VectorSeat(gymnasium.vector.VectorEnv):
    """A game that has ended shows zeros, and its row ignores the next action, which brings the next deal."""

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}

    def __init__(self, games: int, rules: RulesLike, against: Against, unit: str) -> None:
        table = make_rules(rules)
        others = listed(against)
        if not 0 < len(others) < table.players:
            raise InputError(f"against must name 1 to {table.players - 1} players, not {len(others)}.")
        players = {seat: others[(seat - 1) % len(others)] for seat in range(1, table.players)}
        self._env = Env(table, games, 0, players, unit)
        self.num_envs = self._env.games
        self._has_dealt = False
        self._ended: Masks = np.zeros(self.num_envs, np.bool_)
        self.single_observation_space = gymnasium.spaces.Box(0, LARGEST_NUMBER, (self._env.features,), np.float32)
        self.single_action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def __copy__(self) -> "VectorSeat":
        return copy.deepcopy(self)

    def _rows_to_reset(self, options: Any) -> Masks:
        rows = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if rows.dtype != np.bool_ or rows.shape != (self.num_envs,) or not rows.any():
            raise InputError(f"reset_mask must be {self.num_envs} booleans, of which at least one is true.")
        return rows

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Observations, dict[str, Any]]:
        """Starts the deals of `seed`, or of a list with one for each game. Without one a game goes on to its next deal.

        With the option `reset_mask`, only those games do.
        """
        rows = self._rows_to_reset(options)
        is_list = np.ndim(seed) > 0
        seeds = np.array(seed if is_list else [seed] * self.num_envs, object)
        if len(seeds) != self.num_envs:
            raise InputError(f"a list of seeds must have one for each of the {self.num_envs} games, not {len(seeds)}.")
        super().reset(seed=None if is_list else seed)
        is_new = not self._has_dealt
        if is_new:
            self._env._reseed(self.np_random.integers(MAX_SEED) if is_list or seed is None else seed)
            self._env.reset()
            self._has_dealt = True
        seeded = rows & np.array([one is not None for one in seeds])
        # The games share one seed's deals, but a seed from a list starts with its first, as in a single environment.
        self._env._restart(seeded, seeds[seeded], np.flatnonzero(seeded) * (not is_list))
        given_up = rows & ~(seeded | self._ended | is_new)
        state = self._env._step_some(np.zeros(self.num_envs, np.int64), ~given_up, given_up)
        self._ended = self._ended & ~rows
        return self._observed(state), self._infos(rows)

    def _observed(self, state: State) -> Observations:
        self._mask = state.mask
        state.observation[self._ended] = 0
        self._mask[self._ended] = np.arange(ACTIONS) == PASS_ACTION
        return state.observation

    def step(self, actions: Any) -> tuple[Observations, Any, Masks, Masks, dict[str, Any]]:
        mask = self.action_masks()
        try:
            actions = as_actions(actions, self.num_envs)
        except InputError as error:
            raise InputError(f"{error}.") from None
        forfeited = np.zeros(self.num_envs, np.bool_)
        forfeited[illegal(actions, mask)] = True
        forfeited &= ~self._ended
        state = self._env._step_some(actions, self._ended, forfeited)
        self._ended = state.done | forfeited
        rewards = np.where(forfeited, -1.0, np.where(state.done, 2.0 * state.scores[:, 0] - 1, 0.0))
        observations = self._observed(state)
        infos = self._infos(np.ones(self.num_envs, np.bool_), illegal=forfeited)
        return observations, rewards, self._ended.copy(), np.zeros_like(forfeited), infos

    def _infos(self, rows: Masks, **more: Masks) -> dict[str, Any]:
        infos = {"action_mask": self._mask.astype(np.int8)} | more
        return infos | {f"_{name}": rows.copy() for name in infos}

    def action_masks(self) -> Masks:
        """The legal actions of each game, as a mask."""
        if not self._has_dealt:
            raise gymnasium.error.ResetNeeded(NOT_UNDER_WAY)
        return self._mask.copy()


class Seat(gymnasium.Env):
    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["ansi"], "render_fps": 1}

    def __init__(self, rules: RulesLike, against: Against, unit: str, render_mode: str | None = None) -> None:
        self._one = VectorSeat(1, rules, against, unit)
        self.observation_space, self.action_space = self._one.single_observation_space, self._one.single_action_space
        self.render_mode = render_mode and word(render_mode, self.metadata["render_modes"], "render_mode")
        given = {"rules": rules, "against": against, "unit": unit, "render_mode": render_mode}
        self.spec = EnvSpec("durak_sim/Durak-v1", entry_point=f"{__name__}:Seat", kwargs=given)

    def __copy__(self) -> "Seat":
        return copy.deepcopy(self)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        observations, infos = self._one.reset(seed=seed)
        return observations[0], {"action_mask": infos["action_mask"][0]}

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if self._one._has_dealt and self._one._ended[0]:
            raise gymnasium.error.ResetNeeded("the game is over. Call reset() for the next.")
        observations, rewards, ended, _, infos = self._one.step(np.reshape(action, -1))
        info = {"action_mask": infos["action_mask"][0], "illegal": bool(infos["illegal"][0])}
        return observations[0], float(rewards[0]), bool(ended[0]), False, info

    def action_masks(self) -> Masks:
        """The legal actions, as a mask."""
        return self._one.action_masks()[0]

    def render(self) -> str | None:
        if not (self.render_mode and (driver := self._one._env._driver)):
            return None
        return "The game is over." if self._one._ended[0] else str(snapshot(driver.state(0)))


def env(
    rules: RulesLike = "teams", against: Against = USUAL_OPPONENT, unit: str = "round", render_mode: str | None = None
) -> Seat:
    """A Gymnasium environment in which you are seat 0. `against` are compiled players, who fill the others in turn.

    `rules` and `unit` are those of `Env`. The one reward, at the end, is 2 * score - 1. An action that the mask forbids
    loses the game at once. With `render_mode="ansi"`, `render()` gives the position as text.

    >>> game = durak_sim.gymnasium.env(rules="duel", against="lowest")
    >>> observation, info = game.reset(seed=1)
    >>> observation, reward, ended, _, info = game.step(game.action_masks().argmax())
    """
    return Seat(rules, against, unit, render_mode)


def vector_env(
    games: int, rules: RulesLike = "teams", against: Against = USUAL_OPPONENT, unit: str = "round"
) -> VectorSeat:
    """So many `games` at once, as a Gymnasium vector environment. `rules`, `against` and `unit` are as for `env`.

    >>> games = durak_sim.gymnasium.vector_env(256, rules="duel", against="lowest")
    >>> observations, infos = games.reset(seed=1)
    >>> games.step(games.action_masks().argmax(axis=1))[1].shape
    (256,)
    """
    return VectorSeat(games, rules, against, unit)
