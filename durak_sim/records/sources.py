"""The games in a file: lines of JSON, one JSON array, or a transcript."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.files import StrPath, read_typed_text, reading, user_path, writing_to
from durak_sim.common.values import listed
from durak_sim.records.reading import LONGEST_LINE
from durak_sim.records.transcript import transcribed
from durak_sim.records.transcript.text import LONGEST_TRANSCRIPT

MOST_ARRAY_CHARACTERS = 64 << 20
MOST_PIPED_BYTES = 256 << 20


def _lines(path: StrPath) -> Iterator[tuple[str, str]]:
    with reading(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise InputError(f"{path}, line {number}: longer than the limit of {LONGEST_LINE:,} characters.")
            if line := line.strip(" \t\n\ufeff\x1a"):
                yield f"line {number}", line


def _one_value(path: StrPath) -> list[tuple[str, str]]:
    """The games of a file that is one JSON value: an array of games, or one game on several lines."""
    with reading(path) as file:
        if len(text := file.read(MOST_ARRAY_CHARACTERS + 1)) > MOST_ARRAY_CHARACTERS:
            raise InputError(
                f"{path} is one JSON value, and longer than the limit of 64 MiB. Put one game on each line."
            )
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    return [(f"game {number}", json.dumps(game)) for number, game in enumerate(listed(value), 1)]


def record_lines(path: StrPath) -> Iterator[tuple[str, str]]:
    """Each game as a record, with its place in the file, such as "line 3"."""
    path = user_path(path)
    if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):  # a pipe can be read only once
        with writing_to(tempfile.gettempdir()), tempfile.TemporaryDirectory() as folder:
            with open(path, "rb") as pipe, (copy := Path(folder, "input")).open("wb") as file:
                while file.tell() <= MOST_PIPED_BYTES and file.write(pipe.read(1 << 20)):
                    pass
            if copy.stat().st_size > MOST_PIPED_BYTES:
                raise InputError(f"{path} is not a file, and gives more than the limit of 256 MiB.")
            yield from record_lines(copy)
        return
    start = read_typed_text(path, LONGEST_TRANSCRIPT + 1)
    games: Iterator[tuple[str, str]] = _lines(path)
    if re.match(r"\s*(\[|\{(.*[{\[,])?\s*\n)", start):
        games = iter(_one_value(path))
    elif start.strip() and not re.search(r"(?m)^[ \t\ufeff]*\{", start):
        games = iter(transcribed(start, str(path)))
    if (first := next(games, None)) is None:
        raise InputError(f"{path} holds no game. Write some with: durak-sim run lowest --games 10 --record FILE")
    yield first
    yield from games


class FoundGame(NamedTuple):
    place: str
    line: str
    games: int  # that the file holds, as far as it can be read
    last: tuple[str, str]  # the place and the line of the last of those


def nth_game(path: StrPath, wanted: int) -> FoundGame:
    games = 0
    found = None
    last = ("", "")
    try:
        for games, last in enumerate(record_lines(path), 1):
            found = last if games == wanted else found
    except InputError:
        if not found:
            raise
    if not found:
        raise InputError(f"{path} has no game {wanted:,}: it holds {games:,}. Games count from 1.")
    return FoundGame(*found, games, last)


def which_game(number: int, games: int) -> str:
    """A sentence for a file of several games, and else nothing."""
    return f"This is game {number:,} of the {games:,} in the file; --game N picks another." if games > 1 else ""
