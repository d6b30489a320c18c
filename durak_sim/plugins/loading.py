"""Running a plug-in file, always from its present source, and noting every file that it reads."""

import importlib.abc
import importlib.util
import io
import itertools
import linecache
import os
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from durak_sim.errors import DurakError, InputError, StrategyError
from durak_sim.files import digest, encoding_of
from durak_sim.native.user_code import careful_numba
from durak_sim.plugins.bots import BotClass, is_bot
from durak_sim.plugins.builtins import builtin_files
from durak_sim.plugins.origins import is_library
from durak_sim.plugins.strategy import Strategy

MAX_SOURCE_BYTES = 16 << 20
# A file of one of these names beside a plug-in does not hide the real module.
RESERVED = {*sys.stdlib_module_names, "durak_sim", "llvmlite", "numba", "numpy"}

_serial = itertools.count()
_reading = threading.local()
_loaded: dict[tuple[Path, Path], "Plugin"] = {}
_local_modules: set[str] = set()


@dataclass(eq=False)
class Plugin:
    file: Path
    files: dict[Path, bytes] = field(default_factory=dict)  # as they were when it was loaded
    strategies: dict[str, Any] = field(default_factory=dict)
    borrowed: dict[str, bytes] = field(default_factory=dict)  # the files of the built-ins that it imports
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        return digest(b"\0".join([*self.files.values(), *self.borrowed.values()]))[:16]

    def is_current(self) -> bool:
        unchanged = (path.is_file() and path.read_bytes() == content for path, content in self.files.items())
        return self.environment == os.environ and all(unchanged)


def source_text(content: bytes) -> str:
    encoding = encoding_of(content[:4])
    if encoding == "utf-8-sig":
        return importlib.util.decode_source(content)
    return io.TextIOWrapper(io.BytesIO(content), encoding).read()


class _FreshLoader(SourceFileLoader):
    """Python trusts a .pyc whose source has the same size and second, and so misses a quick edit."""

    def get_code(self, fullname: str) -> CodeType:
        text = source_text(Path(self.path).read_bytes())
        linecache.cache[self.path] = (len(text), None, text.splitlines(keepends=True), self.path)
        return compile(text, self.path, "exec", dont_inherit=True)


class _Beside(importlib.abc.MetaPathFinder):
    """Finds the modules beside a plug-in, and loads all of a user's modules afresh."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def owns(self, name: str) -> bool:
        top = name.partition(".")[0]
        here = (self.folder / f"{top}.py", self.folder / top / "__init__.py")
        return top not in RESERVED and any(map(os.path.isfile, here))

    def find_spec(self, fullname: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if fullname.partition(".")[0] in RESERVED:
            return None
        beside = [str(self.folder)]
        spec = PathFinder.find_spec(fullname, path or (beside if self.owns(fullname) else [*sys.path, *beside]))
        if spec is None:
            return None
        if spec.origin is None:  # a folder without __init__.py
            spec.submodule_search_locations = list(spec.submodule_search_locations or ())
            if not all(Path(folder).is_relative_to(self.folder) for folder in spec.submodule_search_locations):
                return None
        elif isinstance(spec.loader, SourceFileLoader) and not is_library(spec.origin):
            spec.loader = _FreshLoader(fullname, spec.origin)
        else:
            return None
        _local_modules.add(fullname)
        return spec


@cache
def _listen() -> None:
    def on_event(event: str, args: tuple[Any, ...]) -> None:
        opened = getattr(_reading, "files", None) if event == "open" else None
        if opened is not None and not isinstance(args[0], int) and not args[2] & (os.O_WRONLY | os.O_CREAT):
            opened.append(os.path.abspath(os.fsdecode(args[0])))

    sys.addaudithook(on_event)


@contextmanager
def files_read() -> Iterator[tuple[list[str], dict[str, bytes]]]:
    """Notes the files that are opened, and those of the built-ins that are imported."""
    _listen()
    outer = getattr(_reading, "files", None), getattr(_reading, "borrowed", {})
    _reading.files, _reading.borrowed = [], {}
    try:
        yield _reading.files, _reading.borrowed
    finally:
        _reading.files, _reading.borrowed = outer


@contextmanager
def _users_modules(folder: Path) -> Iterator[None]:
    """Hides modules that were imported before: they may be stale, or another plug-in's namesakes."""
    finder = _Beside(folder)
    tops = {name: name.partition(".")[0] for name in list(sys.modules)}
    owned = set(filter(finder.owns, set(tops.values())))
    hidden = {name: sys.modules.pop(name) for name, top in tops.items() if name in _local_modules or top in owned}
    search_path = list(sys.path)
    importlib.invalidate_caches()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        sys.path[:] = search_path
        sys.modules.update(hidden)


