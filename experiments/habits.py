"""One strategy for each piece of folk advice, written so that nothing but the habit differs.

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


@helper
def usual(view: View, strong: bool) -> int:
    return master(view) if strong else thrifty(view)


@helper
def adding(view: View) -> bool:
    return view.phase != Phase.LEAD and view.phase != Phase.DEFEND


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
def keep_trumps(view: View, follow: bool = True, strong: bool = False, leads: bool = False) -> int:
    """Adds no trump to an attack while the stock lasts. With `leads`, one who ignores this also leads low trumps."""
    if view.stock and adding(view) and not view.legal & ~view.trumps:
        return PASS if follow else lowest_card(view.legal)
    if view.stock and view.phase == Phase.LEAD and leads and lowest_card(view.legal) & view.trumps:
        return cheapest(view.legal, view.trumps) if follow else lowest_card(view.legal)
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
def lead_pairs(view: View, follow: bool = True, strong: bool = False, reach: Rank = 12) -> int:
    """Leads from a plain pair that lies within `reach` ranks of the cheapest card."""
    near = ~rank_or_higher(rank_of(cheapest(view.legal, view.trumps)) + reach + 1)
    pairs = paired(view.legal & ~view.trumps) & near if view.phase == Phase.LEAD else 0
    return choose(view, pairs, follow, strong)


@strategy
def match_the_table(view: View, follow: bool = True, strong: bool = False, trumps: bool = False) -> int:
    """Beats with a rank that is on the table: a plain card, or with `trumps` any."""
    matching = view.legal & same_rank(view.table) if view.phase == Phase.DEFEND else 0
    return choose(view, matching if trumps else matching & ~view.trumps, follow, strong)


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
def transferrer(view: View, plain: bool = True, trump: bool = True, strong: bool = False) -> int:
    """Transfers whenever it can with these kinds of card, and never with the others."""
    allowed = view.transfers & ((~view.trumps if plain else 0) | (view.trumps if trump else 0))
    return cheapest(allowed, view.trumps) | TRANSFER if allowed else usual(narrowed(view, view.legal, 0), strong)
