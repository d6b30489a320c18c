"""The pausable driver from Python: its arrays, and the Turn of a slot that is asked.

The *pausable driver*, `play_on`, makes the moves of compiled players, and pauses a game when Python must move.
A *slot* holds one game in play.
"""

from typing import Any, NamedTuple

import numpy as np

from durak_sim.engine.engine_job import FAILED, EngineJob
from durak_sim.engine.pausable import LOG_FULL, WAIT, Control, LogRow, play_on
from durak_sim.game.rule_fields import seen_rules
from durak_sim.game.state import EVENT_SIZE, HISTORY_START, GameState
from durak_sim.native.structs import Integers
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.played import Played
from durak_sim.scheduler.setup import setup_for
from durak_sim.scheduler.watchdog import GameInPlay
from durak_sim.views.flat import FlatView, column
from durak_sim.views.turn import Told, Turn

LOG_ROWS = 4096  # of decisions, before Python empties the log
NO_LIMIT = 2**62  # for the last game of a slot that plays on for ever
NO_SLOT = -1

# Where these integers lie in their rows.
_STAGE = EngineJob.fields["stage"].offset
_ROUNDS = EngineJob.fields["rounds"].offset
_PLAYED = EngineJob.fields["played"].offset
_LAST = EngineJob.fields["last"].offset
_EVENTS = GameState.fields["events"].offset
_FORGOTTEN = GameState.fields["forgotten"].offset
_SEAT = column("seat")


class Slots:
    """The games in play. Another thread or process may watch them."""

    def __init__(self, size: int, array: Integers | None = None) -> None:
        if array is None:
            array = np.zeros(self.integers_for(size), np.int64)
        games_start = Control.size
        jobs_start = games_start + size * GameState.size
        self.control = Control(array[:games_start])
        self.games = array[games_start:jobs_start].reshape(size, -1)
        self.jobs = array[jobs_start : self.integers_for(size)].reshape(size, -1)

    @staticmethod
    def integers_for(size: int) -> int:
        return Control.size + size * (GameState.size + EngineJob.size)

    def in_play(self, job: JobDescription) -> GameInPlay | None:
        """The game of the slot that is being played or asked, if any."""
        slot = self.control.slot
        if slot == NO_SLOT:
            return None
        return GameInPlay(job, GameState(self.games[slot]), EngineJob(self.jobs[slot]), self.control.first_deal)


class _PickledDriver(NamedTuple):
    job: JobDescription
    log_rows: int
    arrays: tuple[Integers, ...]
    logged: list[Integers]


