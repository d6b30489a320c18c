"""`compare`: play until it is known which of two strategies is the better.

A look is one check of whether the games so far give a verdict. report.py defines the difference that is estimated.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.wording import label
from durak_sim.report.page import Note
from durak_sim.report.text import PERCENT, PP, interval, number
from durak_sim.report.why import Why
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger, Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Estimate, Moments, tidy
from durak_sim.stats.frames import frame_of
from durak_sim.stats.habits import habits
from durak_sim.stats.totals import FIRST_STRATEGY, SECOND_STRATEGY, Totals
from durak_sim.studies.compare.looks import (
    FIRST_LOOK,
    NO_WORSE,
    UNDECIDED,
    Look,
    deals_at_looks,
    verdict_on,
    verdict_on_being_no_worse,
)
from durak_sim.studies.compare.report import Comparison, why_of_the_two
from durak_sim.studies.options import CompareOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Changes, Study

LEDGER = "pair"  # the label of its one ledger
LEVEL_DECIMALS = 10  # of the confidence level in percent; enough for the smallest alpha, 1e-12


@dataclass(repr=False, eq=False)
class CompareResult(Result):
    """The result of `compare`. `looks` has the difference at each check, of which the last counts."""

    verdict: str
    looks: pd.DataFrame
    habits: pd.DataFrame | None
    trumps: pd.DataFrame | None

    @property
    def _has_failed(self) -> bool:
        return "no_worse" in self._data and self.verdict != NO_WORSE


class Compare(Study[CompareOptions]):
    model = CompareOptions
    growing = ("max_games", "min_games")
    untallied = (*Study.untallied, "alone")  # `labels_for` compares it, and names the flag

    # Planning

    @cached_property
    def requests(self) -> list[Request]:
        self._check_options()
        job = self._make_job()
        most_deals = max(self.options.max_games // job.games_per_deal, 1)
        return [Request(LEDGER, job, most_deals)]

    def _check_options(self) -> None:
        self.check_entrant_count(2, 2, "thrifty lowest")
        options = self.options
        if len(self.against) > 1:
            raise InputError(f"compare takes one strategy after --against, not {len(self.against)}.")
        if options.min_games > options.max_games:
            raise InputError(
                f"min_games is {options.min_games:,}, but max_games only {options.max_games:,}. Raise --max-games."
            )

    def _make_job(self) -> Job:
        """The study's one job. The two strategies are its first two entrants, and `pairs` index the entrants."""
        first, second = self.entrants
        if self.against:
            entrants = [first, second, *self.against]
            pairs = [(0, 2), (1, 2)]
        elif self.plays_both_ways:
            # Each is entered again as the other's opponent, so that its hands in the two roles are tallied apart.
            entrants = [first, second, second, first]
            pairs = [(0, 2), (1, 3)]
        else:
            entrants = [first, second]
            pairs = [(0, 1)]
        return self.versus(self.rules, self.options.seed, entrants, pairs, why=self.options.why)

    @property
    def job(self) -> Job:
        return self.requests[0].job

    @property
    def games(self) -> None:
        """Returns None. The number of games is not known, as play stops at a verdict."""

    @property
    def plays_both_ways(self) -> bool:
        """Whether each strategy in turn sits alone among copies of the other.

        This is done with more than two sides, where sitting alone may favour either strategy.
        """
        return not (self.rules.two_sided or self.against or self.options.alone)

    @property
    def has_two_line_ups(self) -> bool:
        """Whether the two strategies get their scores from separate line-ups."""
        return bool(self.against) or self.plays_both_ways

    @property
    def start_alike(self) -> bool:
        """Whether the two strategies are measured from the same points."""
        return self.has_two_line_ups or self.starts_level

    def refuse_idle_options(self) -> None:
        if self.options.no_worse and not self.start_alike:
            raise InputError(
                "--no-worse needs a fair test, and with these --points the two do not start level. "
                "Add an opponent for both, as in --against champion."
            )
        if self.options.alone and self.against:
            raise InputError("with --against the two do not play each other, so --alone has no use. Leave one out.")
        if self.options.alone and self.rules.two_sided:
            raise InputError(f"--alone needs more than two sides, and the rules {self.rules} have two. Leave it out.")

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        labels, differences = super().labels_for(old, changes)
        if old.options.alone and not self.options.alone:
            differences.append("only the first strategy sat alone there, which --alone gives again")
        elif self.options.alone and not old.options.alone:
            differences.append("both strategies sat alone there in turn, which leaving out --alone gives again")
        return labels, differences

    # Looking at the games so far

    def totals_up_to(self, ledger: Ledger, deals: int) -> Totals:
        blocks = [block for block in ledger.blocks if block.stop <= deals]
        return Totals(self.job, blocks)

    def moments(self, totals: Totals) -> Moments:
        """The moments of a number from 0 to 1 for each deal, whose mean is one half if the two are equal."""
        return totals.lead() if self.has_two_line_ups else totals.scores()

    @property
    def measures_a_gap(self) -> bool:
        """Whether its difference is the gap between two scores, and not how far one score is above 50%."""
        return bool(self.against) or (self.plays_both_ways and not self.starts_level)

    @property
    def scale(self) -> int:
        """The factor in: difference = scale * (the mean of `moments` - 0.5)."""
        return 2 if self.measures_a_gap else 1

    @property
    def _alpha_of_both_ends(self) -> float:
        """With --no-worse only one end of the interval can give a wrong verdict, so each end gets all of alpha."""
        return 2 * self.options.alpha if self.options.no_worse else self.options.alpha

    def look(self, totals: Totals) -> Look:
        from durak_sim.stats.sequential import confidence_sequence

        mean = confidence_sequence(self.moments(totals), self._alpha_of_both_ends)
        difference = mean.scaled(self.scale, shift=-self.scale / 2)
        decide = verdict_on_being_no_worse if self.options.no_worse else verdict_on
        return Look(totals.games, difference, decide(difference, self.options.margin))

    def corrected_for_stopping(self, observed: Estimate, moments_by_look: list[Moments]) -> float:
        """The mean difference without the bias of stopping on a lucky streak. It stays within the last interval."""
        from durak_sim.stats.stopping import StoppingRule, unbiased_mean

        margin = self.options.margin / self.scale
        if self.options.no_worse:
            rule = StoppingRule(self._alpha_of_both_ends, value=0.5 - margin, margin=0.0)
        else:
            rule = StoppingRule(self._alpha_of_both_ends, value=0.5, margin=margin)
        mean = unbiased_mean(moments_by_look, rule)
        difference = (mean - 0.5) * self.scale
        return tidy(min(max(difference, observed.low), observed.high))

    # Playing

    def play(self, ask: Ask, progress: Progress) -> Json:
        """Plays from look to look until there is a verdict. After several looks, returns the corrected mean."""
        (request,) = self.requests
        least_deals = self.job.deals_for(self.options.min_games)
        moments_by_look = []
        for deals in deals_at_looks(least_deals, request.deals):
            (ledger,) = ask([request._replace(deals=deals)])
            totals = self.totals_up_to(ledger, deals)
            look = self.look(totals)
            moments_by_look.append(self.moments(totals))
            progress.say(f"compare: {interval(look.difference, PP)} pp")
            if look.verdict != UNDECIDED:
                break
        if len(moments_by_look) == 1:
            return {}
        return {"difference": self.corrected_for_stopping(look.difference, moments_by_look)}

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        if for_a_folder:
            games_of_a_line_up = self.job.games_per_deal // len(self.job.line_ups)  # on one deal
            self.keep_sample_games(self.job, games_of_a_line_up * ledgers[LEDGER].deals, coordinator)

    # The result

    @property
    def intervals(self) -> str:
        percentage = number(1 - self.options.alpha, PERCENT, LEVEL_DECIMALS)
        level = percentage.removesuffix("%").rstrip("0").rstrip(".")
        ends = " (one-sided)" if self.options.no_worse else ""
        return f"{level}%{ends}, which allows for stopping early"

    @property
    def first_side(self) -> str:
        return "either strategy" if self.has_two_line_ups else super().first_side

    def _note_on_the_start(self) -> Note:
        if self.start_alike:
            return Note("")
        return Note("To learn which does better from these points, add an opponent for both, as in --against champion.")

    def note_on_seats(self) -> Note:
        if not self.plays_both_ways:
            return super().note_on_seats()
        if self.measures_a_gap:
            return Note(f"Each of the two sat alone among {self.rules.players - 1} of the other.")
        return Note(
            f"Each of the two sat alone among {self.rules.players - 1} of the other. The score is 50%, "
            "plus half of what the first scored there above the second."
        )

    def _note_on_scores(self, totals: Totals) -> Note:
        """The two scores, where the finding has only the gap between them."""
        if not self.measures_a_gap:
            return Note("")
        first, second = [label(entrant.name) for entrant in self.entrants]
        means = [number(totals.scores(group).mean, PERCENT, decimals=0) for group in (FIRST_STRATEGY, SECOND_STRATEGY)]
        where = f"Against {label(self.against[0].name)}" if self.against else "From these points"
        return Note(f"{where}, {first} scores about {means[0]}, and {second} {means[1]}.")

    def points_fewer(self, totals: Totals) -> Estimate | None:
        """How many fewer penalty points a round the first strategy takes than the second."""
        if not self.has_two_line_ups:
            return totals.penalty_lead()
        margin = totals.penalty_lead(over=(totals, SECOND_STRATEGY))
        if margin is not None and self.plays_both_ways:
            return margin.scaled(0.5)  # the mean over the two line-ups
        return margin

    def comparison(self, ledger: Ledger) -> Comparison:
        """The outcome, rebuilt from the ledger with a look at the end of each block from FIRST_LOOK on."""
        first_look = min(FIRST_LOOK, ledger.deals)
        block_ends = [block.stop for block in ledger.blocks if block.stop >= first_look]
        looks = [self.look(self.totals_up_to(ledger, deals)) for deals in block_ends]
        observed = looks[-1].difference
        corrected_mean = self.found.get("difference", observed.mean)
        first, second = self.entrants
        opponent = self.against[0].name if self.against else None
        return Comparison(
            options=self.options,
            players=self.rules.players,
            start_alike=self.start_alike,
            is_a_gap=self.measures_a_gap,
            scored=self.scored,
            games=self.unit_in_the_plural,
            first=first.name,
            second=second.name,
            opponent=opponent,
            looks=looks,
            difference=observed._replace(mean=corrected_mean),
            are_alike=self.moments(self.totals_up_to(ledger, ledger.deals)).is_always_even,
        )

    def result(self, ledgers: Ledgers) -> CompareResult:
        ledger = ledgers[LEDGER]
        totals = self.totals_up_to(ledger, ledger.deals)
        comparison = self.comparison(ledger)
        data = self.data(
            games=totals.games,
            unit=self.options.unit,
            margin=self.options.margin,
            alpha=self.options.alpha,
            names=[entrant.name for entrant in self.everyone],
            difference=comparison.difference,
            verdict=comparison.verdict,
            observed=comparison.looks[-1].difference.mean,
        )
        if self.options.no_worse:
            data["no_worse"] = True
        looks = frame_of({"games": look.games, "difference": look.difference} for look in comparison.looks)
        table = comparison.table_of_looks(looks)
        why = Why()
        if self.options.why:
            data["why"] = [habits([(totals, group)]) for group in (FIRST_STRATEGY, SECOND_STRATEGY)]
            why = why_of_the_two(self.entrants, data["why"], self.unit)

        notes = [
            self._note_on_scores(totals),
            self._note_on_the_start(),
            *comparison.notes_on_stopping(),
            self.note_on_seats(),
        ]
        parts = [table, comparison.chart(table), *notes, *why.parts]
        finding = comparison.finding(self.points_fewer(totals))
        page = self.page(comparison.title, finding, self.count(totals.games), parts)
        page.brief_of_why = list(why.brief)
        headline = self.headline("difference in percentage points", comparison.difference, totals.games)
        return CompareResult(data, [page], headline, verdict=comparison.verdict, looks=looks, **why.frames)
