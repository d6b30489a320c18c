"""The words about a position. A docstring is a note for the manual."""

from durak_sim.game.cardsets import JACK, beaten_by, highest_card, rank_of, rank_or_higher, same_rank
from durak_sim.game.seats import among
from durak_sim.game.state import DEFEND
from durak_sim.native.intrinsics import count
from durak_sim.playbooks.counting import (
    is_opponent,
    rival,
    they_could_hold,
    they_hold,
)
from durak_sim.playbooks.word import LOWEST_RANK, RANK, position_fact, position_number
from durak_sim.views.view import View


@position_number("the stock has {}", "card", 1, 2, 3, 4, 5, 7, 9, 12, 16, none="the stock is empty")
def stock(view: View) -> int:
    return view.stock


@position_number(
    "the stock will have {} after this bout", "card", 1, 2, 3, 5, 8, none="the stock will be empty after this bout"
)
def stock_after(view: View) -> int:
    """It supposes that everyone draws up from the hands that they hold now."""
    left = view.stock
    for seat in range(view.players):
        left -= max(view.rules.hand - view.counts[seat], 0)
    return max(left, 0)


@position_number("you hold {}", "card", 2, 3, 4, 5, 6, 7, 8, 10)
def my_cards(view: View) -> int:
    return count(view.hand)


@position_number("you hold {}", "trump", 1, 2, 3, 4)
def my_trumps(view: View) -> int:
    return count(view.hand & view.trumps)


@position_number("you hold {}", "plain card", 1, 2, 3, 4, 5, 7)
def my_plain_cards(view: View) -> int:
    """A plain card is one that is no trump."""
    return count(view.hand & ~view.trumps)


@position_number("you hold {}", "rank", 2, 3, 4, 5, 6)
def my_ranks(view: View) -> int:
    return count(same_rank(view.hand)) >> 2


@position_number("you hold {} of which they could beat every card", "rank", 1, 2, 3)
def my_weak_ranks(view: View) -> int:
    strong = view.hand & ~beaten_by(they_could_hold(view), view.trumps)
    return count(same_rank(view.hand) & ~same_rank(strong)) >> 2


@position_number("your rival holds {}", "card", 1, 2, 3, 4, 5, 6, 7, 9)
def rival_cards(view: View) -> int:
    """Your rival is the defender, or in defence the attacker."""
    return view.counts[rival(view)]


@position_number("you know of {} that they hold", "trump", 1, 2, 3)
def rival_trumps(view: View) -> int:
    return count(they_hold(view) & view.trumps)


@position_number("your partner holds {}", "card", 1, 2, 3, 4, 5, 6, 7)
def partner_cards(view: View) -> int:
    """It is 0 without a partner. With several, it counts the cards of all."""
    cards = 0
    for seat in range(view.players):
        cards += view.counts[seat] if among(view.allies, seat) else 0
    return cards


@position_number("the other opponents hold {}", "card", 1, 2, 3, 5, 7)
def other_rival_cards(view: View) -> int:
    """It counts the cards of all opponents but your rival."""
    cards = 0
    for seat in range(view.players):
        cards += view.counts[seat] if is_opponent(view, seat) and seat != rival(view) else 0
    return cards


@position_number("the round has {} left in it", "player", 3, 4)
def players_left(view: View) -> int:
    return count(view.playing)


@position_number("the stock and the other hands have {}", "trump", 1, 2, 3, 5)
def other_trumps(view: View) -> int:
    trumps = view.unseen | (view.trump_card if view.stock else 0)
    for seat in range(view.players):
        trumps |= view.known[seat]
    return count(trumps & view.trumps & ~view.hand)


@position_number("the table has {}", "card", 2, 3, 4, 6, 8, none="the table is empty")
def table_cards(view: View) -> int:
    return count(view.table)


@position_number("the table has {}", "trump", 1, 2)
def table_trumps(view: View) -> int:
    return count(view.table & view.trumps)


