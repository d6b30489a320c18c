"""What a player can work out about the others' cards. "They" are the defender, or in defence all the opponents."""

from durak_sim.game.cardsets import CLUBS, highest_card
from durak_sim.game.notation import Cards
from durak_sim.game.seats import among
from durak_sim.game.state import DEFEND
from durak_sim.native.intrinsics import count, pick
from durak_sim.native.jit import dual
from durak_sim.views.view import View

PAIRS_OF_BITS = CLUBS * 0b0101
LOW_PAIRS = CLUBS * 0b0011


@dual
def rival(view: View) -> int:
    return view.attacker if view.phase == DEFEND else view.defender


@dual
def is_opponent(view: View, seat: int) -> bool:
    return seat != view.seat and not among(view.allies, seat)


@dual
def their_cards(view: View) -> tuple[Cards, Cards]:
    """The cards that they are known to hold, and those that they could hold."""
    seat = rival(view)
    known = view.known[seat]
    size = view.counts[seat]
    if view.players > 2 and view.phase == DEFEND:
        for other in range(view.players):
            if other != seat and is_opponent(view, other):
                known = known | view.known[other]
                size = size + view.counts[other]
    hidden = size - count(known)
    return known | pick(hidden == count(view.unseen), view.unseen, 0), known | pick(hidden, view.unseen, 0)


@dual
def they_hold(view: View) -> Cards:
    return their_cards(view)[0]


@dual
def they_could_hold(view: View) -> Cards:
    return their_cards(view)[1]


@dual
def ranks_with(cards: Cards, least: int) -> Cards:
    """Every card of a rank of which `cards` has at least so many. The four bits of each rank do the sum."""
    halves = cards - (cards >> 1 & PAIRS_OF_BITS)
    counts = (halves & LOW_PAIRS) + (halves >> 2 & LOW_PAIRS)
    return (counts + (8 - min(max(least, 0), 5)) * CLUBS >> 3 & CLUBS) * 0b1111


@dual
def without_the_highest(cards: Cards, how_many: int) -> Cards:
    for _ in range(min(how_many, count(cards))):
        cards ^= highest_card(cards)
    return cards
