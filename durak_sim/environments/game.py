"""Game: one round, played move by move from Python."""

import copy
import json
import os
import pickle
import weakref
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, Self

import cloudpickle

from durak_sim.common.errors import InputError, StrategyError, quoted
from durak_sim.common.values import MAX_COUNT, MAX_SEED, named, named_whole
from durak_sim.engine.pausable import IN_PLAY
from durak_sim.environments.open_job import open_driver, open_job, play_until_asked
from durak_sim.environments.starts import Origin, start_of
from durak_sim.game.match import LONGEST_MATCH, is_last_round, points_after, put_in_match
from durak_sim.game.notation import move_name
from durak_sim.game.state import LEAD, OVER, GameState
from durak_sim.native.intrinsics import mix
from durak_sim.players.agent import Agent, Fault, Resources
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.scope import Scope
from durak_sim.players.plugins.strategy import Configured, Strategy
from durak_sim.players.specs import Spec, resolve
from durak_sim.records.matches import round_at
from durak_sim.records.writing import RecordWriter
from durak_sim.rules import Rules, RulesLike, read_points
from durak_sim.scheduler.driver import steps_in
from durak_sim.scheduler.job import Job
from durak_sim.views.turn import Told, Turn, move_in

LOG_ROWS = 8  # few, so that a copy is quick


@lru_cache(maxsize=64)
def _job_under(rules: Rules) -> Job:
    return open_job(rules, 0, {})


class Game:
    """One round, in which you make every move.

    It has the cards of game `number` of a `run` with the same `rules` and `seed`, and one strategy in every seat.
    With `points`, it is a round of a match at that score. A match of a fixed length also needs its `round`.
    A copy or a pickle of it is independent, and goes on alike.

    >>> game = Game(rules="duel", seed=0, number=1)
    >>> while not game.over:
    ...     game.play(game.turn.moves[0] if game.turn.seat == 0 else game.ask("champion"))
    >>> sum(game.scores)
    1.0
    """

    def __init__(
        self,
        rules: RulesLike = "teams",
        seed: int = 0,
        number: int = 1,
        points: Sequence[int] | str | None = None,
        round: int | None = None,
    ) -> None:
        job = open_job(rules, seed, {})
        number = named_whole("number", number, 1, MAX_COUNT)
        if points is None and round is None:
            self._deal(job, number)
            return
        score = [0] * job.rules.players if points is None else named("points", read_points, points)
        given = round if round is None else named_whole("round", round, 1, LONGEST_MATCH)
        self._deal(job, number, score, round_at(job.rules, score, given))

    def _deal(self, job: Job, number: int, points: Sequence[int] | None = None, round: int = 1, fools: int = 0) -> None:
        self._open(job, number)
        if points is not None:
            put_in_match(self._state, job.rules, points, round)
            self._state.fools = fools
            self._driver.in_play(0).engine_job.rounds = round - 1
        play_until_asked(self._driver)
        self._start_record({"seed": job.seed, "game": number})

    def _another(self, points: Sequence[int], round: int, fools: int) -> Self:
        """Another round of the same match, after one with these fools."""
        game = object.__new__(type(self))
        game._deal(self._job, self._number, points, round, fools)
        return game

    @property
    def points(self) -> list[int] | None:
        """In a match, each seat's penalty points. They include this round's once it is over."""
        return points_after(self._state) if self._state.in_match else None

    def next_round(self) -> Self | None:
        """The round that follows this one in its match, or None if the match is over."""
        if not (self.over and self._state.in_match):
            raise InputError("only a finished round of a match has a next one. Give Game its points to start a match.")
        state = self._state
        return (
            None
            if is_last_round(state.array)
            else self._another(points_after(state), state.rounds_over + 2, state.fools)
        )

    @classmethod
    def at(cls, source: Origin, game: int = 1, step: int | None = None, seed: int = 0) -> Self:
        """The position before a `step` of a `game` in a record or a transcript, by default at its end; or a View's.

        `source` is a file, the dict of a record, a View or a Turn. Cards that it hides are dealt by the `seed`.

        >>> game = Game.at(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0))
        >>> game.turn.moves
        ['attack 7C', 'attack AS']
        """
        number = named_whole("game", game, 1, MAX_COUNT)
        seed = named_whole("seed", seed, 0, MAX_SEED)
        start = start_of(source, number, step if step is None else named_whole("step", step, 1, MAX_COUNT), seed)
        self = object.__new__(cls)
        self._open(_job_under(start.rules), number)
        self._driver.games[0] = start.state.array
        self._driver.stages[0] = IN_PLAY
        self._driver.in_play(0).engine_job.rounds = start.state.rounds_over
        self._state.noise = mix(start.state.noise, seed)
        play_until_asked(self._driver)
        self._start_record({})
        for move in start.moves:
            self.play(move)
        self._told = {}
        return self

    def _open(self, job: Job, number: int) -> None:
        self._job = job
        self._number = number
        self._driver = open_driver(job, 1, LOG_ROWS)
        self._driver.assign(0, 1)
        self._driver.control.first_deal = number - 1
        self._writer: RecordWriter | None = None
        self._told: Told = {}
        self._entrants: dict[Any, Entrant] = {}  # by the spec that was asked
        self._agents: dict[Any, Agent] = {}  # these two go by an entrant's identity
        self._memories: dict[Any, Any] = {}

    def _start_record(self, about: dict[str, Any]) -> None:
        """A record starts with a bout, so a game that starts within one has none until the next."""
        if self._state.phase == LEAD:
            self._driver.take_log()
            self._writer = RecordWriter(self._state, about | {"rules": self._job.rules.departures()})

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

    def copy(self) -> Self:
        """An independent game, which goes on as this one would."""
        twin = object.__new__(type(self))
        parts = self._copied()
        parts |= {"_driver": self._driver.copy(), "_writer": copy.copy(self._writer), "_told": dict(self._told)}
        memories = {identity: memory and copy.deepcopy(memory) for identity, memory in parts["_memories"].items()}
        vars(twin).update(parts, _memories=memories, _entrants=self._entrants)
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __copy__(self) -> Self:
        return self.copy()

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
        self._told[0, turn.seat] = (1, self._state.events + self._state.forgotten)
        self._driver.moves[0] = legal
        play_until_asked(self._driver)
        if not self._writer:
            self._start_record({})
        if (scores := self.scores) and self._agents:
            for agent, (seat, score) in product(self._agents.values(), enumerate(scores)):
                agent.end(0, seat, score)
            self._resources.close()

    def ask(self, strategy: Spec) -> str:
        """The move that any kind of player would make now. It is not played."""
        return self._move_of(self._entrant(strategy))

    def _move_of(self, entrant: Entrant) -> str:
        turn = self.turn
        agent = self._agent(entrant)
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
        if (identity := (entrant.identity, entrant.folder)) not in self._agents:
            agent = self._agents[identity] = entrant.player.agent(entrant, self._driver, self._resources, None)
            for seat in range(self._job.rules.players):
                agent.start(0, seat, self._number)
            agent.memory = self._memories.pop(identity, agent.memory)
        return self._agents[identity]

    def record(self) -> dict[str, Any]:
        """The game so far, as an object of the record format. `json.dumps` of it is a line for `replay`."""
        if not self._writer:
            raise InputError("this game started within a bout, and its record starts only with the next bout.")
        self._writer.add(steps_in(self._driver.take_log()))
        return json.loads(self._writer.line(self._state))
