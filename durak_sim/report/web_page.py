"""Pages as one document of HTML that needs nothing else. The templates, the style and the script are in `web/`."""

import base64
import hashlib
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from durak_sim.common.wording import printable
from durak_sim.game.notation import face
from durak_sim.records.scoreboard import score_in_words
from durak_sim.report.page import Card, Cells, Chart, Page, Place, Position, Table, columns_of_numbers, strategies_of
from durak_sim.report.suits import with_suit_signs
from durak_sim.report.viewer_data import viewed_games

if TYPE_CHECKING:
    from durak_sim.report.figures.drawing import Picture

OUR_PAGE = '<meta name="generator" content="durak-sim">'
ON_THE_TABLE = (
    "Trumps are cream, and the card that named them fades once it is drawn. "
    "A card that lies face up in another hand is one that everybody has seen."
)
FOLDER = Path(__file__).with_name("web")
LONGEST_WORD = 16  # characters of a name that a cell keeps on one line
# What a row of a table can hold on a phone, and in half of a wide screen. Its words are counted in characters.
MOST_WORDS_ON_A_PHONE = 48
MOST_WORDS_IN_A_HALF = 80
MOST_COLUMNS_IN_A_HALF = 7
# The room on a sheet of A4 or letter paper, in points, with some to spare for a browser's wide margins.
SHEET_WIDTH = 470
SHEET_HEIGHT = 640
TYPE_SIZES = [points / 4 for points in range(44, 15, -1)]
# The measures of a card's text, as multiples of the size of its type. The letter is that of a wide font.
LETTER_WIDTH = 0.54
LINE_HEIGHT = 1.35
PARAGRAPH_SPACE = 0.45
_ESTIMATE = re.compile(r"((?:\* )?[-+]?[\d,.]+%?) ([±(].*)")
_KINDS = {Table: "table", Chart: "chart", Position: "position"}


def _split_estimate(cell: str) -> tuple[str, str]:
    """An estimate and its margin, which goes on a line of its own where room is short."""
    found = _ESTIMATE.fullmatch(cell)
    return (found[1], found[2]) if found else (cell, "")


def _unbroken_pieces(text: str) -> list[str]:
    """The text in pieces between which a line may break: after the + of a team, and after the signs of a long spec."""
    is_long = any(len(word) > LONGEST_WORD for word in text.split())
    return re.split(r"(?<=[+,:=/])(?=\D)" if is_long else r"(?<=\w\+)(?=\D)", text)


def _words_in_the_longest_row(cells: Cells) -> int:
    """In characters, and without the numbers."""
    _, rows = cells
    are_numbers = columns_of_numbers(cells)
    lengths = [0]
    for row in rows:
        lengths.append(sum(len(cell) for cell, is_number in zip(row, are_numbers, strict=True) if not is_number))
    return max(lengths)


def _is_prose(cells: Cells) -> bool:
    """Whether a phone shows each row as a paragraph."""
    return _words_in_the_longest_row(cells) > MOST_WORDS_ON_A_PHONE


def _is_wide(cells: Cells) -> bool:
    """Whether a table takes the whole width of a wide screen."""
    headings, _ = cells
    return len(headings) > MOST_COLUMNS_IN_A_HALF or _words_in_the_longest_row(cells) > MOST_WORDS_IN_A_HALF


def _told(text: str, page: Page) -> str:
    return with_suit_signs(printable(text), page.labels) if page.about_cards else printable(text)


def _parts_at(page: Page, place: str) -> list[tuple[str, Any]]:
    """The tables, charts and positions that stand at a place, each with its kind."""
    shown = [part for part in page.parts if isinstance(part, Table | Chart | Position)]
    return [(_KINDS[type(part)], part) for part in shown if part.place == Place[place]]


def _printed_size(card: Card) -> float:
    """The size of type, in points, at which a card fits on one sheet of A4 or letter paper."""
    paragraphs = [card.title, card.gain, card.how_to_use, *(line.advice for line in card.lines)]
    paragraphs += [line.heading for line in card.lines if line.heading]
    paragraphs += [f"{term} {meaning}" for term, meaning in card.terms.items()]
    for size in TYPE_SIZES:
        lines = sum(math.ceil(len(paragraph) * LETTER_WIDTH * size / SHEET_WIDTH) for paragraph in paragraphs)
        if (lines * LINE_HEIGHT + len(paragraphs) * PARAGRAPH_SPACE) * size <= SHEET_HEIGHT:
            return size
    return TYPE_SIZES[-1]


def _asset(name: str) -> str:
    return (FOLDER / name).read_text("utf-8")


def _as_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


@cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # a template is rendered once, so optimising it would cost more than it saves
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "base64": _as_base64,
        "columns_of_numbers": columns_of_numbers,
        "face": face,
        "parts_at": _parts_at,
        "printed_size": _printed_size,
        "score_in_words": score_in_words,
        "split_estimate": _split_estimate,
        "text": printable,
        "told": _told,
        "unbroken_pieces": _unbroken_pieces,
        "viewed_games": viewed_games,
        "with_suit_signs": with_suit_signs,
    }
    environment.tests |= {"prose": _is_prose, "wide": _is_wide}
    script = _asset("viewer.js")
    assets = {
        "on_the_table": ON_THE_TABLE,
        "generator": OUR_PAGE,
        "style": _asset("page.css") + _asset("cards.css"),
        "script": script,
        "script_hash": _as_base64(hashlib.sha256(script.encode()).digest()),
    }
    return environment.get_template("page.html.jinja", globals=assets)


def html(pages: Sequence[Page], pictures: "Sequence[Mapping[str, Picture]]", *, whole: bool = True) -> str:
    """The first page leads, and any others are its studies. Without `whole` it is a fragment for a notebook."""
    aliases = {}
    if any(page.charts for page in pages):
        from durak_sim.report.figures.drawing import aliases_of

        aliases = aliases_of(strategies_of(pages))
    has_a_script = any(page.games for page in pages)
    text = _template().render(pages=pages, pictures=pictures, whole=whole, has_a_script=has_a_script, aliases=aliases)
    return text.lstrip()
