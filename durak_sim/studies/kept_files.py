"""Kept files: data files of the players that --keep names. They are copied to the run folder and to a cluster."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from durak_sim.common.errors import InputError
from durak_sim.common.files import files_in, user_path
from durak_sim.players.entrant import Entrant

MOST_KEPT = 1_000  # files of one folder


def files_to_keep(names: Sequence[str], folder: Path) -> list[Path]:
    """The files that these names stand for. The names are relative to `folder`."""
    files = []
    for name in names:
        files += _files_named(name, folder)
    return files


def _files_named(name: str, folder: Path) -> list[Path]:
    """The named file, or the files in the named folder. A hidden file or a link is kept only if it is named itself."""
    path = Path(os.path.abspath(user_path(name, folder)))
    if os.path.isfile(path):
        return [path]
    plain_files = (file for file in files_in(path) if not file.is_symlink())
    files = list(islice(plain_files, MOST_KEPT + 1))  # one more shows that there are too many
    if not files:
        where = f"in {name}" if os.path.isdir(path) else name
        raise InputError(f"there is no file {where} to keep. Check the path.")
    if len(files) > MOST_KEPT:
        raise InputError(f"{name} has more files to keep than the limit of {MOST_KEPT:,}. Name those that are read.")
    return files


def taking_along(side: Entrant, contents: Mapping[Path, bytes]) -> Entrant:
    """A copy of the side whose players carry these file contents, for a process that cannot reach the originals."""

    def with_the_files(entrant: Entrant) -> Entrant:
        return replace(entrant, loaded=entrant.player.taking_along(contents))

    return side.with_each(with_the_files)
