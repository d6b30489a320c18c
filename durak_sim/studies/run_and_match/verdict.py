"""The finding on a line-up: who scores more, and whether the penalty points favour somebody else."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from durak_sim.common.wording import joined, label
from durak_sim.report.claims import PENALTY, Claim, Finding, but_in_points
from durak_sim.report.text import NUMBER, PERCENT, interval, span
from durak_sim.scheduler.job import Job
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.leads import points_fewer, score_lead
from durak_sim.studies.run_and_match.names import entrant_names, names_by_position
from durak_sim.studies.run_and_match.score_sheet import ScoreSheet
from durak_sim.studies.run_and_match.side_sheet import SideSheet


class Rival(NamedTuple):
    """One of the two teams or strategies that a verdict is about."""

    name: str
    score: Estimate
    groups: Sequence[str]  # the groups under which its seats are tallied


def rivals_of(sheet: ScoreSheet, sides: SideSheet | None) -> list[Rival]:
    """The two teams or strategies to compare. The list is empty unless there are exactly two, and they differ."""
    if sides is not None:
        if sides.are_alike:
            return []
        return [Rival(team.shown_name, team.score, team.groups) for team in sides.teams]
    if len(sheet.groups) != 2:
        return []
    scores = sheet.estimates_of("score")
    return [Rival(name, scores[name], [group]) for name, group in sheet.groups.items()]


def can_points_disagree(job: Job) -> bool:
    """Whether the penalty points can favour a different rival than the score does.

    They cannot in matches or between two players, where the score follows from the points.
    """
    return not job.matches and job.rules.players > 2


def finding_on(sheet: ScoreSheet, sides: SideSheet | None, rivals: Sequence[Rival], scored: str) -> Finding:
    """The first sentences of the report. `scored` says whether rounds or matches were played."""
    setting = _setting(sheet.totals.job, scored)
    if rivals:
        return _on_rivals(sheet, rivals, setting)
    if len(sheet.groups) == 1:
        return _on_one_strategy(sheet, setting)
    if sides is not None:
        return _on_like_teams(sides, setting)
    return _on_many(sheet, setting)


def _setting(job: Job, scored: str) -> str:
    """The conditions under which a verdict holds, such as "in single rounds at a table of 1 thrifty and 2 lowest"."""
    setting = scored
    if job.points:
        points = ",".join(str(points) for points in job.points)
        setting += f" from {points}"
    if job.rules.teams and not job.has_teams:
        setting += " with the partners mixed"
    if not job.rules.two_sided and len(job.entrants) == 2:
        line_up = job.line_ups[0]
        counts = [f"{line_up.count(entrant)} {label(name)}" for entrant, name in enumerate(entrant_names(job))]
        setting += f" at a table of {joined(counts)}"
    return setting


def _on_one_strategy(sheet: ScoreSheet, setting: str) -> Finding:
    name = entrant_names(sheet.totals.job)[0]
    score = interval(sheet.first_attackers_score, PERCENT)
    return Finding(f"With {label(name)} in every seat, the first attacker scores {score} {setting}.")


def _on_like_teams(sides: SideSheet, setting: str) -> Finding:
    points = interval(sides.ours.penalty, NUMBER)
    return Finding(
        f"These are two teams of {label(sides.ours.name)}, so each scores 50% {setting}. "
        f"Each takes {points} penalty points {sides.wording.a_game}."
    )


def _on_rivals(sheet: ScoreSheet, rivals: Sequence[Rival], setting: str) -> Finding:
    totals = sheet.totals
    leader, trailer = sorted(rivals, key=lambda rival: rival.score.mean, reverse=True)
    claim = Claim(leader.name, trailer.name, line_up=tuple(names_by_position(totals.job)))
    first = label(leader.name)
    second = label(trailer.name)
    score = interval(leader.score, PERCENT)
    is_significant = leader.score.low > 0.5
    if is_significant:
        wins = sheet.wins_in_words(_first_row_of(leader, sheet))
        finding = Finding(f"{first} beats {second} {setting}: it scores {score}{wins}.", [claim])
    else:
        finding = Finding(f"No clear difference {setting}: {first} scores {score} against {second}.")
    if not can_points_disagree(totals.job):
        return finding

    fewer = points_fewer(totals, leader.groups, trailer.groups)
    if is_significant:
        lead_in_score = leader.score.scaled(factor=1, shift=-0.5)
        return finding.followed_by(but_in_points("it", claim, lead_in_score, fewer))
    return finding.followed_by(_on_points_alone(claim, fewer))


def _first_row_of(rival: Rival, sheet: ScoreSheet) -> str:
    """The name of the rival's first member in the table of players."""
    names = [name for name, group in sheet.groups.items() if group == rival.groups[0]]
    return names[0]


def _on_points_alone(claim: Claim, fewer: Estimate) -> Finding:
    """A sentence on two rivals whose scores do not differ significantly. It is empty unless their points do.

    `fewer` is how many fewer penalty points `claim.better` takes than `claim.worse`.
    """
    claims = replace(claim, measure=PENALTY).as_shown_by(fewer)
    if not claims:
        return Finding()
    size = fewer if fewer.mean > 0 else fewer.scaled(-1)
    name = label(claims[0].better)
    return Finding(f"But {name} takes fewer penalty points, by {span(size, NUMBER)} a round.", claims)


def _on_many(sheet: ScoreSheet, setting: str) -> Finding:
    """The finding on more than two strategies. The best is named only if it is significantly ahead of the second."""
    totals = sheet.totals
    scores = sheet.estimates_of("score")
    best, *others = sorted(scores, key=lambda name: scores[name].mean, reverse=True)
    second = others[0]
    score = interval(scores[best], PERCENT)
    lead = score_lead(totals, sheet.groups[best], sheet.groups[second])
    if lead.low <= 0:
        runner_up = f"{label(second)} {interval(scores[second], PERCENT)}"
        return Finding(f"No clear difference at the top {setting}: {label(best)} scores {score}, and {runner_up}.")

    line_up = tuple(names_by_position(totals.job))
    claims = [Claim(best, other, line_up=line_up) for other in others]
    wins = sheet.wins_in_words(best, comma=",")
    finding = Finding(f"{label(best)} has the highest score {setting}, {score}{wins}.", claims)

    penalties = sheet.estimates_of("penalty")
    fewest = sheet.fewest_points
    if sheet.matches or penalties[fewest].high >= penalties[best].low:
        return finding
    claim = Claim(fewest, best, PENALTY, line_up=line_up)
    return finding.followed_by(Finding(f"But {label(fewest)} takes fewer penalty points.", [claim]))
