"""The values at the end of a spec: NAME=VALUE and @FILE.toml, with commas between them."""

import os
from pathlib import Path
from typing import Any

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.files import read_toml, user_path
from durak_sim.common.values import assignment, key, split_outside_brackets

FILE_SIGN = "@"  # starts the name of a file of values


def local_path(text: str, folder: Path) -> str:
    """A path in an experiment file that lies in `folder`, as it is typed from the user's own folder."""
    path = text
    if folder != Path():
        path = user_path(text, folder).as_posix()
    if path.startswith("-"):  # it would be taken for a flag
        return f"./{path}"
    return path


def _parts(text: str, folder: Path) -> list[str]:
    """Splits the values into parts, each of which is NAME=VALUE or @FILE."""
    text = text.strip()
    if text.startswith(FILE_SIGN):
        all_as_one_file = user_path(text.removeprefix(FILE_SIGN), folder)  # its name may have commas
        if os.path.isfile(all_as_one_file):
            return [text]
    parts: list[str] = []
    for piece in split_outside_brackets(text):
        starts_a_part = "=" in piece or piece.startswith(FILE_SIGN)
        if starts_a_part or not parts:
            parts.append(piece)
        else:  # the comma lay within a file's name, or within a tuple without its brackets
            parts[-1] += f",{piece}"
    return parts


def _file_of(part: str, folder: Path) -> Path:
    name = part.removeprefix(FILE_SIGN).strip()
    return user_path(name, folder)


def read_values(text: str, folder: Path) -> dict[str, Any]:
    """The values by name. A later file overrides an earlier one, and a value that is typed overrides any file's."""
    from_files: dict[str, Any] = {}
    typed: dict[str, Any] = {}
    for part in _parts(text, folder):
        if part.startswith(FILE_SIGN):
            from_files |= read_toml(_file_of(part, folder))
            continue
        name, value = assignment(part)
        if name in typed:
            raise InputError(f"{name} is given twice in {quoted(text)}. Keep one of them.")
        typed[name] = value
    typed_keys = {key(name) for name in typed}
    not_overridden = {name: value for name, value in from_files.items() if key(name) not in typed_keys}
    return not_overridden | typed


def value_files(text: str, folder: Path) -> tuple[str, ...]:
    """The paths of the files that the values name."""
    file_parts = [part for part in _parts(text, folder) if part.startswith(FILE_SIGN)]
    return tuple(str(_file_of(part, folder)) for part in file_parts)


def local_values(text: str, folder: Path) -> str:
    """The values with each file's path as it is typed from the user's own folder."""
    if FILE_SIGN not in text:
        return text
    local_parts = []
    for part in _parts(text, folder):
        if part.startswith(FILE_SIGN):
            path = local_path(part.removeprefix(FILE_SIGN), folder)
            local_parts.append(FILE_SIGN + path)
        else:
            local_parts.append(part)
    return ",".join(local_parts)