@position_number("the table has {}", "high card", 1, 2, 3)
def table_high_cards(view: View) -> int:
    """A high card is a trump, a jack, a queen, a king or an ace."""
    return count(view.table & (view.trumps | rank_or_higher(JACK)))


@position_number("the attack has room for {}", "card", 1, 2, 3, none="no card can be added to the attack")
def room(view: View) -> int:
    return view.room


@position_number("the card to beat is {}", RANK, 8, 9, 10, 11, 12, 13, 14)
def attack_rank(view: View) -> int:
    """It is 0 unless you defend."""
    return rank_of(view.to_beat) + LOWEST_RANK if view.phase == DEFEND else 0


@position_number("you have {}", "penalty point", 1, 2, 3)
def my_points(view: View) -> int:
    """It is 0 outside a match."""
    return view.points[view.seat]


@position_number("the opponent with the most has {}", "penalty point", 1, 2, 3)
def rival_points(view: View) -> int:
    """It is 0 outside a match."""
    most = 0
    for seat in range(view.players):
        most = max(most, view.points[seat]) if is_opponent(view, seat) else most
    return most


@position_number("your partner has {}", "penalty point", 1, 2, 3)
def partner_points(view: View) -> int:
    """It is 0 outside a match, and without a partner. With several, it counts the points of all."""
    points = 0
    for seat in range(view.players):
        points += view.points[seat] if among(view.allies, seat) else 0
    return points


@position_number(
    "your side is ahead by {}",
    "penalty point",
    -2,
    0,
    1,
    3,
    none="the points are level",
    below_zero="your side is behind by {}",
)
def team_lead(view: View) -> int:
    """It is their points less your side's, and negative when you are behind. Of several sides, the best counts."""
    ours = view.points[view.seat] + partner_points(view)
    theirs = -1
    for seat in range(view.players):
        if seat != view.seat and not among(view.allies, seat):
            points = view.points[seat]
            theirs = points if theirs < 0 else theirs + points if view.allies else min(theirs, points)
    return theirs - ours


@position_fact("you hold fewer cards than your rival", "you hold at least as many cards as your rival")
def ahead(view: View) -> bool:
    return count(view.hand) < view.counts[rival(view)]


@position_fact("you have a trump to beat", "you have no trump to beat")
def trump_attack(view: View) -> bool:
    return view.phase == DEFEND and view.to_beat & view.trumps != 0


@position_fact("the only cards that you can play are trumps", "you can play a plain card", "can_play_plain")
def only_trumps(view: View) -> bool:
    return (view.legal | view.transfers) & ~view.trumps == 0


@position_fact("they could hold a rank on the table", "they hold no rank on the table")
def could_throw_in(view: View) -> bool:
    return they_could_hold(view) & same_rank(view.table) != 0


@position_fact("they are known to hold a rank on the table", "they are not known to hold a rank on the table")
def will_throw_in(view: View) -> bool:
    return they_hold(view) & same_rank(view.table) != 0


@position_fact(
    "an attack that you cannot beat is waiting, or known to be coming",
    "no attack that you cannot beat is known to be coming",
)
def lost_anyway(view: View) -> bool:
    """It is false unless you defend."""
    coming = view.unbeaten | (they_hold(view) & same_rank(view.table) if view.room else 0)
    return view.phase == DEFEND and coming & ~beaten_by(view.hand, view.trumps) != 0


@position_fact("you hold the highest trump that is left", "you do not hold the highest trump that is left")
def top_trump(view: View) -> bool:
    trumps = view.hand | view.unseen | (view.trump_card if view.stock else 0)
    for seat in range(view.players):
        trumps |= view.known[seat]
    return highest_card(trumps & view.trumps) & view.hand != 0


@position_fact("you are the attacker", "you are not the attacker")
def attacker(view: View) -> bool:
    """The attacker is the one who led, or who last transferred. The others only throw in."""
    return view.seat == view.attacker
