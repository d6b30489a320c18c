"""Calling compiled code on some deals of a job. The fast driver, `play_deals`, is called in this way."""

from collections.abc import Callable

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob
from durak_sim.engine.orders import orders_size
from durak_sim.native.engine_cache import Engine
from durak_sim.native.structs import Integers
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.played import Played
from durak_sim.scheduler.setup import setup_for
from durak_sim.scheduler.watchdog import GameInPlay, Watchdog


class EngineCall:
    """One call of compiled code. It has its own copies of the job's arrays, and `played` for what it counts."""

    def __init__(self, job: JobDescription, start: int, stop: int) -> None:
        setup = setup_for(job)
        self.game = setup.game.copy()
        self.engine_job = EngineJob(setup.engine_job.array.copy())
        self.seatings = setup.seatings
        self.played = Played.nothing(job, (stop - start) * job.games_per_deal)
        self._in_play = GameInPlay(job, self.game, self.engine_job, start)

    @property
    def arguments(self) -> tuple[Integers, Integers, Integers]:
        """The first three arguments of the compiled code: the game, the job and the seatings."""
        return self.game.array, self.engine_job.array, self.seatings

    def run(self, code: Callable[[], int], watchdog: Watchdog) -> Played:
        """Calls code that returns a status, while the watchdog looks for moves that never end."""
        with watchdog.following(self._in_play.job, lambda: self._in_play):
            status = status_of(code)
        self.played.set_status(status, self._in_play)
        return self.played


def status_of(code: Callable[[], int]) -> int:
    try:
        return code()
    except SystemError:  # numba's name for an exception in object mode
        return FAILED


def play_on_engine(engine: Engine, job: JobDescription, start: int, stop: int, watchdog: Watchdog) -> Played:
    """Plays some deals on one build of the fast driver."""
    call = EngineCall(job, start, stop)
    rows = call.played.rows
    if call.engine_job.by_orders:  # it writes no rows, and takes room for its table of finishing orders in their place
        rows = np.zeros(orders_size(stop - start), np.int64)

    def play() -> int:
        return engine.call(*call.arguments, start, stop, call.played.sums, rows, watchdog.halt)

    if engine.in_memory:
        return call.run(play, watchdog)
    # This build keeps the game in registers. It cannot hang, but neither can it show the position of a fault,
    # so after a fault the deals are played again on a build that can.
    call.played.status = status_of(play)
    if call.played.status == FAILED:
        return play_on_engine(setup_for(job).builds.calling, job, start, stop, watchdog)
    return call.played


def play_fast(job: JobDescription, start: int, stop: int, watchdog: Watchdog) -> Played:
    """Plays some deals on the best build so far. A build on trial plays them too, and is dropped if it disagrees."""
    builds = setup_for(job).builds
    on_trial = builds.on_trial()
    played = play_on_engine(builds.best, job, start, stop, watchdog)
    if on_trial and played.status == DONE:
        tried = play_on_engine(on_trial, job, start, stop, watchdog)
        if tried.status == DONE and np.array_equal(tried.sums, played.sums):
            builds.note_agreement((stop - start) * job.games_per_deal)
        elif tried.status != STOPPED:
            builds.drop_the_one_on_trial()
    return played
