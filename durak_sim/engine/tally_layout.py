"""Where each count of a tally lies, and what it is called. A tally is one row of integers."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, product
from typing import NamedTuple

from durak_sim.game.state import Phase

MEASURES = ("score", "win", "fool", "penalty")
WHOLE_GAME = ("draws", "stalemates", "length", "unused")  # as many as MEASURES, to be counted like a group
HABITS = ("defences", "takes", "picked_up", "late_hands", "late_trumps")
MATCH_WINS = ("won", "level")  # outright or shared; between two sides they follow from the other tallies
MOST_TRUMPS = 13
BY_TRUMPS = tuple(f"trumps{held}.{part}" for held in range(MOST_TRUMPS + 1) for part in ("hands", "score"))
LENGTH_BINS = 128
MOST_GROUPS = 32
MOST_PAIRED_TOTALS = 128
MOVE_MEASURES = ("score", "score.squared", "cross")  # `cross` is the product with the first move's score

STAGES = ("early", "middle", "endgame")
MOVE_KINDS = ("take", "pass", "transfer", "show", "lowest trump", "higher trump", "pair", "lowest card", "higher card")
# A leak is a stage, a phase, the kind of move that was played and the kind that the reference would have played.
LEAK_KEYS = ("stage", "phase", "played", "better")
LEAKS = list(product(STAGES, (phase.name.lower() for phase in Phase), MOVE_KINDS, MOVE_KINDS))
LEAK_MEASURES = ("times", "lost", "gained")

LEAK_SIZE = len(LEAK_MEASURES)
LENGTH = WHOLE_GAME.index("length")
GROUP_SIZE = len(MEASURES)
HABIT_SIZE = len(HABITS + BY_TRUMPS)
MOVE_SIZE = len(MOVE_MEASURES)
DEFENCES, TAKES, PICKED_UP, LATE_HANDS, LATE_TRUMPS, FIRST_BY_TRUMPS = range(len(HABITS) + 1)


class Section(NamedTuple):
    """An integer for each prefix with each suffix."""

    prefixes: Sequence[str]
    suffixes: Sequence[object]


class TallyLayout:
    def __init__(self, **parts: Section) -> None:
        self._parts = list(parts.values())
        *self._starts, self.size = accumulate((len(a) * len(b) for a, b in self._parts), initial=0)
        self.starts = dict(zip(parts, self._starts, strict=True))

    def name(self, place: int) -> str:
        part = bisect_right(self._starts, place) - 1
        prefixes, suffixes = self._parts[part]
        row, column = divmod(place - self._starts[part], len(suffixes))
        return f"{prefixes[row]}{suffixes[column]}"


class SideBins(NamedTuple):
    """The sizes of the tallies of sides, each 0 where they are not kept."""

    totals: int = 0  # of a team
    scores: int = 0  # of a player, in the score of a match
    by_kind_of_deal: bool = False  # whether a team's score is kept by the trumps and the lead

    @property
    def are_paired(self) -> bool:
        return self.totals <= MOST_PAIRED_TOTALS


def _side_sections(strategies: Sequence[str], players: int, bins: SideBins) -> dict[str, Section]:
    totals = (
        [f"side.totals.{ours}." for ours in range(bins.totals)] if bins.are_paired else ["side0.total.", "side1.total."]
    )
    deals = product(range(MOST_TRUMPS + 1), range(MOST_TRUMPS + 1), range(2)) if bins.by_kind_of_deal else ()
    scores = product(range(bins.scores), repeat=players)
    return {
        "side_totals": Section(totals, range(bins.totals)),
        "rival_points": Section([f"side.of.{strategy}." for strategy in strategies], ("ours", "theirs")),
        "side_deals": Section([f"side.deal.{'.'.join(map(str, deal))}" for deal in deals], ("", ".score")),
        "match_scores": Section([f"side.passed.{'.'.join(map(str, score))}" for score in scores], ("", ".score")),
    }


def games_layout(
    entrants: int, players: int, outcome_bins: int, members: Sequence[str], bins: SideBins, with_leaks: bool
) -> TallyLayout:
    """A group is an entrant, a seat counted from the first attacker, or one of the `members`.

    Squares are of the sums over each deal.
    """
    strategies = [f"strategy{number}" for number in range(entrants)]
    groups = [*strategies, *(f"seat{seat}" for seat in range(players)), *members]
    sums = [f"{group}.{measure}" for group in groups for measure in MEASURES] + list(WHOLE_GAME)
    groups_with_habits = groups if members else strategies
    return TallyLayout(
        sums=Section(sums, [""]),
        squares=Section(sums, [".squared"]),
        cross=Section(["cross"], [""]),
        lengths=Section(["length"], range(LENGTH_BINS)),
        outcomes=Section([f"{group}.outcome" for group in groups], range(outcome_bins)),
        habits=Section([f"{group}.why." for group in groups_with_habits], HABITS + BY_TRUMPS),
        faults=Section(strategies, [".faults"]),
        own_moves=Section(strategies, [".moves"]),
        wins=Section([f"{group}." for group in groups], MATCH_WINS),
        leaks=Section([f"leak.{'.'.join(leak)}." for leak in LEAKS] if with_leaks else [], LEAK_MEASURES),
        changes=Section(["changes"], [""]),
        **_side_sections(strategies, players, bins),
    )


def race_layout(playbooks: int) -> TallyLayout:
    names = [f"playbook{number}." for number in range(playbooks)]
    points = Section([f"side.of.{name}" for name in names], ("ours", "theirs"))
    return TallyLayout(sums=Section(names, MOVE_MEASURES), changes=Section(names, ["changes"]), rival_points=points)
