"""Cards in a text, with suit signs."""

import re
from collections.abc import Iterable

from durak_sim.game.notation import face


def with_suit_signs(text: str, names: Iterable[str] = ()) -> str:
    """Players' `names` stay as they are, whatever they look like."""
    kept = "".join(rf"(?<!\w){re.escape(name)}(?!\w)|" for name in sorted(names, key=len, reverse=True) if name)
    return re.sub(rf"{kept}\b([2-9TJQKA][CDHS])\b", lambda found: face(found[1]) if found[1] else found[0], text)
