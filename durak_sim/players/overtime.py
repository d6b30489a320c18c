"""Interrupting Python code that takes too long, in a way that works on every platform."""

import ctypes
import threading
import time

CHECK_SECONDS = 0.01  # between two looks at the deadline


class Overtime(BaseException):
    """Raised within a bot that takes too long. Unlike an Exception, a bot will not catch it by accident."""


def interrupt(thread: int, error: type[BaseException] | None = Overtime) -> None:
    """Raises the error in a thread as soon as that runs Python again. None takes it back."""
    pending = None if error is None else ctypes.py_object(error)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), pending)


class MoveTimer:
    """Interrupts a slow bot, which is far quicker than killing its host and starting another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._closed = threading.Event()
        # The deadline of the move that is being made, and its thread. A plain tuple is the quickest to make.
        self._move: tuple[float, int] | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not self._closed.wait(CHECK_SECONDS):
            with self._lock:
                self._interrupt_if_late()

    def _interrupt_if_late(self) -> None:
        # The clock is read first, so that a move which ends in time is never found late.
        now = time.perf_counter()
        move = self._move
        if move is None:
            return
        deadline, thread = move
        if now > deadline:
            self._move = None
            interrupt(thread)

    def start(self, seconds: float) -> float:
        """Starts the clock of a move, and returns its deadline."""
        deadline = time.perf_counter() + seconds
        self._move = (deadline, threading.get_ident())
        return deadline

    def stop(self, deadline: float) -> None:
        """Stops the clock. It raises Overtime if the answer is late, even where the bot swallowed the interruption."""
        self._move = None
        if time.perf_counter() > deadline:
            with self._lock:  # an interruption may be on its way, and must not strike later
                interrupt(threading.get_ident(), None)
            raise Overtime

    def close(self) -> None:
        self._closed.set()


def too_slow(seconds: float) -> str:
    """The end of a sentence about a player that took too long."""
    return f"took more than the {seconds:g} s that --move-seconds allows for one move"
