"""One job's tallies, read as estimates.

A *group* is a set of hands that are counted together, such as "strategy0" or "seat0". A tally's name is usually that
of a group and a measure, such as "strategy0.score". `engine/tally_layout.py` lists them all.
"""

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
from durak_sim.stats.estimates import ALPHA, Batches, ByBlock, Estimate, Floats, Moments, estimate, length, tidy


def strategy_group(entrant: int) -> str:
    """The group of all the hands of an entrant, by its number in the job."""
    return f"strategy{entrant}"


FIRST_STRATEGY = strategy_group(0)
SECOND_STRATEGY = strategy_group(1)
LARGE_BLOCK = 8  # deals; in so many, somebody is all but sure to take a penalty point


class Totals:
    """The tallies of some blocks of a job. Each figure of a group is a mean per hand played."""

    def __init__(self, job: Job, blocks: Sequence[Block]) -> None:
        self.job = job
        self.blocks = blocks
        self.deals = blocks[-1].stop
        self.games = self.deals * job.games_per_deal
        self.tally: Tally = Counter()
        for block in blocks:
            self.tally.update(block.tally)

    # What was counted

    @cached_property
    def batches(self) -> Batches:
        return Batches([block.stop for block in self.blocks])

    @cached_property
    def _block_sizes(self) -> list[int]:
        return [block.stop - block.start for block in self.blocks]

    @cached_property
    def block_deals(self) -> Floats:
        """The number of deals in each block."""
        return np.array(self._block_sizes, float)

    def by_block(self, *names: str) -> list[int]:
        """The sum of these tallies in each block."""
        return [sum(block.tally[name] for name in names) for block in self.blocks]

    def counts(self, start: str) -> bool:
        """Whether the tallies whose names start so were counted. Blocks that an earlier release played may lack them.

        Sums of 0 are not stored, so a small block can also lack them by chance, as when a deal had only drawn duels.
        """
        large_blocks = [block for block in self.blocks if block.stop - block.start >= LARGE_BLOCK]
        is_in_any = any(_has_tally(block, start) for block in self.blocks)
        return is_in_any and all(_has_tally(block, start) for block in large_blocks)

    @cached_property
    def counts_sides(self) -> bool:
        return self.counts("side")

    @cached_property
    def _entrant_of_group(self) -> dict[str, int]:
        return {strategy_group(entrant): entrant for entrant in range(len(self.job.entrants))}

    def hands(self, group: str) -> int:
        """How many hands a group plays in one deal."""
        job = self.job
        if group in job.member_groups:
            groups_by_position = [job.group_at(position) for position in range(job.rules.players)]
            return job.games_per_deal * groups_by_position.count(group)
        if group in self._entrant_of_group:
            return job.seats_of(self._entrant_of_group[group])
        return job.games_per_deal  # a seat has one hand in each game

    def _games_of(self, group: str) -> int:
        """In how many games of a deal an entrant has a seat. A playbook in a race has the first entrant's."""
        entrant = self._entrant_of_group.get(group, 0)
        return sum(entrant in game.seated for game in self.job.dealt_games)

    @property
    def most_of_a_side(self) -> int:
        """The most penalty points with which a side is expected to end a game."""
        rules = self.job.rules
        side_size = rules.players // 2 if rules.teams else 1
        return self.job.most_penalty * side_size

    # Means and shares

    def moments(self, name: str, unit: int, shift: int = 0) -> Moments:
        """The moments of (x + shift) / unit, where x is what a deal adds to this tally."""
        return Moments.of(self.deals, self.tally[name], self.tally[f"{name}.squared"], unit, shift)

    def scores(self, group: str = FIRST_STRATEGY) -> Moments:
        """The moments of a group's mean score on a deal."""
        return self.moments(f"{group}.score", self.hands(group) * self.job.score_unit)

    def rate(self, name: str) -> Estimate:
        """How often a game ends in this way, such as in "draws"."""
        return self.moments(name, self.job.games_per_deal).share()

    def share(self, names: Sequence[str], per_deal: int) -> Estimate:
        """The share that these tallies count, of something that comes `per_deal` times in each deal."""
        counted_names = [name for name in names if name in self.tally]
        return self._share_of(self.by_block(*counted_names), per_deal)

    def _share_of(self, counts: ByBlock, per_deal: int, alpha: float = ALPHA) -> Estimate:
        share = self.batches.ratio(counts, self.block_deals * per_deal, alpha=alpha)
        assert share is not None
        return share

    def outcome_share(self, group: str, *outcomes: int) -> Estimate:
        """The share of hands that end in one of these places, or in matches with one of these totals."""
        names = [f"{group}.outcome{outcome}" for outcome in outcomes]
        return self.share(names, self.hands(group))

    def outcome_shares(self, group: str) -> list[float]:
        """The share of hands with each place or total, without intervals."""
        hands = self.deals * self.hands(group)
        return [tidy(self._outcome_count(group, outcome) / hands) for outcome in range(self.job.outcome_bins)]

    def _outcome_count(self, group: str, outcome: int) -> int:
        return self.tally[f"{group}.outcome{outcome}"]

    @cached_property
    def highest_outcome(self) -> int:
        """The latest place, or in matches the highest total, that any hand came to."""
        for outcome in reversed(range(self.job.outcome_bins)):
            if any(self._outcome_count(group, outcome) for group in self._entrant_of_group):
                return outcome
        return 0

    def mean_points(self, names: Sequence[str], per_deal: int, most: int) -> Estimate:
        """The mean of the points that these tallies add up `per_deal` times in each deal."""
        points = np.array(self.by_block(*names), float)
        mean = self.batches.mean(points, self.block_deals * per_deal, most)
        assert mean is not None
        limit = math.inf if self.job.rules.level == "play-on" else most
        return mean.within(0, limit)

    # The measures of a group

    def measures(self, group: str) -> dict[str, Estimate]:
        """A group's score, win rate, fool rate and penalty points, and in matches its results."""
        hands = self.hands(group)
        measures = {
            "score": self.scores(group).share(),
            "win_rate": self.moments(f"{group}.win", hands * self.job.win_unit).share(),
            "fool_rate": self.moments(f"{group}.fool", hands).share(),
            "penalty": self._penalty(group),
        }
        if self.job.matches:
            measures |= self._match_results(group)
        return measures

    def _penalty_range(self, group: str) -> tuple[int, int]:
        """The fewest and the most penalty points that a hand of this group can end a game with."""
        job = self.job
        rules = job.rules
        if not job.matches:
            return rules.penalties[0], rules.penalties[-1]
        least = rules.penalties[0] * rules.rounds
        # The highest bin also counts any higher total, from a level match that was played on for very long.
        if self._outcome_count(group, job.most_penalty):
            return least, most_points(rules, job.points, LONGEST_MATCH)
        return least, job.most_penalty

    def _penalty(self, group: str) -> Estimate:
        """The mean penalty points of a hand. They are estimated as a share of their range."""
        least, most = self._penalty_range(group)
        if most <= least:
            return Estimate(float(least), float(least), float(least))
        hands = self.hands(group)
        width = most - least
        share_of_range = self.moments(f"{group}.penalty", hands * width, -hands * least).share()
        lowest_start = min(self.job.points, default=0)
        return share_of_range.scaled(width, least).within(lowest_start, most)

    def _match_results(self, group: str) -> dict[str, Estimate]:
        """The shares of matches won outright, level at the top, and lost. An older folder may not tell them."""
        job = self.job
        hands = self.hands(group)
        if job.rules.two_sided:
            # Here the results follow from the draws and the wins, since a draw counts as half a win.
            level = np.array(self.by_block("draws")) * (hands // job.games_per_deal)
            wins_with_halves = np.array(self.by_block(f"{group}.win"))
            won = (wins_with_halves - level * (job.win_unit // 2)) // job.win_unit
            level_share = self.rate("draws")
        elif any(name.endswith(MATCH_WINS) for name in self.tally):
            won = np.array(self.by_block(f"{group}.won"))
            level = np.array(self.by_block(f"{group}.level"))
            level_share = self._share_of(level, hands)
        else:
            return {}
        played = np.array(self._block_sizes) * hands
        lost = played - won - level
        return {"won": self._share_of(won, hands), "level": level_share, "lost": self._share_of(lost, hands)}

    # The length of a game

    @cached_property
    def _length_bins_seen(self) -> list[int]:
        return [length_bin for length_bin in range(LENGTH_BINS) if self.tally[f"length{length_bin}"]]

    def length(self) -> Estimate:
        """The mean number of bouts in a round, or of rounds in a match."""
        job = self.job
        shortest_seen = job.length_step * self._length_bins_seen[0]
        mean = length(self.deals, self.tally["length"], self.tally["length.squared"], job.games_per_deal, shortest_seen)
        if job.matches:
            fewest_rounds, most_rounds = match_lengths(job.rules, job.points)
            return mean.within(fewest_rounds, most_rounds)
        most_bouts = STALEMATE_TAKES * job.rules.deck // 2
        return mean.within(1, most_bouts)

    def length_shares(self) -> dict[int, Estimate]:
        """The share of games in each bin of lengths, by its first length, from the shortest seen to the longest."""
        shares = {}
        for length_bin in range(min(self._length_bins_seen), max(self._length_bins_seen) + 1):
            first_length = length_bin * self.job.length_step
            shares[first_length] = self.share([f"length{length_bin}"], self.job.games_per_deal)
        return shares

    # Paired differences: both figures come from the same deals

    def difference(
        self, first: str, second: str, cross: str, unit: int, first_factor: int = 1, second_factor: int = 1
    ) -> Moments:
        """The moments of (d + 1) / 2, where d is the first tally less the second on a deal, divided by `unit`.

        Each is first multiplied by its factor. `cross` names the tally of their product.
        """
        total = first_factor * self.tally[first] - second_factor * self.tally[second]
        first_squares = first_factor**2 * self.tally[f"{first}.squared"]
        second_squares = second_factor**2 * self.tally[f"{second}.squared"]
        products = first_factor * second_factor * self.tally[cross]
        squares = first_squares + second_squares - 2 * products
        return Moments.of(self.deals, total, squares, unit=2 * unit, shift=unit)

    def lead(self) -> Moments:
        """The `difference` of the first two entrants' mean scores."""
        first_hands = self.hands(FIRST_STRATEGY)
        second_hands = self.hands(SECOND_STRATEGY)
        common_hands = math.lcm(first_hands, second_hands)
        return self.difference(
            f"{FIRST_STRATEGY}.score",
            f"{SECOND_STRATEGY}.score",
            "cross",
            unit=common_hands * self.job.score_unit,
            first_factor=common_hands // first_hands,
            second_factor=common_hands // second_hands,
        )

    def paired(self, first: str, second: str, alpha: float) -> Estimate:
        """How far one score is above another, where each is of one hand a deal and their product is not tallied."""
        unit = self.job.score_unit
        gaps = np.array(self.by_block(first)) - self.by_block(second)
        # A deal's gap lies from -1 to 1. It is moved to lie from 0 to 1, estimated as a share, and moved back.
        moved_gaps = (gaps + np.array(self._block_sizes) * unit) / (2 * unit)
        return self._share_of(moved_gaps, per_deal=1, alpha=alpha).scaled(2, -1)

    def net(self, plus: Sequence[str], minus: Sequence[str], per_deal: int) -> Estimate:
        """The mean of some tallies less some others, as a share of `per_deal`, the most that a deal can give."""
        net_by_block = np.array(self.by_block(*plus), float) - self.by_block(*minus)
        return self.batches.signed(self.batches.merge(net_by_block) / per_deal)

    def _margins_by_batch(self, group: str) -> Floats:
        """For each batch, the sum over its deals of how many points a game this side has fewer than its mean rival."""
        rules = self.job.rules
        our_points = self.batches.merge(self.by_block(f"side.of.{group}.ours"))
        their_points = self.batches.merge(self.by_block(f"side.of.{group}.theirs"))
        other_sides = 1 if rules.two_sided else rules.players - 1
        return (their_points / other_sides - our_points) / self._games_of(group)

    def penalty_lead(
        self, group: str = FIRST_STRATEGY, over: "tuple[Totals, str] | None" = None, alpha: float = ALPHA
    ) -> Estimate | None:
        """How many penalty points a round a side has fewer than its rivals, less the same for the group of `over`.

        It is None in matches, whose score is by the points already. It is also None if the points were not counted,
        or if `over` has other deals.
        """
        if self.job.matches or not self.counts_sides:
            return None
        margins = self._margins_by_batch(group)
        if over is not None:
            other_totals, other_group = over
            if other_totals.deals != self.deals:
                return None
            margins = margins - other_totals._margins_by_batch(other_group)
        width_of_range = 4 * self.most_of_a_side  # each of two margins can be that much in either direction
        return self.batches.signed(margins / width_of_range, alpha).scaled(width_of_range)

    def _scores_by_batch(self) -> Floats:
        """For each batch, the sum over its deals of the first entrant's mean score."""
        sums = self.batches.merge(self.by_block(f"{FIRST_STRATEGY}.score"))
        return sums / self.hands(FIRST_STRATEGY) / self.job.score_unit

    def above(self, other: "Totals", alpha: float = ALPHA) -> Estimate:
        """The first entrant's score less that in another job of the same seed."""
        if self.deals == other.deals:
            return self.batches.signed(self._scores_by_batch() - other._scores_by_batch(), alpha)
        # The deals cannot be paired, so each score gets an interval with half of `alpha` (Bonferroni).
        ours = self.scores().share(alpha / 2)
        theirs = other.scores().share(alpha / 2)
        return estimate(ours.mean - theirs.mean, ours.low - theirs.high, ours.high - theirs.low)


def _has_tally(block: Block, start: str) -> bool:
    return any(name.startswith(start) for name in block.tally)
