"""The games in a file: lines of JSON, one JSON array, or a transcript."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.files import StrPath, read_typed_text, reading, user_path, writing_to
from durak_sim.common.values import listed
from durak_sim.records.reading import LONGEST_LINE, PlacedRecord
from durak_sim.records.transcript import transcribed
from durak_sim.records.transcript.text import LONGEST_TRANSCRIPT

MOST_ARRAY_CHARACTERS = 64 << 20  # an array is read into memory as a whole
MOST_PIPED_BYTES = 256 << 20  # what comes through a pipe is copied to disk, and it may never end
PIPE_READ_BYTES = 1 << 20

_PADDING = " \t\n\ufeff\x1a"  # white space, the byte-order mark and DOS's end of file
_STARTS_ONE_VALUE = re.compile(r"\s*(\[|\{(.*[{\[,])?\s*\n)")  # an array, or an object that its first line leaves open
_LINE_WITH_OBJECT = re.compile(r"(?m)^[ \t\ufeff]*\{")


class FoundGame(NamedTuple):
    place: str
    line: str
    games: int  # how many games the file holds, as far as it can be read
    last: PlacedRecord  # the last of those games


def record_lines(path: StrPath) -> Iterator[PlacedRecord]:
    """Yields each game as a record, with its place in the file."""
    path = user_path(path)
    if _is_pipe(path):
        yield from _records_in_pipe(path)
        return
    is_empty = True
    for record in _records_in_file(path):
        is_empty = False
        yield record
    if is_empty:
        raise InputError(f"{path} holds no game. Write some with: durak-sim run lowest --games 10 --record FILE")


def _is_pipe(path: StrPath) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _records_in_pipe(path: StrPath) -> Iterator[PlacedRecord]:
    """A pipe can be read only once, so its records are read from a copy."""
    with writing_to(tempfile.gettempdir()), tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        _copy_pipe(path, copy)
        try:
            yield from record_lines(copy)
        except InputError as error:  # the user knows the pipe, and not the copy
            raise InputError(str(error).replace(str(copy), str(path))) from None


def _copy_pipe(path: StrPath, copy: Path) -> None:
    with open(path, "rb") as pipe, copy.open("wb") as file:
        while piece := pipe.read(PIPE_READ_BYTES):
            file.write(piece)
            if file.tell() > MOST_PIPED_BYTES:
                raise InputError(f"{path} is not a file, and gives more than the limit of 256 MiB.")


def _records_in_file(path: StrPath) -> Iterable[PlacedRecord]:
    """Reads a file in the format that its start shows: one JSON value, else a transcript, else JSON lines.

    A transcript is any text that has no line beginning with a brace. The start that is read can hold a whole one.
    """
    start = read_typed_text(path, LONGEST_TRANSCRIPT + 1)
    if _STARTS_ONE_VALUE.match(start):
        return _records_in_one_value(path)
    if start.strip() and not _LINE_WITH_OBJECT.search(start):
        return transcribed(start, str(path))
    return _records_on_lines(path)


def _records_on_lines(path: StrPath) -> Iterator[PlacedRecord]:
    with reading(path) as file:
        number = 0
        while line := file.readline(LONGEST_LINE + 1):
            number += 1
            if len(line) > LONGEST_LINE:
                raise InputError(f"{path}, line {number}: longer than the limit of {LONGEST_LINE:,} characters.")
            if record := line.strip(_PADDING):
                yield PlacedRecord(f"line {number}", record)


def _records_in_one_value(path: StrPath) -> list[PlacedRecord]:
    """The games of a file that is one JSON value: an array of games, or one game on several lines."""
    with reading(path) as file:
        text = file.read(MOST_ARRAY_CHARACTERS + 1)
        if len(text) > MOST_ARRAY_CHARACTERS:
            raise InputError(
                f"{path} is one JSON value, and longer than the limit of 64 MiB. Put one game on each line."
            )
    try:
        games = listed(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    return [PlacedRecord(f"game {number}", json.dumps(game)) for number, game in enumerate(games, 1)]


def nth_game(path: StrPath, wanted: int) -> FoundGame:
    """The game with this number, counted from 1. A fault in the file after that game is ignored."""
    games = 0
    chosen = None
    try:
        for record in record_lines(path):
            games += 1
            last = record
            if games == wanted:
                chosen = record
    except InputError:
        if chosen is None:
            raise
    if chosen is None:
        raise InputError(
            f"{path} has no game {wanted:,}: it holds {games:,}. Games count from 1, and each round of a match is one."
        )
    return FoundGame(chosen.place, chosen.line, games, last)


def which_game(number: int, games: int) -> str:
    """A sentence that says which of a file's games is shown, or an empty string if it has only one."""
    if games <= 1:
        return ""
    return f"This is game {number:,} of the {games:,} in the file; --game N picks another."
