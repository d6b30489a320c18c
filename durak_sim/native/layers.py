"""The layers of a small network, in vector instructions that give the same bits on every processor.

Each output is a sum in a fixed order, with every product and every sum rounded by itself. Only the outputs are
worked on side by side, so neither the width of the vectors nor fused instructions can change a result.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from durak_sim.native.intrinsics import WORD, native

FLOAT = ir.FloatType()
FLOATS = types.CPointer(types.float32)
LANES = 16  # of one vector
MOST_SUMS = 96  # at once, so that they stay in twelve AVX registers


def _vector_at(builder: Any, start: Any, offset: Any, size: int) -> Any:
    return builder.bitcast(builder.gep(start, [offset]), ir.VectorType(FLOAT, size).as_pointer())


def _add_rows(
    builder: Any, totals: list[Any], inputs: Any, count: int, weights: Any, width: int, rectified: bool
) -> None:
    """Of at most 64 inputs. Those that are zero, or that the rectifier would make so, are skipped."""
    lanes, values = totals[0].type.pointee, builder.load(_vector_at(builder, inputs, WORD(0), count), align=4)
    used = builder.fcmp_ordered(">" if rectified else "!=", values, ir.Constant(values.type, None))
    left = cgutils.alloca_once_value(builder, builder.zext(builder.bitcast(used, ir.IntType(count)), WORD))
    test, body, done = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    with builder.goto_block(test):
        bits = builder.load(left)
        builder.cbranch(builder.icmp_unsigned("!=", bits, WORD(0)), body, done)
    with builder.goto_block(body):
        row = builder.cttz(bits, cgutils.true_bit)
        factor = builder.insert_element(ir.Constant(lanes, None), builder.load(builder.gep(inputs, [row])), WORD(0))
        everywhere = builder.shuffle_vector(
            factor, factor, ir.Constant(ir.VectorType(ir.IntType(32), lanes.count), [0] * lanes.count)
        )
        start = builder.gep(weights, [builder.mul(row, WORD(width))])
        for place, total in enumerate(totals):
            added = builder.load(_vector_at(builder, start, WORD(place * LANES), LANES), align=4)
            builder.store(builder.fadd(builder.load(total), builder.fmul(everywhere, added)), total)
        builder.store(builder.and_(bits, builder.sub(bits, WORD(1))), left)
        builder.branch(test)
    builder.position_at_end(done)


def layer(count: int, width: int, rectified: bool = False) -> Callable[[Any, Any, Any, Any], None]:
    """A function of pointers (outputs, start, inputs, weights), for outputs = start + inputs @ weights."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        outputs, start, inputs, weights = args
        sums = width if width <= MOST_SUMS else width // 2
        for column in range(0, width, sums):
            places = [WORD(place) for place in range(column, column + sums, LANES)]
            firsts = (builder.load(_vector_at(builder, start, place, LANES), align=4) for place in places)
            totals = [cgutils.alloca_once_value(builder, first) for first in firsts]
            for row in range(0, count, 64):
                factors, rows = builder.gep(inputs, [WORD(row)]), builder.gep(weights, [WORD(row * width + column)])
                _add_rows(builder, totals, factors, min(64, count - row), rows, width, rectified)
            for place, total in zip(places, totals, strict=True):
                builder.store(builder.load(total), _vector_at(builder, outputs, place, LANES), align=4)
        return context.get_dummy_value()

    @native(types.none, emit)
    def compute(outputs: Any, start: Any, inputs: Any, weights: Any) -> None:
        raise TypeError("layers are computed in compiled code only")

    return compute


def floats_on_stack(count: int) -> Callable[[], Any]:
    """A function that gives so many floats, which live as long as its caller."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            floats = builder.alloca(FLOAT, size=WORD(count))
        floats.align = 64
        return floats

    @native(FLOATS, emit)
    def allot() -> Any:
        raise TypeError("for compiled code only")

    return allot


def _emit_from(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    start = args[0] if kind == FLOATS else context.make_array(kind)(context, builder, args[0]).data
    return builder.gep(start, [args[1]])


@native(FLOATS, _emit_from)
def floats_from(floats: Any, offset: int) -> Any:
    """A pointer into an array of float32, or further along another pointer."""
    raise TypeError("for compiled code only")


def _emit_write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    for place, kind in enumerate(signature.args[1]):
        number = context.cast(builder, builder.extract_value(args[1], place), kind, types.float32)
        builder.store(number, builder.gep(args[0], [WORD(place)]))
    return builder.gep(args[0], [WORD(len(signature.args[1]))])


@native(FLOATS, _emit_write)
def write_numbers(floats: Any, numbers: tuple[Any, ...]) -> Any:
    """Stores a tuple of any numbers, and returns the pointer past them."""
    raise TypeError("for compiled code only")
