"""A race: several playbooks play the same deals.

The first playbook plays every game. Any other is played only from the first decision at which it would make a
different move. If there is no such decision, it gets the first playbook's result.
"""

from typing import NamedTuple

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating, decide, job_in, seating_in
from durak_sim.engine.sides import penalty_points
from durak_sim.engine.tally import seat_result
from durak_sim.engine.tally_layout import MOVE_MEASURES, MOVE_SIZE
from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import several
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState, game_in
from durak_sim.lookahead.worlds import copy_into
from durak_sim.native.intrinsics import pointer, watch
from durak_sim.native.jit import entry, inline, outlined
from durak_sim.native.structs import Integers
from durak_sim.playbooks.interpreter import DEEPEST
from durak_sim.playbooks.move_sets import Moves, keep, legal_set
from durak_sim.studies.discover.playing import (
    base_among,
    deal_game,
    is_in_play,
    next_move,
    play_in_game,
    plays_by_playbook,
)
from durak_sim.studies.discover.program import (
    NO_LINE,
    Interpreted,
    Program,
    left_by_line,
    left_by_playbook,
    playbook_in,
)

FIRST = 0  # the number of the playbook with which the others are compared
SAME_AS_FIRST = -1  # in place of a score, for a playbook that has made the first one's moves so far
NOT_RUN = 0  # in place of the moves that a line leaves, since a line always leaves at least one move

# Places among a playbook's tallies.
SCORE = MOVE_MEASURES.index("score")
SQUARED = MOVE_MEASURES.index("score.squared")
CROSS = MOVE_MEASURES.index("cross")
POINTS_SIZE = 2  # a playbook has two tallies of penalty points: its own side's, and then all other sides'


class RaceArrays(NamedTuple):
    """The arrays in which a race works."""

    game_array: Integers
    saved_game: Integers  # the first playbook's game, while another playbook plays on
    stack: Integers  # the interpreter's stack
    left_alone: Integers  # by line, the moves that it leaves at the current decision, or NOT_RUN
    scores: Integers  # by playbook, in the current game, or SAME_AS_FIRST
    own_points: Integers  # by playbook, the penalty points of its side in the current game
    rival_points: Integers  # the same for all other sides
    deal_scores: Integers  # by playbook, the sum over the games of the deal so far
    sums: Integers  # the tally


@inline
def left_by_shared_lines(game: GameState, program: Program, number: int, work: RaceArrays) -> Moves:
    """The moves that a playbook leaves. Playbooks share most lines, so each line is run only once for a decision."""
    if program.runs_whole[number, game.phase]:
        return left_by_playbook(game, playbook_in(program, number, work.stack))
    lines = pointer(program.lines_in_phase[number, game.phase])
    left = legal_set(game)
    place = 0
    while lines[place] != NO_LINE and several(left):
        line = lines[place]
        if work.left_alone[line] == NOT_RUN:
            work.left_alone[line] = left_by_line(game, program, line, work.stack)
        left = keep(left, work.left_alone[line])
        place += 1
    return left


@inline
def note_result(game: GameState, job: EngineJob, seating: Seating, number: int, work: RaceArrays) -> None:
    """Notes the score and the penalty points of a game that a playbook has finished."""
    score = 0
    for seat in range(game.rules.players):
        if plays_by_playbook(seating, seat):
            score += seat_result(game, job, seat).score
    work.scores[number] = score
    own_points, rival_points = penalty_points(game, job, seating.seat_at[0])
    work.own_points[number] = own_points
    work.rival_points[number] = rival_points


@outlined
def play_to_the_end(
    game: GameState, job: EngineJob, seating: Seating, deal: int, playbook: Interpreted, move: Move
) -> int:
    """Makes a move and plays the rest of the game. Returns DONE or FAILED."""
    phase = play_in_game(game, job, seating, deal, move)
    while is_in_play(phase):
        move = next_move(game, seating, playbook)
        phase = play_in_game(game, job, seating, deal, move)
    return phase


@inline
def branch_off(
    game: GameState,
    job: EngineJob,
    seating: Seating,
    deal: int,
    program: Program,
    number: int,
    move: Move,
    work: RaceArrays,
) -> int:
    """Has a playbook finish the game from its own move, and notes its result. Returns DONE or FAILED.

    The game is put back as it was, unless a player failed: the error then shows that position.
    """
    copy_into(work.saved_game, work.game_array)
    rounds = job.rounds
    playbook = playbook_in(program, number, work.stack)
    if play_to_the_end(game, job, seating, deal, playbook, move) == FAILED:
        return FAILED
    note_result(game, job, seating, number, work)
    copy_into(work.game_array, work.saved_game)
    job.rounds = rounds
    return DONE


