"""The command line. Only typer is imported up front, so that help and mistakes come quickly."""

import atexit
import errno
import gc
import io
import os
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from durak_sim.common.errors import DurakError
from durak_sim.common.wording import printable

INTERRUPTED = 130


def _leave_at_once(code: int) -> None:
    """A thread that is still in LLVM, or in a strategy's endless loop, could crash an orderly exit."""
    if any(thread.daemon for thread in threading.enumerate()):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


def _show_warning(
    message: object, category: type, filename: str, lineno: int, file: object = None, line: object = None
) -> None:
    place = "" if Path(filename).is_relative_to(Path(__file__).parents[1]) else f"{filename}, line {lineno}: "
    print(printable(f"warning: {place}{message}"), file=sys.stderr)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        from durak_sim.cli.commands import command_line

        try:
            command_line(arguments, prog_name="durak-sim")
        finally:
            sys.stdout.flush()
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    except KeyboardInterrupt:
        return INTERRUPTED
    except DurakError as error:
        print(f"error: {printable(error)}", file=sys.stderr)
        return error.exit_code
    except OSError as error:
        with suppress(OSError, ValueError):  # Python would try again to write what is left, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.filename or error.errno not in (errno.EPIPE, errno.EINVAL):  # a closed pipe, as either system says
            what = f"cannot use {error.filename}" if error.filename else "cannot write the output"
            print(printable(f"error: {what}: {error.strerror or error}."), file=sys.stderr)
        return 1
    return 0


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a file or a pipe gets the same bytes on every platform
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace", newline="\n")
    # The libraries make a great many lasting objects. Searching those for garbage, at the start and again at the
    # exit, would be a third of a short run.
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    usual_warning = warnings.showwarning
    warnings.showwarning = _show_warning
    try:
        code = _run(arguments)
    finally:
        gc.set_threshold(*thresholds)
        warnings.showwarning = usual_warning
    atexit.register(gc.freeze)
    if code == INTERRUPTED:
        print("Interrupted.", file=sys.stderr)
    atexit.unregister(_leave_at_once)
    if code:
        atexit.register(_leave_at_once, code)
    sys.exit(code)
