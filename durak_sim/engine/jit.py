"""How the engine is compiled, and the disk cache that keeps the result.

numba's own cache checks only the file that defines a function, and fails on a read-only install.
This one is keyed by every source file that can reach the machine code.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.serialize import dumps
from numba.extending import register_jitable

from durak_sim.errors import InputError
from durak_sim.files import write_file

Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the built-in strategies inside the package; a checkout has them beside it.
BUILTIN = next(filter(Path.is_dir, [PACKAGE / "plugins" / "builtin"]), PACKAGE.parent / "strategies")
# Listed, because in a checkout users keep their own plug-ins in that folder too, and those must not be cached.
BUILTIN_NAMES = (
    *("random", "lowest", "thrifty"),
    *("counter", "hoarder", "matcher", "pairs", "presser", "taker", "teammate"),
    *("champion", "search"),
)
NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

# Each is told when something that is not in the cache starts to compile.
on_compile: list[Callable[[], None]] = []


def _digest(*files: Path) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)).hexdigest()[:16]


@cache
def engine_digest() -> str:
    """Changes with any source that decides how a game is played."""
    folders = (PACKAGE / name for name in ("native", "engine", "plugins"))
    shared = [PACKAGE / name for name in ("cards.py", "lookahead.py", "notation.py", "rules.py")]
    return _digest(*shared, *(file for folder in folders for file in sorted(folder.rglob("*.py"))))


def builtin_files(name: str) -> list[Path]:
    """Its source, and its data if it has any."""
    source = BUILTIN / f"{'at_random' if name == 'random' else name}.py"  # a random.py would hide Python's own
    return [source, *filter(Path.is_file, [source.with_suffix(".toml")])]


@cache
def builtin_digest() -> str:
    return _digest(*(file for name in BUILTIN_NAMES for file in builtin_files(name)))


class DiskCache(NullCache):
    """One file per compiled function. A file that is missing, damaged or unwritable only costs a compile."""

    def __init__(self, name: str) -> None:
        self.name = name

    def _path(self, signature: Any, context: Any) -> Path:
        home = os.environ.get("DURAK_SIM_CACHE") or os.environ.get("NUMBA_CACHE_DIR")
        build = (numba.__version__, np.__version__, sys.version, context.codegen().magic_tuple(), numba.config.OPT)
        key = hashlib.sha256(repr((str(signature), build)).encode()).hexdigest()[:16]
        return Path(home or platformdirs.user_cache_dir("durak-sim")) / engine_digest() / f"{self.name}-{key}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        with suppress(OSError):
            stored = self._path(sig, target_context).read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                return CompileResult._rebuild(target_context, *pickle.loads(stored[32:]))
        for listener in on_compile:
            listener()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        if not data.library.has_dynamic_globals:
            payload = dumps(data._reduce())
            with suppress(OSError):
                write_file(self._path(sig, data.target_context), hashlib.sha256(payload).digest() + payload)


def cached(dispatcher: Any, name: str = "") -> Any:
    dispatcher._cache = DiskCache(name or f"{dispatcher.__module__}.{dispatcher.__name__}")
    return dispatcher


class _Piece(JITCodeLibrary):
    """Code that exists only to be inlined.

    numba would link, optimise and assemble each piece with all that it calls. Leaving that to the function that
    they end up in saves time and memory.
    """

    def finalize(self) -> None:
        self._finalized = True
        self._own = super()._get_module_for_linking()  # a copy with the bodies
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        self._finalize_final_module()

    def _verify_declare_only_symbols(self) -> None:
        pass

    def _callees_first(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found:
                found |= library._callees_first(found) if isinstance(library, _Piece) else {library: None}
        found[self] = None
        return found

    def _get_module_for_linking(self) -> Any:
        module = self._own.clone()
        # Callers go first, since the linker leaves out what nothing calls yet.
        for library in list(self._callees_first({}))[-2::-1]:
            own = library._own if isinstance(library, _Piece) else library._get_module_for_linking()
            module.link_in(own, preserve=True)
        return module


class _PieceCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Piece(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


INLINED = {"forceinline": True, "pipeline_class": _PieceCompiler, **NO_WRAPPERS}


def inline(function: Function) -> Function:
    """A piece of the hot path: always inlined, never allocating, and callable from compiled code only."""
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", **INLINED)(function))


def need_jit() -> None:
    if numba.config.DISABLE_JIT:
        raise InputError("the engine runs only when compiled, but NUMBA_DISABLE_JIT is set. Unset it.")


def entry(function: Function) -> Function:
    """A door into the engine, from Python or from compiled code. It releases the GIL and is cached."""
    if numba.config.DISABLE_JIT:
        return cast(Function, lambda *_: need_jit())
    options = {"nogil": True, "forceinline": False, "_nrt": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, cached(numba.njit(**options)(function)))


def dual(function: Function) -> Function:
    """A plain Python function that compiled code can call too, inlined."""
    return cast(Function, register_jitable(forceinline=True, no_cfunc_wrapper=True)(function))
