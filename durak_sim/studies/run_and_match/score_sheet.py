"""What `run` and `match` show of the players and the seats, and of the games as a whole."""

from collections.abc import Iterable
from typing import Any

from durak_sim.common.wording import joined, label
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, interval
from durak_sim.rules import Rules
from durak_sim.stats.estimates import EVEN, Estimate, leaders
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.distributions import Shares, bar_chart, places_table, points_table
from durak_sim.studies.run_and_match.names import FIRST_ATTACKER, Groups, seat_groups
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


def _dot_chart(name: str, title: str, measures_by_name: Measures, measure: str, even: float | None) -> Chart:
    values = [measures[measure] for measures in measures_by_name.values()]
    axis = measure.replace("_", " ")
    dots = {"names": list(measures_by_name), "values": values, "axis": axis, "style": PERCENT, "even": even}
    return Chart(name, title, "dots", dots)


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

    def estimates_of(self, measure: str) -> dict[str, Estimate]:
        """One measure of each strategy."""
        return {name: measures[measure] for name, measures in self.strategies.items()}

    def _means_of(self, measure: str) -> dict[str, float]:
        return {name: value.mean for name, value in self.estimates_of(measure).items()}

    @property
    def first_attackers_score(self) -> Estimate:
        return self.seats[FIRST_ATTACKER]["score"]

    @property
    def fewest_points(self) -> str:
        """The name of the strategy with the fewest penalty points."""
        penalties = self._means_of("penalty")
        return min(penalties, key=lambda name: penalties[name])

    @property
    def has_match_results(self) -> bool:
        """Whether the tallies distinguish matches won outright from level ones. Those of an older folder may not."""
        return "won" in self.seats[FIRST_ATTACKER]

    # Tables

    def tables(self) -> list[Table]:
        tables = [self._measures_table("strategies", "Players", "strategy", self.strategies)]
        if self.has_match_results:
            rows = _rows("strategy", self.strategies, RESULT_STYLES)
            tables.append(Table("results", "Matches won, level and lost", rows, RESULT_STYLES, up_front=True))
        title = f"A player's penalty points {self.wording.when}"
        tables.append(points_table("penalties", title, self.penalty_shares, "strategy"))
        if not self.matches:
            tables.append(self._places_table())
        tables.append(self._measures_table("seats", "Seats, clockwise", "seat", self.seats))
        tables.append(self._lengths_table())
        return tables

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
        table = Table(name, title, _rows(whose, measures_by_name, MEASURE_STYLES), MEASURE_STYLES)
        table.shown = [whose, *self._headings.values()], cells
        return table

    def _places_table(self) -> Table:
        places = range(self.rules.players)
        shares = {}
        for name, group in self.groups.items():
            shares[name] = {place: self.totals.outcome_share(group, place) for place in places}
        return places_table(shares, is_shown=not _points_are_places(self.rules))

    def _lengths_table(self) -> Table:
        rows = [{self.wording.length_unit: length, "share": share} for length, share in self.length_shares.items()]
        return Table("lengths", "Lengths", rows, {"share": PERCENT}, in_terminal=False)

    # Charts

    def charts(self) -> list[Chart]:
        return [self._wins_chart(), self._penalties_chart(), self._seats_chart(), self._lengths_chart()]

    def _wins_chart(self) -> Chart:
        """A chart of the win rates.

        Its title names the strategies that win most often if the best scorer is among them, and else the best scorer.
        """
        measure = "won" if self.has_match_results else "win_rate"
        most_wins = leaders(self._means_of(measure))
        best_scorer = leaders(self._means_of("score"))[0]
        named = most_wins if best_scorer in most_wins else [best_scorer]
        names = joined([label(name) for name in named])
        rate = interval(self.strategies[named[0]][measure], PERCENT)
        if len(named) > 1:
            title = f"{names} each win {rate} of their {self.wording.games}"
        else:
            title = f"{names} wins {rate} of its {self.wording.games}"
        if self.has_match_results:
            title += " outright"
        elif self.matches:
            title += ", if a shared win is split"
        return _dot_chart("win-rates", title, self.strategies, measure, even=None)

    def _penalties_chart(self) -> Chart:
        name = self.fewest_points
        points = interval(self.strategies[name]["penalty"], NUMBER)
        title = f"{label(name)} averages {points} penalty points {self.wording.when}"
        up = f"share of {self.wording.games}"
        chart = bar_chart("penalties", title, self.penalty_shares, "a player's penalty points", up)
        chart.up_front = True
        return chart

    def _seats_chart(self) -> Chart:
        title = f"The first attacker scores {interval(self.first_attackers_score, PERCENT)}"
        return _dot_chart("seats", title, self.seats, "score", even=EVEN.mean)

    def _lengths_chart(self) -> Chart:
        up = f"share of {self.wording.games}"
        return bar_chart("lengths", self._length_in_words(), {"": self.length_shares}, self.wording.length_unit, up)

    # Sentences

    def _length_in_words(self) -> str:
        a_game = self.wording.a_game.capitalize()
        return f"{a_game} lasts {interval(self.mean_length, NUMBER)} {self.wording.length_unit} on average"

    def wins_in_words(self, name: str, comma: str = "") -> str:
        """How often a strategy wins, as the end of a sentence that has given its score."""
        measures = self.strategies[name]
        if not self.matches:
            return f"{comma} and wins {interval(measures['win_rate'], PERCENT)} of its games"
        if not self.has_match_results:
            return ""
        won = interval(measures["won"], PERCENT)
        level = interval(measures["level"], PERCENT)
        lost = interval(measures["lost"], PERCENT)
        return f". Of its matches it wins {won} outright, is level in {level} and loses {lost}"

    def summary(self) -> str:
        """How long the games last, and how often they end level."""
        length = self._length_in_words()
        draws = interval(self.level_endings["draws"], PERCENT)
        if self.matches:
            return f"{length}. The win is shared in {draws} of them."
        stalemates = interval(self.level_endings["stalemates"], PERCENT)
        return f"{length}. {draws} end in a draw, and {stalemates} in a stalemate."

    def terms(self) -> str:
        """What the headings of the first table mean."""
        if self.matches:
            return (
                "A score is the share of the other sides that end the match with more penalty points, and a tie "
                "counts half. A team's points are those of its members together."
            )
        if self.rules.teams:
            return (
                "A team scores 1 if the fool is of the other team, 0 if the fool is its own, and a half if there is "
                "none. Its penalty points are those of its members together."
            )
        return (
            "A score is the share of the other sides that go out later, and a tie counts half. The fool rate is how "
            "often a player is left holding cards, and the penalty is the mean of the points for their place."
        )
