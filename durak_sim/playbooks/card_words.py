"""The words about a card. Each gives the cards of which it is true. A docstring is a note for the manual.

A defender throws nothing in, so in an attack the words about throwing in describe the ranks that they could hold.
"They" are the defender, or in defence all the opponents. A word that is a number takes a threshold, `least`, and gives
the cards whose number is at least `least`. The strings in a decorator are the word's English wordings (wordings.py).
"""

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
    cheapest_playable,
    ranks_with,
    they_could_hold,
    they_hold,
    they_took,
    without_the_highest,
)
from durak_sim.playbooks.memory import Memory
from durak_sim.playbooks.move_sets import PASSING, SHOWING, SUITS, TRANSFERS, Moves, keep
from durak_sim.playbooks.word import LOWEST_RANK, RANK, card_fact, card_number
from durak_sim.playbooks.wordings import Counted, InAdvice, Wording, YesOrNo
from durak_sim.views.view import View

NO_TRUMPS = 0
EXTRA_IF_KNOWN = 4  # in `hardest` a known card counts as five: one as a card that they could hold, and four more


@card_fact(
    "it is a trump",
    "it is a plain card",
    "plain",
    in_advice=InAdvice(noun=YesOrNo("trump", "plain card"), by_rank="the {} of trumps"),
    needs=Memory.NONE,
)
def trump(view: View) -> Cards:
    return view.trumps


@card_number(
    "it is {}",
    RANK,
    thresholds=(8, 9, 10, 11, 12, 13, 14),
    equals=YesOrNo("it has the rank of {}", "it does not have the rank of {}"),
    in_advice=InAdvice("that is {}", which_equals="of the rank of {}"),
    needs=Memory.NONE,
)
def rank(view: View, least: int) -> Cards:
    return rank_or_higher(least - LOWEST_RANK)


@card_number(
    "it is {} above the cheapest card that you can play",
    "rank",
    thresholds=(1, 2, 3, 4, 6, 9),
    some="it is at least 1 rank above the cheapest card that you can play",
    in_advice=InAdvice(
        "{} above your cheapest play", "as cheap as your cheapest play", which_at_most="within {} of your cheapest play"
    ),
    needs=Memory.NONE,
    is_hard_to_say=True,
)
def dearer_by(view: View, least: int) -> Cards:
    """The lowest trump counts as one rank above a plain ace."""
    ranks_in_deck = view.rules.deck >> 2
    card = cheapest_playable(view)
    price = rank_of(card) + pick(card & view.trumps, ranks_in_deck, 0)
    plain_cards = rank_or_higher(price + least) & ~view.trumps
    trumps = rank_or_higher(price + least - ranks_in_deck) & view.trumps
    return plain_cards | trumps


@card_fact(
    "it is cheap", "it is dear", "dear", in_advice=InAdvice(adjective=YesOrNo("cheap", "dear")), needs=Memory.NONE
)
def cheap(view: View) -> Cards:
    """A plain card is cheap, and so is your lowest trump that can be played if no plain card can."""
    return ~view.trumps | cheapest_playable(view)


@card_fact(
    "it wastes a trump",
    "it wastes no trump",
    "wastes_no_trump",
    in_advice=InAdvice("that wastes a trump", "that wastes no trump"),
    needs=Memory.NONE,
)
def wastes_trump(view: View) -> Cards:
    """A trump is wasted if you could play a plain card instead."""
    playable = view.legal | view.transfers
    return pick(playable & ~view.trumps, view.trumps, 0)


@card_fact(
    "it is your cheapest card",
    "it is not your cheapest card",
    in_advice=InAdvice("that is your cheapest card", "other than your cheapest card", by_itself="your cheapest card"),
    needs=Memory.NONE,
)
def cheapest(view: View) -> Cards:
    """Cards go by rank and then by suit, with the trumps last."""
    return cardsets.cheapest(view.hand, view.trumps)


@card_fact(
    "it is your dearest card",
    "it is not your dearest card",
    in_advice=InAdvice("that is your dearest card", "other than your dearest card", by_itself="your dearest card"),
    needs=Memory.NONE,
)
def dearest(view: View) -> Cards:
    return cardsets.dearest(view.hand, view.trumps)


@card_fact(
    "it is one of a pair",
    "it is your only card of its rank",
    "single",
    in_advice=InAdvice("from a pair", "that has no pair"),
    needs=Memory.NONE,
)
def paired(view: View) -> Cards:
    """A pair is two or more cards of one rank in your hand."""
    return cardsets.paired(view.hand)


