"""Values as JSON has them."""

import json
from collections.abc import Iterator
from typing import Any

from durak_sim.common.errors import quoted

Json = dict[str, Any]


def as_json(value: Any) -> str:
    """The text of a JSON file that holds the value."""
    return json.dumps(value, indent=2, allow_nan=False) + "\n"


def as_stored(value: Any) -> Any:
    """The value as it would be read back from a manifest, with lists for tuples."""
    return json.loads(json.dumps(value))


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    """A phrase for each value that differs between stored data and new data. `path` has the keys that lead to them."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner_path = f"{path} {key}".strip()
            yield from differences(old.get(key), new.get(key), inner_path)
    elif old != new:
        if path.endswith(" source"):
            yield f"the {path} has changed"
        else:
            yield f"{path} is {quoted(old)} there and {quoted(new)} here"
