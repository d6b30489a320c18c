"""Counting what belongs to a side, or to the score of a match. A position is a seat's place in the line-up."""

from typing import Any

from durak_sim.engine.engine_job import EngineJob, Seating
from durak_sim.engine.tally_layout import MOST_TRUMPS
from durak_sim.game.scoring import match_result, penalty_of, score_of
from durak_sim.game.seats import among, side_of, team_number
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import pick
from durak_sim.native.jit import inline


@inline
def _points_of(game: GameState, job: EngineJob, seat: int) -> int:
    return game.points[seat] if job.matches else penalty_of(game, seat)


@inline
def penalty_points(game: GameState, job: EngineJob, seat: int) -> tuple[int, int]:
    """Those of the seat's side, and those of all others."""
    first_team = 0
    everyone = 0
    for other in range(game.rules.players):
        points = _points_of(game, job, other)
        everyone += points
        if team_number(other) == 0:
            first_team += points
    of_own_team = pick(team_number(seat), everyone - first_team, first_team)
    ours = of_own_team if game.rules.teams else _points_of(game, job, seat)
    return ours, everyone - ours


@inline
def count_sides(game: GameState, job: EngineJob, seating: Seating, tally: Any, times: int) -> None:
    first = seating.seat_at[0]
    if job.side_bins:
        ours, theirs = penalty_points(game, job, first)
        ours = min(ours, job.side_bins - 1)
        theirs = min(theirs, job.side_bins - 1)
        if job.pairs_totals:
            tally[job.side_totals + ours * job.side_bins + theirs] += times
        else:
            tally[job.side_totals + ours] += times
            tally[job.side_totals + job.side_bins + theirs] += times
    for position in range(job.rivals):
        seat = seating.seat_at[position]
        ours, theirs = penalty_points(game, job, seat)
        tally[job.rival_points + 2 * seating.entrant[seat]] += ours * times
        tally[job.rival_points + 2 * seating.entrant[seat] + 1] += theirs * times
    if job.why:
        score = match_result(game, first)[0] if job.matches else score_of(game, first)
        if job.side_bins:
            _count_with(tally, job.side_deals, _kind_of_deal(game, job, first), score)
        for earlier in range(job.scores_met):
            _count_with(tally, job.match_scores, job.score_path[earlier], score)


@inline
def _count_with(tally: Any, start: int, row: int, score: int) -> None:
    tally[start + 2 * row] += 1
    tally[start + 2 * row + 1] += score


@inline
def _kind_of_deal(game: GameState, job: EngineJob, seat: int) -> int:
    side = side_of(game, seat)
    ours = 0
    theirs = 0
    for other in range(game.rules.players):
        ours += job.dealt_trumps[other] if among(side, other) else 0
        theirs += 0 if among(side, other) else job.dealt_trumps[other]
    return 2 * (ours * (MOST_TRUMPS + 1) + theirs) + among(side, job.first_attacker)


@inline
def note_match_score(game: GameState, job: EngineJob, seating: Seating) -> None:
    """Remembers the score at which a round begins, unless it is too high to be listed.

    A round may add no point, as a drawn duel does. The match has then passed that score only once.
    """
    row = 0
    for position in range(game.rules.players):
        gained = game.points[seating.seat_at[position]] - job.start_points[position]
        if gained >= job.score_bins:
            return
        row = row * job.score_bins + gained
    if job.scores_met == 0 or job.score_path[job.scores_met - 1] != row:
        job.score_path[job.scores_met] = row
        job.scores_met += 1
