"""What the user sees while waiting. It all goes to standard error, and the bar only to a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from durak_sim.common.wording import printable
from durak_sim.scheduler.watchdog import WARNING_SECONDS, Stall


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.games = 0  # played by this process
        self.keep: Callable[[], object] = lambda: None  # a study calls it once it has found something worth keeping
        self._bar: Any = None  # rich's, while one is shown
        self._stalls: list[Stall] = []
        self._warned: set[str] = set()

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
        """Moves the bar on. Games that were `stored` count for the bar, but were not played by this process."""
        if not stored:
            self.games += games
        if self._bar:
            self._bar.advance(self._task, games)

    def say(self, label: str, milestone: bool = False) -> None:
        """Relabels the bar. Without a terminal, only milestones are printed."""
        if self._bar:
            self._bar.update(self._task, description=label)
        elif milestone and not self.quiet:
            print(label, file=sys.stderr)

    def show(self, text: str) -> None:
        """Prints a line that stays."""
        if not self.quiet:
            print(printable(text), file=sys.stderr)

    def warn(self, text: str) -> None:
        """Prints a warning, unless the same one was printed before."""
        if text not in self._warned:
            self._warned.add(text)
            print(f"warning: {printable(text)}", file=sys.stderr)

    def note_stalls(self, stalls: list[Stall]) -> None:
        """Remembers the slow decisions, to name them on Ctrl-C. It warns once of each strategy that is very slow."""
        self._stalls = stalls
        for stall in sorted(stalls):
            if stall.seconds >= WARNING_SECONDS and stall.strategy not in self._warned:
                self._warned.add(stall.strategy)
                self.warn(f"{stall}\nPress Ctrl-C to stop. --move-seconds makes a slow move a fault.")

    @contextmanager
    def naming_stalls(self) -> Iterator[None]:
        """On Ctrl-C, says which strategies were keeping the user waiting."""
        try:
            yield
        except KeyboardInterrupt:
            self.close()
            earliest_of_each = {stall.strategy: stall for stall in sorted(self._stalls, reverse=True)}
            for stall in earliest_of_each.values():
                print(printable(stall), file=sys.stderr)
            raise
        finally:
            self._stalls = []

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
