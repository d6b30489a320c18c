"""Cutting the text of a transcript into rounds, each with its heading and its bouts.

A heading is lines such as "trump: Q♥". Every other line is a bout. The "writer" is the player who wrote the text.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.values import named_choice
from durak_sim.records.transcript.bout_line import BoutLine, read_bout

YOU = 0  # the seat of the person who writes a transcript
LONGEST_TRANSCRIPT = 256 << 10  # characters
MATCH_HEADINGS = ("points", "round")  # these place a round in a match
HEADINGS = ("rules", "trump", "hand", "first", "dealer", *MATCH_HEADINGS)

_HEADING = re.compile(r"(?P<name>[^\W\d]{3,})\s*[:=](?P<value>.*)")
_LINE_END = re.compile(r"\r\n?|\n")
# Unicode's text and emoji variation selectors, the byte-order mark, the zero-width space and DOS's end of file.
_INVISIBLE = re.compile("[\ufe0e\ufe0f\ufeff\u200b\x1a]")


class TranscriptError(InputError):
    """A mistake in a transcript, with the number of its line if it has one."""

    def __init__(self, reason: str, line_number: int | None = None) -> None:
        super().__init__(reason)
        self.line_number = line_number


class HeadingLine(NamedTuple):
    number: int  # of the line in the file
    value: str


Heading = dict[str, HeadingLine]  # by the names in HEADINGS


class WrittenRound(NamedTuple):
    heading: Heading
    bouts: list[BoutLine]


@contextmanager
def in_line(number: int) -> Iterator[None]:
    """Turns an InputError into a TranscriptError in the line with this number."""
    try:
        yield
    except TranscriptError:
        raise
    except InputError as error:
        raise TranscriptError(str(error), number) from None


def who(seat: int) -> str:
    return "you" if seat == YOU else f"seat {seat}"


def read_rounds(text: str) -> list[WrittenRound]:
    rounds = [WrittenRound({}, [])]
    visible = _INVISIBLE.sub("", text)
    for number, whole_line in enumerate(_LINE_END.split(visible), 1):
        line, _, _comment = whole_line.partition("#")
        line = line.strip()
        if not line:
            continue
        with in_line(number):
            if heading := _HEADING.fullmatch(line):
                name = named_choice(heading["name"], HEADINGS, "heading")
                value = heading["value"].strip().rstrip(".;")
                _add_heading(rounds, name, HeadingLine(number, value))
            else:
                _add_bout(rounds[-1].bouts, number, line)
    return rounds


def _starts_next_round(name: str, current: WrittenRound) -> bool:
    """Whether this heading line opens a new round: it follows bouts, and is a repeat or one of MATCH_HEADINGS."""
    if not current.bouts:
        return False
    return name in current.heading or name in MATCH_HEADINGS


def _add_heading(rounds: list[WrittenRound], name: str, line: HeadingLine) -> None:
    if _starts_next_round(name, rounds[-1]):
        last_bout = rounds[-1].bouts[-1]
        if last_bout.asks_for_advice:
            raise InputError(f"the ? in line {last_bout.number} ends the transcript, so no round may follow.")
        rounds.append(WrittenRound({}, []))
    heading = rounds[-1].heading
    if name in heading:
        raise InputError(f"{name} is already given in line {heading[name].number}.")
    heading[name] = line


def _add_bout(bouts: list[BoutLine], number: int, line: str) -> None:
    if bouts and bouts[-1].asks_for_advice:
        raise InputError(f"the ? in line {bouts[-1].number} ends the transcript, so no bout may follow it.")
    bout = read_bout(number, line)
    if bout.drawn and bout.asks_for_advice:  # cards are drawn once a bout is over, so the ? belongs to the next bout
        bouts.append(replace(bout, asks_for_advice=False))
        bouts.append(BoutLine(number, asks_for_advice=True))
    else:
        bouts.append(bout)