def _execute(file: Path, name: str) -> dict[str, Strategy | BotClass]:
    module = ModuleType(name)
    module.__file__ = str(file)
    sys.modules[name] = module
    cloudpickle.register_pickle_by_value(module)  # no other process could import it by this name
    exec(_FreshLoader(name, str(file)).get_code(name), vars(module))
    found = {key: value for key, value in vars(module).items() if isinstance(value, Strategy) or is_bot(value)}
    made_here = {key: value for key, value in found.items() if value.__module__ == name}
    return {
        key: value if isinstance(value, Strategy) else BotClass(value) for key, value in (made_here or found).items()
    }


def _users_line(error: BaseException) -> str:
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
    users = [(file, line) for file, line in frames if not file.startswith("<") and not is_library(file)]
    return f" ({users[-1][0]}, line {users[-1][1]})" if users else ""


def import_failure(what: str, error: BaseException) -> DurakError:
    if isinstance(error, DurakError) and not isinstance(error, InputError):
        return error
    cause = error.msg if isinstance(error, SyntaxError) and error.filename else str(error).strip().split("\n")[0]
    return StrategyError(f"{what} cannot be loaded{_users_line(error)}: {type(error).__name__}: {cause}")


def load_file(path: Path) -> Plugin:
    """The plug-in in a file. It is run again only if the environment, or a file that it read, has changed."""
    if not os.path.isfile(path):
        raise InputError(f"there is no strategy file {path}. Check the path, or start one with: durak-sim new NAME")
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise InputError(f"{path} is larger than the limit of 16 MiB. Keep data in a file of its own.")
    file = path.resolve()
    key = (file, Path.cwd())
    if key in _loaded and _loaded[key].is_current():
        return _loaded[key]
    plugin = Plugin(file)
    try:
        with careful_numba(), _users_modules(file.parent), files_read() as (opened, plugin.borrowed):
            plugin.strategies = _execute(file, f"durak_plugin_{next(_serial)}")
    except (Exception, SystemExit) as error:
        raise import_failure(str(path), error) from None
    except KeyboardInterrupt as interrupt:
        print(f"{path} was still being loaded{_users_line(interrupt)}.", file=sys.stderr)
        raise
    read = {file, *(Path(name) for name in opened if os.path.isfile(name) and not is_library(name))}
    plugin.files = {name: name.read_bytes() for name in sorted(read, key=Path.as_posix) if name.suffix != ".pyc"}
    plugin.environment = dict(os.environ)
    _loaded[key] = plugin
    return plugin


@cache
def builtin(name: str) -> Plugin:
    file = builtin_files(name)[0]
    with files_read() as (_, borrowed):
        strategies = _execute(file, f"durak_builtin_{name}")
        # Read in here, or they would count among the files of whichever plug-in happens to import it first.
        files = {path: path.read_bytes() for path in builtin_files(name)}
    return Plugin(file, files, strategies, borrowed)


def builtin_name(strategy: Strategy) -> str:
    """Its name if it is a built-in, and else nothing."""
    return strategy.name if strategy.function.__module__ == f"durak_builtin_{strategy.name}" else ""


def borrow(name: str) -> Strategy:
    """A built-in for another strategy to call. Its source counts as part of that one's."""
    plugin = builtin(name)
    files = {f"built-in/{file.name}": content for file, content in plugin.files.items()}
    getattr(_reading, "borrowed", {}).update(files | plugin.borrowed)
    return plugin.strategies[name]
