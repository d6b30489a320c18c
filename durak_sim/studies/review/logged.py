"""The logged decisions of a review: the leak that each belongs to, and the value of each word about its position."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from durak_sim.engine.pausable import WAIT, LogRow, log_row_in
from durak_sim.engine.tally_layout import LEAK_MEASURES, LEAK_SIZE, MOVE_KINDS, STAGES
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

EARLY = STAGES.index("early")
MIDDLE = STAGES.index("middle")
ENDGAME = STAGES.index("endgame")

TAKING = MOVE_KINDS.index("take")
PASSING = MOVE_KINDS.index("pass")
TRANSFERRING = MOVE_KINDS.index("transfer")
SHOWING = MOVE_KINDS.index("show")
LOWEST_TRUMP = MOVE_KINDS.index("lowest trump")
HIGHER_TRUMP = MOVE_KINDS.index("higher trump")
OF_A_PAIR = MOVE_KINDS.index("pair")
LOWEST_CARD = MOVE_KINDS.index("lowest card")
HIGHER_CARD = MOVE_KINDS.index("higher card")

PHASE_COUNT = len(Phase)
KIND_COUNT = len(MOVE_KINDS)

# Decisions have a row each, with these columns.
Decisions = NDArray[Any]
DEAL = 0
LEAK = 1  # the place of its leak in LEAKS
DIFFERS = 2  # 1 if the reference would have made another move
COST = 3  # the score that the move lost; engine/leaks.py says how it is measured
LEGAL_KINDS = 4  # a bit mask of the kinds of its legal moves, with bit k for kind k
FIRST_VALUE = 5  # from here on, the value of each word about the position

# The decisions of this many games are kept, to find when a leak happens. Their deal numbers must fit in 16 bits.
KEPT_GAMES = 20_000


class LeakParts(NamedTuple):
    """The numbers that make up a leak's place in LEAKS. For an array of places, each field is an array too."""

    stage: Any
    phase: Any
    played_kind: Any
    better_kind: Any


def _write_store_values() -> Any:
    """Generates `store_values(view, row)`, which stores the value of each word about the position in its column."""
    source = ["def store_values(view, row):"]
    for column, word in enumerate(POSITION_WORDS, FIRST_VALUE):
        source.append(f"    row[{column}] = {word.name}(view)")
    meanings = {word.name: word.meaning for word in POSITION_WORDS}
    return written("store_values", "\n".join(source), meanings)


store_values = inline(_write_store_values())


@dual
def stage_of(view: View) -> int:
    """The stage of the round, which is early while more than half of the stock is left."""
    if not view.stock:
        return ENDGAME
    stock_at_start = view.rules.deck - view.players * view.rules.hand
    return EARLY if 2 * view.stock > stock_at_start else MIDDLE


@dual
def kind_of_move(view: View, move: Move) -> int:
    """The place of a move's kind in MOVE_KINDS. A move that is of several kinds gets the first one tested here."""
    if move == PASS:
        return TAKING if view.phase == DEFEND else PASSING
    if move & TRANSFER:
        return TRANSFERRING
    if move & SHOW:
        return SHOWING
    if move & view.trumps:
        lowest_trump = lowest_card(view.legal & view.trumps)
        return LOWEST_TRUMP if move == lowest_trump else HIGHER_TRUMP
    if move & paired(view.hand & ~view.trumps):
        return OF_A_PAIR
    of_the_cheapest_rank = same_rank(cheapest(view.legal, view.trumps))
    return LOWEST_CARD if move & of_the_cheapest_rank else HIGHER_CARD


@dual
def leak_of(view: View, played: Move, better: Move) -> int:
    """The place in LEAKS of playing one move instead of a better one."""
    place = stage_of(view)
    place = place * PHASE_COUNT + view.phase
    place = place * KIND_COUNT + kind_of_move(view, played)
    return place * KIND_COUNT + kind_of_move(view, better)


def parts_of_leak(place: Any) -> LeakParts:
    """Takes apart what `leak_of` has put together."""
    rest, better_kind = divmod(place, KIND_COUNT)
    rest, played_kind = divmod(rest, KIND_COUNT)
    stage, phase = divmod(rest, PHASE_COUNT)
    return LeakParts(stage, phase, played_kind, better_kind)


@inline
def _legal_kinds(view: View) -> int:
    kinds = 0
    for number in range(count_moves(view)):
        move = nth_move(view, number)
        kinds |= 1 << kind_of_move(view, move)
    return kinds


@entry
def _fill_in(game_array: Integers, log: Integers, decisions: Integers) -> None:
    """Fills in every column but the deal, for each row of the log."""
    for index in range(len(log)):
        logged = log_row_in(log, index)
        view = view_from(logged.flat, game_in(game_array, 0))
        row = pointer(decisions[index])
        row[LEAK] = leak_of(view, logged.move, logged.better)
        row[DIFFERS] = logged.move != logged.better
        row[COST] = logged.cost
        row[LEGAL_KINDS] = _legal_kinds(view)
        store_values(view, row)


def _column_of(log: Integers, field: str) -> Integers:
    return log[:, LogRow.fields[field].offset]


def decisions_of(log: Integers, game: GameState, first_deal: int, games_per_deal: int) -> Decisions:
    """The decisions of a log at which the reference was asked. `game` is any game under the same rules."""
    was_reviewed = _column_of(log, "better") != WAIT
    log = log[was_reviewed]
    decisions = np.zeros((len(log), FIRST_VALUE + len(POSITION_WORDS)), np.int64)
    decisions[:, DEAL] = first_deal + _column_of(log, "played") // games_per_deal
    _fill_in(game.array, log, decisions)
    return decisions


def values_in(decisions: Decisions) -> dict[str, Any]:
    """The column of each word about the position, by the word's name."""
    return {word.name: decisions[:, column] for column, word in enumerate(POSITION_WORDS, FIRST_VALUE)}


def count_leaks(decisions: Decisions, leak_sums: Integers) -> None:
    """Adds the decisions to the part of a tally that has the LEAK_MEASURES of each leak."""
    differing = decisions[decisions[:, DIFFERS] != 0].astype(np.int64)
    starts = LEAK_SIZE * differing[:, LEAK]
    costs = differing[:, COST]
    np.add.at(leak_sums, starts + LEAK_MEASURES.index("times"), 1)
    np.add.at(leak_sums, starts + LEAK_MEASURES.index("lost"), np.maximum(costs, 0))
    np.add.at(leak_sums, starts + LEAK_MEASURES.index("gained"), np.maximum(-costs, 0))
