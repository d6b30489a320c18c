"""Tallies by block of deals.

The blocks' edges are fixed: the first 16 deals are a block each, and after that there are 8 blocks for each
doubling: deals 16 to 31 lie in blocks of 2, deals 32 to 63 in blocks of 4, and so on. So the number of blocks grows
with the logarithm of the games, and a longer run only adds to the blocks of a shorter run.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]  # one for each game
MoveRows = NDArray[Any]  # one for each decision, as the job's `count_logged` gives them
Tally = Counter[str]  # Python's integers, which never overflow

LEADING_BITS = 4  # the deals of a block have the same first four binary digits


def _block_size(deal: int) -> int:
    """The size of the block that holds `deal`."""
    return 1 << max(deal.bit_length() - LEADING_BITS, 0)


def block_start(deal: int) -> int:
    """The start of the block that holds `deal`."""
    return deal - deal % _block_size(deal)


def block_end(deal: int) -> int:
    """The end of the block that holds `deal`."""
    return block_start(deal) + _block_size(deal)


@dataclass
class Block:
    start: int
    stop: int
    tally: Tally


@dataclass
class Ledger:
    """The tallies of a job's deals from 0 up to `deals`, block by block."""

    blocks: list[Block] = field(default_factory=list)
    # The rows of single games and of single decisions that are not yet on disk.
    rows: list[Rows] = field(default_factory=list)
    moves: list[MoveRows] = field(default_factory=list)

    @property
    def deals(self) -> int:
        return self.blocks[-1].stop if self.blocks else 0

    def add(self, piece: Block, one_block: bool) -> None:
        """Adds the next deals: to the last block if they belong to it, and else as a new one.

        With `one_block` they always join the last.
        """
        last = self.blocks[-1] if self.blocks else None
        if last and (one_block or piece.start < block_end(last.start)):
            # A new block, not an update, so that Ctrl-C cannot leave the deals and the tally at odds.
            self.blocks[-1] = Block(last.start, piece.stop, last.tally + piece.tally)
        else:
            self.blocks.append(piece)


Ledgers = dict[str, Ledger]  # a study's ledgers, by the label of their job
