"""Interrupting Python code that takes too long, in a way that works on every platform."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import Any

CHECK_SECONDS = 0.01


class Overtime(BaseException):
    """Raised within a bot that takes too long. Unlike an Exception, a bot will not catch it by accident."""


def interrupt(thread: int, error: type[BaseException] | None = Overtime) -> None:
    """Raises the error in a thread as soon as that runs Python again. None takes it back."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), error and ctypes.py_object(error))


class MoveTimer:
    """Interrupting a slow bot is far quicker than killing its host and starting another."""

    def __init__(self) -> None:
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._deadline: tuple[float, int] | None = None  # with the thread that it is for
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not self._closed.wait(CHECK_SECONDS):
            with self._lock:
                if self._deadline and time.perf_counter() > self._deadline[0]:
                    interrupt(self._deadline[1])
                    self._deadline = None

    def call(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        """Raises Overtime if the answer is late, even where the function swallowed the interruption."""
        deadline = self._deadline = time.perf_counter() + seconds, threading.get_ident()
        try:
            answer = function(*arguments)
        finally:
            with self._lock:
                if self._deadline is None:
                    interrupt(deadline[1], None)
                self._deadline = None
        if time.perf_counter() > deadline[0]:
            raise Overtime
        return answer

    def close(self) -> None:
        self._closed.set()


def too_slow(seconds: float) -> str:
    """The end of a sentence about a player that was."""
    return f"took more than the {seconds:g} s that --move-seconds allows for one move"
