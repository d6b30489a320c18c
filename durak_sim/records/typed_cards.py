"""Reading and checking the cards of a typed position: all those whose places the player knows."""

from collections.abc import Mapping
from typing import NamedTuple

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import named_whole
from durak_sim.game.cardsets import same_suit, suit_of
from durak_sim.game.notation import Card, card_list, parse_card, parse_suit, show
from durak_sim.records.positions import check_cards
from durak_sim.records.typed_table import TypedTable, read_table
from durak_sim.rules import Rules


class TypedCards(NamedTuple):
    seat: int  # of the player
    hand: list[Card]
    known: dict[int, list[Card]]  # for a seat, the cards that everyone knows it to hold
    table: TypedTable
    discards: list[Card]
    stock: int | None  # the stock's size if it was given, or 0 if only the trump suit was given
    trump_card: Card
    is_trump_card_given: bool  # if False, only the suit was given, and `trump_card` is a stand-in


def read_cards(
    rules: Rules,
    *,
    seat: int,
    hand: str,
    trump: str,
    table: str,
    known: Mapping[int, str] | None,
    discards: str,
    stock: int | None,
) -> TypedCards:
    if not known:
        known = {}
    if not isinstance(table, str) or not isinstance(known, Mapping):
        raise InputError('table must be text such as "6S/7S 7D", and known a dict such as {1: "8C"}.')
    seat = named_whole("seat", seat, 0, rules.players - 1)
    suit = parse_suit(trump)  # None if a whole card was typed
    trump_card = parse_card(trump) if suit is None else _two_of(suit)
    typed_table = read_table(rules, table, same_suit(trump_card))
    if stock is not None:
        stock = named_whole("stock", stock, 0, rules.deck)
    known_cards = _read_known(rules, known)
    cards = TypedCards(
        seat=seat,
        hand=card_list(hand),
        known=known_cards,
        table=typed_table,
        discards=card_list(discards),
        stock=stock,
        trump_card=trump_card,
        is_trump_card_given=suit is None,
    )

    _check_own_known_cards(cards)
    if suit is None:
        check_cards(rules, {"the trump": [trump_card]})
    elif stock:
        raise InputError("while there is a stock, the trump card lies face up. Give that card, and not just its suit.")
    else:
        cards = cards._replace(trump_card=_stand_in_for_trump(suit, cards), stock=0)
    _check_each_exists_once(rules, cards)
    if not cards.hand:
        raise InputError(f"the hand {quoted(hand)} is empty, so there is nothing to decide.")
    return cards


def _two_of(suit: int) -> Card:
    return 1 << suit  # a card is one bit, and the four lowest bits are the twos


def _read_known(rules: Rules, known: Mapping[int, str]) -> dict[int, list[Card]]:
    cards_by_seat = {}
    for typed_seat, text in known.items():
        seat = named_whole("a seat in known", typed_seat, 0, rules.players - 1)
        cards_by_seat[seat] = card_list(text)
    return cards_by_seat


def _check_own_known_cards(cards: TypedCards) -> None:
    known_to_be_yours = set(cards.known.get(cards.seat, ()))
    if missing := known_to_be_yours - set(cards.hand):
        raise InputError(f"{show(sum(missing))} is known to be in your hand, but is not in it.")


def _check_each_exists_once(rules: Rules, cards: TypedCards) -> None:
    piles = {"your hand": cards.hand, "the table": cards.table.cards, "the discards": cards.discards}
    for seat, held in cards.known.items():
        if seat != cards.seat:
            piles[f"the hand of seat {seat}"] = held
    check_cards(rules, piles)
    check_cards(rules, {"the known cards of your hand": cards.known.get(cards.seat, [])})


def _stand_in_for_trump(suit: int, cards: TypedCards) -> Card:
    """A card to serve as the trump card when only its suit was typed.

    It must give the player no new information, so it is a card whose place is known already, or else the two,
    which only the largest deck has.
    """
    for pile in (cards.discards, cards.table.cards, *cards.known.values(), cards.hand):
        for card in pile:
            if suit_of(card) == suit:
                return card
    return _two_of(suit)
