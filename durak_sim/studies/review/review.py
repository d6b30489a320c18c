"""`review`: where a player loses its score, beside a reference. engine/leaks.py has the method."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.values import listed
from durak_sim.common.wording import label
from durak_sim.engine.tally_layout import LEAKS, STAGES
from durak_sim.judge.examples import frames_in
from durak_sim.playbooks.lines import Expression
from durak_sim.playbooks.reading import read_condition
from durak_sim.players.entrant import Entrant
from durak_sim.report.claims import Claim, Finding
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Estimate, tidy
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import ReviewOptions, read_specs
from durak_sim.studies.result import Result
from durak_sim.studies.review.examples import find_conditions, find_exhibits
from durak_sim.studies.review.job import Reviewing
from durak_sim.studies.review.leaks import Leak, cost_of, keys_of, leak_in, name_of, times_of
from durak_sim.studies.review.report import ReviewReport
from durak_sim.studies.review.when import kept_decisions
from durak_sim.studies.study import Changes, Study

LEDGER_LABEL = "review"
MOST_LEAKS_ILLUSTRATED = 5  # only the largest leaks get examples and a condition, which take time to find


@dataclass(repr=False, eq=False)
class ReviewResult(Result):
    """The `leaks` come largest first, and add up to the gap. So do the `stages`."""

    leaks: pd.DataFrame
    stages: pd.DataFrame
    examples: pd.DataFrame


def _score_of_the_reference(totals: Totals) -> Estimate:
    """What the reference would have scored in the player's place."""
    reference_number = len(totals.job.entrants) - 1
    # The reference has no seat of its own, and is scored in each of the player's.
    full_score_of_a_deal = totals.hands("strategy0") * totals.job.score_unit
    return totals.moments(f"strategy{reference_number}.score", full_score_of_a_deal).share()


def _costs_by_stage(totals: Totals, leak_rows: Sequence[Json]) -> dict[str, Estimate]:
    costs = {}
    for stage in STAGES:
        leaks = [leak_in(row) for row in leak_rows if row["stage"] == stage]
        costs[stage] = cost_of(totals, leaks)
    return costs


