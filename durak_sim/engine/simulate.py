"""The fast driver: it plays deals between compiled strategies to their end."""

from typing import Any

from durak_sim.engine.bookkeeping import begin_round, finish_bout, finish_game, finish_round
from durak_sim.engine.bout import attack, defend, is_legal
from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating, decide, fail, job_in, seating_in
from durak_sim.engine.game import (
    DEFEND,
    LEAD,
    OVER,
    PILE,
    SET,
    TAKEN,
    THROW,
    Game,
    Shape,
    duel_shape,
    game_in,
    shape_of,
    teams_shape,
)
from durak_sim.engine.round import apply
from durak_sim.engine.tally import count_deal
from durak_sim.native.intrinsics import no_vectors, pointer, watch
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Words

STEP_WORDS = 6  # of `play_noting`


@inline
def play_bout(game: Game, shape: Shape, job: EngineJob, seating: Seating, tally: Any) -> int:
    """This is `apply` in a loop, unrolled by phase so that the processor can tell the decisions apart."""
    move = decide(game, seating)
    if not is_legal(game, shape, LEAD, move):
        return fail(job, move)
    phase = attack(game, shape, LEAD, move)
    while phase < TAKEN:
        if phase == DEFEND:
            move = decide(game, seating)
            if not is_legal(game, shape, DEFEND, move):
                return fail(job, move)
            phase = defend(game, shape, move)
        if phase == THROW:
            move = decide(game, seating)
            if not is_legal(game, shape, THROW, move):
                return fail(job, move)
            phase = attack(game, shape, THROW, move)
        elif phase == PILE or (shape.lead_set and phase == SET):
            phase = phase if shape.lead_set else PILE
            move = decide(game, seating)
            if not is_legal(game, shape, phase, move):
                return fail(job, move)
            phase = attack(game, shape, phase, move)
    return finish_bout(game, shape, job, seating, tally, phase == TAKEN)


@inline
def play_round(game: Game, shape: Shape, job: EngineJob, seating: Seating, tally: Any) -> bool:
    """Plays the dealt round to its end, or returns False with the game left where a strategy failed."""
    phase = LEAD
    while phase == LEAD:
        # Two copies of the bout: each call in them then keeps going to one strategy, which the processor predicts.
        if seating.entrant[game.attacker] & 1:
            phase = play_bout(game, shape, job, seating, tally)
        else:
            phase = play_bout(game, shape, job, seating, tally)
    return phase == OVER


@inline
def play_shaped(
    shape: Shape,
    game_words: Words,
    job_words: Words,
    seatings: Words,
    start: int,
    stop: int,
    sums: Words,
    rows: Words,
    halt: Words,
) -> int:
    game, job, tally = game_in(game_words, 0), job_in(job_words, 0), pointer(sums)
    played = 0
    no_vectors()
    for deal in range(start, stop):
        for index in range(len(seatings)):
            seating = seating_in(seatings, index)
            job.played, job.rounds = played, 0
            while True:
                if watch(pointer(halt)):
                    return STOPPED
                begin_round(game, shape, job, seating, tally, deal, index > 0 and not job.matches)
                if not play_round(game, shape, job, seating, tally):
                    return FAILED
                if finish_round(game, shape, job):
                    break
            finish_game(game, shape, job, seating, tally, rows)
            played += 1
        count_deal(job, tally)
    return DONE


@inline
def has_shape(game: Game, shape: Shape) -> bool:
    actual = shape_of(game)
    same_table = (
        actual.players == shape.players and actual.stand_in == shape.stand_in and actual.throwers == shape.throwers
    )
    return same_table and not (actual.lead_set or actual.transfer)


@entry
def play_deals(
    game_words: Words, job_words: Words, seatings: Words, start: int, stop: int, sums: Words, rows: Words, halt: Words
) -> int:
    """Plays each deal in each seating.

    Returns DONE, STOPPED if `halt` was set, or FAILED with the game left at a strategy's fault.
    """
    game = game_in(game_words, 0)
    no_vectors()
    # The same rules, compiled three times: twice with the commonest shapes as constants.
    if has_shape(game, duel_shape()):
        return play_shaped(duel_shape(), game_words, job_words, seatings, start, stop, sums, rows, halt)
    if has_shape(game, teams_shape()):
        return play_shaped(teams_shape(), game_words, job_words, seatings, start, stop, sums, rows, halt)
    return play_shaped(shape_of(game), game_words, job_words, seatings, start, stop, sums, rows, halt)


@entry
def deal_round(game_words: Words, job_words: Words, seatings: Words, index: int, deal: int, sums: Words) -> bool:
    """Deals the next round of a game, or returns False if the game is over."""
    game, job = game_in(game_words, 0), job_in(job_words, 0)
    if game.phase == OVER and finish_round(game, shape_of(game), job):
        return False
    begin_round(game, shape_of(game), job, seating_in(seatings, index), pointer(sums), deal, False)
    return True


@entry
def play_noting(game_words: Words, job_words: Words, seatings: Words, index: int, steps: Words) -> bool:
    """Plays on until the round is over or `steps` is full, or returns False at a strategy's fault.

    Each step is (seat, phase, legal, transfers, shows, move).
    """
    game = game_in(game_words, 0)
    shape, noted = shape_of(game), 0
    while game.phase != OVER and noted < len(steps):
        move = decide(game, seating_in(seatings, index))
        if not is_legal(game, shape, game.phase, move):
            fail(job_in(job_words, 0), move)
            return False
        for column, value in enumerate((game.seat, game.phase, game.legal, game.transfers, game.shows, move)):
            steps[noted, column] = value
        noted += 1
        apply(game, shape, move)
    return True
