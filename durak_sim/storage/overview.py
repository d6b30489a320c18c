"""The result of an experiment, and the page that sums its studies up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.common.shell import join_command
from durak_sim.common.wording import clipped, joined
from durak_sim.report.page import Chart, Page, Place, Table
from durak_sim.report.verdicts import Lead, lead_in
from durak_sim.studies.result import Headline, Result

MOST_IN_A_HEADLINE = 3  # studies. The findings of more are shown in a table
MOST_IN_A_CHART = 60  # studies, each of which takes a row
LONGEST_RULES = 200  # characters in a caption
ON_TERMS = "The game is Durak. A score of 50% is even{}. Each ± or range in brackets is a margin of error."


@dataclass(repr=False, eq=False)
class ExperimentResult(Result):
    """The result of an experiment. `studies` holds each study's own, in the order of the file."""

    studies: list[Result]


class _Row(NamedTuple):
    """One study in a chart."""

    title: str
    headline: Headline


def _finding(results: Sequence[Result]) -> str:
    """The experiment's headline. It only repeats the studies' findings, since the studies may be unrelated."""
    if len(results) == 1:
        return results[0].finding
    if len(results) > MOST_IN_A_HEADLINE:
        return f"Each of the {len(results)} studies has its own finding."
    sentences = [f"Study {number}: {result.finding}" for number, result in enumerate(results, 1)]
    return " ".join(sentences)


def _caption(headlines: Sequence[Headline]) -> str:
    fewest = min(headline.games for headline in headlines)
    most = max(headline.games for headline in headlines)
    games = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    distinct_rules = dict.fromkeys(headline.rules for headline in headlines)
    rules = clipped("; ".join(distinct_rules), LONGEST_RULES)
    return f"Rules: {rules}. {games} games a row; ± is each study's own margin of error."


def _title(measure: str, headlines: Sequence[Headline]) -> str:
    """It counts the rows on either side of the line, and ranks none, since the studies may be unrelated."""
    leads = [lead_in(headline.value, headline.even) for headline in headlines]
    places = {Lead.AHEAD: "clearly above even", Lead.BEHIND: "clearly below even", Lead.UNCLEAR: "about even"}
    counts = [f"{place} in {leads.count(lead)}" for lead, place in places.items() if lead in leads]
    return f"The {measure} is {joined(counts)} of these {len(headlines)} studies"


def _chart(name: str, measure: str, rows: Sequence[_Row]) -> Chart:
    """The chart of some studies that share a measure, in the order of the file."""
    headlines = [row.headline for row in rows]
    data = {
        "names": [row.title for row in rows],
        "values": [headline.value for headline in headlines],
        "axis": measure,
        "style": headlines[0].style,
        "even": headlines[0].even,
        "hollow": "no clear difference from the black line",
    }
    subtitle = "Each row is a study of its own, and has the figure of its first player."
    return Chart(name, _title(measure, headlines), "dots", data, subtitle, caption=_caption(headlines))


def _charts(results: Sequence[Result]) -> list[Chart]:
    """A chart for each measure that several studies share."""
    rows_by_measure: dict[str, list[_Row]] = {}
    for result in results:
        if headline := result._headline:
            rows = rows_by_measure.setdefault(headline.measure, [])
            rows.append(_Row(result.title, headline))
    charts = []
    for number, (measure, rows) in enumerate(rows_by_measure.items(), 1):
        if 1 < len(rows) <= MOST_IN_A_CHART:
            name = "overview" if number == 1 else f"overview-{number}"
            charts.append(_chart(name, measure, rows))
    return charts


def _table_of_findings(results: Sequence[Result]) -> Table:
    """A page has the findings as a list, with links."""
    rows = [{"study": result.title, "finding": result.finding} for result in results]
    cells = []
    for number, result in enumerate(results, 1):
        cells.append([f"{number}. {clipped(result.title)}", result.finding])
    return Table("studies", "", rows, place=Place.BEHIND, shown=(["study", "finding"], cells), is_ranked=True)


def overview(experiment: Json, results: Sequence[Result]) -> Page:
    """The first page of an experiment's report."""
    has_a_start = any(result._data.get("points") for result in results)
    terms = ON_TERMS.format(" only if the sides start level" if has_a_start else "")
    page = Page(experiment["title"], _finding(results), setting=terms)
    file = experiment.get("copy", experiment["file"])
    page.command = join_command(["durak-sim", "experiment", file]) if file else ""
    page.no_command = "It was given in Python, so repeat that call."
    findings = _table_of_findings(results)
    page.opens_on_its_title = True
    page.brief = [findings]
    if len(results) > 1:
        page.parts.append(findings)
    page.parts += _charts(results)
    return page
