"""A page as text. Its lines are broken in the same way for a window, a pipe and a file."""

import io
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import IO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from durak_sim.common.wording import printable
from durak_sim.records.drawing import table_in_lines
from durak_sim.report.page import Brief, Cells, Note, Page, Place, Position, Table, columns_of_numbers
from durak_sim.report.suits import with_suit_signs

WIDTH = 100  # columns
WIDTH_WITH_CARDS = 96  # leaves room for the tens of a line, which are a column wider with suit signs
MOST_LINES = 30  # of a brief report
MOST_LINES_OF_WHY = 25  # that --why adds
LEAST_ROWS = 3  # that a ranked table keeps, however little room there is
GAP = 2  # columns between those of a table
LEAST_FOLDED_WIDTH = 30  # of a column of sentences; a table that would need less is printed in several parts
BLANK = Text()
_MARGIN = re.compile(r"(?<=[\d%]) (±|\([-\d.,]+ to [-\d.,]+\))")  # no line ends within an estimate
_GLUE = "\ue000"  # a private character, which stands for such a space while the lines are broken


def grid(headings: list[str], rows: Sequence[Sequence[str]]) -> Grid:
    """A table with a rule under its headings. Every cell is Text, so that a name such as [red] is no markup."""
    table = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell) for cell in row))
    return table


def console_for(file: IO[str]) -> Console:
    if not file.isatty():
        return Console(file=file, width=10_000, force_jupyter=False, legacy_windows=False)
    return Console(file=file, width=shutil.get_terminal_size().columns, force_jupyter=False)


def _with_cards(line: Text, console: Console, names: Iterable[str]) -> Text:
    """Cards get suit signs and colour only in a terminal. Elsewhere they stay as they can be typed."""
    if not (console.is_terminal and "utf" in console.encoding):
        return line
    with_signs = Text(with_suit_signs(line.plain, names), style=line.style)
    with_signs.highlight_regex(r"\w+[♦♥]", "red")
    return with_signs


def say(line: str, names: Iterable[str]) -> None:
    """Prints a line about cards."""
    console = console_for(sys.stdout)
    console.print(_with_cards(Text(printable(line)), console, names), soft_wrap=True)


def _widths_of(cells: Cells) -> list[int]:
    headings, rows = cells
    return [max(cell_len(cell) for cell in column) for column in zip(headings, *rows, strict=True)]


def _naming_columns(cells: Cells, widths: Sequence[int], room: int) -> list[int]:
    """The fewest leading columns that tell the rows apart. If none that fit the room do, it is the first alone."""
    _, rows = cells
    for count in range(1, len(widths)):
        if sum(widths[:count]) + count * GAP > room:
            break
        names = {tuple(row[:count]) for row in rows}
        if len(names) == len(rows):
            return list(range(count))
    return [0]


