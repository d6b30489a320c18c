"""One job's tallies, read as estimates."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from durak_sim.engine.tally_layout import LENGTH_BINS, MATCH_WINS
from durak_sim.game.match import LONGEST_MATCH, match_lengths, most_points
from durak_sim.game.round import STALEMATE_TAKES
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Block, Tally
from durak_sim.stats.estimates import Batches, Estimate, Floats, Moments, estimate, length, tidy


class Totals:
    """A `group` is "strategy0", "seat0" and so on. Each of its figures is a mean per hand played."""

    def __init__(self, job: Job, blocks: Sequence[Block]) -> None:
        self.job = job
        self.blocks = blocks
        self.deals = blocks[-1].stop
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
        if group in self.job.members:
            return self.job.games_per_deal * sum(self.job.group_at(at) == group for at in range(self.job.rules.players))
        number = group.removeprefix("strategy")
        return self.job.seats_of(int(number)) if number != group else self.job.games_per_deal

    def moments(self, name: str, unit: int, shift: int = 0) -> Moments:
        return Moments.of(self.deals, self.tally[name], self.tally[f"{name}.squared"], unit, shift)

    def scores(self, group: str = "strategy0") -> Moments:
        return self.moments(f"{group}.score", self.hands(group) * self.job.score_unit)

    def difference(self, one: str, other: str, cross: str, unit: int, a: int = 1, b: int = 1) -> Moments:
        """The moments of (a one - b other + 1) / 2, deal by deal. `cross` tallies their product."""
        tally = self.tally
        squares = a * a * tally[f"{one}.squared"] + b * b * tally[f"{other}.squared"] - 2 * a * b * tally[cross]
        return Moments.of(self.deals, a * tally[one] - b * tally[other], squares, 2 * unit, unit)

    def paired(self, one: str, other: str, alpha: float) -> Estimate:
        """How far one score of a single hand is above another on the same deals, without a tally of their product."""
        unit = self.job.score_unit
        deals = np.array([block.stop - block.start for block in self.blocks])
        gaps = np.array(self.by_block(one)) - self.by_block(other)
        share = self.batches.ratio((gaps + deals * unit) / (2 * unit), deals, alpha=alpha)
        assert share is not None
        return share.scaled(2, -1)

    def net(self, plus: Sequence[str], minus: Sequence[str], per_deal: int) -> Estimate:
        """Some tallies less some others."""
        by_block = np.array(self.by_block(*plus), float) - self.by_block(*minus)
        return self.batches.signed(self.batches.merge(by_block) / per_deal)

    @cached_property
    def counts_sides(self) -> bool:
        return self.counts("side")

    def counts(self, start: str) -> bool:
        """Whether it has tallies whose names start so. The blocks that an earlier release played may lack them."""
        return all(any(name.startswith(start) for name in block.tally) for block in self.blocks)

    @property
    def most_of_a_side(self) -> int:
        return self.job.most_penalty * (self.job.rules.players // 2 if self.job.rules.teams else 1)

    def mean_points(self, names: Sequence[str], per_deal: int, most: int) -> Estimate:
        found = self.batches.mean(np.array(self.by_block(*names), float), self.block_deals * per_deal, most)
        assert found is not None
        return found.within(0, math.inf if self.job.rules.level == "play-on" else most)

    @cached_property
    def block_deals(self) -> Floats:
        return np.array([block.stop - block.start for block in self.blocks], float)

    def games_of(self, group: str) -> int:
        """In how many games of a deal an entrant or a playbook is the first of its side."""
        entrant = int(group.removeprefix("strategy")) if group.startswith("strategy") else 0
        return sum(entrant in seats for _, seats in self.job.seatings)

    def _margins(self, group: str) -> Floats:
        """In each batch, the mean points of the other sides less those of this one."""
        ours, theirs = (self.batches.merge(self.by_block(f"side.of.{group}.{whose}")) for whose in ("ours", "theirs"))
        return (theirs / (1 if self.job.rules.two_sided else self.job.rules.players - 1) - ours) / self.games_of(group)

    def margin(
        self, group: str = "strategy0", over: "tuple[Totals, str] | None" = None, alpha: float = 0.05
    ) -> Estimate | None:
        """How many penalty points a round a side has fewer than its rivals, less the same for another `over` it.

        It is None in matches, whose score is by the points already.
        """
        if self.job.matches or not self.counts_sides or (over and over[0].deals != self.deals):
            return None
        span = 4 * self.most_of_a_side
        return self.batches.signed(
            (self._margins(group) - (over[0]._margins(over[1]) if over else 0)) / span, alpha
        ).scaled(span)

    def above(self, other: "Totals", alpha: float = 0.05) -> Estimate:
        """The first entrant's score less that in another job of the same seed. On equal deals it is paired."""
        if self.deals != other.deals:
            ours, theirs = (totals.scores().share(alpha / 2) for totals in (self, other))
            return estimate(ours.mean - theirs.mean, ours.low - theirs.high, ours.high - theirs.low)
        here, there = (
            totals.batches.merge(totals.by_block("strategy0.score")) / totals.hands("strategy0") / totals.job.score_unit
            for totals in (self, other)
        )
        return self.batches.signed(here - there, alpha)

    def lead(self) -> Moments:
        """The `difference` of the first two entrants' scores."""
        hands = [self.hands(f"strategy{number}") for number in range(2)]
        factors = [math.lcm(*hands) // own for own in hands]
        unit = math.lcm(*hands) * self.job.score_unit
        return self.difference("strategy0.score", "strategy1.score", "cross", unit, *factors)

    def measures(self, group: str) -> dict[str, Estimate]:
        job = self.job
        hands = self.hands(group)
        least = job.rules.penalties[0]
        most = job.rules.penalties[-1]
        if job.matches:
            is_topped = self.tally[f"{group}.outcome{job.most_penalty}"]  # by a match that was played on and on
            least = least * job.rules.rounds
            most = most_points(job.rules, job.points, LONGEST_MATCH) if is_topped else job.most_penalty
        span = max(most - least, 1)
        penalty = self.moments(f"{group}.penalty", hands * span, -hands * least).share().scaled(span, least)
        penalty = penalty.within(min(job.points, default=0), most)
        return {
            "score": self.scores(group).share(),
            "win_rate": self.moments(f"{group}.win", hands * job.win_unit).share(),
            "fool_rate": self.moments(f"{group}.fool", hands).share(),
            "penalty": penalty if most > least else Estimate(float(least), float(least), float(least)),
        } | (self.match_results(group) if job.matches else {})

    def match_results(self, group: str) -> dict[str, Estimate]:
        """The shares of matches won outright, level at the top, and lost. An older folder may not tell them."""
        job = self.job
        hands = self.hands(group)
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
        job = self.job
        most_bouts = STALEMATE_TAKES * job.rules.deck // 2
        possible = match_lengths(job.rules, job.points) if job.matches else (1, most_bouts)
        shortest = job.length_step * next(index for index in range(LENGTH_BINS) if self.tally[f"length{index}"])
        sums = self.tally["length"], self.tally["length.squared"]
        return length(self.deals, *sums, job.games_per_deal, shortest).within(*possible)

    def share(self, names: Sequence[str], per_deal: int) -> Estimate:
        counts = self.by_block(*(name for name in names if name in self.tally))
        share = self.batches.ratio(counts, [(block.stop - block.start) * per_deal for block in self.blocks])
        assert share is not None
        return share

    def outcome_share(self, group: str, *outcomes: int) -> Estimate:
        """The share of hands that end in one of these places, or with one of these totals."""
        return self.share([f"{group}.outcome{outcome}" for outcome in outcomes], self.hands(group))

    def length_shares(self) -> dict[int, Estimate]:
        """The share of each bin by its first length, from the shortest that came up to the longest."""
        found = [index for index in range(LENGTH_BINS) if self.tally[f"length{index}"]]
        return {
            index * self.job.length_step: self.share([f"length{index}"], self.job.games_per_deal)
            for index in range(found[0], found[-1] + 1)
        }

    def outcome_shares(self, group: str) -> list[float]:
        hands = self.deals * self.hands(group)
        return [tidy(self.tally[f"{group}.outcome{outcome}"] / hands) for outcome in range(self.job.outcome_bins)]