@inline
def ask_the_other_playbooks(
    game: GameState,
    job: EngineJob,
    seating: Seating,
    deal: int,
    program: Program,
    first_left: Moves,
    first_move: Move,
    work: RaceArrays,
) -> int:
    """Counts a change for each playbook whose move differs from the first playbook's. Returns DONE or FAILED.

    A playbook branches off at its first change in a game. `first_left` has the moves that the first playbook's lines
    leave, and `first_move` is the move that its base chose among them.
    """
    phase = game.phase
    for number in range(FIRST + 1, len(work.scores)):
        has_the_same_lines = program.playbook_starts[number, phase] == program.playbook_starts[FIRST, phase]
        if has_the_same_lines:
            continue
        left = left_by_shared_lines(game, program, number, work)
        if left == first_left:
            continue
        move = base_among(game, seating, left)
        if move == first_move:
            continue
        work.sums[job.changes + number] += 1
        if work.scores[number] == SAME_AS_FIRST:
            status = branch_off(game, job, seating, deal, program, number, move, work)
            if status == FAILED:
                return FAILED
    return DONE


@inline
def play_game(game: GameState, job: EngineJob, seating: Seating, deal: int, program: Program, work: RaceArrays) -> int:
    """Plays one game with every playbook, and notes their results. Returns DONE or FAILED."""
    work.scores[:] = SAME_AS_FIRST
    phase = deal_game(game, job, seating, deal)
    while is_in_play(phase):
        if plays_by_playbook(seating, game.seat):
            work.left_alone[:] = NOT_RUN
            left = left_by_shared_lines(game, program, FIRST, work)
            move = base_among(game, seating, left)
            if is_legal(game, phase, move):  # if it is not, playing it reports the fault
                status = ask_the_other_playbooks(game, job, seating, deal, program, left, move, work)
                if status == FAILED:
                    return FAILED
        else:
            move = decide(game, seating)
        phase = play_in_game(game, job, seating, deal, move)
    if phase == FAILED:
        return FAILED
    note_result(game, job, seating, FIRST, work)
    return DONE


@inline
def count_game(job: EngineJob, work: RaceArrays) -> None:
    """Adds each playbook's score to that of the deal, and its penalty points to the tally."""
    for number in range(len(work.scores)):
        played_by = FIRST if work.scores[number] == SAME_AS_FIRST else number
        work.deal_scores[number] += work.scores[played_by]
        start = job.rival_points + POINTS_SIZE * number
        work.sums[start] += work.own_points[played_by]
        work.sums[start + 1] += work.rival_points[played_by]


@inline
def count_deal(work: RaceArrays) -> None:
    """Adds each playbook's score over a whole deal to the tally."""
    first_score = work.deal_scores[FIRST]
    for number in range(len(work.deal_scores)):
        score = work.deal_scores[number]
        start = MOVE_SIZE * number
        work.sums[start + SCORE] += score
        work.sums[start + SQUARED] += score * score
        work.sums[start + CROSS] += score * first_score


@entry
def race(
    game_array: Integers,
    job_array: Integers,
    seatings: Integers,
    program: Program,
    start: int,
    stop: int,
    sums: Integers,
    halt: Integers,
) -> int:
    """Plays a range of deals with each playbook, and returns a status. `sums` is laid out by `race_layout`."""
    game = game_in(game_array, 0)
    job = job_in(job_array, 0)
    playbooks = len(program.playbook_starts)
    work = RaceArrays(
        game_array=game_array,
        saved_game=game_array.copy(),
        stack=np.zeros(DEEPEST, np.int64),
        left_alone=np.zeros(len(program.line_starts), np.int64),
        scores=np.zeros(playbooks, np.int64),
        own_points=np.zeros(playbooks, np.int64),
        rival_points=np.zeros(playbooks, np.int64),
        deal_scores=np.zeros(playbooks, np.int64),
        sums=sums,
    )
    job.played = 0
    for deal in range(start, stop):
        work.deal_scores[:] = 0
        for index in range(job.games_per_deal):
            if watch(pointer(halt)):
                return STOPPED
            seating = seating_in(seatings, index)
            if play_game(game, job, seating, deal, program, work) == FAILED:
                return FAILED
            job.played += 1
            count_game(job, work)
        count_deal(work)
    return DONE
