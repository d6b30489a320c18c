"""The few operations that need LLVM itself. Those that make sense in Python have a Python body too."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, overload, register_model, type_callable
from numba.np.numpy_support import from_dtype

from durak_sim.native.jit import Function

WORD = ir.IntType(64)
POINTER = types.CPointer(types.int64)
EVENT = np.dtype([("cards", np.int64), ("kind", np.int32), ("seat", np.int32)])


def native(result: Any, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """A decorator that replaces a function in compiled code by `emit(context, builder, signature, arguments)`.

    `result` is its numba type, or a function from the arguments' types to it.
    """

    def register(function: Function) -> Function:
        def typer(*given: Any) -> Any:
            return result if isinstance(result, types.Type) else result(*given)

        typer.__wrapped__ = function  # type: ignore[attr-defined]
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.Any))(emit)
        return function

    return register


def _on_word(emit: Callable[[Any, Any], Any]) -> Callable[[Function], Function]:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, context.cast(builder, args[0], signature.args[0], types.int64))

    return native(lambda cards: types.int64 if isinstance(cards, types.Integer) else None, lower)


@_on_word(lambda builder, word: builder.ctpop(word))
def count(cards: int) -> int:
    """How many `cards` there are in a set.

    >>> count(parse_cards("6H 9S KC"))
    3
    """
    return (int(cards) % 2**64).bit_count()


@_on_word(lambda builder, word: builder.cttz(word, cgutils.false_bit))
def low_bit(bits: int) -> int:
    """The number of the lowest set bit; 64 if there is none."""
    return int(bits & -bits).bit_length() - 1 if bits else 64


@_on_word(lambda builder, word: builder.sub(WORD(63), builder.ctlz(word, cgutils.false_bit)))
def high_bit(bits: int) -> int:
    """The number of the highest set bit; -1 if there is none."""
    return int(bits).bit_length() - 1


class _Each(types.SimpleIteratorType):
    """numba's generators are slow, so `each` is an iterator whose whole state is the cards that are left."""


register_model(_Each)(lambda manager, kind: models.PrimitiveModel(manager, kind, WORD.as_pointer()))


@lower_builtin("iternext", _Each)
@iternext_impl(RefType.UNTRACKED)
def _next_card(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    result.set_valid(builder.icmp_signed("!=", left, WORD(0)))
    result.yield_(builder.and_(left, builder.neg(left)))
    builder.store(builder.and_(left, builder.sub(left, WORD(1))), args[0])


def _emit_each(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.alloca_once_value(builder, context.cast(builder, args[0], signature.args[0], types.int64))


@native(_Each("each", types.int64), _emit_each)
def each(cards: int) -> Iterator[int]:
    """The `cards` of a set one at a time, lowest first, for a `for` loop.

    >>> [show(card) for card in each(parse_cards("KC 6H"))]
    ['6H', 'KC']
    """
    left = int(cards) % 2**64
    while left:
        yield left & -left
        left &= left - 1


_GOLDEN = 0x9E3779B97F4A7C15
_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))