@card_fact(
    "it is one of a pair of plain cards",
    "it is not one of a pair of plain cards",
    in_advice=InAdvice("from a plain pair", "that is not from a plain pair"),
    needs=Memory.NONE,
)
def plain_pair(view: View) -> Cards:
    return cardsets.paired(view.hand & ~view.trumps)


@card_number(
    "you hold {} of its rank",
    "card",
    thresholds=(3, 4),
    in_advice=InAdvice("of a rank in which you hold {}"),
    needs=Memory.NONE,
)
def copies(view: View, least: int) -> Cards:
    return ranks_with(view.hand, least)


@card_number(
    "you hold {} of its suit",
    "card",
    thresholds=(2, 3, 4),
    in_advice=InAdvice("from a suit in which you hold {}"),
    needs=Memory.NONE,
)
def suit_length(view: View, least: int) -> Cards:
    cards = 0
    for suit in range(SUITS):
        whole_suit = CLUBS << suit
        cards |= pick(count(view.hand & whole_suit) >= least, whole_suit, 0)
    return cards


@card_fact(
    "it is of your longest plain suit",
    "it is not of your longest plain suit",
    in_advice=InAdvice("from your longest plain suit", "from outside your longest plain suit"),
    needs=Memory.NONE,
)
def longest_suit(view: View) -> Cards:
    plain = view.hand & ~view.trumps
    return suit_length(view, cardsets.longest_suit(plain)) & plain


@card_fact(
    "it is your highest card of its suit",
    "you hold a higher card of its suit",
    "backed",
    in_advice=InAdvice("that is your highest of its suit", "that is not your highest of its suit"),
    needs=Memory.NONE,
)
def top_of_suit(view: View) -> Cards:
    return ~beaten_in_suit_by(view.hand)


@card_fact(
    "its rank is on the table",
    "its rank is not on the table",
    "new_rank",
    in_advice=InAdvice("of a rank on the table", "of a new rank"),
    needs=Memory.NONE,
)
def on_table(view: View) -> Cards:
    return same_rank(view.table)


@card_fact(
    "its suit is on the table",
    "its suit is not on the table",
    in_advice=InAdvice("of a suit on the table", "of a suit that is not on the table"),
    needs=Memory.NONE,
)
def suit_on_table(view: View) -> Cards:
    cards = 0
    for suit in range(SUITS):
        whole_suit = CLUBS << suit
        cards |= pick(view.table & whole_suit, whole_suit, 0)
    return cards


@card_fact(
    "they could beat it",
    "they cannot beat it",
    "unbeatable",
    in_advice=InAdvice("that they could beat", "that they cannot beat"),
    needs=Memory.ALL,
)
def beatable(view: View) -> Cards:
    return beaten_by(they_could_hold(view), view.trumps)


@card_fact(
    "they could beat it in its suit",
    "they cannot beat it in its suit",
    "unbeatable_in_suit",
    in_advice=InAdvice("that they could beat in its suit", "that they cannot beat in its suit"),
    needs=Memory.ALL,
)
def beatable_in_suit(view: View) -> Cards:
    return beaten_in_suit_by(they_could_hold(view))


@card_number(
    "they could hold {} of its suit",
    "higher card",
    thresholds=(2, 3, 4, 5),
    in_advice=InAdvice("that {} of its suit could beat"),
    needs=Memory.ALL,
    is_hard_to_say=True,
)
def beaters(view: View, least: int) -> Cards:
    theirs = they_could_hold(view)
    # A card has `least` beaters if a beater remains once their `least - 1` highest cards of its suit are removed.
    lower = 0
    for suit in range(SUITS):
        in_suit = theirs & (CLUBS << suit)
        lower |= without_the_highest(in_suit, least - 1)
    return beaten_in_suit_by(lower) if least > 0 else ALL


@card_fact(
    "they are known to hold a higher card of its suit",
    "they are not known to hold a higher card of its suit",
    "no_known_beater",
    in_advice=InAdvice(
        "that you know they can beat in its suit", "higher than any card of its suit that you know they hold"
    ),
    needs=Memory.ALL,
)
def known_beater(view: View) -> Cards:
    return beaten_in_suit_by(they_hold(view))


@card_fact(
    "they are known to hold a card that beats it",
    "they are not known to hold a card that beats it",
    in_advice=InAdvice("that you know they can beat", "that they cannot beat with a card that you know they hold"),
    needs=Memory.ALL,
)
def surely_beaten(view: View) -> Cards:
    return beaten_by(they_hold(view), view.trumps)


