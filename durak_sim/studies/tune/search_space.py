"""A strategy's parameters as a point for CMA-ES to move."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from typing import Any

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.parameters import Parameter, Value
from durak_sim.stats.estimates import Floats

MOST_NUMBERS = 5_000
MOST_FOR_FULL_COVARIANCE = 100  # beyond, a full matrix learns too slowly to be worth its cost


def _ends(parameter: Parameter) -> tuple[float, float]:
    """Each whole number gets a stretch of the same length."""
    if parameter.range is None:
        return -0.5, 1.5
    low = parameter.range.low
    high = parameter.range.high
    return (ceil(low) - 0.5, floor(high) + 0.5) if parameter.kind is int else (low, high)


class Space:
    """Each number runs from 0 to 1 over its range. Points outside are mirrored back in."""

    def __init__(self, entrant: Entrant, only: Sequence[str]) -> None:
        named = {parameter.name: parameter for parameter in map(entrant.parameter, only)}.values()
        self.parameters = list(named) or [one for one in entrant.parameters.values() if one.is_tunable]
        if not self.parameters or not all(one.is_tunable for one in self.parameters):
            what = ", ".join(parameter.name for parameter in named if not parameter.is_tunable) or "any parameter"
            raise InputError(
                f"{entrant.strategy} declares no range for {what}, so there is nothing to tune. "
                "Declare one, as in reach: Annotated[int, Range(0, 12)] = 3."
            )
        self.size = sum(parameter.size for parameter in self.parameters)
        if self.size > MOST_NUMBERS:
            raise InputError(f"{self.size:,} numbers to tune are above the limit of {MOST_NUMBERS:,}. Use --only.")
        self.low, self.high = np.array(
            [_ends(parameter) for parameter in self.parameters for _ in range(parameter.size)], float
        ).T

    def point(self, values: Mapping[str, Value]) -> Floats:
        numbers = np.concatenate([np.atleast_1d(values[parameter.name]) for parameter in self.parameters])
        return (numbers - self.low) / (self.high - self.low)

    def values(self, point: Floats) -> dict[str, Value]:
        """Floats are rounded to about a ten-thousandth of their range, which hides machines' last bits."""
        numbers = iter((self.low + (1 - np.abs(point % 2 - 1)) * (self.high - self.low)).tolist())
        values: dict[str, Value] = {}
        for parameter in self.parameters:
            low, high = _ends(parameter)
            if parameter.kind in (int, bool):
                values[parameter.name] = parameter.kind(min(max(round(next(numbers)), ceil(low)), floor(high)))
            else:
                digits = 4 - floor(log10(high - low))
                reals = [float(min(max(round(next(numbers), digits), low), high)) + 0.0 for _ in range(parameter.size)]
                values[parameter.name] = tuple(reals) if parameter.kind is tuple else reals[0]
        return values

    def optimiser(self, start: Floats, step: float, population: int, seed: int) -> Any:
        import cmaes

        class Steady(cmaes.CMA):
            def _sample_solution(self) -> Floats:
                # By the symmetric root of the covariance. Its eigenvectors alone differ between builds of LAPACK.
                axes, lengths = self._eigen_decomposition()
                return self._mean + self._sigma * axes @ (lengths * (axes.T @ self._rng.randn(len(lengths))))

        kind = Steady if self.size <= MOST_FOR_FULL_COVARIANCE else cmaes.SepCMA
        return kind(mean=start.copy(), sigma=step, population_size=population, seed=seed % 2**32)
