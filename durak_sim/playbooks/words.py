"""The whole vocabulary. A release freezes its names and their meanings."""

from durak_sim.playbooks import card_words, position_words
from durak_sim.playbooks.word import DECLARED

POSITION_WORDS, CARD_WORDS = (
    [word for word in DECLARED.values() if word.meaning.__module__ == module.__name__]
    for module in (position_words, card_words)
)
WORDS = POSITION_WORDS + CARD_WORDS
PASS_WORD = DECLARED["pass"]
# Every name that a line can use, with its word and whether it is that word's opposite.
NAMES = {word.name: (word, False) for word in WORDS} | {"take": (PASS_WORD, False)}
NAMES |= {word.opposite: (word, True) for word in WORDS if word.opposite}
