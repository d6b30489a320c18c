"""Command lines as text: those that users type after `cmd:`, and those that we print for them."""

import os
import re
import shlex
from collections.abc import Iterable

ON_WINDOWS = os.name == "nt"
PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


def split_command(command: str) -> list[str]:
    """A command's words. Quotes keep one together, and on Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if ON_WINDOWS:
        words.escape = ""
    return list(words)


def _quoted_for_windows(word: str) -> str:
    """Both cmd and PowerShell take the signs within double quotes as they are, and "" there for one such quote."""
    if PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", word)  # a program takes a backslash before a quote for an escape
    return '"' + escaped.replace('"', '""') + '"'


def join_command(words: Iterable[str]) -> str:
    """The words as a command that can be pasted into this system's shell."""
    return " ".join(map(_quoted_for_windows, words)) if ON_WINDOWS else shlex.join(words)
