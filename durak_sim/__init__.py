"""Monte-Carlo strategy analysis for the card game Durak.

Write a player with `strategy` or `Bot`. Measure it with `run`, `match`, `compare`, `tournament` and `sweep`, and
improve it with `review`, `discover`, `ablate`, `tune` and `train`. Each one's `help` has an example, and
docs/tutorial.md shows more.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from durak_sim.common.errors import DurakError, InputError, StrategyError
from durak_sim.common.version import __version__
from durak_sim.game.notation import PASS, SHOW, TRANSFER

if TYPE_CHECKING:
    from durak_sim.api import (
        ablate,
        analyze,
        coach,
        compare,
        discover,
        experiment,
        match,
        review,
        run,
        sweep,
        tournament,
        train,
        tune,
        verify,
    )
    from durak_sim.environments.env import Env
    from durak_sim.environments.game import Game
    from durak_sim.game.state import Event, Phase
    from durak_sim.players.plugins.bots import BatchBot, Bot
    from durak_sim.players.plugins.parameters import Range
    from durak_sim.players.plugins.strategy import helper, strategy
    from durak_sim.players.teams import team
    from durak_sim.records.typed_position import make_view
    from durak_sim.storage.opening import load
    from durak_sim.views.turn import Turn
    from durak_sim.views.view import View

__all__ = [
    "PASS",
    "SHOW",
    "TRANSFER",
    "BatchBot",
    "Bot",
    "DurakError",
    "Env",
    "Event",
    "Game",
    "InputError",
    "Phase",
    "Range",
    "StrategyError",
    "Turn",
    "View",
    "__version__",
    "ablate",
    "analyze",
    "coach",
    "compare",
    "discover",
    "experiment",
    "helper",
    "load",
    "make_view",
    "match",
    "review",
    "run",
    "strategy",
    "sweep",
    "team",
    "tournament",
    "train",
    "tune",
    "verify",
]

# numba and pandas take a second to import, so these names are fetched when first used.
_HOMES = {
    "BatchBot": "players.plugins.bots",
    "Bot": "players.plugins.bots",
    "Turn": "views.turn",
    "Env": "environments.env",
    "Game": "environments.game",
    "Event": "game.state",
    "Phase": "game.state",
    "View": "views.view",
    "Range": "players.plugins.parameters",
    "helper": "players.plugins.strategy",
    "strategy": "players.plugins.strategy",
    "team": "players.teams",
    "make_view": "records.typed_position",
}


def __getattr__(name: str) -> Any:
    if name in ("gymnasium", "pettingzoo"):
        return import_module(f"durak_sim.{name}")
    if name not in __all__:
        raise AttributeError(f"module 'durak_sim' has no attribute {name!r}")
    return getattr(import_module(f"durak_sim.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
