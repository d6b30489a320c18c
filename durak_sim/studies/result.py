"""What every study returns."""

import copy
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from durak_sim.common.errors import InputError, unknown
from durak_sim.common.wording import joined, label, plural
from durak_sim.report import export, terminal
from durak_sim.report.page import Page, Table, strategies_of
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Headline:
    """A study's one number, for the overview of an experiment."""

    measure: str
    value: Estimate
    style: str
    even: float | None
    games: int
    rules: str


@dataclass(repr=False, eq=False)
class Result:
    """Prints as tables, and shows itself in a notebook. A frame's column `x` has its interval in `x_low`, `x_high`."""

    _data: dict[str, Any]
    _pages: list[Page]
    _headline: Headline | None
    _rows: dict[str, Callable[[], Any]] = field(default_factory=dict, init=False)  # by the name of their file

    @property
    def title(self) -> str:
        return self._pages[0].title

    @property
    def finding(self) -> str:
        """The result in a sentence."""
        return self._pages[0].finding

    def to_dict(self) -> dict[str, Any]:
        """The object that --json prints."""
        return plain(copy.deepcopy(self._data))

    def plot(self, name: str | None = None, *, title: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """The main figure, or the one whose PNG file has this name. In your own `ax` it has no headline or footer."""
        charts = {chart.name: chart for page in reversed(self._pages) for chart in page.charts}
        if name is not None and name not in charts:
            raise unknown("figure", name, charts)
        if not charts:
            raise InputError("this result has no figure, since it has nothing to draw.")
        main = next(chart for page in self._pages for chart in page.charts)
        return (charts[name] if name else main).draw(strategies_of(self._pages), title, ax)

    def to_markdown(self, name: str | None = None) -> str:
        """The main table, or the one whose CSV file has this name, as the terminal rounds it, with its intervals."""
        return terminal.markdown(self._table(name))

    def to_latex(self, name: str | None = None) -> str:
        """The same as a LaTeX `tabular`, for the package booktabs."""
        return export.latex(self._table(name))

    def _table(self, name: str | None) -> Table:
        tables = [table for page in self._pages for table in page.tables]
        for table in tables:
            if name in (None, table.name):
                return table
        raise unknown("table", name, (table.name for table in tables)) if tables else InputError("it has no table.")

    def _marked_unfinished(self, progress: str) -> Self:
        self._data["unfinished"] = True
        self._headline = None
        page = self._pages[0]
        page.title, page.finding = f"{page.title} (unfinished)", f"UNFINISHED ({progress}). {page.finding}"
        for chart in page.charts:
            chart.title = f"Unfinished: {chart.title}"
        return self

    def _note_claims(self, unit: str) -> None:
        """Adds to the JSON object whom the headline and the figures' titles call better."""
        page = self._pages[0]
        self._data["claims"] = []
        for claim in (*page.claims, *(claim for chart in page.charts for claim in chart.claims)):
            entry = asdict(claim) | {"unit": unit}
            if entry not in self._data["claims"]:
                self._data["claims"].append(entry)

    def _note_faults(self, faults: dict[str, int], own_moves: dict[str, int]) -> None:
        """The headline tells of faults, since its figures are partly those of random play."""
        self._data["faults"], page = faults, self._pages[0]
        faulty = {name: count for name, count in faults.items() if count}
        for table in page.tables:
            table.asides = {label(name): plural(count, "fault") for name, count in faulty.items()}
        if not faulty:
            page.notes.insert(0, "No faults.")
            return
        counts = []
        for name, count in faulty.items():
            # An older folder has not counted the moves.
            of_all = f" of the {count + own_moves[name]:,}" if own_moves[name] else ""
            counts.append(f"{count:,}{of_all} moves of {label(name)}")
        page.finding += f" {joined(counts)} were faults, and a random legal move was played in place of each."

    def _note_nondeterministic(self, names: list[str]) -> None:
        self._data["unverifiable"] = names
        self._pages[0].notes.insert(
            0,
            f"This result cannot be verified or repeated: {joined(list(map(label, names)))} played differently when "
            "given the same games again. A player repeats if it takes its chance from `noise`.",
        )

    def _extra_files(self, root: str) -> dict[str, str]:
        """The texts of further files. `root` leads from the result's folder to the top of the run folder."""
        return {}

    def _kept_in(self, path_of: Callable[[str], Path]) -> None:
        """Tells the result where its files are, once they are drawn, since they must not depend on that."""

    def __repr__(self) -> str:
        return terminal.as_text(self._pages)

    def _repr_html_(self) -> str:
        return export.html(self._pages, whole=False)
