"""The parts of a player, which are its lines, switches and numbers, and the player with each part changed."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor
from typing import Any, NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.playbooks.reading import read_line
from durak_sim.players.entrant import Entrant
from durak_sim.players.playbook import playbook_player
from durak_sim.players.playbook_code import WITHOUT_LINE
from durak_sim.players.plugins.parameters import Parameter
from durak_sim.stats.estimates import tidy

MOST_PARTS = 2_000  # the most switches and numbers that one study may try


class Part(NamedTuple):
    name: str  # a line is named by its text
    value: Any  # None for a line
    # The changed player, by each other value that is tried. A line has only the key None, for the player without it.
    changed: dict[Any, Entrant]

    @property
    def is_line(self) -> bool:
        return self.value is None

    @property
    def without_line(self) -> Entrant:
        """The playbook without this part, which is a line."""
        return self.changed[None]


def lines_of(player: Entrant) -> list[Part]:
    """A part for each line of a playbook."""
    if player.values[WITHOUT_LINE]:
        raise InputError(f"{player.name} lacks a line already. Take that line out of the file instead.")
    parts = []
    for number, text in enumerate(player.lines, 1):
        without_line = player.using({WITHOUT_LINE: number})
        parts.append(Part(name=text, value=None, changed={None: without_line}))
    return parts


def base_of(player: Entrant) -> Entrant:
    """What a playbook builds on, with the values that the playbook hands on to it."""
    base = player.loaded.base if player.loaded else player.base
    assert base is not None
    handed_on = {name: player.values[name] for name in base.parameters if name != WITHOUT_LINE}
    has_them_already = handed_on.items() <= base.values.items()
    return base if has_them_already else base.using(handed_on)


def with_only(player: Entrant, number: int) -> Entrant:
    """The playbook with only its line `number`, counted from 1. It has no file, so no command can name it."""
    text = player.lines[number - 1]
    alone = replace(player, name=f"line {number} of {player.name}", lines=(text,), local_spec="")
    if not player.loaded:
        return alone
    loaded = playbook_player(player.source.main, text, [read_line(text)], player.loaded.base)
    return replace(alone, loaded=loaded, source=loaded.source)


def _values_to_try(parameter: Parameter, value: Any, share: float) -> list[Any]:
    """A switch's other value, or a number moved down and up by this share of its range, but not beyond the range."""
    if parameter.kind is bool or parameter.range is None:
        return [not value]
    low = parameter.range.low
    high = parameter.range.high
    step = share * (high - low)
    if parameter.kind is int:
        whole_step = max(round(step), 1)
        down = max(value - whole_step, ceil(low))
        up = min(value + whole_step, floor(high))
    else:
        down = _within(tidy(value - step), low, high)
        up = _within(tidy(value + step), low, high)
    return [other for other in (down, up) if other != value]


def _within(number: float, low: float, high: float) -> float:
    return float(min(max(number, low), high))


def _parts_of_parameter(player: Entrant, parameter: Parameter, share: float) -> list[Part]:
    """One part for a switch or a number, and one for each item of a tuple."""
    name = parameter.name
    value = player.values[name]
    if not isinstance(value, tuple):
        changed = {other: player.using({name: other}) for other in _values_to_try(parameter, value, share)}
        return [Part(name, value, changed)]
    parts = []
    for place, item in enumerate(value):
        changed = {}
        for other in _values_to_try(parameter, item, share):
            items = list(value)
            items[place] = other
            changed[other] = player.using({name: tuple(items)})
        parts.append(Part(f"{name}[{place}]", item, changed))
    return parts


def _parameters_to_try(player: Entrant, only: Sequence[str]) -> list[Parameter]:
    """The parameters that `only` names, in the player's order, or every tunable parameter if `only` is empty."""
    tunable = [parameter for parameter in player.parameters.values() if parameter.is_tunable]
    if not only:
        return tunable
    named = player.parameters_named(only)
    if fixed := [name for name, parameter in named.items() if not parameter.is_tunable]:
        raise InputError(f"{player.strategy} declares no range for {', '.join(fixed)}, so no step can be taken.")
    return [parameter for parameter in tunable if parameter.name in named]


def parameters_of(player: Entrant, only: Sequence[str], share: float) -> list[Part]:
    """A part for each switch and number that has another value to try. A step is this share of a range."""
    parameters = _parameters_to_try(player, only)
    numbers = sum(parameter.size for parameter in parameters)
    if numbers > MOST_PARTS:
        raise InputError(f"{numbers:,} numbers are above the limit of {MOST_PARTS:,}. Use --only.")
    parts = []
    for parameter in parameters:
        parts += _parts_of_parameter(player, parameter, share)
    return [part for part in parts if part.changed]
