"""What the studies have in common: options, the jobs they ask for, and their entry in a manifest."""

import copy
import json
import os
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from durak_sim.common.errors import InputError
from durak_sim.common.files import digest, files_in, user_path
from durak_sim.common.folder_names import GAMES, MOVES
from durak_sim.common.json_data import Json
from durak_sim.common.shell import join_command
from durak_sim.common.values import checked, keyed, typed
from durak_sim.common.version import FORMAT
from durak_sim.common.wording import joined, label, plural
from durak_sim.playbooks.reach import idle_lines
from durak_sim.playbooks.reading import read_line
from durak_sim.players.entrant import Entrant, told_apart
from durak_sim.players.teams import resolve_side
from durak_sim.records.frames import Exhibit
from durak_sim.report.claims import Finding
from durak_sim.report.page import Chart, Page, Position, Table
from durak_sim.report.text import PERCENT, PP
from durak_sim.rules import Rules, make_rules, rules_file
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.recorder import Recorder
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.idle_rules import why_idle
from durak_sim.studies.options import Options
from durak_sim.studies.result import Headline, Result

MAX_ENTRANTS = 100
MAX_POOL = 16
MOST_KEPT = 1_000  # files of one folder
SAMPLE_GAMES, MOST_ROUNDS, LONGEST_SAMPLE = 3, 40, 600  # the last in steps


Changes = Callable[[Entrant, Entrant, str], list[str]]  # how two entrants in a role differ
Pairs = Sequence[tuple[int, int]]
Declared = TypeVar("Declared", bound=Options)


def files_to_keep(names: Sequence[str], folder: Path) -> list[Path]:
    """A folder stands for its files, but for hidden ones and links, which are kept only by their own names."""
    kept = []
    for name in names:
        path = Path(os.path.abspath(user_path(name, folder)))
        inside = (file for file in files_in(path) if not file.is_symlink())
        files = [path] if os.path.isfile(path) else list(islice(inside, MOST_KEPT + 1))
        if not files:
            raise InputError(f"there is no file {'in ' if os.path.isdir(path) else ''}{name} to keep. Check the path.")
        if len(files) > MOST_KEPT:
            raise InputError(
                f"{name} has more files to keep than the limit of {MOST_KEPT:,}. Name those that are read."
            )
        kept += files
    return kept


