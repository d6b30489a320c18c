"""What runs on a cluster's workers."""

import pickle
import sys
import threading
import time
from functools import lru_cache, partial

from durak_sim.common.errors import DurakError
from durak_sim.common.files import digest
from durak_sim.common.version import __version__
from durak_sim.native.cache import NUMBA_VERSION, engine_digest
from durak_sim.players.plugins.builtins import builtin_digest
from durak_sim.scheduler.builds import Remaining, general
from durak_sim.scheduler.chunks import Chunk, play_chunk
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.host_pool import HostPool, Worker
from durak_sim.scheduler.threads import watched
from durak_sim.scheduler.watchdog import Stall

TELL_SECONDS = 1.0
IDLE_SECONDS = 2.0
_unpacking = threading.Lock()


@lru_cache(maxsize=1)
def build() -> str:
    """All that must agree between a client and its workers."""
    engine = digest(f"{engine_digest()} {builtin_digest()}".encode())[:12]
    python = ".".join(map(str, sys.version_info[:2]))
    return f"durak-sim {__version__} (engine {engine}), numba {NUMBA_VERSION}, Python {python}"


def mismatch(worker: str, theirs: str, ours: str) -> DurakError:
    return DurakError(f"{worker} has {theirs}, but this run has {ours}. Install the same versions on every worker.")


@lru_cache(maxsize=64)
def _job(payload: bytes) -> Job:
    general()
    return pickle.loads(payload)


@lru_cache(maxsize=16)
def _hosts_of(run: str) -> HostPool:
    return HostPool()


def _close_hosts_soon(hosts: HostPool) -> None:
    """Closes idle hosts after a while, since nobody tells a worker that a run is over."""
    timer = threading.Timer(IDLE_SECONDS, hosts.close_idle, [IDLE_SECONDS])
    timer.daemon = True
    timer.start()


class _Unwanted(Exception):
    """Raised when the client has left."""


def play(
    client: str, payload: bytes, start: int, stop: int, seconds: float, topic: str, to_come: tuple[int, int]
) -> bytes:
    """A pickled Chunk, or the DurakError that kept it from being played. Stalls are told under `topic`."""
    from distributed import get_worker

    # Checked for every chunk, since a worker may join at any time.
    if client != build():
        return pickle.dumps(mismatch("a worker", build(), client))
    worker, told = get_worker(), 0.0
    key = worker.get_current_task()

    def tell(stalls: list[Stall]) -> None:
        nonlocal told
        if getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
            raise _Unwanted
        if stalls and time.monotonic() - told > TELL_SECONDS:
            told = time.monotonic()
            worker.log_event(topic, [key, *stalls[0]])

    job, here = None, Worker(_hosts_of(topic))
    try:
        with _unpacking:
            job = _job(payload)
        work = partial(play_chunk, job, start, stop, seconds, here, Remaining(*to_come))
        answer = watched(job, work, tell, here.watchdog)
    except _Unwanted:
        return b""
    except DurakError as error:
        return pickle.dumps(error)
    finally:
        if job and job.hosted:
            _close_hosts_soon(here.hosts)
    return pickle.dumps(Chunk.failed(answer) if isinstance(answer, Stall) else answer)
