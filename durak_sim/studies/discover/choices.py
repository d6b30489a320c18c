"""A table of our decisions, in which every legal move has been played out on the true cards."""

from typing import Any, NamedTuple

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating, fail, job_in, seating_in
from durak_sim.game.bout import is_legal
from durak_sim.game.notation import Move
from durak_sim.game.scoring import penalty_of, score_of, score_unit
from durak_sim.game.state import LEAD, OVER, GameState, game_in
from durak_sim.lookahead.worlds import copy_into
from durak_sim.native.intrinsics import count, keep_alive, mix, pointer, watch
from durak_sim.native.jit import dual, entry, inline, outlined
from durak_sim.native.structs import Integers
from durak_sim.playbooks.interpreter import DEEPEST, left_by, meaning
from durak_sim.playbooks.move_sets import WITH_A_CARD, legal_set, set_of
from durak_sim.playbooks.words import WORDS
from durak_sim.studies.discover.drafts import CARD_CLAUSES, POSITION_COLUMNS
from durak_sim.studies.discover.playing import (
    OURS,
    Interpreted,
    base_among,
    deal_round,
    is_ours,
    next_move,
    play_in_game,
    play_move,
)

MOST_MOVES = 15  # a decision with more is left out
MOST_DECISIONS = 300_000
MOST_ROWS = 1_000_000
REMEMBERED = 1 << 10  # outcomes, by the position at the start of a bout
LONGEST_WALK = 32  # of one playout's bouts, so many are remembered
IS_A_CARD = 1
_ASKED = np.array([(WORDS.index(clause.word), clause.least) for clause in CARD_CLAUSES])


class Choices(NamedTuple):
    """A decision has a row for each move, in the order in which the base likes them. Idle ones are left out."""

    phases: Any
    values: Any  # of the words about the position
    kept: Any  # for each line, the set of the decision's rows that it keeps
    first_rows: Any  # with the end of the last decision
    gains: Any  # of each row, over the move that was made
    fits: Any  # for each row, the set of CARD_CLAUSES that are true of its card, in the bits above IS_A_CARD

    @classmethod
    def empty(cls, lines: int) -> "Choices":
        return cls(
            np.zeros(MOST_DECISIONS, np.int8),
            np.zeros((MOST_DECISIONS, POSITION_COLUMNS), np.int8),
            np.zeros((MOST_DECISIONS, lines), np.int16),
            np.zeros(MOST_DECISIONS + 1, np.int32),
            np.zeros(MOST_ROWS, np.int8),
            np.zeros(MOST_ROWS, np.int64),
        )


@inline
def outcome(game: GameState, job: EngineJob, seating: Seating) -> int:
    """Our side's outcome of a round, on the scale of its score. In a match it goes by the penalty points."""
    ours = theirs = seats = score = 0
    for seat in range(game.rules.players):
        if seating.entrant[seat] == OURS:
            ours = ours + penalty_of(game, seat)
            seats = seats + 1
            score = score_of(game, seat)
        else:
            theirs += penalty_of(game, seat)
    if not job.matches:
        return score
    others = game.rules.players - seats
    most = max(game.rules.penalties[game.rules.players - 1], 1)
    return (
        outcome_unit(game, job)
        * (theirs * seats - ours * others + most * seats * others)
        // (2 * most * seats * others)
    )


@dual
def outcome_unit(game: GameState, job: EngineJob) -> int:
    return 64 if job.matches else score_unit(game.rules)


@outlined
def outcome_after(
    game: GameState, job: EngineJob, seating: Seating, playbook: Interpreted, move: Move, memo: Any
) -> int:
    """The outcome after a move, or FAILED. Playouts often meet, so `memo` keeps the outcome for a position's key."""
    walked = 0
    found = -1
    while found < 0:
        phase = play_move(game, job, move)
        if phase == FAILED:
            return FAILED
        if phase == LEAD:
            key = mix(game.noise + game.turn, game.seen)
            for seat in range(game.rules.players):
                key = mix(key, game.hands[seat])
            if memo[key % REMEMBERED * 2] == key:
                found = memo[key % REMEMBERED * 2 + 1]
            elif walked < LONGEST_WALK:
                memo[2 * REMEMBERED + walked], walked = key, walked + 1
        if phase == OVER:
            found = outcome(game, job, seating)
        elif found < 0:
            move = next_move(game, seating, playbook)
    for step in range(walked):
        key = memo[2 * REMEMBERED + step]
        memo[key % REMEMBERED * 2] = key
        memo[key % REMEMBERED * 2 + 1] = found
    return found


