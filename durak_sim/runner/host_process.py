"""The program of a host in a process of its own. It plays the stretches that come on its input, until that closes."""

import atexit
import mmap
import os
import pickle
import sys
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import NoReturn

import numpy as np

from durak_sim.errors import DurakError
from durak_sim.jobs.job import BATCH_DEALS, Job
from durak_sim.plugins.processes import Processes
from durak_sim.runner.driver import Played, Slots, warm_up_driver
from durak_sim.runner.host import Hosting
from durak_sim.runner.setup import setup_for

SHARED_BYTES = 8 * Slots.words_for(BATCH_DEALS)


def shared_slots(name: str) -> Slots:
    """The games, which the parent needs if the host hangs or dies. No file has a name, so none is ever left over."""
    if sys.platform == "win32":
        memory = mmap.mmap(-1, SHARED_BYTES, tagname=name)
    else:
        memory = mmap.mmap(int(name), SHARED_BYTES)  # the name is a file descriptor
    return Slots(BATCH_DEALS, np.frombuffer(memory, np.int64))


@lru_cache(maxsize=256)
def _job(payload: bytes) -> Job:
    job = pickle.loads(payload)
    with warnings.catch_warnings(action="ignore"):  # the parent has given them
        setup_for(job)
    return job


def main(memory: str) -> NoReturn:
    # Whatever a bot prints goes to standard error, and it reads nothing.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    slots, processes = shared_slots(memory), Processes()
    warm_up_driver()
    with suppress(EOFError, OSError):
        while True:
            payload, stretch = pickle.load(requests)
            answer: Played | DurakError
            try:
                answer = Hosting(_job(payload), stretch, slots, processes, np.zeros(1, np.int64)).play()
            except DurakError as error:
                answer = error
            pickle.dump(answer, answers)
            answers.flush()
    processes.close()
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(0)  # a bot may have left threads running
