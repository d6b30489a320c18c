"""The axes of --vary as people type them: lists, ranges and ranges with a step.

An axis is the list of values that one --vary takes. For example, "1, 4..8:2" is read as the values 1, 4, 6 and 8.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import real, refuse_split_numbers, split_outside_brackets, whole
from durak_sim.rules import READERS
from durak_sim.studies.options import MAX_CELLS

SPACE_BEFORE_UNIT = re.compile(r"(?i)(?<=\d) (?=[kmbg]\b)")  # as in 1 M
SPACED_RANGE_SIGN = re.compile(r" *(\.\.|:) *")  # as in 0 .. 12 : 4
SPACED_THOUSANDS = re.compile(r"[1-9]\d{0,2}( \d{3})+")  # as in 5 000
SPACE_BETWEEN_VALUES = re.compile(r"[ \t]+(?!0\d\d\b)")  # a group such as 000 belongs to the number before it
GROUP_DIGITS = 3  # of a group of thousands
SUGGESTED_STEPS = 10  # for a range that lacks its step

NumberReader = Callable[[object], float]


class _Range(NamedTuple):
    """The numbers are decimals, so that steps such as 0.1 add up exactly."""

    low: Decimal
    high: Decimal
    step: Decimal
    has_typed_step: bool


def too_many_cells(count: int, most: int = MAX_CELLS) -> InputError:
    return InputError(f"a grid of {quoted(count)} settings is above the limit of {most:,}. Take fewer values.")


def _is_whole(number: Decimal) -> bool:
    return number == number.to_integral_value()


def _read_range(text: str, read: NumberReader) -> _Range:
    """Reads LOW..HIGH, whose step is 1, or LOW..HIGH:STEP, or LOW..HIGH..STEP."""
    low_text, _, rest = text.partition("..")
    high_text, _, step_text = rest.replace("..", ":").partition(":")
    try:
        low = read(low_text)
        high = read(high_text)
        step = read(step_text) if step_text else read(1)
    except InputError as error:
        raise InputError(
            f"{quoted(text)} is not a range such as 0..12, or 0..1:0.25 with a step: each number {error}."
        ) from None
    return _Range(Decimal(str(low)), Decimal(str(high)), Decimal(str(step)), has_typed_step=bool(step_text))


def _values_of_range(text: str, read: NumberReader) -> list[float]:
    low, high, step, has_typed_step = _read_range(text, read)
    if high < low or step <= 0:
        raise InputError(f"the range {text} is empty. Put the lower end first, and keep the step above 0.")
    width = high - low
    if not has_typed_step and not _is_whole(width):
        raise InputError(f"the range {text} needs a step, as in {text}:{width / SUGGESTED_STEPS:g}.")
    count = int(width / step) + 1
    if count > MAX_CELLS:
        raise too_many_cells(count)
    values = []
    for steps in range(count):
        exact = low + step * steps
        value = int(exact) if _is_whole(exact) else float(exact)
        values.append(value)
    return values


def _is_one_spaced_number(text: str, among_commas: bool) -> bool:
    """Whether the text is one number with spaces between its thousands, and not several numbers.

    "5 000" is always one number. Where commas separate the axis's values, so is "5 250", while "100 250" is refused
    as ambiguous. Without such commas, each of those is two numbers.
    """
    if not SPACED_THOUSANDS.fullmatch(text):
        return False
    first_group, *later_groups = text.split(" ")
    if any(group.startswith("0") for group in later_groups):
        return True
    if not among_commas:
        return False
    if len(first_group) < GROUP_DIGITS:
        return True
    unspaced = text.replace(" ", "")
    raise InputError(f"{text} could be one number or several. Write {unspaced}, or use commas")


def _is_choice_of_a_rule(text: str) -> bool:
    """Whether it is a value such as lowest-trump, with spaces or hyphens."""
    hyphenated = "-".join(text.lower().split())
    return any(hyphenated in reader.choices for reader in READERS.values())


def _split_at_spaces(text: str, among_commas: bool) -> list[str]:
    """Splits the text into values at its spaces, but not within "5 000", "1 M", "0 .. 12" or "lowest trump"."""
    text = SPACE_BEFORE_UNIT.sub("", text)
    text = SPACED_RANGE_SIGN.sub(r"\1", text)
    if _is_one_spaced_number(text, among_commas) or _is_choice_of_a_rule(text):
        return [text]
    return SPACE_BETWEEN_VALUES.split(text)


def _split_axis(text: str, kind: type) -> list[str]:
    """The text of each value or range. Where each value is itself a list, only commas separate them."""
    if kind is tuple:
        return split_outside_brackets(text)
    unbracketed = text.strip().strip("[]")
    parts = split_outside_brackets(unbracketed.replace(";", ","))
    items = []
    for part in parts:
        items += _split_at_spaces(part, among_commas=len(parts) > 1)
    return items


def _read_axis(text: str, kind: type) -> list[Any]:
    """The values of an axis. A range is expanded into numbers, and any other value stays a string."""
    refuse_split_numbers(text)
    read = real if kind is float else whole
    values: list[Any] = []
    for item in _split_axis(text, kind):
        if ".." in item:
            values += _values_of_range(item, read)
        else:
            values.append(item)
    return values


def axis_values(name: str, given: list[Any] | str, kind: type) -> list[Any]:
    """The values of one axis, which is given as a list or as a string. `kind` is the type of each value."""
    try:
        values = _read_axis(given, kind) if isinstance(given, str) else given
        if not values:
            raise InputError(f"{name} has no values. Write, say, {name}=1,2,3 or {name}=0..12")
    except InputError as error:
        reason = str(error).rstrip(".")
        raise InputError(f"vary: {reason}.") from None
    return values
