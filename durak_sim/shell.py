"""Command lines as text: those that users type after `cmd:`, and those that we print for them."""

import os
import shlex
import subprocess
from collections.abc import Iterable


def split_command(command: str) -> list[str]:
    """A command's words. Quotes keep one together, and on Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.name == "nt":
        words.escape = ""
    return list(words)


def join_command(words: Iterable[str]) -> str:
    """The words as a command for this system."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
