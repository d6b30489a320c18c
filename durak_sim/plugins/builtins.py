"""The built-in strategies, and their files."""

from functools import cache
from pathlib import Path

from durak_sim.native.cache import PACKAGE, source_digest

# A wheel carries them inside the package; a checkout has them beside it.
BUILTIN = next(filter(Path.is_dir, [PACKAGE / "plugins" / "builtin"]), PACKAGE.parent / "strategies")
# Listed, because in a checkout users keep their own plug-ins in that folder too, and those must not be cached.
FIRST_NAMES = (
    *("random", "lowest", "thrifty"),
    *("counter", "hoarder", "matcher", "pairs", "presser", "taker", "teammate"),
    *("champion", "search"),
)
# A user may have had a strategy of such a name before we did, so theirs comes first.
LATER_NAMES = ("veteran", "master", "grandmaster", "master2")
BUILTIN_NAMES = FIRST_NAMES + LATER_NAMES


def builtin_files(name: str) -> list[Path]:
    """A built-in's source, and its data if it has any."""
    source = BUILTIN / f"{'at_random' if name == 'random' else name}.py"  # a random.py would hide Python's own
    data = map(source.with_name, (source.stem + ending for ending in (".toml", ".npy", "_endings.npy")))
    return [source, *filter(Path.is_file, data)]


@cache
def builtin_digest() -> str:
    return source_digest(*(file for name in BUILTIN_NAMES for file in builtin_files(name)))
