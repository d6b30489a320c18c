"""Shares of the games, as bars."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from durak_sim.common.wording import label
from durak_sim.report.figures.canvas import MaxNLocator, Patch
from durak_sim.report.figures.sheet import GRID, INK, LEVEL, NEUTRAL, QUIET, Sheet, as_text, ticks_in
from durak_sim.report.text import NUMBER, PERCENT, Interval, interval, number, rounded_means
from durak_sim.report.verdicts import EVEN_SCORE, Lead

GROUP_WIDTH = 0.84  # of the bars at one place, where places are 1 apart
MOST_LABELLED_BARS = 24  # more have no room for their values
MOST_TICK_DIGITS = 36  # along the axis
LEAST_MARGIN_DRAWN = 0.03  # as a share of the tallest bar; a shorter line could not be seen
LEAST_LABELLED_PART = 0.12  # of a bar that is divided
LAST_ROOM_FOR_A_SCORE = 0.66  # of the bar; beyond it, a score is written at the left of its dot
LONGEST_NAME = 24  # characters, in a legend that says more of it
ON_MARGINS = "Thin lines are margins of error."


def _margins_to_draw(values: Sequence[Interval], tallest: float) -> np.ndarray | None:
    means, lows, highs = np.array(values, float).T
    margins = np.array([means - lows, highs - means])
    return margins if margins.max() >= LEAST_MARGIN_DRAWN * tallest else None


def _whole_percent(share: float) -> str:
    """A bar that rounds to 0 has no label."""
    percent = round(share * 100)
    return str(percent) if percent else ""


def _mark_averages(sheet: Sheet, places: Sequence[int], averages: Mapping[str, Interval], tallest: float) -> None:
    """Marks each average on a strip between the bars and the axis."""
    axes = sheet.axes
    strip = 0.075 * tallest
    for name, (mean, _, _) in averages.items():
        position = np.interp(mean, places, range(len(places)))
        axes.plot(position, -strip / 2, marker="^", markersize=8, markeredgewidth=0, color=sheet.colour_of(name))
    axes.set_ylim(bottom=-strip)
    axes.spines["bottom"].set_visible(False)
    axes.axhline(0, color=QUIET, linewidth=0.8)
    sheet.keys.append("▲ marks an average.")


def columns(
    sheet: Sheet,
    places: Sequence[int],
    series: Mapping[str, Sequence[Interval]],
    across: str,
    averages: Mapping[str, Interval] | None = None,
) -> None:
    """Distributions side by side, with a column for each series at each place."""
    axes = sheet.start(2.9)
    width = GROUP_WIDTH / len(series)
    all_values = [value for values in series.values() for value in values]
    tallest = max(mean for mean, _, _ in all_values)
    has_margins = _margins_to_draw(all_values, tallest) is not None
    handles = []
    for order, (name, values) in enumerate(series.items()):
        means = [mean for mean, _, _ in values]
        positions = np.arange(len(places)) + (order + 0.5) * width - GROUP_WIDTH / 2
        margins = _margins_to_draw(values, tallest=0) if has_margins else None
        bars = axes.bar(positions, means, width, yerr=margins, color=sheet.colour_of(name), error_kw={"linewidth": 0.7})
        if len(all_values) <= MOST_LABELLED_BARS:
            labels = axes.bar_label(bars, [_whole_percent(mean) for mean in means], padding=1, fontsize=8, color=INK)
            for text in labels:
                text.set_in_layout(False)
        handles.append(bars)

    step = math.ceil(len(places) * len(str(places[-1])) / MOST_TICK_DIGITS)
    axes.set_xticks(range(0, len(places), step), [str(place) for place in places[::step]])
    highest = max(high for _, _, high in all_values) if has_margins else tallest
    axes.set(xlabel=as_text(across), xlim=(-0.6, len(places) - 0.4), ylim=(0, 1.08 * highest))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(ticks_in(PERCENT))
    axes.grid(axis="y", color=GRID)
    if has_margins:
        sheet.keys.append(ON_MARGINS)
    if averages:
        _mark_averages(sheet, places, averages, tallest)
    if averages and len(series) > 1:
        rounded = rounded_means([averages[name] for name in series], NUMBER)
        texts = [f"{label(name, LONGEST_NAME)}: average {mean}" for name, mean in zip(series, rounded, strict=True)]
        sheet.legend(handles, texts)
    elif len(series) > 1:
        sheet.legend(handles, list(series))


def _colours_of(sheet: Sheet, sides: Sequence[str]) -> dict[Lead, str]:
    """The colour of each outcome is that of the side which it favours. Two sides that are alike share a name."""
    first, second = sides
    second_colour = NEUTRAL if first == second else sheet.colour_of(second)
    return {Lead.AHEAD: sheet.colour_of(first), Lead.UNCLEAR: LEVEL, Lead.BEHIND: second_colour}


def endings(
    sheet: Sheet,
    names: Sequence[str],
    values: Sequence[Interval],
    leads: Sequence[Lead],
    sides: Sequence[str],
    legend: Mapping[Lead, str],
) -> None:
    """A bar for each way in which a game ends, in the colour of the side that it favours."""
    axes = sheet.start(0.3 + 0.25 * len(names))
    means = [mean for mean, _, _ in values]
    margins = _margins_to_draw(values, max(means))
    colours = _colours_of(sheet, sides)
    bar_colours = [colours[lead] for lead in leads]
    bars = axes.barh(range(len(names)), means, 0.74, xerr=margins, color=bar_colours, error_kw={"linewidth": 0.7})
    axes.bar_label(bars, rounded_means(values, PERCENT), padding=3, color=INK)
    axes.set_yticks(range(len(names)), names)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlim=(0, 1.16 * max(high for _, _, high in values)), xticks=[])
    axes.spines["bottom"].set_visible(False)
    drawn = [lead for lead in legend if lead in leads]
    sheet.legend([Patch(color=colours[lead]) for lead in drawn], [legend[lead] for lead in drawn])
    if margins is not None:
        sheet.keys.append(ON_MARGINS)


def outcome(sheet: Sheet, sides: Sequence[str], shares: Sequence[Interval], score: Interval, level: str) -> None:
    """One bar, divided into the `shares` of games that the first side wins, that are level, and that it loses."""
    axes = sheet.start(1.5)
    first, second = [label(side, LONGEST_NAME) for side in sides]
    colours = list(_colours_of(sheet, sides).values())
    start = 0.0
    for share, colour in zip(shares, colours, strict=True):
        width = share[0]
        axes.barh(0, width, 1, left=start, color=colour)
        if width >= LEAST_LABELLED_PART:
            ink = INK if colour == LEVEL else "white"
            words = number(width, PERCENT, decimals=0)
            axes.text(start + 0.015, 0, words, va="center", color=ink, fontweight="bold", fontsize=11)
        start += width
    mean, low, high = score
    colour = sheet.colour_of(sides[0])
    axes.plot([low, high], [-0.85, -0.85], color=colour, linewidth=2, solid_capstyle="butt")
    axes.plot(mean, -0.85, marker="o", markersize=7, color=colour)
    words = f"score {interval(score, PERCENT)}"
    has_room = high < LAST_ROOM_FOR_A_SCORE
    beside_the_dot = high + 0.02 if has_room else low - 0.02
    backing = {"color": "white", "pad": 1}
    side = "left" if has_room else "right"
    axes.text(beside_the_dot, -0.85, words, ha=side, va="center", color=colour, bbox=backing, in_layout=False)
    axes.axvline(EVEN_SCORE, color=INK, linewidth=1.2)
    axes.set(xlim=(0, 1), ylim=(-1.2, 0.6), yticks=[], xticks=[0, EVEN_SCORE, 1])
    axes.xaxis.set_major_formatter(ticks_in(PERCENT))
    texts = [f"won by {first}", level, f"won by {second}"]
    drawn = [place for place, (share, _, _) in enumerate(shares) if share > 0]
    sheet.legend([Patch(color=colours[place]) for place in drawn], [texts[place] for place in drawn])
