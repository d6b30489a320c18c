"""Seat 0 against compiled players, as Gymnasium's environment and vector environment. Both stand on Env."""

import copy
from collections.abc import Sequence
from itertools import cycle
from typing import Any, ClassVar

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.common.values import BUILT_IN_PREFIX, MAX_SEED, listed, named_choice
from durak_sim.environments.env import NOT_UNDER_WAY, Env, State, read_actions
from durak_sim.players.specs import Spec
from durak_sim.rules import Rules, RulesLike, make_rules
from durak_sim.views.observation import ACTIONS, LARGEST_NUMBER, PASS_ACTION, Masks, Observations, illegal
from durak_sim.views.view import snapshot

try:
    import gymnasium
    from gymnasium.envs.registration import EnvSpec
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError('this needs Gymnasium. In the checkout, run: pip install ".[gymnasium]"') from error

Against = Spec | Sequence[Spec]
USUAL_OPPONENT = f"{BUILT_IN_PREFIX}champion"
YOUR_SEAT = 0
FORFEIT_REWARD = -1.0  # that of a lost game


def _opponents_by_seat(rules: Rules, against: Against) -> dict[int, Spec]:
    """The players of `against` fill the other seats in turn."""
    opponents = listed(against)
    if not 0 < len(opponents) < rules.players:
        raise InputError(f"against must name 1 to {rules.players - 1} players, not {len(opponents)}.")
    other_seats = range(1, rules.players)
    return dict(zip(other_seats, cycle(opponents), strict=False))


class VectorSeat(gymnasium.vector.VectorEnv):
    """A game that has ended shows zeros, and its row ignores the next action, which brings the next deal."""

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}

    def __init__(self, games: int, rules: RulesLike, against: Against, unit: str) -> None:
        table = make_rules(rules)
        self._env = Env(table, games, seed=0, players=_opponents_by_seat(table, against), unit=unit)
        self.num_envs = self._env.games
        self._has_dealt = False
        self._ended: Masks = np.zeros(self.num_envs, np.bool_)  # Env already has the next deal in these rows
        self.single_observation_space = gymnasium.spaces.Box(0, LARGEST_NUMBER, (self._env.features,), np.float32)
        self.single_action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def __copy__(self) -> "VectorSeat":
        return copy.deepcopy(self)

    def _rows_to_reset(self, options: Any) -> Masks:
        every_row = np.ones(self.num_envs, np.bool_)
        if not options:
            return every_row
        rows = np.asarray(options.get("reset_mask", every_row))
        if rows.dtype != np.bool_ or rows.shape != (self.num_envs,) or not rows.any():
            raise InputError(f"reset_mask must be {self.num_envs} booleans, of which at least one is true.")
        return rows

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Observations, dict[str, Any]]:
        """Starts the deals of `seed`, or of a list with one for each game. Without one a game goes on to its next deal.

        With the option `reset_mask`, only those games do.
        """
        rows = self._rows_to_reset(options)
        is_list = np.ndim(seed) > 0
        seeds = self._seed_of_each_row(seed, is_list)
        shared_seed = None if is_list else seed
        super().reset(seed=shared_seed)
        is_first_reset = not self._has_dealt
        if is_first_reset:
            self._deal_first_games(shared_seed)

        seeded = rows & np.array([row_seed is not None for row_seed in seeds])
        # The games share one seed's deals, but a seed from a list starts with its first, as in a single environment.
        deals = np.flatnonzero(seeded)
        if is_list:
            deals[:] = 0
        self._env._restart(seeded, seeds[seeded], deals)

        has_fresh_deal = seeded | self._ended | is_first_reset
        given_up = rows & ~has_fresh_deal
        no_actions = np.zeros(self.num_envs, np.int64)
        state = self._env._step_some(no_actions, waiting=~given_up, given_up=given_up)
        self._ended = self._ended & ~rows
        self._blank_ended_rows(state)
        self._mask = state.mask
        return state.observation, self._infos(rows)

    def _seed_of_each_row(self, seed: Any, is_list: bool) -> Any:
        """An array of objects, with a seed or None for each game."""
        given = seed if is_list else [seed] * self.num_envs
        seeds = np.array(given, object)
        if len(seeds) != self.num_envs:
            raise InputError(f"a list of seeds must have one for each of the {self.num_envs} games, not {len(seeds)}.")
        return seeds

    def _deal_first_games(self, seed: object) -> None:
        if seed is None:
            seed = self.np_random.integers(MAX_SEED)
        self._env._reseed(seed)
        self._env.reset()
        self._has_dealt = True

    def _blank_ended_rows(self, state: State) -> None:
        """Has the games that have ended show zeros, and allow only a pass."""
        state.observation[self._ended] = 0
        state.mask[self._ended] = np.arange(ACTIONS) == PASS_ACTION

    def step(self, actions: Any) -> tuple[Observations, Any, Masks, Masks, dict[str, Any]]:
        mask = self.action_masks()
        actions = read_actions(actions, self.num_envs)
        forfeited = np.zeros(self.num_envs, np.bool_)
        forfeited[illegal(actions, mask)] = True
        forfeited &= ~self._ended

        state = self._env._step_some(actions, waiting=self._ended, given_up=forfeited)
        self._ended = state.done | forfeited
        self._blank_ended_rows(state)
        self._mask = state.mask

        final_rewards = 2.0 * state.scores[:, YOUR_SEAT] - 1
        rewards = np.where(state.done, final_rewards, 0.0)
        rewards = np.where(forfeited, FORFEIT_REWARD, rewards)
        truncated = np.zeros_like(forfeited)
        every_row = np.ones(self.num_envs, np.bool_)
        infos = self._infos(every_row, illegal=forfeited)
        return state.observation, rewards, self._ended.copy(), truncated, infos

    def _infos(self, rows: Masks, **more: Masks) -> dict[str, Any]:
        """The infos as Gymnasium wants them: beside each key, one with an underscore says which rows have it."""
        infos = {"action_mask": self._mask.astype(np.int8)} | more
        rows_that_have = {f"_{name}": rows.copy() for name in infos}
        return infos | rows_that_have

    def action_masks(self) -> Masks:
        """The legal actions of each game, as a mask."""
        if not self._has_dealt:
            raise gymnasium.error.ResetNeeded(NOT_UNDER_WAY)
        return self._mask.copy()


