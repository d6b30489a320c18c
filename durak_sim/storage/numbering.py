"""Other names for a file or a folder whose own name is taken."""

import itertools
from collections.abc import Collection, Iterator
from pathlib import Path


def numbered_paths(path: Path) -> Iterator[Path]:
    """The path, and then the same with -2, -3 and so on, without end."""
    yield path
    for number in itertools.count(2):
        yield Path(f"{path}-{number}")


def numbered_names(name: str) -> Iterator[str]:
    """A file's name, and then the same with -2, -3 and so on before its suffix, without end."""
    path = Path(name)
    for stem in numbered_paths(path.with_suffix("")):
        yield stem.as_posix() + path.suffix


def name_among(usual_name: str, listed: Collection[str]) -> str:
    """The name that a file of ours has among the `listed`. It is numbered if an edited file has the usual name."""
    for candidate in itertools.islice(numbered_names(usual_name), len(listed)):
        if candidate in listed:
            return candidate
    return usual_name
