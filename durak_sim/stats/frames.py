"""Estimates in tables and in JSON. The column `score` holds the mean, and `score_low` and `score_high` its interval."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from durak_sim.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

MISSING = Estimate(math.nan, math.nan, math.nan)  # for a cell that has no estimate


def _columns_of(name: str) -> list[str]:
    """The names of an estimate's three columns, in the order of its fields."""
    return [name, f"{name}_low", f"{name}_high"]


def flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """The row with three columns for each estimate."""
    columns: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, Estimate):
            columns.update(zip(_columns_of(name), value, strict=True))
        else:
            columns[name] = value
    return columns


def frame_of(rows: Iterable[Mapping[str, Any]]) -> "pd.DataFrame":
    """A frame of the rows, with three columns for each estimate."""
    import pandas as pd

    return pd.DataFrame([flat(row) for row in rows])


def estimates_in(columns: Any, name: str) -> list[Estimate]:
    """The estimates of this name, from a frame or from a dict of lists."""
    means, lows, highs = [list(columns[column]) for column in _columns_of(name)]
    return [Estimate(mean, low, high) for mean, low, high in zip(means, lows, highs, strict=True)]


def plain(value: Any) -> Any:
    """The value as JSON data, in which each estimate is an object and each tuple a list."""
    if isinstance(value, Estimate):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def with_estimates(value: Any) -> Any:
    """The reverse of `plain`: each object with just the keys of an estimate becomes one."""
    if isinstance(value, list):
        return [with_estimates(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == set(Estimate._fields):
        return Estimate(**value)
    return {name: with_estimates(item) for name, item in value.items()}
