"""A strategy or a bot's class as bytes, with the helpers, constants and data that it uses.

This is how they are sent to other processes, and how a strategy from a notebook is compiled as it is now.

Pickle stores a function or a class by its name, which is of no use where its module cannot be imported, and which
misses any change. So the user's own code is stored by value, with its bytecode and its globals, and only a library's
goes by name. A pickler's `reducer_override` decides that for each object. It returns a function and the arguments
with which that makes the object again, or a name, or NotImplemented for pickle's usual way.

A fingerprint may be a hash of these bytes. They hold the names of `_code`, `_same` and `_module`, which must stay.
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
from durak_sim.players.plugins.origins import is_users, top_package
from durak_sim.players.plugins.strategy import CONSTANTS, Helper, Strategy

_USABLE = (*CONSTANTS, FunctionType, ModuleType, type, Jitted, Helper)  # the parts of a module that a strategy can use


class _Pickler(cloudpickle.Pickler):
    """Pickles one object, and with it the code of chosen modules by value."""

    def __init__(self) -> None:
        self._file = io.BytesIO()
        self._registered: list[ModuleType] = []
        super().__init__(self._file)

    def store_by_value(self, module_name: str) -> None:
        """Has what this module defines pickled by value, and not by its name."""
        module = sys.modules.get(module_name)
        if module and module_name not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self._registered.append(module)

    def dumps(self, thing: Any) -> bytes:
        """The pickle. cloudpickle has one register for the whole process, so what we added to it is then taken out."""
        try:
            self.dump(thing)
        finally:
            for module in self._registered:
                cloudpickle.unregister_pickle_by_value(module)
        return self._file.getvalue()

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Path):  # a WindowsPath or a PosixPath cannot be made on the other system
            return Path, (obj.as_posix(),)
        return super().reducer_override(obj)


class _StrategyPickler(_Pickler):
    """Stores all of the user's code that a strategy reaches by value, and none of its machine code."""

    def __init__(self, strategy: Strategy, interpreted: bool) -> None:
        super().__init__()
        self.package = top_package(strategy.function.__module__)
        self.interpreted = interpreted

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Strategy):  # it is a Helper too, so it is tested first
            return _reduce_strategy(obj)
        if isinstance(obj, CodeType):
            return self._reduce_code(obj)
        if isinstance(obj, Helper):
            return Helper, (obj.function,)
        if isinstance(obj, Jitted):
            return self._reduce_jitted(obj)
        if isinstance(obj, ModuleType) and self._is_users_module(obj):
            return _reduce_module(obj)
        if isinstance(obj, FunctionType | type) and is_users(obj, self.package):
            self.store_by_value(obj.__module__)  # just in time, since cloudpickle looks at its register next
        return super().reducer_override(obj)

    def _reduce_code(self, code: CodeType) -> Any:
        """Adds the file's name, which cloudpickle drops and messages need."""
        usual_reducer = self.dispatch_table[CodeType]
        make, arguments, *_ = usual_reducer(code)
        return _code, (code.co_filename, make, arguments)

    def _reduce_jitted(self, jitted: Any) -> Any:
        if not is_users(jitted.py_func, self.package):
            return jitted.__name__  # a library's helper goes by its name
        if self.interpreted:
            return _same, (jitted.py_func,)
        return recipe(jitted)

    def _is_users_module(self, module: ModuleType) -> bool:
        return top_package(module.__name__) != "durak_sim" and is_users(module, self.package)


def _reduce_strategy(strategy: Strategy) -> Any:
    """A built-in goes by its name, and any other strategy by its function and parameters."""
    if name := builtin_name(strategy):
        return builtin, (name,)
    return Strategy, (strategy.function, strategy.parameters)


def _reduce_module(module: ModuleType) -> Any:
    """A user's module is made empty and filled afterwards, so that modules can refer to one another."""
    usable = {name: value for name, value in vars(module).items() if isinstance(value, _USABLE)}
    return _module, (module.__name__,), usable


def _code(file: str, make: Callable[..., CodeType], arguments: tuple[Any, ...]) -> CodeType:
    """Unpickles code, with the name of its file."""
    return make(*arguments).replace(co_filename=file)


def _same(function: Callable[..., Any]) -> Callable[..., Any]:
    """Unpickles an `njit` helper as its plain function."""
    return function


def _module(name: str) -> ModuleType:
    """Unpickles a user's module, which is not entered in `sys.modules`."""
    return ModuleType(name)


def pickled_strategy(strategy: Strategy, interpreted: bool = False) -> bytes:
    """Pickles a strategy. With `interpreted`, its `njit` helpers become plain Python, which has line numbers."""
    try:
        return _StrategyPickler(strategy, interpreted).dumps(strategy)
    except (pickle.PicklingError, TypeError) as error:
        raise StrategyError(f"{strategy.name} uses an object that compiled code cannot: {error}.") from None


def pickled_bot(bot_class: type) -> bytes:
    """Pickles the class as it is now. The user's other modules go by their names."""
    try:
        pickler = _Pickler()
        pickler.store_by_value(bot_class.__module__)
        return pickler.dumps(bot_class)
    except (pickle.PicklingError, TypeError, RecursionError) as error:
        raise StrategyError(
            f"{bot_class.__name__} cannot be sent to another process: {error}. "
            "Put it in a file, or play with threads=1."
        ) from None


def unpickled_strategy(pickled: bytes) -> Strategy:
    """Unpickling makes the user's `njit` helpers again, so numba has the same settings as when a file is loaded."""
    with careful_numba():
        return pickle.loads(pickled)
