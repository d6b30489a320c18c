"""Numbers and users' names as text."""

import math
import unicodedata

PERCENT, POINTS, NUMBER, WHOLE = "percent", "points", "number", "whole"
Interval = tuple[float, float, float]


def printable(text: object) -> str:
    """Control characters spelled out, so that a name cannot steer a terminal or turn the text round."""
    hidden = ("Cc", "Cf", "Cs")
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in hidden and char != "\n" else char for char in str(text)
    )


def label(name: object, longest: int = 60) -> str:
    """A name on one line. A long one loses its middle, since specs differ at their ends."""
    text = printable(name).replace("\n", "\\n")
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - (longest + 1) // 2 :]}"


def _decimals(width: float, style: str) -> int:
    """Enough for the interval's width to show."""
    usual = 0 if style == WHOLE else 1 if style in (PERCENT, POINTS) else 2
    return min(max(usual, -math.floor(math.log10(width * 0.7))), 9) if width > 0 else usual


def number(value: float, style: str, decimals: int | None = None) -> str:
    if math.isnan(value):
        return "–"
    decimals = _decimals(0, style) if decimals is None else decimals
    shown = round(value * (100 if style in (PERCENT, POINTS) else 1), decimals) + 0.0
    return f"{shown:{'+' if style == POINTS else ''},.{decimals}f}{'%' if style == PERCENT else ''}"


def interval(estimate: Interval, style: str) -> str:
    """ "54.41% ±0.09", or both ends where they are not equally far from the mean."""
    mean, low, high = estimate
    if math.isnan(mean) or low == high:
        return number(mean, style)
    scale = 100 if style in (PERCENT, POINTS) else 1
    below, above = (mean - low) * scale, (high - mean) * scale
    decimals = _decimals(max(below, above), style)
    if abs(above - below) <= 0.15 * max(above, below):
        return f"{number(mean, style, decimals)} ±{max(above, below):,.{decimals}f}"
    return f"{number(mean, style, decimals)} ({low * scale:,.{decimals}f} to {high * scale:,.{decimals}f})"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"
