"""Bots: players in plain Python, which may use any library."""

import inspect
import io
import pickle
import sys
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from durak_sim.errors import StrategyError
from durak_sim.native.structs import Words
from durak_sim.native.user_code import NotCompilable
from durak_sim.plugins.parameters import parameters_of
from durak_sim.plugins.strategy import Configured, summary_of
from durak_sim.views.observation import Masks, Observations
from durak_sim.views.turn import Turn


class _Player(metaclass=NotCompilable):
    @classmethod
    def using(cls, **values: object) -> Configured:
        """This bot with other parameter values, to enter in a study."""
        return Configured(cls, values)


class Bot(_Player):
    """A player in plain Python. Subclass it and write `choose`, which gets a Turn and returns one of its moves.

    Each seat of each game gets a new instance; a match is one game. The constructor's keywords are its parameters.
    To repeat to the byte, take any chance from `turn.noise`.

    >>> class First(Bot):
    ...     def choose(self, turn):
    ...         return turn.moves[0]
    >>> result = run(First, "lowest", rules="duel", games=100, threads=1)
    """

    def choose(self, turn: Turn) -> str:
        """One of `turn.moves`."""
        raise NotImplementedError("a Bot needs a method choose(self, turn)")


class Batch(NamedTuple):
    """Decisions from many games. Each array has a row for each, as in the states of `Env`."""

    seat: Words
    observation: Observations
    mask: Masks
    noise: Words


class BatchBot(_Player):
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
    bases = (Bot.choose, BatchBot.choose)
    is_class = isinstance(value, type) and issubclass(value, Bot | BatchBot)
    return is_class and getattr(value, "choose", None) not in bases and not inspect.isabstract(value)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        """A path of one system cannot be made on another."""
        return (Path, (obj.as_posix(),)) if isinstance(obj, Path) else super().reducer_override(obj)


class BotClass:
    """A bot's class, with what a Strategy says of itself."""

    def __init__(self, kind: Any) -> None:
        self.kind, self.name, self.module = kind, kind.__name__, kind.__module__
        self.summary = summary_of(kind.__doc__)
        self.batched = issubclass(kind, BatchBot)
        self.parameters = {} if kind.__init__ is object.__init__ else parameters_of(kind.__init__, compiled=False)

    @property
    def place(self) -> tuple[str, int]:
        code = getattr(inspect.unwrap(self.kind.choose), "__code__", None)
        return (code.co_filename, code.co_firstlineno) if code else (self.module, 1)

    def pickled(self) -> bytes:
        """By value, as it is now. The user's other modules travel by their names."""
        module = sys.modules.get(self.module)
        by_value = module and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        try:
            if by_value:
                cloudpickle.register_pickle_by_value(module)
            _Pickler(file := io.BytesIO()).dump(self.kind)
            return file.getvalue()
        except (pickle.PicklingError, TypeError, RecursionError) as error:
            raise StrategyError(
                f"{self.name} cannot be sent to another process: {error}. Put it in a file, or play with threads=1."
            ) from None
        finally:
            if by_value:
                cloudpickle.unregister_pickle_by_value(module)
