"""Hooks: tiny functions through which the engine reads what stays the same throughout a job.

Each has a usual body, which is inlined and costs nothing. `specialiser.py` gives them other bodies, such as constants.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types

from durak_sim.native.intrinsics import native
from durak_sim.native.specialiser import IN_REGISTERS, PREFIX


def call_hook(builder: Any, name: str, result: Any, arguments: Sequence[Any], usual: Callable[..., Any]) -> Any:
    """Emits a call to a hook. `usual(builder, *arguments)` emits its usual body, and returns its value."""
    function = builder.module.globals.get(PREFIX + name)
    if function is None:
        function = ir.Function(builder.module, ir.FunctionType(result, [one.type for one in arguments]), PREFIX + name)
        function.linkage = "linkonce_odr"
        function.attributes.add("alwaysinline")
        body = ir.IRBuilder(function.append_basic_block())
        body.ret(usual(body, *function.args))
    return builder.call(function, arguments)


def switch(name: str, usual: bool) -> Callable[[], bool]:
    """A function that gives `usual`, unless an engine that is made for a job sets the hook of this name."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call_hook(builder, name, ir.IntType(1), [], lambda body: ir.IntType(1)(usual))

    @native(types.boolean, emit)
    def is_on() -> bool:
        return usual

    return is_on


in_registers = switch(IN_REGISTERS, False)
