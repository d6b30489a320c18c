"""`analyze`: what should I play, and what should I have played?"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import BeforeValidator, Field

from durak_sim.errors import InputError
from durak_sim.plugins.typed_view import typed_game
from durak_sim.records import nth_game, parse_record
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, POINTS, interval, label, plural
from durak_sim.rules import MAX_PLAYERS, Rules
from durak_sim.runner.jobs import Playouts
from durak_sim.runner.ledger import Books
from durak_sim.runner.threads import interruptibly
from durak_sim.stats.estimates import Estimate, estimate
from durak_sim.stats.frames import frame_of
from durak_sim.stats.totals import Totals
from durak_sim.studies.decisions import Decision, decisions_in
from durak_sim.studies.result import Result
from durak_sim.studies.study import Assignments, Options, Request, Study
from durak_sim.values import MAX_COUNT, Count, between, items, keyed

TYPED = ("hand", "trump", "table", "phase", "attacker", "defender", "counts", "known", "discards", "stock")
MOST_MISTAKES = 5

Seat = Annotated[int, between(0, MAX_PLAYERS - 1)]
Text = Annotated[
    str, BeforeValidator(lambda given: " ".join(map(str, given)) if isinstance(given, list | tuple) else str(given))
]


class AnalyzeOptions(Options):
    file: Annotated[str, BeforeValidator(str)] = ""
    game: Count = 1
    step: Annotated[int, between(1, MAX_COUNT)] | None = None
    seat: Seat | None = None
    samples: Count = 20_000
    hand: Text = ""
    trump: Text = ""
    table: Text = ""
    phase: str | None = None
    attacker: Seat | None = None
    defender: Seat | None = None
    counts: Text = ""
    known: Assignments = {}  # noqa: RUF012
    discards: Text = ""
    stock: Annotated[int, between(0, 52)] | None = None
    line: str = Field("", description="the game as it was read from `file`")


@dataclass(repr=False, eq=False)
class AnalyzeResult(Result):
    """`moves` is for one decision, best first; `mistakes` is for a finished game. The other is None."""

    exact: bool
    moves: pd.DataFrame | None
    mistakes: pd.DataFrame | None


class Analyze(Study[AnalyzeOptions]):
    kind, model = "analyze", AnalyzeOptions
    growing = ("samples",)

    @classmethod
    def plan(cls, given: Mapping[str, Any], folder: Path = Path()) -> Self:
        options = keyed(given)
        return super().plan({"strategies": options.pop("policy", "champion")} | options, folder)

    @classmethod
    def prepare(cls, options: AnalyzeOptions, folder: Path) -> AnalyzeOptions:
        typed = [name for name in TYPED if name in options.model_fields_set]
        if not options.file:
            if not (options.hand and options.trump):
                raise InputError('analyze needs a record, or a position such as --hand "6S 9H QD" --trump 7H.')
            return options
        if typed:
            raise InputError(f"analyze takes a record or a typed position, not both. Leave out --{typed[0]}.")
        number, line = nth_game(folder / os.path.expanduser(options.file), options.game)
        try:
            decisions_in(parse_record(line), options.seat, options.step)
        except InputError as error:
            raise InputError(f"{options.file}, line {number}: {error}") from None
        return options.model_copy(update={"line": line})

    @classmethod
    def rules_from(cls, options: AnalyzeOptions, folder: Path) -> Rules:
        return parse_record(options.line).rules if options.line else super().rules_from(options, folder)

    def check(self) -> None:
        self.needs(1, 1, "games.jsonl --policy champion")
        own = self.options
        if own.line:
            self.seat, self.decisions, self.review = decisions_in(parse_record(own.line), own.seat, own.step)
            return
        position: dict[str, Any] = {name: getattr(own, name) for name in TYPED} | {"counts": items(own.counts) or None}
        game = interruptibly(lambda: typed_game(self.rules, seat=own.seat or 0, **position))
        self.seat, self.decisions, self.review = game.seat, [Decision(game)], False

    def request(self, decision: Decision) -> Request:
        own, seats = self.options, (0,) * self.rules.players
        job = Playouts(
            self.rules, own.seed, (*self.entrants,), (seats,), position=decision.game.words, moves=decision.moves
        )
        return Request(f"step {decision.step or 1}", job, own.samples)

    @cached_property
    def requests(self) -> list[Request]:
        return [self.request(decision) for decision in self.decisions if decision.exact is None]

    def values(self, decision: Decision, books: Books) -> tuple[list[Estimate], list[Estimate], bool]:
        """Each move's score, its gain over the first move, and whether they are exact."""
        name, job, _ = self.request(decision)
        if name not in books and (exact := decision.exact):
            return [estimate(*[own] * 3) for own in exact], [estimate(*[own - exact[0]] * 3) for own in exact], True
        totals, moves = Totals(job, books[name].blocks), [f"move{index}" for index in range(len(decision.moves))]
        gains = (totals.difference(f"{move}.score", "move0.score", f"{move}.cross", job.score_unit) for move in moves)
        # The best of the other moves is picked by these same samples, so their intervals must all hold at once.
        alpha = 0.05 / max(len(moves) - 1, 1)
        scores = [totals.moments(f"{move}.score", job.score_unit).share() for move in moves]
        return scores, [gain.share(alpha).scaled(2, -1) for gain in gains], False

    def ranked(self, decision: Decision, scores: list[Estimate]) -> list[dict[str, Any]]:
        rows = sorted(zip(decision.moves, scores, strict=True), key=lambda row: -row[1].mean)
        return [{"move": decision.name(move), "score": score} for move, score in rows]

    def method(self, exact: bool) -> str:
        if exact:
            return "The values are exact: both hands can be counted, and both players play their best."
        return (
            f"An estimate is the score if {label(self.entrants[0].name)} plays every hand from there on, "
            "over all the ways in which the hidden cards could lie."
        )

    def result(self, books: Books) -> AnalyzeResult:
        if self.review:
            return self.mistakes(books)
        (decision,) = self.decisions
        scores, _, exact = self.values(decision, books)
        moves = self.ranked(decision, scores)
        best, names = moves[0], [row["move"] for row in moves]
        claim = f"For seat {self.seat}, {best['move']} has the highest score"
        finding = f"{claim}: {'exactly ' * exact}{interval(best['score'], PERCENT)}."
        dots = {"names": names, "values": [row["score"] for row in moves], "axis": "score", "style": PERCENT}
        frame = frame_of(moves)
        parts: list[Table | Chart | str] = [
            Table("moves", "Moves, best first", frame, {"score": PERCENT}),
            Chart("moves", claim, "dots", dots),
            str(decision),
            "" if decision.played is None else f"In the game it was: {decision.name(decision.played)}.",
            self.method(exact),
        ]
        size = "Solved" if exact else f"{plural(self.options.samples, 'sample')} for each move"
        data = self.data(seat=self.seat, exact=exact, moves=moves)
        return AnalyzeResult(data, self.page("What to play", finding, size, parts), None, exact, frame, None)

    def mistakes(self, books: Books) -> AnalyzeResult:
        found: list[dict[str, Any]] = []
        all_exact = True
        for decision in self.decisions:
            scores, gains, exact = self.values(decision, books)
            all_exact &= exact
            best = max(range(len(gains)), key=lambda index: gains[index].mean)
            if gains[best].low > 0:
                choice = {"played": decision.name(decision.moves[0]), "better": decision.name(decision.moves[best])}
                where = {"step": decision.step, "bout": decision.game.bout + 1}
                found.append(
                    where | choice | {"cost": gains[best], "exact": exact, "moves": self.ranked(decision, scores)}
                )
        found.sort(key=lambda row: -row["cost"].mean)
        rows = [{key: value for key, value in row.items() if key != "moves"} for row in found]
        columns = ["step", "bout", "played", "better", "cost", "cost_low", "cost_high", "exact"]
        frame, worst = frame_of(rows).reindex(columns=columns), rows[:MOST_MISTAKES]
        finding = f"No move of seat {self.seat} was clearly worse than another."
        if worst:
            step, _, played, better, cost, _ = worst[0].values()
            gain = interval(cost, POINTS).lstrip("+")
            finding = f"Seat {self.seat} lost most at step {step}: {better} was {gain} points better than {played}."
        names = [f"step {row['step']}: {row['played']}, not {row['better']}" for row in worst] or ["none"]
        costs = [row["cost"] for row in worst] or [Estimate(0, 0, 0)]
        parts: list[Table | Chart | str] = [
            Table(
                "mistakes", "The costliest mistakes, in points of score", frame.head(MOST_MISTAKES), {"cost": POINTS}
            ),
            Chart(
                "mistakes", finding, "dots", {"names": names, "values": costs, "axis": "cost, points", "style": POINTS}
            ),
            f"{len(found)} of {plural(len(self.decisions), 'choice')} had a clearly better move; --step N shows one.",
            self.method(all_exact),
        ]
        data = self.data(seat=self.seat, exact=all_exact, decisions=len(self.decisions), mistakes=found)
        size = f"{plural(self.options.samples, 'sample')} for each move"
        page = self.page(f"The mistakes of seat {self.seat}", finding, size, parts)
        return AnalyzeResult(data, page, None, all_exact, None, frame)

    def arguments(self) -> list[str]:
        return [*([self.options.file] if self.options.file else self.rules.flags()), "--policy", self.entrants[0].name]
