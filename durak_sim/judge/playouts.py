"""Valuing the moves of one position: each is played out on the same guesses at the hidden cards.

The tally has a row for each move. It starts with the MOVE_MEASURES. Then come the sums of its scores under each
weighing of the possible deals, and in a match the sums of its chances by each part of the finishing orders.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, fail, job_in, seating_in
from durak_sim.engine.tally_layout import MOVE_MEASURES, MOVE_SIZE, Section, TallyLayout
from durak_sim.game.bout import is_legal
from durak_sim.game.notation import Move
from durak_sim.game.round import apply
from durak_sim.game.scoring import score_of
from durak_sim.game.state import OVER, GameState, game_in
from durak_sim.guesses.guessing import WEIGHINGS, lay_guess
from durak_sim.judge.answers import ask_policy, course_after
from durak_sim.judge.follow_ups import NO_FOLLOW_UP, follow_up_in
from durak_sim.judge.rest_of_match import PARTS, chance_after_playout, rounded_quotient
from durak_sim.lookahead.worlds import copy_into
from durak_sim.native.intrinsics import keep_alive, mix, pointer, watch
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers

# The offsets within the row of one move.
SCORE = MOVE_MEASURES.index("score")
SCORE_SQUARED = MOVE_MEASURES.index("score.squared")
SCORE_TIMES_FIRST = MOVE_MEASURES.index("cross")
BY_WEIGHING = MOVE_SIZE
BY_PART = BY_WEIGHING + WEIGHINGS
BY_CHANCE = BY_PART + PARTS  # how often a playout went otherwise with other noise
ROW_SIZE = BY_CHANCE + 1


def moves_layout(moves: int) -> TallyLayout:
    weighings = [f"weighing{number}" for number in range(WEIGHINGS)]
    parts = [f"part{number}" for number in range(PARTS)]
    names = [*MOVE_MEASURES, *weighings, *parts, "by_chance"]
    return TallyLayout(sums=Section([f"move{place}." for place in range(moves)], names))


class Deals(NamedTuple):
    """The guesses to play on. Each array has a row for each."""

    guesses: Integers
    keys: Integers
    stock_orders: Integers
    weights: Integers  # by weighing. Samples have no columns, and count once
    probes: Integers  # how often each playout is made again with other noise, to see whether the policy uses chance
    tries: int  # one number for all: the ways to finish a match at a large table, for each playout and part


@inline
def _play_out(
    game: GameState,
    job: EngineJob,
    seatings: Integers,
    move: Move,
    course: int,
    answers: Integers,
    follow_ups: Integers,
) -> int:
    """Makes the move, and has the policy finish the round. It returns the course then, or FAILED at a fault."""
    while True:
        course = course_after(course, game.seat, move)
        if apply(game, move) == OVER:
            return course
        move = follow_up_in(game, follow_ups)
        if move == NO_FOLLOW_UP:
            move = ask_policy(game, seating_in(seatings, 0), course, answers)
        if not is_legal(game, game.phase, move):
            return fail(job, move)


@inline
def _add_score(row: Integers, score: int, first_score: int, weights: Integers) -> None:
    """Adds a move's score on one guess. `first_score` is the first move's on the same guess."""
    for weighing in range(len(weights)):
        row[BY_WEIGHING + weighing] += score * weights[weighing]
    if not len(weights):
        row[SCORE] += score
        row[SCORE_SQUARED] += score * score
        row[SCORE_TIMES_FIRST] += score * first_score


@inline
def _total_weight(weights: Integers) -> int:
    total = 0
    for weighing in range(len(weights)):
        total += weights[weighing]
    return total if len(weights) else 1


@entry
def play_moves(
    game_array: Integers,
    job_array: Integers,
    seatings: Integers,
    moves: Integers,
    unseen: int,
    deals: Deals,
    first_course: int,
    answers: Integers,
    follow_ups: Integers,
    orders: Integers,
    memo: Integers,
    tallies_parts: bool,
    sums: Integers,
    halt: Integers,
) -> int:
    """Plays each move out on each of the deals, as `play_deals` plays each seating on each deal.

    `game_array` holds the position. If there are finishing `orders`, a move is scored by the match, not the round.
    `answers.py` explains the course and the answers, and `follow_ups.py` the follow-ups.
    """
    position = game_array.copy()
    guessed = game_array.copy()
    spare = game_array.copy()
    game = game_in(game_array, 0)
    job = job_in(job_array, 0)
    seat = game.seat
    first_score = 0
    course = 0
    for deal, key in enumerate(deals.keys):
        copy_into(guessed, position)
        lay_guess(game_in(guessed, 0), unseen, deals.guesses[deal], deals.stock_orders[deal], key)
        for place, move in enumerate(moves):
            row = sums[place * ROW_SIZE :]
            job.played = deal * len(moves) + place
            for probe in range(1 + deals.probes[deal]):
                if watch(pointer(halt)):
                    return STOPPED
                copy_into(game_array, guessed)
                game.noise = mix(game.noise, probe)
                course_before = course
                course = _play_out(game, job, seatings, move, first_course, answers, follow_ups)
                if course == FAILED:
                    return FAILED
                row[BY_CHANCE] += probe > 0 and course != course_before

            score = score_of(game, seat)
            if len(orders):
                total = 0
                for part in range(PARTS):
                    chance = chance_after_playout(game, game_in(spare, 0), orders, memo, part, seat, key, deals.tries)
                    total += chance
                    if tallies_parts:
                        row[BY_PART + part] += chance * _total_weight(deals.weights[deal])
                score = rounded_quotient(total, PARTS)
            if place == 0:
                first_score = score
            _add_score(row, score, first_score, deals.weights[deal])
    copy_into(game_array, position)
    keep_alive(spare)
    return DONE


@cache
def warm_up_playouts() -> None:
    """Compiles `play_moves`, or loads it, by calling it for no deal."""
    zeros = np.zeros(GameState.size, np.int64)
    no_rows = np.zeros((0, 1), np.int64)
    none = np.zeros(0, np.int64)
    no_deals = Deals(no_rows, none, none, no_rows, none, 0)
    play_moves(zeros, zeros, no_rows, zeros, 0, no_deals, 0, zeros, no_rows, zeros, zeros, False, zeros, zeros)
