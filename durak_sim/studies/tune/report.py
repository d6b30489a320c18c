"""The tables, the chart and the file that show a tuning."""

import json
from collections.abc import Mapping, Sequence

import pandas as pd

from durak_sim.common.values import typed
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.parameters import Value
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.tune.search_space import Space

MOST_NUMBERS_IN_TERMINAL = 8  # with more, the terminal leaves the table of parameters out


def _toml_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def as_toml(values: Mapping[str, Value]) -> str:
    """The values as a file that a spec can name."""
    lines = []
    for name, value in values.items():
        text = _toml_string(value) if isinstance(value, str) else typed(value)
        lines.append(f"{_toml_string(name)} = {text}\n")
    return "".join(lines)


def parameters_table(space: Space, start: Entrant, tuned: Entrant) -> Table:
    """A table of each searched parameter's value before and after tuning."""
    searched = {parameter.name for parameter in space.parameters}
    rows = []
    for name, value in tuned.values.items():
        if name in searched:
            rows.append({"parameter": name, "start": start.values[name], "tuned": value})
    frame = pd.DataFrame(rows, dtype=object)
    return Table("parameters", "Parameters", frame, in_terminal=space.size <= MOST_NUMBERS_IN_TERMINAL)


def curve_table(scores: Sequence[Estimate]) -> Table:
    frame = frame_of({"generation": generation, "score": score} for generation, score in enumerate(scores))
    return Table("curve", "The score after so many generations", frame, {"score": PERCENT}, in_terminal=False)


def curve_chart(title: str, strategy: str, scores: Sequence[Estimate]) -> Chart:
    generations = range(len(scores))
    lines = {"series": {strategy: (generations, scores)}, "across": "generations done", "up": "score of the centre"}
    return Chart("curve", title, "lines", lines)
