"""`sweep`: one pairing over a grid of parameter values and rule options."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from durak_sim.common.errors import InputError, unknown
from durak_sim.common.values import key, typed
from durak_sim.common.wording import joined, label
from durak_sim.players.entrant import Entrant
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Method, Note, Part
from durak_sim.rules import Rules, make_rules
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats.estimates import EVEN
from durak_sim.stats.totals import Totals
from durak_sim.studies.idle_rules import why_it_changes_no_score
from durak_sim.studies.options import MAX_CELLS, SweepOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study
from durak_sim.studies.sweep.axes import axis_values, too_many_cells
from durak_sim.studies.sweep.report import ON_MARGINS, SweepReport
from durak_sim.studies.sweep.scores import CellScores, Setting, setting_as_text

RULE_PREFIX = "rules."  # marks a rule option where the strategy has a parameter of the same name


@dataclass(repr=False, eq=False)
class SweepResult(Result):
    cells: pd.DataFrame


class Varied(NamedTuple):
    """What an axis varies: a rule option, or else a parameter of the first strategy."""

    name: str  # as it is declared
    is_rule: bool


class Cell(NamedTuple):
    setting: Setting  # with the values parsed, and not as they were typed
    job: Job


def _option_named(typed_name: str) -> str:
    """The name of the rule option that a typed name stands for, if it stands for one."""
    return key(typed_name).removeprefix(RULE_PREFIX)


def _kind_of_rule(option: str) -> type:
    return type(Rules.model_fields[option].default)


def _first_values_of_rules(vary: Mapping[str, Any]) -> dict[str, Any]:
    """The first value of each rule option that is varied."""
    axes = {_option_named(typed_name): given for typed_name, given in vary.items()}
    first_values = {}
    for option, given in axes.items():
        if option in Rules.model_fields:
            values = axis_values(option, given, _kind_of_rule(option))
            first_values[option] = values[0]
    return first_values


class Sweep(Study[SweepOptions]):
    model = SweepOptions

    @classmethod
    def rules_from(cls, options: SweepOptions, folder: Path) -> Rules:
        try:
            return super().rules_from(options, folder)
        except InputError:
            # Some rules can be played only with the varied options, such as eight players and a larger deck.
            return make_rules(options.rules, options.set | _first_values_of_rules(options.vary), folder)

    @property
    def _strategy(self) -> Entrant:
        """The entrant whose parameters may be varied, and whose score is measured."""
        return self.entrants[0]

    @property
    def _opponent(self) -> Entrant:
        return self.entrants[1]

    def _varied_by(self, typed_name: str) -> Varied:
        """What an axis of this name varies. A parameter takes precedence over a rule option of the same name."""
        parameters = {key(declared): declared for declared in self._strategy.parameters}
        if key(typed_name) in parameters:
            return Varied(parameters[key(typed_name)], is_rule=False)
        option = _option_named(typed_name)
        if option not in Rules.model_fields:
            thing = f"rule option or parameter of {self._strategy.strategy}"
            raise unknown(thing, typed_name, [*parameters.values(), *Rules.model_fields])
        return Varied(option, is_rule=True)

    def _kind_of(self, varied: Varied) -> type:
        if varied.is_rule:
            return _kind_of_rule(varied.name)
        return self._strategy.parameters[varied.name].kind

    def _shown_name(self, varied: Varied) -> str:
        if varied.is_rule and varied.name in self._strategy.parameters:
            return RULE_PREFIX + varied.name
        return varied.name

    @cached_property
    def cells(self) -> list[Cell]:
        """A cell for each combination of the axes' values."""
        self.check_entrant_count(2, 2, "taker lowest --vary until_stock=0..12")
        if not self.options.vary:
            raise InputError("sweep needs something to vary. Add, say, --vary deck=24,36,52")
        all_varied = [self._varied_by(typed_name) for typed_name in self.options.vary]
        axes = []
        for varied, given in zip(all_varied, self.options.vary.values(), strict=True):
            axes.append(axis_values(varied.name, given, self._kind_of(varied)))
        count = math.prod(len(values) for values in axes)
        if count > MAX_CELLS:
            raise too_many_cells(count)
        return [self._cell_at(all_varied, combination) for combination in product(*axes)]

    def _cell_at(self, all_varied: Sequence[Varied], combination: Sequence[Any]) -> Cell:
        """The cell that has one value, as it was typed, for each of `all_varied`."""
        rule_values = {}
        parameter_values = {}
        for varied, value in zip(all_varied, combination, strict=True):
            if varied.is_rule:
                rule_values[varied.name] = value
            else:
                parameter_values[varied.name] = value
        base_rules = {"preset": "classic"} | self.rules.departures()
        try:
            rules = make_rules(base_rules, rule_values)
            entrant = self._strategy.using(parameter_values)
        except InputError as error:
            as_typed = dict(zip(self.options.vary, combination, strict=True))
            raise InputError(f"in the cell {setting_as_text(as_typed)}: {error}") from None

        setting = {}
        for varied in all_varied:
            understood = getattr(rules, varied.name) if varied.is_rule else entrant.values[varied.name]
            setting[self._shown_name(varied)] = understood
        job = self.versus(rules, self.options.seed, (entrant, self._opponent), [(0, 1)])
        return Cell(setting, job)

    def check(self) -> None:
        """Refuses a repeated value. Also stores the parsed values, so that 1M and 1000000 give the same study."""
        vary = {}
        for axis in self.cells[0].setting:
            distinct_values = dict.fromkeys(cell.setting[axis] for cell in self.cells)
            vary[axis] = list(distinct_values)
        distinct_cells = math.prod(len(values) for values in vary.values())
        if distinct_cells != len(self.cells):
            raise InputError("vary: a value is listed twice. Keep one of them.")
        self.options = replace(self.options, vary=vary)

    def refuse_idle_options(self) -> None:
        for typed_name, values in self.options.vary.items():
            varied = self._varied_by(typed_name)
            if varied.is_rule and len(values) != 1:  # a single value is set, and not varied
                self._refuse_if_idle(varied.name)

    def _refuse_if_idle(self, option: str) -> None:
        reasons = [why_it_changes_no_score(option, rules, self.matches) for rules in self.all_rules]
        if not all(reasons):
            return
        is_idle_in_matches = all(why_it_changes_no_score(option, rules, matches=True) for rules in self.all_rules)
        way_out = "Change the rules with --set, or vary another option" if is_idle_in_matches else "Add --unit match"
        raise InputError(f"{option} {reasons[0]}, so varying it would change no score here. {way_out}.")

    def why_rule_has_no_effect(self, option: str) -> str:
        all_varied = [self._varied_by(typed_name) for typed_name in self.options.vary]
        if Varied(option, is_rule=True) in all_varied:
            return "is varied"
        return super().why_rule_has_no_effect(option)

    @cached_property
    def requests(self) -> list[Request]:
        requests = []
        for number, cell in enumerate(self.cells):
            deals = cell.job.deals_for(self.options.games)
            requests.append(Request(f"cell {number}", cell.job, deals))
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
        if self._strategy.members:
            side = self._strategy.led_by(side)
        line_up: tuple[str, ...] = ()
        if not job.rules.two_sided:
            opponents = [self._opponent.name] * (job.rules.players - 1)
            line_up = (side.name, *opponents)
        changed_rules = {option: value for option, value in job.rules if value != getattr(self.rules, option)}
        return Claim(side.name, self._opponent.name, line_up=line_up, rules=changed_rules)

    def _but_in_points(self, scores: CellScores) -> Finding:
        """A sentence on the best cell, if its score and its penalty points favour different strategies."""
        totals = scores.played[scores.best]
        lead = scores.picked_score(scores.best).scaled(factor=1, shift=-EVEN.mean)
        margin = totals.penalty_lead(alpha=scores.picked_alpha)
        return but_in_points("in its best setting it", self._claim_to_win_in(totals.job), lead, margin)

    @property
    def intervals(self) -> str:
        return f"{super().intervals}, for all settings at once"

    @property
    def rules_in_brief(self) -> str:
        """The rules that all settings share, and the names of the options that vary."""
        axes = [self._varied_by(name) for name, values in self.options.vary.items() if len(values) > 1]
        varied = [axis.name for axis in axes if axis.is_rule]
        preset = self.rules.nearest_preset()
        fixed = self.all_rules[0].departures(preset)
        changes = [f"{option}={typed(value).strip('[]')}" for option, value in fixed.items() if option not in varied]
        if varied:
            changes.append(f"{joined(varied)} varied")
        return f"{preset} with {', '.join(changes)}" if changes else preset

    def _on_the_axes(self) -> str:
        rules = [name for name in self.options.vary if self._varied_by(name).is_rule]
        parameters = [name for name in self.options.vary if name not in rules]
        sentences = []
        if rules:
            sentences.append(f"The rules vary in {joined(rules)}.")
        if parameters:
            sentences.append(f"The play of {label(self._strategy.strategy)} varies in {joined(parameters)}.")
        return " ".join(sentences)

    def _finding(self, scores: CellScores, report: SweepReport) -> Finding:
        claims = []
        for cell, lead in scores.leads.items():
            claims += self._claim_to_win_in(scores.played[cell].job).if_it_is(lead)
        finding = Finding(f"{report.who_wins()}. {report.range_in_words()}", claims)
        finding = finding.followed_by(self._but_in_points(scores))
        if dead_axes := scores.dead_axes():
            finding = finding.followed_by(Finding(f"Varying {joined(dead_axes)} changed no score."))
        return finding

    def result(self, ledgers: Ledgers) -> SweepResult:
        scores = self._scores_in(ledgers)
        strategy = label(self._strategy.name)
        opponent = label(self._opponent.name)
        report = SweepReport(scores, self._strategy.name, self._opponent.name, self.scored)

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
