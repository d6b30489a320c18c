"""`sweep`: one pairing over a grid of parameter values and rule options."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.wording import joined, label
from durak_sim.players.entrant import Entrant
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Method, Note, Part
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats.estimates import EVEN
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import SweepOptions
from durak_sim.studies.result import Result
from durak_sim.studies.start import ON_AN_UNEVEN_START
from durak_sim.studies.sweep.report import ON_MARGINS, SweepReport
from durak_sim.studies.sweep.scores import CellScores
from durak_sim.studies.varying import VaryingStudy, errors_with


@dataclass(repr=False, eq=False)
class SweepResult(Result):
    cells: pd.DataFrame


class Sweep(VaryingStudy[SweepOptions]):
    model = SweepOptions

    @property
    def varied_strategy(self) -> Entrant:
        """The entrant whose parameters may be varied, and whose score is measured."""
        return self.entrants[0]

    @property
    def _opponent(self) -> Entrant:
        return self.entrants[1]

    def check(self) -> None:
        self.check_entrant_count(2, 2, "taker lowest --vary until_stock=0..12")
        if not self.options.vary:
            raise InputError("sweep needs something to vary. Add, say, --vary deck=24,36,52")
        super().check()

    @cached_property
    def requests(self) -> list[Request]:
        requests = []
        for number, cell in enumerate(self.cells):
            assert cell.strategy is not None
            with errors_with(cell.setting):
                job = self.versus(cell.rules, self.options.seed, (cell.strategy, self._opponent), [(0, 1)])
            requests.append(Request(f"cell {number}", job, job.deals_for(self.options.games)))
        return requests

    def _scores_in(self, ledgers: Ledgers) -> CellScores:
        played = {}
        for number, request in enumerate(self.requests):
            if request.label in ledgers:  # an unfinished sweep may not have begun it
                played[number] = Totals(request.job, ledgers[request.label].blocks)
        settings = [cell.setting for cell in self.cells]
        return CellScores(self.options.vary, settings, played)

    def _claim_to_win_in(self, job: Job) -> Claim:
        """The claim that the strategy, with the values and the rules of a cell's job, beats the opponent."""
        side = job.entrants[0]
        if self.varied_strategy.members:
            side = self.varied_strategy.led_by(side)
        line_up: tuple[str, ...] = ()
        if not job.scores_both_ways:
            other_sides = 1 if job.rules.two_sided else job.rules.players - 1
            line_up = (side.name, *[self._opponent.name] * other_sides)
        return Claim(side.name, self._opponent.name, line_up=line_up, rules=self.changes_in(job.rules))

    def _but_in_points(self, scores: CellScores) -> Finding:
        """A sentence on the best cell, if its score and its penalty points favour different strategies."""
        totals = scores.played[scores.best]
        lead = scores.picked_score(scores.best).scaled(factor=1, shift=-EVEN.mean)
        margin = totals.penalty_lead(alpha=scores.picked_alpha)
        return but_in_points("in its best setting it", self._claim_to_win_in(totals.job), lead, margin)

    @property
    def intervals(self) -> str:
        return f"{super().intervals}, for all settings at once"

    def _on_the_axes(self) -> str:
        rules = [name for name in self.options.vary if self.varied_by(name).is_rule]
        parameters = [name for name in self.options.vary if name not in rules]
        sentences = []
        if rules:
            sentences.append(f"The rules vary in {joined(rules)}.")
        if parameters:
            sentences.append(f"The play of {label(self.varied_strategy.strategy)} varies in {joined(parameters)}.")
        return " ".join(sentences)

    def _finding(self, scores: CellScores, report: SweepReport) -> Finding:
        claims = []
        for cell, lead in scores.leads.items():
            claims += self._claim_to_win_in(scores.played[cell].job).if_it_is(lead)
        finding = Finding(f"{report.who_wins()}. {report.range_in_words()}", claims)
        finding = finding.followed_by(self._but_in_points(scores))
        if not self.starts_level:
            finding = finding.followed_by(Finding(ON_AN_UNEVEN_START))
        if dead_axes := scores.dead_axes():
            finding = finding.followed_by(Finding(f"Varying {joined(dead_axes)} changed no score."))
        return finding

    def result(self, ledgers: Ledgers) -> SweepResult:
        scores = self._scores_in(ledgers)
        strategy = label(self.varied_strategy.name)
        opponent = label(self._opponent.name)
        report = SweepReport(scores, self.varied_strategy.name, self._opponent.name, self.scored)

        table = report.table()
        parts: list[Part] = [table, report.chart(table, self._on_the_axes()), Method(ON_MARGINS)]
        if not all(rules.two_sided for rules in self.all_rules):
            seats = f"With more than two sides, a score is that of one {strategy} among copies of {opponent}."
            parts.append(Note(seats))

        axis_names = " and ".join(self.options.vary)
        title = f"{strategy} v {opponent}, by {axis_names}"
        fewest = min(totals.games for totals in scores.played.values())
        or_more = " or more" if any(totals.games > fewest for totals in scores.played.values()) else ""
        size = f"{self.count(fewest)}{or_more} a setting"
        page = self.page(title, self._finding(scores, report), size, parts, [report.brief()])
        data = self.data(unit=self.options.unit, cells=scores.entries(), dead=scores.dead_axes())
        return SweepResult(data, [page], _headline=None, cells=table.frame)
