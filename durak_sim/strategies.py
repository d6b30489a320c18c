"""The built-in strategies, for other strategies to call: `from durak_sim.strategies import champion`."""

from durak_sim.players.plugins.builtins import BUILTIN_NAMES
from durak_sim.players.plugins.loading import builtin
from durak_sim.players.plugins.strategy import Strategy


def __getattr__(name: str) -> Strategy:
    if name not in BUILTIN_NAMES:
        raise AttributeError(f"there is no built-in strategy {name!r}")
    return builtin(name)


def __dir__() -> list[str]:
    return list(BUILTIN_NAMES)
