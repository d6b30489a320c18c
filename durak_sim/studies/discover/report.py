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
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.discover.edits import Lines
from durak_sim.studies.result import Headline, Result

FOUND_FILE = f"found{SUFFIX}"


class Found(NamedTuple):
    """A playbook that the search has found."""

    base: Entrant
    lines: Lines
    base_copy: str  # the path of the base's copy in the run folder, if the base is the user's

    def text(self, root: str | None = None) -> str:
        """The playbook's text.

        `root` is the path from the playbook's file to the top of its run folder. If it is given, a base that comes from
        a file is named by its copy in that folder.
        """
        address = self.base.local_address
        if root is not None and self.base_copy:
            address = root + self.base_copy
        paragraphs = [f"base: {self.base.at(address).local_spec}\n"]
        for line in self.lines:
            paragraphs.append(f"# {sentence_of(line)}\n{line}\n")
        return "\n".join(paragraphs)


@dataclass(repr=False, eq=False)
class DiscoverResult(Result):
    """The result of `discover`: the `playbook` as text, its file as `spec`, and the worths of its `lines`."""

    _found: Found
    playbook: str
    lines: pd.DataFrame
    spec: str | None = None

    @classmethod
    def of(cls, data: Json, pages: list[Page], headline: Headline | None, found: Found) -> Self:
        return cls(data | {"spec": FOUND_FILE}, pages, headline, found, found.text(), frame_of(data["lines"]))

    def _extra_files(self, root: str) -> dict[str, str]:
        return {FOUND_FILE: self._found.text(root)}

    def _kept_in(self, path_of: Callable[[str], Path]) -> None:
        self.spec = path_of(FOUND_FILE).as_posix()
        self._data["spec"] = self.spec
        self._pages[0].notes.append(f"Enter it in any study as {self.spec}")


def _verdict_on_the_unseen(unseen: Json, gain_on_pool: Estimate) -> str:
    """A sentence on whether a significant gain carries over to the opponent that the search never met."""
    opponent = f"{label(unseen['name'])}, which the search never met"
    gain = unseen["gain"]
    if gain.high < 0:
        return f"Against {opponent}, it loses {in_pp(gain.scaled(-1))}."
    if gain.low <= 0:
        return f"The gain is not shown to carry over to {opponent}: there it is {in_pp(gain)}."
    if gain.high < gain_on_pool.low / 2:
        return f"Less than half of the gain carries over to {opponent}: {in_pp(gain)}."
    return f"Against {opponent}, it gains {in_pp(gain)}."


def _verdict_on_the_gain(gain: Estimate, unseen: Json) -> str:
    if gain.high < 0:
        return f"That is a loss of {in_pp(gain.scaled(-1))}."
    if gain.low <= 0:
        return f"That is no clear gain: {in_pp(gain)}."
    return _verdict_on_the_unseen(unseen, gain)


def verdict(data: Json, name: str, scored: str, changed: bool) -> str:
    """The finding of the study. `changed` says whether the search has changed the playbook at all."""
    pool = joined([label(opponent) for opponent in data["against"]])
    if not changed:
        score = span(data["score"], PERCENT)
        return f"Nothing was found that makes {name} stronger. It scores {score} against {pool} {scored}."
    lines = plural(len(data["lines"]), "line")
    before = number(data["start"].mean, PERCENT)
    after = interval(data["score"], PERCENT)
    scores = f"With {lines}, {name} goes from {before} to {after} against {pool} {scored}, on fresh deals."
    return f"{scores} {_verdict_on_the_gain(data['gain'], data['unseen'])}"


def card_note(base: str) -> str:
    """How to use the lines on the card to print."""
    if base == "lowest":
        last_step = "play the cheapest card that is left"
    else:
        last_step = f"{base} chooses among the moves that are left"
    return (
        "Learn them from the top. Skip a line if it would leave you no move. "
        f"Where two disagree, follow the one with the lower number in brackets. Then {last_step}."
    )


