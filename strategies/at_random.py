from durak_sim import TRANSFER, Phase, View, strategy
from durak_sim.cards import count, nth_card


@strategy
def random(view: View) -> int:
    """Picks any legal move with equal chance; passing or taking is one of them."""
    cards, transfers = count(view.legal), count(view.transfers)
    choice = view.noise % (cards + transfers + (view.phase != Phase.LEAD))
    if cards <= choice < cards + transfers:
        return nth_card(view.transfers, choice - cards) | TRANSFER
    return nth_card(view.legal, choice)  # past the last card this is no card, which is PASS