def _in_parts(cells: Cells, width: int) -> list[Cells]:
    """A table as several, if its columns do not fit side by side. Each starts with the columns that name the rows."""
    headings, rows = cells
    are_numbers = columns_of_numbers(cells)
    least_widths = []
    for natural_width, is_number in zip(_widths_of(cells), are_numbers, strict=True):
        least_widths.append(natural_width if is_number else min(natural_width, LEAST_FOLDED_WIDTH))
    naming = _naming_columns(cells, least_widths, room=width // 2)
    parts = [list(naming)]
    for column in range(len(naming), len(headings)):
        needed = sum(least_widths[place] + GAP for place in parts[-1]) + least_widths[column]
        if needed > width and len(parts[-1]) > len(naming):
            parts.append(list(naming))
        parts[-1].append(column)
    return [([headings[place] for place in part], [[row[place] for place in part] for row in rows]) for part in parts]


class _Layout:
    """Turns the parts of one page into lines."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._width = WIDTH_WITH_CARDS if page.about_cards else WIDTH
        self._console = Console(width=self._width, force_jupyter=False, legacy_windows=False)

    def paragraph(self, words: str, style: str = "") -> list[Text]:
        if not words:
            return []
        unbreakable = _MARGIN.sub(lambda found: found[0].replace(" ", _GLUE), printable(words))
        lines = Text(unbreakable).wrap(self._console, self._width, overflow="fold")
        return [Text(line.plain.replace(_GLUE, " ").rstrip(), style) for line in lines]

    def _sentences(self, words: str) -> list[Text]:
        """A finding, in which a sentence starts a new line unless it fits on the last."""
        paragraphs: list[str] = []
        for sentence in re.split(r"(?<=\.) (?=\D)", words):
            if paragraphs and cell_len(f"{paragraphs[-1]} {sentence}") <= self._width:
                paragraphs[-1] += f" {sentence}"
            else:
                paragraphs.append(sentence)
        return [line for paragraph in paragraphs for line in self.paragraph(paragraph, "bold")]

    def _clipped(self, part: Brief) -> Brief:
        """A table with each row on one line, if it may be clipped. Any other part is unchanged."""
        if not isinstance(part, Table) or not part.may_clip:
            return part
        headings, rows = part.cells()
        _, *other_widths = _widths_of((headings, rows))
        room = max(self._width - sum(width + GAP for width in other_widths), LEAST_FOLDED_WIDTH)
        clipped_rows = [[textwrap.shorten(name, room, placeholder=" …"), *rest] for name, *rest in rows]
        return replace(part, shown=(headings, clipped_rows), may_clip=False)

    def _grid(self, cells: Cells) -> list[Text]:
        headings, rows = cells
        table = Grid(box=None, show_header=False, pad_edge=False, padding=(0, GAP, 0, 0))
        for is_number in columns_of_numbers(cells):
            table.add_column(justify="right" if is_number else "left", overflow="fold", no_wrap=is_number)
        for column in table.columns[1:]:  # the figures of a long sentence stand at its end
            column.vertical = "bottom"
        table.add_row(*(Text(heading, "underline") for heading in headings))
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        lines = []
        for segments in self._console.render_lines(table, pad=False):
            is_heading = any(segment.style and segment.style.underline for segment in segments)
            words = "".join(segment.text for segment in segments)
            lines.append(Text(words.rstrip(), "bold" if is_heading else ""))
        return lines

    def _table(self, table: Table) -> list[Text]:
        lines = self.paragraph(table.title, "bold")
        for place, cells in enumerate(_in_parts(table.cells(), self._width)):
            if place:
                lines.append(BLANK)
            lines += self._grid(cells)
        return lines + self.paragraph(table.note, "dim")

    def _position(self, position: Position) -> list[Text]:
        lines = self.paragraph(position.title, "bold") + self.paragraph(position.text)
        for line in table_in_lines(position.frame, position.you):
            lines += self.paragraph(f"  {line}")
        return lines

    def blocks(self, parts: Sequence[Brief]) -> list[Text]:
        """The parts, each after a blank line."""
        lines = []
        for part in parts:
            if isinstance(part, Table):
                lines += [BLANK, *self._table(part)]
            elif isinstance(part, Position):
                lines += [BLANK, *self._position(part)]
            elif part:
                lines += [BLANK, *self.paragraph(part)]
        return lines

    def notes(self, notes: Sequence[Note]) -> list[Text]:
        lines = []
        for note in notes:
            lines += self.paragraph(note.text)
            if note.to_copy:  # it stays on one line, however long
                lines.append(Text(printable(note.to_copy)))
        return [BLANK, *lines] if lines else []

    def answer(self) -> list[Text]:
        """The finding, and what was played."""
        page = self._page
        game = page.game.summary if page.game else ""
        opening = page.title if page.opens_on_its_title else page.finding
        return self._sentences(opening) + self.paragraph(f"{game} {page.setting}".strip(), "dim")

    def fitted(self, parts: Sequence[Brief], room: int, full: str) -> list[Text]:
        """The parts in so many lines, if that can be done.

        Optional parts are left out first, from the last on. Then rows are clipped, and then ranked tables lose rows.
        """
        kept = list(parts)
        most_rows = room  # which spares laying out thousands of rows
        while True:
            lines = self.blocks([_cut(part, most_rows, full) for part in kept])
            if len(lines) <= room:
                return lines
            optional = [place for place, part in enumerate(kept) if _is_optional(part)]
            if optional:
                del kept[optional[-1]]
            elif any(isinstance(part, Table) and part.may_clip for part in kept):
                kept = [self._clipped(part) for part in kept]
            elif most_rows > LEAST_ROWS:
                most_rows -= 1
            else:
                return lines

    def brief(self, full: str, more: str) -> list[Text]:
        page = self._page
        answer = self.answer()
        notes = self.notes(page.notes)
        ending = [*notes, *self.paragraph(more, "dim")] if notes else [BLANK, *self.paragraph(more, "dim")]
        tables = self.fitted(page.brief, MOST_LINES - len(answer) - len(ending), full)
        return answer + tables + self.fitted(page.brief_of_why, MOST_LINES_OF_WHY, full) + ending

    def whole(self) -> list[Text]:
        page = self._page
        tables = [table for table in page.tables if table.place != Place.FILE]
        methods = [Note(text) for text in page.methods]
        return self.answer() + self.blocks([*tables, *page.positions]) + self.notes(page.notes + methods)


def _is_optional(part: Brief) -> bool:
    return isinstance(part, Position) or (isinstance(part, Table) and part.is_optional)


def _cut(part: Brief, most_rows: int, full: str) -> Brief:
    """A ranked table with only so many rows, and a note on where the others are. Any other part is unchanged."""
    if not isinstance(part, Table) or not part.is_ranked:
        return part
    headings, rows = part.cells()
    if len(rows) <= most_rows:
        return part
    where = f"These are the first {most_rows} rows of {len(rows):,}, and {full} has them all."
    return replace(part, shown=(headings, rows[:most_rows]), asides={}, note=f"{where} {part.note}".strip())


def _print(lines: Iterable[Text], page: Page, console: Console) -> None:
    if page.about_cards:
        lines = [_with_cards(line, console, page.labels) for line in lines]
    console.print(Text("\n").join(lines), soft_wrap=True)


def write_brief(page: Page, file: IO[str], full: str, more: str) -> None:
    """Writes the answer and a small table or two. `full` is the way to ask for all, and `more` is the last line."""
    _print(_Layout(page).brief(full, more), page, console_for(file))


def write_whole(pages: Sequence[Page], file: IO[str]) -> None:
    """Writes every table. Of several pages, the first is the overview of an experiment, and gives only its title."""
    console = console_for(file)
    first, *studies = pages
    if not studies:
        _print(_Layout(first).whole(), first, console)
        return
    _print(_Layout(first).paragraph(first.title, "bold"), first, console)
    for number, page in enumerate(studies, 1):
        layout = _Layout(page)
        heading = layout.paragraph(f"=== {number}. {page.title}", "bold")
        _print([BLANK, *heading, *layout.whole()], page, console)


def brief_text(page: Page, full: str, more: str) -> str:
    buffer = io.StringIO()
    write_brief(page, buffer, full, more)
    return buffer.getvalue()


def whole_text(pages: Sequence[Page]) -> str:
    buffer = io.StringIO()
    write_whole(pages, buffer)
    return buffer.getvalue()
