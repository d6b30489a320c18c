"""Numbers and intervals as text."""

import math

from durak_sim.stats import OPEN

PERCENT = "percent"
PP = "percentage points"
NUMBER = "number"
WHOLE = "whole"
Interval = tuple[float, float, float]


def _decimals(width: float, style: str) -> int:
    """How many decimals it takes for an interval's width to show."""
    usual = {WHOLE: 0, PERCENT: 1, PP: 1}.get(style, 2)
    return min(max(usual, -math.floor(math.log10(width * 0.7))), 9) if width > 0 else usual


def number(value: float, style: str, decimals: int | None = None) -> str:
    if math.isnan(value):
        return "–"
    decimals = _decimals(0, style) if decimals is None else decimals
    shown = round(value * (100 if style in (PERCENT, PP) else 1), decimals) + 0.0
    return f"{shown:{'+' if style == PP else ''},.{decimals}f}{'%' if style == PERCENT else ''}"


def interval(estimate: Interval, style: str) -> str:
    """An estimate as "54.41% ±0.09", or with both ends where they are not equally far from the mean."""
    mean, low, high = estimate
    if math.isnan(mean) or low == high:
        return number(mean, style)
    if style == WHOLE and (low <= -OPEN or high >= OPEN):
        bound = f"{number(low, style)} or more" if low > -OPEN else f"{number(high, style)} or less"
        return f"{number(mean, style)} ({'no bound' if low <= -OPEN and high >= OPEN else bound})"
    scale = 100 if style in (PERCENT, PP) else 1
    below = (mean - low) * scale
    above = (high - mean) * scale
    decimals = _decimals(max(below, above), style)
    if abs(above - below) <= 0.15 * max(above, below):
        return f"{number(mean, style, decimals)} ±{max(above, below):,.{decimals}f}"
    return f"{number(mean, style, decimals)} ({low * scale:,.{decimals}f} to {high * scale:,.{decimals}f})"


def span(estimate: Interval, style: str, unit: str = "") -> str:
    """An estimate for a sentence, as in "52.9% (50.2% to 55.6%)". A difference has no plus sign."""
    mean, low, high = estimate
    decimals = _decimals(max(mean - low, high - mean) * (100 if style in (PERCENT, PP) else 1), style)
    shown, *ends = (number(end, style, decimals).removeprefix("+") for end in estimate)
    return shown + unit if low == high else f"{shown}{unit} ({ends[0]} to {ends[1]})"


def in_pp(difference: Interval, more: str = "") -> str:
    """A difference of scores for a sentence, as in "2.9 percentage points more (0.2 to 5.6)"."""
    return span(difference, PP, f" percentage points {more}".rstrip())
