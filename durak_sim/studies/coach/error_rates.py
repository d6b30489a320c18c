"""Error rates: what a choice costs on average, for the player and for the built-ins that are shown for scale."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from durak_sim.stats.estimates import Estimate, estimate, mean_of_gains, mean_of_losses
from durak_sim.studies.coach.games import CoachedGame
from durak_sim.studies.coach.mistakes import Mistake

LEAST_SHARE_MEASURED = 0.8  # of what the clear mistakes cost, below which the rate is called rough

Costs = Mapping[str, float]  # of each decision, by its key


class ForScale(NamedTuple):
    error_rate: Estimate
    lead: Estimate  # how much less it loses in a choice than the player


def _by_game(games: Sequence[CoachedGame], costs: Costs) -> list[list[float]]:
    return [[costs[key] for key in game.decisions] for game in games]


class ErrorRates:
    """A move that seemed better can turn out worse on other samples, and its cost is then negative.

    Such luck evens out over many samples. With few it can take the rate below what the clear mistakes alone cost. The
    rate is then raised to that, and the rates for scale with it. If it must be raised by much, it `is_rough`.
    """

    def __init__(self, games: Sequence[CoachedGame], costs: Costs, mistakes: Sequence[Mistake]) -> None:
        self._games = games
        self._costs = costs
        by_game = _by_game(games, costs)
        choices = max(sum(len(game) for game in by_game), 1)
        measured = math.fsum(cost for game in by_game for cost in game)
        of_mistakes = math.fsum(mistake.cost.mean for mistake in mistakes)
        self._raised_by = max(of_mistakes - measured, 0) / choices
        self.is_rough = measured < of_mistakes * LEAST_SHARE_MEASURED
        self.own = self._rate(by_game)

    def _rate(self, by_game: Sequence[Sequence[float]]) -> Estimate:
        measured = mean_of_losses(by_game)
        if not self._raised_by:
            return measured
        raised = mean_of_losses([[cost + self._raised_by for cost in game] for game in by_game])
        return estimate(raised.mean, min(measured.low, raised.low), raised.high)

    def for_scale(self, its_costs: Costs) -> ForScale:
        leads = {key: cost - its_costs[key] for key, cost in self._costs.items()}
        return ForScale(self._rate(_by_game(self._games, its_costs)), mean_of_gains(_by_game(self._games, leads)))
