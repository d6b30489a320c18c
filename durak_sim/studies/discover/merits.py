"""The merit of a line by a table of choices: what it would have gained, less a margin for luck and less its price.

A clause's *number* is its key in CONDITIONS if it is about the position, and in DESCRIPTIONS if it is about a card. A
*denial* is a negated clause. gains.py explains bins, orders and packed gains.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from durak_sim.native.structs import Integers
from durak_sim.playbooks.lines import Not
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.stats.estimates import Floats
from durak_sim.studies.discover.choices import IS_A_CARD, Choices
from durak_sim.studies.discover.drafts import (
    CONDITIONS,
    DENIAL_OFFSET,
    DESCRIPTIONS,
    NO_CLAUSE,
    POSITION_CLAUSES,
    Clause,
    Draft,
)
from durak_sim.studies.discover.edits import Lines
from durak_sim.studies.discover.gains import (
    BIN_COUNT,
    BINS,
    FIRST_BINS,
    Question,
    add_up,
    gains_and_squares,
    put_in_order,
)
from durak_sim.studies.discover.phase_groups import Phases, bits_of
from durak_sim.studies.discover.prices import Length, Limits, effort_of, length_of, price, price_of_line

ERRORS_DEDUCTED = 2.0  # standard errors that are taken off a gain, since the best of many lines is partly lucky
MERIT_OF_NO_EFFECT = -1  # the loss of a whole score, so that a line which does nothing is never proposed
MOST_PRICES_KEPT = 32  # tables, each of a quarter of a megabyte

# For each clause about the position: its word's column, the first bin in which it is true, and the end of those bins.
_CLAUSE_COLUMNS = np.array([POSITION_WORDS.index(clause.word) for clause in POSITION_CLAUSES])
_FIRST_TRUE_BINS = BINS[_CLAUSE_COLUMNS, [clause.least for clause in POSITION_CLAUSES]]
_ENDS_OF_BINS = np.array(FIRST_BINS)[_CLAUSE_COLUMNS + 1]
_BINS_OF_FIRST_WORD = FIRST_BINS[1]  # each decision is in just one of these bins, so their sums add up to the total


def _by_pair_of_clauses(measure: Callable[[Clause], int], combine: np.ufunc = np.add) -> Integers:
    """A measure of two further clauses together, indexed by [position clause, card clause]. NO_CLAUSE measures 0."""
    of_conditions = [0, *(measure(clause) for clause in CONDITIONS.values())]
    of_descriptions = [0, *(measure(clause) for clause in DESCRIPTIONS.values())]
    return combine.outer(of_conditions, of_descriptions)


# What two further clauses add to a line.
_ADDED_DENIALS = _by_pair_of_clauses(lambda clause: isinstance(clause.expression, Not))
_ADDED_EFFORT = _by_pair_of_clauses(lambda clause: effort_of(clause.word))
_MEMORY_NEEDED = _by_pair_of_clauses(lambda clause: clause.word.needs, np.maximum)
_POSITION_NUMBERS, _CARD_NUMBERS = np.indices(_ADDED_DENIALS.shape)
_ADDED_POSITION_WORDS = (_POSITION_NUMBERS != NO_CLAUSE).astype(np.int64)
_ADDED_CARD_WORDS = (_CARD_NUMBERS != NO_CLAUSE).astype(np.int64)


@lru_cache(maxsize=MOST_PRICES_KEPT)
def _prices_with_clauses(length: Length, has_description: bool, limits: Limits) -> Floats:
    """The prices of a line with two further clauses, indexed by [position clause, card clause]."""
    words = length.words + _ADDED_POSITION_WORDS
    if has_description:  # without a description, the clause about a card takes the place of the word `pass`
        words += _ADDED_CARD_WORDS
    prices = price_of_line(words, length.denials + _ADDED_DENIALS, length.effort + _ADDED_EFFORT)
    is_beyond_limits = (words > limits.words) | (limits.memory < _MEMORY_NEEDED)
    return np.where(is_beyond_limits, np.inf, prices)


def _by_position_clause(sums_by_bin: Integers) -> Integers:
    """Turns rows of sums for each bin into rows for NO_CLAUSE and for each of CONDITIONS."""
    no_bins = np.zeros(sums_by_bin.shape[1], np.int64)
    before_bin = np.vstack([no_bins, sums_by_bin.cumsum(axis=0)])
    whole = before_bin[_BINS_OF_FIRST_WORD]
    where_true = before_bin[_ENDS_OF_BINS] - before_bin[_FIRST_TRUE_BINS]
    where_denied = whole - where_true
    return np.vstack([whole, where_true, where_denied])


def _required_and_denied(draft: Draft) -> tuple[int, int]:
    """A draft's description as two sets of clauses: those that a move must fit, and those that it must not."""
    required = IS_A_CARD
    denied = 0
    for number in draft.description:
        if DESCRIPTIONS[number].denied:
            denied |= 1 << (number - DENIAL_OFFSET)
        else:
            required |= 1 << number
    return required, denied


