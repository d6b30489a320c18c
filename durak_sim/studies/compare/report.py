"""What `compare` shows: its verdict in sentences, and the difference as the games went on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from durak_sim.common.wording import label
from durak_sim.players.entrant import Entrant
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, WHOLE, in_pp, number, span
from durak_sim.report.why import whose_habits, why_parts
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.compare.looks import BETTER, EQUAL, UNDECIDED, WORSE, Look
from durak_sim.studies.options import CompareOptions

EARLIEST_SHARE_DRAWN = 1 / 32  # of the games; the looks before that have far wider intervals than the rest


@dataclass
class Comparison:
    """The outcome of a comparison, with all that it takes to put it in words."""

    options: CompareOptions
    players: int  # at the table
    scored: str  # such as "in matches"
    first: str  # the names of the two strategies
    second: str
    opponent: str | None  # against which both were measured, if they did not play each other
    looks: Sequence[Look]
    difference: Estimate  # that of the last look, with its mean corrected for stopping

    @property
    def verdict(self) -> str:
        return self.looks[-1].verdict

    @property
    def title(self) -> str:
        title = f"{label(self.first)} v {label(self.second)}"
        if self.opponent is not None:
            title += f", against {label(self.opponent)}"
        return title

    def verdict_in_words(self) -> str:
        first = label(self.first)
        second = label(self.second)
        sentences = {
            EQUAL: f"{first} and {second} are equal within {self.options.margin * 100:g} percentage points",
            BETTER: f"{first} is better than {second}",
            WORSE: f"{first} is worse than {second}",
            UNDECIDED: f"{first} and {second} cannot be told apart yet",
        }
        sentence = sentences[self.verdict]
        if self.opponent is not None:
            return f"{sentence} against {label(self.opponent)} {self.scored}"
        if self.options.alone:
            return f"{sentence} {self.scored}, when it sits alone among {self.players - 1} of {second}"
        return f"{sentence} {self.scored}"

    def finding(self, points_fewer: Estimate | None) -> Finding:
        """The verdict, and a further sentence if the first strategy's lead in penalty points tells otherwise."""
        first_is_better = self._claim_for_the_first()
        claims = []
        if self.verdict == BETTER:
            claims.append(first_is_better)
        elif self.verdict == WORSE:
            claims.append(first_is_better.turned_round())
        first = label(self.first)
        finding = Finding(f"{self.verdict_in_words()}: {first} scores {self._score_in_words()}.", claims)
        return finding.followed_by(but_in_points(first, first_is_better, self.difference, points_fewer))

    def _claim_for_the_first(self) -> Claim:
        against = () if self.opponent is None else (self.opponent,)
        line_up: list[str] = []
        if self.options.alone:
            line_up = [self.first] + [self.second] * (self.players - 1)
        return Claim(self.first, self.second, against=against, line_up=tuple(line_up))

    def _score_in_words(self) -> str:
        """The first strategy's score against the second, or how far it is above the second's against the opponent."""
        if self.opponent is None:
            score = self.difference.scaled(1, 0.5)
            return span(score, PERCENT)
        if self.difference.mean >= 0:
            return in_pp(self.difference, "more")
        return in_pp(self.difference.scaled(-1), "less")

    def chart(self) -> Chart:
        """The figure of the finding, look by look."""
        all_games = self.looks[-1].games
        drawn = [look for look in self.looks if look.games >= all_games * EARLIEST_SHARE_DRAWN]
        even: float
        if self.opponent is None:
            values = [look.difference.scaled(1, 0.5) for look in drawn]
            axis = "score"
            even = 0.5
            style = PERCENT
        else:
            is_ahead = self.difference.mean >= 0
            sign = 1 if is_ahead else -1
            values = [look.difference.scaled(sign) for look in drawn]
            axis = "percentage points more" if is_ahead else "percentage points less"
            even = 0
            style = PP
        games = [look.games for look in drawn]
        lines = {"series": {self.first: (games, values)}, "across": "games", "up": axis, "even": even, "style": style}
        return Chart("difference", self.verdict_in_words(), "lines", lines)

    def notes_on_stopping(self) -> list[str]:
        notes = []
        if self.verdict == UNDECIDED:
            notes.append("Raise --max-games or --margin to reach a verdict.")
        observed = self.looks[-1].difference
        if self.difference != observed:
            plain_mean = number(observed.mean, PP, 2)
            notes.append(
                "A run tends to stop on a lucky streak, so the headline is corrected for stopping. "
                f"The plain mean of the games is a difference of {plain_mean} percentage points."
            )
        return notes


def table_of_looks(frame: pd.DataFrame) -> Table:
    styles = {"games": WHOLE, "difference": PP}
    return Table("looks", "The difference as the games went on", frame, styles, in_terminal=False)


def parts_on_habits(entrants: Sequence[Entrant], habits: Sequence[dict[str, Any]]) -> list[Table | Chart | str]:
    """The tables and the chart of --why, from the habits of the two strategies."""
    first, second = [whose_habits(entrant) for entrant in entrants]
    names = [f"{first} #1", f"{second} #2"] if first == second else [first, second]
    return why_parts(dict(zip(names, habits, strict=True)))
