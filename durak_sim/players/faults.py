"""Saying what a strategy did wrong. Compiled code has no tracebacks, so the decision is repeated in Python."""

import sys
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

from durak_sim.common.errors import StrategyError
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Move, show
from durak_sim.game.state import Phase
from durak_sim.native.calls import RAISED
from durak_sim.native.user_code import careful_numba
from durak_sim.players.plugins.origins import users_line
from durak_sim.players.plugins.pickling import pickled_strategy, unpickled_strategy
from durak_sim.players.plugins.strategy import Strategy
from durak_sim.views.view import View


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


def explain(strategy: Strategy, values: dict[str, Any], view: View, move: Move) -> tuple[str, tuple[str, int]]:
    """What a strategy did wrong in giving this move, and the file and line at which it did so."""
    with suppress(StrategyError):
        strategy = unpickled_strategy(pickled_strategy(strategy, interpreted=True))
    code = strategy.function.__code__
    what = _why_illegal(view, move)
    place = (code.co_filename, code.co_firstlineno)

    def note_return(frame: FrameType, event: str, value: Any) -> None:
        nonlocal place
        if event == "return" and frame.f_code is code:
            place = code.co_filename, frame.f_lineno

    profiler = sys.getprofile()
    sys.setprofile(note_return)
    try:
        with careful_numba(), np.errstate(divide="raise", invalid="raise", over="ignore"):
            returned = strategy(view, **values)
        if move == RAISED:
            compiled_only = "raised an exception when compiled, though not in Python: look for an overflow or an index"
            what = "returned None, but a move is one card or PASS" if returned is None else compiled_only
    except (Exception, SystemExit) as error:
        if move == RAISED:
            kind = "ZeroDivisionError" if isinstance(error, FloatingPointError) else type(error).__name__
            what = f"raised {kind}: {error}".rstrip(": .")
            place = users_line(error, code.co_filename) or place
    finally:
        sys.setprofile(profiler)
    return what, place
