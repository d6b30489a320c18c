"""The files that a plug-in depends on: those that it reads while it is loaded, and those that it may read later."""

import ast
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from pathlib import Path
from types import FrameType
from typing import Any

from durak_sim.plugins.origins import is_users_file
from durak_sim.plugins.scope import Scope, source_text

LARGEST_LATE_FILE = 64 << 20
WRITING_MODES = {start + end for start in "wax" for end in ("", "b", "t", "+", "b+")}
_current = threading.local()


@dataclass
class Reads:
    opened: set[tuple[Path, str]] = field(default_factory=set)  # each file, and the module whose import opened it
    built_in: dict[str, bytes] = field(default_factory=dict)  # the files of the built-ins that were imported


def _importing_module(frame: FrameType | None) -> str:
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""


def _note_open(event: str, args: tuple[Any, ...]) -> None:
    if event != "open" or not (reads := getattr(_current, "reads", None)):
        return
    caller = sys._getframe(1)
    # `inspect` reads the source of every caller through `tokenize`, down to the script that started us.
    if not (
        isinstance(args[0], int)
        or args[2] & (os.O_WRONLY | os.O_CREAT)
        or caller.f_globals.get("__name__") == "tokenize"
    ):
        reads.opened.add((Path(os.path.abspath(os.fsdecode(args[0]))), _importing_module(caller)))


@cache
def _add_hook() -> None:
    sys.addaudithook(_note_open)


@contextmanager
def noting_reads() -> Iterator[Reads]:
    _add_hook()
    outer, _current.reads = getattr(_current, "reads", None), Reads()
    try:
        yield _current.reads
    finally:
        _current.reads = outer


def note_built_in(files: dict[str, bytes]) -> None:
    getattr(getattr(_current, "reads", None), "built_in", {}).update(files)


def _imports(node: ast.AST, file: Path) -> Iterator[tuple[str, list[str] | None]]:
    """The modules that a node may import, each with where to look if that is not the usual place."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, None) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.level <= len(file.parents):
        start = [str(file.parents[node.level - 1])] if node.level else None
        yield from ((".".join(filter(None, [node.module, alias.name])), start) for alias in node.names)
    elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
        yield from ((str(name.value), None) for name in node.args[:1] if isinstance(name, ast.Constant))


def _files_of_module(name: str, path: list[str] | None, scope: Scope) -> Iterator[Path]:
    for part in accumulate(name.split("."), lambda package, module: f"{package}.{module}"):
        if not (spec := scope.find_spec(part, path)):
            return
        yield from [Path(spec.origin)] if spec.origin else []
        if not (path := spec.submodule_search_locations):
            return


def _texts(node: ast.AST) -> Iterator[str]:
    """The string constants in some code, but for those of a call that opens a file to write it."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and 0 < len(node.value) < 200:
        yield node.value
    elif not (isinstance(node, ast.Call) and WRITING_MODES & {getattr(one, "value", None) for one in node.args}):
        for child in ast.iter_child_nodes(node):
            yield from _texts(child)


def _named_files(module: ast.Module, folders: set[Path]) -> Iterator[Path]:
    texts = {text for text in _texts(module) if not os.path.isabs(text)}
    inner = {folder / text for folder in folders for text in texts if os.path.isdir(folder / text)}
    for path in (folder / text for folder in folders | inner for text in texts):
        if os.path.isfile(path) and path.stat().st_size <= LARGEST_LATE_FILE and is_users_file(path):
            yield path.resolve()


def late_files(modules: list[Path], scope: Scope) -> set[Path]:
    """The modules that a bot's code imports anywhere, and the files whose names it spells out."""
    found, waiting = set(modules), list(modules)
    while waiting:
        with suppress(SyntaxError, ValueError, RecursionError):
            tree = ast.parse(source_text((file := waiting.pop()).read_bytes()))
            imports = [one for node in ast.walk(tree) for one in _imports(node, file)]
            waiting += (new := {path for one in imports for path in _files_of_module(*one, scope)} - found)
            found |= {*new, *_named_files(tree, {file.parent, Path(scope.cwd)})}
    return found
