"""The finding on a line-up: who scores more, and whether the penalty points favour somebody else."""

from collections.abc import Sequence
from dataclasses import replace

from durak_sim.common.wording import joined, label
from durak_sim.records.scoreboard import score_in_words
from durak_sim.report.claims import PENALTY, Claim, Finding, but_in_points
from durak_sim.report.text import NUMBER, PERCENT, interval
from durak_sim.report.verdicts import EVEN_SCORE, ON_PLAYING_ALIKE, Lead, lead_in, verdict_on
from durak_sim.scheduler.job import Job
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.leads import points_fewer, score_lead
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.contenders import Contender, best_first
from durak_sim.studies.run_and_match.names import entrant_names, names_by_position
from durak_sim.studies.run_and_match.score_sheet import ScoreSheet
from durak_sim.studies.run_and_match.side_sheet import SideSheet


def rivals_of(sheet: ScoreSheet, sides: SideSheet | None) -> list[Contender]:
    """The two teams or strategies to compare. The list is empty unless there are exactly two, and they differ."""
    contenders = sheet.contenders if sides is None else sides.distinct_teams
    return contenders if len(contenders) == 2 else []


def can_points_disagree(job: Job) -> bool:
    """Whether the penalty points can favour a different rival than the score does.

    They cannot in matches or between two players, where the score follows from the points.
    """
    return not job.matches and job.rules.players > 2


def finding_on(sheet: ScoreSheet, sides: SideSheet | None, scored: str) -> Finding:
    """The first sentences of the report. `scored` says whether rounds or matches were played."""
    setting = _setting(sheet.totals.job, sides, scored)
    if rivals := rivals_of(sheet, sides):
        return _on_rivals(sheet.totals, rivals, setting)
    if len(sheet.groups) == 1:
        return _on_one_strategy(sheet, setting)
    if sides is not None:
        return _on_like_teams(sides, setting)
    return _on_many(sheet, setting)


def _setting(job: Job, sides: SideSheet | None, scored: str) -> str:
    """The conditions under which a verdict holds, such as "in single rounds at a table of 1 thrifty and 2 lowest"."""
    setting = scored
    if job.points and sides is not None:
        setting += f" that {label(sides.ours.name)} starts {score_in_words(job.points, teams=True, seat=0)}"
    elif job.points:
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
    who = "the team that attacks first" if sheet.rules.teams else "the first attacker"
    return Finding(f"With {label(name)} in every seat, {who} scores {score} {setting}.")


def _on_like_teams(sides: SideSheet, setting: str) -> Finding:
    points = interval(sides.ours.penalty, NUMBER)
    return Finding(
        f"These are two teams of {label(sides.ours.name)}, so each scores 50% {setting}. "
        f"Each takes {points} penalty points a {sides.wording.unit}."
    )


def _on_rivals(totals: Totals, rivals: Sequence[Contender], setting: str) -> Finding:
    leader, trailer = best_first(rivals)
    claim = Claim(leader.name, trailer.name, line_up=tuple(names_by_position(totals.job)))
    first = label(leader.name)
    lead = lead_in(leader.score, EVEN_SCORE)
    verdict = f"{verdict_on(first, lead, label(trailer.name))} {setting}"
    if totals.scores(leader.groups[0]).is_always_even:
        finding = Finding(f"{verdict}. {ON_PLAYING_ALIKE}")
    else:
        subject = first if lead == Lead.UNCLEAR else "it"
        finding = Finding(f"{verdict}: {subject} scores {interval(leader.score, PERCENT)}.", claim.if_it_is(lead))
    if not can_points_disagree(totals.job):
        return finding

    fewer = points_fewer(totals, leader.groups, trailer.groups)
    if lead == Lead.UNCLEAR:
        return finding.followed_by(_on_points_alone(claim, fewer))
    lead_in_score = leader.score.scaled(factor=1, shift=-EVEN_SCORE)
    return finding.followed_by(but_in_points("it", claim, lead_in_score, fewer))


def _on_points_alone(claim: Claim, fewer: Estimate) -> Finding:
    """A sentence on two rivals whose scores do not differ significantly. It is empty unless their points do.

    `fewer` is how many fewer penalty points `claim.better` takes than `claim.worse`.
    """
    claims = replace(claim, measure=PENALTY).as_shown_by(fewer)
    if not claims:
        return Finding()
    size = fewer if fewer.mean > 0 else fewer.scaled(-1)
    name = label(claims[0].better)
    return Finding(f"But {name} takes fewer penalty points, by {interval(size, NUMBER)} a round.", claims)


def _on_many(sheet: ScoreSheet, setting: str) -> Finding:
    """The finding on more than two strategies. The best is named only if it is significantly ahead of the second."""
    totals = sheet.totals
    best, second, *_ = best_first(sheet.contenders)
    name = label(best.name)
    score = interval(best.score, PERCENT)
    if lead_in(score_lead(totals, best.groups[0], second.groups[0])) != Lead.AHEAD:
        both = f"they score {score} and {interval(second.score, PERCENT)}"
        verdict = verdict_on(name, Lead.UNCLEAR, label(second.name))
        return Finding(f"{verdict}, who do best {setting}: {both}.")

    line_up = tuple(names_by_position(totals.job))
    claims = [Claim(best.name, other.name, line_up=line_up) for other in sheet.contenders if other is not best]
    finding = Finding(f"{name} has the highest score {setting}: {score}.", claims)

    fewest = min(sheet.contenders, key=lambda contender: contender.penalty.mean)
    if sheet.matches or fewest.penalty.high >= best.penalty.low:
        return finding
    claim = Claim(fewest.name, best.name, PENALTY, line_up=line_up)
    return finding.followed_by(Finding(f"But {label(fewest.name)} takes fewer penalty points.", [claim]))
