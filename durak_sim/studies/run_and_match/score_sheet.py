"""What `run` and `match` show of the players and the seats, and of the games as a whole."""

from collections.abc import Iterable
from typing import Any

from durak_sim.report.page import Chart, Method, Part, Place, Table
from durak_sim.report.text import NUMBER, PERCENT, interval, intervals, number
from durak_sim.report.verdicts import EVEN_SCORE
from durak_sim.rules import Rules
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.contenders import Contender, points_chart
from durak_sim.studies.run_and_match.distributions import Shares, columns_chart, places_table, points_table
from durak_sim.studies.run_and_match.names import FIRST_ATTACKER, FIRST_DEFENDER, Groups, seat_groups
from durak_sim.studies.run_and_match.wording import wording_of

MEASURE_STYLES = {"score": PERCENT, "win_rate": PERCENT, "fool_rate": PERCENT, "penalty": NUMBER}
RESULT_STYLES = {"won": PERCENT, "level": PERCENT, "lost": PERCENT}  # of matches

Measures = dict[str, dict[str, Estimate]]  # by strategy or seat, then by measure


def _rows(whose: str, measures_by_name: Measures, columns: Iterable[str]) -> list[dict[str, Any]]:
    """A row for each strategy or seat. Its name goes in the column that is headed `whose`."""
    rows = []
    for name, measures in measures_by_name.items():
        values = {column: measures[column] for column in columns}
        rows.append({whose: name, **values})
    return rows


def score_dots(scores: dict[str, Estimate]) -> dict[str, Any]:
    """The data of a chart of scores."""
    return {
        "names": list(scores),
        "values": list(scores.values()),
        "axis": "score",
        "style": PERCENT,
        "even": EVEN_SCORE,
        "hollow": "no clear difference from 50%",
    }


def _points_are_places(rules: Rules) -> bool:
    """Whether the penalties are 0, 1, 2 and so on, so that a table of places would repeat that of the points."""
    return rules.penalties == tuple(range(rules.players))


class ScoreSheet:
    """The estimates of a line-up, with their tables, charts and sentences."""

    def __init__(self, totals: Totals, groups: Groups, penalty_shares: Shares) -> None:
        job = totals.job
        self.totals = totals
        self.rules = job.rules
        self.matches = job.matches
        self.wording = wording_of(job)
        self.groups = groups
        self.seat_groups = seat_groups(job.rules.players)
        self.strategies: Measures = {name: totals.measures(group) for name, group in groups.items()}
        self.seats: Measures = {name: totals.measures(group) for name, group in self.seat_groups.items()}
        self.penalty_shares = penalty_shares
        self.length_shares = totals.length_shares()
        self.mean_length = totals.length()
        self.level_endings = {"draws": totals.rate("draws")}  # how often nobody wins alone
        if not self.matches:
            self.level_endings["stalemates"] = totals.rate("stalemates")
        self.contenders = []
        for name, measures in self.strategies.items():
            contender = Contender(name, [groups[name]], measures["score"], measures["penalty"], penalty_shares[name])
            self.contenders.append(contender)

    @property
    def first_attackers_score(self) -> Estimate:
        return self.seats[FIRST_ATTACKER]["score"]

    @property
    def has_match_results(self) -> bool:
        """Whether the tallies distinguish matches won outright from level ones. Those of an older folder may not."""
        return "won" in self.seats[FIRST_ATTACKER]

    def parts_on_players(self, place_of_points: Place) -> list[Part]:
        parts: list[Part] = [self._measures_table("strategies", "Players", "strategy", self.strategies)]
        if self.has_match_results:
            rows = _rows("strategy", self.strategies, RESULT_STYLES)
            parts.append(Table("results", "Matches won, level and lost", rows, RESULT_STYLES, Place.BEHIND))
        title = f"A player's penalty points {self.wording.when}"
        points = points_table("penalties", title, self.penalty_shares, "strategy")
        chart = points_chart("penalties", self.contenders, self.totals, "player", points)
        chart.place = place_of_points
        parts += [points, chart]
        if not self.matches:
            parts.append(self._places_table())
        return parts

    @property
    def _headings(self) -> dict[str, str]:
        """The heading of each measure shown. In matches `win_rate` splits a shared win, so only the file has it."""
        if not self.matches:
            return {"score": "score", "win_rate": "win rate", "fool_rate": "fool rate", "penalty": "penalty points"}
        loses_the_match = "has the most points" if self.rules.rounds else "reaches the target"
        return {"score": "score", "fool_rate": loses_the_match, "penalty": "penalty points"}

    def _measures_table(self, name: str, title: str, whose: str, measures_by_name: Measures) -> Table:
        shown_rows = _rows(whose, measures_by_name, self._headings)
        _, cells = Table(name="", title="", content=shown_rows, styles=MEASURE_STYLES).cells()
        table = Table(name, title, _rows(whose, measures_by_name, MEASURE_STYLES), MEASURE_STYLES, Place.MORE)
        table.shown = [whose, *self._headings.values()], cells
        return table

    def _places_table(self) -> Table:
        places = range(self.rules.players)
        shares = {}
        for name, group in self.groups.items():
            shares[name] = {place: self.totals.outcome_share(group, place) for place in places}
        return places_table(shares, is_shown=not _points_are_places(self.rules))

    def seats_chart(self) -> Chart:
        """The score by the seat, with its table. Partners have the same score, so a team has one row."""
        table = self._measures_table("seats", "Seats, clockwise", "seat", self.seats)
        table.place = Place.BEHIND
        scores = {}
        for name, measures in self.seats.items():
            scores[name.replace("to the left", "seats after the first attacker")] = measures["score"]
        if self.rules.teams:
            scores = {
                "the team that attacks first": scores[FIRST_ATTACKER],
                "the team that defends first": scores[FIRST_DEFENDER],
            }
        who = "The team that attacks first" if self.rules.teams else "The first attacker"
        title = f"{who} scores {interval(self.first_attackers_score, PERCENT)}"
        subtitle = "This is about the first attack of a match." if self.matches else ""
        if len(self.groups) > 1:
            subtitle += " The strategies took turns in the seats, and are counted together here."
        return Chart("seats", title, "dots", score_dots(scores), subtitle, table)

    def parts_on_length(self) -> list[Part]:
        """How long the games last, and how often they end level."""
        unit = self.wording.length_unit
        rows = [{unit: length, "share": share} for length, share in self.length_shares.items()]
        table = Table("lengths", "Lengths", rows, {"share": PERCENT}, Place.BEHIND)
        title = f"A {self.wording.unit} lasts {number(self.mean_length.mean, NUMBER, decimals=1)} {unit} on average"
        chart = columns_chart("lengths", title, {"": self.length_shares}, unit, table)
        chart.subtitle = f"The percentage of the {self.wording.games} with each length."
        if not self.matches:
            chart.subtitle += " A bout is one attack and its defence."
        chart.place = Place.MORE

        length = f"A {self.wording.unit} lasts {intervals([self.mean_length], NUMBER)[0]} {unit} on average."
        draws, *stalemates = intervals(list(self.level_endings.values()), PERCENT)
        if self.matches:
            endings = f"{draws} of the matches end level at the top." if self.level_endings["draws"].mean else ""
        else:
            stalemate = f"{stalemates[0]} in a stalemate, where the same cards go round for ever"
            endings = f"{draws} of the rounds end in a draw, and {stalemate}."
        return [table, chart, Method(f"{length} {endings}".strip())]
