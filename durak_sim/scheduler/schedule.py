"""Cutting jobs into chunks, and entering the answers in the order of the deals.

Chunks are sized by time, so they differ from run to run. The ledgers do not: they are sums of integers.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from durak_sim.common.errors import StrategyError
from durak_sim.rules import Rules
from durak_sim.scheduler.builds import Remaining
from durak_sim.scheduler.chunks import Chunk
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger

FIRST_CHUNK = 256  # deals, while the pace is unknown
FARTHEST_AHEAD = 4  # while other jobs wait, a chunk that starts at deal n ends by this many times n, or n + FIRST_CHUNK
# The most answers that wait for earlier deals, as a multiple of the chunks that may be out at once.
# This bounds the work that is played but not yet saved.
MOST_WAITING = 2

Place = tuple[int, int]  # a deal and the number of a task. Work is done in the order of these
ChunkSize = Callable[[Job, int, bool], int]  # from the job, its deals left, and whether no other span waits


class Task(NamedTuple):
    job: Job
    ledger: Ledger
    deals: int  # to bring the ledger up to
    record: Callable[[list[str]], None] | None = None  # gets the lines of a job that is recorded, in their order


class Span(NamedTuple):
    """Some deals of a task. Spans sort by their start, so that all tasks advance together."""

    start: int
    task: int
    stop: int

    @property
    def place(self) -> Place:
        return self.start, self.task


class _Fault(NamedTuple):
    place: Place
    message: str


class Schedule:
    """What is still to be handed out for some tasks, what is out, and the answers that came before their turn."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = tasks
        self._to_do: list[Span] = []  # a heap
        self._games_to_do: Counter[Rules] = Counter()
        self._out: dict[Span, int] = {}  # each with the end of the span that it was cut from
        self._waiting: dict[Place, Chunk] = {}  # answers that wait until those for earlier deals have come
        self._fault: _Fault | None = None  # the earliest so far
        for number, task in enumerate(tasks):
            self._put(Span(task.ledger.deals, number, task.deals))

    @property
    def is_done(self) -> bool:
        return not self._to_do and not self._out

    @property
    def jobs_to_play(self) -> list[Job]:
        return [self.tasks[span.task].job for span in sorted(self._to_do)]

    def _games_in(self, span: Span) -> int:
        return (span.stop - span.start) * self.tasks[span.task].job.games_per_deal

    def _put(self, span: Span) -> None:
        """Adds a span to what is to be handed out, unless it is empty."""
        if span.start < span.stop:
            heapq.heappush(self._to_do, span)
            self._games_to_do[self.tasks[span.task].job.rules] += self._games_in(span)

    def _take(self) -> Span:
        span = heapq.heappop(self._to_do)
        self._games_to_do[self.tasks[span.task].job.rules] -= self._games_in(span)
        return span

    def can_hand_out(self, most_out: int) -> bool:
        if not self._to_do or len(self._out) >= most_out:
            return False
        if len(self._waiting) < MOST_WAITING * most_out:
            return True
        # One chunk lags far behind, so only the gaps before the waiting answers are filled.
        return self._to_do[0].place < max(self._waiting)

    def hand_out(self, chunk_size: ChunkSize) -> Span:
        """Cuts the next chunk off the earliest span, and notes that it is out."""
        whole = self._take()
        job = self.tasks[whole.task].job
        others_wait = bool(self._to_do)
        end = whole.start + chunk_size(job, whole.stop - whole.start, not others_wait)
        if others_wait and not job.one_block:
            farthest = max(FARTHEST_AHEAD * whole.start, whole.start + FIRST_CHUNK)
            end = min(end, farthest)
        end = min(job.cut_at(end), whole.stop)
        self._put(whole._replace(start=end))
        span = whole._replace(stop=end)
        self._out[span] = whole.stop
        return span

    def remaining_after(self, span: Span) -> Remaining:
        """The games that are known to come after a span that is out."""
        rest = Span(span.stop, span.task, self._out[span])
        rules = self.tasks[span.task].job.rules
        return Remaining(self._games_in(rest), self._games_to_do[rules])

    def enter(self, span: Span, chunk: Chunk) -> None:
        """Takes the answer for a span, and adds to the task's ledger every chunk that now follows on without a gap."""
        del self._out[span]
        if chunk.fault:
            fault = _Fault((chunk.fault_deal, span.task), chunk.fault)
            self._fault = min(fault, self._fault or fault)
        else:
            self._waiting[span.place] = chunk
            self._put(span._replace(start=chunk.stop))  # the deals that the worker had no time for
        task = self.tasks[span.task]
        while (task.ledger.deals, span.task) in self._waiting:
            _add_to_ledger(task, self._waiting.pop((task.ledger.deals, span.task)))
        if self._fault:  # only an earlier fault is still of interest
            self._to_do = sorted(span for span in self._to_do if span.place < self._fault.place)

    def raise_earliest_fault(self) -> None:
        """Raises the fault that has been found, if any, once no earlier deal can still have a fault."""
        if self._fault and not self._to_do and all(span.place > self._fault.place for span in self._out):
            raise StrategyError(self._fault.message)


def _add_to_ledger(task: Task, chunk: Chunk) -> None:
    if task.record:
        task.record(chunk.lines)
    task.ledger.rows += chunk.rows
    task.ledger.moves += chunk.moves
    for piece in chunk.pieces:
        task.ledger.add(piece, task.job.one_block)
