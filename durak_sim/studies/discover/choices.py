"""A table of the playbook's decisions, with what each legal move would have gained and which words were true.

A *clause* is a test of one word, and drafts.py numbers the clauses. Sets of clauses and of rows are bit masks.
"""

from typing import Any, NamedTuple

import numpy as np

from durak_sim.game.state import GameState
from durak_sim.native.jit import inline
from durak_sim.native.structs import Integers
from durak_sim.playbooks.interpreter import meaning
from durak_sim.playbooks.move_sets import WITH_A_CARD, Moves
from durak_sim.playbooks.words import WORDS
from durak_sim.studies.discover.drafts import CARD_CLAUSES, POSITION_COLUMNS
from durak_sim.studies.discover.program import Program, left_by_line

MOST_MOVES = 15  # a decision with more moves is left out, since gains.py numbers the moves from 1 in four bits
# The size of a table. Once it is full, no more games are played for it.
MOST_DECISIONS = 300_000
MOST_ROWS = 1_000_000
# The value of a word about the position is kept in one byte.
LOWEST_VALUE = -128
HIGHEST_VALUE = 127

# A set of clauses is one integer, in which the clause with number n in DESCRIPTIONS has bit n.
IS_A_CARD = 1  # bit 0 stands for NO_CLAUSE, and is set for every move that plays a card
MOST_CARD_CLAUSES = 62  # of the 64 bits, one is IS_A_CARD and one is the sign


def set_of_clauses(count: int) -> int:
    """The bit mask of the first `count` clauses about a card. Raises an error if 64 bits cannot hold them."""
    if count > MOST_CARD_CLAUSES:
        raise OverflowError(
            f"the words about a card have {count} steps in all, but discover has room for {MOST_CARD_CLAUSES}. "
            "Declare fewer steps in playbooks/card_words.py, or widen Choices.fits."
        )
    return ((1 << count) - 1) << 1


EVERY_CLAUSE = set_of_clauses(len(CARD_CLAUSES))  # with too many clauses, importing this module fails
_CLAUSE_WORDS = np.array([WORDS.index(clause.word) for clause in CARD_CLAUSES])
_CLAUSE_LEASTS = np.array([clause.least for clause in CARD_CLAUSES])  # each clause's threshold


class Choices(NamedTuple):
    """The table. A decision has a row for each legal move, in the order in which the playbook's base prefers them.

    Decisions at which all moves have the same outcome are left out.
    """

    phases: Any  # by decision
    values: Any  # by decision and word about the position
    kept: Any  # by decision and line of the playbook, the set of the decision's rows that the line keeps
    first_rows: Any  # by decision, the index of its first row; a last entry ends the last decision's rows
    gains: Any  # by row, the outcome of its move less that of the move that was made
    fits: Any  # by row, the set of the clauses that are true of its card

    @classmethod
    def empty(cls, lines: int) -> "Choices":
        return cls(
            phases=np.zeros(MOST_DECISIONS, np.int8),
            values=np.zeros((MOST_DECISIONS, POSITION_COLUMNS), np.int8),
            kept=np.zeros((MOST_DECISIONS, lines), np.int16),
            first_rows=np.zeros(MOST_DECISIONS + 1, np.int32),
            gains=np.zeros(MOST_ROWS, np.int8),
            fits=np.zeros(MOST_ROWS, np.int64),
        )


@inline
def is_full(table: Choices, decisions: int) -> bool:
    """Whether a table that holds this many decisions may lack the room for one more."""
    return decisions == MOST_DECISIONS or table.first_rows[decisions] + MOST_MOVES > MOST_ROWS


@inline
def _bit_if_among(move: Moves, moves: Moves, bit: int) -> int:
    """The integer with just this bit if the move is among the moves, and else 0."""
    return int(move & moves != 0) << bit


@inline
def _store_values(game: GameState, table: Choices, decision: int) -> None:
    for word in range(POSITION_COLUMNS):
        value = meaning(game, word, 0)
        table.values[decision, word] = max(min(value, HIGHEST_VALUE), LOWEST_VALUE)


@inline
def _store_kept_rows(
    game: GameState, table: Choices, decision: int, moves: Integers, program: Program, stack: Integers
) -> None:
    for place, line in enumerate(program.first_playbook_lines):
        left = left_by_line(game, program, line, stack)
        kept_rows = 0
        for row, move in enumerate(moves):
            kept_rows |= _bit_if_among(move, left, row)
        table.kept[decision, place] = kept_rows


@inline
def _store_fits(game: GameState, table: Choices, first_row: int, moves: Integers) -> None:
    for row, move in enumerate(moves):
        table.fits[first_row + row] = IS_A_CARD if move & WITH_A_CARD else 0
    for clause in range(len(_CLAUSE_WORDS)):
        fitting = meaning(game, _CLAUSE_WORDS[clause], _CLAUSE_LEASTS[clause])
        for row, move in enumerate(moves):
            table.fits[first_row + row] |= _bit_if_among(move, fitting, clause + 1)


@inline
def store_decision(
    game: GameState, table: Choices, decision: int, moves: Integers, gains: Integers, program: Program, stack: Integers
) -> None:
    """Adds the current decision to the table. `moves` has each move as a bit mask, and `gains` what it gained."""
    first_row = table.first_rows[decision]
    table.first_rows[decision + 1] = first_row + len(moves)
    table.phases[decision] = game.phase
    for row in range(len(moves)):
        table.gains[first_row + row] = gains[row]
    _store_values(game, table, decision)
    _store_kept_rows(game, table, decision, moves, program, stack)
    _store_fits(game, table, first_row, moves)
