"""From a strategy to machine code that the engine can call."""

import itertools
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from durak_sim.errors import StrategyError
from durak_sim.game.state import GameState
from durak_sim.identity.cache_key import cache_key
from durak_sim.native.calls import Compiled, argument_types, as_c_function, stored_function
from durak_sim.native.intrinsics import floats, scratch
from durak_sim.native.jit import need_jit, written
from durak_sim.native.structs import Words
from durak_sim.players.diagnostics import compile_error, warn_of_drift
from durak_sim.plugins.parameters import Value
from durak_sim.plugins.strategy import LONGEST_TUPLE, Strategy
from durak_sim.views.view import view_of

_serial = itertools.count()


def pack(strategy: Strategy, values: Mapping[str, Value]) -> Words:
    """The parameters as the words that `_wrapper` reads."""
    words = [np.zeros(0, np.int64)]
    for name, parameter in strategy.parameters.items():
        exact = np.int64 if parameter.kind in (int, bool) else np.float64
        words.append(np.atleast_1d(np.array(values[name], exact)).view(np.int64))
    return np.concatenate(words)


def _wrapper(strategy: Strategy) -> Any:
    """A function of (game, packed parameters) that builds the View and asks the strategy."""
    arguments, at = ["view_of(game, scratch(), legal)"], 0
    for parameter in strategy.parameters.values():
        reals = [f"floats(words, {word}, 1)[0]" for word in range(at, at + parameter.size)]
        as_tuple = f"({', '.join(reals)},)" if len(reals) <= LONGEST_TUPLE else f"floats(words, {at}, {len(reals)})"
        arguments.append(
            {int: f"words[{at}]", bool: f"words[{at}] != 0", float: reals[0], tuple: as_tuple}[parameter.kind]
        )
        at += parameter.size
    name = f"ask_{strategy.name}"
    names = {"view_of": view_of, "scratch": scratch, "floats": floats, "choose": strategy}
    return written(name, f"def {name}(game, words, legal): return choose({', '.join(arguments)})", names)


def compile_strategy(strategy: Strategy, cache_name: str = "") -> Compiled:
    """Only the built-in strategies have a `cache_name`. Another is cached only if all that it uses can be seen."""
    need_jit()
    key = cache_name or cache_key(strategy)
    symbol = re.sub(r"\W", "_", f"durak_{key or next(_serial)}")
    if key and (stored := stored_function(symbol)):
        return stored
    view_of.compile(argument_types(GameState))
    try:
        compiled = as_c_function(_wrapper(strategy), GameState, symbol, bool(key), bool(cache_name))
    except Exception as error:
        raise StrategyError(compile_error(strategy, error)) from None
    warn_of_drift(strategy, compiled)
    return compiled
