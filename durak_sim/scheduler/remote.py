"""What runs on a cluster's workers."""

import pickle
import sys
import threading
import time
from functools import lru_cache, partial
from typing import Any

from durak_sim.common.errors import DurakError
from durak_sim.common.files import digest
from durak_sim.common.version import __version__
from durak_sim.native.cache import NUMBA_VERSION, package_digest
from durak_sim.players.plugins.builtins import builtin_digest
from durak_sim.scheduler.builds import Remaining, general
from durak_sim.scheduler.chunks import Chunk
from durak_sim.scheduler.host_pool import HostPool, Worker
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.threads import watched
from durak_sim.scheduler.watchdog import Stall

REPORT_SECONDS = 1.0  # between two messages to the client about a decision that takes long
IDLE_SECONDS = 2.0  # after which a host that has nothing to play is ended
_unpickling = threading.Lock()


@lru_cache(maxsize=1)
def versions() -> str:
    """A string with all the versions that must agree between a client and its workers."""
    source = digest(f"{package_digest()} {builtin_digest()}".encode())[:12]
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"durak-sim {__version__} (engine {source}), numba {NUMBA_VERSION}, Python {python}"


def mismatch(worker: str, theirs: str, ours: str) -> DurakError:
    return DurakError(f"{worker} has {theirs}, but this run has {ours}. Install the same versions on every worker.")


@lru_cache(maxsize=64)
def _unpickled(pickled_job: bytes) -> Job:
    general()  # compiling is no part of a chunk's time
    return pickle.loads(pickled_job)


@lru_cache(maxsize=16)
def _hosts_of(topic: str) -> HostPool:
    """The host processes of one run. A run is known by its `topic`, the name under which Dask passes its events."""
    return HostPool()


def _close_hosts_soon(hosts: HostPool) -> None:
    """Closes idle hosts after a while, since nobody tells a worker that a run is over."""
    timer = threading.Timer(IDLE_SECONDS, hosts.close_idle, [IDLE_SECONDS])
    timer.daemon = True
    timer.start()


class _Unwanted(Exception):
    """Raised when the client has left."""


class _StallReporter:
    """Reports this task's slow decisions to the client, under the run's `topic`."""

    def __init__(self, topic: str) -> None:
        from distributed import get_worker

        self._topic = topic
        self._dask_worker: Any = get_worker()
        self._task_key = self._dask_worker.get_current_task()
        self._reported_at = 0.0

    def report(self, stalls: list[Stall]) -> None:
        """Sends the first stall, at most once in REPORT_SECONDS. Raises _Unwanted if the task has been cancelled."""
        task = self._dask_worker.state.tasks.get(self._task_key)
        if task is None or task.state == "cancelled":
            raise _Unwanted
        if stalls and time.monotonic() - self._reported_at > REPORT_SECONDS:
            self._reported_at = time.monotonic()
            self._dask_worker.log_event(self._topic, [self._task_key, *stalls[0]])


def _play_chunk(job: Job, start: int, stop: int, seconds: float, topic: str, remaining: Remaining) -> Chunk:
    worker = Worker(_hosts_of(topic))
    work = partial(job.play_chunk, start, stop, seconds, worker, remaining)
    try:
        answer = watched(job, work, _StallReporter(topic).report, worker.watchdog)
    finally:
        if job.hosted:
            _close_hosts_soon(worker.hosts)
    return Chunk.stalled(answer) if isinstance(answer, Stall) else answer


def play(
    client_versions: str,
    pickled_job: bytes,
    start: int,
    stop: int,
    seconds: float,
    topic: str,
    remaining: tuple[int, int],
) -> bytes:
    """Plays a chunk, and returns the pickled Chunk or DurakError. Slow decisions are reported under `topic`."""
    # Checked for every chunk, since a worker may join at any time.
    if client_versions != versions():
        return pickle.dumps(mismatch("a worker", versions(), client_versions))
    try:
        with _unpickling:
            job = _unpickled(pickled_job)
        chunk = _play_chunk(job, start, stop, seconds, topic, Remaining(*remaining))
    except _Unwanted:
        return b""
    except DurakError as error:
        return pickle.dumps(error)
    return pickle.dumps(chunk)
