from durak_sim import Phase, View, strategy
from durak_sim.cards import cheapest, same_rank
from durak_sim.strategies import thrifty


@strategy
def matcher(view: View, with_trumps: bool = False) -> int:
    """Beats with a rank that is already on the table, so that nothing new can be thrown in."""
    matching = view.legal & same_rank(view.table)
    if not with_trumps:
        matching &= ~view.trumps
    if view.phase == Phase.DEFEND and matching and not view.transfers:
        return cheapest(matching, view.trumps)
    return thrifty(view)
