"""Running a plug-in file, always from its present source."""

import importlib
import itertools
import os
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from durak_sim.common.errors import DurakError, InputError, StrategyError
from durak_sim.common.folder_names import MANIFEST, SOURCES
from durak_sim.native.user_code import careful_numba
from durak_sim.players.plugins.bots import is_bot
from durak_sim.players.plugins.builtins import builtin_digest, builtin_files
from durak_sim.players.plugins.origins import users_line
from durak_sim.players.plugins.scope import FreshLoader, Scope
from durak_sim.players.plugins.strategy import Strategy

MAX_SOURCE_BYTES = 16 << 20

_serial = itertools.count()
_loaded: dict[tuple[Path, str], "Plugin"] = {}


@dataclass(eq=False)
class Plugin:
    file: Path
    files: dict[Path, bytes]  # those that it read, as they were when it was loaded
    players: dict[str, Any]  # its strategies and its bots' classes, by their names in the file
    scope: Scope
    cwd: str = ""  # in which it was loaded
    environment: dict[str, str] = field(default_factory=dict)
    imported: int = 0  # the user's modules, at the end of loading

    def is_current(self) -> bool:
        """A module that a bot has imported in play is not among the files, and so may have changed."""
        unchanged = (holds(path, content) for path, content in self.files.items())
        return self.environment == os.environ and self.imported == self.scope.imported and all(unchanged)


def holds(path: Path, content: bytes) -> bool:
    return os.path.isfile(path) and path.stat().st_size == len(content) and path.read_bytes() == content


def contents(files: set[Path]) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in sorted(files, key=Path.as_posix) if os.path.isfile(file)}


def _working_folder(file: Path) -> str:
    """A copy in a run folder runs among the other copies, as the original did among the user's files."""
    copies = (one for one in file.parents if one.parent.name == SOURCES and (one.parents[1] / MANIFEST).exists())
    return str(next(copies, os.getcwd()))


def _execute(file: Path, name: str) -> dict[str, Any]:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    cloudpickle.register_pickle_by_value(module)  # no other process could import it by this name
    exec(FreshLoader(name, str(file)).get_code(name), vars(module))
    found = {key: value for key, value in vars(module).items() if isinstance(value, Strategy) or is_bot(value)}
    return {key: value for key, value in found.items() if value.__module__ == name} or found


def _where(error: BaseException) -> str:
    return " ({}, line {})".format(*place) if (place := users_line(error)) else ""


def import_failure(what: str, error: BaseException) -> DurakError:
    if isinstance(error, DurakError) and not isinstance(error, InputError):
        return error
    cause = error.msg if isinstance(error, SyntaxError) and error.filename else str(error).strip().split("\n")[0]
    return StrategyError(f"{what} cannot be loaded{_where(error)}: {type(error).__name__}: {cause}")


def load_file(path: Path, cwd: str = "") -> Plugin:
    """The plug-in in a file. It is run again only if the environment, or a file that it depends on, has changed."""
    if not os.path.isfile(path):
        raise InputError(f"there is no strategy file {path}. Check the path, or start one with: durak-sim new NAME")
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise InputError(f"{path} is larger than the limit of 16 MiB. Keep data in a file of its own.")
    file = path.resolve()
    cwd = cwd or _working_folder(file)
    if (known := _loaded.get((file, cwd))) and known.is_current():
        return known
    scope = Scope(file.parent, cwd)
    importlib.invalidate_caches()
    try:
        with scope, careful_numba():
            players = _execute(file, f"durak_plugin_{next(_serial)}")
    except (Exception, SystemExit) as error:
        raise import_failure(str(path), error) from None
    except KeyboardInterrupt as interrupt:
        print(f"{path} was still being loaded{_where(interrupt)}.", file=sys.stderr)
        raise
    plugin = Plugin(file, contents({file, *scope.files_read()}), players, scope, cwd, dict(os.environ), scope.imported)
    _loaded[file, cwd] = plugin
    return plugin


@cache
def builtin(name: str) -> Strategy:
    found = _execute(builtin_files(name)[0], f"durak_builtin_{name}")[name]
    found.cache_name = f"{name}_{builtin_digest()}"
    return found


def builtin_name(strategy: Strategy) -> str:
    """The strategy's name if it is a built-in, and else an empty string."""
    return strategy.name if strategy.function.__module__ == f"durak_builtin_{strategy.name}" else ""
