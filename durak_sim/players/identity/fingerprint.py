"""A player that was defined in Python has no files. A fingerprint and the text of its source stand for them."""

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
from durak_sim.players.plugins.origins import is_users, top_package
from durak_sim.players.plugins.pickling import pickled_bot, pickled_strategy
from durak_sim.players.plugins.strategy import Helper, Strategy

IN_THIS_PROCESS = "~"  # starts a fingerprint that the same player may not have in another
FINGERPRINT_DIGITS = 16  # of a hash. Run folders store fingerprints of this length


def lasting_fingerprint(strategy: Strategy) -> str:
    """A fingerprint that is the same in every process, or an empty string if the strategy has no cache key."""
    return cache_key(strategy)[:FINGERPRINT_DIGITS]


def _hash_of_pickle(code: Strategy | type) -> str:
    """What cannot be pickled gets random digits, and so is never taken for another player."""
    try:
        pickled = pickled_strategy(code) if isinstance(code, Strategy) else pickled_bot(code)
    except (StrategyError, pickle.PickleError):
        return uuid.uuid4().hex
    return digest(pickled)


def fingerprint_of(code: Strategy | type) -> str:
    """A hash of the code and the constants of a strategy or a bot's class."""
    if isinstance(code, Strategy):
        lasting = lasting_fingerprint(code)
        if lasting:
            return lasting
    return IN_THIS_PROCESS + _hash_of_pickle(code)[:FINGERPRINT_DIGITS]


def _undecorated(value: Any) -> Any:
    """The plain function below @strategy, @helper or @njit. Any other value is returned as it is."""
    if isinstance(value, Helper):
        return value.function
    return getattr(value, "py_func", value)


def _pieces(name: str, value: Any, package: str, met_ids: set[int]) -> Iterator[str]:
    """The pieces of source for a value and all that it reaches. No text is written out, since it may be a password."""
    if isinstance(value, Strategy) and builtin_name(value):
        return
    value = _undecorated(value)
    if isinstance(value, Number):
        yield f"# {name} = {value!r}\n"
        return
    if not isinstance(value, FunctionType | type) or id(value) in met_ids or not is_users(value, package):
        return
    met_ids.add(id(value))

    if isinstance(value, FunctionType):
        with suppress(OSError, SyntaxError, TypeError):  # Python does not always have the source
            yield inspect.getsource(value)
        members = reached_by(value)
    else:
        members = dict(inspect.getmembers_static(value))
    for member_name, member in sorted(members.items()):
        if not member_name.startswith("__") or isinstance(member, FunctionType):
            yield from _pieces(member_name, member, package, met_ids)


def source_of(code: Strategy | type) -> tuple[str, ...]:
    """For people: the source of each of the user's functions that it reaches, and a line for each number."""
    pieces = _pieces("", code, top_package(code.__module__), met_ids=set())
    without_repeats = dict.fromkeys(pieces)
    return tuple(without_repeats)
