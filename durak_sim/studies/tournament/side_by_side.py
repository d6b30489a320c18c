"""How the leagues of `tournament --vary` are shown: whether the winner is the same, in one table and one chart."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from durak_sim.common.values import typed
from durak_sim.common.wording import clipped, joined, label, plural
from durak_sim.playbooks.phrases import capitalised
from durak_sim.report.page import Cells, Chart, Place, Table
from durak_sim.report.text import interval_rows
from durak_sim.report.verdicts import NO_CLEAR_DIFFERENCE, Lead, verdict_on
from durak_sim.rules import Rules
from durak_sim.stats.frames import frame_of
from durak_sim.studies.tournament.leaders import RATING, Leaders
from durak_sim.studies.tournament.report import on_elo
from durak_sim.studies.tournament.standings import LONGEST_HEADING
from durak_sim.studies.tournament.tournament import TournamentResult
from durak_sim.studies.varying import Setting, setting_as_text

# The verdicts, as the JSON object has them.
SAME = "same"  # one entrant is the clear winner in every setting
DIFFERS = "differs"  # every entrant is clearly behind another in some setting
UNCLEAR = "unclear"

BRIEF_COLUMNS = 6  # of axes and entrants together, so that they fit a terminal
LEAST_IN_BRIEF = 2  # entrants
MOST_DRAWN = 8  # entrants, which is the number of colours
MOST_SETTINGS_DRAWN = 24
MOST_SETTINGS_NAMED = 2  # for one winner; more are only counted
NO_WINNER = "not clear"
ON_THE_STRICTER_TEST = (
    "Among several settings, one could look clear by luck. So a winner here needs a wider lead than in a single league."
)
ON_WINNERS = (
    "A winner is named only if it is clearly ahead of every other entrant. The chance that luck alone names a wrong "
    "winner in any of the settings is at most 5%."
)


class PlayedLeague(NamedTuple):
    setting: Setting
    rules: Rules
    result: TournamentResult
    leaders: Leaders
    top_group: list[str]  # the best, and all who are not clearly behind it

    @property
    def winner(self) -> str | None:
        return self.top_group[0] if len(self.top_group) == 1 else None


def _listed(names: Sequence[str]) -> str:
    return joined([label(name) for name in names])


def _where(leagues: Sequence[PlayedLeague]) -> str:
    """Such as "with deck=24", or "in 3 settings"."""
    if len(leagues) > MOST_SETTINGS_NAMED:
        return f"in {plural(len(leagues), 'setting')}"
    return " and ".join(f"with {clipped(setting_as_text(league.setting))}" for league in leagues)


class SideBySide:
    def __init__(self, leagues: Sequence[PlayedLeague]) -> None:
        self._leagues = leagues
        self._axes = list(leagues[0].setting)
        first = leagues[0].leaders
        self._measure = first.measure
        self._scored = first.standings.scored if first.measure == RATING else first.standings.scored_as_a_row
        self._names = sorted(first.values, key=lambda name: (-self._mean_of(name), name))
        # The leagues that each has clearly won, for those who have won any. The one with the most comes first.
        wins = {name: [league for league in leagues if league.winner == name] for name in self._names}
        self._wins = {name: wins[name] for name in sorted(wins, key=lambda name: -len(wins[name])) if wins[name]}
        self._undecided = [league for league in leagues if league.winner is None]

    def _mean_of(self, name: str) -> float:
        return fmean(league.leaders.values[name].mean for league in self._leagues)

    @property
    def _never_behind(self) -> list[str]:
        return [name for name in self._names if all(name in league.top_group for league in self._leagues)]

    @property
    def verdict(self) -> str:
        if not self._never_behind:
            return DIFFERS
        return UNCLEAR if self._undecided else SAME

    @property
    def _everywhere(self) -> str:
        count = len(self._leagues)
        if count == 1:
            return _where(self._leagues)
        return "in both settings" if count == 2 else f"in all {count} settings"

    def _on_the_winners(self) -> str:
        """A sentence on who wins where."""
        clauses: list[str] = []
        for name, leagues in self._wins.items():
            verb = "" if clauses else f" {self._measure.being_best}"
            clauses.append(f"{label(name)}{verb} {_where(leagues)}")
        *earlier, last = clauses
        winners = f"{', '.join(earlier)}, and {last}" if earlier else last
        return f"{capitalised(self._scored)}, {winners}."

    def _on_the_undecided(self) -> str:
        if not self._undecided:
            return ""
        where = _where(self._undecided) if self._wins else f"{self._scored}, {self._everywhere}"
        first_group, *other_groups = [set(league.top_group) for league in self._undecided]
        if any(group != first_group for group in other_groups):
            return f"There is no clear winner {where}."
        names = [name for name in self._names if name in first_group]
        return f"There is {NO_CLEAR_DIFFERENCE} at the top between {_listed(names)} {where}."

    def _but_in_pairings(self) -> str:
        """A sentence on the first winner that loses to another entrant, since it wins by its scores against all."""
        for name, leagues in self._wins.items():
            for league in leagues:
                if rivals := league.leaders.beaten_by(name):
                    losing = verdict_on(label(name), Lead.BEHIND, _listed(rivals))
                    return f"But {_where([league])}, {losing} when they meet."
        return ""

    def headline(self) -> str:
        """Says whether the winner is the same, without a full stop."""
        if self.verdict == DIFFERS:
            return "The winner depends on the rules"
        if self.verdict == UNCLEAR and len(self._leagues) == 1:
            return "The winner is not clear"
        if self.verdict == UNCLEAR:
            return f"These games do not settle whether the winner is the same {self._everywhere}"
        (winner,) = self._wins
        if len(self._names) == 1:
            return self._on_the_only_entrant(winner)
        winning = f"{label(winner)} {self._measure.being_best} {self._scored}"
        if len(self._leagues) == 1:
            return f"{winning} {self._everywhere}"
        return f"The winner is the same {self._everywhere}: {winning}"

    def _on_the_only_entrant(self, name: str) -> str:
        """A gauntlet of one has no winner, but a range of scores."""
        ranked = sorted(self._leagues, key=lambda league: league.leaders.values[name])
        ends = [ranked[0], ranked[-1]]
        (lowest, highest), *_ = interval_rows([[league.leaders.values[name] for league in ends]], self._measure.style)
        return (
            f"The {self._measure.heading} of {label(name)} {self._scored} goes from {lowest} {_where(ends[:1])} "
            f"to {highest} {_where(ends[1:])}"
        )

    def finding(self) -> str:
        sentences = [f"{self.headline()}."]
        if self.verdict != SAME and self._wins:
            sentences.append(self._on_the_winners())
        sentences += [self._on_the_undecided(), self._but_in_pairings()]
        return " ".join(filter(None, sentences))

    def _foremost(self, most: int) -> list[str]:
        """So many names in the order of their mean standing. A winner is left out last."""
        kept = list(dict.fromkeys([*self._wins, *self._names]))[:most]
        return [name for name in self._names if name in kept]

    def _cells(self, names: Sequence[str]) -> Cells:
        values = [[league.leaders.values[name] for name in names] for league in self._leagues]
        headings = [*self._axes, *(label(name, LONGEST_HEADING) for name in names)]
        rows = []
        for league, texts in zip(self._leagues, interval_rows(values, self._measure.style), strict=True):
            setting = [label(typed(value)) for value in league.setting.values()]
            rows.append([*setting, *texts])
        if len(self._names) > 1:
            headings.append("winner")
            for league, row in zip(self._leagues, rows, strict=True):
                row.append(NO_WINNER if league.winner is None else label(league.winner, LONGEST_HEADING))
        return headings, rows

    @property
    def _title(self) -> str:
        return f"Each entrant's {self._measure.heading}"

    @property
    def _on_the_measure(self) -> str:
        return on_elo(self._leagues[0].leaders.standings) if self._measure == RATING else ""

    def table(self) -> Table:
        """It is shown with a row for each setting, and stored with one for each setting and entrant."""
        rows = []
        for league in self._leagues:
            values = league.leaders.values
            for name in sorted(values, key=lambda name: (-values[name].mean, name)):
                standing = {"strategy": name, self._measure.name: values[name], "winner": name == league.winner}
                rows.append(league.setting | standing)
        styles = {self._measure.name: self._measure.style}
        cells = self._cells(self._names)
        return Table("leagues", self._title, frame_of(rows), styles, Place.BEHIND, self._on_the_measure, cells)

    def brief(self) -> Table:
        names = self._foremost(max(BRIEF_COLUMNS - len(self._axes), LEAST_IN_BRIEF))
        title = self._title
        if len(names) < len(self._names):
            title = f"The {self._measure.heading} of the best {len(names)} of {len(self._names)} entrants"
        return Table.of_text(title, self._cells(names), note=self._on_the_measure, is_ranked=True)

    def chart(self, table: Table) -> Chart:
        names = self._foremost(MOST_DRAWN)
        leagues = self._leagues[:MOST_SETTINGS_DRAWN]
        data = {
            "settings": [", ".join(typed(value) for value in league.setting.values()) for league in leagues],
            "series": {name: [league.leaders.values[name] for league in leagues] for name in names},
            "winners": [league.winner for league in leagues] if len(self._names) > 1 else [],
            "across": self._measure.heading,
            "down": ", ".join(self._axes),
            "style": self._measure.style,
            "even": self._measure.even,
        }
        sentences = [f"Each row is the same league under other rules, {self._scored}.", self._on_the_measure]
        if len(names) < len(self._names):
            sentences.append(f"These are the best {len(names)} of {len(self._names)} entrants.")
        if len(leagues) < len(self._leagues):
            sentences.append(f"These are the first {len(leagues)} of {len(self._leagues)} settings.")
        subtitle = " ".join(filter(None, sentences))
        return Chart("leagues", self.headline(), "standings", data, subtitle, table, Place.ANSWER)
