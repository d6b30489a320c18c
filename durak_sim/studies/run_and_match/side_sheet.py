"""What `run` and `match` show of two teams: their scores and points, and the ways in which a game ends.

A way is the pair of the teams' penalty points at the end of a game, ours first, such as 1:5.
"""

from collections.abc import Sequence

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label
from durak_sim.game.seats import by_teams
from durak_sim.report.page import Chart, Part, Place, Table
from durak_sim.report.text import NUMBER, PERCENT, intervals, rounded_mean
from durak_sim.report.verdicts import Lead
from durak_sim.stats.estimates import Estimate, leaders
from durak_sim.stats.sides import Sides, Way
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.contenders import Contender, points_chart, summary_cells
from durak_sim.studies.run_and_match.distributions import points_table
from durak_sim.studies.run_and_match.names import names_by_position
from durak_sim.studies.run_and_match.wording import wording_of

MOST_WAYS_DRAWN = 12  # the table has them all
RAREST_DRAWN = 0.01  # share of the games


def _team_name(user_label: str, members: Sequence[str]) -> str:
    if user_label:
        return user_label
    if len(set(members)) == 1:
        return members[0]
    return "+".join(members)


def _commonest(ways: dict[Way, Estimate]) -> dict[Way, Estimate]:
    """The ways that are drawn, in the order that they had."""
    commonest_first = sorted(ways, key=lambda way: ways[way].mean, reverse=True)[:MOST_WAYS_DRAWN]
    common_enough = [way for way in commonest_first if ways[way].mean >= RAREST_DRAWN]
    drawn = common_enough if common_enough else commonest_first
    return {way: share for way, share in ways.items() if way in drawn}


def _as_text(way: Way) -> str:
    return f"{way.ours}:{way.theirs}"


def _lead_in(way: Way) -> Lead:
    if way.ours == way.theirs:
        return Lead.UNCLEAR
    return Lead.AHEAD if way.ours < way.theirs else Lead.BEHIND


class SideSheet:
    """The estimates of two teams, with their tables and charts. "Ours" is the team of the first player."""

    def __init__(self, totals: Totals, labels: Sequence[str]) -> None:
        """`labels` has what the user called each team, or "" where it has no label."""
        job = totals.job
        sides = Sides(totals)
        self._totals = totals
        self.wording = wording_of(job)
        self.are_alike = job.sides_are_alike
        self._members = by_teams(names_by_position(job))
        self.names = [_team_name(user_label, team) for user_label, team in zip(labels, self._members, strict=True)]
        need_numbers = len(set(self.names)) == 1 and not self.are_alike
        self.teams = []
        for side, name in enumerate(self.names):
            shown_name = f"{name} #{side + 1}" if need_numbers else name
            team = Contender(
                shown_name, job.groups_of(side), sides.score(side), sides.penalty(side), sides.points(side)
            )
            self.teams.append(team)
        self.ours, self.theirs = self.teams
        self.distinct_teams = [self.ours] if self.are_alike else self.teams
        self._ways = sides.ways()

    def data(self) -> Json:
        """Its keys of the JSON object."""
        sides = []
        for name, members, team in zip(self.names, self._members, self.teams, strict=True):
            measures = {"score": team.score, "penalty": team.penalty, "points": list(team.points.values())}
            sides.append({"name": name, "members": list(members), **measures})
        ways = [{"points": list(way), "share": share} for way, share in self._ways.items()]
        return {"sides": sides, "ways": ways}

    def summary(self) -> Table:
        rows = [{"side": team.name, "score": team.score, "penalty": team.penalty} for team in self.teams]
        cells = summary_cells(self.distinct_teams, self._totals, "team", has_results=not self.are_alike)
        return Table("sides", "", rows, {"score": PERCENT, "penalty": NUMBER}, Place.ANSWER, shown=cells)

    def parts(self, place_of_points: Place) -> list[Part]:
        title = f"A team's penalty points {self.wording.when}"
        points = points_table("side-points", title, {team.name: team.points for team in self.teams}, "side")
        chart = points_chart("side-points", self.distinct_teams, self._totals, "team", points)
        chart.place = place_of_points
        parts: list[Part] = [points, chart]
        if self._ways:
            ways = self._ways_table()
            parts += [ways, self._ways_chart(ways)]
        return parts

    @property
    def _names_in_a_way(self) -> list[str]:
        if self.are_alike:
            return ["one team", "the other"]
        return [label(team.name) for team in self.teams]

    def _ways_table(self) -> Table:
        rows = [{"ours": way.ours, "theirs": way.theirs, "share": share} for way, share in self._ways.items()]
        shares = intervals(list(self._ways.values()), PERCENT)
        cells = [[_as_text(way), share] for way, share in zip(self._ways, shares, strict=True)]
        shown = [" : ".join(self._names_in_a_way), "share"], cells
        return Table("ways", f"How a {self.wording.unit} ends", rows, {"share": PERCENT}, Place.BEHIND, shown=shown)

    def _ways_chart(self, table: Table) -> Chart:
        ways = _commonest(self._ways)
        commonest = leaders({way: share.mean for way, share in ways.items()})
        ours, theirs = self._names_in_a_way
        share = f"{rounded_mean(ways[commonest[0]], PERCENT)} of the {self.wording.games}"
        title = f"The commonest result is {_as_text(commonest[0])}, in {share}"
        if len(commonest) > 1:
            title = f"The commonest results are {joined([_as_text(way) for way in commonest])}, each in {share}"
        subtitle = f"The penalty points of {ours} and then of {theirs}, {self.wording.when}."
        if len(ways) < len(self._ways):
            subtitle += " Rare results are left out."
        legend = {Lead.AHEAD: f"won by {ours}", Lead.UNCLEAR: "level", Lead.BEHIND: f"won by {theirs}"}
        if not self._totals.job.matches:
            subtitle += " A round with equal points can still have a loser."
            legend = {Lead.AHEAD: f"{ours} has fewer", Lead.UNCLEAR: "equal", Lead.BEHIND: f"{theirs} has fewer"}
        data = {
            "names": [_as_text(way) for way in ways],
            "values": list(ways.values()),
            "leads": [_lead_in(way) for way in ways],
            "sides": [team.name for team in self.teams],
            "legend": legend,
        }
        return Chart("ways", title, "endings", data, subtitle, table)
