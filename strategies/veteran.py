"""Ten rules that a person can follow at a table, from what `master` does and folk advice misses.

It is *late* when at most two cards are left to draw. A *plain* card is one that is not a trump. Some rules give each
card a number, which starts as its rank: 6 to 10, and 11 to 14 for the jack to the ace.

Leading
1. When it is late, lead a card that the defender cannot beat, provided that you hold such a card in all of your ranks,
   or in all but one.
2. Otherwise lead the plain card with the lowest number. Subtract 1 for each card that you hold of its suit.
3. When it is late, also subtract 2 for each card that you hold of its rank. Subtract 6 more if the defender could beat
   it, but only with other ranks that you hold.

Defending
4. If transfers are allowed, transfer with a plain card, but never with a trump.
5. Beat with the plain card that has the lowest number. If no plain card will do, use the trump with the lowest. If a
   card's rank is new to the table, first add 3 for each card of that rank that your opponents could throw in.
6. When it is late, add 6 for each such card instead, 3 more if your card is from a pair, and 12 more if it is a trump.
   Then beat with the lowest number, trump or not.
7. In a duel with five or more cards to draw, take rather than spend a trump in three cases: that trump is a queen or
   higher, a trump lies on the table, or you hold seven cards or more.

Adding to an attack
8. Throw in every plain card.
9. Throw in a trump only if the stock will have at most one card once you and the defender have drawn.
10. When the defender gives up, add no trumps. Add no kings or aces either while the stock lasts.
"""

from durak_sim import PASS, TRANSFER, Phase, View, helper, strategy
from durak_sim.cards import (
    KING,
    QUEEN,
    beaters,
    cheapest,
    count,
    each,
    lowest_card,
    paired,
    rank_of,
    same_rank,
    same_suit,
)

LATE = 2
NEVER = 100  # more than any card can count


@helper
def could_hold(view: View, seat: int) -> int:
    known = view.known[seat]
    return known | view.unseen if view.counts[seat] > count(known) else known


@helper
def lead(view: View) -> int:
    theirs, late, unbeatable = could_hold(view, view.defender), view.stock <= LATE, 0
    for card in each(view.legal):
        if not beaters(card, view.trumps) & theirs:
            unbeatable |= card
    others = view.legal & ~same_rank(unbeatable)
    if late and unbeatable and not others & ~same_rank(lowest_card(others)):
        return cheapest(unbeatable, view.trumps)
    best, least = cheapest(view.legal, view.trumps), NEVER
    for card in each(view.legal & ~view.trumps):
        price = rank_of(card) - count(view.hand & same_suit(card))
        if late:
            answers, other_ranks = beaters(card, view.trumps) & theirs, same_rank(view.hand) & ~same_rank(card)
            price -= 2 * count(view.hand & same_rank(card))
            if answers and not answers & ~other_ranks:
                price -= 6
        if price < least:
            best, least = card, price
    return best


@helper
def cheapest_answer(view: View) -> int:
    throwable = 0
    for seat in range(view.players):
        if view.room and seat != view.seat and not view.allies >> seat & 1:
            throwable |= could_hold(view, seat) & ~same_rank(view.table)
    late, best, least = view.stock <= LATE, PASS, NEVER
    for card in each(view.legal):
        price = rank_of(card) + (6 if late else 3) * count(throwable & same_rank(card))
        if late and card & paired(view.hand):
            price += 3
        if card & view.trumps:
            price += 12 if late else NEVER // 2
        if price < least:
            best, least = card, price
    return best


@helper
def defend(view: View) -> int:
    if view.transfers & ~view.trumps:
        return cheapest(view.transfers, view.trumps) | TRANSFER
    card = cheapest_answer(view)
    worth_taking = rank_of(card) >= QUEEN or view.table & view.trumps != 0 or count(view.hand) >= 7
    return PASS if card & view.trumps and view.players == 2 and view.stock >= 5 and worth_taking else card


@helper
def add(view: View) -> int:
    card = cheapest(view.legal, view.trumps)
    if view.phase == Phase.PILE:
        return PASS if card & view.trumps or (view.stock and rank_of(card) >= KING) else card
    to_draw = max(view.rules.hand - count(view.hand), 0) + max(view.rules.hand - view.counts[view.defender], 0)
    return PASS if card & view.trumps and view.stock - to_draw > 1 else card


@strategy
def veteran(view: View) -> int:
    """Follows ten rules that a person could use at a table. It counts the cards, and plans for the end of the stock."""
    if view.phase == Phase.LEAD:
        return lead(view)
    return defend(view) if view.phase == Phase.DEFEND else add(view)
