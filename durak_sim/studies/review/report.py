"""The sentences, tables and chart of a review."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.engine.tally_layout import LEAK_KEYS
from durak_sim.judge.examples import game_in_words
from durak_sim.playbooks.lines import Expression
from durak_sim.playbooks.sentences import in_words
from durak_sim.playbooks.wordings import Voice
from durak_sim.records.frames import Frame
from durak_sim.report.leak_words import STAGE_WORDS, choice_in_words, leak_in_words
from durak_sim.report.page import Chart, Position, Table
from durak_sim.report.text import PERCENT, PP, in_pp, interval, span
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.review.leaks import leak_in

MOST_LEAKS_SHOWN = 10  # in the first table and in the chart; a further table has them all
LEAK_COLUMNS = [*LEAK_KEYS, "per_game", "cost", "cost_low", "cost_high", "when"]
EXAMPLE_COLUMNS = ("game", "step", "cost", "position")  # they follow the columns that name the example's leak


def _unsigned_points(share: float) -> str:
    """The absolute value of a share of a score, in percentage points."""
    return f"{abs(share) * 100:.1f}"


def _leak_in_words(row: Json) -> str:
    return leak_in_words(*leak_in(row))


def _leak_with_its_condition(row: Json) -> str:
    if row["stage"] == "endgame":  # its condition names the stage already
        choice = choice_in_words(row["phase"], row["played"], row["better"])
        leak = choice.format("its", "its").capitalize()
    else:
        leak = _leak_in_words(row)
    how_often = "mostly" if row["when_share"].mean > 0.5 else "often"
    return f"{leak}, {how_often} when {row['when_sentence']}"


def _has_a_telling_condition(row: Json) -> bool:
    """Whether the leak has a condition that covers a significantly larger share of its cost than of its chances.

    A chance is a decision at which the leak could arise.
    """
    return "when" in row and row["when_share"].low > row["when_usual"]


def _condition_row(row: Json) -> Json:
    share = row["when_share"]
    return {
        "leak": _leak_with_its_condition(row),
        "condition": row["when"],
        "of_its_cost": Estimate(min(share.mean, 1), min(share.low, 1), min(share.high, 1)),
        "of_its_chances": row["when_usual"],
    }


def _leak_cells(rows: Sequence[Json]) -> tuple[list[str], list[list[str]]]:
    """The headings and the cells of a table of leaks."""
    headings = ["leak", "cost in pp", "times a game"]
    cells = [[_leak_in_words(row), interval(row["cost"], PP), f"{row['per_game']:.2f}"] for row in rows]
    return headings, cells


@dataclass(frozen=True)
class ReviewReport:
    """The report on a review's JSON `data`. The three names are those that a reader sees."""

    data: Json
    player: str
    opponent: str
    reference: str
    scored: str  # such as "in single rounds"
    where: Expression | None

    @property
    def _leaks(self) -> list[Json]:
        return self.data["leaks"]

    @cached_property
    def leaks_frame(self) -> pd.DataFrame:
        return frame_of(self._leaks).reindex(columns=LEAK_COLUMNS)

    @cached_property
    def stages_frame(self) -> pd.DataFrame:
        return frame_of({"stage": stage, "cost": cost} for stage, cost in self.data["stages"].items())

    @cached_property
    def examples_frame(self) -> pd.DataFrame:
        rows = []
        for example in self.data["examples"]:
            details = {column: example[column] for column in EXAMPLE_COLUMNS}
            rows.append(example["leak"] | details)
        return frame_of(rows)

    def verdict(self) -> str:
        if self.where:
            return self._verdict_under(self.where)
        if not self._leaks:
            return f"{self.player} made the same move as {self.reference} at every decision."
        return self._verdict_on_the_gap()

    def _verdict_under(self, condition: Expression) -> str:
        where = in_words(condition, Voice.OF_ANOTHER)
        if not self._leaks:
            return f"In these games, {self.player} always made the same move as {self.reference} when {where}."
        gap = self.data["gap"]
        change = f"loses {in_pp(gap)}" if gap.mean >= 0 else f"gains {in_pp(gap.scaled(-1))}"
        return f"When {where}, {self.player} {change} beside {self.reference} {self.scored}."

    def _verdict_on_the_gap(self) -> str:
        """The verdict on the gap, which is the reference's score less the player's.

        The worst stage's cost is given as a part of the gap if the gap is significantly positive and at least as large.
        Failing that, the cost gets a sentence of its own if it is significantly positive.
        """
        gap = self.data["gap"]
        stages = self.data["stages"]
        worst_stage = max(stages, key=lambda stage: stages[stage].mean)
        worst_cost = stages[worst_stage]
        points = _unsigned_points(worst_cost.mean)
        standing = self._standing()
        if gap.low > 0 and worst_cost.mean <= gap.mean:
            return f"{standing}, and {points} of them go {STAGE_WORDS[worst_stage]}."
        if worst_cost.low > 0:
            return f"{standing}. It loses {points} percentage points {STAGE_WORDS[worst_stage]}."
        return f"{standing}."

    def _standing(self) -> str:
        """How the player stands beside the reference, as a sentence without its full stop."""
        gap = self.data["gap"]
        if gap.low <= 0 <= gap.high:
            both = f"{self.player} and {self.reference}"
            return f"No clear difference between {both} {self.scored}: the gap is {in_pp(gap)}"
        relation = "behind" if gap.low > 0 else "ahead of"
        points = _unsigned_points(gap.mean)
        return f"{self.player} is {points} percentage points {relation} {self.reference} {self.scored}"

    def tables(self) -> list[Table]:
        largest = self.leaks_frame.head(MOST_LEAKS_SHOWN)
        largest_cells = _leak_cells(self._leaks[:MOST_LEAKS_SHOWN])
        tables = [Table("largest-leaks", "The largest leaks", largest, shown=largest_cells)]
        conditions = [_condition_row(row) for row in self._leaks if _has_a_telling_condition(row)]
        if conditions:
            styles = {"of_its_cost": PERCENT, "of_its_chances": PERCENT}
            tables.append(Table("when", "When they happen", conditions, styles, prose=True, up_front=True))
        tables.append(
            Table("stages", "By the stage of the round, in pp", self.stages_frame, {"cost": PP}, up_front=True)
        )
        tables.append(Table("leaks", "Every leak", self.leaks_frame, in_terminal=False, shown=_leak_cells(self._leaks)))
        return tables

    def charts(self) -> list[Chart]:
        largest = self._leaks[:MOST_LEAKS_SHOWN]
        if not largest:
            return []
        points = _unsigned_points(largest[0]["cost"].mean)
        drawing = {
            "names": [_leak_in_words(row) for row in largest],
            "values": [row["cost"] for row in largest],
            "axis": "cost, in percentage points",
            "style": PP,
            "even": 0,
        }
        return [Chart("leaks", f"The largest leak of {self.player} costs {points} percentage points", "dots", drawing)]

    def notes(self) -> list[str]:
        score = span(self.data["score"], PERCENT)
        reference_score = span(self.data["reference"], PERCENT)
        on_scores = (
            f"Against {self.opponent}, {self.player} scores {score}, "
            f"and {self.reference} would score {reference_score} on the same deals."
        )
        total = "the part of that gap which arises under the condition" if self.where else "that gap"
        on_leaks = (
            f"The leaks add up to {total}. Each interval is for its leak alone, so a few small leaks will be mere luck."
        )
        return [on_scores, on_leaks]

    def positions(self, frames: Sequence[Frame]) -> list[Position]:
        """The examples, given the position of each. A terminal shows only the first of each leak."""
        positions = []
        previous_leak = None
        for place, example in enumerate(self.data["examples"]):
            gain = in_pp(example["cost"], "more")
            game = game_in_words(example)
            position = Position(
                title=_leak_in_words(example["leak"]),
                text=f"In {game} it chose {example['played']}, but {example['better']} scores {gain}.",
                frame=frames[place],
                game=place,
                step=example["step"],
                worse=example["played"],
                better=example["better"],
                in_terminal=example["leak"] != previous_leak,
            )
            positions.append(position)
            previous_leak = example["leak"]
        return positions
