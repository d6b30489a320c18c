"""Numbers, switches and words as people type them, and the checking of sets of options."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from decimal import Decimal
from functools import cache, partial
from numbers import Integral, Real
from typing import Annotated, Any, TypeVar

from durak_sim.common.errors import InputError, quoted, unknown
from durak_sim.common.files import WrittenFloat

MAX_PLAYERS = 8
MAX_COUNT = 10**12
MAX_SEED = 2**63 - 1
MAX_THREADS = 1024
BUILT_IN_PREFIX = "built-in:"  # before a name, it means the built-in even if the user has a player of that name

_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([kmbg]?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([, \u00a0\u202f]\d{3})+")
_DOTTED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_COMMA_DECIMAL = re.compile(r"[+-]?\d+,\d+")
# In a list, an item with a leading zero belongs to the number before it: 5,000 or 0,05.
_SPLIT_NUMBER = re.compile(
    r"(?<!\d)(?<!\d\.)(?:0|[1-9]\d*)(?:,[1-9]\d\d)*,0\d+(?:,\d{3})*(?![\d.])|(?<!\d)[1-9]\d{0,2},0\d\d(?=\.\.)"
)
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}

Model = TypeVar("Model")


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
    if _DOTTED.fullmatch(text) and text.count(".") > 1:
        return Decimal(text.replace(".", ""))
    found = _NUMBER.fullmatch(text)
    return Decimal(found[1]) * _SCALES[found[2]] if found else None


def _continental(value: object) -> Decimal | None:
    """A number's reading where the comma marks decimals and the dot thousands, if that is another."""
    text = value.text if isinstance(value, WrittenFloat) else value
    if not isinstance(text, str) or len(text := text.strip()) > 100:
        return None
    if _DOTTED.fullmatch(text) and text.count(".") == 1:
        return Decimal(text.replace(".", ""))
    return Decimal(text.replace(",", ".")) if _COMMA_DECIMAL.fullmatch(text) else None


def _two_readings(value: object, usual: Decimal, other: Decimal) -> InputError:
    shown = value.text if isinstance(value, WrittenFloat) else value
    one, two = (f"{reading.normalize():f}" for reading in (usual, other))
    return InputError(f"must have one reading, but {shown} could be {one} or {two}. Write one of those")


def whole(value: object, low: int = -MAX_SEED, high: int = MAX_SEED) -> int:
    """Reads 1000000, 1_000_000, "1,000,000", 1e6 and "1M" alike. 100.000 is refused if 100,000 is allowed too."""
    exact = _exact(value)
    other = _continental(value)
    if exact and other and other > exact and low <= other <= high:
        raise _two_readings(value, Decimal(f"{exact:.3f}"), other)
    if exact is None or exact != exact.to_integral_value() or not low <= exact <= high:
        span = f" from {low:,} to {high:,}" if low > -MAX_SEED else " that fits in 64 bits"
        raise InputError(f"must be a whole number{span}, not {quoted(value)}")
    return int(exact)


def named(name: str, read: Callable[[object], Model], value: object) -> Model:
    """Reads a value. A message begins with its name."""
    try:
        return read(value)
    except InputError as error:
        raise InputError(f"{name} {error}.") from None


def named_whole(name: str, value: object, low: int, high: int) -> int:
    return named(name, partial(whole, low=low, high=high), value)


def real(value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Reads a number, where 1% is 0.01. It refuses 1,250 if 1.25 lies from `low` to `high`, but checks no range."""
    if isinstance(value, str) and (text := value.strip()).endswith("%") and text.count("%") == 1:
        return float(Decimal(repr(real(text[:-1], 100 * low, 100 * high))) / 100)
    exact = _exact(value)
    other = _continental(value)
    if exact is None or not math.isfinite(exact):
        hint = f". For a decimal comma, write {other}" if other else ""
        span = f" from {low:g} to {high:g}" if math.isfinite(high - low) else ""
        raise InputError(f"must be a finite number{span}, not {quoted(value)}{hint}")
    if other and other < exact and low <= other <= high:
        raise _two_readings(value, exact, other)
    return float(exact)


def refuse_split_numbers(text: str) -> None:
    """Refuses a list, typed with commas, in which some items could be one number."""
    if found := _SPLIT_NUMBER.search(text):
        parts = found[0].split(",")
        one = "".join(parts) if _GROUPED.fullmatch(found[0]) else ".".join(parts)
        several = " and ".join(str(int(part)) for part in parts)
        raise InputError(
            f"{found[0]} could be the one number {one}, or {several}. Write {one}, or leave out the leading zeros"
        )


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
        refuse_split_numbers(value)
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


@dataclass(frozen=True)
class Labelled:
    """A spec under a name of the user's choice."""

    label: str
    spec: Any


def listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


class Reader:
    """An annotation that has pydantic read the value with `read` first. `allowed` is for listings."""

    def __init__(self, read: Callable[[Any], Any], allowed: str = "", choices: tuple[str, ...] = ()) -> None:
        self.read = read
        self.allowed = allowed
        self.choices = choices

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(self.read, handler(source))


def between(low: int, high: int) -> Reader:
    return Reader(partial(whole, low=low, high=high), f"{low:,} to {high:,}")


def within(low: float, high: float) -> Reader:
    def read(value: object) -> float:
        if not low <= (number := real(value, low, high)) <= high:
            raise InputError(f"must be from {low:g} to {high:g}, not {quoted(value)}")
        return number

    return Reader(read)


def one_of(*choices: str) -> Reader:
    return Reader(partial(word, choices=choices), ", ".join(choices), choices)


Count = Annotated[int, between(1, MAX_COUNT)]
Seed = Annotated[int, between(0, MAX_SEED)]
Switch = Annotated[bool, Reader(switch, "true, false")]


@cache
def _adapter(model: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(model)


def checked(model: type[Model], options: Mapping[str, Any], thing: str = "option") -> Model:
    """Builds a dataclass or a pydantic model, and turns pydantic's list of errors into one message."""
    from pydantic import ValidationError

    declared: Any = model
    options = keyed(options)
    names = getattr(model, "model_fields", None) or [one.name for one in fields(declared)]
    for name in options:
        if name not in names:
            raise unknown(thing, name, names)
    try:
        return _adapter(declared).validate_python(options)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]) if first["loc"] else ""
        cause = str(first.get("ctx", {}).get("error", first["msg"].lower()))
        if first["type"] == "missing":
            cause = "must be given"
        joint = " " if cause.startswith("must") else ": "
        raise InputError(f"{name}{joint if name else ''}{cause.rstrip('.')}.") from None
