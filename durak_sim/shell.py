"""Command lines as text: those that users type after `cmd:`, and those that we print for them."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w./:=+-][\w./:=+@-]*")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'[$`!"“”„\x00-\x1f]|\\(\\|$)')


def split_command(command: str) -> list[str]:
    """A command's words. Quotes keep one together, and on Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.name == "nt":
        words.escape = ""
    return list(words)


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    if not _SPECIAL_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    if os.name != "nt":
        return shlex.quote(word)
    # PowerShell takes a $ for a variable unless a quote follows it, and a word ends with the quotes that it opens with.
    if (lead := _PLAIN.match(word)) and "$" in word:
        pieces = re.split(r"(?<=\$)(.)", word[lead.end() :])
        return lead[0] + "".join(piece if place % 2 else _in_quotes(piece) for place, piece in enumerate(pieces))
    return _in_quotes(word)


def _in_quotes(text: str) -> str:
    """The text in quotes, as Windows reads a command line."""
    return '"' + subprocess.list2cmdline([f" {text}"])[2:] if text else ""


def join_command(words: Iterable[str]) -> str:
    """The words as a command. It has double quotes, which mean the same to sh, cmd.exe and PowerShell."""
    return " ".join(map(_quoted, words))
