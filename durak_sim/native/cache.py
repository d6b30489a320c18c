"""The disk cache of compiled code.

numba's own cache checks only the file that defines a function, and fails on a read-only install.
This one is keyed by every source file that can reach the machine code: by those of the *core* for the engine, the
networks, the solver and the strategies, and by the whole package for the little code that is compiled above the core.
"""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba import types
from numba.core.caching import NullCache
from numba.core.registry import cpu_target

from durak_sim.common.files import user_path, write_file
from durak_sim.native.libraries import restored, stored_form

PACKAGE = Path(__file__).resolve().parents[1]
NUMBA_VERSION: str = numba.__version__
ENGINE = "the engine"
TAG_LENGTH = 24
# The core is all of the package but these, and imports none of them. So a new folder is in it until it is listed.
ABOVE_THE_CORE = frozenset(
    [
        "api",
        "cli",
        "environments",
        "guesses",
        "gymnasium",
        "judge",
        "pettingzoo",
        "records",
        "report",
        "scheduler",
        "stats",
        "storage",
        "studies",
        "training",
    ]
)
MOST_OF_A_NAME = 300  # files; each edit of a plug-in leaves one, and then the oldest goes


@cache
def announce_compiling(what: str) -> None:
    """Each is said only once."""
    print(f"Compiling {what} to machine code.", file=sys.stderr)


def source_digest(*files: Path) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)).hexdigest()[:16]


def is_in_the_core(module: str) -> bool:
    """Whether a module of the package is in its core."""
    top = module.removeprefix("durak_sim.").partition(".")[0]
    return top not in ABOVE_THE_CORE


def _source_files() -> list[Path]:
    return sorted(PACKAGE.rglob("*.py"), key=Path.as_posix)


@cache
def core_digest() -> str:
    """Changes with any source file of the core."""
    files = [file for file in _source_files() if is_in_the_core(".".join(file.relative_to(PACKAGE).parts))]
    return source_digest(*files)


@cache
def package_digest() -> str:
    """Changes with any source file of the package."""
    return source_digest(*_source_files())


@cache
def _build() -> str:
    processor = cpu_target.target_context.codegen().magic_tuple()
    return repr((numba.__version__, np.__version__, sys.version, processor, numba.config.OPT))


def cache_folder() -> Path:
    home = os.environ.get("DURAK_SIM_CACHE") or os.environ.get("NUMBA_CACHE_DIR")
    return user_path(home or platformdirs.user_cache_dir("durak-sim")) / core_digest()


def _path(name: str, key: str) -> Path:
    tag = hashlib.sha256(f"{key} {_build()}".encode()).hexdigest()[:TAG_LENGTH]
    return cache_folder() / f"{name}-{tag}"


def load(name: str, key: str = "") -> bytes | None:
    """A file that is missing, damaged or unwritable only costs a compile."""
    with suppress(OSError):
        stored = _path(name, key).read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    return None


def store(name: str, content: bytes, key: str = "") -> None:
    with suppress(OSError):
        write_file(path := _path(name, key), hashlib.sha256(content).digest() + content)
        alike = list(path.parent.glob(f"{name}-{'?' * TAG_LENGTH}"))
        if len(alike) > MOST_OF_A_NAME:
            min(alike, key=os.path.getmtime).unlink()


def is_the_same_everywhere(arguments: tuple[Any, ...]) -> bool:
    """Whether these types mean the same in another process. Of functions, only the built-in strategies do."""
    return all(getattr(kind, "cache_name", "") for kind in arguments if isinstance(kind, types.Callable))


class DiskCache(NullCache):
    """A cache with one file for each compiled function."""

    def __init__(self, name: str, key: str = "") -> None:
        self.name, self.key = name, key

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        stored = is_the_same_everywhere(sig) and load(self.name, f"{self.key}{sig}")
        return restored(stored, sig, target_context) if stored else None

    def save_overload(self, sig: Any, data: Any) -> None:
        if is_the_same_everywhere(sig) and not data.library.has_dynamic_globals:
            store(self.name, stored_form(data), f"{self.key}{sig}")


def cached(dispatcher: Any, name: str = "") -> Any:
    """Has a compiled function kept on disk. One that is given a name is a built-in strategy."""
    module = dispatcher.__module__
    key = "" if name or is_in_the_core(module) else package_digest()
    dispatcher._cache = DiskCache(name or f"{module}.{dispatcher.__name__}", key)
    return dispatcher
