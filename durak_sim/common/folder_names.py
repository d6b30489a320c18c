"""The names of a run folder's own files."""

from pathlib import PurePosixPath

MANIFEST, RESULT, LOCK = "manifest.json", "result.json", ".lock"
TALLIES, GAMES, MOVES = "tallies.parquet", "games.parquet", "moves.parquet"
SOURCES, ATTEMPT, SET_ASIDE = "sources", "unfinished", "set-aside"


def name_in(folder: str, name: str) -> str:
    return str(PurePosixPath(folder) / name)
