"""Asking for playouts of moves on guesses at the hidden cards, and adding up their scores.

A *sample* is one such guess. A *stream* is a numbered sequence of samples, which is independent of the other streams.
A *value* is a move's mean score on the first `Sampler.samples` samples of the VALUE_STREAM.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from durak_sim.common.files import digest
from durak_sim.game.notation import Move
from durak_sim.judge.decisions import Decision
from durak_sim.judge.jobs import FinishingOrders, Playouts
from durak_sim.native.intrinsics import mix
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.scheduler.seatings import Seats
from durak_sim.stats.estimates import Estimate, Moments
from durak_sim.stats.totals import Totals

# The number of a stream goes into the seeds of its jobs, so stored runs depend on these.
SCREENING_STREAMS = (0, 1, 2)
VALUE_STREAM = 3
GLANCE_STREAM = 4
ORDERS_STREAM = 5

ORDER_ROUNDS = 2_000  # their finishing orders stand for the rest of a match
FEWEST_SAMPLES = 2  # the fewest from which a variance can be estimated
LABEL_DIGITS = 8  # of the hash in the label of a ledger; run folders store the labels


class Comparison(NamedTuple):
    """Some moves of a decision, each to be compared with the first of them."""

    decision: Decision
    moves: Sequence[Move]


def score_tally(place: int) -> str:
    """The name of the tally that sums the scores of the move with this place in a job."""
    return f"move{place}.score"


@dataclass
class Samples:
    """What the moves of a comparison have scored so far, and what they have gained over its first move."""

    scores: dict[Move, Moments] = field(default_factory=dict)
    gains: dict[Move, Moments] = field(default_factory=dict)  # of (gain + 1) / 2, which runs from 0 to 1

    def add(self, totals: Totals, moves: Sequence[Move]) -> None:
        """Adds the totals of a job that played these moves out."""
        unit = totals.job.score_unit
        for place, move in enumerate(moves):
            score = totals.moments(score_tally(place), unit)
            gain = totals.difference(score_tally(place), score_tally(0), f"move{place}.cross", unit)
            self.scores[move] = score.plus(self.scores.get(move))
            self.gains[move] = gain.plus(self.gains.get(move))

    def replace_with(self, other: "Samples") -> None:
        """Replaces the scores and gains of every move that `other` has with those of `other`."""
        self.scores.update(other.scores)
        self.gains.update(other.gains)

    def score(self, move: Move) -> Estimate:
        return self.scores[move].share()

    def gain(self, move: Move) -> Estimate:
        return self.gains[move].share().scaled(factor=2, shift=-1)

    def mean_gain(self, move: Move) -> float:
        return 2 * self.gains[move].mean - 1

    def gain_plus(self, move: Move, standard_errors: float) -> float:
        """The mean gain plus this many standard errors.

        The two moves may have scored differently in only a few samples, so the error allows for one more such sample.
        """
        moments = self.gains[move]
        measured_error = 2 * math.sqrt(moments.variance)
        one_more_sample = 1 / moments.deals
        return self.mean_gain(move) + standard_errors * math.hypot(measured_error, one_more_sample)


def _short_hash(value: object) -> str:
    return digest(repr(value).encode())[:LABEL_DIGITS]


def _policy_in_every_seat(rules: Rules) -> Seats:
    """The line-up of a job whose only entrant is the policy."""
    return (0,) * rules.players


class Sampler:
    """Has the `policy`, a strategy, play moves out in every seat. `samples` is the number of samples for a value."""

    def __init__(self, ask: Ask, policy: Entrant, samples: int, seed: int, move_seconds: float | None) -> None:
        self.samples = samples
        self._ask = ask
        self._policy = policy
        self._seed = seed
        self._move_seconds = move_seconds
        self._orders: dict[Rules, Integers] = {}

    def part_of_the_samples(self, share: float) -> int:
        """This share of `self.samples`, as a number of samples from FEWEST_SAMPLES up to all of them."""
        part = max(round(self.samples * share), FEWEST_SAMPLES)
        return min(part, self.samples)

    def orders(self, rules: Rules) -> Integers:
        """The finishing orders of the policy's rounds against itself. They are played once for each set of rules."""
        if rules not in self._orders:
            self._orders[rules] = self._play_orders(rules)
        return self._orders[rules]

    def _play_orders(self, rules: Rules) -> Integers:
        if rules.next_lead != "fresh":
            # The last fool sets the lead, so the first attacker does not owe it to a trump.
            rules = rules.model_copy(update={"first": "seat"})
        job = FinishingOrders(
            rules=rules,
            seed=mix(self._seed, ORDERS_STREAM),
            entrants=(self._policy,),
            line_ups=(_policy_in_every_seat(rules),),
            one_block=True,
            move_seconds=self._move_seconds,
            deals=ORDER_ROUNDS,
        )
        (ledger,) = self._ask([Request(f"orders {_short_hash(rules)}", job, ORDER_ROUNDS)])
        orders = [int(order) for order in ledger.blocks[0].tally.elements()]
        return np.array(sorted(orders))

    def _seed_for(self, decision: Decision, stream: int) -> int:
        """The seed of a decision's samples. It uses only what the player could see, so no hidden card affects them."""
        game = decision.game
        hand = int(game.hands[game.seat])
        seed = self._seed
        for part in (hand, game.table, game.bout, stream):
            seed = mix(seed, part)
        return seed

    def _job(self, comparison: Comparison, stream: int, first_sample: int, *, one_block: bool) -> Playouts:
        decision = comparison.decision
        orders = self.orders(decision.rules) if decision.game.in_match else np.zeros(0, np.int64)
        return Playouts(
            rules=decision.rules,
            seed=self._seed_for(decision, stream),
            entrants=(self._policy,),
            line_ups=(_policy_in_every_seat(decision.rules),),
            one_block=one_block,
            move_seconds=self._move_seconds,
            position=decision.game.array,
            moves=tuple(comparison.moves),
            first_sample=first_sample,
            orders=orders,
        )

    def _play(self, jobs: dict[str, Playouts], samples: int) -> dict[str, Totals]:
        """Plays this many samples of each job, and returns their totals under the same labels."""
        requests = [Request(label, job, samples) for label, job in jobs.items()]
        totals = {}
        for request, ledger in zip(requests, self._ask(requests), strict=True):
            totals[request.label] = Totals(request.job, ledger.blocks)
        return totals

    def add_samples(
        self, into: Sequence[Samples], comparisons: Sequence[Comparison], stream: int, start: int, stop: int
    ) -> None:
        """Plays each comparison on a stream's samples from `start` up to `stop`, and adds them to its `Samples`."""
        labels = []
        jobs = {}
        if start < stop:
            for comparison in comparisons:
                request_hash = _short_hash((*comparison.moves, stream, start, stop))
                label = f"{comparison.decision.key} {request_hash}"
                labels.append(label)
                jobs[label] = self._job(comparison, stream, start, one_block=True)
        totals = self._play(jobs, stop - start)
        for samples, label in zip(into, labels, strict=False):
            samples.add(totals[label], jobs[label].moves)

    def sample(self, comparisons: Sequence[Comparison], stream: int, samples: int) -> list[Samples]:
        """Plays each comparison on the first `samples` samples of a stream."""
        results = [Samples() for _ in comparisons]
        self.add_samples(results, comparisons, stream, start=0, stop=samples)
        return results

    def play_every_move(self, decisions: Sequence[Decision]) -> dict[str, Totals]:
        """Plays all moves on the samples of a value, and returns the totals by the key of the decision.

        The moves are tallied in sorted order, and block by block, so that any two of them can be compared.
        """
        labels = {}
        jobs = {}
        for decision in decisions:
            label = f"{decision.key} values"
            labels[decision.key] = label
            every_move = Comparison(decision, sorted(decision.moves))
            jobs[label] = self._job(every_move, VALUE_STREAM, first_sample=0, one_block=False)
        totals = self._play(jobs, self.samples)
        return {key: totals[label] for key, label in labels.items()}
