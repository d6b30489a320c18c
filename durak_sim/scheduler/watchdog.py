"""Watching a thread play, from outside, for a strategy that takes too long or crashes.

The game lies in memory that Python can read, so a decision that lasts shows as a game that does not change.
The engine does nothing for this but note which game it is at.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from durak_sim.engine.engine_job import EngineJob
from durak_sim.engine.leaks import REVIEWED
from durak_sim.game.state import OVER, GameState
from durak_sim.native.guard import Guard
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN
from durak_sim.players.overtime import interrupt, too_slow
from durak_sim.scheduler.description import Job
from durak_sim.views.view import snapshot

NOTICED_SECONDS = 0.25  # a decision that has lasted this long is named on Ctrl-C
WARNING_SECONDS = 10.0
LOOK_SECONDS = 0.05
STOP_TRIES = 500


class Stall(NamedTuple):
    """A decision that has not ended."""

    deal: int
    strategy: str
    seconds: float
    where: str  # the position, and how to see the game
    fault: str  # what makes it a fault, if anything does

    def __str__(self) -> str:
        what = self.fault or f"has been deciding one move for {self.seconds:.1f} s, and may be in an endless loop"
        return f"{self.strategy} {what}.\n{self.where}"


class GameInPlay(NamedTuple):
    """The game that one call of the engine is at."""

    job: Job
    game: GameState
    engine_job: EngineJob
    start: int  # its first deal

    def place(self) -> tuple[int, int]:
        """The deal, and the game within it."""
        deals, index = divmod(self.engine_job.played, self.job.games_per_deal)
        return self.start + deals, index

    def where(self) -> str:
        """The position, and how to see the game."""
        return f"{snapshot(self.game)}\n{self.job.how_to_see(*self.place())}"

    def entrant(self) -> Entrant:
        seated = self.job.seatings[self.place()[1]][1][self.game.seat]
        return self.job.entrants[-1 if self.engine_job.taken_over and seated == REVIEWED else seated]


Limit = Callable[[Entrant], float | None]


def look_seconds(job: Job) -> float:
    """How often to look, so that its limit on a move is kept to within a tenth or so."""
    return min(LOOK_SECONDS, (job.move_seconds or LOOK_SECONDS * 20) / 20)


class Watchdog:
    """Watches for slow moves. One thread plays within `watching`, and another calls `look` now and then."""

    def __init__(self) -> None:
        self._runs_python = False
        self.halt = np.zeros(32, np.int64)[16:17]  # it has a cache line to itself, since every game reads it
        self._guard = Guard()
        self._in_play: Callable[[], GameInPlay | None] | None = None
        self._limit: Limit | None = None
        self._armed_for: Job | None = None
        self._mark: Any = None
        self._since = self._looked = self._spent = 0.0
        self._worked: float | None = None
        self._task = self._thread = 0

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._task, self._thread = threading.get_native_id(), threading.get_ident()
        with self._guard:
            yield

    @contextmanager
    def following(
        self, job: Job, in_play: Callable[[], GameInPlay | None], limit: Limit | None = None, runs_python: bool = False
    ) -> Iterator[None]:
        """Watches some games. `limit` replaces the job's limit on a move; with `runs_python`, the thread asks bots."""
        if self._armed_for is not job:
            suspects = [entrant for entrant in job.entrants if entrant.source.origin != BUILT_IN] or job.entrants
            text = f"error: {' or '.join(dict.fromkeys(map(Entrant.introduced, suspects)))} crashed in native code.\n"
            self._guard.prepare(text.encode(errors="backslashreplace"))
            self._armed_for = job
        self._guard.arm()
        self._in_play, self._limit, self._runs_python = in_play, limit, runs_python
        try:
            yield
        finally:
            self._in_play = None
            self._guard.disarm()

    def _processor_seconds(self) -> float | None:
        """The processor time that the thread has used, unless it sleeps or the system does not tell."""
        with suppress(OSError, AttributeError):
            if Path(f"/proc/self/task/{self._task}/stat").read_text().rpartition(") ")[2][0] == "R":
                return time.clock_gettime(time.pthread_getcpuclockid(self._thread))
        return None

    def _count_time(self, now: float) -> None:
        """Counts a move's time. Waiting for a core is not the strategy's doing, and is left out."""
        worked = self._processor_seconds()
        if worked is None:
            self._spent += now - self._looked
        elif self._worked is not None:
            self._spent += worked - self._worked
        self._worked = worked

    def look(self) -> Stall | None:
        if not (in_play := (following := self._in_play) and following()):
            self._mark = None
            return None
        job, game, engine_job, _ = in_play
        now, mark = time.monotonic(), (job, in_play.start, engine_job.played, game.noise, int(game.decisions.sum()))
        if mark != self._mark or game.phase == OVER:
            self._mark, self._since, self._spent, self._worked = mark, now, 0.0, None
        elif job.move_seconds or self._limit:
            self._count_time(now)
        self._looked, fault = now, ""
        if crash := self._guard.crash:
            fault = f"crashed in native code ({crash}). Look for a recursion without end, or a bad pointer"
        elif (limit := self._limit(in_play.entrant()) if self._limit else job.move_seconds) and self._spent > limit:
            fault = too_slow(job.move_seconds or limit)
        elif now - self._since < NOTICED_SECONDS:
            return None
        in_play = GameInPlay(job, game.copy(), EngineJob(engine_job.words.copy()), in_play.start)
        if not crash and (in_play.game.noise, int(in_play.game.decisions.sum())) != mark[3:]:
            return None
        return Stall(in_play.place()[0], in_play.entrant().introduced(), now - self._since, in_play.where(), fault)

    def stop(self, grace: float = 0.0) -> None:
        """Ends the thread's play. If it is still in a game after `grace` seconds, it is put to sleep for good."""
        self.halt[0] = 1

        def stop_thread() -> None:
            time.sleep(grace)
            if self._in_play is not None and self._runs_python:
                interrupt(self._thread)
            for _ in range(STOP_TRIES):
                if self._in_play is None or self._guard.stop():
                    return
                time.sleep(0.002)

        if self._in_play is not None:
            threading.Thread(target=stop_thread, daemon=True).start()
