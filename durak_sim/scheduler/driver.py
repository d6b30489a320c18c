"""The pausable driver from Python: its arrays, and the Turn of a slot that is asked."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED, EngineJob
from durak_sim.engine.pausable import LOG_FULL, WAIT, Control, LogRow, play_on
from durak_sim.engine.tally import row_width
from durak_sim.game.rule_words import seen_rules
from durak_sim.game.state import EVENT_WORDS, HISTORY_START, GameState
from durak_sim.native.structs import Words
from durak_sim.players.compiled import blame_compiled
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.ledger import MoveRows
from durak_sim.scheduler.setup import setup_for
from durak_sim.scheduler.watchdog import GameInPlay
from durak_sim.views.flat import FlatView, column
from durak_sim.views.turn import Told, Turn

LOG_ROWS = 4096
NO_LIMIT = 2**62
_STAGE, _ROUNDS = (EngineJob.fields[name].offset for name in ("stage", "rounds"))
_EVENTS, _FORGOTTEN = (GameState.fields[name].offset for name in ("events", "forgotten"))
_SEAT = column("seat")


class GameRange(NamedTuple):
    """Some games of a job, counted from the first game of `deal`."""

    deal: int
    first: int
    last: int  # the one before which to stop
    singly: bool = False  # one game after another, though a BatchBot wants many at once
    lost: tuple[int, ...] = ()  # the keys of decisions over which a process hung or died
    barred: int = 0  # the set of entrants that are no longer asked


@dataclass
class Played:
    """What some games came to."""

    sums: Words
    rows: Words
    status: int = DONE
    moves: list[MoveRows] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # of a record
    seconds: float = 0.0  # if the caller's clock would count the start of a process too
    warnings: list[str] = field(default_factory=list)
    files_read: dict[int, set[str]] = field(default_factory=dict)  # by entrant
    fault: str = ""
    fault_deal: int = 0

    @classmethod
    def nothing(cls, job: Job, games: int) -> Self:
        width = row_width(job.rules.players) if job.per_game or job.per_move else 0
        return cls(np.zeros(job.layout.size, np.int64), np.empty(games * width, np.int64))

    def ended(self, status: int, in_play: GameInPlay) -> Self:
        """Notes how the games ended. FAILED stands for the fault of a compiled strategy."""
        self.status = status
        if status == FAILED:
            self.failed(blame_compiled(in_play.entrant(), in_play.game, in_play.engine_job.bad_move), in_play)
        return self

    def failed(self, what: str, in_play: GameInPlay) -> Self:
        self.status, self.fault_deal = FAILED, in_play.place()[0]
        self.fault = f"{what}\n{in_play.where()}"
        return self


class Slots:
    """The games in play. Another thread or process may watch them."""

    def __init__(self, size: int, words: Words | None = None) -> None:
        words = np.zeros(self.words_for(size), np.int64) if words is None else words
        control, games, jobs, _ = np.split(
            words, np.cumsum([Control.size, size * GameState.size, size * EngineJob.size])
        )
        self.control, self.games, self.jobs = Control(control), games.reshape(size, -1), jobs.reshape(size, -1)

    @staticmethod
    def words_for(size: int) -> int:
        return Control.size + size * (GameState.size + EngineJob.size)

    def in_play(self, job: Job) -> GameInPlay | None:
        """The game of the slot that is being played or asked, if any."""
        if (slot := self.control.slot) < 0:
            return None
        return GameInPlay(job, GameState(self.games[slot]), EngineJob(self.jobs[slot]), self.control.first_deal)


class Driver:
    """Plays games of a job in `size` slots, each of which is given a range of them."""

    def __init__(self, job: Job, slots: Slots, size: int, played: Played, log_rows: int, halt: Words) -> None:
        setup = setup_for(job)
        self.job, self.rules, self.matches, self.control = job, job.rules, job.matches, slots.control
        self.games, self.jobs = slots.games[:size], slots.jobs[:size]
        self.control.words[:] = 0
        self.control.slot, self.control.stride, self.control.replaces_faults = -1, 1, job.replaces_faults
        self.control.counts_moves = job.replaces_faults and job.hosted  # no other job can have a fault replaced
        self.games[:], self.jobs[:] = setup.game.words, setup.engine_job.words
        self.moves, self.scores = np.full(size, WAIT), np.full((size, job.rules.players), WAIT)
        self.flat_views = np.zeros((size, FlatView.size), np.int64)
        self.queues = np.zeros((len(job.entrants) + 1, size + 1), np.int64)
        self.lost, self.logged = np.zeros(0, np.int64), list[Words]()
        self._log, self._played = np.zeros((log_rows, LogRow.size), np.int64), played
        self._spare, self._seatings = np.zeros(GameState.size, np.int64), setup.seatings
        self._halt, self._rules = halt, seen_rules(setup.game.rules)
        self._make_views()

    def _make_views(self) -> None:
        self.stages = self.jobs[:, _STAGE]
        self._words = [array.reshape(-1).data for array in (self.flat_views, self.games, self.jobs)]  # quick to read
        self._arrays = (
            *(self.control.words, self.games, self.jobs, self._seatings, self.moves, self.flat_views, self.scores),
            *(self.queues, self._played.sums, self._played.rows, self._log),
        )

    def copy(self) -> "Driver":
        twin = object.__new__(Driver)
        own = {name: value.copy() if type(value) in (np.ndarray, list) else value for name, value in vars(self).items()}
        vars(twin).update(own, control=Control(self.control.words.copy()))
        twin._played = Played(self._played.sums.copy(), self._played.rows.copy())
        twin._make_views()
        return twin

    def __getstate__(self) -> tuple[Any, ...]:
        """Pickles only the games. The arrays are views of each other and hold addresses, so a copy makes its own."""
        return self.job, len(self._log), self._state(), [*self.logged, self._log[: self.control.logged]]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        job, log_rows, arrays, logged = state
        size = len(arrays[-1])
        Driver.__init__(self, job, Slots(size), size, Played.nothing(job, 0), log_rows, np.zeros(1, np.int64))
        for own, stored in zip(self._state(), arrays, strict=True):
            own[:] = stored
        self.logged, self.control.logged = [np.concatenate(logged)], 0

    def _state(self) -> tuple[Words, ...]:
        return self.control.words, self.games, self.jobs, self.flat_views, self.scores, self.moves

    def assign(self, first: Any, last: Any) -> None:
        self.jobs[:, EngineJob.fields["played"].offset] = first
        self.jobs[:, EngineJob.fields["last"].offset] = last

    def play_on(self) -> int:
        """Returns DONE, STOPPED or FAILED."""
        try:
            while (status := play_on(*self._arrays, self.lost, self._spare, self._halt)) == LOG_FULL:
                self._empty_log()
        except SystemError:  # numba's word for an exception in object mode
            return FAILED
        return status

    def _empty_log(self) -> None:
        self.logged.append(self._log[: self.control.logged].copy())
        self.control.logged = 0

    def take_log(self) -> Words:
        """The decisions since the last call."""
        self._empty_log()
        taken, self.logged = np.concatenate(self.logged), []
        return taken

    def in_play(self, slot: int) -> GameInPlay:
        return GameInPlay(self.job, GameState(self.games[slot]), EngineJob(self.jobs[slot]), self.control.first_deal)

    def state(self, slot: int) -> GameState:
        return GameState(self.games[slot])

    def turn(self, slot: int, told: Told) -> Turn:
        """The turn of the seat that is asked, with the events that it has not yet had. It is noted in `told`."""
        flats, games, jobs = self._words
        flat, game = slot * FlatView.size, slot * GameState.size
        round, events, forgotten = (
            jobs[slot * EngineJob.size + _ROUNDS] + 1,
            games[game + _EVENTS],
            games[game + _FORGOTTEN],
        )
        told_in, known = told.get(key := (slot, flats[flat + _SEAT]), (0, 0))
        told[key], history = (round, events + forgotten), game + HISTORY_START
        return Turn(
            flats[flat : flat + FlatView.size].tobytes(),
            games[history : history + EVENT_WORDS * events].tobytes(),
            known - forgotten if told_in == round and known > forgotten else 0,
            self._rules,
            round,
        )


def steps_in(log: Words) -> list[list[int]]:
    """The steps in a log, as a RecordWriter takes them."""
    choices = map(column, ("seat", "phase", "legal", "transfers", "shows"))
    return log[:, [*choices, LogRow.fields["move"].offset]].tolist()
