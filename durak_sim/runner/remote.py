"""What runs on a cluster's workers."""

import pickle
import sys
import threading
from functools import lru_cache

import numba

from durak_sim.engine.jit import PACKAGE, builtin_digest, engine_digest
from durak_sim.errors import DurakError
from durak_sim.files import digest
from durak_sim.runner.jobs import Job
from durak_sim.runner.table import Chunk, halt_flag, play_chunk, warm_up
from durak_sim.version import __version__

_unpacking = threading.Lock()


@lru_cache(maxsize=1)
def build() -> str:
    """All that must agree between a client and its workers."""
    runner = [(PACKAGE / "runner" / f"{name}.py").read_text("utf-8") for name in ("jobs", "ledger", "table")]
    engine = digest("".join([engine_digest(), builtin_digest(), *runner]).encode())[:12]
    python = ".".join(map(str, sys.version_info[:2]))
    return f"durak-sim {__version__} (engine {engine}), numba {numba.__version__}, Python {python}"


def mismatch(worker: str, theirs: str, ours: str) -> DurakError:
    return DurakError(f"{worker} has {theirs}, but this run has {ours}. Install the same versions on every worker.")


@lru_cache(maxsize=64)
def _job(payload: bytes) -> Job:
    warm_up()
    return pickle.loads(payload)


def play(client: str, payload: bytes, start: int, stop: int, seconds: float) -> Chunk:
    # Checked for every chunk, since a worker may join at any time.
    if client != build():
        raise mismatch("a worker", build(), client)
    with _unpacking:
        job = _job(payload)
    return play_chunk(job, start, stop, seconds, halt_flag())
