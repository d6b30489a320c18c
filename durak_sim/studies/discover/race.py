"""Playing several playbooks on the same deals. Each is played only from the first move at which it leaves the first."""

from typing import Any

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating, decide, job_in, seating_in
from durak_sim.engine.sides import penalty_points
from durak_sim.engine.tally import seat_result
from durak_sim.engine.tally_layout import MOVE_SIZE
from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import several
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState, game_in
from durak_sim.lookahead.worlds import copy_into
from durak_sim.native.intrinsics import keep_alive, pointer, watch
from durak_sim.native.jit import entry, inline, outlined
from durak_sim.native.structs import Integers
from durak_sim.playbooks.interpreter import DEEPEST, left_by
from durak_sim.playbooks.move_sets import Moves, keep, legal_set
from durak_sim.studies.discover.playing import (
    OURS,
    WHOLE,
    Interpreted,
    base_among,
    deal_round,
    is_ours,
    left_in,
    next_move,
    play_in_game,
)

ALIKE = -1  # in place of a score: it has made the same moves as the first playbook so far


@inline
def our_score(game: GameState, job: EngineJob, seating: Seating) -> int:
    score = 0
    for seat in range(game.rules.players):
        score += seat_result(game, job, seat).score if seating.entrant[seat] == OURS else 0
    return score


@inline
def note_points(game: GameState, job: EngineJob, seating: Seating, points: Integers, number: int) -> None:
    points[number, 0], points[number, 1] = penalty_points(game, job, seating.seat_at[0])


@outlined
def score_after(game: GameState, job: EngineJob, seating: Seating, deal: int, playbook: Interpreted, move: Move) -> int:
    """Our score if the game goes on with this move, or FAILED."""
    phase = play_in_game(game, job, seating, deal, move)
    while phase >= 0:
        phase = play_in_game(game, job, seating, deal, next_move(game, seating, playbook))
    return our_score(game, job, seating) if phase == DONE else FAILED


@inline
def left_by_lines(game: GameState, playbook: Interpreted, starts: Integers, lines: Any, kept: Integers) -> Moves:
    """The moves that a playbook leaves. The playbooks share most lines, so `kept` has what each has left so far."""
    if lines[0] == WHOLE:
        return left_in(game, playbook)
    left = legal_set(game)
    at = 0
    while lines[at] and several(left):
        line = lines[at]
        at = at + 1
        if not kept[line]:
            kept[line] = left_by(game, legal_set(game), playbook.code, starts[line, game.phase], playbook.stack)
        left = keep(left, kept[line])
    return left


@entry
def race(
    words: Integers,
    jobs: Integers,
    seatings: Integers,
    code: Integers,
    starts: Integers,
    lines: Integers,
    start: int,
    stop: int,
    sums: Integers,
    halt: Integers,
) -> int:
    """Plays deals with each playbook. `sums` has its MOVE_MEASURES, and then its count of other moves."""
    game = game_in(words, 0)
    job = job_in(jobs, 0)
    spare = words.copy()
    stack = np.zeros(DEEPEST, np.int64)
    count = len(lines)
    first = Interpreted(pointer(code), pointer(starts), pointer(stack))
    scores = np.zeros(count, np.int64)
    of_the_deal = np.zeros(count, np.int64)
    job.played = 0
    points = np.zeros((count, 2), np.int64)
    kept = np.zeros(len(starts), np.int64)
    for deal in range(start, stop):
        for index in range(job.games_per_deal):
            if watch(pointer(halt)):
                return STOPPED
            seating = seating_in(seatings, index)
            job.rounds = 0
            scores[:] = ALIKE
            phase = deal_round(game, job, seating, deal)
            while phase >= 0:
                left = 0
                if is_ours(game, seating):
                    kept[:] = 0
                    left = left_by_lines(game, first, starts, pointer(lines[0, phase]), kept)
                move = base_among(game, seating, left) if left else decide(game, seating)
                for number in range(1, count if left and is_legal(game, phase, move) else 0):
                    if starts[number, phase] == starts[0, phase]:
                        continue
                    other = Interpreted(pointer(code), pointer(starts[number]), pointer(stack))
                    its_left = left_by_lines(game, other, starts, pointer(lines[number, phase]), kept)
                    its = move if its_left == left else base_among(game, seating, its_left)
                    if its == move:
                        continue
                    sums[MOVE_SIZE * count + number] += 1
                    if scores[number] == ALIKE:
                        copy_into(spare, words)
                        rounds = job.rounds
                        scores[number] = score_after(game, job, seating, deal, other, its)
                        if scores[number] == FAILED:
                            return FAILED
                        note_points(game, job, seating, points, number)
                        copy_into(words, spare)
                        job.rounds = rounds
                phase = play_in_game(game, job, seating, deal, move)
            if phase == FAILED:
                return FAILED
            scores[0] = our_score(game, job, seating)
            job.played = job.played + 1
            note_points(game, job, seating, points, 0)
            for number in range(count):
                played_as = 0 if scores[number] == ALIKE else number
                of_the_deal[number] += scores[played_as]
                for side in range(2):
                    sums[job.rival_points + 2 * number + side] += points[played_as, side]
        for number, score in enumerate(of_the_deal):
            for word, factor in enumerate((1, score, of_the_deal[0])):
                sums[MOVE_SIZE * number + word] += score * factor  # type: ignore[operator]
        of_the_deal[:] = 0
    keep_alive(stack)
    return DONE
