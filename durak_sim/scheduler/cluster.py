"""Workers on a Dask cluster.

Dask itself gives a lost worker's chunks to another, up to `distributed.scheduler.allowed-failures` (3) times each.
A chunk depends on nothing but its job and deals, so playing it again is harmless.
"""

import asyncio
import logging
import pickle
import queue
import time
import uuid
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import DurakError, InputError
from durak_sim.scheduler import remote
from durak_sim.scheduler.builds import Remaining, general
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.threads import Answers
from durak_sim.scheduler.watchdog import Stall

CONNECT_SECONDS = 3
PATIENCE_SECONDS = 60  # with no worker that takes work
SILENCE_SECONDS = 300  # with no word from a scheduler that is still connected
# Local workers have no dashboard to feed, and its probes would take their share of the same cores.
UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.monitor-interval": "2s",
}
NO_PAGES: dict[str, Any] = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}
LARGE_JOB = 1 << 16  # bytes; such a job is sent once, and not with every chunk


def _by_value(name: str) -> Any:
    """Calls `remote.NAME`. A nested function travels by value, so the scheduler need not import durak-sim."""

    def durak_sim_task(*arguments: Any) -> Any:
        import importlib

        try:
            remote = importlib.import_module("durak_sim.scheduler.remote")
        except ImportError as error:
            return f"no usable durak-sim ({error})"
        return getattr(remote, name)(*arguments)

    return FunctionType(durak_sim_task.__code__, {"__name__": "__main__"}, closure=durak_sim_task.__closure__)


async def _try_connecting(address: str) -> None:
    """Dask's own timeout does not cover the handshake, so a Client would wait for ever on a port that stays silent."""
    import distributed

    arguments = distributed.Security().get_connection_args("client")
    async with asyncio.timeout(CONNECT_SECONDS):
        line = await distributed.comm.connect(address, timeout=2 * CONNECT_SECONDS, **arguments)
    await line.close()


