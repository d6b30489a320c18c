"""The whole vocabulary. A release freezes its names and their meanings."""

from types import ModuleType
from typing import NamedTuple

from durak_sim.playbooks import card_words, position_words
from durak_sim.playbooks.word import DECLARED, Word

TAKE = "take"  # a defender's name for the pass


class Named(NamedTuple):
    """What a name in a line stands for: a word, or the opposite of that word."""

    word: Word
    is_opposite: bool = False


def _declared_in(module: ModuleType) -> list[Word]:
    return [word for word in DECLARED.values() if word.meaning.__module__ == module.__name__]


POSITION_WORDS = _declared_in(position_words)
CARD_WORDS = _declared_in(card_words)
WORDS = POSITION_WORDS + CARD_WORDS
PASS_WORD = DECLARED["pass"]

# Every name that a line can use.
NAMES = {word.name: Named(word) for word in WORDS}
NAMES[TAKE] = Named(PASS_WORD)
NAMES |= {word.opposite: Named(word, is_opposite=True) for word in WORDS if word.opposite}
