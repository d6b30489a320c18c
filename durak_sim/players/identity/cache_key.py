"""The key under which a user's strategy may be cached. A stale one would be a wrong result.

It knows only what it can describe in full: @strategy and @helper functions, numbers, tuples, arrays, and the names of
durak-sim. Anything else is compiled by every command.

The key is a hash of the `repr` of a description, and run folders store it as a fingerprint. So a description must keep
its exact form, down to which of its parts are plain tuples and which are lists.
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
NUMERIC_KINDS = "biuf"  # NumPy's letters for bools, signed and unsigned integers, and floats

Met = dict[int, int]  # by the id of each helper that has been met, how many were met before it


class _CannotDescribe(Exception):
    """The strategy uses something whose description might miss a change."""


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    """The code itself, and that of all the functions and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested_code(constant)


def _globals_used_by(function: FunctionType) -> dict[str, Any]:
    used = {}
    for code in _nested_code(function.__code__):
        for instruction in dis.get_instructions(code):
            if instruction.opname == "LOAD_GLOBAL" and instruction.argval in function.__globals__:
                used[instruction.argval] = function.__globals__[instruction.argval]
    return used


def _closure_of(function: FunctionType) -> dict[str, Any]:
    enclosed = {}
    cells = function.__closure__ or ()
    for name, cell in zip(function.__code__.co_freevars, cells, strict=True):
        with suppress(ValueError):  # the variable is not yet assigned
            enclosed[name] = cell.cell_contents
    return enclosed


def _defaults_of(function: FunctionType) -> dict[str, Any]:
    code = function.__code__
    positional_names = code.co_varnames[: code.co_argcount]
    positional_defaults = function.__defaults__ or ()
    keyword_defaults = function.__kwdefaults__ or {}
    # The defaults belong to the last of the parameters.
    defaults = dict(zip(reversed(positional_names), reversed(positional_defaults), strict=False))
    return defaults | keyword_defaults


def reached_by(function: FunctionType) -> dict[str, Any]:
    """The values that a function takes from outside its code: its globals, its closure and its defaults."""
    reached = _globals_used_by(function)
    for name, value in _closure_of(function).items():
        distinct_name = f"{name} (enclosed)" if name in reached else name
        reached[distinct_name] = value
    for name, value in _defaults_of(function).items():
        reached[f"{name} by default"] = value
    return reached


def _is_our_module(name: Any) -> bool:
    """Whether this names a module of the package's core, whose source the cache goes by."""
    if not isinstance(name, str):
        return False
    package, _, _ = name.partition(".")
    return package == "durak_sim" and is_in_the_core(name)


def _our_name(thing: Any) -> str:
    """The full name of one of the engine's functions or classes. Anything else cannot be described."""
    module_name: Any = getattr(thing, "__module__", None)
    name = getattr(thing, "__name__", "")
    if not _is_our_module(module_name):
        raise _CannotDescribe
    module = sys.modules.get(module_name)
    if getattr(module, name, None) is not thing:
        raise _CannotDescribe
    return f"{module_name}.{name}"


def _describe_plain(value: Any) -> tuple[str, Any]:
    kind = type(value)
    if kind is float:
        return kind.__name__, struct.pack("d", value)
    if kind is int:
        return kind.__name__, hex(value)  # Python refuses to write out a huge integer in decimal
    return kind.__name__, value


def _is_numpy_numbers(value: Any) -> bool:
    """Whether it is one of NumPy's numbers, or a plain array of them."""
    is_numpy = type(value) is np.ndarray or isinstance(value, np.number | np.bool_)
    return is_numpy and value.dtype.kind in NUMERIC_KINDS


def _describe_code(code: CodeType, mentioned: frozenset[str], met: Met) -> Any:
    """The file and the line numbers are left out, so that moving a function changes nothing."""
    body = (code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, code.co_freevars)
    constants = _describe(code.co_consts, mentioned, met)
    return body, code.co_argcount, code.co_kwonlyargcount, code.co_flags, constants


def _describe_module(module: ModuleType, mentioned: frozenset[str], met: Met) -> Any:
    """A module of ours is described by those of its attributes that the function mentions."""
    attributes = []
    for name in sorted(mentioned):
        if hasattr(module, name):
            # Each name is followed only once on the way down, since modules may refer to one another.
            description = _describe(getattr(module, name), mentioned - {name}, met)
            attributes.append((name, description))
    return module.__name__, attributes


def _describe(value: Any, mentioned: frozenset[str], met: Met) -> Any:
    """Describes a value. `mentioned` has all the names in the function at hand, which it may take from a module."""
    kind = type(value)
    if kind in PLAIN:
        return _describe_plain(value)
    if kind is tuple:
        return tuple(_describe(item, mentioned, met) for item in value)
    if _is_numpy_numbers(value):
        return kind.__name__, value.dtype.str, value.shape, value.strides, digest(value.tobytes())
    if isinstance(value, IntEnum):
        return _our_name(kind), value.value
    if kind is CodeType:
        return _describe_code(value, mentioned, met)
    if kind is ModuleType and _is_our_module(value.__name__):
        return _describe_module(value, mentioned, met)
    if kind in (Helper, Strategy):
        return _describe_helper(value, met)
    return _our_name(value)


def _names_mentioned_by(function: FunctionType) -> frozenset[str]:
    names: set[str] = set()
    for code in _nested_code(function.__code__):
        names.update(code.co_names)
    return frozenset(names)


def _describe_parameters(helper: Helper) -> list[tuple[str, int]]:
    if not isinstance(helper, Strategy):
        return []
    return [(parameter.kind.__name__, parameter.size) for parameter in helper.parameters.values()]


def _describe_helper(helper: Helper, met: Met) -> Any:
    """Describes a helper or a strategy with all that it reaches. One that was met before is given by its number."""
    if isinstance(helper, Strategy) and builtin_name(helper):
        return "built in", builtin_name(helper), helper.cache_name
    if id(helper) in met:
        return "met", met[id(helper)]
    met[id(helper)] = len(met)

    function = helper.as_compiled()
    mentioned = _names_mentioned_by(function)
    reached = [(name, _describe(value, mentioned, met)) for name, value in sorted(reached_by(function).items())]
    code = _describe_code(function.__code__, mentioned, met)
    return code, reached, _describe_parameters(helper)


def cache_key(strategy: Strategy) -> str:
    """A key for the code, or an empty string if it uses anything that cannot be described in full."""
    try:
        description = repr(_describe_helper(strategy, met={}))
    except (_CannotDescribe, RecursionError):
        return ""
    return digest(description.encode(errors="backslashreplace"))
