"""`run` and `match`: one line-up at the table, for single rounds or for whole matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import pandas as pd

from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, interval, label, number, plural
from durak_sim.runner.jobs import SEATINGS, Job, orders, rotations
from durak_sim.runner.ledger import Books
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.stats.habits import habits
from durak_sim.stats.series import games_to_lead
from durak_sim.stats.totals import Totals
from durak_sim.studies.result import Result
from durak_sim.studies.study import Options, Request, Study
from durak_sim.studies.why import why_frames, why_parts
from durak_sim.values import Count, Switch, one_of

STYLES = {"score": PERCENT, "win_rate": PERCENT, "fool_rate": PERCENT, "penalty": NUMBER}
Shares = Mapping[str, Mapping[int, Estimate]]  # by strategy, then by outcome
MOST_COLUMNS = 12


class LineUpOptions(Options):
    seating: Annotated[str, one_of(*SEATINGS)] = "rotate"
    why: Switch = False
    per_game: Switch = False


class RunOptions(LineUpOptions):
    games: Count = 1_000_000


class MatchOptions(LineUpOptions):
    matches: Count = 100_000


@dataclass(repr=False, eq=False)
class LineUpResult(Result):
    """`penalties` is the share of hands that end with each number of points; `places` is None for matches."""

    strategies: pd.DataFrame
    seats: pd.DataFrame
    penalties: pd.DataFrame
    places: pd.DataFrame | None
    lengths: pd.DataFrame
    habits: pd.DataFrame | None
    trumps: pd.DataFrame | None


def _distribution(name: str, title: str, column: str, shares: Shares, in_terminal: bool = True) -> Table:
    rows = [{"strategy": own, column: key, "share": share} for own in shares for key, share in shares[own].items()]
    table = Table(name, title, frame_of(rows), {"share": PERCENT}, in_terminal)
    keys = list(next(iter(shares.values())))
    if len(keys) <= MOST_COLUMNS:
        cells = [[label(own), *(interval(share, PERCENT) for share in shares[own].values())] for own in shares]
        table.shown = ["strategy", *map(str, keys)], cells
    return table


def _bars(name: str, title: str, shares: Shares, across: str, up: str) -> Chart:
    series = {own: list(shares[own].values()) for own in shares}
    places = list(next(iter(shares.values())))
    return Chart(name, title, "bars", {"places": places, "series": series, "across": across, "up": up})


def _dots(name: str, title: str, rows: Mapping[str, Estimate], axis: str, even: float | None) -> Chart:
    data = {"names": list(rows), "values": list(rows.values()), "axis": axis, "style": PERCENT, "even": even}
    return Chart(name, title, "dots", data)


def _games_to_lead(score: Estimate, draws: float) -> dict[str, int | None]:
    """For whichever side is the better. Where the interval holds one half, no length is known to be enough."""
    mean, low, high = score if score.mean >= 0.5 else score.scaled(-1, 1)
    return {end: games_to_lead(own, draws) for end, own in (("mean", mean), ("low", high), ("high", low))}


class LineUp(Study[Any]):
    length_name: str

    @cached_property
    def requests(self) -> list[Request]:
        self.needs(1, 100, "thrifty lowest")
        own = self.options
        flags = {"matches": self.matches, "why": own.why, "per_game": own.per_game}
        job = Job.table(self.rules, own.seed, self.entrants, own.seating, **flags)
        return [Request("table", job, job.deals_for(getattr(own, self.growing[0])))]

    @cached_property
    def names(self) -> list[str]:
        typed = [entrant.name for entrant in self.requests[0].job.entrants]
        return [f"{name} #{place + 1}" if typed.count(name) > 1 else name for place, name in enumerate(typed)]

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        raise NotImplementedError

    def own_keys(self, totals: Totals, group: str) -> dict[str, Any]:
        """What the JSON says of a strategy or seat besides its measures."""
        raise NotImplementedError

    def seat_name(self, steps: int) -> str:
        return ("first attacker", "first defender")[steps] if steps < 2 else f"{steps} to the left"

    def finding(self, measures: Mapping[str, Mapping[str, Estimate]], first_seat: Estimate) -> str:
        noun = "matches" if self.matches else "games"
        if len(measures) == 1:
            return (
                f"With {label(self.names[0])} in every seat, the first attacker scores {interval(first_seat, PERCENT)}."
            )
        best, *others = sorted(measures, key=lambda name: -measures[name]["score"].mean)
        score, wins = (interval(measures[best][key], PERCENT) for key in ("score", "win_rate"))
        if len(others) > 1:
            return f"{label(best)} has the highest score, {score}, and wins {wins} of its {noun}."
        if measures[best]["score"].low <= 0.5:
            return f"No clear difference: {label(best)} scores {score} against {label(others[0])}."
        return f"{label(best)} beats {label(others[0])}: it scores {score} and wins {wins} of its {noun}."

    def result(self, books: Books) -> LineUpResult:
        (totals,) = self.totals(books)
        job, noun = totals.job, "matches" if self.matches else "games"
        groups = {name: f"strategy{place}" for place, name in enumerate(self.names)}
        seat_groups = {self.seat_name(steps): f"seat{steps}" for steps in range(self.rules.players)}
        measures = {name: totals.measures(group) for name, group in groups.items()}
        by_seat = {name: totals.measures(group) for name, group in seat_groups.items()}
        penalties = {name: self.penalty_shares(totals, group) for name, group in groups.items()}
        whole = {name: totals.rate(name) for name in ("draws", "stalemates")[: 1 if self.matches else 2]}
        whole[self.length_name] = totals.length()
        data = self.data(
            **{noun: totals.games, "deals": totals.deals},
            strategies=[{"name": name} | measures[name] | self.own_keys(totals, groups[name]) for name in groups],
            seats=[by_seat[name] | self.own_keys(totals, group) for name, group in seat_groups.items()],
            **whole,
        )

        strategies = frame_of({"strategy": name} | own for name, own in measures.items())
        seats = frame_of({"seat": name} | own for name, own in by_seat.items())
        when = "at the end of a match" if self.matches else "in a round"
        points = _distribution("penalties", f"Penalty points {when}", "points", penalties)
        length_shares = totals.length_shares()
        lengths = frame_of({self.length_name: key, "share": share} for key, share in length_shares.items())
        finding = self.finding(measures, by_seat["first attacker"]["score"])
        wins = {name: own["win_rate"] for name, own in measures.items()}
        winner = max(wins, key=lambda name: wins[name].mean)
        lightest = min(measures, key=lambda name: measures[name]["penalty"].mean)
        mean_points = interval(measures[lightest]["penalty"], NUMBER)
        mean_length = interval(whole[self.length_name], NUMBER)
        seat_scores = {name: own["score"] for name, own in by_seat.items()}
        parts: list[Table | Chart | str] = [
            Table("strategies", "Strategies", strategies, STYLES),
            points,
            Table("seats", "Seats, clockwise", seats, STYLES),
            Table("lengths", "Lengths", lengths, {"share": PERCENT}, in_terminal=False),
            _dots(
                "win-rates",
                f"{label(winner)} wins {number(wins[winner].mean, PERCENT)} of its {noun}",
                wins,
                "win rate",
                None,
            ),
            _bars(
                "penalties",
                f"{label(lightest)} averages {mean_points} penalty points {when}",
                penalties,
                "penalty points",
                "share of hands",
            ),
            _dots(
                "seats",
                f"The first attacker scores {number(seat_scores['first attacker'].mean, PERCENT)}",
                seat_scores,
                "score",
                0.5,
            ),
            _bars(
                "lengths",
                f"A {'match' if self.matches else 'round'} lasts {mean_length} {self.length_name} on average",
                {"": length_shares},
                self.length_name,
                f"share of {noun}",
            ),
            "; ".join(
                f"{'shared wins' if self.matches and name == 'draws' else name} "
                f"{interval(value, NUMBER if name == self.length_name else PERCENT)}"
                for name, value in whole.items()
            ).capitalize()
            + ".",
            self.other_orders(job),
        ]
        places = None
        if not self.matches:
            seated = range(self.rules.players)
            shares = {name: {place: totals.outcome_share(groups[name], place) for place in seated} for name in groups}
            differ = self.rules.penalties != tuple(seated)
            parts.insert(
                2, places := _distribution("places", "Places, from 0 for the first out", "place", shares, differ)
            )
        if self.options.why:
            parts += self.why(totals, data)
        size = f"{self.count(totals.games)} on {plural(totals.deals, 'deal')}"
        if self.matches:
            size = f"{self.count(totals.games)} on {totals.deals:,} series of deals"
        first = self.names[0] if len(groups) > 1 else None
        score = measures[first]["score"] if first else seat_scores["first attacker"]
        return LineUpResult(
            data,
            self.page(" v ".join(map(label, self.names)), finding, size, parts),
            self.headline("score", score, totals.games),
            strategies=strategies,
            seats=seats,
            penalties=points.frame,
            places=places and places.frame,
            lengths=lengths,
            **why_frames(parts),
        )

    def other_orders(self, job: Job) -> str:
        (line_up,) = job.line_ups
        played, possible = job.games_per_deal, len(orders(line_up))
        if len(rotations(line_up)) == possible:
            return ""
        if job.every_order:
            return f"Each deal was played in all {possible:,} orders of the seats."
        if self.rules.teams and line_up == line_up[:2] * (len(line_up) // 2):
            return (
                f"Side played against side. --seating all plays all {possible:,} orders of the seats, which mixes them."
            )
        return (
            f"These are {played} of {possible:,} orders of the seats, and neighbours matter: --seating all plays all."
        )

    def why(self, totals: Totals, data: dict[str, Any]) -> Sequence[Table | Chart | str]:
        """Adds the habits to the JSON object, and returns their part of the page."""
        found = {name: habits([(totals, place)]) for place, name in enumerate(self.names)}
        for entry in data["strategies"]:
            entry["why"] = found[entry["name"]]
        parts = why_parts(found)
        if self.rules.two_sided and totals.job.games_per_deal == len(found) == 2:
            level = sum(data[name].mean for name in ("draws", "stalemates") if name in data)
            needed = data["games_to_lead"] = _games_to_lead(data["strategies"][0]["score"], level)
            if needed["high"] and needed["mean"]:
                parts.append(
                    f"The better side is ahead 95 times in 100 after {self.count(needed['mean'])} "
                    f"({needed['low']:,} to {needed['high']:,})."
                )
        return parts


class Run(LineUp):
    kind, model, length_name = "run", RunOptions, "bouts"

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        table = self.rules.penalties
        return {
            points: totals.outcome_share(group, *(place for place, own in enumerate(table) if own == points))
            for points in sorted(set(table))
        }

    def own_keys(self, totals: Totals, group: str) -> dict[str, Any]:
        return {"places": totals.outcome_shares(group)}


class Match(LineUp):
    kind, model, length_name = "match", MatchOptions, "rounds"
    growing = ("matches",)

    @property
    def matches(self) -> bool:
        return True

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        return {points: totals.outcome_share(group, points) for points in range(totals.job.outcome_bins)}

    def own_keys(self, totals: Totals, group: str) -> dict[str, Any]:
        return {"points": totals.outcome_shares(group)}