def _emit_mix(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    key, counter = (context.cast(builder, *pair, types.int64) for pair in zip(args, signature.args, strict=True))
    bits = builder.add(key, builder.mul(builder.add(counter, WORD(1)), WORD(_GOLDEN)))
    for shift, factor in _ROUNDS:
        bits = builder.mul(builder.xor(bits, builder.lshr(bits, WORD(shift))), WORD(factor))
    return builder.lshr(bits, WORD(1))


@native(types.int64, _emit_mix)  # it must wrap round, which plain numba does not promise of signed integers
def mix(key: int, counter: int) -> int:
    """63 random bits: draw number `counter` of the stream `key`, by SplitMix64.

    >>> view = make_view(hand="6H 9S", trump="AH")
    >>> 1 <= mix(view.noise, 1) % 6 + 1 <= 6  # the throw of a die
    True
    """
    bits = (int(key) + (int(counter) + 1) * _GOLDEN) % 2**64
    for shift, factor in _ROUNDS:
        bits = (bits ^ bits >> shift) * factor % 2**64
    return bits >> 1


DEEP_SCRATCH = 64


def _emit_stack(size: int) -> Any:
    return lambda context, builder, signature, args: cgutils.alloca_once(builder, WORD, size=size)


@native(POINTER, _emit_stack(DEEP_SCRATCH))
def deep_scratch() -> Any:
    """Like `scratch`, with more words."""
    return np.zeros(DEEP_SCRATCH, np.int64)


@native(POINTER, _emit_stack(16))
def scratch() -> Any:
    """Sixteen words that live as long as the calling function."""
    return np.zeros(16, np.int64)


def _emit_array(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    from numba.np.arrayobj import populate_array  # it is slow to import

    words, start, length = args
    array = context.make_array(signature.return_type)(context, builder)
    item = context.get_data_type(signature.return_type.dtype)
    size = WORD(context.get_abi_sizeof(item))
    data = builder.gep(builder.bitcast(words, item.as_pointer()), [start])
    populate_array(array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()


def _read_only(array: Any) -> Any:
    array.flags.writeable = False
    return array


@native(types.Array(types.int64, 1, "C", readonly=True), _emit_array)
def numbers(words: Any, start: int, length: int) -> Any:
    """A read-only array over some words."""
    return _read_only(words[start : start + length].copy())


@native(types.Array(types.float64, 1, "C", readonly=True), _emit_array)
def floats(words: Any, start: int, length: int) -> Any:
    return _read_only(words[start : start + length].view(np.float64).copy())


@native(types.Array(from_dtype(EVENT), 1, "C", readonly=True), _emit_array)
def events(words: Any, start: int, length: int) -> Any:
    return _read_only(words.view(EVENT)[start : start + length].copy().view(np.recarray))


def _emit_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.make_array(signature.args[0])(context, builder, args[0]).data


@native(POINTER, _emit_pointer)
def pointer(array: Any) -> Any:
    """Unchecked access to an int64 array, which the caller keeps alive."""
    return array


def in_a_row(array: Any) -> Any:
    """The words of a one-dimensional array of integers side by side; none if it is any other thing."""
    is_words = isinstance(array, np.ndarray) and array.ndim == 1 and array.dtype == np.int64
    return np.ascontiguousarray(array) if is_words else np.zeros(0, np.int64)


@overload(in_a_row, jit_options={"_nrt": True}, strict=False)
def _in_a_row(array: Any) -> Any:
    if not (isinstance(array, types.Array) and array.ndim == 1 and array.dtype == types.int64):
        return lambda array: np.zeros(0, np.int64)
    return (lambda array: array) if array.layout == "C" and array.mutable else lambda array: array.copy()


@native(types.none, lambda context, builder, signature, args: context.get_dummy_value())
def keep_alive(array: Any) -> None:
    """Keeps an array until here. numba frees one after its last use, though a pointer into it may live on."""


def _emit_pick(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    test = context.is_true(builder, signature.args[0], args[0])
    yes, no = (context.cast(builder, args[i], signature.args[i], types.int64) for i in (1, 2))
    chosen = builder.select(test, yes, no)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@native(types.int64, _emit_pick)
def pick(test: int, yes: int, no: int) -> int:
    """`yes if test else no` without a branch, for a test that depends on the cards and so cannot be predicted."""
    return yes if test else no


def _emit_watch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load_atomic(args[0], "monotonic", 8)


@native(types.int64, _emit_watch)
def watch(flag: Any) -> int:
    """Reads a word that another thread may change."""
    return int(flag[0])


def chooser(choices: tuple[str, ...]) -> Callable[[int], str]:
    """A function from a number to one of `choices`, which costs nothing when its result is not used."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen, *others = (context.get_constant_generic(builder, types.unicode_type, text) for text in choices)
        for index, other in enumerate(others, 1):
            chosen = builder.select(builder.icmp_signed("==", args[0], WORD(index)), other, chosen)
        # Constants are not reference-counted; saying so lets the counting be optimised away.
        text = cgutils.create_struct_proxy(types.unicode_type)(context, builder, value=chosen)
        text.meminfo = text.meminfo.type(None)
        return text._getvalue()

    @native(types.unicode_type, emit)
    def choose(index: int) -> str:
        return choices[index]

    return choose


def finder(choices: tuple[str, ...]) -> Callable[[str], int]:
    """The way back from `chooser`, with 0 for any other text. numba's own == on text takes seconds to compile."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        given = context.cast(builder, args[0], signature.args[0], types.unicode_type)
        text = cgutils.create_struct_proxy(types.unicode_type)(context, builder, value=given)
        found, is_narrow = (
            cgutils.alloca_once_value(builder, WORD(0)),
            builder.icmp_signed("==", text.kind, text.kind.type(1)),
        )
        for index, choice in enumerate(choices[1:], 1):
            with builder.if_then(builder.and_(is_narrow, builder.icmp_signed("==", text.length, WORD(len(choice))))):
                wanted = ir.IntType(8 * len(choice))(int.from_bytes(choice.encode(), sys.byteorder))
                letters = builder.load(builder.bitcast(text.data, wanted.type.as_pointer()), align=1)
                with builder.if_then(builder.icmp_unsigned("==", letters, wanted)):
                    builder.store(WORD(index), found)
        return builder.load(found)

    @native(types.int64, emit)
    def find(text: str) -> int:
        return choices.index(text) if text in choices else 0

    return find


def replacer(fields: tuple[str, ...], *names: str) -> Callable[[Any, tuple[Any, ...]], Any]:
    """A named tuple's `_replace` for some of its `fields`, which numba lacks."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (old, values), (kind, given) = args, signature.args
        for place, index in enumerate(map(fields.index, names)):
            value = context.cast(builder, builder.extract_value(values, place), given[place], kind[index])
            old = builder.insert_value(old, value, index)
        if context.enable_nrt:
            context.nrt.incref(builder, kind, old)
        return old

    @native(lambda old, values: old, emit)
    def replace(old: Any, values: tuple[Any, ...]) -> Any:
        return old._replace(**dict(zip(names, values, strict=True)))

    return replace
