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
from durak_sim.players.plugins.builtins import builtin_digest, builtin_source
from durak_sim.players.plugins.origins import users_line
from durak_sim.players.plugins.scope import FreshLoader, Scope
from durak_sim.players.plugins.strategy import Strategy

MAX_SOURCE_BYTES = 16 << 20  # the 16 MiB that the error message names

_serial = itertools.count()  # gives each run of a file a module name of its own
_loaded: dict[tuple[Path, str], "Plugin"] = {}  # by file and working folder


@dataclass(eq=False)
class Plugin:
    """A user's file that has been run, with all that could make another run of it differ."""

    file: Path
    files: dict[Path, bytes]  # those that it read, as they were when it was loaded
    players: dict[str, Any]  # its strategies and its bots' classes, by their names in the file
    scope: Scope
    cwd: str = ""  # in which it was loaded
    environment: dict[str, str] = field(default_factory=dict)
    imported: int = 0  # how many of the user's modules it had at the end of loading

    def is_current(self) -> bool:
        """Whether nothing that it depends on can have changed since it was loaded."""
        if self.environment != os.environ:
            return False
        # A module that a bot has imported in play is not among the files, and so may have changed.
        if self.imported != self.scope.imported:
            return False
        return all(holds(path, content) for path, content in self.files.items())


def holds(path: Path, content: bytes) -> bool:
    """Whether there is a file with just this content."""
    if not os.path.isfile(path) or path.stat().st_size != len(content):
        return False
    return path.read_bytes() == content


def contents(files: set[Path]) -> dict[Path, bytes]:
    """The content of each of the files that exists, in the same order on every system."""
    in_order = sorted(files, key=Path.as_posix)
    return {file: file.read_bytes() for file in in_order if os.path.isfile(file)}


def is_player(value: object) -> bool:
    return isinstance(value, Strategy) or is_bot(value)


def _working_folder(file: Path) -> str:
    """The folder in which a plug-in runs, which is usually ours.

    A copy in a run folder runs among the other copies, as the original did among the user's files.
    """
    for folder in file.parents:
        sources = folder.parent
        if sources.name == SOURCES and (sources.parent / MANIFEST).exists():
            return str(folder)
    return os.getcwd()


def _run_as_module(file: Path, module_name: str) -> ModuleType:
    module = ModuleType(module_name)
    sys.modules[module_name] = module
    module.__file__ = str(file)
    cloudpickle.register_pickle_by_value(module)  # no other process could import it by this name
    code = FreshLoader(module_name, str(file)).get_code(module_name)
    exec(code, vars(module))
    return module


def _run_for_players(file: Path, module_name: str) -> dict[str, Any]:
    """Runs a file. Its players are those that it defines, or if there are none, those that it imports."""
    module = _run_as_module(file, module_name)
    players = {name: value for name, value in vars(module).items() if is_player(value)}
    defined_here = {name: player for name, player in players.items() if player.__module__ == module_name}
    return defined_here if defined_here else players


def _where(error: BaseException) -> str:
    """The user's file and line in brackets, for a message. It is empty if the error came from none of theirs."""
    place = users_line(error)
    if place is None:
        return ""
    file, line_number = place
    return f" ({file}, line {line_number})"


def import_failure(what: str, error: BaseException) -> DurakError:
    """The error to raise for one that a user's code raised while it was loaded."""
    if isinstance(error, DurakError) and not isinstance(error, InputError):
        return error
    if isinstance(error, SyntaxError) and error.filename:
        cause = error.msg  # without the file and the line, which the message has already
    else:
        cause, _, _ = str(error).strip().partition("\n")
    return StrategyError(f"{what} cannot be loaded{_where(error)}: {type(error).__name__}: {cause}")


def _check_source_file(path: Path) -> None:
    if not os.path.isfile(path):
        raise InputError(f"there is no strategy file {path}. Check the path, or start one with: durak-sim new NAME")
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise InputError(f"{path} is larger than the limit of 16 MiB. Keep data in a file of its own.")


def _load_afresh(file: Path, cwd: str, as_typed: Path) -> Plugin:
    """Runs a file in a new scope. Messages name it `as_typed`."""
    scope = Scope(file.parent, cwd)
    importlib.invalidate_caches()  # Python may not yet have noticed a new file
    try:
        with scope, careful_numba():
            players = _run_for_players(file, f"durak_plugin_{next(_serial)}")
    except (Exception, SystemExit) as error:
        raise import_failure(str(as_typed), error) from None
    except KeyboardInterrupt as interrupt:
        print(f"{as_typed} was still being loaded{_where(interrupt)}.", file=sys.stderr)
        raise
    files = contents({file, *scope.files_read()})
    return Plugin(file, files, players, scope, cwd, environment=dict(os.environ), imported=scope.imported)


def load_file(path: Path, cwd: str = "") -> Plugin:
    """The plug-in in a file. It is run again only if the environment, or a file that it depends on, has changed."""
    _check_source_file(path)
    file = path.resolve()
    if not cwd:
        cwd = _working_folder(file)
    plugin = _loaded.get((file, cwd))
    if plugin is None or not plugin.is_current():
        plugin = _load_afresh(file, cwd, as_typed=path)
        _loaded[file, cwd] = plugin
    return plugin


def _module_of_builtin(name: str) -> str:
    return f"durak_builtin_{name}"


@cache
def builtin(name: str) -> Strategy:
    """Loads a built-in strategy. Its machine code is cached under a hash of all the built-ins."""
    players = _run_for_players(builtin_source(name), _module_of_builtin(name))
    strategy = players[name]
    strategy.cache_name = f"{name}_{builtin_digest()}"
    return strategy


def builtin_name(strategy: Strategy) -> str:
    """The strategy's name if it is a built-in, and else an empty string."""
    if strategy.function.__module__ == _module_of_builtin(strategy.name):
        return strategy.name
    return ""
