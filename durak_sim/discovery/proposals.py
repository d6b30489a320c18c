"""Proposing edits from a table of choices: the lines whose moves would have gained most.

Lines filter the moves one after another, so the others just give each decision's moves an order of liking. One pass
over the table then scores every way to add a clause of a card, a clause of the position, or both, to one line.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from durak_sim.discovery.choices import MOST_MOVES, Choices
from durak_sim.discovery.drafts import CARD_COLUMNS, CONDITIONS, DESCRIPTIONS, POSITION_CLAUSES, POSITION_COLUMNS, Draft
from durak_sim.discovery.edits import LINE_PRICE, Edit, Lines, Phases, edited, price, price_of_line, words_in
from durak_sim.native.intrinsics import low_bit
from durak_sim.native.jit import entry, inline, outlined
from durak_sim.native.structs import Words
from durak_sim.playbooks.lines import Not
from durak_sim.playbooks.move_sets import keep
from durak_sim.playbooks.words import POSITION_WORDS

DOUBT = 2.0  # standard errors that are taken off a gain
STARTS, CLIMBS, PROPOSED = 3, 3, 10  # new lines for each verb and end; steps from each; edits in all

# The steps of each word about the position cut its values into bins.
_FIRST_BINS = [0, *accumulate(len(word.steps) + 1 for word in POSITION_WORDS)]
_BINS = np.array(
    [
        first + np.searchsorted(word.steps, [*range(128), *range(-128, 0)], "right")
        for word, first in zip(POSITION_WORDS, _FIRST_BINS[:-1], strict=True)
    ]
)
_COLUMNS = np.array([POSITION_WORDS.index(clause.word) for clause in POSITION_CLAUSES])
_LOWEST, _ENDS = _BINS[_COLUMNS, [clause.least for clause in POSITION_CLAUSES]], np.array(_FIRST_BINS)[_COLUMNS + 1]
# By the clause about the position, and then by that about a card.
_DENIALS = np.add.outer(
    *([0, *(isinstance(one.expression, Not) for one in own.values())] for own in (CONDITIONS, DESCRIPTIONS))
)
_ON_POSITION, _ON_CARD = np.minimum(np.indices(_DENIALS.shape), 1)


class Question(NamedTuple):
    """What a line would gain at the `chosen` decisions, between the lines `above` and `below`."""

    chosen: Words
    above: Words
    below: Words
    prefers: bool
    description: Words
    with_pairs: bool  # whether to score a clause about the card together with each about the position


@inline
def _put_in_order(table: Choices, question: Question, decision: int, order: Words) -> int:
    """The rows that reach the line, as the rest of the playbook likes them. Returns how many there are."""
    first, moves = table.first_rows[decision], 0
    left = (1 << table.first_rows[decision + 1] - first) - 1
    for line in question.above:
        left = keep(left, table.kept[decision, line])
    while left:
        best = left
        for line in question.below:
            best = keep(best, table.kept[decision, line])
        order[moves], left, moves = first + low_bit(best), left ^ best & -best, moves + 1
    return moves


@outlined
def _add_up_in(table: Choices, question: Question, sums: Any, order: Words, gains: Any, found: Any) -> tuple[int, int]:
    total = squares = 0
    for decision in question.chosen:
        moves, fitting = _put_in_order(table, question, decision, order), 0
        for place in range(moves):
            fits = 1
            for clause in question.description:
                fits &= table.fits[order[place], clause]
            fitting |= fits << place
        usual = table.gains[order[0]]
        total, squares = total + usual, squares + usual * usual
        if moves == 1 or not (fitting if question.prefers else fitting & 1):
            continue
        gains[:] = usual
        for place in range(moves - 1, -1, -1):
            row, gain = table.fits[order[place]], table.gains[order[place]]
            if fitting >> place & 1:
                for clause in range(CARD_COLUMNS):
                    gains[clause] = gain if row[clause] == np.int8(question.prefers) else gains[clause]
            elif not question.prefers:
                gains[:] = gain
        for clause in range(CARD_COLUMNS):
            found[clause], found[CARD_COLUMNS + clause] = gains[clause] - usual, gains[clause] ** 2 - usual**2
        for word in range(POSITION_COLUMNS):
            of_the_bin = sums[_BINS[word, table.values[decision, word]]]
            if word == 0 or question.with_pairs:
                for column in range(2 * CARD_COLUMNS):
                    of_the_bin[column] += found[column]
            elif found[0]:
                of_the_bin[0] += found[0]
                of_the_bin[CARD_COLUMNS] += found[CARD_COLUMNS]
            else:
                break
    return total, squares


@entry
def _add_up(table: Choices, question: Question, sums: Any) -> tuple[int, int]:
    """Adds the gains to `sums`, by bin and by the clause about a card that the line gets. Their squares follow them.

    Returns both sums for the playbook without the line, which the others leave out.
    """
    gains, found = np.zeros(CARD_COLUMNS, np.int8), np.zeros(2 * CARD_COLUMNS, np.int32)
    return _add_up_in(table, question, sums, np.zeros(MOST_MOVES, np.int64), gains, found)


class Slot(NamedTuple):
    """The place where a line would stand, as in an Edit."""

    without: tuple[int, ...]
    place: int


class Scored(NamedTuple):
    merit: float
    slot: Slot
    draft: Draft


class Proposer:
    """Proposes edits. `unit` is the sum of gains that stands for a whole score, over all the games of the table."""

    def __init__(
        self, table: Choices, decisions: int, unit: int, lines: Lines, group: Sequence[Phases], most_words: int
    ) -> None:
        self._most_words = most_words
        self._table, self._decisions, self._unit, self._lines, self._group = table, decisions, unit, lines, group
        self._values = np.ascontiguousarray(table.values[:decisions].T)
        self._known_merits: dict[tuple[Slot, Draft], Any] = {}
        self._without: dict[Slot, tuple[int, int]] = {}

    def _sums(self, slot: Slot, draft: Draft) -> tuple[Any, tuple[int, int]]:
        met = sum(1 << phase for phase in draft.phases) >> self._table.phases[: self._decisions] & 1 != 0
        for clause in (CONDITIONS[place] for place in draft.condition):
            met &= (self._values[POSITION_WORDS.index(clause.word)] >= clause.least) != clause.denied
        others = np.array(
            [at for at, line in enumerate(self._lines) if at not in slot.without and line.phases & draft.phases],
            np.int64,
        )
        sums, clauses = np.zeros((_FIRST_BINS[-1], 2 * CARD_COLUMNS), np.int32), np.array([0, *draft.description])
        sides = others[others < slot.place], others[others >= slot.place]
        question = Question(np.flatnonzero(met), *sides, draft.prefers, clauses, not draft.size)
        return sums, _add_up(self._table, question, sums)

    def _sums_without(self, slot: Slot) -> tuple[int, int]:
        nothing = frozenset([CARD_COLUMNS - 1])  # no card fits a column that is padding
        if slot.without and slot not in self._without:
            self._without[slot] = self._sums(slot, Draft(self._group[-1], True, nothing))[1]
        return self._without.get(slot, (0, 0))

    def _all_merits(self, slot: Slot, draft: Draft) -> Any:
        """The merit of the draft with each clause of the position and each of a card added, or with none."""
        up_to = np.vstack([np.zeros(2 * CARD_COLUMNS), self._sums(slot, draft)[0].cumsum(axis=0)])
        whole, reached = up_to[_FIRST_BINS[1]], up_to[_ENDS] - up_to[_LOWEST]
        both = np.vstack([whole, reached, whole - reached]).reshape(-1, 2, CARD_COLUMNS)[:, :, : _DENIALS.shape[1]]
        gains, squares = (both[:, part] + start for part, start in enumerate(self._sums_without(slot)))
        words, denials = words_in(draft.line)
        # The first clause about a card takes the place of the word `pass`.
        lengths = words + _ON_POSITION + _ON_CARD * bool(draft.description)
        prices = price_of_line(lengths, denials + _DENIALS)
        prices += LINE_PRICE - price(self._lines[at] for at in slot.without)
        merits = (gains - DOUBT * np.sqrt(squares)) / self._unit - prices
        is_too_long = (lengths > self._most_words) | ((1 if draft.size else 2) < _ON_POSITION + _ON_CARD)
        return np.where(is_too_long | (squares == 0) & (merits <= 0), -1, merits)

    def _longer(self, slot: Slot, draft: Draft, most: int = 1) -> Iterator[Scored]:
        """The best, each with another clause of a card."""
        if (slot, draft) not in self._known_merits:
            merits = self._all_merits(slot, draft)
            self._known_merits[slot, draft] = merits.max(axis=0), merits.argmax(axis=0).tolist()
        merits, positions = self._known_merits[slot, draft]
        for card in np.argsort(-merits, kind="stable")[:most].tolist():
            description, condition = draft.description | {card} - {0}, draft.condition | {positions[card]} - {0}
            yield Scored(merits[card], slot, draft._replace(description=description, condition=condition))

    def _neighbours(self, slot: Slot, draft: Draft) -> list[Scored]:
        """The drafts with up to one clause taken out and two put in, the best first."""
        drafts = [draft, *(draft._replace(phases=phases) for phases in self._group if draft.phases in self._group)]
        drafts += [draft._replace(description=draft.description - {clause}) for clause in sorted(draft.description)]
        drafts += [draft._replace(condition=draft.condition - {clause}) for clause in sorted(draft.condition)]
        drafts += [draft.turned_round()] if len(draft.description) == 1 else []
        return _best_first(found for shorter in drafts for found in self._longer(slot, shorter))

    def _climbed(self, start: Scored) -> Scored:
        for _ in range(CLIMBS):
            start = _best_first([start, *self._neighbours(start.slot, start.draft)])[0]
        return start

    def _new_lines(self) -> Iterator[Scored]:
        ours = [at for at, line in enumerate(self._lines) if line.phases & self._group[-1]]
        slots = [Slot((), place) for place in [*ours, len(self._lines)]]
        for slot in dict.fromkeys([slots[0], slots[-1]]):
            for draft in (Draft(phases, prefers) for phases in self._group[:2] for prefers in (True, False)):
                yield from map(self._climbed, self._longer(slot, draft, STARTS))

    def _rewordings(self) -> Iterator[Scored]:
        for place, line in enumerate(self._lines):
            if line.phases & self._group[-1] and (draft := Draft.of(line)):
                best, *others = self._neighbours(Slot((place,), place), draft)
                yield from [self._climbed(best), best, *others[:1]]

    def edits(self) -> list[Edit]:
        """The most promising first. Those of the same merit are taken to make the same moves."""
        found: dict[float, Edit] = {}
        for merit, slot, draft in _best_first([*self._new_lines(), *self._rewordings()]):
            edit = Edit(*slot, draft.line)
            if merit > -1 and edited(self._lines, edit) != self._lines:
                found.setdefault(merit, edit)
        return list(found.values())[:PROPOSED]


def _best_first(found: Any) -> list[Scored]:
    return sorted(found, key=lambda scored: -scored.merit)
