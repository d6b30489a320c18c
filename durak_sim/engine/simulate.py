"""The fast driver: it plays deals between compiled strategies to their end."""

from typing import Any

from durak_sim.engine.bookkeeping import begin_round, finish_bout, finish_game, finish_round
from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating, decide, fail, job_in, seating_in
from durak_sim.engine.orders import count_orders, note_deal, note_order
from durak_sim.engine.tally import count_deal
from durak_sim.game.bout import attack, defend, is_legal, leads_sets, open_bout
from durak_sim.game.state import DEFEND, LEAD, OVER, PILE, SET, TAKEN, THROW, GameState, game_in
from durak_sim.native.hooks import in_registers
from durak_sim.native.intrinsics import pointer, watch
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers


@inline
def play_attack(game: GameState, job: EngineJob, seating: Seating, phase: int) -> int:
    move = decide(game, seating)
    return attack(game, phase, move) if is_legal(game, phase, move) else fail(job, move)


@inline
def play_defence(game: GameState, job: EngineJob, seating: Seating) -> int:
    move = decide(game, seating)
    return defend(game, move) if is_legal(game, DEFEND, move) else fail(job, move)


@inline
def play_bout(game: GameState, job: EngineJob, seating: Seating, tally: Any) -> int:
    """This is `apply` in a loop, unrolled by phase so that the processor can tell the decisions apart."""
    phase = play_attack(game, job, seating, LEAD)
    while leads_sets(game) and phase == SET:
        phase = play_attack(game, job, seating, SET)
    while phase == DEFEND:
        phase = play_defence(game, job, seating)
        while phase == THROW:
            phase = play_attack(game, job, seating, THROW)
    while phase == PILE:
        phase = play_attack(game, job, seating, PILE)
    if phase == FAILED:
        return FAILED
    return finish_bout(game, job, seating, tally, phase == TAKEN)


@inline
def play_round(game: GameState, job: EngineJob, seating: Seating, tally: Any) -> bool:
    """Plays the dealt round to its end, or returns False with the game left where a strategy failed."""
    phase = LEAD
    while phase == LEAD:
        if not (in_registers() and game.rules.players == 2):
            phase = play_bout(game, job, seating, tally)
        # Each of these two opens the bout again with a constant seat, so the hands can stay in registers too.
        elif game.attacker == 0:
            open_bout(game, 0)
            phase = play_bout(game, job, seating, tally)
        else:
            open_bout(game, 1)
            phase = play_bout(game, job, seating, tally)
    return phase == OVER


@inline
def play_deals(
    game: GameState, job: EngineJob, seatings: Any, start: int, stop: int, tally: Any, rows: Any, halt: Any
) -> int:
    """Plays each deal in each seating. A job that is counted `by_orders` has their table in place of `rows`.

    Returns DONE, STOPPED if `halt` was set, or FAILED with the game left at a strategy's fault.
    """
    played = 0
    for deal in range(start, stop):
        key = 0
        for index in range(job.games_per_deal):
            seating = seating_in(seatings, index)
            job.played = played
            job.rounds = 0
            while True:
                if watch(halt):
                    return STOPPED
                begin_round(game, job, seating, tally, deal, index > 0 and not job.matches)
                if not play_round(game, job, seating, tally):
                    return FAILED
                if finish_round(game, job):
                    break
            if job.by_orders:
                key = note_order(game, job, tally, key)
            else:
                finish_game(game, job, seating, tally, rows)
            played += 1
        if job.by_orders:
            note_deal(job, tally, rows, key)
        else:
            count_deal(job, tally, 1)
    if job.by_orders:
        count_orders(game, job, seatings, tally, rows)
    return DONE


ARGUMENTS = (GameState, EngineJob, None, int, int, None, None, None)  # of `play_deals`; None is a pointer to integers


@entry
def play_deals_in_numba(
    game: Integers,
    job: Integers,
    seatings: Integers,
    start: int,
    stop: int,
    tally: Integers,
    rows: Integers,
    halt: Integers,
) -> int:
    """The same as an ordinary numba function, for where an engine cannot be loaded from an object file."""
    return play_deals(
        game_in(game, 0), job_in(job, 0), pointer(seatings), start, stop, pointer(tally), pointer(rows), pointer(halt)
    )
