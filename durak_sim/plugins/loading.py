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

from durak_sim.errors import DurakError, InputError, StrategyError
from durak_sim.files import digest
from durak_sim.native.user_code import careful_numba
from durak_sim.plugins.bots import is_bot
from durak_sim.plugins.builtins import builtin_files
from durak_sim.plugins.dependencies import late_files, note_built_in, noting_reads
from durak_sim.plugins.origins import is_users_file, users_line
from durak_sim.plugins.scope import FreshLoader, Scope
from durak_sim.plugins.strategy import Strategy

MAX_SOURCE_BYTES = 16 << 20

_serial = itertools.count()
_loaded: dict[tuple[Path, str], "Plugin"] = {}


@dataclass(eq=False)
class Plugin:
    file: Path
    files: dict[Path, bytes]  # those that it read, as they were when it was loaded
    players: dict[str, Any]  # its strategies and its bots' classes, by their names in the file
    built_in: dict[str, bytes]  # the files of the built-ins that it imports
    late: dict[Path, bytes] = field(default_factory=dict)  # further files, which its bots may read as they play
    scope: Scope | None = None
    cwd: str = ""  # in which it was loaded
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        return digest(b"\0".join([*self.files.values(), *self.built_in.values()]))[:16]

    def is_current(self) -> bool:
        unchanged = (holds(path, content) for path, content in (self.files | self.late).items())
        return self.environment == os.environ and all(unchanged)


def holds(path: Path, content: bytes) -> bool:
    return os.path.isfile(path) and path.stat().st_size == len(content) and path.read_bytes() == content


def contents(files: set[Path]) -> dict[Path, bytes]:
    existing = (file for file in sorted(files, key=Path.as_posix) if os.path.isfile(file) and file.suffix != ".pyc")
    return {file: file.read_bytes() for file in existing}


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
    file, cwd = path.resolve(), cwd or os.getcwd()
    if (known := _loaded.get((file, cwd))) and known.is_current():
        return known
    scope = Scope(file.parent, cwd)
    importlib.invalidate_caches()
    try:
        with scope, careful_numba(), noting_reads() as reads:
            players = _execute(file, f"durak_plugin_{next(_serial)}")
    except (Exception, SystemExit) as error:
        raise import_failure(str(path), error) from None
    except KeyboardInterrupt as interrupt:
        print(f"{path} was still being loaded{_where(interrupt)}.", file=sys.stderr)
        raise
    # What a library reads while it is imported, such as its settings, is no part of the plug-in.
    read = {file, *(opened for opened, reader in reads.opened if is_users_file(opened) and is_users_file(reader))}
    plugin = Plugin(file, contents(read), players, reads.built_in, scope=scope, cwd=cwd, environment=dict(os.environ))
    if any(map(is_bot, players.values())):
        plugin.late = contents(late_files([one for one in plugin.files if one.suffix == ".py"], scope) - read)
    _loaded[file, cwd] = plugin
    return plugin


@cache
def builtin(name: str) -> Plugin:
    file = builtin_files(name)[0]
    with noting_reads() as reads:
        players = _execute(file, f"durak_builtin_{name}")
        # Read in here, or they would count among the files of whichever plug-in happens to import it first.
        files = {path: path.read_bytes() for path in builtin_files(name)}
    plugin = Plugin(file, files, players, reads.built_in)
    players[name].cache_name = f"{name}_{plugin.digest}"
    return plugin


def builtin_name(strategy: Strategy) -> str:
    """The strategy's name if it is a built-in, and else an empty string."""
    return strategy.name if strategy.function.__module__ == f"durak_builtin_{strategy.name}" else ""


def import_builtin(name: str) -> Strategy:
    """A built-in for another strategy to call. Its source counts as part of that one's."""
    plugin = builtin(name)
    note_built_in({f"built-in/{file.name}": content for file, content in plugin.files.items()} | plugin.built_in)
    return plugin.players[name]
