"""`sweep`: one pairing over a grid of parameter values and rule options."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator

from durak_sim.errors import InputError, quoted, unknown
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, interval, label, number
from durak_sim.rules import Rules, make_rules
from durak_sim.runner.jobs import Job
from durak_sim.runner.ledger import Books
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.result import Result
from durak_sim.studies.study import Options, Request, Study, Unit, listed
from durak_sim.values import Count, assignment, key, real, split_outside_brackets, typed

MAX_CELLS = 2_500
RULE = "rules."  # marks a rule option where the strategy has a parameter of the same name


def _too_many(count: int) -> InputError:
    return InputError(f"a grid of {quoted(count)} cells is above the limit of {MAX_CELLS:,}. Take fewer values.")


def _span(text: str) -> list[Any]:
    """LOW..HIGH in steps of 1, or LOW..HIGH:STEP."""
    start, _, rest = text.partition("..")
    end, _, stride = rest.replace("..", ":").partition(":")
    try:
        low, high, step = (Decimal(str(real(part))) for part in (start, end, stride or 1))
    except InputError:
        raise InputError(f"{quoted(text)} is not a range. Write 0..12, or 0..1:0.25 with a step.") from None
    if high < low or step <= 0:
        raise InputError(f"the range {text} is empty. Put the lower end first, and keep the step above 0.")
    if not stride and (high - low) != (high - low).to_integral_value():
        raise InputError(f"the range {text} needs a step, as in {text}:{(high - low) / 10:g}.")
    if (count := int((high - low) / step) + 1) > MAX_CELLS:
        raise _too_many(count)
    values = (low + step * steps for steps in range(count))
    return [int(value) if value == value.to_integral_value() else float(value) for value in values]


def _axes(given: object) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for name, values in given.items() if isinstance(given, dict) else map(assignment, listed(given)):
        if key(name) in map(key, axes):
            raise InputError(f"{name} is varied twice. Give all its values at once")
        if isinstance(values, str):
            parts = split_outside_brackets(values)
            values = [value for part in parts for value in (_span(part) if ".." in part else [part])]
        elif hasattr(values, "__len__") and len(values) > MAX_CELLS:
            raise _too_many(len(values))
        axes[name] = list(values) if hasattr(values, "__iter__") else [values]
        if not axes[name]:
            raise InputError(f"{name} has no values. Write, say, {name}=1,2,3 or {name}=0..12")
    if (count := math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise _too_many(count)
    return axes


class SweepOptions(Options):
    vary: Annotated[dict[str, list[Any]], BeforeValidator(_axes)] = {}  # noqa: RUF012
    games: Count = 100_000
    unit: Unit = "round"


@dataclass(repr=False, eq=False)
class SweepResult(Result):
    cells: pd.DataFrame


def _setting(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={typed(value)}" for name, value in values.items())


class Sweep(Study[SweepOptions]):
    kind, model = "sweep", SweepOptions

    @classmethod
    def rules_from(cls, options: SweepOptions, folder: Path) -> Rules:
        try:
            return super().rules_from(options, folder)
        except InputError:
            # Rules that can be played only with the varied options, such as eight players and a larger deck.
            firsts = {key(name).removeprefix(RULE): values[0] for name, values in options.vary.items()}
            changes = {name: value for name, value in firsts.items() if name in Rules.model_fields}
            return make_rules(options.rules, options.set | changes, folder)

    def own_name(self, name: str) -> str:
        """A parameter's name as declared, or a rule option's after RULE."""
        parameters = {key(own): own for own in self.entrants[0].parameters}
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
        (a, b), cells, base = self.entrants, [], {"preset": "classic"} | self.rules.departures()
        names = [self.own_name(name) for name in self.options.vary]
        for combination in product(*self.options.vary.values()):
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
            cells.append((values, Job.versus(rules, self.options.seed, (entrant, b), [(0, 1)], matches=self.matches)))
        return cells

    def check(self) -> None:
        # The values are kept as understood, so that 1M and 1000000 are the same study.
        names = self.cells[0][0]
        vary = {name: list(dict.fromkeys(values[name] for values, _ in self.cells)) for name in names}
        if math.prod(map(len, vary.values())) != len(self.cells):
            raise InputError("vary: a value is listed twice. Keep one of them.")
        self.options = self.options.model_copy(update={"vary": vary})

    @cached_property
    def requests(self) -> list[Request]:
        games = self.options.games
        return [Request(f"cell {place}", job, job.deals_for(games)) for place, (_, job) in enumerate(self.cells)]

    def chart(self, title: str, scores: list[Estimate]) -> Chart:
        *outer, (name, values) = self.options.vary.items()
        if outer:
            rows = [", ".join(map(typed, row)) for row in product(*(own for _, own in outer))]
            grid = [[score.mean for score in scores[row :: len(values)]] for row in range(len(values))]
            data = {"rows": rows, "columns": list(map(typed, values)), "scores": list(zip(*grid, strict=True))}
            return Chart("cells", title, "heat", data | {"across": name, "down": ", ".join(own for own, _ in outer)})
        if len(values) > 1 and all(type(value) in (int, float) for value in values):
            series = {self.entrants[0].name: tuple(zip(*sorted(zip(values, scores, strict=True)), strict=True))}
            return Chart("cells", title, "lines", {"series": series, "across": name, "up": "score"})
        names = [_setting({name: value}) for value in values]
        return Chart("cells", title, "dots", {"names": names, "values": scores, "axis": "score", "style": PERCENT})

    def result(self, books: Books) -> SweepResult:
        played = self.totals(books)
        cells = [
            {"values": values, "score": totals.scores().share(), "games": totals.games}
            for (values, _), totals in zip(self.cells, played, strict=True)
        ]
        scores = [totals.scores().share() for totals in played]
        a, b = (label(entrant.name) for entrant in self.entrants)
        low, high = (pick(range(len(scores)), key=lambda cell: scores[cell].mean) for pick in (min, max))
        ends = [f"{interval(scores[cell], PERCENT)} at {label(_setting(self.cells[cell][0]))}" for cell in (low, high)]
        finding = f"Against {b}, {a} scores " + (ends[0] if low == high else f"from {ends[0]} to {ends[1]}") + "."
        # A parameter may itself be called score.
        frame = frame_of(
            {name + "_" * name.startswith("score"): value for name, value in values.items()} | {"score": score}
            for (values, _), score in zip(self.cells, scores, strict=True)
        )
        best = f"{number(scores[high].mean, PERCENT)}, at {label(_setting(self.cells[high][0]))}"
        parts: list[Table | Chart | str] = [
            Table("cells", f"The score of {a}", frame, {"score": PERCENT}),
            self.chart(f"The highest score of {a} against {b} is {best}", scores),
            "Each interval is for its cell alone; the best of many cells looks a little better than it is.",
        ]
        size = f"{self.count(self.options.games)} a cell, all on the same deals"
        title = f"{a} v {b}, by {' and '.join(self.options.vary)}"
        return SweepResult(
            self.data(unit=self.options.unit, cells=cells), self.page(title, finding, size, parts), None, frame
        )
