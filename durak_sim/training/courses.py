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

USUAL_GAMES = 60_000
CURVE_STREAM = 0
CHOICE_STREAM = -1
CURVE_SHARE, CHOICE_SHARE = 1 / 48, 1 / 6  # the games of a trial, for each game of the course
LEAST_CURVE_GAMES = 512
LEAST_CHOICE_GAMES = 4000


class Kept(NamedTuple):
    games: int  # that it had learned from
    weights: Weights


def _builtin_for(course: Course) -> str:
    return "master" if course.widths == SMALL else "master2"


def starts_from(course: Course) -> str:
    """What a course against opponents starts from, in words."""
    return _builtin_for(course) + ("" if course.widths == SMALL else " without its network for endings")


def _network_of(builtin: str, rules: Rules) -> Weights:
    for_two, for_teams, *for_crowds = load_weights(builtin_files(builtin)[1])
    return for_two if rules.players == 2 else for_crowds[0] if for_crowds and not rules.teams else for_teams


def paced(course: Course) -> Course:
    """The course with steps that suit its length and its start.

    Many noisy steps wear a strong start down, and so does a new critic, which judges moves worse than the start plays
    them. A longer course therefore has more games in a step, and against opponents goes more by the games' results.
    """
    scale = max(math.sqrt(course.games / USUAL_GAMES), 1)
    course = replace(course, lesson_games=min(round(24 * scale), 128), lessons=(4, round(4 * scale)))
    if not course.against:
        return course
    start = _network_of(_builtin_for(course), course.variants[0].rules)
    gae_lambda = min(0.65 + 0.05 * scale, 0.9)
    return replace(course, start=start, players_share=0.1, entropy_bonus=(0.02, 0.005), gae_lambda=gae_lambda)


def _as_stored(weights: Weights) -> Weights:
    return weights.astype(np.float16).astype(np.float32)


def add_to_curve(training: Training, opponents: Sequence[Entrant]) -> Estimate:
    """Measures the network as it is now, and remembers it if it is the best so far against the course's opponents."""
    games = max(round(training.course.games * CURVE_SHARE), LEAST_CURVE_GAMES)
    weights = _as_stored(training.learner.weights())
    score = training.trial(weights, opponents, games, CURVE_STREAM).scores().share()
    training.curve.append([training.games, *score])
    if training.course.against and _best_point(training) == training.games:
        training.best = weights
    return score


def _best_point(training: Training) -> int:
    return int(max(training.curve, key=lambda point: (point[1], point[0]))[0])


def network_to_keep(training: Training) -> Kept:
    """The last after self-play. Against opponents, the better of the last and the best, if it beats the start."""
    course = training.course
    last = Kept(training.games, _as_stored(training.learner.weights()))
    if course.start is None:
        return last
    games = max(round(course.games * CHOICE_SHARE), min(course.games, LEAST_CHOICE_GAMES))
    start = Kept(0, course.start)
    candidates = [last]
    if training.best is not None and _best_point(training) != last.games:
        candidates.append(Kept(_best_point(training), training.best))
    at_start, *later = (
        training.trial(kept.weights, course.against, games, CHOICE_STREAM) for kept in (start, *candidates)
    )
    gain, best = max(
        zip((totals.above(at_start) for totals in later), candidates, strict=True), key=lambda p: p[0].mean
    )
    return best if gain.low > 0 else start
