"""Cards in a text, with suit signs and colour where the reader's screen can show them."""

import os
import re
from collections.abc import Callable, Iterable
from typing import IO

from rich.console import detect_legacy_windows

from durak_sim.notation import face

RED, PLAIN = "\x1b[31m", "\x1b[39m"


def dressed(text: str, names: Iterable[str] = (), dress: Callable[[str], str] = face) -> str:
    """The text with suit signs for its cards. Players' `names` stay as they are, whatever they look like."""
    kept = "".join(rf"(?<!\w){re.escape(name)}(?!\w)|" for name in sorted(names, key=len, reverse=True) if name)
    return re.sub(rf"{kept}\b([2-9TJQKA][CDHS])\b", lambda found: dress(found[1]) if found[1] else found[0], text)


def shows_signs(file: IO[str]) -> bool:
    """Whether cards get suit signs, as only in a terminal. Elsewhere they stay as they can be typed."""
    return file.isatty() and "utf" in (getattr(file, "encoding", "") or "").lower()


def for_screen(text: str, file: IO[str], names: Iterable[str] = ()) -> str:
    if not shows_signs(file):
        return text
    colours = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb" and not detect_legacy_windows()
    return dressed(text, names, lambda card: f"{RED}{face(card)}{PLAIN}" if colours and card[1] in "DH" else face(card))
