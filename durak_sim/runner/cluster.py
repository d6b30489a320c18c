"""Workers on a Dask cluster.

Dask itself gives a lost worker's chunks to another, up to `distributed.scheduler.allowed-failures` (3) times each.
A chunk depends on nothing but its job and deals, so playing it again is harmless.
"""

import asyncio
import logging
import pickle
import queue
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from durak_sim.errors import DurakError, InputError
from durak_sim.runner import remote
from durak_sim.runner.jobs import Job
from durak_sim.runner.table import warm_up
from durak_sim.runner.threads import Answers, interruptibly

CONNECT_SECONDS = 3
PATIENCE_SECONDS = 60  # with no worker at all
# Local workers have no dashboard to feed, and its probes would take their share of the same cores.
UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.monitor-interval": "2s",
}
LARGE_JOB = 1 << 16  # bytes; such a job is sent once, and not with every chunk


def _ask_build() -> Any:
    """A nested function travels by value, so that it runs even where durak-sim is missing."""

    def ask() -> str:
        try:
            from durak_sim.runner.remote import build
        except ImportError as error:
            return f"no usable durak-sim ({error})"
        return build()

    return ask


async def _knock(address: str) -> None:
    """Dask's own timeout does not cover the handshake, so a Client would wait for ever on a port that stays silent."""
    import distributed

    arguments = distributed.Security().get_connection_args("client")
    async with asyncio.timeout(CONNECT_SECONDS):
        line = await distributed.comm.connect(address, timeout=2 * CONNECT_SECONDS, **arguments)
    await line.close()


class Cluster:
    def __init__(self, address: str, local_workers: int) -> None:
        try:
            import dask
            import distributed
        except ImportError:
            raise InputError('--cluster needs Dask. In the checkout, run: pip install ".[cluster]"') from None
        self.answers: Answers = queue.SimpleQueue()
        self.size, self.chunk_seconds = 1, 0.4
        self._own: Any = None
        self._payloads: WeakKeyDictionary[Job, Any] = WeakKeyDictionary()
        self._checked = self._manned = time.monotonic()
        # Whatever goes wrong is told once, as an error of ours.
        self._levels = {log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))}
        for log in self._levels:
            log.setLevel(logging.CRITICAL)
        if address.strip().lower() == "local":
            interruptibly(warm_up)  # the workers then find it in the cache
            options: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
            # Even without a dashboard the scheduler serves HTTP; this keeps that on loopback too.
            options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
            with dask.config.set(UNWATCHED):
                self._own = distributed.LocalCluster(n_workers=local_workers, threads_per_worker=1, **options)
        try:
            if not self._own:
                interruptibly(lambda: asyncio.run(_knock(address)))
            with warnings.catch_warnings(action="ignore"):
                self._client = distributed.Client(self._own or address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError, OverflowError) as error:
            cause = str(error).split("\n")[0] or f"waited {CONNECT_SECONDS} s"
            self._restore_logs()
            raise InputError(
                f"no Dask scheduler answers at {address} ({cause}). "
                "Start one with `dask scheduler`, or use --cluster local."
            ) from None
        try:
            for worker, build in self._client.run(_ask_build(), on_error="ignore").items():
                if build != remote.build():
                    raise remote.mismatch(f"the worker at {worker}", build, remote.build())
            self._count_workers()
        except BaseException:
            self.close()
            raise

    def _count_workers(self) -> None:
        self._checked = time.monotonic()
        try:
            threads = sum(self._client.nthreads(callback_timeout=10).values())
        except Exception as error:
            raise DurakError(f"the Dask scheduler is gone ({type(error).__name__}). Run the command again.") from None
        if threads:
            self._manned = self._checked
            # One scheduler keeps up with about a hundred chunks a second, so more cores get longer chunks.
            self.size, self.chunk_seconds = threads, max(0.4, threads / 100)
        elif self._checked - self._manned > PATIENCE_SECONDS:
            raise DurakError(f"the cluster has had no worker for {PATIENCE_SECONDS} s. Start some with `dask worker`.")

    def check(self) -> None:
        if time.monotonic() - self._checked > 2:
            self._count_workers()

    def start(self, ticket: Any, job: Job, start: int, stop: int) -> None:
        self.check()
        if job not in self._payloads:
            payload = pickle.dumps(replace(job))
            # Unlike scattered data, a task's result is made again if its worker dies.
            with warnings.catch_warnings(action="ignore"):
                large = len(payload) > LARGE_JOB
                self._payloads[job] = self._client.submit(bytes, payload, pure=False) if large else payload
        arguments = remote.build(), self._payloads[job], start, stop, 2 * self.chunk_seconds
        self._client.loop.add_callback(self._collect, ticket, self._client.submit(remote.play, *arguments, pure=False))

    async def _collect(self, ticket: Any, future: Any) -> None:
        """Waits on the client's own loop, and so ends with it.

        `add_done_callback` has one thread for the whole process, which a wait on a closed client would block for ever.
        """
        try:
            answer = await self._client.gather(future, asynchronous=True)
        except DurakError as error:
            answer = error
        except Exception as error:
            answer = DurakError(f"the cluster failed: {type(error).__name__}: {error}")
        self.answers.put((ticket, answer))

    def _restore_logs(self) -> None:
        for log, level in self._levels.items():
            log.setLevel(level)

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=0.3)
        if self._own:
            # The workers hold nothing, and one in the middle of a chunk would keep us waiting.
            for nanny in self._own.workers.values():
                with suppress(Exception):
                    nanny.status = type(nanny.status).closing_gracefully
                    nanny.process.process._process.kill()
            with suppress(Exception):
                self._own.close(timeout=2)
        self._restore_logs()
