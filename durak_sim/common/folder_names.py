"""The names of a run folder's own files."""

from pathlib import PurePosixPath

MANIFEST = "manifest.json"
RESULT = "result.json"
LOCK = ".lock"
TALLIES = "tallies.parquet"
GAMES = "games.parquet"
MOVES = "moves.parquet"
SOURCES = "sources"
ATTEMPT = "unfinished"
SET_ASIDE = "set-aside"


def name_in(folder: str, name: str) -> str:
    """The name of a file within a folder, written with / on every system."""
    return str(PurePosixPath(folder) / name)
