"""What the person types, and which moves an entry can mean."""

import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from durak_sim.common.errors import InputError
from durak_sim.common.wording import printable
from durak_sim.game.notation import parse_card, show, tidy_move

LONGEST_ENTRY = 200  # characters; the rest of a line is cut off, since an entry may be printed again
ENCODING_BYTES = 4  # at the start of a text, from which its encoding can be told


def is_at_a_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _set_encoding(stream: "io.TextIOWrapper[io.BufferedReader]") -> None:
    """A terminal keeps its encoding. Piped moves may have any encoding that a file may have."""
    encoding = None
    if not stream.isatty():
        first_bytes = stream.buffer.peek(ENCODING_BYTES)
        encoding = json.detect_encoding(first_bytes)
    stream.reconfigure(encoding=encoding, errors="replace", newline=None)


def typed_lines() -> Iterator[str]:
    """The lines of standard input. Nothing is read until the first is asked for."""
    stream = sys.stdin
    if not stream:
        return
    if isinstance(stream, io.TextIOWrapper):
        _set_encoding(stream)
    while line := stream.readline():
        yield line


def ask_for_entry(typed: Iterator[str]) -> str | None:
    """Prompts for the next entry, and returns it in lower case. At the end of the input it returns None."""
    print("> ", end="", flush=True)
    line = next(typed, None)
    if line is None:
        print()
        return None
    entry = line.strip().lower()[:LONGEST_ENTRY]
    if not sys.stdin.isatty():  # a terminal has shown it already
        print(printable(entry))
    return entry


def moves_meant(entry: str, moves: Sequence[str]) -> list[str]:
    """Those of the moves that an entry can mean. It may be a move's number, a move's name or a card."""
    if re.fullmatch(r"[0-9]{1,3}", entry):
        number = int(entry)
        if 1 <= number <= len(moves):
            return [moves[number - 1]]
        return []
    with suppress(InputError):
        name = tidy_move(entry)
        return [move for move in moves if move == name]
    with suppress(InputError):
        card = show(parse_card(entry))
        return [move for move in moves if move.endswith(f" {card}")]
    return []