@card_fact(
    "it is the cheap card that is hardest to beat",
    "it is not the cheap card that is hardest to beat",
    in_advice=InAdvice(
        "that is hardest to beat",
        "other than the cheap card that is hardest to beat",
        adjective=YesOrNo("cheap"),
        is_superlative=True,
    ),
    needs=Memory.ALL,
    is_hard_to_say=True,
)
def hardest(view: View) -> Cards:
    """Count 1 for each higher card of its suit that they could hold, or 5 if it is known. The least is hardest."""
    best = 0
    fewest = ALL  # more than any count
    theirs = they_could_hold(view)
    known = they_hold(view)
    for card in each(view.legal & cheap(view)):
        higher = cardsets.beaters(card, NO_TRUMPS)
        answers = count(higher & theirs) + EXTRA_IF_KNOWN * count(higher & known)
        best = pick(answers < fewest, 0, best)
        best |= pick(answers <= fewest, card, 0)
        fewest = min(answers, fewest)
    return best


@card_fact(
    "it has answers, on all of which you could throw in",
    "it has no answer, or one on which you could not throw in",
    in_advice=InAdvice("that has answers, all of which you can match", "with no answer or one that you cannot match"),
    needs=Memory.ALL,
    is_hard_to_say=True,
)
def covered(view: View) -> Cards:
    """So they could beat it, but whatever they use, you hold that rank."""
    theirs = they_could_hold(view)
    has_an_answer = beaten_by(theirs, view.trumps)
    by_a_rank_not_held = beaten_by(theirs & ~same_rank(view.hand), view.trumps)
    # Once a single card is played, you no longer hold the rank of the trump that could beat it.
    by_its_own_rank = same_rank(theirs & view.trumps) & ~cardsets.paired(view.hand)
    return has_an_answer & ~(by_a_rank_not_held | by_its_own_rank)


@card_fact(
    "you could throw in on every answer in its suit",
    "you could not throw in on every answer to it in its suit",
    in_advice=InAdvice(
        "whose every answer in its suit you can match", "with an answer in its suit that you cannot match"
    ),
    needs=Memory.ALL,
    is_hard_to_say=True,
)
def covered_in_suit(view: View) -> Cards:
    """It is also true if they have no such answer."""
    of_ranks_not_held = they_could_hold(view) & ~same_rank(view.hand)
    return ~beaten_in_suit_by(of_ranks_not_held)


@card_fact(
    "they could hold its rank",
    "they cannot hold its rank",
    "dead_rank",
    in_advice=InAdvice("of a rank that they could hold", "of a rank that they cannot hold"),
    needs=Memory.ALL,
)
def live_rank(view: View) -> Cards:
    return same_rank(they_could_hold(view))


@card_fact(
    "they are known to hold its rank",
    "they are not known to hold its rank",
    in_advice=InAdvice("of a rank that you know they hold", "of a rank that they are not known to hold"),
    needs=Memory.ALL,
)
def rival_has_rank(view: View) -> Cards:
    return same_rank(they_hold(view))


@card_fact(
    "they took a card of its rank",
    "they took no card of its rank",
    in_advice=InAdvice("of a rank that they took", "of a rank that they did not take"),
    needs=Memory.PICKUPS,
)
def taken_rank(view: View) -> Cards:
    """What they took is every card that you saw go into their hand, until they play it."""
    return same_rank(they_took(view))


@card_fact(
    "they took a higher card of its suit",
    "they took no higher card of its suit",
    in_advice=InAdvice(
        "lower than a card of its suit that they took", "higher than any card of its suit that they took"
    ),
    needs=Memory.PICKUPS,
)
def taken_beater(view: View) -> Cards:
    return beaten_in_suit_by(they_took(view))


@card_fact(
    "they took a card that beats it",
    "they took no card that beats it",
    in_advice=InAdvice(
        "that they can beat with a card that they took", "that they cannot beat with a card that they took"
    ),
    needs=Memory.PICKUPS,
)
def taken_answer(view: View) -> Cards:
    return beaten_by(they_took(view), view.trumps)


@card_fact(
    "your partner is known to hold its rank",
    "your partner is not known to hold its rank",
    in_advice=InAdvice(
        "of a rank that you know your partner holds", "of a rank that your partner is not known to hold"
    ),
    needs=Memory.PICKUPS,
)
def partner_has_rank(view: View) -> Cards:
    known = 0
    for seat in range(view.players):
        if among(view.allies, seat):
            known |= view.known[seat]
    return same_rank(known)


@card_fact(
    "it lets them throw in a new rank",
    "it lets them throw in nothing new",
    "quiet",
    in_an_attack=Wording("it brings a new rank that they could hold", "it brings no new rank that they could hold"),
    in_advice=InAdvice("that lets them throw in a new rank", "that lets them throw in nothing new"),
    needs=Memory.ALL,
)
def inviting(view: View) -> Cards:
    """Its rank is not on the table, they could hold that rank, and the attack has room. That can hold of a lead too."""
    throwable = pick(view.room, they_could_hold(view), 0)
    return same_rank(throwable) & ~same_rank(view.table)


