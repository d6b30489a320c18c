"""`coach`: a player's mistakes, over all their games."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.json_data import Json
from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.common.wording import joined, label
from durak_sim.judge.decisions import Decision, check_seat
from durak_sim.judge.judge import is_mistake
from durak_sim.players.compiled import ask_compiled
from durak_sim.records.matches import with_unit
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.sources import record_lines
from durak_sim.records.tolerance import as_the_engine_plays_it
from durak_sim.rules import Rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, NotStored
from durak_sim.stats.estimates import tidy
from durak_sim.studies.coach.continuation import continuation
from durak_sim.studies.coach.games import CoachedGame, each_once
from durak_sim.studies.coach.report import CoachResult, coaching
from durak_sim.studies.judged import JudgedStudy, check_same_rules
from durak_sim.studies.options import CHAMPION, LOWEST, CoachOptions
from durak_sim.studies.study import Changes, Study

FOR_SCALE = (LOWEST, CHAMPION, f"{BUILT_IN_PREFIX}master")
MOST_GAMES = 2_000


def _games_in(file: str, folder: Path, unit: str | None) -> Iterator[tuple[str, Record, Json]]:
    """Each game with the words that say where it is."""
    path = user_path(file, folder)
    for game, (place, line) in enumerate(record_lines(path), 1):
        where = f"{file}, {place}"
        try:
            record = parse_record(line)
            record.warn_of_slips(where)
            line = json.dumps(json.loads(with_unit(as_the_engine_plays_it(line, where), unit)))
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        yield where, record, {"file": file if folder == Path() else path.as_posix(), "game": game, "line": line}


def _names_in(record: Record) -> list[str]:
    return record.strategies if len(record.strategies) == record.rules.players and record.viewer is None else []


def _seat_in(record: Record, options: CoachOptions) -> int:
    """The seat to coach. A transcript has its own."""
    if record.viewer is not None:
        return record.viewer
    if options.seat is None and (names := _names_in(record)):
        if options.player not in names:
            players = joined(list(map(label, dict.fromkeys(names))))
            raise InputError(
                f"{label(options.player)} did not play in this game of {players}. Choose with --player or --seat."
            )
        return names.index(options.player)
    check_seat(record, options.seat)
    return options.seat or 0


class Coach(JudgedStudy):
    """The study. The error rates of its `against` give the scale."""

    model = CoachOptions
    growing = ()
    untallied = (*Study.untallied, "files", "read", "player")

    @classmethod
    def prepare(cls, options: CoachOptions, given: Collection[str], folder: Path) -> CoachOptions:
        if not options.files or (options.strategies and "strategies" in given):
            raise InputError("coach takes files of games, and no strategy. For example: durak-sim coach games.jsonl")

        if options.player is not None and options.seat is not None:
            raise InputError("player and seat both say whom to follow. Keep one of them.")
        found = (game for file in options.files for game in _games_in(file, folder, options.unit))
        games = interruptibly(lambda: list(islice(found, MOST_GAMES + 1)))
        if len(games) > MOST_GAMES:
            raise InputError(f"coach takes at most {MOST_GAMES:,} games. For a bot, use review.")
        named = [names for _, record, _ in games if (names := _names_in(record))]
        if options.player is not None and not named:
            raise InputError("these games do not name their players. Leave out --player, or use --seat.")
        if named and options.player is None and options.seat is None:
            options = replace(options, player=named[0][0])
        for where, record, game in games:
            try:
                check_same_rules(record.rules, options, given, folder)
                game["seat"] = _seat_in(record, options)
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
        read = interruptibly(lambda: each_once([game for _, _, game in games]))
        options = replace(options, read=read, files=list(dict.fromkeys(one["file"] for one in read)))
        return super().prepare(options, set(given) - {"strategies"}, folder)

    @classmethod
    def opponents(cls, options: CoachOptions) -> list[Any]:
        return list(FOR_SCALE)

    @classmethod
    def rules_from(cls, options: CoachOptions, folder: Path) -> Rules:
        """Each game has its own, and these are the first one's."""
        return parse_record(options.read[0]["line"]).rules

    @property
    def matches(self) -> bool:
        return False  # its games are playouts of one round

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
    def solved(self) -> dict[str, list[int] | None]:
        """The ranks that the solver has found in an earlier run."""
        return {}

    @cached_property
    def coached(self) -> list[CoachedGame]:
        return interruptibly(lambda: [CoachedGame(**game) for game in self.options.read])

    @cached_property
    def decisions(self) -> dict[str, Decision]:
        return {key: decision for game in self.coached for key, decision in game.decisions.items()}

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """What the folder has solved is taken over, too."""
        self.solved |= {} if old.is_superseded else old.found.get("solved", {})
        # A game that has been moved is known by its deal, and one that has been changed by its place.
        here = {key for game in self.coached for key in (game.deal, (game.file, game.game))}
        lost = (game for game in old.coached if here.isdisjoint({game.deal, (game.file, game.game)}))
        gone = [f"game {game.game} of {game.file} is there and not here" for game in lost]
        return {}, gone + super().labels_for(old, changes)[1]

    def play(self, ask: Ask, progress: Progress) -> Json:
        if not all(other.loaded for other in self.against):  # their moves say what is played out
            raise NotStored
        judge = self.judge(ask)
        decisions = list(self.decisions.values())
        self._judge = judge
        judge.ranks |= self.solved
        costs = judge.costs(decisions)
        theirs = [[ask_compiled(other, decision.game) for other in self.against] for decision in decisions]
        tried = [list(dict.fromkeys([one.moves[0], *moves])) for one, moves in zip(decisions, theirs, strict=True)]
        gains = judge.gains(zip(decisions, tried, strict=True), at_a_glance=True)
        for cost, moves, distinct, gained in zip(costs, theirs, tried, gains, strict=True):
            cost["others"] = [tidy(cost["cost"][0] - gained[distinct.index(move)].mean) for move in moves]
        known = {decision.key for decision in decisions}
        solved = {key: ranks for key, ranks in sorted(judge.ranks.items()) if key.split()[0] in known}
        return {"solved": solved, "verdicts": dict(zip(self.decisions, costs, strict=True))}

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        self.exhibits = {"continuations": {}}
        for key, decision in self.decisions.items():
            if is_mistake((verdict := self.found["verdicts"][key])["cost"]):
                better = decision.moves[verdict["better"]]
                stakes = self._judge.stakes(decision) if verdict["exact"] else None
                self.exhibits["continuations"][key] = continuation(decision, better, self.entrants[0], stakes)

    def so_far(self, ledgers: Ledgers) -> None:
        """A verdict needs all of its heats."""

    @property
    def game_files(self) -> list[str]:
        return self.options.files

    def result(self, ledgers: Ledgers) -> CoachResult:
        return coaching(self, self.coached, [entrant.strategy for entrant in self.against])
