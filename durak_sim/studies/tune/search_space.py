"""A strategy's parameters as a point for CMA-ES to move."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.parameters import Parameter, Value
from durak_sim.stats.estimates import Floats

MOST_NUMBERS = 5_000  # that one search may tune
MOST_FOR_FULL_COVARIANCE = 100  # beyond, a full matrix learns too slowly to be worth its cost
KEPT_DIGITS = 4  # a float is rounded to about a ten-thousandth of its range, so that machines agree on it
SEED_LIMIT = 2**32  # the optimiser takes only seeds below this


class _Ends(NamedTuple):
    low: float
    high: float


SWITCH_ENDS = _Ends(-0.5, 1.5)  # the lower half rounds to False, and the upper to True


def _ends_of(parameter: Parameter) -> _Ends:
    """The interval in which a parameter is searched.

    For an integer it is half a unit wider at each end, so that an equal part of it rounds to each value.
    """
    if parameter.range is None:
        return SWITCH_ENDS
    low = parameter.range.low
    high = parameter.range.high
    if parameter.kind is int:
        return _Ends(ceil(low) - 0.5, floor(high) + 0.5)
    return _Ends(low, high)


def _nearest_whole(number: float, ends: _Ends) -> int:
    return min(max(round(number), ceil(ends.low)), floor(ends.high))


def _nearest_reals(numbers: Sequence[float], ends: _Ends) -> tuple[float, ...]:
    digits = KEPT_DIGITS - floor(log10(ends.high - ends.low))
    rounded = [round(number, digits) for number in numbers]
    within_ends = np.clip(rounded, ends.low, ends.high) + 0.0  # the sum turns -0.0 into 0.0
    return tuple(within_ends.tolist())


def _nearest_value(parameter: Parameter, numbers: Sequence[float]) -> Value:
    """The value of a parameter that is nearest to these numbers. Only a tuple has more than one."""
    ends = _ends_of(parameter)
    if parameter.kind is tuple:
        return _nearest_reals(numbers, ends)
    (number,) = numbers
    if parameter.kind in (int, bool):
        return parameter.kind(_nearest_whole(number, ends))
    return _nearest_reals(numbers, ends)[0]


def _nothing_to_tune(entrant: Entrant, what: str) -> InputError:
    if entrant.base:
        return InputError(
            f"{entrant.strategy} is a playbook, whose base declares no range for {what}, so there is nothing to tune. "
            "Test its lines with ablate, or find more with discover."
        )
    return InputError(
        f"{entrant.strategy} declares no range for {what}, so there is nothing to tune. "
        "Declare one, as in reach: Annotated[int, Range(0, 12)] = 3."
    )


def _parameters_to_tune(entrant: Entrant, only: Sequence[str]) -> list[Parameter]:
    """The parameters that `only` names, each once and in that order. If it is empty, all tunable parameters."""
    if not only:
        tunable = [parameter for parameter in entrant.parameters.values() if parameter.is_tunable]
        if not tunable:
            raise _nothing_to_tune(entrant, "any parameter")
        return tunable
    named = entrant.parameters_named(only)
    if fixed := [name for name, parameter in named.items() if not parameter.is_tunable]:
        raise _nothing_to_tune(entrant, ", ".join(fixed))
    return list(named.values())


class Space:
    """The search space. A point has a coordinate for each tuned number, running from 0 to 1 over its range."""

    def __init__(self, entrant: Entrant, only: Sequence[str]) -> None:
        self.parameters = _parameters_to_tune(entrant, only)
        self.size = sum(parameter.size for parameter in self.parameters)
        if self.size > MOST_NUMBERS:
            raise InputError(f"{self.size:,} numbers to tune are above the limit of {MOST_NUMBERS:,}. Use --only.")
        all_ends = []
        for parameter in self.parameters:
            all_ends += [_ends_of(parameter)] * parameter.size
        self._lows = np.array([ends.low for ends in all_ends], float)
        highs = np.array([ends.high for ends in all_ends], float)
        self._widths = highs - self._lows

    def point(self, values: Mapping[str, Value]) -> Floats:
        """The point that stands for these values."""
        by_parameter = [np.atleast_1d(values[parameter.name]) for parameter in self.parameters]
        return (np.concatenate(by_parameter) - self._lows) / self._widths

    def values(self, point: Floats) -> dict[str, Value]:
        """The values that a point stands for. A coordinate below 0 or above 1 is mirrored back in."""
        mirrored = 1 - np.abs(point % 2 - 1)
        numbers = (self._lows + mirrored * self._widths).tolist()
        values = {}
        start = 0
        for parameter in self.parameters:
            stop = start + parameter.size
            values[parameter.name] = _nearest_value(parameter, numbers[start:stop])
            start = stop
        return values

    def optimiser(self, start: Floats, step: float, population: int, seed: int) -> Any:
        """A CMA-ES that starts at this point."""
        import cmaes

        class SteadyCMA(cmaes.CMA):
            def _sample_solution(self) -> Floats:
                """Draws by the covariance's symmetric root, since its eigenvectors differ between builds of LAPACK."""
                axes, lengths = self._eigen_decomposition()
                noise = self._rng.randn(len(lengths))
                along_axes = lengths * (axes.T @ noise)
                return self._mean + (self._sigma * axes) @ along_axes

        kind = SteadyCMA if self.size <= MOST_FOR_FULL_COVARIANCE else cmaes.SepCMA
        return kind(mean=start.copy(), sigma=step, population_size=population, seed=seed % SEED_LIMIT)
