"""The folk advice that no playbook can say. The rest is in habits/, on top of `usual`.

Where the advice applies, `follow` takes it, and without `follow` the player does the plain thing: the cheapest card,
as `thrifty` would. Everywhere else both play alike: like `thrifty`, or with `strong` like `master`.
"""

from typing import Annotated

from durak_sim import PASS, TRANSFER, Event, Phase, Range, View, helper, strategy
from durak_sim.cards import (
    CLUBS,
    KING,
    QUEEN,
    cheapest,
    count,
    forgetful,
    lowest_card,
    mix,
    narrowed,
    nth_card,
    paired,
    rank_of,
    rank_or_higher,
    same_rank,
    same_suit,
)
from durak_sim.strategies import counter, master, search, thrifty

Rank = Annotated[int, Range(0, 12)]


@strategy
def usual(view: View, strong: bool = False) -> int:
    """`thrifty`, or `master`."""
    return master(view) if strong else thrifty(view)


@helper
def choose(view: View, advised: int, follow: bool, strong: bool) -> int:
    """For advice to play one of some cards. It applies when there are any."""
    if advised and not follow:
        return cheapest(view.legal, view.trumps)
    move = usual(narrowed(view, advised or view.legal, view.transfers), strong)
    return move or cheapest(advised, view.trumps)


@strategy
def any_card(view: View, gives_up: Annotated[float, Range(0, 1)] = 0.0) -> int:
    """Plays a random legal card. Where it may pass or take, it does so with the chance `gives_up`."""
    if view.phase != Phase.LEAD and mix(view.noise, 0) < gives_up * 2.0**63:
        return PASS
    return nth_card(view.legal, view.noise % max(count(view.legal), 1))


@strategy
def keep_every_trump(view: View, follow: bool = True, strong: bool = False) -> int:
    """Attacks with no trump while the stock lasts. One who ignores this also leads a trump that is its lowest card."""
    card, leads = cheapest(view.legal, view.trumps), view.phase == Phase.LEAD
    if view.stock and view.phase != Phase.DEFEND and (lowest_card(view.legal) if leads else card) & view.trumps:
        return (card if leads else PASS) if follow else lowest_card(view.legal)
    return usual(view, strong)


@strategy
def take_early(view: View, follow: bool = True, strong: bool = False, high: Rank = QUEEN) -> int:
    """Takes rather than spend a high trump, while more than six cards are left to draw."""
    card = cheapest(view.legal, view.trumps)
    if view.phase == Phase.DEFEND and view.stock > 6 and card & view.trumps & rank_or_higher(high):
        return PASS if follow else card
    return usual(view, strong)


@strategy
def hold_high_cards(
    view: View, follow: bool = True, strong: bool = False, high: Rank = KING, piling: bool = False
) -> int:
    """Throws in no high plain card while the stock lasts. With `piling`, it piles none on a taker instead."""
    card, phase = cheapest(view.legal, view.trumps), Phase.PILE if piling else Phase.THROW
    if view.phase == phase and view.stock and card & ~view.trumps & rank_or_higher(high):
        return PASS if follow else card
    return usual(view, strong)


@strategy
def ignore_pairs(view: View, reach: Rank = 12) -> int:
    """`master`, but it leads its cheapest card if it has a plain pair within `reach` ranks of that."""
    card = cheapest(view.legal, view.trumps)
    pairs = paired(view.legal & ~view.trumps) & ~rank_or_higher(rank_of(card) + reach + 1)
    return card if view.phase == Phase.LEAD and pairs else master(view)


@strategy
def ignore_the_table(view: View, trumps: bool = False) -> int:
    """`master`, but it beats with its cheapest card if a plain one, or with `trumps` any, would match the table."""
    matching = view.legal & same_rank(view.table) & (-1 if trumps else ~view.trumps)
    return cheapest(view.legal, view.trumps) if view.phase == Phase.DEFEND and matching else master(view)


@strategy
def count_cards(view: View, follow: bool = True, strong: bool = False) -> int:
    """`counter`, or `master`, with its memory or without."""
    seen = view if follow else forgetful(view)
    return master(seen) if strong else counter(seen)


@strategy
def forgetful_search(view: View) -> int:
    """`search` without a memory."""
    return search(forgetful(view))


@helper
def voids(view: View, guess: bool) -> int:
    """The plain suits that the defender lacks by the count; with `guess`, also the last one that they trumped."""
    lacking, known = 0, view.known[view.defender]
    possible = known | view.unseen if view.counts[view.defender] > count(known) else known
    for suit in range(4):
        if not possible & CLUBS << suit:
            lacking |= CLUBS << suit
    for at in range(len(view.history) - 1, 0, -1):
        event = view.history[at]
        if guess and event.seat == view.defender and event.kind == Event.BEAT and event.cards & view.trumps:
            trumped = same_suit(view.history[at - 1].cards)
            lacking |= 0 if known & trumped else trumped
            break
    return lacking & ~view.trumps


@strategy
def lead_voids(view: View, follow: bool = True, strong: bool = False, guess: bool = False) -> int:
    """Leads a suit that the defender lacks."""
    return choose(view, view.legal & voids(view, guess) if view.phase == Phase.LEAD else 0, follow, strong)


@strategy
def press_short_hands(view: View, follow: bool = True, strong: bool = False, short: Rank = 2) -> int:
    """Throws in every card, trumps too, at a defender with `short` cards or fewer. Others keep their trumps."""
    if view.phase == Phase.THROW and view.counts[view.defender] <= short:
        return cheapest(view.legal if follow else view.legal & ~view.trumps, view.trumps)
    return usual(view, strong)


@strategy
def middling(view: View) -> int:
    """Makes half of its moves like `master` and half like `thrifty`, by the toss of a coin."""
    return usual(view, view.noise % 2 == 1)


@strategy
def uneven_pair(view: View) -> int:
    """A side of one `master` and one `thrifty`."""
    return usual(view, view.seat < 2)


@strategy
def help_the_partner(view: View, follow: bool = True, strong: Annotated[int, Range(0, 2)] = 0) -> int:
    """Leads a plain rank that the partner is known to hold. `strong` is the number of strong players in the pair."""
    shared = view.legal & same_rank(view.known[view.seat ^ 2] & ~view.trumps) & ~view.trumps
    return choose(view, shared if view.phase == Phase.LEAD else 0, follow, view.seat // 2 < strong)


@strategy
def transferrer(view: View, trump: bool = True, strong: bool = False) -> int:
    """Transfers whenever it can with a plain card, and with a trump always or never."""
    allowed = view.transfers if trump else view.transfers & ~view.trumps
    return cheapest(allowed, view.trumps) | TRANSFER if allowed else usual(narrowed(view, view.legal, 0), strong)
