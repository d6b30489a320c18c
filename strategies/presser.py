from typing import Annotated

from durak_sim import Phase, Range, View, strategy
from durak_sim.cards import dearest
from durak_sim.strategies import lowest, thrifty


@strategy
def presser(view: View, short: Annotated[int, Range(0, 12)] = 1) -> int:
    """Attacks a defender who has at most `short` cards with its best plain card, or even a trump."""
    if view.phase in (Phase.LEAD, Phase.THROW) and view.counts[view.defender] <= short:
        plain = view.legal & ~view.trumps
        return dearest(plain, view.trumps) if plain else lowest(view)
    return thrifty(view)
