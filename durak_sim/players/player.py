"""The interface of every kind of player. A new kind subclasses Player and Agent, and is named in `specs.py`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from durak_sim.game.state import GameState
from durak_sim.identity.source import Source
from durak_sim.native.calls import Compiled
from durak_sim.native.structs import Words
from durak_sim.plugins.parameters import Parameter
from durak_sim.rules import Rules
from durak_sim.views.turn import Told, Turn

if TYPE_CHECKING:
    from durak_sim.players.entrant import Entrant

Shared = TypeVar("Shared")


class Fault(Exception):
    """What a player did wrong, in a message that still lacks the position.

    It is about the slot at `place` among those asked. `moves` has the answers, if the others still hold.
    """

    def __init__(self, message: str, place: int = 0, moves: Words | None = None) -> None:
        super().__init__(message)
        self.place, self.moves = place, moves


class Games(Protocol):
    """The games in play, one in each slot. An agent shows its player nothing but a View."""

    rules: Rules
    matches: bool
    games: Words
    jobs: Words
    flat_views: Words

    def state(self, slot: int) -> GameState: ...

    def turn(self, slot: int, told: Told) -> Turn: ...


class Resources:
    """What agents keep from one job to the next, such as running programs. It lasts for one command, or one Game."""

    def __init__(self) -> None:
        self._kept: dict[Any, Any] = {}
        self.warnings: list[str] = []

    def get(self, make: Callable[[], Shared]) -> Shared:
        """The one thing that `make` makes here. If it has a method `close`, that is called in the end."""
        if make not in self._kept:
            self._kept[make] = make()
        return self._kept[make]

    def close(self) -> None:
        while self._kept:
            getattr(self._kept.popitem()[1], "close", lambda: None)()


class Agent:
    """An entrant at play, in any number of seats of the games."""

    def __init__(self, entrant: "Entrant", games: Games, resources: Resources, move_seconds: float | None) -> None:
        self.entrant, self.games, self.resources, self.move_seconds = entrant, games, resources, move_seconds
        self.memory: Any = None  # what a copy of a Game takes along

    def start(self, slot: int, seat: int, number: int) -> None:
        """Game `number` begins. A match is one game."""

    def choose(self, slots: list[int]) -> Any:
        """Gives a legal move for each slot, or raises Fault. Unless its player is `batched`, there is one slot."""
        raise NotImplementedError

    def end(self, slot: int, seat: int, score: float) -> None:
        """The game is over."""


class Player:
    """Code that can play. It can be pickled, to play in another process or on another machine."""

    agent: type[Agent]
    kind = "a compiled strategy"  # for messages
    is_compiled = False  # if so, the engine calls `compiled` itself
    batched = False  # it is asked about many games at once, and is told of no start or end
    one_game_at_a_time = False
    needs_host = False  # it cannot play in the user's own process, even on one thread

    name: str
    source: Source
    files: dict[str, bytes]  # by their names in a run folder
    parameters: dict[str, Parameter]
    summary = ""
    place: tuple[str, int] | None = None  # the file and line of its definition
    pieces: tuple[str, ...] = ()  # of its fingerprint
    home = ""  # the folder of a player that may read files which `source` does not list

    @property
    def compiled(self) -> Compiled:
        raise NotImplementedError

    def pack(self, values: dict[str, Any]) -> Words:
        """The values of its parameters, as its compiled code reads them."""
        raise NotImplementedError

    def kill_after(self, move_seconds: float | None) -> float | None:
        """How long one move may take before its host is killed. One that can be stopped more gently gets longer."""
        return move_seconds
