"""The owner of a command's workers: it hands chunks out, waits for their answers, and saves now and then."""

import queue
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from durak_sim.players.player import Player
from durak_sim.scheduler.chunks import Chunk
from durak_sim.scheduler.host_pool import HostPool
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Request
from durak_sim.scheduler.schedule import FIRST_CHUNK, Schedule, Span, Task
from durak_sim.scheduler.threads import Threads, Workers
from durak_sim.scheduler.watchdog import look_seconds

CHUNKS_PER_WORKER = 2  # that are out at once, so that no worker waits for its next chunk
SMALLEST_CHUNK_SHARE = 64  # the last chunks shrink to no less than the usual deals divided by this
SAVE_SECONDS = 1.0
PLAY_PER_SAVE = 5  # play lasts at least this many times as long as the last save, which is slow for a large league
MOST_ROWS = 1 << 17  # of single games that a ledger holds in memory before a save is forced
MOST_MOVES = 1 << 15  # likewise of single decisions


def _pace_key(job: Job) -> Any:
    """Jobs with the same key play about equally fast."""
    return job.matches, *(entrant.code_key for entrant in job.entrants)


def _holds_too_many_rows(task: Task) -> bool:
    if sum(len(rows) for rows in task.ledger.rows) >= MOST_ROWS:
        return True
    return task.job.per_move and sum(len(rows) for rows in task.ledger.moves) >= MOST_MOVES


class Coordinator:
    """The owner of one command's workers and hosts. `cluster` is an address, or "local"."""

    def __init__(self, threads: int, cluster: str | None = None, in_process: bool = True) -> None:
        """With `in_process` and one thread, a class from a notebook plays in this process instead of a subprocess."""
        self._threads = threads
        self._cluster = cluster
        self.hosts = HostPool(in_process=in_process and threads == 1 and cluster is None)
        self._games_a_second: dict[Any, float] = {}  # by `_pace_key`
        self._save_at = time.monotonic() + SAVE_SECONDS
        self._check_at = 0.0
        self.save: Callable[[], None] = lambda: None  # a run with a folder puts its own here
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
        workers_were_started = "workers" in vars(self)
        if workers_were_started:
            self.workers.close()
        self.hosts.close()

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """Games that are played within it do not count among those that the command says it played."""
        games = self.progress.games
        seconds = self.seconds
        yield
        self.progress.games = games
        self.seconds = seconds

    def play(self, tasks: Sequence[Task]) -> None:
        """Plays the deals that the ledgers lack. Of several faults, it always raises the one in the earliest deal."""
        schedule = Schedule(tasks)
        if schedule.is_done:
            return
        self.workers.prepare(schedule.jobs_to_play)
        began = time.perf_counter()
        with self.progress.naming_stalls():
            self._play(schedule)
        self.seconds += time.perf_counter() - began

    def play_afresh(self, requests: Sequence[Request]) -> list[Ledger]:
        """Plays the requests into new ledgers, which are not stored. It can serve as an Ask."""
        tasks = [Task(request.job, Ledger(), request.deals) for request in requests]
        self.play(tasks)
        return [task.ledger for task in tasks]

    def _play(self, schedule: Schedule) -> None:
        most_chunks_out = CHUNKS_PER_WORKER * self.workers.size
        check_seconds = min(look_seconds(task.job) for task in schedule.tasks)
        while not schedule.is_done:
            while schedule.can_hand_out(most_chunks_out):
                span = schedule.hand_out(self._chunk_deals)
                job = schedule.tasks[span.task].job
                self.workers.start(span, job, span.start, span.stop, schedule.remaining_after(span))
            span, chunk = self._wait_for_answer(check_seconds)
            task = schedule.tasks[span.task]
            self._note_chunk(task.job, chunk)
            schedule.enter(span, chunk)
            if _holds_too_many_rows(task):
                self._save()
            schedule.raise_earliest_fault()

    def _chunk_deals(self, job: Job, left: int, is_last_span: bool) -> int:
        """How many of the `left` deals the next chunk gets. With `is_last_span`, no other deals are yet to hand out."""
        deals = FIRST_CHUNK
        games_a_second = self._games_a_second.get(_pace_key(job))
        if games_a_second:
            deals = int(games_a_second * self.workers.chunk_seconds / job.games_per_deal)
        if job.per_move or job.recorded:  # so that few rows wait for those of an earlier chunk
            deals = min(deals, job.most_deals)
        if is_last_span:  # chunks shrink, so that the workers finish together
            equal_share = (left + self.workers.size - 1) // self.workers.size
            deals = min(deals, max(equal_share, deals // SMALLEST_CHUNK_SHARE))
        return max(1, min(deals, left))

    def _note_chunk(self, job: Job, chunk: Chunk) -> None:
        """Notes what a chunk reports beside its tallies: warnings, the files that were read, and the pace."""
        for warning in chunk.warnings:
            self.progress.warn(warning)
        for place, paths in chunk.files_read.items():
            self.files_read[job.entrants[place].player] |= paths
        if not chunk.fault:
            self._games_a_second[_pace_key(job)] = chunk.deals_a_second * job.games_per_deal
            self.progress.advance((chunk.stop - chunk.start) * job.games_per_deal)

    def _save(self) -> None:
        began = time.monotonic()
        self.save()
        ended = time.monotonic()
        self._save_at = ended + max(SAVE_SECONDS, PLAY_PER_SAVE * (ended - began))

    def _wait_for_answer(self, check_seconds: float) -> tuple[Span, Chunk]:
        """Returns the next chunk that a worker finishes. Meanwhile it saves when due, and checks on the workers."""
        while True:
            if time.monotonic() >= self._save_at:
                self._save()
            if time.monotonic() >= self._check_at:
                self.progress.note_stalls(self.workers.check())
                self._check_at = time.monotonic() + check_seconds
            try:
                span, answer = self.workers.answers.get(timeout=check_seconds)
            except queue.Empty:
                continue
            if isinstance(answer, BaseException):
                raise answer
            return span, answer
