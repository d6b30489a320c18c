"""What a strategy is made of: its code and every constant that the code can reach.

A file's bytes do not say that: one file can make many strategies, and a constant can come from anywhere.
"""

import dis
import inspect
import pickle
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from durak_sim.files import digest
from durak_sim.native.user_code import members_of, unwrapped
from durak_sim.plugins.bots import is_bot
from durak_sim.plugins.loading import builtin_name
from durak_sim.plugins.origins import is_users
from durak_sim.plugins.strategy import CONSTANTS, Helper, Strategy

# Their state is chance, not a constant.
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
HIDDEN = re.compile(" (__|_abc_)")  # what Python itself keeps in a class
HASHED = " sha256 "  # stands before the hash of a constant that is not written out


class Fingerprint(NamedTuple):
    hash: str  # of bytecode and constants, so it holds for one series of Python
    pieces: tuple[str, ...]  # the same for people: the source of each function, and a line for each constant

    @property
    def text(self) -> str:
        return "\n".join(self.pieces)


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def reached_by(function: FunctionType) -> dict[str, Any]:
    """A function's globals, also those of its comprehensions, and its closure and defaults."""
    code = function.__code__
    used = (
        step.argval
        for inner in nested_code(code)
        for step in dis.get_instructions(inner)
        if step.opname == "LOAD_GLOBAL"
    )
    found = {name: function.__globals__[name] for name in used if name in function.__globals__}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            found[f"{name} (enclosed)" if name in found else name] = cell.cell_contents
    defaults = zip(code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1], strict=False)
    return found | {
        f"{name} by default": default for name, default in [*defaults, *(function.__kwdefaults__ or {}).items()]
    }


class _Walk:
    def __init__(self, package: str) -> None:
        self.package = package
        self.pieces: dict[str, None] = {}
        self._met: dict[int, tuple[int, Any]] = {}

    def describe(self, value: Any, names: frozenset[str] = frozenset()) -> str:
        """Describes a value. `names` are all that the function at hand mentions, and so can take from a module."""
        if isinstance(value, Enum):
            return f"{value!r} {self.describe(type(value))}"
        if type(value).__module__.startswith("torch") and hasattr(value, "numpy"):  # a tensor
            value = (value.float() if "bfloat" in str(value.dtype) else value).numpy(force=True)
        if isinstance(value, np.ndarray):
            content = self.describe(value.tolist()).encode() if value.dtype.hasobject else value.tobytes()
            return f"array{value.shape} {value.dtype}{HASHED}{digest(content)}"
        if isinstance(value, str | bytes):  # it may be a password
            return f"text{HASHED}{digest(repr(value).encode(errors='backslashreplace'))}"
        if isinstance(value, tuple):
            fields = getattr(value, "_fields", "")
            return f"({', '.join(self.describe(item, names) for item in value)}){fields}"
        if isinstance(value, CONSTANTS):
            return repr(value)
        if isinstance(value, set | frozenset):
            return str(sorted(map(self.describe, value)))
        if isinstance(value, CodeType):
            shape = value.co_code.hex(), value.co_names, value.co_varnames, value.co_freevars
            return f"{shape} {self.describe(value.co_consts)}"
        if isinstance(value, ModuleType):
            return self.module(value, names)
        if id(value) in self._met:
            return f"<{self._met[id(value)][0]}>"
        self._met[id(value)] = len(self._met), value
        return self.thing(value)

    def named(self, values: dict[str, Any], names: frozenset[str] = frozenset()) -> str:
        described = {name: self.describe(value, names) for name, value in sorted(values.items())}
        lines = (f"# {name} = {text}\n" for name, text in described.items() if isinstance(values[name], CONSTANTS))
        self.pieces |= dict.fromkeys(lines)
        return repr(described)

    def module(self, module: ModuleType, names: frozenset[str]) -> str:
        if module.__name__.partition(".")[0] == "durak_sim":
            return "durak_sim"
        kinds = object if is_users(module, self.package) else (*CONSTANTS, Helper)
        used = {name: value for name, value in vars(module).items() if name in names and isinstance(value, kinds)}
        inner = {name for name, value in used.items() if isinstance(value, ModuleType)}
        return module.__name__ + self.named(used, names - inner)

    def function(self, function: Any) -> str:
        code = function.__code__
        source = f"def {function.__name__}: no source\n"
        with suppress(OSError, SyntaxError, TypeError):
            source = inspect.getsource(function)
        self.pieces[source] = None
        names = frozenset(name for inner in nested_code(code) for name in inner.co_names)
        return digest((self.describe(code) + self.named(reached_by(function), names)).encode())

    def bot(self, kind: type) -> str:
        """Describes a bot's class, with all that it inherits and every attribute."""
        bases = [base for base in reversed(kind.__mro__[:-1]) if not base.__module__.startswith("durak_sim.")]
        members = {f"{place} {name}": part for place, base in enumerate(bases) for name, part in vars(base).items()}
        bare = {name: getattr(part, "__func__", getattr(part, "fget", part)) for name, part in members.items()}
        return self.named({name: part for name, part in bare.items() if not HIDDEN.search(name) or callable(part)})

    def thing(self, value: Any) -> str:
        if isinstance(value, Strategy) and (name := builtin_name(value)):
            return f"the built-in {name}"
        if isinstance(value, type) and is_bot(value):
            return self.bot(value)
        if not isinstance(value, type) and hasattr(value, "state_dict"):  # a network's pickle holds addresses
            return self.describe((type(value), dict(value.state_dict())))
        if isinstance(value, Helper):
            return self.function(value.function)
        if isinstance(value, list):
            return self.describe(tuple(value))
        if isinstance(value, dict):
            return self.describe(tuple(value.items()))
        if isinstance(value, FunctionType | type) and is_users(value, self.package):
            if isinstance(value, FunctionType):
                return self.function(value)
            parts = getattr(value, "__members__", None) or members_of(value)
            members = {name: part for name, part in parts.items() if isinstance(part, (*CONSTANTS, FunctionType))}
            return self.named({name: part for name, part in members.items() if not name.startswith("__")})
        if wrapped := unwrapped(value):
            return self.describe(wrapped)
        if isinstance(getattr(value, "__name__", None), str):
            cells = reached_by(value) if isinstance(value, FunctionType) and value.__closure__ else {}
            ours = str(getattr(value, "__module__", "")).startswith("durak_sim")
            made_with = {} if ours else {name: cell for name, cell in cells.items() if isinstance(cell, CONSTANTS)}
            return value.__name__ + self.named(made_with)
        if is_users(type(value), self.package) and hasattr(value, "__dict__"):
            return self.describe(type(value)) + self.named(vars(value))
        if not isinstance(value, GENERATORS):
            with suppress(Exception):
                return digest(pickle.dumps(value))
        return type(value).__name__


def fingerprint_of(strategy: Strategy | type) -> Fingerprint:
    walk = _Walk(strategy.__module__.partition(".")[0])
    return Fingerprint(digest(walk.describe(strategy).encode())[:16], tuple(walk.pieces))
