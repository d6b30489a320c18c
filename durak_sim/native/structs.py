"""Named fields over a flat array of words, read alike by Python and by compiled code.

numba's records would do, but each index into their rows pays for the chance that it is negative.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numpy.typing import NDArray

from durak_sim.native.intrinsics import POINTER, WORD, native

Words = NDArray[np.int64]
Layout = TypeVar("Layout", bound="Struct")


class Field:
    size = 1

    def __set_name__(self, owner: Any, name: str) -> None:
        self.offset = owner.size
        owner.size += self.size
        owner.fields = owner.fields | {name: self}


class Word(Field):
    def __get__(self, struct: Any, owner: Any = None) -> int:
        return int(struct.words[self.offset])

    def __set__(self, struct: Any, value: int) -> None:
        struct.words[self.offset] = value


class Row(Field):
    """A run of words. Compiled code does not check an index into it."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __get__(self, struct: Any, owner: Any = None) -> Any:
        return struct.words[self.offset : self.offset + self.size]


class Inner(Field, Generic[Layout]):
    """A struct within a struct."""

    def __init__(self, layout: type[Layout]) -> None:
        self.layout, self.size = layout, layout.size

    def __get__(self, struct: Any, owner: Any = None) -> Layout:
        return self.layout(struct.words[self.offset : self.offset + self.size])


class Struct:
    size: ClassVar[int] = 0
    fields: ClassVar[dict[str, Field]] = {}

    def __init__(self, words: Words | None = None) -> None:
        self.words = np.zeros(self.size, np.int64) if words is None else words


class StructType(types.Type):
    def __init__(self, layout: Any) -> None:
        self.layout = layout
        super().__init__(layout.__name__)


register_model(StructType)(lambda manager, kind: models.PrimitiveModel(manager, kind, WORD.as_pointer()))


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        field = struct.layout.fields[name]
        if isinstance(field, Inner):
            return StructType(field.layout)
        return POINTER if isinstance(field, Row) else types.int64


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    field = struct.layout.fields[name]
    address = builder.gep(value, [WORD(field.offset)], inbounds=True)
    return builder.load(address) if isinstance(field, Word) else address


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    address = builder.gep(args[0], [WORD(signature.args[0].layout.fields[name].offset)], inbounds=True)
    builder.store(context.cast(builder, args[1], signature.args[1], types.int64), address)


def reader(layout: type[Layout]) -> Callable[[Words, int], Layout]:
    """A function that gives the n-th struct in an array, which its caller keeps alive."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.gep(words, [builder.mul(args[1], WORD(layout.size))])

    @native(StructType(layout), emit)
    def struct(words: Words, n: int) -> Layout:
        return layout(words.reshape(-1, layout.size)[n])

    return struct
