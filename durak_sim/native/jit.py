"""How the engine's functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from durak_sim.errors import InputError
from durak_sim.native.cache import cached
from durak_sim.native.specialiser import PREFIX

Function = TypeVar("Function", bound=Callable[..., Any])

NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
CACHE_LINE = 64
WRITTEN = "<string>"  # what Python calls the file of a function from `written`
NEEDLESS_PASSES = ("InlineClosureLikes", "InlineOverloads", "NopythonRewrites", "WithLifting")


class _Piece(JITCodeLibrary):
    """Code that exists only to be inlined.

    numba would link, optimise and assemble each piece with all that it calls. Leaving that to the function that
    they end up in saves time and memory.
    """

    def finalize(self) -> None:
        self._finalized = True
        self._bodies = super()._get_module_for_linking()  # a copy with the bodies
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        self._finalize_final_module()

    def add_ir_module(self, module: Any) -> None:
        for name, constant in module.globals.items():
            if name.startswith(".const.array.data"):
                constant.align = CACHE_LINE  # so that no vector of a network's weights lies across two
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """As numba does, but without setting the passes up for each mere declaration."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration and not function.name.startswith(PREFIX):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _verify_declare_only_symbols(self) -> None:
        pass

    def _callees_first(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found:
                found |= library._callees_first(found) if isinstance(library, _Piece) else {library: None}
        found[self] = None
        return found

    def _get_module_for_linking(self) -> Any:
        module = self._bodies.clone()
        # Callers go first, since the linker leaves out what nothing calls yet.
        for library in list(self._callees_first({}))[-2::-1]:
            callee = library._bodies if isinstance(library, _Piece) else library._get_module_for_linking()
            module.link_in(callee, preserve=True)
        return module


class _PieceCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Piece(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class _PlainPieceCompiler(_PieceCompiler):
    """Our own pieces have no closures and no sums of arrays, so the search for those is left out."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].__name__ not in NEEDLESS_PASSES]
        return [pipeline]


INLINED = {"forceinline": True, "pipeline_class": _PieceCompiler, **NO_WRAPPERS}
_PLAIN = INLINED | {"pipeline_class": _PlainPieceCompiler}


def inline(function: Function) -> Function:
    """A piece of the hot path: always inlined, never allocating, and callable from compiled code only."""
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", **_PLAIN)(function))


def outlined(function: Function) -> Function:
    """Like `inline`, but it stays a function: it is large, and is called from several places."""
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", **_PLAIN | {"forceinline": False})(function))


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
    return cast(Function, register_jitable(**_PLAIN)(function))


def with_policy(inlined: bool) -> Callable[[Function], Function]:
    """For a function that takes a strategy. It is compiled for each one, and so is not cached by itself."""
    return numba.njit(forceinline=inlined, _nrt=True, no_cfunc_wrapper=True)


def written(name: str, source: str, names: dict[str, Any]) -> Any:
    """The function that `source` defines, for code that follows from a declaration."""
    exec(source, scope := {"__name__": __name__} | names)
    return scope[name]


def template_of(piece: Any, wrapper: str) -> str:
    """The LLVM code of a compiled piece, with all that it calls and with `wrapper`. Its hooks are not yet inlined."""
    module = llvm.parse_assembly(wrapper)
    module.link_in(piece.library._get_module_for_linking())
    return str(module)
