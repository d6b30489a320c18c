"""Game: one round, played move by move from Python."""

import copy
import json
import os
import pickle
import weakref
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import cloudpickle

from durak_sim.common.errors import InputError, StrategyError, quoted
from durak_sim.common.values import MAX_COUNT, MAX_SEED, named, named_whole
from durak_sim.engine.pausable import IN_PLAY
from durak_sim.environments.open_job import open_driver, open_job, play_until_asked
from durak_sim.environments.starts import Origin, Start, start_of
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
SLOT = 0  # the driver's only one


@lru_cache(maxsize=64)
def _job_under(rules: Rules) -> Job:
    return open_job(rules, 0, {})


def _key_of(spec: Spec) -> Any:
    """What the entrant of a spec is remembered under, or None if it is not one that can be remembered."""
    if isinstance(spec, tuple):
        return None
    if isinstance(spec, Configured):
        return spec.strategy, repr(spec.values)
    if isinstance(spec, str | Strategy | type | os.PathLike):
        return spec
    return None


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
        if round is not None:
            round = named_whole("round", round, 1, LONGEST_MATCH)
        self._deal(job, number, score, round_at(job.rules, score, round))

    def _deal(self, job: Job, number: int, points: Sequence[int] | None = None, round: int = 1, fools: int = 0) -> None:
        """Starts a fresh deal. With `points` it is a round of a match, and `fools` are those of the round before."""
        self._open(job, number)
        if points is not None:
            put_in_match(self._state, job.rules, points, round)
            self._state.fools = fools
            self._driver.in_play(SLOT).engine_job.rounds = round - 1
        play_until_asked(self._driver)
        self._start_record({"seed": job.seed, "game": number})

    def _another_round(self, points: Sequence[int], round: int, fools: int) -> Self:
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
        if is_last_round(state.array):
            return None
        this_round = state.rounds_over + 1
        return self._another_round(points_after(state), this_round + 1, state.fools)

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
        if step is not None:
            step = named_whole("step", step, 1, MAX_COUNT)
        start = start_of(source, number, step, seed)
        started = object.__new__(cls)
        started._start_at(start, number, seed)
        return started

    def _start_at(self, start: Start, number: int, seed: int) -> None:
        self._open(_job_under(start.rules), number)
        self._driver.games[SLOT] = start.state.array
        self._driver.stages[SLOT] = IN_PLAY
        self._driver.in_play(SLOT).engine_job.rounds = start.state.rounds_over
        self._state.noise = mix(start.state.noise, seed)
        play_until_asked(self._driver)
        self._start_record({})
        for move in start.moves:
            self.play(move)
        self._told.clear()  # each seat's first Turn has the events of those moves too

    def _open(self, job: Job, number: int) -> None:
        """Sets every attribute, for a game that has not been dealt."""
        self._job = job
        self._number = number
        self._driver = open_driver(job, 1, LOG_ROWS)
        self._driver.assign(0, 1)
        self._driver.control.first_deal = number - 1
        self._writer: RecordWriter | None = None
        self._told: Told = {}
        self._entrants: dict[Any, Entrant] = {}  # by the key of the spec that was asked
        self._agents: dict[Hashable, Agent] = {}  # by an entrant's identity and folder
        self._memories: dict[Hashable, Any] = {}  # likewise, for the agents that a copy has not yet started

    def _start_record(self, about: dict[str, Any]) -> None:
        """A record starts with a bout, so a game that starts within one has none until the next."""
        if self._state.phase == LEAD:
            self._driver.take_log()  # the moves before this bout are dropped
            self._writer = RecordWriter(self._state, about | {"rules": self._job.rules.departures()})

    @cached_property
    def _state(self) -> GameState:
        return self._driver.state(SLOT)

    @cached_property
    def _resources(self) -> Resources:
        """What the agents hold open. It is closed when the game ends or is dropped."""
        resources = Resources()
        weakref.finalize(self, resources.close)
        return resources

    def _all_memories(self) -> dict[Hashable, Any]:
        """What a copy gets of the agents: what bots remember. A program cannot be copied, so a copy starts its own."""
        memories = dict(self._memories)
        for key, agent in self._agents.items():
            memories[key] = agent.memory
        return memories

    def copy(self) -> Self:
        """An independent game, which goes on as this one would."""
        twin = object.__new__(type(self))
        twin._job = self._job
        twin._number = self._number
        twin._driver = self._driver.copy()
        twin._writer = copy.copy(self._writer)
        twin._told = dict(self._told)
        twin._entrants = self._entrants
        twin._agents = {}
        twin._memories = self._all_memories()
        for key, memory in twin._memories.items():
            if memory:
                twin._memories[key] = copy.deepcopy(memory)
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __copy__(self) -> Self:
        return self.copy()

    def __getstate__(self) -> bytes:
        attributes = {
            "_job": self._job,
            "_number": self._number,
            "_driver": self._driver,
            "_writer": self._writer,
            "_told": self._told,
            "_memories": self._all_memories(),
        }
        return cloudpickle.dumps(attributes)

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))
        self._entrants = {}
        self._agents = {}

    def __repr__(self) -> str:
        if self.over:
            return f"A game that is over, with the scores {self.scores}."
        return repr(self.turn)

    @property
    def over(self) -> bool:
        return self._state.phase == OVER

    @property
    def turn(self) -> Turn:
        """What the seat that is asked knows, and its legal moves."""
        if self.over:
            raise InputError(f"game {self._number:,} is over, so nobody is asked for a move.")
        told = dict(self._told)  # the driver notes the turn in it, but only a move may count as having been told
        return self._driver.turn(SLOT, told)

    @property
    def scores(self) -> list[float] | None:
        """Each seat's, from 0 to 1, once the game is over."""
        if not self.over:
            return None
        scores = self._driver.scores[SLOT] / self._job.score_unit
        return scores.tolist()

    def play(self, move: str) -> None:
        """Makes one of `turn.moves`. Anything else raises InputError, and changes nothing."""
        turn = self.turn
        legal_move = move_in(turn, move)
        if legal_move is None:
            raise InputError(f"{quoted(move)} is not a legal move in game {self._number:,}. {turn}")
        events_so_far = self._state.events + self._state.forgotten
        self._told[SLOT, turn.seat] = (1, events_so_far)
        self._driver.moves[SLOT] = legal_move
        play_until_asked(self._driver)
        if not self._writer:
            self._start_record({})
        if self._agents:
            self._end_agents_if_over()

    def _end_agents_if_over(self) -> None:
        scores = self.scores
        if scores is None:
            return
        for agent in self._agents.values():
            for seat, score in enumerate(scores):
                agent.end(SLOT, seat, score)
        self._resources.close()

    def ask(self, strategy: Spec) -> str:
        """The move that any kind of player would make now. It is not played."""
        return self._move_of(self._entrant(strategy))

    def _move_of(self, entrant: Entrant) -> str:
        turn = self.turn
        agent = self._agent(entrant)
        try:
            with Scope():  # whatever the player puts in force ends with its move
                (move,) = agent.choose([SLOT])
        except Fault as fault:
            raise StrategyError(f"{fault}\n{turn}") from None
        return move_name(int(move), turn.phase == "defend")

    def _entrant(self, spec: Spec) -> Entrant:
        key = _key_of(spec)
        if key is None:
            return resolve(spec)  # which says what is wrong with it
        if key not in self._entrants:
            self._entrants[key] = resolve(spec)
        return self._entrants[key]

    def _agent(self, entrant: Entrant) -> Agent:
        """The agent of an entrant, which is started in every seat when it is first asked."""
        key = (entrant.identity, entrant.folder)
        if key in self._agents:
            return self._agents[key]
        agent = entrant.player.agent(entrant, self._driver, self._resources, None)
        self._agents[key] = agent
        for seat in range(self._job.rules.players):
            agent.start(SLOT, seat, self._number)
        agent.memory = self._memories.pop(key, agent.memory)
        return agent

    def record(self) -> dict[str, Any]:
        """The game so far, as an object of the record format. `json.dumps` of it is a line for `replay`."""
        if not self._writer:
            raise InputError("this game started within a bout, and its record starts only with the next bout.")
        self._writer.add(steps_in(self._driver.take_log()))
        return json.loads(self._writer.line(self._state))
