"""The verdict on a line-up: who scores more, who has fewer penalty points, and whether the table decides that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from durak_sim.common.wording import label
from durak_sim.report.claims import PENALTY, Claim, Finding, but_in_points
from durak_sim.report.text import NUMBER, PERCENT, interval, span
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.sides import place_leads, points_fewer, score_lead
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.score_sheet import ScoreSheet

EVERY_TABLE = "every table"
TABLE_DECIDES = "the table decides"
UNCLEAR = "unclear"
FLAT_TABLE = "flat table"


class Rival(NamedTuple):
    name: str
    score: Estimate
    groups: Sequence[str]  # of its seats


def tables_verdict(totals: Totals, rivals: Sequence[Rival]) -> tuple[str, int | None]:
    """Whether one has fewer points under every table of penalties that tells some places apart, and which.

    A mean is linear in the table, so it does if it is more often within the first place, the first two, and so on.
    That claim needs every lead to be clear, so its intervals need no correction. That the table decides needs only two.
    """
    if len(set(totals.job.rules.penalties)) == 1:
        return FLAT_TABLE, None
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
        EVERY_TABLE: (
            f"{name} goes out earlier, so these games would give it fewer penalty points "
            "under any table that is not the same for all places."
        ),
        TABLE_DECIDES: "Which of the two takes fewer penalty points depends on the table of penalties.",
        UNCLEAR: "These games do not show whether another table of penalties could favour the other of the two.",
        FLAT_TABLE: "This table of penalties is the same for all places, so it favours nobody.",
    }[verdict]


def on_rivals(totals: Totals, rivals: Sequence[Rival], line_up: tuple[str, ...], setting: str, more: str) -> Finding:
    """The finding on two. `more` goes on from the better one's score."""
    best, other = sorted(rivals, key=lambda rival: -rival.score.mean)
    first = label(best.name)
    second = label(other.name)
    score = interval(best.score, PERCENT)
    claim = Claim(best.name, other.name, line_up=line_up)
    is_clear = best.score.low > 0.5
    if is_clear:
        finding = Finding(f"{first} beats {second} {setting}: it scores {score}{more}.", [claim])
    else:
        finding = Finding(f"No clear difference {setting}: {first} scores {score} against {second}.")
    if totals.job.matches or totals.job.rules.players == 2:
        return finding
    fewer = points_fewer(totals, best.groups, other.groups)
    if is_clear:
        return finding.followed_by(but_in_points("it", claim, best.score.scaled(1, -0.5), fewer))
    if by_points := replace(claim, measure=PENALTY).as_shown_by(fewer):
        size = span(fewer if fewer.mean > 0 else fewer.scaled(-1), NUMBER)
        text = f"But {label(by_points[0].better)} takes fewer penalty points, by {size} a round."
        return finding.followed_by(Finding(text, by_points))
    return finding


def on_many(
    totals: Totals, groups: Mapping[str, str], sheet: ScoreSheet, line_up: tuple[str, ...], setting: str
) -> Finding:
    """The finding on more than two. One is called the best only if it is clearly ahead of the second."""
    scores = {name: measures["score"] for name, measures in sheet.strategies.items()}
    best, second, *_ = ranked = sorted(scores, key=lambda name: -scores[name].mean)
    score = interval(scores[best], PERCENT)
    if score_lead(totals, groups[best], groups[second]).low <= 0:
        runner_up = f"{label(second)} {interval(scores[second], PERCENT)}"
        return Finding(f"No clear difference at the top {setting}: {label(best)} scores {score}, and {runner_up}.")
    claims = [Claim(best, other, line_up=line_up) for other in ranked[1:]]
    finding = Finding(f"{label(best)} has the highest score {setting}, {score}{sheet.wins(best, ',')}.", claims)
    penalties = {name: measures["penalty"] for name, measures in sheet.strategies.items()}
    lightest = min(penalties, key=lambda name: penalties[name].mean)
    if totals.job.matches or penalties[lightest].high >= penalties[best].low:
        return finding
    claim = Claim(lightest, best, PENALTY, line_up=line_up)
    return finding.followed_by(Finding(f"But {label(lightest)} takes fewer penalty points.", [claim]))
