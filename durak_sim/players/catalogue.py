"""Where strategies are found: by file, or by name in ./strategies, the built-ins and installed packages."""

import os
from collections.abc import Collection
from functools import cache, lru_cache, partial
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any, cast

from durak_sim.common.errors import InputError, unknown
from durak_sim.players.bot import BotPlayer
from durak_sim.players.bot_loading import LoadedBot
from durak_sim.players.compiled import CompiledPlayer
from durak_sim.players.copies import MOST_CACHED_PLAYERS
from durak_sim.players.identity.fingerprint import fingerprint_of, lasting_fingerprint, source_of
from durak_sim.players.identity.source import BUILT_IN, FILE, INSTALLED, PYTHON, Source, name_from
from durak_sim.players.player import Player
from durak_sim.players.plugins.builtins import BUILTIN_NAMES, builtin_files
from durak_sim.players.plugins.declarations import declared_in
from durak_sim.players.plugins.installed import installed_players, installed_plugin
from durak_sim.players.plugins.loading import Plugin, builtin, builtin_name, load_file
from durak_sim.players.plugins.pickling import pickled_strategy, unpickled_strategy
from durak_sim.players.plugins.scope import Scope
from durak_sim.players.plugins.strategy import Strategy

# A place that has a strategy: a file, an installed package, or None for the built-ins.
# Never test for EntryPoint: the importlib_metadata backport swaps in a class of its own.
Home = Path | EntryPoint | None


@lru_cache(maxsize=MOST_CACHED_PLAYERS)
def _from_plugin(plugin: Plugin, name: str, origin: str) -> Player:
    """The player that has this name in a plug-in."""
    code = plugin.players[name]
    folder = plugin.file.parent
    files = {name_from(folder, file): content for file, content in plugin.files.items()}
    all_its_names = [other_name for other_name, other in plugin.players.items() if other is code]
    variable = all_its_names[0]

    player: Player
    if isinstance(code, Strategy):
        # The fingerprint notices a constant that came from no file, such as one from the environment.
        source = Source.of(origin, files, plugin.file.name, variable, lasting_fingerprint(code))
        player = CompiledPlayer(code, source, plugin.scope)
    else:
        # A bot's module may hold anything, so its files alone tell it from others.
        source = Source.of(origin, files, plugin.file.name, variable)
        load = partial(_load_installed_bot, name)  # unlike a closure, this can be pickled
        player = BotPlayer(LoadedBot(code, plugin.scope), source, load, plugin.cwd)
    player.folder = str(folder)
    player.files = files
    player.shares_its_file = len(plugin.players) > 1
    return player


def _load_installed_bot(name: str) -> LoadedBot:
    """Finds an installed bot again in another process."""
    player = cast(BotPlayer, from_name(name, None))
    return player.loaded


def from_file(path: Path, name: str | None = None, cwd: str = "") -> Player:
    """The player of this name in a Python file. A file with only one needs no name."""
    plugin = load_file(path, cwd)
    names = list(plugin.players)
    if not names:
        raise InputError(
            f"{path} holds no strategy. Put @strategy above its function, or give a Bot class a method choose."
        )
    if name is None:
        name = names[0]
        if len(names) > 1:
            raise InputError(f"{path} holds several strategies: {', '.join(names)}. Name one: {path}:{name}")
    if name not in names:
        raise unknown(f"strategy in {path}", name, names)
    return _from_plugin(plugin, name, FILE)


def _from_python(code: Any, fingerprint: str, pieces: tuple[str, ...]) -> Player:
    """A player from Python has no file, so its source as text stands for one."""
    main = f"{code.__name__}.txt"
    files = {main: "\n".join(pieces).encode()}
    source = Source.of(PYTHON, files, main, code.__name__, fingerprint)
    player: Player
    if isinstance(code, Strategy):
        player = CompiledPlayer(code, source)
    else:
        loaded = LoadedBot(code, Scope())
        player = BotPlayer(loaded, source)
    player.folder = os.getcwd()
    player.files = files
    player.pieces = pieces
    return player


@lru_cache(maxsize=MOST_CACHED_PLAYERS)
def _from_pickle(pickled: bytes, fingerprint: str, pieces: tuple[str, ...]) -> Player:
    return _from_python(unpickled_strategy(pickled), fingerprint, pieces)