@card_number(
    "it lets them throw in {}",
    "new card",
    thresholds=(2, 3),
    in_an_attack=Wording(
        "it brings {} that they could hold",
        "it brings no new rank that they could hold",
        some="it brings a new rank that they could hold",
        counted=Counted(
            YesOrNo(
                "it brings a new rank of which they could hold {}", "it brings no new rank of which they could hold {}"
            ),
            "card",
        ),
    ),
    in_advice=InAdvice("that lets them throw in {}", "that lets them throw in nothing new"),
    has_ranges=False,
    needs=Memory.ALL,
)
def invites(view: View, least: int) -> Cards:
    """It counts those of its rank that they could hold, if it is inviting."""
    return ranks_with(they_could_hold(view) & inviting(view), least)


@card_fact(
    "it is the cheap card whose rank helps them least",
    "it is not the cheap card whose rank helps them least",
    in_an_attack=Wording(
        "it is the cheap card that is least likely to bring a new rank of theirs",
        "it is not the cheap card that is least likely to bring a new rank of theirs",
    ),
    in_advice=InAdvice(
        "that lets them throw in least",
        "other than the cheap card that lets them throw in least",
        which_in_an_attack=YesOrNo(
            "that is least likely to bring a new rank of theirs",
            "other than the cheap card that is least likely to bring a new rank of theirs",
        ),
        adjective=YesOrNo("cheap"),
        is_superlative=True,
    ),
    needs=Memory.ALL,
)
def quietest(view: View) -> Cards:
    """They could hold the fewest cards of its rank, where a rank on the table counts as none. Several can tie."""
    cards = view.legal & cheap(view)
    throwable = they_could_hold(view) & inviting(view)
    for invited in (3, 2, 1):  # they can hold at most three more cards of its rank
        cards = keep(cards, ~ranks_with(throwable, invited))
    return cards


@card_fact(
    "it lets them throw in a card that you cannot beat",
    "it lets them throw in nothing new that you cannot beat",
    "safe",
    in_an_attack=Wording(
        "it brings a new rank in which they could hold a card that you cannot beat",
        "it brings no new rank in which they could hold a card that you cannot beat",
    ),
    in_advice=InAdvice("that invites one you cannot beat", "that invites nothing you cannot beat"),
    needs=Memory.ALL,
    is_hard_to_say=True,
)
def risky(view: View) -> Cards:
    theirs = they_could_hold(view)
    of_unbeatable_ranks = same_rank(theirs & ~beaten_by(view.hand, view.trumps))
    # Once your last trump is played, you can beat a card only in its suit.
    trumps = view.hand & view.trumps
    last_trump = pick(several(trumps), 0, trumps)
    risky_last_trump = last_trump & same_rank(theirs & ~beaten_in_suit_by(view.hand))
    return inviting(view) & (of_unbeatable_ranks | risky_last_trump)


@card_fact(
    "it lets them throw in a card that you cannot beat in its suit",
    "it lets them throw in nothing new that you cannot beat in its suit",
    "safe_in_suit",
    in_an_attack=Wording(
        "it brings a new rank in which they could hold a card that you cannot beat in its suit",
        "it brings no new rank in which they could hold a card that you cannot beat in its suit",
    ),
    in_advice=InAdvice(
        "that invites one you cannot beat in its suit", "that invites nothing you cannot beat in its suit"
    ),
    needs=Memory.ALL,
    is_hard_to_say=True,
)
def risky_in_suit(view: View) -> Cards:
    unbeatable = they_could_hold(view) & ~beaten_in_suit_by(view.hand)
    return inviting(view) & same_rank(unbeatable)


@card_fact(
    "it is laid as a transfer",
    "it is not laid as a transfer",
    names_moves=True,
    in_advice=InAdvice(verb="transfer"),
    needs=Memory.NONE,
)
def transfer(view: View) -> Moves:
    return TRANSFERS


@card_fact(
    "it is shown to transfer",
    "it is not shown to transfer",
    names_moves=True,
    in_advice=InAdvice(verb="show the trump to transfer"),
    needs=Memory.NONE,
)
def show(view: View) -> Moves:
    return SHOWING


@card_fact("it is the pass", "it is not the pass", names_moves=True, needs=Memory.NONE)
def pass_(view: View) -> Moves:
    """In defence that is to take, and `take` names the same move."""
    return PASSING
