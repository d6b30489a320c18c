"""The result of an experiment, and the page that sums its studies up."""

from collections.abc import Sequence
from dataclasses import dataclass

from durak_sim.common.json_data import Json
from durak_sim.common.shell import join_command
from durak_sim.common.wording import clipped
from durak_sim.report.page import Chart, Page, Table
from durak_sim.studies.result import Headline, Result

MOST_IN_A_HEADLINE = 3  # studies
MOST_IN_A_FIGURE = 60


@dataclass(repr=False, eq=False)
class ExperimentResult(Result):
    """The result of an experiment. `studies` holds each study's own, in the order of the file."""

    studies: list[Result]


def _finding(results: Sequence[Result]) -> str:
    """The studies may have nothing to do with one another, so nothing is said but what each has found."""
    if len(results) == 1:
        return results[0].finding
    if len(results) > MOST_IN_A_HEADLINE:
        return f"Each of the {len(results)} studies has its own finding."
    return " ".join(f"Study {number}: {result.finding}" for number, result in enumerate(results, 1))


def _chart(name: str, measure: str, headlines: Sequence[tuple[str, Headline]]) -> Chart:
    """The figures of some studies, in the order of the file. Each is given with its study's title."""
    first = headlines[0][1]
    names = [title for title, _ in headlines]
    values = [line.value for _, line in headlines]
    data = {"names": names, "values": values, "axis": measure, "style": first.style, "even": first.even}
    games = sorted({line.games for _, line in headlines})
    size = " to ".join(f"{count:,}" for count in dict.fromkeys((games[0], games[-1])))
    rules = "; ".join(dict.fromkeys(line.rules for _, line in headlines))
    caption = f"Rules: {clipped(rules, 200)}. {size} games a row, with each study's interval."
    return Chart(name, f"Each study's own {measure}, for its first player", "dots", data, caption)


def overview(experiment: Json, results: Sequence[Result]) -> Page:
    """Each study's finding, and a figure for each measure that several studies share."""
    page = Page(experiment["title"], _finding(results))
    file = experiment.get("copy", experiment["file"])
    page.command = join_command(["durak-sim", "experiment", file]) if file else ""
    page.no_command = "It was given in Python, so repeat that call."
    if len(results) > 1:
        rows = [{"study": result.title, "finding": result.finding} for result in results]
        is_needed = len(results) > MOST_IN_A_HEADLINE
        page.tables = [Table("studies", "Studies", rows, in_terminal=is_needed, prose=True)]
    headlines = [(result.title, result._headline) for result in results if result._headline]
    for number, measure in enumerate(dict.fromkeys(line.measure for _, line in headlines), 1):
        sharing = [(title, line) for title, line in headlines if line.measure == measure]
        if 1 < len(sharing) <= MOST_IN_A_FIGURE:
            page.charts.append(_chart(f"overview-{number}" if number > 1 else "overview", measure, sharing))
    return page
