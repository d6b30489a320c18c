"""Cards and moves as text. A set of cards has bit 4 * rank + suit; rank 0 is the two, suits run C, D, H, S."""

import re
from collections.abc import Iterable
from functools import cache

from durak_sim.common.errors import InputError, quoted

Card = int
Cards = int
Move = int

PASS = 0
TRANSFER = 1 << 52
SHOW = 1 << 53

NAMES = [rank + suit for rank in "23456789TJQKA" for suit in "CDHS"]

# Cyrillic Т is the туз, the ace. It looks like the Latin T, which is the ten. Apps number the jack to the ace 11 to 14.
_RANKS = {str(rank + 2): rank for rank in range(8, 13)} | {"В": 9, "Д": 10, "К": 11, "Т": 12, "А": 12}
_RANKS |= {name: rank for rank, name in enumerate("23456789TJQKA")}
# In Russian the suits are трефы or крести, бубны, черви and пики.
_SUITS = {sign: suit for suit, signs in enumerate(("CС♣♧ТК", "D♦♢Б", "H♥♡❤Ч", "S♠♤П")) for sign in signs}
_RANK = "|".join(_RANKS)
_SUIT = "|".join(_SUITS)
CARD_PATTERN = f"(?:{_RANK})(?:{_SUIT})|(?:{_SUIT})(?:{_RANK})|(?:{_RANK}) (?:{_SUIT})(?!\\w)"
_SUIT_NAMES = ("club", "diamond", "heart", "spade")
_CARD = re.compile(f"(?P<rank>{_RANK})(?P<suit>{_SUIT})|(?P<suit_first>{_SUIT})(?P<rank_last>{_RANK})")
_TOO_LONG_FOR_A_CARD = 20  # characters
_CANONICAL = {name: 1 << index for index, name in enumerate(NAMES)}
_NAME_OF = {card: name for name, card in _CANONICAL.items()}


def card_list(text: str | Iterable[str]) -> list[Card]:
    """The cards in the order typed: "10h", "TH", "♥10" and "Т♥ В♠" are all understood."""
    if not isinstance(text, str):
        typed_cards = text if isinstance(text, Iterable) else [text]
        return [parse_card(name) for name in typed_cards]
    cards = []
    for token in re.split(r"[\s,;]+", _without_emoji_marks(text)):
        cards += _cards_in_token(token)
    return cards


def _without_emoji_marks(text: str) -> str:
    """Phones add an invisible mark to a suit's sign, which says whether to draw it in colour."""
    return re.sub("[\ufe0e\ufe0f]", "", text)


def _cards_in_token(token: str) -> list[Card]:
    """The cards in a text without spaces, such as "6H7H"."""
    cards = []
    rest = token.upper()
    while rest:
        match = _CARD.match(rest)
        if not match:
            raise InputError(f"{quoted(token)} is not a card. Write a rank and a suit, such as 10H, QS or ♦7.")
        if match[0] in ("КТ", "ТК"):
            raise InputError(f"{quoted(token)} could be the king or the ace of clubs. Write К♣ or Т♣.")
        rank = _RANKS[match["rank"] or match["rank_last"]]
        suit = _SUITS[match["suit"] or match["suit_first"]]
        cards.append(1 << (4 * rank + suit))
        rest = rest[match.end() :]
    return cards


def parse_card(text: str) -> Card:
    if isinstance(text, str) and text in _CANONICAL:
        return _CANONICAL[text]
    if isinstance(text, str) and len(text) < _TOO_LONG_FOR_A_CARD:
        cards = card_list("".join(text.split()))
        if len(cards) == 1:
            return cards[0]
    raise InputError(f"{quoted(text)} is not one card. Write a rank and a suit, such as 10H, QS or ♦7.")


def parse_suit(text: str) -> int | None:
    """The suit of a text such as "H", "♥", "ч" or "hearts". Anything else gives None."""
    bare = _without_emoji_marks(str(text)).strip()
    suit_name = bare.lower().removesuffix("s")
    if suit_name in _SUIT_NAMES:
        return _SUIT_NAMES.index(suit_name)
    return _SUITS.get(bare.upper())


def face(card: str) -> str:
    """A card's name as it is printed on the card."""
    return f"{'10' if card[0] == 'T' else card[0]}{'♣♦♥♠'['CDHS'.index(card[1])]}"


def parse_cards(text: str | Iterable[str]) -> Cards:
    """The set of the cards that are typed in `text`, in any spelling. It does not work in compiled code.

    >>> show(parse_cards("6S 10h ♦Q"))
    '6S TH QD'
    """
    cards = 0
    for card in card_list(text):
        if cards & card:
            raise InputError(f"{show(card)} is listed twice. Each card exists once.")
        cards |= card
    return cards


def singles(cards: Cards) -> list[Card]:
    found = []
    cards = int(cards) & (TRANSFER - 1)
    while cards:
        found.append(cards & -cards)
        cards &= cards - 1
    return found


@cache
def _names_by_byte() -> list[list[list[str]]]:
    eights = [NAMES[start : start + 8] for start in range(0, 52, 8)]
    return [[[name for bit, name in enumerate(eight) if byte >> bit & 1] for byte in range(256)] for eight in eights]


def names(cards: Cards) -> list[str]:
    found: list[str] = []
    cards = int(cards)
    for table in _names_by_byte():
        found += table[cards & 255]
        cards >>= 8
    return found


def show(cards: Cards) -> str:
    """A set of `cards` as text, lowest first. It does not work in compiled code.

    >>> show(same_rank(parse_cards("AS")))
    'AC AD AH AS'
    """
    return _NAME_OF.get(cards) or " ".join(names(cards))


def move_name(move: Move, defending: bool) -> str:
    if move == PASS:
        return "take" if defending else "pass"
    if move & TRANSFER:
        verb = "transfer"
    elif move & SHOW:
        verb = "show"
    else:
        verb = "beat" if defending else "attack"
    return f"{verb} {show(move)}"


def tidy_move(text: object) -> str:
    """A typed move in the spelling of `move_name`."""
    verb, *card = str(text).split(maxsplit=1) or [""]
    verb = verb.lower()
    if verb in ("pass", "take") and not card:
        return verb
    if verb in ("attack", "beat", "transfer", "show") and card:
        return f"{verb} {show(parse_card(card[0]))}"
    raise InputError(
        f"{quoted(text)} is not a move. Write attack CARD, beat CARD, transfer CARD, show CARD, pass or take."
    )
