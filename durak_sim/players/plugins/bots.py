"""Bots: players in plain Python, which may use any library."""

import inspect
from typing import Any

from durak_sim.native.user_code import NotCompilable
from durak_sim.players.plugins.strategy import Configured, note_definition
from durak_sim.views.observation import Batch
from durak_sim.views.turn import Turn


class _PlainPython(metaclass=NotCompilable):
    """What Bot and BatchBot have in common."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        note_definition(cls)

    @classmethod
    def using(cls, **values: object) -> Configured:
        """This bot with other parameter values, to enter in a study."""
        return Configured(cls, values)


class Bot(_PlainPython):
    """A player in plain Python. Subclass it and write `choose`, which gets a Turn and returns one of its moves.

    Each seat of each game gets a new instance; a match is one game. The constructor's keywords are its parameters.
    To repeat to the byte, take any chance from `turn.noise`.

    >>> class First(Bot):
    ...     def choose(self, turn):
    ...         return turn.moves[0]
    >>> result = run(First, "lowest", rules="duel", games=100, threads=1)
    """

    def choose(self, turn: Turn) -> str:
        """Returns one of `turn.moves`."""
        raise NotImplementedError("a Bot needs a method choose(self, turn)")


class BatchBot(_PlainPython):
    """A bot that answers for many games at once, such as a network. It keeps nothing between calls.

    Its `choose` gets the arrays `seat`, `observation`, `mask` and `noise` of an Env, and returns each row's action.

    >>> class First(BatchBot):
    ...     def choose(self, batch):
    ...         return batch.mask.argmax(axis=1)
    >>> result = run(First, "lowest", rules="duel", games=100, threads=1)
    """

    def choose(self, batch: Batch) -> Any:
        """An action for each row of `batch`, which its `mask` allows."""
        raise NotImplementedError("a BatchBot needs a method choose(self, batch)")


def is_bot(value: object) -> bool:
    """Whether it is a class that can play, and not merely a base for some."""
    if not isinstance(value, type) or not issubclass(value, Bot | BatchBot):
        return False
    has_its_own_choose = value.choose not in (Bot.choose, BatchBot.choose)
    return has_its_own_choose and not inspect.isabstract(value)
