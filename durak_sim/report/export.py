"""Pages as files: CSV tables, PNG figures, and one HTML report that needs nothing else."""

import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from durak_sim.report.page import LONG_TABLE, Page, Table, cast_of
from durak_sim.values import typed
from durak_sim.wording import printable

REPORT = "report.html"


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


def pictures(pages: Sequence[Page]) -> list[dict[str, bytes]]:
    from durak_sim.report.canvas import png

    cast = cast_of(pages)
    return [{chart.name: png(chart.draw(cast)) for chart in page.charts} for page in pages]


@cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"text": printable, "typed": typed, "base64": lambda data: base64.b64encode(data).decode()}
    return environment.from_string(Path(__file__).with_name("report.html.jinja").read_text("utf-8"))


def html(pages: Sequence[Page], drawn: Sequence[dict[str, bytes]] | None = None, whole: bool = True) -> str:
    """The first page leads. Without `whole` it is a fragment for a notebook."""
    shown = zip(pages, drawn or pictures(pages), strict=True)
    return _template().render(pages=list(shown), whole=whole, long_table=LONG_TABLE)


def files(pages: Sequence[Page], folders: Sequence[str]) -> dict[str, bytes]:
    """Every file of a report, by its name in the run folder."""
    drawn = pictures(pages)
    found = {REPORT: html(pages, drawn).encode()}
    for page, folder, images in zip(pages, folders, drawn, strict=True):
        prefix = f"{folder}/" if folder else ""
        found |= {f"{prefix}{table.name}.csv": csv(table) for table in page.tables}
        found |= {f"{prefix}{name}.png": image for name, image in images.items()}
    return found
