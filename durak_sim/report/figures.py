"""The kinds of figure. Each is drawn `on` the user's axes, or else on a bare Figure, which needs no display."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from durak_sim.common.wording import clipped, label, printable
from durak_sim.report.canvas import Axes, Figure, FuncFormatter, MaxNLocator, Plot, TwoSlopeNorm, writable
from durak_sim.report.text import PERCENT, PP, Interval, interval, number
from durak_sim.stats import OPEN

WIDTH = 5.0  # inches; ten-point text is then ten pixels high on a phone
DPI = 190
LINE_LETTERS = 56
# Okabe and Ito's colours, which stay apart under colour-blindness. Past eight, the marker changes too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C8C8C")
MARKERS = "osD^vPX*"
SIGNS = {1: {"color": COLOURS[0], "marker": "o"}, -1: {"color": COLOURS[1], "marker": "X"}}
SIGNS[0] = {"color": COLOURS[-1], "marker": "s"}


def as_text(text: object) -> str:
    """A dollar sign would start a formula."""
    return writable(printable(text)).replace("$", r"\$")


def _name(name: object, width: int = 18) -> str:
    return as_text("\n".join(textwrap.wrap(label(name), width, max_lines=3, placeholder="…")))


def _look(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number // len(COLOURS) % len(MARKERS)]}


def _looks(names: Iterable[str], strategies: Sequence[str]) -> list[dict[str, Any]]:
    """A strategy has its own colour throughout a report. Anything else is grey."""
    return [
        _look(strategies.index(name)) if name in strategies else {"color": "#44546A", "marker": "o"} for name in names
    ]


def _errors(values: Sequence[Interval]) -> tuple[Any, Any]:
    mean, low, high = np.array(values, float).reshape(-1, 3).T
    return mean, np.array([mean - low, high - mean])


def _ticks(style: str) -> FuncFormatter:
    scale = 100 if style in (PERCENT, PP) else 1
    unit = "%" if style == PERCENT else ""
    return FuncFormatter(lambda value, _: f"{round(value * scale, 9) + 0.0:,.10g}{unit}")


def _axes(on: Axes | None, height: float, width: float = WIDTH) -> tuple[Any, Axes]:
    axes = on or Plot(figsize=(width, height), dpi=DPI, layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    return axes.figure, axes


def _heighten(figure: Any, on: Axes | None, inches: float) -> None:
    if on is None:
        figure.set_figheight(figure.get_figheight() + inches)


def _legend(axes: Axes, on: Axes | None, handles: list[Any], names: Sequence[str]) -> None:
    columns = max(1, min(len(names), 56 // (6 + max(len(label(name)) for name in names))))
    labels = [" " + as_text(label(name)) for name in names]  # matplotlib hides a label that starts with "_"
    axes.legend(
        handles,
        labels,
        frameon=False,
        ncols=columns,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        fontsize=10,
        borderaxespad=0,
        columnspacing=1,
    )
    _heighten(axes.figure, on, 0.22 * -(-len(names) // columns))


def _floor(values: Sequence[Interval]) -> float:
    """The lowest mean that stays on the scale. Below it is a gap wider than all above it, intervals included."""
    ordered = sorted(values)
    top = ordered[-1][2] if ordered[-1][2] < OPEN else ordered[-1][0]
    gaps = pairwise(ordered[: len(ordered) // 3 + 1])
    far = [high[0] for low, high in gaps if high[0] - low[0] > top - high[0] > 0]
    return far[-1] if far else ordered[0][0]


def dots(
    strategies: Sequence[str],
    on: Axes | None,
    names: Sequence[str],
    values: Sequence[Interval],
    axis: str,
    style: str,
    even: float | None = None,
    spares_stragglers: bool = False,
    signs: Sequence[int] = (),
) -> Figure:
    """An estimate on each row, with its interval drawn, and written out above it.

    With `spares_stragglers`, the lowest are left off the scale if they would squash the rest. They get an arrow,
    as does an open end. `signs` marks each row as good (1), bad (-1) or neither (0).
    """
    written = [interval(value, style) for value in values]
    wrapped = [
        textwrap.wrap(label(name) if name in strategies else clipped(name, 150), LINE_LETTERS - len(text)) or [""]
        for name, text in zip(names, written, strict=True)
    ]
    rows = np.cumsum([0.75 + 0.6 * len(lines) for lines in wrapped])
    figure, axes = _axes(on, 0.75 + 0.3 * rows[-1])
    floor = _floor(values) if spares_stragglers else -OPEN
    known = [end for value in values for end in value if abs(end) < OPEN and value[0] >= floor]
    known += [] if even is None or spares_stragglers else [even]
    margin = 0.12 * (max(known) - min(known)) or 0.01
    left = min(known) - margin
    right = max(known) + margin
    for top, bottom in list(pairwise([0, *rows]))[::2]:
        axes.axhspan(top + 0.3, bottom + 0.3, color="#F0F0F0", linewidth=0, zorder=0)
    looks = [SIGNS[sign] for sign in signs] or _looks(names, strategies)
    for row, value, look, lines, text in zip(rows, values, looks, wrapped, written, strict=True):
        mean, errors = _errors([(value[0], max(value[1], left), min(value[2], right))] if value[0] >= floor else [])
        ends = value[1] <= -OPEN or value[0] < floor, value[2] >= OPEN
        axes.errorbar(mean, [row] * len(mean), xerr=errors, capsize=0 if any(ends) else 3, markersize=6, **look)
        for is_open, edge, arrow in zip(ends, (left, right), "<>", strict=True):
            if is_open:
                axes.plot([edge], [row], marker=arrow, color=look["color"], markersize=6)
        for x, side, words in ((0.01, "left", as_text("\n".join(lines))), (0.99, "right", text)):
            axes.text(x, row - 0.24, words, transform=axes.get_yaxis_transform(), ha=side, va="bottom")
    if even is not None and left <= even <= right:
        axes.vlines([even] * len(rows), rows - 0.2, rows + 0.3, color="#555555", linewidth=1)  # clear of the labels
    axes.set(ylim=(rows[-1] + 0.3, 0.3), xlim=(left - margin / 3, right + margin / 3), xlabel=as_text(axis), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter(_ticks(style))
    for tick in (tick for tick in axes.get_xticks() if left <= tick <= right):
        axes.vlines([tick] * len(rows), rows - 0.2, rows + 0.3, color="#D4D4D4", linewidth=0.8, zorder=0.5)
    return figure


def bars(
    strategies: Sequence[str],
    on: Axes | None,
    places: Sequence[int],
    series: Mapping[str, Sequence[Interval]],
    across: str,
    up: str,
) -> Figure:
    """Shares side by side, a colour for each series."""
    figure, axes = _axes(on, 3.0)
    width = 0.8 / len(series)
    handles = []
    for order, (values, look) in enumerate(zip(series.values(), _looks(series, strategies), strict=True)):
        mean, errors = _errors(values)
        at = np.arange(len(places)) + (order + 0.5) * width - 0.4
        handles.append(axes.bar(at, mean, width, yerr=errors, color=look["color"], error_kw={"linewidth": 0.8}))
    step = -(-len(places) * len(str(places[-1])) // 20)
    axes.set_xticks(range(0, len(places), step), [str(place) for place in places[::step]])
    axes.set(xlabel=as_text(across), ylabel=as_text(up))
    axes.yaxis.set_major_formatter(_ticks(PERCENT))
    axes.grid(axis="y", color="#E6E6E6")
    if len(series) > 1:
        _legend(axes, on, handles, list(series))
    return figure


def shares(
    strategies: Sequence[str],
    on: Axes | None,
    names: Sequence[str],
    values: Sequence[Interval],
    signs: Sequence[int],
    across: str,
    down: str,
) -> Figure:
    """A bar for each outcome, coloured by whether it has fewer points than the others, as many, or more."""
    figure, axes = _axes(on, 0.9 + 0.22 * len(names))
    mean, errors = _errors(values)
    colours = [SIGNS[sign]["color"] for sign in signs]
    drawn = axes.barh(range(len(names)), mean, 0.72, xerr=errors, color=colours, error_kw={"linewidth": 0.8})
    axes.bar_label(drawn, [number(share, PERCENT) for share in mean], padding=3, fontsize=9)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=across, ylabel=down, ylim=(len(names) - 0.4, -0.6), xlim=(0, 1.2 * max(mean + errors[1])))
    axes.xaxis.set_major_formatter(_ticks(PERCENT))
    axes.grid(axis="x", color="#E6E6E6")
    words = {sign: word for sign, word in ((1, "fewer"), (0, "level"), (-1, "more")) if sign in signs}
    _legend(axes, on, [drawn[list(signs).index(sign)] for sign in words], list(words.values()))
    return figure


def lines(
    strategies: Sequence[str],
    on: Axes | None,
    series: Mapping[str, tuple[Sequence[float], Sequence[Interval]]],
    across: str,
    up: str,
    even: float | None = None,
    style: str = PERCENT,
) -> Figure:
    """A line for each series, in the band of its intervals."""
    figure, axes = _axes(on, 3.3)
    handles: list[Any] = []
    for (places, values), look in zip(series.values(), _looks(series, strategies), strict=True):
        mean, low, high = np.array(values, float).reshape(-1, 3).T
        handles += axes.plot(places, mean, markersize=4 if len(places) <= 40 else 0, linewidth=1.4, **look)
        axes.fill_between(places, low, high, color=look["color"], alpha=0.2, linewidth=0)
    if even is not None:
        axes.axhline(even, color="#555555", linewidth=0.8, linestyle="--")
    if all(float(place).is_integer() for places, _ in series.values() for place in places):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set(xlabel=as_text(across), ylabel=as_text(up))
    axes.xaxis.set_major_formatter(_ticks(""))
    axes.yaxis.set_major_formatter(_ticks(style))
    axes.grid(color="#E6E6E6")
    if len(series) > 1:
        _legend(axes, on, handles, list(series))
    return figure


def heat(
    strategies: Sequence[str],
    on: Axes | None,
    rows: Sequence[str],
    columns: Sequence[str],
    scores: Sequence[Sequence[Interval]],
    across: str,
    down: str,
) -> Figure:
    """Scores in a grid: blue above one half, red below. Gaps that the intervals cover get only faint colours."""
    grid, lows, highs = np.array(scores, float).transpose(2, 0, 1)
    roomy = len(columns) <= 6
    lines = 1.5 if roomy or max(map(len, rows)) > 18 else 1
    width = WIDTH if len(columns) <= 9 else min(3.6 + 0.3 * len(columns), 12)
    figure, axes = _axes(on, min(1.2 + 0.34 * lines * len(rows), 14), width)
    least = np.nanmin(grid)
    most = np.nanmax(grid)
    doubt = 2 * float(np.nanmedian(highs - lows))
    reach = max(most - 0.5, 0.5 - least, doubt, 0.005)
    colours: dict[str, Any] = {"cmap": "RdBu", "norm": TwoSlopeNorm(0.5, 0.5 - reach, 0.5 + reach)}
    if least > 0.5 or most < 0.5:
        middle = (least + most) / 2
        half = max((most - least) / 2, doubt, 0.005)
        colours = {"cmap": "Blues" if least > 0.5 else "Reds_r", "vmin": middle - half, "vmax": middle + half}
    image = axes.imshow(grid, aspect="auto", **colours)
    for axis, names in ((axes.xaxis, columns), (axes.yaxis, rows)):
        step = -(-len(names) // 40)
        axis.set_ticks(range(0, len(names), step), [_name(name) for name in names[::step]], fontsize=10)
    if max(map(len, columns)) * min(len(columns), 40) > 32:
        axes.tick_params(axis="x", labelrotation=90)
        _heighten(figure, on, 0.08 * min(max(map(len, columns)), 18))
    if len(columns) <= 30 and len(rows) <= 40:
        for (row, column), score in np.ndenumerate(grid):
            if not np.isnan(score):
                dark = sum(image.cmap(image.norm(score))[:3]) < 1.5
                text = (
                    interval(scores[row][column], PERCENT).replace("%", "").replace(" ", "\n", 1).replace(" to ", "–")
                )
                size = 7 if "–" in text else 9
                if not roomy:
                    text = number(score, PERCENT, 0).removesuffix("%")
                    size = 10
                axes.text(
                    column, row, text, ha="center", va="center", fontsize=size, color="white" if dark else "black"
                )
    axes.set(xlabel=as_text(across), ylabel=as_text(down))
    figure.colorbar(image, ax=axes, format=_ticks(PERCENT), label="score", fraction=0.04)
    return figure


def framed(figure: Figure, title: str, caption: str) -> Figure:
    """Adds the finding above and the setting below."""
    inches = figure.get_figwidth()
    above = textwrap.wrap(title, int(9.4 * inches))
    below = textwrap.wrap(caption, int(13.2 * inches))
    figure.suptitle(as_text("\n".join(above)), x=0.01, ha="left", fontsize=11, fontweight="bold")
    figure.supxlabel(as_text("\n".join(below)), x=0.01, ha="left", fontsize=9.5, color="#444444")
    figure.set_figheight(figure.get_figheight() + 0.2 * len(above) + 0.17 * len(below))
    return figure
