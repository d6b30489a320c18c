"""The price of a playbook's words: what it costs a reader to learn them, as a share of a score.

A change to a playbook must gain more than it adds to the price.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from durak_sim.playbooks.lines import Line, Not, names_in, parts_of

LINE_PRICE = 0.0005  # for any line, beside the price of its words
WORD_PRICE = 0.00015  # a line's n-th word costs n times this, since a long line is hard to keep in mind
NOT_PRICE = 0.0006  # for each `not`


class Length(NamedTuple):
    words: int
    denials: int  # how many of the clauses start with `not`


def length_of(line: Line) -> Length:
    words = 1 if line.extreme else 0
    denials = 0
    for clause in parts_of(line.description) + parts_of(line.condition):
        words += len(list(names_in(clause)))
        if isinstance(clause, Not):
            denials += 1
    return Length(words, denials)


def price_of_line(words: Any, denials: Any) -> Any:
    """The price of a line of this length. It takes arrays too."""
    price_of_words = WORD_PRICE * words * (words + 1) / 2 + NOT_PRICE * denials
    return LINE_PRICE + price_of_words


def price(lines: Iterable[Line]) -> float:
    lengths = [length_of(line) for line in lines]
    return math.fsum(price_of_line(length.words, length.denials) for length in lengths)
