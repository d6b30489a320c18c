"""Hosts that start in a hundredth of the usual second: each is a fork of one process that has loaded the engine.

A fork is still a fresh process with the folder, environment and search path of its moment, and runs the real `serve`.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import cache
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from unittest import mock

import numpy as np

from durak_sim.engine.pausable import warm_up_driver
from durak_sim.scheduler.host_process import serve

IS_THE_SERVER = "DURAK_SIM_TESTS_FORK_HOSTS"
_starting = threading.Lock()

if os.environ.get(IS_THE_SERVER):
    warm_up_driver()
    gc.set_threshold(100_000)
    gc.freeze()


@cache
def _forking(hash_seed):
    """Starts the server. It needs a host's hash seed, since Python reads that only at its start."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    start = {"PYTHONHASHSEED": hash_seed, "OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    with mock.patch.dict(os.environ, start | {IS_THE_SERVER: "1"}):
        forkserver.ensure_running()
    return context


def _folder_and_search_path(name):
    """All that a fork takes over from the tests' process. It would otherwise import pytest's main script again."""
    return {"dir": os.getcwd(), "sys_path": list(sys.path)}


def _be_a_host(streams, memory, environment):
    os.setpgid(0, 0)
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    os.environ.clear()
    os.environ.update(environment)
    np.random.seed()  # or every host would draw the same numbers
    serve(str(memory.fileno()))


class ForkedHost:
    """Stands for the ProcessTree of a host, and for its process."""

    def __init__(self, arguments, environment, pass_fds, **pipes):
        with _starting:
            context = _forking(environment["PYTHONHASHSEED"])
        its_input, ours_to_write = os.pipe()
        ours_to_read, its_output = os.pipe()
        streams = [Connection(number) for number in (its_input, its_output, os.dup(2))]
        memory = Connection(os.dup(pass_fds[0]))
        self._fork = context.Process(target=_be_a_host, args=(streams, memory, dict(environment)))
        with _starting, mock.patch("multiprocessing.spawn.get_preparation_data", _folder_and_search_path):
            self._fork.start()
        for handed_over in (*streams, memory):
            handed_over.close()
        self._ending = threading.Lock()  # only one thread at a time may read a fork's exit code
        self.process = self
        self.stdin = os.fdopen(ours_to_write, "wb")
        self.stdout = os.fdopen(ours_to_read, "rb")

    def poll(self):
        with self._ending:
            return self._fork.exitcode

    def kill(self, patience=0):
        with self._ending:
            self._fork.join(patience)
            self._fork.kill()
            with suppress(ProcessLookupError):
                os.killpg(self._fork.pid, signal.SIGKILL)
            self._fork.join()
            return self._fork.exitcode
