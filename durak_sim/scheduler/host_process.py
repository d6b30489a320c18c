"""A Host in a subprocess: `HostProcess` is the parent's side, and `serve` is the child's.

The games lie in shared memory, so the parent can still read them after the child has died.
"""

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
from io import BufferedReader
from typing import Any, BinaryIO, NoReturn

import numpy as np

from durak_sim.common.errors import DurakError
from durak_sim.common.process_tree import ProcessTree
from durak_sim.engine.pausable import warm_up_driver
from durak_sim.players.agent import Resources
from durak_sim.scheduler.description import BATCH_DEALS, JobDescription
from durak_sim.scheduler.driver import NO_SLOT, Slots
from durak_sim.scheduler.host import Host
from durak_sim.scheduler.played import GameRange, Played
from durak_sim.scheduler.setup import setup_for

SHARED_BYTES = np.dtype(np.int64).itemsize * Slots.integers_for(BATCH_DEALS)
STANDARD_INPUT = 0
STANDARD_OUTPUT = 1
STANDARD_ERROR = 2
# What a host's process runs. It collects garbage seldom, since the compiler makes a great many lasting objects.
_START = """import gc, json, sys
gc.set_threshold(100_000)
sys.path[:] = json.loads(sys.argv[1])
from durak_sim.scheduler.host_process import serve
serve(sys.argv[2])"""


def _shared_slots(name: str) -> Slots:
    """Slots in the shared memory with this name. That memory has no file with a path, so none is ever left over."""
    if sys.platform == "win32":
        memory = mmap.mmap(-1, SHARED_BYTES, tagname=name)
    else:
        memory = mmap.mmap(int(name), SHARED_BYTES)  # the name is a file descriptor
    return Slots(BATCH_DEALS, np.frombuffer(memory, np.int64))


def _environment() -> dict[str, str]:
    defaults = {"OMP_NUM_THREADS": "1"}  # each host has one core
    fixed = {"PYTHONHASHSEED": "0"}  # a fixed hash seed, so that bots that iterate over sets repeat their play
    return defaults | os.environ | fixed


class HostProcess:
    """A host's process. `answers` gets a Played or a DurakError for each request, and None once it has ended."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            file.truncate(SHARED_BYTES)
            if sys.platform == "win32":
                memory = f"durak-sim-{uuid.uuid4().hex}"
                inherited_files = []
            else:
                memory = str(file.fileno())
                inherited_files = [file.fileno()]
            self.slots = _shared_slots(memory)
            self.slots.control.slot = NO_SLOT
            search_path = json.dumps([str(folder) for folder in sys.path])
            self._tree = ProcessTree(
                [sys.executable, "-P", "-c", _START, search_path, memory],
                _environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=inherited_files,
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

    def request(self, job: JobDescription, games: GameRange) -> None:
        """Sends the host some games to play. If it has died, `answers` will say so."""
        request = (job.pickled, games)
        with suppress(OSError, ValueError):
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def close_input(self) -> None:
        """Closes the host's input, after which it ends by itself."""
        with suppress(OSError, ValueError):
            self._process.stdin.close()

    def kill(self, patience: float = 0) -> int:
        """Ends the process and its children, after `patience` seconds to end by itself. Returns its exit code."""
        code = self._tree.kill(patience)
        self.close_input()
        return code


@lru_cache(maxsize=256)
def _unpickled(pickled: bytes) -> JobDescription:
    """The job, with its players loaded. That is done once, however many ranges of its games come."""
    job = pickle.loads(pickled)
    with warnings.catch_warnings(action="ignore"):  # the parent has already shown these warnings
        setup_for(job)
    return job


def _take_over_streams() -> tuple[BufferedReader, BinaryIO]:
    """Keeps the standard streams for requests and answers. A bot then reads nothing, and prints to standard error."""
    requests = os.fdopen(os.dup(STANDARD_INPUT), "rb")
    answers = os.fdopen(os.dup(STANDARD_OUTPUT), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), STANDARD_INPUT)
    os.dup2(STANDARD_ERROR, STANDARD_OUTPUT)
    sys.stdout = sys.stderr
    return requests, answers


def serve(memory: str) -> NoReturn:
    """The subprocess's main loop. It plays the ranges of games that come on its input, until the input closes."""
    requests, answers = _take_over_streams()
    slots = _shared_slots(memory)
    resources = Resources()
    never_halted = np.zeros(1, np.int64)  # a host is stopped by killing it
    warm_up_driver()
    while requests.peek(1):
        pickled_job, games = pickle.load(requests)
        answer: Played | DurakError
        try:
            host = Host(_unpickled(pickled_job), games, slots, resources, never_halted)
            answer = host.play()
        except DurakError as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()
    resources.close()
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(0)  # a bot may have left threads running
