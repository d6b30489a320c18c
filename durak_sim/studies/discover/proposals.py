"""Proposing edits from a table of choices: the lines whose moves would have gained most."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from durak_sim.native.structs import Integers
from durak_sim.playbooks.lines import Not
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.studies.discover.choices import IS_A_CARD, Choices
from durak_sim.studies.discover.drafts import CONDITIONS, DESCRIPTIONS, POSITION_CLAUSES, Draft
from durak_sim.studies.discover.edits import LINE_PRICE, Edit, Lines, Phases, edited, price, price_of_line, words_in
from durak_sim.studies.discover.gains import BINS, DENIED, FIRST_BINS, Question, add_up, gains_and_squares, put_in_order

DOUBT = 2.0  # standard errors that are taken off a gain
STARTS, CLIMBS = 4, 3  # fresh lines for each verb and place; steps from each
NEW_LINES, REPLACEMENTS = 5, 2  # that are proposed; the second is for each line
HOPELESS = -0.004  # a merit

_COLUMNS = np.array([POSITION_WORDS.index(clause.word) for clause in POSITION_CLAUSES])
_LOWEST = BINS[_COLUMNS, [clause.least for clause in POSITION_CLAUSES]]
_ENDS = np.array(FIRST_BINS)[_COLUMNS + 1]
# By the clause about the position, and then by that about a card.
_DENIALS = np.add.outer(
    *([0, *(isinstance(one.expression, Not) for one in own.values())] for own in (CONDITIONS, DESCRIPTIONS))
)
_ON_POSITION, _ON_CARD = np.minimum(np.indices(_DENIALS.shape), 1)


@cache
def _prices(words: int, denials: int, is_described: bool, most_words: int) -> Any:
    """Of a line with each clause of the position and each of a card added. It is infinite for one that is too long."""
    lengths = words + _ON_POSITION + _ON_CARD * is_described  # the first about a card takes the place of `pass`
    return np.where(lengths > most_words, np.inf, LINE_PRICE + price_of_line(lengths, denials + _DENIALS))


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
        self._table = table
        self._decisions = decisions
        self._unit = unit
        self._lines = lines
        self._group = group
        self._ours = [at for at, line in enumerate(lines) if line.phases & group[-1]]
        self._values = np.ascontiguousarray(table.values[:decisions].T)
        self._known_merits: dict[tuple[Slot, Draft], Any] = {}
        self._known_orders: dict[Slot, tuple[Integers, int]] = {}

    def _orders(self, slot: Slot) -> tuple[Integers, int]:
        if slot not in self._known_orders:
            others = np.setdiff1d(self._ours, slot.without).astype(np.int64)
            orders = np.zeros(self._decisions, np.int64)
            sides = others[others < slot.place], others[others >= slot.place]
            self._known_orders[slot] = orders, put_in_order(self._table, *sides, orders)
        return self._known_orders[slot]

    def _sums(self, slot: Slot, draft: Draft) -> Any:
        """By bin, and by the place of a further description."""
        met = sum(1 << phase for phase in draft.phases) >> self._table.phases[: self._decisions] & 1 != 0
        for clause in (CONDITIONS[place] for place in draft.condition):
            met &= (self._values[POSITION_WORDS.index(clause.word)] >= clause.least) != clause.denied
        true = sum(1 << place for place in draft.description if place <= DENIED) | IS_A_CARD
        false = sum(1 << place - DENIED for place in draft.description if place > DENIED)
        question = Question(np.flatnonzero(met), self._orders(slot)[0], draft.prefers, true, false, not draft.size)
        add_up(self._table, question, sums := np.zeros((1 + len(DESCRIPTIONS), FIRST_BINS[-1]), np.int64))
        return sums.T

    def _merits(self, slot: Slot, sums: Any, prices: Any) -> Any:
        gains, squares = gains_and_squares(sums + self._orders(slot)[1])
        merits = (
            (gains - DOUBT * np.sqrt(squares)) / self._unit + price(self._lines[at] for at in slot.without) - prices
        )
        return np.where((squares == 0) & (merits <= 0), -1, merits)

    def _best_for_each_card(self, slot: Slot, draft: Draft) -> tuple[Any, list[int]]:
        """For no further clause of a card and for each one, the best merit, and the clause of the position that has it.

        Only an empty draft gets both at once.
        """
        sums = self._sums(slot, draft)
        prices = _prices(*words_in(draft.line), bool(draft.description), self._most_words)
        paired = 1 if draft.size else sums.shape[1]
        up_to = np.vstack([np.zeros(paired, np.int64), sums[:, :paired].cumsum(axis=0)])
        whole = up_to[FIRST_BINS[1]]
        reached = up_to[_ENDS] - up_to[_LOWEST]
        merits = self._merits(slot, np.vstack([whole, reached, whole - reached]), prices[:, :paired])
        alone = self._merits(slot, sums[: FIRST_BINS[1], paired:].sum(axis=0), prices[0, paired:])
        return np.append(merits.max(axis=0), alone), [*merits.argmax(axis=0).tolist(), *[0] * len(alone)]

    def _longer(self, slot: Slot, draft: Draft, most: int = 1) -> Iterator[Scored]:
        """The best, each with another clause of a card."""
        if (slot, draft) not in self._known_merits:
            self._known_merits[slot, draft] = self._best_for_each_card(slot, draft)
        merits, positions = self._known_merits[slot, draft]
        for card in np.argsort(-merits, kind="stable")[:most].tolist():
            description = draft.description | {card} - {0}
            condition = draft.condition | {positions[card]} - {0}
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

    def _fresh(self, slot: Slot, sets: Sequence[Phases]) -> Iterator[Scored]:
        for draft in (Draft(phases, prefers) for phases in sets for prefers in (True, False)):
            yield from map(self._climbed, self._longer(slot, draft, STARTS))

    def _new_lines(self) -> Iterator[Scored]:
        for place in (*self._ours[:1], len(self._lines)):
            yield from self._fresh(Slot((), place), self._group[:2])

    def _replacements(self, place: int) -> Iterator[Scored]:
        """The line with other words, and new lines in its place."""
        slot = Slot((place,), place)
        line = self._lines[place]
        if draft := Draft.of(line):
            best, *others = self._neighbours(slot, draft)
            yield from [self._climbed(best), best, *others[:1]]
        yield from self._fresh(slot, [line.phases & self._group[-1]])

    def _best(self, scored: Iterable[Scored], most: int) -> list[Edit]:
        """Those of the same merit are taken to make the same moves."""
        found: dict[float, Edit] = {}
        for merit, slot, draft in _best_first(scored):
            edit = Edit(*slot, draft.line)
            if merit > HOPELESS and edited(self._lines, edit) != self._lines:
                found.setdefault(merit, edit)
        return list(found.values())[:most]

    def edits(self) -> list[Edit]:
        """The new lines come first, the most promising at their head."""
        replacements = (edit for place in self._ours for edit in self._best(self._replacements(place), REPLACEMENTS))
        return [*self._best(self._new_lines(), NEW_LINES), *replacements]


def _best_first(found: Any) -> list[Scored]:
    return sorted(found, key=lambda scored: -scored.merit)
