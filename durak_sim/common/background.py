"""Work on another thread, which cannot keep the process alive."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

WAKING_SECONDS = 0.1  # a waiting thread wakes this often, so that Ctrl-C is answered promptly

Value = TypeVar("Value")


def start_thread(work: Callable[[], Value]) -> Future[Value]:
    """Starts the work on a daemon thread. The future gets its result or its exception."""
    outcome: Future[Value] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome


def interruptibly(work: Callable[[], Value]) -> Value:
    """Does the work on another thread, and waits for its result in a way that Ctrl-C can end.

    Python cannot answer Ctrl-C while it waits for LLVM or for compiled code itself.
    """
    outcome = start_thread(work)
    while not outcome.done():
        wait([outcome], timeout=WAKING_SECONDS)
    return outcome.result()
