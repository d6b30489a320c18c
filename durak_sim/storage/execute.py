"""Carrying a plan out: compile, play what the folder lacks, and draw the result."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loky import cpu_count

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError, StrategyError
from durak_sim.common.files import StrPath, user_path, writing_to
from durak_sim.common.values import MAX_THREADS, named_whole
from durak_sim.common.wording import joined, label
from durak_sim.players.identity.source import path_from
from durak_sim.report.export import REPORT
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledger, Ledgers
from durak_sim.scheduler.recorder import writing_a_record
from durak_sim.scheduler.requests import Request
from durak_sim.scheduler.schedule import Task
from durak_sim.storage.folder import RunFolder, numbered
from durak_sim.storage.plan import Plan
from durak_sim.storage.replays import nondeterministic_between_processes, nondeterministic_entrants
from durak_sim.storage.results import note_on_cells, result_of
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

if TYPE_CHECKING:
    from durak_sim.storage.writing import RunWriter

FIRST_DEALS = 16  # this is the edge of a block, so every job can stop there


@dataclass
class RunSettings:
    """The settings for where a plan is played and kept. None of them can change a result."""

    threads: int | str | None = None
    cluster: str | None = None
    out: StrPath | None = None
    overwrite: bool = False
    numbered: bool = False  # if `out` holds something else, take out-2, out-3 and so on
    tell: Callable[[str], None] = lambda news: None

    def count_threads(self, usual_threads: int | None = None) -> int:
        given = self.threads if self.threads is not None else usual_threads or min(cpu_count(), MAX_THREADS)
        return named_whole("threads", given, 1, MAX_THREADS)

    def coordinator(self, usual_threads: int | None = None) -> Coordinator:
        return Coordinator(self.count_threads(usual_threads), self.cluster)


def compile_all(studies: Sequence[Study[Any]]) -> None:
    players = [entrant.player for study in studies for entrant in study.players]
    interruptibly(lambda: [player.compiled for player in players if player.is_compiled])


def _record(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator, path: Path, overwrite: bool) -> None:
    """Plays a line-up into its ledger and its record at once, so that the two have the same games."""
    ((name, job, deals),) = study.requests
    ledger = ledgers.setdefault(name, Ledger())
    job = replace(job, recorded=True)
    with writing_a_record(path, overwrite) as write:
        with coordinator.uncounted():
            stored = Task(replace(job, per_game=False, per_move=False), Ledger(), ledger.deals, write)
            coordinator.play([stored])
        if stored.ledger.blocks != ledger.blocks:
            raise InputError(
                "the games that the folder has counted cannot be recorded, since a player does not repeat them. "
                "Leave out --record, or start afresh in another --out."
            )
        coordinator.play([Task(job, ledger, deals, write)])


def _refuse_absent_players(tasks: Sequence[Task]) -> None:
    """If all of a player's moves were replaced, a result would be that of random play under its name."""
    faults = Counter[str]()
    moves = Counter[str]()
    for task in tasks:
        for block, (place, entrant) in product(task.ledger.blocks, enumerate(task.job.entrants)):
            faults[entrant.name] += block.tally[f"strategy{place}.faults"]
            moves[entrant.name] += block.tally[f"strategy{place}.moves"]
    if absent := [label(name) for name in faults if faults[name] and not moves[name]]:
        raise StrategyError(
            f"{joined(absent, 10)} never made a move: every answer in the first games was a fault, so there is no "
            "result. To see the cause, give the same command without --on-fault replace."
        )


def play_tasks(tasks: Sequence[Task], coordinator: Coordinator) -> None:
    """Where faults are replaced, a few deals come first, so that a player that cannot play is found at once."""
    if not any(task.job.replaces_faults and task.job.hosted for task in tasks):
        coordinator.play(tasks)
        return
    coordinator.play([task._replace(deals=min(task.deals, FIRST_DEALS)) for task in tasks])
    _refuse_absent_players(tasks)
    coordinator.play(tasks)


