"""One game as a PettingZoo AEC environment, with the observations and actions of Env."""

import copy
import secrets
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.common.values import MAX_SEED, named_choice, named_whole
from durak_sim.environments.game import Game
from durak_sim.environments.open_job import open_job
from durak_sim.game.state import LEAD, OVER, GameState
from durak_sim.players.specs import Spec
from durak_sim.rules import RulesLike, make_rules
from durak_sim.views.flat import flat_view_of
from durak_sim.views.observation import (
    ACTIONS,
    LARGEST_NUMBER,
    as_actions,
    illegal,
    moves_for,
    observation_size,
    observe,
)

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError('this needs PettingZoo. In the checkout, run: pip install ".[pettingzoo]"') from error


def _agent_at(seat: int) -> str:
    return f"player_{seat}"


def _observation_space(players: int) -> Any:
    size = observation_size(players)
    return spaces.Dict(
        observation=spaces.Box(0, LARGEST_NUMBER, (size,), np.float32),
        action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
    )


def _clear_last_bout(state: GameState) -> None:
    """Makes a finished round look like the start of a bout, so that it can be observed."""
    state.phase = LEAD
    state.table = 0
    state.defences = 0
    state.settled = 0
    state.to_beat = 0


class Durak(AECEnv):
    metadata: ClassVar[dict[str, Any]] = {
        "name": "durak_v1",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: RulesLike, render_mode: str | None, players: Mapping[int, Spec]) -> None:
        super().__init__()
        self._rules = make_rules(rules)
        self._number = 0  # of the game in play, or 0 before the first
        if render_mode:
            render_mode = named_choice(render_mode, self.metadata["render_modes"], "render_mode")
        self.render_mode = render_mode
        self._entrants = open_job(self._rules, 0, players).entrants
        self._seats = {_agent_at(seat): seat for seat, entrant in enumerate(self._entrants) if not entrant.loaded}
        self.possible_agents = list(self._seats)
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space(self._rules.players) for agent in self.possible_agents}

    def __copy__(self) -> "Durak":
        return copy.deepcopy(self)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals the first game of `seed`. Without one it deals the next game, of a random seed at first."""
        if seed is not None:
            self._seed = named_whole("seed", seed, 0, MAX_SEED)
            self._number = 0
        elif self._number == 0:
            self._seed = secrets.randbelow(MAX_SEED)
        self._deal_next_game()
        while self._game.over:  # a game in which no agent is asked is skipped
            self._deal_next_game()

        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self.agent_selection = _agent_at(self._game.turn.seat)

    def _deal_next_game(self) -> None:
        self._number += 1
        self._game = Game(self._rules, self._seed, self._number)
        self._let_the_others_play()

    def _let_the_others_play(self) -> None:
        """Plays the compiled seats until an agent is asked or the game is over."""
        game = self._game
        while not game.over:
            entrant = self._entrants[game._state.seat]
            if not entrant.loaded:
                return
            game.play(game._move_of(entrant))

    def observe(self, agent: str) -> dict[str, Any]:
        """What an agent sees. One who is not asked sees the table from their own seat, and has no legal action."""
        state = self._game._state.copy()
        seat = self._seats[agent]
        is_asked = state.phase != OVER and seat == state.seat
        if state.phase == OVER:
            _clear_last_bout(state)
        state.seat = seat
        observations, masks = observe(flat_view_of(state), self._rules.players)
        mask = masks[0] & is_asked
        return {"observation": observations[0], "action_mask": mask.astype(np.int8)}

    def step(self, action: Any) -> None:
        """Plays the action of the agent who is asked. The one reward, at the end, is 2 * score - 1."""
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self._game.play(self._move_for(action))
        self._let_the_others_play()
        if scores := self._game.scores:
            self.rewards = {agent: 2 * scores[seat] - 1 for agent, seat in self._seats.items()}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        else:
            self.agent_selection = _agent_at(self._game.turn.seat)
        if self.render_mode == "human":
            self.render()

    def _move_for(self, action: Any) -> Any:
        """The move that an action stands for, which must be legal."""
        flat_views = self._game._driver.flat_views
        actions = as_actions(np.reshape(action, -1), 1)
        _, masks = observe(flat_views, self._rules.players)
        if len(illegal(actions, masks)):
            raise InputError(f"action {action} is illegal in game {self._number:,}. {self._game}")
        return moves_for(actions, flat_views)[0]

    def render(self) -> str | None:
        if self.render_mode != "human":
            return str(self._game)
        print(self._game)
        return None

    def close(self) -> None:
        pass


class _InOrder(OrderEnforcingWrapper):
    def __copy__(self) -> "_InOrder":
        """A shallow copy would share the game."""
        return copy.deepcopy(self)

    def __str__(self) -> str:
        return str(self.env)


def env(rules: RulesLike = "teams", render_mode: str | None = None, players: Mapping[int, Spec] | None = None) -> Any:
    """A round of Durak as a PettingZoo environment. The agents are player_0, player_1 and so on, by their seats.

    `rules` are those of `run`. With `render_mode="ansi"`, `render()` gives the position as text.
    `players` gives seats to compiled strategies, as for `Env`, and those seats have no agents.

    >>> game = durak_sim.pettingzoo.env(rules="duel")
    >>> game.reset(seed=1)
    >>> game.agents
    ['player_0', 'player_1']
    """
    if not players:
        players = {}
    return _InOrder(Durak(rules, render_mode, players))
