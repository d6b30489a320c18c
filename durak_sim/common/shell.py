"""Command lines as text: those that users type after `cmd:`, and those that we print for them."""

import os
import re
import shlex
from collections.abc import Iterable

ON_WINDOWS = os.name == "nt"
PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")  # an argument that needs no quotes
_BACKSLASHES_BEFORE_A_QUOTE = re.compile(r'(\\+)(?="|$)')  # those at the end come before the closing quote


def split_command(command: str) -> list[str]:
    """A command's arguments. Quotes keep one together, and on Windows a backslash is part of a path."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if ON_WINDOWS:
        lexer.escape = ""
    return list(lexer)


def _quoted_for_windows(argument: str) -> str:
    """Both cmd and PowerShell take the signs within double quotes as they are, and "" there for one such quote."""
    if PLAIN_ON_WINDOWS.fullmatch(argument):
        return argument
    # A program takes a backslash before a quote for an escape, so these are doubled.
    escaped = _BACKSLASHES_BEFORE_A_QUOTE.sub(r"\1\1", argument)
    escaped = escaped.replace('"', '""')
    return f'"{escaped}"'


def join_command(arguments: Iterable[str]) -> str:
    """The arguments as a command that can be pasted into this system's shell."""
    if ON_WINDOWS:
        return " ".join(_quoted_for_windows(argument) for argument in arguments)
    return shlex.join(arguments)