def play_study(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator, overwrite: bool) -> None:
    """Leaves in `ledgers` just what the study asked for."""
    counted: dict[str, int] = {}
    if record := getattr(study.options, "record", None):
        _record(study, ledgers, coordinator, Path(record), overwrite)
        counted = {request.label: request.deals for request in study.requests}

    def ask(requests: Sequence[Request]) -> list[Ledger]:
        tasks = [Task(job, ledgers.setdefault(name, Ledger()), deals) for name, job, deals in requests]
        for (name, job, deals), task in zip(requests, tasks, strict=True):
            stored = min(task.ledger.deals, deals) - counted.get(name, 0)
            coordinator.progress.advance(stored * job.games_per_deal, stored=True)
            counted[name] = deals
        play_tasks(tasks, coordinator)
        return [task.ledger for task in tasks]

    study.found = study.play(ask, coordinator.progress)
    for name in ledgers.keys() - counted:
        del ledgers[name]


@contextmanager
def _writer(plan: Plan, settings: RunSettings, coordinator: Coordinator) -> Iterator["RunWriter | None"]:
    if settings.out is None:
        yield None
        return
    from durak_sim.storage.opening import notes_on_attempts
    from durak_sim.storage.resuming import Occupied
    from durak_sim.storage.writing import RunWriter, notes_on_edits

    for folder in map(RunFolder, numbered(user_path(settings.out))):
        with writing_to(folder.path), folder.locked():
            try:
                writer = RunWriter(folder, plan, settings.overwrite, coordinator)
            except Occupied:
                if settings.numbered:
                    continue
                raise
            yield writer
            saved = f"Saved in {folder.path}; open {folder.path / REPORT}"
            for news in [saved, *notes_on_edits(folder), *notes_on_attempts(folder)]:
                settings.tell(news)
            return


def _play(plan: Plan, place: int, coordinator: Coordinator, writer: "RunWriter | None", overwrite: bool) -> Ledgers:
    study = plan.studies[place]
    ledgers = writer.ledgers[place] if writer else {}
    coordinator.progress.begin(
        f"{study.kind} {place + 1} of {len(plan.studies)}" if plan.experiment else study.kind, study.games
    )
    if writer and (note := note_on_cells(study)):
        coordinator.progress.warn(note)
    with writer.saving(place) if writer else nullcontext():
        play_study(study, ledgers, coordinator, overwrite)
    with coordinator.uncounted():
        nondeterministic = nondeterministic_entrants(study, ledgers, coordinator) if writer else []
        study.nondeterministic = list(
            dict.fromkeys([*nondeterministic, *nondeterministic_between_processes(study, ledgers, coordinator)])
        )
        study.illustrate(ledgers, coordinator, writer is not None)
    return ledgers


def refuse_to_record_over_inputs(plan: Plan, records: Iterable[str]) -> None:
    players = (one.player for study in plan.studies for one in study.with_bases)
    loaded = (path_from(player.folder, name) for player in players for name in player.source.files)
    inputs = {path.resolve() for path in (*loaded, *(file for study in plan.studies for file in study.kept_files))}
    if replaced := [record for record in records if Path(record).resolve() in inputs]:
        raise InputError(f"{replaced[0]} is read by this run, so it is not replaced. Choose another file for --record.")


def execute(plan: Plan, settings: RunSettings) -> Result:
    refuse_to_record_over_inputs(plan, filter(None, (getattr(one.options, "record", None) for one in plan.studies)))
    with ExitStack() as stack:
        coordinator = stack.enter_context(closing(settings.coordinator(plan.threads)))
        compile_all(plan.studies)
        writer = stack.enter_context(_writer(plan, settings, coordinator))
        places = range(len(plan.studies))
        played = [_play(plan, place, coordinator, writer, settings.overwrite) for place in places]
        folders = [writer.home.path / plan.folder(place) if writer else None for place in places]
        results = list(map(result_of, plan.studies, played, folders))
        coordinator.progress.close()
        if games := coordinator.progress.games:
            noun = "matches" if all(study.matches for study in plan.studies) else "games"
            settings.tell(
                f"Played {games:,} {noun} in {coordinator.seconds:.2f} s, {games / coordinator.seconds:,.0f} a second."
            )
        outcome = plan.outcome(results)
        if writer:
            writer.finish(outcome)
        return outcome
