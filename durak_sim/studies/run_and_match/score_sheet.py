"""What `run` and `match` show: their estimates as a finding, tables and figures."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from durak_sim.common.wording import joined, label
from durak_sim.records.frames import ORDINALS
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, interval
from durak_sim.stats.estimates import Estimate, leaders

STYLES = {"score": PERCENT, "win_rate": PERCENT, "fool_rate": PERCENT, "penalty": NUMBER}
MATCH_STYLES = dict.fromkeys(("won", "level", "lost"), PERCENT)
FIRST_ATTACKER = "first attacker"
MOST_COLUMNS = 6  # beyond, a distribution runs down the table

Measures = dict[str, dict[str, Estimate]]  # by strategy or seat, then by measure
Shares = Mapping[str, Mapping[int, Estimate]]  # by strategy, then by outcome


def distribution(
    name: str, title: str, column: str, shares: Shares, whose: str = "strategy", in_terminal: bool = True
) -> Table:
    rows = [
        {whose: strategy, column: key, "share": share} for strategy in shares for key, share in shares[strategy].items()
    ]
    table = Table(name, title, rows, {"share": PERCENT}, in_terminal)

    def heading(key: int) -> str:
        return str(key) if column != "place" else f"{ORDINALS[key]} out" if key < keys[-1] else "last"

    # A total that nobody came to has no column.
    keys = [
        key for key in next(iter(shares.values())) if column == "place" or any(own[key].mean for own in shares.values())
    ]
    table.in_page = in_terminal
    cells = [[label(name), *(interval(own[key], PERCENT) for key in keys)] for name, own in shares.items()]
    table.shown = [whose, *map(heading, keys)], cells
    if len(keys) > MOST_COLUMNS:
        headings, *rows_across = map(list, zip([column, *map(heading, keys)], *cells, strict=True))
        table.shown = headings, rows_across
    return table


def _rows(first: str, groups: Measures, columns: Iterable[str]) -> list[dict[str, Any]]:
    return [{first: name} | {column: measures[column] for column in columns} for name, measures in groups.items()]


def bars_of(name: str, title: str, shares: Shares, across: str, up: str) -> Chart:
    series = {strategy: list(shares[strategy].values()) for strategy in shares}
    places = list(next(iter(shares.values())))
    return Chart(name, title, "bars", {"places": places, "series": series, "across": across, "up": up})


def _dots(name: str, title: str, rows: Measures, measure: str, even: float | None) -> Chart:
    values = [measures[measure] for measures in rows.values()]
    axis = measure.replace("_", " ")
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
    fool_heading: str  # what `fool_rate` counts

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

    def _measures(self, name: str, title: str, first: str, groups: Measures) -> Table:
        """In matches `win_rate` is only in the file, since it splits a shared win, and `results` tells more."""
        table = Table(name, title, _rows(first, groups, STYLES), STYLES)
        kept = [column for column in STYLES if not (self.matches and column == "win_rate")]
        headings = {"fool_rate": self.fool_heading, "win_rate": "win rate", "penalty": "penalty points"}
        cells = Table("", "", _rows(first, groups, kept), STYLES).cells()[1]
        table.shown = [first, *(headings.get(column, column) for column in kept)], cells
        return table

    def tables(self) -> list[Table]:
        lengths = [{self.length_name: key, "share": share} for key, share in self.lengths.items()]
        results = []
        if self.outright == "won":
            rows = _rows("strategy", self.strategies, MATCH_STYLES)
            results.append(Table("results", "Matches won, level and lost", rows, MATCH_STYLES, up_front=True))
        return [
            self._measures("strategies", "Players", "strategy", self.strategies),
            *results,
            distribution("penalties", f"A player's penalty points {self.when}", "points", self.penalties),
            self._measures("seats", "Seats, clockwise", "seat", self.seats),
            Table("lengths", "Lengths", lengths, {"share": PERCENT}, in_terminal=False),
        ]

    def charts(self) -> list[Chart]:
        strategies = self.strategies
        unit = self.length_name
        winners = leaders({name: measures[self.outright].mean for name, measures in strategies.items()})
        best = leaders({name: measures["score"].mean for name, measures in strategies.items()})
        named = winners if best[0] in winners else best[:1]
        lightest = min(strategies, key=lambda name: strategies[name]["penalty"].mean)
        rate = interval(strategies[named[0]][self.outright], PERCENT)
        share = f"each win {rate} of their" if named[1:] else f"wins {rate} of its"
        wins = f"{joined([label(name) for name in named])} {share} {self.noun}"
        if self.matches:
            wins += " outright" if self.outright == "won" else ", if a shared win is split"
        points = (
            f"{label(lightest)} averages {interval(strategies[lightest]['penalty'], NUMBER)} penalty points {self.when}"
        )
        first = f"The first attacker scores {interval(self.seats[FIRST_ATTACKER]['score'], PERCENT)}"
        lasts = f"A {'match' if self.matches else 'round'} lasts {interval(self.whole[unit], NUMBER)} {unit} on average"
        return [
            _dots("win-rates", wins, strategies, self.outright, None),
            replace(
                bars_of("penalties", points, self.penalties, "a player's penalty points", f"share of {self.noun}"),
                up_front=True,
            ),
            _dots("seats", first, self.seats, "score", 0.5),
            bars_of("lengths", lasts, {"": self.lengths}, unit, f"share of {self.noun}"),
        ]

    def terms(self, teams: bool) -> str:
        if teams and not self.matches:
            return (
                "A team scores 1 if the fool is of the other team, 0 if the fool is its own, and a half if there is "
                "none. Its penalty points are those of its members together."
            )
        if self.matches:
            return (
                "A score is the share of the other sides that end the match with more penalty points, and a tie "
                "counts half. A team's points are those of its members together."
            )
        return (
            "A score is the share of the other sides that go out later, and a tie counts half. The fool rate is how "
            "often a player is left holding cards, and the penalty is the mean of the points for their place."
        )

    def summary(self) -> str:
        unit = self.length_name
        draws = interval(self.whole["draws"], PERCENT)
        lasts = f"lasts {interval(self.whole[unit], NUMBER)} {unit} on average"
        if self.matches:
            return f"A match {lasts}. The win is shared in {draws} of them."
        return (
            f"A round {lasts}. {draws} end in a draw, and {interval(self.whole['stalemates'], PERCENT)} in a stalemate."
        )
