"""What a line would have gained over a table of choices, with each clause that could be added to it.

Lines filter the moves one after another. So for one line, the playbook's other lines and its base come down to an
*order* of preference among each decision's moves, and the move played is the first in that order that the line keeps.
One pass over the table then scores every way to add a clause about a card, one about the position, or both.

Gains are summed by the added clause about a card and by *bin*, which is a range of values of a word about the position.
A word with the thresholds 1 and 4 has three bins: below 1, 1 to 3, and 4 or more. The gain with the clause `word >= 1`
is then the sum of the last two bins.
"""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from durak_sim.native.intrinsics import DEEP_SCRATCH, deep_scratch, each, low_bit, pointer
from durak_sim.native.jit import inline, quick_entry
from durak_sim.native.structs import Integers
from durak_sim.playbooks.move_sets import keep
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.studies.discover.choices import EVERY_CLAUSE, HIGHEST_VALUE, IS_A_CARD, LOWEST_VALUE, Choices
from durak_sim.studies.discover.drafts import DENIAL_OFFSET, POSITION_COLUMNS

if POSITION_COLUMNS > DEEP_SCRATCH:  # `add_up` keeps a bin for each word in a stack buffer of this size
    raise OverflowError(
        f"there are {POSITION_COLUMNS} words about the position, but discover has room for {DEEP_SCRATCH}. "
        "Raise DEEP_SCRATCH in native/intrinsics.py."
    )

# A word's `steps`, its thresholds, cut its values into bins. The bins are numbered consecutively across all words.
# This list has the number of each word's first bin, and then the total.
FIRST_BINS = list(accumulate((len(word.thresholds) + 1 for word in POSITION_WORDS), initial=0))
BIN_COUNT = FIRST_BINS[-1]


def _bins_by_value() -> Integers:
    # The negative values come last, where a negative index finds them.
    values = [*range(HIGHEST_VALUE + 1), *range(LOWEST_VALUE, 0)]
    rows = []
    for column, word in enumerate(POSITION_WORDS):
        steps_reached = np.searchsorted(word.thresholds, values, "right")
        rows.append(FIRST_BINS[column] + steps_reached)
    return np.array(rows)


BINS = _bins_by_value()  # by word about the position, and by its value

# An order lists some rows of one decision in one integer, the most preferred in the lowest bits. It has each row's
# place plus 1, so that 0 ends the list. The rows 2, 0, 1 are thus 0x213.
ORDER_BITS = 4  # enough for MOST_MOVES
ORDER_MASK = (1 << ORDER_BITS) - 1
# A packed gain has a gain in its low half and the square in its high half, so that one addition counts both.
SQUARE_SHIFT = 32


class Question(NamedTuple):
    """A line whose gains are wanted."""

    decisions: Integers  # the indices of the decisions that are in its phases and meet its condition
    orders: Integers  # by decision of the whole table
    prefers: bool
    # Its description as two bit masks: the clauses that a move must fit, and those that it must not.
    required: int
    denied: int
    with_pairs: bool  # whether to score a clause about the card together with each clause about the position


@inline
def _packed(gain: int) -> int:
    return gain + ((gain * gain) << SQUARE_SHIFT)


def gains_and_squares(packed_sums: Any) -> tuple[Any, Any]:
    """Splits sums of packed gains into the sums of the gains and the sums of their squares.

    A negative sum of gains has borrowed 1 from the high half, so that half is rounded to the nearest integer.
    """
    half = 1 << (SQUARE_SHIFT - 1)
    squares = (packed_sums + half) >> SQUARE_SHIFT
    gains = packed_sums - (squares << SQUARE_SHIFT)
    return gains, squares


@inline
def _head_of(order: int, first_row: int) -> int:
    """The row of the table that comes first in an order. `first_row` is that of the order's decision."""
    return first_row + (order & ORDER_MASK) - 1


@inline
def _kept_by(table: Choices, decision: int, lines: Integers, rows: int) -> int:
    """Filters `rows`, a bit mask of a decision's rows, through these lines in turn, and returns the rows left."""
    for line in lines:
        rows = keep(rows, table.kept[decision, line])
    return rows


