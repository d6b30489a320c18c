"""Cutting jobs into chunks for the workers, and entering their answers in the order of the deals.

Chunks are sized by time, so they differ from run to run. The ledgers do not: they are sums of integers.
"""

import heapq
import queue
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from durak_sim.errors import StrategyError
from durak_sim.runner.jobs import Job
from durak_sim.runner.ledger import Ledger
from durak_sim.runner.progress import Progress
from durak_sim.runner.table import Chunk
from durak_sim.runner.threads import Workers

FIRST_CHUNK = 256  # deals, while the pace is unknown
SAVE_SECONDS = 1.0
MOST_ROWS = 1 << 17  # of single games, held in memory


class Task(NamedTuple):
    job: Job
    ledger: Ledger
    deals: int  # to bring the ledger up to


class Dealer:
    def __init__(self, hire: Callable[[], Workers]) -> None:
        self._hire = hire
        self._pace: dict[Any, float] = {}  # games a second
        self._saved = time.monotonic()
        self.save: Callable[[], None] = lambda: None
        self.progress = Progress()
        self.seconds = 0.0  # spent playing

    @cached_property
    def workers(self) -> Workers:
        """Hired only when there is something to play."""
        return self._hire()

    def close(self) -> None:
        self.progress.close()
        if "workers" in vars(self):
            self.workers.close()

    def _pace_key(self, job: Job) -> Any:
        return job.matches, *(entrant.source["hash"] for entrant in job.entrants)

    def _chunk_deals(self, job: Job, left: int, last: bool) -> int:
        pace = self._pace.get(self._pace_key(job))
        deals = int(pace * self.workers.chunk_seconds / job.games_per_deal) if pace else FIRST_CHUNK
        # Towards the end chunks shrink, so that the workers finish together.
        share = max(-(-left // self.workers.size), deals // 64) if last else left
        return max(1, min(deals, share, left))

    def _save(self) -> None:
        self._saved = time.monotonic()
        self.save()

    def _next_answer(self) -> tuple[Any, Chunk]:
        while True:
            if time.monotonic() - self._saved >= SAVE_SECONDS:
                self._save()
            try:
                ticket, answer = self.workers.answers.get(timeout=0.1)
            except queue.Empty:
                self.workers.check()
                continue
            if isinstance(answer, BaseException):
                raise answer
            return ticket, answer

    def play(self, tasks: Sequence[Task]) -> None:
        """Plays what the ledgers lack. Of several faults the first in order is raised, whatever the workers."""
        to_do = [(n, task.ledger.deals, task.deals) for n, task in enumerate(tasks) if task.ledger.deals < task.deals]
        if not to_do:
            return
        window, began = 2 * self.workers.size, time.perf_counter()
        early: dict[tuple[int, int], Chunk] = {}  # answers that wait for earlier deals
        busy: set[tuple[int, int, int]] = set()
        fault: tuple[tuple[int, int], str] | None = None
        while to_do or busy:
            # When one chunk lags far behind, only gaps are filled, which bounds the work that is not saved.
            while to_do and len(busy) < window and (len(early) < 2 * window or to_do[0][:2] < max(early)):
                number, start, stop = heapq.heappop(to_do)
                end = start + self._chunk_deals(tasks[number].job, stop - start, last=not to_do)
                if end < stop:
                    heapq.heappush(to_do, (number, end, stop))
                busy.add((number, start, end))
                self.workers.start((number, start, end), tasks[number].job, start, end)

            (number, start, end), chunk = self._next_answer()
            busy.remove((number, start, end))
            job, ledger, _ = tasks[number]
            if chunk.fault:
                fault = min(filter(None, [fault, ((number, start), chunk.fault)]))
            else:
                games = (chunk.stop - start) * job.games_per_deal
                self._pace[self._pace_key(job)] = games / max(chunk.seconds, 1e-9)
                self.progress.advance(games)
                early[number, start] = chunk
                if chunk.stop < end:
                    heapq.heappush(to_do, (number, chunk.stop, end))
            while ready := early.pop((number, ledger.deals), None):
                ledger.rows += ready.rows
                for piece in ready.pieces:
                    ledger.add(piece, job.one_block)
            if sum(map(len, ledger.rows)) >= MOST_ROWS:
                self._save()
            if fault:
                to_do = sorted(span for span in to_do if span[:2] < fault[0])
                if not to_do and all(span[:2] > fault[0] for span in busy):
                    raise StrategyError(fault[1])
        self.seconds += time.perf_counter() - began
