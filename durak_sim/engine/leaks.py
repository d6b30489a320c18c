"""Reviewing a player: what each of its decisions cost, beside those of a reference.

Wherever the reference would have moved otherwise, it takes over the player's side after the move that was made, on the
true cards. The cost is how much worse it then does than it would have done before that move. These costs telescope:
over a game they add up to the reference's score less the player's.
"""

from typing import Any

from durak_sim.engine.engine_job import DONE, FAILED, EngineJob, Seating, decide, fail
from durak_sim.engine.tally_layout import GROUP_WORDS, LEAK_WORDS, MOVE_KINDS, STAGES
from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import cheapest, lowest_card, paired, same_rank
from durak_sim.game.round import apply
from durak_sim.game.scoring import score_of
from durak_sim.game.state import DEFEND, OVER, GameState, Phase, stock_size
from durak_sim.lookahead.worlds import copy_into
from durak_sim.native.calls import call_strategy
from durak_sim.native.jit import dual, inline
from durak_sim.native.structs import Words
from durak_sim.notation import PASS, SHOW, TRANSFER, Move

REVIEWED = 0  # the entrant
EARLY, MIDDLE, ENDGAME = range(len(STAGES))
TAKE, PASSED, TRANSFERRING, SHOWING, LOWEST_TRUMP, HIGHER_TRUMP, OF_A_PAIR, LOWEST_CARD, HIGHER_CARD = range(
    len(MOVE_KINDS)
)
PHASES, KINDS_OF_MOVE = len(Phase), len(MOVE_KINDS)


@dual
def stage_of(game: GameState) -> int:
    """It is early while more than half of the stock is left."""
    dealt = game.rules.deck - game.rules.players * game.rules.hand
    return ENDGAME if not stock_size(game) else EARLY if 2 * stock_size(game) > dealt else MIDDLE


@dual
def kind_of_move(game: GameState, move: Move) -> int:
    if move == PASS:
        return TAKE if game.phase == DEFEND else PASSED
    if move & (TRANSFER | SHOW):
        return TRANSFERRING if move & TRANSFER else SHOWING
    if move & game.trumps:
        return LOWEST_TRUMP if move == lowest_card(game.legal & game.trumps) else HIGHER_TRUMP
    if move & paired(int(game.hands[game.seat]) & ~game.trumps):
        return OF_A_PAIR
    return LOWEST_CARD if move & same_rank(cheapest(game.legal, game.trumps)) else HIGHER_CARD


@dual
def leak_of(game: GameState, played: Move, better: Move) -> int:
    """Its place in LEAKS."""
    where = stage_of(game) * PHASES + game.phase
    return (where * KINDS_OF_MOVE + kind_of_move(game, played)) * KINDS_OF_MOVE + kind_of_move(game, better)


@inline
def ask_reference(game: GameState, job: EngineJob) -> Move:
    return call_strategy(job.reference, job.reference_parameters, game, game.legal, 0)


@inline
def played_out(game: GameState, job: EngineJob, seating: Seating, move: Move, seat: int) -> int:
    """The seat's score after `move` if the reference takes over, or FAILED."""
    while apply(game, move) != OVER:
        move = ask_reference(game, job) if seating.entrant[game.seat] == REVIEWED else decide(game, seating)
        if not is_legal(game, game.phase, move):
            return fail(job, move)
    return score_of(game, seat)


@inline
def review_move(
    game: GameState, job: EngineJob, seating: Seating, move: Move, tally: Any, words: Words, spare: Words
) -> int:
    """Counts the cost of the move that is about to be made. The playouts use the game's words, for the watchdog."""
    job.taken_over = 1
    better, seat = ask_reference(game, job), game.seat
    if not is_legal(game, game.phase, better):
        return fail(job, better)
    if better != move:
        leak = job.leaks + LEAK_WORDS * leak_of(game, move, better)
        copy_into(spare, words)
        # The first playout of a game finds what the reference would have scored all along.
        for tried in range(0 if job.expected < 0 else 1, 2):
            before, job.expected = job.expected, played_out(game, job, seating, move if tried else better, seat)
            if job.expected == FAILED:
                return FAILED
            copy_into(words, spare)
        tally[leak] += 1
        tally[leak + (1 if before > job.expected else 2)] += abs(before - job.expected)
        job.gap += before - job.expected
    job.taken_over = 0
    return DONE


@inline
def count_reference(game: GameState, job: EngineJob, seating: Seating) -> None:
    """At the end of a game. The reference, the last entrant, is counted as if it had sat in the player's seats."""
    for seat in range(game.rules.players):
        if seating.entrant[seat] == REVIEWED:
            job.this_deal[GROUP_WORDS * (job.entrants - 1)] += score_of(game, seat) + job.gap
    job.gap, job.expected = 0, -1
