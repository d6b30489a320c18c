"""Numbers, switches and words as people type them, and the checking of sets of options."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import partial
from numbers import Integral, Real
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from durak_sim.errors import InputError, quoted, unknown

MAX_COUNT = 10**12
MAX_SEED = 2**63 - 1
MAX_THREADS = 1024

_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([kmbg]?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([, \u00a0\u202f]\d{3})+")
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}

Model = TypeVar("Model", bound=BaseModel)


def _exact(value: object) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, Integral):
        return Decimal(int(value))
    if isinstance(value, Real):
        return Decimal(float(value)) if math.isfinite(value) else None
    if not isinstance(value, str) or len(value) > 100:
        return None
    text = value.strip().lower().replace("_", "").replace("−", "-")
    if _GROUPED.fullmatch(text):
        return Decimal(re.sub(r"\D", "", text))
    found = _NUMBER.fullmatch(text)
    return Decimal(found[1]) * _SCALES[found[2]] if found else None


def whole(value: object, low: int = -MAX_SEED, high: int = MAX_SEED) -> int:
    """Reads 1000000, 1_000_000, "1,000,000", 1e6 and "1M" alike."""
    exact = _exact(value)
    if exact is None or exact != exact.to_integral_value() or not low <= exact <= high:
        span = f" from {low:,} to {high:,}" if low > -MAX_SEED else " that fits in 64 bits"
        raise InputError(f"must be a whole number{span}, not {quoted(value)}")
    return int(exact)


def named_whole(name: str, value: object, low: int, high: int) -> int:
    try:
        return whole(value, low, high)
    except InputError as error:
        raise InputError(f"{name} {error}.") from None


def real(value: object) -> float:
    exact = _exact(value)
    if exact is None or not math.isfinite(exact):
        raise InputError(f"must be a finite number such as 0.5, not {quoted(value)}")
    return float(exact)


def switch(value: object) -> bool:
    text = str(value).strip().lower()
    if text not in _SWITCHES:
        raise InputError(f"must be true or false, not {quoted(value)}")
    return _SWITCHES[text]


def word(value: object, choices: Iterable[str], thing: str = "value") -> str:
    text = str(value).strip().lower().replace("_", "-").replace(" ", "-")
    if text not in choices:
        raise unknown(thing, value, choices)
    return text


def items(value: object) -> list[Any]:
    """A list, also when typed as "0,1,3", "0 1 3" or "[0, 1, 3]"."""
    if isinstance(value, str):
        return [item for item in re.split(r"[\s,;]+", value.strip().strip("[]()")) if item]
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return list(value)
    return [value]


def split_outside_brackets(text: str) -> list[str]:
    """Splits at the commas that are not within a bracketed list."""
    return [part.strip() for part in re.findall(r"(?:[\[(][^\])]*[\])]?|[^,\[(])+", text) if part.strip()]


def key(name: object) -> str:
    """An option's name, whatever its case and dashes."""
    return str(name).strip().lower().replace("-", "_")


def keyed(options: Mapping[Any, Any]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for name, value in options.items():
        if key(name) in result:
            raise InputError(f"{key(name)} is given twice. Keep one of them.")
        result[key(name)] = value
    return result


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = str(text).partition("=")
    if not equals or not name.strip():
        raise InputError(f"{quoted(text)} is not of the form NAME=VALUE.")
    return name.strip(), value.strip()


def typed(value: object) -> str:
    """A value as it is typed on the command line."""
    if isinstance(value, tuple | list):
        return f"[{','.join(map(typed, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def between(low: int, high: int) -> BeforeValidator:
    return BeforeValidator(partial(whole, low=low, high=high))


def within(low: float, high: float) -> BeforeValidator:
    def read(value: object) -> float:
        if not low <= (number := real(value)) <= high:
            raise InputError(f"must be from {low:g} to {high:g}, not {quoted(value)}")
        return number

    return BeforeValidator(read)


def one_of(*choices: str) -> BeforeValidator:
    return BeforeValidator(partial(word, choices=choices))


Count = Annotated[int, between(1, MAX_COUNT)]
Seed = Annotated[int, between(0, MAX_SEED)]
Switch = Annotated[bool, BeforeValidator(switch)]


def checked(model: type[Model], options: Mapping[str, Any], thing: str = "option") -> Model:
    """Builds `model`, turning pydantic's list of complaints into one message."""
    options = keyed(options)
    for name in options:
        if name not in model.model_fields:
            raise unknown(thing, name, model.model_fields)
    try:
        return model.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]) if first["loc"] else ""
        cause = str(first.get("ctx", {}).get("error", first["msg"].lower()))
        if first["type"] == "missing":
            cause = "must be given"
        joint = " " if cause.startswith("must") else ": "
        raise InputError(f"{name}{joint if name else ''}{cause.rstrip('.')}.") from None
