"""Workers that are threads of this process."""

import math
import os
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from durak_sim.jobs.job import Job
from durak_sim.runner.chunks import Chunk, play_chunk, prepare
from durak_sim.runner.engines import Remaining
from durak_sim.runner.watchdog import Stall, Watchdog, look_seconds

THREAD_NAME = "durak-sim"
GRACE_SECONDS = 1.0  # for a game that is merely slow to end, once it is no longer wanted
GROUPS, OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
Value = TypeVar("Value")
Answers = queue.SimpleQueue[tuple[Any, Chunk | BaseException]]


class Workers(Protocol):
    size: int
    chunk_seconds: float
    answers: Answers

    def prepare(self, jobs: Sequence[Job], meanwhile: Callable[[], None]) -> None:
        """Before the clock starts. `meanwhile` is other work that may be done while an engine is made."""

    def start(self, ticket: Any, job: Job, start: int, stop: int, remaining: Remaining) -> None:
        """Has a chunk played, and puts it into `answers` with its ticket."""

    def check(self) -> list[Stall]:
        """Raises if no answer can come, and else returns the decisions that are taking long."""

    def close(self) -> None: ...


def _quota_of_cores() -> float:
    """A container's share of the processors, from the control groups of this process, in version 2 or 1."""
    quotas, groups = [math.inf], ["/"]
    with suppress(OSError):
        groups += [line.split(":", 2)[2] for line in OWN_GROUPS.read_text().splitlines()]
    for group in {path for name in groups for path in (Path(name), *Path(name).parents)}:
        for root, names in ((GROUPS, ["cpu.max"]), (GROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"])):
            with suppress(OSError, ValueError):
                folder = root / group.relative_to("/")
                quota, period = map(int, " ".join((folder / name).read_text() for name in names).split())
                quotas.append(quota / period)
    return min(quota for quota in quotas if quota > 0)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(cores, _quota_of_cores()))


def _aside(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name=THREAD_NAME, daemon=True).start()


def any_at_work() -> bool:
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())


def _started(work: Callable[[], Value]) -> Future[Value]:
    outcome: Future[Value] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    _aside(attempt)
    return outcome


def interruptibly(work: Callable[[], Value], meanwhile: Callable[[], None] = lambda: None) -> Value:
    """Runs `work` on the side, since Python cannot answer Ctrl-C while it waits for LLVM or for compiled code."""
    outcome = _started(work)
    meanwhile()
    while not wait([outcome], timeout=0.1).done:
        pass
    return outcome.result()


def watched(
    job: Job, work: Callable[[Watchdog], Value], tell: Callable[[list[Stall]], None], watchdog: Watchdog
) -> Value | Stall:
    """Like `interruptibly`, for work that plays. It ends early with a stall that is a fault, or if `tell` raises."""

    def guarded() -> Value:
        with watchdog.on_duty():
            return work(watchdog)

    outcome = _started(guarded)
    try:
        while not wait([outcome], timeout=look_seconds(job)).done:
            stall = watchdog.look()
            if stall and stall.fault:
                return stall
            tell([stall] if stall else [])
        return outcome.result()
    finally:
        watchdog.dismiss()


class Threads:
    """Daemon threads, unlike an executor's: a strategy stuck in a loop must not keep the process alive."""

    chunk_seconds = 0.1

    def __init__(self, size: int) -> None:
        self.size = size
        self.answers: Answers = queue.SimpleQueue()
        self._orders: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._tickets: dict[Watchdog, Any] = {}  # whoever takes a ticket out answers for it
        self._watchdogs = [self._hire() for _ in range(size)]

    def _hire(self) -> Watchdog:
        watchdog = Watchdog(alone=self.size == 1)
        _aside(lambda: self._work(watchdog))
        return watchdog

    def _work(self, watchdog: Watchdog) -> None:
        with watchdog.on_duty():
            for ticket, job, start, stop, remaining in iter(self._orders.get, None):
                self._tickets[watchdog] = ticket
                answer: Chunk | BaseException
                try:
                    answer = play_chunk(job, start, stop, 2 * self.chunk_seconds, watchdog, remaining)
                except BaseException as error:
                    answer = error
                if self._tickets.pop(watchdog, None) is None or watchdog.halt[0]:
                    return
                self.answers.put((ticket, answer))

    def prepare(self, jobs: Sequence[Job], meanwhile: Callable[[], None]) -> None:
        interruptibly(lambda: prepare(jobs), meanwhile)

    def start(self, ticket: Any, job: Job, start: int, stop: int, remaining: Remaining) -> None:
        self._orders.put((ticket, job, start, stop, remaining))

    def check(self) -> list[Stall]:
        stalls = []
        for place, watchdog in enumerate(self._watchdogs):
            stall = watchdog.look()
            if stall and not stall.fault:
                stalls.append(stall)
            elif stall and (ticket := self._tickets.pop(watchdog, None)):
                watchdog.dismiss()
                self._watchdogs[place] = self._hire()
                self.answers.put((ticket, Chunk.failed(stall)))
        return stalls

    def close(self) -> None:
        for watchdog in self._watchdogs:
            watchdog.dismiss(GRACE_SECONDS)
            self._orders.put(None)
