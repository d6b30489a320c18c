"""What `run` and `match` show of two teams: their points, the ways in which a game ends, and with --why the deal."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from durak_sim.common.wording import label
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, interval, number
from durak_sim.stats.frames import MISSING
from durak_sim.stats.sides import Sides, by_deal
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.score_sheet import bars_of, distribution

MOST_WAYS_SHOWN = 20
RAREST_SHOWN = 0.002
STYLES = {"share": PERCENT, "score": PERCENT}


def side_name(members: Sequence[str]) -> str:
    return members[0] if len({*members}) == 1 else "+".join(members)


class SideSheet:
    def __init__(self, totals: Totals, players: Sequence[str], labels: Sequence[str]) -> None:
        """`players` has a name for each position of the line-up, and `labels` any that the user gave the sides."""
        self.totals = totals
        self.sides = Sides(totals)
        self.matches = totals.job.matches
        self.members = [list(players[side::2]) for side in range(2)]
        self.names = [own or side_name(members) for own, members in zip(labels, self.members, strict=True)]
        self.are_alike = totals.job.sides_are_alike
        clash = self.names[0] == self.names[1] and not self.are_alike
        self.shown = [f"{name} #{side + 1}" if clash else name for side, name in enumerate(self.names)]
        self.noun, self.one = ("matches", "a match") if self.matches else ("rounds", "a round")

    @cached_property
    def points(self) -> dict[str, dict[int, Any]]:
        return {name: self.sides.points(side) for side, name in enumerate(self.shown)}

    @cached_property
    def measures(self) -> list[dict[str, Any]]:
        return [{"score": self.sides.score(side), "penalty": self.sides.penalty(side)} for side in range(2)]

    def data(self) -> dict[str, Any]:
        sides = [
            {"name": name, "members": members} | measures | {"points": list(self.points[shown].values())}
            for name, shown, members, measures in zip(self.names, self.shown, self.members, self.measures, strict=True)
        ]
        return {"sides": sides, "ways": [{"points": list(way), "share": share} for way, share in self.ways.items()]}

    @cached_property
    def ways(self) -> dict[tuple[int, ...], Any]:
        return self.sides.ways()

    def tables(self) -> list[Table]:
        rows = [{"side": name} | measures for name, measures in zip(self.shown, self.measures, strict=True)]
        sides = Table("sides", "Sides", rows, {"score": PERCENT, "penalty": NUMBER})
        sides.shown = ["side", "score", f"penalty points {self.one}"], sides.cells()[1]
        when = "at the end of a match" if self.matches else "in a round"
        points = distribution("side-points", f"A team's penalty points {when}", "points", self.points, "side")
        rows = [{"ours": ours, "theirs": theirs, "share": share} for (ours, theirs), share in self.ways.items()]
        ways = Table(
            "ways", f"The commonest ends of {self.one}, for {label(self.shown[0])}", rows, STYLES, up_front=True
        )
        ways.shown = (
            ["ours : theirs", "share"],
            [[way, interval(share, PERCENT)] for way, share in self._common.items()],
        )
        return [sides, points, *([ways] if rows else [])]

    @cached_property
    def _common(self) -> dict[str, Any]:
        """The ways that are shown. The table's file has the rare ones too."""
        counted = Counter({way: share.mean for way, share in self.ways.items() if share.mean >= RAREST_SHOWN})
        kept = dict(counted.most_common(MOST_WAYS_SHOWN))
        return {f"{way[0]}:{way[1]}": share for way, share in self.ways.items() if way in kept}

    def charts(self) -> list[Chart]:
        means = [interval(measures["penalty"], NUMBER) for measures in self.measures]
        first, second = map(label, self.shown)
        title = f"{first} takes {means[0]} penalty points {self.one}, and {second} {means[1]}"
        if self.are_alike:
            title = f"A team of {first} takes {means[0]} penalty points {self.one}"
        charts = [bars_of("side-points", title, self.points, "a team's penalty points", f"share of {self.noun}")]
        if common := self._common:
            likeliest = max(common, key=lambda way: common[way].mean)
            title = (
                f"For {first}, the commonest end of {self.one} is {likeliest}, "
                f"in {interval(common[likeliest], PERCENT)}"
            )
            signs = [(ours < theirs) - (ours > theirs) for ours, theirs in (map(int, way.split(":")) for way in common)]
            data = {
                "names": list(common),
                "values": list(common.values()),
                "signs": signs,
                "across": f"share of {self.noun}",
            }
            charts.append(Chart("ways", title, "shares", data | {"down": "our points : theirs"}, up_front=True))
        return charts

    def why(self, data: dict[str, Any]) -> list[Table | Chart | str]:
        """Adds the first side's score by the deal to the JSON object, and returns its part of the page."""
        data["by_deal"] = rows = by_deal(self.totals, ("trumps", "their_trumps", "leads"))
        data["by_lead"] = leads = by_deal(self.totals, ("leads",))
        name = label(self.shown[0])
        pairs = by_deal(self.totals, ("trumps", "their_trumps"))
        scores = {
            (row["trumps"], row["their_trumps"]): row["score"] for row in pairs if row["share"].mean >= RAREST_SHOWN
        }
        ours, theirs = (sorted({key[side] for key in scores}) for side in range(2))
        grid = [[scores.get((row, column), MISSING) for column in theirs] for row in ours]
        cells = [
            [str(row), *(interval(score, PERCENT) for score in line)] for row, line in zip(ours, grid, strict=True)
        ]
        dealt = "first dealt" if self.matches else "dealt"
        by_trumps = f"The score of {name}, by the trumps that both teams are {dealt}"
        ends = " to ".join(number(pick(score.mean for score in scores.values()), PERCENT, 0) for pick in (min, max))
        heat = {"rows": list(map(str, ours)), "columns": list(map(str, theirs)), "scores": grid}
        by_lead = Table("by-lead", f"The score of {name}, by who attacks first", leads, STYLES)
        by_lead.shown = (
            ["first attack", "share", "score"],
            [
                ["ours" if row["leads"] else "theirs", *line[1:]]
                for row, line in zip(leads, by_lead.cells()[1], strict=True)
            ],
        )
        return [
            Table("by-trumps", by_trumps, pairs, STYLES, shown=(["ours", *(f"theirs {n}" for n in theirs)], cells)),
            by_lead,
            Table("by-deal", "By the trumps and the first attack", rows, STYLES, in_terminal=False),
            Chart(
                "by-trumps",
                f"By the trumps {dealt}, {name} scores from {ends}",
                "heat",
                heat | {"across": "their trumps", "down": "our trumps"},
            ),
        ]
