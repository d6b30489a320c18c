"""What a manifest says of a player's code and data."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from durak_sim.common.files import digest

BUILT_IN = "built-in"
INSTALLED = "installed"
FILE = "file"
PYTHON = "python"
PROGRAM = "program"
PLAYBOOK = "playbook"


@dataclass(frozen=True)
class Source:
    """A built-in has no files, since it is known by its name and its play."""

    origin: str
    hash: str = ""  # of the contents of the files that it loaded, so moving them changes nothing
    main: str = ""
    files: dict[str, str] = field(default_factory=dict)  # the hash of each, by its name from the player's folder
    variable: str = ""  # its name in its file, which for one made by a function is not that of its def
    fingerprint: str = ""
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
        hashes = {name: digest(content) for name, content in files.items()}
        together = digest(" ".join([hashes.get(main, ""), *sorted(hashes.values())]).encode())
        together = digest(f"{command} {together}".encode(errors="replace")) if command else together
        return cls(origin, together, main, hashes, variable, fingerprint)


def name_from(folder: Path, file: Path) -> str:
    """A file's name from a player's folder. Data that lies far away has its own path, and does not move along."""
    with suppress(ValueError):  # it is on another drive
        shared = Path(os.path.commonpath([folder, file]))
        is_near = shared == folder or shared.is_relative_to(Path.cwd()) or not Path.home().is_relative_to(shared)
        if is_near or file.suffix == ".py":
            name = Path(os.path.relpath(file, folder)).as_posix()
            return f"./{name}" if name.startswith("~") else name
    return f"~/{file.relative_to(Path.home()).as_posix()}" if file.is_relative_to(Path.home()) else file.as_posix()


def is_far(name: str) -> bool:
    return bool(re.match(r"[~/]|\w:", name))


def path_from(folder: str, name: str) -> Path:
    return Path(os.path.normpath(os.path.join(folder, os.path.expanduser(name))))


def names_under_one_folder(paths: Collection[Path]) -> dict[Path, str]:
    """The paths from the innermost folder that holds them all. On Windows, those on several drives have none."""
    if len({path.anchor for path in paths}) > 1:
        return {path: "/".join([re.sub(r"\W", "", path.anchor), *path.parts[1:]]) for path in paths}
    return {path: path.relative_to(os.path.commonpath(paths)).as_posix() for path in paths}
