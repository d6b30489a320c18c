"""Views that show less, for one strategy to hand to another. They isolate a habit with all else equal."""

from collections.abc import Callable
from typing import Any

import numpy as np

from durak_sim.engine.cardsets import ALL
from durak_sim.engine.jit import dual
from durak_sim.engine.native import count, native
from durak_sim.engine.view import View
from durak_sim.notation import Cards
from durak_sim.rules import MAX_PLAYERS

_NOTHING_KNOWN = np.zeros(MAX_PLAYERS, np.int64)
_NOTHING_KNOWN.flags.writeable = False


def _replacer(*names: str) -> Callable[[View, tuple[Any, ...]], View]:
    """`View._replace` for these fields, which numba lacks."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (view, values), (kind, given) = args, signature.args
        for place, index in enumerate(map(View._fields.index, names)):
            value = context.cast(builder, builder.extract_value(values, place), given[place], kind[index])
            view = builder.insert_value(view, value, index)
        if context.enable_nrt:
            context.nrt.incref(builder, kind, view)
        return view

    @native(lambda view, values: view, emit)
    def replace(view: View, values: tuple[Any, ...]) -> View:
        return view._replace(**dict(zip(names, values, strict=True)))

    return replace


_with_moves = _replacer("legal", "transfers")
_with_memory = _replacer("discards", "unseen", "known", "history")


@dual
def narrowed(view: View, legal: Cards, transfers: Cards) -> View:
    """The View with only these of its legal cards and transfers left."""
    return _with_moves(view, (view.legal & legal, view.transfers & transfers))


@dual
def forgetful(view: View) -> View:
    """The View of one who remembers nothing: every card that is not in sight now counts as unseen."""
    in_sight = view.hand | view.table | (view.trump_card if view.stock else 0)
    unseen = ALL & -(1 << 52 - view.rules.deck) & ~in_sight
    this_bout = view.history[len(view.history) - count(view.table) :]
    return _with_memory(view, (0, unseen, _NOTHING_KNOWN[: view.players], this_bout))
