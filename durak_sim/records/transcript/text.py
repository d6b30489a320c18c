"""The words of a transcript: its heading, and a line for each bout."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import keyed, word
from durak_sim.game.notation import CARD_PATTERN, Card, face, parse_card, show
from durak_sim.rules import Rules, make_rules

LONGEST_TRANSCRIPT = 256 << 10  # characters
HEADINGS = ("rules", "trump", "hand", "first", "dealer", "points", "round")
_HEADING = re.compile(r"([^\W\d]{3,})\s*[:=](.*)")
_WORD = re.compile(
    rf"[\s,;.]*(?:(?P<seat>\d)\s*:|(?P<sign>[/\\>^+?()]|TAKES?\b|TOOK\b)|(?P<card>{CARD_PATTERN})|(?P<other>[^\s,;.()]+))"
)
_MARKS = {"": "attack", ">": "transfer", "^": "show"}


class Slip(InputError):
    """A mistake in a transcript. Its arguments are the reason and, once that is known, the line."""


class Laid(NamedTuple):
    verb: str
    seat: int | None
    card: Card
    defence: Card = 0


@dataclass
class BoutLine:
    number: int
    laid: list[Laid] = field(default_factory=list)
    drawn: list[Card] = field(default_factory=list)
    together: list[range] = field(default_factory=list)  # the places in `laid` of each group in brackets
    says_take: bool = False
    asks: bool = False  # it ends at the player's decision


def _bout(number: int, text: str) -> BoutLine:
    bout = BoutLine(number)
    seat = None
    mark = ""
    drawing = False
    opened: int | None = None
    for part in _WORD.finditer(" ".join(text.upper().split())):
        sign = (part["sign"] or "").replace("\\", "/")
        if part["other"]:
            raise InputError(f"{quoted(part['other'])} is not a card. Write a rank and a suit, such as 10H or Q♠.")
        if bout.asks:
            raise InputError("? ends a transcript, so nothing may follow it.")
        if (sign and mark) or (drawing and not part["card"] and sign != "?"):
            raise InputError(f"a card must follow {mark or '+'}.")
        if part["seat"]:
            seat = int(part["seat"])
        elif sign in ("/", ">", "^"):
            mark = sign
        elif sign in ("(", ")"):
            if (opened is None) != (sign == "("):
                raise InputError("brackets go round cards that were laid together, and come in pairs: (7S/9S 7D).")
            bout.together += [] if opened is None else [range(opened, len(bout.laid))]
            opened = len(bout.laid) if opened is None else None
        elif sign:
            drawing, bout.asks, bout.says_take = drawing or sign == "+", sign == "?", bout.says_take or sign[0] == "T"
        elif drawing:
            bout.drawn.append(parse_card(part["card"]))
        elif mark != "/":
            bout.laid.append(Laid(_MARKS[mark], seat, parse_card(part["card"])))
            seat = None
            mark = ""
        elif bout.laid and not bout.laid[-1].defence and bout.laid[-1].verb != "show":
            bout.laid[-1] = bout.laid[-1]._replace(defence=parse_card(part["card"]))
            seat = None
            mark = ""
        else:
            raise InputError(
                f"{face(show(parse_card(part['card'])))} follows a /, but there is no open card before it."
            )
    if opened is not None:
        raise InputError("a bracket is not closed.")
    if mark in (">", "^") or seat is not None or (mark and not bout.asks):
        raise InputError(f"a card must follow {mark or f'{seat}:'}.")
    if not (bout.laid or bout.asks):
        raise InputError("a bout needs a card. Write what you drew on the line of its bout.")
    return bout


Heading = dict[str, tuple[int, str]]  # each value with its line


def read_words(text: str) -> list[tuple[Heading, list[BoutLine]]]:
    """The heading and the bouts of each round. After bouts, a score or a heading given again starts the next."""
    heading: Heading = {}
    bouts: list[BoutLine] = []
    rounds = [(heading, bouts)]
    for number, whole_line in enumerate(re.split(r"\r\n?|\n", re.sub("[\ufe0e\ufe0f\ufeff\u200b\x1a]", "", text)), 1):
        try:
            if not (line := whole_line.partition("#")[0].strip()):
                continue
            if found := _HEADING.fullmatch(line):
                name = word(found[1], HEADINGS, "heading")
                if bouts and (name in heading or name in ("points", "round")):
                    if bouts[-1].asks:
                        raise InputError(
                            f"the ? in line {bouts[-1].number} ends the transcript, so no round may follow."
                        )
                    heading = {}
                    bouts = []
                    rounds.append((heading, bouts))
                if name in heading:
                    raise InputError(f"{name} is already given in line {heading[name][0]}.")
                heading[name] = number, found[2].strip().rstrip(".;")
                continue
            if bouts and bouts[-1].asks:
                raise InputError(f"the ? in line {bouts[-1].number} ends the transcript, so no bout may follow it.")
            bout = _bout(number, line)
            bouts += [replace(bout, asks=False), BoutLine(number, asks=True)] if bout.drawn and bout.asks else [bout]
        except InputError as error:
            raise Slip(str(error), number) from None
    return rounds


def rules_in(text: str) -> Rules:
    """A preset and changes, such as "duel, transfer=true, penalties=0,3"."""
    preset, *changes = re.split(r"[\s,;]*\b([A-Za-z_-]+)\s*=\s*", text.strip())
    options = {"preset": preset.strip(" ,;") or "duel"}
    for name, value in zip(changes[::2], changes[1::2], strict=True):
        options = keyed(options | {f" {name}": value.strip(" ,;")})
    return make_rules(options)
