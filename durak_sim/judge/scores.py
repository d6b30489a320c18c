"""What the playouts of some moves have come to, with an interval that has each of its errors.

One error is that of the guesses: the luck of the samples, or that of the weights where each possible deal is played. In
a match the other is that of the finishing orders, from which the rest of the match is looked up.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from durak_sim.game.notation import Move
from durak_sim.guesses.guessing import WEIGHINGS
from durak_sim.judge.rest_of_match import PARTS
from durak_sim.stats.estimates import ALPHA, Estimate, Moments, estimate, quantile, sum_of
from durak_sim.stats.totals import Totals

Parts = Sequence[Fraction]  # a mean by each part of the finishing orders. There are none outside a match


def score_tally(place: int) -> str:
    """The name of the tally that sums the scores of the move with this place in a job."""
    return f"move{place}.score"


def _moments_of(numbers: Sequence[Fraction]) -> Moments:
    return Moments(len(numbers), sum(numbers, Fraction()), sum((number**2 for number in numbers), Fraction()))


def _margin(moments: Moments, alpha: float) -> float:
    """Student's margin of error of a mean."""
    return quantile(moments.deals - 1, alpha) * math.sqrt(moments.variance)


def less(first: Parts, second: Parts) -> Parts:
    return [one - other for one, other in zip(first, second, strict=True)]


def with_error_of_orders(plain: Estimate, parts: Parts, least: float, alpha: float = ALPHA) -> Estimate:
    """Widens an interval by the error of the finishing orders, which is independent. It lies from `least` to 1."""
    margin = _margin(_moments_of(parts), alpha) if parts else 0
    return sum_of(plain, Estimate(0, -margin, margin)).within(least, 1)


def _of_weighings(means: Sequence[Fraction], alpha: float = ALPHA) -> Estimate:
    moments = _moments_of(means)
    margin = _margin(moments, alpha)
    return estimate(moments.mean, moments.mean - margin, moments.mean + margin)


class _Sampled(NamedTuple):
    score: Moments
    gain: Moments  # of (gain + 1) / 2, which runs from 0 to 1
    part_sums: Parts  # over the samples


@dataclass
class Scores:
    """What the moves of a comparison have scored so far, and what they have gained over its first move."""

    first: Move
    _sampled: dict[Move, _Sampled] = field(default_factory=dict)
    _weighings: dict[Move, list[Fraction]] = field(default_factory=dict)  # a mean score for each
    _parts: dict[Move, Parts] = field(default_factory=dict)

    @property
    def moves(self) -> list[Move]:
        return list(self._parts)

    @property
    def are_weighed(self) -> bool:
        """Whether every possible deal has been played, so that more samples would add nothing."""
        return bool(self._weighings)

    def add_samples(self, totals: Totals, moves: Sequence[Move], has_parts: bool) -> None:
        """Adds the totals of a job that played these moves out on samples."""
        unit = totals.job.score_unit
        for place, move in enumerate(moves):
            score = totals.moments(score_tally(place), unit)
            gain = totals.difference(score_tally(place), score_tally(0), f"move{place}.cross", unit)
            sums = _part_sums(totals, place) if has_parts else []
            if before := self._sampled.get(move):
                score = score.plus(before.score)
                gain = gain.plus(before.gain)
                sums = [one + other for one, other in zip(sums, before.part_sums, strict=True)]
            self._sampled[move] = _Sampled(score, gain, sums)
            self._parts[move] = [total / score.deals for total in sums]

    def add_weighed(self, totals: Totals, moves: Sequence[Move], has_parts: bool, weight: int) -> None:
        """Takes the totals of a job that played each possible deal. The weights of one weighing add up to `weight`."""
        unit = totals.job.score_unit * weight
        for place, move in enumerate(moves):
            sums = [totals.tally[f"move{place}.weighing{number}"] for number in range(WEIGHINGS)]
            self._weighings[move] = [Fraction(total, unit) for total in sums]
            part_sums = _part_sums(totals, place) if has_parts else []
            self._parts[move] = [total / (weight * WEIGHINGS) for total in part_sums]

    def take_over(self, other: "Scores") -> None:
        """Replaces the scores of every move that `other` has with those of `other`."""
        self._sampled.update(other._sampled)
        self._weighings.update(other._weighings)
        self._parts.update(other._parts)

    def score(self, move: Move) -> Estimate:
        plain = _of_weighings(self._weighings[move]) if self.are_weighed else self._sampled[move].score.share()
        return with_error_of_orders(plain, self._parts[move], least=0)

    def _weighed_lead(self, move: Move, over: Move, alpha: float = ALPHA) -> Estimate:
        return _of_weighings(less(self._weighings[move], self._weighings[over]), alpha)

    def gain(self, move: Move) -> Estimate:
        if self.are_weighed:
            plain = self._weighed_lead(move, over=self.first)
        else:
            plain = self._sampled[move].gain.share().scaled(factor=2, shift=-1)
        return with_error_of_orders(plain, less(self._parts[move], self._parts[self.first]), least=-1)

    def lead(self, move: Move, over: Move, totals: Totals | None, alpha: float) -> Estimate:
        """How much more one move scores than any other. Unless they are weighed, one job's `totals` have them all."""
        if totals is None:
            plain = self._weighed_lead(move, over, alpha)
        else:
            plain = totals.paired(score_tally(self.moves.index(move)), score_tally(self.moves.index(over)), alpha)
        return with_error_of_orders(plain, less(self._parts[move], self._parts[over]), least=-1, alpha=alpha)

    def mean_gain(self, move: Move) -> float:
        if self.are_weighed:
            return _moments_of(less(self._weighings[move], self._weighings[self.first])).mean
        return 2 * self._sampled[move].gain.mean - 1

    def gain_plus(self, move: Move, standard_errors: float) -> float:
        """The mean gain of a sampled move, plus this many standard errors.

        The two moves may have scored differently in only a few samples, so the error allows for one more such sample.
        """
        moments = self._sampled[move].gain
        measured_error = 2 * math.sqrt(moments.variance)
        one_more_sample = 1 / moments.deals
        return self.mean_gain(move) + standard_errors * math.hypot(measured_error, one_more_sample)


def _part_sums(totals: Totals, place: int) -> Parts:
    return [Fraction(totals.tally[f"move{place}.part{part}"], totals.job.score_unit) for part in range(PARTS)]
