"""Estimates along a scale, as lines in the bands of their intervals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from durak_sim.report.figures.canvas import MaxNLocator
from durak_sim.report.figures.sheet import GRID, INK, Sheet, as_text, ticks_in
from durak_sim.report.text import PERCENT, Interval

MOST_MARKERS = 60  # on a line


def lines(
    sheet: Sheet,
    series: Mapping[str, tuple[Sequence[float], Sequence[Interval]]],
    across: str,
    up: str,
    even: float,
    style: str = PERCENT,
    are_clear: Sequence[bool] = (),
    place_names: Sequence[str] = (),
    limit: float | None = None,
) -> None:
    """A line for each series of places and values, a level line at `even`, and a dashed one at `limit`.

    For a single series, `are_clear` can make the dots hollow that are not clearly apart from `even`.
    """
    axes = sheet.start(3.0)
    handles: list[Any] = []
    for name, (places, values) in series.items():
        means, lows, highs = np.array(values, float).reshape(-1, 3).T
        colour = sheet.colour_of(name)
        size = 5.5 if len(places) <= MOST_MARKERS else 0
        marks: dict[str, Any] = {"color": colour, "marker": sheet.marker_of(name), "markersize": size}
        handles += axes.plot(places, means, linewidth=1.5, **marks)
        axes.fill_between(places, lows, highs, color=colour, alpha=0.2, linewidth=0)
        if size and not all(are_clear):
            unclear = ~np.array(are_clear)
            axes.plot(np.array(places)[unclear], means[unclear], linestyle="", markerfacecolor="white", **marks)
            sheet.keys.append("Hollow: no clear difference from the black line.")
    sheet.keys.insert(0, "The band is the margin of error.")

    axes.axhline(even, color=INK, linewidth=1.2, zorder=1)
    if limit is not None:
        axes.axhline(limit, color=INK, linewidth=1, linestyle="--", zorder=1)
    is_in_whole_numbers = all(float(place).is_integer() for places, _ in series.values() for place in places)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=is_in_whole_numbers, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(ticks_in(""))
    if place_names:
        axes.set_xticks(range(len(place_names)), place_names)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(ticks_in(style))
    axes.set(xlabel=as_text(across), ylabel=as_text(up))
    axes.grid(axis="y", color=GRID)
    if len(series) > 1:
        sheet.legend(handles, list(series))
