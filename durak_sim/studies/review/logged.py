"""The logged decisions of a review: the leak that each belongs to, and its position in the playbooks' words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from durak_sim.engine.pausable import WAIT, LogRow, log_row_in
from durak_sim.engine.tally_layout import LEAK_SIZE, MOVE_KINDS, STAGES
from durak_sim.game.cardsets import cheapest, lowest_card, paired, same_rank
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Move
from durak_sim.game.state import DEFEND, GameState, Phase, game_in
from durak_sim.native.intrinsics import pointer
from durak_sim.native.jit import dual, entry, inline, written
from durak_sim.native.structs import Integers
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.views.flat import view_from
from durak_sim.views.view import View

EARLY, MIDDLE, ENDGAME = range(len(STAGES))
TAKE, PASSED, TRANSFERRING, SHOWING, LOWEST_TRUMP, HIGHER_TRUMP, OF_A_PAIR, LOWEST_CARD, HIGHER_CARD = range(
    len(MOVE_KINDS)
)
PHASES = len(Phase)
KINDS_OF_MOVE = len(MOVE_KINDS)

# A row for each decision. `kinds` is the set of the kinds of its legal moves. The values of the words follow.
Decisions = NDArray[Any]
DEAL, LEAK, DIFFERS, COST, KINDS, FIRST_WORD = range(6)
KEPT_GAMES = 20_000  # the rows of so many are kept, to tell when a leak happens

_STORING = [f"row[{FIRST_WORD + place}] = {word.name}(view)" for place, word in enumerate(POSITION_WORDS)]
_MEANINGS = {word.name: word.meaning for word in POSITION_WORDS}
store_values = inline(written("store_values", "\n ".join(["def store_values(view, row):", *_STORING]), _MEANINGS))


@dual
def stage_of(view: View) -> int:
    """The stage of the round, which is early while more than half of the stock is left."""
    dealt = view.rules.deck - view.players * view.rules.hand
    return ENDGAME if not view.stock else EARLY if 2 * view.stock > dealt else MIDDLE


@dual
def kind_of_move(view: View, move: Move) -> int:
    if move == PASS:
        return TAKE if view.phase == DEFEND else PASSED
    if move & (TRANSFER | SHOW):
        return TRANSFERRING if move & TRANSFER else SHOWING
    if move & view.trumps:
        return LOWEST_TRUMP if move == lowest_card(view.legal & view.trumps) else HIGHER_TRUMP
    if move & paired(view.hand & ~view.trumps):
        return OF_A_PAIR
    return LOWEST_CARD if move & same_rank(cheapest(view.legal, view.trumps)) else HIGHER_CARD


@dual
def leak_of(view: View, played: Move, better: Move) -> int:
    """The place in LEAKS of playing one move instead of a better one."""
    where = stage_of(view) * PHASES + view.phase
    return (where * KINDS_OF_MOVE + kind_of_move(view, played)) * KINDS_OF_MOVE + kind_of_move(view, better)


@entry
def _describe(game_array: Integers, log: Integers, rows: Integers) -> None:
    for index in range(len(log)):
        logged = log_row_in(log, index)
        row = pointer(rows[index])
        view = view_from(logged.flat, game_in(game_array, 0))
        row[LEAK] = leak_of(view, logged.move, logged.better)
        row[COST] = logged.cost
        row[DIFFERS] = logged.move != logged.better
        for n in range(count_moves(view)):
            row[KINDS] |= 1 << kind_of_move(view, nth_move(view, n))
        store_values(view, row)


def decisions_of(log: Integers, game: GameState, first_deal: int, games_per_deal: int) -> Decisions:
    """Gives those that were reviewed. `game` is any game under the same rules."""
    log = log[log[:, LogRow.fields["better"].offset] != WAIT]
    rows = np.zeros((len(log), FIRST_WORD + len(POSITION_WORDS)), np.int64)
    rows[:, DEAL] = first_deal + log[:, LogRow.fields["played"].offset] // games_per_deal
    _describe(game.array, log, rows)
    return rows


def values_in(decisions: Decisions) -> dict[str, Any]:
    """Gives a column for each word about the position."""
    return {word.name: decisions[:, FIRST_WORD + place] for place, word in enumerate(POSITION_WORDS)}


def count_leaks(decisions: Decisions, leaks: Integers) -> None:
    """Adds to the part of a tally that has the LEAK_MEASURES of each leak."""
    differing = decisions[decisions[:, DIFFERS] != 0].astype(np.int64)
    costs = differing[:, COST]
    for measure, amounts in enumerate((1, np.maximum(costs, 0), np.maximum(-costs, 0))):
        np.add.at(leaks, LEAK_SIZE * differing[:, LEAK] + measure, amounts)
