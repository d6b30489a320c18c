from durak_sim import TRANSFER, View, strategy
from durak_sim.cards import cheapest


@strategy
def lowest(view: View) -> int:
    """Plays its lowest card, trumps last, and passes or takes only if it must. With that card it also transfers."""
    card = cheapest(view.legal | view.transfers, view.trumps)
    return card | TRANSFER if card & view.transfers else card
