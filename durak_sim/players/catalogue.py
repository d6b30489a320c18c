"""Where strategies are found: by file, or by name in ./strategies, the built-ins and installed packages."""

import ast
import inspect
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, cast

from durak_sim.common.errors import InputError, unknown
from durak_sim.native.user_code import careful_numba
from durak_sim.players.bot import BotPlayer, Loaded
from durak_sim.players.compiled import CompiledPlayer
from durak_sim.players.identity.cache_key import cache_key
from durak_sim.players.identity.fingerprint import fingerprint_of, source_of
from durak_sim.players.identity.source import BUILT_IN, FILE, INSTALLED, PYTHON, Source, name_from
from durak_sim.players.player import Player
from durak_sim.players.plugins.bots import is_bot
from durak_sim.players.plugins.builtins import BUILTIN_NAMES, builtin_files
from durak_sim.players.plugins.loading import Plugin, builtin, builtin_name, contents, import_failure, load_file
from durak_sim.players.plugins.pickling import pickled_strategy, unpickled_strategy
from durak_sim.players.plugins.scope import Scope, source_text
from durak_sim.players.plugins.strategy import Strategy

GROUP = "durak_sim.strategies"


@lru_cache(maxsize=256)
def _player(plugin: Plugin, name: str, origin: str) -> Player:
    code = plugin.players[name]
    folder = plugin.file.parent
    files = {name_from(folder, file): content for file, content in plugin.files.items()}
    variable = next(there for there, other in plugin.players.items() if other is code)
    player: Player
    if isinstance(code, Strategy):
        # The key notices a constant that came from no file, such as one from the environment.
        source = Source.of(origin, files, plugin.file.name, variable, cache_key(code)[:16])
        player = CompiledPlayer(code, source, plugin.scope)
    else:  # a bot's module may hold anything, so its files alone tell it from others
        source = Source.of(origin, files, plugin.file.name, variable)
        player = BotPlayer((code, plugin.scope), source, partial(_by_name, name), plugin.cwd)
    player.folder = str(folder)
    player.files = files
    player.shares_its_file = len(plugin.players) > 1
    return player


def _by_name(name: str) -> Loaded:
    return cast(BotPlayer, from_name(name, None)).loaded


def from_file(path: Path, name: str | None = None, cwd: str = "") -> Player:
    plugin = load_file(path, cwd)
    if not plugin.players:
        raise InputError(
            f"{path} holds no strategy. Put @strategy above its function, or give a Bot class a method choose."
        )
    if name is None and len(plugin.players) > 1:
        first = next(iter(plugin.players))
        raise InputError(f"{path} holds several strategies: {', '.join(plugin.players)}. Name one: {path}:{first}")
    if name is not None and name not in plugin.players:
        raise unknown(f"strategy in {path}", name, plugin.players)
    return _player(plugin, name or next(iter(plugin.players)), FILE)


def _from_python(code: Any, fingerprint: str, pieces: tuple[str, ...]) -> Player:
    """A player from Python has no file, so its source as text stands for one."""
    main = f"{code.__name__}.txt"
    files = {main: "\n".join(pieces).encode()}
    source = Source.of(PYTHON, files, main, code.__name__, fingerprint)
    player = CompiledPlayer(code, source) if isinstance(code, Strategy) else BotPlayer((code, Scope()), source)
    player.folder = os.getcwd()
    player.files = files
    player.pieces = pieces
    return player


@lru_cache(maxsize=256)
def _from_pickle(pickled: bytes, fingerprint: str, pieces: tuple[str, ...]) -> Player:
    return _from_python(unpickled_strategy(pickled), fingerprint, pieces)


def from_object(code: Strategy | type) -> Player:
    """A strategy is copied as it is now, so that a constant which is changed in a notebook takes effect."""
    if not isinstance(code, Strategy):
        return _from_python(code, fingerprint_of(code), source_of(code))
    name = builtin_name(code)
    return from_builtin(name) if name else _from_pickle(pickled_strategy(code), fingerprint_of(code), source_of(code))


@cache
def from_builtin(name: str) -> Player:
    if name not in BUILTIN_NAMES:
        raise unknown("built-in strategy", name, BUILTIN_NAMES)
    return CompiledPlayer(builtin(name), Source(BUILT_IN, variable=name))


