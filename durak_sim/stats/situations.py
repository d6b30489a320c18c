"""The first side's score in each situation: at each score of a match, and for each kind of deal."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from durak_sim.engine.tally_layout import MOST_TRUMPS
from durak_sim.game.seats import by_teams
from durak_sim.stats.totals import Totals

SCORE_TALLIES = ("side.match", "side.passed")  # a folder of an earlier release has the first name

Row = dict[str, Any]  # the columns that name a situation, and then its `share` and `score`


def _share_and_score(totals: Totals, names: Sequence[str]) -> Row:
    """How often the games of these tallies come up, and the first side's score in them."""
    score_names = [f"{name}.score" for name in names]
    scores = np.array(totals.by_block(*score_names)) / totals.job.score_unit
    games = totals.by_block(*names)
    return {"share": totals.share(names, totals.job.games_per_deal), "score": totals.batches.ratio(scores, games)}


def _tallies_by_score(totals: Totals) -> dict[tuple[int, ...], str]:
    """The name of the tally of each score at which a round began. A score has the points of each position."""
    job = totals.job
    starting_points = job.points if job.points else [0] * job.rules.players
    names = {}
    for gained_points in product(range(job.score_bins), repeat=job.rules.players):
        suffix = ".".join(str(points) for points in gained_points)
        for prefix in SCORE_TALLIES:
            name = f"{prefix}.{suffix}"
            if name in totals.tally:
                points = np.add(starting_points, gained_points).tolist()
                names[tuple(points)] = name
    return names


def by_score(totals: Totals) -> list[Row]:
    """A row for each score of a match at which a round began, from the fewest points to the most."""
    rows = []
    for points, name in _tallies_by_score(totals).items():
        rows.append({"points": list(points)} | _share_and_score(totals, [name]))
    return sorted(rows, key=lambda row: (sum(row["points"]), row["points"]))


def by_score_of_sides(totals: Totals) -> list[Row]:
    """As `by_score`, whoever of a side has which points. `ours` and `theirs` have the points, the fewest first."""
    names_by_sides = defaultdict(list)
    for points, name in _tallies_by_score(totals).items():
        ours, theirs = by_teams(points) if totals.job.rules.teams else (points[:1], points[1:])
        names_by_sides[tuple(sorted(ours)), tuple(sorted(theirs))].append(name)
    rows = []
    for (ours, theirs), names in names_by_sides.items():
        rows.append({"ours": ours, "theirs": theirs} | _share_and_score(totals, names))
    return rows


def by_deal(totals: Totals, columns: Sequence[str]) -> list[Row]:
    """A row for each kind of deal that came up, told apart by some of `trumps`, `their_trumps` and `leads`."""
    trump_counts = range(MOST_TRUMPS + 1)
    tallies_by_kind = defaultdict(list)
    for trumps, their_trumps, leads in product(trump_counts, trump_counts, (False, True)):
        name = f"side.deal.{trumps}.{their_trumps}.{int(leads)}"
        if name in totals.tally:
            deal = {"trumps": trumps, "their_trumps": their_trumps, "leads": leads}
            kind = tuple(deal[column] for column in columns)
            tallies_by_kind[kind].append(name)

    rows = []
    for kind in sorted(tallies_by_kind):
        situation = dict(zip(columns, kind, strict=True))
        rows.append(situation | _share_and_score(totals, tallies_by_kind[kind]))
    return rows
