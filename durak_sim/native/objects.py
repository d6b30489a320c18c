"""Machine code that stands alone: it is loaded and called without numba, whose start takes half a second."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from durak_sim.native import specialiser


@cache
def c_function_type(words: int) -> Any:
    return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * words)


def c_function(address: int, words: int) -> Callable[..., int]:
    """The C function at an address, which takes so many words and returns one."""
    return c_function_type(words)(address)


def load_object(made: bytes, symbol: str) -> tuple[int, Any]:
    """The address of a function in an object file, and what keeps it alive."""
    with global_compiler_lock:
        return specialiser.load(made, symbol, cpu_target.target_context.codegen().magic_tuple()[0])


def object_of(library: Any, symbol: str) -> bytes | None:
    """An object file with one function of a numba library, unless that function needs anything outside itself."""
    with global_compiler_lock:
        module, machine = library._final_module.clone(), library.codegen._tm
        for thing in (*module.functions, *module.global_variables):
            if not thing.is_declaration and thing.name != symbol:
                thing.linkage = "internal"
        passes = llvm.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
        outside = [thing.name for thing in (*module.functions, *module.global_variables) if thing.is_declaration]
        if library.has_dynamic_globals or not all(name.startswith("llvm.") for name in outside):
            return None
        return machine.emit_object(module)
