"""`sweep`: one pairing over a grid of parameter values and rule options."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from durak_sim.common.errors import InputError, unknown
from durak_sim.common.values import key, typed
from durak_sim.common.wording import clipped, joined, label, plural
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, interval
from durak_sim.rules import Rules, make_rules
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats.estimates import Estimate, leaders
from durak_sim.stats.frames import MISSING, frame_of
from durak_sim.stats.totals import Totals
from durak_sim.studies.idle_rules import why_it_changes_no_score
from durak_sim.studies.options import MAX_CELLS, SweepOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study
from durak_sim.studies.sweep.axes import axis_values, too_many_cells

STYLES = {"score": PERCENT, "difference": PP}
RULE = "rules."  # marks a rule option where the strategy has a parameter of the same name


def _kind_of_rule(name: str) -> type:
    return type(Rules.model_fields[name.removeprefix(RULE)].default)


@dataclass(repr=False, eq=False)
class SweepResult(Result):
    cells: pd.DataFrame


def _setting(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={typed(value)}" for name, value in values.items())


def _differences(played: list[Totals | None], best: int) -> list[Estimate | None]:
    """The best cell is chosen by the results, so the intervals allow for every pair of cells."""
    top = played[best]
    alpha = 0.05 / max(math.comb(len(played), 2), 1)
    return [
        Estimate(0.0, 0.0, 0.0) if totals is top else totals.above(top, alpha) if totals and top else None
        for totals in played
    ]


class Sweep(Study[SweepOptions]):
    model = SweepOptions

    @classmethod
    def rules_from(cls, options: SweepOptions, folder: Path) -> Rules:
        try:
            return super().rules_from(options, folder)
        except InputError:
            # Rules that can be played only with the varied options, such as eight players and a larger deck.
            axes = {key(name).removeprefix(RULE): values for name, values in options.vary.items()}
            varied = [name for name in axes if name in Rules.model_fields]
            changes = {name: axis_values(name, axes[name], _kind_of_rule(name))[0] for name in varied}
            return make_rules(options.rules, options.set | changes, folder)

    def declared_name(self, name: str) -> str:
        """A parameter's name as declared, or a rule option's after RULE."""
        parameters = {key(declared): declared for declared in self.entrants[0].parameters}
        option = key(name).removeprefix(RULE)
        if key(name) in parameters:
            return parameters[key(name)]
        if option not in Rules.model_fields:
            thing = f"rule option or parameter of {self.entrants[0].strategy}"
            raise unknown(thing, name, [*parameters.values(), *Rules.model_fields])
        return RULE + option

    @cached_property
    def cells(self) -> list[tuple[dict[str, Any], Job]]:
        """Each cell's values as they were understood, and its job."""
        self.needs(2, 2, "taker lowest --vary until_stock=0..12")
        if not self.options.vary:
            raise InputError("sweep needs something to vary. Add, say, --vary deck=24,36,52")
        (a, b) = self.entrants
        cells = []
        base = {"preset": "classic"} | self.rules.departures()
        names = [self.declared_name(name) for name in self.options.vary]
        kinds = [a.parameters[name].kind if name in a.parameters else _kind_of_rule(name) for name in names]
        axes = [
            axis_values(name.removeprefix(RULE), values, kind)
            for name, values, kind in zip(names, self.options.vary.values(), kinds, strict=True)
        ]
        if (count := math.prod(map(len, axes))) > MAX_CELLS:
            raise too_many_cells(count)
        for combination in product(*axes):
            given = dict(zip(names, combination, strict=True))
            changes = {name.removeprefix(RULE): given[name] for name in names if name.startswith(RULE)}
            try:
                rules = make_rules(base, changes)
                entrant = a.using({name: given[name] for name in names if not name.startswith(RULE)})
            except InputError as error:
                where = _setting(dict(zip(self.options.vary, combination, strict=True)))
                raise InputError(f"in the cell {where}: {error}") from None
            values = {}
            for name in names:
                bare = name.removeprefix(RULE)
                shown = name if name != bare and bare in a.parameters else bare
                values[shown] = entrant.values[name] if name == bare else getattr(rules, bare)
            cells.append((values, self.versus(rules, self.options.seed, (entrant, b), [(0, 1)])))
        return cells

    def check(self) -> None:
        # The values are kept as understood, so that 1M and 1000000 are the same study.
        names = self.cells[0][0]
        vary = {name: list(dict.fromkeys(values[name] for values, _ in self.cells)) for name in names}
        if math.prod(map(len, vary.values())) != len(self.cells):
            raise InputError("vary: a value is listed twice. Keep one of them.")
        self.options = replace(self.options, vary=vary)

    def refuse_idle_options(self) -> None:
        for typed_name, values in self.options.vary.items():
            name = self.declared_name(typed_name)
            if not name.startswith(RULE) or len(values) == 1:  # one value is set, and not varied
                continue
            option = name.removeprefix(RULE)
            reasons = [why_it_changes_no_score(option, rules, self.matches) for rules in self.all_rules]
            if all(reasons):
                is_for_matches = not all(why_it_changes_no_score(option, rules, True) for rules in self.all_rules)
                way_out = (
                    "Add --unit match" if is_for_matches else "Change the rules with --set, or vary another option"
                )
                raise InputError(f"{option} {reasons[0]}, so varying it would change no score here. {way_out}.")

    def why_set_in_vain(self, option: str) -> str:
        is_varied = RULE + option in map(self.declared_name, self.options.vary)
        return "is varied" if is_varied else super().why_set_in_vain(option)

    def dead_axes(self, played: list[Totals | None]) -> list[str]:
        """The names whose values all gave the same scores on every block of deals, whatever the other values."""
        dead = []
        for name, values in self.options.vary.items():
            scores_by_others = defaultdict(set)
            for (cell, _), totals in zip(self.cells, played, strict=True):
                if totals is None:
                    return []
                others = tuple(value for other, value in cell.items() if other != name)
                scores_by_others[others].add(tuple(totals.by_block("strategy0.score")))
            if len(values) > 1 and all(len(scores) == 1 for scores in scores_by_others.values()):
                dead.append(name)
        return dead

    def on_points(self, cell: int, totals: Totals, score: Estimate, alpha: float) -> Finding:
        """A sentence on the best cell, if its penalty points tell otherwise than its score."""
        job = self.cells[cell][1]
        (first, second) = self.entrants
        name = first.led_by(job.entrants[0]).name if first.members else job.entrants[0].name
        changes = {option: value for option, value in job.rules if value != getattr(self.rules, option)}
        line_up = () if job.rules.two_sided else (name, *[second.name] * (job.rules.players - 1))
        claim = Claim(name, second.name, line_up=line_up, rules=changes)
        return but_in_points("in its best cell it", claim, score.scaled(1, -0.5), totals.margin(alpha=alpha))

    @cached_property
    def requests(self) -> list[Request]:
        games = self.options.games
        return [Request(f"cell {place}", job, job.deals_for(games)) for place, (_, job) in enumerate(self.cells)]

    def chart(self, title: str, scores: list[Estimate]) -> Chart:
        *outer, (name, values) = self.options.vary.items()
        if outer:
            rows = [", ".join(map(typed, row)) for row in product(*(axis for _, axis in outer))]
            grid = [scores[row :: len(values)] for row in range(len(values))]
            data = {"rows": rows, "columns": list(map(typed, values)), "scores": list(zip(*grid, strict=True))}
            return Chart(
                "cells", title, "heat", data | {"across": name, "down": ", ".join(axis_name for axis_name, _ in outer)}
            )
        if len(values) > 1 and all(type(value) in (int, float) for value in values):
            series = {self.entrants[0].name: tuple(zip(*sorted(zip(values, scores, strict=True)), strict=True))}
            return Chart("cells", title, "lines", {"series": series, "across": name, "up": "score"})
        names = [_setting({name: value}) for value in values]
        return Chart("cells", title, "dots", {"names": names, "values": scores, "axis": "score", "style": PERCENT})

    def result(self, ledgers: Ledgers) -> SweepResult:
        """A cell that an unfinished sweep has not begun has no score."""
        played = [Totals(job, ledgers[name].blocks) if name in ledgers else None for name, job, _ in self.requests]
        cells: list[dict[str, Any]] = [
            {"values": values, "score": totals and totals.scores().share(), "games": totals.games if totals else 0}
            for (values, _), totals in zip(self.cells, played, strict=True)
        ]
        scores = [totals.scores().share() if totals else MISSING for totals in played]
        a, b = (label(entrant.name) for entrant in self.entrants)
        means = {cell: scores[cell].mean for cell, totals in enumerate(played) if totals}
        lowest = leaders(means, min)
        highest = leaders(means)

        def where(level: list[int]) -> str:
            others = f" and {plural(len(level) - 1, 'other cell')}" if level[1:] else ""
            return f"at {clipped(_setting(self.cells[level[0]][0]))}{others}"

        # The results pick these two, so their intervals are such that those of all cells hold together.
        picked = {cell: totals.scores().share(0.05 / len(means)) for cell, totals in enumerate(played) if totals}
        ends = [f"{interval(picked[level[0]], PERCENT)} {where(level)}" for level in (lowest, highest)]
        reach = ends[0] if lowest == highest else f"from {ends[0]} to {ends[1]}"
        finding = Finding(f"Against {b}, {a} scores {reach} {self.scored}.")
        if top := played[highest[0]]:
            finding = finding.followed_by(self.on_points(highest[0], top, picked[highest[0]], 0.05 / len(means)))
        if dead := self.dead_axes(played):
            finding = finding.followed_by(Finding(f"Varying {joined(dead)} changed no score."))
        for cell, difference in zip(cells, _differences(played, highest[0]), strict=True):
            cell["difference"] = difference
        # A parameter may itself be called score.
        frame = frame_of(
            {(f"{name}_" if name.startswith(tuple(STYLES)) else name): value for name, value in values.items()}
            | {name: cell[name] or MISSING for name in STYLES}
            for (values, _), cell in zip(self.cells, cells, strict=True)
        )
        best = f"{interval(picked[highest[0]], PERCENT)}, {where(highest)}"
        parts: list[Table | Chart | str] = [
            Table("cells", f"The score of {a}", frame, STYLES, up_front=len(cells) <= 100),
            self.chart(f"The highest score of {a} against {b} {self.scored} is {best}", scores),
            "In the table a score's interval is for its cell alone. The headline's allow for picking among the cells.",
            "The difference is from the best cell on the same deals, in percentage "
            "points. Those intervals hold together, "
            "so a cell whose interval lies below 0 is really worse.",
        ]
        if not all(rules.two_sided for rules in self.all_rules):
            parts.append(f"With more than two sides, a score is that of one {a} among copies of {b}.")
        size = f"{self.count(self.options.games)} a cell, all on the same deals"
        title = f"{a} v {b}, by {' and '.join(self.options.vary)}"
        data = self.data(unit=self.options.unit, cells=cells, dead=dead)
        return SweepResult(data, self.page(title, finding, size, parts), None, frame)
