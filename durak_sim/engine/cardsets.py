"""Sets of cards as bits: bit 4 * rank + suit, with rank 0 the two and suits in the order C, D, H, S.

Every helper works in Python and in compiled code, and gives 0, no card, when there is nothing to choose from.
"""

from durak_sim.native.intrinsics import count, high_bit, low_bit
from durak_sim.native.jit import dual
from durak_sim.notation import Card, Cards

ALL = (1 << 52) - 1
CLUBS = ALL // 15
DIAMONDS, HEARTS, SPADES = CLUBS << 1, CLUBS << 2, CLUBS << 3
TEN, JACK, QUEEN, KING, ACE = range(8, 13)


@dual
def lowest_card(cards: Cards) -> Card:
    return cards & -cards


@dual
def highest_card(cards: Cards) -> Card:
    return 1 << high_bit(cards) if cards else 0


@dual
def cheapest(cards: Cards, trumps: Cards) -> Card:
    """The lowest card that is no trump, or else the lowest trump."""
    plain = cards & ~trumps
    pool = plain if plain else cards
    return pool & -pool


@dual
def dearest(cards: Cards, trumps: Cards) -> Card:
    """The highest trump, or else the highest card."""
    return highest_card(cards & trumps if cards & trumps else cards)


@dual
def rank_of(card: Card) -> int:
    """0 for a two, up to 12 for an ace."""
    return low_bit(card) >> 2


@dual
def suit_of(card: Card) -> int:
    """0 to 3 for clubs, diamonds, hearts and spades."""
    return low_bit(card) & 3


@dual
def rank_or_higher(rank: int) -> Cards:
    return ALL & -(1 << 4 * min(max(rank, 0), 13))


@dual
def same_suit(card: Card) -> Cards:
    return CLUBS << suit_of(card) if card else 0


@dual
def whole_rank(card: Card) -> Cards:
    """`same_rank` for exactly one card, which is quicker."""
    return 0b1111 << (low_bit(card) & 0b111100)


@dual
def whole_deck(size: int) -> Cards:
    return ALL & -(1 << 52 - size)


@dual
def several(bits: int) -> bool:
    """Whether a set of cards, or of seats, has more than one member."""
    return bits & (bits - 1) != 0


@dual
def one_or_none_of(cards: Cards, allowed: Cards) -> bool:
    return lowest_card(cards) & allowed == cards


@dual
def longest_suit(cards: Cards) -> int:
    return max(count(cards & CLUBS), count(cards & DIAMONDS), count(cards & HEARTS), count(cards & SPADES))


@dual
def same_rank(cards: Cards) -> Cards:
    """Every card that shares a rank with one of `cards`."""
    pairs = cards | cards >> 2
    return ((pairs | pairs >> 1) & CLUBS) * 15


@dual
def beaters(card: Card, trumps: Cards) -> Cards:
    """The cards that beat `card`: its suit above it, and the trumps unless it is one."""
    higher = (CLUBS << 4 << (low_bit(card) & 63)) & ALL
    return (higher if card & trumps else higher | trumps) if card else 0


@dual
def paired(cards: Cards) -> Cards:
    """Those of `cards` that share their rank with another of them."""
    c, d, h, s = cards, cards >> 1, cards >> 2, cards >> 3
    return cards & ((c & d | h & s | (c | d) & (h | s)) & CLUBS) * 15


@dual
def nth_card(cards: Cards, n: int) -> Card:
    """Counting from 0, the lowest."""
    for _ in range(min(n, count(cards))):
        cards &= cards - 1
    return cards & -cards
