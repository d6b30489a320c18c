"""Views that show less, for one strategy to hand to another. They isolate a habit with all else equal."""

import numpy as np

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.game.cardsets import whole_deck
from durak_sim.game.notation import Cards
from durak_sim.game.state import SHOWED
from durak_sim.native.intrinsics import count, high_bit, replacer
from durak_sim.native.jit import dual
from durak_sim.views.view import View

# One card at a time on a row of zeros, so that a slice of it can stand for `known` with that card in any seat.
_ONE_KNOWN = np.zeros((53, 2 * MAX_PLAYERS), np.int64)
_ONE_KNOWN[1:, MAX_PLAYERS] = 1 << np.arange(52)
_ONE_KNOWN.flags.writeable = False

_with_moves = replacer(View._fields, "legal", "transfers", "shows")
_with_memory = replacer(View._fields, "discards", "unseen", "known", "history")


@dual
def narrowed(view: View, legal: Cards, transfers: Cards, shows: Cards | None = None) -> View:
    """The `view` with only the cards of `legal`, `transfers` and `shows` left to choose from, for another strategy.

    Without `shows`, a show counts as one of the `transfers`.

    >>> view = make_view(hand="6C 9D 9S", trump="AH")
    >>> show(strategies.lowest(narrowed(view, paired(view.legal), 0)))
    '9D'
    """
    may_show = transfers if shows is None else shows
    return _with_moves(view, (view.legal & legal, view.transfers & transfers, view.shows & may_show))


@dual
def forgetful(view: View) -> View:
    """The `view` of one who remembers nothing before this bout: every other card that is not in sight is unseen.

    >>> view = make_view(hand="6H 9S", trump="AH", known={1: "KC"})
    >>> show(view.known[1]), count(forgetful(view).known[1])
    ('KC', 0)
    """
    in_sight = view.hand | view.table | view.shown | (view.trump_card if view.stock else 0)
    this_bout = view.history[len(view.history) - count(view.table) - count(view.shown) :]
    holder = 0
    for event in this_bout:
        if event.kind == SHOWED:
            holder = event.seat + 0
    known = _ONE_KNOWN[high_bit(view.shown & ~view.table) + 1][MAX_PLAYERS - holder :][: view.players]
    return _with_memory(view, (0, whole_deck(view.rules.deck) & ~in_sight, known, this_bout))
