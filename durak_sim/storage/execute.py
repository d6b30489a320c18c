"""Carrying a plan out: compile, play what the folder lacks, and draw the result."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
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
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.made_players import enter_made_player
from durak_sim.storage.nondeterminism import nondeterministic_between_processes, nondeterministic_entrants
from durak_sim.storage.numbering import name_among, numbered_paths
from durak_sim.storage.plan import Plan
from durak_sim.storage.results import note_on_python_players, result_of
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

if TYPE_CHECKING:
    from durak_sim.storage.writing import RunWriter

FIRST_DEALS = 16  # played first where faults are replaced. A block ends here, so every job can stop here
MOST_NAMED = 10  # players in one error; the rest are counted


@dataclass
class RunSettings:
    """The settings for where a plan is played and kept. None of them can change a result."""

    threads: int | str | None = None
    cluster: str | None = None
    out: StrPath | None = None
    overwrite: bool = False
    numbered: bool = False  # if `out` holds something else, take out-2, out-3 and so on
    tell: Callable[[str], None] = lambda news: None  # shows a message to the user

    def count_threads(self, usual_threads: int | None = None) -> int:
        """The number of threads: that in these settings, or else `usual_threads`, or else the number of cores."""
        if self.threads is not None:
            threads = self.threads
        elif usual_threads:
            threads = usual_threads
        else:
            threads = min(cpu_count(), MAX_THREADS)
        return named_whole("threads", threads, 1, MAX_THREADS)

    def coordinator(self, usual_threads: int | None = None) -> Coordinator:
        return Coordinator(self.count_threads(usual_threads), self.cluster)


def compile_all(studies: Sequence[Study[Any]]) -> None:
    """Compiles the studies' strategies, in such a way that Ctrl-C still works."""
    players = [entrant.player for study in studies for entrant in study.players]

    def compile_each() -> None:
        for player in players:
            if player.is_compiled:
                _ = player.compiled  # the first use of this property compiles the player

    interruptibly(compile_each)


# Recording


def _record_file(study: Study[Any]) -> str | None:
    """The value of --record, which not every kind of study has."""
    return getattr(study.options, "record", None)


def _input_files(plan: Plan) -> set[Path]:
    """The files that the players have loaded, and those of --keep."""
    paths = []
    for study in plan.studies:
        for entrant in study.with_bases:
            player = entrant.player
            paths += [path_from(player.folder, name) for name in player.source.files]
        paths += study.kept_files
    return {path.resolve() for path in paths}


def refuse_to_record_over_inputs(plan: Plan, records: Iterable[str]) -> None:
    inputs = _input_files(plan)
    for record in records:
        if Path(record).resolve() in inputs:
            raise InputError(f"{record} is read by this run, so it is not replaced. Choose another file for --record.")


def _play_and_record(request: Request, ledger: Ledger, coordinator: Coordinator, path: Path, overwrite: bool) -> None:
    """Plays a job into its ledger and its record file at once, so that the two have the same games."""
    job = replace(request.job, recorded=True)
    with writing_a_record(path, overwrite) as write:
        # The games that the ledger already has are played again, for the record alone.
        job_without_rows = replace(job, per_game=False, per_move=False)
        replayed = Ledger()
        with coordinator.uncounted():
            coordinator.play([Task(job_without_rows, replayed, ledger.deals, write)])
        if replayed.blocks != ledger.blocks:
            raise InputError(
                "the games that the folder has counted cannot be recorded, since a player does not repeat them. "
                "Leave out --record, or start afresh in another --out."
            )
        coordinator.play([Task(job, ledger, request.deals, write)])


# Playing a study


def _refuse_absent_players(tasks: Sequence[Task]) -> None:
    """Raises StrategyError if every answer of some player so far was a fault.

    Faults are replaced by random moves, so the result would be that of random play under the player's name.
    """
    faults = Counter[str]()
    moves = Counter[str]()
    for task in tasks:
        for block in task.ledger.blocks:
            for place, entrant in enumerate(task.job.entrants):
                faults[entrant.name] += block.tally[f"strategy{place}.faults"]
                moves[entrant.name] += block.tally[f"strategy{place}.moves"]
    absent = [label(name) for name in faults if faults[name] and not moves[name]]
    if absent:
        raise StrategyError(
            f"{joined(absent, MOST_NAMED)} never made a move: every answer in the first games was a fault, so there "
            "is no result. To see the cause, give the same command without --on-fault replace."
        )


def play_tasks(tasks: Sequence[Task], coordinator: Coordinator) -> None:
    """Plays the tasks. Where faults are replaced, a few deals go first, to find a player that cannot move at all."""
    if any(task.job.replaces_faults and task.job.hosted for task in tasks):
        beginnings = [task._replace(deals=min(task.deals, FIRST_DEALS)) for task in tasks]
        coordinator.play(beginnings)
        _refuse_absent_players(tasks)
    coordinator.play(tasks)


