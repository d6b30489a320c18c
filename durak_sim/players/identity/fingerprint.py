"""What stands for the files of a player that was defined in Python."""

import inspect
import pickle
import uuid
from collections.abc import Iterator
from contextlib import suppress
from numbers import Number
from types import FunctionType
from typing import Any

from durak_sim.common.errors import StrategyError
from durak_sim.common.files import digest
from durak_sim.players.identity.cache_key import cache_key, reached_by
from durak_sim.players.plugins.loading import builtin_name
from durak_sim.players.plugins.origins import is_users
from durak_sim.players.plugins.pickling import pickled_bot, pickled_strategy
from durak_sim.players.plugins.strategy import Helper, Strategy

IN_THIS_PROCESS = "~"  # starts a fingerprint that the same player may not have in another


def fingerprint_of(code: Strategy | type) -> str:
    """A hash of its code and its constants."""
    if isinstance(code, Strategy) and (key := cache_key(code)):
        return key[:16]
    with suppress(StrategyError, pickle.PickleError):
        return (
            IN_THIS_PROCESS + digest(pickled_strategy(code) if isinstance(code, Strategy) else pickled_bot(code))[:16]
        )
    return IN_THIS_PROCESS + uuid.uuid4().hex[:16]


def _pieces(name: str, value: Any, package: str, met: set[int]) -> Iterator[str]:
    """No text is written out, since it may be a password."""
    if isinstance(value, Strategy) and builtin_name(value):
        return
    value = value.function if isinstance(value, Helper) else getattr(value, "py_func", value)
    if isinstance(value, Number):
        yield f"# {name} = {value!r}\n"
    elif isinstance(value, FunctionType | type) and id(value) not in met and is_users(value, package):
        met.add(id(value))
        with suppress(OSError, SyntaxError, TypeError):
            yield from [inspect.getsource(value)] if isinstance(value, FunctionType) else []
        members = reached_by(value) if isinstance(value, FunctionType) else dict(inspect.getmembers_static(value))
        for inner, member in sorted(members.items()):
            if not inner.startswith("__") or isinstance(member, FunctionType):
                yield from _pieces(inner, member, package, met)


def source_of(code: Strategy | type) -> tuple[str, ...]:
    """For people: the source of each of the user's functions that it reaches, and a line for each number."""
    return tuple(dict.fromkeys(_pieces("", code, code.__module__.partition(".")[0], set())))
