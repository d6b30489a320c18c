"""From a strategy to machine code that the engine can call."""

import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError

from durak_sim.engine.game import GAME
from durak_sim.engine.jit import INLINED, NO_WRAPPERS, cached, need_jit
from durak_sim.engine.layout import Words
from durak_sim.engine.native import POINTER, WORD, floats, native, scratch
from durak_sim.engine.view import view_of
from durak_sim.errors import StrategyError
from durak_sim.plugins.complaints import NoMove, complaint, draws_unseeded, warn_of_drift
from durak_sim.plugins.parameters import Value
from durak_sim.plugins.strategy import LONGEST_TUPLE, Strategy

# What the engine gets in place of a move when a strategy raises. No legal move is negative.
RAISED = -(2**62)
_serial = itertools.count()


@dataclass(frozen=True)
class Compiled:
    address: int
    repeats: bool  # false if it is known to draw unseeded random numbers
    owner: Any  # keeps the code alive


@contextmanager
def careful_numba() -> Iterator[None]:
    """For users' own `njit` helpers too: every index is checked, and nothing comes from numba's stale-prone cache."""
    with global_compiler_lock:
        before = numba.config.BOUNDSCHECK, Dispatcher.enable_caching
        numba.config.reload_config()
        numba.config.BOUNDSCHECK, Dispatcher.enable_caching = 1, lambda self: None
        try:
            yield
        finally:
            numba.config.BOUNDSCHECK, Dispatcher.enable_caching = before


def pack(strategy: Strategy, values: Mapping[str, Value]) -> Words:
    """The parameters as the words that `_wrapper` reads."""
    words = [np.zeros(0, np.int64)]
    for name, parameter in strategy.parameters.items():
        exact = np.int64 if parameter.kind in (int, bool) else np.float64
        words.append(np.atleast_1d(np.array(values[name], exact)).view(np.int64))
    return np.concatenate(words)


def _wrapper(strategy: Strategy) -> Any:
    """A function of (game, packed parameters) that builds the View and asks the strategy."""
    arguments, at = ["view_of(game, scratch(), legal)"], 0
    for parameter in strategy.parameters.values():
        reals = [f"floats(words, {word}, 1)[0]" for word in range(at, at + parameter.size)]
        as_tuple = f"({', '.join(reals)},)" if len(reals) <= LONGEST_TUPLE else f"floats(words, {at}, {len(reals)})"
        arguments.append(
            {int: f"words[{at}]", bool: f"words[{at}] != 0", float: reals[0], tuple: as_tuple}[parameter.kind]
        )
        at += parameter.size
    names = {"__name__": __name__, "view_of": view_of, "scratch": scratch, "floats": floats, "choose": strategy}
    exec(f"def ask_{strategy.name}(game, words, legal): return choose({', '.join(arguments)})", names)
    return numba.njit(_nrt=True, **INLINED)(names[f"ask_{strategy.name}"])


def _exporter(strategy: Strategy, symbol: str) -> Any:
    """Compiling a call to this adds the C function `symbol`, which gives the strategy's move or RAISED.

    numba's `cfunc` would cost a second call, and would turn an exception into 0, which is PASS.
    """

    def export() -> None:
        raise TypeError("for compiled code only")

    @cache
    def wrapper() -> Any:
        function = _wrapper(strategy)
        function.compile((GAME, POINTER, types.int64))
        return function.overloads[GAME, POINTER, types.int64]

    def result() -> Any:
        try:
            returned = wrapper().signature.return_type
        except NumbaError as error:
            raise RuntimeError(str(error)) from None  # numba would wrap an error of its own in more context
        if not isinstance(getattr(returned, "type", returned), types.Integer):
            raise NoMove(str(returned))
        return types.none

    def emit(context: Any, outer: Any, signature: Any, args: Any) -> Any:
        inner = wrapper()
        context.add_linking_libs([inner.library])
        function = ir.Function(
            outer.module, ir.FunctionType(WORD, [WORD.as_pointer(), WORD.as_pointer(), WORD]), symbol
        )
        builder = ir.IRBuilder(function.append_basic_block())
        status, move = context.call_internal_no_propagate(builder, inner.fndesc, inner.signature, function.args)
        failed, kind = status.is_error, inner.signature.return_type
        if isinstance(kind, types.Optional):
            failed, kind = builder.or_(failed, status.is_none), kind.type
        builder.ret(builder.select(failed, WORD(RAISED), context.cast(builder, move, kind, types.int64)))
        return context.get_dummy_value()

    return native(result, emit)(export)


def compile_strategy(strategy: Strategy, cache_name: str = "") -> Compiled:
    """Only the built-in strategies have a `cache_name`: a stale plug-in would be a wrong result."""
    need_jit()
    _shared_code()
    symbol = re.sub(r"\W", "_", f"durak_{cache_name or next(_serial)}")
    export = _exporter(strategy, symbol)
    carrier = numba.njit(_nrt=True, **NO_WRAPPERS)(lambda: export())
    if cache_name:
        cached(carrier, cache_name)
    try:
        with careful_numba():
            carrier.compile(())
    except Exception as error:
        raise StrategyError(complaint(strategy, error)) from None
    library = carrier.overloads[()].library
    code = "" if cache_name else library.get_llvm_str()
    warn_of_drift(strategy, code)
    return Compiled(library.get_pointer_to_function(symbol), not draws_unseeded(code), (carrier, strategy))


@cache
def _shared_code() -> None:
    view_of.compile((GAME, POINTER, types.int64))
