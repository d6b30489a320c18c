"""The built-in strategies, and their files."""

from functools import cache
from pathlib import Path

from durak_sim.native.cache import PACKAGE, source_digest

# A wheel carries them inside the package; a checkout has them beside it.
BUILTIN = next(filter(Path.is_dir, [Path(__file__).resolve().with_name("builtin")]), PACKAGE.parent / "strategies")
# Listed, because in a checkout users keep their own plug-ins in that folder too, and those must not be cached.
BUILTIN_NAMES = (
    *("random", "lowest", "thrifty"),
    *("counter", "hoarder", "matcher", "pairs", "presser", "taker", "teammate"),
    *("champion", "search", "veteran", "master", "grandmaster", "master2"),
)


def builtin_files(name: str) -> list[Path]:
    """A built-in's source, and its data if it has any."""
    source = BUILTIN / f"{'at_random' if name == 'random' else name}.py"  # a random.py would hide Python's own
    data = (file for pattern in (".*", "_*") for file in sorted(BUILTIN.glob(source.stem + pattern)))
    return [source, *(file for file in data if file.suffix in (".toml", ".npy"))]


@cache
def all_builtin_files() -> tuple[Path, ...]:
    return tuple(file for name in BUILTIN_NAMES for file in builtin_files(name))


@cache
def builtin_digest() -> str:
    return source_digest(*all_builtin_files())
