"""The sections that --why adds to `run` and `match`, beside the habits: series, scores of a match, and deals."""

from collections.abc import Sequence
from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.common.wording import label, plural
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, interval, number
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import MISSING
from durak_sim.stats.series import games_to_lead
from durak_sim.stats.situations import Row, by_deal, by_score
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.names import names_by_position
from durak_sim.studies.run_and_match.score_sheet import ScoreSheet
from durak_sim.studies.run_and_match.side_sheet import RAREST_SHOWN
from durak_sim.studies.run_and_match.wording import wording_of

MOST_SCORES_SHOWN = 30  # standings of a match; ties may add more, and the table's file has them all
STYLES = {"share": PERCENT, "score": PERCENT}

Part = Table | Chart | str  # of a page; a string is a note


class Section(NamedTuple):
    """What one topic adds to a result."""

    data: Json  # keys of the JSON object
    parts: Sequence[Part]


def on_a_series(sheet: ScoreSheet) -> Section:
    """How many games the better of two sides needs in order to be ahead 95 times in 100.

    If the score's confidence interval includes 50%, no number of games may be enough, and the note is left out.
    """
    first_score, _ = sheet.estimates_of("score").values()
    second_score = first_score.scaled(factor=-1, shift=1)
    better_score = first_score if first_score.mean >= 0.5 else second_score
    level_share = sum(share.mean for share in sheet.level_endings.values())
    games = games_to_lead(better_score.mean, level_share)
    fewest = games_to_lead(better_score.high, level_share)
    most = games_to_lead(better_score.low, level_share)
    data = {"games_to_lead": {"mean": games, "low": fewest, "high": most}}
    if games is None or most is None:
        return Section(data, [])
    noun = "match" if sheet.matches else "game"
    note = f"The better side is ahead 95 times in 100 after {plural(games, noun)} ({fewest:,} to {most:,})."
    return Section(data, [note])


def on_scores_of_a_match(totals: Totals) -> Section:
    """How the first side fared from each standing that matches passed through.

    A standing is the players' penalty points so far. The names and the report here call it a score of the match.
    """
    scores = by_score(totals)
    if not scores:
        return Section({}, [])
    rows = []
    for score in scores:
        standing = ",".join(str(points) for points in score["points"])
        rows.append(score | {"points": standing})
    shown_rows = _commonest_scores(rows)
    _, cells = Table(name="", title="", content=shown_rows, styles=STYLES).cells()
    table = Table("by-score", "The first side's chance from each score", rows, STYLES)
    table.shown = ["points", "matches that pass through it", "score from there"], cells

    job = totals.job
    players = ", ".join(label(name) for name in names_by_position(job))
    notes = [f"A score has the points of {players}, in that order."]
    if len(shown_rows) < len(rows):
        notes.append(f"These are the {len(shown_rows)} commonest of {len(rows):,} scores; see --out or --json.")
    if job.score_bins < job.needed_score_bins:
        notes.append(f"A score at which a player has gained {job.score_bins} points or more is not listed.")
    return Section({"by_score": scores}, [table, *notes])


def _commonest_scores(rows: Sequence[Row]) -> list[Row]:
    """The rows with the highest shares, and any that tie with the last of these, in the order that they had."""
    shares = sorted((row["share"].mean for row in rows), reverse=True)
    lowest_share_shown = min(shares[:MOST_SCORES_SHOWN])
    return [row for row in rows if row["share"].mean >= lowest_share_shown]


def on_deals(totals: Totals, team_name: str) -> Section:
    """The first team's score by the trumps that both teams are dealt, and by who attacks first."""
    name = label(team_name)
    by_both = by_deal(totals, ("trumps", "their_trumps", "leads"))
    by_lead = by_deal(totals, ("leads",))
    by_trumps = _ScoresByTrumps(totals)
    parts: list[Part] = [
        by_trumps.table(name),
        _lead_table(by_lead, name),
        Table("by-deal", "By the trumps and the first attack", by_both, STYLES, in_terminal=False),
        by_trumps.chart(name),
    ]
    return Section({"by_deal": by_both, "by_lead": by_lead}, parts)


def _lead_table(rows: list[Row], name: str) -> Table:
    cells = []
    for row in rows:
        whose = "ours" if row["leads"] else "theirs"
        cells.append([whose, interval(row["share"], PERCENT), interval(row["score"], PERCENT)])
    table = Table("by-lead", f"The score of {name}, by who attacks first", rows, STYLES)
    table.shown = ["first attack", "share", "score"], cells
    return table


class _ScoresByTrumps:
    """A grid of the first team's scores, with a row for each number of its trumps and a column for the other team's."""

    def __init__(self, totals: Totals) -> None:
        self.dealt = wording_of(totals.job).dealt
        self.rows = by_deal(totals, ("trumps", "their_trumps"))
        common_rows = [row for row in self.rows if row["share"].mean >= RAREST_SHOWN]
        self.scores: dict[tuple[int, int], Estimate] = {
            (row["trumps"], row["their_trumps"]): row["score"] for row in common_rows
        }
        self.our_trumps = sorted({row["trumps"] for row in common_rows})
        self.their_trumps = sorted({row["their_trumps"] for row in common_rows})

    def _scores_with(self, our_trumps: int) -> list[Estimate]:
        return [self.scores.get((our_trumps, their_trumps), MISSING) for their_trumps in self.their_trumps]

    def table(self, name: str) -> Table:
        headings = [f"theirs {trumps}" for trumps in self.their_trumps]
        cells = []
        for trumps in self.our_trumps:
            intervals = [interval(score, PERCENT) for score in self._scores_with(trumps)]
            cells.append([str(trumps), *intervals])
        title = f"The score of {name}, by the trumps that both teams are {self.dealt}"
        table = Table("by-trumps", title, self.rows, STYLES)
        table.shown = ["ours", *headings], cells
        return table

    def chart(self, name: str) -> Chart:
        means = [score.mean for score in self.scores.values()]
        lowest = number(min(means), PERCENT, 0)
        highest = number(max(means), PERCENT, 0)
        title = f"By the trumps {self.dealt}, {name} scores from {lowest} to {highest}"
        heat = {
            "rows": [str(trumps) for trumps in self.our_trumps],
            "columns": [str(trumps) for trumps in self.their_trumps],
            "scores": [self._scores_with(trumps) for trumps in self.our_trumps],
            "across": "their trumps",
            "down": "our trumps",
        }
        return Chart("by-trumps", title, "heat", heat)
