"""Views that show less, for one strategy to hand to another. They isolate a habit with all else equal."""

import numpy as np

from durak_sim.engine.cardsets import ALL
from durak_sim.engine.view import View
from durak_sim.native.intrinsics import count, replacer
from durak_sim.native.jit import dual
from durak_sim.notation import Cards
from durak_sim.rules import MAX_PLAYERS

_NOTHING_KNOWN = np.zeros(MAX_PLAYERS, np.int64)
_NOTHING_KNOWN.flags.writeable = False


_with_moves = replacer(View._fields, "legal", "transfers")
_with_memory = replacer(View._fields, "discards", "unseen", "known", "history")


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