class Study(Generic[Declared]):
    """A question, checked and ready to be played. Its result follows from its ledgers alone."""

    kind: ClassVar[str]  # that of its options
    model: type[Declared]
    method = 1  # it is raised when the same options come to ask for other games. A stored study has its own
    oldest_method: ClassVar[int] = 1  # the first whose tallies are still of use
    growing: ClassVar[tuple[str, ...]] = ("games",)  # options that may be raised without voiding what was played
    untallied: ClassVar[tuple[str, ...]] = ("title", "move_seconds")  # options that have no say in the tallies

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "model"):
            cls.kind = cls.model.kind

    def __init__(
        self,
        options: Declared,
        rules: Rules,
        entrants: Sequence[Entrant],
        against: Sequence[Entrant],
        method: int | None = None,
    ) -> None:
        self.method = method or self.method
        self.options = options
        self.rules = rules
        self.entrants = list(entrants)
        self.against = list(against)
        self.found: Json = {}  # what `play` returned
        self.nondeterministic: list[str] = []  # the entrants that do not repeat their play
        self.exhibits: Json = {}  # games and positions to show, which `illustrate` finds
        self.named_files: list[Path] = []
        self.kept_files: list[Path] = []  # those of --keep
        self.copies: dict[str, str] = {}  # in a run folder, for what names a player or a file outside it
        self.withheld: list[str] = []  # the files that its players read and that the run folder lacks
        self.check()

    @classmethod
    def plan(cls, given: Mapping[str, Any], folder: Path = Path()) -> Self:
        """Makes the study from options as typed. Paths are relative to `folder`."""
        options = cls.prepare(checked(cls.model, given, f"option of {cls.kind}"), keyed(given).keys(), folder)
        if options.on_fault != "stop" and options.why_no_faults:
            raise InputError(f"{cls.kind} {options.why_no_faults}. Leave out --on-fault.")
        rules = cls.rules_from(options, folder)
        specs = [options.strategies, cls.opponents(options)]
        if (count := sum(map(len, specs))) > MAX_ENTRANTS:
            raise InputError(f"{count:,} strategies are more than the limit of {MAX_ENTRANTS}.")
        kept = files_to_keep(options.keep, folder)
        everyone = told_apart([resolve_side(spec, folder) for group in specs for spec in group])
        for place, side in enumerate(everyone):
            players = side.seated(rules) if side.members else []
            is_studied = place == 0 and (options.of_one_player or options.varies_first)
            if len({one.identity for one in players}) == 1 and not is_studied:
                everyone[place] = players[0].labelled(side.label) if side.label else players[0]
        if files := {path: path.read_bytes() for path in kept}:
            everyone = [
                side.with_each(lambda one: replace(one, loaded=one.player.taking_along(files))) for side in everyone
            ]
        study = cls.of(options, rules, everyone[: len(specs[0])], everyone[len(specs[0]) :])
        study.refuse_idle_options()
        study.warn_of_idle_rules()
        study.warn_of_idle_lines()
        named = [rules_file(options.rules, folder), *(file for one in study.with_bases for file in one.value_files)]
        study.named_files = [Path(file) for file in (*named, *study.game_files) if file]
        study.kept_files = kept
        return study

    @classmethod
    def of(cls, options: Declared, rules: Rules, entrants: Sequence[Entrant], against: Sequence[Entrant]) -> Self:
        """Makes the study, once its names have been resolved."""
        return cls(options, rules, entrants, against)

    def refuse_idle_options(self) -> None:
        """Refuses what is asked for and can have no effect. A stored study is not asked, so that it still opens."""

    def warn_of_idle_rules(self) -> None:
        """Rules describe a table, which may be played in rounds or in matches, so none is refused for being idle."""
        for option in keyed(self.options.set):
            if option in self.rules.departures() and (reason := self.why_set_in_vain(option)):
                warnings.warn(f"{option} {reason}, so setting it changes nothing here.", stacklevel=1)

    def why_set_in_vain(self, option: str) -> str:
        reasons = [why_idle(option, rules, self.plays_for_a_match) for rules in self.all_rules]
        return reasons[0] if all(reasons) else ""

    def warn_of_idle_lines(self) -> None:
        for player in (one for one in self.with_bases if one.lines):
            lines = list(map(read_line, player.lines))
            idle_under = [set(idle_lines(lines, rules, self.plays_for_a_match)) for rules in self.all_rules]
            if idle := sorted(set.intersection(*idle_under)):
                which = f"{'lines' if idle[1:] else 'line'} {joined(list(map(str, idle)), 10)} of {player.name}"
                where = f"under the rules {self.rules}" if len(idle_under) == 1 else "under any of these rules"
                warnings.warn(f"{which} can never apply {self.scored} {where}.", stacklevel=1)

    @property
    def all_rules(self) -> list[Rules]:
        """The rules of all its games."""
        return list(dict.fromkeys(request.job.rules for request in self.requests)) or [self.rules]

    @property
    def is_superseded(self) -> bool:
        """Whether it was stored by a method of which nothing can be used."""
        return self.method < self.oldest_method

    @classmethod
    def prepare(cls, options: Declared, given: Collection[str], folder: Path) -> Declared:
        """Completes the options. `given` names those that the user set."""
        return options

    @classmethod
    def opponents(cls, options: Declared) -> list[Any]:
        return getattr(options, "against", [])

    @classmethod
    def rules_from(cls, options: Declared, folder: Path) -> Rules:
        return make_rules(options.rules, options.set, folder)

    def check(self) -> None:
        """Refuses what cannot be played, before any game is."""
        _ = self.requests

    def needs(self, least: int, most: int, example: str) -> None:
        if not least <= len(self.entrants) <= most:
            wanted = f"{least}" if least == most else f"at least {least}"
            raise InputError(
                f"{self.kind} takes {wanted} {'strategy' if least == 1 else 'strategies'}, "
                f"not {len(self.entrants)}. For example: durak-sim {self.kind} {example}"
            )

    def needs_a_pool(self, size: int) -> None:
        if not 1 <= size <= MAX_POOL:
            raise InputError(f"{self.kind} needs 1 to {MAX_POOL} opponents, not {size}. Add, say, --against thrifty")

    @cached_property
    def requests(self) -> list[Request]:
        """All that the study may play, if that is known beforehand."""
        return []

    @property
    def games(self) -> int | None:
        """How many it will play, if that is known."""
        return sum(request.deals * request.job.games_per_deal for request in self.requests)

    def play(self, ask: Ask, progress: Progress) -> Json:
        """Asks for the ledgers that it needs, and returns what it worked out that they do not say."""
        ask(self.requests)
        return {}

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        """Finds the report's examples, after play and while the players are at hand."""

    def keep_sample_games(self, job: Job, games: int, coordinator: Coordinator) -> None:
        """The first few, as they come. Of matches, the first is shown round by round."""
        if self.nondeterministic:  # they would be other games than those that were counted
            return
        lines = Recorder(job, coordinator).play(range(1, 1 + min(1 if job.matches else SAMPLE_GAMES, games)))
        self.exhibits = {"games": []}
        for line in lines[:MOST_ROUNDS]:
            about = json.loads(line)
            if len(about["steps"]) <= LONGEST_SAMPLE:
                title = f"Match 1, round {about['round']}" if job.matches else f"Game {about['game']}"
                seat = max(range(job.rules.players), key=lambda seat: about["strategies"][seat] == job.entrants[0].name)
                self.exhibits["games"].append(list(Exhibit(title, line, seat)))

    def result(self, ledgers: Ledgers) -> Result:
        raise NotImplementedError

    def so_far(self, ledgers: Ledgers) -> Result | None:
        """The result of an unfinished study, if its ledgers say anything yet."""
        return self.result(ledgers)

    def files_so_far(self, ledgers: Ledgers, root: str) -> dict[str, str]:
        """The result's extra files that are of use before it is finished."""
        return {}

    def nothing_yet(self) -> Result:
        return Result(
            self.data(), self.page(self.kind, "Too little has been played to say anything.", "No result", []), None
        )

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """The labels here of an earlier study's ledgers, where they differ; and how its entrants differ from these."""
        found = []
        for role, there, here in (("strategy", old.entrants, self.entrants), ("opponent", old.against, self.against)):
            if len(there) != len(here):
                found.append(f"the {role} list has {len(there)} there and {len(here)} here")
            for place, pair in enumerate(zip(there, here, strict=False), 1):
                found += changes(*pair, f"{role} {place}")
        return {}, found

    def versus(self, rules: Rules, seed: int, entrants: Sequence[Entrant], pairs: Pairs, **options: Any) -> Job:
        return Job.versus(rules, seed, entrants, pairs, **self.job_options, **options)

    def against_the_pool(self, seed: int, entrants: Sequence[Entrant], **options: Any) -> Job:
        """Each of `entrants` plays each opponent."""
        pairs = [(one, len(entrants) + other) for one in range(len(entrants)) for other in range(len(self.against))]
        return self.versus(self.rules, seed, [*entrants, *self.against], pairs, **options)

    @property
    def job_options(self) -> dict[str, Any]:
        """The options that all of the study's jobs share."""
        limits = {"move_seconds": self.options.move_seconds, "replaces_faults": self.options.on_fault == "replace"}
        return {"matches": self.matches, **limits}

    def totals(self, ledgers: Ledgers) -> list[Totals]:
        return [Totals(request.job, ledgers[request.label].blocks) for request in self.requests]

    @property
    def everyone(self) -> list[Entrant]:
        return self.entrants + self.against

    @property
    def pool_names(self) -> tuple[str, ...]:
        return tuple(entrant.name for entrant in self.against)

    @property
    def with_bases(self) -> list[Entrant]:
        return [one for entrant in self.players for one in entrant.with_bases]

    @property
    def players(self) -> list[Entrant]:
        """Everyone, with the members of a team in its place."""
        return [player for side in self.everyone for player in side.players]

    @property
    def scored(self) -> str:
        """What a verdict is about."""
        return "in matches" if self.matches else "in single rounds"

    @property
    def game_files(self) -> list[str]:
        """The records and transcripts that it reads."""
        return []

    @property
    def matches(self) -> bool:
        return getattr(self.options, "unit", "round") == "match"

    @property
    def plays_for_a_match(self) -> bool:
        """Whether its rounds are part of a match, even if it does not play that to the end."""
        return self.matches

    @property
    def row_files(self) -> list[str]:
        """The files of single games and moves that it writes."""
        return [name for name, flag in ((GAMES, "per_game"), (MOVES, "per_move")) if getattr(self.options, flag, False)]

    def count(self, games: int) -> str:
        return plural(games, "match" if self.matches else "game")

    def in_its_folder(self) -> Self:
        """The same study for commands that are given in its run folder, with nothing else at hand."""

        def there(entrant: Entrant) -> Entrant:
            return entrant.at(self.copies.get(entrant.local_address, entrant.local_address))

        twin = copy.copy(self)
        twin.entrants, twin.against = ([side.with_each(there) for side in own] for own in (self.entrants, self.against))
        return twin

    def note_on_withheld(self) -> str:
        return (
            f"The run folder has only the names and hashes of {joined(list(map(label, self.withheld)), 10)}, which its "
            "players may read. If they do, nobody can repeat the run from the folder alone. "
            "--keep copies a file or a folder that holds no secret, and verify --with supplies one."
        )

    def arguments(self) -> list[str]:
        against = [part for entrant in self.against for part in ("--against", str(entrant.argument))]
        return [*(str(entrant.argument) for entrant in self.entrants), *against, *self.rules.flags()]

    def command(self) -> str:
        """What gives the same result again."""
        if not all(entrant.argument for entrant in self.everyone):
            return ""
        words = ["durak-sim", self.kind, *self.arguments()]
        flags = self.options.flags()
        defaults = self.options.defaults()
        for name, value in self.options.stored().items():
            if name not in flags:
                continue
            flag = f"--{name.replace('_', '-')}"
            if isinstance(value, dict):
                words += [part for key, item in value.items() for part in (flag, f"{key}={_unbracketed(item)}")]
            elif isinstance(value, list):
                words += [part for item in value for part in (flag, item)]
            elif name in ("seed", "games", "matches") or value != defaults[name]:
                words += [flag] if value is True else [flag, _unbracketed(value)]
        if self.row_files:
            words += ["--out", f"runs/{self.kind}-{digest(join_command(words).encode(errors='replace'))[:6]}"]
        return join_command(words)

    def data(self, **keys: Any) -> Json:
        """The JSON object: the keys that all studies have, then these."""
        return {"format": FORMAT, "rules": self.rules.model_dump(), "seed": self.options.seed, **keys}

    def note_on_seats(self) -> str:
        """What it means to play against a strategy, where that is not side against side."""
        others = self.rules.players - 1
        return "" if self.rules.two_sided else f"A score is that of one player among {others} of the other strategy."

    def page(
        self, title: str, finding: Finding | str, size: str, parts: Sequence[Table | Chart | Position | str]
    ) -> list[Page]:
        """The report's page. `size` says how much was played, and a text among the parts is a note."""
        finding = Finding(finding) if isinstance(finding, str) else finding
        setting = f"Rules: {self.rules}. {size}; seed {self.options.seed}. {self.intervals}"
        charts = [part for part in parts if isinstance(part, Chart)]
        for chart in charts:
            chart.caption = setting
        page = Page(
            title=self.options.title or title,
            finding=finding.text,
            claims=finding.claims,
            setting=setting,
            tables=[part for part in parts if isinstance(part, Table)],
            charts=charts,
            notes=[part for part in parts if isinstance(part, str) and part],
            rules=self.rules.model_dump(),
            command=self.in_its_folder().command(),
            no_command="A strategy was defined in Python, so no command can name it. Repeat the call that played it.",
            strategies=list(dict.fromkeys(entrant.name for entrant in (*self.everyone, *self.players))),
            positions=[part for part in parts if isinstance(part, Position)],
            games=[Exhibit(*game) for game in self.exhibits.get("games", ())],
        )
        return [page]

    def headline(self, measure: str, value: Estimate, games: int) -> Headline:
        style, even = (PERCENT, 0.5) if measure == "score" else (PP, 0.0)
        return Headline(f"{measure} {self.scored}", value, style, even, games, str(self.rules))

    @property
    def intervals(self) -> str:
        return "Intervals are 95%."


def _unbracketed(value: object) -> str:
    return ",".join(map(typed, value)) if isinstance(value, list | tuple) else typed(value)
