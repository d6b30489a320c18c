"""@strategy and @helper: plain Python functions that compiled code can call too."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from numbers import Number
from types import CodeType, FunctionType
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from durak_sim.game.notation import Move
from durak_sim.native.jit import Function
from durak_sim.native.user_code import Inlinable
from durak_sim.players.plugins.parameters import Parameter, parameters_of
from durak_sim.views.view import View

# A longer tuple reaches compiled code as a read-only array: numba would copy a tuple at every decision.
LONGEST_TUPLE = 8
CONSTANTS = (Number, str, bytes, tuple, np.ndarray, np.generic, type(None))  # what compiled code can take from a module


def _as_compiled(value: Any) -> Any:
    """A parameter's value as compiled code gets it."""
    if not isinstance(value, tuple) or len(value) <= LONGEST_TUPLE:
        return value
    array = np.array(value)
    array.flags.writeable = False
    return array


class Definition(NamedTuple):
    """When a strategy or a bot's class was defined in Python, and by which code."""

    serial: int  # grows with each player that is defined
    code_id: int  # the same for all the players that one def has made, such as closures


NO_DEFINITION = Definition(serial=-1, code_id=0)

_serials: "WeakKeyDictionary[Any, int]" = WeakKeyDictionary()  # by player
_serial = count()


def note_definition(player: Any) -> None:
    """Gives the next serial number to a strategy or a bot's class that has just been defined."""
    _serials[player] = next(_serial)


def definition_of(player: Any) -> Definition:
    function = player.function if isinstance(player, Strategy) else player.choose
    code = getattr(function, "__code__", None)
    serial = _serials.get(player, NO_DEFINITION.serial)
    return Definition(serial, id(code))


def summary_of(docstring: str | None) -> str:
    """The first paragraph of a docstring, on one line."""
    if not docstring:
        return ""
    first_paragraph, _, _ = inspect.cleandoc(docstring).partition("\n\n")
    return " ".join(first_paragraph.split())


class Helper(Inlinable):
    """A plain Python function that is inlined wherever compiled code calls it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = getattr(function, "py_func", function)  # the plain function, if it is marked @njit too
        if not isinstance(self.function, FunctionType):
            raise TypeError(f"@{type(self).__name__.lower()} goes directly above a def")
        functools.update_wrapper(self, self.function, updated=())
        self.name = self.function.__name__

    def __call__(self, *values: Any, **named: Any) -> Any:
        return self.function(*values, **named)

    def __repr__(self) -> str:
        return f"<{type(self).__name__.lower()} {self.name}>"

    def _code_and_defaults(self) -> tuple[CodeType, tuple[Any, ...] | None]:
        return self.function.__code__, self.function.__defaults__

    def as_compiled(self) -> FunctionType:
        """A copy of the function in the form that numba is given."""
        code, defaults = self._code_and_defaults()
        return FunctionType(code, self.function.__globals__, self.name, defaults, self.function.__closure__)


class Strategy(Helper):
    """A way to play. Call it with a View to get its move."""

    def __init__(self, function: Callable[..., Move], parameters: dict[str, Parameter] | None = None) -> None:
        super().__init__(function)
        note_definition(self)
        self.summary = summary_of(self.function.__doc__)
        if parameters is None:
            parameters = parameters_of(self.function)
        self.parameters = parameters

    def __call__(self, view: View, *values: Any, **named: Any) -> Move:
        return self.function(view, *values, **named)

    def using(self, **values: object) -> "Configured":
        """This strategy with other parameter values, to enter in a study."""
        return Configured(self, values)

    def _code_and_defaults(self) -> tuple[CodeType, tuple[Any, ...]]:
        # numba takes no keyword-only defaults, so all parameters become ordinary ones.
        argument_count = 1 + len(self.parameters)  # the View comes first
        code = self.function.__code__.replace(co_argcount=argument_count, co_kwonlyargcount=0)
        defaults = tuple(_as_compiled(parameter.default) for parameter in self.parameters.values())
        return code, defaults


@dataclass(frozen=True)
class Configured:
    """A player with values for some of its parameters, which are not yet checked."""

    strategy: Any  # a Strategy, or a bot's class
    values: dict[str, object]


def strategy(function: Callable[..., Move]) -> Strategy:
    """Marks a `function` as a strategy, which is compiled when a study needs it.

    The function takes a View, and any parameters with defaults, and returns a move: a card of `view.legal`,
    `card | TRANSFER` for one of `view.transfers`, or PASS.

    >>> @strategy
    ... def spender(view: View, from_stock: int = 4) -> int:
    ...     return highest_card(view.legal) if view.stock < from_stock else cheapest(view.legal, view.trumps)
    >>> show(spender(make_view(hand="6H 9S KC", trump="AH")))
    '9S'
    """
    return Strategy(function)


def helper(function: Function) -> Function:
    """Marks a `function` that strategies call. Unlike `numba.njit` it stays plain Python for tests and debuggers.

    >>> @helper
    ... def trumps_held(view: View) -> int:
    ...     return count(view.hand & view.trumps)
    >>> trumps_held(make_view(hand="6H 9S KH", trump="AH"))
    2
    """
    return cast(Function, Helper(function))
