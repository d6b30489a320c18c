"""Numbers and intervals as text. An estimate shows only the digits that its margin of error supports."""

import math
from collections.abc import Sequence
from statistics import median_low

from durak_sim.stats import OPEN

PERCENT = "percent"
PP = "percentage points"
NUMBER = "number"
WHOLE = "whole"
USUAL_DECIMALS = {WHOLE: 0, PERCENT: 1, PP: 1, NUMBER: 2}
EVEN_PERCENTAGE = 50
MOST_DECIMALS = 9
SMALLEST_MARGIN = 1 / 0.7  # in units of the last digit; a smaller margin gets another digit
LARGEST_MARGIN = 100  # in the same units; a margin this large loses a digit
LARGEST_UNSHOWN_MARGIN = 30  # the same, for a mean that is shown without its margin
MOST_LOPSIDED = 0.15  # share of its longer side by which the sides of an interval with a ± may differ

Interval = tuple[float, float, float]


def _scale_of(style: str) -> int:
    return 100 if style in (PERCENT, PP) else 1


def _decimals_for(estimate: Interval, style: str, largest_margin: float = LARGEST_MARGIN) -> int:
    """The decimals at which the margin of error has one or two digits.

    That is at most one more than usual, unless more are needed to show that the interval lies beside even.
    """
    mean, low, high = (value * _scale_of(style) for value in estimate)
    margin = max(mean - low, high - mean)
    decimals = USUAL_DECIMALS[style]
    if not margin > 0:  # it is exact, or missing
        return decimals
    even = EVEN_PERCENTAGE if style == PERCENT else 0
    is_beside_even = not low <= even <= high
    while margin * 10**decimals < SMALLEST_MARGIN and decimals < MOST_DECIMALS:
        would_seem_even = is_beside_even and abs(mean - even) * 10**decimals < 2 * SMALLEST_MARGIN
        if decimals > USUAL_DECIMALS[style] and not would_seem_even:
            break
        decimals += 1
    while margin * 10**decimals >= largest_margin and decimals > 0:
        decimals -= 1
    return decimals


def number(value: float, style: str, decimals: int | None = None) -> str:
    if math.isnan(value):
        return "–"
    if decimals is None:
        decimals = USUAL_DECIMALS[style]
    rounded = round(value * _scale_of(style), decimals) + 0.0  # the sum turns -0.0 into 0.0
    sign = "+" if style == PP else ""
    unit = "%" if style == PERCENT else ""
    return f"{rounded:{sign},.{decimals}f}{unit}"


def rounded_means(estimates: Sequence[Interval], style: str) -> list[str]:
    """The means alone, all alike. They have the usual decimals, or fewer if most of their margins are wide."""
    decimals = [_decimals_for(estimate, style, LARGEST_UNSHOWN_MARGIN) for estimate in estimates]
    shared_decimals = min(median_low(decimals), USUAL_DECIMALS[style])
    return [number(mean, style, shared_decimals) for mean, _, _ in estimates]


def rounded_mean(estimate: Interval, style: str) -> str:
    return rounded_means([estimate], style)[0]


def frequency(times: float) -> str:
    """How often something happens in a game, to two decimals, or with one digit if it is rarer than that shows."""
    if times == 0 or times >= 0.01:
        return f"{times:.2f}"
    return f"{times:.{-math.floor(math.log10(times))}f}"


def _open_interval(estimate: Interval) -> str:
    mean, low, high = estimate
    if low > -OPEN:
        bound = f"{number(low, WHOLE)} or more"
    elif high < OPEN:
        bound = f"{number(high, WHOLE)} or less"
    else:
        bound = "no bound"
    return f"{number(mean, WHOLE)} ({bound})"


def _margin(estimate: Interval, style: str, decimals: int) -> str:
    """The margin as "±0.2", or both ends as "(0.0 to 0.4)" if they are not about equally far from the mean."""
    mean, low, high = (value * _scale_of(style) for value in estimate)
    last_digit = 10.0**-decimals
    longer_side = max(mean - low, high - mean)
    shorter_side = min(mean - low, high - mean)
    is_balanced = longer_side - shorter_side <= MOST_LOPSIDED * longer_side
    margin = round(max(longer_side, last_digit), decimals)
    could_happen = style != PERCENT or margin <= round(mean, decimals) <= 2 * EVEN_PERCENTAGE - margin
    even = EVEN_PERCENTAGE if style == PERCENT else 0
    hides_a_lead = not low <= even <= high and abs(mean - even) < longer_side
    if could_happen and not hides_a_lead and (is_balanced or longer_side < last_digit):
        return f"±{margin:,.{decimals}f}"
    shown_low = round(low, decimals) + 0.0
    shown_high = round(high, decimals) + 0.0
    if shown_low == shown_high == 0:
        shown_high = last_digit
    elif shown_low == shown_high:
        shown_low -= last_digit
    return f"({shown_low:,.{decimals}f} to {shown_high:,.{decimals}f})"


def interval(estimate: Interval, style: str, decimals: int | None = None) -> str:
    """An estimate as "54.4% ±0.2" or "0.1% (0.0 to 0.4)". An exact one has no margin."""
    mean, low, high = estimate
    if math.isnan(mean) or low == high:
        return number(mean, style)
    if style == WHOLE and (low <= -OPEN or high >= OPEN):
        return _open_interval(estimate)
    if decimals is None:
        decimals = _decimals_for(estimate, style)
    return f"{number(mean, style, decimals)} {_margin(estimate, style, decimals)}"


def intervals(estimates: Sequence[Interval], style: str) -> list[str]:
    """Estimates that are read side by side. Shares get one more decimal than usual if all of them support it."""
    own_decimals = [_decimals_for(estimate, style) for estimate in estimates]
    of_the_uncertain = [
        decimals for decimals, (_, low, high) in zip(own_decimals, estimates, strict=True) if low < high
    ]
    most = USUAL_DECIMALS[style]
    if style in (PERCENT, PP) and all(decimals > most for decimals in of_the_uncertain):
        most += 1
    return [
        interval(estimate, style, min(decimals, most))
        for estimate, decimals in zip(estimates, own_decimals, strict=True)
    ]


def costs(estimates: Sequence[Interval]) -> list[str]:
    """Losses in percentage points, which have no plus sign, since that would read as a gain."""
    return [text.removeprefix("+") for text in intervals(estimates, PP)]


def interval_rows(rows: Sequence[Sequence[Interval]], style: str) -> list[list[str]]:
    """As `intervals`, for the rows of a grid."""
    cells = iter(intervals([estimate for row in rows for estimate in row], style))
    return [[next(cells) for _ in row] for row in rows]


def in_pp(difference: Interval, more: str = "") -> str:
    """A difference of scores for a sentence, as in "2.9 ±0.4 percentage points more". It has no plus sign."""
    decimals = _decimals_for(difference, PP)
    _, low, _ = difference
    if low > 0 and round(low * _scale_of(PP), decimals) == 0:  # the gain is clear, and must not seem to start at 0
        decimals += 1
    size, _, margin = interval(difference, PP, decimals).removeprefix("+").partition(" ")
    unit = f"percentage points {more}".rstrip()
    if margin.startswith("±"):
        return f"{size} {margin} {unit}"
    return f"{size} {unit} {margin}".rstrip()
