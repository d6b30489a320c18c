"""A child process that ends together with all that it has started, at the latest when we do, however we end.

On Windows a job object sees to that. Elsewhere the child joins the process group of a small supervisor, which waits for
our end of a pipe to close. A process that leaves the group is found by a variable in its environment. As a program,
this file kills the processes that have such a variable.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import psutil

MARK = "DURAK_SIM_TREE_"


def _kill_marked(mark: str, spared: Collection[int] = ()) -> None:
    for pid in set(psutil.pids()).difference(spared):
        with suppress(psutil.Error, OSError):
            if mark in (process := psutil.Process(pid)).environ():
                process.kill()


if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    EXTENDED_LIMITS = 9
    KILL_ON_CLOSE = 0x2000
    CREATE_SUSPENDED = 0x4

    class _Group:
        def __init__(self) -> None:
            self._kernel = ctypes.WinDLL("kernel32")
            self._kernel.CreateJobObjectW.restype = HANDLE
            self._job = HANDLE(self._kernel.CreateJobObjectW(None, None))
            limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, KILL_ON_CLOSE)  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION
            self._kernel.SetInformationJobObject(self._job, EXTENDED_LIMITS, limits, ctypes.sizeof(limits))

        def start(self, words: Sequence[str], environment: Mapping[str, str], **options: Any) -> Any:
            """Starts a process, suspended until it is in the job, so that no child of its own can be missed."""
            flags = CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
            process: Any = subprocess.Popen(words, env=environment, creationflags=flags, **options)
            self._kernel.AssignProcessToJobObject(self._job, HANDLE(process._handle))
            psutil.Process(process.pid).resume()
            return process

        def kill(self) -> None:
            self._kernel.TerminateJobObject(self._job, 1)
            self._kernel.CloseHandle(self._job)

else:

    class _Group:
        def __init__(self) -> None:
            self._mark = MARK + os.urandom(8).hex()
            self._older = psutil.pids()
            self._supervisor = subprocess.Popen(
                ["/bin/sh", "-c", 'read -r _; "$@"; kill -KILL 0', "sh", sys.executable, "-P", __file__, self._mark],
                env={name: value for name, value in os.environ.items() if not name.startswith(MARK)},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )

        def start(self, words: Sequence[str], environment: Mapping[str, str], **options: Any) -> Any:
            marked = {**environment, self._mark: "1"}
            return subprocess.Popen(words, env=marked, process_group=self._supervisor.pid, **options)

        def kill(self) -> None:
            with suppress(OSError):
                os.killpg(self._supervisor.pid, signal.SIGKILL)
            _kill_marked(self._mark, self._older)
            self._supervisor.communicate()


class ProcessTree:
    """The `options` are those of Popen. Ctrl-C in the terminal does not reach the process."""

    def __init__(self, words: Sequence[str], environment: Mapping[str, str] = os.environ, **options: Any) -> None:
        self._group = _Group()
        self._lock = threading.Lock()
        self._killed = False
        try:
            self.process = self._group.start(words, environment, **options)
        except BaseException:
            self._group.kill()
            raise

    def kill(self, patience: float = 0) -> int:
        """Gives the process so many seconds to end by itself, kills what is left, and returns its exit code."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        with self._lock:
            if not self._killed:
                self._group.kill()
                self.process.kill()
                self._killed = True
        return self.process.wait()


def how_it_ended(code: int) -> str:
    """The end of a sentence about a process with this exit code."""
    return f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"


if __name__ == "__main__":
    _kill_marked(sys.argv[1])
