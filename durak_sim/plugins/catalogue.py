"""Where strategies are found: by file, or by name in ./strategies, the built-ins and installed packages."""

import os
import re
import sys
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from durak_sim.engine.jit import BUILTIN_NAMES, builtin_files
from durak_sim.errors import InputError, unknown
from durak_sim.plugins.compiler import careful_numba
from durak_sim.plugins.entrants import BUILT_IN, FILE, INSTALLED, PYTHON, Code
from durak_sim.plugins.freezing import Frozen, freeze, thaw
from durak_sim.plugins.loading import (
    Plugin,
    builtin,
    files_read,
    import_failure,
    load_file,
    source_text,
)
from durak_sim.plugins.origins import is_library
from durak_sim.plugins.strategy import Strategy

GROUP = "durak_sim.strategies"
_DECLARATION = re.compile(r"^@(?:\w+\.)*strategy\b.*\n(?:[@#].*\n)*def (\w+)", re.MULTILINE)


@lru_cache(maxsize=256)
def _code(plugin: Plugin, name: str, origin: str) -> Code:
    root = Path(os.path.commonpath([file.parent for file in plugin.files]))
    files = {file.relative_to(root).as_posix(): content for file, content in plugin.files.items()}
    return Code(plugin.strategies[name], origin, plugin.file.relative_to(root).as_posix(), files | plugin.borrowed)


def from_file(path: Path, name: str | None = None) -> Code:
    plugin = load_file(path)
    if not plugin.strategies:
        raise InputError(f"{path} holds no strategy. Put @strategy above its function.")
    if name is None and len(plugin.strategies) > 1:
        first = next(iter(plugin.strategies))
        raise InputError(f"{path} holds several strategies: {', '.join(plugin.strategies)}. Name one: {path}:{first}")
    if name is not None and name not in plugin.strategies:
        raise unknown(f"strategy in {path}", name, plugin.strategies)
    return _code(plugin, name or next(iter(plugin.strategies)), FILE)


@lru_cache(maxsize=256)
def _from_frozen(frozen: Frozen) -> Code:
    strategy = thaw(frozen.payload)
    return Code(strategy, PYTHON, f"{strategy.name}.txt", {f"{strategy.name}.txt": frozen.text.encode()})


def from_object(strategy: Strategy) -> Code:
    """A copy of the strategy as it is now, so that a constant changed in a notebook takes effect."""
    if strategy.function.__module__ == f"durak_builtin_{strategy.name}":
        return from_builtin(strategy.name)
    return _from_frozen(freeze(strategy))


def from_builtin(name: str) -> Code:
    return _code(builtin(name), name, BUILT_IN)


@cache
def from_entry_point(point: EntryPoint) -> Code:
    try:
        with careful_numba(), files_read() as (opened, borrowed):
            found = point.load()
    except (Exception, SystemExit) as error:
        raise import_failure(f"{point.name} ({point.value})", error) from None
    strategy = found if isinstance(found, Strategy) else getattr(found, point.name, None)
    if not isinstance(strategy, Strategy):
        raise InputError(f"the entry point {point.name} = {point.value} is no @strategy. Tell its author.")
    main = Path(strategy.function.__code__.co_filename).resolve()
    top = point.module.partition(".")[0]
    package = [Path(folder).resolve() for folder in getattr(sys.modules[top], "__path__", ())]
    modules = [getattr(module, "__file__", None) for name, module in sys.modules.items() if name.split(".")[0] == top]
    read = {main, *(Path(file).resolve() for file in [*opened, *modules] if file and os.path.isfile(file))}
    own = [file for file in read if file == main or any(map(file.is_relative_to, package)) or not is_library(file)]
    files = {file: file.read_bytes() for file in sorted(own) if file.suffix != ".pyc"}
    return _code(Plugin(main, files, {point.name: strategy}, borrowed), point.name, INSTALLED)


def _declared_in(file: Path) -> list[str]:
    """Read without running the file, so that a broken strategy does not get in the others' way."""
    with suppress(OSError, SyntaxError, UnicodeError):
        return _DECLARATION.findall(source_text(file.read_bytes()))
    return []


# None is the built-ins. Never test for EntryPoint: the importlib_metadata backport swaps in a class of its own.
Home = Path | EntryPoint | None


def homes(folder: Path | None) -> dict[str, list[Home]]:
    """Every name that a spec can use, and each place that has a strategy of that name."""
    found: dict[str, list[Home]] = {name: [None] for name in BUILTIN_NAMES}
    for file in sorted((folder / "strategies").glob("*.py")) if folder else ():
        for name in _declared_in(file):
            if name not in BUILTIN_NAMES or builtin_files(name)[0].read_bytes() != file.read_bytes():
                found.setdefault(name, []).append(file)
    for point in entry_points(group=GROUP):
        found.setdefault(point.name, []).append(point)
    return found


def place_of(home: Home) -> str:
    if home is None:
        return BUILT_IN
    return str(home) if isinstance(home, Path) else f"installed from {home.value}"


def from_home(name: str, home: Home) -> Code:
    if home is None:
        return from_builtin(name)
    return from_file(home, name) if isinstance(home, Path) else from_entry_point(home)


def from_name(name: str, folder: Path | None) -> Code:
    known = homes(folder)
    name = name if name in known else {own.lower(): own for own in known}.get(name.lower(), name)
    if name not in known:
        if folder and os.path.isfile(folder / "strategies" / f"{name}.py"):
            return from_file(folder / "strategies" / f"{name}.py")
        if folder and os.path.isfile(folder / f"{name}.py"):
            raise InputError(f"unknown strategy {name!r}. Did you mean the file {name}.py?")
        raise unknown("strategy", name, known)
    first, *others = (from_home(name, home) for home in known[name])
    if any(other.files[other.main] != first.files[first.main] for other in others):
        places = " and ".join(map(place_of, known[name]))
        raise InputError(f"two different strategies are called {name}: {places}. Rename one, or give a file's path.")
    return first
