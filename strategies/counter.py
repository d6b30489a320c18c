from typing import Annotated

from durak_sim import Phase, Range, View, strategy
from durak_sim.cards import beaters, cheapest, count, each, rank_of, same_rank
from durak_sim.strategies import thrifty


@strategy
def counter(view: View, caution: Annotated[float, Range(0, 10)] = 2.0) -> int:
    """Remembers the cards. Beats with ranks that the attacker is unlikely to hold, and leads what is hard to beat.

    Each card that could answer its own counts as `caution` ranks, by the chance that the opponent holds it.
    """
    defending = view.phase == Phase.DEFEND
    if view.transfers or not (defending or view.phase == Phase.LEAD):
        return thrifty(view)
    opponent = view.attacker if defending else view.defender
    known = view.known[opponent]
    chance = (view.counts[opponent] - count(known)) / max(count(view.unseen), 1)
    best, least = cheapest(view.legal, view.trumps), 1000.0
    for card in each(view.legal & ~view.trumps):
        answers = same_rank(card) & ~same_rank(view.table) if defending else beaters(card, 0)
        danger = min(count(answers & known) + chance * count(answers & view.unseen), 1.0)
        if rank_of(card) + caution * danger < least:
            best, least = card, rank_of(card) + caution * danger
    return best
