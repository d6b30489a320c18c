"""One job's tallies, read as estimates."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from durak_sim.engine.tally_layout import LENGTH_BINS, MATCH_WINS
from durak_sim.game.match import LONGEST_MATCH, most_points
from durak_sim.game.round import STALEMATE_TAKES
from durak_sim.jobs.job import Job
from durak_sim.jobs.ledger import Block, Tally
from durak_sim.stats.estimates import Batches, Estimate, Floats, Moments, estimate, length, quantile, tidy, unseen


class Totals:
    """A `group` is "strategy0", "seat0" and so on. Each of its figures is a mean per hand played."""

    def __init__(self, job: Job, blocks: Sequence[Block]) -> None:
        self.job, self.blocks, self.deals = job, blocks, blocks[-1].stop
        self.games = self.deals * job.games_per_deal
        self.tally: Tally = Counter()
        for block in blocks:
            self.tally.update(block.tally)

    @cached_property
    def batches(self) -> Batches:
        return Batches([block.stop for block in self.blocks])

    def by_block(self, *names: str) -> list[int]:
        return [sum(block.tally[name] for name in names) for block in self.blocks]

    def hands(self, group: str) -> int:
        """How many hands a group plays in one deal."""
        number = group.removeprefix("strategy")
        return self.job.seats_of(int(number)) if number != group else self.job.games_per_deal

    def moments(self, name: str, unit: int, shift: int = 0) -> Moments:
        return Moments.of(self.deals, self.tally[name], self.tally[f"{name}.squared"], unit, shift)

    def scores(self, group: str = "strategy0") -> Moments:
        return self.moments(f"{group}.score", self.hands(group) * self.job.score_unit)

    def difference(self, one: str, other: str, cross: str, unit: int) -> Moments:
        """The moments of (one - other + 1) / 2, deal by deal. `cross` tallies their product."""
        squares = self.tally[f"{one}.squared"] + self.tally[f"{other}.squared"] - 2 * self.tally[cross]
        return Moments.of(self.deals, self.tally[one] - self.tally[other], squares, 2 * unit, unit)

    def paired(self, one: str, other: str, alpha: float) -> Estimate:
        """How far one score of a single hand is above another on the same deals, without a tally of their product."""
        unit, deals = self.job.score_unit, np.array([block.stop - block.start for block in self.blocks])
        gaps = np.array(self.by_block(one)) - self.by_block(other)
        share = self.batches.ratio((gaps + deals * unit) / (2 * unit), deals, alpha=alpha)
        assert share is not None
        return share.scaled(2, -1)

    def _signed(self, sums: Floats, alpha: float = 0.05) -> Estimate:
        """A mean that may have either sign, from its sum in each batch. Its variance is that between the batches."""
        batches, mean = self.batches, sums.sum() / self.deals
        half = quantile(batches.freedom, alpha) * math.sqrt(batches.variance(sums - mean * batches.sizes)) / self.deals
        # Where it rests on few games, one more of them could have moved it by this much.
        half = math.hypot(half, unseen(self.deals, alpha) / 2) if batches.freedom else 1
        return estimate(mean, mean - half, mean + half)

    def net(self, plus: Sequence[str], minus: Sequence[str], per_deal: int) -> Estimate:
        """Some tallies less some others."""
        by_block = np.array(self.by_block(*plus), float) - self.by_block(*minus)
        return self._signed(self.batches.merge(by_block) / per_deal)

    def above(self, other: "Totals", alpha: float = 0.05) -> Estimate:
        """The first entrant's score less that in another job of the same seed. On equal deals it is paired."""
        if self.deals != other.deals:
            ours, theirs = (totals.scores().share(alpha / 2) for totals in (self, other))
            return estimate(ours.mean - theirs.mean, ours.low - theirs.high, ours.high - theirs.low)
        here, there = (
            totals.batches.merge(totals.by_block("strategy0.score")) / totals.hands("strategy0") / totals.job.score_unit
            for totals in (self, other)
        )
        return self._signed(here - there, alpha)

    def lead(self) -> Moments:
        """The `difference` of the first two entrants' scores. They must play equally many hands."""
        unit = self.hands("strategy0") * self.job.score_unit
        return self.difference("strategy0.score", "strategy1.score", "cross", unit)

    def measures(self, group: str) -> dict[str, Estimate]:
        job, hands = self.job, self.hands(group)
        least, most = job.rules.penalties[0], job.rules.penalties[-1]
        if job.matches:
            least, most = least * job.rules.rounds, most_points(job.rules)
        span = max(most - least, 1)
        penalty = self.moments(f"{group}.penalty", hands * span, -hands * least).share().scaled(span, least)
        return {
            "score": self.scores(group).share(),
            "win_rate": self.moments(f"{group}.win", hands * job.win_unit).share(),
            "fool_rate": self.moments(f"{group}.fool", hands).share(),
            "penalty": penalty if most > least else Estimate(float(least), float(least), float(least)),
        } | (self.match_results(group) if job.matches else {})

    def match_results(self, group: str) -> dict[str, Estimate]:
        """The shares of matches won outright, level at the top, and lost. An older folder may not tell them."""
        job, hands = self.job, self.hands(group)
        played = np.array([block.stop - block.start for block in self.blocks]) * hands
        if job.rules.two_sided:
            level = np.array(self.by_block("draws")) * (hands // job.games_per_deal)
            won = (np.array(self.by_block(f"{group}.win")) - level * (job.win_unit // 2)) // job.win_unit
        elif any(name.endswith(MATCH_WINS) for name in self.tally):
            won, level = (np.array(self.by_block(f"{group}.{name}")) for name in MATCH_WINS)
        else:
            return {}
        counts = {"won": won, "level": level, "lost": played - won - level}
        shares = {name: share for name in counts if (share := self.batches.ratio(counts[name], played))}
        return shares | ({"level": self.rate("draws")} if job.rules.two_sided else {})

    def rate(self, name: str) -> Estimate:
        """How often a game ends in this way."""
        return self.moments(name, self.job.games_per_deal).share()

    def length(self) -> Estimate:
        if self.job.matches and (rounds := float(self.job.rules.rounds)):
            return Estimate(rounds, rounds, rounds)
        longest = LONGEST_MATCH if self.job.matches else STALEMATE_TAKES * self.job.rules.deck // 2
        shortest = self.job.length_step * next(index for index in range(LENGTH_BINS) if self.tally[f"length{index}"])
        sums = self.tally["length"], self.tally["length.squared"]
        return length(self.deals, *sums, self.job.games_per_deal, shortest, longest)

    def _share(self, names: Sequence[str], per_deal: int) -> Estimate:
        counts = self.by_block(*(name for name in names if name in self.tally))
        share = self.batches.ratio(counts, [(block.stop - block.start) * per_deal for block in self.blocks])
        assert share is not None
        return share

    def outcome_share(self, group: str, *outcomes: int) -> Estimate:
        """The share of hands that end in one of these places, or with one of these totals."""
        return self._share([f"{group}.outcome{outcome}" for outcome in outcomes], self.hands(group))

    def length_shares(self) -> dict[int, Estimate]:
        """The share of each bin by its first length, from the shortest that came up to the longest."""
        found = [index for index in range(LENGTH_BINS) if self.tally[f"length{index}"]]
        return {
            index * self.job.length_step: self._share([f"length{index}"], self.job.games_per_deal)
            for index in range(found[0], found[-1] + 1)
        }

    def outcome_shares(self, group: str) -> list[float]:
        hands = self.deals * self.hands(group)
        return [tidy(self.tally[f"{group}.outcome{outcome}"] / hands) for outcome in range(self.job.outcome_bins)]
