"""Numbers, switches and words as people type them, and the checking of sets of options.

Most errors here are the end of a sentence, such as "must be true or false". The caller puts the option's name first.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, TypeVar

from durak_sim.common.errors import InputError, quoted, unknown
from durak_sim.common.number_spellings import continental_reading, has_grouped_thousands, spelling_of, usual_reading

MAX_PLAYERS = 8
MAX_COUNT = 10**12
MAX_SEED = 2**63 - 1  # the largest signed integer of 64 bits
MAX_THREADS = 1024
BUILT_IN_PREFIX = "built-in:"  # before a name, it means the built-in even if the user has a player of that name
STUDY_PREFIX = "study:"  # in an experiment, it starts the spec of the player that an earlier study made

# In a list, an item with a leading zero belongs to the number before it.
_SPLIT_NUMBER = re.compile(
    r"(?<!\d)(?<!\d\.)(?:0|[1-9]\d*)(?:,[1-9]\d\d)*,0\d+(?:,\d{3})*(?![\d.])"  # 5,000 or 0,05
    r"|(?<!\d)[1-9]\d{0,2},0\d\d(?=\.\.)"  # 5,000 at the start of a range
)
_ITEM_SEPARATOR = re.compile(r"[\s,;]+")
_UP_TO_AN_OUTER_COMMA = re.compile(r"(?:[\[(][^\])]*[\])]?|[^,\[(])+")  # a bracket need not be closed
_SWITCHED_ON = ("true", "yes", "on", "1")
_SWITCHED_OFF = ("false", "no", "off", "0")

Model = TypeVar("Model")


def _two_readings(value: object, usual: Decimal, continental: Decimal) -> InputError:
    readings = f"{usual.normalize():f} or {continental.normalize():f}"
    return InputError(f"must have one reading, but {spelling_of(value)} could be {readings}. Write one of those")


def whole(value: object, low: int = -MAX_SEED, high: int = MAX_SEED) -> int:
    """Reads 1000000, 1_000_000, "1,000,000", 1e6 and "1M" alike. 100.000 is refused if 100,000 is allowed too."""
    number = usual_reading(value)
    continental = continental_reading(value)
    if number and continental and continental > number and low <= continental <= high:
        as_spelled = Decimal(f"{number:.3f}")  # it has three decimals, which a float holds only roughly
        raise _two_readings(value, as_spelled, continental)
    if number is not None and number == number.to_integral_value() and low <= number <= high:
        return int(number)
    span = f" from {low:,} to {high:,}" if low > -MAX_SEED else " that fits in 64 bits"
    raise InputError(f"must be a whole number{span}, not {quoted(value)}")


def named(name: str, read: Callable[[object], Model], value: object) -> Model:
    """Reads a value with `read`. An error becomes a whole sentence, which begins with the `name`."""
    try:
        return read(value)
    except InputError as error:
        raise InputError(f"{name} {error}.") from None


def named_whole(name: str, value: object, low: int, high: int) -> int:
    """Reads a whole number. An error begins with the `name`."""
    return named(name, lambda given: whole(given, low, high), value)


def _from_percentage(text: str, low: float, high: float) -> float:
    percent = real(text.removesuffix("%"), 100 * low, 100 * high)
    # Dividing in decimal gives the very float that typing the fraction would give.
    return float(Decimal(repr(percent)) / 100)


def real(value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Reads a number, where 1% is 0.01. It refuses 1,250 if 1.25 lies from `low` to `high`, but checks no range."""
    if type(value) is float and math.isfinite(value):  # tuning reads a great many, and they have no spelling
        return value
    if isinstance(value, str):
        text = value.strip()
        if text.endswith("%") and text.count("%") == 1:
            return _from_percentage(text, low, high)
    number = usual_reading(value)
    continental = continental_reading(value)
    if number is None or not math.isfinite(number):
        hint = f". For a decimal comma, write {continental}" if continental else ""
        span = f" from {low:g} to {high:g}" if math.isfinite(high - low) else ""
        raise InputError(f"must be a finite number{span}, not {quoted(value)}{hint}")
    if continental and continental < number and low <= continental <= high:
        raise _two_readings(value, number, continental)
    return float(number)


def refuse_split_numbers(text: str) -> None:
    """Refuses a list, typed with commas, in which some items could be one number."""
    match = _SPLIT_NUMBER.search(text)
    if match is None:
        return
    doubtful = match.group()
    parts = doubtful.split(",")
    as_one = "".join(parts) if has_grouped_thousands(doubtful) else ".".join(parts)
    as_several = " and ".join(str(int(part)) for part in parts)
    raise InputError(
        f"{doubtful} could be the one number {as_one}, or {as_several}. Write {as_one}, or leave out the leading zeros"
    )


def switch(value: object) -> bool:
    """Reads true or false, yes or no, on or off, and 1 or 0."""
    text = str(value).strip().lower()
    if text in _SWITCHED_ON:
        return True
    if text in _SWITCHED_OFF:
        return False
    raise InputError(f"must be true or false, not {quoted(value)}")


