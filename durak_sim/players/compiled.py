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
from durak_sim.players.copies import MOST_CACHED_PLAYERS
from durak_sim.players.diagnostics import compile_error, warn_of_drift
from durak_sim.players.entrant import Entrant
from durak_sim.players.faults import explain
from durak_sim.players.identity.cache_key import cache_key
from durak_sim.players.identity.source import Source
from durak_sim.players.player import Player
from durak_sim.players.plugins.parameters import Parameter, Value
from durak_sim.players.plugins.pickling import pickled_strategy, unpickled_strategy
from durak_sim.players.plugins.scope import Scope
from durak_sim.players.plugins.strategy import LONGEST_TUPLE, Strategy
from durak_sim.views.view import snapshot, view_of

NOTICE_SECONDS = 1.0  # a strategy that takes longer to compile is named
C_ARGUMENT_COUNT = 3  # a strategy's C function takes the game, its packed parameters and the legal cards
_serial = itertools.count()  # for the symbols of strategies that cannot be cached


def _as_identifier(name: str) -> str:
    return re.sub(r"\W", "_", name)


def _source_to_unpack(parameter: Parameter, start: int) -> str:
    """An expression for a parameter's value, which lies from `start` in the `integers` that `pack` has made."""
    if parameter.kind is int:
        return f"integers[{start}]"
    if parameter.kind is bool:
        return f"integers[{start}] != 0"
    if parameter.kind is float:
        return _source_of_float(start)
    if parameter.size > LONGEST_TUPLE:
        return f"floats(integers, {start}, {parameter.size})"
    items = ", ".join(_source_of_float(index) for index in range(start, start + parameter.size))
    return f"({items},)"


def _source_of_float(index: int) -> str:
    return f"floats(integers, {index}, 1)[0]"


def _wrapper(strategy: Strategy) -> Any:
    """A function of the game, the packed parameters and the legal cards, that builds the View and asks the strategy."""
    arguments = ["view_of(game, scratch(), legal)"]
    start = 0
    for parameter in strategy.parameters.values():
        arguments.append(_source_to_unpack(parameter, start))
        start += parameter.size
    name = _as_identifier(f"ask_{strategy.name}")
    source = f"def {name}(game, integers, legal): return choose({', '.join(arguments)})"
    names = {"view_of": view_of, "scratch": scratch, "floats": floats, "choose": strategy}
    return written(name, source, names)


def symbol_of(strategy: Strategy) -> str:
    """Its name in the cache, or an empty string. A user's strategy has one only if all that it uses can be seen."""
    key = strategy.cache_name if strategy.cache_name else cache_key(strategy)
    if not key:
        return ""
    return _as_identifier(f"durak_{key}")


def _compile_afresh(strategy: Strategy, symbol: str, keep: bool) -> Compiled:
    """Compiles a strategy, and says so if that takes long. With `keep`, the machine code goes to the cache."""
    view_of.compile(argument_types(GameState))
    notice = threading.Timer(NOTICE_SECONDS, announce_compiling, [printable(strategy.name)])
    notice.start()
    try:
        compiled = as_c_function(_wrapper(strategy), GameState, symbol, keep)
    except Exception as error:
        raise StrategyError(compile_error(strategy, error)) from None
    finally:
        notice.cancel()
    warn_of_drift(strategy, compiled)
    return compiled


def compile_strategy(strategy: Strategy) -> Compiled:
    """A strategy's machine code, from the cache if it is there."""
    need_jit()
    symbol = symbol_of(strategy)
    if not symbol:
        return _compile_afresh(strategy, f"durak_{next(_serial)}", keep=False)
    if stored := stored_function(symbol):
        return stored
    return _compile_afresh(strategy, symbol, keep=True)


class CompiledAgent(Agent):
    """Asks a compiled strategy from Python, which only a Game and the examples of a review need."""

    def choose(self, slots: list[int]) -> list[Move]:
        game = self.games.state(slots[0])
        move = ask_compiled(self.entrant, game)
        if move not in legal_moves(game).values():
            raise Fault(blame_compiled(self.entrant, game, move))
        return [move]


class CompiledPlayer(Player):
    """A strategy as a player. It is compiled when that is first needed, within the scope of its plug-in."""

    agent = CompiledAgent
    is_compiled = True

    def __init__(self, strategy: Strategy, source: Source, scope: Scope | None = None) -> None:
        self.strategy = strategy
        self.source = source
        self.files = {}
        self.scope: AbstractContextManager[Any] = nullcontext() if scope is None else scope
        self.name = strategy.name
        self.summary = strategy.summary
        self.parameters = strategy.parameters
        code = strategy.function.__code__
        self.place = (code.co_filename, code.co_firstlineno)

    @cached_property
    def compiled(self) -> Compiled:
        with self.scope:
            return compile_strategy(self.strategy)

    def pack(self, values: dict[str, Value]) -> Integers:
        """The values in one array, in the order of the parameters. A float lies there as its 64 bits."""
        arrays = [np.zeros(0, np.int64)]  # there may be no parameters
        for name, parameter in self.parameters.items():
            dtype = np.int64 if parameter.kind in (int, bool) else np.float64
            numbers = np.array(values[name], dtype, ndmin=1)
            arrays.append(numbers.view(np.int64))
        return np.concatenate(arrays)

    @cached_property
    def _pickled(self) -> bytes:
        return pickled_strategy(self.strategy)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._pickled, self.source.origin)


@lru_cache(maxsize=MOST_CACHED_PLAYERS)
def _unpickled(pickled: bytes, origin: str) -> CompiledPlayer:
    """The same bytes give the same player, so that it is compiled once, however many jobs bring it."""
    return CompiledPlayer(unpickled_strategy(pickled), Source(origin))


def ask_compiled(entrant: Entrant, game: GameState) -> Move:
    """A compiled strategy's move in one position, which may be illegal."""
    player = entrant.player
    packed = player.pack(entrant.values)
    choose = c_function(player.compiled.address, C_ARGUMENT_COUNT)
    return choose(game.array.ctypes.data, packed.ctypes.data, game.legal)


def blame_compiled(entrant: Entrant, game: GameState, move: Move) -> str:
    """The message for a compiled strategy that gave this illegal move, or that raised."""
    strategy = cast(CompiledPlayer, entrant.player).strategy
    complaint, place = explain(strategy, entrant.values, snapshot(game), move)
    file, _ = place
    if file == WRITTEN:  # generated code, such as a playbook's, has no line to show
        return entrant.blamed(complaint)
    return entrant.blamed(complaint, place)
