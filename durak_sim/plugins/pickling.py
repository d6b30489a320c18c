"""A strategy as bytes, with the helpers, constants and data that it uses.

This is how a strategy travels to a cluster, and how one defined in a notebook is compiled as it is now.
"""

import io
import pickle
import sys
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from durak_sim.errors import StrategyError
from durak_sim.identity.fingerprint import CONSTANTS
from durak_sim.native.user_code import Jitted, careful_numba, recipe
from durak_sim.plugins.loading import borrow, builtin_name
from durak_sim.plugins.origins import is_users
from durak_sim.plugins.strategy import Helper, Strategy

_USABLE = (*CONSTANTS, FunctionType, ModuleType, type, Jitted, Helper)


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, root: Strategy, interpreted: bool) -> None:
        super().__init__(file)
        self.package = root.function.__module__.partition(".")[0]
        self.interpreted = interpreted
        self.by_value: list[ModuleType] = []

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Strategy):
            name = builtin_name(obj)
            return (borrow, (name,)) if name else (Strategy, (obj.function, obj.parameters))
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
            module = sys.modules.get(obj.__module__)
            if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self.by_value.append(module)
        return super().reducer_override(obj)


def _code(file: str, make: Callable[..., CodeType], arguments: tuple[Any, ...]) -> CodeType:
    return make(*arguments).replace(co_filename=file)


def _same(function: Callable[..., Any]) -> Callable[..., Any]:
    return function


def _module(name: str) -> ModuleType:
    return ModuleType(name)


def freeze(strategy: Strategy, interpreted: bool = False) -> bytes:
    """With `interpreted`, its `njit` helpers become plain Python, whose tracebacks have line numbers."""
    file = io.BytesIO()
    packer = _Packer(file, strategy, interpreted)
    try:
        packer.dump(strategy)
    except (pickle.PicklingError, TypeError) as error:
        raise StrategyError(f"{strategy.name} uses an object that compiled code cannot: {error}.") from None
    finally:
        for module in packer.by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


def thaw(payload: bytes) -> Strategy:
    with careful_numba():
        return pickle.loads(payload)
