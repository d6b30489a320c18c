"""What a line would have gained over a table of choices, with each clause that could be added to it.

Lines filter the moves one after another, so the others just give each decision's moves an order of liking. One pass
over the table then scores every way to add a clause of a card, a clause of the position, or both, to one line.
"""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from durak_sim.native.intrinsics import deep_scratch, each, low_bit, pointer
from durak_sim.native.jit import inline, quick_entry
from durak_sim.native.structs import Integers
from durak_sim.playbooks.move_sets import keep
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.studies.discover.choices import IS_A_CARD, Choices
from durak_sim.studies.discover.drafts import CARD_CLAUSES, POSITION_COLUMNS

# The steps of each word about the position cut its values into bins.
FIRST_BINS = [0, *accumulate(len(word.steps) + 1 for word in POSITION_WORDS)]
BINS = np.array(
    [
        first + np.searchsorted(word.steps, [*range(128), *range(-128, 0)], "right")
        for word, first in zip(POSITION_WORDS, FIRST_BINS[:-1], strict=True)
    ]
)
ALL_BINS = FIRST_BINS[-1]
DENIED = len(CARD_CLAUSES)  # a denial's place among the descriptions, less that of its clause
_CLAUSES = (1 << DENIED) - 1 << 1


class Question(NamedTuple):
    """A line at the decisions where its condition is met. Its description is two sets of clauses, as in `fits`."""

    chosen: Integers
    orders: Integers  # of every decision
    prefers: bool
    true: int
    false: int
    with_pairs: bool  # whether to score a clause about the card together with each about the position


@inline
def _with_square(gain: int) -> int:
    """A gain and its square in one word, so that one addition counts both."""
    return gain + (gain * gain << 32)


def gains_and_squares(sums: Any) -> tuple[Any, Any]:
    squares = sums + (1 << 31) >> 32
    return sums - (squares << 32), squares


@quick_entry
def put_in_order(table: Choices, above: Integers, below: Integers, orders: Integers) -> int:
    """Gives each decision the rows that reach a line between those `above` and `below`, as the others like them.

    A row has four bits, with its place from 1. Returns what the playbook gains without such a line.
    """
    total = 0
    for decision in range(len(orders)):
        first = table.first_rows[decision]
        order = 0
        shift = 0
        left = (1 << table.first_rows[decision + 1] - first) - 1
        for line in above:
            left = keep(left, table.kept[decision, line])
        while left:
            best = left
            for line in below:
                best = keep(best, table.kept[decision, line])
            order = order | low_bit(best) + 1 << shift
            left = left ^ best & -best
            shift = shift + 4
        orders[decision] = order
        total += _with_square(table.gains[first + (order & 15) - 1])
    return total


@inline
def _add(sums: Any, clauses: int, start: int, gain: int, bins: Any, words: int) -> None:
    for bit in each(clauses):
        row = (start + low_bit(bit)) * ALL_BINS
        for word in range(words):
            sums[row + bins[word]] += gain


@quick_entry
def add_up(table: Choices, question: Question, sums: Any) -> None:
    """Adds the line's gains to `sums`, by the place of the description that it would get, and by bin."""
    words = POSITION_COLUMNS if question.with_pairs else 1
    flip = 0 if question.prefers else -1
    bins = deep_scratch()
    for decision in question.chosen:
        before = table.first_rows[decision] - 1
        order = question.orders[decision]
        usual = _with_square(table.gains[before + (order & 15)])
        # With each clause, and with each denial, the line plays the first row that it keeps.
        clauses, denials = IS_A_CARD | _CLAUSES, _CLAUSES
        while order and clauses | denials:
            fits = table.fits[before + (order & 15)]
            gain = _with_square(table.gains[before + (order & 15)]) - usual
            described = -int((fits & question.true == question.true) & (fits & question.false == 0))
            by_clause = clauses & (described & fits ^ flip)
            by_denial = denials & (described & ~fits ^ flip)
            clauses = clauses ^ by_clause
            denials = denials ^ by_denial
            order = order >> 4
            if gain and by_clause | by_denial:
                for word in range(POSITION_COLUMNS if by_clause & IS_A_CARD else words):
                    bins[word] = BINS[word, table.values[decision, word]]
                _add(pointer(sums), by_clause & IS_A_CARD, 0, gain, bins, POSITION_COLUMNS)
                _add(pointer(sums), by_clause & _CLAUSES, 0, gain, bins, words)
                _add(pointer(sums), by_denial, DENIED, gain, bins, words)
