"""A host in a process of its own, from both sides. Its games lie in shared memory, so they outlast its death."""

import atexit
import json
import mmap
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import uuid
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from durak_sim.common.errors import DurakError
from durak_sim.common.process_tree import ProcessTree
from durak_sim.engine.pausable import warm_up_driver
from durak_sim.players.agent import Resources
from durak_sim.scheduler.description import BATCH_DEALS, Job
from durak_sim.scheduler.driver import GameRange, Played, Slots
from durak_sim.scheduler.host import Host
from durak_sim.scheduler.setup import setup_for

SHARED_BYTES = 8 * Slots.words_for(BATCH_DEALS)
_START = """import gc, json, sys
gc.set_threshold(100_000)
sys.path[:] = json.loads(sys.argv[1])
from durak_sim.scheduler.host_process import serve
serve(sys.argv[2])"""


def _shared_slots(name: str) -> Slots:
    """Slots in shared memory. No file has a name, so none is ever left over."""
    if sys.platform == "win32":
        memory = mmap.mmap(-1, SHARED_BYTES, tagname=name)
    else:
        memory = mmap.mmap(int(name), SHARED_BYTES)  # the name is a file descriptor
    return Slots(BATCH_DEALS, np.frombuffer(memory, np.int64))


class HostProcess:
    """A host's process. `answers` gets a Played or a DurakError for each request, and None once it has ended."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            file.truncate(SHARED_BYTES)
            memory = f"durak-sim-{uuid.uuid4().hex}" if sys.platform == "win32" else str(file.fileno())
            self.slots = _shared_slots(memory)
            self.slots.control.slot = -1
            self._tree = ProcessTree(
                [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path))), memory],
                # A fixed order of sets lets bots that use them repeat, and each host has one core.
                {"OMP_NUM_THREADS": "1"} | os.environ | {"PYTHONHASHSEED": "0"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[] if sys.platform == "win32" else [file.fileno()],
            )
        self._process = self._tree.process
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._process.stdout as output:
            while True:
                self.answers.put(pickle.load(output))
        self.answers.put(None)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def request(self, job: Job, games: GameRange) -> None:
        request = job.pickled, games
        with suppress(OSError, ValueError):
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def close_input(self) -> None:
        """Closes the host's input, after which it ends by itself."""
        with suppress(OSError, ValueError):
            self._process.stdin.close()

    def kill(self, patience: float = 0) -> int:
        """Ends it and all that it has started, and returns its exit code."""
        code = self._tree.kill(patience)
        self.close_input()
        return code


@lru_cache(maxsize=256)
def _job(pickled: bytes) -> Job:
    job = pickle.loads(pickled)
    with warnings.catch_warnings(action="ignore"):  # the parent has given them
        setup_for(job)
    return job


def serve(memory: str) -> NoReturn:
    """The process itself. It plays the ranges that come on its input, until that closes."""
    # Whatever a bot prints goes to standard error, and it reads nothing.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    slots, resources = _shared_slots(memory), Resources()
    warm_up_driver()
    while requests.peek(1):
        pickled, games = pickle.load(requests)
        answer: Played | DurakError
        try:
            answer = Host(_job(pickled), games, slots, resources, np.zeros(1, np.int64)).play()
        except DurakError as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()
    resources.close()
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(0)  # a bot may have left threads running
