"""How much of the earlier bouts a player must remember, in order to know whether a word is true."""

from enum import IntEnum


class Memory(IntEnum):
    """Each level includes the ones before it."""

    NONE = 0  # only what is in sight: one's own hand, the table, the stock, the sizes of the hands and the score
    PICKUPS = 1  # also the cards that were seen to go into a hand
    ALL = 2  # also the discards, and so which cards are left

    @classmethod
    def named(cls, name: str) -> "Memory":
        return cls[name.upper()]

    @property
    def typed(self) -> str:
        """As the option --memory has it."""
        return self.name.lower()

    @property
    def in_words(self) -> str:
        """It follows "the lines need"."""
        return _IN_WORDS[self]


_IN_WORDS = {
    Memory.NONE: "no memory of earlier bouts",
    Memory.PICKUPS: "a memory of the cards that were picked up",
    Memory.ALL: "a count of every card that was played",
}
