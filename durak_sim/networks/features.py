"""What the network is told of a View: where each card is, some counts, and the same about each move.

Trained players depend on every number here, so none may change. A better set of features needs a module of its own.
"""

from typing import Any, NamedTuple

import numpy as np

from durak_sim.game.cardsets import (
    ALL,
    CLUBS,
    JACK,
    KING,
    TEN,
    beaten_by,
    beaten_in_suit_by,
    beaters,
    cheapest,
    paired,
    rank_of,
    rank_or_higher,
    same_rank,
    same_suit,
    suit_of,
    whole_deck,
)
from durak_sim.game.notation import SHOW, TRANSFER, Card, Cards, Move
from durak_sim.game.seats import among, only
from durak_sim.game.state import ATTACKED, BEAT, DEFEND, DISCARDED, LEAD, PILE, SET, THROW, TOOK
from durak_sim.native.intrinsics import count, each, low_bit, pick
from durak_sim.native.jit import inline
from durak_sim.native.layers import floats_from, write_numbers
from durak_sim.views.view import View

SUIT_SIZE, POSITION_SIZE, MOVE_SIZE = 160, 64, 64
BOUTS_RECALLED = 3


class Holding(NamedTuple):
    """What can be counted of some other players' cards."""

    known: Cards
    possible: Cards  # unseen cards that they may hold
    hidden: int  # how many of those they hold
    elsewhere: int
    size: int


class Reading(NamedTuple):
    piles: tuple[Cards, ...]  # the cards in each place where they can be, as far as the player knows
    rivals: Holding  # the defender; or, in defence, all who may throw in
    others: Holding  # the partners; or, in an attack without teams, the other throwers
    doubted: Cards  # unseen cards that the main rival has lately had reason to play, and has not
    table_ranks: Cards


@inline
def holding_of(view: View, seats: int) -> Holding:
    known = size = 0
    for seat in each(seats):
        known |= view.known[low_bit(seat)]
        size += view.counts[low_bit(seat)]
    hidden = size - count(known)
    elsewhere = count(view.unseen) - hidden
    if hidden <= 0 or elsewhere <= 0:
        return Holding(known | view.unseen if hidden > 0 else known, 0, 0, 1, size)
    return Holding(known, view.unseen, hidden, elsewhere, size)


@inline
def chance(hands: Holding, cards: Cards) -> np.float32:
    """The rough chance that they hold at least one of `cards`."""
    ways = count(cards & hands.possible) * hands.hidden + (count(cards & hands.known) << 20)
    return np.float32(ways) / np.float32(ways + hands.elsewhere)


@inline
def ranks_in(cards: Cards) -> int:
    return count(same_rank(cards) & CLUBS)


@inline
def height(card: Card) -> float:
    """A card's rank as a number: -1 for a six, 0 for a ten and 1 for an ace."""
    return (rank_of(card) - TEN) / 4 if card else 0.0


@inline
def worth(cards: Cards) -> float:
    """A rough sum of their heights."""
    high = count(cards & rank_or_higher(JACK)) + count(cards & rank_or_higher(KING))
    return (high - count(cards & ~rank_or_higher(TEN)) - count(cards & ~rank_or_higher(TEN - 2))) / 4


@inline
def ends_bout(kind: int) -> bool:
    return (kind == TOOK) | (kind == DISCARDED)


@inline
def passed_over(view: View, rival: int) -> tuple[Cards, Cards]:
    """Cards that the rival could have played, and did not: in this bout and the last, and in the two before."""
    history, start, bouts = view.history, len(view.history), 0
    while start > 0 and bouts <= BOUTS_RECALLED:
        start -= 1
        bouts += ends_bout(history[start].kind)
    if bouts > BOUTS_RECALLED:
        start, bouts = start + 1, BOUTS_RECALLED
    recent = earlier = facing = 0
    for at in range(start, len(history)):
        cards, kind, by_rival, spared = history[at].cards, history[at].kind, history[at].seat == rival, 0
        if ends_bout(kind):
            spared = (
                (beaters(facing, view.trumps) if kind == TOOK else 0) if by_rival else same_rank(cards) & ~view.trumps
            )
        elif kind == BEAT and by_rival:
            spared = beaters(facing, view.trumps) & (cards - 1 | pick(cards & view.trumps, ~view.trumps, 0))
            spared &= pick(cards & view.trumps, ALL, ~view.trumps)
        earlier, recent = (earlier | spared, recent) if bouts > 1 else (earlier, recent | spared)
        facing = (facing or cards) if kind == ATTACKED else 0
        bouts -= ends_bout(kind)
    return recent, earlier & ~recent


@inline
def suit_place(card: Card, trump_card: Card) -> int:
    """A suit's number, which is 0 for the trumps. The other suits are alike to the network."""
    return suit_of(card) ^ suit_of(trump_card)


