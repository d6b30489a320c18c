"""Saying what a strategy did wrong. Compiled code has no tracebacks, so the decision is repeated in Python."""

import linecache
import sys
import traceback
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

from durak_sim.errors import StrategyError
from durak_sim.game.state import GameState, Phase
from durak_sim.native.calls import RAISED
from durak_sim.native.user_code import careful_numba
from durak_sim.notation import PASS, SHOW, TRANSFER, Move, show
from durak_sim.players.entrant import Entrant
from durak_sim.players.program_process import Program
from durak_sim.plugins.origins import is_library
from durak_sim.plugins.pickling import freeze, thaw
from durak_sim.views.view import View, snapshot


def _why_illegal(view: View, move: Move) -> str:
    card = move & ~(SHOW if move & SHOW else TRANSFER)
    if move == PASS:
        return "passed, but the attacker must lead a card"
    if not 0 < card < TRANSFER:
        return f"returned {move}, which is no card"
    if card.bit_count() > 1:
        return f"returned several cards ({show(card)}), but a move is one card"
    if not card & view.hand:
        return f"played {show(card)}, which is not in its hand"
    if move & SHOW:
        return f"tried to show {show(card)}, which is not in view.shows"
    if move & TRANSFER:
        return f"tried to transfer with {show(card)}, which is not in view.transfers"
    if view.phase == Phase.DEFEND:
        hint = " (to transfer, return card | TRANSFER)" if card & view.transfers else ""
        return f"played {show(card)}, which does not beat {show(view.to_beat)}{hint}"
    return f"played {show(card)}, whose rank is not on the table"


def _title(entrant: Entrant) -> str:
    return entrant.label or entrant.source.get("variable") or entrant.strategy


def introduce(entrant: Entrant) -> str:
    """The player, and where it is to be found."""
    player = entrant.playable.strategy
    if isinstance(player, Program):
        return f"{entrant.label} ({player.name})" if entrant.label else player.name
    return f"{_title(entrant)} ({player.place[0]}, line {player.place[1]})"


def blame(entrant: Entrant, what: str, place: tuple[str, int] | None = None) -> str:
    """A sentence on what a strategy or a bot did, with the line if it is known."""
    if place is None:
        return f"{introduce(entrant)} {what}."
    source = linecache.getline(*place).strip()
    return f"{_title(entrant)} ({place[0]}, line {place[1]}) {what}." + (f"\n    {source}" if source else "")


def explain(entrant: Entrant, game: GameState, move: Move) -> str:
    """The strategy, its line, what it did and the position."""
    strategy, view = entrant.playable.function, snapshot(game)
    with suppress(StrategyError):
        strategy = thaw(freeze(strategy, interpreted=True))
    code = strategy.function.__code__
    place = [code.co_filename, code.co_firstlineno]
    what = _why_illegal(view, move)

    def note_return(frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and frame.f_code is code:
            place[1] = frame.f_lineno

    profiler = sys.getprofile()
    sys.setprofile(note_return)
    try:
        with careful_numba(), np.errstate(divide="raise", invalid="raise", over="ignore"):
            returned = strategy(view, **entrant.values)
        if move == RAISED:
            compiled_only = "raised an exception when compiled, though not in Python: look for an overflow or an index"
            what = "returned None, but a move is one card or PASS" if returned is None else compiled_only
    except (Exception, SystemExit) as error:
        if move == RAISED:
            frames = traceback.extract_tb(error.__traceback__)
            users = [frame for frame in frames if frame.filename == code.co_filename or not is_library(frame.filename)]
            place = [users[-1].filename, users[-1].lineno or 0] if users else place
            kind = "ZeroDivisionError" if isinstance(error, FloatingPointError) else type(error).__name__
            what = f"raised {kind}: {error}".rstrip(": .")
    finally:
        sys.setprofile(profiler)
    return f"{blame(entrant, what, (str(place[0]), int(str(place[1]))))}\n{view}"
