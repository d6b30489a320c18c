"""Reading the line of one bout. Whether the rules allow it is not checked here.

In "6♦/7♦ 7♥/10♥ + K♠ 9♥", two attack cards are beaten, and the writer then draws K♠ and 9♥. Before a card, "2:"
names its seat, ">" marks a transfer and "^" a shown trump. Brackets group cards that were laid together, "take"
says that the defender gave up, and "?" stops at a decision of the writer.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from durak_sim.common.errors import InputError, quoted
from durak_sim.game.notation import CARD_PATTERN, Card, face, parse_card, show

_TOKEN = re.compile(
    r"[\s,;.]*(?:"
    r"(?P<seat>\d)\s*:"
    r"|(?P<sign>[/\\>^+?()]|TAKES?\b|TOOK\b)"
    rf"|(?P<card>{CARD_PATTERN})"
    r"|(?P<other>[^\s,;.()]+)"
    r")"
)
_VERB_OF_MARK = {"": "attack", ">": "transfer", "^": "show"}  # a mark is a sign that belongs to the next card
_UNPAIRED_BRACKETS = "brackets go round cards that were laid together, and come in pairs: (7S/9S 7D)."


class Laid(NamedTuple):
    """A card that attacks, transfers or is shown."""

    verb: str
    seat: int | None  # if it is written before the card
    card: Card
    defence: Card = 0  # the card that beat it

    @property
    def is_unbeaten(self) -> bool:
        """Whether it lies open on the table. A trump that is shown stays in its hand."""
        return not self.defence and self.verb != "show"


@dataclass
class BoutLine:
    number: int  # of the line in the file
    laid: list[Laid] = field(default_factory=list)
    drawn: list[Card] = field(default_factory=list)  # by the writer, after the bout
    together: list[range] = field(default_factory=list)  # the indices in `laid` of each group in brackets
    says_take: bool = False
    asks_for_advice: bool = False  # whether it ends with a ?, at a decision of the writer

    @property
    def has_unbeaten_card(self) -> bool:
        return any(laid.is_unbeaten for laid in self.laid)


def card_face(card: Card) -> str:
    """A card as the messages about transcripts name it, such as 10♥."""
    return face(show(card))


def in_capitals(text: str) -> str:
    """The text as CARD_PATTERN needs it: in capitals, and with single spaces."""
    return " ".join(text.upper().split())


def read_bout(number: int, text: str) -> BoutLine:
    reader = _BoutReader(number)
    for token in _TOKEN.finditer(in_capitals(text)):
        reader.read(token)
    reader.check_is_complete()
    return reader.bout


class _BoutReader:
    """Fills a BoutLine from its tokens, from left to right."""

    def __init__(self, number: int) -> None:
        self.bout = BoutLine(number)
        self._seat: int | None = None  # the seat that has been written for the next card
        self._mark = ""  # the /, > or ^ that has been written for the next card
        self._is_drawing = False  # whether the + has been read
        self._group_start: int | None = None  # the index in `laid` at which a bracket has been opened

    def read(self, token: re.Match[str]) -> None:
        self._check_may_come_next(token)
        if token["seat"]:
            self._seat = int(token["seat"])
        elif token["sign"]:
            self._read_sign(token["sign"])
        else:
            self._read_card(parse_card(token["card"]))

    def _check_may_come_next(self, token: re.Match[str]) -> None:
        if token["other"]:
            raise InputError(f"{quoted(token['other'])} is not a card. Write a rank and a suit, such as 10H or Q♠.")
        if self.bout.asks_for_advice:
            raise InputError("? ends a transcript, so nothing may follow it.")
        if self._mark and token["sign"]:
            raise InputError(f"a card must follow {self._mark}.")
        if self._is_drawing and not token["card"] and token["sign"] != "?":
            raise InputError("a card must follow +.")

    def _read_sign(self, sign: str) -> None:
        if sign in ("/", "\\"):
            self._mark = "/"
        elif sign in (">", "^"):
            self._mark = sign
        elif sign == "(":
            self._open_group()
        elif sign == ")":
            self._close_group()
        elif sign == "+":
            self._is_drawing = True
        elif sign == "?":
            self.bout.asks_for_advice = True
        else:
            self.bout.says_take = True

    def _open_group(self) -> None:
        if self._group_start is not None:
            raise InputError(_UNPAIRED_BRACKETS)
        self._group_start = len(self.bout.laid)

    def _close_group(self) -> None:
        if self._group_start is None:
            raise InputError(_UNPAIRED_BRACKETS)
        self.bout.together.append(range(self._group_start, len(self.bout.laid)))
        self._group_start = None

    def _read_card(self, card: Card) -> None:
        if self._is_drawing:
            self.bout.drawn.append(card)
            return
        if self._mark == "/":
            self._beat_last_card(card)
        else:
            self.bout.laid.append(Laid(_VERB_OF_MARK[self._mark], self._seat, card))
        self._seat = None
        self._mark = ""

    def _beat_last_card(self, defence: Card) -> None:
        laid = self.bout.laid
        if not laid or not laid[-1].is_unbeaten:
            raise InputError(f"{card_face(defence)} follows a /, but there is no open card before it.")
        laid[-1] = laid[-1]._replace(defence=defence)

    def check_is_complete(self) -> None:
        if self._group_start is not None:
            raise InputError("a bracket is not closed.")
        if self._mark:
            raise InputError(f"a card must follow {self._mark}.")
        if self._seat is not None:
            raise InputError(f"a card must follow {self._seat}:.")
        if not self.bout.laid and not self.bout.asks_for_advice:
            raise InputError("a bout needs a card. Write what you drew on the line of its bout.")
