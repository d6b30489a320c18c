"""Workers that are threads of this process."""

import queue
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any, Protocol

from durak_sim.common.background import Value, interruptibly, started
from durak_sim.scheduler.builds import Remaining
from durak_sim.scheduler.chunks import Chunk, play_chunk, prepare
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.host_pool import HostPool, Worker
from durak_sim.scheduler.watchdog import NOTICED_SECONDS, Stall, Watchdog, look_seconds

GRACE_SECONDS = 1.0  # for a game that is merely slow to end, once it is no longer wanted
Answers = queue.SimpleQueue[tuple[Any, Chunk | BaseException]]


class Workers(Protocol):
    size: int
    chunk_seconds: float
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
    """Like `interruptibly`, for work that plays. It ends early with a stall that is a fault, or if `tell` raises."""

    def guarded() -> Value:
        with watchdog.watching():
            return work()

    outcome = started(guarded)
    try:
        while not wait([outcome], timeout=look_seconds(job)).done:
            stall = watchdog.look()
            if stall and stall.fault:
                return stall
            tell([stall] if stall else [])
        return outcome.result()
    finally:
        watchdog.stop()


class Threads:
    """Workers on daemon threads, unlike an executor's, so that a stuck strategy cannot keep the process alive."""

    chunk_seconds = 0.1

    def __init__(self, size: int, hosts: HostPool) -> None:
        self.size, self._hosts = size, hosts
        self.answers: Answers = queue.SimpleQueue()
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._tickets: dict[Watchdog, Any] = {}  # whoever takes a ticket out answers for it
        self._running: dict[Watchdog, Future[None]] = {}
        self._watchdogs = [self._new_thread() for _ in range(size)]

    def _new_thread(self) -> Watchdog:
        watchdog = Watchdog()
        self._running[watchdog] = started(lambda: self._work(watchdog))
        return watchdog

    def _work(self, watchdog: Watchdog) -> None:
        with watchdog.watching():
            for ticket, job, start, stop, remaining in iter(self._requests.get, None):
                self._tickets[watchdog] = ticket
                answer: Chunk | BaseException
                try:
                    answer = play_chunk(
                        job, start, stop, 2 * self.chunk_seconds, Worker(self._hosts, watchdog), remaining
                    )
                except BaseException as error:
                    answer = error
                if self._tickets.pop(watchdog, None) is None or watchdog.halt[0]:
                    return
                self.answers.put((ticket, answer))

    def prepare(self, jobs: Sequence[Job]) -> None:
        interruptibly(lambda: prepare(jobs))

    def start(self, ticket: Any, job: Job, start: int, stop: int, remaining: Remaining) -> None:
        self._requests.put((ticket, job, start, stop, remaining))

    def check(self) -> list[Stall]:
        stalls = []
        for place, watchdog in enumerate(self._watchdogs):
            stall = watchdog.look()
            if stall and not stall.fault:
                stalls.append(stall)
            elif stall and (ticket := self._tickets.pop(watchdog, None)):
                watchdog.stop()
                self._watchdogs[place] = self._new_thread()
                self.answers.put((ticket, Chunk.failed(stall)))
        return stalls

    def close(self) -> None:
        for watchdog in self._watchdogs:
            watchdog.stop(GRACE_SECONDS)
            self._requests.put(None)
        # A bot that plays in this process must have given back the working folder before the caller goes on.
        wait([self._running[watchdog] for watchdog in self._watchdogs], NOTICED_SECONDS)
