"""Bots and programs in another process, perhaps on another machine.

They run from their own files where those are there and unchanged, and otherwise from copies in a temporary folder.
"""

import atexit
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Mapping
from contextlib import chdir, suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath

from durak_sim.errors import DurakError, InputError, quoted
from durak_sim.files import user_path
from durak_sim.players.entrant import FILE, PROGRAM, PYTHON, Code
from durak_sim.players.program_process import Program
from durak_sim.plugins.bots import BotClass
from durak_sim.plugins.loading import MAX_SOURCE_BYTES, load_file
from durak_sim.shell import split_command

Files = tuple[tuple[str, bytes], ...]


def _holds(path: Path, content: bytes) -> bool:
    return os.path.isfile(path) and path.stat().st_size == len(content) and path.read_bytes() == content


def _unpacked(files: Files) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="durak-sim-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, content in files:
        if not (path := folder / name).resolve().is_relative_to(folder.resolve()):
            raise DurakError(f"the file {quoted(name)} would lie outside its folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o700)
    return folder


def _stored_name(word: str, place: int) -> str:
    """A file that a command names keeps its path if that lies within the folder."""
    path = PurePosixPath(word.replace("\\", "/"))
    return (
        f"argument-{place}/{path.name}"
        if PureWindowsPath(word).anchor or word.startswith("~") or ".." in path.parts
        else str(path)
    )


def _named_files(program: Program) -> dict[str, bytes]:
    """The files among its words, but not a large one, nor an interpreter that is named by its whole path."""
    found = {}
    for place, word in enumerate(program.words):
        path = user_path(word, Path(program.folder))
        is_interpreter = (
            place == 0
            and os.path.isabs(word)
            and any(os.path.isfile(Path(program.folder, other)) for other in program.words[1:])
        )
        may_be_file = (place or os.path.dirname(word)) and not is_interpreter
        with suppress(OSError):
            if may_be_file and os.path.isfile(path) and path.stat().st_size <= MAX_SOURCE_BYTES:
                found[_stored_name(word, place)] = path.read_bytes()
    return found


def program_code(program: Program, files: Mapping[str, bytes] | None = None) -> Code:
    stored = dict(_named_files(program) if files is None else files)
    recipe = program_here, (program, tuple(stored.items()))
    return Code(program, PROGRAM, files=stored, recipe=lambda: recipe)


def from_command(command: str, folder: Path) -> Code:
    try:
        words = split_command(command)
    except ValueError as error:
        raise InputError(f"cannot split the command {quoted(command)} into words: {str(error).lower()}.") from None
    if not words:
        raise InputError('cmd: needs a command after it, such as "cmd:node bot.js".')
    return program_code(Program(tuple(words), str(folder.resolve())))


@lru_cache(maxsize=256)
def program_here(program: Program, files: Files) -> Code:
    stored = dict(files)
    names = [_stored_name(word, place) for place, word in enumerate(program.words)]
    paths = {
        name: Path(program.folder, os.path.expanduser(word))
        for name, word in zip(names, program.words, strict=True)
        if name in stored
    }
    if not (os.path.isdir(program.folder) and all(_holds(path, stored[name]) for name, path in paths.items())):
        folder = _unpacked(files)
        words = (
            str(folder / name) if name in stored else word for name, word in zip(names, program.words, strict=True)
        )
        program = Program(tuple(words), str(folder))
    return program_code(program, stored)


@lru_cache(maxsize=256)
def bot_from_file(root: str, variable: str, main: str, files: Files) -> Code:
    """`root` is the folder in which the `files` lay."""
    if all(_holds(Path(root, name), content) for name, content in files if not name.startswith("built-in/")):
        plugin = load_file(Path(root, main))
    else:
        with chdir(folder := _unpacked(files)):
            plugin = load_file(folder / main)
    if str(plugin.file.parent) not in sys.path:  # for what it imports only once it plays
        sys.path.append(str(plugin.file.parent))
    recipe = bot_from_file, (root, variable, main, files)
    return Code(plugin.strategies[variable], FILE, recipe=lambda: recipe)


@lru_cache(maxsize=256)
def bot_from_pickle(payload: bytes) -> Code:
    return Code(BotClass(pickle.loads(payload)), PYTHON, recipe=lambda: (bot_from_pickle, (payload,)))
