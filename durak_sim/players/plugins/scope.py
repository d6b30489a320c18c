"""A plug-in's own modules, search path and working folder, which are in force only while its code runs.

Python has one `sys.modules`, one `sys.path` and one working folder for the whole process. They are swapped, so that two
plug-ins can each have a `utils.py`. At most one scope is in force at a time:

- Putting a scope in force changes to its folder and its path. It then takes other modules that have its modules' names
  out of `sys.modules`, and puts its own in.
- Putting it away takes its own modules out again, and puts the others back.
- While it is in force, Python asks it first for every import. That is how it learns which modules are its own.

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
from typing import Any, NamedTuple

from durak_sim.players.plugins.origins import FOUNDATIONS, is_input, is_users_file, top_package

# A file of one of these names beside a plug-in does not hide the real module.
RESERVED = {*sys.stdlib_module_names, "durak_sim", *FOUNDATIONS}
_WRITING_FLAGS = os.O_WRONLY | os.O_CREAT  # a file that is opened with either is output


def source_text(content: bytes) -> str:
    """The text of a Python file. It may declare its encoding, unless it has a byte-order mark."""
    encoding = json.detect_encoding(content)
    if encoding == "utf-8":
        return importlib.util.decode_source(content)
    return content.decode(encoding)


class FreshLoader(SourceFileLoader):
    """Always reads the source. Python trusts a .pyc of the same size and second, and so misses a quick edit."""

    def get_code(self, fullname: str) -> CodeType:
        text = source_text(Path(self.path).read_bytes())
        # Messages quote the text that ran. An entry without a time of change is never read from the disk again.
        changed_at = None
        linecache.cache[self.path] = (len(text), changed_at, text.splitlines(keepends=True), self.path)
        return compile(text, self.path, "exec", dont_inherit=True)


class _Opening(NamedTuple):
    file: str
    opener: str  # the file of the module whose top level was running, as it is during its import


def _file_of_running_module(frame: FrameType | None) -> str:
    """The file of the innermost module whose top level has led to this frame, or an empty string."""
    while frame is not None:
        if frame.f_code.co_name == "<module>":
            return frame.f_code.co_filename
        frame = frame.f_back
    return ""


def _modules_in(folder: Path) -> set[str]:
    """The names of the modules and packages that lie in a folder, but for the reserved ones."""
    modules = list(folder.glob("*.py"))
    packages = [file.parent for file in folder.glob("*/__init__.py")]
    names = {path.name.removesuffix(".py") for path in modules + packages}
    return names - RESERVED


def _is_users_namespace(folders: Sequence[str]) -> bool:
    """Whether a package without `__init__.py`, which is made of these folders, is the user's."""
    users_folders = [Path(folder) for folder in folders if is_users_file(folder)]
    if len(users_folders) == len(folders):
        return True
    # A library may have a folder of the same name, as Python has `lib` on Windows. Then the user's must hold code.
    return any(_holds_code(folder) for folder in users_folders)


def _holds_code(folder: Path) -> bool:
    return any(folder.glob("*.py"))


