"""A plan in its run folder: where it is played, what is saved, and how it takes the place of what was there."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path

from durak_sim.common.errors import DurakError, InputError, StrategyError
from durak_sim.common.files import file_digest, user_path
from durak_sim.common.folder_names import MANIFEST, RESULT, TALLIES, name_in
from durak_sim.common.json_data import Json, as_json
from durak_sim.common.version import FORMAT
from durak_sim.players.identity.source import FILE, PLAYBOOK, PROGRAM
from durak_sim.report import export
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledger, Ledgers
from durak_sim.storage.folder import RunFolder, beside, versions
from durak_sim.storage.game_rows import GameRows, files_of
from durak_sim.storage.manifest import entry_of
from durak_sim.storage.overview import ExperimentResult
from durak_sim.storage.plan import Plan
from durak_sim.storage.relocating import relocate_bases, relocate_experiment
from durak_sim.storage.resuming import Occupied, StoredWork
from durak_sim.storage.row_tables import ROW_KINDS
from durak_sim.storage.sources import SourceLayout, Sources
from durak_sim.storage.tallies import TallyFile, is_tally_file
from durak_sim.studies.result import Result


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
    at_home = _work_at_home(home, plan, overwrite)
    found = []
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


def _absolute(file: str) -> Path:
    return Path(os.path.abspath(user_path(file)))


def _link(source: Path, target: Path) -> None:
    """Files are replaced and never changed, so two folders can share one."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def write_drawn(folder: RunFolder, manifest: Json, files: Mapping[str, bytes], home: RunFolder) -> list[str]:
    """Writes files of a report, which are to end up in `home`, and returns their names. Edits keep their places."""
    # The result is read again by its name, so an edit of that is set aside instead.
    edits = {name for name in home.edits() | folder.edits() if Path(name).name != RESULT}
    placed = {next(other for other in beside(name) if other not in edits): files[name] for name in files}
    if home.listed():
        refuse_to_replace(home, placed)
    passed = (takewhile(edits.__contains__, beside(name)) for name in files)
    if edited := sorted(edits.intersection(manifest.get("edited", ())).union(*passed)):
        manifest["edited"] = edited
    else:
        manifest.pop("edited", None)
    manifest["files"] = {name: known for name, known in manifest["files"].items() if name not in edited}
    folder.write(manifest, placed)
    return list(placed)


def notes_on_edits(folder: RunFolder) -> list[str]:
    edited = folder.read_manifest().get("edited", ())
    return [f"You have edited {folder.path / name}, so it is kept, and ours is written beside it." for name in edited]


def refuse_to_replace(folder: RunFolder, names: Iterable[str]) -> None:
    if found := folder.in_the_way(names):
        raise Occupied(
            f"{found[0]} is in the way, and durak-sim did not write it. Move it, and give the command again."
        )


