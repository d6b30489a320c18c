"""The process of a program: its pipes, its time limit, and the ways in which it can fail."""

import json
import os
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from durak_sim.common.errors import quoted
from durak_sim.common.process_tree import ProcessTree, how_it_ended

STARTING_SECONDS = 2.0  # are added to the limit for a process's first answer
LEAVING_SECONDS = 0.5  # for a program to end by itself once its input has closed
LONGEST_ANSWER = 1 << 16
MOST_ERROR_BYTES = 4 << 20  # bytes on standard error during one decision
TAIL_BYTES = 2000
TAIL_LINES = 12

ELSEWHERE = "Write anything else to standard error"
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class ProgramFault(Exception):
    """What a program did wrong, as the end of a sentence about it. A further argument is its last words."""


def _no_answer(seconds: float) -> str:
    return (
        f"gave no answer within the {seconds:g} s that --move-seconds allows. "
        "If it has written one, it must end the line and flush its output"
    )


def _can_be_read(pipe: Any) -> bool:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        with suppress(OSError):
            return _winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe.fileno()))[0] > 0
        return False
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    return bool(waiting.poll(0))


class ProgramProcess:
    """A program that serves one seat. Reading and writing block, and another thread ends a wait by killing it."""

    def __init__(self, words: list[str], folder: str) -> None:
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            self._tree = ProcessTree(words, cwd=folder, **pipes)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise ProgramFault(f"cannot be started: {words[0]}: {cause}") from None
        self.process = self._tree.process
        self._input: Any = self.process.stdin
        self._output: Any = self.process.stdout
        self._unsent: list[str] = []
        self._tail = b""
        self._error_bytes = 0
        self._killed_for = ""
        self._answered = False
        self._closed = threading.Event()
        self._waiting: tuple[float, float] | None = None  # the deadline, and the limit that it stands for
        self._listener = threading.Thread(target=self._pass_on_errors, daemon=True)
        self._listener.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def _pass_on_errors(self) -> None:
        errors: Any = self.process.stderr
        with errors:
            while text := errors.read1(LONGEST_ANSWER):
                self._tail, self._error_bytes = (self._tail + text)[-TAIL_BYTES:], self._error_bytes + len(text)
                if self._error_bytes > MOST_ERROR_BYTES:
                    return self._kill(
                        f"flooded its standard error, with more than {MOST_ERROR_BYTES >> 20} MiB in one move"
                    )
                with suppress(OSError):
                    os.write(2, text)

    def _watch(self) -> None:
        while not self._closed.wait(0.02):
            if (waiting := self._waiting) and time.perf_counter() > waiting[0]:
                self._kill(_no_answer(waiting[1]))
            elif waiting and self.process.poll() is not None:  # a child of its own may keep the pipes open
                self._tree.kill()

    def _kill(self, cause: str) -> None:
        self._killed_for = self._killed_for or cause
        self._tree.kill()

    def tell(self, message: dict[str, Any]) -> None:
        """Keeps a message, to be sent with the next turn."""
        self._unsent += _encode(message), "\n"

    def _flush(self, seconds: float) -> None:
        self._waiting = time.perf_counter() + seconds + (0 if self._answered else STARTING_SECONDS), seconds
        with suppress(OSError):  # it has ended, which shows when its answer is read
            self._input.write("".join(self._unsent).encode())
            self._input.flush()
        self._unsent.clear()

    def send(self, message: dict[str, Any], seconds: float) -> None:
        self.tell(message)
        self._flush(seconds)
        self._waiting = None

    def ask(self, turn: str, seconds: float) -> str:
        self._error_bytes = 0
        answer = b""
        if _can_be_read(self._output) and (extra := self._output.read1(LONGEST_ANSWER).strip()):
            text = quoted(extra.decode(errors="replace"))
            raise self.fault(
                f"flooded its output: it wrote {text} unasked, but only a turn takes an answer. {ELSEWHERE}"
            )
        self._unsent += turn, "\n"
        self._flush(seconds)
        while b"\n" not in answer and len(answer) <= LONGEST_ANSWER:
            if not (more := self._output.read1(LONGEST_ANSWER)):
                raise self.fault(self._how_it_ended())
            answer += more
        waited = self._waiting
        self._waiting = None
        self._answered = True
        if self._killed_for or (waited and time.perf_counter() > waited[0]):
            raise self.fault(self._killed_for or _no_answer(seconds))
        line, ended, rest = answer.partition(b"\n")
        if not ended:
            raise self.fault(f"flooded its output, with more than {LONGEST_ANSWER >> 10} KiB and no end of line")
        text = line.decode(errors="replace").strip()
        if rest.strip():
            raise self.fault(
                f"flooded its output: after {quoted(text)} came more lines, but a turn takes one. {ELSEWHERE}"
            )
        return text

    def _how_it_ended(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            how = how_it_ended(self.process.wait(LEAVING_SECONDS))
            return self._killed_for or f"{how} instead of answering"
        return "closed its output instead of answering"

    def fault(self, what: str) -> ProgramFault:
        """Ends the process, since nobody knows what it would answer next."""
        self.close(0)
        lines = self._tail.decode(errors="replace").strip().splitlines()[-TAIL_LINES:]
        tail = "\n".join(["The end of its standard error:", *(f"    {line}" for line in lines)])
        return ProgramFault(what, tail if lines else "")

    def close_input(self) -> None:
        with suppress(OSError, ValueError):
            self._input.close()

    def close(self, patience: float = LEAVING_SECONDS) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        if patience:
            self.close_input()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(patience)
        self._tree.kill()
        self.close_input()
        self._output.close()
        self._listener.join(LEAVING_SECONDS)
