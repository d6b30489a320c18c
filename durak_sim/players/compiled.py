"""A strategy as a player: it becomes machine code, which the engine calls."""

import itertools
import re
import threading
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np

from durak_sim.common.errors import StrategyError
from durak_sim.common.wording import printable
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState
from durak_sim.native.cache import announce_compiling
from durak_sim.native.calls import Compiled, argument_types, as_c_function, stored_function
from durak_sim.native.intrinsics import floats, scratch
from durak_sim.native.jit import WRITTEN, need_jit, written
from durak_sim.native.objects import c_function
from durak_sim.native.structs import Integers
from durak_sim.players.agent import Agent, Fault
from durak_sim.players.diagnostics import compile_error, warn_of_drift
from durak_sim.players.entrant import Entrant
from durak_sim.players.faults import explain
from durak_sim.players.identity.cache_key import cache_key
from durak_sim.players.identity.source import Source
from durak_sim.players.player import Player
from durak_sim.players.plugins.parameters import Value
from durak_sim.players.plugins.pickling import pickled_strategy, unpickled_strategy
from durak_sim.players.plugins.scope import Scope
from durak_sim.players.plugins.strategy import LONGEST_TUPLE, Strategy
from durak_sim.views.view import snapshot, view_of

NOTICE_SECONDS = 1.0  # a strategy that takes longer to compile is named
_serial = itertools.count()


def _wrapper(strategy: Strategy) -> Any:
    """A function of (game, packed parameters) that builds the View and asks the strategy."""
    arguments = ["view_of(game, scratch(), legal)"]
    at = 0
    for parameter in strategy.parameters.values():
        reals = [f"floats(words, {word}, 1)[0]" for word in range(at, at + parameter.size)]
        as_tuple = f"({', '.join(reals)},)" if len(reals) <= LONGEST_TUPLE else f"floats(words, {at}, {len(reals)})"
        arguments.append(
            {int: f"words[{at}]", bool: f"words[{at}] != 0", float: reals[0], tuple: as_tuple}[parameter.kind]
        )
        at += parameter.size
    name = re.sub(r"\W", "_", f"ask_{strategy.name}")
    names = {"view_of": view_of, "scratch": scratch, "floats": floats, "choose": strategy}
    return written(name, f"def {name}(game, words, legal): return choose({', '.join(arguments)})", names)


def symbol_of(strategy: Strategy) -> str:
    """Its name in the cache. A user's strategy has one only if all that it uses can be seen."""
    key = strategy.cache_name or cache_key(strategy)
    return key and re.sub(r"\W", "_", f"durak_{key}")


def compile_strategy(strategy: Strategy) -> Compiled:
    need_jit()
    symbol = (key := symbol_of(strategy)) or f"durak_{next(_serial)}"
    if key and (stored := stored_function(symbol)):
        return stored
    view_of.compile(argument_types(GameState))
    notice = threading.Timer(NOTICE_SECONDS, announce_compiling, [printable(strategy.name)])
    notice.start()
    try:
        compiled = as_c_function(_wrapper(strategy), GameState, symbol, bool(key))
    except Exception as error:
        raise StrategyError(compile_error(strategy, error)) from None
    finally:
        notice.cancel()
    warn_of_drift(strategy, compiled)
    return compiled


class CompiledAgent(Agent):
    """Asks a compiled strategy from Python, which only a Game and the examples of a review need."""

    def choose(self, slots: list[int]) -> list[Move]:
        game = self.games.state(slots[0])
        if (move := ask_compiled(self.entrant, game)) not in legal_moves(game).values():
            raise Fault(blame_compiled(self.entrant, game, move))
        return [move]


class CompiledPlayer(Player):
    agent = CompiledAgent
    is_compiled = True

    def __init__(self, strategy: Strategy, source: Source, scope: Scope | None = None) -> None:
        self.strategy = strategy
        self.source = source
        self.files = {}
        self.scope: AbstractContextManager[Any] = scope or nullcontext()
        self.name = strategy.name
        self.summary = strategy.summary
        self.parameters = strategy.parameters
        self.place = strategy.function.__code__.co_filename, strategy.function.__code__.co_firstlineno

    @cached_property
    def compiled(self) -> Compiled:
        with self.scope:
            return compile_strategy(self.strategy)

    def pack(self, values: dict[str, Value]) -> Integers:
        words = [np.zeros(0, np.int64)]
        for name, parameter in self.parameters.items():
            exact = np.int64 if parameter.kind in (int, bool) else np.float64
            words.append(np.atleast_1d(np.array(values[name], exact)).view(np.int64))
        return np.concatenate(words)

    @cached_property
    def _pickled(self) -> bytes:
        return pickled_strategy(self.strategy)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._pickled, self.source.origin)


@lru_cache(maxsize=256)
def _unpickled(pickled: bytes, origin: str) -> CompiledPlayer:
    """Each is compiled once, however many jobs bring it."""
    return CompiledPlayer(unpickled_strategy(pickled), Source(origin))


def ask_compiled(entrant: Entrant, game: GameState) -> Move:
    """A compiled strategy's move in one position, which may be illegal."""
    values = entrant.player.pack(entrant.values)
    return c_function(entrant.player.compiled.address, 3)(game.array.ctypes.data, values.ctypes.data, game.legal)


def blame_compiled(entrant: Entrant, game: GameState, move: Move) -> str:
    strategy = cast(CompiledPlayer, entrant.player).strategy
    what, place = explain(strategy, entrant.values, snapshot(game), move)
    return entrant.blamed(what, None if place[0] == WRITTEN else place)
