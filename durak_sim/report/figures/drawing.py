"""A chart as a figure that can go into an article as it is: with its finding, a key, and what was played."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from durak_sim.report.figures.bars import columns, endings, outcome
from durak_sim.report.figures.canvas import Axes, Figure, png, usual_style, writable
from durak_sim.report.figures.dots import dots
from durak_sim.report.figures.heat import heat
from durak_sim.report.figures.lines import lines
from durak_sim.report.figures.sheet import DPI, INK, QUIET, Sheet, as_text
from durak_sim.report.figures.standings import standings
from durak_sim.report.page import Chart

KINDS: dict[str, Callable[..., None]] = {
    kind.__name__: kind for kind in (columns, dots, endings, heat, lines, outcome, standings)
}
MARGIN = 0.06  # inches round the texts of a figure


class _Type(NamedTuple):
    """The size of a kind of text."""

    points: float
    letters_an_inch: float

    def wrapped(self, text: str, inches: float) -> list[str]:
        """An estimate is not parted from its margin, nor a name at a hyphen."""
        unbreakable = text.replace(" ±", "\0±")
        wrapped = textwrap.wrap(unbreakable, int(self.letters_an_inch * inches), break_on_hyphens=False)
        return [line.replace("\0", " ") for line in wrapped]

    def height_of(self, wrapped: Sequence[str]) -> float:
        """In inches, with the space that follows."""
        return len(wrapped) * self.points * 1.25 / 72 + MARGIN if wrapped else 0


TITLE = _Type(points=12, letters_an_inch=9.4)
SUBTITLE = _Type(points=9.5, letters_an_inch=13.6)
CAPTION = _Type(points=8.5, letters_an_inch=15.0)


class Picture(NamedTuple):
    png: bytes
    # In pixels. A page shows only the part above the caption, since it says once what was played.
    width: int
    height_above_caption: int


def aliases_of(strategies: Sequence[str]) -> dict[str, str]:
    """Other names for the strategies whose own names the figures' font cannot write."""
    return {name: f"player {number}" for number, name in enumerate(strategies, 1) if writable(name) != name}


def _renamed(value: Any, aliases: Mapping[str, str]) -> Any:
    if not aliases:
        return value
    if isinstance(value, str):
        any_name = "|".join(re.escape(name) for name in sorted(aliases, key=len, reverse=True))
        return re.sub(any_name, lambda found: aliases[found[0]], value)
    if isinstance(value, dict):
        return {_renamed(key, aliases): _renamed(item, aliases) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, aliases) for item in value]
    return value


def _add_texts(figure: Any, title: str, subtitle: str, caption: str) -> None:
    """Makes the figure taller, with the title and the subtitle above the drawing and the caption below."""
    width = figure.get_figwidth()
    title_lines = TITLE.wrapped(title, width)
    subtitle_lines = SUBTITLE.wrapped(subtitle, width)
    caption_lines = CAPTION.wrapped(caption, width)
    above = MARGIN + TITLE.height_of(title_lines) + SUBTITLE.height_of(subtitle_lines)
    below = CAPTION.height_of(caption_lines)
    drawing_height = figure.get_figheight()
    height = above + drawing_height + below
    figure.set_figheight(height)
    figure.get_layout_engine().set(rect=(0, below / height, 1, drawing_height / height))

    def place(inches_from_top: float, wrapped: Sequence[str], size: _Type) -> dict[str, Any]:
        text = as_text("\n".join(wrapped))
        where = {"x": MARGIN / width, "y": 1 - inches_from_top / height, "ha": "left", "va": "top"}
        return {"t": text, "size": size.points, "linespacing": 1.25, "in_layout": False, **where}

    figure.suptitle(**place(MARGIN, title_lines, TITLE), color=INK, fontweight="bold")
    figure.supxlabel(**place(height - below + MARGIN / 2, caption_lines, CAPTION), color=QUIET)
    subtitle_place = place(MARGIN + TITLE.height_of(title_lines), subtitle_lines, SUBTITLE)
    figure.text(s=subtitle_place.pop("t"), **subtitle_place, color=QUIET)


def draw(chart: Chart, strategies: Sequence[str], title: str | None = None, axes: Axes | None = None) -> Figure:
    """Draws a chart. The colours go by the order of `strategies`. Given `axes` get no title, unless one is given."""
    aliases = aliases_of(strategies)
    sheet = Sheet(_renamed(list(strategies), aliases), axes)
    data = _renamed(chart.data, aliases)
    shown_title = _renamed(title if title else chart.title, aliases)
    figure: Any
    if axes is not None:
        KINDS[chart.kind](sheet, **data)
        if title:
            axes.set_title(as_text(shown_title))
        figure = axes.figure
        return figure
    with usual_style():
        KINDS[chart.kind](sheet, **data)
        figure = sheet.axes.figure
        subtitle = " ".join([_renamed(chart.subtitle, aliases), *sheet.keys]).strip()
        _add_texts(figure, shown_title, subtitle, chart.caption)
    return figure


def picture_of(chart: Chart, strategies: Sequence[str]) -> Picture:
    figure: Any = draw(chart, strategies)
    # Laying it out here spares savefig a trial drawing.
    with usual_style():
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine(None)
    width, height = figure.get_size_inches()
    caption_height = CAPTION.height_of(CAPTION.wrapped(chart.caption, width))
    return Picture(png(figure), int(width * DPI), int((height - caption_height) * DPI))
