"""Reviewing a player: what each of its decisions cost, beside those of a reference.

Wherever the reference would have moved otherwise, it takes over the player's side after the move that was made, on the
true cards. The cost is how much worse it then does than it would have done before that move. These costs telescope:
over a game they add up to the reference's score less the player's.
"""

from typing import Any

from durak_sim.engine.bookkeeping import begin_round, finish_round
from durak_sim.engine.engine_job import DONE, FAILED, MOST_FORESEEN, EngineJob, Seating, decide, fail
from durak_sim.engine.tally import seat_result
from durak_sim.engine.tally_layout import GROUP_SIZE
from durak_sim.game.bout import is_legal
from durak_sim.game.notation import Move
from durak_sim.game.round import apply
from durak_sim.game.state import OVER, GameState
from durak_sim.lookahead.worlds import copy_into
from durak_sim.native.calls import call_strategy
from durak_sim.native.jit import inline, outlined
from durak_sim.native.structs import Integers

REVIEWED = 0  # the entrant
NOT_YET_KNOWN = -1  # for the score that the reference expects, before it has been played out


@inline
def ask_reference(game: GameState, job: EngineJob) -> Move:
    return call_strategy(job.reference, job.reference_parameters, game, game.legal, 0)


@inline
def move_of_reference(game: GameState, job: EngineJob) -> Move:
    """While the player agrees with the reference, the game follows the last playout, in which it was asked already."""
    if job.followed >= job.foreseen_count:
        return ask_reference(game, job)
    job.followed += 1
    return job.foreseen[job.followed - 1]


@outlined
def next_round(game: GameState, job: EngineJob, seating: Seating, deal: int) -> bool:
    """Deals the next round, if the game is a match that goes on."""
    if finish_round(game, job):
        return False
    begin_round(game, job, seating, job.this_deal, deal, False)
    return True


@inline
def played_out(game: GameState, job: EngineJob, seating: Seating, move: Move, seat: int, deal: int) -> int:
    """The seat's score after `move` if the reference takes over, or FAILED. A match is played to its end."""
    rounds = job.rounds
    job.foreseen_count = job.followed = 0
    while apply(game, move) != OVER or next_round(game, job, seating, deal):
        is_reviewed = seating.entrant[game.seat] == REVIEWED
        move = ask_reference(game, job) if is_reviewed else decide(game, seating)
        if is_reviewed and job.foreseen_count < MOST_FORESEEN:
            job.foreseen[job.foreseen_count] = move
            job.foreseen_count += 1
        if not is_legal(game, game.phase, move):
            return fail(job, move)
    job.rounds = rounds
    return seat_result(game, job, seat).score


@inline
def review_move(
    game: GameState,
    job: EngineJob,
    seating: Seating,
    move: Move,
    tally: Any,
    game_array: Integers,
    spare: Integers,
    deal: int,
) -> int:
    """Sets `job.better` and `job.cost` for the move that is about to be made.

    The playouts use the game's own integers, so that the watchdog sees them.
    """
    job.taken_over = 1
    job.cost = 0
    job.better = move_of_reference(game, job)
    seat = game.seat
    if not is_legal(game, game.phase, job.better):
        return fail(job, job.better)
    if job.better != move and job.comparing:
        tally[job.changes] += 1
    elif job.better != move:
        copy_into(spare, game_array)
        # A game's first difference needs two playouts: one more finds what the reference would have scored all along.
        playouts = 2 if job.expected == NOT_YET_KNOWN else 1
        for still_to_play in range(playouts, 0, -1):  # a loop, so that `played_out` is inlined only once
            before = job.expected
            first_move = move if still_to_play == 1 else job.better
            job.expected = played_out(game, job, seating, first_move, seat, deal)
            if job.expected == FAILED:
                return FAILED
            copy_into(game_array, spare)
        job.cost = before - job.expected
        job.gap += job.cost
    job.taken_over = 0
    return DONE


@inline
def count_reference(game: GameState, job: EngineJob, seating: Seating) -> None:
    """Counts a finished game for the reference, the last entrant, as if it had sat in the player's seats."""
    for seat in range(game.rules.players):
        if seating.entrant[seat] == REVIEWED:
            job.this_deal[GROUP_SIZE * (job.entrants - 1)] += seat_result(game, job, seat).score + job.gap
    job.gap = 0
    job.expected = NOT_YET_KNOWN
    job.foreseen_count = 0
