import numba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from durak_sim import InputError, cards
from durak_sim.cards import parse_cards, show


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("10h", "TH"),
        ("TH", "TH"),
        ("♥10", "TH"),
        ("♥️10, q♠️", "TH QS"),
        ("В♠ Д♣ К♦ Т♥", "JS QC KD AH"),
        ("т♥", "AH"),
        ("6s7d", "6S 7D"),
        ("11C 12d ♥13 14s", "JC QD KH AS"),
        ("", ""),
    ],
)
def test_cards_are_read_as_people_type_them(typed, meant):
    assert show(parse_cards(typed)) == meant


@pytest.mark.parametrize("typed", ["1H", "15S", "QX", "6S 6s", "H"])
def test_what_is_no_set_of_cards_is_refused(typed):
    with pytest.raises(InputError):
        parse_cards(typed)


def test_a_card_is_bit_four_times_rank_plus_suit():
    assert [parse_cards(name) for name in ("2C", "2S", "3C", "AS")] == [1, 8, 16, 1 << 51]


@pytest.mark.parametrize(
    ("name", "given_cards", "expected"),
    [
        ("cheapest", ["6H 9S 9C", "6H"], "9C"),
        ("cheapest", ["6H 9H", "6H 9H"], "6H"),
        ("dearest", ["6H AS", "6H"], "6H"),
        ("beaters", ["KS", "6H AH"], "6H AH AS"),
        ("beaters", ["KH", "6H KH AH"], "AH"),
        ("paired", ["6S 6D 7C 8C 8D 8H"], "6D 6S 8C 8D 8H"),
        ("same_rank", ["7D"], "7C 7D 7H 7S"),
        ("highest_card", ["7D QC"], "QC"),
        ("lowest_card", [""], ""),
    ],
)
def test_helpers(name, given_cards, expected):
    assert show(getattr(cards, name)(*map(parse_cards, given_cards))) == expected


def all_helpers(hand, trumps):
    card = cards.highest_card(hand)
    total = 0
    for own in cards.each(hand):
        total += cards.rank_of(own) * cards.suit_of(own)
    sets = cards.cheapest(hand, trumps), cards.dearest(hand, trumps), cards.beaters(card, trumps), cards.paired(hand)
    return sets, total, cards.count(hand), cards.nth_card(hand, 3), cards.same_suit(card), cards.mix(hand, trumps)


compiled_helpers = numba.njit(all_helpers)


@given(st.integers(0, 2**52 - 1), st.integers(0, 3))
def test_compiled_helpers_agree_with_python(hand, suit):
    assert compiled_helpers(hand, cards.CLUBS << suit) == all_helpers(hand, cards.CLUBS << suit)