def named_choice(value: object, choices: Iterable[str], thing: str = "value") -> str:
    """Reads one of the `choices`, in any case, and with underscores or spaces for its dashes."""
    text = str(value).strip().lower()
    choice = text.replace("_", "-").replace(" ", "-")
    if choice not in choices:
        raise unknown(thing, value, choices)
    return choice


def items(value: object) -> list[Any]:
    """Reads a list, also when typed as "0,1,3", "0 1 3" or "[0, 1, 3]"."""
    if isinstance(value, str):
        refuse_split_numbers(value)
        without_brackets = value.strip().strip("[]()")
        return [item for item in _ITEM_SEPARATOR.split(without_brackets) if item]
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return list(value)
    return [value]


def split_outside_brackets(text: str) -> list[str]:
    """Splits at the commas that are not within a bracketed list. Empty parts are left out."""
    parts = [part.strip() for part in _UP_TO_AN_OUTER_COMMA.findall(text)]
    return [part for part in parts if part]


def key(name: object) -> str:
    """An option's name, whatever its case and dashes."""
    return str(name).strip().lower().replace("-", "_")


def keyed(options: Mapping[Any, Any]) -> dict[str, Any]:
    """The options, each under the `key` of its name. Two spellings of one name are refused."""
    by_key: dict[str, Any] = {}
    for name, value in options.items():
        option = key(name)
        if option in by_key:
            raise InputError(f"{option} is given twice. Keep one of them.")
        by_key[option] = value
    return by_key


def assignment(text: str) -> tuple[str, str]:
    """Reads NAME=VALUE."""
    name, equals, value = str(text).partition("=")
    if not equals or not name.strip():
        raise InputError(f"{quoted(text)} is not of the form NAME=VALUE.")
    return name.strip(), value.strip()


def typed(value: object) -> str:
    """A value as it is typed on the command line."""
    if isinstance(value, tuple | list):
        typed_items = ",".join(typed(item) for item in value)
        return f"[{typed_items}]"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


@dataclass(frozen=True)
class Labelled:
    """A spec under a name of the user's choice."""

    label: str
    spec: Any


def listed(value: object) -> list[Any]:
    """A list of what was given, which may be several things, one thing or None."""
    if isinstance(value, list | tuple):
        return list(value)
    if value is None:
        return []
    return [value]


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
    """The annotation of a whole number from `low` to `high`."""

    def read(value: object) -> int:
        return whole(value, low, high)

    return Reader(read, allowed=f"{low:,} to {high:,}")


def within(low: float, high: float) -> Reader:
    """The annotation of a real number from `low` to `high`."""

    def read(value: object) -> float:
        number = real(value, low, high)
        if not low <= number <= high:
            raise InputError(f"must be from {low:g} to {high:g}, not {quoted(value)}")
        return number

    return Reader(read)


def one_of(*choices: str) -> Reader:
    """The annotation of a choice among these."""

    def read(value: object) -> str:
        return named_choice(value, choices)

    return Reader(read, allowed=", ".join(choices), choices=choices)


Count = Annotated[int, between(1, MAX_COUNT)]
Seed = Annotated[int, between(0, MAX_SEED)]
Switch = Annotated[bool, Reader(switch, "true, false")]


@cache
def _adapter(model: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(model)


def _field_names(model: Any) -> Collection[str]:
    """The names of the fields of a pydantic model or a dataclass."""
    if pydantic_fields := getattr(model, "model_fields", None):
        return pydantic_fields
    return [field.name for field in fields(model)]


def _cause_of(problem: Mapping[str, Any]) -> str:
    """What is wrong in one of pydantic's errors. Where our own code raised it, the words are ours."""
    if problem["type"] == "missing":
        return "must be given"
    context = problem.get("ctx", {})
    if "error" in context:
        return str(context["error"])
    return problem["msg"].lower()


def _sentence_on(problem: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence, which begins with the option's name if it is about one option."""
    cause = _cause_of(problem)
    ending = cause.rstrip(".") + "."
    location = problem["loc"]
    if not location:
        return ending
    option = location[0]
    if cause.startswith("must"):
        return f"{option} {ending}"
    return f"{option}: {ending}"


def checked(model: type[Model], options: Mapping[str, Any], thing: str = "option") -> Model:
    """Builds a dataclass or a pydantic model. The first of pydantic's list of errors becomes an InputError."""
    from pydantic import ValidationError

    declared: Any = model  # mypy does not know that a class can be the key of a cache
    options = keyed(options)
    names = _field_names(declared)
    for name in options:
        if name not in names:
            raise unknown(thing, name, names)
    try:
        return _adapter(declared).validate_python(options)
    except ValidationError as error:
        first_problem = error.errors()[0]
        raise InputError(_sentence_on(first_problem)) from None
