"""Players that installed packages offer through entry points."""

import inspect
import os
import sys
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from durak_sim.common.errors import InputError
from durak_sim.native.user_code import careful_numba
from durak_sim.players.plugins.loading import Plugin, contents, import_failure, is_player
from durak_sim.players.plugins.origins import top_package
from durak_sim.players.plugins.scope import Scope
from durak_sim.players.plugins.strategy import Strategy

GROUP = "durak_sim.strategies"


def _changed_at(search_folder: str) -> int:
    try:
        return os.stat(search_folder or ".").st_mtime_ns  # in sys.path, "" is the working folder
    except OSError:
        return 0


@lru_cache(maxsize=1)
def _entry_points(state_of_search_path: object) -> list[EntryPoint]:
    """The argument serves only as the key of the cache."""
    return list(entry_points(group=GROUP))


def installed_players() -> list[EntryPoint]:
    """Their entry points. Reading these is slow, so it is done again only if a folder of sys.path has changed."""
    state_of_search_path = tuple((folder, _changed_at(folder)) for folder in sys.path)
    return _entry_points(state_of_search_path)


def _player_in(target: Any, entry_point: EntryPoint) -> Any:
    """An entry point names a player, or else something such as a module that has one under the entry point's name."""
    player = target
    if not isinstance(target, Strategy | type):
        player = getattr(target, entry_point.name, None)
    if not is_player(player):
        raise InputError(
            f"the entry point {entry_point.name} = {entry_point.value} is no @strategy or Bot. Tell its author."
        )
    return player


def _file_that_defines(player: Any) -> Path:
    """The file of a strategy's function, or of a bot's `choose`."""
    function = getattr(player, "choose", player)
    undecorated = inspect.unwrap(function)
    return Path(inspect.getfile(undecorated)).resolve()


def _files_of_package(package: str, loading: Scope) -> set[Path]:
    """The files of a package's imported modules, and those that it read while it was loaded in this scope."""
    modules = [module for name, module in sys.modules.items() if top_package(name) == package]
    module_files = [getattr(module, "__file__", None) for module in modules]
    package_folders = getattr(sys.modules[package], "__path__", ())
    files_read = loading.files_read(package_folders)
    return {Path(file).resolve() for file in (*files_read, *module_files) if file}


@cache
def installed_plugin(entry_point: EntryPoint) -> Plugin:
    """Imports an installed player."""
    try:
        loading = Scope()
        with loading, careful_numba():
            target = entry_point.load()
    except (Exception, SystemExit) as error:
        raise import_failure(f"{entry_point.name} ({entry_point.value})", error) from None
    player = _player_in(target, entry_point)
    main = _file_that_defines(player)
    files = {main} | _files_of_package(top_package(entry_point.module), loading)
    return Plugin(main, contents(files), {entry_point.name: player}, Scope())
