"""What is shared by the studies that use the judge, which rates a move by playing games out from it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.judge.judge import Judge
from durak_sim.players.entrant import Entrant
from durak_sim.players.specs import resolve
from durak_sim.report.page import WhoPlays
from durak_sim.rules import Rules, make_rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.requests import Ask
from durak_sim.studies.options import JUDGE, SAMPLES, Options, read_specs
from durak_sim.studies.study import Changes, Study

NOT_IN_THE_MARGINS = (
    "Real players choose otherwise, before the move and after it, and the margins of error do not cover that."
)


def usual_judge(coordinator: Coordinator, seed: int) -> Judge:
    """The judge of `analyze` with its defaults, for hints and for the examples of other studies."""
    return Judge(coordinator.play_afresh, resolve(JUDGE), SAMPLES, seed)


def check_same_rules(recorded: Rules, options: Options, given: Collection[str], folder: Path) -> None:
    """Refuses --rules and --set unless they give the rules under which the recorded game was played."""
    base = options.rules if "rules" in given else recorded
    asked = make_rules(base, options.set, folder)
    if asked != recorded:
        raise InputError(f"the game was played under {recorded}, not {asked}. Leave out --rules and --set.")


@contextmanager
def errors_at(where: str) -> Iterator[None]:
    """Prefixes the message of any InputError with `where`, the location of a game in its file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def name_from_here(file: str, folder: Path) -> str:
    """Turns a path that is relative to `folder` into a path that is valid from the working folder."""
    working_folder = Path()
    if folder == working_folder:
        return file
    return user_path(file, folder).as_posix()


class JudgedStudy(Study[Any]):
    """A study of given games or positions. Its only entrant is the policy: the player that plays games out."""

    method = 3
    oldest_method = 3  # the earlier ones dealt the hidden cards evenly

    @classmethod
    def prepare(cls, options: Any, given: Collection[str], folder: Path) -> Any:
        if "strategies" not in given:
            return replace(options, strategies=read_specs(options.policy))
        if "policy" in given:
            raise InputError("policy and strategies both say who plays the games out. Keep one of them.")
        return options

    def check(self) -> None:
        self.check_entrant_count(1, 1, "games.jsonl --policy champion")
        self.policy.must_be_one("--policy")
        self.policy.must_compile("play games out as --policy")

    @property
    def policy(self) -> Entrant:
        return self.entrants[0]

    @property
    def who_plays(self) -> WhoPlays | None:
        """Its page is about given games, and its notes name the policy."""
        return None

    def make_judge(self, ask: Ask) -> Judge:
        return Judge(ask, self.policy, self.options.samples, self.options.seed, self.options.move_seconds)

    @property
    def games(self) -> None:
        """Returns None, as the number of playouts that the judge will need is not known beforehand."""

    @property
    def matches(self) -> bool:
        return False  # its games are playouts of one round

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """Reports no differences from a superseded study, which had other defaults and whose work is not used."""
        if old.is_superseded:
            return {}, []
        return super().labels_for(old, changes)

    def arguments(self) -> list[str]:
        """Names the files and the policy. Only a typed position needs flags for the rules, which a file includes."""
        policy = ["--policy", str(self.policy.argument)]
        if not self.game_files:
            return [*self.rules.flags(), *policy]
        files = [self.copies.get(file, file) for file in self.game_files]
        return [*files, *policy]
