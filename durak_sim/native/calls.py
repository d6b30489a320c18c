"""A strategy as a C function of (game, parameters, legal cards), and the engine's call to it."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core.errors import NumbaError

from durak_sim.native.cache import cached
from durak_sim.native.intrinsics import POINTER, WORD, native
from durak_sim.native.jit import INLINED, NO_WRAPPERS
from durak_sim.native.structs import Struct, StructType
from durak_sim.native.user_code import careful_numba

# What the engine gets in place of a move when a strategy raises. No legal move is negative.
RAISED = -(2**62)
# What to look for in LLVM code.
GENERATOR, SEEDING = re.compile(r"@numba_get_(np|py)_random_state\b"), "@numba_rnd_init"
BLAS = re.compile(r"@numba_(xx|x|ez_|raw_)\w+\(")
FASTMATH = re.compile(r"= (tail )?(f\w+|call) (\w+ )*(fast|reassoc|contract|arcp|afn) ")


class NoMove(Exception):
    """The strategy returns this type, which is no move."""


@dataclass(frozen=True)
class Compiled:
    address: int
    owner: Any  # keeps the code alive
    unseeded: bool  # whether it draws from numba's generators, which start anew in each thread
    blas: bool
    fastmath: bool


def argument_types(game: type[Struct]) -> tuple[Any, ...]:
    return StructType(game), POINTER, types.int64


def _exporter(function: Any, arguments: tuple[Any, ...], symbol: str) -> Any:
    """Compiling a call to this adds the C function `symbol`, which gives the function's move or RAISED.

    numba's `cfunc` would cost a second call, and would turn an exception into 0, which is PASS.
    """

    def export() -> None:
        raise TypeError("for compiled code only")

    @cache
    def wrapper() -> Any:
        dispatcher = numba.njit(_nrt=True, **INLINED)(function)
        dispatcher.compile(arguments)
        return dispatcher.overloads[arguments]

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


def as_c_function(function: Any, game: type[Struct], symbol: str, cache_name: str) -> Compiled:
    """What comes with a `cache_name` is our own, and is not searched for chance or inexact sums."""
    export = _exporter(function, argument_types(game), symbol)
    carrier = numba.njit(_nrt=True, **NO_WRAPPERS)(lambda: export())
    if cache_name:
        cached(carrier, cache_name)
    with careful_numba():
        carrier.compile(())
    library = carrier.overloads[()].library
    code = "" if cache_name else library.get_llvm_str()
    unseeded = bool(GENERATOR.search(code)) and SEEDING not in code
    inexact = bool(BLAS.search(code)), bool(FASTMATH.search(code))
    return Compiled(library.get_pointer_to_function(symbol), (carrier, function), unseeded, *inexact)


class _Attributes(ir.instructions.CallInstrAttributes):
    """llvmlite's own set knows no `memory`."""

    def add(self, name: str) -> None:
        set.add(self, name)


def _emit_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, parameters, game, legal = args
    kind = ir.FunctionType(WORD, [game.type, game.type, WORD])
    call = builder.call(
        builder.inttoptr(address, kind.as_pointer()), [game, builder.inttoptr(parameters, game.type), legal]
    )
    # A strategy may print or allocate, but it only reads the game, which LLVM may then keep in registers.
    call.attributes = _Attributes(["nounwind", "memory(read, inaccessiblemem: readwrite)"])
    return call


@native(types.int64, _emit_call)
def call_strategy(address: int, parameters: int, game: Struct, legal: int) -> int:
    raise TypeError("strategies are called from compiled code only")
