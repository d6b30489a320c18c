"""What all kinds of figure share: their size, their colours, and the axes on which they are drawn.

An entrant has one colour throughout a report, and nothing else is given an entrant's colour.
"""

import math
from collections.abc import Sequence
from typing import Any

from durak_sim.common.wording import label, printable
from durak_sim.report.figures.canvas import Axes, FuncFormatter, Plot, writable
from durak_sim.report.text import PERCENT, PP

WIDTH = 5.0  # inches; ten-point text is then ten pixels high on a phone
DPI = 190
# Six of Okabe and Ito's colours and two of Paul Tol's, which stay apart under colour-blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999933")
MARKERS = "osD^vPX*"  # the next one is used when the colours run out
NEUTRAL = "#44546A"  # of whatever is no entrant
LEVEL = "#B8B8B8"  # of games that nobody wins
INK = "#222222"
QUIET = "#555555"
GRID = "#E4E4E4"
LEGEND_LETTERS = 58  # that fit on a line of a legend
LEGEND_KEY_LETTERS = 5  # that the key of an entry takes up
LEGEND_LINE = 0.22  # inches


def as_text(text: object) -> str:
    """A dollar sign would start a formula."""
    return writable(printable(text)).replace("$", r"\$")


def ticks_in(style: str) -> FuncFormatter:
    scale = 100 if style in (PERCENT, PP) else 1
    unit = "%" if style == PERCENT else ""
    return FuncFormatter(lambda value, _: f"{round(value * scale, 9) + 0.0:,.10g}{unit}")


class Sheet:
    """The place of one drawing: the user's axes, or else a bare Figure, which needs no display."""

    axes: Axes

    def __init__(self, strategies: Sequence[str], given_axes: Axes | None) -> None:
        self._strategies = list(strategies)
        self._given_axes = given_axes
        self.keys: list[str] = []  # sentences that explain the drawing's marks

    def start(self, height: float, width: float = WIDTH) -> Axes:
        """Returns the axes. A figure of our own gets this size, in inches."""
        if self._given_axes is None:
            self.axes = Plot(figsize=(width, height), dpi=DPI, layout="constrained").subplots()
        else:
            self.axes = self._given_axes
        self.axes.spines[["top", "right", "left"]].set_visible(False)
        self.axes.spines["bottom"].set_color(QUIET)
        self.axes.tick_params(length=0, pad=4)
        self.axes.set_axisbelow(True)
        return self.axes

    def heighten(self, inches: float) -> None:
        if self._given_axes is None:
            figure: Any = self.axes.figure
            figure.set_figheight(figure.get_figheight() + inches)

    def has_a_colour(self, name: str) -> bool:
        return name in self._strategies

    def colour_of(self, name: str) -> str:
        if not self.has_a_colour(name):
            return NEUTRAL
        return COLOURS[self._strategies.index(name) % len(COLOURS)]

    def marker_of(self, name: str) -> str:
        number = self._strategies.index(name) if self.has_a_colour(name) else 0
        return MARKERS[number // len(COLOURS) % len(MARKERS)]

    def legend(self, handles: Sequence[Any], texts: Sequence[str]) -> None:
        """Puts a legend above the axes, on one line if it fits."""
        shown = [label(text, LEGEND_LETTERS) for text in texts]
        widths = [len(text) + LEGEND_KEY_LETTERS for text in shown]
        columns = len(shown) if sum(widths) <= LEGEND_LETTERS else max(LEGEND_LETTERS // max(widths), 1)
        self.axes.legend(
            handles,
            [f" {as_text(text)}" for text in shown],  # matplotlib would hide a label that starts with "_"
            frameon=False,
            ncols=columns,
            loc="lower left",
            bbox_to_anchor=(0, 1.01),
            borderaxespad=0,
            borderpad=0.1,
            columnspacing=1.2,
            handlelength=1.1,
            handletextpad=0.2,
        )
        self.heighten(LEGEND_LINE * math.ceil(len(shown) / columns))
