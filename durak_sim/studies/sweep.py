"""`sweep`: one pairing over a grid of parameter values and rule options."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator

from durak_sim.errors import InputError, quoted, unknown
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, interval, number
from durak_sim.rules import FIRSTS, NEXT_LEADS, Rules, make_rules
from durak_sim.runner.jobs import Job
from durak_sim.runner.ledger import Books
from durak_sim.stats.estimates import Estimate, leaders
from durak_sim.stats.frames import MISSING, frame_of
from durak_sim.stats.totals import Totals
from durak_sim.studies.result import Result
from durak_sim.studies.study import Options, Request, Study, Unit, listed
from durak_sim.values import Count, assignment, key, real, refuse_split_numbers, split_outside_brackets, typed, whole
from durak_sim.wording import clipped, label, plural

MAX_CELLS = 2_500
WORDS = {*FIRSTS, *NEXT_LEADS}  # the values that may be typed with a space
RULE = "rules."  # marks a rule option where the strategy has a parameter of the same name


def _too_many(count: int) -> InputError:
    return InputError(f"a grid of {quoted(count)} cells is above the limit of {MAX_CELLS:,}. Take fewer values.")


def _span(text: str, read: Callable[[object], float]) -> list[Any]:
    """LOW..HIGH in steps of 1, or LOW..HIGH:STEP."""
    start, _, rest = text.partition("..")
    end, _, stride = rest.replace("..", ":").partition(":")
    try:
        low, high, step = (Decimal(str(read(part))) for part in (start, end, stride or 1))
    except InputError as error:
        raise InputError(
            f"{quoted(text)} is not a range such as 0..12, or 0..1:0.25 with a step: each number {error}."
        ) from None
    if high < low or step <= 0:
        raise InputError(f"the range {text} is empty. Put the lower end first, and keep the step above 0.")
    if not stride and (high - low) != (high - low).to_integral_value():
        raise InputError(f"the range {text} needs a step, as in {text}:{(high - low) / 10:g}.")
    if (count := int((high - low) / step) + 1) > MAX_CELLS:
        raise _too_many(count)
    values = (low + step * steps for steps in range(count))
    return [int(value) if value == value.to_integral_value() else float(value) for value in values]


def _flat(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads the key rules.deck as a table within the table."""
    for name, values in table.items():
        if isinstance(values, Mapping):
            yield from ((f"{name}.{inner}", own) for inner, own in values.items())
        else:
            yield name, values


def _axes(given: object) -> dict[str, list[Any] | str]:
    axes: dict[str, list[Any] | str] = {}
    for name, values in _flat(given) if isinstance(given, Mapping) else map(assignment, listed(given)):
        if key(name) in map(key, axes):
            raise InputError(f"{name} is varied twice. Give all its values at once")
        if not isinstance(values, str):
            if hasattr(values, "__len__") and len(values) > MAX_CELLS:
                raise _too_many(len(values))
            values = list(islice(values, MAX_CELLS + 1)) if hasattr(values, "__iter__") else [values]
        axes[name] = values
    return axes


def _by_spaces(part: str, among_commas: bool) -> list[str]:
    """Spaces separate values too, but not within 5 000, 1 M, 0 .. 12 or lowest trump."""
    part = re.sub(r" *(\.\.|:) *", r"\1", re.sub(r"(?i)(?<=\d) (?=[kmbg]\b)", "", part))
    if re.fullmatch(r"[1-9]\d{0,2}( \d{3})+", part):
        if " 0" in part or (among_commas and part.index(" ") < 3):
            return [part]
        if among_commas:
            raise InputError(f"{part} could be one number or several. Write {part.replace(' ', '')}, or use commas")
    if "-".join(part.lower().split()) in WORDS:
        return [part]
    return re.split(r"[ \t]+(?!0\d\d\b)", part)


def _values(name: str, given: list[Any] | str, kind: type) -> list[Any]:
    """One axis. Where each value is itself a list, spaces lie within the values."""
    of_lists, read = kind is tuple, real if kind is float else whole
    try:
        if isinstance(given, str):
            refuse_split_numbers(given)
            parts = split_outside_brackets(given if of_lists else given.strip().strip("[]").replace(";", ","))
            if not of_lists:
                parts = [own for part in parts for own in _by_spaces(part, len(parts) > 1)]
            given = [value for part in parts for value in (_span(part, read) if ".." in part else [part])]
        if not given:
            raise InputError(f"{name} has no values. Write, say, {name}=1,2,3 or {name}=0..12")
    except InputError as error:
        raise InputError(f"vary: {str(error).rstrip('.')}.") from None
    return given


def _kind_of_rule(name: str) -> type:
    return type(Rules.model_fields[name.removeprefix(RULE)].default)


class SweepOptions(Options):
    vary: Annotated[dict[str, Any], BeforeValidator(_axes)] = {}  # noqa: RUF012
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
            axes = {key(name).removeprefix(RULE): values for name, values in options.vary.items()}
            varied = [name for name in axes if name in Rules.model_fields]
            changes = {name: _values(name, axes[name], _kind_of_rule(name))[0] for name in varied}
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
        kinds = [a.parameters[name].kind if name in a.parameters else _kind_of_rule(name) for name in names]
        axes = [
            _values(name.removeprefix(RULE), values, kind)
            for name, values, kind in zip(names, self.options.vary.values(), kinds, strict=True)
        ]
        if (count := math.prod(map(len, axes))) > MAX_CELLS:
            raise _too_many(count)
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
        """A cell that an unfinished sweep has not begun has no score."""
        played = [Totals(job, books[name].blocks) if name in books else None for name, job, _ in self.requests]
        cells = [
            {"values": values, "score": totals and totals.scores().share(), "games": totals.games if totals else 0}
            for (values, _), totals in zip(self.cells, played, strict=True)
        ]
        scores = [totals.scores().share() if totals else MISSING for totals in played]
        a, b = (label(entrant.name) for entrant in self.entrants)
        means = {cell: scores[cell].mean for cell, totals in enumerate(played) if totals}
        lowest, highest = leaders(means, min), leaders(means)

        def where(level: list[int]) -> str:
            others = f" and {plural(len(level) - 1, 'other cell')}" if level[1:] else ""
            return f"at {clipped(_setting(self.cells[level[0]][0]))}{others}"

        ends = [f"{interval(scores[level[0]], PERCENT)} {where(level)}" for level in (lowest, highest)]
        finding = f"Against {b}, {a} scores " + (ends[0] if lowest == highest else f"from {ends[0]} to {ends[1]}") + "."
        # A parameter may itself be called score.
        frame = frame_of(
            {name + "_" * name.startswith("score"): value for name, value in values.items()} | {"score": score}
            for (values, _), score in zip(self.cells, scores, strict=True)
        )
        best = f"{number(scores[highest[0]].mean, PERCENT)}, {where(highest)}"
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
