"""The words about a position. A docstring is a note for the manual."""

from durak_sim.game.cardsets import JACK, beaten_by, highest_card, rank_of, rank_or_higher, same_rank
from durak_sim.game.seats import among
from durak_sim.game.state import DEFEND
from durak_sim.native.intrinsics import count
from durak_sim.playbooks.counting import count_of_ranks, is_opponent, rival, they_could_hold, they_hold, trumps_left
from durak_sim.playbooks.memory import Memory
from durak_sim.playbooks.word import LOWEST_RANK, RANK, position_fact, position_number
from durak_sim.playbooks.wordings import SignedWordings, Wording, YesOrNo
from durak_sim.views.view import View

LEVEL = YesOrNo("the points are level", "the points are not level")


@position_number(
    "the stock has {}",
    "card",
    thresholds=(1, 2, 3, 4, 5, 7, 9, 12, 16),
    none="the stock is empty",
    some="the stock has cards",
    for_short=Wording(some="the stock lasts"),
    follows_while=True,
    needs=Memory.NONE,
)
def stock(view: View) -> int:
    return view.stock


@position_number(
    "the stock will have {} after this bout",
    "card",
    thresholds=(1, 2, 3, 5, 8),
    none="the stock will be empty after this bout",
    needs=Memory.NONE,
)
def stock_after(view: View) -> int:
    """It supposes that everyone draws up from the hands that they hold now."""
    left = view.stock
    for seat in range(view.players):
        left -= max(view.rules.hand - view.counts[seat], 0)
    return max(left, 0)


@position_number(
    "you hold {}", "card", thresholds=(2, 3, 4, 5, 6, 7, 8, 10), of_another=Wording("it holds {}"), needs=Memory.NONE
)
def my_cards(view: View) -> int:
    return count(view.hand)


@position_number("you hold {}", "trump", thresholds=(1, 2, 3, 4), of_another=Wording("it holds {}"), needs=Memory.NONE)
def my_trumps(view: View) -> int:
    return count(view.hand & view.trumps)


@position_number(
    "you hold {}", "plain card", thresholds=(1, 2, 3, 4, 5, 7), of_another=Wording("it holds {}"), needs=Memory.NONE
)
def my_plain_cards(view: View) -> int:
    """A plain card is one that is no trump."""
    return count(view.hand & ~view.trumps)


@position_number(
    "you hold {}", "rank", thresholds=(2, 3, 4, 5, 6), of_another=Wording("it holds {}"), needs=Memory.NONE
)
def my_ranks(view: View) -> int:
    return count_of_ranks(same_rank(view.hand))


@position_number(
    "you hold {} of which they could beat every card",
    "rank",
    thresholds=(1, 2, 3),
    for_short=Wording(
        denies="all your ranks have an unbeatable card", at_most_one="at most one of your ranks has no unbeatable card"
    ),
    of_another=Wording("it holds {} of which they could beat every card"),
    needs=Memory.ALL,
    is_hard_to_say=True,
)
def my_weak_ranks(view: View) -> int:
    """A rank does not count if even one of your cards of it is unbeatable."""
    strong = view.hand & ~beaten_by(they_could_hold(view), view.trumps)
    return count_of_ranks(same_rank(view.hand) & ~same_rank(strong))


@position_number(
    "your rival holds {}",
    "card",
    thresholds=(1, 2, 3, 4, 5, 6, 7, 9),
    subject="your rival",
    # A defender still has a card when you are asked for one, but an attacker may have none.
    for_short_in_an_attack=Wording(at_most_one="your rival is down to one card"),
    of_another=Wording("its rival holds {}", subject="its rival"),
    needs=Memory.NONE,
)
def rival_cards(view: View) -> int:
    """Your rival is the defender, or in defence the attacker."""
    return view.counts[rival(view)]


@position_number(
    "you know of {} that they hold",
    "trump",
    thresholds=(1, 2, 3),
    of_another=Wording("it knows of {} that they hold"),
    needs=Memory.ALL,
)
def rival_trumps(view: View) -> int:
    return count(they_hold(view) & view.trumps)


@position_number(
    "your partner holds {}",
    "card",
    thresholds=(1, 2, 3, 4, 5, 6, 7),
    subject="your partner",
    of_another=Wording("its partner holds {}", subject="its partner"),
    needs=Memory.NONE,
)
def partner_cards(view: View) -> int:
    """It is 0 without a partner. With several, it counts the cards of all."""
    cards = 0
    for seat in range(view.players):
        if among(view.allies, seat):
            cards += view.counts[seat]
    return cards


@position_number("the other opponents hold {}", "card", thresholds=(1, 2, 3, 5, 7), needs=Memory.NONE)
def other_rival_cards(view: View) -> int:
    """It counts the cards of all opponents but your rival."""
    cards = 0
    for seat in range(view.players):
        if is_opponent(view, seat) and seat != rival(view):
            cards += view.counts[seat]
    return cards


@position_number("the round has {} left in it", "player", thresholds=(3, 4), needs=Memory.NONE)
def players_left(view: View) -> int:
    return count(view.playing)


@position_number("the stock and the other hands have {}", "trump", thresholds=(1, 2, 3, 5), needs=Memory.ALL)
def other_trumps(view: View) -> int:
    return count(trumps_left(view) & ~view.hand)


@position_number("the table has {}", "card", thresholds=(2, 3, 4, 6, 8), none="the table is empty", needs=Memory.NONE)
def table_cards(view: View) -> int:
    return count(view.table)


@position_number("the table has {}", "trump", thresholds=(1, 2), needs=Memory.NONE)
def table_trumps(view: View) -> int:
    return count(view.table & view.trumps)


