"""What `run` and `match` show: their estimates as a finding, tables and figures."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from durak_sim.records.frames import ORDINALS
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, interval
from durak_sim.stats.estimates import Estimate, leaders
from durak_sim.wording import joined, label

STYLES = {"score": PERCENT, "win_rate": PERCENT, "fool_rate": PERCENT, "penalty": NUMBER}
MATCH_STYLES = dict.fromkeys(("won", "level", "lost"), PERCENT)
FIRST_ATTACKER = "first attacker"
MOST_COLUMNS = 12

Measures = dict[str, dict[str, Estimate]]  # by strategy or seat, then by measure
Shares = Mapping[str, Mapping[int, Estimate]]  # by strategy, then by outcome


def distribution(name: str, title: str, column: str, shares: Shares, in_terminal: bool = True) -> Table:
    rows = [
        {"strategy": strategy, column: key, "share": share}
        for strategy in shares
        for key, share in shares[strategy].items()
    ]
    table = Table(name, title, rows, {"share": PERCENT}, in_terminal)

    def heading(key: int) -> str:
        return str(key) if column != "place" else f"{ORDINALS[key]} out" if key < keys[-1] else "last"

    keys = list(next(iter(shares.values())))
    table.in_page = in_terminal
    if len(keys) <= MOST_COLUMNS:
        cells = [
            [label(strategy), *(interval(share, PERCENT) for share in shares[strategy].values())] for strategy in shares
        ]
        table.shown = ["strategy", *map(heading, keys)], cells
    return table


def _rows(first: str, groups: Measures, columns: Iterable[str]) -> list[dict[str, Any]]:
    return [{first: name} | {column: measures[column] for column in columns} for name, measures in groups.items()]


def _bars(name: str, title: str, shares: Shares, across: str, up: str) -> Chart:
    series = {strategy: list(shares[strategy].values()) for strategy in shares}
    places = list(next(iter(shares.values())))
    return Chart(name, title, "bars", {"places": places, "series": series, "across": across, "up": up})


def _dots(name: str, title: str, rows: Measures, measure: str, even: float | None) -> Chart:
    values, axis = [measures[measure] for measures in rows.values()], measure.replace("_", " ")
    data = {"names": list(rows), "values": values, "axis": axis, "style": PERCENT, "even": even}
    return Chart(name, title, "dots", data)


@dataclass
class ScoreSheet:
    matches: bool
    strategies: Measures
    seats: Measures
    penalties: Shares
    lengths: Mapping[int, Estimate]
    whole: dict[str, Estimate]  # of the games as a whole: the endings, and the mean length
    length_name: str

    @property
    def noun(self) -> str:
        return "matches" if self.matches else "games"

    @property
    def when(self) -> str:
        return "at the end of a match" if self.matches else "in a round"

    @property
    def outright(self) -> str:
        """The measure of outright wins. In matches `win_rate` is not one, since it splits a shared win."""
        return "won" if "won" in self.seats[FIRST_ATTACKER] else "win_rate"

    def wins(self, name: str, comma: str = "") -> str:
        """The end of the finding."""
        measures = self.strategies[name]
        if not self.matches:
            return f"{comma} and wins {interval(measures['win_rate'], PERCENT)} of its games"
        if "won" not in measures:
            return ""
        won, level, lost = (interval(measures[key], PERCENT) for key in MATCH_STYLES)
        return f". Of its matches it wins {won} outright, is level in {level} and loses {lost}"

    def finding(self) -> str:
        best, *others = sorted(self.strategies, key=lambda name: -self.strategies[name]["score"].mean)
        if not others:
            score = interval(self.seats[FIRST_ATTACKER]["score"], PERCENT)
            return f"With {label(best)} in every seat, the first attacker scores {score}."
        score = interval(self.strategies[best]["score"], PERCENT)
        top = leaders({name: measures["score"].mean for name, measures in self.strategies.items()})
        if len(others) > 1 and len(top) > 1:
            return f"{joined([label(name) for name in top])} tie for the highest score, {score}."
        if len(others) > 1:
            return f"{label(best)} has the highest score, {score}{self.wins(best, ',')}."
        if self.strategies[best]["score"].low <= 0.5:
            return f"No clear difference: {label(best)} scores {score} against {label(others[0])}."
        return f"{label(best)} beats {label(others[0])}: it scores {score}{self.wins(best)}."

    def tables(self) -> list[Table]:
        strategies, seats = _rows("strategy", self.strategies, STYLES), _rows("seat", self.seats, STYLES)
        lengths = [{self.length_name: key, "share": share} for key, share in self.lengths.items()]
        results = []
        if self.outright == "won":
            rows = _rows("strategy", self.strategies, MATCH_STYLES)
            results.append(Table("results", "Matches won, level and lost", rows, MATCH_STYLES, up_front=True))
        return [
            Table("strategies", "Strategies", strategies, STYLES),
            *results,
            distribution("penalties", f"Penalty points {self.when}", "points", self.penalties),
            Table("seats", "Seats, clockwise", seats, STYLES),
            Table("lengths", "Lengths", lengths, {"share": PERCENT}, in_terminal=False),
        ]

    def charts(self) -> list[Chart]:
        strategies, unit = self.strategies, self.length_name
        winners = leaders({name: measures[self.outright].mean for name, measures in strategies.items()})
        best = leaders({name: measures["score"].mean for name, measures in strategies.items()})
        named = winners if best[0] in winners else best[:1]
        lightest = min(strategies, key=lambda name: strategies[name]["penalty"].mean)
        rate = interval(strategies[named[0]][self.outright], PERCENT)
        share = f"each win {rate} of their" if named[1:] else f"wins {rate} of its"
        scores_best = "" if named is winners else " has the highest score, and"
        wins = f"{joined([label(name) for name in named])}{scores_best} {share} {self.noun}"
        if self.matches:
            wins += " outright" if self.outright == "won" else ", if a shared win is split"
        points = (
            f"{label(lightest)} averages {interval(strategies[lightest]['penalty'], NUMBER)} penalty points {self.when}"
        )
        first = f"The first attacker scores {interval(self.seats[FIRST_ATTACKER]['score'], PERCENT)}"
        lasts = f"A {'match' if self.matches else 'round'} lasts {interval(self.whole[unit], NUMBER)} {unit} on average"
        return [
            _dots("win-rates", wins, strategies, self.outright, None),
            replace(_bars("penalties", points, self.penalties, "penalty points", "share of hands"), up_front=True),
            _dots("seats", first, self.seats, "score", 0.5),
            _bars("lengths", lasts, {"": self.lengths}, unit, f"share of {self.noun}"),
        ]

    def terms(self) -> str:
        if self.matches:
            return (
                "A score is the share of the other sides that end the match with more penalty points, and a tie "
                "counts half. The fool rate is how often a player reaches the target, and the penalty is their "
                "points at the end."
            )
        return (
            "A score is the share of the other sides that go out later, and a tie counts half. The fool rate is how "
            "often a player is left holding cards, and the penalty is the mean of the points for their place."
        )

    def summary(self) -> str:
        unit, draws = self.length_name, interval(self.whole["draws"], PERCENT)
        lasts = f"lasts {interval(self.whole[unit], NUMBER)} {unit} on average"
        if self.matches:
            return f"A match {lasts}. The win is shared in {draws} of them, and the win rate splits it."
        return (
            f"A round {lasts}. {draws} end in a draw, and {interval(self.whole['stalemates'], PERCENT)} in a stalemate."
        )
