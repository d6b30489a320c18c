"""Where strategies are found: by file, or by name in ./strategies, the built-ins and installed packages."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from durak_sim.errors import InputError, unknown
from durak_sim.identity.fingerprint import NO_FINGERPRINT, Fingerprint, fingerprint_of
from durak_sim.native.user_code import careful_numba
from durak_sim.players.entrant import BUILT_IN, FILE, INSTALLED, PYTHON, Code
from durak_sim.plugins.bots import BotClass, is_bot
from durak_sim.plugins.builtins import BUILTIN_NAMES, LATER_NAMES, builtin_files
from durak_sim.plugins.loading import (
    Plugin,
    builtin,
    builtin_name,
    files_read,
    import_failure,
    load_file,
    source_text,
)
from durak_sim.plugins.origins import is_library
from durak_sim.plugins.pickling import freeze, thaw
from durak_sim.plugins.strategy import Strategy
from durak_sim.plugins.travelling import bot_from_file, bot_from_pickle

GROUP = "durak_sim.strategies"


def _stored_names(files: Collection[Path]) -> list[str]:
    """Relative to the folder that they share. On Windows, files on several drives share none."""
    if len({file.anchor for file in files}) > 1:
        return ["/".join([re.sub(r"\W", "", file.anchor), *file.parts[1:]]) for file in files]
    root = next(folder for folder in next(iter(files)).parents if all(file.is_relative_to(folder) for file in files))
    return [file.relative_to(root).as_posix() for file in files]


@lru_cache(maxsize=256)
def _code(plugin: Plugin, name: str, origin: str) -> Code:
    strategy, names = plugin.strategies[name], dict(zip(plugin.files, _stored_names(plugin.files), strict=True))
    files = {names[file]: content for file, content in plugin.files.items()}
    variable = next(name_there for name_there, other in plugin.strategies.items() if other is strategy)
    main, files = names[plugin.file], files | plugin.borrowed
    if isinstance(strategy, Strategy):
        return Code(strategy, origin, fingerprint_of(strategy), variable, main, files)
    # A bot's module may hold anything, so its files alone tell it from others.
    recipe = bot_from_file, (str(plugin.file.parents[main.count("/")]), variable, main, tuple(files.items()))
    if origin == INSTALLED:
        return Code(strategy, origin, NO_FINGERPRINT, variable, main, files, lambda: (from_name, (name, None)))
    return Code(strategy, origin, NO_FINGERPRINT, variable, main, files, lambda: recipe)


def from_file(path: Path, name: str | None = None) -> Code:
    plugin = load_file(path)
    if not plugin.strategies:
        raise InputError(
            f"{path} holds no strategy. Put @strategy above its function, or give a Bot class a method choose."
        )
    if name is None and len(plugin.strategies) > 1:
        first = next(iter(plugin.strategies))
        raise InputError(f"{path} holds several strategies: {', '.join(plugin.strategies)}. Name one: {path}:{first}")
    if name is not None and name not in plugin.strategies:
        raise unknown(f"strategy in {path}", name, plugin.strategies)
    return _code(plugin, name or next(iter(plugin.strategies)), FILE)


@lru_cache(maxsize=256)
def _from_frozen(payload: bytes, fingerprint: Fingerprint) -> Code:
    strategy = thaw(payload)
    file = f"{strategy.name}.txt"
    return Code(strategy, PYTHON, fingerprint, strategy.name, file, {file: fingerprint.text.encode()})


def from_object(strategy: Strategy) -> Code:
    """A copy of the strategy as it is now, so that a constant changed in a notebook takes effect."""
    name = builtin_name(strategy)
    return from_builtin(name) if name else _from_frozen(freeze(strategy), fingerprint_of(strategy))


def from_class(kind: type) -> Code:
    bot, fingerprint = BotClass(kind), fingerprint_of(kind)
    files = {f"{bot.name}.txt": fingerprint.text.encode()}
    recipe = cache(lambda: (bot_from_pickle, (bot.pickled(),)))
    return Code(bot, PYTHON, fingerprint, bot.name, next(iter(files)), files, recipe)


def from_builtin(name: str) -> Code:
    return _code(builtin(name), name, BUILT_IN)


@cache
def from_entry_point(point: EntryPoint) -> Code:
    try:
        with careful_numba(), files_read() as (opened, borrowed):
            found = point.load()
    except (Exception, SystemExit) as error:
        raise import_failure(f"{point.name} ({point.value})", error) from None
    found = found if isinstance(found, Strategy | type) else getattr(found, point.name, None)
    strategy = BotClass(found) if is_bot(found) else found
    if not isinstance(strategy, Strategy | BotClass):
        raise InputError(f"the entry point {point.name} = {point.value} is no @strategy or Bot. Tell its author.")
    main = Path(strategy.place[0]).resolve()
    top = point.module.partition(".")[0]
    package = [Path(folder).resolve() for folder in getattr(sys.modules[top], "__path__", ())]
    modules = [getattr(module, "__file__", None) for name, module in sys.modules.items() if name.split(".")[0] == top]
    read = {main, *(Path(file).resolve() for file in [*opened, *modules] if file and os.path.isfile(file))}
    kept = [file for file in read if file == main or any(map(file.is_relative_to, package)) or not is_library(file)]
    files = {file: file.read_bytes() for file in sorted(kept, key=Path.as_posix) if file.suffix != ".pyc"}
    return _code(Plugin(main, files, {point.name: strategy}, borrowed), point.name, INSTALLED)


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
    """Read without running the file, so that a broken strategy does not get in the others' way."""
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
    copies = {original: file.with_suffix(original.suffix) for original in builtin_files(name)}
    return all(copy.is_file() and copy.read_bytes() == original.read_bytes() for original, copy in copies.items())


