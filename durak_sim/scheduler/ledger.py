"""Tallies by block of deals.

The blocks' edges are fixed: the first 16 deals are a block each, and after that there are 8 blocks for each
doubling. So their number grows with the logarithm of the games, and a longer run only adds to a shorter one.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]  # one for each game
MoveRows = NDArray[Any]  # each row is a LogRow and then its seat's score, or in a review as `engine/reviewed.py` has it
Tally = Counter[str]  # Python's integers, which never overflow


def block_start(deal: int) -> int:
    shift = max(deal.bit_length() - 4, 0)
    return deal >> shift << shift


def block_end(deal: int) -> int:
    """The end of the block that holds `deal`."""
    return block_start(deal) + (1 << max(deal.bit_length() - 4, 0))


@dataclass
class Block:
    start: int
    stop: int
    tally: Tally


@dataclass
class Ledger:
    """What the deals from 0 up to `deals` have come to."""

    blocks: list[Block] = field(default_factory=list)
    # The rows of single games and of single decisions that are not yet on disk.
    rows: list[Rows] = field(default_factory=list)
    moves: list[MoveRows] = field(default_factory=list)

    @property
    def deals(self) -> int:
        return self.blocks[-1].stop if self.blocks else 0

    def add(self, piece: Block, one_block: bool) -> None:
        last = self.blocks[-1] if self.blocks else None
        if last and (one_block or piece.start < block_end(last.start)):
            # A new block, not an update, so that Ctrl-C cannot leave the deals and the tally at odds.
            self.blocks[-1] = Block(last.start, piece.stop, last.tally + piece.tally)
        else:
            self.blocks.append(piece)


Ledgers = dict[str, Ledger]  # a study's ledgers, by the label of their job