class Scope:
    """A plug-in's own modules, path and working folder. Without a `folder`, it has only the last to itself.

    A `with` block puts it in force, and afterwards restores what was in force before.
    """

    def __init__(self, folder: Path | None = None, cwd: str = "") -> None:
        self.folder = folder
        self.cwd = cwd or os.getcwd()
        self._path: list[str] | None = None  # its own sys.path
        self._names_beside: set[str] = set()  # of the modules that lie in its folder
        if folder:
            self._path = [*sys.path, str(folder)]
            self._names_beside = _modules_in(folder)
        self._top_names = set(self._names_beside)  # of the top-level modules that are its own, or would be if imported
        self._modules: dict[str, ModuleType | None] = {}  # its own, as they were when it was last put away
        self._hidden: dict[str, ModuleType] = {}  # other modules of those names, while it is in force
        self._outer_scopes: list[Scope | None] = []  # for each open `with` block, what was in force before it
        self._openings: set[_Opening] = set()  # those that `files_read` has not yet looked at
        self._read: set[Path] = set()

    @property
    def imported(self) -> int:
        """How many of the user's modules it has."""
        return len(self._modules)

    def files_read(self, package_folders: Sequence[str] = ()) -> set[Path]:
        """The user's files that it has read so far, and any that it has read in the folders of an installed player.

        What a library reads while it is imported, such as its settings, is left out.
        """
        # The set is replaced first, since judging the files may open others.
        openings = self._openings
        self._openings = set()
        for opening in openings:
            file = Path(opening.file)
            is_users_input = is_users_file(opening.opener) and is_input(file)
            is_in_the_package = any(file.is_relative_to(folder) for folder in package_folders)
            if (is_users_input or is_in_the_package) and file.suffix != ".pyc":
                self._read.add(file)
        return set(self._read)

    def activate(self) -> None:
        """Puts it in force until another is. Two bots take turns at every move, so this has to be quick."""
        previous = _process.scope
        if previous is self:
            return
        if previous is None:
            _process.begin()
        else:
            previous._put_away()

        # The folder is changed while the previous scope is still the process's, so that it keeps where it has gone.
        if _process.has_moved or previous is None or previous.cwd != self.cwd:
            _process.change_folder(self.cwd)
        _process.scope = self
        sys.path = self._path if self._path else _process.path

        if not sys.modules.keys().isdisjoint(self._top_names):
            self._hide_other_modules()
        for name, module in self._modules.items():
            if module:
                sys.modules[name] = module

    def _hide_other_modules(self) -> None:
        """Takes the modules that have the names of its own out of `sys.modules`, with their submodules."""
        # This may run at every move, for thousands of modules, so it does without a call of `top_package`.
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self._top_names]
        self._hidden = {name: sys.modules.pop(name) for name in names}

    def _put_away(self) -> None:
        """Takes its own modules out of `sys.modules`, and then puts back those that it had hidden."""
        if self._path:
            self._path = sys.path  # its code may have assigned another list
        for name in self._modules:
            self._modules[name] = sys.modules.pop(name, None)
        while self._hidden:
            name, module = self._hidden.popitem()
            sys.modules[name] = module

    @staticmethod
    def deactivate() -> None:
        """Puts away whichever scope is in force, and restores the process's own folder and path."""
        scope = _process.scope
        if scope is None:
            return
        scope._put_away()
        _process.change_folder(_process.cwd)
        _process.scope = None
        sys.path = _process.path

    def __enter__(self) -> None:
        _process.lock.acquire()
        self._outer_scopes.append(_process.scope)
        self.activate()

    def __exit__(self, *_: object) -> None:
        try:
            outer_scope = self._outer_scopes.pop()
            if outer_scope is None:
                self.deactivate()
            else:
                outer_scope.activate()
        finally:
            _process.lock.release()

    def _search_path_for(self, name: str) -> list[str] | None:
        """A module that lies beside the plug-in counts before any other of its name."""
        if top_package(name) in self._names_beside:
            return [str(self.folder)]
        return self._path

    def find_spec(self, name: str, path: Sequence[str] | None = None) -> ModuleSpec | None:
        """Finds a module of the user's, and gives None for a library's. A submodule has its package's `path`."""
        if top_package(name) in RESERVED or not self.folder:
            return None
        if not path:
            path = self._search_path_for(name)
        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return None

        if spec.origin is None:  # a folder without __init__.py
            # Python would work these folders out again whenever sys.path changes. A plain list stays as it is.
            folders = list(spec.submodule_search_locations or ())
            spec.submodule_search_locations = folders
            return spec if _is_users_namespace(folders) else None

        if isinstance(spec.loader, SourceFileLoader) and is_users_file(spec.origin):
            spec.loader = FreshLoader(name, spec.origin)
            return spec
        return None

    def note_import(self, name: str) -> None:
        """Counts a module that is about to be imported as its own. It gets the module itself when it is put away."""
        self._modules[name] = None
        self._top_names.add(top_package(name))

    def note_opening(self, file: Any, flags: int, caller: FrameType) -> None:
        """Keeps the name of a file that is opened for reading. Whether it counts is left to `files_read`."""
        is_descriptor = isinstance(file, int)
        # `inspect` reads the source of every caller through `tokenize`, down to the script that started us.
        is_inspected = caller.f_globals.get("__name__") == "tokenize"
        if is_descriptor or flags & _WRITING_FLAGS or is_inspected:
            return
        path = os.path.abspath(os.fsdecode(file))
        self._openings.add(_Opening(path, _file_of_running_module(caller)))


class _Process:
    """The scope that is in force, and the folder and path that were there before any.

    It is also the finder that Python asks first for every import, and the hook that hears of every opened file.
    """

    def __init__(self) -> None:
        self.scope: Scope | None = None
        self.cwd = ""  # empty until a scope is first put in force
        self.path = sys.path
        self.lock = threading.RLock()  # held throughout a scope's `with` block
        self.has_moved = False  # whether anybody has called os.chdir; that is quicker to hear than to ask
        self.thread = 0  # that put the scope in force

    def begin(self) -> None:
        """Prepares for a scope where none is in force: keeps what is to be restored, and becomes the first finder."""
        is_first_time = not self.cwd
        if is_first_time:  # an audit hook can never be removed
            sys.addaudithook(self._hear)
        self.cwd = os.getcwd()
        self.path = sys.path
        self.thread = threading.get_ident()
        other_finders = [finder for finder in sys.meta_path if finder is not self]
        sys.meta_path[:] = [self, *other_finders]

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The audit hook. Python calls it in the thread of the event, straight from the code that caused it."""
        if event == "os.chdir":
            self.has_moved = True
        elif event == "open":
            scope = self.scope
            if scope is not None and threading.get_ident() == self.thread:
                file, _mode, flags = arguments
                scope.note_opening(file, flags, caller=sys._getframe(1))

    def change_folder(self, folder: str) -> None:
        """Goes to a folder. The scope that is in force first keeps the one that its code has gone to."""
        current_folder = os.getcwd()
        if self.scope:
            self.scope.cwd = current_folder
        if folder != current_folder:
            os.chdir(folder)
        self.has_moved = False  # this comes last, since the hook hears our own chdir too

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        """Has the scope that is in force look for a module. With None, Python goes on to its usual finders."""
        scope = self.scope
        if scope is None:
            return None
        spec = scope.find_spec(name, path)
        if spec is not None:
            scope.note_import(name)
        return spec


_process = _Process()
