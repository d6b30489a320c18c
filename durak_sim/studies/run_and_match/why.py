"""The sections that --why adds to `run` and `match`, beside the habits: series, scores of a match, and deals."""

from collections.abc import Sequence
from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.common.wording import label, plural
from durak_sim.report.page import Brief, Chart, Method, Part, Place, Table
from durak_sim.report.text import PERCENT, interval, interval_rows, number
from durak_sim.report.verdicts import EVEN_SCORE, NO_CLEAR_DIFFERENCE, Lead, lead_in
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import MISSING
from durak_sim.stats.series import games_to_lead
from durak_sim.stats.situations import Row, by_deal, by_score
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.score_sheet import ScoreSheet
from durak_sim.studies.run_and_match.scores_of_a_match import STYLES, table_by_players, table_by_sides
from durak_sim.studies.run_and_match.wording import wording_of

WIDEST_IN_A_TITLE = 0.12  # of the interval of a score; the extremes of rougher ones are mostly luck
RAREST_SHOWN = 0.002  # share of the games; a rarer deal is only in the file


class Section(NamedTuple):
    """What one topic adds to a result."""

    data: Json  # keys of the JSON object
    parts: Sequence[Part]
    brief: Sequence[Brief] = ()


def on_a_series(sheet: ScoreSheet) -> Section:
    """How many games the better of two sides needs in order to be ahead 95 times in 100.

    If the score's confidence interval includes 50%, no number of games may be enough, and the note is left out.
    """
    first_score = sheet.contenders[0].score
    second_score = first_score.scaled(factor=-1, shift=1)
    better_score = first_score if first_score.mean >= 0.5 else second_score
    level_share = sum(share.mean for share in sheet.level_endings.values())
    games = games_to_lead(better_score.mean, level_share)
    fewest = games_to_lead(better_score.high, level_share)
    most = games_to_lead(better_score.low, level_share)
    data = {"games_to_lead": {"mean": games, "low": fewest, "high": most}}
    if games is None or most is None:
        return Section(data, [])
    count = plural(games, sheet.wording.unit)
    sentence = f"In a series of {count} ({fewest:,} to {most:,}), the better scorer would lead 95 times in 100."
    return Section(data, [Method(sentence)], [sentence])


def on_scores_of_a_match(totals: Totals, side: str) -> Section:
    """How the first side fared from each score that matches passed through."""
    scores = by_score(totals)
    if not scores:
        return Section({}, [])
    by_sides = table_by_sides(totals, side)
    shown = [] if by_sides is None else [by_sides]
    return Section({"by_score": scores}, [*shown, table_by_players(totals, scores, side)], shown)


def on_deals(totals: Totals, teams: Sequence[str]) -> Section:
    """The first team's score by the trumps that both teams are dealt, and by who attacks first."""
    by_both = by_deal(totals, ("trumps", "their_trumps", "leads"))
    by_lead = by_deal(totals, ("leads",))
    by_trumps = _ScoresByTrumps(totals)
    table = by_trumps.table(label(teams[0]))
    parts: list[Part] = [
        table,
        by_trumps.chart(teams, table),
        _lead_table(by_lead, label(teams[0])),
        Table("by-deal", "By the trumps and the first attack", by_both, STYLES, Place.BEHIND),
    ]
    scores = [f"{interval(row['score'], PERCENT)} if it {_first_task(row)} first" for row in reversed(by_lead)]
    return Section(
        {"by_deal": by_both, "by_lead": by_lead}, parts, [f"{label(teams[0])} scores {', and '.join(scores)}."]
    )


def _first_task(row: Row) -> str:
    return "attacks" if row["leads"] else "defends"


def _lead_table(rows: list[Row], name: str) -> Table:
    cells = []
    for row in rows:
        cells.append([f"it {_first_task(row)} first", interval(row["share"], PERCENT), interval(row["score"], PERCENT)])
    table = Table("by-lead", f"The score of {name}, by who attacks first", rows, STYLES, Place.MORE)
    table.shown = ["when", "share", "score"], cells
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
        scores = interval_rows([self._scores_with(trumps) for trumps in self.our_trumps], PERCENT)
        cells = [[str(trumps), *row] for trumps, row in zip(self.our_trumps, scores, strict=True)]
        title = f"The score of {name}, by the trumps that both teams are {self.dealt}"
        return Table("by-trumps", title, self.rows, STYLES, Place.BEHIND, shown=(["its trumps", *headings], cells))

    def chart(self, teams: Sequence[str], table: Table) -> Chart:
        ours, theirs = [label(team) for team in teams]
        subject = ours
        if ours == theirs:
            subject = "a team"
            ours = "that team"
            theirs = "the other"
        means = [mean for mean, low, high in self.scores.values() if high - low <= WIDEST_IN_A_TITLE]
        title = "These games are too few to show what the trumps are worth"
        if len(means) > 1:
            lowest = number(min(means), PERCENT, 0)
            highest = number(max(means), PERCENT, 0)
            title = f"In the common deals of trumps, {subject} scores from {lowest} to {highest}"
        scores = [self._scores_with(trumps) for trumps in self.our_trumps]
        legend = {Lead.AHEAD: f"favours {ours}", Lead.BEHIND: f"favours {theirs}", Lead.UNCLEAR: NO_CLEAR_DIFFERENCE}
        heat = {
            "rows": [str(trumps) for trumps in self.our_trumps],
            "columns": [str(trumps) for trumps in self.their_trumps],
            "scores": scores,
            "leads": [[lead_in(score, EVEN_SCORE) for score in row] for row in scores],
            "legend": legend,
            "across": f"trumps of {theirs}",
            "down": f"trumps of {ours}",
            "sides": list(teams),
        }
        return Chart("by-trumps", title, "heat", heat, "Partners' trumps are added up. Rare deals are left out.", table)
