"""`analyze`: what should I play, and what should I have played?"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from durak_sim.background import interruptibly
from durak_sim.errors import InputError
from durak_sim.files import user_path
from durak_sim.jobs.job import Playouts
from durak_sim.jobs.ledger import Books
from durak_sim.notation import parse_suit
from durak_sim.records.frames import Exhibit, asking, frame_of_game
from durak_sim.records.reading import parse_record
from durak_sim.records.sources import nth_game, which_game
from durak_sim.records.tolerance import as_the_engine_plays_it
from durak_sim.records.typed_position import typed_game
from durak_sim.report.page import Chart, Page, Position, Table
from durak_sim.report.suits import dressed
from durak_sim.report.text import PERCENT, POINTS, interval, span
from durak_sim.rules import Rules
from durak_sim.stats.estimates import Estimate, estimate
from durak_sim.stats.frames import frame_of
from durak_sim.stats.totals import Totals
from durak_sim.studies.decisions import Decision, check_same_rules, decisions_in
from durak_sim.studies.options import RECORDED, AnalyzeOptions, read_specs
from durak_sim.studies.result import Result
from durak_sim.studies.study import Request, Study
from durak_sim.values import items
from durak_sim.wording import joined, label, plural

TYPED = ("hand", "trump", "table", "phase", "attacker", "defender", "counts", "known", "discards", "stock", "bouts")
MOST_MISTAKES = 5


@dataclass(repr=False, eq=False)
class AnalyzeResult(Result):
    """The result of `analyze`: `moves` for one decision, best first, or `mistakes` for a finished game."""

    exact: bool
    moves: pd.DataFrame | None
    mistakes: pd.DataFrame | None


class Analyze(Study[AnalyzeOptions]):
    model, driver = AnalyzeOptions, ""
    growing = ("samples",)
    untallied = (*Study.untallied, "file", "games_in_file")

    @classmethod
    def prepare(cls, options: AnalyzeOptions, given: Collection[str], folder: Path) -> AnalyzeOptions:
        if "policy" in given and "strategies" in given:
            raise InputError("policy and strategies both say who plays the games out. Keep one of them.")
        if "strategies" not in given:
            options = replace(options, strategies=read_specs(options.policy))
        typed, recorded = ([name for name in names if name in given] for names in (TYPED, RECORDED))
        if not options.file:
            if not (options.hand and options.trump):
                raise InputError('analyze needs a record, or a position such as --hand "6S 9H QD" --trump 7H.')
            if recorded:
                raise InputError(f"--{recorded[0]} picks from a record, and a typed position has none. Leave it out.")
            return options
        if typed:
            raise InputError(f"analyze takes a record or a typed position, not both. Leave out --{typed[0]}.")
        path = user_path(options.file, folder)
        number, line, games = interruptibly(lambda: nth_game(path, options.game))
        try:
            record = parse_record(line)
            check_same_rules(record.rules, options, given, folder)
            record.warn_of_slips(f"{options.file}, line {number}")
            line = interruptibly(lambda: as_the_engine_plays_it(line, f"{options.file}, line {number}"))
            decisions_in(parse_record(line), options.seat, options.step)
        except InputError as error:
            raise InputError(f"{options.file}, line {number}: {error}") from None
        return replace(
            options, line=line, games_in_file=games, file=options.file if folder == Path() else path.as_posix()
        )

    @classmethod
    def rules_from(cls, options: AnalyzeOptions, folder: Path) -> Rules:
        return parse_record(options.line).rules if options.line else super().rules_from(options, folder)

    def check(self) -> None:
        self.needs(1, 1, "games.jsonl --policy champion")
        self.entrants[0].must_compile("play games out as --policy")
        options, self.assumptions = self.options, list[str]()
        if options.on_fault != "stop":
            raise InputError("analyze would value moves by random play where its policy fails. Leave out --on-fault.")
        if options.line:
            self.seat, self.decisions, self.review = decisions_in(
                parse_record(options.line), options.seat, options.step
            )
            return
        position: dict[str, Any] = {name: getattr(options, name) for name in TYPED} | {
            "counts": items(options.counts) or None
        }
        game = interruptibly(lambda: typed_game(self.rules, seat=options.seat or 0, notes=self.assumptions, **position))
        self.seat, self.decisions, self.review = game.seat, [Decision(game)], False

    def request(self, decision: Decision) -> Request:
        options, seats = self.options, (0,) * self.rules.players
        position: dict[str, Any] = {"position": decision.game.words, "moves": decision.moves}
        job = Playouts(
            self.rules, options.seed, (*self.entrants,), (seats,), move_seconds=options.move_seconds, **position
        )
        return Request(f"step {decision.step or 1}", job, options.samples)

    @cached_property
    def requests(self) -> list[Request]:
        return [self.request(decision) for decision in self.decisions if decision.exact is None]

    def values(self, decision: Decision, books: Books) -> tuple[list[Estimate], list[Estimate], bool]:
        """Each move's score, its gain over the first move, and whether they are exact."""
        name, job, _ = self.request(decision)
        if name not in books and (exact := decision.exact):
            return (
                [estimate(*[score] * 3) for score in exact],
                [estimate(*[score - exact[0]] * 3) for score in exact],
                True,
            )
        totals, moves = Totals(job, books[name].blocks), [f"move{index}" for index in range(len(decision.moves))]
        gains = (totals.difference(f"{move}.score", "move0.score", f"{move}.cross", job.score_unit) for move in moves)
        # The best of the other moves is picked by these same samples, so their intervals must all hold at once.
        alpha = 0.05 / max(len(moves) - 1, 1)
        scores = [totals.moments(f"{move}.score", job.score_unit).share() for move in moves]
        return scores, [gain.share(alpha).scaled(2, -1) for gain in gains], False

    def ranked(self, decision: Decision, scores: list[Estimate]) -> list[dict[str, Any]]:
        rows = sorted(zip(decision.moves, scores, strict=True), key=lambda row: -row[1].mean)
        return [{"move": decision.name(move), "score": score} for move, score in rows]

    def size(self, books: Books) -> str:
        samples = min((ledger.deals for ledger in books.values()), default=self.options.samples)
        return f"{plural(samples, 'sample')} for each move"

    def method(self, exact: bool) -> str:
        if exact:
            return "The values are exact: both hands can be counted, and both players play their best."
        return (
            f"An estimate is the score if {label(self.entrants[0].name)} plays every hand from there on, "
            "over all the ways in which the hidden cards could lie."
        ) + (" --policy master is slower, but plays much better." if self.entrants[0].spec == "champion" else "")

    def level_with_best(self, decision: Decision, books: Books, scores: list[Estimate], exact: bool) -> list[str]:
        """The moves that the best one is not shown to beat, by their differences on the same samples."""
        order = sorted(range(len(scores)), key=lambda index: -scores[index].mean)
        best, *others = order
        if exact:
            level = [index for index in others if scores[index].mean == scores[best].mean]
        else:
            name, job, _ = self.request(decision)
            totals = Totals(job, books[name].blocks)
            # The best is picked by these same samples, so every pair of moves shares the 5%.
            alpha = 0.05 / max(math.comb(len(scores), 2), 1)
            leads = {index: totals.paired(f"move{best}.score", f"move{index}.score", alpha) for index in others}
            level = [index for index, lead in leads.items() if lead.low <= 0]
        return [decision.name(decision.moves[index]) for index in level]

    def position(self, decision: Decision, title: str, text: str) -> Position:
        frame = frame_of_game(decision.game)
        if parse_suit(self.options.trump) is not None:
            frame["trump"] = f"?{frame['trump'][1]}"
        return Position(title, text, frame, 0 if self.options.line else None, decision.step or 1)

    def data(self, **keys: Any) -> dict[str, Any]:
        games = self.options.games_in_file
        return super().data(**keys) | ({"game": self.options.game, "games_in_file": games} if games > 1 else {})

    def viewed(
        self, pages: list[Page], scored: Mapping[Any, tuple[list[dict[str, Any]], bool]], step: int | None
    ) -> list[Page]:
        """Adds the game, with each scored step's moves and whether the one played was a mistake."""
        scores = {
            str(at): {
                "moves": [[row["move"], *row["score"]] for row in moves],
                "mistake": wrong,
            }
            for at, (moves, wrong) in scored.items()
        }
        pages[0].about_cards = True
        if which := which_game(self.options.game, self.options.games_in_file):
            pages[0].setting = f"{which} {pages[0].setting}"
        pages[0].games = (
            [Exhibit("The game", self.options.line, self.seat, step or 1, scores)] if self.options.line else []
        )
        return pages

    def so_far(self, books: Books) -> AnalyzeResult:
        lacking = {request.label for request in self.requests} - books.keys()
        self.decisions = [decision for decision in self.decisions if self.request(decision).label not in lacking]
        return self.result(books)

    def result(self, books: Books) -> AnalyzeResult:
        if self.review:
            return self.mistakes(books)
        (decision,) = self.decisions
        scores, _, exact = self.values(decision, books)
        moves = self.ranked(decision, scores)
        best, names = moves[0], [row["move"] for row in moves]
        claim = f"For seat {self.seat}, {best['move']} has the highest score"
        finding = f"{claim}: {'exactly ' if exact else ''}{interval(best['score'], PERCENT)}."
        if level := self.level_with_best(decision, books, scores, exact):
            score = interval(best["score"], PERCENT)
            claim = f"For seat {self.seat}, it is too close to call between {joined([best['move'], *level])}"
            finding = f"{claim}: the first scores {score}. More --samples may tell them apart."
            if exact:
                claim = f"For seat {self.seat}, {joined([best['move'], *level])} are equally good"
                finding = f"{claim}: each scores exactly {score}."
        dots = {
            "names": list(map(dressed, names)),
            "values": [row["score"] for row in moves],
            "axis": "score",
            "style": PERCENT,
        }
        frame = frame_of(moves)
        played = "" if decision.played is None else f"In the game it chose {decision.name(decision.played)}."
        parts: list[Table | Chart | Position | str] = [
            Table("moves", "Moves, best first", frame, {"score": PERCENT}),
            Chart("moves", dressed(claim), "dots", dots),
            self.position(decision, asking(decision.game), played),
            *self.assumptions,
            self.method(exact),
        ]
        size = "Solved" if exact else self.size(books)
        data = self.data(seat=self.seat, exact=exact, moves=moves, level_with_best=level, assumptions=self.assumptions)
        pages = self.viewed(
            self.page("What to play", finding, size, parts), {decision.step: (moves, False)}, decision.step
        )
        return AnalyzeResult(data, pages, None, exact, frame, None)

    def mistakes(self, books: Books) -> AnalyzeResult:
        found: list[dict[str, Any]] = []
        all_exact, scored = True, {}
        for decision in self.decisions:
            scores, gains, exact = self.values(decision, books)
            all_exact &= exact
            best = max(range(len(gains)), key=lambda index: gains[index].mean)
            scored[decision.step] = self.ranked(decision, scores), gains[best].low > 0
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
        at_step = {decision.step: decision for decision in self.decisions}

        def instead(row: Mapping[str, Any]) -> str:
            return (
                f"{row['played']}, but {row['better']} would have scored {span(row['cost'], POINTS, ' points more')}."
            )

        if worst:
            costliest = f"The costliest mistake of seat {self.seat} was at step {worst[0]['step']}."
            finding = f"{costliest} It chose {instead(worst[0])}"
        names = [f"Step {row['step']}: {row['played']} instead of {row['better']}" for row in worst]
        dots: dict[str, Any] = {"names": list(map(dressed, names)), "values": [row["cost"] for row in worst]}
        dots |= {"axis": "cost, in points", "style": POINTS, "even": 0}
        shown = (
            ["mistake", "cost"],
            [[name, interval(row["cost"], POINTS)] for name, row in zip(names, worst, strict=True)],
        )
        title = (
            f"Seat {self.seat} made {plural(len(found), 'clear mistake')} in {plural(len(self.decisions), 'choice')}"
        )
        parts: list[Table | Chart | Position | str] = [
            Table("mistakes", "The costliest mistakes, in points of score", frame.head(MOST_MISTAKES), shown=shown),
            *([Chart("mistakes", title, "dots", dots)] if worst else []),
            f"{len(found)} of {plural(len(self.decisions), 'choice')} had a clearly better move; "
            "--step N scores all of its moves.",
            self.method(all_exact),
        ]
        for place, row in enumerate(found):
            position = self.position(
                at_step[row["step"]], f"Step {row['step']}, in bout {row['bout']}", f"It chose {instead(row)}"
            )
            position.in_terminal, position.worse, position.better = place < MOST_MISTAKES, row["played"], row["better"]
            row["position"] = str(at_step[row["step"]])
            parts.append(position)
        data = self.data(seat=self.seat, exact=all_exact, decisions=len(self.decisions), mistakes=found)
        page = self.page(f"The mistakes of seat {self.seat}", finding, self.size(books), parts)
        return AnalyzeResult(
            data, self.viewed(page, scored, worst[0]["step"] if worst else 1), None, all_exact, None, frame
        )

    @property
    def game_files(self) -> list[str]:
        return [self.options.file] if self.options.file else []

    def arguments(self) -> list[str]:
        return [
            *([self.copies.get(file, file) for file in self.game_files] or self.rules.flags()),
            "--policy",
            str(self.entrants[0].argument),
        ]
