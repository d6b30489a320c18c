"""A model of careless play. It is not fitted to games between people.

It looks only at its hand, the table and the stock, so it remembers no cards. A *plain* card is one that is no trump.

As a rule
1. Lead your cheapest card: the lowest plain card, or else the lowest trump.
2. Add every plain card to an attack. Add a trump only when the stock is empty, and never for a player who takes.
3. Transfer the attack if you can do so with a plain card.
4. Beat with a plain card of a rank that is on the table, else with one from a pair, and else with your cheapest card.

A slip
5. Lead, or beat with, the cheapest of your other plain cards. Forget to transfer.
6. If you can play only trumps, play another one, or take although your one trump would do.
7. Overlook a card that you would have added, or add a trump that you would have kept.

Even a careless player does not spend a trump, or take, where a plain card would do. So with just one plain card to lead
or to beat with there is no choice, and no slip.
"""

from typing import Annotated

from durak_sim import PASS, TRANSFER, Phase, Range, View, helper, strategy
from durak_sim.cards import cheapest, lowest_card, paired, same_rank

CHANCES = 1_000_000  # a chance is drawn as one of so many numbers


@helper
def usual_defence(view: View) -> int:
    plain_transfers = view.transfers & ~view.trumps
    if plain_transfers:
        return lowest_card(plain_transfers) | TRANSFER
    matching = view.legal & same_rank(view.table) & ~view.trumps
    if matching:
        return lowest_card(matching)
    from_pairs = view.legal & paired(view.hand) & ~view.trumps
    if from_pairs:
        return lowest_card(from_pairs)
    return cheapest(view.legal, view.trumps)


@helper
def usual_move(view: View) -> int:
    if view.phase == Phase.DEFEND:
        return usual_defence(view)
    card = cheapest(view.legal, view.trumps)
    keeps_its_trumps = view.stock > 0 or view.phase == Phase.PILE
    if view.phase != Phase.LEAD and card & view.trumps and keeps_its_trumps:
        return PASS
    return card


@helper
def slip(view: View, usual: int) -> int:
    """Another plausible move than the usual one, if there is any."""
    if view.phase != Phase.LEAD and view.phase != Phase.DEFEND:
        return cheapest(view.legal, view.trumps) if usual == PASS else PASS
    if usual & TRANSFER:
        return cheapest(view.legal, view.trumps)  # without a card, that is to take
    plain_cards = view.legal & ~view.trumps
    plausible = plain_cards if plain_cards else view.legal
    other_cards = plausible & ~usual
    if other_cards:
        return lowest_card(other_cards)
    return PASS if view.phase == Phase.DEFEND and not plain_cards else usual


@strategy
def casual(view: View, slips: Annotated[float, Range(0, 1)] = 0.1) -> int:
    """Plays sensibly, but remembers no cards, and is careless in one choice of ten (`slips`)."""
    usual = usual_move(view)
    has_slipped = view.noise % CHANCES < slips * CHANCES
    return slip(view, usual) if has_slipped else usual
