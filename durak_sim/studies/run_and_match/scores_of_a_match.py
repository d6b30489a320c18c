"""What --why adds to `match`: how the first side fares from each score that matches pass through."""

from collections.abc import Sequence
from statistics import fmean

from durak_sim.common.wording import label
from durak_sim.records.scoreboard import score_in_words
from durak_sim.report.page import Place, Table, cells_of
from durak_sim.report.text import PERCENT, intervals, rounded_means
from durak_sim.stats.situations import Row, by_score_of_sides
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.names import names_by_position

LEAST_SHARE_SHOWN = 0.01  # of the matches; the chance from a rarer score is mostly noise
MOST_SHOWN = 9
STYLES = {"share": PERCENT, "score": PERCENT}


def _standing(row: Row, teams: bool) -> str:
    totals = [sum(row["ours"]), sum(row["theirs"])] if teams else [*row["ours"], *row["theirs"]]
    return score_in_words(totals, teams=False, seat=0)


def _shares_of_partners(row: Row) -> str:
    ours, theirs = ["+".join(str(points) for points in row[side]) for side in ("ours", "theirs")]
    return f"({ours}):({theirs})"


def _commonest(rows: Sequence[Row], start: Sequence[int]) -> list[Row]:
    """The commonest scores after the start, with the side's largest lead first."""
    later = [row for row in rows if sum(row["ours"]) + sum(row["theirs"]) > sum(start)]
    later.sort(key=lambda row: -row["share"].mean)
    common = [row for row in later[:MOST_SHOWN] if row["share"].mean >= LEAST_SHARE_SHOWN]
    return sorted(common, key=lambda row: (fmean(row["ours"]) - fmean(row["theirs"]), row["ours"]))


def table_by_sides(totals: Totals, side: str) -> Table | None:
    """The first side's chance from the commonest scores.

    It is None if no match had a second round, or if partners were mixed, since there are then no fixed sides.
    """
    job = totals.job
    rows = _commonest(by_score_of_sides(totals), job.points)
    if not rows or (job.rules.teams and not job.has_teams):
        return None
    name = label(side)
    columns = {"standing": [_standing(row, job.rules.teams) for row in rows]}
    if job.rules.teams:
        columns["each partner's share"] = [_shares_of_partners(row) for row in rows]
    columns["matches that reach it"] = rounded_means([row["share"] for row in rows], PERCENT)
    columns["score from there"] = intervals([row["score"] for row in rows], PERCENT)
    note = f"These are the commonest standings after a round, in penalty points, with those of {name} first."
    if job.rules.two_sided and job.rules.level == "shared":
        note += " The score from there counts a level match as half a win."
    return Table.of_text(f"The chances of {name} as a match goes on", cells_of(columns), note=note)


def table_by_players(totals: Totals, scores: Sequence[Row], side: str) -> Table:
    """Every score, with the points of each player."""
    job = totals.job
    rows = [score | {"points": ",".join(str(points) for points in score["points"])} for score in scores]
    players = ", ".join(label(name) for name in names_by_position(job))
    note = f"A score has the points of {players}, in that order."
    if job.score_bins < job.needed_score_bins:
        note += f" A score at which a player has gained {job.score_bins} points or more is not listed."
    table = Table("by-score", f"The chances of {label(side)} from each player's points", rows, STYLES, Place.MORE, note)
    _, cells = table.cells()
    table.shown = ["points", "matches that pass through it", "score from there"], cells
    return table
