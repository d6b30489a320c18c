"""What a manifest says of a player's code and data."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from durak_sim.common.files import digest

# The origins of a player's code.
BUILT_IN = "built-in"
INSTALLED = "installed"
FILE = "file"
PYTHON = "python"
PROGRAM = "program"
PLAYBOOK = "playbook"

_FAR_NAME = re.compile(r"[~/]|\w:")  # it starts at the home folder, at the root or with a drive


@dataclass(frozen=True)
class Source:
    """Where a player's code came from, and its hashes.

    A built-in has no files, since it is known by its name and its play.
    """

    origin: str
    hash: str = ""  # of the contents of the files that it loaded, so moving them changes nothing
    main: str = ""  # the name of the file that defines it
    files: dict[str, str] = field(default_factory=dict)  # the hash of each, by its name from the player's folder
    variable: str = ""  # its name in its file, which for one made by a function is not that of its def
    fingerprint: str = ""  # a hash of its code and constants as they were loaded
    # The rest is set in a manifest alone, where `files` also has those that it read as it played.
    folder: str = ""  # the copy of the player's folder
    withheld: list[str] = field(default_factory=list)  # the files that were not copied
    volatile: list[str] = field(default_factory=list)  # those that changed as it played, such as its own log

    @classmethod
    def of(
        cls,
        origin: str,
        files: Mapping[str, bytes],
        main: str = "",
        variable: str = "",
        fingerprint: str = "",
        command: str = "",
    ) -> "Source":
        """The source of a player with these files. A `command` counts towards its hash."""
        file_hashes = {name: digest(content) for name, content in files.items()}
        main_hash = file_hashes.get(main, "")
        all_hashes = " ".join([main_hash, *sorted(file_hashes.values())])
        whole_hash = digest(all_hashes.encode())
        if command:
            whole_hash = digest(f"{command} {whole_hash}".encode(errors="replace"))
        return cls(origin, hash=whole_hash, main=main, files=file_hashes, variable=variable, fingerprint=fingerprint)


def _moves_along(folder: Path, file: Path) -> bool:
    """Whether a file is taken to move along with a player's folder. Code always does, and data if it lies near.

    It raises ValueError if they are on different drives.
    """
    shared = Path(os.path.commonpath([folder, file]))
    if shared == folder or shared.is_relative_to(Path.cwd()):
        return True
    shares_only_home_or_above = Path.home().is_relative_to(shared)
    return not shares_only_home_or_above or file.suffix == ".py"


def _relative_name(folder: Path, file: Path) -> str:
    name = Path(os.path.relpath(file, folder)).as_posix()
    if name.startswith("~"):  # it would be read as the home folder
        return f"./{name}"
    return name


def _far_name(file: Path) -> str:
    home = Path.home()
    if file.is_relative_to(home):
        return f"~/{file.relative_to(home).as_posix()}"
    return file.as_posix()


def name_from(folder: Path, file: Path) -> str:
    """A file's name from a player's folder. Data that lies far away has its own path, and does not move along."""
    with suppress(ValueError):  # it is on another drive
        if _moves_along(folder, file):
            return _relative_name(folder, file)
    return _far_name(file)


def is_far(name: str) -> bool:
    """Whether a name is a path of its own, and not one from a player's folder."""
    return bool(_FAR_NAME.match(name))


def path_from(folder: str, name: str) -> Path:
    """The file that `name_from` gave this name."""
    path = os.path.join(folder, os.path.expanduser(name))
    return Path(os.path.normpath(path))


def _name_with_drive(path: Path) -> str:
    """A relative name that has the path's drive as its first folder."""
    drive = re.sub(r"\W", "", path.anchor)
    below_the_drive = path.parts[1:]
    return "/".join([drive, *below_the_drive])


def names_under_one_folder(paths: Collection[Path]) -> dict[Path, str]:
    """A name for each path, from the innermost folder that holds them all.

    On Windows, paths on several drives have no such folder, so their names start with their drives.
    """
    if not paths:
        return {}
    drives = {path.anchor for path in paths}
    if len(drives) > 1:
        return {path: _name_with_drive(path) for path in paths}
    shared = os.path.commonpath(paths)
    return {path: path.relative_to(shared).as_posix() for path in paths}
