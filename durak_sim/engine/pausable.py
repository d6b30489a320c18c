"""The pausable driver. It holds many games, plays their compiled seats, and pauses where Python has to move.

It has the rules and the bookkeeping of the fast driver, so the same moves come to the same tallies.
"""

from typing import Any

import numpy as np

from durak_sim.engine.bookkeeping import begin_round, finish_bout, finish_game, finish_round
from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating, decide, fail, job_in, seating_in
from durak_sim.engine.leaks import REVIEWED, count_reference, review_move
from durak_sim.engine.tally import count_deal, seat_result
from durak_sim.game.bout import is_legal
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.notation import Move
from durak_sim.game.round import make_move
from durak_sim.game.seats import among
from durak_sim.game.state import OVER, TAKEN, GameState, game_in
from durak_sim.native.intrinsics import mix, pointer, watch
from durak_sim.native.jit import dual, inline, quick_entry
from durak_sim.native.structs import Inner, Integers, Row, Scalar, Struct, reader
from durak_sim.views.flat import FlatView, flat_view_in, flatten
from durak_sim.views.view import noise_of

# The stages of a slot, which holds one game after another. From ASKED on it waits for its integer in `moves`.
TO_DEAL, IN_PLAY, IDLE, ASKED, DEALT, ROUND_OVER, GAME_OVER = range(7)
WAIT = -1  # in `moves`: nothing yet
FAULTY = -2  # in `moves`: a move that is to be replaced
LOG_FULL = -4


class Control(Struct):
    """What all slots share."""

    slot = Scalar()  # the one that is being played or asked
    first_deal = Scalar()
    stride = Scalar()  # from a slot's game to its next
    pauses_at_rounds = Scalar()
    replaces_faults = Scalar()
    counts_moves = Scalar()  # the legal ones that each entrant makes itself
    logged = Scalar()
    barred = Scalar()  # the set of entrants that are no longer asked, and whose moves are all replaced
    lost_in_row = Row(32)  # for each entrant, its decisions in `lost` since its last legal move


class LogRow(Struct):
    """A decision in the log."""

    flat = Inner(FlatView)
    played = Scalar()
    round = Scalar()
    move = Scalar()
    better = Scalar()  # the reference's move, if the decision is reviewed; and else WAIT
    cost = Scalar()


control_in = reader(Control)
log_row_in = reader(LogRow)


@dual
def decision_key(game: GameState, job: EngineJob) -> int:
    """Tells one decision from all others of a job."""
    return mix(noise_of(game), job.played)


@inline
def any_legal_move(game: GameState) -> Move:
    return nth_move(game, mix(noise_of(game), 0) % count_moves(game))


@inline
def is_among(keys: Integers, game: GameState, job: EngineJob) -> bool:
    found = False
    for key in keys:
        found |= key == decision_key(game, job)
    return found


@inline
def play_round_on(
    game: GameState,
    job: EngineJob,
    seating: Seating,
    control: Control,
    move: Move,
    tally: Any,
    log: Integers,
    lost: Integers,
    game_array: Integers,
    spare: Integers,
) -> int:
    """Plays until the round is over or a seat has to be asked. `move` is the answer of the one that was."""
    while game.phase != OVER:
        entrant = seating.entrant[game.seat]
        if move == WAIT:
            if len(log) and control.logged + 1 >= len(log):  # one row is kept free, for the next slot's answer
                return LOG_FULL
            if among(control.barred, entrant) or is_among(lost, game, job):
                control.lost_in_row[entrant] += 1
                move = FAULTY
            elif seating.strategy[game.seat]:
                move = decide(game, seating)
            else:
                job.stage = ASKED
                return DONE
        if is_legal(game, game.phase, move):
            control.lost_in_row[entrant] = 0
            tally[job.own_moves + entrant] += control.counts_moves
        else:
            if not control.replaces_faults:
                return fail(job, move)
            tally[job.faults + entrant] += 1
            move = any_legal_move(game)
            job.foreseen_count = 0
        is_reviewed = job.reference != 0 and entrant == REVIEWED
        if is_reviewed:
            deal = control.first_deal + job.played // job.games_per_deal
            if review_move(game, job, seating, move, tally, game_array, spare, deal) == FAILED:
                return FAILED
        if len(log):
            decision = log_row_in(log, control.logged)
            flatten(game, decision.flat)
            decision.played = job.played
            decision.round = job.rounds
            decision.move = move
            decision.better = job.better if is_reviewed else WAIT
            decision.cost = job.cost
            control.logged += 1
        phase = make_move(game, move)
        move = WAIT
        if phase >= TAKEN:
            finish_bout(game, job, seating, tally, phase == TAKEN)
    return DONE


