"""Interrupting Python code that takes too long, in a way that works on every platform."""

import ctypes
import threading
import time

CHECK_SECONDS = 0.01


class Overtime(BaseException):
    """Raised within a bot that takes too long. Unlike an Exception, a bot will not catch it by accident."""


def interrupt(thread: int, error: type[BaseException] | None = Overtime) -> None:
    """Raises the error in a thread as soon as that runs Python again. None takes it back."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), error and ctypes.py_object(error))


class MoveTimer:
    """Interrupts a slow bot, which is far quicker than killing its host and starting another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._deadline: tuple[float, int] | None = None  # with the thread that it is for
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not self._closed.wait(CHECK_SECONDS):
            with self._lock:
                now = time.perf_counter()
                deadline = self._deadline
                if deadline and now > deadline[0]:
                    self._deadline = None
                    interrupt(deadline[1])

    def start(self, seconds: float) -> float:
        """Starts the clock of a move, and returns its deadline."""
        deadline = time.perf_counter() + seconds
        self._deadline = deadline, threading.get_ident()
        return deadline

    def stop(self, deadline: float) -> None:
        """Raises Overtime if the answer is late, even where the bot swallowed the interruption."""
        self._deadline = None
        if time.perf_counter() > deadline:
            with self._lock:
                interrupt(threading.get_ident(), None)
            raise Overtime

    def close(self) -> None:
        self._closed.set()


def too_slow(seconds: float) -> str:
    """The end of a sentence about a player that was."""
    return f"took more than the {seconds:g} s that --move-seconds allows for one move"
