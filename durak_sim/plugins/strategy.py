"""The @strategy decorator: a plain Python function that compiled code can call too."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, models, register_model, unbox

from durak_sim.engine.jit import INLINED
from durak_sim.engine.view import View
from durak_sim.notation import Move
from durak_sim.plugins.parameters import Parameter, parameters_of

# A longer tuple reaches compiled code as a read-only array: numba would copy a tuple at every decision.
LONGEST_TUPLE = 16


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


class Strategy:
    """A way to play. Call it with a View to get its move."""

    def __init__(self, function: Callable[..., Move], parameters: dict[str, Parameter] | None = None) -> None:
        self.function = getattr(function, "py_func", function)
        if not isinstance(self.function, FunctionType):
            raise TypeError("@strategy goes directly above a def")
        functools.update_wrapper(self, self.function, updated=())
        self.name = self.function.__name__
        self.summary = " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())
        self.parameters = parameters_of(self.function) if parameters is None else parameters

    def __call__(self, view: View, *values: Any, **named: Any) -> Move:
        return self.function(view, *values, **named)

    def __repr__(self) -> str:
        return f"<strategy {self.name}>"

    def using(self, **values: object) -> "Configured":
        """This strategy with other parameter values, to enter in a study."""
        return Configured(self, values)

    @functools.cached_property
    def dispatcher(self) -> Any:
        source = self.function
        # numba takes no keyword-only defaults, so all parameters become ordinary ones.
        code = source.__code__.replace(co_argcount=1 + len(self.parameters), co_kwonlyargcount=0)
        defaults = tuple(_as_compiled(parameter.default) for parameter in self.parameters.values())
        twin = FunctionType(code, source.__globals__, self.name, defaults, source.__closure__)
        twin.__module__ = __name__  # numba imports it, and a plug-in's own module may be on another machine
        return numba.njit(boundscheck=True, error_model="python", _nrt=True, **INLINED)(twin)

    @functools.cached_property
    def _numba_type_(self) -> StrategyType:
        return StrategyType(self.dispatcher)


@dataclass(frozen=True)
class Configured:
    strategy: Strategy
    values: dict[str, object]


def strategy(function: Callable[..., Move]) -> Strategy:
    """Marks a function from a View, and any parameters with defaults, to a move."""
    return Strategy(function)
