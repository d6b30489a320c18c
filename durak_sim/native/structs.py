"""Named fields over a flat array of words, read alike by Python and by compiled code.

numba's records would do, but each index into their rows pays for the chance that it is negative.
"""

import operator
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numpy.typing import NDArray

from durak_sim.native.hooks import call_hook, switch
from durak_sim.native.intrinsics import POINTER, WORD, native

Integers = NDArray[np.int64]
Layout = TypeVar("Layout", bound="Struct")


class Field:
    size = 1

    def __set_name__(self, owner: Any, name: str) -> None:
        self.offset = owner.size
        owner.size += self.size
        owner.fields = owner.fields | {name: self}

    def __get__(self, struct: Any, owner: Any = None) -> Any:
        raise NotImplementedError


class Scalar(Field):
    def __get__(self, struct: Any, owner: Any = None) -> int:
        return int(struct.array[self.offset])

    def __set__(self, struct: Any, value: int) -> None:
        struct.array[self.offset] = value


class Fixed(Scalar):
    """A word that stays the same throughout a job, and is a constant in an engine that is made for the job."""


class Row(Field):
    """A run of words. Compiled code does not check an index into it."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __get__(self, struct: Any, owner: Any = None) -> Any:
        return struct.array[self.offset : self.offset + self.size]


class Inner(Field, Generic[Layout]):
    """A struct within a struct."""

    def __init__(self, layout: type[Layout]) -> None:
        self.layout, self.size = layout, layout.size

    def __get__(self, struct: Any, owner: Any = None) -> Layout:
        return self.layout(struct.array[self.offset : self.offset + self.size])


class Struct:
    size: ClassVar[int] = 0
    fields: ClassVar[dict[str, Field]] = {}

    def __init__(self, array: Integers | None = None) -> None:
        self.array = np.zeros(self.size, np.int64) if array is None else array

    @classmethod
    def hooks(cls, kind: type[Field]) -> dict[str, Field]:
        """The struct's fields of a kind, by the names of their hooks."""
        return {f"{cls.__name__}.{name}": field for name, field in cls.fields.items() if isinstance(field, kind)}


class StructType(types.Type):
    def __init__(self, layout: Any) -> None:
        self.layout = layout
        super().__init__(layout.__name__)


register_model(StructType)(lambda manager, kind: models.PrimitiveModel(manager, kind, WORD.as_pointer()))


class RowType(types.CPointer):
    def __init__(self) -> None:
        super().__init__(types.int64)
        self.name = "row"


ROW = RowType()
register_model(RowType)(lambda manager, kind: models.PrimitiveModel(manager, kind, WORD.as_pointer()))


def _tagged(access: Any, name: str) -> Any:
    """Tells LLVM that accesses under different names never meet, so that a store into a row leaves the words alone."""
    module = access.module
    kind = module.add_metadata([name, module.add_metadata(["durak-sim"]), WORD(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))
    return access


@lower_builtin(operator.getitem, RowType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    return _tagged(builder.load(builder.gep(args[0], [index], inbounds=True)), "row")


@lower_builtin(operator.setitem, RowType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> None:
    index, value = (context.cast(builder, args[place], signature.args[place], types.int64) for place in (1, 2))
    _tagged(builder.store(value, builder.gep(args[0], [index], inbounds=True)), "row")


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        field = struct.layout.fields[name]
        if isinstance(field, Inner):
            return StructType(field.layout)
        return ROW if isinstance(field, Row) else types.int64


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    field = struct.layout.fields[name]

    def usual(builder: Any, words: Any) -> Any:
        address = builder.gep(words, [WORD(field.offset)], inbounds=True)
        return _tagged(builder.load(address), f"{struct.name}.{name}") if isinstance(field, Scalar) else address

    if isinstance(field, Fixed | Row):
        return call_hook(
            builder, f"{struct.name}.{name}", value.type if isinstance(field, Row) else WORD, [value], usual
        )
    return usual(builder, value)


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    address = builder.gep(args[0], [WORD(signature.args[0].layout.fields[name].offset)], inbounds=True)
    value = context.cast(builder, args[1], signature.args[1], types.int64)
    _tagged(builder.store(value, address), f"{signature.args[0].name}.{name}")


def reader(layout: type[Layout]) -> Callable[[Integers, int], Layout]:
    """A function that gives the n-th struct in an array or behind a pointer, which its caller keeps alive."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = signature.args[0]
        words = args[0] if kind == POINTER else context.make_array(kind)(context, builder, args[0]).data
        return builder.gep(words, [builder.mul(args[1], WORD(layout.size))])

    @native(StructType(layout), emit)
    def struct(words: Integers, n: int) -> Layout:
        return layout(words.reshape(-1, layout.size)[n])

    return struct


def is_read(layout: type[Struct], row: str) -> Callable[[], bool]:
    """A function that is false in an engine made for strategies that never look at this row."""
    return switch(f"read.{layout.__name__}.{row}", True)
