"""Sets of cards as bits: bit 4 * rank + suit, with rank 0 the two and suits in the order C, D, H, S.

Every helper works in Python and in compiled code, and gives 0, no card, when there is nothing to choose from.
"""

from durak_sim.game.notation import Card, Cards
from durak_sim.native.intrinsics import count, high_bit, low_bit, pick
from durak_sim.native.jit import dual

ALL = (1 << 52) - 1
CLUBS = ALL // 15
DIAMONDS = CLUBS << 1
HEARTS = CLUBS << 2
SPADES = CLUBS << 3
TEN, JACK, QUEEN, KING, ACE = range(8, 13)


@dual
def lowest_card(cards: Cards) -> Card:
    """The lowest of `cards` by rank and then by suit, or 0 if there is none.

    >>> show(lowest_card(parse_cards("6H 9S KC")))
    '6H'
    """
    return cards & -cards


@dual
def highest_card(cards: Cards) -> Card:
    """The highest of `cards` by rank and then by suit, or 0 if there is none.

    >>> show(highest_card(parse_cards("6H 9S KC")))
    'KC'
    """
    return 1 << high_bit(cards) if cards else 0


@dual
def cheapest(cards: Cards, trumps: Cards) -> Card:
    """The lowest of `cards` that is not among the `trumps`, or else the lowest trump. It is 0 if there is no card.

    >>> show(cheapest(parse_cards("6H 9S KC"), HEARTS))
    '9S'
    """
    plain = cards & ~trumps
    pool = plain if plain else cards
    return pool & -pool


@dual
def dearest(cards: Cards, trumps: Cards) -> Card:
    """The highest of `cards` that is among the `trumps`, or else the highest card.

    >>> show(dearest(parse_cards("6H 9S KC"), HEARTS))
    '6H'
    """
    return highest_card(cards & trumps if cards & trumps else cards)


@dual
def rank_of(card: Card) -> int:
    """The rank of `card`: 0 for a two, up to 12 for an ace.

    >>> rank_of(parse_cards("QS")) == QUEEN
    True
    """
    return low_bit(card) >> 2


@dual
def suit_of(card: Card) -> int:
    """The suit of `card`: 0 to 3 for clubs, diamonds, hearts and spades.

    >>> suit_of(parse_cards("9H"))
    2
    """
    return low_bit(card) & 3


@dual
def rank_or_higher(rank: int) -> Cards:
    """Every card of `rank` or above.

    >>> show(rank_or_higher(KING) & SPADES)
    'KS AS'
    """
    return ALL & -(1 << 4 * min(max(rank, 0), 13))


@dual
def same_suit(card: Card) -> Cards:
    """Every card of the suit of `card`.

    >>> same_suit(parse_cards("9S")) == SPADES
    True
    """
    return CLUBS << suit_of(card) if card else 0


@dual
def whole_rank(card: Card) -> Cards:
    """The four cards of the rank of one `card`. It is quicker than `same_rank`.

    >>> show(whole_rank(parse_cards("QS")))
    'QC QD QH QS'
    """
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
    """Every card that shares a rank with one of `cards`.

    >>> show(same_rank(parse_cards("9S")))
    '9C 9D 9H 9S'
    """
    pairs = cards | cards >> 2
    return ((pairs | pairs >> 1) & CLUBS) * 15


@dual
def beaten_in_suit_by(cards: Cards) -> Cards:
    """Every card that has one of `cards` above it in its suit."""
    below = cards >> 4
    below |= below >> 4
    below |= below >> 8
    below |= below >> 16
    return below | below >> 32


@dual
def beaten_by(cards: Cards, trumps: Cards) -> Cards:
    return beaten_in_suit_by(cards) | pick(cards & trumps, ~trumps, 0)


@dual
def beaters_among(cards: Cards, card: Card, trumps: Cards) -> Cards:
    """The `cards` that beat one `card`."""
    higher = CLUBS << 4 << (low_bit(card) & 63)
    return cards & higher | pick(card & trumps, 0, cards & trumps)


@dual
def beaters(card: Card, trumps: Cards) -> Cards:
    """The cards that beat `card`: its suit above it, and the `trumps` unless it is one.

    >>> show(beaters(parse_cards("QS"), HEARTS) & parse_cards("6H JS KS AD"))
    '6H KS'
    """
    return beaters_among(ALL, card, trumps) if card else 0


@dual
def paired(cards: Cards) -> Cards:
    """Those of `cards` that share their rank with another of them.

    >>> show(paired(parse_cards("6H 9D 9S KC")))
    '9D 9S'
    """
    c = cards
    d = cards >> 1
    h = cards >> 2
    s = cards >> 3
    return cards & ((c & d | h & s | (c | d) & (h | s)) & CLUBS) * 15


@dual
def nth_card(cards: Cards, n: int) -> Card:
    """Card number `n` of `cards`, counting from 0, the lowest.

    >>> show(nth_card(parse_cards("6H 9S KC"), 1))
    '9S'
    """
    for _ in range(min(n, count(cards))):
        cards &= cards - 1
    return cards & -cards
