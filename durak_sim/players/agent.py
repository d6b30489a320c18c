"""An entrant at play: it is told when a game starts and ends, and is asked to choose."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from durak_sim.game.state import GameState
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.views.turn import Told, Turn

Shared = TypeVar("Shared")


class Fault(Exception):
    """What a player did wrong, in a message that still lacks the position.

    It is about the slot at `place` among those asked. `moves` has the answers, if the others still hold.
    """

    def __init__(self, message: str, place: int = 0, moves: Integers | None = None) -> None:
        super().__init__(message)
        self.place = place
        self.moves = moves


class Games(Protocol):
    """The games in play, one in each slot. An agent shows its player nothing but a View."""

    rules: Rules
    matches: bool
    games: Integers
    jobs: Integers
    flat_views: Integers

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

    def __init__(self, entrant: Entrant, games: Games, resources: Resources, move_seconds: float | None) -> None:
        self.entrant = entrant
        self.games = games
        self.resources = resources
        self.move_seconds = move_seconds
        self.memory: Any = None  # what a copy of a Game takes along

    def start(self, slot: int, seat: int, number: int) -> None:
        """Hears that game `number` begins. A match is one game."""

    def choose(self, slots: list[int]) -> Any:
        """Gives a legal move for each slot, or raises Fault. Unless its player is `batched`, there is one slot."""
        raise NotImplementedError

    def end(self, slot: int, seat: int, score: float) -> None:
        """Hears that the game is over."""

    def files_read(self) -> set[str]:
        """The paths of the files that its player is known to have read."""
        return set()
