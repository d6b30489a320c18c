"""What `run` and `match` show of two teams: their scores and points, and the ways in which a game ends.

A way is the pair of the teams' penalty points at the end of a game, ours first, such as 1:5.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.common.wording import label
from durak_sim.game.seats import by_teams
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, interval
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.sides import Sides, Way
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.distributions import bar_chart, points_table
from durak_sim.studies.run_and_match.names import names_by_position
from durak_sim.studies.run_and_match.wording import wording_of

MOST_WAYS_SHOWN = 20  # the table's file has them all
RAREST_SHOWN = 0.002  # share of the games; what is rarer is only in the file


class Team(NamedTuple):
    name: str
    shown_name: str  # with the team's number added, if two different teams have the same name
    members: list[str]
    groups: list[str]  # the groups under which its members are tallied
    score: Estimate
    penalty: Estimate
    points: dict[int, Estimate]  # the share of the games with each total


def _team_name(user_label: str, members: Sequence[str]) -> str:
    if user_label:
        return user_label
    if len(set(members)) == 1:
        return members[0]
    return "+".join(members)


def _teams_of(sides: Sides, labels: Sequence[str]) -> list[Team]:
    job = sides.job
    members = by_teams(names_by_position(job))
    names = [_team_name(user_label, team) for user_label, team in zip(labels, members, strict=True)]
    need_numbers = len(set(names)) == 1 and not job.sides_are_alike
    teams = []
    for side, name in enumerate(names):
        shown_name = f"{name} #{side + 1}" if need_numbers else name
        team = Team(
            name=name,
            shown_name=shown_name,
            members=list(members[side]),
            groups=job.groups_of(side),
            score=sides.score(side),
            penalty=sides.penalty(side),
            points=sides.points(side),
        )
        teams.append(team)
    return teams


def _commonest(ways: dict[Way, Estimate]) -> dict[Way, Estimate]:
    """The ways that are shown, in the order that they had."""
    common_enough = [way for way, share in ways.items() if share.mean >= RAREST_SHOWN]
    commonest_first = sorted(common_enough, key=lambda way: ways[way].mean, reverse=True)
    shown = commonest_first[:MOST_WAYS_SHOWN]
    return {way: share for way, share in ways.items() if way in shown}


def _as_text(way: Way) -> str:
    return f"{way.ours}:{way.theirs}"


def _sign_of(way: Way) -> int:
    """It is 1 if our team has the fewer points, -1 if theirs has, and else 0."""
    if way.ours == way.theirs:
        return 0
    return 1 if way.ours < way.theirs else -1


class SideSheet:
    """The estimates of two teams, with their tables and charts. "Ours" is the team of the first player."""

    def __init__(self, totals: Totals, labels: Sequence[str]) -> None:
        """`labels` has what the user called each team, or "" where it has no label."""
        sides = Sides(totals)
        self.wording = wording_of(totals.job)
        self.are_alike = totals.job.sides_are_alike
        self.teams = _teams_of(sides, labels)
        self.ours, self.theirs = self.teams
        self._ways = sides.ways()
        self._common_ways = _commonest(self._ways)
        self._points_by_name = {team.shown_name: team.points for team in self.teams}

    def data(self) -> Json:
        """Its keys of the JSON object."""
        sides = []
        for team in self.teams:
            measures = {"score": team.score, "penalty": team.penalty, "points": list(team.points.values())}
            sides.append({"name": team.name, "members": team.members, **measures})
        ways = [{"points": list(way), "share": share} for way, share in self._ways.items()]
        return {"sides": sides, "ways": ways}

    def tables(self) -> list[Table]:
        title = f"A team's penalty points {self.wording.when}"
        tables = [self._sides_table(), points_table("side-points", title, self._points_by_name, "side")]
        if self._ways:
            tables.append(self._ways_table())
        return tables

    def _sides_table(self) -> Table:
        rows = [{"side": team.shown_name, "score": team.score, "penalty": team.penalty} for team in self.teams]
        table = Table("sides", "Sides", rows, {"score": PERCENT, "penalty": NUMBER})
        _, cells = table.cells()
        table.shown = ["side", "score", f"penalty points {self.wording.a_game}"], cells
        return table

    def _ways_table(self) -> Table:
        title = f"The commonest ends of {self.wording.a_game}, for {label(self.ours.shown_name)}"
        rows = [{"ours": way.ours, "theirs": way.theirs, "share": share} for way, share in self._ways.items()]
        table = Table("ways", title, rows, {"share": PERCENT}, up_front=True)
        cells = [[_as_text(way), interval(share, PERCENT)] for way, share in self._common_ways.items()]
        table.shown = ["ours : theirs", "share"], cells
        return table

    def charts(self) -> list[Chart]:
        charts = [self._points_chart()]
        if self._common_ways:
            charts.append(self._ways_chart())
        return charts

    def _points_chart(self) -> Chart:
        our_points = interval(self.ours.penalty, NUMBER)
        about_ours = f"{label(self.ours.shown_name)} takes {our_points} penalty points {self.wording.a_game}"
        if self.are_alike:
            title = f"A team of {about_ours}"
        else:
            title = f"{about_ours}, and {label(self.theirs.shown_name)} {interval(self.theirs.penalty, NUMBER)}"
        up = f"share of {self.wording.rounds_or_matches}"
        return bar_chart("side-points", title, self._points_by_name, "a team's penalty points", up)

    def _ways_chart(self) -> Chart:
        ways = self._common_ways
        commonest = max(ways, key=lambda way: ways[way].mean)
        title = (
            f"For {label(self.ours.shown_name)}, the commonest end of {self.wording.a_game} is {_as_text(commonest)}, "
            f"in {interval(ways[commonest], PERCENT)}"
        )
        shares: dict[str, Any] = {
            "names": [_as_text(way) for way in ways],
            "values": list(ways.values()),
            "signs": [_sign_of(way) for way in ways],
            "across": f"share of {self.wording.rounds_or_matches}",
            "down": "our points : theirs",
        }
        return Chart("ways", title, "shares", shares, up_front=True)
