"""A playbook as a player: its lines and its base become one compiled strategy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from durak_sim.files import digest
from durak_sim.identity.source import PLAYBOOK, Source
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.reading import read_line
from durak_sim.players.compiled import CompiledPlayer
from durak_sim.players.entrant import Entrant
from durak_sim.players.playbook_code import WITHOUT_LINE, strategy_of
from durak_sim.wording import plural


class PlaybookPlayer(CompiledPlayer):
    base: Entrant

    def __init__(self, file: str, text: str, lines: Sequence[Line], base: Entrant) -> None:
        below, main, name = cast(CompiledPlayer, base.player), Path(file).name, Path(file).stem
        files = {main: text.encode(errors="replace")}
        # Neither comments nor the place of the base have a say in its play.
        play = repr([*map(str, lines), base.code_key, base.values])
        source = Source.of(PLAYBOOK, files, main, name, digest(play.encode()), command=base.source.hash)
        super().__init__(strategy_of(lines, below.strategy, base.values), source)
        self.folder, self.files = str(Path(file).parent), files
        self.name, self.summary = name, f"{plural(len(lines), 'line')} on top of {base.name}."
        self.scope, self.place, self.base, self.lines = below.scope, below.place, base, tuple(map(str, lines))
        self._made_of = file, text, tuple(lines), base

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
    lines, bottom = list[Line](), entrant
    while bottom.base:
        lines += [read_line(text) for n, text in enumerate(bottom.lines, 1) if n != bottom.values[WITHOUT_LINE]]
        bottom = bottom.loaded.base if bottom.loaded else bottom.base
    values = {name: entrant.values[name] for name in bottom.parameters}
    return bottom if values == bottom.values else bottom.using(values), tuple(lines)
