"""Where the hidden cards probably are, going by what each player chose to play and to keep.

A card's odds of being in a hand grow with each draw. Each decision is a clue to every unseen card, and multiplies its
odds by a learned factor: one who beats with a trump, say, hardly holds a plain card that would have done.
The play of `grandmaster` depends on every number here, so none may change.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from durak_sim.game.cardsets import ALL, KING, TEN, beaters, lowest_card, nth_card, rank_or_higher, same_rank
from durak_sim.game.notation import Card, Cards
from durak_sim.game.state import ATTACKED, BEAT, DISCARDED, TOOK, TRANSFERRED, GameState, game_in
from durak_sim.lookahead.worlds import World, sample
from durak_sim.native.intrinsics import count, mix, pick
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers
from durak_sim.networks.features import ends_bout
from durak_sim.views.view import View

# A clue is a kind of decision, whether the stock was short, which of two sets the card was in, and the card's grade.
LEADS, THROWS, BEATS, TAKES, LETS_DISCARD, LETS_TAKE, NO_DECISION = range(7)
GRADES = 6  # low, middling or high, and plain or trump
CLUES = NO_DECISION * 2 * 4 * GRADES
SHORT_STOCK = 8
FULL_TABLE = 5  # attack cards; a thrower who stops there may have had no choice
LEAST_ODDS = 0.01  # nothing is ruled out, since a player may be unlike those that the factors were learned from
SWAPS = 8  # that are tried for each unseen card

Floats = NDArray[np.float64]


class Behaviour(NamedTuple):
    """A kind of decision, and the two sets of cards that it says the most about."""

    kind: int
    one: Cards
    other: Cards


class Trail(NamedTuple):
    """A row for each decision of one player, from the oldest."""

    clues: Integers  # a column for each unseen card
    kept: Floats  # the share of their hidden cards that they still had afterwards
    drawn: Floats  # and the number of cards that they then drew


@inline
def cheaper_than(card: Card, trumps: Cards) -> Cards:
    lower = lowest_card(same_rank(card)) - 1
    return lower | ~trumps if card & trumps else lower & ~trumps


@inline
def behaviour_in(view: View, at: int, seat: int, table: Cards, attacks: Integers, beaten: int) -> Behaviour:
    """What `seat` decided in an event of the history. The bout's first `beaten` attack cards had been answered."""
    cards, kind, own = view.history[at].cards, view.history[at].kind, view.history[at].seat == seat
    ranks, cheaper = same_rank(table), cheaper_than(cards, view.trumps)
    answers = beaters(attacks[beaten], view.trumps) if beaten < len(attacks) else 0
    if ends_bout(kind) and not own:
        full = len(attacks) >= min(view.rules.hand, FULL_TABLE)
        return Behaviour(LETS_DISCARD if kind == DISCARDED else LETS_TAKE, ranks, pick(full, ALL, 0))
    if own and kind == TOOK:
        return Behaviour(TAKES, answers, pick(beaten, ALL, 0))
    if own and kind == BEAT:
        return Behaviour(BEATS, answers, cheaper & answers | ranks & ~answers)
    if own and kind in (ATTACKED, TRANSFERRED):
        return Behaviour(THROWS, ranks, cheaper) if table else Behaviour(LEADS, same_rank(cards), cheaper)
    return Behaviour(NO_DECISION, 0, 0)


@inline
def clue(view: View, decision: Behaviour, stock: int, card: Card) -> int:
    grade = 3 * (card & view.trumps != 0) + (card & rank_or_higher(TEN) != 0) + (card & rank_or_higher(KING) != 0)
    sets = 2 * (card & decision.one != 0) + (card & decision.other != 0)
    return ((2 * decision.kind + (stock <= SHORT_STOCK)) * 4 + sets) * GRADES + grade


@inline
def refill(view: View, sizes: Integers, defender: int, stock: int) -> int:
    """Brings the `sizes` of the hands up again, the defender's last. Returns what is left of the stock."""
    for steps in range(1, view.players + 1):
        seat = (defender + steps) % view.players
        draws = min(max(view.rules.hand - sizes[seat], 0), stock)
        sizes[seat], stock = sizes[seat] + draws, stock - draws
    return stock


