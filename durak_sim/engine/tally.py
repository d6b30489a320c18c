"""Counting results, in integers only, so that no total depends on how the deals were shared out."""

from typing import Any, NamedTuple

from durak_sim.engine.engine_job import EngineJob, Seating
from durak_sim.engine.tally_layout import (
    DEFENCES,
    FIRST_BY_TRUMPS,
    GROUP_SIZE,
    HABIT_SIZE,
    LATE_HANDS,
    LATE_TRUMPS,
    LENGTH,
    LENGTH_BINS,
    PICKED_UP,
    TAKES,
)
from durak_sim.game.scoring import MATCH_WIN, is_match_fool, match_result, penalty_of, score_of, score_unit
from durak_sim.game.seats import among, left_of
from durak_sim.game.state import DECIDED, DRAW, STALEMATE, GameState
from durak_sim.native.intrinsics import count
from durak_sim.native.jit import dual, inline

# A game's row has these, and then SEAT_COLUMNS for each seat.
GAME_COLUMNS = ("first_attacker", "length", "ending", "fools")
SEAT_COLUMNS = ("score", "outcome", "trumps")


class SeatResult(NamedTuple):
    score: int
    win: int
    fool: int
    penalty: int
    outcome: int  # of a round, the place; of a match, the points


@inline
def seat_result(game: GameState, job: EngineJob, seat: int) -> SeatResult:
    if job.matches:
        score, win = match_result(game, seat)
        return SeatResult(score, win, int(is_match_fool(game, seat)), game.points[seat], game.points[seat])
    score = score_of(game, seat)
    win = int(score == score_unit(game.rules))
    fool = int(among(game.fools, seat))
    return SeatResult(score, win, fool, penalty_of(game, seat), game.places[seat])


@inline
def length_of(game: GameState, job: EngineJob) -> int:
    return job.rounds if job.matches else game.bout


@inline
def add_measures(job: EngineJob, group: int, score: int, win: int, fool: int, penalty: int) -> None:
    job.this_deal[GROUP_SIZE * group] += score
    job.this_deal[GROUP_SIZE * group + 1] += win
    job.this_deal[GROUP_SIZE * group + 2] += fool
    job.this_deal[GROUP_SIZE * group + 3] += penalty


@inline
def habits_at(job: EngineJob, seating: Seating, seat: int) -> int:
    return job.habits + (seating.member[seat] or seating.entrant[seat]) * HABIT_SIZE


@inline
def count_game(game: GameState, job: EngineJob, seating: Seating, tally: Any, times: int) -> None:
    """Counts all but the length. Only a round that is counted by its finishing order comes several `times`."""
    entrants = job.entrants
    outcomes = job.outcomes
    bins = job.outcome_bins
    first = job.first_attacker
    shared = False
    for steps in range(game.rules.players):
        seat = left_of(game, first, steps)
        score, win, fool, penalty, outcome = seat_result(game, job, seat)
        outcome = min(outcome, bins - 1) if job.matches else outcome
        shared |= 0 < win < MATCH_WIN
        entrant = seating.entrant[seat] if entrants > 1 else 0
        add_measures(job, entrant, score, win, fool, penalty)
        add_measures(job, entrants + steps, score, win, fool, penalty)
        tally[outcomes + entrant * bins + outcome] += times
        tally[outcomes + (entrants + steps) * bins + outcome] += times
        if job.splits_entrants and seating.member[seat]:
            add_measures(job, seating.member[seat], score, win, fool, penalty)
            tally[outcomes + seating.member[seat] * bins + outcome] += times
        if job.matches and win and game.rules.players > 2 and not game.rules.teams:
            tally[job.wins + 2 * entrant + (win < MATCH_WIN)] += 1
            tally[job.wins + 2 * (entrants + steps) + (win < MATCH_WIN)] += 1
            if job.splits_entrants and seating.member[seat]:
                tally[job.wins + 2 * seating.member[seat] + (win < MATCH_WIN)] += 1
        if job.why:
            by_trumps = habits_at(job, seating, seat) + FIRST_BY_TRUMPS + 2 * job.dealt_trumps[seat]
            tally[by_trumps] += 1
            tally[by_trumps + 1] += score
    ending = game.ending
    if job.matches:  # a match whose win is shared counts as a draw
        ending = DRAW if shared else DECIDED
    whole_game = job.squares // GROUP_SIZE - 1  # the last group
    add_measures(job, whole_game, ending == DRAW, ending == STALEMATE, 0, 0)


@inline
def length_measure(job: EngineJob) -> int:
    return job.squares - GROUP_SIZE + LENGTH


@inline
def count_length(game: GameState, job: EngineJob, tally: Any) -> None:
    length = length_of(game, job)
    job.this_deal[length_measure(job)] += length
    tally[job.lengths + min(length // job.length_step if job.matches else length, LENGTH_BINS - 1)] += 1


@inline
def count_measure(job: EngineJob, tally: Any, place: int, times: int) -> None:
    """Adds a sum over a deal's games to the tally, and its square."""
    value = job.this_deal[place]
    job.this_deal[place] = 0
    tally[place] += value * times
    tally[job.squares + place] += value * value * times


@inline
def count_deal(job: EngineJob, tally: Any, times: int) -> None:
    # The product of the first two entrants' scores gives the interval of their difference.
    tally[job.cross] += job.this_deal[0] * job.this_deal[GROUP_SIZE] * times
    for group in range(job.squares // GROUP_SIZE):
        for measure in range(GROUP_SIZE):
            count_measure(job, tally, GROUP_SIZE * group + measure, times)


@inline
def count_defence(game: GameState, job: EngineJob, seating: Seating, tally: Any, taken: bool) -> None:
    habits = habits_at(job, seating, game.defender)
    tally[habits + DEFENCES] += 1
    if taken:
        tally[habits + TAKES] += 1
        tally[habits + PICKED_UP] += count(game.table)


@inline
def count_late_trumps(game: GameState, job: EngineJob, seating: Seating, tally: Any) -> None:
    """The trumps in each hand at the moment when the stock runs out."""
    for seat in range(game.rules.players):
        habits = habits_at(job, seating, seat)
        tally[habits + LATE_HANDS] += 1
        tally[habits + LATE_TRUMPS] += count(game.hands[seat] & game.trumps)


@dual
def row_width(players: int) -> int:
    return len(GAME_COLUMNS) + len(SEAT_COLUMNS) * players


@inline
def write_row(game: GameState, job: EngineJob, rows: Any) -> None:
    at = job.played * row_width(game.rules.players)
    rows[at] = job.first_attacker
    rows[at + 1] = length_of(game, job)
    rows[at + 2] = game.ending
    rows[at + 3] = game.fools
    at += len(GAME_COLUMNS)
    for seat in range(game.rules.players):
        result = seat_result(game, job, seat)
        rows[at] = result.score
        rows[at + 1] = result.outcome
        rows[at + 2] = job.dealt_trumps[seat]
        at += len(SEAT_COLUMNS)
