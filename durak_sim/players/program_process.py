"""Programs: players in any language, which read a line of JSON for each message and answer each turn with a move."""

import json
import os
import select
import shlex
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from durak_sim.errors import quoted
from durak_sim.process_tree import ProcessTree, how_it_ended

PROTOCOL = 1
USUAL_MOVE_SECONDS = 60.0
STARTING_SECONDS = 2.0  # are added to the limit for a process's first answer
LEAVING_SECONDS = 0.5  # for a program to end by itself once its input has closed
LONGEST_ANSWER = 1 << 16
MOST_CHATTER = 4 << 20  # bytes on standard error during one decision
TAIL_BYTES, TAIL_LINES = 2000, 12

ELSEWHERE = "Write anything else to standard error"
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@dataclass(frozen=True)
class Program:
    """A command, with what a Strategy says of itself."""

    words: tuple[str, ...]
    folder: str  # in which it runs; it is text, since a path of one system cannot be unpickled on another

    summary: ClassVar[str] = ""
    parameters: ClassVar[dict[str, Any]] = {}

    @property
    def name(self) -> str:
        return f"cmd:{shlex.join(self.words)}"

    def arguments(self) -> list[str]:
        """Windows would look for the program in our folder and not in its own, and would miss a .cmd file."""
        first, *others = map(os.path.expanduser, self.words)
        beside = os.path.join(self.folder, first)
        if os.path.dirname(first):
            return [shutil.which(beside) or beside, *others]
        found = shutil.which(first, path=self.folder) or shutil.which(first) if os.name == "nt" else None
        return [os.path.abspath(found) if found else first, *others]


class ProgramFault(Exception):
    """What a program did wrong, as the end of a sentence about it. A further argument is its last words."""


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


class Running:
    """A program's process, for one seat. Reading and writing simply block, and a watchdog ends a wait by killing it."""

    def __init__(self, program: Program) -> None:
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            self._tree = ProcessTree(program.arguments(), cwd=program.folder, **pipes)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise ProgramFault(f"cannot be started: {program.words[0]}: {cause}") from None
        self.process = self._tree.process
        self._input: Any = self.process.stdin
        self._output: Any = self.process.stdout
        self._unsent: list[str] = []
        self._tail, self._chatter, self._cut_off = b"", 0, ""
        self._answered, self._closed = False, threading.Event()
        self._waiting: tuple[float, float] | None = None  # the deadline, and the limit that it stands for
        self._listener = threading.Thread(target=self._pass_on_errors, daemon=True)
        self._listener.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def _pass_on_errors(self) -> None:
        errors: Any = self.process.stderr
        with errors:
            while text := errors.read1(LONGEST_ANSWER):
                self._tail, self._chatter = (self._tail + text)[-TAIL_BYTES:], self._chatter + len(text)
                if self._chatter > MOST_CHATTER:
                    return self._cut(f"flooded its standard error, with more than {MOST_CHATTER >> 20} MiB in one move")
                with suppress(OSError):
                    os.write(2, text)

    def _watch(self) -> None:
        while not self._closed.wait(0.02):
            if (waiting := self._waiting) and time.monotonic() > waiting[0]:
                self._cut(
                    f"gave no answer within the {waiting[1]:g} s that --move-seconds allows. "
                    "If it has written one, it must end the line and flush its output"
                )
            elif waiting and self.process.poll() is not None:  # a child of its own may keep the pipes open
                self._tree.kill()

    def _cut(self, cause: str) -> None:
        self._cut_off = self._cut_off or cause
        self._tree.kill()

    def tell(self, message: dict[str, Any]) -> None:
        """It is sent with the next turn, or by `flush`."""
        self._unsent += _encode(message), "\n"

    def flush(self, seconds: float) -> None:
        self._waiting = time.monotonic() + seconds + (0 if self._answered else STARTING_SECONDS), seconds
        with suppress(OSError):  # it has ended, which shows when its answer is read
            self._input.write("".join(self._unsent).encode())
            self._input.flush()
        self._unsent.clear()

    def rest(self) -> None:
        self._waiting = None

    def ask(self, turn: str, seconds: float) -> str:
        self._chatter, answer = 0, b""
        if _can_be_read(self._output) and (extra := self._output.read1(LONGEST_ANSWER).strip()):
            text = quoted(extra.decode(errors="replace"))
            raise self.fault(
                f"flooded its output: it wrote {text} unasked, but only a turn takes an answer. {ELSEWHERE}"
            )
        self._unsent += turn, "\n"
        self.flush(seconds)
        while b"\n" not in answer and len(answer) <= LONGEST_ANSWER:
            if not (more := self._output.read1(LONGEST_ANSWER)):
                raise self.fault(self._how_it_ended())
            answer += more
        self._waiting, self._answered = None, True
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
            return self._cut_off or f"{how} instead of answering"
        return "closed its output instead of answering"

    def fault(self, what: str) -> ProgramFault:
        """Ends the process, since nobody knows what it would answer next."""
        self.close(0)
        lines = self._tail.decode(errors="replace").strip().splitlines()[-TAIL_LINES:]
        tail = "\n".join(["The end of its standard error:", *(f"    {line}" for line in lines)])
        return ProgramFault(what, tail if lines else "")

    def hang_up(self) -> None:
        with suppress(OSError, ValueError):
            self._input.close()

    def close(self, patience: float = LEAVING_SECONDS) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        if patience:
            self.hang_up()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(patience)
        self._tree.kill()
        self.hang_up()
        self._listener.join(LEAVING_SECONDS)