@entry
def trail_of(view: View, seat: int) -> Trail:
    """Draws are not in the history, so they are counted from the deal. Where that is missing, they are a guess."""
    history, hidden, sizes = view.history, view.rules.hand, np.full(view.players, view.rules.hand)
    clues, attacks = np.empty((len(history), count(view.unseen)), np.int64), np.empty(len(history), np.int64)
    kept, drawn = np.ones(len(history)), np.zeros(len(history))
    stock = view.rules.deck - sizes.sum()
    rows = seen = table = laid = beaten = 0
    for at in range(len(history)):
        cards, kind, mover = history[at].cards, history[at].kind, history[at].seat % view.players
        decision = behaviour_in(view, at, seat, table, attacks[:laid], beaten)
        if decision.kind != NO_DECISION:
            for column in range(count(view.unseen)):
                clues[rows, column] = clue(view, decision, stock, nth_card(view.unseen, column))
            if hidden and not ends_bout(kind) and not cards & seen:
                kept[rows], hidden = (hidden - 1) / hidden, hidden - 1
            rows += 1
        if ends_bout(kind):
            sizes[mover] += count(cards) if kind == TOOK else 0
            size, stock = sizes[seat], refill(view, sizes, mover, stock)
            if rows:
                drawn[rows - 1], hidden = drawn[rows - 1] + sizes[seat] - size, hidden + sizes[seat] - size
            seen, table, laid, beaten = seen | cards, 0, 0, 0
        elif kind == BEAT:
            sizes[mover], table, beaten = sizes[mover] - 1, table | cards, beaten + 1
        elif kind in (ATTACKED, TRANSFERRED):
            sizes[mover], table, attacks[laid], laid = sizes[mover] - 1, table | cards, cards, laid + 1
    return Trail(clues[:rows], kept[:rows], drawn[:rows])


@entry
def beliefs(view: View, factors: Floats) -> Floats:
    """The odds of each unseen card, with a row for each seat and then one for the stock. A row's scale is free."""
    odds = np.ones((view.players + 1, count(view.unseen)))
    for seat in range(view.players):
        if seat != view.seat and view.counts[seat] > count(view.known[seat]):
            trail = trail_of(view, seat)
            for card in range(count(view.unseen)):
                held = float(view.rules.hand)
                for row in range(len(trail.kept)):
                    held = held * factors[trail.clues[row, card]] * trail.kept[row] + trail.drawn[row]
                odds[seat, card] = held + LEAST_ODDS
    return odds


@inline
def swap_cards(game: GameState, both: Cards) -> None:
    """Swaps two cards, which must not lie in the same hand."""
    for seat in range(game.rules.players):
        game.hands[seat] ^= both if game.hands[seat] & both else 0
    for place in range(game.drawn + 1, game.rules.deck + 1):
        game.top[place] ^= both if count(game.top[place] & both) == 1 else 0


@entry
def likely_sample(view: View, number: int, odds: Floats) -> World:
    """Like `sample`, but hidden cards then change places, so that a deal is as likely as the product of its `odds`."""
    world, unseen = sample(view, number), count(view.unseen)
    game = game_in(world, 0)
    holders, cards = np.full(unseen, view.players), np.empty(unseen, np.int64)
    for card in range(unseen):
        cards[card] = nth_card(view.unseen, card)
        for seat in range(view.players):
            holders[card] = seat if game.hands[seat] & cards[card] else holders[card]
    for swap in range(SWAPS * unseen):
        chance = mix(game.noise, -1 - swap)
        one, other = swap % unseen, (chance >> 32) % unseen
        here, there = holders[one], holders[other]
        now, then = odds[here, one] * odds[there, other], odds[here, other] * odds[there, one]
        if here != there and chance % 2**32 * (now + then) < 2**32 * then:
            holders[one], holders[other] = there, here
            swap_cards(game, cards[one] | cards[other])
    return world
