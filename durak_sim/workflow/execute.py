"""Carrying a plan out: compile, play what the folder lacks, and draw the result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loky import cpu_count

from durak_sim.background import interruptibly
from durak_sim.errors import StrategyError
from durak_sim.files import StrPath, user_path, writing_to
from durak_sim.jobs.ledger import Books, Ledger
from durak_sim.report.export import REPORT
from durak_sim.runner.coordinator import Coordinator, Task
from durak_sim.runner.first_start import compiling_on_two_cores
from durak_sim.runner.recorder import write_record
from durak_sim.store.folder import RunFolder, numbered
from durak_sim.studies.result import Result
from durak_sim.studies.study import Request, Study
from durak_sim.values import MAX_THREADS, named_whole
from durak_sim.workflow.plans import Plan
from durak_sim.workflow.rechecking import unsteady_entrants
from durak_sim.workflow.results import note_on_cells, result_of

if TYPE_CHECKING:
    from durak_sim.workflow.archive import Archive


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
    entrants = [entrant for study in studies for entrant in study.everyone]
    players = [entrant.player for entrant in entrants]

    def compile_each() -> None:
        with ExitStack() as stack:
            if cpu_count() > 1 and all(player.is_compiled for player in players):
                if any(entrant.address == "grandmaster" for entrant in entrants):
                    from durak_sim.workflow.first_search import compiling_the_search_too

                    stack.enter_context(compiling_the_search_too())
                stack.enter_context(compiling_on_two_cores(studies[0].driver))
            _ = [player.compiled for player in players if player.is_compiled]

    interruptibly(compile_each)


def play_study(study: Study[Any], books: Books, coordinator: Coordinator) -> None:
    """Leaves in `books` just what the study asked for."""
    counted: dict[str, int] = {}

    def ask(requests: Sequence[Request]) -> list[Ledger]:
        ledgers = [books.setdefault(request.label, Ledger()) for request in requests]
        for (name, job, deals), ledger in zip(requests, ledgers, strict=True):
            coordinator.progress.advance(
                (min(ledger.deals, deals) - counted.get(name, 0)) * job.games_per_deal, stored=True
            )
            counted[name] = deals
        coordinator.play([Task(job, ledger, deals) for (_, job, deals), ledger in zip(requests, ledgers, strict=True)])
        return ledgers

    study.found = study.play(ask, coordinator.progress)
    for name in books.keys() - counted:
        del books[name]


@contextmanager
def _archive(plan: Plan, settings: RunSettings, coordinator: Coordinator) -> Iterator["Archive | None"]:
    if settings.out is None:
        yield None
        return
    from durak_sim.workflow.archive import Archive
    from durak_sim.workflow.opening import notes_on_attempts
    from durak_sim.workflow.resuming import Occupied

    for folder in map(RunFolder, numbered(user_path(settings.out))):
        with writing_to(folder.path), folder.locked():
            try:
                archive = Archive(folder, plan, settings.overwrite, coordinator)
            except Occupied:
                if settings.numbered:
                    continue
                raise
            yield archive
            for news in [f"Saved in {folder.path}; open {folder.path / REPORT}", *notes_on_attempts(folder)]:
                settings.tell(news)
            return


def _play(plan: Plan, place: int, coordinator: Coordinator, archive: "Archive | None") -> Books:
    study = plan.studies[place]
    coordinator.progress.begin(
        f"{study.kind} {place + 1} of {len(plan.studies)}" if plan.experiment else study.kind, study.games
    )
    if archive is None:
        books: Books = {}
        play_study(study, books, coordinator)
        return books
    if note := note_on_cells(study):
        coordinator.progress.warn(note)
    archive.start(place)
    coordinator.save = partial(archive.save, place)
    try:
        play_study(study, archive.books[place], coordinator)
    except StrategyError:
        archive.abandon(place)
        raise
    except BaseException:
        with suppress(OSError):
            archive.save(place)
            for path in archive.keep_so_far(place):
                coordinator.progress.show(f"What was found so far is in {path}")
        raise
    archive.save(place, final=True)
    archive.keep_so_far(place)
    study.unsteady = unsteady_entrants(study, archive.books[place], coordinator)
    return archive.books[place]


def execute(plan: Plan, settings: RunSettings) -> Result:
    with ExitStack() as stack:
        coordinator = stack.enter_context(closing(settings.coordinator(plan.threads)))
        compile_all(plan.studies)
        archive = stack.enter_context(_archive(plan, settings, coordinator))
        for study in plan.studies:
            if record := getattr(study.options, "record", None):
                numbers = range(1, study.requests[0].deals * study.requests[0].job.games_per_deal + 1)
                write_record(Path(record), study.requests[0].job, numbers, settings.overwrite, coordinator)
        results = []
        for place, study in enumerate(plan.studies):
            books = _play(plan, place, coordinator, archive)
            with coordinator.uncounted():
                study.illustrate(books, coordinator, archive is not None)
            results.append(result_of(study, books, archive.home.path / plan.folder(place) if archive else None))
        coordinator.progress.close()
        if games := coordinator.progress.games:
            noun = "matches" if all(study.matches for study in plan.studies) else "games"
            settings.tell(
                f"Played {games:,} {noun} in {coordinator.seconds:.2f} s, {games / coordinator.seconds:,.0f} a second."
            )
        outcome = plan.outcome(results)
        if archive:
            archive.finish(outcome)
            plan.note_folders(outcome, archive.home.path)
        return outcome
