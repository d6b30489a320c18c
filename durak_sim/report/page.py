"""What a study has to show, apart from how it is shown.

A page has the answer, the evidence, and how to repeat it. A terminal shows only the answer and the page's `brief`,
unless it is asked for all.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from durak_sim.common.values import typed
from durak_sim.common.wording import label
from durak_sim.records.frames import Exhibit
from durak_sim.report.claims import Claim
from durak_sim.report.game_words import GameWords
from durak_sim.report.text import intervals, number
from durak_sim.stats.frames import estimates_in, flat, frame_of

if TYPE_CHECKING:
    import pandas as pd

Cells = tuple[list[str], list[list[str]]]  # the headings and the rows of a table, as text


class Place(Enum):
    """Where a table, a chart or a position stands on a page of HTML."""

    ANSWER = auto()
    EVIDENCE = auto()
    MORE = auto()  # in the page's one closed section
    BEHIND = auto()  # another part shows its facts; a chart may name such a table as its own
    FILE = auto()  # only in its file, since not even the whole text for a terminal would gain by it


class Link(NamedTuple):
    """A step of one of the page's games."""

    game: int
    step: int


@dataclass
class Table:
    name: str  # of its CSV file; empty if it only shows facts that other tables store
    title: str
    content: "pd.DataFrame | list[dict[str, Any]]"  # plain rows spare a short run the import of pandas
    styles: dict[str, str] = field(default_factory=dict)  # by column; the others are text
    place: Place = Place.EVIDENCE
    note: str = ""  # what its headings mean
    shown: Cells | None = None  # a layout other than the frame's
    links: Sequence[Link | None] = field(default_factory=list)  # for its first rows
    asides: dict[str, str] = field(default_factory=dict)  # what to show beside these names
    # How a terminal may make room: by leaving it out, by clipping the names of its rows, or by cutting its last rows.
    is_optional: bool = False
    may_clip: bool = False
    is_ranked: bool = False

    @classmethod
    def of_text(cls, title: str, cells: Cells, **fields: Any) -> "Table":
        """A table that has no file."""
        return cls("", title, [], shown=cells, **fields)

    @cached_property
    def frame(self) -> "pd.DataFrame":
        return frame_of(self.content) if isinstance(self.content, list) else self.content

    def _columns(self) -> dict[str, list[Any]]:
        if not isinstance(self.content, list):
            return {name: self.content[name].tolist() for name in self.content.columns}
        rows = [flat(row) for row in self.content]
        if not rows:
            return {}
        return {name: [row[name] for row in rows] for name in rows[0]}

    def cells(self) -> Cells:
        """The headings and rows as text, with each estimate and its interval in one cell."""
        headings, rows = self.shown if self.shown else self._from_columns()
        for name, aside in self.asides.items():
            named = re.compile(rf"(\d+ )?{re.escape(name)}")
            rows = [[f"{first} ({aside})" if named.fullmatch(first) else first, *rest] for first, *rest in rows]
        return headings, rows

    def _from_columns(self) -> Cells:
        values = self._columns()
        ends = {f"{name}{end}" for name in self.styles for end in ("_low", "_high")}
        columns = {}
        for name in values:
            if name in self.styles and f"{name}_low" in values:
                columns[name] = intervals(estimates_in(values, name), self.styles[name])
            elif name in self.styles:
                columns[name] = [number(value, self.styles[name]) for value in values[name]]
            elif name not in ends:
                columns[name] = [label(typed(value)) for value in values[name]]
        return cells_of({label(name).replace("_", " "): cells for name, cells in columns.items()})


def cells_of(columns: dict[str, list[str]]) -> Cells:
    """The cells of a table that is given as columns, by their headings."""
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


_NUMBER = re.compile(r"(\* )?[-+]?\d[\d,.:]*%?( [±(].*)?|–|")


def columns_of_numbers(cells: Cells) -> list[bool]:
    """For each column, whether it is set flush right. The first names the rows, and never is."""
    headings, rows = cells
    return [place > 0 and all(_NUMBER.fullmatch(row[place]) for row in rows) for place in range(len(headings))]


@dataclass
class Chart:
    name: str  # of its PNG file
    title: str  # its finding
    kind: str  # a function of `figures`
    data: dict[str, Any]
    subtitle: str = ""  # what is drawn
    table: Table | None = None  # has its numbers
    place: Place = Place.EVIDENCE
    claims: list[Claim] = field(default_factory=list)  # of its title
    caption: str = ""  # the game and the amount of play, for a figure that is used without its page


@dataclass
class Position:
    """One decision to look at, with the cards as its player knew them."""

    title: str
    text: str
    frame: dict[str, Any]
    link: Link | None = None
    place: Place = Place.EVIDENCE
    you: bool = False  # whether the reader is its player
    worse: str = ""  # the moves to mark
    better: str = ""


class Note(NamedTuple):
    """A sentence beside the answer, which may lead to some text that is there to be copied."""

    text: str
    to_copy: str = ""


class Method(NamedTuple):
    """A sentence on how the figures were made. It stands at the end of a page."""

    text: str


class WhoPlays(NamedTuple):
    sentence: str
    summaries: dict[str, str]  # of how each built-in plays, by its name


class CardLine(NamedTuple):
    advice: str
    is_first_to_learn: bool
    heading: str  # of the lines from here on, or ""


class Card(NamedTuple):
    """Advice to print on a sheet of its own."""

    title: str
    gain: str
    how_to_use: str
    lines: list[CardLine]
    terms: dict[str, str]


Part = Table | Chart | Position | Note | Method
Brief = Table | Position | str  # a string is a paragraph


@dataclass
class Page:
    title: str
    finding: str
    game: GameWords | None = None
    who_plays: WhoPlays | None = None
    setting: str = ""  # the rules, the amount of play and the seed
    parts: list[Part] = field(default_factory=list)  # the first chart is the main one
    brief: list[Brief] = field(default_factory=list)
    brief_of_why: list[Brief] = field(default_factory=list)  # what --why adds to that
    rules: dict[str, str] = field(default_factory=dict)  # the value of each option, as text
    command: str = ""
    no_command: str = ""  # what to say if there is none
    in_folder: dict[Note, Note] = field(default_factory=dict)  # notes that name files, as a run folder's page has them
    strategies: list[str] = field(default_factory=list)  # all names that have a colour
    games: list[Exhibit] = field(default_factory=list)
    games_title: str = "Step through a game"
    opens_on: int | None = None  # the place of a game that stands in the answer
    opens_on_its_title: bool = False  # as an experiment does, whose findings follow as a list
    card: Card | None = None
    about_cards: bool = False  # whether its sentences and tables name cards
    claims: list[Claim] = field(default_factory=list)  # of its finding

    @property
    def tables(self) -> list[Table]:
        return [part for part in self.parts if isinstance(part, Table)]

    @property
    def charts(self) -> list[Chart]:
        return [part for part in self.parts if isinstance(part, Chart)]

    @property
    def positions(self) -> list[Position]:
        return [part for part in self.parts if isinstance(part, Position)]

    @property
    def notes(self) -> list[Note]:
        return [part for part in self.parts if isinstance(part, Note) and part.text]

    @property
    def methods(self) -> list[str]:
        return [part.text for part in self.parts if isinstance(part, Method) and part.text]

    @property
    def labels(self) -> list[str]:
        return [label(name) for name in self.strategies]


def strategies_of(pages: Sequence[Page]) -> list[str]:
    return list(dict.fromkeys(name for page in pages for name in page.strategies))
