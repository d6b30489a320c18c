"""What a move is worth, and what a player's move cost.

A move has one value. It is exact where the solver finishes. Otherwise it is the mean score if the policy plays on,
over a fixed number of samples of the hidden cards. The *policy* is the strategy that then plays every seat.
A *glance* is a rough estimate from a few other samples.

In a match a value is the score in the match. A playout still ends with the round, and the rest of the match is
estimated from the finishing orders of other rounds.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from durak_sim.judge.decisions import Decision
from durak_sim.judge.endings import Stakes, ranks_of, stakes_of
from durak_sim.judge.sampling import GLANCE_STREAM, VALUE_STREAM, Comparison, Sampler, score_tally
from durak_sim.judge.shortlist import sampled_verdicts
from durak_sim.judge.verdicts import NO_GAIN, Verdict, solved_gain, solved_verdict
from durak_sim.players.entrant import Entrant
from durak_sim.scheduler.requests import Ask
from durak_sim.stats.estimates import ALPHA, Estimate
from durak_sim.stats.totals import Totals

GLANCE_SHARE = 0.06  # the samples of a glance, as a share of those of a value

# What the solver found for each move, or None if it could not finish. Run folders store this.
# A name is the key of a decision, a space and its first move, since that move sets the order of the ranks.
SolvedRanks = dict[str, list[int] | None]


class Valuation(NamedTuple):
    scores: list[Estimate]  # of the decision's moves, in their order
    level_with_best: list[int]  # the indices of the other moves that are not significantly worse than the best


def _solved_valuation(scores: list[Estimate]) -> Valuation:
    best_score = max(scores)
    _, *equally_good = [place for place, score in enumerate(scores) if score == best_score]
    return Valuation(scores, equally_good)


def _sampled_valuation(decision: Decision, totals: Totals) -> Valuation:
    """The valuation from the totals of a job that played all moves in sorted order."""
    moves_of_job = sorted(decision.moves)
    tallies = [score_tally(moves_of_job.index(move)) for move in decision.moves]
    scores = [totals.moments(tally, totals.job.score_unit).share() for tally in tallies]
    best, *others = sorted(range(len(scores)), key=lambda place: -scores[place].mean)

    # The best move is picked by these same samples, so ALPHA is divided among all pairs of moves (Bonferroni).
    pairs = max(math.comb(len(scores), 2), 1)
    level_with_best = []
    for place in others:
        lead = totals.paired(tallies[best], tallies[place], ALPHA / pairs)
        if lead.low <= 0:
            level_with_best.append(place)
    return Valuation(scores, level_with_best)


def _solved_gains(comparison: Comparison, scores: Sequence[Estimate]) -> list[Estimate]:
    """The gains of a comparison's moves, from the solved values of all moves of its decision."""
    score_of = dict(zip(comparison.decision.moves, scores, strict=True))
    first_score = score_of[comparison.moves[0]]
    return [solved_gain(score_of[move], over=first_score) for move in comparison.moves]


class Judge:
    """Gives values by solving, or else from `samples` guesses at the hidden cards, each played out by the `policy`."""

    def __init__(self, ask: Ask, policy: Entrant, samples: int, seed: int, move_seconds: float | None = None) -> None:
        self._sampler = Sampler(ask, policy, samples, seed, move_seconds)
        self._ranks: SolvedRanks = {}
        self._stakes: dict[str, Stakes | None] = {}  # by the key of the decision

    def remember_ranks(self, ranks: SolvedRanks) -> None:
        """Takes over what the solver found in an earlier run, so that it is not solved again."""
        self._ranks.update(ranks)

    def ranks_to_store(self, decisions: Iterable[Decision]) -> SolvedRanks:
        """What the solver has found for the positions of these decisions, sorted by name."""
        keys = {decision.key for decision in decisions}
        ranks = {}
        for name in sorted(self._ranks):
            key, _, _ = name.partition(" ")
            if key in keys:
                ranks[name] = self._ranks[name]
        return ranks

    def stakes(self, decision: Decision) -> Stakes | None:
        """What the last two players play for, if the decision is one for the solver."""
        if decision.key not in self._stakes:
            self._stakes[decision.key] = stakes_of(decision, lambda: self._sampler.orders(decision.rules))
        return self._stakes[decision.key]

    def solved(self, decision: Decision) -> list[Estimate] | None:
        """Each move's value under best play, if the solver can find it."""
        stakes = self.stakes(decision)
        if stakes is None:
            return None
        name = f"{decision.key} {decision.moves[0]}"
        if name not in self._ranks:
            self._ranks[name] = ranks_of(decision, stakes)
        ranks = self._ranks[name]
        if not ranks:
            return None
        return [stakes.worths[rank] for rank in ranks]

    def _unsolved(self, decisions: Sequence[Decision]) -> list[Decision]:
        return [decision for decision in decisions if not self.solved(decision)]

    def values(self, decisions: Sequence[Decision]) -> list[Valuation]:
        """The value of every move, for each decision."""
        totals = self._sampler.play_every_move(self._unsolved(decisions))
        valuations = []
        for decision in decisions:
            if scores := self.solved(decision):
                valuations.append(_solved_valuation(scores))
            else:
                valuations.append(_sampled_valuation(decision, totals[decision.key]))
        return valuations

    def _needs_samples(self, comparison: Comparison) -> bool:
        return not self.solved(comparison.decision) and len(comparison.moves) > 1

    def gains(self, comparisons: Sequence[Comparison], *, at_a_glance: bool) -> list[list[Estimate]]:
        """For each comparison, the value of each move minus the value of the comparison's first move.

        With `at_a_glance` it takes only a few samples, which are independent of the samples for values.
        """
        sampler = self._sampler
        to_sample = [comparison for comparison in comparisons if self._needs_samples(comparison)]
        if at_a_glance:
            results = sampler.sample(to_sample, GLANCE_STREAM, sampler.part_of_the_samples(GLANCE_SHARE))
        else:
            results = sampler.sample(to_sample, VALUE_STREAM, sampler.samples)

        results_in_turn = iter(results)
        gains = []
        for comparison in comparisons:
            if self._needs_samples(comparison):
                samples = next(results_in_turn)
                gains.append([samples.gain(move) for move in comparison.moves])
            elif scores := self.solved(comparison.decision):
                gains.append(_solved_gains(comparison, scores))
            else:  # a single move
                gains.append([NO_GAIN])
        return gains

    def verdicts(self, decisions: Sequence[Decision]) -> list[Verdict]:
        """The verdict on the move that was played in each decision."""
        sampled_in_turn = iter(sampled_verdicts(self._sampler, self._unsolved(decisions)))
        verdicts = []
        for decision in decisions:
            if scores := self.solved(decision):
                verdicts.append(solved_verdict(scores))
            else:
                verdicts.append(next(sampled_in_turn))
        return verdicts
