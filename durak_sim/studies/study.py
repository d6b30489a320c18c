"""The base of every study: how it is planned and checked, which jobs it asks for, and how it comes to its result.

A job says who plays under which rules. A request asks for some deals of a job, under a label. The ledger with that
label holds the tallies of those deals. An option or a playbook's line is idle if it can have no effect on the games.
"""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.values import checked, keyed
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules, make_rules, rules_file
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.totals import Totals
from durak_sim.studies.description import Declared, StudyDescription
from durak_sim.studies.idle_lines import name_idle_lines
from durak_sim.studies.idle_rules import why_idle
from durak_sim.studies.kept_files import files_to_keep
from durak_sim.studies.planning import resolve_sides
from durak_sim.studies.result import Result
from durak_sim.studies.sample_games import play_sample_games
from durak_sim.studies.start import checked_start, refuse_a_decided_match

MAX_ENTRANTS = 100  # including the opponents
MAX_POOL = 16  # opponents that a strategy is measured against together

# A function that lists how a stored entrant differs from the present one.
# Its third argument is what to call the entrant, such as "strategy 1".
Changes = Callable[[Entrant, Entrant, str], list[str]]
Pairs = Sequence[tuple[int, int]]  # the numbers of the entrants that meet


class Study(StudyDescription[Declared]):
    """A question, checked and ready to be played. Its result follows from its ledgers alone."""

    model: type[Declared]  # the class of its options
    # A version number, raised when the same options come to mean different games. A stored study keeps its version.
    method = 1
    oldest_method: ClassVar[int] = 1  # the earliest version whose stored tallies can still be used
    growing: ClassVar[tuple[str, ...]] = ("games",)  # options that may be raised without voiding what was played
    untallied: ClassVar[tuple[str, ...]] = ("title", "move_seconds")  # options that do not affect the tallies
    # In a study that makes a player, the key of `found` that describes it. An Entrant has a field of the same name.
    made_key: ClassVar[str] = ""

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
        super().__init__(options, rules, entrants, against)
        if method:
            self.method = method
        self.found: Json = {}  # what `play` returned
        self.nondeterministic: list[str] = []  # the entrants that played differently in a repeated game
        self.check()

    # Planning

    @classmethod
    def plan(cls, given: Mapping[str, Any], folder: Path = Path()) -> Self:
        """Makes the study from options as typed. Paths are relative to `folder`."""
        typed_options = checked(cls.model, given, f"option of {cls.kind}")
        options = cls.prepare(typed_options, keyed(given).keys(), folder)
        if options.on_fault != "stop" and options.why_no_faults:
            raise InputError(f"{cls.kind} {options.why_no_faults}. Leave out --on-fault.")
        rules = cls.rules_from(options, folder)

        specs = [*options.strategies, *cls.opponents(options)]
        if len(specs) > MAX_ENTRANTS:
            raise InputError(f"{len(specs):,} strategies are more than the limit of {MAX_ENTRANTS}.")
        kept_files = files_to_keep(options.keep, folder)
        everyone = resolve_sides(specs, options, rules, kept_files, folder)
        entrant_count = len(options.strategies)
        study = cls.of(options, rules, everyone[:entrant_count], everyone[entrant_count:])

        study.refuse_idle_options()
        study.refuse_a_decided_match()
        study.warn_of_idle_rules()
        study.warn_of_idle_lines()
        study.named_files = study._files_named(rules_file(options.rules, folder))
        study.kept_files = kept_files
        return study

    @classmethod
    def prepare(cls, options: Declared, given: Collection[str], folder: Path) -> Declared:
        """Returns the options with derived values filled in. `given` names the options that the user set."""
        return options

    @classmethod
    def rules_from(cls, options: Declared, folder: Path) -> Rules:
        return make_rules(options.rules, options.set, folder)

    @classmethod
    def opponents(cls, options: Declared) -> list[Any]:
        """The specs of its opponents."""
        return getattr(options, "against", [])

    @classmethod
    def of(cls, options: Declared, rules: Rules, entrants: Sequence[Entrant], against: Sequence[Entrant]) -> Self:
        """Makes the study, once its specs have been resolved to entrants."""
        return cls(options, rules, entrants, against)

    def _files_named(self, file_of_rules: Path | str | None) -> list[Path]:
        """The files from which its rules, its players' values and its games were read."""
        files = [file_of_rules]
        for player in self.with_bases:
            files += player.value_files
        files += self.game_files
        return [Path(file) for file in files if file]

    # Checks and warnings

    def check(self) -> None:
        """Refuses what cannot be played, before any game is."""
        _ = self.requests  # making the jobs checks them

    def check_entrant_count(self, least: int, most: int, example: str) -> None:
        """Refuses too few or too many entrants. `example` has the arguments of a valid command."""
        if least <= len(self.entrants) <= most:
            return
        wanted = f"{least}" if least == most else f"at least {least}"
        noun = "strategy" if least == 1 else "strategies"
        raise InputError(
            f"{self.kind} takes {wanted} {noun}, not {len(self.entrants)}. For example: durak-sim {self.kind} {example}"
        )

    def check_pool_size(self, size: int) -> None:
        """Refuses a pool of opponents that is empty or too large."""
        if not 1 <= size <= MAX_POOL:
            raise InputError(f"{self.kind} needs 1 to {MAX_POOL} opponents, not {size}. Add, say, --against thrifty")

    def refuse_idle_options(self) -> None:
        """Refuses options that can have no effect. It is not called for a stored study, which must still open."""

    def refuse_a_decided_match(self) -> None:
        refuse_a_decided_match(self.starting_points, self.all_rules)

    def warn_of_idle_rules(self) -> None:
        """Warns of each rule option in --set that has no effect.

        This is not an error, since one set of rules may be played both in single rounds and in matches.
        """
        for option in keyed(self.options.set):
            if option not in self.rules.departures():
                continue
            if reason := self.why_rule_has_no_effect(option):
                warnings.warn(f"{option} {reason}, so setting it changes nothing here.", stacklevel=1)

    def why_rule_has_no_effect(self, option: str) -> str:
        """Why a rule option has no effect on any of the study's games, or "" if it can have one."""
        reasons = [why_idle(option, rules, self.plays_for_a_match) for rules in self.all_rules]
        return reasons[0] if all(reasons) else ""

    def warn_of_idle_lines(self) -> None:
        """Warns of the lines of its playbooks that can apply in none of its games."""
        playbooks = [player for player in self.with_bases if player.lines]
        for playbook in playbooks:
            all_rules = self.all_rules
            if lines := name_idle_lines(playbook, all_rules, self.plays_for_a_match):
                where = f"under the rules {self.rules}" if len(all_rules) == 1 else "under any of these rules"
                warnings.warn(f"{lines} can never apply {self.scored} {where}.", stacklevel=1)

    def warn_before_play(self) -> None:
        """Gives the warnings that need the final players. Opening or verifying a folder does not give them."""

    # Its jobs

    @cached_property
    def requests(self) -> list[Request]:
        """All the requests that the study may make. The list is empty if they are not known beforehand."""
        return []

    @property
    def games(self) -> int | None:
        """How many games it will play, if that is known."""
        return sum(request.deals * request.job.games_per_deal for request in self.requests)

    @property
    def all_rules(self) -> list[Rules]:
        if not self.requests:
            return [self.rules]
        rules_by_job = [request.job.rules for request in self.requests]
        return list(dict.fromkeys(rules_by_job))

    def check_start(self, rules: Rules) -> None:
        """Refuses points from which no match under these rules can start."""
        checked_start(getattr(self.options, "points", ()), rules, self.matches)

    def job_options(self, rules: Rules) -> dict[str, Any]:
        """The options that all of the study's jobs under these rules share."""
        self.check_start(rules)
        return {
            "matches": self.matches,
            "points": self.starting_points,
            "move_seconds": self.options.move_seconds,
            "replaces_faults": self.options.on_fault == "replace",
        }

    def versus(self, rules: Rules, seed: int, entrants: Sequence[Entrant], pairs: Pairs, **options: Any) -> Job:
        """A job in which each pair of entrants meets."""
        return Job.versus(rules, seed, entrants, pairs, **self.job_options(rules), **options)

    def against_the_pool(self, seed: int, entrants: Sequence[Entrant], **options: Any) -> Job:
        """A job in which each of `entrants` plays the pool, that is, each opponent of --against."""
        everyone = [*entrants, *self.against]
        entrant_numbers = range(len(entrants))
        opponent_numbers = range(len(entrants), len(everyone))
        pairs = [(entrant, opponent) for entrant in entrant_numbers for opponent in opponent_numbers]
        return self.versus(self.rules, seed, everyone, pairs, **options)

    # Playing

    def play(self, ask: Ask, progress: Progress) -> Json:
        """Has the games played, by calling `ask`. Returns any findings that are not in the ledgers, for `found`."""
        ask(self.requests)
        return {}

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        """Finds the report's examples, after play and while the players are still loaded."""

    def keep_sample_games(self, job: Job, games: int, coordinator: Coordinator) -> None:
        """Keeps the job's first few games as the study's exhibits. `games` is how many games the job has."""
        if self.nondeterministic:  # a replay would differ from the games that were counted
            return
        samples = play_sample_games(job, games, coordinator)
        self.exhibits = {"games": [list(sample) for sample in samples]}

    # Its result

    def totals(self, ledgers: Ledgers) -> list[Totals]:
        """The tallies of each request."""
        return [Totals(request.job, ledgers[request.label].blocks) for request in self.requests]

    def result(self, ledgers: Ledgers) -> Result:
        raise NotImplementedError

    def so_far(self, ledgers: Ledgers) -> Result | None:
        """The result of an unfinished study, if its ledgers say anything yet."""
        return self.result(ledgers)

    def files_so_far(self, ledgers: Ledgers, root: str) -> dict[str, str]:
        """The result's extra files that are of use before it is finished."""
        return {}

    def nothing_yet(self) -> Result:
        """The result of an unfinished study whose ledgers say nothing yet."""
        page = self.page(self.kind, "There is no result yet. The same command carries the run on.", "No result", [])
        if any(player.made_by is not None for player in self.players):
            page.command = ""
            page.no_command = "Its player comes from an earlier study, so run the whole experiment."
        return Result(self.data(), [page], None)

    # The player that it makes, for the later studies of an experiment

    def made_player(self, made: Any, folder: str) -> Entrant:
        """The player that `made`, a value of `found[made_key]`, describes. `folder` is the study's in the run folder.

        With None it is a stand-in, against which the later studies can be checked before any game is played.
        """
        raise NotImplementedError

    def with_players(self, change: Callable[[Entrant], Entrant]) -> Self:
        """The same study, not yet played, with each of its players changed."""
        entrants = [side.with_each(change) for side in self.entrants]
        against = [side.with_each(change) for side in self.against]
        study = type(self)(self.options, self.rules, entrants, against)
        study.named_files = self.named_files
        study.kept_files = self.kept_files
        return study

    # Resuming

    @property
    def is_superseded(self) -> bool:
        """Whether the study was stored by so old a `method` that none of its tallies can be used."""
        return self.method < self.oldest_method

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """Compares the study with the stored study `old`, in order to resume it.

        It returns the new label for each stored ledger whose label changes, and the ways in which the entrants differ.
        """
        differences = _differences("strategy", old.entrants, self.entrants, changes)
        differences += _differences("opponent", old.against, self.against, changes)
        return {}, differences


def _differences(role: str, stored: Sequence[Entrant], present: Sequence[Entrant], changes: Changes) -> list[str]:
    """How two lists of entrants differ. In these texts, "there" is the run folder."""
    differences = []
    if len(stored) != len(present):
        differences.append(f"the {role} list has {len(stored)} there and {len(present)} here")
    for number, (stored_entrant, entrant) in enumerate(zip(stored, present, strict=False), 1):
        differences += changes(stored_entrant, entrant, f"{role} {number}")
    return differences
