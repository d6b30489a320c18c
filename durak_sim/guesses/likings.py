"""How players choose. Each possible move has a *liking*, and is made in proportion to its share of the likings.

A liking is the product of a few learned *factors*, each of which is looked up by public facts about the move. There is
a set of factors for each *style* of play. A *kind* of player is a style with a share of *slips*, which are moves made
at random. experiments/likings.py learns all of this.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from durak_sim.game.cardsets import CLUBS
from durak_sim.game.state import PILE
from durak_sim.guesses.clues import Clue
from durak_sim.native.structs import Integers

Floats = NDArray[np.float64]

FACTORS_FILE = Path(__file__).with_name("factors.npy")
STYLES = 2
SLIPS = (0.015, 0.12, 0.4)  # the shares that players may have
SHARES_OF_SLIPS = (0.3, 0.4, 0.3)  # how many players have each

BITS = np.arange(52)
CARDS = 1 << BITS
RANKS = BITS // 4
SAME_RANK = 0b1111 << (4 * RANKS)
HIGHER_IN_SUIT = (CLUBS << (BITS % 4)) & -(CARDS << 1)
TRANSFERRING = PILE + 1  # in place of the phase
ROLES = TRANSFERRING + 1

# The least number of each band but the first.
STOCK_BANDS = (1, 3, 9)
SIZE_BANDS = (2, 3, 5, 7)
ROOM_BANDS = (1, 2, 3)

Fact = tuple[Any, int]  # its values, and how many different ones it can have


def columns_of(clues: Sequence[Clue]) -> SimpleNamespace:
    """Each field of the clues as a column, with a row for each clue."""
    table = np.array(clues, np.int64).reshape(-1, len(Clue._fields))
    return SimpleNamespace(**{name: table[:, [place]] for place, name in enumerate(Clue._fields)})


def _band(numbers: Integers, bands: Sequence[int]) -> Fact:
    return np.searchsorted(bands, numbers, side="right"), len(bands) + 1


def _count(cards: Integers, most: int) -> Fact:
    return np.minimum(np.bitwise_count(cards), most).astype(np.int64), most + 1


def _any(cards: Integers) -> Fact:
    return cards != 0, 2


def _places(tables: Sequence[Sequence[Fact]], start: int) -> tuple[Integers, int]:
    """The place of a factor in each table, along a new first axis, and the place after the tables."""
    places = []
    for facts in tables:
        place = 0
        for values, count in facts:
            place = place * count + values
        places.append(start + place)
        start += math.prod(count for _, count in facts)
    return np.stack(np.broadcast_arrays(*places)), start


def _tables_of_cards(clues: SimpleNamespace, role: Any) -> list[list[Fact]]:
    kind = [(role, ROLES), _any(CARDS & clues.trumps)]
    by_stock = [*kind, _band(clues.stock, STOCK_BANDS)]
    by_end = [*kind, _any(clues.stock)]
    two_are_left = (clues.players_left == 2, 2)
    return [
        [*by_stock, (RANKS, 13)],
        [*by_stock, _band(clues.hand_size, SIZE_BANDS)],
        [*by_end, _band(clues.rival_size, SIZE_BANDS), _band(clues.room, ROOM_BANDS)],
        [*by_end, _count(HIGHER_IN_SUIT & ~(clues.discards | clues.table), 4), _band(clues.hand_size, SIZE_BANDS)],
        [*by_end, _count(SAME_RANK & clues.discards, 3), _any(SAME_RANK & clues.table), two_are_left],
        [
            *by_end,
            _any(HIGHER_IN_SUIT & clues.rivals_known),
            _any(SAME_RANK & clues.rivals_known),
            _any(SAME_RANK & clues.partners_known),
            _any(SAME_RANK & clues.known & ~CARDS),
            _any(CARDS & clues.known),
        ],
    ]


def _tables_of_passing(clues: SimpleNamespace) -> list[list[Fact]]:
    by_stock = [(clues.phase, ROLES), _band(clues.stock, STOCK_BANDS)]
    return [
        [*by_stock, _count(clues.table & clues.trumps, 2), _count(clues.table, 6)],
        [*by_stock, (clues.players_left == 2, 2), _any(clues.to_beat & clues.trumps)],
    ]


def places_of_factors(clues: SimpleNamespace) -> tuple[Integers, Integers, Integers]:
    """Which factors make the likings of playing each card, of transferring with it, and of passing.

    Each has an axis for the tables, one for the clues and one for the 52 cards, or for the single pass.
    """
    playing, end = _places(_tables_of_cards(clues, clues.phase), start=0)
    transferring, _ = _places(_tables_of_cards(clues, TRANSFERRING), start=0)
    passing, _ = _places(_tables_of_passing(clues), start=end)
    return playing, transferring, passing


def factor_count() -> int:
    """How many factors a style has."""
    clues = columns_of([])
    return _places([*_tables_of_cards(clues, clues.phase), *_tables_of_passing(clues)], start=0)[1]


@cache
def _factors() -> Floats:
    return np.load(FACTORS_FILE).astype(np.float64)


def likings(clues: SimpleNamespace) -> list[Floats]:
    """The likings of playing, of transferring and of passing, each by style, clue and card."""
    found = []
    for places in places_of_factors(clues):
        # One product after another, so that every machine rounds alike.
        liking = _factors()[:, places[0]]
        for in_table in places[1:]:
            liking = liking * _factors()[:, in_table]
        found.append(liking)
    return found
