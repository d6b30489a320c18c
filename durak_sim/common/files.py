"""Reading text as people save it, and writing files so that a crash leaves none half done."""

import errno
import hashlib
import io
import json
import os
import re
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from durak_sim.common.errors import DurakError, InputError, quoted
from durak_sim.common.folder_names import MANIFEST

MAX_TOML_BYTES = 1 << 20
PARTIAL = ".partial"
ENVIRONMENT = "pyvenv.cfg"  # the file that marks a virtual environment
PAUSES_FOR_A_BUSY_FILE = (0.02, 0.1, 0.4, 1.5)  # seconds

StrPath = str | os.PathLike[str]


class WrittenFloat(float):
    """A number from a TOML file, with its spelling: 100.000 may not mean 100."""

    text: str

    def __new__(cls, text: str) -> "WrittenFloat":
        number = super().__new__(cls, text)
        number.text = str(text)
        return number


def user_path(text: StrPath, folder: Path = Path()) -> Path:
    """A path as typed, relative to `folder`, with ~ for the home folder. One from Windows finds its file elsewhere."""
    if not isinstance(text, str | os.PathLike) or "\0" in (typed := os.fspath(text)):
        raise InputError(f"{quoted(text)} cannot be the name of a file or a folder.")
    path = folder / os.path.expanduser(typed)
    return path if os.path.exists(path) else folder / os.path.expanduser(typed.replace("\\", "/"))


@contextmanager
def reading(path: StrPath) -> Iterator[io.TextIOWrapper]:
    """A file in UTF-8, UTF-16 or UTF-32, as JSON and TOML are."""
    try:
        with open(user_path(path), "rb") as raw:
            yield io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}. Check the path.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def read_typed_text(path: StrPath, most: int) -> str:
    """The first `most` characters of a file that a Russian editor may also have saved in Windows-1251."""
    from bs4.dammit import UnicodeDammit

    with reading(path) as file:
        content = bytes(file.buffer.read(4 * most))
        text = UnicodeDammit(content, user_encodings=[file.encoding, "cp1251"]).unicode_markup  # a mark comes first
        return (text or "")[:most]


def files_in(folder: Path) -> Iterator[Path]:
    """The user's own files in and below a folder, from the top.

    Hidden files are left out, and so are run folders, Python's environments and folders that start with . or _.
    """
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] not in "._" and not any(Path(parent, name, mark).exists() for mark in (MANIFEST, ENVIRONMENT))
        ]
        yield from (Path(parent, name) for name in sorted(names) if name[0] != "." and Path(parent, name).is_file())


def read_toml(path: StrPath) -> dict[str, Any]:
    with reading(path) as file:
        text = file.read(MAX_TOML_BYTES + 1)
    if len(text) > MAX_TOML_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MiB. Split it.")
    # Dotted keys cost the parser quadratic time.
    if re.search(r"""(?m)^[ \t\[]*(?:[\w"' -]+\.){100}""", text):
        raise InputError(f"{path} nests its keys too deeply.")
    try:
        return tomllib.loads(text, parse_float=WrittenFloat)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"line (\d+)", str(error))
        lines = text.rstrip().split("\n")
        number = min(int(found[1]), len(lines)) if found else len(lines)
        cause = str(error).split(" (at ")[0].lower()
        line = lines[number - 1].strip()
        raise InputError(f"{path}, line {number}: {cause} in {quoted(line)}. {_toml_hint(line)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} holds a value that is too long or too deeply nested.") from None


def _toml_hint(line: str) -> str:
    if re.search("[“”‘’«»]", line):
        return 'Use straight quotes: "like this".'
    if "\u00a0" in line:
        return "Replace its non-breaking space with an ordinary one."
    if "\\" in line:
        return "Write paths with / or put them in 'single quotes'."
    if bare := re.fullmatch(r"([\w-]+)\s*[=:]\s*(\w[\w.,-]*)\s*(#.*)?", line):
        value = bare[2].lower() if bare[2].lower() in ("true", "false") else f'"{bare[2]}"'
        return f"Write it once, as {bare[1]} = {value}."
    return 'The file must be TOML: key = "text", key = 12 or key = ["a", "b"].'


def move(source: Path, target: Path) -> None:
    """An atomic replacement. Windows refuses it while another program has the file open, which is often brief."""
    for pause in PAUSES_FOR_A_BUSY_FILE:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    try:
        source.replace(target)
    except PermissionError as error:
        raise PermissionError(error.errno, f"{target.name} is protected, or open in another program") from None


def scratch_files(path: Path) -> list[Path]:
    """What `replacing` left behind when its process was killed."""
    pattern = re.compile(rf"\.{re.escape(path.name)}\.\d+{re.escape(PARTIAL)}")
    return [file for file in path.parent.glob(f".*{PARTIAL}") if pattern.fullmatch(file.name)]


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once it is whole and on the disk.

    It has the permissions of the file `like`, or else of the one that it replaces.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        scratch.touch()
        with suppress(OSError):
            scratch.chmod((like or path).stat().st_mode & 0o777 | 0o600)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        move(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes, like: Path | None = None) -> None:
    with replacing(path, like) as scratch:
        scratch.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)


def disk_is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def writing_to(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "the disk is full" if disk_is_full(error) else error.strerror or error
        raise DurakError(
            f"cannot write to {path}: {cause}. What was saved is safe; mend that, and the same command carries on."
        ) from None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
