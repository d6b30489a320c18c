"""Cutting jobs into chunks for the workers, and entering their answers in the order of the deals.

Chunks are sized by time, so they differ from run to run. The ledgers do not: they are sums of integers.
"""

import heapq
import queue
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from durak_sim.common.errors import StrategyError
from durak_sim.players.player import Player
from durak_sim.rules import Rules
from durak_sim.scheduler.builds import Remaining
from durak_sim.scheduler.chunks import Chunk
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.host_pool import HostPool
from durak_sim.scheduler.ledger import Ledger
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Request
from durak_sim.scheduler.threads import Threads, Workers
from durak_sim.scheduler.watchdog import look_seconds

FIRST_CHUNK = 256  # deals, while the pace is unknown
FARTHEST_AHEAD = 4  # times the deals played
SAVE_SECONDS = 1.0
MOST_ROWS = 1 << 17  # of single games, held in memory
MOST_MOVES = 1 << 15


class Task(NamedTuple):
    job: Job
    ledger: Ledger
    deals: int  # to bring the ledger up to
    record: Callable[[list[str]], None] | None = None  # gets the lines of a job that is recorded, in their order


class Span(NamedTuple):
    """Some deals of a task. They sort by their start, so that all tasks advance together."""

    start: int
    task: int
    stop: int


