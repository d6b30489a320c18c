"""What `tournament` shows: a league as a finding, tables and figures."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label
from durak_sim.report.claims import PENALTY, Claim, Finding
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, WHOLE, interval
from durak_sim.stats import OPEN
from durak_sim.stats.estimates import leaders
from durak_sim.stats.frames import MISSING, frame_of
from durak_sim.stats.league import League

MOST_CYCLES_SHOWN = 5


class Standings:
    def __init__(
        self,
        league: League,
        names: Sequence[str],
        anchor: int | None,
        entered: Collection[str],
        opponents: Collection[str],
        scored: str,
    ) -> None:
        """Ranks a league, in which the `entered` played the `opponents`. Outside a gauntlet these are the same."""
        self.league = league
        self.names = names
        self.anchor = anchor
        self.scored = scored
        self.is_gauntlet = set(entered) != set(opponents)
        whose = "a team" if league.teams else "a player"
        game = "a match" if league.matches else "a round"
        self.points = f"{whose}'s penalty points {game}"
        self.labels = [label(name) for name in names]
        self.ranked = sorted(range(len(names)), key=lambda entrant: (-league.elo[entrant].mean, names[entrant]))
        self.rows = [entrant for entrant in self.ranked if names[entrant] in entered] or self.ranked
        self.columns = [entrant for entrant in self.ranked if names[entrant] in opponents] or self.ranked
        self.top = leaders({entrant: league.elo[entrant].mean for entrant in self.rows})
        # An opponent plays other games than the entrants do, so its means cannot stand beside theirs.
        self.comparable = [one for one in self.rows if not (self.is_gauntlet and one in self.columns)]
        self.penalties = {entrant: mean for entrant in self.comparable if (mean := league.penalty(entrant))}

    def wins_of(self, entrant: int) -> list[Claim]:
        beaten = (other for other in self.ranked if self.league.beats[entrant, other])
        return [Claim(self.names[entrant], self.names[other]) for other in beaten]

    @cached_property
    def highest(self) -> str:
        verb = "tie for" if self.top[1:] else "has"
        among = " of the entrants" if len(self.rows) < len(self.ranked) else ""
        return (
            f"{joined([self.labels[entrant] for entrant in self.top])} {verb} the highest rating{among} {self.scored}"
        )

    @cached_property
    def really(self) -> str:
        """What is shown of the first in the table."""
        beats = self.league.beats[self.top[0]]
        played = self.league.played[self.top[0]]
        wins = int(beats.sum())
        met = int(played.sum())
        if not wins:
            return "is not shown to beat any other"
        if wins == met == 1:
            return f"significantly beats {self.labels[int(beats.argmax())]}"
        if met < len(self.names) - 1:
            return f"significantly beats {wins} of its {met} opponents"
        return (
            "significantly beats every other strategy"
            if wins == met
            else f"significantly beats {wins} of the {met} others"
        )

    def finding(self) -> Finding:
        rating = f"{interval(self.league.elo[self.top[0]], WHOLE)} Elo"
        if self.anchor is not None:
            rating = "is the anchor" if self.top == [self.anchor] else f"{rating} above {self.labels[self.anchor]}"
        first = Finding(f"{self.highest}, {rating}, and {self.really}.", self.wins_of(self.top[0]))
        if len(self.top) > 1:
            first = Finding(f"{self.highest}, {rating}.")
        return first.followed_by(self.against_the_ratings(), self.against_the_rounds())

    def against_the_rounds(self) -> Finding:
        """The first may beat another in rounds, and yet take more penalty points in the same games."""
        first = self.top[0]
        alpha = 0.05 / max(len(self.names) - 1, 1)
        margins = {
            other: self.league.margin(first, other, alpha) for other in self.ranked if self.league.beats[first, other]
        }
        rivals = [other for other, margin in margins.items() if margin and margin.high < 0]
        if not rivals:
            return Finding()
        whom = joined([self.labels[other] for other in rivals])
        claims = [Claim(self.names[other], self.names[first], PENALTY) for other in rivals]
        return Finding(f"But {self.labels[first]} takes more penalty points than {whom} in their games.", claims)

    def against_the_ratings(self) -> Finding:
        """A rating weighs the margins against all, so the first can lose to one that is rated lower."""
        beats = self.league.beats
        played = self.league.played
        first = self.top[0]
        for entrant in (one for one in self.rows if one not in self.top or self.top[1:]):
            if beats[entrant, self.top].any() and (beats[entrant] == played[entrant]).all():
                text = f"But {self.labels[entrant]} significantly beats every strategy that it played."
                return Finding(text, self.wins_of(entrant))
        rivals = [entrant for entrant in self.rows if beats[entrant, first]]
        if not rivals:
            return Finding()
        whom = joined([self.labels[entrant] for entrant in rivals])
        claims = [Claim(self.names[entrant], self.names[first]) for entrant in rivals]
        return Finding(f"But {self.labels[first]} significantly loses to {whom}.", claims)

    def tables(self) -> list[Table]:
        league = self.league
        names = self.names
        ranked = self.ranked
        ladder = frame_of(
            {
                "strategy": names[entrant],
                "elo": league.elo[entrant],
                **({"penalty": self.penalties.get(entrant, MISSING)} if self.penalties else {}),
                "nash": league.nash[entrant] if league.nash else np.nan,
                "beats": league.beats[entrant].sum(),
                "loses_to": league.beats[:, entrant].sum(),
            }
            for entrant in ranked
        )
        pairings = frame_of(
            {
                "strategy": names[i],
                "against": names[j],
                "score": league.table[i][j],
                "really_better": bool(league.beats[i, j]),
            }
            for i in ranked
            for j in ranked
            if league.played[i, j]
        )

        def cell(i: int, j: int) -> str:
            if i == j or (score := league.table[i][j]) is None:
                return "" if i == j else "–"
            return interval(score, PERCENT) + (" *" if league.beats[i, j] else "")

        rows = [i for i in self.rows if self.columns != [i]]  # the only opponent has nobody to score against
        cells = [[f"{row} {self.labels[i]}", *(cell(i, j) for j in self.columns)] for row, i in enumerate(rows, 1)]
        headings = ["strategy", *(f"v {column}" for column in range(1, len(names) + 1))]
        long_headings = ["strategy", *(f"{column} {label(names[j], 20)}" for column, j in enumerate(ranked, 1))]
        if self.columns != self.rows:
            headings = long_headings = ["strategy", *(f"v {label(names[j], 20)}" for j in self.columns)]
        styles = {"elo": WHOLE, "penalty": NUMBER, "nash": PERCENT}
        ratings = Table("ratings", "Ratings", ladder, styles)
        if not league.nash:
            ratings.shown = Table("", "", ladder.drop(columns="nash"), styles).cells()
        return [
            ratings,
            Table(
                "pairings",
                "Each row's score against each column",
                pairings,
                {},
                shown=(headings, cells),
                up_front=True,
                headings=long_headings,
            ),
        ]

    def charts(self) -> list[Chart]:
        order = [self.names[entrant] for entrant in self.ranked]
        axis = "Elo" if self.anchor is None else f"Elo above {self.labels[self.anchor]}"
        ratings = [self.league.elo[entrant] for entrant in self.ranked]
        grid = [[self.league.table[i][j] if i != j else None for j in self.columns] for i in self.rows]
        dots = {"names": order, "values": ratings, "axis": axis, "style": WHOLE, "even": 0, "spares_stragglers": True}
        rows, columns = ([self.names[entrant] for entrant in side] for side in (self.rows, self.columns))
        scores = [[score or (np.nan,) * 3 for score in row] for row in grid]
        heat = {"rows": rows, "columns": columns, "scores": scores, "across": "against", "down": "strategy"}
        return [
            Chart("ratings", self.highest, "dots", dots),
            Chart("table", f"{self.labels[self.top[0]]} {self.really}", "heat", heat, claims=self.wins_of(self.top[0])),
            *self.penalty_charts(),
        ]

    def penalty_charts(self) -> list[Chart]:
        if not self.penalties:
            return []
        order = sorted(self.penalties, key=lambda entrant: self.penalties[entrant].mean)
        dots: Json = {"names": [self.names[one] for one in order], "values": [self.penalties[one] for one in order]}
        dots |= {"axis": self.points, "style": NUMBER}
        title = self.fewest_points(order)
        return [Chart("penalties", title.text, "dots", dots, up_front=True, claims=title.claims)]

    def fewest_points(self, order: Sequence[int]) -> Finding:
        """`order` starts with the lowest mean. That entrant is named as such only if it is clear of all others."""
        first, *others = order
        mean = self.penalties[first]
        name = self.labels[first]
        whom = "the opponents" if self.is_gauntlet else "the rest"
        if not others:
            return Finding(f"{name} averages {interval(mean, NUMBER)} penalty points against {whom}")
        if close := [self.labels[other] for other in others if self.penalties[other].low <= mean.high]:
            return Finding(f"The penalty points of {joined([name, *close])} are the lowest, and are close")
        opponents = tuple(self.names[entrant] for entrant in self.columns)
        claims = [Claim(self.names[first], self.names[other], PENALTY, opponents) for other in others]
        return Finding(f"{name} takes the fewest penalty points against {whom}", claims)

    def notes(self) -> list[str]:
        league = self.league
        labels = self.labels
        notes = [
            "* A significant win. Holm's correction keeps the chance of any false one, among all pairs, within 5%."
        ]
        if self.penalties:
            notes.append(f"The penalty is {self.points}, as a mean over its pairings.")
        if self.penalties and self.is_gauntlet:
            notes.append("An opponent has no such mean, since it plays other games than the entrants do.")
        if league.nash:
            notes.append("Nash is a strategy's share of the mix that no entrant beats, by the mean scores.")
        elif any(i != j and not league.played[i, j] for i in self.rows for j in self.columns):
            notes.append("A dash is a pairing that was not played.")
        for ring in league.cycles[:MOST_CYCLES_SHOWN]:
            notes.append(f"Cycle: {' beats '.join(labels[entrant] for entrant in [*ring, ring[0]])}.")
        count = len(league.cycles)
        notes.append(
            f"Cycles: {count:,} in all. No order of ratings can show them."
            if count
            else "No significant wins form a cycle."
        )
        notes += [
            f"{labels[entrant]} never scored, so its rating may be lower by any amount."
            for entrant in league.never_scored
        ]
        if any(max(-rating.low, rating.high) >= OPEN for rating in league.elo):
            notes.append("An interval is open on a side where no game bounds it.")
            if self.anchor is None and len(labels) > 2:
                notes.append(
                    "One such rating moves the mean, and so all. --anchor NAME measures from one entrant instead."
                )
        return notes
