"""The command line. Only typer is imported up front, so that help and mistakes come quickly."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from durak_sim.errors import DurakError

INTERRUPTED = 130


def _leave_at_once(code: int) -> None:
    """A thread that is still in LLVM, or in a strategy's endless loop, could crash an orderly exit."""
    if (threads := sys.modules.get("durak_sim.runner.threads")) and threads.any_at_work():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


def _run(arguments: Sequence[str] | None) -> int:
    from durak_sim.report.text import printable

    try:
        from durak_sim.cli.commands import app

        app(arguments, prog_name="durak-sim")
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    except KeyboardInterrupt:
        return INTERRUPTED
    except DurakError as error:
        print(f"error: {printable(error)}", file=sys.stderr)
        return error.exit_code
    return 0


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if getattr(stream, "errors", None) == "strict" and hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    # The libraries make a great many lasting objects. Searching those for garbage, at the start and again at the
    # exit, would be a third of a short run.
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        code = _run(arguments)
    finally:
        gc.set_threshold(*thresholds)
    atexit.register(gc.freeze)
    if code == INTERRUPTED:
        print("Interrupted.", file=sys.stderr)
    atexit.unregister(_leave_at_once)
    if code:
        atexit.register(_leave_at_once, code)
    sys.exit(code)
