"""A plug-in's own modules, search path and working folder, which are in force only while its code runs.

Python has one of each for the whole process. They are swapped, so that two plug-ins can each have a `utils.py`.
"""

import importlib.util
import linecache
import os
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from durak_sim.files import encoding_of
from durak_sim.plugins.origins import is_users_file

# A file of one of these names beside a plug-in does not hide the real module.
RESERVED = {*sys.stdlib_module_names, "durak_sim", "llvmlite", "numba", "numpy"}


def source_text(content: bytes) -> str:
    """A Python file may declare its encoding, unless it has a byte-order mark."""
    encoding = encoding_of(content)
    return importlib.util.decode_source(content) if encoding == "utf-8" else content.decode(encoding)


class FreshLoader(SourceFileLoader):
    """Always reads the source. Python trusts a .pyc of the same size and second, and so misses a quick edit."""

    def get_code(self, fullname: str) -> CodeType:
        text = source_text(Path(self.path).read_bytes())
        linecache.cache[self.path] = (len(text), None, text.splitlines(keepends=True), self.path)
        return compile(text, self.path, "exec", dont_inherit=True)


class Scope:
    """Without a `folder` it is for a class from the user's own process, which has only its working folder to itself."""

    _active: "Scope | None" = None
    _lock = threading.RLock()

    def __init__(self, folder: Path | None = None, cwd: str = "") -> None:
        self.folder, self.cwd = folder, cwd or os.getcwd()
        self._path = [*sys.path, str(folder)] if folder else None
        self._modules: dict[str, ModuleType | None] = {}
        self._outer: list[Scope | None] = []
        found = [*folder.glob("*.py"), *(file.parent for file in folder.glob("*/__init__.py"))] if folder else []
        self._beside = {path.name.removesuffix(".py") for path in found} - RESERVED
        self._names = set(self._beside)  # of the top-level modules that are its own, or would be

    def activate(self) -> None:
        """Puts it in force until another is. That is quicker than a `with` for each move."""
        if Scope._active is self:
            return
        Scope.deactivate()
        Scope._active, self._before = self, (os.getcwd(), sys.path, self._hide_namesakes())
        if self.cwd != self._before[0]:
            os.chdir(self.cwd)
        if self._path:
            sys.path = self._path
            sys.modules.update({name: module for name, module in self._modules.items() if module})
            if sys.meta_path[0] is not _Finder:
                sys.meta_path[:] = [_Finder, *(finder for finder in sys.meta_path if finder is not _Finder)]

    def _hide_namesakes(self) -> dict[str, ModuleType]:
        if not (taken := sys.modules.keys() & self._names):
            return {}
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in taken}

    @staticmethod
    def deactivate() -> None:
        if (scope := Scope._active) is None:
            return
        (cwd, path, hidden), Scope._active, scope.cwd = scope._before, None, os.getcwd()
        if scope.cwd != cwd:
            os.chdir(cwd)
        if scope._path:
            scope._path, sys.path = sys.path, path
            scope._modules = {name: sys.modules.pop(name, None) for name in scope._modules}
            sys.modules.update(hidden)

    def __enter__(self) -> None:
        self._lock.acquire()
        self._outer.append(Scope._active)
        self.activate()

    def __exit__(self, *_: object) -> None:
        try:
            outer.activate() if (outer := self._outer.pop()) else self.deactivate()
        finally:
            self._lock.release()

    def find_spec(self, name: str, path: Sequence[str] | None = None) -> ModuleSpec | None:
        """Finds a module of the user's, first beside the plug-in. It gives None for a library's."""
        if (top := name.partition(".")[0]) in RESERVED or not self.folder:
            return None
        spec = PathFinder.find_spec(name, path or ([str(self.folder)] if top in self._beside else self._path))
        if spec and spec.origin is None:  # a folder without __init__.py
            spec.submodule_search_locations = list(spec.submodule_search_locations or ())
            return spec if all(map(is_users_file, spec.submodule_search_locations)) else None
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader) and is_users_file(spec.origin):
            spec.loader = FreshLoader(name, spec.origin)
            return spec
        return None


class _Finder:
    """Python asks it first for every import. It does nothing while no scope is in force."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if (scope := Scope._active) is None or (spec := scope.find_spec(name, path)) is None:
            return None
        scope._modules[name] = None
        scope._names.add(name.partition(".")[0])
        return spec
