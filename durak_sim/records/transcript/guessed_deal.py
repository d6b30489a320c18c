"""A deal of which the writer has seen only a part, and the game that is played on it.

The cards that have not been seen are dealt in a fixed order, as stand-ins. When a card turns up, it changes places
with a stand-in, both in the game and in the deal, and from then on it is "certain".

For example, seat 1 plays K♠, which the guess had in the stock. K♠ goes to seat 1, whose lowest stand-in goes to
that place in the stock.
"""

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.common.wording import plural
from durak_sim.game.cardsets import lowest_card
from durak_sim.game.notation import Card, Cards, singles
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import count
from durak_sim.records.positions import set_up
from durak_sim.records.transcript.bout_line import card_face
from durak_sim.records.transcript.heading import Opening, cards_dealt, has_stock
from durak_sim.records.transcript.text import YOU, who


class GuessedDeal:
    def __init__(self, opening: Opening) -> None:
        self.rules = opening.rules
        self.trump = opening.trump
        self.first = opening.first
        self._order = _first_guess(opening)  # the hands by seat, and then the stock
        self.ever_yours = sum(opening.hand)  # the cards that the writer has held
        self._certain = sum(opening.hand)  # the cards whose places are known; all others are stand-ins
        if has_stock(self.rules) or opening.dealer is not None:
            self._certain |= self.trump
        self._last_lines = dict.fromkeys(opening.hand, opening.hand_line)  # the last line to involve each card
        self.game = self.new_game()  # as far as the bouts have been followed

    @property
    def hands(self) -> list[list[Card]]:
        """The hands as they were dealt."""
        size = self.rules.hand
        return [self._order[start : start + size] for start in range(0, cards_dealt(self.rules), size)]

    @property
    def stock(self) -> list[Card]:
        """The stock as it was after the deal."""
        return self._order[cards_dealt(self.rules) :]

    def new_game(self) -> GameState:
        """The start of the round, on the deal as it is now guessed."""
        return set_up(self.rules, self.trump, self.hands, self.stock, self.first)

    def certain_holder(self, card: Card) -> int | None:
        """The seat that is known to hold a card, if any."""
        if not card & self._certain:
            return None
        for seat in range(self.rules.players):
            if self.game.hands[seat] & card:
                return seat
        return None

    def note_line(self, cards: list[Card], line_number: int) -> None:
        """Notes that this line is the latest to involve these cards, so that a message can name the line."""
        for card in cards:
            self._last_lines[card] = line_number

    def give(self, seat: int, card: Card) -> None:
        """Puts a card that a seat plays into its hand, or says why it cannot be there."""
        hand = int(self.game.hands[seat])
        if card & self._certain:
            if not card & hand:
                raise InputError(f"{self._whereabouts(card)}, so {who(seat)} cannot play it.")
            return
        if seat == YOU:
            raise InputError(f"{card_face(card)} is not in your hand, which is {_faces(hand)}.")
        stand_ins = hand & ~self._certain
        if not stand_ins:
            held = _faces(hand) if hand else "no card"
            raise InputError(f"seat {seat} cannot have {card_face(card)}: it holds just {held}.")
        self._reveal(card, _stand_in_for(card, stand_ins, spared=self.trump))

    def reveal_draw(self, written: Cards, drawn: Cards) -> None:
        """Swaps the cards that the writer says they drew (`written`) for the stand-ins the game gave them (`drawn`)."""
        drawn_trump = drawn & self.trump  # it lies face up, so it need not be written
        if count(drawn) != count(written | drawn_trump):
            number = plural(count(drawn), "card")
            raise InputError(f"you drew {number} after this bout, but {count(written)} follow the +.")
        for card in singles(written & ~drawn_trump):
            if card & self._certain:
                raise InputError(f"{self._whereabouts(card)}, so you cannot have drawn it.")
            stand_ins = int(self.game.hands[YOU]) & ~self._certain
            self._reveal(card, _stand_in_for(card, stand_ins, spared=written))
        self.ever_yours |= written

    def _reveal(self, card: Card, stand_in: Card) -> None:
        """Has a card change places with a stand-in, and makes it certain."""
        self._certain |= card
        if card == stand_in:
            return
        card_place = self._order.index(card)
        stand_in_place = self._order.index(stand_in)
        self._order[card_place] = stand_in
        self._order[stand_in_place] = card

        both = card | stand_in
        # Both arrays hold sets of cards. A set that has just one of the two cards gets the other instead.
        for card_sets in (self.game.hands, self.game.top):
            has_just_one = np.bitwise_count(card_sets & both) == 1
            card_sets[has_just_one] ^= both

    def _whereabouts(self, card: Card) -> str:
        """Says where a card is whose place is known, for an error message."""
        name = card_face(card)
        line_number = self._last_lines.get(card)
        if card & self.game.discards:
            return f"{name} was discarded in line {line_number}"
        holder = self.certain_holder(card)
        if holder is None:
            return f"{name} is the trump card, which still lies under the stock"
        hand = "your hand" if holder == YOU else f"the hand of seat {holder}"
        return f"{name} has been in {hand} since line {line_number}"


def _first_guess(opening: Opening) -> list[Card]:
    """The deck in the order of the deal: the writer's hand, and then the unseen cards from the lowest."""
    unseen = opening.rules.cards & ~sum(opening.hand) & ~opening.trump
    order = [*opening.hand, *singles(unseen)]
    if opening.trump not in opening.hand:
        order.insert(_place_of_trump(opening), opening.trump)
    return order


def _place_of_trump(opening: Opening) -> int:
    """The trump card's index in the deal: last, or with no stock in the dealer's hand (by default the last seat)."""
    rules = opening.rules
    if has_stock(rules):
        return rules.deck - 1
    dealer = rules.players - 1 if opening.dealer is None else opening.dealer
    return dealer * rules.hand


def _stand_in_for(card: Card, stand_ins: Cards, spared: Cards) -> Card:
    """Chooses which of the `stand_ins` to swap for `card`.

    It is the card itself if that is among them, else the lowest that is not `spared`, else the lowest.
    """
    if card & stand_ins:
        return card
    if preferred := stand_ins & ~spared:
        return lowest_card(preferred)
    return lowest_card(stand_ins)


def _faces(cards: Cards) -> str:
    return " ".join(card_face(card) for card in singles(cards))
