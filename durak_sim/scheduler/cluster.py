"""Workers on a Dask cluster.

Dask itself gives a lost worker's chunks to another, up to `distributed.scheduler.allowed-failures` (3) times each.
A chunk depends on nothing but its job and deals, so playing it again is harmless.

In this file "the scheduler" is Dask's. A *stall* is a decision that is taking long.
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
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.threads import OVERRUN, Answers
from durak_sim.scheduler.watchdog import Stall

CONNECT_SECONDS = 3
COUNT_SECONDS = 2  # between two counts of the workers
WARNING_SECONDS = 5  # with no worker that takes work, before the user is warned
PATIENCE_SECONDS = 60  # with no worker that takes work, before the run ends
SILENCE_SECONDS = 300  # with no message from a scheduler that is still connected, before the run ends
SHORTEST_CHUNK_SECONDS = 0.4  # sending a chunk to a worker takes a few milliseconds
CHUNKS_A_SECOND = 100  # that one scheduler keeps up with
STALL_SECONDS = 3 * remote.REPORT_SECONDS  # a stall that has not been reported for this long is over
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
    """Returns a function that calls `remote.NAME`. It is pickled by value, so the scheduler needs no durak-sim."""

    def durak_sim_task(*arguments: Any) -> Any:
        import importlib

        try:
            remote = importlib.import_module("durak_sim.scheduler.remote")
        except ImportError as error:
            return f"no usable durak-sim ({error})"
        return getattr(remote, name)(*arguments)

    # Pickle sends a function of __main__ by value.
    return FunctionType(durak_sim_task.__code__, {"__name__": "__main__"}, closure=durak_sim_task.__closure__)


async def _try_connecting(address: str) -> None:
    """Opens and closes a connection, and raises if nothing answers in time.

    Dask's own timeout does not cover the handshake, so a Client would wait for ever on a port that stays silent.
    """
    import distributed

    arguments = distributed.Security().get_connection_args("client")
    async with asyncio.timeout(CONNECT_SECONDS):
        line = await distributed.comm.connect(address, timeout=2 * CONNECT_SECONDS, **arguments)
    await line.close()


def _check_installed(is_local: bool) -> None:
    try:
        import dask  # noqa: F401
        import distributed  # noqa: F401

        if is_local:  # for its certificate
            import cryptography  # noqa: F401
    except ImportError as error:
        missing = "Dask" if error.name in (None, "dask", "distributed") else f"the package {error.name}"
        raise InputError(f'--cluster needs {missing}. In the checkout, run: pip install ".[cluster]"') from None


def _start_local_cluster(workers: int) -> Any:
    import dask
    import distributed

    interruptibly(general)  # the workers then find the general build in the cache
    with dask.config.set(UNWATCHED | NO_PAGES):
        return distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            silence_logs=logging.CRITICAL,
            # Even without a dashboard the scheduler serves HTTP; this keeps that on loopback too.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            # Compiling needs more than Dask's default, a core's share of the memory, at which a worker pauses for good.
            memory_limit=0,
            # Other users can reach loopback too, so its ports want a certificate that is made for this run alone.
            security=distributed.Security.temporary(),
        )


class Cluster:
    """The Workers of `--cluster`. For the address "local", it starts `local_workers` on this machine."""

    def __init__(self, address: str, local_workers: int, warn: Callable[[str], None]) -> None:
        is_local = address.strip().lower() == "local"
        _check_installed(is_local)
        self.answers: Answers = queue.SimpleQueue()
        self.size = 1
        self.chunk_seconds = SHORTEST_CHUNK_SECONDS
        self._warn = warn
        self._play = _by_value("play")
        self._topic = f"durak-sim-{uuid.uuid4().hex}"  # under which the workers report this run's stalls
        self._payloads: WeakKeyDictionary[Job, Any] = WeakKeyDictionary()
        self._stalls: dict[str, tuple[float, Stall]] = {}  # by the key of their task, with the time of the report
        self._heard_at = time.monotonic()  # when the scheduler last answered
        self._had_workers_at = self._heard_at
        self._why_gone = ""  # the error with which the scheduler stopped answering
        self._all_are_paused = False

        self._silence_logs()
        self._local = _start_local_cluster(local_workers) if is_local else None
        self._client = self._connect(address)
        try:
            self._check_versions()
            self._client.subscribe_topic(self._topic, self._note_stall)
            self._client.sync(self._count_workers)
            self._client.loop.add_callback(self._keep_counting)
        except BaseException:
            self.close()
            raise

    def _connect(self, address: str) -> Any:
        import distributed

        try:
            if not self._local:
                interruptibly(lambda: asyncio.run(_try_connecting(address)))
            with warnings.catch_warnings(action="ignore"):
                return distributed.Client(self._local or address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError, OverflowError) as error:
            cause = str(error).split("\n")[0] or f"waited {CONNECT_SECONDS} s"
            self._restore_logs()
            raise InputError(
                f"no Dask scheduler answers at {address} ({cause}). "
                "Start one with `dask scheduler`, or use --cluster local."
            ) from None

    def _check_versions(self) -> None:
        by_worker = self._client.run(_by_value("versions"), on_error="ignore")
        for worker, versions in by_worker.items():
            if versions != remote.versions():
                raise remote.mismatch(f"the worker at {worker}", versions, remote.versions())

    async def _count_workers(self) -> None:
        """Asks the scheduler how many threads take work, and sizes the chunks for them."""
        running = await self._client.scheduler.ncores_running()
        connected = await self._client.scheduler.ncores()
        threads = sum(running.values())
        self._heard_at = time.monotonic()
        self._all_are_paused = bool(connected) and not threads
        if threads:
            self._had_workers_at = self._heard_at
            self.size = threads
            self.chunk_seconds = max(SHORTEST_CHUNK_SECONDS, threads / CHUNKS_A_SECOND)

    async def _keep_counting(self) -> None:
        """Counts the workers now and then. It runs on the client's event loop, so a busy scheduler holds nothing up."""
        try:
            while True:
                await asyncio.sleep(COUNT_SECONDS)
                await self._count_workers()
        except Exception as error:
            self._why_gone = type(error).__name__

    def _note_stall(self, event: tuple[float, list[Any]]) -> None:
        _, message = event
        task_key, *fields = message
        self._stalls[task_key] = (time.monotonic(), Stall(*fields))

    def _check_scheduler(self) -> None:
        if self._why_gone or time.monotonic() - self._heard_at > SILENCE_SECONDS:
            cause = self._why_gone or f"silent for {SILENCE_SECONDS} s"
            raise DurakError(f"the Dask scheduler is gone ({cause}). Run the command again.")

    def _check_workers(self) -> None:
        lack = "the cluster has no worker. Start some with `dask worker`."
        if self._all_are_paused:
            lack = "every Dask worker is paused at its memory limit. Give each 1 GB or more, with --memory-limit."
        seconds_without = self._heard_at - self._had_workers_at
        if seconds_without > PATIENCE_SECONDS:
            raise DurakError(f"after {PATIENCE_SECONDS} s, {lack}")
        if seconds_without > WARNING_SECONDS:
            self._warn(lack)

    def check(self) -> list[Stall]:
        self._check_scheduler()
        self._check_workers()
        now = time.monotonic()
        reports = list(self._stalls.values())  # a copy, since the client's own thread adds to them
        return [stall for reported_at, stall in reports if now - reported_at < STALL_SECONDS]

    def prepare(self, jobs: Sequence[Job]) -> None:
        """There is nothing to do here, since each worker loads the engine by itself."""

    def _payload_for(self, job: Job) -> Any:
        """The pickled job, or for a large one a task that holds it on the cluster."""
        if len(job.pickled) <= LARGE_JOB:
            return job.pickled
        if job not in self._payloads:
            # Unlike scattered data, a task's result is made again if its worker dies.
            with warnings.catch_warnings(action="ignore"):
                self._payloads[job] = self._client.submit(bytes, job.pickled, pure=False)
        return self._payloads[job]

    def start(self, ticket: Any, job: Job, start: int, stop: int, remaining: Remaining) -> None:
        self.check()
        seconds = OVERRUN * self.chunk_seconds
        arguments = (remote.versions(), self._payload_for(job), start, stop, seconds, self._topic, tuple(remaining))
        future = self._client.submit(self._play, *arguments, pure=False)
        self._client.loop.add_callback(self._collect, ticket, future)

    async def _collect(self, ticket: Any, future: Any) -> None:
        """Puts a task's result into `answers`. It waits on the client's own loop, and so ends with it.

        `add_done_callback` has one thread for the whole process, which a wait on a closed client would block for ever.
        """
        try:
            sent = await self._client.gather(future, asynchronous=True)
            lacks_durak_sim = isinstance(sent, str)
            answer = remote.mismatch("a worker", sent, remote.versions()) if lacks_durak_sim else pickle.loads(sent)
        except Exception as error:
            answer = DurakError(f"the cluster failed: {type(error).__name__}: {error}")
        self._stalls.pop(future.key, None)
        self.answers.put((ticket, answer))

    def _silence_logs(self) -> None:
        """Silences Dask's logs, so that a failure is reported only once, as an error of ours."""
        logs = [logging.getLogger("distributed"), logging.getLogger("distributed.client")]
        self._levels = {log: log.level for log in logs}
        for log in logs:
            log.setLevel(logging.CRITICAL)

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
