"""What a part was found to be worth, and the advice that follows, for a line and for a parameter's value."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.common.values import typed
from durak_sim.common.wording import clipped
from durak_sim.players.entrant import Entrant
from durak_sim.report.text import PP, USUAL_DECIMALS, frequency, interval
from durak_sim.report.verdicts import Lead, lead_in
from durak_sim.stats.estimates import Estimate

HELPS = "helps"
HURTS = "hurts"
UNCLEAR = "unclear"
DEAD = "dead"
VERDICTS = {Lead.AHEAD: HELPS, Lead.BEHIND: HURTS, Lead.UNCLEAR: UNCLEAR}
ADVICE_ON_LINES = {HELPS: "keep", HURTS: "drop", UNCLEAR: "no clear effect", DEAD: "dead"}
ADVICE_ON_VALUES = {HELPS: "keep", UNCLEAR: "no step is clearly better", DEAD: "dead"}


class Change(NamedTuple):
    """One way in which a part was changed."""

    value: Any  # the value that the part had instead; None for a line that was left out
    player: Entrant
    worth: Estimate  # the unchanged player's score, less the score with this change


def _verdict_on(worth: Estimate) -> str:
    return VERDICTS[lead_in(worth)]


@dataclass(frozen=True)
class PartWorth:
    kind: ClassVar[str]  # what a table calls it
    definition: ClassVar[str]  # a sentence for the notes, which defines the worth of this kind of part

    name: str
    changes: list[Change]
    is_dead: bool  # no game differed

    @property
    def worth(self) -> Estimate:
        """The least worth among its changes. The minimum is taken separately for the mean and for each bound."""
        worths = [change.worth for change in self.changes]
        return Estimate(
            mean=min(worth.mean for worth in worths),
            low=min(worth.low for worth in worths),
            high=min(worth.high for worth in worths),
        )

    @property
    def verdict(self) -> str:
        return DEAD if self.is_dead else _verdict_on(self.worth)

    @property
    def short_name(self) -> str:
        """What a sentence calls it."""
        raise NotImplementedError

    @property
    def shown_name(self) -> str:
        """What a table or a chart calls it."""
        raise NotImplementedError

    @property
    def advice(self) -> str:
        raise NotImplementedError

    @property
    def differs_alone(self) -> bool:
        """Whether it helps only in the playbook, or only as its only line."""
        return False

    @property
    def shown_advice(self) -> str:
        """The advice in a reader's words. The frame has DEAD for a part that changed no game."""
        return self.advice.replace(DEAD, "no effect")

    def details(self, *, in_brief: bool) -> dict[str, str]:
        """The cells between its worth and its advice in the table that is shown, by their headings."""
        raise NotImplementedError

    def columns(self) -> Json:
        """Its row of the data frame, without the advice."""
        return {"name": self.name, "worth": self.worth, "dead": self.is_dead}

    def entry(self) -> Json:
        """Its entry in the JSON object."""
        return self.columns()


@dataclass(frozen=True)
class LineWorth(PartWorth):
    kind = "line"
    definition = "Worth is how many percentage points the score falls if the line is left out."

    number: int
    sentence: str
    per_game: float  # how often it changes a move
    unit: str  # the noun for a game
    alone: Estimate | None  # what it gains over the base as the only line, if that was played

    @property
    def short_name(self) -> str:
        return f"line {self.number}"

    @property
    def shown_name(self) -> str:
        return f"{self.number}. {self.sentence}"

    @property
    def differs_alone(self) -> bool:
        return self.alone is not None and (self.verdict == HELPS) != (_verdict_on(self.alone) == HELPS)

    @property
    def shown_advice(self) -> str:
        if self.differs_alone:
            return "helps only beside the others" if self.verdict == HELPS else "helps only alone"
        return super().shown_advice

    @property
    def advice(self) -> str:
        """What to do with the line. If it helps only in the playbook or only alone, both verdicts are given instead.

        A line that does not gain alone may just undo the harm of another line.
        """
        if self.alone is None or not self.differs_alone:
            return ADVICE_ON_LINES[self.verdict]
        verdict_alone = _verdict_on(self.alone)
        by_itself = "no clear gain" if verdict_alone == UNCLEAR else verdict_alone
        return f"{self.verdict} here, {by_itself} alone"

    def details(self, *, in_brief: bool) -> dict[str, str]:
        details = {}
        if self.alone is not None:
            details["alone"] = interval(self.alone, PP, USUAL_DECIMALS[PP])
        if not in_brief:
            details[f"times used in a {self.unit}"] = frequency(self.per_game)
        return details

    def columns(self) -> Json:
        columns = super().columns() | {"per_game": self.per_game, "sentence": self.sentence}
        if self.alone is not None:
            columns["alone"] = self.alone
        return columns


@dataclass(frozen=True)
class ValueWorth(PartWorth):
    """The worth of a switch or a number. Each of its changes is a step."""

    kind = "value"
    definition = "Worth is this value's score less that of the better nearby value, in percentage points."

    value: Any

    @property
    def short_name(self) -> str:
        return f"{self.name}={typed(self.value)}"

    @property
    def shown_name(self) -> str:
        return clipped(self.short_name)

    @property
    def advice(self) -> str:
        if self.verdict == HURTS:
            better_step = min(self.changes, key=lambda step: step.worth.mean)
            return f"try {typed(better_step.value)}"
        return ADVICE_ON_VALUES[self.verdict]

    def details(self, *, in_brief: bool) -> dict[str, str]:
        gains = []
        for step in self.changes:
            gain = step.worth.scaled(-1)
            gains.append(f"{typed(step.value)}: {interval(gain, PP)}")
        return {"gain with a nearby value": "; ".join(gains)}

    def columns(self) -> Json:
        return super().columns() | {"value": self.value}

    def entry(self) -> Json:
        steps = [{"value": step.value, "worth": step.worth} for step in self.changes]
        return self.columns() | {"steps": steps}
