"""The report of `run` and `match`, put together from its sheets and sections."""

from collections.abc import Sequence

from durak_sim.common.json_data import Json
from durak_sim.common.wording import label, plural
from durak_sim.report.claims import Finding
from durak_sim.report.why import why_parts
from durak_sim.scheduler.job import Job
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.habits import habits
from durak_sim.studies.run_and_match.names import entrant_names
from durak_sim.studies.run_and_match.penalty_tables import tables_verdict
from durak_sim.studies.run_and_match.score_sheet import ScoreSheet
from durak_sim.studies.run_and_match.side_sheet import SideSheet
from durak_sim.studies.run_and_match.verdict import can_points_disagree, finding_on, rivals_of
from durak_sim.studies.run_and_match.why import Part, Section, on_a_series, on_deals, on_scores_of_a_match


class LineUpReport:
    """The report on a line-up's tallies. `sides` is None unless two teams were counted."""

    def __init__(self, sheet: ScoreSheet, team_labels: Sequence[str]) -> None:
        self.sheet = sheet
        self.totals = sheet.totals
        self.job = sheet.totals.job
        self.sides = None
        if self.job.has_teams and self.totals.counts_sides:
            self.sides = SideSheet(self.totals, team_labels)
        self.rivals = rivals_of(sheet, self.sides)
        self.habits = {}  # by the names of the players' rows
        if self.job.why:
            self.habits = {name: habits([(self.totals, group)]) for name, group in sheet.groups.items()}

    @property
    def title(self) -> str:
        if self.sides is not None and len(self.sheet.groups) > 1:
            names = [team.name for team in self.sides.teams]
        else:
            names = entrant_names(self.job)
        return " v ".join(label(name) for name in names)

    @property
    def team_names(self) -> list[str]:
        if self.sides is None:
            return []
        return [team.shown_name for team in self.sides.teams]

    @property
    def deals_in_words(self) -> str:
        if self.job.matches:
            return f"{self.totals.deals:,} series of deals"
        return plural(self.totals.deals, "deal")

    @property
    def main_score(self) -> Estimate:
        """The score of the first rival or strategy, or of the first attacker if one strategy has every seat."""
        if self.rivals:
            return self.rivals[0].score
        if len(self.sheet.groups) == 1:
            return self.sheet.first_attackers_score
        first_score, *_ = self.sheet.estimates_of("score").values()
        return first_score

    def finding(self, scored: str) -> Finding:
        return finding_on(self.sheet, self.sides, self.rivals, scored)

    def contents(self) -> Section:
        """The keys of the JSON object and the parts of the page, each in their order."""
        sheet = self.sheet
        data = self._measures_as_data()
        parts: list[Part] = []
        if self.sides is not None:
            data |= self.sides.data()
            parts += self.sides.tables()
            parts += self.sides.charts()
        parts += sheet.tables()
        parts += sheet.charts()
        if self.rivals and can_points_disagree(self.job):
            verdict = tables_verdict(self.totals, self.rivals)
            data["tables"] = verdict._asdict()
            parts.append(verdict.in_words(self.rivals))
        parts.append(sheet.summary())
        parts.append(_note_on_orders(self.job))
        if self.job.why:
            parts += why_parts(self.habits)
            for section in self._further_sections_of_why():
                data |= section.data
                parts += section.parts
        return Section(data, parts)

    def _further_sections_of_why(self) -> list[Section]:
        job = self.job
        sections = []
        two_play_both_ways = job.rules.two_sided and job.games_per_deal == 2 and len(self.sheet.groups) == 2
        if two_play_both_ways:
            sections.append(on_a_series(self.sheet))
        if job.matches:
            sections.append(on_scores_of_a_match(self.totals))
        if self.sides is not None:
            sections.append(on_deals(self.totals, self.sides.ours.shown_name))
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
            sheet.wording.games: self.totals.games,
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
    """A note on the seating orders in which each deal was played. It is "" if plain rotation was enough to be fair."""
    line_up = job.line_ups[0]
    orders_played = job.games_per_deal
    if job.seating == "all":
        if orders_played == 1:
            return ""
        note = f"Each deal was played in all {orders_played:,} orders of the seats"
        if job.rules.teams and not job.has_teams:
            note += ", so partners were mixed"
        return f"{note}."
    rotations = job.orders_of(line_up, "rotate")
    if orders_played > len(rotations):
        return (
            f"Each deal was played in {orders_played:,} orders of the seats, so that nobody gains from its neighbours."
        )
    fair_orders = job.orders_of(line_up, "fair")
    if orders_played < len(fair_orders):
        return "The line-up was only moved round the table, so each score holds for those neighbours alone."
    return ""
