"""The features that only the critic sees. Knowing the hidden cards, it can tell a good move from a lucky one.

Each count is divided by a small number, so that the features are of like size.
"""

from typing import Any

from durak_sim.game.cardsets import beaten_by, beaten_in_suit_by, same_rank
from durak_sim.game.notation import Cards
from durak_sim.game.seats import among
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import count
from durak_sim.native.jit import inline
from durak_sim.native.layers import write_numbers
from durak_sim.networks.features import describe_cards, main_rival, ranks_in, worth
from durak_sim.views.view import View

TRUTH_SUIT_SIZE = 65  # features of each suit: 13 ranks in each of five piles
TRUTH_SIZE = 24  # the other features, which `describe_truth` writes
NEXT_DRAWS = 4  # the cards of the stock that the critic sees


@inline
def _cards_of_allies(game: GameState, view: View) -> Cards:
    cards = 0
    for seat in range(view.players):
        if among(view.allies, seat):
            cards |= game.hands[seat]
    return cards


@inline
def _cards_in_hands(game: GameState, view: View) -> Cards:
    cards = 0
    for seat in range(view.players):
        cards |= game.hands[seat]
    return cards


@inline
def _next_draws(game: GameState) -> Cards:
    drawn_soon = min(game.drawn + NEXT_DRAWS, game.rules.deck)
    return game.top[drawn_soon] ^ game.top[game.drawn]


@inline
def _describe_holding(cards: Cards, trumps: Cards, table_ranks: Cards, out: Any) -> Any:
    """Writes how strong some hidden cards are, and how many of them fit the table. Returns the pointer past that."""
    its_trumps = cards & trumps
    plain = cards & ~trumps
    fitting = cards & table_ranks
    out = write_numbers(out, (count(its_trumps) / 2, worth(its_trumps), worth(plain) / 2))
    return write_numbers(out, (ranks_in(cards) / 4, count(fitting) / 2))


@inline
def _describe_who_beats_what(hand: Cards, rival: Cards, trumps: Cards, out: Any) -> Any:
    """Writes which cards of each of two hands the other can beat. Returns the pointer past that."""
    we_can_beat = beaten_by(hand, trumps)
    rival_can_beat = beaten_by(rival, trumps)
    our_unbeatable = hand & ~rival_can_beat
    rivals_unbeatable = rival & ~we_can_beat
    out = write_numbers(out, (count(our_unbeatable) / 2, count(rivals_unbeatable) / 2))
    our_beatable = hand & rival_can_beat
    rivals_beatable = rival & we_can_beat
    out = write_numbers(out, (ranks_in(our_beatable) / 4, ranks_in(rivals_beatable) / 4))
    our_highest_in_suit = hand & ~beaten_in_suit_by(rival)
    rivals_highest_in_suit = rival & ~beaten_in_suit_by(hand)
    return write_numbers(out, (count(our_highest_in_suit) / 3, count(rivals_highest_in_suit) / 3))


@inline
def describe_truth(game: GameState, view: View, suits: Any, out: Any) -> None:
    """Fills `suits` with where the cards really are, and `out` with counts that follow from that."""
    hand = view.hand
    trumps = view.trumps
    rival = game.hands[main_rival(view)]
    allies = _cards_of_allies(game, view)
    others = _cards_in_hands(game, view) & ~(hand | rival | allies)
    coming = _next_draws(game)
    describe_cards((hand, rival, allies, others, coming), view.trump_card, suits, TRUTH_SUIT_SIZE)

    table_ranks = same_rank(view.table)
    for cards in (rival, allies, others):
        out = _describe_holding(cards, trumps, table_ranks, out)
    out = _describe_who_beats_what(hand, rival, trumps, out)

    unbeatable_throws = (rival | others) & table_ranks & ~beaten_by(hand, trumps)
    coming_trumps = coming & trumps
    rivals_of_our_ranks = same_rank(hand) & rival
    write_numbers(out, (count(unbeatable_throws) / 2, count(coming_trumps) / 2, count(rivals_of_our_ranks) / 3))
