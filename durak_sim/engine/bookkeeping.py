"""The steps of a job's game, each with what it counts. A game is one round, or a whole match.

Those outside the bouts are cached by themselves, so that the two drivers compile them once.
"""

from typing import Any

from durak_sim.engine.engine_job import EngineJob, Seating
from durak_sim.engine.sides import count_sides, note_match_score
from durak_sim.engine.tally import count_defence, count_game, count_late_trumps, count_length, write_row
from durak_sim.game.deal import deal_hands, shuffle_until_it_stands
from durak_sim.game.match import add_penalties, match_is_over, opening_turn
from durak_sim.game.round import close_bout
from durak_sim.game.state import GameState, stock_size
from durak_sim.native.cache import cached
from durak_sim.native.intrinsics import count, mix
from durak_sim.native.jit import dual, inline


@dual
def round_noise(stream: int, deal: int, rounds: int, rotation: int) -> int:
    return mix(mix(stream, deal), rounds << 16 | rotation)


@cached
@inline
def begin_round(game: GameState, job: EngineJob, seating: Seating, tally: Any, deal: int, shuffled: bool) -> None:
    """Deals a round. With `shuffled`, the deck is still in this deal's order from the game before."""
    if not shuffled:
        shuffle_until_it_stands(game, mix(mix(job.card_stream, deal), job.rounds))
    game.noise = round_noise(job.noise_stream, deal, job.rounds, seating.rotation)
    game.rounds_over = job.rounds
    if job.rounds == 0:
        game.fools = job.scores_met = 0
        for position in range(game.rules.players if job.matches else 0):
            game.points[seating.seat_at[position]] = job.start_points[position]
    if job.why and job.matches:
        note_match_score(game, job, seating)
    deal_hands(game, opening_turn(game))
    if job.rounds == 0:
        job.first_attacker = game.attacker
        for seat in range(game.rules.players if job.why or job.per_game else 0):
            job.dealt_trumps[seat] = count(game.hands[seat] & game.trumps)
    if job.why and not stock_size(game):
        count_late_trumps(game, job, seating, tally)


@inline
def finish_bout(game: GameState, job: EngineJob, seating: Seating, tally: Any, taken: bool) -> int:
    if job.why:
        count_defence(game, job, seating, tally, taken)
    had_stock = stock_size(game) > 0
    phase = close_bout(game, taken)
    if job.why and had_stock and not stock_size(game):
        count_late_trumps(game, job, seating, tally)
    return phase


@cached
@inline
def finish_round(game: GameState, job: EngineJob) -> bool:
    """Returns whether the game is over too."""
    job.rounds += 1
    if not job.matches:
        return True
    add_penalties(game)
    return match_is_over(game, job.rounds)


@cached
@inline
def finish_game(game: GameState, job: EngineJob, seating: Seating, tally: Any, rows: Any) -> None:
    count_game(game, job, seating, tally, 1)
    count_length(game, job, tally)
    count_sides(game, job, seating, tally, 1)
    if job.per_game:
        write_row(game, job, rows)
