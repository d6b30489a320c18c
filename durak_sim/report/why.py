"""The part of a report that --why adds to every study: each strategy's habits, and what its trumps are worth."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from durak_sim.common.wording import label, plural
from durak_sim.players.entrant import Entrant
from durak_sim.report.page import Brief, Chart, Part, Place, Table, cells_of
from durak_sim.report.text import NUMBER, PERCENT, intervals, number
from durak_sim.report.verdicts import EVEN_SCORE
from durak_sim.stats.frames import MISSING

STYLES = {"take_rate": PERCENT, "cards_per_take": NUMBER, "picked_up": NUMBER, "late_trumps": NUMBER}
HEADINGS = {
    "take_rate": "defences lost",
    "cards_per_take": "cards per lost defence",
    "picked_up": "cards per {unit}",
    "late_trumps": "trumps kept",
}
ON_HABITS = "All are per player. The cards are those picked up, and the trumps those left when the stock ends."
MOST_LINES = 8  # in the chart
LEAST_SHARE = 0.01  # of a strategy's hands; a rarer number of trumps is only in the table


class Habits(NamedTuple):
    name: str  # as the frames have it
    side: str  # the entrant whose colour it has
    found: Mapping[str, Any]  # what stats/habits.py gives
    team: str = ""  # of which it is one member, if its name does not say so

    @property
    def shown_name(self) -> str:
        return f"{label(self.name)} in {label(self.team)}" if self.team else label(self.name)


class Why(NamedTuple):
    parts: Sequence[Part] = ()
    brief: Sequence[Brief] = ()

    @property
    def frames(self) -> dict[str, Any]:
        """The result's `habits` and `trumps`, which are None without --why."""
        frames = {part.name: part.frame for part in self.parts if isinstance(part, Table)}
        return {name: frames.get(name) for name in ("habits", "trumps")}


def whose_habits(side: Entrant) -> str:
    """Where sides are compared, the habits of a team are counted for its first member alone."""
    return f"{side.members[0].name} in {side.name}" if side.members else side.name


def _table_of_habits(all_habits: Sequence[Habits], unit: str) -> Table:
    rows: list[dict[str, Any]] = [
        {"strategy": one.name} | {key: one.found[key] or MISSING for key in STYLES} for one in all_habits
    ]
    columns = {"strategy": [one.shown_name for one in all_habits]}
    for key, style in STYLES.items():
        columns[HEADINGS[key].format(unit=unit)] = intervals([row[key] for row in rows], style)
    return Table("habits", "Habits", rows, STYLES, note=ON_HABITS, shown=cells_of(columns), is_ranked=True)


def _common_rows(habits: Habits) -> list[Mapping[str, Any]]:
    return [row for row in habits.found["by_trumps"] if row["share"].mean >= LEAST_SHARE]


def _chart_of_trumps(all_habits: Sequence[Habits], table: Table) -> Chart:
    drawn = all_habits[:MOST_LINES]
    are_sides_distinct = len({one.side for one in drawn}) == len(drawn)
    series = {}
    for one in drawn:
        rows = _common_rows(one)
        name = one.side if are_sides_distinct else one.name
        series[name] = [row["trumps"] for row in rows], [row["score"] for row in rows]
    name = next(iter(series))
    rows = _common_rows(drawn[0])
    fewest, most = [number(row["score"].mean, PERCENT, 0) for row in (rows[0], rows[-1])]
    dealt = plural(rows[0]["trumps"], "trump")
    title = f"{label(name)} scores {fewest} when it is dealt {dealt}, and {most} with {rows[-1]['trumps']}"
    subtitle = f"The first {MOST_LINES} strategies are drawn." if len(all_habits) > MOST_LINES else ""
    data = {"series": series, "across": "trumps in one player's first hand", "up": "score", "even": EVEN_SCORE}
    return Chart("trumps", title, "lines", data, subtitle, table)


def _brief_on_trumps(all_habits: Sequence[Habits]) -> Table:
    scores = [{row["trumps"]: row["score"] for row in _common_rows(one)} for one in all_habits]
    columns = {"strategy": [one.shown_name for one in all_habits]}
    for trumps in sorted(set().union(*scores)):
        columns[str(trumps)] = [number(by_trumps.get(trumps, MISSING).mean, PERCENT, 0) for by_trumps in scores]
    return Table.of_text("The score by the trumps in one player's first hand", cells_of(columns), is_optional=True)


def why_of(all_habits: Sequence[Habits], unit: str) -> Why:
    habits = _table_of_habits(all_habits, unit)
    rows = [{"strategy": one.name} | row for one in all_habits for row in one.found["by_trumps"]]
    trumps = Table("trumps", "Score by trumps dealt", rows, {"share": PERCENT, "score": PERCENT}, Place.BEHIND)
    return Why([habits, trumps, _chart_of_trumps(all_habits, trumps)], [habits, _brief_on_trumps(all_habits)])
