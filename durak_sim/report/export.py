"""Pages as files: CSV tables, PNG figures, and one HTML report that needs nothing else."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from durak_sim.common.background import interruptibly
from durak_sim.common.values import typed
from durak_sim.common.wording import label, printable
from durak_sim.game.notation import face
from durak_sim.records.frames import Exhibit, frames
from durak_sim.records.reading import parse_record
from durak_sim.records.story import story
from durak_sim.records.unfinished import as_it_may_be_shown
from durak_sim.report.page import LONG_TABLE, Page, Position, Table, aliases_of, strategies_of
from durak_sim.report.suits import with_suit_signs
from durak_sim.report.text import PERCENT, interval

REPORT = "report.html"
OUR_PAGE = '<meta name="generator" content="durak-sim">'


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, tuple):
        return typed(value)
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv(table: Table) -> bytes:
    text = table.frame.map(_cell).rename(columns=_cell).to_csv(index=False, lineterminator="\n")
    # Excel needs a byte-order mark to read anything but ASCII as UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def latex(table: Table) -> str:
    """The cells that the terminal shows. The braces keep a cell from being read as part of the line before it."""
    import pandas as pd

    headings, rows = table.cells()
    styler = pd.DataFrame(rows, columns=headings).style.hide().format("{{{}}}", escape="latex")
    columns = "l" + ("l" if table.prose else "r") * (len(headings) - 1)
    return styler.format_index(escape="latex", axis=1).to_latex(column_format=columns, hrules=True)


def pictures(pages: Sequence[Page]) -> list[dict[str, bytes]]:
    if not any(page.charts for page in pages):
        return [{} for _ in pages]
    from durak_sim.report.canvas import png

    strategies = strategies_of(pages)
    return [{chart.name: png(chart.draw(strategies)) for chart in page.charts} for page in pages]


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _split(cell: str) -> tuple[str, str]:
    """An estimate and its interval, which goes on a line of its own where room is short."""
    found = re.fullmatch(r"([-+]?[\d,.]+%?) ([±(].*)", cell)
    return (found[1], found[2]) if found else (cell, "")


def _viewed(game: Exhibit, positions: Sequence[Position]) -> dict[str, Any]:
    """What the viewer's script reads. `positions` are those of this game."""
    record = as_it_may_be_shown(parse_record(game.line))
    names = [label(name, 24) for name in record.strategies] if len(record.strategies) == record.rules.players else []
    shown = interruptibly(lambda: frames(record, game.seat if game.you else None))
    marks = {str(one.step): {"worse": one.worse, "better": one.better} for one in positions if one.better}
    scores = {}
    for step, scored in (game.scores or {}).items():
        scores[step] = scored | {"moves": [[name, ends[0], interval(ends, PERCENT)] for name, *ends in scored["moves"]]}
        if "better" in scored:
            marks[step] = {"worse": shown[int(step) - 1]["move"], "better": scored["better"]}
    about = {"title": printable(game.title), "names": names, "seat": game.seat, "step": game.step, "you": game.you}
    about |= {"scores": scores, "marks": marks, "frames": shown}
    return about | {"story": "\n".join(with_suit_signs(line, names) for line in story(record))}


def _games_of(page: Page) -> list[dict[str, Any]]:
    return [_viewed(game, [one for one in page.positions if one.game == at]) for at, game in enumerate(page.games)]


@cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"text": printable, "typed": typed, "base64": lambda data: base64.b64encode(data).decode()}
    environment.filters |= {"split": _split, "face": face, "games_of": _games_of, "with_suit_signs": with_suit_signs}
    environment.filters["without_story"] = lambda game: {key: game[key] for key in game if key != "story"}
    environment.filters["told"] = lambda text, page: (
        with_suit_signs(printable(text), page.labels) if page.about_cards else printable(text)
    )
    script = _asset("viewer.js")
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assets = {"style": _asset("report.css"), "script": script, "script_hash": allowed, "long_table": LONG_TABLE}
    return environment.from_string(_asset("report.html.jinja"), assets | {"generator": OUR_PAGE})


def html(pages: Sequence[Page], drawn: Sequence[dict[str, bytes]] | None = None, whole: bool = True) -> str:
    """The first page leads. Without `whole` it is a fragment for a notebook."""
    shown = zip(pages, drawn or pictures(pages), strict=True)
    aliases = aliases_of(strategies_of(pages)) if any(page.charts for page in pages) else {}
    scripted = any(page.games for page in pages)
    return _template().render(pages=list(shown), whole=whole, scripted=scripted, aliases=aliases)


def files(pages: Sequence[Page], folders: Sequence[str]) -> dict[str, bytes]:
    """Every file of a report, by its name in the run folder."""
    drawn = pictures(pages)
    found = {REPORT: html(pages, drawn).encode()}
    for page, folder, images in zip(pages, folders, drawn, strict=True):
        prefix = f"{folder}/" if folder else ""
        found |= {f"{prefix}{table.name}.csv": csv(table) for table in page.tables}
        found |= {f"{prefix}{name}.png": image for name, image in images.items()}
    return found
