"""Distributions as bars of text, for a terminal."""

import math
from collections.abc import Mapping, Sequence

from rich.bar import END_BLOCK_ELEMENTS, FULL_BLOCK

from durak_sim.common.wording import label
from durak_sim.report.page import Table, cells_of
from durak_sim.report.terminal import GAP, WIDTH
from durak_sim.report.text import PERCENT, Interval, rounded_means

MOST_ROWS = 13  # with more outcomes, neighbours share a row
LONGEST_BAR = 16  # columns
SHARE_WIDTH = len(" 100.0%")
EIGHTHS = len(END_BLOCK_ELEMENTS)

Shares = Mapping[int, Interval]  # of the games, by their outcome


def outcomes_seen(all_shares: Sequence[Shares]) -> list[int]:
    """The outcomes from the lowest that came up to the highest."""
    outcomes = list(all_shares[0])
    seen = [outcome for outcome in outcomes if any(shares[outcome][0] for shares in all_shares)]
    return [outcome for outcome in outcomes if min(seen) <= outcome <= max(seen)]


def _bar(columns: float) -> str:
    whole_columns, eighths = divmod(round(columns * EIGHTHS), EIGHTHS)
    return (FULL_BLOCK * whole_columns + END_BLOCK_ELEMENTS[eighths]).rstrip()


def _share_of(shares: Shares, outcomes: Sequence[int]) -> Interval:
    """The share of several outcomes. It has the margin of the commonest, which serves only to round it."""
    total = sum(shares[outcome][0] for outcome in outcomes)
    mean, low, high = max(shares[outcome] for outcome in outcomes)
    return total, total - mean + low, total - mean + high


def _name_of_row(lowest: int, highest: int) -> str:
    return str(lowest) if lowest == highest else f"{lowest}–{highest}"


def bars_table(title: str, heading: str, shares_by_name: Mapping[str, Shares]) -> Table:
    """A column of bars for each name, and a row for each outcome that came up."""
    all_shares = list(shares_by_name.values())
    outcomes = outcomes_seen(all_shares)
    step = outcomes[1] - outcomes[0] if len(outcomes) > 1 else 1  # above 1 if each outcome stands for a range
    occurring = sum(any(shares[outcome][0] for shares in all_shares) for outcome in outcomes)
    per_row = 1 if occurring <= MOST_ROWS else math.ceil(len(outcomes) / MOST_ROWS)
    rows = [outcomes[start : start + per_row] for start in range(0, len(outcomes), per_row)]
    rows = [row for row in rows if any(shares[outcome][0] for shares in all_shares for outcome in row)]
    row_names = [_name_of_row(row[0], row[-1] + step - 1) for row in rows]

    heights = {name: [sum(shares[one][0] for one in row) for row in rows] for name, shares in shares_by_name.items()}
    tallest = max(max(column) for column in heights.values())
    first_width = max(len(name) for name in [heading, *row_names])
    column_width = (WIDTH - first_width) // len(shares_by_name) - GAP
    longest_bar = min(column_width - SHARE_WIDTH, LONGEST_BAR)

    columns = {heading: [name.rjust(first_width) for name in row_names]}
    for name, shares in shares_by_name.items():
        bars = [_bar(longest_bar * height / tallest) for height in heights[name]]
        texts = rounded_means([_share_of(shares, row) for row in rows], PERCENT)
        cells = [f"{bar} {text}" for bar, text in zip(bars, texts, strict=True)]
        columns[label(name, max(column_width, 12))] = cells
    return Table.of_text(title, cells_of(columns), is_optional=True)
