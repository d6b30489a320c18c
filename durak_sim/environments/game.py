"""Game: one round, played move by move from Python."""

import copy
import json
import os
import pickle
import weakref
from functools import cached_property
from itertools import product
from typing import Any

import cloudpickle

from durak_sim.environments.open_job import open_driver, open_job, play_until_asked
from durak_sim.errors import InputError, StrategyError, quoted
from durak_sim.game.state import OVER, GameState
from durak_sim.notation import move_name
from durak_sim.players.agent import Agent, Fault, Resources
from durak_sim.players.entrant import Entrant
from durak_sim.players.specs import Spec, resolve
from durak_sim.plugins.scope import Scope
from durak_sim.plugins.strategy import Configured, Strategy
from durak_sim.records.writing import RecordWriter
from durak_sim.rules import RulesLike
from durak_sim.runner.driver import steps_in
from durak_sim.values import MAX_COUNT, named_whole
from durak_sim.views.turn import Told, Turn, move_in


class Game:
    """One round, in which you make every move.

    It has the cards of game `number` of a `run` with the same `rules` and `seed`, and one strategy in every seat.
    A copy or a pickle of it is independent, and goes on alike.

    >>> game = Game(rules="duel", seed=0, number=1)
    >>> while not game.over:
    ...     game.play(game.turn.moves[0] if game.turn.seat == 0 else game.ask("champion"))
    >>> sum(game.scores)
    1.0
    """

    def __init__(self, rules: RulesLike = "teams", seed: int = 0, number: int = 1) -> None:
        self._job, self._number = open_job(rules, seed, {}), named_whole("number", number, 1, MAX_COUNT)
        driver = self._driver = open_driver(self._job, 1, logging=True)
        driver.assign(0, 1)
        driver.control.first_deal = self._number - 1
        play_until_asked(driver)
        about = {"seed": self._job.seed, "game": self._number, "rules": self._job.rules.departures()}
        self._writer = RecordWriter(self._state, about)
        self._told: Told = {}
        self._entrants: dict[Any, Entrant] = {}  # by the spec that was asked
        self._agents: dict[Any, Agent] = {}  # these two go by an entrant's identity
        self._memories: dict[Any, Any] = {}

    @cached_property
    def _state(self) -> GameState:
        return self._driver.state(0)

    @cached_property
    def _resources(self) -> Resources:
        weakref.finalize(self, (resources := Resources()).close)
        return resources

    def _copied(self) -> dict[str, Any]:
        """Bots keep what they remember. A program cannot be copied, so the copy starts its own."""
        memories = self._memories | {identity: agent.memory for identity, agent in self._agents.items()}
        kept = {name: getattr(self, name) for name in ("_job", "_number", "_driver", "_writer", "_told")}
        return kept | {"_memories": memories, "_agents": {}}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        twin = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(self._copied(), memo), _entrants=dict(self._entrants))
        return twin

    def __copy__(self) -> "Game":
        return copy.deepcopy(self)

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps(self._copied())

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state), _entrants={})

    def __repr__(self) -> str:
        return f"A game that is over, with the scores {self.scores}." if self.over else repr(self.turn)

    @property
    def over(self) -> bool:
        return self._state.phase == OVER

    @property
    def turn(self) -> Turn:
        """What the seat that is asked knows, and its legal moves."""
        if self.over:
            raise InputError(f"game {self._number:,} is over, so nobody is asked for a move.")
        return self._driver.turn(0, dict(self._told))

    @property
    def scores(self) -> list[float] | None:
        """Each seat's, from 0 to 1, once the game is over."""
        return (self._driver.scores[0] / self._job.score_unit).tolist() if self.over else None

    def play(self, move: str) -> None:
        """Makes one of `turn.moves`. Anything else raises InputError, and changes nothing."""
        turn = self.turn
        if (legal := move_in(turn, move)) is None:
            raise InputError(f"{quoted(move)} is not a legal move in game {self._number:,}. {turn}")
        self._told[0, turn.seat], self._driver.moves[0] = (1, self._state.events + self._state.forgotten), legal
        play_until_asked(self._driver)
        if (scores := self.scores) and self._agents:
            for agent, (seat, score) in product(self._agents.values(), enumerate(scores)):
                agent.end(0, seat, score)
            self._resources.close()

    def ask(self, strategy: Spec) -> str:
        """The move that any kind of player would make now. It is not played."""
        turn, agent = self.turn, self._agent(self._entrant(strategy))
        try:
            with Scope():  # whatever the player puts in force ends with its move
                (move,) = agent.choose([0])
        except Fault as fault:
            raise StrategyError(f"{fault}\n{turn}") from None
        return move_name(int(move), turn.phase == "defend")

    def _entrant(self, spec: Spec) -> Entrant:
        key = (spec.strategy, repr(spec.values)) if isinstance(spec, Configured) else spec
        if not isinstance(key, str | tuple | Strategy | type | os.PathLike) or isinstance(spec, tuple):
            return resolve(spec)  # it says what is wrong
        if key not in self._entrants:
            self._entrants[key] = resolve(spec)
        return self._entrants[key]

    def _agent(self, entrant: Entrant) -> Agent:
        if (identity := (entrant.identity, entrant.player.home)) not in self._agents:
            agent = self._agents[identity] = entrant.player.agent(entrant, self._driver, self._resources, None)
            for seat in range(self._job.rules.players):
                agent.start(0, seat, self._number)
            agent.memory = self._memories.pop(identity, agent.memory)
        return self._agents[identity]

    def record(self) -> dict[str, Any]:
        """The game so far, as an object of the record format. `json.dumps` of it is a line for `replay`."""
        self._writer.add(steps_in(self._driver.take_log()))
        return json.loads(self._writer.line(self._state))
