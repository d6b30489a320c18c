"""Which build of the fast driver plays a job: a general one at first, and one made for the job if it goes on long.

The *fast driver* is `play_deals`, and a *build* or *engine* is machine code for it. From slowest to fastest:

    general   plays any job, and calls each strategy by its address
    shared    has the job's rules and settings as constants, and calls each strategy by its address
    inlined   has those constants, and the job's strategies inlined

All builds give the same tallies. Times in this file are seconds of one core.
"""

import threading
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from durak_sim.common.background import start_thread
from durak_sim.engine.engine_job import EngineJob
from durak_sim.engine.simulate import ARGUMENTS, play_deals, play_deals_in_numba
from durak_sim.game.state import HISTORY_START, GameState
from durak_sim.native.cache import ENGINE, announce_compiling
from durak_sim.native.calls import Compiled
from durak_sim.native.engine_cache import (
    Engine,
    effort,
    engine_template,
    has_template,
    new_engine,
    processor,
    stored_engine,
)
from durak_sim.native.jit import need_jit
from durak_sim.native.libraries import can_load_objects
from durak_sim.native.specialiser import BuildRequest
from durak_sim.native.structs import Field, Fixed, Row

TRIAL_GAMES = 4000  # on which an inlined build must give the same tallies as a calling build, before it is trusted
SLOWEST_GAME = 1e-4  # seconds; in a slower game the engine's own part is too small to matter
SHORTEST_TIMING = 0.01  # seconds; a shorter timing says little of a job's pace
# Thresholds, in seconds of play.
WORTH_A_LOOK = 0.3  # spent and to come together, above which a build is looked for in the cache
WORTH_MAKING = 2.0  # to come, above which a build is made; that takes about a second, and halves the remaining time
WORTH_MAKING_LATE = 4.0  # spent, above which a build is made even if no more games are known to come
BY_ADDRESS = (None,)  # in place of the strategies' code, for a build that calls each by its address


class Remaining(NamedTuple):
    """Games that are known to be still to come."""

    of_job: int = 0
    under_its_rules: int = 0  # of all jobs that have this job's rules


NONE_REMAINING = Remaining()

_making = threading.Lock()
# One build is made at a time, since compiling slows the games, which would make further builds look worthwhile.
_in_background = threading.Lock()


@cache
def _template() -> str:
    return engine_template(play_deals, ARGUMENTS)


def _integers_set_in(game: GameState) -> list[tuple[int, int]]:
    """The offset and value of each integer of the game that is not 0.

    An engine that keeps the game in registers never reads the game that it is given, so it starts from these values.
    """
    return [(offset, value) for offset, value in enumerate(game.array.tolist()) if value]


def _request(codes: Sequence[Compiled | None], constants: dict[str, Any], game: GameState) -> BuildRequest:
    need_jit()
    distinct = list(dict.fromkeys(codes))
    return BuildRequest(
        engine=_template(),
        arguments=["i64" if kind is int else "ptr" for kind in ARGUMENTS[1:]],
        strategies=[code.template() if code else "" for code in distinct],
        entrants=[distinct.index(code) for code in codes],
        constants=constants,
        game_words=HISTORY_START + 1,
        game_start=_integers_set_in(game),
        rows={hook: (row.offset, row.size) for hook, row in GameState.hooks(Row).items()},
        watched_row="GameState.decisions",
        processor=processor(),
        effort=effort(),
    )


def _general_in_numba() -> Engine:
    # A call without deals compiles it now, since compiling is no part of a strategy's time for a move.
    no_seatings = np.zeros((0, 1), np.int64)
    row = np.zeros(GameState.size, np.int64)
    play_deals_in_numba(row, row, no_seatings, 0, 0, row, row, row)
    return Engine(play_deals_in_numba, in_memory=True)


@cache
def _general() -> Engine:
    if not can_load_objects():
        return _general_in_numba()
    request = _request(BY_ADDRESS, {}, GameState())
    engine = stored_engine(request)
    if not engine:
        announce_compiling(ENGINE)
        engine = new_engine(request)
    return engine or _general_in_numba()


def general() -> Engine:
    """The build that plays any job."""
    with _making:
        return _general()


