"""Game: one round, played move by move from Python."""

import copy
import json
import os
import pickle
import weakref
from functools import cached_property
from typing import Any

import cloudpickle

from durak_sim.environments.open_job import open_driver, open_job, play_until_asked
from durak_sim.errors import InputError, StrategyError, quoted
from durak_sim.game.moves import legal_moves
from durak_sim.game.state import OVER
from durak_sim.notation import Move, move_name
from durak_sim.players.entrant import PROGRAM, Entrant
from durak_sim.players.faults import blame, explain
from durak_sim.players.specs import Spec, resolve
from durak_sim.plugins.players import (
    BotSeat,
    Fault,
    ProgramSeat,
    ask_compiled,
    batch_actions,
    batch_of,
    end_message,
    start_message,
)
from durak_sim.plugins.processes import Processes
from durak_sim.plugins.strategy import Configured, Strategy
from durak_sim.records.writing import RecordWriter
from durak_sim.rules import RulesLike
from durak_sim.runner.driver import steps_in
from durak_sim.runner.watchdog import GameInPlay
from durak_sim.values import MAX_COUNT, named_whole
from durak_sim.views.observation import illegal, moves_for, observe
from durak_sim.views.turn import Turn, move_in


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
        self._writer = RecordWriter(self._scene.game, about)
        self._told = [0] * self._job.rules.players
        self._entrants: dict[Any, Entrant] = {}
        self._players: dict[Any, BotSeat | ProgramSeat] = {}

    @cached_property
    def _scene(self) -> GameInPlay:
        return self._driver.scene(0)

    @cached_property
    def _processes(self) -> Processes:
        weakref.finalize(self, (processes := Processes()).close)
        return processes

    def _copied_state(self) -> dict[str, Any]:
        """Bots keep what they remember. A program cannot be copied, so the copy starts its own and tells it all."""
        bots = {key: player for key, player in self._players.items() if isinstance(player, BotSeat)}
        kept = {name: getattr(self, name) for name in ("_job", "_number", "_driver", "_writer", "_told")}
        return kept | {"_players": bots}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        twin = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(self._copied_state(), memo), _entrants=dict(self._entrants))
        return twin

    def __copy__(self) -> "Game":
        return copy.deepcopy(self)

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps(self._copied_state())

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state), _entrants={})

    def __repr__(self) -> str:
        return f"A game that is over, with the scores {self.scores}." if self.over else repr(self.turn)

    @property
    def over(self) -> bool:
        return self._scene.game.phase == OVER

    @property
    def turn(self) -> Turn:
        """What the seat that is asked knows, and its legal moves."""
        if self.over:
            raise InputError(f"game {self._number:,} is over, so nobody is asked for a move.")
        return self._driver.turn(self._scene, 0, self._told[self._scene.game.seat])[0]

    @property
    def scores(self) -> list[float] | None:
        """Each seat's, from 0 to 1, once the game is over."""
        return (self._driver.scores[0] / self._job.score_unit).tolist() if self.over else None

    def play(self, move: str) -> None:
        """Makes one of `turn.moves`. Anything else raises InputError, and changes nothing."""
        turn, game = self.turn, self._scene.game
        if (legal := move_in(turn, move)) is None:
            raise InputError(f"{quoted(move)} is not a legal move in game {self._number:,}. {turn}")
        self._told[turn.seat], self._driver.moves[0] = game.events + game.forgotten, legal
        play_until_asked(self._driver)
        if scores := self.scores:
            for (_, seat), player in self._players.items():
                player.end(end_message(game, False, scores[seat]))
            self._processes.close()

    def ask(self, strategy: Spec) -> str:
        """The move that any kind of player would make now. It is not played."""
        turn = self.turn
        entrant = self._entrant(strategy)
        try:
            move = self._move_of(entrant, turn)
        except Fault as fault:
            raise StrategyError(f"{fault}\n{turn}") from None
        return move_name(move, turn.phase == "defend")

    def _entrant(self, spec: Spec) -> Entrant:
        key = (spec.strategy, repr(spec.values)) if isinstance(spec, Configured) else spec
        if not isinstance(key, str | tuple | Strategy | type | os.PathLike) or isinstance(spec, tuple):
            return resolve(spec)  # it says what is wrong
        if key not in self._entrants:
            self._entrants[key] = resolve(spec)
        return self._entrants[key]

    def _move_of(self, entrant: Entrant, turn: Turn) -> Move:
        code, game, key = entrant.playable, self._scene.game, entrant.identity
        if code.compiles:
            move = ask_compiled(entrant, game)
            if move not in legal_moves(game).values():
                raise StrategyError(explain(entrant, game, move))
            return move
        if code.batched:
            flat_views = self._driver.flat_views
            batch = batch_of(flat_views, self._job.rules.players)
            actions = batch_actions(entrant, lambda: code.bot.kind(**entrant.values), batch)
            if len(illegal(actions, observe(flat_views, self._job.rules.players)[1])):
                raise Fault(blame(entrant, f"chose action {actions[0]}, which its mask does not allow"))
            return int(moves_for(actions, flat_views)[0])
        if (key, turn.seat) not in self._players:
            start = start_message(self._number, turn.seat, self._job.rules.model_dump())
            is_program = code.origin == PROGRAM
            self._players[key, turn.seat] = (
                ProgramSeat(entrant, self._processes, start, None) if is_program else BotSeat(entrant)
            )
        player = self._players[key, turn.seat]
        player.entrant = entrant
        turn, player.told = self._driver.turn(self._scene, 0, player.told)
        return player.choose(turn)

    def record(self) -> dict[str, Any]:
        """The game so far, as an object of the record format. `json.dumps` of it is a line for `replay`."""
        self._writer.add(steps_in(self._driver.take_log()))
        return json.loads(self._writer.line(self._scene.game))
