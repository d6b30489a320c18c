"""A strategy or a bot's class as bytes, with the helpers, constants and data that it uses.

This is how they are sent to other processes, and how a strategy from a notebook is compiled as it is now.
"""

import io
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from durak_sim.common.errors import StrategyError
from durak_sim.native.user_code import Jitted, careful_numba, recipe
from durak_sim.players.plugins.loading import builtin, builtin_name
from durak_sim.players.plugins.origins import is_users
from durak_sim.players.plugins.strategy import CONSTANTS, Helper, Strategy

_USABLE = (*CONSTANTS, FunctionType, ModuleType, type, Jitted, Helper)


class _Pickler(cloudpickle.Pickler):
    def __init__(self) -> None:
        self._file = io.BytesIO()
        self._by_value = list[ModuleType]()
        super().__init__(self._file)

    def include(self, name: str) -> None:
        """Has what this module defines pickled by value, and not by its name."""
        if (module := sys.modules.get(name)) and name not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self._by_value.append(module)

    def dumps(self, thing: Any) -> bytes:
        try:
            self.dump(thing)
        finally:
            for module in self._by_value:
                cloudpickle.unregister_pickle_by_value(module)
        return self._file.getvalue()

    def reducer_override(self, obj: Any) -> Any:
        """A path of one system cannot be made on another."""
        return (Path, (obj.as_posix(),)) if isinstance(obj, Path) else super().reducer_override(obj)


class _StrategyPickler(_Pickler):
    def __init__(self, root: Strategy, interpreted: bool) -> None:
        super().__init__()
        self.package = root.function.__module__.partition(".")[0]
        self.interpreted = interpreted

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Strategy):
            name = builtin_name(obj)
            return (builtin, (name,)) if name else (Strategy, (obj.function, obj.parameters))
        if isinstance(obj, CodeType):  # cloudpickle drops the file's name, which messages need
            make, arguments = self.dispatch_table[CodeType](obj)[:2]
            return _code, (obj.co_filename, make, arguments)
        if isinstance(obj, Helper):
            return Helper, (obj.function,)
        if isinstance(obj, Jitted):
            if not is_users(obj.py_func, self.package):
                return obj.__name__  # a library's helper goes by its name
            return (_same, (obj.py_func,)) if self.interpreted else recipe(obj)
        if (
            isinstance(obj, ModuleType)
            and obj.__name__.partition(".")[0] != "durak_sim"
            and is_users(obj, self.package)
        ):
            return (
                _module,
                (obj.__name__,),
                {name: value for name, value in vars(obj).items() if isinstance(value, _USABLE)},
            )
        if isinstance(obj, FunctionType | type) and is_users(obj, self.package):
            self.include(obj.__module__)
        return super().reducer_override(obj)


def _code(file: str, make: Callable[..., CodeType], arguments: tuple[Any, ...]) -> CodeType:
    return make(*arguments).replace(co_filename=file)


def _same(function: Callable[..., Any]) -> Callable[..., Any]:
    return function


def _module(name: str) -> ModuleType:
    return ModuleType(name)


def pickled_strategy(strategy: Strategy, interpreted: bool = False) -> bytes:
    """Pickles a strategy. With `interpreted`, its `njit` helpers become plain Python, which has line numbers."""
    try:
        return _StrategyPickler(strategy, interpreted).dumps(strategy)
    except (pickle.PicklingError, TypeError) as error:
        raise StrategyError(f"{strategy.name} uses an object that compiled code cannot: {error}.") from None


def pickled_bot(kind: type) -> bytes:
    """The class as it is now. The user's other modules go by their names."""
    try:
        (pickler := _Pickler()).include(kind.__module__)
        return pickler.dumps(kind)
    except (pickle.PicklingError, TypeError, RecursionError) as error:
        raise StrategyError(
            f"{kind.__name__} cannot be sent to another process: {error}. Put it in a file, or play with threads=1."
        ) from None


def unpickled_strategy(payload: bytes) -> Strategy:
    with careful_numba():
        return pickle.loads(payload)