def from_object(code: Strategy | type) -> Player:
    """The player for a strategy or a bot's class that is given in Python."""
    if not isinstance(code, Strategy):
        return _from_python(code, fingerprint_of(code), source_of(code))
    if name := builtin_name(code):
        return from_builtin(name)
    # A strategy is copied as it is now, so that a constant which is changed in a notebook takes effect.
    return _from_pickle(pickled_strategy(code), fingerprint_of(code), source_of(code))


@cache
def from_builtin(name: str) -> Player:
    if name not in BUILTIN_NAMES:
        raise unknown("built-in strategy", name, BUILTIN_NAMES)
    return CompiledPlayer(builtin(name), Source(BUILT_IN, variable=name))


def _is_copy_of_builtin(file: Path, name: str) -> bool:
    """Whether a file is that of the built-in of this name, unchanged and with all its data beside it."""
    if name not in BUILTIN_NAMES:
        return False
    copies = {original: file.with_name(original.name) for original in builtin_files(name)}
    if file not in copies.values():
        return False
    for original, copy in copies.items():
        if not copy.is_file() or copy.read_bytes() != original.read_bytes():
            return False
    return True


def _strategy_files(folder: Path | None) -> list[Path]:
    if folder is None:
        return []
    files = (folder / "strategies").glob("*.py")
    return sorted(files, key=Path.as_posix)


def homes(folder: Path | None) -> dict[str, list[Home]]:
    """Every name that a spec can use, and each place that has a strategy of that name.

    The user's own files come before installed packages. A built-in counts only if neither has its name.
    """
    homes_by_name: dict[str, list[Home]] = {name: [] for name in BUILTIN_NAMES}
    for file in _strategy_files(folder):
        for name in declared_in(file):
            if not _is_copy_of_builtin(file, name):
                homes_by_name.setdefault(name, []).append(file)
    for entry_point in installed_players():
        homes_by_name.setdefault(entry_point.name, []).append(entry_point)
    for name in BUILTIN_NAMES:
        if not homes_by_name[name]:
            homes_by_name[name] = [None]
    return homes_by_name


def means_the_builtin(name: str, folder: Path = Path()) -> bool:
    """Whether this is the name of a built-in that no other strategy has taken."""
    return homes(folder).get(name) == [None]


def place_of(home: Home) -> str:
    """A home, as it is named to the user."""
    if home is None:
        return BUILT_IN
    if isinstance(home, Path):
        return home.as_posix()
    return f"installed from {home.value}"


def from_home(name: str, home: Home) -> Player:
    if home is None:
        return from_builtin(name)
    if isinstance(home, Path):
        return from_file(home, name)
    return _from_plugin(installed_plugin(home), name, INSTALLED)


def _as_known(name: str, known: Collection[str]) -> str:
    """The known name that differs from this one in case at most. An unknown name is returned as it is."""
    if name in known:
        return name
    by_lower_case = {known_name.lower(): known_name for known_name in known}
    return by_lower_case.get(name.lower(), name)


def _from_name_of_file(name: str, folder: Path | None, known: Collection[str]) -> Player:
    """A name that no strategy has may still be that of a file in ./strategies."""
    if folder is not None:
        file = folder / "strategies" / f"{name}.py"
        if os.path.isfile(file):
            return from_file(file)
        for likely_file in (f"{name}.py", f"{name}.playbook", f"strategies/{name}.playbook"):
            if os.path.isfile(folder / likely_file):
                raise InputError(f"unknown strategy {name!r}. Did you mean the file {likely_file}?")
    raise unknown("strategy", name, known)


def _are_the_same_code(players: list[Player]) -> bool:
    versions = set()
    for player in players:
        main_content = player.files.get(player.source.main)
        versions.add((main_content, player.source.fingerprint))
    return len(versions) == 1


def from_name(name: str, folder: Path | None) -> Player:
    """The player that a name stands for. If several places have that name, they must have the same code."""
    homes_by_name = homes(folder)
    name = _as_known(name, homes_by_name)
    if name not in homes_by_name:
        return _from_name_of_file(name, folder, homes_by_name)
    its_homes = homes_by_name[name]
    players = [from_home(name, home) for home in its_homes]
    if not _are_the_same_code(players):
        places = " and ".join(place_of(home) for home in its_homes)
        raise InputError(f"two different strategies are called {name}: {places}. Rename one, or give a file's path.")
    return players[0]