class Cluster:
    def __init__(self, address: str, local_workers: int, warn: Callable[[str], None]) -> None:
        try:
            import dask
            import distributed

            if address.strip().lower() == "local":  # for its certificate
                import cryptography  # noqa: F401
        except ImportError as error:
            missing = "Dask" if error.name in (None, "dask", "distributed") else f"the package {error.name}"
            raise InputError(f'--cluster needs {missing}. In the checkout, run: pip install ".[cluster]"') from None
        self.answers: Answers = queue.SimpleQueue()
        self.size, self.chunk_seconds = 1, 0.4
        self._local: Any = None
        self._payloads: WeakKeyDictionary[Job, Any] = WeakKeyDictionary()
        self._heard = self._had_workers = time.monotonic()
        self._warn, self._play, self._topic = warn, _by_value("play"), f"durak-sim-{uuid.uuid4().hex}"
        self._gone, self._paused = "", 0
        self._stalls: dict[str, tuple[float, Stall]] = {}  # by the key of their task, with when they were told
        # Whatever goes wrong is told once, as an error of ours.
        self._levels = {log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))}
        for log in self._levels:
            log.setLevel(logging.CRITICAL)
        if address.strip().lower() == "local":
            interruptibly(general)  # the workers then find it in the cache
            options: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
            # Even without a dashboard the scheduler serves HTTP; this keeps that on loopback too.
            options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
            # Dask would give each a core's share of the memory, and pause it there for good: compiling needs more.
            options["memory_limit"] = 0
            # Other users can reach loopback too, so its ports want a certificate that is made for this run alone.
            options["security"] = distributed.Security.temporary()
            with dask.config.set(UNWATCHED | NO_PAGES):
                self._local = distributed.LocalCluster(n_workers=local_workers, threads_per_worker=1, **options)
        try:
            if not self._local:
                interruptibly(lambda: asyncio.run(_try_connecting(address)))
            with warnings.catch_warnings(action="ignore"):
                self._client = distributed.Client(self._local or address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError, OverflowError) as error:
            cause = str(error).split("\n")[0] or f"waited {CONNECT_SECONDS} s"
            self._restore_logs()
            raise InputError(
                f"no Dask scheduler answers at {address} ({cause}). "
                "Start one with `dask scheduler`, or use --cluster local."
            ) from None
        try:
            for worker, build in self._client.run(_by_value("build"), on_error="ignore").items():
                if build != remote.build():
                    raise remote.mismatch(f"the worker at {worker}", build, remote.build())
            self._client.subscribe_topic(self._topic, self._note_stall)
            self._client.sync(self._count_workers)
            self._client.loop.add_callback(self._keep_counting)
        except BaseException:
            self.close()
            raise

    async def _count_workers(self) -> None:
        scheduler = self._client.scheduler
        threads, paused = sum((await scheduler.ncores_running()).values()), len(await scheduler.ncores())
        self._heard, self._paused = time.monotonic(), 0 if threads else paused
        if threads:
            self._had_workers = self._heard
            # One scheduler keeps up with about a hundred chunks a second, so more cores get longer chunks.
            self.size, self.chunk_seconds = threads, max(0.4, threads / 100)

    async def _keep_counting(self) -> None:
        """On the client's own loop, so that a busy scheduler holds nothing up."""
        try:
            while True:
                await asyncio.sleep(2)
                await self._count_workers()
        except Exception as error:
            self._gone = type(error).__name__

    def _note_stall(self, event: tuple[float, list[Any]]) -> None:
        key, *fields = event[1]
        self._stalls[key] = time.monotonic(), Stall(*fields)

    def check(self) -> list[Stall]:
        now = time.monotonic()
        if self._gone or now - self._heard > SILENCE_SECONDS:
            cause = self._gone or f"silent for {SILENCE_SECONDS} s"
            raise DurakError(f"the Dask scheduler is gone ({cause}). Run the command again.")
        lack = "the cluster has no worker. Start some with `dask worker`."
        if self._paused:
            lack = "every Dask worker is paused at its memory limit. Give each 1 GB or more, with --memory-limit."
        if self._heard - self._had_workers > PATIENCE_SECONDS:
            raise DurakError(f"after {PATIENCE_SECONDS} s, {lack}")
        if self._heard - self._had_workers > 5:
            self._warn(lack)
        return [stall for told, stall in list(self._stalls.values()) if now - told < 3 * remote.TELL_SECONDS]

    def prepare(self, jobs: Sequence[Job]) -> None:
        """Each worker has loaded the general engine."""

    def start(self, ticket: Any, job: Job, start: int, stop: int, remaining: Remaining) -> None:
        self.check()
        if job not in self._payloads:
            payload = job.pickled
            # Unlike scattered data, a task's result is made again if its worker dies.
            with warnings.catch_warnings(action="ignore"):
                large = len(payload) > LARGE_JOB
                self._payloads[job] = self._client.submit(bytes, payload, pure=False) if large else payload
        arguments = (
            remote.build(),
            self._payloads[job],
            start,
            stop,
            2 * self.chunk_seconds,
            self._topic,
            tuple(remaining),
        )
        self._client.loop.add_callback(self._collect, ticket, self._client.submit(self._play, *arguments, pure=False))

    async def _collect(self, ticket: Any, future: Any) -> None:
        """Waits on the client's own loop, and so ends with it.

        `add_done_callback` has one thread for the whole process, which a wait on a closed client would block for ever.
        """
        try:
            sent = await self._client.gather(future, asynchronous=True)
            answer = remote.mismatch("a worker", sent, remote.build()) if isinstance(sent, str) else pickle.loads(sent)
        except Exception as error:
            answer = DurakError(f"the cluster failed: {type(error).__name__}: {error}")
        self._stalls.pop(future.key, None)
        self.answers.put((ticket, answer))

    def _restore_logs(self) -> None:
        for log, level in self._levels.items():
            log.setLevel(level)

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=0.3)
        if self._local:
            # The workers hold nothing, and one in the middle of a chunk would keep us waiting.
            for nanny in self._local.workers.values():
                with suppress(Exception):
                    nanny.status = type(nanny.status).closing_gracefully
                    nanny.process.process._process.kill()
            with suppress(Exception):
                self._local.close(timeout=2)
        self._restore_logs()
