from durak_sim import PASS, Phase, View, strategy
from durak_sim.strategies import lowest


@strategy
def thrifty(view: View) -> int:
    """Plays its cheapest card, but adds no trump to an attack while the stock lasts."""
    move = lowest(view)
    adding = view.phase != Phase.LEAD and view.phase != Phase.DEFEND
    return PASS if adding and move & view.trumps and view.stock else move
