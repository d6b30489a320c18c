from durak_sim import TRANSFER, View, strategy
from durak_sim.cards import cheapest


@strategy
def lowest(view: View) -> int:
    """Plays its cheapest card, as a transfer if it can be one, and never passes or takes by choice."""
    card = cheapest(view.legal | view.transfers, view.trumps)
    return card | TRANSFER if card & view.transfers else card