@inline
def feature_of(pile: int, card: Card) -> int:
    """The feature of a card's suit that is 1 if the card is in this pile."""
    return 13 * pile + rank_of(card)


@inline
def describe_cards(piles: tuple[Cards, ...], trump_card: Card, suits: Any, size: int) -> None:
    """Fills `size` floats for each suit."""
    for at in range(4 * size):
        suits[at] = 0
    for pile in range(len(piles)):
        for card in each(piles[pile]):
            suits[size * suit_place(card, trump_card) + feature_of(pile, card)] = 1


@inline
def main_rival(view: View) -> int:
    return view.attacker if view.phase == DEFEND else view.defender


@inline
def read_cards(view: View) -> Reading:
    rest, rival = view.playing & ~only(view.seat), main_rival(view)
    if view.phase == DEFEND:
        rivals, others = holding_of(view, rest & ~view.allies), holding_of(view, view.allies)
    else:
        rivals = holding_of(view, only(rival))
        others = holding_of(view, view.allies if view.rules.teams else rest & ~only(rival))
    main, allies = holding_of(view, only(rival)), holding_of(view, view.allies)
    unseen = view.unseen & ~(rivals.known | others.known | main.known)
    recent, earlier = passed_over(view, rival) if main.hidden else (0, 0)
    in_stock, seen_of_mine = view.trump_card if view.stock else 0, view.known[view.seat]
    placed = view.hand | view.table | view.discards | unseen | main.known | allies.known | in_stock
    piles = (
        *(view.hand, seen_of_mine, main.known, allies.known, whole_deck(view.rules.deck) & ~placed),
        *(view.table, view.unbeaten, view.to_beat, in_stock, unseen, unseen & recent, unseen & earlier),
    )
    return Reading(piles, rivals, others, unseen & recent, same_rank(view.table))


@inline
def describe_position(view: View, reading: Reading, for_points: bool, out: Any) -> None:
    """Fills POSITION_SIZE floats."""
    rules, rivals, trumps, hand, stock = view.rules, reading.rivals, view.trumps, view.hand, view.stock
    size, rival_size, left = count(hand), view.counts[main_rival(view)], count(view.playing)
    need, rival_need = max(rules.hand - size, 0), max(rules.hand - rival_size, 0)
    allies = shortest = 0
    ours, theirs, most, after, before = view.points[view.seat], 0, 0, 0, 0
    for steps in range(1, view.players):
        seat = (view.seat + steps) % view.players
        cards = view.counts[seat]
        if among(view.allies, seat):
            allies, ours = allies + cards, ours + view.points[seat]
        else:
            theirs, shortest = theirs + view.points[seat], min(shortest or cards, cards or shortest)
        most, after, before = max(most, view.points[seat]), after or cards, cards or before
    points = (1 if for_points or ours + theirs else 0) / max(rules.target, 4)
    coming = reading.table_ranks if view.room else 0
    out = write_numbers(
        out, (view.phase == LEAD, view.phase == SET, view.phase == DEFEND, view.phase == THROW, view.phase == PILE)
    )
    out = write_numbers(
        out, (stock == 0, min(stock, 32) / 16, stock == 1, stock == 2, 0 < stock <= 4, 0 < stock <= 8, stock & 1)
    )
    out = write_numbers(out, (0 < stock <= need, 0 < stock <= rival_need, 0 < stock <= need + rival_need))
    out = write_numbers(out, (0 < stock <= need + rival_need + 2, height(view.trump_card) if 0 < stock <= 8 else 0.0))
    out = write_numbers(out, (min(view.room, 6) / 4, view.room == 0, view.room == 1, view.seat == view.attacker))
    out = write_numbers(
        out, (min(size, 16) / 6, size == 1, size == 2, min(rival_size, 16) / 6, rival_size == 1, rival_size == 2)
    )
    out = write_numbers(out, (min(allies, 16) / 6, rules.teams and allies == 0, left == 2, (left - 2) / 2))
    crowd = 0 if left == 2 else 1 / 6
    out = write_numbers(out, (min(after, 12) * crowd, min(before, 12) * crowd, min(shortest, 12) * crowd))
    out = write_numbers(
        out,
        (rules.teams, rules.transfer, rules.transfer and rules.show_trump, not rules.pile_on, (rules.deck - 36) / 16),
    )
    out = write_numbers(
        out,
        (count(view.table) / 4, count(view.unbeaten) / 2, count(view.table & trumps) / 2, worth(view.table & ~trumps)),
    )
    unseen_trumps = count(rivals.possible & trumps) * rivals.hidden / (rivals.hidden + rivals.elsewhere)
    out = write_numbers(
        out, (count(hand & trumps) / 2, count(rivals.known & trumps) / 2, unseen_trumps / 2, rivals.hidden == 0)
    )
    out = write_numbers(
        out, (min(rivals.hidden, 12) / 6, ranks_in(hand) / 4, count(paired(hand)) / 4, ranks_in(rivals.known) / 4)
    )
    out = write_numbers(
        out, (worth(hand & ~trumps) / 2, worth(rivals.known & ~trumps) / 2, worth(rivals.possible & ~trumps) / 4)
    )
    out = write_numbers(out, (chance(rivals, coming & ~trumps), chance(rivals, coming & ~beaten_by(hand, trumps))))
    out = write_numbers(out, (chance(reading.others, coming & ~trumps), view.unbeaten & ~beaten_by(hand, trumps) != 0))
    out = write_numbers(out, (points > 0, min(view.points[view.seat] * points, 1), min(most * points, 1)))
    write_numbers(out, (max(min((ours - theirs) * points, 2), -2), view.takes_in_row / 32, view.turn != view.attacker))


