"""What `discover` has found, as a file and as a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label, plural
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.files import SUFFIX
from durak_sim.players.entrant import Entrant
from durak_sim.report.page import Chart, Page, Position, Table
from durak_sim.report.text import PERCENT, PP, WHOLE, in_pp, interval, number, span
from durak_sim.stats.frames import frame_of
from durak_sim.studies.discover.edits import Lines
from durak_sim.studies.result import Headline, Result

FOUND = f"found{SUFFIX}"


class Found(NamedTuple):
    base: Entrant
    lines: Lines
    copy: str  # of the base in the run folder, if it is the user's

    def text(self, root: str | None = None) -> str:
        """The playbook's text. Given the way to the top of its run folder, a base from a file is the copy there."""
        base = self.base.at(root + self.copy if root is not None and self.copy else self.base.local_address)
        lines = [f"# {sentence_of(line)}\n{line}\n" for line in self.lines]
        return "\n".join([f"base: {base.local_spec}\n", *lines])


@dataclass(repr=False, eq=False)
class DiscoverResult(Result):
    """The result of `discover`: the `playbook` as text, its file as `spec`, and the worths of its `lines`."""

    _found: Found
    playbook: str
    lines: pd.DataFrame
    spec: str | None = None

    @classmethod
    def of(cls, data: Json, pages: list[Page], headline: Headline | None, found: Found) -> Self:
        return cls(data | {"spec": FOUND}, pages, headline, found, found.text(), frame_of(data["lines"]))

    def _extra_files(self, root: str) -> dict[str, str]:
        return {FOUND: self._found.text(root)}

    def _kept_in(self, path_of: Callable[[str], Path]) -> None:
        self.spec = self._data["spec"] = path_of(FOUND).as_posix()
        self._pages[0].notes.append(f"Enter it in any study as {self.spec}")


def verdict(data: Json, name: str, scored: str, changed: bool) -> str:
    pool = joined(list(map(label, data["against"])))
    unseen = data["unseen"]
    if not changed:
        return (
            f"Nothing was found that makes {name} stronger. It scores "
            f"{span(data['score'], PERCENT)} against {pool} {scored}."
        )
    ends = f"from {number(data['start'].mean, PERCENT)} to {interval(data['score'], PERCENT)}"
    first = f"With {plural(len(data['lines']), 'line')}, {name} goes {ends} against {pool} {scored}, on fresh deals."
    if data["gain"].high < 0:
        return f"{first} That is a loss of {in_pp(data['gain'].scaled(-1))}."
    if data["gain"].low <= 0:
        return f"{first} That is no clear gain: {in_pp(data['gain'])}."
    other = f"{label(unseen['name'])}, which the search never met"
    gain = in_pp(unseen["gain"])
    if unseen["gain"].high < 0:
        return f"{first} Against {other}, it loses {in_pp(unseen['gain'].scaled(-1))}."
    if unseen["gain"].low <= 0:
        return f"{first} The gain is not shown to carry over to {other}: there it is {gain}."
    if unseen["gain"].high < data["gain"].low / 2:
        return f"{first} Less than half of the gain carries over to {other}: {gain}."
    return f"{first} Against {other}, it gains {gain}."


def card_note(base: str) -> str:
    rest = (
        "play the cheapest card that is left" if base == "lowest" else f"{base} chooses among the moves that are left"
    )
    return (
        "Learn them from the top. Skip a line if it would leave you no move. "
        f"Where two disagree, follow the one with the lower number in brackets. Then {rest}."
    )


def _facts_of(example: Json) -> str:
    if not example.get("facts"):
        return ""
    return f"Here{', for the ' + example['card'] if example['card'] else ''}: {'; '.join(example['facts'])}. "


def report_parts(data: Json, frames: Sequence[dict[str, Any]]) -> list[Table | Chart | Position | str]:
    lines = data["lines"]
    curve = data["by_lines"]
    unseen = data["unseen"]
    cells = [
        [f"{place}. {line['sentence']}", line["text"], interval(line["worth"], PP), f"{line['per_game']:.2f}"]
        for place, line in enumerate(lines, 1)
    ]
    shown = ["advice", "as it is written", "worth in pp", "times a game"], cells
    sides = {", ".join(data["against"]): data, f"{unseen['name']} (unseen)": unseen}
    opponents = [
        {"against": name} | {key: row[key] for key in ("start", "score", "gain")} for name, row in sides.items()
    ]
    steps = [
        {"lines": row["lines"], "adds": f"line {row['adds']}" if row["adds"] else "", "score": row["score"]}
        for row in curve
    ]
    half = next(row for row in curve if 2 * row["score"].mean >= curve[0]["score"].mean + curve[-1]["score"].mean)
    title = "The lines show no clear gain"
    if curve[-1]["score"].low > curve[0]["score"].high:
        title = f"At least half of the gain comes from {plural(half['lines'], 'line')}"
    series = {"score": ([row["lines"] for row in curve], [row["score"] for row in curve])}
    positions = [
        Position(
            f"{example['line']}. {lines[example['line'] - 1]['sentence']}",
            f"{_facts_of(example)}The move is {example['played']}. Without the line it would be "
            f"{example['otherwise']}, which scores {in_pp(example['gain'], 'less')}.",
            frame,
            place,
            example["step"],
            in_terminal=False,
            worse=example["otherwise"],
            better=example["played"],
        )
        for place, (example, frame) in enumerate(zip(data["examples"], frames, strict=True))
    ]
    parts: list[Table | Chart | Position | str] = [
        Table("lines", f"The playbook, on top of {label(data['base'])}", lines, shown=shown, prose=True),
        Table(
            "opponents",
            "Before and after",
            opponents,
            {"start": PERCENT, "score": PERCENT, "gain": PP},
            up_front=True,
        ),
        Table(
            "by-lines", "The lines in the order to learn them", steps, {"lines": WHOLE, "score": PERCENT}, bool(lines)
        ),
        Chart("by-lines", title, "lines", {"series": series, "across": "lines learned, the best first", "up": "score"}),
    ]
    note = (
        "A line is worth the score with it less the score without it, in "
        "percentage points. Lines higher up count first, "
        f"and {label(data['base'])} chooses among the moves that are left."
    )
    return [*parts, note, *positions] if lines else parts[1:]
