"""Workers that are threads of this process."""

import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, Protocol, TypeVar

from durak_sim.runner.jobs import Job
from durak_sim.runner.table import Chunk, halt_flag, play_chunk, warm_up

THREAD_NAME = "durak-sim"
Value = TypeVar("Value")
Answers = queue.SimpleQueue[tuple[Any, Chunk | BaseException]]


class Workers(Protocol):
    size: int
    chunk_seconds: float
    answers: Answers

    def start(self, ticket: Any, job: Job, start: int, stop: int) -> None:
        """Has a chunk played, and puts it into `answers` with its ticket."""

    def check(self) -> None:
        """Raises if no answer can come."""

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _aside(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name=THREAD_NAME, daemon=True).start()


def any_at_work() -> bool:
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())


def interruptibly(work: Callable[[], Value]) -> Value:
    """Runs `work` on the side, since Python cannot answer Ctrl-C while it waits for LLVM or for compiled code."""
    outcome: Future[Value] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    _aside(attempt)
    while not wait([outcome], timeout=0.1).done:
        pass
    return outcome.result()


class Threads:
    """Daemon threads, unlike an executor's: a strategy stuck in a loop must not keep the process alive."""

    chunk_seconds = 0.1

    def __init__(self, size: int) -> None:
        interruptibly(warm_up)
        self.size = size
        self.answers: Answers = queue.SimpleQueue()
        self._orders: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._halt = halt_flag()
        for _ in range(size):
            _aside(self._work)

    def _work(self) -> None:
        for ticket, job, start, stop in iter(self._orders.get, None):
            try:
                self.answers.put((ticket, play_chunk(job, start, stop, 2 * self.chunk_seconds, self._halt)))
            except BaseException as error:
                self.answers.put((ticket, error))

    def start(self, ticket: Any, job: Job, start: int, stop: int) -> None:
        self._orders.put((ticket, job, start, stop))

    def check(self) -> None:
        pass

    def close(self) -> None:
        self._halt[0] = 1
        for _ in range(self.size):
            self._orders.put(None)
