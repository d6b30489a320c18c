"""One spelling for all that people type in several ways: capitals, spaces, apostrophes and signs."""

import re
import unicodedata

from durak_sim.common.errors import InputError
from durak_sim.playbooks.words import NAMES

LONGEST_LINE = 1000  # characters
SPELLINGS = {
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    "=>": ">=",
    "=<": "<=",
    "<>": "!=",
    "[": "(",
    "]": ")",
    "−": "-",
}
APOSTROPHES = "[’‘´`ʼ′]"
HYPHEN = r"(?<=[a-z])-(?=[a-z])"
NUMBER_OR_BULLET = r"^(\(?\d+[.):]|[-*•–]) ?(?=[a-z])"


def _pattern_of_spaced_names() -> re.Pattern[str]:
    """A pattern for any word's name, typed with underscores or with spaces. The longest name that fits is taken."""
    names = NAMES.keys() - {"only_trumps"}  # "lead only trumps" is not about that word
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    any_name = "|".join(name.replace("_", "[ _]") for name in longest_first)
    return re.compile(rf"\b({any_name})\b")


_SPACED_NAME = _pattern_of_spaced_names()


def plain_text(typed: str) -> str:
    """The text in lower case, with one spelling for each sign, and without a number or a bullet in front."""
    if len(typed) > LONGEST_LINE:
        raise InputError(f"it is longer than the limit of {LONGEST_LINE:,} characters.")
    text = re.sub(APOSTROPHES, "'", typed)
    text = unicodedata.normalize("NFKC", text).lower()
    text = text.rstrip(".;!")
    text = re.sub(HYPHEN, "_", text)
    for spelling, sign in SPELLINGS.items():
        text = text.replace(spelling, sign)
    text = " ".join(text.split())
    text = _SPACED_NAME.sub(lambda match: match[0].replace(" ", "_"), text)
    return re.sub(NUMBER_OR_BULLET, "", text)
