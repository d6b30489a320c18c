"""The words about a card. Each gives the cards of which it is true. A docstring is a note for the manual."""

from durak_sim.game import cardsets
from durak_sim.game.cardsets import (
    ALL,
    CLUBS,
    beaten_by,
    beaten_in_suit_by,
    rank_of,
    rank_or_higher,
    same_rank,
    several,
)
from durak_sim.game.notation import Cards
from durak_sim.game.seats import among
from durak_sim.native.intrinsics import count, each, pick
from durak_sim.playbooks.counting import (
    ranks_with,
    they_could_hold,
    they_hold,
    without_the_highest,
)
from durak_sim.playbooks.move_sets import PASSING, SHOWING, TRANSFERS, Moves, keep
from durak_sim.playbooks.word import LOWEST_RANK, RANK, card_fact, card_number
from durak_sim.views.view import View


@card_fact("it is a trump", "it is a plain card", "plain")
def trump(view: View) -> Cards:
    return view.trumps


@card_number("it is {}", RANK, 8, 9, 10, 11, 12, 13, 14)
def rank(view: View, least: int) -> Cards:
    return rank_or_higher(least - LOWEST_RANK)


@card_number("it is {} above the cheapest card that you can play", "rank", 1, 2, 3, 4, 6, 9)
def dearer_by(view: View, least: int) -> Cards:
    """The lowest trump counts as one rank above a plain ace."""
    ranks = view.rules.deck >> 2
    cheapest = cardsets.cheapest(view.legal | view.transfers, view.trumps)
    price = rank_of(cheapest) + pick(cheapest & view.trumps, ranks, 0) + least
    return rank_or_higher(price) & ~view.trumps | rank_or_higher(price - ranks) & view.trumps


@card_fact("it is cheap", "it is dear", "dear")
def cheap(view: View) -> Cards:
    """A plain card is cheap, and so is your lowest trump that can be played if no plain card can."""
    return ~view.trumps | cardsets.cheapest(view.legal | view.transfers, view.trumps)


@card_fact("it is your cheapest card", "it is not your cheapest card")
def cheapest(view: View) -> Cards:
    """Cards go by rank and then by suit, with the trumps last."""
    return cardsets.cheapest(view.hand, view.trumps)


@card_fact("it is your dearest card", "it is not your dearest card")
def dearest(view: View) -> Cards:
    return cardsets.dearest(view.hand, view.trumps)


@card_fact("it is one of a pair", "it is your only card of its rank", "single")
def paired(view: View) -> Cards:
    """A pair is two or more cards of one rank in your hand."""
    return cardsets.paired(view.hand)


@card_fact("it is one of a pair of plain cards", "it is not one of a pair of plain cards")
def plain_pair(view: View) -> Cards:
    return cardsets.paired(view.hand & ~view.trumps)


@card_number("you hold {} of its rank", "card", 3, 4)
def copies(view: View, least: int) -> Cards:
    return ranks_with(view.hand, least)


@card_number("you hold {} of its suit", "card", 2, 3, 4)
def suit_length(view: View, least: int) -> Cards:
    cards = 0
    for suit in range(4):
        cards |= pick(count(view.hand & CLUBS << suit) >= least, CLUBS << suit, 0)
    return cards


@card_fact("it is of your longest plain suit", "it is not of your longest plain suit")
def longest_suit(view: View) -> Cards:
    plain = view.hand & ~view.trumps
    return suit_length(view, cardsets.longest_suit(plain)) & plain


@card_fact("it is your highest card of its suit", "you hold a higher card of its suit", "backed")
def top_of_suit(view: View) -> Cards:
    return ~beaten_in_suit_by(view.hand)


@card_fact("its rank is on the table", "its rank is not on the table", "new_rank")
def on_table(view: View) -> Cards:
    return same_rank(view.table)


@card_fact("they could beat it", "they cannot beat it", "unbeatable")
def beatable(view: View) -> Cards:
    return beaten_by(they_could_hold(view), view.trumps)


@card_fact("they could beat it in its suit", "they cannot beat it in its suit", "unbeatable_in_suit")
def beatable_in_suit(view: View) -> Cards:
    return beaten_in_suit_by(they_could_hold(view))


@card_number("they could hold {} of its suit", "higher card", 2, 3, 4, 5)
def beaters(view: View, least: int) -> Cards:
    theirs = they_could_hold(view)
    lower = 0
    for suit in range(4):
        lower |= without_the_highest(theirs & CLUBS << suit, least - 1)
    return beaten_in_suit_by(lower) if least > 0 else ALL


