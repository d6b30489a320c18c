"""The tables, the chart and the file that show a tuning."""

import json
import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from durak_sim.common.values import typed
from durak_sim.common.wording import joined, label
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.parameters import Parameter, Value
from durak_sim.report.page import Chart, Note, Place, Table
from durak_sim.report.text import PERCENT
from durak_sim.report.verdicts import EVEN_SCORE
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.tune.search_space import Space

MOST_NUMBERS_SHOWN = 4  # of one parameter
EDGE = 0.02  # as a share of a range; a real number that is so near an end is at the edge


def _toml_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def as_toml(values: Mapping[str, Value]) -> str:
    """The values as a file that a spec can name."""
    lines = []
    for name, value in values.items():
        text = _toml_string(value) if isinstance(value, str) else typed(value)
        lines.append(f"{_toml_string(name)} = {text}\n")
    return "".join(lines)


def _numbers_at_an_edge(parameter: Parameter, value: Value) -> int:
    """How many of a parameter's numbers lie at an end of its range. A switch has no range."""
    if parameter.range is None:
        return 0
    low = parameter.range.low
    high = parameter.range.high
    if parameter.kind is int:
        return int(value in (math.ceil(low), math.floor(high)))
    reach = EDGE * (high - low)
    return sum(bool(number <= low + reach or number >= high - reach) for number in np.atleast_1d(value))


def _range_as_text(parameter: Parameter, value: Value) -> str:
    if parameter.range is None:
        return ""
    text = f"from {parameter.range.low:g} to {parameter.range.high:g}"
    at_an_edge = _numbers_at_an_edge(parameter, value)
    if not at_an_edge:
        return text
    return f"{text}; {at_an_edge} at the edge" if parameter.size > 1 else f"{text}; at the edge"


def parameters_table(space: Space, start: Entrant, tuned: Entrant) -> Table:
    """A table of each searched parameter's value before and after tuning."""
    searched = {parameter.name: parameter for parameter in space.parameters}
    rows = []
    cells = []
    for name, value in tuned.values.items():
        if name in searched:
            rows.append({"parameter": name, "start": start.values[name], "tuned": value})
            texts = [label(name), label(typed(start.values[name])), label(typed(value))]
            if searched[name].size > MOST_NUMBERS_SHOWN:
                changed = int(np.sum(np.not_equal(start.values[name], value)))
                texts = [label(name), f"{searched[name].size} numbers", f"{changed} changed"]
            cells.append([*texts, _range_as_text(searched[name], value)])
    shown = ["parameter", "start", "tuned", "range searched"], cells
    frame = pd.DataFrame(rows, dtype=object)
    return Table("parameters", "Parameters", frame, place=Place.ANSWER, shown=shown, is_ranked=True)


def note_on_edges(space: Space, tuned: Entrant) -> Note:
    names = [label(one.name) for one in space.parameters if _numbers_at_an_edge(one, tuned.values[one.name])]
    if not names:
        return Note("")
    where = "is at the edge of its range" if len(names) == 1 else "are at the edges of their ranges"
    return Note(f"{joined(names)} {where}, and nothing beyond was tried.")


def curve_table(scores: Sequence[Estimate]) -> Table:
    frame = frame_of({"generation": generation, "score": score} for generation, score in enumerate(scores))
    return Table("curve", "The score after so many generations", frame, {"score": PERCENT}, Place.BEHIND)


def curve_chart(title: str, strategy: str, scores: Sequence[Estimate], table: Table) -> Chart:
    series = {strategy: (range(len(scores)), scores)}
    lines = {"series": series, "across": "steps (generations) of the search", "up": "score", "even": EVEN_SCORE}
    subtitle = "A rough score after each step of the search, which wanders by chance. Above 50% it wins."
    return Chart("curve", title, "lines", lines, subtitle, table, Place.ANSWER)
