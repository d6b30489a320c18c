"""Asking for the judge's jobs, which are above all playouts of moves on guesses at the hidden cards.

A *sample* is one such guess. A *stream* is a numbered sequence of samples, which is independent of the other streams.
A *value* is a move's mean score on the first `Sampler.samples` samples of the VALUE_STREAM. Where the hidden cards can
lie in no more ways than that, each possible deal is played once instead, and weighted.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from durak_sim.common.files import digest
from durak_sim.game.notation import Move
from durak_sim.guesses.guessing import guesses_at
from durak_sim.judge.decisions import Decision
from durak_sim.judge.jobs import FinishingOrders, Playouts, Solving
from durak_sim.judge.rest_of_match import ORDER_ROUNDS
from durak_sim.judge.scores import Scores
from durak_sim.native.intrinsics import mix
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.scheduler.seatings import Seats
from durak_sim.stats.totals import Totals

# The number of a stream goes into the seeds of its jobs, so stored runs depend on these.
SCREENING_STREAMS = (0, 1, 2)
VALUE_STREAM = 3
GLANCE_STREAM = 4
ORDERS_STREAM = 5

FEWEST_SAMPLES = 2  # the fewest from which a variance can be estimated
LABEL_DIGITS = 8  # of the hash in the label of a ledger; run folders store the labels


class Comparison(NamedTuple):
    """Some moves of a decision, each to be compared with the first of them."""

    decision: Decision
    moves: Sequence[Move]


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
        )
        (ledger,) = self._ask([Request(f"orders {_short_hash(rules)}", job, ORDER_ROUNDS)])
        orders = sorted(int(order) for order in ledger.blocks[0].tally.elements())
        # The tally has lost the order of the rounds, and each part must be a fair sample of them.
        shuffled = sorted(range(len(orders)), key=lambda place: mix(job.seed, place))
        return np.array(orders)[shuffled]

    def orders_for(self, decision: Decision) -> Integers:
        """Outside a match there are none."""
        return self.orders(decision.rules) if decision.game.in_match else np.zeros(0, np.int64)

    def solve(self, decisions: Sequence[Decision]) -> list[dict[Move, int]]:
        """For each of these endings, the finishing order that each move leads to. One that is too long has none."""
        jobs = [
            Solving(
                rules=decision.rules,
                seed=0,
                entrants=(self._policy,),
                line_ups=(_policy_in_every_seat(decision.rules),),
                one_block=True,
                position=decision.game.array,
                moves=tuple(sorted(decision.moves)),
                orders=self.orders_for(decision),
            )
            for decision in decisions
        ]
        requests = [Request(f"{decision.key} solved", job, 1) for decision, job in zip(decisions, jobs, strict=True)]
        return [job.orders_in(totals.tally) for job, totals in zip(jobs, self._play(requests), strict=True)]

    def _seed_for(self, decision: Decision, stream: int) -> int:
        """The seed of a decision's samples. It uses only what the player could see, so no hidden card affects them."""
        game = decision.game
        hand = int(game.hands[game.seat])
        seed = self._seed
        for part in (hand, game.table, game.bout, stream):
            seed = mix(seed, part)
        return seed

    def _job(self, comparison: Comparison, stream: int, **options: Any) -> Playouts:
        decision = comparison.decision
        return Playouts(
            rules=decision.rules,
            seed=self._seed_for(decision, stream),
            entrants=(self._policy,),
            line_ups=(_policy_in_every_seat(decision.rules),),
            move_seconds=self._move_seconds,
            position=decision.game.array,
            moves=tuple(comparison.moves),
            follow_ups=decision.follow_ups,
            orders=self.orders_for(decision),
            # Beside the luck of a few samples, the error of the orders is too small to be worth its tallies.
            tallies_parts=bool(decision.game.in_match) and stream == VALUE_STREAM,
            **options,
        )

    def _play(self, requests: Sequence[Request]) -> list[Totals]:
        """The totals of each request. Those with the same label are played once."""
        distinct = list({request.label: request for request in requests}.values())
        totals = {}
        for request, ledger in zip(distinct, self._ask(distinct), strict=True):
            totals[request.label] = Totals(request.job, ledger.blocks)
        return [totals[request.label] for request in requests]

    def add_samples(
        self, into: Sequence[Scores], comparisons: Sequence[Comparison], stream: int, start: int, stop: int
    ) -> None:
        """Plays each comparison on a stream's samples from `start` up to `stop`, and adds them to its Scores."""
        if start >= stop:
            return
        jobs = [self._job(comparison, stream, first_sample=start, one_block=True) for comparison in comparisons]
        requests = []
        for comparison, job in zip(comparisons, jobs, strict=True):
            request_hash = _short_hash((*comparison.moves, stream, start, stop))
            requests.append(Request(f"{comparison.decision.key} {request_hash}", job, stop - start))
        for scores, job, totals in zip(into, jobs, self._play(requests), strict=True):
            scores.add_samples(totals, job.moves, job.tallies_parts)

    def weigh(self, comparisons: Sequence[Comparison]) -> list[Scores]:
        """The Scores of each comparison over all its possible deals.

        They are empty if there are more of those than samples, or if the policy uses chance, so that one playout of a
        deal does not tell how it ends.
        """
        results = [Scores(comparison.moves[0]) for comparison in comparisons]
        requests = []
        weighing = []
        for comparison, scores in zip(comparisons, results, strict=True):
            guesses = guesses_at(comparison.decision.game)
            if guesses.count <= self.samples:
                job = self._job(comparison, VALUE_STREAM, weighs=True, one_block=True)
                label = f"{comparison.decision.key} {_short_hash(job.moves)} weighed"
                weights = guesses.weighed.weights
                requests.append(Request(label, job, len(weights)))
                weighing.append((scores, job, int(weights[:, 0].sum())))
        for (scores, job, weight), totals in zip(weighing, self._play(requests), strict=True):
            uses_chance = any(name.endswith("by_chance") for name in totals.tally)
            if not uses_chance:
                scores.add_weighed(totals, job.moves, job.tallies_parts, weight)
        return results

    def value(self, comparisons: Sequence[Comparison], samples: int) -> list[Scores]:
        """Weighs each comparison if it can, and else plays it on the first `samples` samples of a value."""
        results = self.weigh(comparisons)
        unweighed = [place for place, scores in enumerate(results) if not scores.are_weighed]
        into = [results[place] for place in unweighed]
        self.add_samples(into, [comparisons[place] for place in unweighed], VALUE_STREAM, start=0, stop=samples)
        return results

    def glance(self, comparisons: Sequence[Comparison], samples: int) -> list[Scores]:
        """Plays each comparison on a few samples, which are independent of those of the values."""
        results = [Scores(comparison.moves[0]) for comparison in comparisons]
        self.add_samples(results, comparisons, GLANCE_STREAM, start=0, stop=samples)
        return results

    def value_every_move(self, decisions: Sequence[Decision]) -> list[tuple[Scores, Totals | None]]:
        """The Scores of all moves of each decision, and their totals unless they are weighed.

        The totals are kept block by block, so that any two moves can be compared.
        """
        comparisons = [Comparison(decision, sorted(decision.moves)) for decision in decisions]
        results: list[tuple[Scores, Totals | None]] = [(scores, None) for scores in self.weigh(comparisons)]
        unweighed = [place for place, (scores, _) in enumerate(results) if not scores.are_weighed]
        jobs = [self._job(comparisons[place], VALUE_STREAM, one_block=False) for place in unweighed]
        requests = []
        for place, job in zip(unweighed, jobs, strict=True):
            requests.append(Request(f"{decisions[place].key} values", job, self.samples))
        for place, job, totals in zip(unweighed, jobs, self._play(requests), strict=True):
            scores, _ = results[place]
            scores.add_samples(totals, job.moves, job.tallies_parts)
            results[place] = (scores, totals)
        return results
