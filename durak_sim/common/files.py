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
from durak_sim.common.toml_errors import explain_toml_error

MAX_TOML_BYTES = 1 << 20  # the 1 MiB that the error message names
PARTIAL = ".partial"  # ends the name of a scratch file
ENVIRONMENT = "pyvenv.cfg"  # the file that marks a virtual environment
PAUSES_FOR_A_BUSY_FILE = (0.02, 0.1, 0.4, 1.5)  # seconds

_ENCODING_BYTES = 4  # at the start of a file, which tell UTF-8, UTF-16 and UTF-32 apart
_MOST_BYTES_A_CHARACTER = 4  # in any of these encodings
_PERMISSION_BITS = 0o777
_OWNER_READS_AND_WRITES = 0o600
# A key with a hundred dots. Dotted keys cost the parser quadratic time.
_DEEP_KEY = re.compile(r"""(?m)^[ \t\[]*(?:[\w"' -]+\.){100}""")

StrPath = str | os.PathLike[str]


class WrittenFloat(float):
    """A number from a TOML file, with its spelling: 100.000 may not mean 100."""

    text: str

    def __new__(cls, text: str) -> "WrittenFloat":
        number = super().__new__(cls, text)
        number.text = str(text)
        return number


def user_path(text: StrPath, folder: Path = Path()) -> Path:
    """A path as typed, relative to `folder`, with ~ for the home folder.

    If nothing is there, backslashes are read as slashes, so that a path from Windows works on other systems.
    """
    if not isinstance(text, str | os.PathLike) or "\0" in os.fspath(text):
        raise InputError(f"{quoted(text)} cannot be the name of a file or a folder.")
    typed = os.fspath(text)
    path = folder / os.path.expanduser(typed)
    if os.path.exists(path):
        return path
    with_slashes = typed.replace("\\", "/")
    return folder / os.path.expanduser(with_slashes)


@contextmanager
def reading(path: StrPath) -> Iterator[io.TextIOWrapper]:
    """Opens a file in UTF-8, UTF-16 or UTF-32, as JSON and TOML are. A failure to read it becomes an InputError."""
    try:
        with open(user_path(path), "rb") as binary_file:
            encoding = json.detect_encoding(binary_file.peek(_ENCODING_BYTES))
            yield io.TextIOWrapper(binary_file, encoding)
    except OSError as error:
        raise InputError(f"cannot read {path}: {_cause_of(error)}. Check the path.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def _cause_of(error: OSError) -> str:
    """The system's words for an error, without its number and its path."""
    return str(error.strerror or error)


def read_typed_text(path: StrPath, most: int) -> str:
    """The first `most` characters of a file that a Russian editor may also have saved in Windows-1251."""
    from bs4.dammit import UnicodeDammit

    with reading(path) as file:
        content = bytes(file.buffer.read(_MOST_BYTES_A_CHARACTER * most))
        # A byte-order mark counts before either of these encodings.
        text = UnicodeDammit(content, user_encodings=[file.encoding, "cp1251"]).unicode_markup
        if text is None:
            return ""
        return text[:most]


def _is_users_folder(folder: Path) -> bool:
    if folder.name.startswith((".", "_")):
        return False
    return not (folder / MANIFEST).exists() and not (folder / ENVIRONMENT).exists()


def files_in(folder: Path) -> Iterator[Path]:
    """The user's own files in and below a folder, from the top.

    Hidden files are left out, and so are run folders, Python's environments and folders that start with . or _.
    """
    for parent, folder_names, file_names in os.walk(folder):
        # os.walk enters the folders that are left in this list, in its order.
        folder_names[:] = [name for name in sorted(folder_names) if _is_users_folder(Path(parent, name))]
        for name in sorted(file_names):
            file = Path(parent, name)
            if not name.startswith(".") and file.is_file():
                yield file


def read_toml(path: StrPath) -> dict[str, Any]:
    """The data of a user's TOML file. Each float in it is a WrittenFloat."""
    with reading(path) as file:
        text = file.read(MAX_TOML_BYTES + 1)
    if len(text) > MAX_TOML_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MiB. Split it.")
    if _DEEP_KEY.search(text):
        raise InputError(f"{path} nests its keys too deeply.")
    try:
        return tomllib.loads(text, parse_float=WrittenFloat)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}, {explain_toml_error(error, text)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} holds a value that is too long or too deeply nested.") from None


def move(source: Path, target: Path) -> None:
    """Replaces `target` by `source` in one step.

    Windows refuses that while another program has the file open. This is often brief, so it is tried several times.
    """
    for pause in PAUSES_FOR_A_BUSY_FILE:
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    try:
        source.replace(target)
    except PermissionError as error:
        raise PermissionError(error.errno, f"{target.name} is protected, or open in another program") from None


def scratch_files(path: Path) -> list[Path]:
    """The scratch files for this path that `replacing` left behind when its process was killed."""
    scratch_name = re.compile(rf"\.{re.escape(path.name)}\.\d+{re.escape(PARTIAL)}")
    candidates = path.parent.glob(f".*{PARTIAL}")
    return [file for file in candidates if scratch_name.fullmatch(file.name)]


def _copy_permissions(model: Path, file: Path) -> None:
    """Gives a file the permissions of `model`, if that exists. Its owner can always read and write it."""
    with suppress(OSError):
        permissions = model.stat().st_mode & _PERMISSION_BITS
        file.chmod(permissions | _OWNER_READS_AND_WRITES)


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once it is whole and on the disk.

    It has the permissions of the file `like`, or else of the one that it replaces.
    """
    if like is None:
        like = path
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        scratch.touch()
        _copy_permissions(like, scratch)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        move(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes, like: Path | None = None) -> None:
    """Writes a file whole or not at all. Text is written as UTF-8."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    with replacing(path, like) as scratch:
        scratch.write_bytes(content)


def disk_is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def writing_to(path: StrPath) -> Iterator[None]:
    """Turns a failure to write into a DurakError that names the path."""
    try:
        yield
    except OSError as error:
        cause = "the disk is full" if disk_is_full(error) else _cause_of(error)
        raise DurakError(
            f"cannot write to {path}: {cause}. What was saved is safe; mend that, and the same command carries on."
        ) from None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
