"""Env: many games at once, as arrays."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from durak_sim.common.errors import InputError
from durak_sim.common.values import MAX_SEED, named_choice, named_whole
from durak_sim.engine.engine_job import EngineJob
from durak_sim.engine.pausable import GAME_OVER, TO_DEAL, WAIT
from durak_sim.environments.open_job import open_driver, open_job, play_until_asked
from durak_sim.game.deal import streams
from durak_sim.native.structs import Integers
from durak_sim.players.specs import Spec
from durak_sim.rules import RulesLike
from durak_sim.scheduler.driver import NO_LIMIT, Driver
from durak_sim.views.observation import (
    ACTIONS,
    VERSION,
    Masks,
    Observations,
    as_actions,
    batch_of,
    illegal,
    moves_for,
    observation_size,
)
from durak_sim.views.view import snapshot

MOST_GAMES = 1 << 17
NOT_UNDER_WAY = "no game is under way. Call reset() first."


class State(NamedTuple):
    """Each array has a row for each game, and is yours to keep."""

    seat: Integers  # who is asked
    observation: Observations
    mask: Masks  # the actions that are legal
    done: Masks  # whether a game has just ended; the row then shows the first decision of its next deal
    scores: NDArray[np.float32]  # for each seat, where `done`
    noise: Integers


def read_actions(actions: Any, games: int) -> Integers:
    """The caller's actions as an array with one for each game."""
    try:
        return as_actions(actions, games)
    except InputError as error:
        raise InputError(f"{error}.") from None


class Env:
    """Many games that are stepped together, for training a network.

    Args:
        rules: A preset, a TOML file or a dict, as for `run`.
        games: How many are played at once. Row i plays the deals i, i + games, i + 2 * games and so on.
        seed: Fixes the deals.
        players: The seats of compiled strategies. You play the others.
        unit: "round", or "match" if a game is a whole match.

    A copy or a pickle of it is independent, and goes on alike.

    >>> env = Env(rules="duel", games=1024, players={1: "champion"})
    >>> state = env.reset()
    >>> state = env.step(state.mask.argmax(axis=1))
    >>> state.mask.shape
    (1024, 106)
    """

    observation_version = VERSION
    actions = ACTIONS

    def __init__(
        self,
        rules: RulesLike = "teams",
        games: int = 1024,
        seed: int = 0,
        players: Mapping[int, Spec] | None = None,
        unit: str = "round",
    ) -> None:
        if not players:
            players = {}
        plays_matches = named_choice(unit, ("round", "match"), "unit") == "match"
        self._job = open_job(rules, seed, players, plays_matches)
        self.games = named_whole("games", games, 1, MOST_GAMES)
        self.features = observation_size(self._job.rules.players)
        self._driver: Driver | None = None  # it is None before the first reset, and after a step that has failed

    def __copy__(self) -> "Env":
        return copy.deepcopy(self)

    def reset(self) -> State:
        """Starts again from the first deals."""
        driver = open_driver(self._job, self.games)
        driver.assign(np.arange(self.games), NO_LIMIT)
        driver.control.stride = self.games
        play_until_asked(driver)
        driver.scores[:] = WAIT  # a game that has ended before the caller was asked is not reported
        return self._hand_over(driver)

    def step(self, actions: Any) -> State:
        """Takes an action for each game. If one is illegal, it raises InputError and nothing has changed."""
        driver = self._driver_under_way()
        actions = read_actions(actions, self.games)
        illegal_rows = illegal(actions, self._mask)
        if len(illegal_rows):
            raise self._illegal_action(driver, actions, int(illegal_rows[0]))
        return self._play(driver, moves_for(actions, driver.flat_views))

    def _driver_under_way(self) -> Driver:
        if self._driver is None:
            raise InputError(NOT_UNDER_WAY)
        return self._driver

    def _illegal_action(self, driver: Driver, actions: Integers, row: int) -> InputError:
        allowed = np.flatnonzero(self._mask[row]).tolist()
        position = snapshot(driver.in_play(row).game)
        return InputError(f"action {actions[row]} is illegal in game {row}, whose mask allows {allowed}. {position}")

    def _step_some(self, actions: Integers, waiting: Masks, given_up: Masks) -> State:
        """Steps without checking the actions.

        Games that are `waiting` stay as they are, and those `given_up` make way for their next deals.
        """
        driver = self._driver_under_way()
        driver.stages[given_up] = GAME_OVER
        actions_in_range = np.clip(actions, 0, ACTIONS - 1)
        moves = moves_for(actions_in_range, driver.flat_views)
        return self._play(driver, np.where(waiting, WAIT, moves))

    def _restart(self, rows: Masks, seeds: Sequence[int], deals: Integers) -> None:
        """Has these rows go on with these deals, each from a seed of its own."""
        driver = self._driver_under_way()
        for row, seed, deal in zip(np.flatnonzero(rows), seeds, deals.tolist(), strict=True):
            checked_seed = named_whole("seed", seed, 0, MAX_SEED)
            job = EngineJob(driver.jobs[row])
            job.card_stream, job.noise_stream = streams(checked_seed)
            job.played = deal
            job.rounds = 0
            job.stage = TO_DEAL

    def _reseed(self, seed: object) -> None:
        """Sets the seed of the next reset."""
        checked_seed = named_whole("seed", seed, 0, MAX_SEED)
        self._job = replace(self._job, seed=checked_seed)

    def _play(self, driver: Driver, moves: Integers) -> State:
        self._driver = None  # if playing fails or is interrupted, the games cannot be stepped again
        driver.moves[:] = moves
        play_until_asked(driver)
        return self._hand_over(driver)

    def _hand_over(self, driver: Driver) -> State:
        """Returns the State for the caller, and makes ready for the next step."""
        seat, observation, mask, noise = batch_of(driver.flat_views, self._job.rules.players)
        done = driver.scores[:, 0] != WAIT
        scores = np.maximum(driver.scores, 0) / self._job.score_unit  # WAIT is negative, and becomes 0
        driver.scores[:] = WAIT
        self._driver = driver
        self._mask = mask.copy()  # the caller may change the State's own
        return State(seat, observation, mask, done, scores.astype(np.float32), noise)
