"""How compiled functions are linked.

numba would optimise and assemble each again in every caller. Here a piece is only ever inlined, and a separate entry
becomes machine code once, which its callers then call.
"""

import pickle
import platform
import sys
from copy import copy
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from durak_sim.native.specialiser import PREFIX
from durak_sim.native.wrapping import let_integers_wrap

TRIED_PLATFORMS = {("linux", "x86_64"), ("linux", "aarch64"), ("win32", "AMD64")}
CACHE_LINE = 64
NUMBAS_NAME = "_ZN"  # how the name of a compiled Python function starts

StoredLibrary = tuple[
    str, str, tuple[bytes, bytes]
]  # a library as numba stores it, with machine code and LLVM's bitcode


def can_load_objects() -> bool:
    """A mistake in loading would end the process, so on any other platform numba compiles and loads all code."""
    return (sys.platform, platform.machine()) in TRIED_PLATFORMS


class Library(JITCodeLibrary):
    calls: dict[StoredLibrary, None]  # the separate entries that it needs in the process, callees first
    is_separate = False  # whether it is itself among them

    def _own_module(self) -> Any:
        return super()._get_module_for_linking()

    def _callees_first(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found:
                found |= library._callees_first(found) if isinstance(library, Piece) else {library: None}
        found[self] = None
        return found

    def _link_callees(self, module: Any) -> Any:
        # Callers go first, since the linker leaves out what nothing calls yet.
        for library in list(self._callees_first({}))[-2::-1]:
            if not isinstance(library, Library):
                module.link_in(library._get_module_for_linking(), preserve=True)
            elif not library.is_separate:
                module.link_in(library._own_module(), preserve=True)
        return module

    def _find_calls(self) -> None:
        self.calls = {}
        for library in self._linking_libraries:
            self.calls |= getattr(library, "calls", {})

    def without_entries(self) -> Any:
        """The library's LLVM code, with all that it calls but the separate entries."""
        return self._own_module().clone()

    def _get_module_for_linking(self) -> Any:
        """A user's own numba function gets the entries too, since numba may cache it by itself."""
        module = self.without_entries()
        for _, _, (_, bitcode) in list(self.calls)[-1 - self.is_separate :: -1]:
            module.link_in(llvm.parse_bitcode(bitcode))
        return module

    def serialize_using_object_code(self) -> StoredLibrary:
        module = self._hide_callees(self.without_entries(), self._own_module())
        return self.name, "object", (self._get_compiled_object(), module.as_bitcode())

    @staticmethod
    def _hide_callees(module: Any, own: Any) -> Any:
        """numba's names are unique only within a process, so stored code must not share them."""
        names = {function.name for function in own.functions if not function.is_declaration}
        for function in module.functions:
            if function.name.startswith(NUMBAS_NAME) and not (function.is_declaration or function.name in names):
                function.linkage = "internal"
        return module

    def _optimize_functions(self, module: Any) -> None:
        """Optimises as numba does, but without setting the passes up for each mere declaration."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration and not function.name.startswith(PREFIX):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class Piece(Library):
    """Code that exists only to be linked into an entry."""

    def finalize(self) -> None:
        self._finalized = True
        self._find_calls()
        self._own_module()  # a copy with the bodies
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        self._finalize_final_module()

    def add_ir_module(self, module: Any) -> None:
        for name, constant in module.globals.items():
            if name.startswith(".const.array.data"):
                constant.align = CACHE_LINE  # so that no vector of a network's weights lies across two
        super().add_ir_module(module)

    def _verify_declare_only_symbols(self) -> None:
        pass

    def without_entries(self) -> Any:
        return self._link_callees(super().without_entries())


class UsersPiece(Piece):
    def add_ir_module(self, module: Any) -> None:
        let_integers_wrap(module)
        super().add_ir_module(module)


class Entry(Library):
    """Machine code that Python can call. Compiled code gets a copy of it."""

    def add_ir_module(self, module: Any) -> None:
        if (
            module.name == "wrapper"
        ):  # it only unpacks Python's arguments, and would take longer to optimise than the rest
            for function in module.functions:
                function.attributes |= set() if function.is_declaration else {"noinline", "optnone"}
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._find_calls()
        own = self._final_module.clone()
        self._hide_callees(self._link_callees(self._final_module), own)
        self._optimize_final_module()
        self._finalize_final_module()


class SeparateEntry(Entry):
    """Compiled code calls it where it is."""

    is_separate = True

    def finalize(self) -> None:
        super().finalize()
        self.calls[self.serialize_using_object_code()] = None


@cache
def _load_once(codegen: Any, stored: StoredLibrary) -> Any:
    return codegen.unserialize_library(stored)


def stored_form(result: Any) -> bytes:
    """The bytes of a compiled function, with all the entries that it calls.

    The types of its arguments and the modules of its callees are left out, as another process may not have them.
    """
    description = copy(result.fndesc)
    description.argtypes, description.global_dict = (), None
    bare = result._replace(fndesc=description, signature=result.signature.return_type(), type_annotation="")
    return dumps((type(result.library), result.library.calls, bare._reduce()[:-1]))


def restored(stored: bytes, arguments: tuple[Any, ...], context: Any) -> Any:
    kind, calls, parts = pickle.loads(stored)
    context.refresh()
    for callee in list(calls)[: len(calls) - kind.is_separate]:
        _load_once(context.codegen(), callee)
    result = CompileResult._rebuild(context, *parts, referenced_envs=())
    result.library.__class__, result.library.calls, result.fndesc.argtypes = kind, calls, arguments
    return result._replace(signature=result.signature.return_type(*arguments))
