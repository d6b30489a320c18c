"""Several entrants on one scale, in a row for each setting. A line follows each entrant from row to row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from durak_sim.report.figures.canvas import MaxNLocator
from durak_sim.report.figures.dots import BAND, limits_for, lowest_on_the_scale
from durak_sim.report.figures.heat import name_in_lines
from durak_sim.report.figures.sheet import GRID, INK, Sheet, as_text, ticks_in
from durak_sim.report.text import Interval
from durak_sim.stats import OPEN

INCHES_A_ROW = 0.55
SPREAD = 0.5  # the share of a row's height over which its dots are set apart, so that none hides another


def _scale(series: Mapping[str, Sequence[Interval]], even: float | None) -> tuple[float, float]:
    """The ends of the scale. An entrant that is far below all the others in every setting is left off it."""
    best_of_each = [max(values) for values in series.values()]
    lowest_kept = lowest_on_the_scale(best_of_each)
    kept = [value for values in series.values() if max(values)[0] >= lowest_kept for value in values]
    is_cut = lowest_kept > min(best_of_each)[0]
    lowest = min(kept)[0] if is_cut else -OPEN
    return limits_for(kept, lowest, even)


def standings(
    sheet: Sheet,
    settings: Sequence[str],
    series: Mapping[str, Sequence[Interval]],
    winners: Sequence[str | None],
    across: str,
    down: str,
    style: str,
    even: float | None,
) -> None:
    """`series` has each entrant's value in each setting. The dot of a setting's winner gets a ring."""
    axes = sheet.start(0.7 + INCHES_A_ROW * len(settings))
    left, right = _scale(series, even)
    rows = np.arange(len(settings))
    handles: list[Any] = []
    is_off_the_scale = False
    for number, (name, values) in enumerate(series.items()):
        means, lows, highs = np.array(values, float).T
        heights = rows + SPREAD * ((number + 0.5) / len(series) - 0.5)
        colour = sheet.colour_of(name)
        handles += axes.plot(means, heights, color=colour, linewidth=0.8, marker=sheet.marker_of(name), markersize=6)
        axes.hlines(heights, np.maximum(lows, left), np.clip(highs, left, right), color=colour, linewidth=2)
        rows_won = [row for row, winner in enumerate(winners) if winner == name]
        axes.scatter(means[rows_won], heights[rows_won], s=150, facecolors="none", edgecolors=INK, zorder=3)
        beyond = heights[means < left]
        if len(beyond):
            axes.scatter([left] * len(beyond), beyond, marker="<", color=colour, clip_on=False)
            is_off_the_scale = True

    for row in rows[::2]:
        axes.axhspan(row - 0.5, row + 0.5, color=BAND, linewidth=0, zorder=0)
    if even is not None:
        axes.axvline(even, color=INK, linewidth=1.2, zorder=1)
    axes.set(xlim=(left, right), ylim=(len(settings) - 0.5, -0.5), xlabel=as_text(across), ylabel=as_text(down))
    axes.set_yticks(rows, [name_in_lines(setting) for setting in settings])
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(ticks_in(style))
    axes.grid(axis="x", color=GRID)
    sheet.legend(handles, list(series))
    if any(winners):
        sheet.keys.append("A ring marks a clear winner.")
    sheet.keys.append("A bar through a dot is its margin of error, where that is wide enough to be seen.")
    if is_off_the_scale:
        sheet.keys.append("◀ is far off the scale.")
