"""Telling a user's own files from those of Python, its libraries and this package."""

import os
import site
import sysconfig
from functools import cache
from pathlib import Path

from durak_sim.engine.jit import PACKAGE


@cache
def _library_folders() -> tuple[Path, ...]:
    installed = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    system = ["/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share/zoneinfo"]
    folders = [*installed, *site.getsitepackages(), site.getusersitepackages(), *system, str(PACKAGE)]
    return tuple(Path(folder).resolve() for folder in folders)


def is_library(file: str | os.PathLike[str]) -> bool:
    path = Path(file).resolve()
    return any(path.is_relative_to(folder) for folder in _library_folders())
