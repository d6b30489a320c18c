"""The courses of `train`, and which of the networks along the way it keeps."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from durak_sim.networks.weights import SMALL, Weights, load_weights
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.builtins import builtin_files
from durak_sim.rules import Rules
from durak_sim.stats.estimates import Estimate
from durak_sim.training.trainer import Course, Training

# The pace of a course. A longer course than the usual one scales it by the root of how many times longer it is.
USUAL_GAMES = 60_000
USUAL_LESSON_GAMES = 24
MOST_LESSON_GAMES = 128
USUAL_LESSONS = 4  # of a step. Every course starts with so many

# A course against opponents starts from a strong network, so it moves that gently.
GENTLE_SHARE = 0.1  # of the rate
GENTLE_ENTROPY_BONUS = (0.02, 0.005)  # at the start and at the end
BASE_GAE_LAMBDA = 0.65
GAE_LAMBDA_BY_SCALE = 0.05
MOST_GAE_LAMBDA = 0.9

# The trials that measure the curve, and the one that chooses the network to keep. Each kind has deals of its own.
CURVE_STREAM = 0
CURVE_SHARE = 1 / 48  # the games of a trial, for each game of the course
LEAST_CURVE_GAMES = 512
CHOICE_STREAM = -1
CHOICE_SHARE = 1 / 6
LEAST_CHOICE_GAMES = 4000  # unless the course itself is shorter


class Kept(NamedTuple):
    games: int  # that it had learned from
    weights: Weights


def _builtin_for(course: Course) -> str:
    return "master" if course.widths == SMALL else "master2"


def starts_from(course: Course) -> str:
    """What a course against opponents starts from, as the report names it."""
    builtin = _builtin_for(course)
    if course.widths == SMALL:
        return builtin
    return f"{builtin} without its network for endings"


def _network_of(builtin: str, rules: Rules) -> Weights:
    """The one of a built-in's networks that plays under these rules. Not every built-in has one for crowds."""
    _, weights_file, *_ = builtin_files(builtin)
    for_two, for_teams, *for_crowds = load_weights(weights_file)
    if rules.players == 2:
        return for_two
    if for_crowds and not rules.teams:
        return for_crowds[0]
    return for_teams


def paced(course: Course) -> Course:
    """The course with steps that suit its length and its start.

    Many noisy steps wear a strong start down, and so does a new critic, which judges moves worse than the start plays
    them. A longer course therefore has more games in a step, and against opponents goes more by the games' results.
    """
    scale = max(math.sqrt(course.games / USUAL_GAMES), 1)
    lesson_games = min(round(USUAL_LESSON_GAMES * scale), MOST_LESSON_GAMES)
    last_lessons = round(USUAL_LESSONS * scale)
    course = replace(course, lesson_games=lesson_games, lessons=(USUAL_LESSONS, last_lessons))
    if not course.against:
        return course
    return replace(
        course,
        start=_network_of(_builtin_for(course), course.variants[0].rules),
        players_share=GENTLE_SHARE,
        entropy_bonus=GENTLE_ENTROPY_BONUS,
        gae_lambda=min(BASE_GAE_LAMBDA + GAE_LAMBDA_BY_SCALE * scale, MOST_GAE_LAMBDA),
    )


def _as_stored(weights: Weights) -> Weights:
    """The weights rounded as a player's file has them."""
    return weights.astype(np.float16).astype(np.float32)


def _games_at_the_best_point(training: Training) -> int:
    """The games that had been learned from at the curve's highest score. Of equal scores the latest counts."""
    _, games = max((score, games) for games, score, _low, _high in training.curve)
    return int(games)


def add_to_curve(training: Training, opponents: Sequence[Entrant]) -> Estimate:
    """Measures the network as it is now, and remembers it if it is the best so far against the course's opponents."""
    games = max(round(training.course.games * CURVE_SHARE), LEAST_CURVE_GAMES)
    weights = _as_stored(training.learner.weights())
    totals = training.trial(weights, opponents, games, CURVE_STREAM)
    score = totals.scores().share()
    training.curve.append([training.games, score.mean, score.low, score.high])
    if training.course.against and _games_at_the_best_point(training) == training.games:
        training.best = weights
    return score


def network_to_keep(training: Training) -> Kept:
    """The last network after self-play. Against opponents, the better of the last and the best, or else the start."""
    course = training.course
    last = Kept(training.games, _as_stored(training.learner.weights()))
    if course.start is None:
        return last
    candidates = [last]
    if training.best is not None:
        best = Kept(_games_at_the_best_point(training), training.best)
        if best.games != last.games:
            candidates.append(best)
    return _winner_among(training, Kept(0, course.start), candidates)


def _winner_among(training: Training, start: Kept, candidates: Sequence[Kept]) -> Kept:
    """Plays a trial of each. The candidate that gains most over the start wins, but only if that gain is clear."""
    course = training.course
    least_games = min(course.games, LEAST_CHOICE_GAMES)
    games = max(round(course.games * CHOICE_SHARE), least_games)
    at_start = training.trial(start.weights, course.against, games, CHOICE_STREAM)
    gains = []
    for candidate in candidates:
        totals = training.trial(candidate.weights, course.against, games, CHOICE_STREAM)
        gains.append(totals.above(at_start))
    best = max(range(len(candidates)), key=lambda place: gains[place].mean)
    return candidates[best] if gains[best].low > 0 else start