def _play_study(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator, overwrite: bool) -> None:
    """Plays what the study asks for into `ledgers`, and removes the ledgers that it does not ask for."""
    asked_deals: dict[str, int] = {}  # by label. The progress display has counted these deals already
    if record := _record_file(study):
        (request,) = study.requests
        ledger = ledgers.setdefault(request.label, Ledger())
        _play_and_record(request, ledger, coordinator, Path(record), overwrite)
        asked_deals[request.label] = request.deals

    def ask(requests: Sequence[Request]) -> list[Ledger]:
        tasks = []
        for request in requests:
            ledger = ledgers.setdefault(request.label, Ledger())
            tasks.append(Task(request.job, ledger, request.deals))
            stored_deals = min(ledger.deals, request.deals)
            uncounted_deals = stored_deals - asked_deals.get(request.label, 0)
            coordinator.progress.advance(uncounted_deals * request.job.games_per_deal, stored=True)
            asked_deals[request.label] = request.deals
        play_tasks(tasks, coordinator)
        return [task.ledger for task in tasks]

    study.found = study.play(ask, coordinator.progress)
    for unasked in ledgers.keys() - asked_deals.keys():
        del ledgers[unasked]


def _examine(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
    """Sets a played study's list of nondeterministic entrants, and has it prepare the examples for its report."""
    with coordinator.uncounted():
        names = []
        if for_a_folder:
            coordinator.progress.say("checking that the games repeat")
            names += nondeterministic_entrants(study, ledgers, coordinator)
        names += nondeterministic_between_processes(study, ledgers, coordinator)
        study.nondeterministic = list(dict.fromkeys(names))
        study.illustrate(ledgers, coordinator, for_a_folder)


def _carry_out(
    plan: Plan, place: int, coordinator: Coordinator, writer: "RunWriter | None", overwrite: bool
) -> Ledgers:
    """Plays the study at index `place` of the plan, and returns its ledgers."""
    study = plan.studies[place]
    title = f"{study.kind} {place + 1} of {len(plan.studies)}" if plan.experiment else study.kind
    study.warn_before_play()
    coordinator.progress.begin(title, study.games)
    if writer:
        ledgers = writer.ledgers[place]
        if note := note_on_python_players(study):
            coordinator.progress.warn(note)
        with writer.saving(place):
            _play_study(study, ledgers, coordinator, overwrite)
    else:
        ledgers = {}
        _play_study(study, ledgers, coordinator, overwrite)
    _examine(study, ledgers, coordinator, for_a_folder=writer is not None)
    return ledgers


def _hand_on_its_player(plan: Plan, place: int, coordinator: Coordinator, writer: "RunWriter | None") -> None:
    """Gives the later studies the player that a study has made. What they played with another player is dropped."""
    changed = enter_made_player(plan, place)
    if not changed:
        return
    compile_all([plan.studies[later] for later in changed])
    if writer:
        for later in changed:
            if writer.ledgers[later]:
                coordinator.progress.show(f"Study {later + 1} is played again, since its player has changed.")
        writer.start_afresh(changed)


# The whole plan


@contextmanager
def _holding_a_folder(plan: Plan, settings: RunSettings, coordinator: Coordinator) -> Iterator["RunWriter | None"]:
    """Locks the run folder and yields its writer, or None without a folder. Afterwards it says where the run is."""
    if settings.out is None:
        yield None
        return
    from durak_sim.storage.drawing import notes_on_folder
    from durak_sim.storage.resuming import Occupied
    from durak_sim.storage.writing import RunWriter

    for path in numbered_paths(user_path(settings.out)):
        folder = RunFolder(path)
        with writing_to(path), folder.locked():
            try:
                writer = RunWriter(folder, plan, settings.overwrite, coordinator)
            except Occupied:
                if settings.numbered:
                    continue
                raise
            yield writer
            report = path / name_among(REPORT, folder.listed())
            for news in [f"Saved in {path}; open {report}", *notes_on_folder(folder)]:
                settings.tell(news)
            return


def _report_speed(plan: Plan, settings: RunSettings, coordinator: Coordinator) -> None:
    games = coordinator.progress.games
    if not games:
        return
    seconds = coordinator.seconds
    noun = "matches" if all(study.matches for study in plan.studies) else "games"
    settings.tell(f"Played {games:,} {noun} in {seconds:.2f} s, {games / seconds:,.0f} a second.")


def execute(plan: Plan, settings: RunSettings) -> Result:
    """Plays the plan, keeps it in a run folder if the settings name one, and returns its result."""
    records = [_record_file(study) for study in plan.studies]
    refuse_to_record_over_inputs(plan, [record for record in records if record])
    with ExitStack() as stack:
        coordinator = stack.enter_context(closing(settings.coordinator(plan.threads)))
        compile_all(plan.studies)
        writer = stack.enter_context(_holding_a_folder(plan, settings, coordinator))
        played = []
        for place in range(len(plan.studies)):
            played.append(_carry_out(plan, place, coordinator, writer, settings.overwrite))
            _hand_on_its_player(plan, place, coordinator, writer)
        results = []
        for place, study in enumerate(plan.studies):
            folder = writer.home.path / plan.folder(place) if writer else None
            results.append(result_of(study, played[place], folder))
        coordinator.progress.close()
        _report_speed(plan, settings, coordinator)
        outcome = plan.outcome(results)
        if writer:
            writer.finish(outcome)
        return outcome
