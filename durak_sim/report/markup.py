"""A table for a paper, with the cells that the terminal shows. Whatever a name holds stays text."""

import re

from durak_sim.report.page import Table
from durak_sim.wording import printable

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\textquotedbl{}", "`": r"\textasciigrave{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "-": "-{}", "±": r"$\pm$", "–": "--", "…": r"\ldots{}"}
)
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=[/\w])|(?<=www)\.")


def _rows(table: Table) -> list[list[str]]:
    headings, rows = table.cells()
    return [[" ".join(printable(cell).split()) for cell in row] for row in (headings, *rows)]


def latex(table: Table) -> str:
    """The table in LaTeX, which needs the package booktabs."""
    cells = _rows(table)
    first, *others = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in cells)
    columns = "l" + ("l" if table.prose else "r") * (len(cells[0]) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", first, r"\midrule", *others, r"\bottomrule"]
    return re.sub(r"-\{\}(?!-)", "-", "\n".join([*lines, r"\end{tabular}", ""]))


def markdown(table: Table) -> str:
    headings, *rows = ([_MARKDOWN.sub(r"\\\g<0>", cell) for cell in row] for row in _rows(table))
    rule = ["---", *["---" if table.prose else "--:"] * (len(headings) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, rule, *rows))
