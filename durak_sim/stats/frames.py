"""Estimates in pandas: the column `score` holds the mean, and `score_low` and `score_high` its interval."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from durak_sim.stats.estimates import Estimate

ENDS = ("", "_low", "_high")
MISSING = Estimate(math.nan, math.nan, math.nan)


def frame_of(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    def flat(row: Mapping[str, Any]) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        for name, value in row.items():
            is_estimate = isinstance(value, Estimate)
            columns |= (
                {name + end: part for end, part in zip(ENDS, value, strict=True)} if is_estimate else {name: value}
            )
        return columns

    return pd.DataFrame(map(flat, rows))


def estimates_in(frame: pd.DataFrame, column: str) -> list[Estimate]:
    return [Estimate(*row) for row in frame[[column + end for end in ENDS]].itertuples(index=False)]


def plain(value: Any) -> Any:
    """The same as JSON, with each estimate an object."""
    if isinstance(value, Estimate):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value