class Review(Study[ReviewOptions]):
    """The study. Its `against` is the opponent and then the reference."""

    model = ReviewOptions

    @classmethod
    def opponents(cls, options: ReviewOptions) -> list[Any]:
        against = listed(options.against)
        specs = read_specs([*against, *listed(options.by)])
        if len(against) != 1 or len(specs) != 2:
            raise InputError("review takes one strategy after --against, and one after --by.")
        return specs

    @classmethod
    def prepare(cls, options: ReviewOptions, given: Collection[str], folder: Path) -> ReviewOptions:
        """Writes the condition of --where in its usual form."""
        if not options.where:
            return options
        try:
            condition = read_condition(options.where)
        except InputError as error:
            raise InputError(f"where: {error}") from None
        return replace(options, where=str(condition))

    @property
    def player(self) -> Entrant:
        return self.entrants[0]

    @property
    def opponent(self) -> Entrant:
        return self.against[0]

    @property
    def reference(self) -> Entrant:
        return self.against[-1]

    @property
    def reference_side(self) -> Entrant:
        """The reference with the player's partners."""
        return self.player.led_by(self.reference)

    @property
    def where(self) -> Expression | None:
        return read_condition(self.options.where) if self.options.where else None

    @cached_property
    def requests(self) -> list[Request]:
        self.check_entrant_count(least=1, most=1, example="thrifty --against champion --by master2")
        for entrant, flag in zip(self.against, ("--against", "--by"), strict=True):
            entrant.must_compile(role=f"play the games out as {flag}. The player that is reviewed may be of any kind")
        where = self.where
        self.reference.must_be_one("the reference after --by")
        plain_job = self.versus(self.rules, self.options.seed, [self.player, self.opponent], pairs=[(0, 1)])
        job = plain_job.as_kind(Reviewing, entrants=(*plain_job.entrants, self.reference), where=where)
        return [Request(LEDGER_LABEL, job, job.deals_for(self.options.games))]

    def play(self, ask: Ask, progress: Progress) -> Json:
        for entrant in self.against:
            if entrant.loaded and entrant.loaded.compiled.unseeded:
                raise InputError(
                    f"{entrant.name} draws unseeded random numbers, so the costs would not add up. Use view.noise."
                )
        return super().play(ask, progress)

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """As in Study: new labels for the stored ledgers, and the differences that keep them from being used."""
        if old.reference.spec != self.reference.spec:
            return {}, [f"it was made with --by {old.reference.spec}"]
        return super().labels_for(old, changes)

    def arguments(self) -> list[str]:
        against = ["--against", str(self.opponent.argument)]
        by = ["--by", str(self.reference.argument)]
        return [str(self.player.argument), *against, *by, *self.rules.flags()]

    def _condition_keys(self, leak: Leak) -> Json:
        """The JSON's keys for a leak's condition, or an empty dict. Only the largest leaks have a condition."""
        keys = self.exhibits.get("when", {}).get(name_of(leak))
        if not keys:
            return {}
        return keys | {"when_share": Estimate(*keys["when_share"])}

    def _leak_rows(self, totals: Totals) -> list[Json]:
        """A row for each leak that arose, the largest first."""
        rows: list[Json] = []
        for leak in LEAKS:
            if times := times_of(totals, leak):
                measures = {"per_game": tidy(times / totals.games), "cost": cost_of(totals, [leak])}
                rows.append({**keys_of(leak), **measures, **self._condition_keys(leak)})
        return sorted(rows, key=lambda row: -row["cost"].mean)

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        (totals,) = self.totals(ledgers)
        clear_leaks = [leak_in(row) for row in self._leak_rows(totals) if row["cost"].low > 0]
        largest = clear_leaks[:MOST_LEAKS_ILLUSTRATED]
        self.exhibits = find_exhibits(totals, largest, self.where, coordinator)
        if largest and not self.options.where:
            decisions = kept_decisions(totals.job, ledgers[LEDGER_LABEL], coordinator)
            self.exhibits["when"] = find_conditions(decisions, largest)

    def _result_data(self, totals: Totals) -> Json:
        leak_rows = self._leak_rows(totals)
        examples = [example | {"cost": Estimate(*example["cost"])} for example in self.exhibits.get("examples", ())]
        data = self.data(
            games=totals.games,
            unit=self.options.unit,
            names=[entrant.name for entrant in self.everyone],
            score=totals.scores().share(),
            reference=_score_of_the_reference(totals),
            gap=cost_of(totals, [leak_in(row) for row in leak_rows]),
            stages=_costs_by_stage(totals, leak_rows),
            leaks=leak_rows,
            examples=examples,
        )
        if self.options.where:
            data["where"] = self.options.where
        return data

    def _claims(self, gap: Estimate) -> list[Claim]:
        if self.options.where:  # the gap is then only a part of the whole, so it does not say who is better
            return []
        reference_is_better = Claim(self.reference_side.name, self.player.name, against=(self.opponent.name,))
        return reference_is_better.as_shown_by(gap)

    def result(self, ledgers: Ledgers) -> ReviewResult:
        (totals,) = self.totals(ledgers)
        data = self._result_data(totals)
        report = ReviewReport(
            data,
            player=label(self.player.name),
            opponent=label(self.opponent.name),
            reference=label(self.reference_side.name),
            scored=self.scored,
            where=self.where,
        )
        frames = frames_in(self.exhibits)
        parts = [*report.parts(frames), self.note_on_seats()]
        finding = Finding(report.verdict(), self._claims(data["gap"]))
        page = self.page(f"A review of {report.player}", finding, self.count(totals.games), parts, report.brief(frames))
        page.about_cards = True
        page.games_title = "Step through the examples"
        headline = self.headline("gap to the reference", data["gap"], totals.games)
        return ReviewResult(data, [page], headline, report.leaks_frame, report.stages_frame, report.examples_frame)
