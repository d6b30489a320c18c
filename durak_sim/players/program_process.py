"""The process of a program: its pipes, its time limit, and the ways in which it can fail."""

import os
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from durak_sim.common.errors import quoted
from durak_sim.common.process_tree import ProcessTree, how_it_ended
from durak_sim.players.messages import compact_json

STARTING_SECONDS = 2.0  # are added to the limit for a process's first answer
LEAVING_SECONDS = 0.5  # for a program to end by itself once its input has closed
WATCHING_SECONDS = 0.02  # between two looks at the deadline
LONGEST_ANSWER = 1 << 16  # bytes, which is also the most that is read at once
MOST_ERROR_BYTES = 4 << 20  # on standard error during one decision
TAIL_BYTES = 2000  # of its standard error, which are kept for a message
TAIL_LINES = 12  # of those, which the message shows
OUR_STANDARD_ERROR = 2  # the file descriptor

ELSEWHERE = "Write anything else to standard error"


class ProgramFault(Exception):
    """What a program did wrong, as the end of a sentence about it, and a paragraph with its last errors, if any."""

    def __init__(self, complaint: str, last_errors: str = "") -> None:
        super().__init__(complaint, last_errors)
        self.complaint = complaint
        self.last_errors = last_errors


class _Wait(NamedTuple):
    """A wait for the program. It is one value, so that the watching thread never sees half of a change."""

    deadline: float
    limit_seconds: float  # as the user set it


def _no_answer(seconds: float) -> str:
    return (
        f"gave no answer within the {seconds:g} s that --move-seconds allows. "
        "If it has written one, it must end the line and flush its output"
    )