@card_fact(
    "they are known to hold a higher card of its suit",
    "they are not known to hold a higher card of its suit",
    "no_known_beater",
)
def known_beater(view: View) -> Cards:
    return beaten_in_suit_by(they_hold(view))


@card_fact("they are known to hold a card that beats it", "they are not known to hold a card that beats it")
def surely_beaten(view: View) -> Cards:
    return beaten_by(they_hold(view), view.trumps)


@card_fact("it is the cheap card that is hardest to beat", "it is not the cheap card that is hardest to beat")
def hardest(view: View) -> Cards:
    """They could hold the fewest higher cards of its suit, and one that they are known to hold counts as five."""
    best = 0
    fewest = ALL
    theirs = they_could_hold(view)
    known = they_hold(view)
    for card in each(view.legal & cheap(view)):
        higher = cardsets.beaters(card, 0)
        own = count(higher & theirs) + 4 * count(higher & known)
        best = pick(own < fewest, 0, best) | pick(own <= fewest, card, 0)
        fewest = min(own, fewest)
    return best


@card_fact(
    "it has answers, on all of which you could throw in", "it has no answer, or one on which you could not throw in"
)
def covered(view: View) -> Cards:
    theirs = they_could_hold(view)
    by_its_own_rank = same_rank(theirs & view.trumps) & ~cardsets.paired(view.hand)
    return beaten_by(theirs, view.trumps) & ~(beaten_by(theirs & ~same_rank(view.hand), view.trumps) | by_its_own_rank)


@card_fact("you could throw in on every answer in its suit", "you could not throw in on every answer to it in its suit")
def covered_in_suit(view: View) -> Cards:
    """It is also true if they have no such answer."""
    return ~beaten_in_suit_by(they_could_hold(view) & ~same_rank(view.hand))


@card_fact("they could hold its rank", "they cannot hold its rank", "dead_rank")
def live_rank(view: View) -> Cards:
    return same_rank(they_could_hold(view))


@card_fact("they are known to hold its rank", "they are not known to hold its rank")
def rival_has_rank(view: View) -> Cards:
    return same_rank(they_hold(view))


@card_fact("your partner is known to hold its rank", "your partner is not known to hold its rank")
def partner_has_rank(view: View) -> Cards:
    known = 0
    for seat in range(view.players):
        known |= view.known[seat] if among(view.allies, seat) else 0
    return same_rank(known)


@card_fact("it lets them throw in a new rank", "it lets them throw in nothing new", "quiet")
def inviting(view: View) -> Cards:
    """Its rank is not on the table, they could hold that rank, and the attack has room."""
    return same_rank(pick(view.room, they_could_hold(view), 0)) & ~same_rank(view.table)


@card_number("it lets them throw in {}", "new card", 2, 3)
def invites(view: View, least: int) -> Cards:
    """It counts those of its rank that they could hold, if it is inviting."""
    return ranks_with(they_could_hold(view) & inviting(view), least)


@card_fact("it is the cheap card whose rank helps them least", "it is not the cheap card whose rank helps them least")
def quietest(view: View) -> Cards:
    """It is the one that invites the fewest cards. Several can tie."""
    cards = view.legal & cheap(view)
    throwable = they_could_hold(view) & inviting(view)
    for least in (3, 2, 1):
        cards = keep(cards, ~ranks_with(throwable, least))
    return cards


@card_fact(
    "it lets them throw in a card that you cannot beat",
    "it lets them throw in nothing new that you cannot beat",
    "safe",
)
def risky(view: View) -> Cards:
    theirs = they_could_hold(view)
    trumps = view.hand & view.trumps
    last_trump = pick(several(trumps), 0, trumps) & same_rank(theirs & ~beaten_in_suit_by(view.hand))
    return inviting(view) & (same_rank(theirs & ~beaten_by(view.hand, view.trumps)) | last_trump)


@card_fact(
    "it lets them throw in a card that you cannot beat in its suit",
    "it lets them throw in nothing new that you cannot beat in its suit",
    "safe_in_suit",
)
def risky_in_suit(view: View) -> Cards:
    return inviting(view) & same_rank(they_could_hold(view) & ~beaten_in_suit_by(view.hand))


@card_fact("it is laid as a transfer", "it is not laid as a transfer", names_moves=True)
def transfer(view: View) -> Moves:
    return TRANSFERS


@card_fact("it is shown to transfer", "it is not shown to transfer", names_moves=True)
def show(view: View) -> Moves:
    return SHOWING


@card_fact("it is the pass", "it is not the pass", names_moves=True)
def pass_(view: View) -> Moves:
    """In defence that is to take, and `take` names the same move."""
    return PASSING