class Coordinator:
    """The owner of one command's workers and hosts. `cluster` is an address, or "local"."""

    def __init__(self, threads: int, cluster: str | None = None, in_process: bool = True) -> None:
        """Without `in_process`, a class from a notebook gets a host even on one thread."""
        self._threads, self._cluster = threads, cluster
        self.hosts = HostPool(in_process=in_process and threads == 1 and cluster is None)
        self._pace: dict[Any, float] = {}  # games a second
        self._save_at = time.monotonic() + SAVE_SECONDS
        self._check_at = 0.0
        self.save: Callable[[], None] = lambda: None
        self.files_read: dict[Player, set[str]] = defaultdict(set)
        self.progress = Progress()
        self.seconds = 0.0  # spent playing

    @cached_property
    def workers(self) -> Workers:
        """The workers, which are started only when there is something to play."""
        if self._cluster is None:
            return Threads(self._threads, self.hosts)
        from durak_sim.scheduler.cluster import Cluster

        return Cluster(self._cluster, self._threads, self.progress.warn)

    def close(self) -> None:
        self.progress.close()
        if "workers" in vars(self):
            self.workers.close()
        self.hosts.close()

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """Games that are played within it do not count among those that the command says it played."""
        played = self.progress.games, self.seconds
        yield
        self.progress.games, self.seconds = played

    def _pace_key(self, job: Job) -> Any:
        return job.matches, *(entrant.code_key for entrant in job.entrants)

    def _chunk_deals(self, job: Job, left: int, last: bool) -> int:
        pace = self._pace.get(self._pace_key(job))
        deals = int(pace * self.workers.chunk_seconds / job.games_per_deal) if pace else FIRST_CHUNK
        if job.per_move or job.recorded:  # so that few rows wait for those of an earlier chunk
            deals = min(deals, job.most_deals)
        # Towards the end chunks shrink, so that the workers finish together.
        share = max(-(-left // self.workers.size), deals // 64) if last else left
        return max(1, min(deals, share, left))

    def _save(self) -> None:
        began = time.monotonic()
        self.save()
        # A league of thousands of pairings is slow to save, and must still spend its time playing.
        self._save_at = time.monotonic() + max(SAVE_SECONDS, 5 * (time.monotonic() - began))

    def _next_answer(self, look: float) -> tuple[Any, Chunk]:
        while True:
            if time.monotonic() >= self._save_at:
                self._save()
            if time.monotonic() >= self._check_at:
                self.progress.note_stalls(self.workers.check())
                self._check_at = time.monotonic() + look
            try:
                ticket, answer = self.workers.answers.get(timeout=look)
            except queue.Empty:
                continue
            if isinstance(answer, BaseException):
                raise answer
            return ticket, answer

    def play(self, tasks: Sequence[Task]) -> None:
        """Plays what the ledgers lack. Of several faults, that of the earliest deal is raised, whatever the workers."""
        to_do = sorted(Span(task.ledger.deals, n, task.deals) for n, task in enumerate(tasks))
        if to_do := [span for span in to_do if span.start < span.stop]:
            self.workers.prepare([tasks[span.task].job for span in to_do])
            began = time.perf_counter()
            with self.progress.naming_stalls():
                self._play(tasks, to_do)
            self.seconds += time.perf_counter() - began

    def play_afresh(self, requests: Sequence[Request]) -> list[Ledger]:
        """An Ask that keeps nothing."""
        self.play(tasks := [Task(job, Ledger(), deals) for _, job, deals in requests])
        return [task.ledger for task in tasks]

    def _play(self, tasks: Sequence[Task], to_do: list[Span]) -> None:
        window, look = 2 * self.workers.size, min(look_seconds(task.job) for task in tasks)
        early: dict[tuple[int, int], Chunk] = {}  # answers that wait for earlier deals
        busy: set[Span] = set()
        fault: tuple[tuple[int, int], str] | None = None
        to_come: Counter[Rules] = Counter()
        for start, number, stop in to_do:
            to_come[tasks[number].job.rules] += (stop - start) * tasks[number].job.games_per_deal
        while to_do or busy:
            # When one chunk lags far behind, only gaps are filled, which bounds the work that is not saved.
            while to_do and len(busy) < window and (len(early) < 2 * window or to_do[0][:2] < max(early)):
                start, number, stop = heapq.heappop(to_do)
                job = tasks[number].job
                end = start + self._chunk_deals(job, stop - start, last=not to_do)
                if to_do and not job.one_block:  # no job runs far ahead of the others
                    end = min(end, max(FARTHEST_AHEAD * start, start + FIRST_CHUNK))
                if (end := min(job.cut_at(end), stop)) < stop:
                    heapq.heappush(to_do, Span(end, number, stop))
                busy.add(Span(start, number, end))
                to_come[job.rules] -= (end - start) * job.games_per_deal
                remaining = Remaining((stop - end) * job.games_per_deal, to_come[job.rules])
                self.workers.start(Span(start, number, end), job, start, end, remaining)

            span, chunk = self._next_answer(look)
            busy.remove(span)
            for warning in chunk.warnings:
                self.progress.warn(warning)
            job, ledger, _, record = tasks[span.task]
            for place, paths in chunk.files_read.items():
                self.files_read[job.entrants[place].player] |= paths
            if chunk.fault:
                fault = min(filter(None, [fault, ((chunk.fault_deal, span.task), chunk.fault)]))
            else:
                games = (chunk.stop - span.start) * job.games_per_deal
                self._pace[self._pace_key(job)] = games / max(chunk.seconds, 1e-9)
                self.progress.advance(games)
                early[span[:2]] = chunk
                if chunk.stop < span.stop:
                    heapq.heappush(to_do, span._replace(start=chunk.stop))
                    to_come[job.rules] += (span.stop - chunk.stop) * job.games_per_deal
            while ready := early.pop((ledger.deals, span.task), None):
                if record:
                    record(ready.lines)
                ledger.rows += ready.rows
                ledger.moves += ready.moves
                for piece in ready.pieces:
                    ledger.add(piece, job.one_block)
            if sum(map(len, ledger.rows)) >= MOST_ROWS or (job.per_move and sum(map(len, ledger.moves)) >= MOST_MOVES):
                self._save()
            if fault:
                to_do = sorted(span for span in to_do if span[:2] < fault[0])
                if not to_do and all(span[:2] > fault[0] for span in busy):
                    raise StrategyError(fault[1])
