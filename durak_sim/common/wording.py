"""Users' names and counts in sentences. Whatever a name holds, it stays text."""

import re
import unicodedata
import zlib
from collections.abc import Sequence

LONGEST_NAME = 48


def printable(text: object) -> str:
    """The text with control characters spelled out, so that a name cannot steer a terminal."""
    hidden = ("Cc", "Cf", "Cs")
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in hidden and char != "\n" else char for char in str(text)
    )


def clipped(text: object, longest: int = 60) -> str:
    """The text on one line. A long one loses its middle."""
    line = printable(text).replace("\n", "\\n")
    return line if len(line) <= longest else f"{line[: longest // 2]}…{line[1 - (longest + 1) // 2 :]}"


def label(name: object, longest: int = LONGEST_NAME) -> str:
    """A name on one line. A long one loses its lists of numbers first, and gets a tag that tells it from its kin."""
    whole = clipped(name, 10**9)
    if len(whole) <= longest:
        return whole
    tag = f" ~{zlib.crc32(whole.encode()) & 0xFFFF:04x}"
    return (
        clipped(re.sub(r"[\[(][^\])]{12,}[\])]|(?<==)([-+.e\d]+,){3,}[-+.e\d]+", "[…]", whole), longest - len(tag))
        + tag
    )


def joined(names: Sequence[str], most: int = 4) -> str:
    """The words as a list in a sentence, as in "a, b and c"."""
    *first, last = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"]
    return f"{', '.join(first)} and {last}" if first else last


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"
