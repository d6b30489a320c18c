"""The report of `run` and `match`, put together from its sheets and sections."""

from collections.abc import Sequence

from durak_sim.common.json_data import Json
from durak_sim.common.wording import label
from durak_sim.report.claims import Finding
from durak_sim.report.page import Brief, Chart, Note, Part, Place, Table
from durak_sim.report.why import Habits, why_of
from durak_sim.scheduler.job import Job
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.habits import habits
from durak_sim.studies.run_and_match.contenders import best_first, points_in_bars, results_of, summary_cells
from durak_sim.studies.run_and_match.names import entrant_names
from durak_sim.studies.run_and_match.penalty_tables import tables_verdict
from durak_sim.studies.run_and_match.score_sheet import ScoreSheet, score_dots
from durak_sim.studies.run_and_match.side_sheet import SideSheet
from durak_sim.studies.run_and_match.verdict import can_points_disagree, finding_on, rivals_of
from durak_sim.studies.run_and_match.why import Section, on_a_series, on_deals, on_scores_of_a_match


class LineUpReport:
    """The report on a line-up's tallies. `sides` is None unless two teams were counted."""

    def __init__(self, sheet: ScoreSheet, team_labels: Sequence[str], scored: str) -> None:
        self.sheet = sheet
        self.totals = sheet.totals
        self.job = sheet.totals.job
        self.sides = None
        if self.job.has_teams and self.totals.counts_sides:
            self.sides = SideSheet(self.totals, team_labels)
        self.rivals = rivals_of(sheet, self.sides)
        self.contenders = sheet.contenders if self.sides is None else self.sides.distinct_teams
        self.finding: Finding = finding_on(sheet, self.sides, scored)
        self.habits = {}  # by the names of the players' rows
        if self.job.why:
            self.habits = {name: habits([(self.totals, group)]) for name, group in sheet.groups.items()}

    @property
    def title(self) -> str:
        names = entrant_names(self.job)
        if self.sides is not None and len(self.sheet.groups) > 1:
            names = self.sides.names
        return " v ".join(label(name) for name in names)

    @property
    def team_names(self) -> list[str]:
        if self.sides is None:
            return []
        return [team.name for team in self.sides.teams]

    @property
    def main_score(self) -> Estimate:
        """The score of the first rival or strategy, or of the first attacker if one strategy has every seat."""
        if self.rivals:
            return self.rivals[0].score
        if len(self.sheet.groups) == 1:
            return self.sheet.first_attackers_score
        return self.sheet.contenders[0].score

    def _summary(self) -> Table:
        if self.sides is not None:
            return self.sides.summary()
        cells = summary_cells(self.contenders, self.totals, "strategy", has_results=True)
        return Table.of_text("", cells, place=Place.ANSWER)

    def _chart_of_wins(self) -> Chart:
        """One bar of the games won, level and lost if two sides meet, and else a dot for each score."""
        ranked = best_first(self.contenders)
        title = self.finding.text.partition(". ")[0].removesuffix(".")
        results = results_of(ranked[0], self.totals)
        are_opponents = self.job.rules.players == 2 or self.sides is not None
        if self.rivals and are_opponents and results:
            data: Json = {
                "sides": [one.name for one in ranked],
                "shares": list(results.values()),
                "score": ranked[0].score,
            }
            wording = self.sheet.wording
            data["level"] = wording.level
            subtitle = (
                f"The bar has the shares of all {wording.games}. A score counts the {wording.level} ones as halves."
            )
            return Chart("win-rates", title, "outcome", data, subtitle)
        return Chart("win-rates", title, "dots", score_dots({one.name: one.score for one in ranked}))

    def _parts(self) -> list[Part]:
        """The answer's figure shows what decides it: in a match of teams their points, and else the scores.

        One strategy against itself has no winner, so its figure is the score by the seat.
        """
        sheet = self.sheet
        summary = self._summary()
        wins = self._chart_of_wins()
        seats = sheet.seats_chart()
        assert seats.table is not None
        is_by_points = self.sides is not None and (self.job.matches or not self.rivals)
        wins.place = Place.FILE
        if len(self.contenders) > 1 and not is_by_points:
            wins.place = Place.ANSWER
            wins.table = Table.of_text("The scores", summary.cells())
            summary.place = Place.BEHIND
        parts: list[Part]
        if self.sides is not None:
            of_teams = self.sides.parts(Place.ANSWER if is_by_points else Place.EVIDENCE)
            parts = [summary, *of_teams, wins, seats, *sheet.parts_on_players(Place.MORE)]
        elif len(self.contenders) == 1:
            seats.place = Place.ANSWER
            parts = [seats, wins, *sheet.parts_on_players(Place.EVIDENCE)]
        else:
            parts = [summary, wins, *sheet.parts_on_players(Place.EVIDENCE), seats]
        return [*parts, seats.table, *sheet.parts_on_length()]

    def contents(self) -> Section:
        """The keys of the JSON object, the parts of the page, and what a terminal shows, all without --why."""
        data = self._measures_as_data()
        if self.sides is not None:
            data |= self.sides.data()
        parts = self._parts()
        if self.rivals and can_points_disagree(self.job):
            verdict = tables_verdict(self.totals, self.rivals)
            data["tables"] = verdict._asdict()
            parts.append(Note(verdict.in_words(self.rivals)))
        parts.append(Note(_note_on_orders(self.job)))
        bars = points_in_bars(self.contenders, self.totals, "player" if self.sides is None else "team")
        return Section(data, parts, [self._summary(), bars])

    def contents_of_why(self) -> Section:
        job = self.job
        if not job.why:
            return Section({}, [])
        data: Json = {}
        parts: list[Part] = []
        brief: list[Brief] = []
        for section in self._sections_of_why():
            data |= section.data
            parts += section.parts
            brief += section.brief
        return Section(data, parts, brief)

    def _team_of(self, group: str) -> str:
        """The name of a player's team, if that has different members."""
        teams = [] if self.sides is None else self.sides.teams
        names = [team.name for team in teams if group in team.groups and len(set(team.groups)) > 1]
        return names[0] if names else ""

    def _on_habits(self) -> Section:
        """These are figures of single players, so with teams a page has them behind those of the teams."""
        all_habits = []
        for name, found in self.habits.items():
            all_habits.append(Habits(name, name, found, self._team_of(self.sheet.groups[name])))
        why = why_of(all_habits, self.sheet.wording.unit)
        has_mixed_teams = any(one.team for one in all_habits)
        for part in why.parts:
            if isinstance(part, Chart) and self.sides is not None:
                part.place = Place.MORE
            if isinstance(part, Table) and part.place == Place.EVIDENCE and has_mixed_teams:
                part.place = Place.MORE
        return Section({}, why.parts, why.brief)

    def _sections_of_why(self) -> list[Section]:
        job = self.job
        sections = []
        if job.matches:
            sections.append(on_scores_of_a_match(self.totals, self.contenders[0].name))
        sections.append(self._on_habits())
        if self.sides is not None:
            sections.append(on_deals(self.totals, self.team_names))
        two_play_both_ways = job.rules.two_sided and job.games_per_deal == 2 and len(self.sheet.groups) == 2
        if two_play_both_ways:
            sections.append(on_a_series(self.sheet))
        return sections

    def _measures_as_data(self) -> Json:
        sheet = self.sheet
        strategies = []
        for name, group in sheet.groups.items():
            strategy = {"name": name, **sheet.strategies[name], **self._outcomes_as_data(group)}
            if self.job.why:
                strategy["why"] = self.habits[name]
            strategies.append(strategy)
        seats = [{**sheet.seats[name], **self._outcomes_as_data(group)} for name, group in sheet.seat_groups.items()]
        return {
            sheet.wording.key_of_games: self.totals.games,
            "deals": self.totals.deals,
            "strategies": strategies,
            "seats": seats,
            **sheet.level_endings,
            sheet.wording.length_unit: sheet.mean_length,
        }

    def _outcomes_as_data(self, group: str) -> Json:
        key = "points" if self.job.matches else "places"
        return {key: self.totals.outcome_shares(group)}


def _note_on_orders(job: Job) -> str:
    """A note on the seating orders in which each deal was played. It is "" if they were the usual, fair ones."""
    line_up = job.line_ups[0]
    orders_played = job.games_per_deal
    if job.seating == "all":
        if orders_played == 1:
            return ""
        note = f"Each deal was played in all {orders_played:,} orders of the seats"
        if job.rules.teams and not job.has_teams:
            note += ", so partners were mixed"
        return f"{note}."
    fair_orders = job.orders_of(line_up, "fair")
    if orders_played < len(fair_orders):
        return "The line-up was only moved round the table, so each score holds for those neighbours alone."
    return ""
