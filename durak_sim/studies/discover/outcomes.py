"""The outcome of a move for the playbook's side, which is found by playing the round out on the true cards."""

from typing import Any, NamedTuple

from durak_sim.engine.engine_job import FAILED, EngineJob, Seating
from durak_sim.game.notation import Move
from durak_sim.game.scoring import penalty_of, score_of, score_unit
from durak_sim.game.state import LEAD, OVER, GameState
from durak_sim.native.intrinsics import mix
from durak_sim.native.jit import dual, inline, outlined
from durak_sim.studies.discover.playing import next_move, play_move, plays_by_playbook
from durak_sim.studies.discover.program import Interpreted

MATCH_OUTCOME_UNIT = 64  # the best outcome of a round in a match; the difference of two outcomes must fit in a byte
UNKNOWN = -1  # in place of an outcome, which is never negative
MEMO_SLOTS = 1 << 10  # a power of two, so that finding a key's slot takes no division
MOST_BOUTS_REMEMBERED = 32  # of one playout; its later bouts are left out


class Memo(NamedTuple):
    """A cache of outcomes by the position at a bout's start, where playouts often meet. Its fields are pointers."""

    keys: Any  # by slot
    outcomes: Any  # by slot
    path: Any  # the keys of the positions that the current playout has passed


@dual
def outcome_unit(game: GameState, job: EngineJob) -> int:
    """The outcome that stands for a whole score."""
    return MATCH_OUTCOME_UNIT if job.matches else score_unit(game.rules)


@inline
def _outcome_by_score(game: GameState, seating: Seating) -> int:
    """The score of one of the playbook's seats. Partners have the same score."""
    score = 0
    for seat in range(game.rules.players):
        if plays_by_playbook(seating, seat):
            score = score_of(game, seat)
    return score


@inline
def _outcome_by_points(game: GameState, seating: Seating) -> int:
    """The others' mean penalty less that of the playbook's seats, on a scale from 0 to MATCH_OUTCOME_UNIT."""
    own_seats = 0
    own_points = 0
    other_points = 0
    for seat in range(game.rules.players):
        if plays_by_playbook(seating, seat):
            own_seats += 1
            own_points += penalty_of(game, seat)
        else:
            other_points += penalty_of(game, seat)
    other_seats = game.rules.players - own_seats
    worst_penalty = max(game.rules.penalties[game.rules.players - 1], 1)
    # Both margins are multiplied by own_seats * other_seats, which keeps them whole numbers.
    margin = other_points * own_seats - own_points * other_seats
    widest_margin = worst_penalty * own_seats * other_seats
    return MATCH_OUTCOME_UNIT * (margin + widest_margin) // (2 * widest_margin)


@inline
def _outcome_of_round(game: GameState, job: EngineJob, seating: Seating) -> int:
    if job.matches:
        return _outcome_by_points(game, seating)
    return _outcome_by_score(game, seating)


@inline
def _key_of(game: GameState) -> int:
    """A hash of a position at the start of a bout."""
    key = mix(game.noise + game.turn, game.seen)
    for seat in range(game.rules.players):
        key = mix(key, game.hands[seat])
    return key


@inline
def _recall(memo: Memo, key: int) -> int:
    """The outcome of a position, or UNKNOWN."""
    slot = key % MEMO_SLOTS
    return memo.outcomes[slot] if memo.keys[slot] == key else UNKNOWN


@inline
def _remember(memo: Memo, key: int, outcome: int) -> None:
    slot = key % MEMO_SLOTS
    memo.keys[slot] = key
    memo.outcomes[slot] = outcome


@outlined
def play_out(game: GameState, job: EngineJob, seating: Seating, playbook: Interpreted, move: Move, memo: Memo) -> int:
    """Makes a move, and plays on until the round's outcome is known. Returns that outcome, or FAILED."""
    bouts = 0
    outcome = UNKNOWN
    while outcome == UNKNOWN:
        phase = play_move(game, job, move)
        if phase == FAILED:
            return FAILED
        if phase == OVER:
            outcome = _outcome_of_round(game, job, seating)
        elif phase == LEAD:
            key = _key_of(game)
            outcome = _recall(memo, key)
            if outcome == UNKNOWN and bouts < MOST_BOUTS_REMEMBERED:
                memo.path[bouts] = key
                bouts += 1
        if outcome == UNKNOWN:
            move = next_move(game, seating, playbook)
    for bout in range(bouts):
        _remember(memo, memo.path[bout], outcome)
    return outcome
