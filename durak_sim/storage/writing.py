"""A plan in its run folder: where it is played, what is saved, and how it takes the place of what was there.

An *attempt* is a run folder within the user's, in which work is done that would displace earlier results. Its files
are moved up when it is finished. A `place` is a study's index in the plan.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from durak_sim.common.errors import StrategyError
from durak_sim.common.files import file_digest
from durak_sim.common.folder_names import MANIFEST, RESULT, TALLIES, name_in
from durak_sim.common.json_data import Json
from durak_sim.common.version import FORMAT
from durak_sim.report.export import REPORT
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledger, Ledgers
from durak_sim.storage.drawing import as_files_in, drawn_files, refuse_to_replace, way_to_the_top, write_drawn
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.game_rows import GameRows, files_of
from durak_sim.storage.manifest import entry_of
from durak_sim.storage.plan import Plan
from durak_sim.storage.relocating import note_copies, relocate_bases, relocate_experiment
from durak_sim.storage.results import has_a_program
from durak_sim.storage.resuming import StoredWork, work_to_build_on
from durak_sim.storage.row_tables import ROW_KINDS
from durak_sim.storage.sources import SourceLayout, Sources
from durak_sim.storage.tallies import TallyFile, is_tally_file
from durak_sim.storage.versions import current_versions
from durak_sim.studies.result import Result


def _sources_of(plan: Plan) -> Sources:
    players = []
    kept_files = []
    for study in plan.studies:
        for entrant in study.players:
            if entrant.made_by is None:  # a made player has no files but those of the study that made it
                players += [part.player for part in entrant.with_bases]
        kept_files += study.kept_files
    return Sources(dict.fromkeys(players), plan.named_files, kept_files)


def _has_tallies(folder: RunFolder) -> bool:
    """Whether the folder has the tallies of a single study, or of an experiment's first study."""
    paths = [folder.path / TALLIES, *folder.path.glob(f"01-*/{TALLIES}")]
    return any(is_tally_file(path) for path in paths)


def _can_go_on_in_place(earlier: StoredWork) -> bool:
    """Whether a run may go on in the folder of earlier work. A finished result stays until another is finished."""
    return not earlier.manifest["finished"] and not earlier.relabelled


