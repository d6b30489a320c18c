"""The axes of a sweep as people type them: lists, ranges and ranges with a step."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import real, refuse_split_numbers, split_outside_brackets, whole
from durak_sim.rules import READERS
from durak_sim.studies.options import MAX_CELLS


def too_many_cells(count: int) -> InputError:
    return InputError(f"a grid of {quoted(count)} cells is above the limit of {MAX_CELLS:,}. Take fewer values.")


def _span(text: str, read: Callable[[object], float]) -> list[Any]:
    """The values of LOW..HIGH in steps of 1, or of LOW..HIGH:STEP."""
    start, _, rest = text.partition("..")
    end, _, stride = rest.replace("..", ":").partition(":")
    try:
        low, high, step = (Decimal(str(read(part))) for part in (start, end, stride or 1))
    except InputError as error:
        raise InputError(
            f"{quoted(text)} is not a range such as 0..12, or 0..1:0.25 with a step: each number {error}."
        ) from None
    if high < low or step <= 0:
        raise InputError(f"the range {text} is empty. Put the lower end first, and keep the step above 0.")
    if not stride and (high - low) != (high - low).to_integral_value():
        raise InputError(f"the range {text} needs a step, as in {text}:{(high - low) / 10:g}.")
    if (count := int((high - low) / step) + 1) > MAX_CELLS:
        raise too_many_cells(count)
    values = (low + step * steps for steps in range(count))
    return [int(value) if value == value.to_integral_value() else float(value) for value in values]


def _by_spaces(part: str, among_commas: bool) -> list[str]:
    """Spaces separate values too, but not within 5 000, 1 M, 0 .. 12 or lowest trump."""
    part = re.sub(r" *(\.\.|:) *", r"\1", re.sub(r"(?i)(?<=\d) (?=[kmbg]\b)", "", part))
    if re.fullmatch(r"[1-9]\d{0,2}( \d{3})+", part):
        if " 0" in part or (among_commas and part.index(" ") < 3):
            return [part]
        if among_commas:
            raise InputError(f"{part} could be one number or several. Write {part.replace(' ', '')}, or use commas")
    if any("-".join(part.lower().split()) in reader.choices for reader in READERS.values()):
        return [part]
    return re.split(r"[ \t]+(?!0\d\d\b)", part)


def axis_values(name: str, given: list[Any] | str, kind: type) -> list[Any]:
    """The values of one axis. Where each value is itself a list, spaces lie within the values."""
    of_lists = kind is tuple
    read = real if kind is float else whole
    try:
        if isinstance(given, str):
            refuse_split_numbers(given)
            parts = split_outside_brackets(given if of_lists else given.strip().strip("[]").replace(";", ","))
            if not of_lists:
                parts = [word for part in parts for word in _by_spaces(part, len(parts) > 1)]
            given = [value for part in parts for value in (_span(part, read) if ".." in part else [part])]
        if not given:
            raise InputError(f"{name} has no values. Write, say, {name}=1,2,3 or {name}=0..12")
    except InputError as error:
        raise InputError(f"vary: {str(error).rstrip('.')}.") from None
    return given
