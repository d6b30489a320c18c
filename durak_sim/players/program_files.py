"""The files that a program's command names or that lie in its folder, and which of them are its code."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath

from durak_sim.common.files import ENVIRONMENT, files_in, user_path
from durak_sim.players.plugins.loading import MAX_SOURCE_BYTES

MOST_KEPT_FILES = 1_000  # of a program's own folder
MOST_KEPT_BYTES = 64 << 20
ARGUMENT = "argument-"  # starts the name of a copy of a file that the command names outside its folder
# The endings of the files that an interpreter runs.
SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".lua", ".php", ".jl", ".r", ".java", ".go")
CODE = (*SCRIPTS, ".sh", ".ps1", ".bat", ".cmd", ".jar", ".pyz", ".dll", ".wasm")


def copy_of(word: str, place: int) -> str:
    """A file that a command names keeps its path if that lies within the folder."""
    path = PurePosixPath(word.replace("\\", "/"))
    is_outside = PureWindowsPath(word).anchor or word.startswith("~") or ".." in path.parts
    return f"{ARGUMENT}{place}/{path.name}" if is_outside else str(path)


def named_files(words: list[str], folder: Path) -> Iterator[tuple[str, bytes]]:
    """The files among the words, but not a large one, nor an interpreter that is named by its whole path."""
    paths = [user_path(word, folder) for word in words]
    is_interpreter = os.path.isabs(words[0]) and any(map(os.path.isfile, paths[1:]))
    for place, (word, path) in enumerate(zip(words, paths, strict=True)):
        with suppress(OSError):
            may_be_file = place or (os.path.dirname(word) and not is_interpreter)
            if may_be_file and os.path.isfile(path) and path.stat().st_size <= MAX_SOURCE_BYTES:
                yield copy_of(word, place), path.read_bytes()


def flag_and_path(word: str) -> tuple[str, str]:
    """A word such as --env-file=.env in its two parts. Any other word is all path."""
    found = re.fullmatch(r"(-[\w-]+=)(.+)", word)
    return (found[1], found[2]) if found else ("", word)


def files_after_flags(words: list[str], folder: Path) -> dict[str, bytes]:
    """The files that are named as in --env-file=.env."""
    paths = [path if flag else "" for flag, path in map(flag_and_path, words)]
    return dict(named_files(paths, folder))


def code_among(named: Mapping[str, bytes], words: list[str], folder: Path) -> set[str]:
    """Those of the files that a command names which are the user's program, and not its data or its interpreter.

    Settings are often kept as code. So a hidden file is left out, and so is the value of the program's own option.
    """
    started = copy_of(words[0], 0)
    code = set[str]()
    is_of_an_environment = (user_path(words[0], folder).parent.parent / ENVIRONMENT).exists()
    candidates = named.keys() - {started} if is_of_an_environment else set(named)
    for place, word in enumerate(words):
        name = copy_of(word, place)
        is_a_setting = Path(name).name.startswith(".") or (bool(code) and words[place - 1].startswith("--"))
        looks_like_code = Path(name).suffix.lower() in CODE or named.get(name, b"").startswith(b"#!")
        if name in candidates and looks_like_code and not is_a_setting:
            code.add(name)
    return code or candidates & {started}


def other_files(folder: Path) -> dict[str, bytes]:
    """What a program's own folder holds, from the top and up to the limits."""
    found = dict[str, bytes]()
    room = MOST_KEPT_BYTES
    for path in islice(files_in(folder), MOST_KEPT_FILES):
        if path.stat().st_size <= room:
            content = found[path.relative_to(folder).as_posix()] = path.read_bytes()
            room -= len(content)
    return found