# None is the built-ins. Never test for EntryPoint: the importlib_metadata backport swaps in a class of its own.
Home = Path | EntryPoint | None


def _changed_at(folder: str) -> int:
    with suppress(OSError):
        return os.stat(folder or ".").st_mtime_ns
    return 0


@lru_cache(maxsize=1)
def _installed(search_path: object) -> list[EntryPoint]:
    """Reading every package's entry points is slow, so it is done again only when one may have been installed."""
    return list(entry_points(group=GROUP))


def homes(folder: Path | None) -> dict[str, list[Home]]:
    """Every name that a spec can use, and each place that has a strategy of that name."""
    found: dict[str, list[Home]] = {name: [None] for name in BUILTIN_NAMES}
    for file in sorted((folder / "strategies").glob("*.py"), key=Path.as_posix) if folder else ():
        for name in _declared_in(file):
            if name not in BUILTIN_NAMES or not _is_copy_of_builtin(file, name):
                found.setdefault(name, []).append(file)
    for point in _installed(tuple((place, _changed_at(place)) for place in sys.path)):
        found.setdefault(point.name, []).append(point)
    return found | {name: found[name][1:] for name in LATER_NAMES if found[name][1:]}


def place_of(home: Home) -> str:
    if home is None:
        return BUILT_IN
    return home.as_posix() if isinstance(home, Path) else f"installed from {home.value}"


def from_home(name: str, home: Home) -> Code:
    if home is None:
        return from_builtin(name)
    return from_file(home, name) if isinstance(home, Path) else from_entry_point(home)


def from_name(name: str, folder: Path | None) -> Code:
    known = homes(folder)
    name = name if name in known else {known_name.lower(): known_name for known_name in known}.get(name.lower(), name)
    if name not in known:
        if folder and os.path.isfile(folder / "strategies" / f"{name}.py"):
            return from_file(folder / "strategies" / f"{name}.py")
        if folder and os.path.isfile(folder / f"{name}.py"):
            raise InputError(f"unknown strategy {name!r}. Did you mean the file {name}.py?")
        raise unknown("strategy", name, known)
    first, *others = (from_home(name, home) for home in known[name])
    if len({(code.files[code.main], code.fingerprint.hash) for code in (first, *others)}) > 1:
        places = " and ".join(map(place_of, known[name]))
        raise InputError(f"two different strategies are called {name}: {places}. Rename one, or give a file's path.")
    return first
