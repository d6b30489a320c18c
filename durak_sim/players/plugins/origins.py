"""Telling a user's own files from those of Python, its libraries and this package."""

import os
import site
import sys
import sysconfig
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType

from durak_sim.native.cache import PACKAGE, cache_folder
from durak_sim.players.plugins.builtins import all_builtin_files

# Compiled code is built from these, wherever they lie.
FOUNDATIONS = ("llvmlite", "numba", "numpy")


@cache
def _usual_folders() -> frozenset[Path]:
    installed = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    system = ["/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share/zoneinfo"]
    foundations = [folder for name in FOUNDATIONS for folder in sys.modules[name].__path__]
    folders = [*installed, *site.getsitepackages(), site.getusersitepackages(), *system, *foundations, str(PACKAGE)]
    return frozenset(Path(folder).resolve() for folder in folders)


@cache
def _installed_in(folder: str) -> frozenset[Path]:
    """The packages that an installer put in a folder of sys.path, which may hold a user's own files too."""
    names: set[str] = set()
    if Path(folder).resolve() not in _usual_folders():
        with suppress(OSError):
            for record in Path(folder).glob("*.dist-info/RECORD"):
                lines = record.read_text("utf-8", "replace").splitlines()
                names |= {line.split(",")[0].split("/")[0] for line in lines}
    return frozenset((Path(folder) / name).resolve() for name in names - {"", ".", ".."})


def is_users_file(file: str | os.PathLike[str]) -> bool:
    if str(file).startswith("<frozen"):
        return False
    path = Path(file).resolve()
    groups = [_usual_folders(), *(_installed_in(os.path.abspath(folder)) for folder in sys.path)]
    places = {path, *path.parents}
    return all(group.isdisjoint(places) for group in groups)


def is_input(file: Path) -> bool:
    """Whether a file that a player has opened can have a say in its play, beside the libraries and the built-ins."""
    is_ours = file.resolve() in all_builtin_files() or file.is_relative_to(cache_folder().absolute())
    return os.path.isfile(file) and is_users_file(file) and not is_ours


def users_line(error: BaseException, also: str = "") -> tuple[str, int] | None:
    """The file and line at which an error left the user's code. The file `also` counts as theirs too."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    users = [(file, line or 0) for file, line in places if file == also or (file != "<string>" and is_users_file(file))]
    return users[-1] if users else None


def is_users(thing: FunctionType | ModuleType | type, package: str) -> bool:
    """Whether it is the user's code, or of the same `package` as their strategy."""
    name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(name)
    file = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)
    if isinstance(thing, FunctionType):
        file = thing.__code__.co_filename
    top = name.partition(".")[0]
    if file and file.startswith("<") and top in (*sys.stdlib_module_names, *FOUNDATIONS):  # frozen or generated
        return False
    return top == package or (file is not None and is_users_file(file))
