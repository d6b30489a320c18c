"""A strategy's parameters: what it declares, and the values that a spec gives them."""

import inspect
import sys
import typing
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil, floor
from numbers import Real
from typing import Any

from durak_sim.common.errors import InputError, StrategyError, quoted
from durak_sim.common.values import MAX_SEED, items, named, real, switch, whole

Value = int | float | bool | str | tuple[float, ...]
_NUMERIC_KINDS = (int, float, bool, tuple)  # those that compiled code can be given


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
    """A parameter as a player declares it."""

    name: str
    kind: type
    default: Value
    range: Range | None

    @property
    def size(self) -> int:
        """How many numbers a value has."""
        return len(self.default) if isinstance(self.default, tuple) else 1

    @property
    def is_tunable(self) -> bool:
        if self.kind is bool:
            return True
        return self.range is not None and self.range.low < self.range.high

    def to_dict(self) -> dict[str, Any]:
        bounds = None if self.range is None else [self.range.low, self.range.high]
        return {"default": self.default, "range": bounds}

    def _read_whole(self, given: object) -> int:
        """The range may rule out a second reading, as of 1.000. Whether the number lies in it is checked later."""
        if self.range is not None:
            low = max(ceil(self.range.low), -MAX_SEED)
            high = min(floor(self.range.high), MAX_SEED)
            with suppress(InputError):
                return whole(given, low, high)
        return whole(given)

    def _read_real(self, given: object) -> float:
        if self.range is None:
            return real(given)
        return real(given, self.range.low, self.range.high)

    def _read_unchecked(self, given: object) -> Value:
        if self.kind is bool:
            return switch(given)
        if self.kind is str:
            return str(given)
        if self.kind is int:
            return self._read_whole(given)
        if self.kind is tuple:
            return tuple(self._read_real(item) for item in items(given))
        return self._read_real(given)

    def _check_numbers(self, numbers: tuple[float, ...]) -> None:
        if len(numbers) != self.size:
            raise InputError(f"{self.name} must be {self.size} numbers, such as [0.5,1,...], not {len(numbers)}.")
        if self.range is None:
            return
        for number in numbers:
            if not self.range.low <= number <= self.range.high:
                raise InputError(f"{self.name} must be from {self.range.low} to {self.range.high}, not {number}.")

    def read(self, given: object) -> Value:
        """Reads a value as it was typed or given in Python, and checks its size and its range."""
        value = named(self.name, self._read_unchecked, given)
        if isinstance(value, tuple):
            self._check_numbers(value)
        elif not isinstance(value, bool | str):
            self._check_numbers((value,))
        return value


def _range_in(hint: Any) -> Range | None:
    """The first Range in an annotation such as Annotated[int, Range(0, 24)]."""
    for note in getattr(hint, "__metadata__", ()):
        if isinstance(note, Range):
            return note
    return None


def _kind_of(hint: Any, default: Any) -> Any:
    """The type that an annotation names, or else that of the default."""
    if typing.get_origin(hint) is typing.Annotated:
        hint, *_ = typing.get_args(hint)
    if generic := typing.get_origin(hint):  # as tuple is for tuple[float, ...]
        return generic
    if hint:
        return hint
    if hasattr(default, "item"):  # one of NumPy's numbers
        return type(default.item())
    return type(default)


def _is_numeric(kind: Any, default: Any) -> bool:
    """Whether it is a number, a bool or a tuple of at least one number."""
    if kind is not tuple:
        return kind in _NUMERIC_KINDS
    if not isinstance(default, tuple) or not default:
        return False
    return all(isinstance(item, Real) for item in default)


def _check_has_default(argument: inspect.Parameter) -> None:
    if argument.default is argument.empty or argument.kind is argument.POSITIONAL_ONLY:
        raise InputError(f"{argument.name} needs a default value, as in {argument.name}: int = 0.")


def _with_default_read(argument: inspect.Parameter, kind: type, hint: Any) -> Parameter:
    """The parameter for an argument. Its default is read and checked like any other value."""
    declared = Parameter(argument.name, kind, argument.default, _range_in(hint))
    return replace(declared, default=declared.read(argument.default))


def _strategy_parameter(argument: inspect.Parameter, hint: Any) -> Parameter:
    _check_has_default(argument)
    kind = _kind_of(hint, argument.default)
    if not _is_numeric(kind, argument.default):
        raise InputError(
            f"{argument.name} must be an int, a float, a bool or a tuple of floats, not {quoted(argument.default)}."
        )
    return _with_default_read(argument, kind, hint)


def _bot_parameter(argument: inspect.Parameter, hint: Any) -> Parameter | None:
    """A bot's parameter may also be text. Its other keywords give None, and are left at their defaults."""
    if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
        return None
    _check_has_default(argument)
    if isinstance(argument.default, str):
        return _with_default_read(argument, str, hint)
    kind = _kind_of(hint, argument.default)
    if argument.default is None or not _is_numeric(kind, argument.default):
        return None
    return _with_default_read(argument, kind, hint)


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # annotations are evaluated only now, and may name what was never imported
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def _hint(argument: inspect.Parameter, function: Callable[..., Any], compiled: bool) -> Any:
    """An argument's annotation, or None if it has none. One that is text is evaluated."""
    hint = getattr(argument.annotation, "__forward_arg__", argument.annotation)
    if hint is argument.empty:
        return None
    if not isinstance(hint, str):
        return hint
    try:
        return eval(hint, function.__globals__)
    except NameError:
        if compiled:
            raise
        return hint  # a bot may name a type that is imported only for a type checker


def _declared_by(function: Callable[..., Any], compiled: bool) -> dict[str, Parameter]:
    arguments = list(_signature(function).parameters.values())
    if not arguments:
        raise InputError("it must take a View as its first argument.")
    _view_or_self, *further_arguments = arguments
    parameters = {}
    for argument in further_arguments:
        hint = _hint(argument, function, compiled)
        parameter = _strategy_parameter(argument, hint) if compiled else _bot_parameter(argument, hint)
        if parameter is not None:
            parameters[parameter.name] = parameter
    return parameters


def parameters_of(function: Callable[..., Any], compiled: bool = True) -> dict[str, Parameter]:
    """The parameters of a strategy's function, or if not `compiled`, of a bot's constructor."""
    try:
        return _declared_by(function, compiled)
    except InputError as error:
        code = function.__code__
        name = function.__name__ if compiled else function.__qualname__
        raise StrategyError(f"{name} ({code.co_filename}, line {code.co_firstlineno}): {error}") from None
