"""`analyze`: what should I play, and what should I have played?"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.json_data import Json
from durak_sim.common.values import items
from durak_sim.common.wording import joined, label, plural
from durak_sim.game.match import points_after, put_in_match
from durak_sim.game.notation import parse_suit
from durak_sim.game.state import OVER
from durak_sim.judge.decisions import Decision, decisions_in
from durak_sim.judge.judge import is_mistake
from durak_sim.records.frames import Exhibit, asking, frame_of_game
from durak_sim.records.matches import NO_MATCH, round_at, score_in_words, with_unit
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import check, walk
from durak_sim.records.sources import nth_game, which_game
from durak_sim.records.tolerance import as_the_engine_plays_it
from durak_sim.records.typed_position import typed_game
from durak_sim.report.claims import Claim, Finding
from durak_sim.report.page import Chart, Page, Position, Table
from durak_sim.report.suits import with_suit_signs
from durak_sim.report.text import PERCENT, PP, in_pp, interval
from durak_sim.rules import Rules
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of, plain, with_estimates
from durak_sim.studies.analyze.report import AnalyzeResult
from durak_sim.studies.judged import JudgedStudy, check_same_rules
from durak_sim.studies.options import RECORDED, AnalyzeOptions
from durak_sim.studies.study import Study

TYPED = ("hand", "trump", "table", "phase", "attacker", "defender", "counts", "known", "discards", "stock", "bouts")
MOST_MISTAKES = 5


def _ranked(decision: Decision, scores: list[Any]) -> list[Json]:
    rows = sorted(zip(decision.moves, scores, strict=True), key=lambda row: -row[1][0])
    return [{"move": decision.name(move), "score": Estimate(*score)} for move, score in rows]


def _instead(row: Json) -> str:
    return f"{row['played']}, but {row['better']} would have scored {in_pp(row['cost'], 'more')}."


def _asks_a_question(line: str) -> bool:
    """Whether it is the round of a transcript that stops at a decision of its own seat."""
    with suppress(InputError):
        record = parse_record(line)
        if record.viewer is not None:
            end = check(record)
            return end.phase != OVER and end.seat == record.viewer
    return False


class Analyze(JudgedStudy):
    """The study. Its `found` has the keys of the JSON, and for a finished game the `steps` with their moves."""

    model = AnalyzeOptions
    growing = ("samples",)
    untallied = (*Study.untallied, "file", "games_in_file")

    @classmethod
    def prepare(cls, options: AnalyzeOptions, given: Collection[str], folder: Path) -> AnalyzeOptions:
        options = super().prepare(options, given, folder)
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
        place, line, games, last = interruptibly(lambda: nth_game(path, options.game))
        if not recorded and games > 1 and interruptibly(lambda: _asks_a_question(last[1])):
            place, line = last
            options = replace(options, game=games)
        where = f"{options.file}, {place}"
        try:
            record = parse_record(line)
            check_same_rules(record.rules, options, given, folder)
            record.warn_of_slips(where)
            line = interruptibly(lambda: as_the_engine_plays_it(line, where))
            line = with_unit(line, options.unit, options.points, options.round)
            decisions_in(parse_record(line), options.seat, options.step)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        return replace(
            options, line=line, games_in_file=games, file=options.file if folder == Path() else path.as_posix()
        )

    @classmethod
    def rules_from(cls, options: AnalyzeOptions, folder: Path) -> Rules:
        return parse_record(options.line).rules if options.line else super().rules_from(options, folder)

    def check(self) -> None:
        super().check()
        options = self.options
        self.assumptions = list[str]()
        if options.line:
            record = parse_record(options.line)
            self.seat, self.decisions, self.is_whole_game = decisions_in(record, options.seat, options.step)
            return
        position: Json = {name: getattr(options, name) for name in TYPED} | {"counts": items(options.counts) or None}
        game = interruptibly(lambda: typed_game(self.rules, seat=options.seat or 0, notes=self.assumptions, **position))
        if options.unit == "round" and (options.points or options.round):
            raise InputError(NO_MATCH)
        if options.unit == "match" or options.points or options.round:
            points = options.points or (0,) * self.rules.players
            put_in_match(game, self.rules, points, round_at(self.rules, points, options.round))
        self.seat, self.decisions, self.is_whole_game = game.seat, [Decision(self.rules, game)], False

    def refuse_idle_options(self) -> None:
        if self.options.round and not self.rules.rounds:
            raise InputError(
                "--round matters only in a match of a fixed number of rounds. Leave it out, and give --points."
            )

    def play(self, ask: Ask, progress: Progress) -> Json:
        return self.find_mistakes(ask) if self.is_whole_game else self.value_moves(ask)

    def value_moves(self, ask: Ask) -> Json:
        (decision,) = self.decisions
        judge = self.judge(ask)
        ((scores, level),) = judge.values(self.decisions)
        names = [decision.name(decision.moves[place]) for place in level]
        return plain(
            {"exact": bool(judge.solved(decision)), "moves": _ranked(decision, scores), "level_with_best": names}
        )

    def find_mistakes(self, ask: Ask) -> Json:
        judge = self.judge(ask)
        judged = list(zip(self.decisions, judge.costs(self.decisions), strict=True))
        wrong = sorted((pair for pair in judged if is_mistake(pair[1]["cost"])), key=lambda pair: -pair[1]["cost"][0])
        values = judge.values([decision for decision, _ in wrong])
        mistakes = [
            {"step": decision.step, "bout": decision.game.bout + 1, "played": decision.name(decision.moves[0])}
            | {"better": decision.name(decision.moves[cost["better"]]), "cost": Estimate(*cost["cost"])}
            | {"exact": cost["exact"], "moves": _ranked(decision, scores), "position": str(decision)}
            for (decision, cost), (scores, _) in zip(wrong, values, strict=True)
        ]
        steps = {str(decision.step): _ranked(decision, cost["scores"]) for decision, cost in judged}
        return plain({"exact": all(cost["exact"] for _, cost in judged), "mistakes": mistakes, "steps": steps})

    def size(self, samples: int | None = None) -> str:
        return (
            "Solved" if self.found["exact"] else f"{plural(samples or self.options.samples, 'sample')} for each value"
        )

    @cached_property
    def points(self) -> list[int]:
        """The score at which the round began, if it is judged as part of a match."""
        game = next(walk(parse_record(self.options.line)))[0] if self.options.line else self.decisions[0].game
        return points_after(game) if game.in_match else []

    @property
    def matches(self) -> bool:
        return False  # its games are playouts of one round

    @property
    def plays_for_a_match(self) -> bool:
        return bool(self.points)

    @property
    def scored(self) -> str:
        return (
            f"in the match at {score_in_words(self.points, self.rules.teams, self.seat)}"
            if self.points
            else "in this round"
        )

    def note_on_method(self) -> str:
        policy = label(self.entrants[0].name)
        rest = f" Where the match goes on, its chance follows from how {policy}'s rounds end." if self.points else ""
        if self.found["exact"]:
            return f"The round is solved: both hands can be counted, and both players play their best.{rest}"
        return (
            f"An estimate is the score if {policy} plays every hand from there on, "
            f"over all the ways in which the hidden cards could lie.{rest}"
        )

    def position(self, decision: Decision, title: str, text: str) -> Position:
        frame = frame_of_game(decision.game)
        if parse_suit(self.options.trump) is not None:
            frame["trump"] = f"?{frame['trump'][1]}"
        return Position(title, text, frame, 0 if self.options.line else None, decision.step or 1)

    def data(self, **keys: Any) -> dict[str, Any]:
        games = self.options.games_in_file
        unit = {"unit": "match", "points": self.points} if self.points else {"unit": "round"}
        return super().data(**unit, **keys) | ({"game": self.options.game, "games_in_file": games} if games > 1 else {})

    def viewed(
        self, pages: list[Page], moves: Mapping[str, list[Json]], wrong: Collection[str], step: int
    ) -> list[Page]:
        """Adds the game, with the moves of some steps. At the `wrong` ones a mistake was made."""
        scores = {
            at: {"moves": [[row["move"], *row["score"]] for row in rows], "mistake": at in wrong}
            for at, rows in moves.items()
        }
        pages[0].about_cards = True
        if which := which_game(self.options.game, self.options.games_in_file):
            pages[0].setting = f"{which} {pages[0].setting}"
        pages[0].games = [Exhibit("The game", self.options.line, self.seat, step, scores)] if self.options.line else []
        return pages

    def so_far(self, ledgers: Ledgers) -> AnalyzeResult | None:
        """A position has a result from its first samples on."""
        ledger = next((ledger for name, ledger in ledgers.items() if name.endswith("values")), None)
        if self.is_whole_game or not ledger:
            return None
        self.found = self.value_moves(lambda requests: [ledgers[request.label] for request in requests])
        return self.result_for_position(ledger.deals)

    def result(self, ledgers: Ledgers) -> AnalyzeResult:
        return self.result_for_game() if self.is_whole_game else self.result_for_position()

    def result_for_position(self, samples: int | None = None) -> AnalyzeResult:
        (decision,) = self.decisions
        moves = with_estimates(self.found["moves"])
        exact = self.found["exact"]
        best = moves[0]
        names = [row["move"] for row in moves]
        claim = f"For seat {self.seat}, {best['move']} has the highest score {self.scored}"
        exactly = "exactly " if exact and best["score"].low == best["score"].high else ""
        finding = f"{claim}: {exactly}{interval(best['score'], PERCENT)}."
        if level := self.found.get("level_with_best", []):
            score = interval(best["score"], PERCENT)
            claim = f"For seat {self.seat}, it is too close to call between {joined([best['move'], *level])}"
            finding = f"{claim}: the first scores {score} {self.scored}. More --samples may tell them apart."
            if exact:
                claim = f"For seat {self.seat}, {joined([best['move'], *level])} are equally good"
                finding = f"{claim}: each scores {exactly}{score} {self.scored}."
        dots = {
            "names": list(map(with_suit_signs, names)),
            "values": [row["score"] for row in moves],
            "axis": "score",
            "style": PERCENT,
        }
        frame = frame_of(moves)
        played = "" if decision.played is None else f"In the game it chose {decision.name(decision.played)}."
        parts: list[Table | Chart | Position | str] = [
            Table("moves", "Moves, best first", frame, {"score": PERCENT}),
            Chart("moves", with_suit_signs(claim), "dots", dots),
            self.position(decision, asking(decision.game), played),
            *self.assumptions,
            self.note_on_method(),
        ]
        data = self.data(seat=self.seat, exact=exact, moves=moves, level_with_best=level, assumptions=self.assumptions)
        claims = [Claim(best["move"], other) for other in names[1:] if other not in level]
        page = self.page("What to play", Finding(finding, claims), self.size(samples), parts)
        step = decision.step or 1
        return AnalyzeResult(data, self.viewed(page, {str(step): moves}, (), step), None, exact, frame, None)

    def result_for_game(self) -> AnalyzeResult:
        found = with_estimates(self.found["mistakes"])
        exact = self.found["exact"]
        columns = ["step", "bout", "played", "better", "cost", "cost_low", "cost_high", "exact"]
        frame = frame_of(found).reindex(columns=columns)
        worst = found[:MOST_MISTAKES]
        finding = f"No move of seat {self.seat} was clearly worse than another {self.scored}."
        if worst:
            costliest = f"The costliest mistake of seat {self.seat} {self.scored} was at step {worst[0]['step']}."
            finding = f"{costliest} It chose {_instead(worst[0])}"
        names = [f"Step {row['step']}: {row['played']} instead of {row['better']}" for row in worst]
        dots: Json = {"names": list(map(with_suit_signs, names)), "values": [row["cost"] for row in worst]}
        dots |= {"axis": "cost, in percentage points", "style": PP, "even": 0}
        cells = [[name, interval(row["cost"], PP)] for name, row in zip(names, worst, strict=True)]
        choices = plural(len(self.decisions), "choice")
        shown = (["mistake", "cost"], cells)
        title = f"Seat {self.seat} made {plural(len(found), 'clear mistake')} in {choices}"
        parts: list[Table | Chart | Position | str] = [
            Table("mistakes", "The costliest mistakes, in pp", frame.head(MOST_MISTAKES), shown=shown),
            *([Chart("mistakes", title, "dots", dots)] if worst else []),
            f"{len(found)} of {choices} had a clearly better move; --step N scores all of its moves.",
            self.note_on_method(),
        ]
        at_step = {decision.step: decision for decision in self.decisions}
        for place, row in enumerate(found):
            heading = f"Step {row['step']}, in bout {row['bout']}"
            position = self.position(at_step[row["step"]], heading, f"It chose {_instead(row)}")
            position.in_terminal = place < MOST_MISTAKES
            position.worse = row["played"]
            position.better = row["better"]
            parts.append(position)
        data = self.data(seat=self.seat, exact=exact, decisions=len(self.decisions), mistakes=found)
        page = self.page(f"The mistakes of seat {self.seat}", finding, self.size(), parts)
        wrong = {str(row["step"]): row["moves"] for row in found}
        moves = with_estimates(self.found.get("steps", {})) | wrong
        return AnalyzeResult(
            data, self.viewed(page, moves, wrong, worst[0]["step"] if worst else 1), None, exact, None, frame
        )

    def arguments(self) -> list[str]:
        is_first_of_several = self.options.games_in_file > 1 and self.options.game == 1
        return [*super().arguments(), *(["--game", "1"] if is_first_of_several else [])]

    @property
    def game_files(self) -> list[str]:
        return [self.options.file] if self.options.file else []
