"""A seat in one game that is played from Python: by a new instance of a bot, or by a program's process."""

import ctypes
import traceback
from collections.abc import Callable
from typing import Any

from durak_sim.errors import InputError, quoted
from durak_sim.game.state import GameState
from durak_sim.native.structs import Words
from durak_sim.notation import Move
from durak_sim.players.compiler import pack
from durak_sim.players.entrant import Entrant
from durak_sim.players.faults import blame, introduce
from durak_sim.players.program_process import (
    PROTOCOL,
    USUAL_MOVE_SECONDS,
    ProgramFault,
    Running,
)
from durak_sim.plugins.bots import Batch
from durak_sim.plugins.origins import is_library
from durak_sim.plugins.processes import Processes
from durak_sim.views.flat import column, short_noise
from durak_sim.views.observation import as_actions, observe
from durak_sim.views.turn import Turn, message_line, move_in

_C_STRATEGY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)


class Fault(Exception):
    """What an entrant did wrong, in a message that still lacks the position."""


class Overtime(BaseException):
    """Raised within a bot that takes too long. Unlike an Exception, a bot will not catch it by accident."""


RAISED_BY_BOTS = (Exception, SystemExit, Overtime)


def _fault_of(entrant: Entrant, error: BaseException) -> Fault:
    """It names the bot's own line."""
    frames = traceback.extract_tb(error.__traceback__)
    users = [frame for frame in frames if not (is_library(frame.filename) or frame.filename.startswith("<frozen"))]
    place = (users[-1].filename, users[-1].lineno or 0) if users else None
    return Fault(blame(entrant, f"raised {type(error).__name__}: {error}"[:2000].rstrip(": ."), place))


def _not_legal(answer: object) -> str:
    return f"answered {quoted(answer)}, which is not one of its legal moves"


class BotSeat:
    def __init__(self, entrant: Entrant) -> None:
        self.entrant = entrant
        self._bot: Any = None
        self.told = 0  # events of this round

    def __getstate__(self) -> dict[str, Any]:
        """What the bot remembers. Whoever copies it gives the copy its entrant."""
        return {"_bot": self._bot, "told": self.told}

    def choose(self, turn: Turn) -> Move:
        try:
            if self._bot is None:
                self._bot = self.entrant.playable.bot.kind(**self.entrant.values)
            answer = self._bot.choose(turn)
        except RAISED_BY_BOTS as error:
            raise _fault_of(self.entrant, error) from None
        if (move := move_in(turn, answer)) is None:
            raise Fault(blame(self.entrant, _not_legal(answer)))
        return move

    def end(self, message: dict[str, Any]) -> None:
        pass


class ProgramSeat:
    """A program that has failed is started afresh at its next turn, and is then told the whole round so far."""

    def __init__(
        self, entrant: Entrant, processes: Processes, start: dict[str, Any], move_seconds: float | None
    ) -> None:
        self.entrant, self._processes, self._start = entrant, processes, start
        self._key = entrant.playable.program, start["seat"]
        self._seconds = move_seconds or USUAL_MOVE_SECONDS
        self.told = 0
        self._running = processes.find(*self._key)
        if self._running:
            self._running.tell(start)

    def _started(self) -> Running:
        if not self._running:
            self._running = self._processes.start(*self._key)
            self._running.tell(self._start)
        return self._running

    def choose(self, turn: Turn) -> Move:
        try:
            running = self._started()
            answer = running.ask(message_line(turn), self._seconds)
            if (move := move_in(turn, answer)) is None:
                raise running.fault(_not_legal(answer))
        except ProgramFault as fault:
            self._processes.drop(*self._key)
            self._running, self.told = None, 0
            what, *tail = fault.args
            raise Fault("\n".join(filter(None, [f"{introduce(self.entrant)} {what}.", *tail]))) from None
        return move

    def end(self, message: dict[str, Any]) -> None:
        if self._running:
            self._running.tell(message)
            self._running.flush(self._seconds)
            self._running.rest()


def ask_compiled(entrant: Entrant, game: GameState) -> Move:
    """One decision, which may be illegal."""
    values, code = pack(entrant.playable.function, entrant.values), entrant.playable.compiled
    return _C_STRATEGY(code.address)(game.words.ctypes.data, values.ctypes.data, game.legal)


def start_message(number: int, seat: int, rules: dict[str, Any]) -> dict[str, Any]:
    return {"type": "start", "protocol": PROTOCOL, "game": number, "seat": seat, "rules": rules}


def end_message(game: GameState, is_match: bool, score: float) -> dict[str, Any]:
    """In a match, a seat's place is the number of seats with fewer points."""
    places, points = (row[: game.rules.players].tolist() for row in (game.places, game.points))
    if not is_match:
        return {"type": "end", "places": places, "score": score}
    places = [sum(other < mine for other in points) for mine in points]
    return {"type": "end", "places": places, "score": score, "points": points}


def batch_of(flat_views: Words, players: int) -> Batch:
    return Batch(
        flat_views[:, column("seat")].copy(), *observe(flat_views, players), short_noise(flat_views[:, column("noise")])
    )


def batch_actions(entrant: Entrant, bot: Callable[[], Any], batch: Batch) -> Words:
    """Some of them may be illegal."""
    try:
        answer = bot().choose(batch)
    except RAISED_BY_BOTS as error:
        raise _fault_of(entrant, error) from None
    try:
        return as_actions(answer, len(batch.seat))
    except InputError as error:
        raise Fault(blame(entrant, f"gave a wrong answer: {error}")) from None
