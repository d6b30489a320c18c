"""`verify`: proving a run folder again, by its hashes and by replaying its deals."""

import random
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from durak_sim.common.errors import DurakError, InputError
from durak_sim.common.files import StrPath, user_path
from durak_sim.common.folder_names import TALLIES, name_in
from durak_sim.common.json_data import Json, as_stored
from durak_sim.common.wording import joined
from durak_sim.players.specs import Spec
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.storage.execute import RunSettings, compile_all
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.made_players import is_what_was_made
from durak_sim.storage.manifest import entrants_in, study_in
from durak_sim.storage.replays import Retraced, StoredBlock, blocks_of, replay_all, replay_for, retrace
from durak_sim.storage.stored_figures import corrected_figures, note_on_corrections
from durak_sim.storage.tallies import TallyFile
from durak_sim.storage.trusted_players import CannotReplay, PlayerFinder, read_given
from durak_sim.studies.study import Study

SAMPLE_SECONDS = 2.0  # no further batch of a study's sample starts after this


@dataclass
class Verdict:
    """A verdict that is true if the folder is sound. `faults` names each damage, and each skipped replay."""

    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: int = 0
    blocks: int = 0
    replayed: int = 0
    games: int = 0
    games_replayed: int = 0

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def __bool__(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        answer = "Verified" if self else "NOT verified"
        work = f"checked {self.files:,} files, and replayed {self.replayed:,} of {self.blocks:,} blocks"
        if self.games and not self.faults:  # the games of a study that could not be replayed are not counted
            work += f" ({self.games_replayed:,} of {self.games:,} games)"
        return "\n".join([*self.notes, *self.faults, f"{answer}: {work}."])


def _check_tallies_fit(study: Study[Any], ledgers: Ledgers, retraced: Retraced) -> None:
    """Raises DurakError unless the ledgers have just what the study asks for, and lead to what it has stored."""
    if retraced.found is None:
        raise DurakError("the tallies lack deals that the study asks for")
    stored_deals = {label: ledger.deals for label, ledger in ledgers.items()}
    asked_deals = {label: request.deals for label, request in retraced.asked.items()}
    if stored_deals != asked_deals:
        raise DurakError("the tallies hold deals that the study does not ask for")
    for key, stored_value in study.found.items():
        if as_stored(retraced.found.get(key)) != stored_value:
            raise DurakError("its tallies lead to another outcome than the stored one")


def _check_entrants_kept_apart(study: Study[Any], asked: Mapping[str, Request]) -> None:
    """Raises DurakError if two strategies were played as one, as in release 1.0 if one function made both."""
    seated: set[int] = set()
    for request in asked.values():
        seated.update(id(entrant) for entrant in request.job.entrants)
    for first, second in combinations(study.entrants, 2):
        were_merged = first.identity == second.identity and id(first) in seated and id(second) not in seated
        if were_merged and first.player.source.variable != second.player.source.variable:
            raise DurakError(f"{first.name} and {second.name} differ, but were played as one. Play the study again")


@dataclass
class _Verifier:
    """Checks the parts of a finished folder, and enters what it finds in the verdict."""

    folder: RunFolder
    manifest: Json
    finder: PlayerFinder
    coordinator: Coordinator
    replays_everything: bool
    verdict: Verdict

    @property
    def _version(self) -> str:
        """The version of durak-sim that wrote the folder."""
        return self.manifest["versions"]["durak-sim"]

    def verify_files(self) -> None:
        self.verdict.files = len(self.manifest["files"])
        for name, listed_hash in self.manifest["files"].items():
            if damage := self.folder.damage(name, listed_hash):
                self.verdict.faults.append(damage)
        for name in self.manifest.get("edited", ()):
            self.verdict.note(f"{self.folder.path / name} was edited by hand after the run, so it was not checked.")

    def verify_studies(self) -> None:
        for number, entry in enumerate(self.manifest["studies"], 1):
            try:
                self._verify_study(number, entry)
            except CannotReplay as error:
                self.verdict.faults.append(f"Study {number} was not replayed: {error}.")
            except InputError:
                raise
            except DurakError as error:
                tallies = name_in(entry["folder"], TALLIES)
                cause = str(error).rstrip(".")
                self.verdict.faults.append(f"Study {number}, {tallies}: {cause}.")

    def _verify_study(self, number: int, entry: Json) -> None:
        """Raises DurakError at the study's first fault."""
        folder = self.folder
        with folder.reporting_damage():
            if study_in(folder, entry).is_superseded:
                self.verdict.note(
                    f"Study {number}: the method of {entry['kind']} has changed since durak-sim {self._version}, so "
                    "only the hashes of its files were checked. Its command would do it again."
                )
                return
            tally_file = TallyFile(folder.inside(name_in(entry["folder"], TALLIES)))
            ledgers = tally_file.read_unchecked()
            self.verdict.blocks += sum(len(ledger.blocks) for ledger in ledgers.values())
            if nondeterministic := entry.get("unsteady"):
                raise CannotReplay(
                    f"{joined(nondeterministic)} did not repeat the same games, so it cannot be verified"
                )
            study = study_in(folder, entry, self.finder.revive)
            retraced = retrace(study, ledgers)
            _check_tallies_fit(study, ledgers, retraced)
            _check_entrants_kept_apart(study, retraced.asked)
            self._check_made_players(study)
            blocks = blocks_of(retraced.asked, ledgers)
            self.verdict.games += sum(stored.games for stored in blocks)
        compile_all([study])
        self._verify_blocks(blocks)
        self._verify_figures(number, entry, ledgers)

    def _check_made_players(self, study: Study[Any]) -> None:
        """Raises DurakError unless each study:NAME is the player that its study came to."""
        for player in study.players:
            if player.made_by is not None:
                maker = study_in(self.folder, self.manifest["studies"][player.made_by])
                if not is_what_was_made(player, maker):
                    raise DurakError(f"{player.name} is not the player that study {player.made_by + 1} came to")

    def _verify_blocks(self, blocks: list[StoredBlock]) -> None:
        """Replays all blocks or a sample. The sample is random, so that each verification checks different blocks."""
        random.shuffle(blocks)
        if self.replays_everything:
            replays = replay_all(blocks, self.coordinator)
        else:
            replays = replay_for(SAMPLE_SECONDS, blocks, self.coordinator)
        self.verdict.replayed += len(replays)
        self.verdict.games_replayed += sum(replay.stored.games for replay in replays)
        mismatches = [replay.stored for replay in replays if not replay.agrees]
        if mismatches:
            first = min(mismatches, key=lambda stored: (stored.label, stored.block.start))
            raise DurakError(f"{len(mismatches):,} blocks replay to other tallies, first {first}")

    def _verify_figures(self, number: int, entry: Json, ledgers: Ledgers) -> None:
        with self.folder.reporting_damage():
            corrected = corrected_figures(self.folder, entry, ledgers, self._version)
        if corrected:
            note = note_on_corrections(self.folder, self._version, corrected)
            self.verdict.note(f"Study {number}: {note}")


def _withheld_hashes(manifest: Json) -> set[str]:
    """The hashes of the files that the players may read and that the folder has no copy of."""
    hashes: set[str] = set()
    for entry in manifest["studies"]:
        for entrant in entrants_in(entry):
            source = entrant.source
            hashes.update(source.files[name] for name in source.withheld)
    return hashes


def verify_folder(
    path: StrPath, given: Sequence[Spec], everything: bool, stored_source: bool, settings: RunSettings
) -> Verdict:
    """Checks a folder's files, and replays a sample of its blocks, or `everything`.

    `given` are the players and files that the user trusts. With `stored_source`, the folder's own code is run too.
    """
    folder = RunFolder(user_path(path))
    verdict = Verdict()
    coordinator = settings.coordinator()
    manifest = folder.settle_and_read_manifest()
    with folder.reporting_damage():
        withheld_hashes = _withheld_hashes(manifest)
    finder = PlayerFinder(folder, read_given(given, withheld_hashes), stored_source, verdict.note)
    if not manifest["finished"]:
        return Verdict([f"The run in {path} is not finished. The command that started it carries it on."])
    verifier = _Verifier(folder, manifest, finder, coordinator, everything, verdict)
    verifier.verify_files()
    with closing(coordinator):
        coordinator.progress.begin("verify", None)
        verifier.verify_studies()
    return verdict
