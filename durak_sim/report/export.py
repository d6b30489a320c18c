"""Pages as files: CSV tables, PNG figures and the HTML report. A table can also be had in Markdown or LaTeX."""

import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich import box

from durak_sim.common.values import typed
from durak_sim.common.wording import printable
from durak_sim.report import terminal, web_page
from durak_sim.report.page import Page, Table, columns_of_numbers, strategies_of

if TYPE_CHECKING:
    from durak_sim.report.figures.drawing import Picture

REPORT = "report.html"
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=[/\w])|(?<=www)\.")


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

    cells = table.cells()
    headings, rows = cells
    styler = pd.DataFrame(rows, columns=headings).style.hide().format("{{{}}}", escape="latex")
    columns = "".join("r" if is_number else "l" for is_number in columns_of_numbers(cells))
    return styler.format_index(escape="latex", axis=1).to_latex(column_format=columns, hrules=True)


def markdown(table: Table) -> str:
    """A table for a paper, with the cells that the terminal shows. Whatever a name holds stays text."""
    cells = table.cells()
    headings, *rows = ([_MARKUP.sub(r"\\\g<0>", cell) for cell in row] for row in (cells[0], *cells[1]))
    shown = terminal.grid(headings, rows)
    for column, is_number in zip(shown.columns, columns_of_numbers(cells), strict=True):
        column.justify = "right" if is_number else "left"
    shown.box = box.MARKDOWN
    shown.show_edge = True
    shown.pad_edge = True
    shown.collapse_padding = False
    buffer = io.StringIO()
    terminal.console_for(buffer).print(shown)
    return f"{buffer.getvalue().strip()}\n"


def pictures(pages: Sequence[Page]) -> "list[dict[str, Picture]]":
    """For each page, its charts by their names."""
    if not any(page.charts for page in pages):
        return [{} for _ in pages]
    from durak_sim.report.figures.drawing import picture_of

    strategies = strategies_of(pages)
    return [{chart.name: picture_of(chart, strategies) for chart in page.charts} for page in pages]


def html(pages: Sequence[Page], *, whole: bool = True) -> str:
    return web_page.html(pages, pictures(pages), whole=whole)


def files(pages: Sequence[Page], folders: Sequence[str]) -> dict[str, bytes]:
    """Every file of a report, by its name in the run folder."""
    drawn = pictures(pages)
    found = {REPORT: web_page.html(pages, drawn).encode()}
    for page, folder, its_pictures in zip(pages, folders, drawn, strict=True):
        prefix = f"{folder}/" if folder else ""
        found |= {f"{prefix}{table.name}.csv": csv(table) for table in page.tables if table.name}
        found |= {f"{prefix}{name}.png": picture.png for name, picture in its_pictures.items()}
    return found
