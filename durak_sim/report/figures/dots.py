"""An estimate on each row, as a dot on the line of its interval."""

import math
import textwrap
from collections.abc import Sequence
from itertools import accumulate, pairwise

from durak_sim.common.wording import clipped, label
from durak_sim.report.figures.canvas import MaxNLocator
from durak_sim.report.figures.sheet import INK, LEVEL, Sheet, as_text, ticks_in
from durak_sim.report.text import Interval, costs, intervals
from durak_sim.report.verdicts import Lead, lead_in
from durak_sim.stats import OPEN

LINE_LETTERS = 60  # that fit above a dot, with its name and its value
LONGEST_NAME = 200  # characters of a row that is no entrant
# The heights of a row without its name, and of each line of its name, in the units of the axis.
ROW = 0.85
LINE = 0.6
INCHES_A_UNIT = 0.3
BAND = "#F2F2F2"
LABELS_ACROSS = 12  # of the scale, that would fit side by side
DOT_WIDTH = 0.02  # as a share of the scale; it hides a shorter interval
PADDING = 0.1  # beside the outermost values, as a share of their range


def lowest_on_the_scale(values: Sequence[Interval]) -> float:
    """The lowest mean that stays on the scale. Below it is a gap wider than all above it, intervals included."""
    ordered = sorted(values)
    best_mean, _, best_high = ordered[-1]
    top = best_high if best_high < OPEN else best_mean
    lowest_means = [mean for mean, _, _ in ordered[: len(ordered) // 3 + 1]]
    above_a_gap = [upper for lower, upper in pairwise(lowest_means) if upper - lower > top - upper > 0]
    return above_a_gap[-1] if above_a_gap else lowest_means[0]


def limits_for(values: Sequence[Interval], lowest: float, even: float | None) -> tuple[float, float]:
    ends = [end for value in values for end in value if abs(end) < OPEN and value[0] >= lowest]
    if even is not None and even >= lowest:
        ends.append(even)
    padding = PADDING * (max(ends) - min(ends)) or 0.01
    return min(ends) - padding, max(ends) + padding


def _draw_estimate(sheet: Sheet, name: str, value: Interval, row: float, is_clear: bool) -> None:
    """An arrow stands for an end that is open, or for a value that is off the scale."""
    axes = sheet.axes
    left, right = axes.get_xlim()
    mean, low, high = value
    colour = sheet.colour_of(name)
    if mean >= left:
        ends = [max(low, left), min(high, right)]
        axes.plot(ends, [row, row], color=colour, linewidth=2, solid_capstyle="butt")
        face = colour if is_clear else "white"
        axes.plot(mean, row, marker="o", markersize=7, color=colour, markerfacecolor=face)
    if low < left:
        axes.plot(left, row, marker="<", color=colour, markersize=6, clip_on=False)
    if high > right:
        axes.plot(right, row, marker=">", color=colour, markersize=6, clip_on=False)


def _draw_scale(sheet: Sheet, rows: Sequence[float], style: str, even: float | None) -> None:
    """The grid and the line at `even` are drawn only beside the dots, so that they cross no words."""
    axes = sheet.axes
    left, right = axes.get_xlim()
    ticks = [tick for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(left, right) if left <= tick <= right]
    if even is not None and left <= even <= right:
        room = (right - left) / LABELS_ACROSS
        ticks = sorted([even, *(tick for tick in ticks if abs(tick - even) > room)])
    axes.set_xticks(ticks)
    axes.xaxis.set_major_formatter(ticks_in(style))
    tops = [row - 0.25 for row in rows]
    bottoms = [row + 0.3 for row in rows]
    for above, row in list(pairwise([0, *rows]))[::2]:  # bands show which name a dot belongs to
        axes.axhspan(above + 0.35, row + 0.35, color=BAND, linewidth=0, zorder=0)
    for tick in ticks:
        axes.vlines([tick] * len(rows), tops, bottoms, color=LEVEL, linewidth=0.5, zorder=0.5)
    if even is not None and left <= even <= right:
        axes.vlines([even] * len(rows), tops, bottoms, color=INK, linewidth=1.2, zorder=1)


def dots(
    sheet: Sheet,
    names: Sequence[str],
    values: Sequence[Interval],
    axis: str,
    style: str,
    even: float | None = None,
    hollow: str = "",
    are_clear: Sequence[bool] = (),
    are_costs: bool = False,
    spares_stragglers: bool = False,
) -> None:
    """Draws the rows, each with its name and its value written above it, and a line at `even`.

    If `hollow` says what that means, a dot is hollow where its interval includes `even`, or where `are_clear` says so.
    With `spares_stragglers`, the lowest values are left off the scale if they would squash the rest.
    """
    written = costs(values) if are_costs else intervals(values, style)
    name_lines = []
    for name, text in zip(names, written, strict=True):
        shown = label(name) if sheet.has_a_colour(name) else clipped(name, LONGEST_NAME)
        name_lines.append(textwrap.wrap(shown, LINE_LETTERS - len(text) - 2) or [""])
    rows = list(accumulate(ROW + LINE * len(lines) for lines in name_lines))
    axes = sheet.start(0.6 + INCHES_A_UNIT * rows[-1])

    known = [value for value in values if not math.isnan(value[0])]
    lowest = lowest_on_the_scale(known) if spares_stragglers else -OPEN
    axes.set(xlim=limits_for(known, lowest, even), ylim=(rows[-1] + 0.35, 0.35), xlabel=as_text(axis), yticks=[])
    _draw_scale(sheet, rows, style, even)

    if not are_clear:
        are_clear = [not hollow or even is None or lead_in(value, even) != Lead.UNCLEAR for value in values]
    across_the_axes = axes.get_yaxis_transform()
    for place, row in enumerate(rows):
        _draw_estimate(sheet, names[place], values[place], row, are_clear[place])
        name = as_text("\n".join(name_lines[place]))
        axes.text(0.01, row - 0.27, name, transform=across_the_axes, va="bottom", in_layout=False)
        axes.text(0.99, row - 0.27, written[place], transform=across_the_axes, ha="right", va="bottom", in_layout=False)
    left, right = axes.get_xlim()
    if any(high - low > DOT_WIDTH * (right - left) for mean, low, high in known if mean >= left):
        sheet.keys.append("The bar through a dot is its margin of error.")
    if any(mean < left for mean, _, _ in known):
        sheet.keys.append("◀ is far off the scale.")
    if not all(are_clear):
        sheet.keys.append(f"Hollow: {hollow}.")
