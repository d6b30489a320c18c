"""Workers that are threads of this process."""

import queue
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple, Protocol

from durak_sim.common.background import Value, interruptibly, start_thread
from durak_sim.scheduler.builds import Remaining
from durak_sim.scheduler.chunks import Chunk
from durak_sim.scheduler.host_pool import HostPool, Worker
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.watchdog import NOTICED_SECONDS, Stall, Watchdog, look_seconds

GRACE_SECONDS = 1.0  # for a game that is merely slow to end, once it is no longer wanted
OVERRUN = 2  # a chunk is sized for `chunk_seconds`, and is cut short if it takes this many times as long
Answers = queue.SimpleQueue[tuple[Any, Chunk | BaseException]]


class Workers(Protocol):
    size: int  # how many chunks they can play at once
    chunk_seconds: float  # how long a chunk should take
    answers: Answers

    def prepare(self, jobs: Sequence[Job]) -> None:
        """Gets ready to play these jobs, before the clock starts."""

    def start(self, ticket: Any, job: Job, start: int, stop: int, remaining: Remaining) -> None:
        """Has a chunk played, and puts it into `answers` with its ticket."""

    def check(self) -> list[Stall]:
        """Raises if no answer can come, and else returns the decisions that are taking long."""

    def close(self) -> None: ...


def watched(
    job: Job, work: Callable[[], Value], tell: Callable[[list[Stall]], None], watchdog: Watchdog
) -> Value | Stall:
    """Runs `work` on another thread under the watchdog, and returns its result.

    After each check by the watchdog, it calls `tell` with the decisions that are taking long. If such a stall is a
    fault, it returns that Stall at once. It also ends early if `tell` raises.
    """

    def guarded() -> Value:
        with watchdog.watching():
            return work()

    outcome = start_thread(guarded)
    try:
        while not wait([outcome], timeout=look_seconds(job)).done:
            stall = watchdog.look()
            if stall and stall.fault:
                return stall
            tell([stall] if stall else [])
        return outcome.result()
    finally:
        watchdog.stop()


class _Assignment(NamedTuple):
    ticket: Any
    job: Job
    start: int
    stop: int
    remaining: Remaining


class Threads:
    """Workers on daemon threads, unlike an executor's, so that a stuck strategy cannot keep the process alive.

    Each thread is known by its watchdog.
    """

    chunk_seconds = 0.1

    def __init__(self, size: int, hosts: HostPool) -> None:
        self.size = size
        self._hosts = hosts
        self.answers: Answers = queue.SimpleQueue()
        self._assignments: queue.SimpleQueue[_Assignment | None] = queue.SimpleQueue()  # None ends a thread
        self._tickets: dict[Watchdog, Any] = {}  # whoever pops a ticket must put its answer into `answers`
        self._running: dict[Watchdog, Future[None]] = {}
        self._watchdogs = [self._start_thread() for _ in range(size)]

    def _start_thread(self) -> Watchdog:
        watchdog = Watchdog()
        self._running[watchdog] = start_thread(lambda: self._work(watchdog))
        return watchdog

    def _answer_to(self, assignment: _Assignment, watchdog: Watchdog) -> Chunk | BaseException:
        worker = Worker(self._hosts, watchdog)
        seconds = OVERRUN * self.chunk_seconds
        try:
            return assignment.job.play_chunk(assignment.start, assignment.stop, seconds, worker, assignment.remaining)
        except BaseException as error:
            return error

    def _work(self, watchdog: Watchdog) -> None:
        """Each thread's loop: it plays assignments until it gets None, is given up, or is halted."""
        with watchdog.watching():
            while assignment := self._assignments.get():
                self._tickets[watchdog] = assignment.ticket
                answer = self._answer_to(assignment, watchdog)
                was_given_up = self._tickets.pop(watchdog, None) is None
                if was_given_up or watchdog.is_halted:
                    return
                self.answers.put((assignment.ticket, answer))

    def prepare(self, jobs: Sequence[Job]) -> None:
        def prepare_all() -> None:
            for job in jobs:
                job.prepare()

        interruptibly(prepare_all)

    def start(self, ticket: Any, job: Job, start: int, stop: int, remaining: Remaining) -> None:
        self._assignments.put(_Assignment(ticket, job, start, stop, remaining))

    def check(self) -> list[Stall]:
        """Returns the decisions that are taking long. A thread whose stall is a fault is replaced by a new thread."""
        stalls = []
        for place, watchdog in enumerate(self._watchdogs):
            stall = watchdog.look()
            if stall and stall.fault:
                self._give_up(place, stall)
            elif stall:
                stalls.append(stall)
        return stalls

    def _give_up(self, place: int, stall: Stall) -> None:
        watchdog = self._watchdogs[place]
        ticket = self._tickets.pop(watchdog, None)
        if ticket is None:  # the thread has just answered by itself
            return
        watchdog.stop()
        self._watchdogs[place] = self._start_thread()
        self.answers.put((ticket, Chunk.stalled(stall)))

    def close(self) -> None:
        for watchdog in self._watchdogs:
            watchdog.stop(GRACE_SECONDS)
            self._assignments.put(None)
        # A bot that plays in this process must have restored the working folder before the caller goes on.
        wait([self._running[watchdog] for watchdog in self._watchdogs], NOTICED_SECONDS)
