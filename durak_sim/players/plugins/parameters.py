"""A strategy's parameters: what it declares, and the values that a spec gives them."""

import inspect
import sys
import typing
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from math import ceil, floor
from numbers import Real
from typing import Any

from durak_sim.common.errors import InputError, StrategyError, quoted
from durak_sim.common.values import MAX_SEED, items, real, switch, whole

Value = int | float | bool | str | tuple[float, ...]


@dataclass(frozen=True)
class Range:
    """The values that a parameter may take, from `low` to `high` with both included. `tune` searches within them.

    For a tuple it bounds every item.

    >>> from typing import Annotated
    >>> @strategy
    ... def patient(view: View, until_stock: Annotated[int, Range(0, 24)] = 12) -> int:
    ...     return strategies.thrifty(view) if view.stock > until_stock else strategies.lowest(view)
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        if not real(self.low) <= real(self.high):
            raise ValueError(f"Range({self.low}, {self.high}) is empty: put the lower end first")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    default: Value
    range: Range | None

    @property
    def size(self) -> int:
        return len(self.default) if isinstance(self.default, tuple) else 1

    @property
    def is_tunable(self) -> bool:
        return self.kind is bool or (self.range is not None and self.range.low < self.range.high)

    def to_dict(self) -> dict[str, Any]:
        return {"default": self.default, "range": self.range and [self.range.low, self.range.high]}

    def _number(self, given: object) -> float:
        if self.range is None:
            return whole(given) if self.kind is int else real(given)
        if self.kind is not int:
            return real(given, self.range.low, self.range.high)
        with suppress(InputError):  # the range may rule out a second reading
            return whole(given, max(ceil(self.range.low), -MAX_SEED), min(floor(self.range.high), MAX_SEED))
        return whole(given)

    def read(self, given: object) -> Value:
        try:
            if self.kind in (bool, str):
                return switch(given) if self.kind is bool else str(given)
            numbers = [self._number(item) for item in (items(given) if self.kind is tuple else [given])]
        except InputError as error:
            raise InputError(f"{self.name} {error}.") from None
        if len(numbers) != self.size:
            raise InputError(f"{self.name} must be {self.size} numbers, such as [0.5,1,...], not {len(numbers)}.")
        for number in numbers:
            if self.range and not self.range.low <= number <= self.range.high:
                raise InputError(f"{self.name} must be from {self.range.low} to {self.range.high}, not {number}.")
        return tuple(numbers) if self.kind is tuple else numbers[0]


def _declared(argument: inspect.Parameter, hint: Any, compiled: bool) -> Parameter | None:
    """A bot may also have text, and other keywords, which are left at their defaults."""
    name = argument.name
    default = argument.default
    if not compiled and argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
        return None
    if default is inspect.Parameter.empty or argument.kind is argument.POSITIONAL_ONLY:
        raise InputError(f"{name} needs a default value, as in {name}: int = 0.")
    bounds = next((note for note in getattr(hint, "__metadata__", ()) if isinstance(note, Range)), None)
    if typing.get_origin(hint) is typing.Annotated:
        hint = typing.get_args(hint)[0]
    kind = typing.get_origin(hint) or hint or type(default.item() if hasattr(default, "item") else default)
    numeric = isinstance(default, tuple) and default and all(isinstance(item, Real) for item in default)
    if not compiled and isinstance(default, str):
        kind = str
    elif kind not in (int, float, bool, tuple) or (kind is tuple and not numeric) or (default is None and not compiled):
        if not compiled:
            return None
        raise InputError(f"{name} must be an int, a float, a bool or a tuple of floats, not {quoted(default)}.")
    return Parameter(name, kind, Parameter(name, kind, default, bounds).read(default), bounds)


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # annotations are evaluated only now, and may name what was never imported
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def _hint(argument: inspect.Parameter, function: Callable[..., Any], compiled: bool) -> Any:
    hint = getattr(argument.annotation, "__forward_arg__", argument.annotation)
    if isinstance(hint, str):
        with nullcontext() if compiled else suppress(NameError):  # imported only for a type checker
            return eval(hint, function.__globals__)
    return None if hint is argument.empty else hint


def parameters_of(function: Callable[..., Any], compiled: bool = True) -> dict[str, Parameter]:
    arguments = list(_signature(function).parameters.values())
    try:
        if not arguments:
            raise InputError("it must take a View as its first argument.")
        found = (_declared(argument, _hint(argument, function, compiled), compiled) for argument in arguments[1:])
        return {parameter.name: parameter for parameter in found if parameter}
    except InputError as error:
        code = function.__code__
        name = function.__name__ if compiled else function.__qualname__
        raise StrategyError(f"{name} ({code.co_filename}, line {code.co_firstlineno}): {error}") from None
