"""The fast driver: it plays deals between compiled strategies to their end."""

from typing import Any

from durak_sim.engine.bookkeeping import begin_round, finish_bout, finish_game, finish_round
from durak_sim.engine.bout import attack, defend, is_legal, leads_sets
from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating, decide, fail, job_in, seating_in
from durak_sim.engine.game import DEFEND, LEAD, OVER, PILE, SET, TAKEN, THROW, GameState, game_in
from durak_sim.engine.tally import count_deal
from durak_sim.native.calls import call_engine
from durak_sim.native.intrinsics import pointer, watch
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Words


@inline
def play_bout(game: GameState, job: EngineJob, seating: Seating, tally: Any) -> int:
    """This is `apply` in a loop, unrolled by phase so that the processor can tell the decisions apart."""
    move = decide(game, seating)
    if not is_legal(game, LEAD, move):
        return fail(job, move)
    phase = attack(game, LEAD, move)
    while phase < TAKEN:
        if phase == DEFEND:
            move = decide(game, seating)
            if not is_legal(game, DEFEND, move):
                return fail(job, move)
            phase = defend(game, move)
        if phase == THROW:
            move = decide(game, seating)
            if not is_legal(game, THROW, move):
                return fail(job, move)
            phase = attack(game, THROW, move)
        elif phase == PILE or (leads_sets(game) and phase == SET):
            phase = phase if leads_sets(game) else PILE
            move = decide(game, seating)
            if not is_legal(game, phase, move):
                return fail(job, move)
            phase = attack(game, phase, move)
    return finish_bout(game, job, seating, tally, phase == TAKEN)


@inline
def play_round(game: GameState, job: EngineJob, seating: Seating, tally: Any) -> bool:
    """Plays the dealt round to its end, or returns False with the game left where a strategy failed."""
    phase = LEAD
    while phase == LEAD:
        phase = play_bout(game, job, seating, tally)
    return phase == OVER


@inline
def play_on_any_engine(
    game: GameState, job: EngineJob, seatings: Any, start: int, stop: int, tally: Any, rows: Any, halt: Any
) -> int:
    played = 0
    for deal in range(start, stop):
        for index in range(job.games_per_deal):
            seating = seating_in(seatings, index)
            job.played, job.rounds = played, 0
            while True:
                if watch(halt):
                    return STOPPED
                begin_round(game, job, seating, tally, deal, index > 0 and not job.matches)
                if not play_round(game, job, seating, tally):
                    return FAILED
                if finish_round(game, job):
                    break
            finish_game(game, job, seating, tally, rows)
            played += 1
        count_deal(job, tally)
    return DONE


@entry
def play_deals(
    engine: int,
    game_words: Words,
    job_words: Words,
    seatings: Words,
    start: int,
    stop: int,
    sums: Words,
    rows: Words,
    halt: Words,
) -> int:
    """Plays each deal in each seating, on the engine at this address.

    Returns DONE, STOPPED if `halt` was set, or FAILED with the game left at a strategy's fault.
    """
    game, job, seated = game_in(game_words, 0), job_in(job_words, 0), pointer(seatings)
    return call_engine(engine, game, job, seated, start, stop, pointer(sums), pointer(rows), pointer(halt))
