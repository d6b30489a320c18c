"""Engines as object files: they come from the cache, or else `specialiser.py` builds them."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from llvmlite import ir
from numba import config, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from durak_sim.common.process_tree import ProcessTree
from durak_sim.native import cache, specialiser
from durak_sim.native.intrinsics import POINTER, WORD
from durak_sim.native.jit import template_of
from durak_sim.native.objects import c_function, load_object
from durak_sim.native.specialiser import BuildRequest
from durak_sim.native.structs import Integers, StructType


class Engine(NamedTuple):
    call: Callable[..., int]  # it takes arrays and numbers, and other threads run meanwhile
    in_memory: bool  # if not, no strategy in it can hang, and the game that it is given stays untouched
    owner: Any = None  # keeps the code alive


def effort() -> int:
    return int(config.OPT)


def processor() -> tuple[str, str, str]:
    return cpu_target.target_context.codegen().magic_tuple()


def has_template() -> bool:
    return cache.load("template") is not None


def engine_template(piece: Any, arguments: Sequence[Any]) -> str:
    """The LLVM code of a piece. Each of `arguments` is `int`, a Struct, or None for a pointer to words."""
    if stored := cache.load("template"):
        return stored.decode()
    cache.announce_compiling(cache.ENGINE)
    with global_compiler_lock:
        kinds = tuple(types.int64 if kind is int else StructType(kind) if kind else POINTER for kind in arguments)
        piece.compile(kinds)
        inner = piece.overloads[kinds]
        context, wrapper = inner.target_context, inner.target_context.create_module("wrapper")
        function = ir.Function(
            wrapper, ir.FunctionType(WORD, list(map(context.get_value_type, kinds))), specialiser.GENERAL
        )
        builder = ir.IRBuilder(function.append_basic_block())
        builder.ret(context.call_internal_no_propagate(builder, inner.fndesc, inner.signature, function.args)[1])
        code = template_of(inner, str(wrapper))
    cache.store("template", code.encode())
    return code


def _loaded(made: bytes) -> Engine:
    address, owner = load_object(made[1:], specialiser.ENGINE)

    def call(*arguments: Integers | int) -> int:
        words = [one if isinstance(one, int) else one.ctypes.data for one in arguments]
        return c_function(address, len(words))(*words)

    return Engine(call, bool(made[0]), owner)


def _key(request: BuildRequest) -> str:
    """All of its code, so it cannot be stale. The cache itself goes by the source of the engine."""
    return json.dumps(request._replace(engine=""))


def stored_engine(request: BuildRequest) -> Engine | None:
    made = cache.load("engine", _key(request))
    return _loaded(made) if made else None


def new_engine(request: BuildRequest) -> Engine | None:
    """Makes an engine, in a second or two. If anything goes wrong there is none, and another engine plays on."""
    environment = os.environ | {"PYTHONPATH": str(Path(llvm.__file__).parents[2])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    try:
        tree = ProcessTree([sys.executable, "-P", "-S", specialiser.__file__], environment, **pipes)
    except OSError:
        return None
    made = tree.process.communicate(json.dumps(request._asdict()).encode())[0]
    if tree.kill() or not made:
        return None
    cache.store("engine", made, _key(request))
    return _loaded(made)
