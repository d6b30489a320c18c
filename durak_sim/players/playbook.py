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
from typing import Any, cast

from durak_sim.common.background import started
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


class PlaybookPlayer(CompiledPlayer):
    base: Entrant

    def __init__(self, file: str, text: str, lines: Sequence[Line], base: Entrant) -> None:
        below = cast(CompiledPlayer, base.player)
        main = Path(file).name
        name = Path(file.removesuffix(".txt")).stem
        files = {main: text.encode(errors="replace")}
        # Neither comments nor the place of the base have a say in its play.
        play = repr([*map(str, lines), base.code_key, base.values])
        source = Source.of(PLAYBOOK, files, main, name, digest(play.encode()), command=base.source.hash)
        super().__init__(strategy_of(lines, below.strategy, base.values), source)
        self.folder = str(Path(file).parent)
        self.files = files
        self.name = name
        self.summary = f"{plural(len(lines), 'line')} on top of {base.name}."
        self.scope = below.scope
        self.place = below.place
        self.base = base
        self.lines = tuple(map(str, lines))
        self._made_of = file, text, tuple(lines), base
        self._own: Compiled | None = None
        self._packed: dict[str, tuple[Integers, Integers]] = {}
        self._seconds = 0.0
        self._compiling = threading.Lock()

    @cached_property
    def _symbol(self) -> str:
        with self.scope:
            return symbol_of(self.strategy)

    @cached_property
    def _interpreted(self) -> Compiled:
        base = self.base.player.compiled
        self._own = stored_function(self._symbol) if self._symbol else None
        return replace(self._own or interpreter(), template=str, unseeded=base.unseeded)

    @property
    def compiled(self) -> Compiled:
        at_first = self._interpreted
        return self._own or at_first

    def pack(self, values: dict[str, Value]) -> Integers:
        """The same words serve the interpreter and the compiled code."""
        if (key := repr(values)) not in self._packed:
            base = self.base
            lines = self._made_of[2]
            handed_on = base.player.pack(
                {name: (base.values if name == WITHOUT_LINE else values)[name] for name in base.parameters}
            )
            kept = [line for number, line in enumerate(lines, 1) if number != values[WITHOUT_LINE]]
            self._packed.setdefault(
                key, (with_program(super().pack(values), kept, base.player.compiled, handed_on), handed_on)
            )
        return self._packed[key][0]

    def note_play(self, seconds: float, to_come: float) -> None:
        self._seconds += seconds
        lines = self._made_of[2]
        needed = COMPILING_SECONDS * (1 + len(lines)) * max(len(lines) / 20, 1)
        if not self._own and max(self._seconds, to_come) > needed and self._compiling.acquire(blocking=False):
            started(self.compile_now)

    def compile_now(self) -> None:
        """Another process does it, since that can be stopped when the games are over, and gives its memory back."""
        if self.compiled is self._own or not self._symbol:
            return
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with suppress(OSError):
            tree = ProcessTree([sys.executable, "-m", __name__], environment, **pipes)
            tree.process.communicate(pickle.dumps(self))
            tree.kill()
        self._own = stored_function(self._symbol)

    def __reduce__(self) -> tuple[Any, ...]:
        return playbook_player, self._made_of


_made: dict[Any, PlaybookPlayer] = {}


def playbook_player(file: str, text: str, lines: Sequence[Line], base: Entrant) -> PlaybookPlayer:
    """Each is compiled once, however many specs and jobs bring it."""
    base.must_compile("be the base of a playbook")
    if (key := (file, text, tuple(lines), base.player, base.identity, base.name, base.local_spec)) not in _made:
        _made[key] = PlaybookPlayer(file, text, lines, base)
    return _made[key]


def flattened(entrant: Entrant) -> tuple[Entrant, tuple[Line, ...]]:
    """The strategy below all of an entrant's playbooks, if it has any, and their lines from the top."""
    lines = list[Line]()
    bottom = entrant
    while bottom.base:
        lines += [read_line(text) for n, text in enumerate(bottom.lines, 1) if n != bottom.values[WITHOUT_LINE]]
        bottom = bottom.loaded.base if bottom.loaded else bottom.base
    values = {name: entrant.values[name] for name in bottom.parameters}
    return bottom if values == bottom.values else bottom.using(values), tuple(lines)


if __name__ == "__main__":
    compile_strategy(pickle.load(sys.stdin.buffer).strategy)
