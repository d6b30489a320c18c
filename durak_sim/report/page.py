"""What a study has to show, apart from how it is shown."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from durak_sim.common.values import typed
from durak_sim.common.wording import clipped, label
from durak_sim.records.frames import Exhibit
from durak_sim.report.claims import Claim
from durak_sim.report.text import NUMBER, interval, number
from durak_sim.stats.frames import estimates_in, flat, frame_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LONG_TABLE = 40


@dataclass
class Table:
    name: str  # of its CSV file
    title: str
    content: "pd.DataFrame | list[dict[str, Any]]"  # plain rows spare a short run the import of pandas
    styles: dict[str, str] = field(default_factory=dict)  # by column; the others are text
    in_terminal: bool = True
    prose: bool = False  # its cells are sentences
    shown: tuple[list[str], list[list[str]]] | None = None  # a layout other than the frame's
    in_page: bool = True  # of HTML
    up_front: bool = False  # though it is not the page's first table
    headings: list[str] | None = None  # for a page, which has room for longer ones than a terminal
    # For each of its first rows, a game of the page and a step, or None if that game is not on the page.
    links: Sequence[tuple[int, int] | None] = field(default_factory=list)
    asides: dict[str, str] = field(default_factory=dict)  # what to show beside these names

    @cached_property
    def frame(self) -> "pd.DataFrame":
        return frame_of(self.content) if isinstance(self.content, list) else self.content

    def _columns(self) -> dict[str, list[Any]]:
        if not isinstance(self.content, list):
            return {name: self.content[name].tolist() for name in self.content.columns}
        rows = list(map(flat, self.content))
        return {name: [row[name] for row in rows] for name in rows[0]} if rows else {}

    def cells(self) -> tuple[list[str], list[list[str]]]:
        """The headings and rows as text, with each estimate and its interval in one cell."""
        headings, rows = self.shown or self._from_columns()
        for name, aside in self.asides.items():
            named = re.compile(rf"(\d+ )?{re.escape(name)}")
            rows = [[f"{first} ({aside})" if named.fullmatch(first) else first, *rest] for first, *rest in rows]
        return headings, rows

    def _from_columns(self) -> tuple[list[str], list[list[str]]]:
        values = self._columns()
        ends = {f"{name}{end}" for name in self.styles for end in ("_low", "_high")}
        columns = {}
        for name in values:
            if name in self.styles and f"{name}_low" in values:
                columns[name] = [interval(value, self.styles[name]) for value in estimates_in(values, name)]
            elif name in self.styles:
                columns[name] = [number(value, self.styles.get(name, NUMBER)) for value in values[name]]
            elif name not in ends:
                columns[name] = [
                    (clipped(typed(value), 500) if self.prose else label(typed(value))) for value in values[name]
                ]
        return [label(name).replace("_", " ") for name in columns], [
            list(row) for row in zip(*columns.values(), strict=True)
        ]


@dataclass
class Chart:
    name: str  # of its PNG file
    title: str  # its finding
    kind: str  # a function of `figures`
    data: dict[str, Any]
    caption: str = ""
    up_front: bool = False  # though it is not the page's first chart
    claims: list[Claim] = field(default_factory=list)  # of its title

    def draw(self, strategies: Sequence[str], title: str | None = None, axes: "Axes | None" = None) -> "Figure":
        """Draws the chart. The colours go by the order of `strategies`. Given `axes` get no title."""
        from durak_sim.report import canvas, figures

        drawing: Callable[..., Figure] = getattr(figures, self.kind)
        aliases = aliases_of(strategies)
        strategies, data, heading = _renamed([list(strategies), self.data, title or self.title], aliases)
        if axes is None:
            with canvas.usual_style():
                return figures.framed(drawing(strategies, None, **data), heading, self.caption)
        if title:
            axes.set_title(figures.as_text(heading))
        return drawing(strategies, axes, **data)


def aliases_of(strategies: Sequence[str]) -> dict[str, str]:
    """Other names for the strategies whose own names the figures' font cannot write."""
    if all(name.isascii() for name in strategies):
        return {}
    from durak_sim.report.canvas import writable

    return {name: f"player {number}" for number, name in enumerate(strategies, 1) if writable(name) != name}


def _renamed(value: Any, aliases: Mapping[str, str]) -> Any:
    if not aliases:
        return value
    if isinstance(value, str):
        return re.sub(
            "|".join(map(re.escape, sorted(aliases, key=len, reverse=True))), lambda it: aliases[it[0]], value
        )
    if isinstance(value, dict):
        return {_renamed(key, aliases): _renamed(item, aliases) for key, item in value.items()}
    return [_renamed(item, aliases) for item in value] if isinstance(value, list) else value


@dataclass
class Position:
    """One decision to look at, with the cards as its player knew them."""

    title: str
    text: str
    frame: dict[str, Any]
    game: int | None = None  # its place among the page's games
    step: int = 1
    in_terminal: bool = True
    in_page: bool = True
    you: bool = False  # whether the reader is its player
    worse: str = ""  # the moves to mark
    better: str = ""


@dataclass
class Page:
    title: str
    finding: str
    setting: str = ""  # the rules, the games and the seed, in a line
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rules: dict[str, Any] = field(default_factory=dict)
    command: str = ""
    no_command: str = ""  # what to say if there is none
    in_folder: dict[str, str] = field(default_factory=dict)  # notes that name files, as a run folder's page has them
    strategies: list[str] = field(default_factory=list)
    positions: list[Position] = field(default_factory=list)
    games: list[Exhibit] = field(default_factory=list)
    card: list[tuple[int, str]] = field(default_factory=list)  # advice to print on a page of its own, with its rank
    card_note: str = ""
    terms: str = ""  # what its first table's headings mean, for a reader of the HTML
    opens_on: int | None = None  # the place of a game that comes before all else
    chart_last: bool = False  # its main chart follows its positions
    about_cards: bool = False  # whether its sentences and tables name cards
    claims: list[Claim] = field(default_factory=list)  # of its finding

    @property
    def labels(self) -> list[str]:
        return [label(name) for name in self.strategies]


def strategies_of(pages: Sequence[Page]) -> list[str]:
    return list(dict.fromkeys(name for page in pages for name in page.strategies))
