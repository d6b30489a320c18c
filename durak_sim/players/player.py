"""The interface of every kind of player. A new kind subclasses Player and Agent, and is named in `specs.py`."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

from durak_sim.native.calls import Compiled
from durak_sim.native.structs import Integers
from durak_sim.players.identity.source import Source, path_from
from durak_sim.players.plugins.parameters import Parameter


class Player:
    """Code that can play. It can be pickled, to play in another process or on another machine."""

    agent: type[Any]  # its subclass of Agent
    kind = "a compiled strategy"  # for messages
    is_compiled = False  # if so, the engine calls `compiled` itself
    batched = False  # it is asked about many games at once, and is told of no start or end
    one_game_at_a_time = False
    needs_host = False  # it cannot play in the user's own process, even on one thread

    name: str
    source: Source
    folder = ""  # its own, as text, since a path of one system cannot be unpickled on another
    files: dict[str, bytes]  # those that it has loaded, by their names from there
    parameters: dict[str, Parameter]
    summary = ""
    place: tuple[str, int] | None = None  # the file and line of its definition
    pieces: tuple[str, ...] = ()  # of its source, if it was defined in Python
    lines: tuple[str, ...] = ()  # of a playbook
    base: Any = None  # the Entrant that a playbook builds on
    shares_its_file = False  # with other players

    def taking_along(self, files: Mapping[Path, bytes]) -> Self:
        """The same player, with further files for a process that cannot reach the originals."""
        return self

    def original_of(self, name: str) -> Path:
        """Where one of its `files` lies."""
        return path_from(self.folder, name)

    def address_in(self, folder: str, withheld: Collection[str] = ()) -> str:
        """What names it in a spec, where its own folder has been copied to this one, but for the `withheld` files."""
        return f"{folder}/{self.source.main}" + (f":{self.source.variable}" if self.shares_its_file else "")

    @property
    def compiled(self) -> Compiled:
        raise NotImplementedError

    def pack(self, values: dict[str, Any]) -> Integers:
        """The values of its parameters, as its compiled code reads them."""
        raise NotImplementedError

    def note_play(self, seconds: float, to_come: float) -> None:
        """It has played for so long, and will for so much longer. It may then find a faster `compiled`."""

    def compile_now(self) -> None:
        """Waits for the `compiled` that a long job would end up with."""

    def kill_after(self, move_seconds: float | None) -> float | None:
        """How long one move may take before its host is killed. One that can be stopped more gently gets longer."""
        return move_seconds
