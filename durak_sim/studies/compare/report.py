"""What `compare` shows: its verdict in sentences, and the difference as the games went on.

The difference is positive if the first strategy is ahead. If the two play each other, it is the first one's score minus
50%, so a score of 53% is a difference of 0.03. If both play a common opponent, or each sits alone from the same
uneven start, it is the first one's score minus the second one's. A look is one check of the games so far.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from durak_sim.common.wording import label
from durak_sim.players.entrant import Entrant
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Chart, Method, Note, Part, Place, Table
from durak_sim.report.text import PERCENT, PP, WHOLE, in_pp, interval, number
from durak_sim.report.verdicts import ON_PLAYING_ALIKE, Lead, verdict_on
from durak_sim.report.why import Habits, Why, whose_habits, why_of
from durak_sim.stats.estimates import EVEN, Estimate
from durak_sim.studies.compare.looks import BETTER, EQUAL, NO_WORSE, UNDECIDED, WORSE, Look
from durak_sim.studies.options import CompareOptions
from durak_sim.studies.start import ON_AN_UNEVEN_START

LEADS = {BETTER: Lead.AHEAD, WORSE: Lead.BEHIND} | dict.fromkeys([EQUAL, NO_WORSE, UNDECIDED], Lead.UNCLEAR)
LONGEST_ON_AN_AXIS = 20  # characters of a name
EARLIEST_SHARE_DRAWN = 1 / 32  # of the games; the looks before that have far wider intervals than the rest


def _as_score(difference: Estimate) -> Estimate:
    """The first strategy's score, where the two play each other: 50% plus the difference."""
    return difference.scaled(factor=1, shift=EVEN.mean)