class Seat(gymnasium.Env):
    """One game, as the only row of a VectorSeat."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["ansi"], "render_fps": 1}

    def __init__(self, rules: RulesLike, against: Against, unit: str, render_mode: str | None = None) -> None:
        self._vector = VectorSeat(1, rules, against, unit)
        self.observation_space = self._vector.single_observation_space
        self.action_space = self._vector.single_action_space
        self.render_mode = render_mode
        if render_mode:
            self.render_mode = named_choice(render_mode, self.metadata["render_modes"], "render_mode")
        given = {"rules": rules, "against": against, "unit": unit, "render_mode": render_mode}
        self.spec = EnvSpec("durak_sim/Durak-v1", entry_point=f"{__name__}:Seat", kwargs=given)

    def __copy__(self) -> "Seat":
        return copy.deepcopy(self)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        observations, infos = self._vector.reset(seed=seed)
        return observations[0], {"action_mask": infos["action_mask"][0]}

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if self._vector._has_dealt and self._vector._ended[0]:
            raise gymnasium.error.ResetNeeded("the game is over. Call reset() for the next.")
        observations, rewards, ended, _, infos = self._vector.step(np.reshape(action, -1))
        info = {"action_mask": infos["action_mask"][0], "illegal": bool(infos["illegal"][0])}
        return observations[0], float(rewards[0]), bool(ended[0]), False, info

    def action_masks(self) -> Masks:
        """The legal actions, as a mask."""
        return self._vector.action_masks()[0]

    def render(self) -> str | None:
        driver = self._vector._env._driver
        if not self.render_mode or driver is None:
            return None
        if self._vector._ended[0]:
            return "The game is over."
        return str(snapshot(driver.state(0)))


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