class Slot(NamedTuple):
    """The place where a line would stand, as in an Edit."""

    without: tuple[int, ...]
    place: int


class Extensions(NamedTuple):
    """The best way to extend a draft with each further clause of a card. Both fields are by that clause's number."""

    merits: Floats
    position_clauses: list[int]  # the further clause of the position that gives this merit


class _Orders(NamedTuple):
    """How the other lines treat the table's decisions, for a line in some slot."""

    by_decision: Integers
    packed_gain: int  # of the playbook while the slot is empty


class Scorer:
    """Scores drafts for a playbook by a table of its decisions in some phases.

    `unit` is the sum of gains that stands for a whole score, over all the games of the table.
    """

    def __init__(self, table: Choices, decisions: int, unit: int, lines: Lines, phases: Phases, limits: Limits) -> None:
        self.lines = lines
        self.places_in_phases = [place for place, line in enumerate(lines) if line.phases & phases]
        self._table = table
        self._decisions = decisions
        self._unit = unit
        self._limits = limits
        self._values_by_word = np.ascontiguousarray(table.values[:decisions].T)
        self._known_extensions: dict[tuple[Slot, Draft], Extensions] = {}
        self._known_orders: dict[Slot, _Orders] = {}

    def extensions(self, slot: Slot, draft: Draft) -> Extensions:
        """Scores the draft with each further clause. Only an empty draft may get two, one of each kind."""
        if (slot, draft) not in self._known_extensions:
            self._known_extensions[slot, draft] = self._score_extensions(slot, draft)
        return self._known_extensions[slot, draft]

    def _score_extensions(self, slot: Slot, draft: Draft) -> Extensions:
        sums = self._packed_gains(slot, draft)
        prices = _prices_with_clauses(length_of(draft.line), bool(draft.description), self._limits)
        # The columns are the card clauses. The first `paired` of them are also scored with each position clause.
        # Column 0, which is NO_CLAUSE, is always among these.
        paired = sums.shape[1] if draft.is_empty else 1

        paired_sums = _by_position_clause(sums[:, :paired])
        paired_merits = self._merits(slot, paired_sums, prices[:, :paired])
        unpaired_sums = sums[:_BINS_OF_FIRST_WORD, paired:].sum(axis=0)
        unpaired_merits = self._merits(slot, unpaired_sums, prices[NO_CLAUSE, paired:])

        merits = np.append(paired_merits.max(axis=0), unpaired_merits)
        position_clauses = paired_merits.argmax(axis=0).tolist() + [NO_CLAUSE] * len(unpaired_merits)
        return Extensions(merits, position_clauses)

    def _packed_gains(self, slot: Slot, draft: Draft) -> Integers:
        """The draft's gains over an empty slot, by bin and by the number of a further clause of a card."""
        required, denied = _required_and_denied(draft)
        question = Question(
            decisions=self._decisions_met(draft),
            orders=self._orders(slot).by_decision,
            prefers=draft.prefers,
            required=required,
            denied=denied,
            with_pairs=draft.is_empty,
        )
        sums = np.zeros((1 + len(DESCRIPTIONS), BIN_COUNT), np.int64)
        add_up(self._table, question, sums)
        return sums.T

    def _decisions_met(self, draft: Draft) -> Integers:
        """The decisions that are in the draft's phases and meet its condition."""
        phases = self._table.phases[: self._decisions]
        is_met = (bits_of(draft.phases) >> phases) & 1 != 0
        for number in draft.condition:
            clause = CONDITIONS[number]
            values = self._values_by_word[POSITION_WORDS.index(clause.word)]
            is_met &= values < clause.least if clause.denied else values >= clause.least
        return np.flatnonzero(is_met)

    def _orders(self, slot: Slot) -> _Orders:
        if slot not in self._known_orders:
            others = np.array([place for place in self.places_in_phases if place not in slot.without], np.int64)
            above = others[others < slot.place]
            below = others[others >= slot.place]
            orders = np.zeros(self._decisions, np.int64)
            packed_gain = put_in_order(self._table, above, below, orders)
            self._known_orders[slot] = _Orders(orders, packed_gain)
        return self._known_orders[slot]

    def _merits(self, slot: Slot, packed_gains: Integers, prices: Floats) -> Any:
        """The merits of lines in a slot, from their gains over the empty slot and their prices."""
        gains, squares = gains_and_squares(packed_gains + self._orders(slot).packed_gain)
        cautious_gains = (gains - ERRORS_DEDUCTED * np.sqrt(squares)) / self._unit
        price_saved = price(self.lines[place] for place in slot.without)
        merits = cautious_gains + price_saved - prices
        has_no_effect = (squares == 0) & (merits <= 0) & np.isfinite(prices)
        return np.where(has_no_effect, MERIT_OF_NO_EFFECT, merits)
