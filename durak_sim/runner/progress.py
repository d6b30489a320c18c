"""What the user sees while waiting. It all goes to standard error, and the bar only to a terminal."""

import sys
from typing import Any

from durak_sim.engine import jit

_announced: set[str] = set()


def _announce_compiling() -> None:
    if not _announced:
        _announced.add("compiling")
        print("Compiling to machine code; this takes some seconds, and is cached for next time.", file=sys.stderr)


jit.on_compile.append(_announce_compiling)


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.games = 0  # played by this process
        self._bar: Any = None

    def begin(self, label: str, games: int | None) -> None:
        """Starts a bar. With no end in sight, `games` is None."""
        self.close()
        if not sys.stderr.isatty():
            return
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.completed:,.0f} games"),
            progress.TimeRemainingColumn() if games else progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task(label, total=games)
        self._bar.start()

    def advance(self, games: int, stored: bool = False) -> None:
        self.games += 0 if stored else games
        if self._bar:
            self._bar.advance(self._task, games)

    def say(self, label: str, milestone: bool = False) -> None:
        """Relabels the bar. Without a terminal, only milestones are printed."""
        if self._bar:
            self._bar.update(self._task, description=label)
        elif milestone and not self.quiet:
            print(label, file=sys.stderr)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