@cache
def _installed_plugin(point: EntryPoint) -> Plugin:
    try:
        with (loading := Scope()), careful_numba():
            found = point.load()
    except (Exception, SystemExit) as error:
        raise import_failure(f"{point.name} ({point.value})", error) from None
    found = found if isinstance(found, Strategy | type) else getattr(found, point.name, None)
    if found is None or not (isinstance(found, Strategy) or is_bot(found)):
        raise InputError(f"the entry point {point.name} = {point.value} is no @strategy or Bot. Tell its author.")
    main = Path(inspect.getfile(inspect.unwrap(getattr(found, "choose", found)))).resolve()
    top = point.module.partition(".")[0]
    modules = [getattr(module, "__file__", None) for name, module in sys.modules.items() if name.split(".")[0] == top]
    read = loading.files_read(getattr(sys.modules[top], "__path__", ()))
    files = {Path(file).resolve() for file in (main, *read, *modules) if file}
    return Plugin(main, contents(files), {point.name: found}, Scope())


def _players_in(module: ast.Module) -> Iterator[str]:
    def last_names(nodes: list[ast.expr]) -> set[str]:
        return {ast.unparse(node).rpartition(".")[2] for node in nodes}

    bots = {"Bot", "BatchBot"}
    for node in module.body:
        if isinstance(node, ast.FunctionDef) and "strategy" in last_names(node.decorator_list):
            yield node.name
        elif isinstance(node, ast.ClassDef) and last_names(node.bases) & bots:
            bots.add(node.name)
            if last_names(node.bases) - {"Bot", "BatchBot"} or "choose" in (
                getattr(one, "name", "") for one in node.body
            ):
                yield node.name


def _declared_in(file: Path) -> list[str]:
    """The players of a file, read without running it, so that a broken one does not get in the others' way."""
    try:
        text = source_text(file.read_bytes())
    except (OSError, SyntaxError, UnicodeError):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_players_in(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Naming one of these then gives the file's own error, and not "unknown strategy".
        return re.findall(r"(?:strategy\b.*\n(?:[@#].*\n)*def|\bclass(?= \w+\(.*Bot\b)) (\w+)", text)


def _is_copy_of_builtin(file: Path, name: str) -> bool:
    copies = {original: file.with_name(original.name) for original in builtin_files(name)}
    return file in copies.values() and all(
        copy.is_file() and copy.read_bytes() == original.read_bytes() for original, copy in copies.items()
    )


# None is the built-ins. Never test for EntryPoint: the importlib_metadata backport swaps in a class of its own.
Home = Path | EntryPoint | None


def _changed_at(folder: str) -> int:
    with suppress(OSError):
        return os.stat(folder or ".").st_mtime_ns
    return 0


@lru_cache(maxsize=1)
def _installed(search_path: object) -> list[EntryPoint]:
    """The installed players. Reading entry points is slow, so it is done again only if one may be new."""
    return list(entry_points(group=GROUP))


def homes(folder: Path | None) -> dict[str, list[Home]]:
    """Every name that a spec can use, and each place that has a strategy of that name. The user's own come first."""
    found: dict[str, list[Home]] = {name: [None] for name in BUILTIN_NAMES}
    for file in sorted((folder / "strategies").glob("*.py"), key=Path.as_posix) if folder else ():
        for name in _declared_in(file):
            if name not in BUILTIN_NAMES or not _is_copy_of_builtin(file, name):
                found.setdefault(name, []).append(file)
    for point in _installed(tuple((place, _changed_at(place)) for place in sys.path)):
        found.setdefault(point.name, []).append(point)
    return found | {name: found[name][1:] for name in BUILTIN_NAMES if found[name][1:]}


def means_the_builtin(name: str, folder: Path = Path()) -> bool:
    return homes(folder).get(name) == [None]


def place_of(home: Home) -> str:
    if home is None:
        return BUILT_IN
    return home.as_posix() if isinstance(home, Path) else f"installed from {home.value}"


def from_home(name: str, home: Home) -> Player:
    if home is None:
        return from_builtin(name)
    return from_file(home, name) if isinstance(home, Path) else _player(_installed_plugin(home), name, INSTALLED)


def from_name(name: str, folder: Path | None) -> Player:
    known = homes(folder)
    name = name if name in known else {known_name.lower(): known_name for known_name in known}.get(name.lower(), name)
    if name not in known:
        if folder and os.path.isfile(folder / "strategies" / f"{name}.py"):
            return from_file(folder / "strategies" / f"{name}.py")
        for file in (f"{name}.py", f"{name}.playbook", f"strategies/{name}.playbook") if folder else ():
            if folder and os.path.isfile(folder / file):
                raise InputError(f"unknown strategy {name!r}. Did you mean the file {file}?")
        raise unknown("strategy", name, known)
    first, *others = (from_home(name, home) for home in known[name])
    if len({(one.files.get(one.source.main), one.source.fingerprint) for one in (first, *others)}) > 1:
        places = " and ".join(map(place_of, known[name]))
        raise InputError(f"two different strategies are called {name}: {places}. Rename one, or give a file's path.")
    return first
