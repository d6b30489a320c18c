"""The built-in strategies, and their files."""

import ast
from functools import cache
from pathlib import Path

from durak_sim.native.cache import PACKAGE, source_digest

_FOLDER_IN_A_WHEEL = Path(__file__).resolve().with_name("builtin")
_FOLDER_IN_A_CHECKOUT = PACKAGE.parent / "strategies"
BUILTIN = _FOLDER_IN_A_WHEEL if _FOLDER_IN_A_WHEEL.is_dir() else _FOLDER_IN_A_CHECKOUT
DATA_SUFFIXES = (".toml", ".npy")

# Listed, because in a checkout users keep their own plug-ins in that folder too, and those must not be cached.
BUILTIN_NAMES = (
    "random",
    "lowest",
    "thrifty",
    "counter",
    "hoarder",
    "matcher",
    "pairs",
    "presser",
    "taker",
    "teammate",
    "champion",
    "search",
    "veteran",
    "master",
    "grandmaster",
    "master2",
    "casual",
)


def builtin_source(name: str) -> Path:
    if name == "random":  # a random.py would hide Python's own
        return BUILTIN / "at_random.py"
    return BUILTIN / f"{name}.py"


@cache
def builtin_summary(name: str) -> str:
    """The first line of a built-in's docstring. It is read from the source, so that nothing is loaded."""
    source = builtin_source(name)
    for node in ast.parse(source.read_text("utf-8")).body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return (ast.get_docstring(node) or "").partition("\n")[0]
    return ""


def builtin_files(name: str) -> list[Path]:
    """A built-in's source, and then its data if it has any."""
    source = builtin_source(name)
    files = [source]
    for pattern in (f"{source.stem}.*", f"{source.stem}_*"):
        files += [file for file in sorted(BUILTIN.glob(pattern)) if file.suffix in DATA_SUFFIXES]
    return files


@cache
def all_builtin_files() -> tuple[Path, ...]:
    files = []
    for name in BUILTIN_NAMES:
        files += builtin_files(name)
    return tuple(files)


@cache
def builtin_digest() -> str:
    """One hash of the source and the data of all the built-ins."""
    return source_digest(*all_builtin_files())
