"""What the network for endings is told of a View. `master2` depends on every number here, so none may change.

Two players are left and both hands can be counted, so only the order of the cards matters, and no rank is given.
"""

from typing import Any, NamedTuple

from durak_sim.game.cardsets import beaten_by, beaters, cheapest, paired, same_rank, same_suit, whole_rank
from durak_sim.game.notation import Card, Cards
from durak_sim.game.seats import only
from durak_sim.game.state import DEFEND, LEAD, PILE, SET, THROW
from durak_sim.native.intrinsics import count, low_bit
from durak_sim.native.jit import inline
from durak_sim.native.layers import write_numbers
from durak_sim.networks.features import ranks_in
from durak_sim.views.view import View

FEATURES = 32  # of a card, and of the whole ending
MOST_CARDS = 24


class TwoHands(NamedTuple):
    attackers: Cards
    defenders: Cards
    in_stock: Card
    cards: Cards  # all those, and the table's


@inline
def ending_of(view: View) -> TwoHands:
    """It has no `cards` unless two players are left, a counter knows both hands, and they are not too large."""
    rival = low_bit(view.playing & ~only(view.seat)) % view.players
    theirs, in_stock = view.known[rival] | view.unseen, view.trump_card if view.stock else 0
    cards = view.hand | theirs | view.table | in_stock
    if count(view.playing) != 2 or view.stock > 1 or count(theirs) != view.counts[rival] or count(cards) > MOST_CARDS:
        return TwoHands(0, 0, 0, 0)
    if view.phase == DEFEND:
        return TwoHands(theirs, view.hand, in_stock, cards)
    return TwoHands(view.hand, theirs, in_stock, cards)


@inline
def _describe_against(card: Card, hand: Cards, other_hand: Cards, trumps: Cards, out: Any) -> Any:
    """How a card stands to one of the hands."""
    suit, mates, answers = same_suit(card) & hand & ~card, whole_rank(card) & hand & ~card, beaters(card, trumps) & hand
    above, below, followed = count(suit & -card), count(suit & card - 1), same_rank(other_hand & ~card)
    out = write_numbers(out, (card & hand != 0, card & hand & trumps != 0, above > 0, above / 2, below > 0, below / 2))
    out = write_numbers(
        out, (count(mates & ~trumps) / 2, mates & trumps != 0, mates & ~beaten_by(other_hand, trumps) != 0)
    )
    return write_numbers(out, (answers != 0, cheapest(answers, trumps) & followed != 0, answers & ~followed != 0))


@inline
def describe_card(view: View, ending: TwoHands, card: Card, out: Any) -> None:
    out = _describe_against(card, ending.attackers, ending.defenders, view.trumps, out)
    out = _describe_against(card, ending.defenders, ending.attackers, view.trumps, out)
    out = write_numbers(out, (card & view.table != 0, card & view.unbeaten != 0, card == view.to_beat))
    out = write_numbers(out, (card == ending.in_stock, card & view.trumps != 0, whole_rank(card) & view.table != 0))
    write_numbers(out, (card & view.legal != 0, card & (view.transfers | view.shows) != 0))


@inline
def _describe_hand(view: View, hand: Cards, other_hand: Cards, out: Any) -> Any:
    size, lacking = count(hand), view.rules.hand - count(hand) if view.stock else -3
    out = write_numbers(out, (size / 6, size == 1, ranks_in(hand) / 4, count(hand & view.trumps) / 2))
    return write_numbers(
        out,
        (
            count(paired(hand)) / 4,
            ranks_in(hand & beaten_by(other_hand, view.trumps)) / 4,
            max(min(lacking, 1), -3) / 3 + 1,
        ),
    )


@inline
def describe_ending(view: View, ending: TwoHands, out: Any) -> None:
    rules, phase = view.rules, view.phase
    out = _describe_hand(view, ending.attackers, ending.defenders, out)
    out = _describe_hand(view, ending.defenders, ending.attackers, out)
    out = write_numbers(
        out, (1, phase == LEAD, phase == SET, phase == DEFEND, phase == THROW, phase == PILE, view.stock)
    )
    out = write_numbers(out, (min(view.room, 8) / 4, view.room == 0, view.room == 1, count(view.unbeaten) / 2))
    out = write_numbers(
        out, (rules.transfer, rules.transfer and rules.show_trump, rules.lead == "set", not rules.pile_on)
    )
    write_numbers(out, (not rules.draws, (min(rules.attack_limit, 9) - 6) / 4, rules.attack_limit == 1))
