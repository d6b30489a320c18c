"""What `compare` shows: its verdict in sentences, and the difference as the games went on.

The difference is positive if the first strategy is ahead. If the two play each other, it is the first one's score minus
50%, so a score of 53% is a difference of 0.03. If both play a common opponent, it is the first one's score minus the
second one's. A look is one check of the games so far.
"""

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
from durak_sim.stats.estimates import EVEN, Estimate
from durak_sim.studies.compare.looks import BETTER, EQUAL, UNDECIDED, WORSE, Look
from durak_sim.studies.options import CompareOptions

EARLIEST_SHARE_DRAWN = 1 / 32  # of the games; the looks before that have far wider intervals than the rest


def _as_score(difference: Estimate) -> Estimate:
    """The first strategy's score, where the two play each other: 50% plus the difference."""
    return difference.scaled(factor=1, shift=EVEN.mean)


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
    difference: Estimate  # at the last look, with its mean corrected for the bias of stopping early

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

    def finding(self, penalty_lead: Estimate | None) -> Finding:
        """The verdict, and a further sentence if the score and the penalty points favour different strategies.

        `penalty_lead` is how many fewer penalty points a round the first strategy takes than the second.
        """
        claim_for_first = self._claim_for_the_first()
        claims = []
        if self.verdict == BETTER:
            claims.append(claim_for_first)
        elif self.verdict == WORSE:
            claims.append(claim_for_first.turned_round())
        first = label(self.first)
        finding = Finding(f"{self.verdict_in_words()}: {first} scores {self._score_in_words()}.", claims)
        return finding.followed_by(but_in_points(first, claim_for_first, self.difference, penalty_lead))

    def _claim_for_the_first(self) -> Claim:
        """The claim that the first strategy is better than the second, whether or not the games support it."""
        against = () if self.opponent is None else (self.opponent,)
        line_up: list[str] = []
        if self.options.alone:
            line_up = [self.first] + [self.second] * (self.players - 1)
        return Claim(self.first, self.second, against=against, line_up=tuple(line_up))

    def _score_in_words(self) -> str:
        """The first strategy's score. With a common opponent, it is the gap between the two scores instead."""
        if self.opponent is None:
            return span(_as_score(self.difference), PERCENT)
        if self.difference.mean >= 0:
            return in_pp(self.difference, "more")
        return in_pp(self.difference.scaled(-1), "less")

    def chart(self) -> Chart:
        """A line chart of the estimate that the finding reports, as it stood at each look."""
        all_games = self.looks[-1].games
        drawn = [look for look in self.looks if look.games >= all_games * EARLIEST_SHARE_DRAWN]
        even: float  # the value at which neither strategy is ahead
        if self.opponent is None:
            values = [_as_score(look.difference) for look in drawn]
            axis = "score"
            even = EVEN.mean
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
