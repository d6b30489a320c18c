"""`ablate`: what each line, switch or parameter of a player is worth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.values import typed
from durak_sim.common.wording import clipped, joined, label, plural
from durak_sim.players.entrant import Entrant
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, in_pp, interval, span
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats.frames import frame_of
from durak_sim.studies.ablate.parts import BASE, Ablation, base_of, lines_of, parameters_of
from durak_sim.studies.options import CHAMPION, AblateOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

MOST_SHOWN = 30
HELPS = "helps"
HURTS = "hurts"
UNCLEAR = "unclear"
DEAD = "dead"
ON_LINES_ALONE = (
    "Alone is what a line gains over the base as the only line. If it helps alone but not here, "
    "another line may be doing its job. If it helps here but not alone, it may only undo another's harm."
)
Row = dict[str, Any]


@dataclass(repr=False, eq=False)
class AblateResult(Result):
    """The result of `ablate`. `parts` has a row for each line, switch or number, in the player's order."""

    parts: pd.DataFrame


def verdict_on(row: Row) -> str:
    return DEAD if row["dead"] else HELPS if row["worth"].low > 0 else HURTS if row["worth"].high < 0 else UNCLEAR


def _advice_on_a_line(row: Row) -> str:
    """A line is to be kept only if it also gains by itself. Otherwise it may just undo the harm of another."""
    verdict = verdict_on(row)
    alone = row.get("alone")
    if alone and (verdict == HELPS) != (alone.low > 0):
        by_itself = "helps" if alone.low > 0 else "hurts" if alone.high < 0 else "no clear gain"
        return f"{verdict} here, {by_itself} alone"
    return {HELPS: "keep", HURTS: "drop", UNCLEAR: "no clear effect", DEAD: "dead"}[verdict]


def _advice(row: Row) -> str:
    if "steps" not in row:
        return _advice_on_a_line(row)
    better = typed(min(row["steps"], key=lambda step: step["worth"].mean)["value"])
    return {HELPS: "keep", HURTS: f"try {better}", UNCLEAR: "no step is clearly better", DEAD: "dead"}[verdict_on(row)]


def _short_name(number: int, row: Row) -> str:
    return f"{row['name']}={typed(row['value'])}" if "steps" in row else f"line {number}"


def _cells(number: int, row: Row) -> list[str]:
    if "steps" in row:
        steps = [f"{typed(step['value'])}: {interval(step['worth'].scaled(-1), PP)}" for step in row["steps"]]
        return [clipped(_short_name(number, row)), interval(row["worth"], PP), "; ".join(steps), _advice(row)]
    gains = [interval(row[key], PP) for key in ("worth", "alone") if key in row]
    return [f"{number}. {row['sentence']}", *gains, f"{row['per_game']:.3f}", _advice(row)]


def _headings(row: Row) -> list[str]:
    if "steps" in row:
        return ["part", "worth in pp", "pp gained by each step", "advice"]
    return ["part", "worth in pp", *(["alone in pp"] if "alone" in row else []), "times a game", "advice"]


