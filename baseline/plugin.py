"""The strategy of lowest.c, as a user would write it."""

from durak_sim import TRANSFER, View, strategy
from durak_sim.cards import cheapest


@strategy
def plugin(view: View) -> int:
    """Plays the cheapest card that it may."""
    card = cheapest(view.legal | view.transfers, view.trumps)
    return card | TRANSFER if card & view.transfers else card
