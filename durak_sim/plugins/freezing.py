"""A strategy as bytes, with the helpers, constants and data that it uses.

This is how a strategy travels to a cluster, and how one defined in a notebook is compiled as it is now.
"""

import inspect
import io
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numba
import numpy as np
from numba.core.dispatcher import Dispatcher

from durak_sim.engine.jit import builtin_digest
from durak_sim.errors import StrategyError
from durak_sim.files import digest
from durak_sim.plugins.compiler import careful_numba
from durak_sim.plugins.loading import borrow
from durak_sim.plugins.origins import is_library
from durak_sim.plugins.strategy import Helper, Strategy

_CONSTANTS = (Number, str, tuple, np.ndarray, np.generic, type(None))
_USABLE = (*_CONSTANTS, FunctionType, ModuleType, type, Dispatcher, Helper)


@dataclass(frozen=True)
class Frozen:
    payload: bytes
    text: str  # the source of its functions and the values of their constants, the same in any process


def _jitted(function: FunctionType, signatures: list[Any], options: dict[str, Any]) -> Any:
    function.__module__ = __name__
    return numba.jit(signatures or None, **options)(function)


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"array{value.shape} {value.dtype} sha256 {digest(value.tobytes())}"
    return f"({', '.join(map(_describe, value))})" if isinstance(value, tuple) else repr(value)


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, root: Strategy, interpreted: bool) -> None:
        super().__init__(file)
        self.package = root.function.__module__.partition(".")[0]
        self.interpreted = interpreted
        self.by_value: list[ModuleType] = []
        self.text: dict[str, None] = {}

    def is_own(self, module: str, file: str | None) -> bool:
        return module.partition(".")[0] == self.package or (file is not None and not is_library(file))

    def note(self, names: dict[str, Any]) -> None:
        for name, value in names.items():
            if isinstance(value, _CONSTANTS) and not name.startswith("__"):
                self.text[f"# {name} = {_describe(value)}\n"] = None

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Strategy):
            if obj.function.__module__ == f"durak_builtin_{obj.name}":
                self.text[f"# {obj.name} is built in: {builtin_digest()}\n"] = None
                return borrow, (obj.name,)
            return Strategy, (obj.function, obj.parameters)
        if isinstance(obj, CodeType):  # cloudpickle drops the file's name, which messages need
            make, arguments = self.dispatch_table[CodeType](obj)[:2]
            return _code, (obj.co_filename, make, arguments)
        if isinstance(obj, Helper):
            return Helper, (obj.function,)
        if isinstance(obj, Dispatcher):
            function = obj.py_func
            if not self.is_own(function.__module__, function.__code__.co_filename):
                return obj.__name__  # a library's helper goes by its name
            if self.interpreted:
                return _same, (function,)
            signatures = [] if obj._can_compile else obj.nopython_signatures
            return _jitted, (function, signatures, obj.targetoptions | {"locals": obj.locals, "boundscheck": True})
        if isinstance(obj, ModuleType):
            file = getattr(obj, "__file__", None) or next(iter(getattr(obj, "__path__", ())), None)
            if obj.__name__.partition(".")[0] != "durak_sim" and self.is_own(obj.__name__, file):
                names = {name: value for name, value in vars(obj).items() if isinstance(value, _USABLE)}
                self.note(names)
                return _module, (obj.__name__,), names
        if isinstance(obj, FunctionType | type):
            self.send_by_value(obj)
        return super().reducer_override(obj)

    def send_by_value(self, obj: Any) -> None:
        module = sys.modules.get(obj.__module__)
        file = obj.__code__.co_filename if isinstance(obj, FunctionType) else getattr(module, "__file__", None)
        if not self.is_own(obj.__module__ or "", file):
            return
        if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.by_value.append(module)
        if isinstance(obj, FunctionType):
            source = f"# {obj.__name__}: no source; bytecode {obj.__code__.co_code.hex()} {obj.__code__.co_consts}\n"
            with suppress(OSError, SyntaxError):
                source = inspect.getsource(obj)
            self.text[source] = None
            used = inspect.getclosurevars(obj)
            self.note({**used.globals, **used.nonlocals})


def _code(file: str, make: Callable[..., CodeType], arguments: tuple[Any, ...]) -> CodeType:
    return make(*arguments).replace(co_filename=file)


def _same(function: Callable[..., Any]) -> Callable[..., Any]:
    return function


def _module(name: str) -> ModuleType:
    return ModuleType(name)


def freeze(strategy: Strategy, interpreted: bool = False) -> Frozen:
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
    return Frozen(file.getvalue(), "\n".join(packer.text))


def thaw(payload: bytes) -> Strategy:
    with careful_numba():
        return pickle.loads(payload)
