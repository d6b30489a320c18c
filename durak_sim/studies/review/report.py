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
from durak_sim.report.leak_words import STAGE_TITLES, STAGE_WORDS, choice_in_words, leak_in_words
from durak_sim.report.page import Cells, Chart, Link, Method, Note, Part, Place, Position, Table, cells_of
from durak_sim.report.text import PERCENT, PP, costs, frequency, in_pp, intervals, number, rounded_mean
from durak_sim.report.verdicts import Lead, lead_in, verdict_on
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.review.leaks import Leak, leak_in

MOST_LEAKS_SHOWN = 10  # in the first table and in the chart; a further table has them all
MOST_LEAKS_IN_BRIEF = 5
ON_COSTS = "A cost is in percentage points of the score."
ON_STAGES = "Early is the first half of the stock, and middle the second."
LEAK_COLUMNS = [*LEAK_KEYS, "per_game", "cost", "cost_low", "cost_high", "when"]
EXAMPLE_COLUMNS = ("game", "step", "cost", "position")  # they follow the columns that name the example's leak


def _size_of(cost: Estimate) -> str:
    """The absolute value of a share of a score, in percentage points."""
    return rounded_mean(cost, PP).lstrip("+-")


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


def _told(row: Json) -> str:
    return _leak_with_its_condition(row) if _has_a_telling_condition(row) else _leak_in_words(row)


