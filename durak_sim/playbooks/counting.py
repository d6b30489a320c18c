"""What a player can work out about the cards. "They" are the defender, or in defence all the opponents."""

from durak_sim.game.cardsets import CLUBS, cheapest, highest_card
from durak_sim.game.notation import Card, Cards
from durak_sim.game.seats import among
from durak_sim.game.state import DEFEND
from durak_sim.native.intrinsics import count, pick
from durak_sim.native.jit import dual
from durak_sim.playbooks.move_sets import EVERY_SUIT
from durak_sim.views.view import View

# A rank has four bits, of which CLUBS has the lowest. So a pattern of four bits times CLUBS repeats it in every rank.
EVERY_OTHER_BIT = CLUBS * 0b0101
LOW_PAIRS = CLUBS * 0b0011
TOP_BIT_OF_RANK = 3
BEYOND_A_RANK = 5  # no rank has so many cards


@dual
def rival(view: View) -> int:
    return view.attacker if view.phase == DEFEND else view.defender


@dual
def is_opponent(view: View, seat: int) -> bool:
    return seat != view.seat and not among(view.allies, seat)


@dual
def their_hands(view: View) -> tuple[Cards, int]:
    """The cards that were seen to go into their hands and are still there, and how many cards they hold in all."""
    seat = rival(view)
    taken = view.known[seat]
    held = view.counts[seat]
    if view.players > 2 and view.phase == DEFEND:
        for other in range(view.players):
            if other != seat and is_opponent(view, other):
                taken |= view.known[other]
                held += view.counts[other]
    return taken, held


@dual
def they_took(view: View) -> Cards:
    taken, _ = their_hands(view)
    return taken


@dual
def their_cards(view: View) -> tuple[Cards, Cards]:
    """The cards that they surely hold, and those that they could hold."""
    taken, held = their_hands(view)
    hidden_count = held - count(taken)
    hold_all_unseen = hidden_count == count(view.unseen)
    surely_held = taken | pick(hold_all_unseen, view.unseen, 0)
    possibly_held = taken | pick(hidden_count, view.unseen, 0)
    return surely_held, possibly_held


@dual
def they_hold(view: View) -> Cards:
    surely_held, _ = their_cards(view)
    return surely_held


@dual
def they_could_hold(view: View) -> Cards:
    _, possibly_held = their_cards(view)
    return possibly_held


@dual
def trumps_left(view: View) -> Cards:
    """The trumps that are in any hand or in the stock."""
    cards = view.hand | view.unseen
    if view.stock:
        cards |= view.trump_card
    for seat in range(view.players):
        cards |= view.known[seat]
    return cards & view.trumps


@dual
def cheapest_playable(view: View) -> Card:
    return cheapest(view.legal | view.transfers, view.trumps)


@dual
def count_of_ranks(whole_ranks: Cards) -> int:
    """How many ranks a set of cards has. The set must have all four cards of each of its ranks."""
    return count(whole_ranks) >> 2


@dual
def ranks_with(cards: Cards, least: int) -> Cards:
    """Every card of a rank of which `cards` has at least `least`. Each rank is counted in its own four bits."""
    counts_of_two_suits = cards - ((cards >> 1) & EVERY_OTHER_BIT)
    counts = (counts_of_two_suits & LOW_PAIRS) + ((counts_of_two_suits >> 2) & LOW_PAIRS)
    needed = min(max(least, 0), BEYOND_A_RANK)
    # With this added, a count sets the top bit of its rank if and only if it is at least `needed`.
    raised = counts + ((1 << TOP_BIT_OF_RANK) - needed) * CLUBS
    clubs_of_those_ranks = (raised >> TOP_BIT_OF_RANK) & CLUBS
    return clubs_of_those_ranks * EVERY_SUIT


@dual
def without_the_highest(cards: Cards, how_many: int) -> Cards:
    for _ in range(min(how_many, count(cards))):
        cards ^= highest_card(cards)
    return cards
