"""What compiled code needs to remember its answers: hashes, and a table that outlives a call."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from durak_sim.native.intrinsics import WORD, mix, mixed, native


def _emit_hashes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    one = other = WORD(0)
    for place, kind in enumerate(signature.args[0]):
        word = context.cast(builder, builder.extract_value(args[0], place), kind, types.int64)
        bits = mixed(builder, WORD(mix(0, place)), word)
        one, other = builder.xor(one, bits), builder.add(other, bits)
    return context.make_tuple(builder, signature.return_type, [builder.lshr(half, WORD(1)) for half in (one, other)])


@native(types.UniTuple(types.int64, 2), _emit_hashes)
def hashes_of(words: tuple[int, ...]) -> tuple[int, int]:
    """Two, of 63 bits each."""
    raise TypeError("for compiled code only")


def shared_words(name: str, size: int) -> tuple[Callable[[int], int], Callable[[int, int], None]]:
    """Functions that read and write a table, which starts as zeros and which all threads share."""

    def word_at(builder: Any, place: Any) -> Any:
        if not (table := builder.module.globals.get(name)):
            table = ir.GlobalVariable(builder.module, ir.ArrayType(WORD, size), name)
            table.initializer, table.linkage = table.value_type(None), "internal"
        return builder.gep(table, [WORD(0), place])

    def emit_write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store_atomic(args[1], word_at(builder, args[0]), "monotonic", 8)
        return context.get_dummy_value()

    @native(types.int64, lambda context, builder, _, args: builder.load_atomic(word_at(builder, *args), "monotonic", 8))
    def read(place: int) -> int:
        raise TypeError("for compiled code only")

    @native(types.none, emit_write)
    def write(place: int, word: int) -> None:
        raise TypeError("for compiled code only")

    return read, write


def _emit_constant_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    is_constant = builder.and_(cgutils.is_null(builder, array.meminfo), ir.IntType(1)(not signature.args[0].mutable))
    return builder.select(is_constant, builder.ptrtoint(array.data, WORD), WORD(0))


@native(types.int64, _emit_constant_address)
def constant_address(array: Any) -> int:
    """The address of an array that is a part of the machine code, and so stays as it is; 0 for any other."""
    return 0