class Driver:
    """Plays games of a job in `size` slots, each of which is given a range of games."""

    def __init__(
        self, job: JobDescription, slots: Slots, size: int, played: Played, log_rows: int, halt: Integers
    ) -> None:
        setup = setup_for(job)
        self.job = job
        self.rules = job.rules
        self.matches = job.matches
        self._played = played
        self._halt = halt
        self._seatings = setup.seatings
        self._seen_rules = seen_rules(setup.game.rules)

        self.control = slots.control
        self.control.array[:] = 0
        self.control.slot = NO_SLOT
        self.control.stride = 1
        self.control.replaces_faults = job.replaces_faults
        self.control.counts_moves = job.replaces_faults and job.hosted  # no other job can have a fault replaced

        self.games = slots.games[:size]
        self.games[:] = setup.game.array
        self.jobs = slots.jobs[:size]
        self.jobs[:] = setup.engine_job.array
        self.moves = np.full(size, WAIT)
        self.scores = np.full((size, job.rules.players), WAIT)
        self.flat_views = np.zeros((size, FlatView.size), np.int64)
        # For each entrant, and last for the pauses between rounds: how many slots wait, and then their numbers.
        self.queues = np.zeros((len(job.entrants) + 1, size + 1), np.int64)
        self.lost = np.zeros(0, np.int64)  # the keys of decisions over which a process hung or died
        self.logged: list[Integers] = []  # what has been taken out of the log
        self._log = np.zeros((log_rows, LogRow.size), np.int64)
        self._spare = np.zeros(GameState.size, np.int64)
        self._gather_arrays()

    def _gather_arrays(self) -> None:
        """Sets the attributes that are views of the arrays or refer to them. A copy must set them again."""
        self.stages = self.jobs[:, _STAGE]
        # Single integers are much quicker to read from a memoryview than from an array.
        self._memoryviews = [array.reshape(-1).data for array in (self.flat_views, self.games, self.jobs)]
        self._arguments = (
            self.control.array,
            self.games,
            self.jobs,
            self._seatings,
            self.moves,
            self.flat_views,
            self.scores,
            self.queues,
            self._played.sums,
            self._played.rows,
            self._log,
        )

    def copy(self) -> "Driver":
        twin = object.__new__(Driver)
        for name, value in vars(self).items():
            setattr(twin, name, value.copy() if type(value) in (np.ndarray, list) else value)
        twin.control = Control(self.control.array.copy())
        twin._played = Played(self._played.sums.copy(), self._played.rows.copy())
        twin._gather_arrays()
        return twin

    def _arrays_of_the_games(self) -> tuple[Integers, ...]:
        return self.control.array, self.games, self.jobs, self.flat_views, self.scores, self.moves

    def __getstate__(self) -> _PickledDriver:
        """Pickles only the games. The arrays are views of each other and hold addresses, so a copy makes its own."""
        still_in_the_log = self._log[: self.control.logged]
        return _PickledDriver(self.job, len(self._log), self._arrays_of_the_games(), [*self.logged, still_in_the_log])

    def __setstate__(self, state: _PickledDriver) -> None:
        size = len(state.arrays[-1])
        never_halted = np.zeros(1, np.int64)
        played = Played.nothing(state.job, games=0)
        Driver.__init__(self, state.job, Slots(size), size, played, state.log_rows, never_halted)
        for array, pickled in zip(self._arrays_of_the_games(), state.arrays, strict=True):
            array[:] = pickled
        self.logged = [np.concatenate(state.logged)]
        self.control.logged = 0

    def assign(self, first: Any, last: Any) -> None:
        """Gives the slots their games: from `first` up to `last`, each a number or an array with one for each slot."""
        self.jobs[:, _PLAYED] = first
        self.jobs[:, _LAST] = last

    def play_on(self) -> int:
        """Plays until every slot waits or has ended. Returns DONE, STOPPED or FAILED."""
        while True:
            try:
                status = play_on(*self._arguments, self.lost, self._spare, self._halt)
            except SystemError:  # numba's name for an exception in object mode
                return FAILED
            if status != LOG_FULL:
                return status
            self._empty_log()

    def _empty_log(self) -> None:
        self.logged.append(self._log[: self.control.logged].copy())
        self.control.logged = 0

    def take_log(self) -> Integers:
        """The decisions since the last call."""
        self._empty_log()
        taken = np.concatenate(self.logged)
        self.logged = []
        return taken

    def in_play(self, slot: int) -> GameInPlay:
        return GameInPlay(self.job, GameState(self.games[slot]), EngineJob(self.jobs[slot]), self.control.first_deal)

    def state(self, slot: int) -> GameState:
        return GameState(self.games[slot])

    def turn(self, slot: int, told: Told) -> Turn:
        """The Turn of the seat that is asked in this slot, which marks the events that are new to that seat.

        `told` holds the round and the number of events that each slot and seat has had so far. This call updates it.
        """
        flat_views, games, jobs = self._memoryviews
        view_start = slot * FlatView.size
        game_start = slot * GameState.size
        round_number = jobs[slot * EngineJob.size + _ROUNDS] + 1
        events = games[game_start + _EVENTS]
        forgotten = games[game_start + _FORGOTTEN]  # the oldest events, which the history has had to drop

        asked = (slot, flat_views[view_start + _SEAT])
        round_told, events_told = told.get(asked, (0, 0))
        told[asked] = (round_number, events + forgotten)
        first_new_event = 0
        if round_told == round_number and events_told > forgotten:
            first_new_event = events_told - forgotten

        history_start = game_start + HISTORY_START
        view = flat_views[view_start : view_start + FlatView.size].tobytes()
        history = games[history_start : history_start + EVENT_SIZE * events].tobytes()
        return Turn(view, history, first_new_event, self._seen_rules, round_number)


def steps_in(log: Integers) -> list[list[int]]:
    """The steps in a log, as a RecordWriter takes them."""
    columns = [column(name) for name in ("seat", "phase", "legal", "transfers", "shows")]
    columns.append(LogRow.fields["move"].offset)
    return log[:, columns].tolist()
