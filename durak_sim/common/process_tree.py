"""A child process that ends together with all that it has started, at the latest when we do, however we end.

On Windows the child is put in a job object. The system kills all that is in the job when our handle to it closes.

Elsewhere the child joins the process group of a supervisor, which is a shell that waits to read from a pipe of ours.
The pipe closes when we end, even if we are killed, and the supervisor then kills the group. A process can leave its
group, so the child also gets a mark: a variable in its environment, which all that it starts inherit.

As a program, this file kills the processes that have a given mark. The supervisor runs it so.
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

MARK_PREFIX = "DURAK_SIM_TREE_"
MARK_BYTES = 8  # random ones follow the prefix, so that no two trees have the same mark


def _kill_marked(mark: str, spared_pids: Collection[int] = ()) -> None:
    """Kills each process that has the variable `mark` in its environment."""
    for pid in set(psutil.pids()).difference(spared_pids):
        with suppress(psutil.Error, OSError):  # it has ended meanwhile, or is another user's
            process = psutil.Process(pid)
            if mark in process.environ():
                process.kill()


if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    EXTENDED_LIMITS = 9  # JobObjectExtendedLimitInformation
    LIMITS_LENGTH = 36  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, counted in 32-bit integers
    LIMIT_FLAGS_INDEX = 4  # its LimitFlags, which follow two 64-bit times
    KILL_ON_CLOSE = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    CREATE_SUSPENDED = 0x4  # a flag of CreateProcess that `subprocess` does not name
    KILLED_EXIT_CODE = 1

    class _Group:
        """A job object, whose processes are killed when its handle is closed."""

        def __init__(self) -> None:
            self._kernel = ctypes.WinDLL("kernel32")
            self._kernel.CreateJobObjectW.restype = HANDLE
            self._job = HANDLE(self._kernel.CreateJobObjectW(None, None))
            limits = (ctypes.c_uint32 * LIMITS_LENGTH)()
            limits[LIMIT_FLAGS_INDEX] = KILL_ON_CLOSE
            self._kernel.SetInformationJobObject(self._job, EXTENDED_LIMITS, limits, ctypes.sizeof(limits))

        def start(self, arguments: Sequence[str], environment: Mapping[str, str], **options: Any) -> Any:
            """Starts a process, suspended until it is in the job, so that no child of its own can be missed."""
            flags = CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
            process: Any = subprocess.Popen(arguments, env=environment, creationflags=flags, **options)
            self._kernel.AssignProcessToJobObject(self._job, HANDLE(process._handle))
            psutil.Process(process.pid).resume()
            return process

        def kill(self) -> None:
            self._kernel.TerminateJobObject(self._job, KILLED_EXIT_CODE)
            self._kernel.CloseHandle(self._job)

else:
    SUPERVISOR_SCRIPT = (
        "read -r _; "  # waits until our end of the pipe is closed
        '"$@"; '  # runs the command in its arguments, which kills the marked processes
        "kill -KILL 0"  # kills its own group, and so itself
    )

    def _start_supervisor(mark: str) -> subprocess.Popen[bytes]:
        """Starts the shell that leads a new process group, and that clears up if we end without having done so."""
        # With -P, the files beside this one cannot hide Python's own modules.
        kill_marked = [sys.executable, "-P", __file__, mark]
        # We may be in a tree ourselves. The supervisor must not be killed by that tree's mark before it has cleared up.
        unmarked = {name: value for name, value in os.environ.items() if not name.startswith(MARK_PREFIX)}
        return subprocess.Popen(
            ["/bin/sh", "-c", SUPERVISOR_SCRIPT, "sh", *kill_marked],
            env=unmarked,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    class _Group:
        """A supervisor's process group, together with the marked processes that have left it."""

        def __init__(self) -> None:
            self._mark = MARK_PREFIX + os.urandom(MARK_BYTES).hex()
            self._older_pids = psutil.pids()  # these cannot have the mark, so their environments need not be read
            self._supervisor = _start_supervisor(self._mark)

        def start(self, arguments: Sequence[str], environment: Mapping[str, str], **options: Any) -> Any:
            marked = {**environment, self._mark: "1"}
            return subprocess.Popen(arguments, env=marked, process_group=self._supervisor.pid, **options)

        def kill(self) -> None:
            with suppress(OSError):
                os.killpg(self._supervisor.pid, signal.SIGKILL)
            _kill_marked(self._mark, self._older_pids)
            self._supervisor.communicate()  # closes the pipe, and collects the supervisor's exit code


class ProcessTree:
    """A running process, with all that it starts. Ctrl-C in the terminal does not reach them.

    The `options` are those of Popen.
    """

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str] = os.environ, **options: Any) -> None:
        self._group = _Group()
        self._lock = threading.Lock()  # several threads may call `kill`, and the group is killed only once
        self._killed = False
        try:
            self.process = self._group.start(arguments, environment, **options)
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
    if code < 0:
        return f"was killed by signal {-code}"
    return f"ended with exit code {code}"


if __name__ == "__main__":
    _kill_marked(sys.argv[1])
