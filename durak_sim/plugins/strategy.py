"""@strategy and @helper: plain Python functions that compiled code can call too."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any, cast

import numba
import numpy as np
from numba import types
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, models, register_model, unbox

from durak_sim.engine.jit import INLINED, Function
from durak_sim.engine.view import View
from durak_sim.notation import Move
from durak_sim.plugins.parameters import Parameter, parameters_of

# A longer tuple reaches compiled code as a read-only array: numba would copy a tuple at every decision.
LONGEST_TUPLE = 8
# numba would import a function's module, which may be on another machine. With none, it uses the function's globals.
NO_MODULE: Any = None


class StrategyType(types.Dispatcher):
    """Unlike a plain dispatcher it puts no address into the machine code, which can therefore be cached."""


register_model(StrategyType)(models.OpaqueModel)
lower_constant(StrategyType)(lambda context, builder, kind, value: context.get_dummy_value())
unbox(StrategyType)(lambda kind, value, c: NativeValue(c.context.get_dummy_value()))


def _as_compiled(value: Any) -> Any:
    if not isinstance(value, tuple) or len(value) <= LONGEST_TUPLE:
        return value
    array = np.array(value)
    array.flags.writeable = False
    return array


class Helper:
    """A plain Python function that is inlined wherever compiled code calls it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = getattr(function, "py_func", function)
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

    @functools.cached_property
    def _numba_type_(self) -> StrategyType:
        (code, defaults), source = self._code_and_defaults(), self.function
        twin = FunctionType(code, source.__globals__, self.name, defaults, source.__closure__)
        twin.__module__ = NO_MODULE
        self._dispatcher = numba.njit(boundscheck=True, error_model="python", _nrt=True, **INLINED)(twin)
        return StrategyType(self._dispatcher)


class Strategy(Helper):
    """A way to play. Call it with a View to get its move."""

    def __init__(self, function: Callable[..., Move], parameters: dict[str, Parameter] | None = None) -> None:
        super().__init__(function)
        self.summary = " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())
        self.parameters = parameters_of(self.function) if parameters is None else parameters

    def __call__(self, view: View, *values: Any, **named: Any) -> Move:
        return self.function(view, *values, **named)

    def using(self, **values: object) -> "Configured":
        """This strategy with other parameter values, to enter in a study."""
        return Configured(self, values)

    def _code_and_defaults(self) -> tuple[CodeType, tuple[Any, ...]]:
        # numba takes no keyword-only defaults, so all parameters become ordinary ones.
        code = self.function.__code__.replace(co_argcount=1 + len(self.parameters), co_kwonlyargcount=0)
        return code, tuple(_as_compiled(parameter.default) for parameter in self.parameters.values())


@dataclass(frozen=True)
class Configured:
    strategy: Strategy
    values: dict[str, object]


def strategy(function: Callable[..., Move]) -> Strategy:
    """Marks a function from a View, and any parameters with defaults, to a move."""
    return Strategy(function)


def helper(function: Function) -> Function:
    """Marks a function that strategies call. Unlike `numba.njit` it stays plain Python for tests and debuggers."""
    return cast(Function, Helper(function))