@inline
def wind_up(game: GameState, job: EngineJob, seating: Seating, tally: Any, rows: Any, scores: Any) -> int:
    """Ends a round. A slot's `scores` keep those of its first game to end, until Python sets them to WAIT again."""
    if not finish_round(game, job):
        return ROUND_OVER
    if job.reference:
        count_reference(game, job, seating)
    finish_game(game, job, seating, tally, rows)
    if (job.played + 1) % job.games_per_deal == 0:
        count_deal(job, tally, 1)
    if scores[0] == WAIT:
        for seat in range(game.rules.players):
            scores[seat] = seat_result(game, job, seat).score
    return GAME_OVER


@quick_entry
def play_on(
    controls: Integers,
    games: Integers,
    jobs: Integers,
    seatings: Integers,
    moves: Integers,
    flat_views: Integers,
    scores: Integers,
    queues: Integers,
    sums: Integers,
    rows: Integers,
    log: Integers,
    lost: Integers,
    spare: Integers,
    halt: Integers,
) -> int:
    """Plays every slot on until it waits or is idle. `lost` has the keys of decisions that are to be replaced unasked.

    `queues` gets a row for each entrant with the slots in which it is asked, and a last row with those that wait
    between rounds. Each row starts with its length.

    Returns DONE; STOPPED if `halt` was set; FAILED with the control's slot left at the fault; or LOG_FULL, to be called
    again once the log has been emptied.
    """
    control = control_in(controls, 0)
    tally = pointer(sums)
    for slot in range(len(games)):
        game = game_in(games, slot)
        job = job_in(jobs, slot)
        move = WAIT
        control.slot = slot
        if job.stage >= ASKED:
            if moves[slot] == WAIT:
                continue
            if len(log) and control.logged == len(log):
                return LOG_FULL
            move = moves[slot] if job.stage == ASKED else WAIT
            moves[slot] = WAIT
            carry_on(job, control)
        while job.stage < IDLE:
            seating = seating_in(seatings, job.played % job.games_per_deal)
            if job.stage == IN_PLAY:
                status = play_round_on(game, job, seating, control, move, tally, log, lost, games[slot], spare)
                move = WAIT
                if status != DONE:
                    return status
                if job.stage == ASKED:
                    flatten(game, flat_view_in(flat_views, slot))
                    break
                job.stage = wind_up(game, job, seating, tally, pointer(rows), scores[slot])
            elif job.played >= job.last:
                job.stage = IDLE
                break
            elif watch(pointer(halt)):
                return STOPPED
            else:
                begin_round(game, job, seating, tally, control.first_deal + job.played // job.games_per_deal, False)
                job.stage = DEALT
            if not control.pauses_at_rounds:
                carry_on(job, control)
    list_waiting(games, jobs, seatings, queues)
    return DONE


@inline
def list_waiting(games: Integers, jobs: Integers, seatings: Integers, queues: Integers) -> None:
    for row in range(len(queues)):
        queues[row, 0] = 0
    for slot in range(len(games)):
        job = job_in(jobs, slot)
        if job.stage >= ASKED:
            seating = seating_in(seatings, job.played % job.games_per_deal)
            row = seating.entrant[game_in(games, slot).seat] if job.stage == ASKED else len(queues) - 1
            queues[row, 0] += 1
            queues[row, queues[row, 0]] = slot


@inline
def carry_on(job: EngineJob, control: Control) -> None:
    """Moves a slot on from a stage at which it waits."""
    if job.stage == GAME_OVER:
        job.played += control.stride
        job.rounds = 0
    job.stage = IN_PLAY if job.stage <= DEALT else TO_DEAL


def warm_up_driver() -> None:
    """Compiles it, or loads it, by playing no slots."""
    none = np.zeros((0, 1), np.int64)
    row = np.zeros(Control.size, np.int64)
    play_on(row, none, none, none, row, none, none, none, row, row, none, row, row, row)
