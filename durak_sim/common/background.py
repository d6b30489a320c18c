"""Work on another thread, which cannot keep the process alive."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Value = TypeVar("Value")


def started(work: Callable[[], Value]) -> Future[Value]:
    outcome: Future[Value] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome


def interruptibly(work: Callable[[], Value]) -> Value:
    """Waits for the work. Python cannot answer Ctrl-C while it waits for LLVM or for compiled code itself."""
    outcome = started(work)
    while not wait([outcome], timeout=0.1).done:
        pass
    return outcome.result()
