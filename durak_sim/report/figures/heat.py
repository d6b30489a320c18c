"""Scores in a grid. A cell has colour only if its score is clearly above or below 50%."""

import math
import re
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np

from durak_sim.common.wording import label
from durak_sim.report.figures.canvas import Patch, to_rgb
from durak_sim.report.figures.sheet import INK, LEVEL, WIDTH, Sheet, as_text
from durak_sim.report.text import PERCENT, Interval, interval_rows, number
from durak_sim.report.verdicts import EVEN_SCORE, Lead

# For a grid whose cells are not between the same two entrants.
OF_NO_ENTRANT = {Lead.AHEAD: "#4B3F9E", Lead.BEHIND: "#8C6D31"}
UNCLEAR = "#F3F3F3"
PALEST = 0.28  # the strength of the colour of a clear score just beside 50%
LEAST_FULL_LEAD = 0.05  # over 50%, for a cell to get the full colour
LUMA = (0.3, 0.59, 0.11)  # how much red, green and blue add to the brightness of a colour
DARK = 0.5  # a cell that is less bright has white text
MOST_WITH_MARGINS = 7  # columns; with more, a cell has room only for a whole percentage
MOST_ON_A_PHONE = 12  # columns; with more, the figure is wider
MOST_WRITTEN = 30  # rows or columns; with more, a cell has no room for a number
POINTS_ACROSS = 440  # the size of type at which one digit would fill a whole row of cells
MOST_TICKS = 40
NAME_LETTERS = 16  # on a line of a row's name
LETTERS_ACROSS = 40  # that the columns' names can have together, if they are not turned


def name_in_lines(name: str) -> str:
    """A long name is broken at its spaces and after its signs, and inside a word only if it has none."""
    shown = label(name)
    lines = [""]
    for piece in re.split(r"(?<=[ +,:])", shown):
        if len(lines[-1] + piece) > NAME_LETTERS and lines[-1]:
            lines.append("")
        lines[-1] += piece
    short_lines = [part for line in lines for part in textwrap.wrap(line, 2 * NAME_LETTERS)]
    return as_text("\n".join(short_lines))


def _name_the_cells(sheet: Sheet, row_names: Sequence[str], column_names: Sequence[str]) -> None:
    axes = sheet.axes
    for axis, names in ((axes.xaxis, column_names), (axes.yaxis, row_names)):
        step = math.ceil(len(names) / MOST_TICKS)
        axis.set_ticks(np.arange(0, len(names), step) + 0.5, names[::step])
    longest = max(len(line) for name in column_names for line in name.split("\n"))
    if (longest + 1) * min(len(column_names), MOST_TICKS) > LETTERS_ACROSS:
        axes.tick_params(axis="x", labelrotation=90)
        sheet.heighten(0.08 * longest)


def _cell_texts(scores: Sequence[Sequence[Interval]]) -> list[list[str]]:
    if len(scores[0]) > MOST_WITH_MARGINS:
        return [[number(mean, PERCENT, decimals=0).removesuffix("%") for mean, _, _ in row] for row in scores]
    texts = interval_rows(scores, PERCENT)
    return [[text.replace(" to ", "–").replace(" ", "\n") for text in row] for row in texts]


def heat(
    sheet: Sheet,
    rows: Sequence[str],
    columns: Sequence[str],
    scores: Sequence[Sequence[Interval]],
    leads: Sequence[Sequence[Lead]],
    legend: Mapping[Lead, str],
    across: str,
    down: str,
    sides: Sequence[str] = (),
    shades: Sequence[Sequence[float]] = (),
) -> None:
    """If all scores are those of one of two `sides` against the other, a cell has the colour of its winner.

    Its colour is the stronger, the further its score is from 50%. `shades` can give other scores for that purpose.
    """
    row_names = [name_in_lines(name) for name in rows]
    text_lines = max(2 if len(columns) <= MOST_WITH_MARGINS else 1, *(name.count("\n") + 1 for name in row_names))
    width = WIDTH if len(columns) <= MOST_ON_A_PHONE else min(2.5 + 0.28 * len(columns), 12)
    axes = sheet.start(min(0.7 + (0.12 + 0.17 * text_lines) * len(rows), 14), width)

    colours = dict(OF_NO_ENTRANT)
    if len(set(sides)) == 2:
        colours = {Lead.AHEAD: sheet.colour_of(sides[0]), Lead.BEHIND: sheet.colour_of(sides[1])}
    means = np.array(scores, float)[:, :, 0]
    if shades:
        means = np.where(np.isnan(means), np.nan, shades)
    distances = np.abs(means - EVEN_SCORE)
    strengths = PALEST + (1 - PALEST) * distances / max(np.nanmax(distances), LEAST_FULL_LEAD)
    texts = _cell_texts(scores)
    is_written = max(len(rows), len(columns)) <= MOST_WRITTEN
    picture = np.ones((len(rows), len(columns), 3))
    drawn = set()
    for (row, column), strength in np.ndenumerate(strengths):
        if np.isnan(strength):
            continue
        lead = leads[row][column]
        drawn.add(lead)
        if lead == Lead.UNCLEAR:
            picture[row, column] = to_rgb(UNCLEAR)
        else:
            picture[row, column] = 1 - strength * (1 - np.array(to_rgb(colours[lead])))
        if is_written:
            text = texts[row][column]
            ink = "white" if picture[row, column] @ LUMA < DARK else INK
            longest_line = max(len(line) for line in text.split("\n"))
            size = min(9, POINTS_ACROSS / len(columns) / longest_line) if "–" in text else 9
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=ink, in_layout=False)
    axes.pcolormesh(picture, edgecolors="white", linewidth=1 if is_written else 0)
    axes.set(xlabel=as_text(across), ylabel=as_text(down), ylim=(len(rows), 0))
    axes.spines["bottom"].set_visible(False)
    _name_the_cells(sheet, row_names, [name_in_lines(name) for name in columns])

    patches = {lead: Patch(color=colour) for lead, colour in colours.items()}
    patches[Lead.UNCLEAR] = Patch(facecolor=UNCLEAR, edgecolor=LEVEL)
    in_legend = [lead for lead in legend if lead in drawn]
    sheet.legend([patches[lead] for lead in in_legend], [legend[lead] for lead in in_legend])
    if len(columns) > MOST_WITH_MARGINS and is_written:
        sheet.keys.append("The numbers are percentages.")