@dataclass
class Comparison:
    """The outcome of a comparison, with all that it takes to put it in words."""

    options: CompareOptions
    players: int  # at the table
    start_alike: bool  # whether the two are measured from the same points
    is_a_gap: bool  # whether the difference is that between two scores, and not that of one score from 50%
    scored: str  # such as "in matches"
    games: str  # the noun, such as "matches"
    first: str  # the names of the two strategies
    second: str
    opponent: str | None  # against which both were measured, if they did not play each other
    looks: Sequence[Look]
    difference: Estimate  # at the last look, with its mean corrected for the bias of stopping early
    are_alike: bool  # whether the two did equally well on every deal

    @property
    def verdict(self) -> str:
        return self.looks[-1].verdict

    @property
    def title(self) -> str:
        title = f"{label(self.first)} v {label(self.second)}"
        if self.opponent is not None:
            title += f", against {label(self.opponent)}"
        return title

    @property
    def _margin_in_words(self) -> str:
        margin = f"{self.options.margin * 100:g}"
        return f"{margin} percentage point{'' if margin == '1' else 's'}"

    @property
    def _least_score(self) -> str:
        """The lowest score that counts as no worse, where the two play each other."""
        return f"{(EVEN.mean - self.options.margin) * 100:g}%"

    @property
    def _setting(self) -> str:
        if self.opponent is not None:
            return f"against {label(self.opponent)} {self.scored}"
        if self.options.alone:
            return f"{self.scored}, when it sits alone among {self.players - 1} of {label(self.second)}"
        return self.scored

    def verdict_in_words(self) -> str:
        first = label(self.first)
        second = label(self.second)
        if self.verdict == EQUAL:
            return f"{first} and {second} are equal within {self._margin_in_words} {self._setting}"
        if self.verdict == NO_WORSE:
            allowing = f"to within {self._margin_in_words}"
            if not self.is_a_gap:
                allowing = f"if a score of {self._least_score} is good enough"
            return f"{first} is no worse than {second} {self._setting}, {allowing}"
        if self.options.no_worse and self.verdict == UNDECIDED:
            return f"These games do not settle whether {first} is no worse than {second} {self._setting}"
        sentence = verdict_on(first, LEADS[self.verdict], second, have_met=not self.is_a_gap)
        if self.options.no_worse:
            how_far = (
                f"by more than {self._margin_in_words}" if self.is_a_gap else f"and stays below {self._least_score}"
            )
            return f"{sentence} {self._setting}, {how_far}"
        return f"{sentence} {self._setting}"

    def finding(self, penalty_lead: Estimate | None) -> Finding:
        """The verdict, and a further sentence if the score and the penalty points favour different strategies.

        `penalty_lead` is how many fewer penalty points a round the first strategy takes than the second.
        """
        claim_for_first = self._claim_for_the_first()
        lead = LEADS[self.verdict]
        first = label(self.first)
        subject = first if self.verdict in (EQUAL, UNDECIDED) else "it"
        text = f"{self.verdict_in_words()}: {subject} scores {self._score_in_words()}."
        if self.are_alike:
            text = f"{self.verdict_in_words()}. {ON_PLAYING_ALIKE}"
        finding = Finding(text, claim_for_first.if_it_is(lead))
        if not self.start_alike:
            return finding.followed_by(Finding(ON_AN_UNEVEN_START))
        if self.verdict == NO_WORSE and self.difference.mean < 0:  # fewer points would then be no objection
            return finding
        return finding.followed_by(but_in_points(first, claim_for_first, self.difference, penalty_lead))

    def _claim_for_the_first(self) -> Claim:
        """The claim that the first strategy is better than the second, whether or not the games support it."""
        against = () if self.opponent is None else (self.opponent,)
        line_up: list[str] = []
        if self.options.alone:
            line_up = [self.first] + [self.second] * (self.players - 1)
        elif not self.start_alike:
            line_up = [self.first, self.second]
        return Claim(self.first, self.second, against=against, line_up=tuple(line_up))

    def _score_in_words(self) -> str:
        """The first strategy's score. Where the difference is a gap between two scores, it is that instead."""
        if not self.is_a_gap:
            return interval(_as_score(self.difference), PERCENT)
        if self.difference.mean >= 0:
            return in_pp(self.difference, "more")
        return in_pp(self.difference.scaled(-1), "less")

    def chart(self, table: Table) -> Chart:
        """A line chart of the estimate that the finding reports, as it stood at each look."""
        all_games = self.looks[-1].games
        drawn = [look for look in self.looks if look.games >= all_games * EARLIEST_SHARE_DRAWN]
        even: float  # the value at which neither strategy is ahead
        if not self.is_a_gap:
            values = [_as_score(look.difference) for look in drawn]
            axis = f"score of {label(self.first, LONGEST_ON_AN_AXIS)}"
            even = EVEN.mean
            style = PERCENT
        else:
            values = [look.difference for look in drawn]
            axis = "gap, in percentage points"
            even = 0
            style = PP
        games = [look.games for look in drawn]
        across = f"{self.games} played"
        lines = {"series": {self.first: (games, values)}, "across": across, "up": axis, "even": even, "style": style}
        subtitle = (
            f"The result so far, each time that it was checked. Above the black line {label(self.first)} is ahead."
        )
        if self.options.no_worse:
            lines["limit"] = even - self.options.margin
            subtitle += " Above the dashed line it counts as no worse."
        if self._on_the_plain_mean():
            subtitle += " The line is not corrected for stopping on a lucky streak, and the headline is."
        return Chart("difference", self.verdict_in_words(), "lines", lines, subtitle, table, Place.ANSWER)

    def _figure_of(self, difference: Estimate) -> str:
        if not self.is_a_gap:
            return number(_as_score(difference).mean, PERCENT)
        return f"a gap of {number(abs(difference.mean), PP).removeprefix('+')} percentage points"

    def _on_the_plain_mean(self) -> str:
        """It is empty unless the correction for stopping shows."""
        plain_mean = self._figure_of(self.looks[-1].difference)
        if plain_mean == self._figure_of(self.difference):
            return ""
        return (
            f"The plain mean is {plain_mean}. The headline has the better estimate, since play tends to stop on a "
            "lucky streak."
        )

    def notes_on_stopping(self) -> list[Part]:
        verdict = f"Verdict: {self.verdict}."
        if self.verdict == UNDECIDED and self.options.no_worse and not self.is_a_gap:
            verdict += f" To pass, its score must be shown to be at least {self._least_score}."
        if self.verdict == UNDECIDED:
            verdict += " Raise --max-games or --margin to reach a verdict."
        return [Note(verdict), Method(self._on_the_plain_mean())]

    def table_of_looks(self, frame: pd.DataFrame) -> Table:
        styles = {"games": WHOLE, "difference": PP}
        baseline = f"that of {label(self.second)}" if self.is_a_gap else "50%"
        note = f"The difference is the score of {label(self.first)} less {baseline}, in percentage points."
        table = Table("looks", f"The difference as the {self.games} went on", frame, styles, Place.BEHIND, note)
        _, cells = table.cells()
        table.shown = [self.games, "difference"], cells
        return table


def why_of_the_two(entrants: Sequence[Entrant], habits: Sequence[dict[str, Any]], unit: str) -> Why:
    first, second = [whose_habits(entrant) for entrant in entrants]
    names = [f"{first} #1", f"{second} #2"] if first == second else [first, second]
    sides = [entrant.name for entrant in entrants]
    return why_of([Habits(*whose) for whose in zip(names, sides, habits, strict=True)], unit)
