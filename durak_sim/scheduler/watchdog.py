"""Watching a thread play, from outside, for a strategy that takes too long or crashes.

The game lies in memory that Python can read, so a decision that lasts shows as a game that does not change.
The engine does nothing for this but note which game it is at. A *look* is one reading of that memory.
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
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.players.overtime import interrupt, too_slow
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.seatings import Seats
from durak_sim.views.view import snapshot

NOTICED_SECONDS = 0.25  # a decision that has lasted this long is named on Ctrl-C
WARNING_SECONDS = 10.0  # a decision that has lasted this long gets a warning
LOOK_SECONDS = 0.05  # between two looks, at most
LOOKS_PER_LIMIT = 20  # so that a limit on a move is enforced to within a tenth or so
STOP_TRIES = 500  # a thread cannot be put to sleep at every moment, so this is tried again and again
STOP_PAUSE_SECONDS = 0.002
CACHE_LINE_SIZE = 16  # in 64-bit integers, on the processors with the longest lines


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

    job: JobDescription
    game: GameState
    engine_job: EngineJob
    start: int  # the first deal of that call

    @property
    def deal(self) -> int:
        return self.start + self.engine_job.played // self.job.games_per_deal

    @property
    def place_in_deal(self) -> int:
        return self.engine_job.played % self.job.games_per_deal

    @property
    def number(self) -> int:
        return self.job.number_of(self.deal, self.place_in_deal)

    @property
    def seated(self) -> Seats:
        return self.job.dealt_games[self.place_in_deal].seated

    @property
    def entrant_number(self) -> int:
        """Which entrant is to move. In a review, the reference may have taken over the reviewed entrant's seats."""
        number = self.seated[self.game.seat]
        if self.engine_job.taken_over and number == REVIEWED:
            return len(self.job.entrants) - 1
        return number

    def entrant(self) -> Entrant:
        return self.job.entrants[self.entrant_number]

    def where(self) -> str:
        """The position, and how to see the game."""
        return f"{snapshot(self.game)}\n{self.job.how_to_see(self.deal, self.place_in_deal)}"

    def decision(self) -> tuple[int, int]:
        """A pair that identifies the decision at hand: the round's noise, and how many decisions the round has had."""
        return self.game.noise, int(self.game.decisions.sum())

    def copy(self) -> "GameInPlay":
        """A copy that stays as it is while the game goes on."""
        return GameInPlay(self.job, self.game.copy(), EngineJob(self.engine_job.array.copy()), self.start)


Limit = Callable[[Entrant], float | None]  # the seconds that an entrant has for a move, if they are limited


def look_seconds(job: JobDescription) -> float:
    """How long to wait between two looks at a job's games."""
    if job.move_seconds:
        return min(LOOK_SECONDS, job.move_seconds / LOOKS_PER_LIMIT)
    return LOOK_SECONDS


def _flag_in_a_cache_line_of_its_own() -> Integers:
    """An array of one integer, with padding. Every game reads it, so nothing that other threads write may be near."""
    padded = np.zeros(2 * CACHE_LINE_SIZE, np.int64)
    return padded[CACHE_LINE_SIZE : CACHE_LINE_SIZE + 1]


def _crash_message(job: JobDescription) -> bytes:
    names = dict.fromkeys(entrant.introduced() for entrant in job.users_entrants or job.entrants)
    return f"error: {' or '.join(names)} crashed in native code.\n".encode(errors="backslashreplace")


class _MoveClock:
    """The time that a thread has spent on one move. Waiting for a core is not the strategy's doing, and is left out."""

    def __init__(self, thread: int, native_thread: int) -> None:
        self._thread = thread
        self._native_thread = native_thread
        self.started = time.monotonic()
        self.spent = 0.0
        self._read_at = self.started
        self._processor_before: float | None = None

    def _processor_seconds(self) -> float | None:
        """The processor time that the thread has used, or None if it sleeps or the system does not report it."""
        with suppress(OSError, AttributeError):
            status = Path(f"/proc/self/task/{self._native_thread}/stat").read_text()
            after_the_name = status.rpartition(") ")[2]
            if after_the_name.startswith("R"):  # running, or ready to
                return time.clock_gettime(time.pthread_getcpuclockid(self._thread))
        return None

    def advance(self) -> None:
        """Adds the time since the last call to `spent`."""
        now = time.monotonic()
        processor = self._processor_seconds()
        if processor is None:
            self.spent += now - self._read_at
        elif self._processor_before is not None:
            self.spent += processor - self._processor_before
        self._read_at = now
        self._processor_before = processor


