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
from durak_sim.playbooks.memory import Memory
from durak_sim.players.entrant import Entrant
from durak_sim.report.page import Chart, Link, Method, Note, Page, Part, Place, Position, Table, cells_of
from durak_sim.report.text import PERCENT, PP, WHOLE, frequency, in_pp, interval, intervals, rounded_mean
from durak_sim.report.verdicts import EVEN_SCORE, Lead, lead_in
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.discover.card import CHEAPEST_PLAYER, lines_to_learn_first, on_the_memory
from durak_sim.studies.discover.edits import Lines
from durak_sim.studies.result import Headline, Result

FOUND_FILE = f"found{SUFFIX}"
MOST_NAMED_STEPS = 13  # along the axis of the chart
ON_OVERLAP = "Lines work together, so a line can gain more or less than that when it is learned before the others."
ON_WORTH = "Worth is how many percentage points the score falls if the line is left out."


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
        if self._found.lines:
            self._pages[0].parts.append(Note(f"Enter it in any study as {self.spec}"))


def _verdict_on_the_unseen(unseen: Json, gain_on_pool: Estimate) -> str:
    """A sentence on whether a significant gain carries over to the opponent that the search never met."""
    opponent = f"{label(unseen['name'])}, for which the lines were not made"
    gain = unseen["gain"]
    if lead_in(gain) == Lead.BEHIND:
        return f"Against {opponent}, it loses {in_pp(gain.scaled(-1))}."
    if lead_in(gain) == Lead.UNCLEAR:
        return f"The gain is not shown to carry over to {opponent}: there it is {in_pp(gain)}."
    if gain.high < gain_on_pool.low / 2:
        return f"Less than half of the gain carries over to {opponent}: {in_pp(gain)}."
    return f"Against {opponent}, it gains {in_pp(gain)}."


def _verdict_on_the_gain(gain: Estimate, unseen: Json) -> str:
    if lead_in(gain) == Lead.BEHIND:
        return f"That is a loss of {in_pp(gain.scaled(-1))}."
    if lead_in(gain) == Lead.UNCLEAR:
        return f"That is no clear gain: {in_pp(gain)}."
    return _verdict_on_the_unseen(unseen, gain)


def verdict(data: Json, name: str, scored: str, changed: bool) -> str:
    """The finding of the study. `changed` says whether the search has changed the playbook at all."""
    pool = joined([label(opponent) for opponent in data["against"]])
    if not changed:
        score = interval(data["score"], PERCENT)
        return f"Nothing was found that makes {name} stronger. It scores {score} against {pool} {scored}."
    lines = plural(len(data["lines"]), "line")
    before = rounded_mean(data["start"], PERCENT)
    after = interval(data["score"], PERCENT)
    scores = f"With {lines} of advice, {name} goes from a score of {before} to {after} against {pool} {scored}."
    return f"{scores} {_verdict_on_the_gain(data['gain'], data['unseen'])}"


def note_on_memory(data: Json) -> Note:
    """It is empty if any word was allowed."""
    if not data["lines"] or data["memory"] == Memory.ALL.typed:
        return Note("")
    if data["base"] == CHEAPEST_PLAYER:
        return Note(on_the_memory(data))
    return Note(f"{on_the_memory(data)} {label(data['base'])}, which chooses what they leave open, may remember more.")


def _advice_and_worth(data: Json) -> dict[str, list[str]]:
    return {
        "line": [f"{number}. {line['sentence']}" for number, line in enumerate(data["lines"], 1)],
        "worth": intervals([line["worth"] for line in data["lines"]], PP),
    }


def brief_of(data: Json) -> list[Table]:
    if not data["lines"]:
        return []
    return [Table.of_text("", cells_of(_advice_and_worth(data)), note=ON_WORTH, is_ranked=True)]


def _lines_table(data: Json) -> Table:
    """A line that has an example links to it."""
    columns = _advice_and_worth(data)
    columns[f"times used in a {data['unit']}"] = [frequency(line["per_game"]) for line in data["lines"]]
    columns["in the playbook's file"] = [line["text"] for line in data["lines"]]
    link_of = {example["line"]: Link(game, example["step"]) for game, example in enumerate(data["examples"])}
    links = [link_of.get(number) for number in range(1, len(data["lines"]) + 1)]
    title = "What each line is worth"
    return Table("lines", title, data["lines"], note=f"{ON_WORTH} {ON_OVERLAP}", shown=cells_of(columns), links=links)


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
    table = Table("opponents", "Before and after", rows, {"start": PERCENT, "score": PERCENT, "gain": PP}, Place.ANSWER)
    _, cells = table.cells()
    cells[1][0] = label(unseen["name"])
    table.shown = ["against", "score before", "score after", "gain in percentage points"], cells
    return table


def _learning_table(data: Json) -> Table:
    rows = []
    for step in data["by_lines"]:
        added_line = f"line {step['adds']}" if step["adds"] else ""
        rows.append({"lines": step["lines"], "adds": added_line, "score": step["score"]})
    styles = {"lines": WHOLE, "score": PERCENT}
    return Table(
        "by-lines", "The lines in the order to learn them", rows, styles, Place.BEHIND if data["lines"] else Place.FILE
    )


def _learning_title(steps: Sequence[Json]) -> str:
    numbers = [str(number) for number in lines_to_learn_first(steps)]
    if not numbers:
        return "The lines show no clear gain"
    if len(numbers) == 1:
        return f"Line {numbers[0]} alone gives half of the gain or more"
    return f"Lines {joined(numbers, most=len(numbers))} give half of the gain or more"


def _learning_chart(data: Json, side: str, table: Table) -> Chart:
    steps = data["by_lines"]
    drawing: dict[str, Any] = {
        "series": {side: ([step["lines"] for step in steps], [step["score"] for step in steps])},
        "across": "the line that is learned next" if len(steps) <= MOST_NAMED_STEPS else "lines learned",
        "up": "score",
        "even": EVEN_SCORE,
    }
    if len(steps) <= MOST_NAMED_STEPS:
        drawing["place_names"] = ["no\nline", *(f"line\n{step['adds']}" for step in steps[1:])]
    subtitle = "The score as the lines are learned, the most useful first. Above 50% it wins."
    place = Place.ANSWER if data["lines"] else Place.FILE
    return Chart("by-lines", _learning_title(steps), "lines", drawing, subtitle, table, place)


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
            title=f"An example of line {line_number}: {line['sentence']}",
            text=_example_text(example),
            frame=frame,
            link=Link(place, example["step"]),
            worse=example["otherwise"],
            better=example["played"],
        )
        positions.append(position)
    return positions


def report_parts(data: Json, side: str, frames: Sequence[dict[str, Any]]) -> list[Part]:
    """The tables, the chart and the examples of the page. `frames` has the position of each example."""
    learning = _learning_table(data)
    scores: list[Part] = [_opponents_table(data), learning, _learning_chart(data, side, learning)]
    if not data["lines"]:
        return scores
    method = Method(
        f"Lines higher up count first, and {label(data['base'])} chooses among the moves that are left. "
        "All scores are from deals that the search never saw. The margins of the lines allow for testing so many."
    )
    return [_lines_table(data), *scores, *_positions(data, frames), method]
