"""Which engine plays a job: the general one at first, and one that is made for the job if it goes on long enough.

Both give the same tallies. Seconds here are those of one core.
"""

import threading
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from durak_sim.common.background import started
from durak_sim.engine.engine_job import EngineJob
from durak_sim.engine.simulate import play_deals, play_deals_in_numba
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

TRIAL_GAMES = 4000
SLOWEST_GAME = 1e-4  # seconds; in a slower one the engine's own part is too small to matter
WORTH_A_LOOK = 0.3  # seconds to come, for a look in the cache
WORTH_MAKING = 2.0  # seconds to come; making one takes about one, and halves the rest
WORTH_MAKING_LATE = 4.0  # seconds spent, where nobody knows how many are to come


class Remaining(NamedTuple):
    """Games that are known to be still to come."""

    of_job: int = 0
    under_its_rules: int = 0


NONE_REMAINING = Remaining()


ARGUMENTS = (GameState, EngineJob, None, int, int, None, None, None)  # of `play_deals`
_making = threading.Lock()
_in_background = threading.Lock()  # one build at a time: each slows the games, which would make more look worthwhile


@cache
def _template() -> str:
    return engine_template(play_deals, ARGUMENTS)


def _words_set_in(game: GameState) -> list[tuple[int, int]]:
    """An engine that keeps the game in registers never reads the one that it is given, so it starts from these."""
    return [(offset, value) for offset, value in enumerate(game.words.tolist()) if value]


def _request(codes: Sequence[Compiled | None], constants: dict[str, Any], game: GameState) -> BuildRequest:
    need_jit()
    distinct = list(dict.fromkeys(codes))
    return BuildRequest(
        engine=_template(),
        arguments=["i64" if kind is int else "ptr" for kind in ARGUMENTS[1:]],
        strategies=[code.template() if code else "" for code in distinct],
        entrants=list(map(distinct.index, codes)),
        constants=constants,
        game_words=HISTORY_START + 1,
        game_start=_words_set_in(game),
        rows={hook: (row.offset, row.size) for hook, row in GameState.hooks(Row).items()},
        watched_row="GameState.decisions",
        processor=processor(),
        effort=effort(),
    )


@cache
def _general() -> Engine:
    if can_load_objects():
        request = _request([None], {}, GameState())
        if not (engine := stored_engine(request)):
            announce_compiling(ENGINE)
        if engine := engine or new_engine(request):
            return engine
    none, row = np.zeros((0, 1), np.int64), np.zeros(GameState.size, np.int64)
    play_deals_in_numba(row, row, none, 0, 0, row, row, row)  # compiling is no part of a strategy's time for a move
    return Engine(play_deals_in_numba, in_memory=True)


def general() -> Engine:
    """The one that plays any job."""
    with _making:
        return _general()


class _Build:
    """An engine that may get made. All jobs that it would fit share it."""

    def __init__(self, game: GameState, job: EngineJob, codes: tuple[Compiled | None, ...]) -> None:
        self._game, self._job, self.codes = game, job, codes
        self._looked = self.begun = False
        self.spent = 0.0
        self.games_on_trial = TRIAL_GAMES
        self.engine: Engine | None = None

    @cached_property
    def _request(self) -> BuildRequest:
        rules, job = self._game.rules, self._job
        constants: dict[str, Any] = {
            hook: np.asarray(field.__get__(struct)).tolist()
            for struct, kind in ((rules, Field), (job, Fixed))
            for hook, field in struct.hooks(kind).items()
        }
        return _request(self.codes, constants, self._game)

    def make(self) -> None:
        self._looked = True
        if can_load_objects() and not self.engine:
            self.engine = stored_engine(self._request) or new_engine(self._request)

    def find(self) -> None:
        """The very first command makes it too: that takes less than half as long as making the general engine."""
        with _making:
            first = not (_template.cache_info().currsize or has_template())
            self.engine = stored_engine(self._request)
            if first and not self.engine:
                self.engine = new_engine(self._request)

    def consider(self, to_come: float, seconds: float) -> None:
        """Makes the engine if it pays. It would shorten the time `to_come`, of a command that takes `seconds`."""
        if not (self.engine or self._looked) and seconds > WORTH_A_LOOK:
            self._looked = True
            self.engine = stored_engine(self._request)
        is_worthwhile = to_come > WORTH_MAKING or self.spent > WORTH_MAKING_LATE
        if is_worthwhile and not (self.engine or self.begun) and _in_background.acquire(blocking=False):
            self.begun = True
            started(self.make).add_done_callback(lambda _: _in_background.release())


_builds: dict[Any, _Build] = {}


class Engines:
    """A job may get an engine with its strategies inlined, or one for its rules alone, which other jobs can share."""

    def __init__(self, game: GameState, job: EngineJob, codes: tuple[Compiled, ...]) -> None:
        key = game.words[:HISTORY_START].tobytes(), *(field.__get__(job) for field in job.hooks(Fixed).values())
        self._inlined, self._shared = (
            _builds.setdefault((key, inside), _Build(game, job, inside)) for inside in (codes, (None,))
        )
        if can_load_objects() and not self._shared.engine:
            self._shared.find()

    @property
    def calling(self) -> Engine:
        """The best of those that call each strategy by its address, and keep the whole game in memory."""
        return self._shared.engine or general()

    @property
    def best(self) -> Engine:
        """The fastest of those that need no more checking."""
        return (self._inlined.games_on_trial <= 0 and self._inlined.engine) or self.calling

    def on_trial(self) -> Engine | None:
        """The inlined engine, while its first games have to be played on the calling one too.

        Some operations, such as making an integer of NaN, are undefined, so inlined code could play otherwise.
        """
        return self._inlined.engine if self._inlined.games_on_trial > 0 else None

    def judge(self, agreed: bool, games: int) -> None:
        if agreed:
            self._inlined.games_on_trial -= games
        else:
            self._inlined.engine, self._inlined.begun = None, True

    def make_now(self) -> None:
        self._inlined.make()

    def note(self, games: int, seconds: float, remaining: Remaining) -> None:
        """Notes some games that were played on `best`, and starts a better engine if that would pay."""
        if can_load_objects() and seconds > 0.01 and seconds / games < SLOWEST_GAME and not self._inlined.engine:
            self._inlined.spent += seconds
            self._shared.spent += seconds
            of_job, under_its_rules = (count * seconds / games for count in remaining)
            self._inlined.consider(of_job, self._inlined.spent + of_job)
            if not self._inlined.begun and not self._inlined.engine:
                self._shared.consider(under_its_rules - of_job, self._shared.spent + under_its_rules)
