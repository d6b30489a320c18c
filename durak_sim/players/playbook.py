"""A playbook as a player. It starts on the interpreter, and in a long job its lines and its base are compiled as one.

As a program, this file compiles the pickled playbook on its standard input into the cache.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

from durak_sim.common.background import start_thread
from durak_sim.common.files import digest
from durak_sim.common.process_tree import ProcessTree
from durak_sim.common.wording import plural
from durak_sim.native.calls import Compiled, stored_function
from durak_sim.native.structs import Integers
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.reading import read_line
from durak_sim.players.compiled import CompiledPlayer, compile_strategy, symbol_of
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import PLAYBOOK, Source
from durak_sim.players.interpreted import interpreter, with_program
from durak_sim.players.playbook_code import WITHOUT_LINE, strategy_of
from durak_sim.players.plugins.parameters import Value

COMPILING_SECONDS = 0.6  # for a line. It pays to compile where the games would take longer than that
MANY_LINES = 20  # beyond this, the time for each line is taken to grow with their number


class _Recipe(NamedTuple):
    """All that a PlaybookPlayer is made of, as the arguments of `playbook_player`."""

    file: str
    text: str
    lines: tuple[Line, ...]
    base: Entrant


class _Packed(NamedTuple):
    parameters: Integers
    base_parameters: Integers  # kept alive here, since `parameters` holds only their address


def _seconds_to_compile(line_count: int) -> float:
    return COMPILING_SECONDS * (1 + line_count) * max(line_count / MANY_LINES, 1)


def _digest_of_play(lines: Sequence[Line], base: Entrant) -> str:
    """Neither comments nor the place of the base have a say in a playbook's play."""
    texts = [str(line) for line in lines]
    play = repr([*texts, base.code_key, base.values])
    return digest(play.encode())


class PlaybookPlayer(CompiledPlayer):
    base: Entrant

    def __init__(self, file: str, text: str, lines: Sequence[Line], base: Entrant) -> None:
        base_player = cast(CompiledPlayer, base.player)
        main = Path(file).name
        name = Path(file.removesuffix(".txt")).stem
        files = {main: text.encode(errors="replace")}
        source = Source.of(PLAYBOOK, files, main, name, _digest_of_play(lines, base), command=base.source.hash)
        super().__init__(strategy_of(lines, base_player.strategy, base.values), source)
        self.folder = str(Path(file).parent)
        self.files = files
        self.name = name
        self.summary = f"{plural(len(lines), 'line')} on top of {base.name}."
        self.scope = base_player.scope
        self.place = base_player.place
        self.base = base
        self.lines = tuple(str(line) for line in lines)
        self._recipe = _Recipe(file, text, tuple(lines), base)
        self._own_code: Compiled | None = None  # its lines and its base, once they are compiled as one
        self._packed: dict[str, _Packed] = {}
        self._seconds_played = 0.0
        self._compiling = threading.Lock()  # it is taken once and never released, so that one thread compiles

    @cached_property
    def _symbol(self) -> str:
        """The name of its own code in the cache. It is empty if that code cannot be cached."""
        with self.scope:
            return symbol_of(self.strategy)

    @cached_property
    def _first_code(self) -> Compiled:
        """The interpreter, unless the cache has the playbook's own code already, which this then loads."""
        base_code = self.base.player.compiled
        self._own_code = stored_function(self._symbol) if self._symbol else None
        code = self._own_code if self._own_code else interpreter()
        return replace(code, template=str, unseeded=base_code.unseeded)  # an empty template is never inlined

    @property
    def compiled(self) -> Compiled:
        first_code = self._first_code  # it may load the own code, so it comes first
        return self._own_code if self._own_code else first_code

    def _packed_anew(self, values: dict[str, Value]) -> _Packed:
        base = self.base
        base_values = {name: values[name] for name in base.parameters}
        if WITHOUT_LINE in base_values:
            base_values[WITHOUT_LINE] = base.values[WITHOUT_LINE]  # the one in `values` is this playbook's own
        base_parameters = base.player.pack(base_values)
        kept = [line for number, line in enumerate(self._recipe.lines, 1) if number != values[WITHOUT_LINE]]
        parameters = with_program(super().pack(values), kept, base.player.compiled, base_parameters)
        return _Packed(parameters, base_parameters)

    def pack(self, values: dict[str, Value]) -> Integers:
        """The same array serves the interpreter and the compiled code."""
        key = repr(values)
        if key not in self._packed:
            self._packed.setdefault(key, self._packed_anew(values))  # another thread may have been quicker
        return self._packed[key].parameters

    def note_play(self, seconds: float, to_come: float) -> None:
        self._seconds_played += seconds
        if self._own_code:
            return
        pays = max(self._seconds_played, to_come) > _seconds_to_compile(len(self.lines))
        if pays and self._compiling.acquire(blocking=False):
            start_thread(self.compile_now)

    def compile_now(self) -> None:
        """Another process does it, since that can be stopped when the games are over, and gives its memory back."""
        if self.compiled is self._own_code or not self._symbol:
            return
        command = [sys.executable, "-m", __name__]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with suppress(OSError):
            tree = ProcessTree(command, environment, **pipes)
            tree.process.communicate(pickle.dumps(self))
            tree.kill()
        self._own_code = stored_function(self._symbol)

    def __reduce__(self) -> tuple[Any, ...]:
        return playbook_player, tuple(self._recipe)


_made: dict[Any, PlaybookPlayer] = {}


def playbook_player(file: str, text: str, lines: Sequence[Line], base: Entrant) -> PlaybookPlayer:
    """Each is compiled once, however many specs and jobs bring it."""
    base.must_compile("be the base of a playbook")
    key = (file, text, tuple(lines), base.player, base.identity, base.name, base.local_spec)
    if key not in _made:
        _made[key] = PlaybookPlayer(file, text, lines, base)
    return _made[key]


def flattened(entrant: Entrant) -> tuple[Entrant, tuple[Line, ...]]:
    """The strategy below all of an entrant's playbooks, if it has any, and their lines from the top."""
    lines = []
    bottom = entrant
    while bottom.base:
        for number, text in enumerate(bottom.lines, 1):
            if number != bottom.values[WITHOUT_LINE]:
                lines.append(read_line(text))
        bottom = bottom.loaded.base if bottom.loaded else bottom.base
    values = {name: entrant.values[name] for name in bottom.parameters}
    if values != bottom.values:
        bottom = bottom.using(values)
    return bottom, tuple(lines)


if __name__ == "__main__":
    player = pickle.load(sys.stdin.buffer)
    compile_strategy(player.strategy)
