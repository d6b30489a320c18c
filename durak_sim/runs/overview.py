"""The result of an experiment, and the page that sums its studies up."""

from collections.abc import Sequence
from dataclasses import dataclass

from durak_sim.json_data import Json
from durak_sim.report.page import Chart, Page, Table
from durak_sim.report.text import interval
from durak_sim.shell import join_command
from durak_sim.studies.result import Result
from durak_sim.wording import clipped


@dataclass(repr=False, eq=False)
class ExperimentResult(Result):
    """The result of an experiment. `studies` holds each study's own, in the order of the file."""

    studies: list[Result]


def overview(experiment: Json, results: Sequence[Result]) -> Page:
    """A figure for each measure that several studies share."""
    title, many = experiment["title"], f"{len(results)} {'study' if len(results) == 1 else 'studies'}"
    page = Page(title, results[0].finding if len(results) == 1 else f"{title} ({many})")
    file = experiment.get("copy", experiment["file"])
    page.command = join_command(["durak-sim", "experiment", file]) if file else ""
    page.no_command = "It was given in Python, so repeat that call."
    rows = [{"study": result.title, "finding": result.finding} for result in results]
    table = Table("studies", "Studies", rows, in_terminal=False, prose=True)
    page.tables = [table] if len(results) > 1 else []
    lines = [(result, result._headline) for result in results if result._headline]
    for number, measure in enumerate(dict.fromkeys(line.measure for _, line in lines), 1):
        sharing = [(result, line) for result, line in lines if line.measure == measure]
        if 1 < len(sharing) <= 60:
            names, values, first = (
                [result.title for result, _ in sharing],
                [line.value for _, line in sharing],
                sharing[0][1],
            )
            data = {"names": names, "values": values, "axis": measure, "style": first.style, "even": first.even}
            ends = " to ".join(interval(pick(values), first.style) for pick in (min, max))
            games = sorted({line.games for _, line in sharing})
            size = " to ".join(f"{count:,}" for count in dict.fromkeys((games[0], games[-1])))
            rules = "; ".join(dict.fromkeys(line.rules for _, line in sharing))
            caption = f"Rules: {clipped(rules, 200)}. {size} games a row, with each study's interval."
            name = f"overview-{number}" if number > 1 else "overview"
            page.charts.append(Chart(name, f"The {measure} runs from {ends}", "dots", data, caption))
            if len(page.charts) == 1:
                some = many if len(sharing) == len(results) else f"{len(sharing)} of the {many}"
                page.finding = f"Over {some}, the {measure} runs from {ends}."
    return page
