"""The verdict on two rivals: who scores more, who has fewer penalty points, and whether the table decides that."""

from collections.abc import Sequence
from typing import NamedTuple

from durak_sim.report.text import NUMBER, PERCENT, but_in_points, interval, span
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.sides import place_leads, points_fewer
from durak_sim.stats.totals import Totals

EVERY_TABLE, TABLE_DECIDES, UNCLEAR = "every table", "the table decides", "unclear"


class Rival(NamedTuple):
    name: str
    score: Estimate
    groups: Sequence[str]  # of its seats


def tables_verdict(totals: Totals, rivals: Sequence[Rival]) -> tuple[str, int | None]:
    """Whether one has fewer points under every table of penalties, and which.

    A mean is linear in the table, so it does if it is more often within the first place, the first two, and so on.
    That claim needs every lead to be clear, so its intervals need no correction. That the table decides needs only two.
    """
    groups = [rival.groups for rival in rivals]
    leads = place_leads(totals, groups[0], groups[1], 0.05)
    for side, is_ahead in enumerate((all(lead.low > 0 for lead in leads), all(lead.high < 0 for lead in leads))):
        if is_ahead:
            return EVERY_TABLE, side
    leads = place_leads(totals, groups[0], groups[1], 0.05 / len(leads))
    is_mixed = any(lead.low > 0 for lead in leads) and any(lead.high < 0 for lead in leads)
    return TABLE_DECIDES if is_mixed else UNCLEAR, None


def on_tables(verdict: str, name: str) -> str:
    return {
        EVERY_TABLE: f"{name} takes fewer penalty points under every table of penalties.",
        TABLE_DECIDES: "Which of the two takes fewer penalty points depends on the table of penalties.",
        UNCLEAR: "These games do not show whether one of the two takes fewer penalty points under every table.",
    }[verdict]


def on_rivals(totals: Totals, rivals: Sequence[Rival], scored: str, more: str = "") -> str:
    """The finding. `more` goes on from the better one's score."""
    best, other = sorted(rivals, key=lambda rival: -rival.score.mean)
    score, job = interval(best.score, PERCENT), totals.job
    first = f"{best.name} beats {other.name} {scored}: it scores {score}{more}."
    if best.score.low <= 0.5:
        first = f"No clear difference {scored}: {best.name} scores {score} against {other.name}."
    if job.matches or job.rules.players == 2:
        return first
    fewer = points_fewer(totals, best.groups, other.groups)
    if best.score.low <= 0.5 and (fewer.low > 0 or fewer.high < 0):
        name, size = (best.name, fewer) if fewer.mean > 0 else (other.name, fewer.scaled(-1))
        return f"{first} But {name} takes fewer penalty points, by {span(size, NUMBER)} a round."
    return first + but_in_points("it", best.score.scaled(1, -0.5), fewer)
