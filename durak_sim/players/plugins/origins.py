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
_PYTHONS_FOLDERS = ("stdlib", "platstdlib", "purelib", "platlib")  # by their names in `sysconfig`
_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share/zoneinfo")

Place = tuple[str, int]  # a file, and the number of a line in it


def top_package(module_name: str) -> str:
    """The first part of a dotted name."""
    top, _, _ = module_name.partition(".")
    return top


@cache
def _library_folders() -> frozenset[Path]:
    """The folders in which nothing is the user's own."""
    folders = [sysconfig.get_path(name) for name in _PYTHONS_FOLDERS]
    folders += site.getsitepackages()
    folders.append(site.getusersitepackages())
    folders += _SYSTEM_FOLDERS
    for name in FOUNDATIONS:
        folders += sys.modules[name].__path__
    folders.append(str(PACKAGE))
    return frozenset(Path(folder).resolve() for folder in folders)


def _top_names_in(record: Path) -> set[str]:
    """The first part of each path in an installer's RECORD, where each line starts with a path and a comma."""
    names = set()
    for line in record.read_text("utf-8", "replace").splitlines():
        path, _, _ = line.partition(",")
        top, _, _ = path.partition("/")
        names.add(top)
    return names - {"", ".", ".."}


@cache
def _installed_in(search_folder: str) -> frozenset[Path]:
    """The packages that an installer put in a folder of sys.path, which may hold a user's own files too."""
    folder = Path(search_folder)
    if folder.resolve() in _library_folders():
        return frozenset()
    names: set[str] = set()
    with suppress(OSError):
        for record in folder.glob("*.dist-info/RECORD"):
            names |= _top_names_in(record)
    return frozenset((folder / name).resolve() for name in names)


def is_users_file(file: str | os.PathLike[str]) -> bool:
    """Whether a file lies outside Python, the system, the installed libraries and this package."""
    if str(file).startswith("<frozen"):
        return False
    path = Path(file).resolve()
    path_and_parents = {path, *path.parents}
    library_paths = [_library_folders()]
    for folder in sys.path:
        library_paths.append(_installed_in(os.path.abspath(folder)))
    return all(paths.isdisjoint(path_and_parents) for paths in library_paths)


def is_input(file: Path) -> bool:
    """Whether a file that a player has opened can have a say in its play, beside the libraries and the built-ins."""
    if file.resolve() in all_builtin_files():
        return False
    if file.is_relative_to(cache_folder().absolute()):
        return False
    return os.path.isfile(file) and is_users_file(file)


def users_line(error: BaseException, also: str = "") -> Place | None:
    """The file and line at which an error left the user's code. The file `also` counts as theirs too."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:  # code that does not compile has no frame
        places.append((error.filename, error.lineno))
    innermost = None
    for file, line_number in places:
        if file == also or (file != "<string>" and is_users_file(file)):
            innermost = (file, line_number or 0)
    return innermost


def _file_of_module(module: ModuleType | None) -> str | None:
    """A module's file, or else the first folder of a package that has none."""
    if file := getattr(module, "__file__", None):
        return file
    for folder in getattr(module, "__path__", ()):
        return folder
    return None


def is_users(thing: FunctionType | ModuleType | type, package: str) -> bool:
    """Whether it is the user's code, or of the same `package` as their strategy."""
    if isinstance(thing, ModuleType):
        module_name = thing.__name__
        file = _file_of_module(thing)
    elif isinstance(thing, FunctionType):
        module_name = thing.__module__ or ""
        file = thing.__code__.co_filename
    else:
        module_name = thing.__module__ or ""
        file = _file_of_module(sys.modules.get(module_name))

    top = top_package(module_name)
    is_frozen_or_generated = file is not None and file.startswith("<")
    if is_frozen_or_generated and (top in sys.stdlib_module_names or top in FOUNDATIONS):
        return False
    if top == package:
        return True
    return file is not None and is_users_file(file)