class Ablate(Study[AblateOptions]):
    model = AblateOptions
    method = 2  # the first played neither a playbook's base nor its lines alone

    @classmethod
    def opponents(cls, options: AblateOptions) -> list[Any]:
        return options.against or [CHAMPION]

    @cached_property
    def ablation(self) -> Ablation:
        self.needs(1, 1, "careful.playbook --against champion")
        self.needs_a_pool(len(self.against))
        options = self.options
        (player,) = self.entrants
        by_line = bool(player.lines) and not options.only
        parts = lines_of(player.players[0]) if by_line else parameters_of(player.players[0], options.only, options.step)
        if not parts:
            raise InputError(
                f"{player.name} has no lines, switches or parameters with a range, so it has no parts to try. "
                "Write a playbook, or declare a parameter, as in reach: Annotated[int, Range(0, 12)] = 3."
            )
        job = self.against_the_pool(options.seed, [player])
        return Ablation(job, parts, options.games, alone=by_line and self.method > 1)

    def refuse_idle_options(self) -> None:
        has_steps = any(type(part.value) in (int, float) for part in self.ablation.parts)
        if self.options.step != AblateOptions.step and not has_steps:
            raise InputError("--step moves numbers, and these parts are lines or switches. Leave it out.")

    @cached_property
    def requests(self) -> list[Request]:
        return self.ablation.requests

    def so_far(self, ledgers: Ledgers) -> None:
        """There is no early result, since changes cannot be compared until all have played the same deals."""

    def better_than(self, other: Entrant) -> Claim:
        """The claim that the player does better than `other` would in its place."""
        side = self.entrants[0]
        return Claim(side.name, side.led_by(other).name, against=self.pool_names)

    def claims_on(self, place: int, row: Row) -> list[Claim]:
        changed = self.ablation.parts[place].changed.values()
        worths = [step["worth"] for step in row["steps"]] if "steps" in row else [row["worth"]]
        tried = zip(changed, worths, strict=True)
        return [claim for other, worth in tried for claim in self.better_than(other).as_shown_by(worth)]

    def on_parts(self, rows: list[Row], whole_gains: bool) -> Finding:
        """Clauses on the parts that stand out. No line is praised in a playbook that gains nothing."""
        names = [_short_name(number, row) for number, row in enumerate(rows, 1)]
        order = sorted(range(len(rows)), key=lambda place: -rows[place]["worth"].mean)
        helping = [place for place in order if verdict_on(rows[place]) == HELPS]
        hurting = [place for place in order if verdict_on(rows[place]) == HURTS]
        clauses = []
        claims = []
        if helping and whole_gains:
            best = helping[0]
            others = [row["worth"] for place, row in enumerate(rows) if place != best]
            is_clear = others and all(worth.high < rows[best]["worth"].low for worth in others)
            clauses.append(f"{names[best]} is worth {'the most, ' if is_clear else ''}{in_pp(rows[best]['worth'])}")
            claims += self.claims_on(best, rows[best])
        if hurting:
            worst = hurting[-1]
            clauses.append(f"{names[worst]} costs {in_pp(rows[worst]['worth'].scaled(-1))}")
            claims += self.claims_on(worst, rows[worst])
        if dead := [name for name, row in zip(names, rows, strict=True) if row["dead"]]:
            some = joined(dead) if len(dead) <= 3 else f"{len(dead):,} of its {len(rows):,} parts"
            clauses.append(f"{some} {'change' if dead[1:] else 'changes'} no game")
        if not clauses:
            clauses.append("no part has a clear effect" if whole_gains else "no line clearly does harm")
        return Finding("; ".join(clauses), claims)

    def on_the_base(self, data: Json) -> Finding:
        side = self.entrants[0]
        gain = data["gain"]
        base = base_of(side.players[0])
        start = f"Without any line, {label(side.led_by(base).name)} scores {span(data['start'], PERCENT)}"
        if gain.low > 0:
            text = f"{start}, so the playbook gains {in_pp(gain)}."
        elif gain.high < 0:
            text = f"{start}, so the playbook gains nothing: it loses {in_pp(gain.scaled(-1))}."
        else:
            text = f"{start}, so the playbook gains nothing that these games can show."
        return Finding(text, self.better_than(base).as_shown_by(gain))

    def on_points(self, rows: list[Row], ledgers: Ledgers) -> Finding:
        """A sentence on the line with the largest effect, if its penalty points tell otherwise than its score."""
        place = max(range(len(rows)), key=lambda place: abs(rows[place]["worth"].mean))
        without = self.ablation.totals(ledgers, f"part {place + 1}.1")
        margin = self.ablation.totals(ledgers).margin(over=(without, "strategy0"))
        claim = self.better_than(self.ablation.parts[place].changed[None])
        return but_in_points(f"with line {place + 1} it", claim, rows[place]["worth"], margin)

    def finding(self, data: Json, on_parts: Finding) -> Finding:
        name = label(self.entrants[0].name)
        pool = joined(list(map(label, self.pool_names)))
        score = f"{name} scores {span(data['score'], PERCENT)} against {pool} {self.scored}"
        if "start" not in data:
            return Finding(f"{score}: {on_parts.text}.", on_parts.claims)
        on_lines = Finding(f"Beside the other lines, {on_parts.text}.", on_parts.claims)
        return Finding(f"{score}.").followed_by(self.on_the_base(data), *([on_lines] if data["parts"][1:] else []))

    def notes(self, row: Row) -> list[str]:
        if "steps" in row:
            worth = "A value is worth the score with it less the score after the better step"
        else:
            worth = "A line is worth the score with it less the score without it"
        return [
            f"{worth}, and is dead if no game differed.",
            "Each worth is measured with all the other parts in place, so change one at a time.",
            ON_LINES_ALONE if "alone" in row else "",
            self.note_on_seats(),
        ]

    def result(self, ledgers: Ledgers) -> AblateResult:
        whole = self.ablation.totals(ledgers)
        rows = self.ablation.worths(ledgers)
        data = self.data(games=whole.games, unit=self.options.unit, names=[one.name for one in self.everyone])
        data["score"] = whole.scores().share()
        if self.ablation.has_base:
            base = self.ablation.totals(ledgers, BASE)
            data |= {"start": base.scores().share(), "gain": whole.above(base)}
        data["parts"] = rows

        # Of very many parts, the page shows those with the largest effects, still in the player's order.
        largest = sorted(range(len(rows)), key=lambda place: -abs(rows[place]["worth"].mean))[:MOST_SHOWN]
        cells = [_cells(number, row) for number, row in enumerate(rows, 1)]
        shown = sorted(largest)
        frame = frame_of({key: row[key] for key in row if key != "steps"} | {"advice": _advice(row)} for row in rows)
        dots = {
            "names": [f"{cells[place][0]} ({cells[place][-1]})" for place in shown],
            "values": [rows[place]["worth"] for place in shown],
            "signs": [{HELPS: 1, HURTS: -1}.get(verdict_on(rows[place]), 0) for place in shown],
            "axis": "worth, in percentage points",
            "style": PP,
            "even": 0,
        }
        name = label(self.entrants[0].name)
        headings = _headings(rows[0])
        on_parts = self.on_parts(rows, whole_gains="gain" not in data or data["gain"].low > 0)
        up_front = headings, [cells[place] for place in shown]
        parts: list[Table | Chart | str] = [
            Table("worths", "What each part is worth", frame.iloc[shown], shown=up_front, prose=True),
            Chart("parts", f"In {name}, {on_parts.text}", "dots", dots, claims=on_parts.claims),
            *self.notes(rows[0]),
        ]
        if len(rows) > MOST_SHOWN:
            parts.insert(1, Table("parts", "Every part", frame, in_terminal=False, shown=(headings, cells), prose=True))
            parts.append(f"These are the {MOST_SHOWN} largest of {plural(len(rows), 'part')}; see --out or --json.")
        finding = self.finding(data, on_parts)
        if "steps" not in rows[0]:
            finding = finding.followed_by(self.on_points(rows, ledgers))
        size = f"{self.count(whole.games)} for each change, all on the same deals"
        pages = self.page(f"The parts of {name}", finding, size, parts)
        return AblateResult(data, pages, self.headline("score", data["score"], whole.games), frame)

    @property
    def intervals(self) -> str:
        return "The 95% intervals in a column hold together."
