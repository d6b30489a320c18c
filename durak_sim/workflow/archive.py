"""A plan in its run folder: where it is played, what is saved, and how it takes the place of what was there."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from durak_sim.errors import DurakError, InputError
from durak_sim.files import write_file
from durak_sim.folder_names import MANIFEST, RESULT, TALLIES, name_in
from durak_sim.jobs.ledger import Books, Ledger
from durak_sim.report import export
from durak_sim.runner.coordinator import Coordinator
from durak_sim.store.folder import Json, RunFolder, as_json
from durak_sim.store.game_rows import GameRows, files_of
from durak_sim.store.row_tables import ROW_KINDS
from durak_sim.store.tallies import TallyFile, is_tally_file
from durak_sim.studies.result import Result
from durak_sim.workflow.plans import ExperimentResult, Plan
from durak_sim.workflow.resuming import Occupied, StoredWork


def _work_at_home(home: RunFolder, plan: Plan, overwrite: bool) -> StoredWork | None:
    """The work that the folder itself holds. With `overwrite`, only work that was cut short is built on."""
    if not (home.path / MANIFEST).exists():
        if not overwrite and (strangers := home.strangers()):
            raise Occupied(
                f"{home.path} is not a run folder, and holds {strangers[0].name}. "
                "Choose another --out, or add --overwrite to write among its files."
            )
        return None
    try:
        return None if overwrite and home.read_manifest()["finished"] else StoredWork(home, plan)
    except DurakError as error:
        if overwrite:
            return None
        if isinstance(error, InputError):
            raise
        raise DurakError(f"{error} Choose another --out, or add --overwrite to start afresh.") from None


def _most_work(home: RunFolder, plan: Plan, overwrite: bool, coordinator: Coordinator) -> StoredWork | None:
    """The folder, or the attempt in it, that has the most of the plan's work done."""
    at_home, found = _work_at_home(home, plan, overwrite), []
    for attempt in home.attempts():
        with suppress(DurakError):
            found.append(StoredWork(attempt, plan))
    for work in sorted(filter(None, [*found, at_home]), key=lambda one: -one.deals):
        try:
            work.confirm(coordinator)
        except Occupied:
            if work is at_home and not overwrite:
                raise
        else:
            return work
    return None