def _lines_table(data: Json) -> Table:
    headings = ["advice", "as it is written", "worth in pp", "times a game"]
    cells = []
    for line_number, line in enumerate(data["lines"], 1):
        advice = f"{line_number}. {line['sentence']}"
        cells.append([advice, line["text"], interval(line["worth"], PP), f"{line['per_game']:.2f}"])
    title = f"The playbook, on top of {label(data['base'])}"
    return Table("lines", title, data["lines"], shown=(headings, cells), prose=True)


def _opponents_row(against: str, scores_and_gain: Json) -> Json:
    return {
        "against": against,
        "start": scores_and_gain["start"],
        "score": scores_and_gain["score"],
        "gain": scores_and_gain["gain"],
    }


def _opponents_table(data: Json) -> Table:
    pool = ", ".join(data["against"])
    unseen = data["unseen"]
    rows = [_opponents_row(pool, data), _opponents_row(f"{unseen['name']} (unseen)", unseen)]
    styles = {"start": PERCENT, "score": PERCENT, "gain": PP}
    return Table("opponents", "Before and after", rows, styles, up_front=True)


def _learning_table(data: Json) -> Table:
    rows = []
    for step in data["by_lines"]:
        added_line = f"line {step['adds']}" if step["adds"] else ""
        rows.append({"lines": step["lines"], "adds": added_line, "score": step["score"]})
    styles = {"lines": WHOLE, "score": PERCENT}
    return Table("by-lines", "The lines in the order to learn them", rows, styles, in_terminal=bool(data["lines"]))


def _learning_title(steps: Sequence[Json]) -> str:
    with_none = steps[0]["score"]
    with_all = steps[-1]["score"]
    if with_all.low <= with_none.high:
        return "The lines show no clear gain"
    halfway = (with_none.mean + with_all.mean) / 2
    fewest_lines = min(step["lines"] for step in steps if step["score"].mean >= halfway)
    return f"At least half of the gain comes from {plural(fewest_lines, 'line')}"


def _learning_chart(data: Json) -> Chart:
    steps = data["by_lines"]
    counts = [step["lines"] for step in steps]
    scores = [step["score"] for step in steps]
    drawing = {"series": {"score": (counts, scores)}, "across": "lines learned, the best first", "up": "score"}
    return Chart("by-lines", _learning_title(steps), "lines", drawing)


def _note_on_worth(data: Json) -> str:
    return (
        "A line is worth the score with it less the score without it, in percentage points. "
        f"Lines higher up count first, and {label(data['base'])} chooses among the moves that are left."
    )


def _example_text(example: Json) -> str:
    sentences = []
    if example.get("facts"):
        opening = f"Here, for the {example['card']}" if example["card"] else "Here"
        facts = "; ".join(example["facts"])
        sentences.append(f"{opening}: {facts}.")
    sentences.append(f"The move is {example['played']}.")
    loss = in_pp(example["gain"], "less")
    sentences.append(f"Without the line it would be {example['otherwise']}, which scores {loss}.")
    return " ".join(sentences)


def _positions(data: Json, frames: Sequence[dict[str, Any]]) -> list[Position]:
    positions = []
    for place, (example, frame) in enumerate(zip(data["examples"], frames, strict=True)):
        line_number = example["line"]
        line = data["lines"][line_number - 1]
        position = Position(
            title=f"{line_number}. {line['sentence']}",
            text=_example_text(example),
            frame=frame,
            game=place,
            step=example["step"],
            in_terminal=False,
            worse=example["otherwise"],
            better=example["played"],
        )
        positions.append(position)
    return positions


def report_parts(data: Json, frames: Sequence[dict[str, Any]]) -> list[Table | Chart | Position | str]:
    """The tables, the chart, the note and the examples of the page. `frames` has the position of each example."""
    scores: list[Table | Chart | Position | str] = [
        _opponents_table(data),
        _learning_table(data),
        _learning_chart(data),
    ]
    if not data["lines"]:
        return scores
    return [_lines_table(data), *scores, _note_on_worth(data), *_positions(data, frames)]