def _condition_row(row: Json) -> Json:
    share = row["when_share"]
    return {
        "leak": _leak_with_its_condition(row),
        "condition": row["when"],
        "of_its_cost": Estimate(min(share.mean, 1), min(share.low, 1), min(share.high, 1)),
        "of_its_chances": row["when_usual"],
    }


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

    @property
    def _largest(self) -> list[Json]:
        return self._leaks[:MOST_LEAKS_SHOWN]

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
        return f"When {where}, {self.player} {change} compared with {self.reference} {self.scored}."

    def _verdict_on_the_gap(self) -> str:
        """The verdict on the gap, which is the reference's score less the player's.

        The worst stage's cost is given as a part of the gap if the gap is significantly positive and at least as large.
        Failing that, the cost gets a sentence of its own if it is significantly positive.
        """
        gap = self.data["gap"]
        stages = self.data["stages"]
        worst_stage = max(stages, key=lambda stage: stages[stage].mean)
        worst_cost = stages[worst_stage]
        points = _size_of(worst_cost)
        standing = self._standing()
        if lead_in(gap) == Lead.AHEAD and worst_cost.mean <= gap.mean:
            return f"{standing} Of that gap of {in_pp(gap)}, about {points} arise {STAGE_WORDS[worst_stage]}."
        if lead_in(worst_cost) == Lead.AHEAD:
            return f"{standing} {self.player} loses {points} percentage points {STAGE_WORDS[worst_stage]}."
        return standing

    def _standing(self) -> str:
        """A sentence on how the player stands beside the reference."""
        lead = lead_in(self.data["gap"].scaled(-1))
        verdict = verdict_on(self.player, lead, self.reference, have_met=False)
        return f"{verdict} {self.scored}: {self._scores()}."

    def _scores(self) -> str:
        score, reference_score = intervals([self.data["score"], self.data["reference"]], PERCENT)
        return (
            f"against {self.opponent}, {self.player} scores {score}, "
            f"and {self.reference} would score {reference_score} in its place"
        )

    def _links(self, rows: Sequence[Json]) -> list[Link | None]:
        """For each leak, its first example."""
        link_of: dict[Leak, Link] = {}
        for game, example in enumerate(self.data["examples"]):
            link_of.setdefault(leak_in(example["leak"]), Link(game, example["step"]))
        return [link_of.get(leak_in(row)) for row in rows]

    def _leak_cells(self, rows: Sequence[Json]) -> Cells:
        columns = {
            "leak": [_leak_in_words(row) for row in rows],
            "cost": costs([row["cost"] for row in rows]),
            f"times a {self.data['unit']}": [frequency(row["per_game"]) for row in rows],
        }
        return cells_of(columns)

    @property
    def _on_leaks(self) -> str:
        return f"A leak is a kind of move that {self.player} makes where {self.reference} would make another."

    def _table_of_examples(self) -> list[Table]:
        """The leaks that have an example or a condition. Their costs are in the chart."""
        rows = [row for row in self._largest if self._links([row]) != [None] or _has_a_telling_condition(row)]
        if not rows:
            return []
        names = [_told(row) for row in rows]
        columns = {"leak": names, f"times a {self.data['unit']}": [frequency(row["per_game"]) for row in rows]}
        note = (
            "The page's examples are clear cases, which cost far more than such a move does on average."
            if self.data["examples"]
            else ""
        )
        title = "How often the largest leaks happen"
        return [Table.of_text(title, cells_of(columns), place=Place.ANSWER, note=note, links=self._links(rows))]

    def _table_of_conditions(self) -> list[Table]:
        rows = [row for row in self._leaks if _has_a_telling_condition(row)]
        if not rows:
            return []
        styles = {"of_its_cost": PERCENT, "of_its_chances": PERCENT}
        note = "The shares say how much of the leak's cost arises under the condition, and how many of its chances."
        conditions = [_condition_row(row) for row in rows]
        table = Table("when", "When they happen", conditions, styles, Place.MORE, note, links=self._links(rows))
        columns = {
            "leak": [_leak_in_words(row) for row in rows],
            "condition": [row["condition"] for row in conditions],
            "of its cost": intervals([row["of_its_cost"] for row in conditions], PERCENT),
            "of its chances": [number(row["of_its_chances"], PERCENT, decimals=0) for row in conditions],
        }
        table.shown = cells_of(columns)
        return [table]

    def _table_of_stages(self) -> Table:
        stages = self.data["stages"]
        columns = {"stage": [STAGE_TITLES[stage] for stage in stages], "cost": costs(list(stages.values()))}
        note = f"{ON_COSTS} {ON_STAGES}"
        return Table(
            "stages", "All leaks, by the stage of the round", self.stages_frame, note=note, shown=cells_of(columns)
        )

    def _chart(self, table: Table) -> Chart:
        cost = self._largest[0]["cost"]
        title = f"The largest leak of {self.player} costs {in_pp(cost)}"
        if lead_in(cost) != Lead.AHEAD:
            title = f"The largest leak of {self.player} is not clear in these games"
        drawing = {
            "names": [_leak_in_words(row) for row in self._largest],
            "values": [row["cost"] for row in self._largest],
            "axis": "cost, in percentage points of the score",
            "style": PP,
            "even": 0,
            "hollow": "no clear cost",
            "are_costs": True,
        }
        return Chart("leaks", title, "dots", drawing, f"{self._on_leaks} {ON_STAGES}", table, Place.ANSWER)

    def _note_on_missing_examples(self) -> Note:
        if self.data["examples"] or not self._leaks:
            return Note("")
        if all(lead_in(row["cost"]) != Lead.AHEAD for row in self._leaks):
            return Note("No leak is clear in so few games, so there is no example. More --games may show one.")
        return Note("There is no example, since none of the positions that were tried is a clear mistake by itself.")

    def _note_on_scores(self) -> Note:
        """The scores, unless the verdict has them."""
        if self._leaks and not self.where:
            return Note("")
        return Note(f"In all, {self._scores()}.")

    def _positions(self, frames: Sequence[Frame]) -> list[Position]:
        positions = []
        for place, example in enumerate(self.data["examples"]):
            gain = in_pp(example["cost"], "more")
            game = game_in_words(example)
            position = Position(
                title=_leak_in_words(example["leak"]),
                text=f"In {game} it chose {example['played']}, but {example['better']} scores {gain}.",
                frame=frames[place],
                link=Link(place, example["step"]),
                worse=example["played"],
                better=example["better"],
            )
            positions.append(position)
        return positions

    def parts(self, frames: Sequence[Frame]) -> list[Part]:
        """The parts of the page. `frames` has the position of each example."""
        head = self.leaks_frame.head(MOST_LEAKS_SHOWN)
        largest = Table(
            "largest-leaks", "The largest leaks", head, {}, Place.FILE, shown=self._leak_cells(self._largest)
        )
        note = f"{self._on_leaks} {ON_COSTS}"
        cells = self._leak_cells(self._leaks)
        every_leak = Table(
            "leaks", "Every leak", self.leaks_frame, {}, Place.BEHIND, note, cells, self._links(self._leaks)
        )
        total = "the part of the gap that arises under the condition" if self.where else "the whole gap"
        method = (
            f"The leaks add up to {total}. Each margin is for its leak alone, so a few small leaks will be mere luck."
        )
        return [
            largest,
            *self._table_of_examples(),
            *self._table_of_conditions(),
            self._table_of_stages(),
            every_leak,
            *([self._chart(every_leak)] if self._leaks else []),
            self._note_on_scores(),
            self._note_on_missing_examples(),
            *self._positions(frames),
            Method(method),
        ]

    def brief(self, frames: Sequence[Frame]) -> list[Table | Position]:
        if not self._leaks:
            return []
        rows = self._leaks[:MOST_LEAKS_IN_BRIEF]
        cells = cells_of({"leak": [_told(row) for row in rows], "cost": costs([row["cost"] for row in rows])})
        largest = Table.of_text("", cells, note=f"{self._on_leaks} {ON_COSTS}")
        return [largest, *self._positions(frames)[:1]]
