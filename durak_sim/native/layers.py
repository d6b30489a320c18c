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
from durak_sim.native.jit import inline

FLOAT = ir.FloatType()
FLOATS = types.CPointer(types.float32)
LANES = 16  # of one vector
BLOCK = 32  # a layer's inputs and outputs come in multiples of this


def _vector_at(builder: Any, start: Any, offset: Any, size: int) -> Any:
    return builder.bitcast(builder.gep(start, [offset]), ir.VectorType(FLOAT, size).as_pointer())


def _in_every_lane(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(FLOAT, LANES), None), number, WORD(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), [0] * LANES))


def _inputs_that_count(builder: Any, inputs: Any, count: Any, rectified: Any) -> Any:
    """A bit for each of the first 64 inputs, but for those that are zero, or that the rectifier would make so."""
    has_two = builder.icmp_signed(">", count, WORD(BLOCK))
    halves = []
    for offset in (WORD(0), builder.select(has_two, WORD(BLOCK), WORD(0))):
        values = builder.load(_vector_at(builder, inputs, offset, BLOCK), align=4)
        positive, nonzero = (builder.fcmp_ordered(test, values, ir.Constant(values.type, None)) for test in (">", "!="))
        used = builder.select(rectified, positive, nonzero)
        halves.append(builder.zext(builder.bitcast(used, ir.IntType(BLOCK)), WORD))
    return builder.or_(halves[0], builder.select(has_two, builder.shl(halves[1], WORD(BLOCK)), WORD(0)))


def _add_rows(builder: Any, totals: list[Any], inputs: Any, used: Any, weights: Any, width: Any) -> None:
    """Adds the row of `weights` for each bit of `used`, times its input."""
    left = cgutils.alloca_once_value(builder, used)
    test, body, done = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    with builder.goto_block(test):
        bits = builder.load(left)
        builder.cbranch(builder.icmp_unsigned("!=", bits, WORD(0)), body, done)
    with builder.goto_block(body):
        row = builder.cttz(bits, cgutils.true_bit)
        everywhere = _in_every_lane(builder, builder.load(builder.gep(inputs, [row])))
        start = builder.gep(weights, [builder.mul(row, width)])
        for place, total in enumerate(totals):
            added = builder.load(_vector_at(builder, start, WORD(place * LANES), LANES), align=4)
            builder.store(builder.fadd(builder.load(total), builder.fmul(everywhere, added)), total)
        builder.store(builder.and_(bits, builder.sub(bits, WORD(1))), left)
        builder.branch(test)
    builder.position_at_end(done)


def _columns(sums: int) -> Callable[..., None]:
    """A function like `layer`, for only the first so many outputs."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        outputs, start, inputs, count, weights, width, rectified = args
        places = [WORD(place) for place in range(0, sums, LANES)]
        firsts = (builder.load(_vector_at(builder, start, place, LANES), align=4) for place in places)
        totals = [cgutils.alloca_once_value(builder, first) for first in firsts]
        with cgutils.for_range_slice(builder, WORD(0), count, WORD(64)) as (row, _):
            factors, rows = builder.gep(inputs, [row]), builder.gep(weights, [builder.mul(row, width)])
            used = _inputs_that_count(builder, factors, builder.sub(count, row), rectified)
            _add_rows(builder, totals, factors, used, rows, width)
        for place, total in zip(places, totals, strict=True):
            builder.store(builder.load(total), _vector_at(builder, outputs, place, LANES), align=4)
        return context.get_dummy_value()

    @native(types.none, emit)
    def compute(outputs: Any, start: Any, inputs: Any, count: int, weights: Any, width: int, rectified: bool) -> None:
        raise TypeError("layers are computed in compiled code only")

    return compute


_one_block, _two_blocks, _three_blocks = map(_columns, (BLOCK, 2 * BLOCK, 3 * BLOCK))  # three fill twelve AVX registers


@inline
def layer(outputs: Any, start: Any, inputs: Any, count: int, weights: Any, width: int, rectified: bool) -> None:
    """Sets `width` outputs to start + inputs @ weights, for `count` inputs. The arrays are given as pointers."""
    done = 0
    while done < width:
        part, first, columns = floats_from(outputs, done), floats_from(start, done), floats_from(weights, done)
        if width - done == BLOCK:
            _one_block(part, first, inputs, count, columns, width, rectified)
            done += BLOCK
        elif (width - done) % (3 * BLOCK):
            _two_blocks(part, first, inputs, count, columns, width, rectified)
            done += 2 * BLOCK
        else:
            _three_blocks(part, first, inputs, count, columns, width, rectified)
            done += 3 * BLOCK


def _emit_add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    outputs, start, values = (_vector_at(builder, floats, WORD(0), LANES) for floats in args[:3])
    factor = _in_every_lane(builder, context.cast(builder, args[3], signature.args[3], types.float32))
    total = builder.fadd(builder.load(start, align=4), builder.fmul(factor, builder.load(values, align=4)))
    builder.store(total, outputs, align=4)
    return context.get_dummy_value()


@native(types.none, _emit_add)
def _add_to_lanes(outputs: Any, start: Any, values: Any, factor: float) -> None:
    raise TypeError("for compiled code only")


@inline
def add_scaled(outputs: Any, start: Any, values: Any, factor: float, width: int) -> None:
    """Sets `width` outputs, a multiple of LANES, to start + factor * values."""
    for at in range(0, width, LANES):
        _add_to_lanes(floats_from(outputs, at), floats_from(start, at), floats_from(values, at), factor)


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
