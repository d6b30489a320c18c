"""Compiling users' functions."""

from abc import ABCMeta
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

from durak_sim.common.errors import StrategyError
from durak_sim.native.cache import cached
from durak_sim.native.jit import INLINED, USERS, compiled_once
from durak_sim.native.libraries import Library
from durak_sim.native.wrapping import let_integers_wrap

# numba would import a function's module, which may be on another machine. With none, it uses the function's globals.
NO_MODULE: Any = None
Jitted: Any = Dispatcher


_add_ir_module = JITCodeLibrary.add_ir_module


def _add_with_wrapping(library: Any, module: Any) -> None:
    if not isinstance(library, Library):
        let_integers_wrap(module)
    _add_ir_module(library, module)


@contextmanager
def careful_numba() -> Iterator[None]:
    """In users' `njit` helpers too, indices are checked, integers wrap, and numba's cache, which goes stale, is off."""
    with global_compiler_lock:
        before = numba.config.BOUNDSCHECK, Dispatcher.enable_caching, JITCodeLibrary.add_ir_module
        numba.config.reload_config()
        numba.config.BOUNDSCHECK, Dispatcher.enable_caching = 1, lambda self: None
        JITCodeLibrary.add_ir_module = _add_with_wrapping
        try:
            yield
        finally:
            numba.config.BOUNDSCHECK, Dispatcher.enable_caching, JITCodeLibrary.add_ir_module = before


class StrategyType(types.Dispatcher):
    """Unlike a plain dispatcher it puts no address into the machine code, which can therefore be cached."""

    def __init__(self, dispatcher: Any, cache_name: str) -> None:
        super().__init__(dispatcher)
        self.cache_name = cache_name
        if cache_name:
            self.name = cache_name


register_model(StrategyType)(models.OpaqueModel)
lower_constant(StrategyType)(lambda context, builder, kind, value: context.get_dummy_value())
unbox(StrategyType)(lambda kind, value, c: NativeValue(c.context.get_dummy_value()))


class Inlinable:
    """Compiled code that calls such an object gets its `as_compiled()` inlined, with every index checked."""

    cache_name = ""  # only a built-in strategy has one

    def as_compiled(self) -> FunctionType:
        raise NotImplementedError

    @cached_property
    def _numba_type_(self) -> StrategyType:
        function = self.as_compiled()
        function.__module__, function.__qualname__ = NO_MODULE, self.cache_name or function.__qualname__
        options: dict[str, Any] = {"boundscheck": True, "error_model": "python", "_nrt": True}
        if self.cache_name:
            self._dispatcher = cached(compiled_once(function, **options, **INLINED), self.cache_name)
        else:
            self._dispatcher = numba.njit(**options, **USERS)(function)
        return StrategyType(self._dispatcher, self.cache_name)


def _signatures(jitted: Any) -> list[Any]:
    """The signatures to which a jitted function is limited, if any."""
    return [] if getattr(jitted, "_can_compile", True) else list(jitted.nopython_signatures)


def _jit_again(function: FunctionType, signatures: list[Any], options: dict[str, Any]) -> Any:
    function.__module__ = NO_MODULE
    return numba.jit(signatures or None, **options)(function)


def recipe(jitted: Any) -> tuple[Any, ...]:
    """What pickle needs to make the same function, to be compiled afresh."""
    options = jitted.targetoptions | {"locals": jitted.locals, "boundscheck": True}
    return _jit_again, (jitted.py_func, _signatures(jitted), options)


class NotCompilable(ABCMeta):
    """The type of classes that compiled code cannot be given."""


@typeof_impl.register(NotCompilable)
def _refuse(kind: type, context: Any) -> None:
    raise StrategyError(f"{kind.__name__} is a Bot, but only a compiled @strategy can be used here")
