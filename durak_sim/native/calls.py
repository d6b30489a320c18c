"""A strategy as a C function of (game, parameters, legal cards), and the engine's call to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target

from durak_sim.native.cache import DiskCache, load, store
from durak_sim.native.hooks import call_hook
from durak_sim.native.intrinsics import POINTER, WORD, native
from durak_sim.native.jit import EXPORTING, INLINED, template_of
from durak_sim.native.libraries import can_load_objects
from durak_sim.native.objects import load_object, object_of
from durak_sim.native.specialiser import STRATEGY, STRATEGY_CALL
from durak_sim.native.structs import Struct, StructType
from durak_sim.native.user_code import careful_numba

# What the engine gets in place of a move when a strategy raises. No legal move is negative.
RAISED = -(2**62)
# What to look for in LLVM code.
GENERATOR, SEEDING = re.compile(r"@numba_get_(np|py)_random_state\b"), "@numba_rnd_init"
PYTHON = "@numba_gil_ensure"
CALL = re.compile(r"\b(call|invoke) (?![^@\n]*@llvm\.)")
BLAS = re.compile(r"@numba_(xx|x|ez_|raw_)\w+\(")
FASTMATH = re.compile(r"= (tail )?(f\w+|call) (\w+ )*(fast|reassoc|contract|arcp|afn) ")


class NoMove(Exception):
    """The strategy returns this type, which is no move."""


@dataclass(frozen=True, eq=False)
class Compiled:
    address: int
    owner: Any  # keeps the code alive
    template: Callable[[], str]  # its LLVM code for an engine to inline; nothing if it calls outside itself
    unseeded: bool = False  # whether it draws from numba's generators, which start anew in each thread
    blas: bool = False
    fastmath: bool = False


def argument_types(game: type[Struct]) -> tuple[Any, ...]:
    return StructType(game), POINTER, types.int64


def _wrap(context: Any, module: Any, inner: Any, symbol: str) -> None:
    """Adds the C function `symbol`, which gives the move of the compiled function `inner`, or RAISED.

    numba's `cfunc` would cost a second call, and would turn an exception into 0, which is PASS.
    """
    function = ir.Function(module, ir.FunctionType(WORD, [WORD.as_pointer(), WORD.as_pointer(), WORD]), symbol)
    builder = ir.IRBuilder(function.append_basic_block())
    status, move = context.call_internal_no_propagate(builder, inner.fndesc, inner.signature, function.args)
    failed, kind = status.is_error, inner.signature.return_type
    if isinstance(kind, types.Optional):
        failed, kind = builder.or_(failed, status.is_none), kind.type
    builder.ret(builder.select(failed, WORD(RAISED), context.cast(builder, move, kind, types.int64)))


class _Export:
    """Compiling a call to `carrier` makes the C function `symbol`."""

    def __init__(self, function: Any, arguments: tuple[Any, ...], symbol: str) -> None:
        self.dispatcher, self.arguments, self.symbol = numba.njit(_nrt=True, **INLINED)(function), arguments, symbol

        def export() -> None:
            raise TypeError("for compiled code only")

        native(self._type, self._emit)(export)
        self.carrier = numba.njit(_nrt=True, **EXPORTING)(lambda: export())

    def _type(self) -> Any:
        try:
            self.dispatcher.compile(self.arguments)
        except NumbaError as error:
            raise RuntimeError(str(error)) from None  # numba would wrap an error of its own in more context
        returned = self.dispatcher.overloads[self.arguments].signature.return_type
        if not isinstance(getattr(returned, "type", returned), types.Integer):
            raise NoMove(str(returned))
        return types.none

    def _emit(self, context: Any, builder: Any, signature: Any, args: Any) -> Any:
        inner = self.dispatcher.overloads[self.arguments]
        context.add_linking_libs([inner.library])
        _wrap(context, builder.module, inner, self.symbol)
        return context.get_dummy_value()

    def template(self) -> str:
        with global_compiler_lock:
            inner = self.dispatcher.overloads[self.arguments]
            wrapper = inner.target_context.create_module("wrapper")
            _wrap(inner.target_context, wrapper, inner, STRATEGY)
            return template_of(inner, str(wrapper))


def stored_function(symbol: str) -> Compiled | None:
    """The function that `as_c_function` has kept under this symbol, if any."""
    template = cache(lambda: (load("strategy-template", symbol) or b"").decode())
    if can_load_objects() and (made := load("strategy", symbol)):
        return Compiled(*load_object(made, symbol), template)
    with global_compiler_lock:
        result = DiskCache("strategy-with-callees", symbol).load_overload((), cpu_target.target_context)
        return result and Compiled(result.library.get_pointer_to_function(symbol), result, template)


def as_c_function(
    function: Any, game: type[Struct], symbol: str, keep: bool, calls_by_address: bool = False
) -> Compiled:
    """Compiles a function. With `keep`, the symbol stands for all its code, which is stored unless it needs Python."""
    export = _Export(function, argument_types(game), symbol)
    with careful_numba():
        export.carrier.compile(())
        result = export.carrier.overloads[()]
        library, code = result.library, result.library.get_llvm_str()
        alone = not CALL.search(str(library.get_function(symbol)))
        unseeded = bool(GENERATOR.search(code)) and SEEDING not in code
        doubts = unseeded, bool(BLAS.search(code)), bool(FASTMATH.search(code))
        template = cache(export.template) if alone else str
        if keep and not any(doubts) and PYTHON not in code:
            store("strategy-template", template().encode(), symbol)
            if (alone or calls_by_address) and can_load_objects() and (made := object_of(library, symbol)):
                store("strategy", made, symbol)
            else:
                DiskCache("strategy-with-callees", symbol).save_overload((), result)
        return Compiled(library.get_pointer_to_function(symbol), export, template, *doubts)


class _Attributes(ir.instructions.CallInstrAttributes):
    """llvmlite's own set knows no `memory`."""

    def add(self, name: str) -> None:
        set.add(self, name)


def _emit_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    def usual(body: Any, address: Any, parameters: Any, game: Any, legal: Any, entrant: Any) -> Any:
        kind = ir.FunctionType(WORD, [game.type, game.type, WORD])
        call = body.call(body.inttoptr(address, kind.as_pointer()), [game, body.inttoptr(parameters, game.type), legal])
        call.attributes = _Attributes(STRATEGY_CALL)
        return call

    return call_hook(builder, "decide", WORD, args, usual)


@native(types.int64, _emit_call)
def call_strategy(address: int, parameters: int, game: Struct, legal: int, entrant: int) -> int:
    """An engine that is made for a job goes by `entrant`, and not by the address."""
    raise TypeError("strategies are called from compiled code only")
