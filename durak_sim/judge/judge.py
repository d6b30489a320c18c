"""What a move is worth, and what a player's move cost.

A move has one value. It is exact where the solver finishes. Otherwise it is the mean score if the policy plays on,
over guesses at the hidden cards that follow the play so far. The *policy* is the strategy that then plays every seat.
A *glance* is a rough estimate from a few other samples.

In a match a value is the score in the match. A playout still ends with the round, and the rest of the match is
estimated from the finishing orders of other rounds.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from durak_sim.game.notation import Move
from durak_sim.guesses.guessing import guesses_at
from durak_sim.judge.candidates import candidates, would_surely_play
from durak_sim.judge.decisions import Decision
from durak_sim.judge.endings import Worth, has_two_sides, is_open, worth_of
from durak_sim.judge.follow_ups import FollowUp, situation_of
from durak_sim.judge.sampling import Comparison, Sampler
from durak_sim.judge.scores import Scores
from durak_sim.judge.shortlist import Shortlist, search
from durak_sim.judge.verdicts import NO_GAIN, Verdict, is_mistake
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.scheduler.requests import Ask
from durak_sim.stats.estimates import ALPHA, Estimate
from durak_sim.stats.totals import Totals

GLANCE_SHARE = 0.06  # the samples of a glance, as a share of those of a value
FOLLOW_UP_SHARE = 0.15  # those that show whether follow-ups help a move
LEAST_HELP = 0.01  # of follow-ups to a move's score, for a mistake to be judged again

Choice = tuple[str, Move | None]  # the key of a decision, and the move that was played


def _choice_of(decision: Decision) -> Choice:
    return decision.key, decision.played


class Valuation(NamedTuple):
    scores: list[Estimate]  # of the decision's moves, in their order
    level_with_best: list[int]  # the indices of the other moves that are not significantly worse than the best
    possible_deals: int = 0  # if each of them was played once, in place of samples


class Judgement(NamedTuple):
    verdict: Verdict
    gains: list[float]  # of the moves that were asked about too, over the played move. They are rough but fair


def _level_with_best(scores: Sequence[Estimate], lead: Callable[[int, int, float], Estimate]) -> list[int]:
    """`lead` gives how much more one move scores than another, by their indices and for an alpha."""
    best, *others = sorted(range(len(scores)), key=lambda place: -scores[place].mean)
    # The best move is picked by these same scores, so ALPHA is divided among all pairs of moves (Bonferroni).
    pairs = max(math.comb(len(scores), 2), 1)
    return [place for place in others if lead(best, place, ALPHA / pairs).low <= 0]


def _solved_valuation(worths: Sequence[Worth]) -> Valuation:
    scores = [worth.score for worth in worths]
    return Valuation(scores, _level_with_best(scores, lambda one, other, alpha: worths[one].lead(worths[other], alpha)))


def _played_valuation(decision: Decision, played: Scores, totals: Totals | None) -> Valuation:
    moves = decision.moves
    scores = [played.score(move) for move in moves]
    level = _level_with_best(scores, lambda one, other, alpha: played.lead(moves[one], moves[other], totals, alpha))
    return Valuation(scores, level, len(guesses_at(decision.game).weighed.guesses) if played.are_weighed else 0)


def _solved_judgement(decision: Decision, worths: Sequence[Worth], watched: Sequence[Move]) -> Judgement:
    played = worths[0]
    best = max(range(len(worths)), key=lambda place: worths[place].mean)
    verdict = Verdict([worth.score for worth in worths], best, worths[best].lead(played), exact=True)
    return Judgement(verdict, [worths[decision.moves.index(move)].mean - played.mean for move in watched])


class Judge:
    """Gives values by solving, or else from `samples` guesses at the hidden cards, each played out by the `policy`."""

    def __init__(self, ask: Ask, policy: Entrant, samples: int, seed: int, move_seconds: float | None = None) -> None:
        self._sampler = Sampler(ask, policy, samples, seed, move_seconds)
        self._policy = policy
        self._worths: dict[str, dict[Move, Worth]] = {}  # by the key of the decision; empty unless it is solved
        self._too_long: set[str] = set()
        self._followed_up: dict[Choice, Decision] = {}  # the decisions whose verdicts rest on follow-ups

    def orders_for(self, decision: Decision) -> Integers:
        return self._sampler.orders_for(decision)

    def _solve(self, decisions: Sequence[Decision]) -> None:
        """Puts those of the decisions to the solver that are for it, and that it has not had yet."""
        endings = []
        for decision in decisions:
            if decision.key not in self._worths:
                self._worths[decision.key] = {}
                if is_open(decision.game) and has_two_sides(decision.game, self.orders_for(decision)):
                    endings.append(decision)
        for decision, order_after in zip(endings, self._sampler.solve(endings), strict=True):
            game = decision.game
            orders = self.orders_for(decision)
            worths = {order: worth_of(game, order, game.seat, orders) for order in set(order_after.values())}
            self._worths[decision.key] = {move: worths[order] for move, order in order_after.items()}
            if not order_after:
                self._too_long.add(decision.key)

    def solved(self, decision: Decision) -> list[Worth] | None:
        """Each move's worth under best play, if the solver has found it. The decision must have been judged."""
        worths = self._worths[decision.key]
        return [worths[move] for move in decision.moves] if worths else None

    def is_too_long_to_solve(self, decision: Decision) -> bool:
        """Whether the decision was one for the solver, which has run out of its budget."""
        return decision.key in self._too_long

    def values(self, decisions: Sequence[Decision]) -> list[Valuation]:
        """The value of every move, for each decision."""
        self._solve(decisions)
        unsolved = [decision for decision in decisions if not self.solved(decision)]
        unsolved = [self._followed_up.get(_choice_of(decision), decision) for decision in unsolved]
        played_in_turn = iter(self._sampler.value_every_move(unsolved))
        valuations = []
        for decision in decisions:
            if worths := self.solved(decision):
                valuations.append(_solved_valuation(worths))
            else:
                valuations.append(_played_valuation(decision, *next(played_in_turn)))
        return valuations

    def _needs_playouts(self, comparison: Comparison) -> bool:
        return not self.solved(comparison.decision) and len(comparison.moves) > 1

    def gains(self, comparisons: Sequence[Comparison], *, at_a_glance: bool) -> list[list[Estimate]]:
        """For each comparison, the value of each move minus the value of the comparison's first move.

        With `at_a_glance` it takes only a few samples, which are independent of the samples for values.
        """
        sampler = self._sampler
        self._solve([comparison.decision for comparison in comparisons])
        to_play = [comparison for comparison in comparisons if self._needs_playouts(comparison)]
        if at_a_glance:
            results = sampler.glance(to_play, sampler.part_of_the_samples(GLANCE_SHARE))
        else:
            results = sampler.value(to_play, sampler.samples)

        results_in_turn = iter(results)
        gains = []
        for comparison in comparisons:
            if self._needs_playouts(comparison):
                scores = next(results_in_turn)
                gains.append([scores.gain(move) for move in comparison.moves])
            elif worths := self.solved(comparison.decision):
                worth_by_move = dict(zip(comparison.decision.moves, worths, strict=True))
                first = worth_by_move[comparison.moves[0]]
                gains.append([worth_by_move[move].lead(first) for move in comparison.moves])
            else:  # a single move
                gains.append([NO_GAIN])
        return gains

    def _search(self, decisions: Sequence[Decision], watched: Sequence[Sequence[Move]]) -> list[Judgement]:
        """The judgement of each decision by playouts."""
        shortlists = []
        for decision, its_watched in zip(decisions, watched, strict=True):
            shortlists.append(Shortlist(decision, candidates(decision, self._policy), its_watched))
        search(self._sampler, shortlists)
        return [Judgement(shortlist.verdict(), shortlist.gains_of_watched) for shortlist in shortlists]

    def _follow_ups(self, decision: Decision, verdicts: Mapping[Choice, Verdict]) -> tuple[FollowUp, ...]:
        """The player's own next moves, up to the next mistake, which is put right. The policy's own are left out."""
        follow_ups = []
        later = decision.next_choice
        while later and _choice_of(later) in verdicts:
            verdict = verdicts[_choice_of(later)]
            was_wrong = is_mistake(verdict.cost)
            move = later.moves[verdict.better if was_wrong else 0]
            if not would_surely_play(self._policy, later, move):
                follow_ups.append((situation_of(later.game.array), move))
            later = None if was_wrong else later.next_choice
        return tuple(follow_ups)

    def _follow_ups_help(self, decisions: Sequence[Decision]) -> list[bool]:
        """Whether each played move scores more with its follow-ups than without, on the same few samples."""
        comparisons = []
        for decision in decisions:
            comparisons.append(Comparison(replace(decision, follow_ups=()), decision.moves[:1]))
            comparisons.append(Comparison(decision, decision.moves[:1]))
        glances = self._sampler.glance(comparisons, self._sampler.part_of_the_samples(FOLLOW_UP_SHARE))
        means = [glance.score(glance.first).mean for glance in glances]
        return [with_them - without >= LEAST_HELP for without, with_them in zip(means[::2], means[1::2], strict=True)]

    def _look_again_at_mistakes(
        self, decisions: Sequence[Decision], watched: Sequence[Sequence[Move]], judgements: list[Judgement]
    ) -> None:
        """Judges each unsolved mistake again with its follow-ups, and takes that judgement if it is milder."""
        verdicts = {_choice_of(decisions[place]): judgement.verdict for place, judgement in enumerate(judgements)}
        followed_up = {}
        for place, decision in enumerate(decisions):
            verdict = judgements[place].verdict
            if verdict.exact or not is_mistake(verdict.cost):
                continue
            if follow_ups := self._follow_ups(decision, verdicts):
                followed_up[place] = replace(decision, follow_ups=follow_ups)
        helped = compress(followed_up, self._follow_ups_help(list(followed_up.values())))
        followed_up = {place: followed_up[place] for place in helped}
        again = self._search(list(followed_up.values()), [watched[place] for place in followed_up])
        for place, judgement in zip(followed_up, again, strict=True):
            if judgement.verdict.cost.mean < judgements[place].verdict.cost.mean:
                judgements[place] = judgement
                self._followed_up[_choice_of(decisions[place])] = followed_up[place]

    def judgements(self, decisions: Sequence[Decision], watched: Sequence[Sequence[Move]]) -> list[Judgement]:
        """The verdict on the move that was played in each decision, and the gains of some `watched` moves there."""
        self._solve(decisions)
        unsolved = [place for place, decision in enumerate(decisions) if not self.solved(decision)]
        searched = self._search([decisions[place] for place in unsolved], [watched[place] for place in unsolved])
        searched_in_turn = iter(searched)
        judgements = []
        for decision, its_watched in zip(decisions, watched, strict=True):
            if worths := self.solved(decision):
                judgements.append(_solved_judgement(decision, worths, its_watched))
            else:
                judgements.append(next(searched_in_turn))
        self._look_again_at_mistakes(decisions, watched, judgements)
        return judgements

    def verdicts(self, decisions: Sequence[Decision]) -> list[Verdict]:
        """The verdict on the move that was played in each decision."""
        return [judgement.verdict for judgement in self.judgements(decisions, [()] * len(decisions))]
