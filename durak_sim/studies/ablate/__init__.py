"""`ablate`: what each line, switch or parameter of a player is worth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from durak_sim.errors import InputError
from durak_sim.jobs.ledger import Ledgers
from durak_sim.jobs.requests import Request
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, but_in_points, in_pp, interval, span
from durak_sim.stats.frames import frame_of
from durak_sim.studies.ablate.parts import Ablation, lines_of, parameters_of
from durak_sim.studies.options import CHAMPION, AblateOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study
from durak_sim.values import typed
from durak_sim.wording import clipped, joined, label, plural

MOST_SHOWN = 30
HELPS, HURTS, UNCLEAR, DEAD = "helps", "hurts", "unclear", "dead"
Row = dict[str, Any]


@dataclass(repr=False, eq=False)
class AblateResult(Result):
    """The result of `ablate`. `parts` has a row for each line, switch or number, in the player's order."""

    parts: pd.DataFrame


def verdict_on(row: Row) -> str:
    return DEAD if row["dead"] else HELPS if row["worth"].low > 0 else HURTS if row["worth"].high < 0 else UNCLEAR


def _advice(row: Row) -> str:
    verdict = verdict_on(row)
    if "steps" not in row:
        return {HELPS: "keep", HURTS: "drop", UNCLEAR: "no clear effect", DEAD: "dead"}[verdict]
    better = typed(min(row["steps"], key=lambda step: step["worth"].mean)["value"])
    return {HELPS: "keep", HURTS: f"try {better}", UNCLEAR: "no step is clearly better", DEAD: "dead"}[verdict]


def _short_name(number: int, row: Row) -> str:
    return f"{row['name']}={typed(row['value'])}" if "steps" in row else f"line {number}"


def _cells(number: int, row: Row) -> list[str]:
    if "steps" not in row:
        return [f"{number}. {row['sentence']}", interval(row["worth"], PP), f"{row['per_game']:.3f}", _advice(row)]
    steps = [f"{typed(step['value'])}: {interval(step['worth'].scaled(-1), PP)}" for step in row["steps"]]
    return [clipped(_short_name(number, row)), interval(row["worth"], PP), "; ".join(steps), _advice(row)]


def _finding(rows: list[Row]) -> str:
    names = {id(row): _short_name(number, row) for number, row in enumerate(rows, 1)}
    best, worst = (pick(rows, key=lambda row: row["worth"].mean) for pick in (max, min))
    claims = []
    if verdict_on(best) == HELPS:
        claims.append(f"{names[id(best)]} is worth the most, {in_pp(best['worth'])}")
    if verdict_on(worst) == HURTS:
        claims.append(f"{names[id(worst)]} costs {in_pp(worst['worth'].scaled(-1))}")
    if dead := [names[id(row)] for row in rows if row["dead"]]:
        some = joined(dead) if len(dead) <= 3 else f"{len(dead):,} of its {len(rows):,} parts"
        claims.append(f"{some} {'change' if dead[1:] else 'changes'} no game")
    return "; ".join(claims) or "no part has a clear effect"


class Ablate(Study[AblateOptions]):
    model = AblateOptions

    @classmethod
    def opponents(cls, options: AblateOptions) -> list[Any]:
        return options.against or [CHAMPION]

    @cached_property
    def ablation(self) -> Ablation:
        self.needs(1, 1, "careful.playbook --against champion")
        self.needs_a_pool(len(self.against))
        options, (player,) = self.options, self.entrants
        by_line = player.lines and not options.only
        parts = lines_of(player.players[0]) if by_line else parameters_of(player.players[0], options.only, options.step)
        if not parts:
            raise InputError(
                f"{player.name} has no lines, switches or parameters with a range, so it has no parts to try. "
                "Write a playbook, or declare a parameter, as in reach: Annotated[int, Range(0, 12)] = 3."
            )
        return Ablation(self.against_the_pool(options.seed, [player]), parts, options.games)

    @cached_property
    def requests(self) -> list[Request]:
        return self.ablation.requests

    def so_far(self, ledgers: Ledgers) -> None:
        """There is no early result, since changes cannot be compared until all have played the same deals."""

    def result(self, ledgers: Ledgers) -> AblateResult:
        whole, rows = self.ablation.totals(ledgers), self.ablation.worths(ledgers)
        score, are_lines = whole.scores().share(), "steps" not in rows[0]
        data = self.data(games=whole.games, unit=self.options.unit, names=[one.name for one in self.everyone])
        data |= {"score": score, "parts": rows}

        name, pool = label(self.entrants[0].name), joined([label(entrant.name) for entrant in self.against])
        # Of very many parts, the page shows those with the largest effects, still in the player's order.
        largest = sorted(range(len(rows)), key=lambda place: -abs(rows[place]["worth"].mean))[:MOST_SHOWN]
        cells, shown = [_cells(number, row) for number, row in enumerate(rows, 1)], sorted(largest)
        headings = ["part", "worth in pp", "times a game" if are_lines else "pp gained by each step", "advice"]
        frame = frame_of({key: row[key] for key in row if key != "steps"} | {"advice": _advice(row)} for row in rows)
        dots = {
            "names": [f"{cells[place][0]} ({cells[place][-1]})" for place in shown],
            "values": [rows[place]["worth"] for place in shown],
            "signs": [{HELPS: 1, HURTS: -1}.get(verdict_on(rows[place]), 0) for place in shown],
        }
        finding, up_front = _finding(rows), (headings, [cells[place] for place in shown])
        parts: list[Table | Chart | str] = [
            Table("worths", "What each part is worth", frame.iloc[shown], shown=up_front, prose=True),
            Chart(
                "parts",
                f"In {name}, {finding}",
                "dots",
                dots | {"axis": "worth, in percentage points", "style": PP, "even": 0},
            ),
            f"A {'line' if are_lines else 'value'} is worth the score with it less "
            f"the score {'without it' if are_lines else 'after the better step'}, and is dead if no game differed.",
            "Each part is tried with all the others in place, so change one at a time.",
        ]
        if len(rows) > MOST_SHOWN:
            parts.insert(1, Table("parts", "Every part", frame, in_terminal=False, shown=(headings, cells), prose=True))
            parts.append(f"These are the {MOST_SHOWN} largest of {plural(len(rows), 'part')}; see --out or --json.")
        finding = f"{name} scores {span(score, PERCENT)} against {pool} {self.scored}: {finding}."
        best = max(range(len(rows)), key=lambda place: abs(rows[place]["worth"].mean))
        if are_lines:
            margin = whole.margin(over=(self.ablation.totals(ledgers, f"part {best + 1}.1"), "strategy0"))
            finding += but_in_points(f"with line {best + 1} it", rows[best]["worth"], margin)
        size = f"{self.count(whole.games)} for each change, all on the same deals"
        pages = self.page(f"The parts of {name}", finding, size, parts)
        return AblateResult(data, pages, self.headline("score", score, whole.games), frame)

    @property
    def intervals(self) -> str:
        return "The 95% intervals of the parts hold together."
