"""Estimates in tables: the column `score` holds the mean, and `score_low` and `score_high` its interval."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from durak_sim.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

ENDS = ("", "_low", "_high")
MISSING = Estimate(math.nan, math.nan, math.nan)


def flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """The row with three columns for each estimate."""
    columns: dict[str, Any] = {}
    for name, value in row.items():
        is_estimate = isinstance(value, Estimate)
        columns |= {name + end: part for end, part in zip(ENDS, value, strict=True)} if is_estimate else {name: value}
    return columns


def frame_of(rows: Iterable[Mapping[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(map(flat, rows))


def estimates_in(columns: Any, name: str) -> list[Estimate]:
    """A column of estimates, from a frame or from a dict of lists."""
    return [Estimate(*row) for row in zip(*(list(columns[name + end]) for end in ENDS), strict=True)]


def plain(value: Any) -> Any:
    """The same as JSON, with each estimate an object."""
    if isinstance(value, Estimate):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def with_estimates(value: Any) -> Any:
    """The reverse of `plain`."""
    if isinstance(value, dict):
        is_estimate = value.keys() == set(Estimate._fields)
        return Estimate(**value) if is_estimate else {name: with_estimates(item) for name, item in value.items()}
    return list(map(with_estimates, value)) if isinstance(value, list) else value
