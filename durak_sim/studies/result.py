"""What every study returns."""

import copy
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from durak_sim.common.errors import InputError, unknown
from durak_sim.common.wording import joined, label, plural
from durak_sim.report import export, terminal
from durak_sim.report.page import Chart, Note, Page, Table, strategies_of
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
    style: str  # the number's format, such as PERCENT
    even: float  # the value at which nobody is ahead
    games: int
    rules: str


class _Text(str):
    """A text that a prompt or a notebook shows as it would be printed."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(repr=False, eq=False)
class Result:
    """Prints its answer, and shows itself in a notebook. A frame's column `x` has its interval in `x_low`, `x_high`."""

    # The names with an underscore are for the rest of the package, and are kept out of the users' sight.
    _data: dict[str, Any]  # the JSON object
    _pages: list[Page]
    _headline: Headline | None
    # The functions that load the rows of single games and of single moves, by the name of their file.
    _rows: dict[str, Callable[[], Any]] = field(default_factory=dict, init=False)
    _report_file: Path | None = field(default=None, init=False)  # the page in its run folder

    @property
    def title(self) -> str:
        return self._pages[0].title

    @property
    def finding(self) -> str:
        """The result in a sentence."""
        return self._pages[0].finding

    def full(self) -> str:
        """The text that --full prints, with every table."""
        return _Text(terminal.whole_text(self._pages))

    def to_dict(self) -> dict[str, Any]:
        """The object that --json prints."""
        return plain(copy.deepcopy(self._data))

    def plot(self, name: str | None = None, *, title: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """The main figure, or the one whose PNG file has this name. In your own `ax` it has no headline or footer."""
        from durak_sim.report.figures.drawing import draw

        chart = self._main_chart() if name is None else self._chart_named(name)
        return draw(chart, strategies_of(self._pages), title, ax)

    def to_markdown(self, name: str | None = None) -> str:
        """The main table, or the one whose CSV file has this name, as the terminal rounds it, with its intervals."""
        return export.markdown(self._table(name))

    def to_latex(self, name: str | None = None) -> str:
        """The same as a LaTeX `tabular`, for the package booktabs."""
        return export.latex(self._table(name))

    @property
    def _has_failed(self) -> bool:
        """Whether the study was a test that was not passed, so that its command ends with code 1."""
        return False

    def _main_chart(self) -> Chart:
        for page in self._pages:
            if page.charts:
                return page.charts[0]
        raise InputError("this result has no figure, since it has nothing to draw.")

    def _chart_named(self, name: str) -> Chart:
        charts = {}
        for page in reversed(self._pages):  # so that the earlier page wins if two charts share a name
            for chart in page.charts:
                charts[chart.name] = chart
        if name not in charts:
            raise unknown("figure", name, charts)
        return charts[name]

    def _table(self, name: str | None) -> Table:
        """The first table of this name. Without a name, it is the very first table."""
        tables = [table for page in self._pages for table in page.tables if table.name]
        if not tables:
            raise InputError("it has no table.")
        if name is None:
            return tables[0]
        for table in tables:
            if table.name == name:
                return table
        raise unknown("table", name, [table.name for table in tables])

    def _mark_unfinished(self, progress: str) -> Self:
        """Marks the result as unfinished wherever it is shown, and returns it. `progress` says how far it came."""
        self._data["unfinished"] = True
        self._headline = None
        page = self._pages[0]
        page.title = f"{page.title} (unfinished)"
        page.finding = f"UNFINISHED ({progress}). {page.finding}"
        if page.opens_on_its_title:
            page.setting = f"UNFINISHED ({progress}). {page.setting}"
        for chart in page.charts:
            chart.title = f"Unfinished: {chart.title}"
        return self

    def _note_claims(self, unit: str) -> None:
        """Adds to the JSON object each claim of who is better that the finding or a chart's title makes, once."""
        page = self._pages[0]
        claims = list(page.claims)
        for chart in page.charts:
            claims += chart.claims
        entries = [asdict(claim) | {"unit": unit} for claim in claims]
        distinct_entries = {json.dumps(entry): entry for entry in entries}
        self._data["claims"] = list(distinct_entries.values())

    def _note_faults(self, faults: dict[str, int], own_moves: dict[str, int]) -> None:
        """Adds each player's count of faults: the moves that it failed to make, and that random moves replaced.

        The finding mentions them, since its numbers then come partly from random play.
        """
        self._data["faults"] = faults
        page = self._pages[0]
        faulty = {name: count for name, count in faults.items() if count}
        for part in [*page.parts, *page.brief]:
            if isinstance(part, Table):
                part.asides = {label(name): plural(count, "fault") for name, count in faulty.items()}
        if not faulty:
            page.parts.insert(0, Note("No faults."))
            return
        counts = [_faulty_moves(name, count, own_moves[name]) for name, count in faulty.items()]
        page.finding += f" {joined(counts)} were faults, and a random legal move was played in place of each."

    def _note_nondeterministic(self, names: list[str]) -> None:
        """Adds a note that these players played differently when given the same games again."""
        self._data["unverifiable"] = names
        players = joined([label(name) for name in names])
        note = (
            f"This result cannot be verified or repeated: {players} played differently when "
            "given the same games again. A player repeats if it takes its chance from `noise`."
        )
        self._pages[0].parts.insert(0, Note(note))

    def _extra_files(self, root: str) -> dict[str, str]:
        """The texts of further files, by name. `root` is the path from the result's folder to the run folder."""
        return {}

    def _kept_in(self, path_of: Callable[[str], Path]) -> None:
        """Tells the result where its files are. It is called after writing, so no file depends on its own path."""

    def _where_the_rest_is(self, full: str, out: str) -> str:
        """The last line of the brief text. `full` and `out` are the ways to ask for every table and for a folder."""
        if self._report_file is None:
            return f"More with {full}, and a page with figures with {out}."
        return f"More in {self._report_file.as_posix()}, or with {full}."

    def __repr__(self) -> str:
        return terminal.brief_text(self._pages[0], ".full()", self._where_the_rest_is(".full()", "out=DIR"))

    def _repr_html_(self) -> str:
        return export.html(self._pages, whole=False)


def _faulty_moves(name: str, faults: int, own_moves: int) -> str:
    """A player's faults for a sentence, as in "3 of the 120 moves of miser"."""
    if not own_moves:  # an older folder has not counted them
        return f"{faults:,} moves of {label(name)}"
    return f"{faults:,} of the {faults + own_moves:,} moves of {label(name)}"