class _Build:
    """An engine that may get made. All jobs that it would fit share it."""

    def __init__(self, game: GameState, job: EngineJob, codes: tuple[Compiled | None, ...]) -> None:
        self._game = game
        self._job = job
        self.codes = codes
        self._looked_in_cache = False
        self.begun = False  # whether its making has been started, or is not to be started again
        self.spent = 0.0  # seconds in games that it would have played faster
        self.games_on_trial = TRIAL_GAMES
        self.engine: Engine | None = None

    @cached_property
    def _request(self) -> BuildRequest:
        constants: dict[str, Any] = {}
        for struct, kind in ((self._game.rules, Field), (self._job, Fixed)):
            for hook, field in struct.hooks(kind).items():
                constants[hook] = np.asarray(field.__get__(struct)).tolist()
        return _request(self.codes, constants, self._game)

    def make(self) -> None:
        self._looked_in_cache = True
        if can_load_objects() and not self.engine:
            self.engine = stored_engine(self._request) or new_engine(self._request)

    def load_if_stored(self) -> None:
        """Loads the engine from the cache, if it is there.

        On an empty cache it makes the engine, which takes less than half as long as making the general build.
        """
        with _making:
            cache_is_empty = not (_template.cache_info().currsize or has_template())
            self.engine = stored_engine(self._request)
            if cache_is_empty and not self.engine:
                self.engine = new_engine(self._request)

    def start_if_worthwhile(self, seconds_to_come: float, seconds_in_all: float) -> None:
        """Loads the engine, or starts making it in the background, if the time that it would save is worth that."""
        if not self.engine and not self._looked_in_cache and seconds_in_all > WORTH_A_LOOK:
            self._looked_in_cache = True
            self.engine = stored_engine(self._request)
        if self.engine or self.begun:
            return
        is_worthwhile = seconds_to_come > WORTH_MAKING or self.spent > WORTH_MAKING_LATE
        if is_worthwhile and _in_background.acquire(blocking=False):
            self.begun = True
            making = start_thread(self.make)
            making.add_done_callback(lambda _: _in_background.release())


_builds: dict[Any, _Build] = {}


def _build_for(game: GameState, job: EngineJob, codes: tuple[Compiled | None, ...]) -> _Build:
    fixed_values = tuple(field.__get__(job) for field in job.hooks(Fixed).values())
    key = (game.array[:HISTORY_START].tobytes(), fixed_values, codes)
    return _builds.setdefault(key, _Build(game, job, codes))


class Builds:
    """A job's two builds: one with its strategies inlined, and one for its rules alone, which other jobs can share."""

    def __init__(self, game: GameState, job: EngineJob, codes: tuple[Compiled, ...]) -> None:
        self._inlined = _build_for(game, job, codes)
        self._shared = _build_for(game, job, BY_ADDRESS)
        if can_load_objects() and not self._shared.engine:
            self._shared.load_if_stored()

    @property
    def calling(self) -> Engine:
        """The best build that calls each strategy by its address, and keeps the whole game in memory."""
        return self._shared.engine or general()

    @property
    def best(self) -> Engine:
        """The fastest build that is not on trial."""
        inlined = self._inlined.engine
        if inlined and self._inlined.games_on_trial <= 0:
            return inlined
        return self.calling

    def load_first(self) -> None:
        """Loads the general build, if the job has no shared build to start on."""
        if not self._shared.engine:
            general()

    def on_trial(self) -> Engine | None:
        """The inlined engine while it is on trial, when its games are checked against the `calling` build. Else None.

        Some operations, such as making an integer of NaN, are undefined, so inlined code could make different moves.
        """
        return self._inlined.engine if self._inlined.games_on_trial > 0 else None

    def note_agreement(self, games: int) -> None:
        """Notes that the engine on trial has agreed with the `calling` build on this many more games."""
        self._inlined.games_on_trial -= games

    def drop_the_one_on_trial(self) -> None:
        self._inlined.engine = None
        self._inlined.begun = True

    def make_now(self) -> None:
        """Loads or makes the inlined engine, and waits until it is ready."""
        self._inlined.make()

    def note_play(self, games: int, seconds: float, remaining: Remaining) -> None:
        """Notes some games that were played on `best`, and starts a better build if that would pay."""
        seconds_a_game = seconds / games
        if self._inlined.engine or not can_load_objects():
            return
        if seconds <= SHORTEST_TIMING or seconds_a_game >= SLOWEST_GAME:
            return
        self._inlined.spent += seconds
        self._shared.spent += seconds
        to_come_in_job = remaining.of_job * seconds_a_game
        self._inlined.start_if_worthwhile(to_come_in_job, self._inlined.spent + to_come_in_job)
        if not self._inlined.begun and not self._inlined.engine:
            to_come_in_all = remaining.under_its_rules * seconds_a_game
            self._shared.start_if_worthwhile(to_come_in_all - to_come_in_job, self._shared.spent + to_come_in_all)
