"""Tables and bar charts of how often each player or team ends with each outcome."""

from collections.abc import Mapping

from durak_sim.common.wording import label
from durak_sim.records.frames import ORDINALS
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, interval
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
    table.in_terminal = is_shown
    table.in_page = is_shown
    return table


def _table(name: str, title: str, shares: Shares, whose: str, column: str, headings: Mapping[int, str]) -> Table:
    """A table that is stored with a row for each share, and shown as a grid of the outcomes that have `headings`.

    `whose` heads the column of the players or teams, and `column` heads the column of the outcomes.
    """
    rows = []
    for owner, by_outcome in shares.items():
        for outcome, share in by_outcome.items():
            rows.append({whose: owner, column: outcome, "share": share})
    table = Table(name, title, rows, {"share": PERCENT})

    cells = []
    if len(headings) <= MOST_COLUMNS:
        top_row = [whose, *headings.values()]
        for owner, by_outcome in shares.items():
            intervals = [interval(by_outcome[outcome], PERCENT) for outcome in headings]
            cells.append([label(owner), *intervals])
    else:
        top_row = [column, *(label(owner) for owner in shares)]
        for outcome, heading in headings.items():
            intervals = [interval(by_outcome[outcome], PERCENT) for by_outcome in shares.values()]
            cells.append([heading, *intervals])
    table.shown = top_row, cells
    return table


def bar_chart(name: str, title: str, shares: Shares, across: str, up: str) -> Chart:
    series = {owner: list(by_outcome.values()) for owner, by_outcome in shares.items()}
    return Chart(name, title, "bars", {"places": _outcomes_of(shares), "series": series, "across": across, "up": up})
