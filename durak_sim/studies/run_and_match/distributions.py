"""Tables and bar charts of how often each player or team ends with each outcome."""

from collections.abc import Mapping

from durak_sim.common.wording import label
from durak_sim.records.frames import ORDINALS
from durak_sim.report.page import Chart, Place, Table
from durak_sim.report.text import PERCENT, interval_rows
from durak_sim.report.text_bars import outcomes_seen
from durak_sim.stats.estimates import Estimate

MOST_COLUMNS = 6  # with more outcomes, they run down the table and not across

Shares = Mapping[str, Mapping[int, Estimate]]  # by player or team, then by outcome. All have the same outcomes


def _outcomes_of(shares: Shares) -> list[int]:
    first_shares, *_ = shares.values()
    return list(first_shares)


def points_table(name: str, title: str, shares: Shares, whose: str) -> Table:
    """How often each total of penalty points occurs. A total that never occurs is only in the CSV file."""
    headings = {}
    for points in _outcomes_of(shares):
        if any(by_points[points].mean for by_points in shares.values()):
            headings[points] = str(points)
    return _table(name, title, shares, whose, "points", headings)


def places_table(shares: Shares, is_shown: bool) -> Table:
    """How often each strategy goes out first, second and so on. The table has a CSV file even if it is not shown."""
    *earlier_places, last_place = _outcomes_of(shares)
    headings = {place: f"{ORDINALS[place]} out" for place in earlier_places}
    headings[last_place] = "last"
    table = _table("places", "The order of going out", shares, "strategy", "place", headings)
    table.place = Place.MORE if is_shown else Place.FILE
    return table


def _table(name: str, title: str, shares: Shares, whose: str, column: str, headings: Mapping[int, str]) -> Table:
    """A table that is stored with a row for each share, and shown as a grid of the outcomes that have `headings`.

    `whose` heads the column of the players or teams, and `column` heads the column of the outcomes.
    """
    rows = []
    for owner, by_outcome in shares.items():
        for outcome, share in by_outcome.items():
            rows.append({whose: owner, column: outcome, "share": share})
    table = Table(name, title, rows, {"share": PERCENT}, Place.BEHIND)

    owners = [label(owner) for owner in shares]
    by_owner = interval_rows([[by_outcome[outcome] for outcome in headings] for by_outcome in shares.values()], PERCENT)
    if len(headings) <= MOST_COLUMNS:
        cells = [[owner, *row] for owner, row in zip(owners, by_owner, strict=True)]
        table.shown = [whose, *headings.values()], cells
    else:
        cells = [list(row) for row in zip(headings.values(), *by_owner, strict=True)]
        table.shown = [column, *owners], cells
    return table


def columns_chart(name: str, title: str, shares: Shares, across: str, table: Table) -> Chart:
    outcomes = outcomes_seen(list(shares.values()))
    series = {owner: [by_outcome[outcome] for outcome in outcomes] for owner, by_outcome in shares.items()}
    return Chart(name, title, "columns", {"places": outcomes, "series": series, "across": across}, table=table)
