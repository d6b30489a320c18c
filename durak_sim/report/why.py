"""The part of a report that --why adds."""

from collections.abc import Mapping
from typing import Any

from durak_sim.common.wording import label
from durak_sim.players.entrant import Entrant
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, number
from durak_sim.stats.frames import MISSING

STYLES = {"take_rate": PERCENT, "cards_per_take": NUMBER, "picked_up": NUMBER, "late_trumps": NUMBER}
MOST_LINES = 8
NOTE = (
    "Take rate is the share of its defences that a strategy loses; picked up is cards a game; "
    "late trumps are those in its hand when the stock runs out."
)


def whose_habits(side: Entrant) -> str:
    """Where sides are compared, the habits of a team are counted for its first member alone."""
    return f"{side.members[0].name} in {side.name}" if side.members else side.name


def why_parts(habits: Mapping[str, Mapping[str, Any]]) -> list[Table | Chart | str]:
    """The tables and charts of `--why`, from each strategy's `habits` by name."""
    rows = [{"strategy": name} | {key: found[key] or MISSING for key in STYLES} for name, found in habits.items()]
    luck = [{"strategy": name} | row for name, found in habits.items() for row in found["by_trumps"]]
    series = {
        name: ([row["trumps"] for row in found["by_trumps"]], [row["score"] for row in found["by_trumps"]])
        for name, found in list(habits.items())[:MOST_LINES]
    }
    name, first = next(iter(habits.items()))
    common = [row for row in first["by_trumps"] if row["share"].mean >= 0.01]
    ends = [f"{number(row['score'].mean, PERCENT, 0)} with {row['trumps']}" for row in (common[0], common[-1])]
    title = f"By the trumps it is dealt, {label(name)} scores {ends[0]} and {ends[1]}"
    if len(habits) > MOST_LINES:
        title += f" (the first {MOST_LINES} strategies are drawn)"
    styles = {"share": PERCENT, "score": PERCENT}
    return [
        Table("habits", "Habits", rows, STYLES),
        Table("trumps", "Score by trumps dealt", luck, styles, in_terminal=len(habits) <= 4),
        Chart("trumps", title, "lines", {"series": series, "across": "trumps dealt", "up": "score", "even": 0.5}),
        NOTE,
    ]


def why_frames(parts: list[Table | Chart | str]) -> dict[str, Any]:
    """The result's `habits` and `trumps`, which are None without --why."""
    frames = {part.name: part.frame for part in parts if isinstance(part, Table)}
    return {name: frames.get(name) for name in ("habits", "trumps")}
