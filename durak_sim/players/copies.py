"""Temporary copies of a player's files, for a process that cannot reach the originals."""

import atexit
import shutil
import tempfile
from functools import lru_cache
from pathlib import Path

from durak_sim.common.errors import DurakError, quoted

MOST_CACHED_PLAYERS = 256  # in each cache of players or their copies, which so cannot grow without end
_PERMISSIONS = 0o700  # only the owner has access, and may run the file, since it may be a program

Files = tuple[tuple[str, bytes], ...]  # each name with its content, in a form that can be the key of a cache


@lru_cache(maxsize=MOST_CACHED_PLAYERS)
def write_copies(files: Files) -> Path:
    """Writes the files to a temporary folder, which is deleted when the process ends, and returns the folder."""
    folder = Path(tempfile.mkdtemp(prefix="durak-sim-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, content in files:
        path = folder / name
        if not path.resolve().is_relative_to(folder):
            raise DurakError(f"the file {quoted(name)} would lie outside its folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(_PERMISSIONS)
    return folder