def _can_be_read(pipe: Any) -> bool:
    """Whether reading from a pipe would return at once."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        try:
            handle = msvcrt.get_osfhandle(pipe.fileno())
            bytes_available, *_ = _winapi.PeekNamedPipe(handle)
        except OSError:
            return False
        return bytes_available > 0
    poller = select.poll()
    poller.register(pipe, select.POLLIN)
    return bool(poller.poll(0))


def _start(arguments: list[str], folder: str) -> ProcessTree:
    pipe = subprocess.PIPE
    try:
        return ProcessTree(arguments, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe)
    except (OSError, ValueError) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.strerror:
            cause = error.strerror
        raise ProgramFault(f"cannot be started: {arguments[0]}: {cause}") from None


class ProgramProcess:
    """A program that serves one seat.

    Reading and writing block. A watching thread ends a wait that is too long by killing the program, and a listening
    thread passes its standard error on to ours.
    """

    def __init__(self, arguments: list[str], folder: str) -> None:
        self._tree = _start(arguments, folder)
        self.process = self._tree.process
        self._input: Any = self.process.stdin
        self._output: Any = self.process.stdout
        self._unsent: list[str] = []  # messages, each with its end of line
        self._error_tail = b""
        self._error_bytes = 0  # since it was last asked
        self._killed_for = ""  # the complaint, if one of our threads has killed it
        self._has_answered = False
        self._closed = threading.Event()
        self._wait: _Wait | None = None
        self._listener = threading.Thread(target=self._pass_on_errors, daemon=True)
        self._listener.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def _pass_on_errors(self) -> None:
        errors: Any = self.process.stderr
        with errors:
            while written := errors.read1(LONGEST_ANSWER):
                self._error_tail = (self._error_tail + written)[-TAIL_BYTES:]
                self._error_bytes += len(written)
                if self._error_bytes > MOST_ERROR_BYTES:
                    mebibytes = MOST_ERROR_BYTES >> 20
                    self._kill(f"flooded its standard error, with more than {mebibytes} MiB in one move")
                    return
                with suppress(OSError):
                    os.write(OUR_STANDARD_ERROR, written)

    def _watch(self) -> None:
        while not self._closed.wait(WATCHING_SECONDS):
            wait = self._wait
            if wait is None:
                continue
            if time.perf_counter() > wait.deadline:
                self._kill(_no_answer(wait.limit_seconds))
            elif self.process.poll() is not None:  # it has ended, but a child of its own may keep the pipes open
                self._tree.kill()

    def _kill(self, complaint: str) -> None:
        """Kills it. The first complaint is the one that is reported."""
        if not self._killed_for:
            self._killed_for = complaint
        self._tree.kill()

    def tell(self, message: dict[str, Any]) -> None:
        """Keeps a message, to be sent with the next turn."""
        self._unsent.append(compact_json(message) + "\n")

    def _begin_wait(self, seconds: float) -> _Wait:
        """Starts the clock. That comes before writing, which blocks too if the program does not read."""
        deadline = time.perf_counter() + seconds
        if not self._has_answered:
            deadline += STARTING_SECONDS
        wait = _Wait(deadline, seconds)
        self._wait = wait
        return wait

    def _write_unsent(self) -> None:
        try:
            self._input.write("".join(self._unsent).encode())
            self._input.flush()
        except OSError:
            pass  # it has ended, which shows when its answer is read
        self._unsent.clear()

    def send(self, message: dict[str, Any], seconds: float) -> None:
        """Sends a message that takes no answer."""
        self.tell(message)
        self._begin_wait(seconds)
        self._write_unsent()
        self._wait = None

    def ask(self, turn: str, seconds: float) -> str:
        """Sends a turn, and returns the line that answers it. Any fault ends the process."""
        self._error_bytes = 0
        self._end_if_it_wrote_unasked()
        self._unsent.append(turn + "\n")
        wait = self._begin_wait(seconds)
        self._write_unsent()
        output = self._read_to_end_of_line()
        self._wait = None
        self._has_answered = True
        if self._killed_for:
            raise self.end_with_fault(self._killed_for)
        if time.perf_counter() > wait.deadline:
            raise self.end_with_fault(_no_answer(seconds))
        return self._only_line_of(output)

    def _end_if_it_wrote_unasked(self) -> None:
        if not _can_be_read(self._output):
            return
        if unasked := self._output.read1(LONGEST_ANSWER).strip():
            text = quoted(unasked.decode(errors="replace"))
            raise self.end_with_fault(
                f"flooded its output: it wrote {text} unasked, but only a turn takes an answer. {ELSEWHERE}"
            )

    def _read_to_end_of_line(self) -> bytes:
        """Reads until a line has ended or is too long. More than that line may have come with it."""
        output = b""
        while b"\n" not in output and len(output) <= LONGEST_ANSWER:
            more = self._output.read1(LONGEST_ANSWER)
            if not more:
                raise self.end_with_fault(self._why_output_closed())
            output += more
        return output

    def _only_line_of(self, output: bytes) -> str:
        """The answer in the output, which must be one whole line."""
        line, end_of_line, rest = output.partition(b"\n")
        if not end_of_line:
            kibibytes = LONGEST_ANSWER >> 10
            raise self.end_with_fault(f"flooded its output, with more than {kibibytes} KiB and no end of line")
        answer = line.decode(errors="replace").strip()
        if rest.strip():
            raise self.end_with_fault(
                f"flooded its output: after {quoted(answer)} came more lines, but a turn takes one. {ELSEWHERE}"
            )
        return answer

    def _why_output_closed(self) -> str:
        try:
            exit_code = self.process.wait(LEAVING_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output instead of answering"
        if self._killed_for:
            return self._killed_for
        return f"{how_it_ended(exit_code)} instead of answering"

    def _last_errors(self) -> str:
        """A paragraph with the end of its standard error, or an empty string if it wrote none."""
        lines = self._error_tail.decode(errors="replace").strip().splitlines()
        if not lines:
            return ""
        indented = [f"    {line}" for line in lines[-TAIL_LINES:]]
        return "\n".join(["The end of its standard error:", *indented])

    def end_with_fault(self, complaint: str) -> ProgramFault:
        """Ends the process, since nobody knows what it would answer next, and returns the error to raise."""
        self.close(patience=0)
        return ProgramFault(complaint, self._last_errors())

    def close_input(self) -> None:
        with suppress(OSError, ValueError):
            self._input.close()

    def close(self, patience: float = LEAVING_SECONDS) -> None:
        """Gives it so many seconds to end by itself, kills what is left, and closes the pipes."""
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
        self._listener.join(LEAVING_SECONDS)  # for the last of its standard error
