"""Having the tailor make an engine, and loading what it made."""

import atexit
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

from durak_sim.native import cache, tailor
from durak_sim.native.intrinsics import POINTER, WORD
from durak_sim.native.jit import template_of
from durak_sim.native.structs import StructType
from durak_sim.native.tailor import Pattern

_at_work: "set[subprocess.Popen[bytes]]" = set()


class TailoredEngine(NamedTuple):
    address: int
    in_memory: bool  # if not, no strategy in it can hang, and the game that it is given stays untouched
    owner: Any = None  # keeps the code alive


def effort() -> int:
    return int(config.OPT)


def processor() -> tuple[str, str, str]:
    return cpu_target.target_context.codegen().magic_tuple()


def engine_template(piece: Any, arguments: Sequence[Any]) -> str:
    """The LLVM code of a piece. Each of `arguments` is `int`, a Struct, or None for a pointer to words."""
    if stored := cache.load("template"):
        return stored.decode()
    cache.announce_compiling()
    kinds = tuple(types.int64 if kind is int else StructType(kind) if kind else POINTER for kind in arguments)
    with global_compiler_lock:
        piece.compile(kinds)
        inner = piece.overloads[kinds]
        context, wrapper = inner.target_context, inner.target_context.create_module("wrapper")
        function = ir.Function(wrapper, ir.FunctionType(WORD, list(map(context.get_value_type, kinds))), tailor.GENERAL)
        builder = ir.IRBuilder(function.append_basic_block())
        builder.ret(context.call_internal_no_propagate(builder, inner.fndesc, inner.signature, function.args)[1])
        code = template_of(inner, str(wrapper))
    cache.store("template", code.encode())
    return code


def _loaded(made: bytes) -> TailoredEngine:
    with global_compiler_lock:
        machine = llvm.Target.from_triple(processor()[0]).create_target_machine(jit=True)
        code = llvm.create_mcjit_compiler(llvm.parse_assembly("", llvm.create_context()), machine)
        code.add_object_file(llvm.ObjectFileRef.from_data(made[1:]))
        code.finalize_object()
        return TailoredEngine(code.get_function_address(tailor.ENGINE), bool(made[0]), code)


def general_engine(pattern: Callable[[], Pattern]) -> TailoredEngine:
    """The one that plays any job. It is made in this process, since nothing can be played without it."""
    if not (made := cache.load("general")):
        with global_compiler_lock:
            made = tailor.tailor(pattern())
        cache.store("general", made)
    return _loaded(made)


def stored_engine(pattern: Pattern) -> TailoredEngine | None:
    """It is found by the whole of its code, so it cannot be stale."""
    made = cache.load("tailored", json.dumps(pattern._asdict()))
    return _loaded(made) if made else None


def new_engine(pattern: Pattern) -> TailoredEngine | None:
    """Takes a second or two. If anything goes wrong, the general engine plays on."""
    request = json.dumps(pattern._asdict())
    environment = os.environ | {"PYTHONPATH": str(Path(llvm.__file__).parents[2])}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    try:
        process = subprocess.Popen([sys.executable, "-P", "-S", tailor.__file__], env=environment, **pipes)
    except OSError:
        return None
    _at_work.add(process)
    made, _ = process.communicate(request.encode())
    _at_work.discard(process)
    if process.returncode:
        return None
    cache.store("tailored", made, request)
    return _loaded(made)


@atexit.register
def stop_tailors() -> None:
    for process in list(_at_work):
        process.kill()