class RunWriter:
    """Holds a folder for one plan. Make it, and use it, only under the folder's lock."""

    def __init__(self, home: RunFolder, plan: Plan, overwrite: bool, coordinator: Coordinator) -> None:
        self.home = home
        self.plan = plan
        self.overwrite = overwrite
        self._coordinator = coordinator
        players = dict.fromkeys(entrant.player for study in plan.studies for entrant in study.with_bases)
        kept = [file for study in plan.studies for file in study.kept_files]
        self._sources = Sources(players, plan.named_files, kept)
        self._layout = SourceLayout({}, {}, {})
        earlier = _most_work(home, plan, overwrite, coordinator)
        self.ledgers: list[Ledgers] = earlier.ledgers if earlier else [{} for _ in plan.studies]
        self._fresh = [
            not ledgers or bool(earlier and earlier.failed[place]) for place, ledgers in enumerate(self.ledgers)
        ]
        self._failed: int | None = None
        for player, names in earlier.files_read if earlier else ():
            self._sources.note_names(player, names)

        ours = home.listed()
        # Where the manifest is lost or damaged, files that are in the way are set aside at the end.
        damaged = not ours and any(map(is_tally_file, [home.path / TALLIES, *home.path.glob(f"01-*/{TALLIES}")]))
        if not damaged:
            refuse_to_replace(
                home, [MANIFEST, RESULT, export.REPORT, *self._sources.layout().copies, *self._played_files()]
            )
        self._carried_on = earlier is not None and not earlier.manifest["finished"] and not earlier.relabelled
        if earlier and self._carried_on:
            path = earlier.folder.path
        else:
            path = home.new_attempt().path if ours or damaged else home.path
        # A bot that plays in this process may change the working folder for as long as its move lasts.
        self.folder, self._in_attempt = RunFolder(path.absolute()), path != home.path
        self._tallies = [
            TallyFile(self.folder.path / plan.folder(place) / TALLIES) for place in range(len(self.ledgers))
        ]
        stored = earlier.manifest if earlier and self._carried_on else {"files": {}}
        self._manifest: Json = {key: stored[key] for key in ("edited",) if key in stored}
        self._manifest["files"] = dict.fromkeys(self.folder.listed()) | stored["files"]
        self.folder.sweep_up()
        for place in (place for place, ledgers in enumerate(self.ledgers) if not ledgers):
            self.folder.remove(self._played_so_far(place))
        self._manifest["files"] |= dict.fromkeys(self._played_files())
        self._describe()
        if earlier and not self._carried_on:
            self._take_from(earlier.folder)

    def _describe(self) -> None:
        """Writes the manifest, and the copies of the files that the players have read so far."""
        self._note_files_read()
        layout = self._layout = self._sources.layout()
        entries = []
        for place, study in enumerate(self.plan.studies):
            own = [(one, layout.sources[one.player]) for one in study.with_bases if one.player in layout.sources]
            study.copies = {
                file: layout.named[path] for file in study.game_files if (path := _absolute(file)) in layout.named
            }
            study.copies |= {
                one.local_address: one.player.address_in(source.folder, source.withheld)
                for one, source in own
                if source.origin in (FILE, PLAYBOOK, PROGRAM)
            }
            study.withheld = sorted({name for _, source in own for name in source.withheld})
            failed = {"failed": True} if place == self._failed else {}
            entries.append({"folder": self.plan.folder(place)} | entry_of(study, layout.sources) | failed)
        relocate_bases(layout)
        experiment = self.plan.experiment
        if experiment and _absolute(experiment["file"]) in layout.named:
            experiment["copy"] = relocate_experiment(layout, self.plan, _absolute(experiment["file"]))
        about = {"format": FORMAT, "finished": False, "versions": versions(), "experiment": experiment}
        about |= {"studies": entries} | ({"attempt": True} if self._in_attempt else {})
        self._manifest = about | {key: self._manifest[key] for key in ("edited", "files") if key in self._manifest}
        copies = {name: copy.content for name, copy in layout.copies.items()}
        self.folder.write(self._manifest, copies, {name: copy.original for name, copy in layout.copies.items()})
        for study in (study for study in self.plan.studies if study.withheld):
            self._coordinator.progress.warn(study.note_on_withheld())

    def _note_files_read(self) -> None:
        for player, paths in self._coordinator.files_read.items():
            self._sources.note(player, paths)

    def _claim(self, names: Iterable[str]) -> None:
        """Lists files that are still to change, and so have no hashes."""
        self._manifest["files"] |= dict.fromkeys(names)
        self.folder.seal(self._manifest)

    def _row_files(self, folder: RunFolder, names: Iterable[str], place: int) -> list[Path]:
        ours = [folder.path / name for name in names]
        return [file for kind in ROW_KINDS for file in files_of(folder.path / self.plan.folder(place) / kind, ours)]

    def _take_from(self, earlier: RunFolder) -> None:
        listed = earlier.listed()
        for place, ledgers in enumerate(self.ledgers):
            if rows := self._row_files(earlier, listed, place) if ledgers else []:
                self._claim(map(earlier.name_of, rows))
            for file in rows:
                _link(file, self.folder.path / earlier.name_of(file))
            self._tallies[place].write(ledgers)
        if earlier.path != self.home.path:
            self.home.drop(earlier)

    def _played_so_far(self, place: int) -> list[str]:
        listed = self._manifest["files"]
        tallies = {name_in(self.plan.folder(place), TALLIES)} & listed.keys()
        return [*tallies, *map(self.folder.name_of, self._row_files(self.folder, listed, place))]

    def _played_files(self) -> list[str]:
        return [
            name_in(self.plan.folder(place), name)
            for place, study in enumerate(self.plan.studies)
            for name in [TALLIES, *study.row_files]
        ]

    def _save(self, place: int, rows: Sequence[GameRows], final: bool = False) -> None:
        """No tally is saved before the files that it rests on are in the manifest."""
        self._note_files_read()
        if self._sources.layout().sources != self._layout.sources:
            self._describe()
        for file in rows:
            file.flush()
        self._tallies[place].write(self.ledgers[place], final)
        for file in rows if final else ():
            file.join()

    def _keep_so_far(self, place: int) -> list[str]:
        """Writes what a study has made that is of use even if it goes no further."""
        folder = self.plan.folder(place)
        texts = self.plan.studies[place].files_so_far(self.ledgers[place], "../" if folder else "")
        files = {name_in(folder, name): text.encode() for name, text in texts.items()}
        return write_drawn(self.folder, self._manifest, files, self.home) if files else []

    @contextmanager
    def saving(self, place: int) -> Iterator[None]:
        """Saves a study's work while it plays, and however that ends."""
        study = self.plan.studies[place]
        coordinator = self._coordinator
        rows = [
            GameRows(
                self._tallies[place].path.with_name(kind),
                study.requests[0].job,
                self.ledgers[place].setdefault(study.requests[0].label, Ledger()),
                self._row_files(self.folder, self._manifest["files"], place),
                lambda part: self._claim([self.folder.name_of(part)]),
            )
            for kind in study.row_files
        ]
        coordinator.save = partial(self._save, place, rows)
        coordinator.progress.keep = partial(self._keep_so_far, place)
        try:
            yield
        except BaseException as error:
            with suppress(OSError):
                if isinstance(error, StrategyError) and self._fresh[place]:
                    self._failed = place
                    self._describe()
                self._save(place, rows)
                if isinstance(error, StrategyError) and not any(file.path.exists() for file in self._tallies):
                    self.home.drop(self.folder) if self._in_attempt else self.folder.clear()
                else:
                    for name in self._keep_so_far(place):
                        coordinator.progress.show(f"What was found so far is in {self.folder.path / name}")
            raise
        finally:
            coordinator.save = coordinator.progress.keep = lambda: None
        if any(entrant.source.origin == PROGRAM for entrant in study.players):
            coordinator.hosts.close_idle()  # a program may write its log only as it ends
        self._save(place, rows, final=True)

    def finish(self, outcome: Result) -> None:
        self._describe()
        drawn = write_drawn(self.folder, self._manifest, drawn_files(self.plan, outcome), self.home)
        kept = {*drawn, *self._layout.copies, *self._played_files()}
        self.folder.remove(sorted(self._manifest["files"].keys() - kept - self.folder.edits()))
        hashes = {name: self._manifest["files"][name] or file_digest(self.folder.path / name) for name in sorted(kept)}
        self.folder.seal(self._manifest | {"finished": True, "files": hashes})
        if self._in_attempt:
            self.home.publish(self.folder)
        for attempt in self.home.attempts() if self.overwrite else ():
            self.home.drop(attempt)
        self.plan.note_folders(outcome, self.home.path, kept)


def drawn_files(plan: Plan, outcome: Result) -> dict[str, bytes]:
    """All that follows from the tallies, by its name in the folder."""
    results: Sequence[Result] = outcome.studies if isinstance(outcome, ExperimentResult) else [outcome]
    folders = [plan.folder(place) for place in range(len(results))]
    files = export.files(outcome._pages, ["", *folders] if plan.experiment else folders)
    for folder, result in [("", outcome), *zip(folders, results, strict=True)]:
        texts = {RESULT: as_json(result.to_dict())} | result._extra_files("../" if folder else "")
        files |= {name_in(folder, name): text.encode() for name, text in texts.items()}
    return files
