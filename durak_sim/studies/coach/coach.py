"""`coach`: a player's mistakes, over all their games."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.guesses.telling import what_the_play_shows
from durak_sim.judge.decisions import Decision
from durak_sim.judge.verdicts import Verdict, is_mistake
from durak_sim.players.compiled import ask_compiled
from durak_sim.records.reading import parse_record
from durak_sim.rules import Rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, NotStored
from durak_sim.stats.estimates import tidy
from durak_sim.studies.coach.continuation import continuation
from durak_sim.studies.coach.games import CoachedGame
from durak_sim.studies.coach.reading import with_their_games
from durak_sim.studies.coach.report import CoachResult, coaching
from durak_sim.studies.judged import JudgedStudy
from durak_sim.studies.options import CHAMPION, LOWEST, CoachOptions
from durak_sim.studies.study import Changes, Study

FOR_SCALE = (LOWEST, CHAMPION, f"{BUILT_IN_PREFIX}master")  # their error rates are shown beside the player's


class Coach(JudgedStudy):
    """The study. Its `against` are the players "for scale", whose error rates are shown for comparison.

    Its `found` has the `verdicts` under the same keys as `decisions`. In each, `others` has what the move of each
    player for scale would have cost.
    """

    model = CoachOptions
    growing = ()
    untallied = (*Study.untallied, "files", "read", "player")

    @classmethod
    def prepare(cls, options: CoachOptions, given: Collection[str], folder: Path) -> CoachOptions:
        names_a_strategy = "strategies" in given and bool(options.strategies)
        if not options.files or names_a_strategy:
            raise InputError("coach takes files of games, and no strategy. For example: durak-sim coach games.jsonl")
        if options.player is not None and options.seat is not None:
            raise InputError("player and seat both say whom to follow. Keep one of them.")
        options = with_their_games(options, given, folder)
        return super().prepare(options, set(given) - {"strategies"}, folder)

    @classmethod
    def opponents(cls, options: CoachOptions) -> list[Any]:
        return list(FOR_SCALE)

    @classmethod
    def rules_from(cls, options: CoachOptions, folder: Path) -> Rules:
        """The rules of the first game. Each game is judged under its own."""
        first_game = options.read[0]
        return parse_record(first_game["line"]).rules

    @property
    def plays_for_a_match(self) -> bool:
        return any(game.record.in_match for game in self.coached)

    @property
    def all_rules(self) -> list[Rules]:
        return list(dict.fromkeys(game.record.rules for game in self.coached))

    def refuse_idle_options(self) -> None:
        seat = self.options.seat
        if seat is not None and all(game.seat != seat for game in self.coached):
            raise InputError(
                f"a transcript shows only your own hand, so seat {seat} cannot be coached. Leave out --seat."
            )

    @cached_property
    def coached(self) -> list[CoachedGame]:
        return interruptibly(lambda: [CoachedGame(stored) for stored in self.options.read])

    @cached_property
    def decisions(self) -> dict[str, Decision]:
        """The choices in all games, by a hash of the deal and the moves so far. Games that begin alike share keys."""
        decisions = {}
        for game in self.coached:
            decisions.update(game.decisions)
        return decisions

    def _missing_games(self, old: Self) -> list[CoachedGame]:
        """The earlier study's games that this one lacks.

        A game counts as present if its deal is here, in any file, or if its file still has a game with its number.
        """
        deals = {game.deal for game in self.coached}
        places = {(game.file, game.number) for game in self.coached}
        return [game for game in old.coached if game.deal not in deals and (game.file, game.number) not in places]

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        missing = [f"game {game.number} of {game.file} is there and not here" for game in self._missing_games(old)]
        _, other_differences = super().labels_for(old, changes)
        return {}, missing + other_differences

    def play(self, ask: Ask, progress: Progress) -> Json:
        if not all(player.loaded for player in self.against):  # their moves decide which playouts are needed
            raise NotStored
        self._judge = self.make_judge(ask)
        decisions = list(self.decisions.values())
        moves_for_scale = [[ask_compiled(player, decision.game) for player in self.against] for decision in decisions]
        judgements = self._judge.judgements(decisions, moves_for_scale)

        stored = {}
        for key, (verdict, gains) in zip(self.decisions, judgements, strict=True):
            costs_for_scale = [tidy(verdict.cost.mean - gain) for gain in gains]
            stored[key] = verdict.to_json() | {"others": costs_for_scale}
        too_long = sum(self._judge.is_too_long_to_solve(decision) for decision in decisions)
        return {"verdicts": stored, "too_long_to_solve": too_long}

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        """For each mistake, finds what the play had shown, and an example of how it goes on after the better move."""
        continuations: Json = {}
        shown: Json = {}
        self.exhibits = {"continuations": continuations, "shown": shown}
        for key, decision in self.decisions.items():
            verdict = Verdict.from_json(self.found["verdicts"][key])
            if is_mistake(verdict.cost):
                better = decision.moves[verdict.better]
                orders = self._judge.orders_for(decision) if verdict.exact else None
                continuations[key] = continuation(decision, better, self.policy, orders)
                shown[key] = what_the_play_shows(decision.game, speaks_to_the_player=True)

    def so_far(self, ledgers: Ledgers) -> None:
        """An unfinished study has no result, since a verdict needs all of its samples."""

    @property
    def game_files(self) -> list[str]:
        return self.options.files

    def result(self, ledgers: Ledgers) -> CoachResult:
        return coaching(self, self.coached)
