"""What `sweep` and `tournament --vary` share: the grid of values that --vary spans.

An axis is the list of values of one --vary. A cell is one combination of the axes' values, and a report calls it a
setting.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from durak_sim.common.errors import InputError, unknown
from durak_sim.common.values import key, typed
from durak_sim.common.wording import joined
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.parameters import Parameter
from durak_sim.rules import Rules, make_rules
from durak_sim.studies.axes import axis_values, too_many_cells
from durak_sim.studies.idle_rules import why_it_changes_no_score
from durak_sim.studies.options import MAX_CELLS, SweepOptions, TournamentOptions
from durak_sim.studies.study import Study

RULE_PREFIX = "rules."  # marks a rule option where the strategy has a parameter of the same name

Setting = dict[str, Any]  # a cell's value on each axis
WithAxes = TypeVar("WithAxes", bound=SweepOptions | TournamentOptions)


class Varied(NamedTuple):
    """What an axis varies: a rule option, or else a parameter of a strategy."""

    name: str  # as it is declared
    is_rule: bool


class Cell(NamedTuple):
    setting: Setting  # with the values parsed, and not as they were typed
    rules: Rules
    strategy: Entrant | None  # the one whose parameters may be varied, with the cell's values


def setting_as_text(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={typed(value)}" for name, value in setting.items())


@contextmanager
def errors_with(setting: Mapping[str, Any]) -> Iterator[None]:
    """Starts the message of a refusal with the setting that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"with {setting_as_text(setting)}: {error}") from None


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


class VaryingStudy(Study[WithAxes]):
    """A study that is played once for each of its `cells`."""

    most_cells: ClassVar[int] = MAX_CELLS

    @classmethod
    def rules_from(cls, options: WithAxes, folder: Path) -> Rules:
        try:
            return super().rules_from(options, folder)
        except InputError:
            # Some rules can be played only with the varied options, such as eight players and a larger deck.
            return make_rules(options.rules, options.set | _first_values_of_rules(options.vary), folder)

    @property
    def varied_strategy(self) -> Entrant | None:
        """The entrant whose parameters may be varied, if the study has one."""
        return None

    @property
    def _parameters(self) -> Mapping[str, Parameter]:
        return self.varied_strategy.parameters if self.varied_strategy else {}

    def varied_by(self, typed_name: str) -> Varied:
        """What an axis of this name varies. A parameter takes precedence over a rule option of the same name."""
        parameters = {key(declared): declared for declared in self._parameters}
        if key(typed_name) in parameters:
            return Varied(parameters[key(typed_name)], is_rule=False)
        option = _option_named(typed_name)
        if option not in Rules.model_fields:
            thing = "rule option"
            if self.varied_strategy:
                thing += f" or parameter of {self.varied_strategy.strategy}"
            raise unknown(thing, typed_name, [*parameters.values(), *Rules.model_fields])
        return Varied(option, is_rule=True)

    def _kind_of(self, varied: Varied) -> type:
        if varied.is_rule:
            return _kind_of_rule(varied.name)
        return self._parameters[varied.name].kind

    def _shown_name(self, varied: Varied) -> str:
        if varied.is_rule and varied.name in self._parameters:
            return RULE_PREFIX + varied.name
        return varied.name

    @cached_property
    def cells(self) -> list[Cell]:
        """A cell for each combination of the axes' values."""
        all_varied = [self.varied_by(typed_name) for typed_name in self.options.vary]
        axes = []
        for varied, given in zip(all_varied, self.options.vary.values(), strict=True):
            axes.append(axis_values(varied.name, given, self._kind_of(varied)))
        count = math.prod(len(values) for values in axes)
        if count > self.most_cells:
            raise too_many_cells(count, self.most_cells)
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
        as_typed = dict(zip(self.options.vary, combination, strict=True))
        with errors_with(as_typed):
            rules = make_rules(base_rules, rule_values)
            strategy = self.varied_strategy.using(parameter_values) if self.varied_strategy else None

        parsed_parameters = strategy.values if strategy else {}
        setting = {}
        for varied in all_varied:
            parsed = getattr(rules, varied.name) if varied.is_rule else parsed_parameters[varied.name]
            setting[self._shown_name(varied)] = parsed
        return Cell(setting, rules, strategy)

    def check(self) -> None:
        """Refuses a repeated value. Also stores the parsed values, so that 1M and 1000000 give the same study."""
        vary = {}
        for axis in self.cells[0].setting:
            distinct_values = dict.fromkeys(cell.setting[axis] for cell in self.cells)
            vary[axis] = list(distinct_values)
        distinct_cells = math.prod(len(values) for values in vary.values())
        if distinct_cells != len(self.cells):
            raise InputError("vary: a value is listed twice. Keep one of them.")
        options: Any = self.options  # mypy cannot follow `replace` for a choice of two classes
        self.options = replace(options, vary=vary)
        super().check()

    def refuse_idle_options(self) -> None:
        for typed_name, values in self.options.vary.items():
            varied = self.varied_by(typed_name)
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
        all_varied = [self.varied_by(typed_name) for typed_name in self.options.vary]
        if Varied(option, is_rule=True) in all_varied:
            return "is varied"
        return super().why_rule_has_no_effect(option)

    def changes_in(self, rules: Rules) -> dict[str, Any]:
        """The options in which a cell's rules differ from the study's."""
        return {option: value for option, value in rules if value != getattr(self.rules, option)}

    @property
    def rules_in_brief(self) -> str:
        """The rules that all settings share, and the names of the options that vary."""
        axes = [self.varied_by(name) for name, values in self.options.vary.items() if len(values) > 1]
        varied = [axis.name for axis in axes if axis.is_rule]
        preset = self.rules.nearest_preset()
        fixed = self.all_rules[0].departures(preset)
        changes = [f"{option}={typed(value).strip('[]')}" for option, value in fixed.items() if option not in varied]
        if varied:
            changes.append(f"{joined(varied)} varied")
        return f"{preset} with {', '.join(changes)}" if changes else preset