def _link(source: Path, target: Path) -> None:
    """Files are replaced and never changed, so two folders can share one."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def refuse_to_replace(folder: RunFolder, names: Iterable[str]) -> None:
    if found := folder.in_the_way(names):
        raise Occupied(
            f"{found[0]} is in the way, and durak-sim did not write it. Move it, and give the command again."
        )


class Archive:
    """Holds a folder for one plan. Make it, and use it, only under the folder's lock."""

    def __init__(self, home: RunFolder, plan: Plan, overwrite: bool, coordinator: Coordinator) -> None:
        self.home, self.plan, self.overwrite = home, plan, overwrite
        self._sources = home.sources([entrant for study in plan.studies for entrant in study.everyone])
        self._rows: dict[int, list[GameRows]] = {}
        earlier = _most_work(home, plan, overwrite, coordinator)
        self.books: list[Books] = earlier.books if earlier else [{} for _ in plan.studies]
        self._fresh = [not books for books in self.books]

        ours = home.listed()
        # Where the manifest is lost or damaged, files that are in the way are set aside at the end.
        self._damaged = not ours and any(map(is_tally_file, [home.path / TALLIES, *home.path.glob(f"01-*/{TALLIES}")]))
        self._refuse_to_replace([MANIFEST, RESULT, export.REPORT, *self._sources, *self._played_files()])
        self._carried_on = earlier is not None and not earlier.manifest["finished"] and not earlier.relabelled
        if earlier and self._carried_on:
            path = earlier.folder.path
        else:
            path = home.new_attempt().path if ours or self._damaged else home.path
        # A bot that plays in this process may change the working folder for as long as its move lasts.
        self.folder, self._in_attempt = RunFolder(path.absolute()), path != home.path
        self.files = [TallyFile(self.folder.path / plan.folder(place) / TALLIES) for place in range(len(plan.studies))]
        self._listed = self.folder.listed()
        self.folder.sweep_up()
        for place in (place for place, fresh in enumerate(self._fresh) if fresh):
            self._remove_played(place)
        self._claim([*self._sources, *self._played_files()])
        for name, content in self._sources.items():
            write_file(self.folder.path / name, content)
        if earlier and not self._carried_on:
            self._take_from(earlier.folder)

    def _refuse_to_replace(self, names: Iterable[str]) -> None:
        if not self._damaged:
            refuse_to_replace(self.home, names)

    def _claim(self, names: Iterable[str]) -> None:
        """Files are listed before they are written, so that none is ever there unknown to the manifest."""
        self._listed |= set(names)
        self.folder.write_manifest(self._manifest(), self._listed, finished=False)

    def _row_files(self, folder: RunFolder, names: Iterable[str], place: int) -> list[Path]:
        ours = [folder.path / name for name in names]
        return [file for kind in ROW_KINDS for file in files_of(folder.path / self.plan.folder(place) / kind, ours)]

    def _take_from(self, earlier: RunFolder) -> None:
        listed = earlier.listed()
        for place, books in enumerate(self.books):
            if rows := self._row_files(earlier, listed, place) if books else []:
                self._claim(map(earlier.name_of, rows))
            for file in rows:
                _link(file, self.folder.path / earlier.name_of(file))
            self.files[place].write(books)
        if earlier.path != self.home.path:
            self.home.drop(earlier)

    def _remove_played(self, place: int) -> None:
        tallies = {name_in(self.plan.folder(place), TALLIES)} & self._listed
        self.folder.remove([*tallies, *map(self.folder.name_of, self._row_files(self.folder, self._listed, place))])

    def _played_files(self) -> list[str]:
        return [
            name_in(self.plan.folder(place), name)
            for place, study in enumerate(self.plan.studies)
            for name in [TALLIES, *study.row_files]
        ]

    def _manifest(self) -> Json:
        studies = [
            {"folder": self.plan.folder(place)} | study.to_dict() for place, study in enumerate(self.plan.studies)
        ]
        attempt = {"attempt": True} if self._in_attempt else {}
        return {"experiment": self.plan.experiment, "studies": studies, **attempt}

    def start(self, place: int) -> None:
        study = self.plan.studies[place]
        self._rows[place] = [
            GameRows(
                self.files[place].path.with_name(kind),
                study.requests[0].job,
                self.books[place].setdefault(study.requests[0].label, Ledger()),
                self._row_files(self.folder, self._listed, place),
                lambda part: self._claim([self.folder.name_of(part)]),
            )
            for kind in study.row_files
        ]

    def save(self, place: int, final: bool = False) -> None:
        for rows in self._rows.get(place, ()):
            rows.flush()
        self.files[place].write(self.books[place], final)
        for rows in self._rows.get(place, ()) if final else ():
            rows.join()

    def keep_so_far(self, place: int) -> list[Path]:
        """Writes what a study has made that is of use even if it goes no further."""
        folder = self.plan.folder(place)
        texts = self.plan.studies[place].files_so_far(self.books[place], "../" if folder else "")
        if files := {name_in(folder, name): text for name, text in texts.items()}:
            self._refuse_to_replace(files)
            self._claim(files)
        for name, text in files.items():
            write_file(self.folder.path / name, text)
        return [self.folder.path / name for name in files]

    def abandon(self, place: int) -> None:
        """Drops a study's work after a fault, so that the mended strategy finds no faulty tallies in its way."""
        if self._fresh[place]:
            self._remove_played(place)
        gained = self._carried_on or any(self._fresh[:place])
        if self._in_attempt and not (gained and any(file.path.exists() for file in self.files)):
            self.home.drop(self.folder)
        elif not any(file.path.exists() for file in self.files):
            self.folder.clear()

    def finish(self, outcome: Result) -> None:
        drawn = drawn_files(self.plan, outcome)
        self._refuse_to_replace(drawn)
        self._claim(drawn)
        for name, content in drawn.items():
            write_file(self.folder.path / name, content)
        kept = {*drawn, *self._sources, *self._played_files()}
        self.folder.remove(sorted(self._listed - kept))
        self.folder.write_manifest(self._manifest(), kept, finished=True)
        if self._in_attempt:
            self.home.publish(self.folder)
        for attempt in self.home.attempts() if self.overwrite else ():
            self.home.drop(attempt)


def drawn_files(plan: Plan, outcome: Result) -> dict[str, bytes]:
    """All that follows from the tallies, by its name in the folder."""
    results: Sequence[Result] = outcome.studies if isinstance(outcome, ExperimentResult) else [outcome]
    folders = [plan.folder(place) for place in range(len(results))]
    files = export.files(outcome._pages, ["", *folders] if plan.experiment else folders)
    for folder, result in [("", outcome), *zip(folders, results, strict=True)]:
        texts = {RESULT: as_json(result.to_dict())} | result._extra_files("../" if folder else "")
        files |= {name_in(folder, name): text.encode() for name, text in texts.items()}
    return files
