"""`tournament`: every pairing on the same deals."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from durak_sim.errors import InputError
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, WHOLE, interval, label
from durak_sim.runner.jobs import Job
from durak_sim.runner.ledger import Books
from durak_sim.stats.estimates import Estimate, Floats
from durak_sim.stats.frames import frame_of
from durak_sim.stats.habits import habits
from durak_sim.stats.totals import Totals
from durak_sim.studies.result import Result
from durak_sim.studies.study import MAX_ENTRANTS, Options, Request, Study, Unit
from durak_sim.studies.why import why_frames, why_parts
from durak_sim.values import Count, Switch

EVEN = Estimate(0.5, 0.5, 0.5)
MOST_CYCLES_SHOWN = 5
Pairing = tuple[int, int]


class TournamentOptions(Options):
    games: Count = 100_000
    unit: Unit = "round"
    why: Switch = False


@dataclass(repr=False, eq=False)
class TournamentResult(Result):
    """`table` has each row's mean score against each column; `pairings` has the same with intervals."""

    ratings: pd.DataFrame
    table: pd.DataFrame
    pairings: pd.DataFrame
    habits: pd.DataFrame | None
    trumps: pd.DataFrame | None


class Tournament(Study[TournamentOptions]):
    kind, model = "tournament", TournamentOptions

    @cached_property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @cached_property
    def pairings(self) -> list[Pairing]:
        """With two sides one job serves both ways. The order in which they were named has no say in it."""
        entrants = self.entrants
        order = sorted(range(len(entrants)), key=lambda i: (repr(entrants[i].identity[::2]), entrants[i].name))
        return list((combinations if self.rules.two_sided else permutations)(order, 2))

    @cached_property
    def requests(self) -> list[Request]:
        self.needs(2, MAX_ENTRANTS, "random lowest thrifty")
        if twice := [name for name in self.names if self.names.count(name) > 1]:
            raise InputError(f"{twice[0]} is entered twice. Name each strategy once.")
        own, requests = self.options, []
        for i, j in self.pairings:
            pair = self.entrants[i], self.entrants[j]
            job = Job.versus(self.rules, own.seed, pair, [(0, 1)], matches=self.matches, why=own.why)
            requests.append(Request(f"{i} v {j}", job, job.deals_for(own.games)))
        return requests

    def cross_table(self, played: dict[Pairing, Totals]) -> tuple[list[list[Estimate]], Floats]:
        """The estimates, and each batch's own table of means."""
        size, batches = len(self.names), next(iter(played.values())).batches
        table, by_batch = [[EVEN] * size for _ in range(size)], np.full((len(batches.sizes), size, size), 0.5)
        for (i, j), totals in played.items():
            table[i][j] = totals.scores().share()
            unit = totals.hands("strategy0") * totals.job.score_unit
            by_batch[:, i, j] = batches.merge(totals.by_block("strategy0.score")) / batches.sizes / unit
            if self.rules.two_sided:
                table[j][i], by_batch[:, j, i] = totals.scores("strategy1").share(), 1 - by_batch[:, i, j]
        return table, by_batch

    def result(self, books: Books) -> TournamentResult:
        from durak_sim.stats import ratings

        names, played = self.names, dict(zip(self.pairings, self.totals(books), strict=True))
        first = next(iter(played.values()))
        table, by_batch = self.cross_table(played)
        means = np.array([[own.mean for own in row] for row in table])
        batches, fair, by_batch = first.batches, ratings.balanced(means), ratings.balanced(by_batch)
        elo, nash = ratings.bradley_terry(by_batch, batches), ratings.equilibrium(fair)
        variance, freedom = batches.variance((by_batch - fair) * batches.sizes[:, None, None]).T, batches.freedom
        variance /= first.deals**2
        if self.rules.two_sided:
            freedom = first.deals - 1
            for (i, j), totals in played.items():
                variance[i, j] = variance[j, i] = totals.scores().variance
        beats = ratings.real_wins(fair, variance, first.deals, freedom)
        rings = [[names[i] for i in ring] for ring in ratings.cycles(beats)]
        data = self.data(
            games=first.games,
            unit=self.options.unit,
            names=names,
            table=table,
            ratings=[{"name": name, "elo": elo[i], "nash": nash[i]} for i, name in enumerate(names)],
            beats=beats.tolist(),
            cycles=rings,
        )

        ranked = sorted(range(len(names)), key=lambda i: (-elo[i].mean, names[i]))
        order = [names[i] for i in ranked]
        ladder = frame_of(
            {
                "strategy": names[i],
                "elo": elo[i],
                "nash": nash[i],
                "beats": beats[i].sum(),
                "loses_to": beats[:, i].sum(),
            }
            for i in ranked
        )
        pairings = frame_of(
            {"strategy": names[i], "against": names[j], "score": table[i][j], "really_better": bool(beats[i, j])}
            for i, j in permutations(ranked, 2)
        )
        cells = [
            [f"{row} {label(names[i])}"]
            + ["" if i == j else interval(table[i][j], PERCENT) + " *" * bool(beats[i, j]) for j in ranked]
            for row, i in enumerate(ranked, 1)
        ]
        headings = ["strategy", *(f"v {column}" for column in range(1, len(names) + 1))]
        grid = means[np.ix_(ranked, ranked)] + np.diag([np.nan] * len(names))
        best, wins = ranked[0], int(beats[ranked[0]].sum())
        really = f"really beats {wins} of the {len(names) - 1} others"
        if wins == len(names) - 1:
            really = "really beats " + ("every other strategy" if wins > 1 else label(order[1]))
        elif not wins:
            really = "is not shown to beat any other"
        finding = f"{label(order[0])} has the highest rating, {interval(elo[best], WHOLE)} Elo, and {really}."
        dots = {"names": order, "values": [elo[i] for i in ranked], "axis": "Elo", "style": WHOLE, "even": 0}
        heat = {"rows": order, "columns": order, "scores": grid.tolist(), "across": "against", "down": "strategy"}
        parts: list[Table | Chart | str] = [
            Table("ratings", "Ratings", ladder, {"elo": WHOLE, "nash": PERCENT}),
            Table("pairings", "Each row's score against each column", pairings, {}, shown=(headings, cells)),
            Chart("ratings", f"{label(order[0])} has the highest rating", "dots", dots),
            Chart("table", f"{label(order[0])} {really}", "heat", heat),
            "* A real win: Holm's correction keeps the chance of any false one, among all pairs, within 5%.",
            "Nash is a strategy's share of the mix that no entrant beats, by the mean scores.",
            "" if self.rules.two_sided else "A score is that of one player among copies of the other strategy.",
            *(f"Cycle: {' beats '.join(map(label, [*ring, ring[0]]))}." for ring in rings[:MOST_CYCLES_SHOWN]),
            f"Cycles: {len(rings):,} in all. No order of ratings can show them." if rings else "No cycle of real wins.",
            *(
                f"{label(name)} never scored: its rating is only as low as this many deals can show."
                for i, name in enumerate(names)
                if not np.delete(fair[i], i).any()
            ),
        ]
        if self.options.why:
            found = {
                names[i]: habits([(totals, pair.index(i)) for pair, totals in played.items() if i in pair])
                for i in ranked
            }
            for entry in data["ratings"]:
                entry["why"] = found[entry["name"]]
            parts += why_parts(found)
        size = f"{self.count(first.games)} a pairing, all on the same deals"
        return TournamentResult(
            data,
            self.page(f"A tournament of {len(names)} strategies", finding, size, parts),
            None,
            ratings=ladder,
            table=pd.DataFrame(means, names, names),
            pairings=pairings,
            **why_frames(parts),
        )
