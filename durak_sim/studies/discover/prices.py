"""The price of a playbook's words: what it costs a reader to learn them, as a share of a score.

A change to a playbook must gain more than it adds to the price.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from durak_sim.playbooks.lines import Line, Not, names_in, parts_of
from durak_sim.playbooks.memory import Memory
from durak_sim.playbooks.word import Word

LINE_PRICE = 0.0005  # for any line, beside the price of its words
WORD_PRICE = 0.00015  # a line's n-th word costs n times this, since a long line is hard to keep in mind
NOT_PRICE = 0.0006  # for each `not`
EFFORT_PRICE = 0.00025  # for each unit of a word's effort
EFFORT_IF_HARD_TO_SAY = 3


class Length(NamedTuple):
    words: int
    denials: int  # how many of the clauses start with `not`
    effort: int  # of all its words


def effort_of(word: Word) -> int:
    """0 for a plain word about what is in sight. It is more for each level of memory, and for a hard wording."""
    return int(word.needs) + EFFORT_IF_HARD_TO_SAY * word.is_hard_to_say


def length_of(line: Line) -> Length:
    words = 1 if line.extreme else 0
    denials = 0
    effort = 0
    for clause in parts_of(line.description) + parts_of(line.condition):
        for name in names_in(clause):
            words += 1
            effort += effort_of(name.word)
        if isinstance(clause, Not):
            denials += 1
    return Length(words, denials, effort)


def price_of_line(words: Any, denials: Any, effort: Any) -> Any:
    """The price of a line of this length. It takes arrays too."""
    price_of_words = WORD_PRICE * words * (words + 1) / 2 + NOT_PRICE * denials + EFFORT_PRICE * effort
    return LINE_PRICE + price_of_words


def price(lines: Iterable[Line]) -> float:
    return math.fsum(price_of_line(*length_of(line)) for line in lines)


class Limits(NamedTuple):
    """What a new line may use. Beyond this, its price is infinite."""

    words: int
    memory: Memory
