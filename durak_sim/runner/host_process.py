"""The program of a host in a process of its own. It plays the stretches that come on its input, until that closes."""

import atexit
import mmap
import os
import pickle
import queue
import sys
import threading
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from durak_sim.errors import DurakError
from durak_sim.native.structs import Words
from durak_sim.plugins.processes import MOST_PROCESSES, Processes
from durak_sim.runner.driver import Played, Slots, warm_up_driver
from durak_sim.runner.host import Hosting
from durak_sim.runner.jobs import BATCH_DEALS, Job
from durak_sim.runner.setup import setup_for

SHARED_WORDS = MOST_PROCESSES + Slots.words_for(BATCH_DEALS)


def shared_words(file: str) -> tuple[Words, Slots]:
    """The leaders of the programs' groups, and the games. The parent needs both if the host hangs or dies."""
    with open(file, "r+b") as opened:
        words = np.frombuffer(mmap.mmap(opened.fileno(), 8 * SHARED_WORDS), np.int64)
    return words[:MOST_PROCESSES], Slots(BATCH_DEALS, words[MOST_PROCESSES:])


@lru_cache(maxsize=256)
def _job(payload: bytes) -> Job:
    job = pickle.loads(payload)
    with warnings.catch_warnings(action="ignore"):  # the parent has given them
        setup_for(job)
    return job


class _Server:
    def __init__(self, file: str) -> None:
        # Whatever a bot prints goes to standard error, and it reads nothing.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._leaders, self._slots = shared_words(file)
        self._processes, self._busy = Processes(self._note), False
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def _note(self, leaders: list[int]) -> None:
        self._leaders[:] = leaders + [0] * (MOST_PROCESSES - len(leaders))

    def _listen(self) -> None:
        """The input also closes when the parent is killed, perhaps while a bot hangs."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._requests.put(pickle.load(self._input))
        if self._busy:
            self._processes.close(patiently=False)
            os._exit(0)
        self._requests.put(None)

    def serve(self) -> NoReturn:
        threading.Thread(target=self._listen, daemon=True).start()
        warm_up_driver()
        for payload, stretch in iter(self._requests.get, None):
            self._busy = True
            answer: Played | DurakError
            try:
                answer = Hosting(_job(payload), stretch, self._slots, self._processes, np.zeros(1, np.int64)).play()
            except DurakError as error:
                answer = error
            self._busy = False
            with suppress(OSError):
                pickle.dump(answer, self._output)
                self._output.flush()
        self._processes.close()
        atexit._run_exitfuncs()
        sys.stderr.flush()
        os._exit(0)  # a bot may have left threads running


def main(file: str) -> NoReturn:
    _Server(file).serve()
