"""What the studies have in common that ask the judge."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from durak_sim.common.errors import InputError
from durak_sim.judge.judge import Judge
from durak_sim.players.specs import resolve
from durak_sim.rules import Rules, make_rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.requests import Ask
from durak_sim.studies.options import JUDGE, SAMPLES, Options, read_specs
from durak_sim.studies.study import Changes, Study


def usual_judge(coordinator: Coordinator, seed: int) -> Judge:
    """The judge of `analyze` with its defaults, for the examples of other studies."""
    return Judge(coordinator.play_afresh, resolve(JUDGE), SAMPLES, seed)


def check_same_rules(recorded: Rules, options: Options, given: Collection[str], folder: Path) -> None:
    """A record brings its own rules, so flags may only repeat them."""
    asked = make_rules(options.rules if "rules" in given else recorded, options.set, folder)
    if asked != recorded:
        raise InputError(f"the game was played under {recorded}, not {asked}. Leave out --rules and --set.")


class JudgedStudy(Study[Any]):
    """A study of given games or positions. Its entrant is the judge's policy."""

    method = oldest_method = 2

    @classmethod
    def prepare(cls, options: Any, given: Collection[str], folder: Path) -> Any:
        if "policy" in given and "strategies" in given:
            raise InputError("policy and strategies both say who plays the games out. Keep one of them.")
        return options if "strategies" in given else replace(options, strategies=read_specs(options.policy))

    def check(self) -> None:
        self.needs(1, 1, "games.jsonl --policy champion")
        self.entrants[0].must_be_one("--policy")
        self.entrants[0].must_compile("play games out as --policy")

    def judge(self, ask: Ask) -> Judge:
        return Judge(ask, self.entrants[0], self.options.samples, self.options.seed, self.options.move_seconds)

    @property
    def games(self) -> None:
        """The number of games is not known, as it depends on how many choices stay open."""

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """An earlier method had other defaults, and none of its work is used."""
        return ({}, []) if old.is_superseded else super().labels_for(old, changes)

    def arguments(self) -> list[str]:
        files = [self.copies.get(file, file) for file in self.game_files]
        return [*(files or self.rules.flags()), "--policy", str(self.entrants[0].argument)]
