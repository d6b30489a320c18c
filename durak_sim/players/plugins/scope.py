"""A plug-in's own modules, search path and working folder, which are in force only while its code runs.

Python has one of each for the whole process. They are swapped, so that two plug-ins can each have a `utils.py`.
A scope also notes the files that are read while it is in force.
"""

import importlib.util
import json
import linecache
import os
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from durak_sim.players.plugins.origins import is_input, is_users_file

# A file of one of these names beside a plug-in does not hide the real module.
RESERVED = {*sys.stdlib_module_names, "durak_sim", "llvmlite", "numba", "numpy"}


def source_text(content: bytes) -> str:
    """A Python file may declare its encoding, unless it has a byte-order mark."""
    encoding = json.detect_encoding(content)
    return importlib.util.decode_source(content) if encoding == "utf-8" else content.decode(encoding)


class FreshLoader(SourceFileLoader):
    """Always reads the source. Python trusts a .pyc of the same size and second, and so misses a quick edit."""

    def get_code(self, fullname: str) -> CodeType:
        text = source_text(Path(self.path).read_bytes())
        linecache.cache[self.path] = (len(text), None, text.splitlines(keepends=True), self.path)
        return compile(text, self.path, "exec", dont_inherit=True)


def _importing_module(frame: FrameType | None) -> str:
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""


class Scope:
    """A plug-in's own modules, path and working folder. Without a `folder`, it has only the last to itself."""

    def __init__(self, folder: Path | None = None, cwd: str = "") -> None:
        self.folder = folder
        self.cwd = cwd or os.getcwd()
        self._path = [*sys.path, str(folder)] if folder else None
        self._modules: dict[str, ModuleType | None] = {}
        self._hidden: dict[str, ModuleType] = {}  # other modules of those names, while it is in force
        self._outer: list[Scope | None] = []
        found = [*folder.glob("*.py"), *(file.parent for file in folder.glob("*/__init__.py"))] if folder else []
        self._beside = {path.name.removesuffix(".py") for path in found} - RESERVED
        self._names = set(self._beside)  # of the top-level modules that are its own, or would be
        self._opened: set[tuple[str, str]] = set()  # each file, and the module whose import opened it
        self._read: set[Path] = set()

    @property
    def imported(self) -> int:
        """How many of the user's modules it has."""
        return len(self._modules)

    def files_read(self, package: Sequence[str] = ()) -> set[Path]:
        """The files so far, and any in the folders of an installed player's `package`.

        What a library reads while it is imported, such as its settings, is left out.
        """
        opened = self._opened
        self._opened = set()
        for name, reader in opened:
            file = Path(name)
            if (is_users_file(reader) and is_input(file)) or any(map(file.is_relative_to, package)):
                self._read |= {file} if file.suffix != ".pyc" else set()
        return set(self._read)

    def activate(self) -> None:
        """Puts it in force until another is. Two bots take turns at every move, so this has to be quick."""
        if (before := _process.scope) is self:
            return
        if before is None:
            _process.begin()
        else:
            before._put_away()
        if _process.moved or before is None or before.cwd != self.cwd:
            _process.change_folder(self.cwd)
        _process.scope, sys.path = self, self._path or _process.path
        if not sys.modules.keys().isdisjoint(self._names):
            names = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
            self._hidden = {name: sys.modules.pop(name) for name in names}
        for name, module in self._modules.items():
            if module:
                sys.modules[name] = module

    def _put_away(self) -> None:
        if self._path:
            self._path = sys.path
        for name in self._modules:
            self._modules[name] = sys.modules.pop(name, None)
        while self._hidden:
            sys.modules.update([self._hidden.popitem()])

    @staticmethod
    def deactivate() -> None:
        if scope := _process.scope:
            scope._put_away()
            _process.change_folder(_process.cwd)
            _process.scope, sys.path = None, _process.path

    def __enter__(self) -> None:
        _process.lock.acquire()
        self._outer.append(_process.scope)
        self.activate()

    def __exit__(self, *_: object) -> None:
        try:
            outer.activate() if (outer := self._outer.pop()) else self.deactivate()
        finally:
            _process.lock.release()

    def find_spec(self, name: str, path: Sequence[str] | None = None) -> ModuleSpec | None:
        """Finds a module of the user's, first beside the plug-in. It gives None for a library's."""
        if (top := name.partition(".")[0]) in RESERVED or not self.folder:
            return None
        spec = PathFinder.find_spec(name, path or ([str(self.folder)] if top in self._beside else self._path))
        if spec and spec.origin is None:  # a folder without __init__.py
            spec.submodule_search_locations = list(spec.submodule_search_locations or ())
            own = [Path(folder) for folder in spec.submodule_search_locations if is_users_file(folder)]
            # A library may have a folder of the same name, as Python has `lib` on Windows.
            is_own = len(own) == len(spec.submodule_search_locations) or any(any(one.glob("*.py")) for one in own)
            return spec if is_own else None
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader) and is_users_file(spec.origin):
            spec.loader = FreshLoader(name, spec.origin)
            return spec
        return None


class _Process:
    """The scope that is in force, and what was there before any. Python asks it first for every import."""

    def __init__(self) -> None:
        self.scope: Scope | None = None
        self.cwd = ""
        self.path = sys.path
        self.lock = threading.RLock()
        self.moved = False  # whether anybody has called os.chdir; that is quicker to hear than to ask
        self.thread = 0  # that put the scope in force

    def begin(self) -> None:
        if not self.cwd:
            sys.addaudithook(self._hear)
        self.cwd = os.getcwd()
        self.path = sys.path
        self.thread = threading.get_ident()
        sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if finder is not self)]

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "os.chdir":
            self.moved = True
        elif event == "open" and (scope := self.scope) and threading.get_ident() == self.thread:
            (file, _, flags) = args
            caller = sys._getframe(1)
            # `inspect` reads the source of every caller through `tokenize`, down to the script that started us.
            is_inspected = caller.f_globals.get("__name__") == "tokenize"
            if not (isinstance(file, int) or flags & (os.O_WRONLY | os.O_CREAT) or is_inspected):
                scope._opened.add((os.path.abspath(os.fsdecode(file)), _importing_module(caller)))

    def change_folder(self, folder: str) -> None:
        """The scope that is in force keeps the folder that it has gone to."""
        now = os.getcwd()
        if self.scope:
            self.scope.cwd = now
        if folder != now:
            os.chdir(folder)
        self.moved = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if (scope := self.scope) is None or (spec := scope.find_spec(name, path)) is None:
            return None
        scope._modules[name] = None
        scope._names.add(name.partition(".")[0])
        return spec


_process = _Process()