def _link(source: Path, target: Path) -> None:
    """Makes a hard link, or else a copy. Files are replaced and never changed, so two folders can share one."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


class RunWriter:
    """Holds a folder for one plan. Make it, and use it, only under the folder's lock.

    `home` is the folder that the user named. The work is done in `folder`, which is `home` or an attempt in it.
    """

    def __init__(self, home: RunFolder, plan: Plan, overwrite: bool, coordinator: Coordinator) -> None:
        self.home = home
        self.plan = plan
        self._overwrite = overwrite
        self._coordinator = coordinator
        self._places = range(len(plan.studies))
        self._sources = _sources_of(plan)
        self._layout = SourceLayout(copies={}, sources={}, named={})  # the layout that was last written
        self._manifest: Json = {"files": {}}
        self.ledgers: list[Ledgers] = [{} for _ in plan.studies]
        self._is_fresh = [True for _ in plan.studies]  # whether a study has no games but those of a failed start
        self._failed_place: int | None = None  # of a fresh study that a player's fault has stopped

        earlier = work_to_build_on(home, plan, overwrite, coordinator)
        if earlier:
            self._build_on(earlier)
        path = self._choose_folder(earlier)
        self._is_in_attempt = path != home.path
        # The path is absolute, since a bot that plays in this process may change the working folder during its move.
        self.folder = RunFolder(path.absolute())
        self._tally_files = [TallyFile(self.folder.path / plan.folder(place) / TALLIES) for place in self._places]
        self._set_up_folder(earlier)

    # The names of the files that hold games

    def _played_files(self) -> list[str]:
        """The names of the tallies and the files of rows that the finished folder will have."""
        names = []
        for place, study in enumerate(self.plan.studies):
            for name in [TALLIES, *study.row_files]:
                names.append(name_in(self.plan.folder(place), name))
        return names

    def _row_files(self, folder: RunFolder, listed: Iterable[str], place: int) -> list[Path]:
        """Those of a folder's listed files that hold rows of one study, with their parts."""
        ours = [folder.path / name for name in listed]
        study_folder = folder.path / self.plan.folder(place)
        files = []
        for name in ROW_KINDS:
            files += files_of(study_folder / name, ours)
        return files

    # Starting

    def _build_on(self, earlier: StoredWork) -> None:
        """Takes the ledgers of earlier work, and notes the files that the players read for it."""
        self.plan.studies = earlier.plan.studies
        self.ledgers = earlier.ledgers
        for place in self._places:
            self._is_fresh[place] = not self.ledgers[place] or earlier.failed[place]
        for player, names in earlier.files_read:
            self._sources.note_names(player, names)

    def _choose_folder(self, earlier: StoredWork | None) -> Path:
        """The path at which to work. Raises Occupied if somebody else's file is in the way of the result.

        It is the folder of the earlier work if the run can go on there, else a new attempt if `home` holds a run, and
        else `home` itself.
        """
        has_listed_files = bool(self.home.listed())
        has_lost_manifest = not has_listed_files and _has_tallies(self.home)
        # Where the manifest is lost or damaged, files that are in the way are set aside at the end.
        if not has_lost_manifest:
            copies = self._sources.layout().copies
            refuse_to_replace(self.home, [MANIFEST, RESULT, REPORT, *copies, *self._played_files()])
        if earlier and _can_go_on_in_place(earlier):
            return earlier.folder.path
        if has_listed_files or has_lost_manifest:
            return self.home.new_attempt().path
        return self.home.path

    def _set_up_folder(self, earlier: StoredWork | None) -> None:
        """Gives the folder its manifest, and just the games that the run builds on."""
        files = dict.fromkeys(self.folder.listed())
        if earlier and _can_go_on_in_place(earlier):
            files |= earlier.manifest["files"]
            if "edited" in earlier.manifest:
                self._manifest["edited"] = earlier.manifest["edited"]
        self._manifest["files"] = files
        self.folder.remove_scratch_files()
        for place in self._places:
            if not self.ledgers[place]:
                self._remove_games(place)
        self._manifest["files"] |= dict.fromkeys(self._played_files())
        self._write_manifest_and_copies()
        if earlier and not _can_go_on_in_place(earlier):
            self._take_games_from(earlier.folder)

    def _remove_games(self, place: int) -> None:
        """Removes the tallies and the rows that the folder has of a study."""
        listed = self._manifest["files"]
        names = []
        tallies = name_in(self.plan.folder(place), TALLIES)
        if tallies in listed:
            names.append(tallies)
        for file in self._row_files(self.folder, listed, place):
            names.append(self.folder.name_of(file))
        self.folder.remove(names)

    def _take_games_from(self, earlier: RunFolder) -> None:
        """Brings the rows and the tallies of earlier work into the folder, and drops an attempt that had them."""
        listed = earlier.listed()
        for place, ledgers in enumerate(self.ledgers):
            if ledgers:
                self._link_rows(earlier, self._row_files(earlier, listed, place))
            self._tally_files[place].write(ledgers)
        if earlier.path != self.home.path:
            self.home.drop(earlier)

    def _link_rows(self, earlier: RunFolder, files: Sequence[Path]) -> None:
        names = [earlier.name_of(file) for file in files]
        if names:
            self._claim(names)
        for name in names:
            _link(earlier.path / name, self.folder.path / name)

    def start_afresh(self, places: Sequence[int]) -> None:
        """Drops the games of studies whose players have changed, and then enters the new players in the manifest."""
        for place in places:
            self._remove_games(place)
            self.ledgers[place] = {}
            self._is_fresh[place] = True
            self._tally_files[place] = TallyFile(self._tally_files[place].path)
        self._manifest["files"] |= dict.fromkeys(self._played_files())
        self._write_manifest_and_copies()

    # The manifest

    def _claim(self, names: Iterable[str]) -> None:
        """Lists files in the manifest without hashes, since their contents are still to change."""
        self._manifest["files"] |= dict.fromkeys(names)
        self.folder.seal(self._manifest)

    def _note_files_read(self) -> None:
        for player, paths in self._coordinator.files_read.items():
            self._sources.note_paths(player, paths)

    def _entry(self, place: int) -> Json:
        entry: Json = {"folder": self.plan.folder(place)}
        entry |= entry_of(self.plan.studies[place], self._layout.sources)
        if place == self._failed_place:
            entry["failed"] = True
        return entry

    def _unfinished_manifest(self) -> Json:
        """A manifest of the plan as it stands, with the files and the edits that are listed so far."""
        manifest = {
            "format": FORMAT,
            "finished": False,
            "versions": current_versions(),
            "experiment": self.plan.experiment,
            "studies": [self._entry(place) for place in self._places],
        }
        if self._is_in_attempt:
            manifest["attempt"] = True
        if "edited" in self._manifest:
            manifest["edited"] = self._manifest["edited"]
        manifest["files"] = self._manifest["files"]
        return manifest

    def _write_manifest_and_copies(self) -> None:
        """Writes the manifest, and the copies of the files that the players have read so far."""
        self._note_files_read()
        self._layout = self._sources.layout()
        for study in self.plan.studies:
            note_copies(study, self._layout)
        relocate_bases(self._layout)
        relocate_experiment(self._layout, self.plan)
        self._manifest = self._unfinished_manifest()
        contents = {name: copy.content for name, copy in self._layout.copies.items()}
        originals = {name: copy.original for name, copy in self._layout.copies.items()}
        self.folder.write(self._manifest, contents, like=originals)
        for study in self.plan.studies:
            if study.withheld:
                self._coordinator.progress.warn(study.note_on_withheld())

    # Saving a study while it plays

    def _open_rows(self, place: int, name: str) -> GameRows:
        request = self.plan.studies[place].requests[0]
        path = self._tally_files[place].path.with_name(name)
        ledger = self.ledgers[place].setdefault(request.label, Ledger())
        ours = self._row_files(self.folder, self._manifest["files"], place)

        def claim(part: Path) -> None:
            self._claim([self.folder.name_of(part)])

        return GameRows(path, request.job, ledger, ours, claim)

    def _save(self, place: int, row_files: Sequence[GameRows], final: bool = False) -> None:
        """Saves a study's games. No tally is saved before the files that it rests on are in the manifest."""
        self._note_files_read()
        if self._sources.layout().sources != self._layout.sources:
            self._write_manifest_and_copies()
        for rows in row_files:
            rows.flush()
        self._tally_files[place].write(self.ledgers[place], final)
        if final:
            for rows in row_files:
                rows.join()

    def _write_files_so_far(self, place: int) -> list[str]:
        """Writes a study's interim files, which are of use even if it stops early, and returns their names."""
        study_folder = self.plan.folder(place)
        texts = self.plan.studies[place].files_so_far(self.ledgers[place], way_to_the_top(study_folder))
        if not texts:
            return []
        return write_drawn(self.folder, self._manifest, as_files_in(study_folder, texts), self.home)

    def _save_after_error(self, place: int, row_files: Sequence[GameRows], error: BaseException) -> None:
        """Keeps what a stopped study has played. A player's fault before any game was counted leaves no files."""
        is_players_fault = isinstance(error, StrategyError)
        if is_players_fault and self._is_fresh[place]:
            self._failed_place = place
            self._write_manifest_and_copies()
        self._save(place, row_files)
        if is_players_fault and not any(file.path.exists() for file in self._tally_files):
            self._discard_folder()
            return
        for name in self._write_files_so_far(place):
            self._coordinator.progress.show(f"What was found so far is in {self.folder.path / name}")

    def _discard_folder(self) -> None:
        if self._is_in_attempt:
            self.home.drop(self.folder)
        else:
            self.folder.clear()

    @contextmanager
    def saving(self, place: int) -> Iterator[None]:
        """Saves a study's work while it plays, and again when it ends, even by an error."""
        study = self.plan.studies[place]
        coordinator = self._coordinator
        row_files = [self._open_rows(place, name) for name in study.row_files]
        coordinator.save = lambda: self._save(place, row_files)
        coordinator.progress.keep = lambda: self._write_files_so_far(place)
        try:
            yield
        except BaseException as error:
            with suppress(OSError):
                self._save_after_error(place, row_files, error)
            raise
        finally:
            coordinator.save = lambda: None
            coordinator.progress.keep = lambda: None
        if has_a_program(study):
            coordinator.hosts.close_idle()  # a program may write its log only as it ends
        self._save(place, row_files, final=True)

    # Finishing

    def _seal_as_finished(self, names: set[str]) -> None:
        """Writes the last manifest, in which just these files are listed and each has its hash."""
        hashes = {}
        for name in sorted(names):
            listed_hash = self._manifest["files"][name]
            hashes[name] = listed_hash if listed_hash else file_digest(self.folder.path / name)
        self.folder.seal(self._manifest | {"finished": True, "files": hashes})

    def finish(self, outcome: Result) -> None:
        """Writes the report, removes what only the unfinished run needed, and puts the result in `home`."""
        self._write_manifest_and_copies()
        drawn = write_drawn(self.folder, self._manifest, drawn_files(self.plan, outcome), self.home)
        kept = {*drawn, *self._layout.copies, *self._played_files()}
        leftovers = self._manifest["files"].keys() - kept - self.folder.edits()
        self.folder.remove(sorted(leftovers))
        self._seal_as_finished(kept)
        if self._is_in_attempt:
            self.home.publish(self.folder)
        if self._overwrite:
            for attempt in self.home.attempts():
                self.home.drop(attempt)
        self.plan.note_folders(outcome, self.home.path, kept)
