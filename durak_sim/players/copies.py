"""Temporary copies of a player's files, for a process that cannot reach the originals."""

import atexit
import shutil
import tempfile
from functools import lru_cache
from pathlib import Path

from durak_sim.common.errors import DurakError, quoted

Files = tuple[tuple[str, bytes], ...]


@lru_cache(maxsize=256)
def copied(files: Files) -> Path:
    """The folder that holds them."""
    folder = Path(tempfile.mkdtemp(prefix="durak-sim-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, content in files:
        if not (path := folder / name).resolve().is_relative_to(folder):
            raise DurakError(f"the file {quoted(name)} would lie outside its folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o700)
    return folder