@inline
def describe(
    game: GameState, table: Choices, decision: int, moves: Integers, playbook: Interpreted, starts: Integers
) -> None:
    """Fills in all but the gains. `moves` has each as a set. `starts` has the playbook, and then each line alone."""
    row = table.first_rows[decision]
    table.phases[decision] = game.phase
    for word in range(POSITION_COLUMNS):
        table.values[decision, word] = max(min(meaning(game, word, 0), 127), -128)
    for line in range(len(starts) - 1):
        left = left_by(game, legal_set(game), playbook.code, starts[1 + line, game.phase], playbook.stack)
        for place, move in enumerate(moves):
            table.kept[decision, line] |= (move & left != 0) << place
    for place, move in enumerate(moves):
        table.fits[row + place] = IS_A_CARD if move & WITH_A_CARD else 0
    for clause in range(len(_ASKED)):
        fitting = meaning(game, _ASKED[clause, 0], _ASKED[clause, 1])
        for place, move in enumerate(moves):
            table.fits[row + place] |= (move & fitting != 0) << 1 + clause
    table.first_rows[decision + 1] = row + len(moves)


@entry
def collect(
    words: Integers,
    jobs: Integers,
    seatings: Integers,
    code: Integers,
    starts: Integers,
    deals: int,
    phases: int,
    table: Choices,
    halt: Integers,
) -> tuple[int, int]:
    """Plays until `deals` are done or the table is full. Returns a status, and how many decisions the table has."""
    game = game_in(words, 0)
    job = job_in(jobs, 0)
    spare = words.copy()
    stack = np.zeros(DEEPEST, np.int64)
    playbook = Interpreted(pointer(code), pointer(starts), pointer(stack))
    memo = np.zeros(3 * REMEMBERED, np.int64)
    moves = np.zeros(MOST_MOVES, np.int64)
    outcomes = np.zeros(MOST_MOVES, np.int64)
    decisions = 0
    for played in range(deals * job.games_per_deal):
        deal = played // job.games_per_deal
        seating = seating_in(seatings, played % job.games_per_deal)
        job.played = played
        job.rounds = 0
        memo[:] = 0
        phase = deal_round(game, job, seating, deal)
        while phase >= 0:
            row = table.first_rows[decisions]
            move = next_move(game, seating, playbook)
            left = legal_set(game)
            if watch(pointer(halt)):
                return STOPPED, 0
            if decisions == MOST_DECISIONS or row + MOST_MOVES > MOST_ROWS:
                return DONE, decisions
            if is_ours(game, seating) and phases >> phase & 1 and 1 < count(left) <= MOST_MOVES:
                copy_into(spare, words)
                size = count(left)
                made = 0
                matters = 0
                for place in range(size):
                    other = base_among(game, seating, left)
                    if not is_legal(game, phase, other):
                        return fail(job, other), 0
                    moves[place], made = set_of(game, other), place if other == move else made
                    outcomes[place] = outcome_after(game, job, seating, playbook, other, pointer(memo))
                    if outcomes[place] == FAILED:
                        return FAILED, 0
                    left = left ^ moves[place]
                    matters = matters | outcomes[place] ^ outcomes[0]
                    copy_into(words, spare)
                if matters:
                    for place in range(size):
                        table.gains[row + place] = outcomes[place] - outcomes[made]
                    describe(game, table, decisions, moves[:size], playbook, starts)
                    decisions += 1
            phase = play_in_game(game, job, seating, deal, move)
        if phase == FAILED:
            return FAILED, 0
    keep_alive(stack)
    return DONE, decisions
