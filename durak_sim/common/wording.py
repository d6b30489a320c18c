"""Users' names and counts in sentences. Whatever a name holds, it stays text."""

import re
import unicodedata
import zlib
from collections.abc import Sequence

LONGEST_NAME = 48  # characters of a label
_HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs")  # Unicode's control characters, format characters and surrogates
_TAG_MASK = 0xFFFF  # a tag has four hexadecimal digits
_FOLDERS = re.compile(r"(?<![\w./\\-])[\w./\\-]*[/\\](?=[\w.-]+\.\w)")  # the part of a path before a file's name
_LONG_LIST = re.compile(
    r"[\[(][^\])]{12,}[\])]"  # twelve or more characters in brackets
    r"|(?<==)([-+.e\d]+,){3,}[-+.e\d]+"  # four or more numbers after an =
)


def _printable_character(character: str) -> str:
    if character != "\n" and unicodedata.category(character) in _HIDDEN_CATEGORIES:
        return ascii(character).strip("'")
    return character


def printable(text: object) -> str:
    """The text with control characters spelled out, so that a name cannot steer a terminal."""
    return "".join(_printable_character(character) for character in str(text))


def _on_one_line(text: object) -> str:
    return printable(text).replace("\n", "\\n")


def clipped(text: object, longest: int = 60) -> str:
    """The text on one line. A long one loses its middle."""
    line = _on_one_line(text)
    if len(line) <= longest:
        return line
    head_length = longest // 2
    tail_length = longest - head_length - len("…")
    return f"{line[:head_length]}…{line[-tail_length:]}"


def label(name: object, longest: int = LONGEST_NAME) -> str:
    """A name on one line. A long one loses its lists of numbers first, then its folders, and then its middle.

    It then ends in a tag, made from the whole name, which tells it from others that are shortened to the same text.
    """
    whole_name = _on_one_line(name)
    if len(whole_name) <= longest:
        return whole_name
    checksum = zlib.crc32(whole_name.encode()) & _TAG_MASK
    tag = f" ~{checksum:04x}"
    room = longest - len(tag)
    shorter = _LONG_LIST.sub("[…]", whole_name)
    if len(shorter) > room:
        shorter = _FOLDERS.sub("", shorter)
    return clipped(shorter, room) + tag


def joined(names: Sequence[str], most: int = 4) -> str:
    """The names as a list in a sentence, as in "a, b and c". More than `most` end as in "and 3 others"."""
    if len(names) > most:
        shown = most - 1
        names = [*names[:shown], f"{len(names) - shown} others"]
    *leading, last = names
    if not leading:
        return last
    return f"{', '.join(leading)} and {last}"


def plural(count: int, noun: str) -> str:
    """A count with its noun, as in "1 game" or "2,000 matches"."""
    if count == 1:
        ending = ""
    elif noun.endswith("ch"):
        ending = "es"
    else:
        ending = "s"
    return f"{count:,} {noun}{ending}"