@inline
def _order_of(table: Choices, decision: int, above: Integers, below: Integers) -> int:
    """The rows that the lines above leave, in the order in which the lines below and the base would choose them."""
    row_count = table.first_rows[decision + 1] - table.first_rows[decision]
    every_row = (1 << row_count) - 1
    left = _kept_by(table, decision, above, every_row)
    order = 0
    shift = 0
    while left:
        best = low_bit(_kept_by(table, decision, below, left))
        order |= (best + 1) << shift
        left ^= 1 << best
        shift += ORDER_BITS
    return order


@quick_entry
def put_in_order(table: Choices, above: Integers, below: Integers, orders: Integers) -> int:
    """Fills in each decision's order for a line that would stand between the lines `above` and those `below`.

    Returns the packed gain of the playbook without such a line.
    """
    total = 0
    for decision in range(len(orders)):
        order = _order_of(table, decision, above, below)
        orders[decision] = order
        row = _head_of(order, table.first_rows[decision])
        total += _packed(table.gains[row])
    return total


@inline
def _every_bit_if(test: bool) -> int:
    return -int(test)


@inline
def _is_described(fits: int, question: Question) -> bool:
    """Whether a move with these clauses fits the line's description. It uses `&`, since `and` would branch."""
    has_the_required = fits & question.required == question.required
    lacks_the_denied = fits & question.denied == 0
    return has_the_required & lacks_the_denied


@inline
def _find_bins(table: Choices, decision: int, words: int, bins: Any) -> None:
    """Fills in the decision's bin for each of the first `words` words about the position."""
    for word in range(words):
        bins[word] = BINS[word, table.values[decision, word]]


@inline
def _add(sums: Any, clauses: int, offset: int, gain: int, bins: Any, words: int) -> None:
    """Adds a gain to `sums` for each clause in the bit mask `clauses`, in each of the first `words` of `bins`.

    A clause's number is its bit plus `offset`.
    """
    for bit in each(clauses):
        start = (offset + low_bit(bit)) * BIN_COUNT
        for word in range(words):
            sums[start + bins[word]] += gain


@inline
def _add_decision(table: Choices, question: Question, decision: int, bins: Any, sums: Any) -> None:
    """Adds to `sums` what the line would gain at one decision with each further clause, and with each negated one.

    The line plays the first row of the order that it keeps. So this walks the order once, and settles each clause at
    the first row that is kept with it. A clause with which no row is kept gains nothing.
    """
    words = POSITION_COLUMNS if question.with_pairs else 1  # the bins of any one word add up to the whole
    flip = _every_bit_if(not question.prefers)  # a line that avoids keeps the rows that do not fit
    first_row = table.first_rows[decision]
    order = question.orders[decision]
    gain_without_line = _packed(table.gains[_head_of(order, first_row)])
    open_clauses = IS_A_CARD | EVERY_CLAUSE  # the clauses with which the line has kept no row yet
    open_denials = EVERY_CLAUSE  # the same for the negated clauses
    while order and (open_clauses | open_denials):
        row = _head_of(order, first_row)
        order >>= ORDER_BITS
        fits = table.fits[row]
        described = _every_bit_if(_is_described(fits, question))
        keeping_clauses = open_clauses & ((described & fits) ^ flip)
        keeping_denials = open_denials & ((described & ~fits) ^ flip)
        open_clauses ^= keeping_clauses
        open_denials ^= keeping_denials
        gain = _packed(table.gains[row]) - gain_without_line
        if gain and (keeping_clauses | keeping_denials):
            # A line that gets no further clause about a card may get one about the position, so it needs all bins.
            without_clause = keeping_clauses & IS_A_CARD
            words_needed = POSITION_COLUMNS if without_clause else words
            _find_bins(table, decision, words_needed, bins)
            _add(sums, without_clause, 0, gain, bins, POSITION_COLUMNS)
            _add(sums, keeping_clauses & EVERY_CLAUSE, 0, gain, bins, words)
            _add(sums, keeping_denials, DENIAL_OFFSET, gain, bins, words)


@quick_entry
def add_up(table: Choices, question: Question, sums: Any) -> None:
    """Adds the line's packed gains to `sums`, by the number of the further clause of a card, and by bin."""
    bins = deep_scratch()
    for decision in question.decisions:
        _add_decision(table, question, decision, bins, pointer(sums))
