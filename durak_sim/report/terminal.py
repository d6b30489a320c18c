"""A page as text."""

import io
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import IO

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from durak_sim.common.wording import printable
from durak_sim.records.drawing import table_in_lines
from durak_sim.report.page import LONG_TABLE, Page, Table
from durak_sim.report.suits import with_suit_signs

WIDEST_PROSE = 120
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=[/\w])|(?<=www)\.")


def grid(headings: list[str], rows: Sequence[Sequence[str | Text]], numeric: bool = True) -> Grid:
    """Every cell is Text, so that a name such as [red] is not taken for markup."""
    table = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        table.add_column(Text(heading), justify="right" if place and numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    return table


def console_for(file: IO[str]) -> Console:
    # In a file or a pipe only tables of sentences are folded, so the bytes do not depend on the window.
    if not file.isatty():
        return Console(file=file, width=10_000, force_jupyter=False, legacy_windows=False)
    return Console(file=file, width=shutil.get_terminal_size().columns, force_jupyter=False)


def _with_cards(words: str, console: Console, names: Iterable[str], style: str = "") -> Text:
    """Cards get suit signs and colour only in a terminal. Elsewhere they stay as they can be typed."""
    if not (console.is_terminal and "utf" in console.encoding):
        return Text(printable(words), style=style)
    text = Text(with_suit_signs(printable(words), names), style=style)
    text.highlight_regex(r"\w+[♦♥]", "red")
    return text


def say(line: str, names: Iterable[str]) -> None:
    """Prints a line about cards."""
    console = console_for(sys.stdout)
    console.print(_with_cards(line, console, names), soft_wrap=True)


def write(pages: Sequence[Page], file: IO[str]) -> None:
    console = console_for(file)
    if len(pages) == 1:
        _write(pages[0], console)
        return
    console.print(Text(printable(pages[0].title), style="bold"))
    for number, page in enumerate(pages[1:], 1):
        console.print(Text(f"\n=== {number}. {printable(page.title)}", style="bold"))
        _write(page, console)


def _write(page: Page, console: Console) -> None:
    def text(words: str, style: str = "") -> Text:
        return _with_cards(words, console, page.labels, style) if page.about_cards else Text(printable(words), style)

    console.print(text(page.finding, "bold"))
    if page.setting:
        console.print(Text(printable(page.setting), style="dim"))
    for table in page.tables:
        if table.in_terminal:
            headings, rows = table.cells()
            console.print(Text(f"\n{printable(table.title)}", style="bold"))
            if (
                not table.prose
                and sum(max(map(len, column)) + 2 for column in zip(headings, *rows, strict=True)) > 1.5 * console.width
            ):
                console.print("(too wide for this window; see --out or --json)")
                continue
            cells = [list(map(text, row)) for row in rows[: 5 * LONG_TABLE]]
            console.print(grid(headings, cells, not table.prose), width=WIDEST_PROSE if table.prose else None)
            if len(rows) > 5 * LONG_TABLE:
                console.print(f"and {len(rows) - 5 * LONG_TABLE:,} more rows; see --out or --json")
    for position in page.positions:
        if position.in_terminal:
            console.print()
            drawn = (text(f"  {line}") for line in table_in_lines(position.frame, position.you))
            console.print(*filter(None, [text(position.title, "bold"), text(position.text), *drawn]), sep="\n")
    for place, note in enumerate(page.notes):
        is_spec = max(map(len, note.split())) > 40  # it must stay on one line, to be copied
        console.print(text(note if place else f"\n{note}"), soft_wrap=is_spec)


def markdown(table: Table) -> str:
    """A table for a paper, with the cells that the terminal shows. Whatever a name holds stays text."""
    headings, rows = table.cells()
    headings, *rows = ([_MARKUP.sub(r"\\\g<0>", cell) for cell in row] for row in (headings, *rows))
    shown = grid(headings, rows, not table.prose)
    shown.box = box.MARKDOWN
    shown.show_edge = True
    shown.pad_edge = True
    shown.collapse_padding = False
    buffer = io.StringIO()
    console_for(buffer).print(shown)
    return f"{buffer.getvalue().strip()}\n"


def as_text(pages: Sequence[Page]) -> str:
    buffer = io.StringIO()
    write(pages, buffer)
    return buffer.getvalue()
