"""The files that a program's command names or that lie in its folder, and which of them are its code."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from durak_sim.common.files import ENVIRONMENT, files_in, user_path
from durak_sim.players.plugins.loading import MAX_SOURCE_BYTES

MOST_KEPT_FILES = 1_000  # of a program's own folder
MOST_KEPT_BYTES = 64 << 20  # of all those files together
OUTSIDE_PREFIX = "argument-"  # starts the name of a copy of a file that the command names outside its folder
# The endings of the files that an interpreter runs.
SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".lua", ".php", ".jl", ".r", ".java", ".go")
CODE = (*SCRIPTS, ".sh", ".ps1", ".bat", ".cmd", ".jar", ".pyz", ".dll", ".wasm")
_FLAG_WITH_VALUE = re.compile(r"(?P<flag>-[\w-]+=)(?P<path>.+)")


class FlagAndPath(NamedTuple):
    flag: str  # with its =, or empty
    path: str


def flag_and_path(argument: str) -> FlagAndPath:
    """An argument such as --env-file=.env in its two parts. Any other argument is all path."""
    if parts := _FLAG_WITH_VALUE.fullmatch(argument):
        return FlagAndPath(parts["flag"], parts["path"])
    return FlagAndPath("", argument)


def name_of_copy(typed_path: str, position: int) -> str:
    """The name for a copy of the file that a command names at this position.

    A file within the program's folder keeps its path. Any other gets a folder that is named after the position.
    """
    path = PurePosixPath(typed_path.replace("\\", "/"))
    has_root_or_drive = bool(PureWindowsPath(typed_path).anchor)
    if has_root_or_drive or typed_path.startswith("~") or ".." in path.parts:
        return f"{OUTSIDE_PREFIX}{position}/{path.name}"
    return str(path)


def _starts_with_its_own_file(arguments: Sequence[str], paths: Sequence[Path]) -> bool:
    """Whether the first argument is the path of the program, and neither a command nor an interpreter."""
    first = arguments[0]
    if not os.path.dirname(first):
        return False
    later_paths = paths[1:]
    is_interpreter = os.path.isabs(first) and any(os.path.isfile(path) for path in later_paths)
    return not is_interpreter


def named_files(arguments: Sequence[str], folder: Path) -> dict[str, bytes]:
    """The contents of the files among the arguments, by the names of their copies.

    A large file is left out, and so is an interpreter that is named by its whole path.
    """
    paths = [user_path(argument, folder) for argument in arguments]
    files = {}
    for position, path in enumerate(paths):
        if position == 0 and not _starts_with_its_own_file(arguments, paths):
            continue
        with suppress(OSError):
            if os.path.isfile(path) and path.stat().st_size <= MAX_SOURCE_BYTES:
                name = name_of_copy(arguments[position], position)
                files[name] = path.read_bytes()
    return files


def files_after_flags(arguments: Sequence[str], folder: Path) -> dict[str, bytes]:
    """The files that are named as in --env-file=.env."""
    paths = []
    for argument in arguments:
        flag, path = flag_and_path(argument)
        if flag:
            paths.append(path)
        else:
            paths.append("")  # it names no file, and keeps the others at their positions
    return named_files(paths, folder)


def _lies_in_an_environment(executable: Path) -> bool:
    """Whether it lies in the `bin` or `Scripts` folder of a virtual environment."""
    return (executable.parent.parent / ENVIRONMENT).exists()


def _looks_like_code(name: str, content: bytes) -> bool:
    return Path(name).suffix.lower() in CODE or content.startswith(b"#!")


def code_among(named: Mapping[str, bytes], arguments: Sequence[str], folder: Path) -> set[str]:
    """Those of the files that a command names which are the user's program, and not its data or its interpreter.

    Settings are often kept as code. So a hidden file is left out, and so is the value of the program's own option.
    If no file looks like code, the program is the file that is started, such as a binary.
    """
    started = name_of_copy(arguments[0], 0)
    candidates = set(named)
    if _lies_in_an_environment(user_path(arguments[0], folder)):
        candidates.discard(started)

    code: set[str] = set()
    for position, argument in enumerate(arguments):
        name = name_of_copy(argument, position)
        if name not in candidates:
            continue
        is_hidden = Path(name).name.startswith(".")
        # An option that comes before any code is the interpreter's.
        is_value_of_own_option = bool(code) and arguments[position - 1].startswith("--")
        if _looks_like_code(name, named[name]) and not is_hidden and not is_value_of_own_option:
            code.add(name)
    if not code and started in candidates:
        code.add(started)
    return code


def files_of_folder(folder: Path) -> dict[str, bytes]:
    """What a program's own folder holds, from the top and up to the limits."""
    files = {}
    bytes_left = MOST_KEPT_BYTES
    for path in islice(files_in(folder), MOST_KEPT_FILES):
        if path.stat().st_size <= bytes_left:
            content = path.read_bytes()
            name = path.relative_to(folder).as_posix()
            files[name] = content
            bytes_left -= len(content)
    return files
