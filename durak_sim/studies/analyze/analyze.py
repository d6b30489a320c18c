"""`analyze`: what should I play, and what should I have played?"""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.game.match import points_after
from durak_sim.guesses.telling import holders_of, what_the_play_shows
from durak_sim.judge.decisions import Decision, Selection, select_decisions
from durak_sim.judge.verdicts import Verdict, is_mistake
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import walk
from durak_sim.records.scoreboard import score_in_words
from durak_sim.rules import Rules
from durak_sim.scheduler.ledger import Ledger, Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import plain
from durak_sim.studies.analyze.reading import check_one_source, typed_position, with_its_game
from durak_sim.studies.analyze.report import AnalyzeResult, result_for_game, result_for_position
from durak_sim.studies.judged import JudgedStudy
from durak_sim.studies.options import AnalyzeOptions
from durak_sim.studies.study import Study


def _ranked_moves(decision: Decision, scores: Sequence[Estimate | None]) -> list[Json]:
    """A row for each move that has a score, best first."""
    rows: list[Json] = []
    for move, score in zip(decision.moves, scores, strict=True):
        if score:
            rows.append({"move": decision.name(move), "score": score})
    return sorted(rows, key=lambda row: -row["score"].mean)


def _mistake_row(decision: Decision, verdict: Verdict, scores: Sequence[Estimate]) -> Json:
    return {
        "step": decision.step,
        "bout": decision.game.bout + 1,
        "played": decision.name(decision.moves[0]),  # the move that was played is listed first
        "better": decision.name(decision.moves[verdict.better]),
        "cost": verdict.cost,
        "exact": verdict.exact,
        "moves": _ranked_moves(decision, scores),
        "position": str(decision),
        "shown": what_the_play_shows(decision.game),
    }


class Analyze(JudgedStudy):
    """The study. Its `found` has the keys of the JSON, and for a whole game also the `steps` with their moves."""

    model = AnalyzeOptions
    growing = ("samples",)
    untallied = (*Study.untallied, "file", "games_in_file")

    @classmethod
    def prepare(cls, options: AnalyzeOptions, given: Collection[str], folder: Path) -> AnalyzeOptions:
        options = super().prepare(options, given, folder)
        check_one_source(options, given)
        if options.file:
            return with_its_game(options, given, folder)
        return options

    @classmethod
    def rules_from(cls, options: AnalyzeOptions, folder: Path) -> Rules:
        if options.line:
            return parse_record(options.line).rules
        return super().rules_from(options, folder)

    def check(self) -> None:
        super().check()
        self._select()

    def _select(self) -> None:
        """Sets the `selection` of decisions to judge, and the `assumptions` that a typed position needed."""
        options = self.options
        self.assumptions: list[str] = []
        if options.line:
            self.selection = select_decisions(parse_record(options.line), options.seat, options.step)
        else:
            game, self.assumptions = typed_position(options, self.rules)
            self.selection = Selection(game.seat, [Decision(self.rules, game)], is_whole_game=False)

    def refuse_idle_options(self) -> None:
        if self.options.round and not self.rules.rounds:
            raise InputError(
                "--round matters only in a match of a fixed number of rounds. Leave it out, and give --points."
            )

    def play(self, ask: Ask, progress: Progress) -> Json:
        if self.selection.is_whole_game:
            return self._find_mistakes(ask)
        return self._value_moves(ask)

    def _value_moves(self, ask: Ask) -> Json:
        """Values every move of one decision. `level_with_best` names those that the best may not beat."""
        (decision,) = self.selection.decisions
        judge = self.make_judge(ask)
        (valuation,) = judge.values([decision])
        found = {
            "exact": judge.solved(decision) is not None,
            "moves": _ranked_moves(decision, valuation.scores),
            "level_with_best": [decision.name(decision.moves[place]) for place in valuation.level_with_best],
            "possible_deals": valuation.possible_deals,
            "too_long_to_solve": int(judge.is_too_long_to_solve(decision)),
            "holders": holders_of(decision.game),
            "shown": what_the_play_shows(decision.game),
        }
        return plain(found)

    def _find_mistakes(self, ask: Ask) -> Json:
        """Finds the mistakes, costliest first, and then values all moves of their decisions."""
        decisions = self.selection.decisions
        judge = self.make_judge(ask)
        verdicts = judge.verdicts(decisions)
        mistake_places = [place for place, verdict in enumerate(verdicts) if is_mistake(verdict.cost)]
        mistake_places.sort(key=lambda place: -verdicts[place].cost.mean)
        valuations = judge.values([decisions[place] for place in mistake_places])

        mistakes = []
        for place, valuation in zip(mistake_places, valuations, strict=True):
            mistakes.append(_mistake_row(decisions[place], verdicts[place], valuation.scores))
        steps = {}
        for decision, verdict in zip(decisions, verdicts, strict=True):
            # Most of these scores are rough, so the played move comes first and not the luckiest.
            played = decision.name(decision.moves[0])
            rows = _ranked_moves(decision, verdict.scores)
            steps[str(decision.step)] = sorted(rows, key=lambda row: row["move"] != played)
        is_solved = all(verdict.exact for verdict in verdicts)
        too_long = sum(judge.is_too_long_to_solve(decision) for decision in decisions)
        return plain({"exact": is_solved, "mistakes": mistakes, "steps": steps, "too_long_to_solve": too_long})

    @cached_property
    def points(self) -> list[int]:
        """The match points at which the round began, or [] unless the round is judged as part of a match."""
        if self.options.line:
            game, _ = next(walk(parse_record(self.options.line)))
        else:
            game = self.selection.decisions[0].game
        return points_after(game) if game.in_match else []

    @property
    def plays_for_a_match(self) -> bool:
        return bool(self.points)

    @property
    def scored(self) -> str:
        if not self.points:
            return "in this round"
        return f"in the match at {score_in_words(self.points, self.rules.teams, self.selection.seat)}"

    def data(self, **keys: Any) -> Json:
        if self.points:
            data = super().data(unit="match", points=self.points, **keys)
        else:
            data = super().data(unit="round", **keys)
        if self.options.games_in_file > 1:
            data["game"] = self.options.game
            data["games_in_file"] = self.options.games_in_file
        return data

    def so_far(self, ledgers: Ledgers) -> AnalyzeResult | None:
        """The result of an unfinished run: a position's values from the samples so far, or None for a whole game."""
        value_ledgers = [ledger for name, ledger in ledgers.items() if name.endswith("values")]
        if self.selection.is_whole_game or not value_ledgers:
            return None

        def look_up(requests: Sequence[Request]) -> list[Ledger]:
            return [ledgers[request.label] for request in requests]

        self.found = self._value_moves(look_up)
        samples = value_ledgers[0].deals
        if samples == 0:
            samples = self.options.samples
        return self._result_for_position(samples)

    def _result_for_position(self, samples: int) -> AnalyzeResult:
        (decision,) = self.selection.decisions
        return result_for_position(self, decision, self.assumptions, samples)

    def result(self, ledgers: Ledgers) -> AnalyzeResult:
        if self.selection.is_whole_game:
            return result_for_game(self, self.selection)
        return self._result_for_position(self.options.samples)

    def arguments(self) -> list[str]:
        """Adds --game 1 for the first of several games, since without --game the last game may be chosen."""
        arguments = super().arguments()
        if self.options.games_in_file > 1 and self.options.game == 1:
            arguments += ["--game", "1"]
        return arguments

    @property
    def game_files(self) -> list[str]:
        return [self.options.file] if self.options.file else []
