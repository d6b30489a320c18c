"""The key under which a user's strategy may be cached. A stale one would be a wrong result.

It knows only what it can describe in full: @strategy and @helper functions, numbers, tuples, arrays, and the names of
durak-sim. Anything else is compiled by every command.
"""

import dis
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from durak_sim.common.files import digest
from durak_sim.native.cache import is_in_the_core
from durak_sim.players.plugins.loading import builtin_name
from durak_sim.players.plugins.strategy import Helper, Strategy

PLAIN = (bool, int, float, str, type(None))


class _Unknown(Exception):
    pass


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def reached_by(function: FunctionType) -> dict[str, Any]:
    """A function's globals, also those of its comprehensions, and its closure and defaults."""
    code = function.__code__
    steps = (step for inner in nested_code(code) for step in dis.get_instructions(inner))
    used = (step.argval for step in steps if step.opname == "LOAD_GLOBAL")
    found = {name: function.__globals__[name] for name in used if name in function.__globals__}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            found[f"{name} (enclosed)" if name in found else name] = cell.cell_contents
    defaults = zip(code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1], strict=False)
    return found | {
        f"{name} by default": value for name, value in [*defaults, *(function.__kwdefaults__ or {}).items()]
    }


def _is_ours(name: Any) -> bool:
    """Whether this names a module of the package's core, whose source the cache goes by."""
    return isinstance(name, str) and name.partition(".")[0] == "durak_sim" and is_in_the_core(name)


def _our_name(thing: Any) -> str:
    """The name of one of the engine's functions or classes."""
    home = getattr(thing, "__module__", None)
    name = getattr(thing, "__name__", "")
    if not _is_ours(home) or getattr(sys.modules.get(str(home)), name, None) is not thing:
        raise _Unknown
    return f"{home}.{name}"


def _describe(value: Any, names: frozenset[str], met: dict[int, int]) -> Any:
    """Describes a value. `names` are all that the function at hand mentions, and so can take from a module."""
    kind = type(value)
    if kind in PLAIN:
        return kind.__name__, struct.pack("d", value) if kind is float else hex(value) if kind is int else value
    if kind is tuple:
        return tuple(_describe(item, names, met) for item in value)
    if (kind is np.ndarray or isinstance(value, np.number | np.bool_)) and value.dtype.kind in "biuf":
        return kind.__name__, value.dtype.str, value.shape, value.strides, digest(value.tobytes())
    if isinstance(value, IntEnum):
        return _our_name(kind), value.value
    if kind is CodeType:
        shape = value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, value.co_freevars
        return shape, value.co_argcount, value.co_kwonlyargcount, value.co_flags, _describe(value.co_consts, names, met)
    if kind is ModuleType and _is_ours(value.__name__):
        used = {name: getattr(value, name) for name in sorted(names) if hasattr(value, name)}
        return value.__name__, [(name, _describe(part, names - {name}, met)) for name, part in used.items()]
    if kind in (Helper, Strategy):
        return _helper(value, met)
    return _our_name(value)


def _helper(helper: Helper, met: dict[int, int]) -> Any:
    if isinstance(helper, Strategy) and (name := builtin_name(helper)):
        return "built in", name, helper.cache_name
    if id(helper) in met:
        return "met", met[id(helper)]
    met[id(helper)] = len(met)
    function: FunctionType = helper.as_compiled()
    names = frozenset(name for code in nested_code(function.__code__) for name in code.co_names)
    parameters = helper.parameters.values() if isinstance(helper, Strategy) else ()
    reached = [(name, _describe(value, names, met)) for name, value in sorted(reached_by(function).items())]
    return _describe(function.__code__, names, met), reached, [(one.kind.__name__, one.size) for one in parameters]


def cache_key(strategy: Strategy) -> str:
    """A key for the code, or nothing if it uses anything that cannot be described in full."""
    try:
        return digest(repr(_helper(strategy, {})).encode(errors="backslashreplace"))
    except (_Unknown, RecursionError):
        return ""