@position_number("the table has {}", "high card", thresholds=(1, 2, 3), needs=Memory.NONE)
def table_high_cards(view: View) -> int:
    """A high card is a trump, a jack, a queen, a king or an ace."""
    return count(view.table & (view.trumps | rank_or_higher(JACK)))


@position_number(
    "the attack has room for {}",
    "card",
    thresholds=(1, 2, 3),
    none="no card can be added to the attack",
    needs=Memory.NONE,
)
def room(view: View) -> int:
    return view.room


@position_number(
    "the card to beat is {}", RANK, thresholds=(8, 9, 10, 11, 12, 13, 14), subject="the card to beat", needs=Memory.NONE
)
def attack_rank(view: View) -> int:
    """It is 0 unless you defend."""
    if view.phase != DEFEND:
        return 0
    return rank_of(view.to_beat) + LOWEST_RANK


@position_number(
    "you have {}", "penalty point", thresholds=(1, 2, 3), of_another=Wording("it has {}"), needs=Memory.NONE
)
def my_points(view: View) -> int:
    """It is 0 outside a match."""
    return view.points[view.seat]


@position_number("the opponent with the most has {}", "penalty point", thresholds=(1, 2, 3), needs=Memory.NONE)
def rival_points(view: View) -> int:
    """It is 0 outside a match."""
    most = 0
    for seat in range(view.players):
        if is_opponent(view, seat):
            most = max(most, view.points[seat])
    return most


@position_number(
    "your partner has {}",
    "penalty point",
    thresholds=(1, 2, 3),
    of_another=Wording("its partner has {}"),
    needs=Memory.NONE,
)
def partner_points(view: View) -> int:
    """It is 0 outside a match, and without a partner. With several, it counts the points of all."""
    points = 0
    for seat in range(view.players):
        if among(view.allies, seat):
            points += view.points[seat]
    return points


@position_number(
    "your side is ahead by {}",
    "penalty point",
    thresholds=(-2, 0, 1, 3),
    signs=SignedWordings(
        YesOrNo("your side is ahead", "your side is not ahead"),
        LEVEL,
        YesOrNo("your side is behind", "your side is not behind"),
    ),
    of_another=Wording(
        "its side is ahead by {}",
        signs=SignedWordings(
            YesOrNo("its side is ahead", "its side is not ahead"),
            LEVEL,
            YesOrNo("its side is behind", "its side is not behind"),
        ),
    ),
    needs=Memory.NONE,
)
def team_lead(view: View) -> int:
    """At 6:1 behind it is -5. Of several other sides, the one with the fewest points counts."""
    ours = view.points[view.seat] + partner_points(view)
    theirs = -1  # until the first opponent is counted
    for seat in range(view.players):
        if is_opponent(view, seat):
            points = view.points[seat]
            if theirs < 0:
                theirs = points
            elif view.allies:
                theirs += points
            else:
                theirs = min(theirs, points)
    return theirs - ours


@position_fact(
    "you hold fewer cards than your rival",
    "you hold at least as many cards as your rival",
    of_another=Wording("it holds fewer cards than its rival", "it holds at least as many cards as its rival"),
    needs=Memory.NONE,
)
def ahead(view: View) -> bool:
    """For penalty points, use `team_lead`."""
    return count(view.hand) < view.counts[rival(view)]


@position_fact(
    "you are attacked with a trump",
    "you are not attacked with a trump",
    of_another=Wording("it is attacked with a trump", "it is not attacked with a trump"),
    needs=Memory.NONE,
)
def trump_attack(view: View) -> bool:
    return view.phase == DEFEND and (view.to_beat & view.trumps) != 0


@position_fact(
    "the only cards that you can play are trumps",
    "you can play a plain card",
    "can_play_plain",
    for_short=Wording("you can play only trumps"),
    of_another=Wording("the only cards that it can play are trumps", "it can play a plain card"),
    needs=Memory.NONE,
)
def only_trumps(view: View) -> bool:
    playable = view.legal | view.transfers
    return (playable & ~view.trumps) == 0


@position_fact("they could hold a rank on the table", "they hold no rank on the table", needs=Memory.ALL)
def could_throw_in(view: View) -> bool:
    return (they_could_hold(view) & same_rank(view.table)) != 0


@position_fact(
    "they are known to hold a rank on the table", "they are not known to hold a rank on the table", needs=Memory.ALL
)
def will_throw_in(view: View) -> bool:
    return (they_hold(view) & same_rank(view.table)) != 0


@position_fact(
    "an attack that you cannot beat is waiting, or known to be coming",
    "no attack that you cannot beat is known to be coming",
    of_another=Wording(
        "an attack that it cannot beat is waiting, or known to be coming",
        "no attack that it cannot beat is known to be coming",
    ),
    needs=Memory.ALL,
    is_hard_to_say=True,
)
def lost_anyway(view: View) -> bool:
    """It is false unless you defend."""
    attacks = view.unbeaten
    if view.room:
        attacks |= they_hold(view) & same_rank(view.table)
    unbeatable = attacks & ~beaten_by(view.hand, view.trumps)
    return view.phase == DEFEND and unbeatable != 0


@position_fact(
    "you hold the highest trump that is left",
    "you do not hold the highest trump that is left",
    of_another=Wording("it holds the highest trump that is left", "it does not hold the highest trump that is left"),
    needs=Memory.ALL,
)
def top_trump(view: View) -> bool:
    return (highest_card(trumps_left(view)) & view.hand) != 0


@position_fact(
    "you are the attacker",
    "you are not the attacker",
    of_another=Wording("it is the attacker", "it is not the attacker"),
    needs=Memory.NONE,
)
def attacker(view: View) -> bool:
    """The attacker is the one who led, or who last transferred. The others only throw in."""
    return view.seat == view.attacker
