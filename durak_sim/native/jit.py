"""How the engine's functions are compiled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.types import Omitted, unliteral
from numba.extending import register_jitable, typeof_impl

from durak_sim.common.errors import InputError
from durak_sim.native.cache import ENGINE, announce_compiling, cached, is_the_same_everywhere
from durak_sim.native.libraries import Entry, Library, Piece, SeparateEntry, UsersPiece, can_load_objects

Function = TypeVar("Function", bound=Callable[..., Any])

NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
WRITTEN = "<string>"  # what Python calls the file of a function from `written`
SUBJECTS = {"networks": "the network", "lookahead": "the lookahead", "discover": "the search for lines"}  # by folder
NEEDLESS_PASSES = ("InlineClosureLikes", "InlineOverloads", "NopythonRewrites", "WithLifting")


class _PieceCompiler(Compiler):
    def library_class(self, function: Any) -> type[Library]:
        return Piece

    def compile_extra(self, func: Any) -> Any:
        self.state.library = self.library_class(func)(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class _PlainPieceCompiler(_PieceCompiler):
    """Our own pieces have no closures and no sums of arrays, so the search for those is left out."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].__name__ not in NEEDLESS_PASSES]
        return [pipeline]


class _UsersPieceCompiler(_PieceCompiler):
    def library_class(self, function: Any) -> type[Library]:
        return UsersPiece


class _EntryCompiler(_PieceCompiler):
    def library_class(self, function: Any) -> type[Library]:
        return Entry


class _SeparateCompiler(_PieceCompiler):
    def library_class(self, function: Any) -> type[Library]:
        """A user's code goes into the strategy that uses it, where it is searched for chance and inexact sums."""
        announce_compiling(SUBJECTS.get(Path(function.__code__.co_filename).parent.name, ENGINE))
        return SeparateEntry if can_load_objects() and is_the_same_everywhere(self.state.args) else Entry


class _Function(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Types a call plainly. numba would compile again for each constant, and for each argument that is left out."""
        folded = self.fold_argument_types(args, kws)[1]
        plain = (numba.typeof(kind.value) if isinstance(kind, Omitted) else unliteral(kind) for kind in folded)
        return super().get_call_template(tuple(plain), {})


def compiled_once(function: Function, **options: Any) -> Function:
    """Like `numba.njit`, for our own functions, none of which depends on a constant's being known."""
    if numba.config.DISABLE_JIT:
        return function
    compiler = options.pop("pipeline_class")
    return cast(Function, _Function(function, {}, {"nopython": True, "boundscheck": None} | options, compiler))


INLINED = {"forceinline": True, "pipeline_class": _PieceCompiler, **NO_WRAPPERS}
USERS = INLINED | {"pipeline_class": _UsersPieceCompiler}
EXPORTING = {"pipeline_class": _EntryCompiler, **NO_WRAPPERS}
_PLAIN = INLINED | {"pipeline_class": _PlainPieceCompiler}
_SEPARATE = {"forceinline": False, "pipeline_class": _SeparateCompiler, "no_cfunc_wrapper": True}


def inline(function: Function) -> Function:
    """A piece of the hot path: always inlined, never allocating, and callable from compiled code only."""
    return compiled_once(function, _nrt=False, error_model="numpy", **_PLAIN)


def outlined(function: Function) -> Function:
    """Like `inline`, but it is large, so it is compiled once, cached, and called."""
    return cached(compiled_once(function, _nrt=False, error_model="numpy", **_SEPARATE | NO_WRAPPERS))


def need_jit() -> None:
    if numba.config.DISABLE_JIT:
        raise InputError("the engine runs only when compiled, but NUMBA_DISABLE_JIT is set. Unset it.")


def entry(function: Function, allocates: bool = True) -> Function:
    """A door into the engine, from Python or from compiled code. It releases the GIL and is cached."""
    if numba.config.DISABLE_JIT:
        return cast(Function, lambda *_: need_jit())
    return cached(compiled_once(function, nogil=True, _nrt=allocates, error_model="numpy", **_SEPARATE))


def quick_entry(function: Function) -> Function:
    """An entry that allocates nothing, so that a call from Python need not count references to its arrays."""
    return entry(function, allocates=False)


def dual(function: Function) -> Function:
    """A plain Python function that compiled code can call too, inlined."""
    return cast(Function, register_jitable(**_PLAIN)(function))


def inline_entry(function: Function) -> Function:
    """An entry that compiled code inlines, since it does little but pass a View on."""
    options = _SEPARATE | {"forceinline": True, "pipeline_class": _EntryCompiler}
    return cached(compiled_once(function, _nrt=True, **options))


def with_policy(function: Function) -> Function:
    """An entry that takes a strategy. It is compiled for each one, and is cached for the built-ins."""
    return cached(compiled_once(function, _nrt=True, **_SEPARATE))


def typed_as(kind: type[Any], plain: Callable[[Any], Any]) -> None:
    """Has compiled code take a named tuple of this kind for one with the types of `plain(it)`."""
    typeof_impl.register(kind)(lambda value, context: typeof_impl.dispatch(tuple)(plain(value), context))


def written(name: str, source: str, names: dict[str, Any]) -> Any:
    """The function that `source` defines, for code that follows from a declaration."""
    exec(source, scope := {"__name__": __name__} | names)
    return scope[name]


def template_of(piece: Any, wrapper: str) -> str:
    """The LLVM code of a compiled piece, with all that it calls and with `wrapper`. Its hooks are not yet inlined."""
    module = llvm.parse_assembly(wrapper)
    module.link_in(piece.library._get_module_for_linking())
    return str(module)
