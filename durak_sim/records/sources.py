"""The games in a file: lines of JSON, one JSON array, or a transcript."""

import itertools
import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from durak_sim.errors import InputError
from durak_sim.files import StrPath, read_lines, read_text, read_typed_text, user_path, writing_to
from durak_sim.records.reading import LONGEST_LINE
from durak_sim.records.transcript import transcribed
from durak_sim.records.transcript_text import LONGEST_TRANSCRIPT

MOST_ARRAY_CHARACTERS = 64 << 20
MOST_PIPED_BYTES = 256 << 20
_BETWEEN = re.compile(r"[\s,]*")


def _array(path: StrPath) -> Iterator[tuple[int, str]]:
    if len(text := read_text(path, MOST_ARRAY_CHARACTERS + 1)) > MOST_ARRAY_CHARACTERS:
        raise InputError(f"{path} is one JSON array, and longer than the limit of 64 MiB. Put one game on each line.")
    at, number, counted, decoder = text.index("[") + 1, 1, 0, json.JSONDecoder()
    for games in itertools.count():
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if text.startswith("]", at) and not text[at + 1 :].strip():
            if not games:
                raise InputError(f"{path} holds no game.")
            return
        number, counted = number + text.count("\n", counted, at), at
        try:
            end = decoder.raw_decode(text, at)[1]
        except (ValueError, RecursionError):
            raise InputError(f"{path}, line {number}: game {games + 1} of the array is not JSON.") from None
        yield number, text[at:end]
        at = end


def record_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Each game as a record, with the number of its line. One game spread over several lines is taken whole."""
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
    if start.lstrip().startswith("["):
        yield from _array(path)
        return
    if start.strip() and not re.search(r"(?m)^[ \t\ufeff]*\{", start):
        yield 1, transcribed(start, str(path))
        return
    lines = read_lines(path, LONGEST_LINE)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{path} holds no game. Write some with: durak-sim run lowest --games 10 --record FILE")
    if first[1].startswith("{") and first[1].endswith(("{", "[", ",")):
        parts, size = [first], 0
        for part in lines:
            parts.append(part)
            size += len(part[1])
            if size > LONGEST_LINE:
                break
        else:
            if _is_json(joined := " ".join(text for _, text in parts)):
                parts = [(first[0], joined)]
        yield from parts
    else:
        yield first
    yield from lines


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


class FoundGame(NamedTuple):
    line_number: int
    line: str
    games: int  # that the file holds, as far as it can be read


def nth_game(path: StrPath, wanted: int) -> FoundGame:
    games, found = 0, None
    try:
        for games, numbered in enumerate(record_lines(path), 1):
            found = numbered if games == wanted else found
    except InputError:
        if not found:
            raise
    if not found:
        raise InputError(f"{path} has no game {wanted:,}: it holds {games:,}. Games count from 1.")
    return FoundGame(*found, games)


def which_game(number: int, games: int) -> str:
    """A sentence for a file of several games, and else nothing."""
    return f"This is game {number:,} of the {games:,} in the file; --game N picks another." if games > 1 else ""