class Watchdog:
    """Watches for slow moves. One thread plays within `watching`, and another calls `look` now and then."""

    def __init__(self) -> None:
        self.halt = _flag_in_a_cache_line_of_its_own()  # the engine stops once it is set
        self._guard = Guard()
        self._armed_for: JobDescription | None = None
        self._thread = 0
        self._native_thread = 0
        # What `following` was given.
        self._in_play: Callable[[], GameInPlay | None] | None = None
        self._limit: Limit | None = None
        self._runs_python = False
        # The decision that was seen at the last look, and its time.
        self._seen: Any = None
        self._clock = _MoveClock(self._thread, self._native_thread)

    @property
    def is_halted(self) -> bool:
        return bool(self.halt[0])

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Makes the calling thread the one that is watched."""
        self._thread = threading.get_ident()
        self._native_thread = threading.get_native_id()
        with self._guard:
            yield

    @contextmanager
    def following(
        self,
        job: JobDescription,
        in_play: Callable[[], GameInPlay | None],
        limit: Limit | None = None,
        runs_python: bool = False,
    ) -> Iterator[None]:
        """Within this context, `look` watches the game that `in_play` returns.

        `limit` replaces the job's limit on a move. `runs_python` says that the watched thread runs bots' Python code.
        """
        if self._armed_for is not job:
            self._guard.prepare(_crash_message(job))
            self._armed_for = job
        self._guard.arm()
        self._limit = limit
        self._runs_python = runs_python
        self._in_play = in_play
        try:
            yield
        finally:
            self._in_play = None
            self._guard.disarm()

    def _fault_of(self, in_play: GameInPlay) -> str:
        """Why the decision at hand is a fault (a crash, or else too much time), or an empty string if it is none."""
        if self._guard.crash:
            return f"crashed in native code ({self._guard.crash}). Look for a recursion without end, or a bad pointer"
        move_seconds = in_play.job.move_seconds
        limit = self._limit(in_play.entrant()) if self._limit else move_seconds
        if limit and self._clock.spent > limit:
            return too_slow(move_seconds or limit)
        return ""

    def look(self) -> Stall | None:
        """A Stall if the decision at hand is a fault or has lasted long, else None. It also advances the move clock."""
        find_game = self._in_play  # the playing thread may reset it at any moment
        in_play = find_game() if find_game else None
        if not in_play:
            self._seen = None
            return None
        decision = in_play.decision()
        seen = (in_play.job, in_play.start, in_play.engine_job.played, decision)
        if seen != self._seen or in_play.game.phase == OVER:
            self._seen = seen
            self._clock = _MoveClock(self._thread, self._native_thread)
        elif in_play.job.move_seconds or self._limit:
            self._clock.advance()

        fault = self._fault_of(in_play)
        seconds = time.monotonic() - self._clock.started
        if not fault and seconds < NOTICED_SECONDS:
            return None
        stalled = in_play.copy()
        has_moved_on = stalled.decision() != decision
        if has_moved_on and not self._guard.crash:
            return None
        return Stall(stalled.deal, stalled.entrant().introduced(), seconds, stalled.where(), fault)

    def stop(self, grace: float = 0.0) -> None:
        """Ends the thread's play. If it is still in a game after `grace` seconds, it is put to sleep for good."""
        self.halt[0] = 1
        if self._in_play is not None:
            threading.Thread(target=self._stop_by_force, args=[grace], daemon=True).start()

    def _stop_by_force(self, grace: float) -> None:
        time.sleep(grace)
        if self._in_play is not None and self._runs_python:
            interrupt(self._thread)
        for _ in range(STOP_TRIES):
            if self._in_play is None or self._guard.stop():
                return
            time.sleep(STOP_PAUSE_SECONDS)
