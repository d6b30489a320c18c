"""What `tournament --pairs` adds: every team of two in a matrix, and each strategy's mean as a partner."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from durak_sim.common.wording import label
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, interval
from durak_sim.stats.estimates import Estimate, Floats
from durak_sim.stats.league import League

Pair = tuple[int, int]
STYLES = {"score": PERCENT, "difference": PP}


def _compared(league: League, by_batch: Sequence[Floats]) -> list[dict[str, Any]]:
    """Each score, and its difference from the best. The results pick the best, so all differences hold together."""
    batches = league.batches
    alpha = 0.05 / max(math.comb(len(by_batch), 2), 1)
    best = max(by_batch, key=lambda scores: scores @ batches.sizes)
    return [
        {
            "score": batches.share(scores * batches.sizes, batches.sizes) or Estimate(0.5, 0, 1),
            "difference": Estimate(0.0, 0.0, 0.0)
            if scores is best
            else batches.signed((scores - best) * batches.sizes, alpha),
        }
        for scores in by_batch
    ]


def pair_parts(
    league: League, names: Sequence[str], teams: Mapping[Pair, int], opponents: Sequence[int], data: dict[str, Any]
) -> list[Table | Chart | str]:
    """Adds the matrix to the JSON object, and returns its part of the page. `teams` are places in the league."""
    scores = {pair: league.by_batch[:, team, opponents].mean(axis=1) for pair, team in teams.items()}
    places = range(len(names))
    found = dict(zip(scores, _compared(league, list(scores.values())), strict=True))
    means = [np.mean([scores[min(one, other), max(one, other)] for other in places], axis=0) for one in places]
    partners: list[dict[str, Any]] = [
        {"name": name} | row for name, row in zip(names, _compared(league, means), strict=True)
    ]
    grid = [[found[min(one, other), max(one, other)] for other in places] for one in places]
    matrices = {f"{key}s": [[cell[key] for cell in row] for row in grid] for key in STYLES}
    data["pairs"] = {"names": list(names), **matrices, "partners": partners}

    rows = [{"strategy": names[one], "partner": names[other]} | grid[one][other] for one in places for other in places]
    headings = ["strategy", *(f"with {label(name, 20)}" for name in names)]

    def matrix(key: str) -> tuple[list[str], list[list[str]]]:
        lines = zip(names, matrices[f"{key}s"], strict=True)
        return headings, [[label(name), *(interval(cell, STYLES[key]) for cell in line)] for name, line in lines]

    best = max(partners, key=lambda row: row["score"].mean)
    is_clear = all(row["difference"].high < 0 for row in partners if row is not best)
    title = (
        f"As a partner, {label(best['name'])} has the highest mean" if is_clear else "No partner is clearly the best"
    )
    heat = {"rows": list(names), "columns": list(names), "scores": matrices["scores"]}
    against = "all pairs" if {*opponents} == {*teams.values()} else "the opponents"
    return [
        Table("pairs", f"Each pair's score against {against}", rows, STYLES, shown=matrix("score"), up_front=True),
        Table(
            "pair-differences", "Less the best pair's, in pp", rows, STYLES, shown=matrix("difference"), up_front=True
        ),
        Table("partners", "Each strategy's mean as a partner", partners, STYLES, up_front=True),
        Chart(
            "pairs",
            title,
            "heat",
            heat | {"across": "partner", "down": "strategy"},
            up_front=True,
        ),
        (
            "A difference is in percentage points (pp), on the same deals. The "
            "intervals of a table's differences hold together."
        ),
    ]