@inline
def describe_move(view: View, reading: Reading, move: Move, out: Any) -> None:
    """Fills MOVE_SIZE floats. Much of it is about the hand that the move leaves."""
    card, trumps, rivals, defending = move & ALL, view.trumps, reading.rivals, view.phase == DEFEND
    rest = view.hand | view.table if defending and not card else view.hand ^ pick(move & SHOW, 0, card)
    suit, mates, theirs = same_suit(card), same_rank(card), rivals.known | rivals.possible
    answers, in_suit = beaters(card, trumps), beaters(card, 0) & suit
    new, plain = mates & ~reading.table_ranks if view.room else 0, rest & ~trumps
    safe, covered = beaten_in_suit_by(rest), beaten_by(rest, trumps)
    beatable, their_answer = rest & beaten_by(theirs, trumps), cheapest(answers & rivals.known, trumps)
    plays = card != 0 and not move & (TRANSFER | SHOW)
    out = write_numbers(
        out, (plays, move & TRANSFER != 0, move & SHOW != 0, not card and defending, not card and not defending)
    )
    trump, rank = card & trumps != 0, height(card)
    out = write_numbers(
        out, (trump, rank, rank if trump else 0.0, trump and view.stock > 0, rank if view.stock else 0.0)
    )
    for place in range(9):
        out[place] = card != 0 and max(rank_of(card) - 4, 0) == place
    out, cheaper = (
        floats_from(out, 9),
        view.legal & (card - 1 | ~trumps if trump else card - 1 & ~trumps) if card else 0,
    )
    out = write_numbers(out, (min(count(cheaper), 4) / 2, card & view.known[view.seat] != 0, card != 0 and not cheaper))
    out = write_numbers(
        out,
        (
            count(in_suit & rest) / 2,
            count(suit & rest & ~in_suit) / 2,
            count(mates & plain) / 2,
            mates & rest & trumps != 0,
        ),
    )
    out = write_numbers(
        out,
        (
            min(count(in_suit & theirs), 6) / 4,
            min(count(in_suit & rivals.known), 3) / 2,
            count(suit & ~in_suit & theirs) / 4,
        ),
    )
    out = write_numbers(
        out, (chance(rivals, in_suit), chance(rivals, answers), chance(rivals, in_suit & ~reading.doubted))
    )
    followed = count(in_suit & theirs & same_rank(plain)) / (count(in_suit & theirs) + 0.5)
    out = write_numbers(
        out, (followed, same_rank(their_answer) & rest != 0, their_answer & trumps != 0, height(their_answer))
    )
    out = write_numbers(
        out, (chance(rivals, mates & ~trumps), chance(rivals, mates & trumps), chance(reading.others, mates & ~trumps))
    )
    out = write_numbers(
        out, (new != 0, chance(rivals, new & ~trumps & ~reading.doubted), count(mates & rivals.known) / 2)
    )
    out = write_numbers(
        out, (chance(rivals, new & ~safe), chance(rivals, new & ~covered), chance(reading.others, in_suit))
    )
    coming = reading.table_ranks | mates
    out = write_numbers(
        out, (chance(rivals, coming & ~covered), count(coming & rest) / 2, count(coming & rest & ~beatable) / 2)
    )
    out = write_numbers(out, (rest == 0, ranks_in(rest) == 1, ranks_in(rest) / 4, count(paired(plain)) / 4))
    out = write_numbers(out, (ranks_in(beatable) <= 1, min(ranks_in(beatable), 8) / 4, count(rest & ~beatable) / 2))
    out = write_numbers(
        out, (count(rivals.known & ~covered) / 2, count(theirs & ~safe & ~trumps) / (count(theirs) + 0.5) * 2)
    )
    out = write_numbers(out, (min(count(rest), 16) / 6, worth(rest & trumps), card != 0 and not in_suit & theirs))
    out = write_numbers(out, (card != 0 and not suit & rest, rivals.size == 1 and answers & theirs != 0))
    write_numbers(out, (count(rest & ~trumps & ~beaten_in_suit_by(theirs)) / 2, count(rest & trumps) / 2))
