"""Those whom the answer of `run` or `match` is about: the two teams, or else the strategies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from durak_sim.common.wording import label
from durak_sim.report.claims import PENALTY, Claim, Finding
from durak_sim.report.page import Cells, Chart, Table, cells_of
from durak_sim.report.text import NUMBER, PERCENT, intervals, rounded_mean, rounded_means
from durak_sim.report.text_bars import bars_table
from durak_sim.report.verdicts import NO_CLEAR_DIFFERENCE, lead_in
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.leads import points_fewer
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.distributions import columns_chart
from durak_sim.studies.run_and_match.names import names_by_position
from durak_sim.studies.run_and_match.wording import wording_of


class Contender(NamedTuple):
    name: str
    groups: Sequence[str]  # the groups under which its seats are tallied
    score: Estimate
    penalty: Estimate
    points: Mapping[int, Estimate]  # the share of the games with each total of penalty points


def best_first(contenders: Sequence[Contender]) -> list[Contender]:
    return sorted(contenders, key=lambda contender: -contender.score.mean)


def results_of(contender: Contender, totals: Totals) -> dict[str, Estimate]:
    """The shares of its games by how they ended, under their headings. An older folder may not tell them."""
    measures = totals.measures(contender.groups[0])  # partners have the same results
    if totals.job.matches:
        return {key: measures[key] for key in ("won", "level", "lost") if key in measures}
    won = measures["win_rate"]
    if not totals.job.rules.two_sided:
        return {"out first": won, "the fool": measures["fool_rate"]}
    # These two are shown without margins, and are rounded like the share that was won.
    drawn = 2 * (measures["score"].mean - won.mean)
    lost = 1 - won.mean - drawn
    return {"won": won, "drawn": won.scaled(1, drawn - won.mean), "lost": won.scaled(1, lost - won.mean)}


def summary_cells(contenders: Sequence[Contender], totals: Totals, whose: str, *, has_results: bool) -> Cells:
    """The table of the answer, with the best first. `whose` heads the names."""
    ranked = best_first(contenders)
    columns = {whose: [label(one.name) for one in ranked], "score": intervals([one.score for one in ranked], PERCENT)}
    if has_results:
        all_results = [results_of(one, totals) for one in ranked]
        for heading in all_results[0]:
            shares = [results[heading] for results in all_results]
            if heading not in ("level", "drawn") or shares[0].mean > 0:
                columns[heading] = rounded_means(shares, PERCENT)
    columns["penalty points"] = intervals([one.penalty for one in ranked], NUMBER)
    return cells_of(columns)


def points_in_bars(contenders: Sequence[Contender], totals: Totals, whose: str) -> Table:
    title = f"How often a {whose} has so many penalty points {wording_of(totals.job).when}"
    return bars_table(title, "points", {one.name: one.points for one in best_first(contenders)})


def _on_the_points(contenders: Sequence[Contender], totals: Totals, whose: str) -> Finding:
    """Says who takes the fewest points, if it clearly takes fewer than each of the others."""
    unit = wording_of(totals.job).unit
    fewest, *others = sorted(contenders, key=lambda contender: contender.penalty.mean)
    name = label(fewest.name)
    if not others:
        return Finding(f"A {whose} of {name} averages {rounded_mean(fewest.penalty, NUMBER)} penalty points a {unit}")
    second = others[0]
    points, points_of_second = rounded_means([fewest.penalty, second.penalty], NUMBER)
    claims = []
    for other in others:
        claim = Claim(fewest.name, other.name, PENALTY, line_up=tuple(names_by_position(totals.job)))
        claims += claim.if_it_is(lead_in(points_fewer(totals, fewest.groups, other.groups)))
    if len(claims) < len(others):
        both = f"{name} and {label(second.name)}"
        return Finding(
            f"There is {NO_CLEAR_DIFFERENCE} in penalty points between {both}: {points} and {points_of_second}"
        )
    if len(others) > 1:
        return Finding(f"{name} takes the fewest penalty points: {points} a {unit}", claims)
    text = f"{name} takes fewer penalty points than {label(second.name)}: {points} a {unit} against {points_of_second}"
    return Finding(text, claims)


def points_chart(name: str, contenders: Sequence[Contender], totals: Totals, whose: str, table: Table) -> Chart:
    """How often each contender ends with each total of penalty points."""
    wording = wording_of(totals.job)
    title = _on_the_points(contenders, totals, whose)
    ranked = best_first(contenders)
    across = f"a {whose}'s penalty points {wording.when} (fewer are better)"
    chart = columns_chart(name, title.text, {one.name: one.points for one in ranked}, across, table)
    chart.data["averages"] = {one.name: one.penalty for one in ranked}
    chart.subtitle = f"Percent of {wording.games} with each total."
    chart.claims = title.claims
    return chart
