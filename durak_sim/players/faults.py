"""Saying what a strategy did wrong. Compiled code has no tracebacks, so the decision is repeated in Python."""

import sys
from contextlib import suppress
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from durak_sim.common.errors import StrategyError
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Move, show
from durak_sim.game.state import Phase
from durak_sim.native.calls import RAISED
from durak_sim.native.user_code import careful_numba
from durak_sim.players.plugins.origins import Place, users_line
from durak_sim.players.plugins.pickling import pickled_strategy, unpickled_strategy
from durak_sim.players.plugins.strategy import Strategy
from durak_sim.views.view import View


def _why_illegal(view: View, move: Move) -> str:
    """The end of a sentence about a strategy that made this illegal move."""
    flag = SHOW if move & SHOW else TRANSFER
    card = move & ~flag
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


class _Repetition(NamedTuple):
    """How a decision ended when it was repeated in Python."""

    returned: Any
    error: BaseException | None
    place: Place  # at which the strategy's own function was left


def _repeat_in_python(strategy: Strategy, values: dict[str, Any], view: View) -> _Repetition:
    """Asks the strategy again. A profiling function hears at which line it returns."""
    code = strategy.function.__code__
    place = (code.co_filename, code.co_firstlineno)

    def note_return(frame: FrameType, event: str, value: Any) -> None:
        nonlocal place
        if event == "return" and frame.f_code is code:
            place = (code.co_filename, frame.f_lineno)

    previous_profiler = sys.getprofile()
    sys.setprofile(note_return)
    try:
        # As in compiled code, NumPy's numbers raise if they are divided by zero, and wrap if they overflow.
        with careful_numba(), np.errstate(divide="raise", invalid="raise", over="ignore"):
            returned = strategy(view, **values)
    except (Exception, SystemExit) as error:
        return _Repetition(None, error, place)
    finally:
        sys.setprofile(previous_profiler)
    return _Repetition(returned, None, place)


def _why_raised(repetition: _Repetition) -> str:
    """The end of a sentence about a strategy whose compiled code raised an exception."""
    error = repetition.error
    if error is not None:
        kind = "ZeroDivisionError" if isinstance(error, FloatingPointError) else type(error).__name__
        return f"raised {kind}: {error}".rstrip(": .")
    if repetition.returned is None:
        return "returned None, but a move is one card or PASS"
    return "raised an exception when compiled, though not in Python: look for an overflow or an index"


def explain(strategy: Strategy, values: dict[str, Any], view: View, move: Move) -> tuple[str, Place]:
    """What a strategy did wrong in giving this move, and the file and line at which it did so."""
    with suppress(StrategyError):  # if it cannot be copied, its `njit` helpers stay compiled
        strategy = unpickled_strategy(pickled_strategy(strategy, interpreted=True))
    repetition = _repeat_in_python(strategy, values, view)
    if move != RAISED:
        return _why_illegal(view, move), repetition.place

    complaint = _why_raised(repetition)
    if repetition.error is not None:
        place_of_error = users_line(repetition.error, also=strategy.function.__code__.co_filename)
        if place_of_error is not None:
            return complaint, place_of_error
    return complaint, repetition.place
