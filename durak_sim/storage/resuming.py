"""Finding the tallies in a run folder that a plan may build on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from durak_sim.common.errors import DurakError, InputError
from durak_sim.common.folder_names import MANIFEST, TALLIES, name_in
from durak_sim.common.json_data import Json, as_stored, differences
from durak_sim.common.wording import joined
from durak_sim.players.player import Player
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.made_players import enter_stored_players
from durak_sim.storage.manifest import study_in
from durak_sim.storage.nondeterminism import nondeterministic_entrants
from durak_sim.storage.plan import Plan
from durak_sim.storage.player_changes import PlayerChanges
from durak_sim.storage.spot_check import SpotCheck
from durak_sim.storage.tallies import TallyFile
from durak_sim.studies.study import Study

MOST_CONFLICTS = 4  # in one refusal, so that it stays readable


class Occupied(InputError):
    """The folder holds something else."""


def read_ledgers(folder: RunFolder, entry: Json) -> Ledgers:
    """The ledgers of a study in the folder's manifest. There are none if it has saved nothing yet."""
    path = folder.inside(name_in(entry["folder"], TALLIES))
    return TallyFile(path).read() if path.exists() else {}


def _tallied_settings(study: Study[Any]) -> Json:
    """The rules and the options that decide a study's tallies, apart from who plays and how many games."""
    settings = {"rule": study.rules.model_dump()}
    for name, value in study.options.stored().items():
        if name not in study.untallied and name not in study.growing:
            settings[name] = value
    return as_stored(settings)


def _asks_for_all_of(study: Study[Any], ledgers: Ledgers) -> bool:
    """Whether the study is known to ask for every deal that the ledgers have."""
    asked_deals = {request.label: request.deals for request in study.requests}
    if not asked_deals:
        return False
    return all(ledger.deals <= asked_deals.get(label, 0) for label, ledger in ledgers.items())


class StoredWork:
    """What a folder has for each study of a plan. Raises Occupied if the plan would drop or mix any of it."""

    def __init__(self, folder: RunFolder, plan: Plan) -> None:
        self.folder = folder
        self.plan = replace(plan, studies=list(plan.studies))  # its studies get the made players of this folder
        self.manifest = folder.read_manifest()
        self.ledgers: list[Ledgers] = [{} for _ in plan.studies]
        self.relabelled = False  # whether a ledger has another label in the plan than in the folder
        self.failed = [False for _ in plan.studies]  # whether a player's fault stopped a study's first run
        self._players = PlayerChanges(folder.path, self.manifest["versions"])
        for place, entry in enumerate(self.manifest["studies"]):
            ledgers = read_ledgers(folder, entry)
            if ledgers or self.manifest["finished"]:
                self._take_over(place, entry, ledgers)

    @property
    def deals(self) -> int:
        total = 0
        for ledgers in self.ledgers:
            total += sum(ledger.deals for ledger in ledgers.values())
        return total

    @property
    def files_read(self) -> list[tuple[Player, list[str]]]:
        """The plan's players, each with the names of the files that it read in the stored games."""
        return self._players.files_read

    def _refusal(self, place: int, conflicts: Sequence[str]) -> Occupied:
        which = f"in study {place + 1}, " if self.plan.experiment else ""
        cause = "; ".join(conflicts[:MOST_CONFLICTS])
        return Occupied(
            f"{self.folder.path} holds other results: {which}{cause}. "
            "Choose another --out, or add --overwrite to replace them."
        )

    # Comparing the manifest with the plan

    def _take_over(self, place: int, entry: Json, ledgers: Ledgers) -> None:
        """Adopts the ledgers of a stored study for the plan's study at index `place`.

        Raises Occupied if the two studies conflict, or if the plan asks for less. Nothing is adopted, and the study
        starts afresh, if only the code of its players has changed since a fault, or if its method is superseded.
        """
        self._refuse_other_kind(place, entry["kind"])
        with self.folder.reporting_damage():
            old = study_in(self.folder, entry)
        enter_stored_players(self.plan, place, old)
        new = self.plan.studies[place]
        self.failed[place] = bool(entry.get("failed"))

        conflicts = list(differences(_tallied_settings(old), _tallied_settings(new)))
        new_labels, entrant_conflicts = new.labels_for(old, self._players.compare)
        conflicts += entrant_conflicts
        if conflicts:
            if self.failed[place] and self._players.about_code.issuperset(conflicts):
                return  # a player that has been mended since its fault starts afresh
            raise self._refusal(place, conflicts)
        if old.is_superseded:
            return  # the study is done again
        self._adopt(place, ledgers, new_labels)
        self._refuse_smaller(place, old)

    def _refuse_other_kind(self, place: int, stored_kind: str) -> None:
        was_experiment = bool(self.manifest["experiment"])
        if place >= len(self.plan.studies) or was_experiment != bool(self.plan.experiment):
            whole = f"an experiment that has {stored_kind} in it" if was_experiment else f"one {stored_kind}"
            raise self._refusal(place, [f"they are of {whole}"])
        kind = self.plan.studies[place].kind
        if stored_kind != kind:
            raise self._refusal(place, [f"the study is {stored_kind} there and {kind} here"])

    def _adopt(self, place: int, ledgers: Ledgers, new_labels: Mapping[str, str]) -> None:
        """Keeps the ledgers for a study, under the labels that the plan's study uses for them."""
        for label, ledger in ledgers.items():
            new_label = new_labels.get(label, label)
            self.ledgers[place][new_label] = ledger
            if new_label != label:
                self.relabelled = True

    def _refuse_smaller(self, place: int, old: Study[Any]) -> None:
        """Refuses a study that asks for less than the stored one did."""
        new = self.plan.studies[place]
        # A run that was cut short may be asked for less than at first, as long as nothing played is dropped.
        # `growing` names the options that may be raised, such as `games`. Only the first of them may be lowered.
        may_ask_for_less = _asks_for_all_of(new, self.ledgers[place]) and not self.manifest["finished"]
        conflicts = []
        for name in new.growing:
            if may_ask_for_less and name == new.growing[0]:
                continue
            there = getattr(old.options, name)
            here = getattr(new.options, name)
            if here < there:
                conflicts.append(f"{name} is {there:,} there and only {here:,} here")
        if conflicts:
            raise self._refusal(place, conflicts)

    # Comparing the tallies with the players

    def confirm_and_update(self, coordinator: Coordinator) -> None:
        """Plays some stored deals again, since no hash sees everything that a strategy depends on.

        Raises Occupied if a player has changed. The ledgers get the tallies that have been added since they were saved.
        """
        with coordinator.uncounted():
            for place, study in enumerate(self.plan.studies):
                if not self.ledgers[place]:
                    continue
                self._refuse_what_no_replay_can_confirm(place, coordinator)
                check = SpotCheck(study, self.ledgers[place], coordinator)
                check.update_ledgers()
                if check.mismatches:
                    self._refuse_mismatches(place, check, coordinator)

    def _refuse_what_no_replay_can_confirm(self, place: int, coordinator: Coordinator) -> None:
        """Refuses a nondeterministic player with changes that only a replay could show to be harmless."""
        study = self.plan.studies[place]
        changes = self._players.left_to_replay
        doubtful = [entrant for entrant in study.players if changes.get(entrant.code_key)]
        if not doubtful:
            return
        nondeterministic = nondeterministic_entrants(study, self.ledgers[place], coordinator)
        for entrant in doubtful:
            if entrant.name in nondeterministic:
                files = joined(changes[entrant.code_key])
                raise self._refusal(place, [f"{entrant.name} does not repeat its play, and {files} has changed"])

    def _refuse_mismatches(self, place: int, check: SpotCheck, coordinator: Coordinator) -> None:
        """Refuses the first mismatch that no nondeterministic player explains, and warns if a job has such a player."""
        known_names = self.manifest["studies"][place].get("unsteady", [])
        labels_with_chance = check.nondeterministic_labels(known_names)
        if labels_with_chance:
            coordinator.progress.warn("a strategy plays differently each time, so its results cannot be verified.")
        for stored in check.mismatches:
            if stored.label not in labels_with_chance:
                names = dict.fromkeys(entrant.name for entrant in stored.job.entrants)
                suspects = " or ".join(names)
                raise self._refusal(place, [f"{suspects} has changed, since {stored} now come to other tallies"])


def _work_at_home(home: RunFolder, plan: Plan, overwrite: bool) -> StoredWork | None:
    """The work in the run folder itself, and not in an attempt. With `overwrite`, only unfinished work counts."""
    if not (home.path / MANIFEST).exists():
        if overwrite:
            return None
        if strangers := home.strangers():
            raise Occupied(
                f"{home.path} is not a run folder, and holds {strangers[0].name}. "
                "Choose another --out, or add --overwrite to write among its files."
            )
        return None
    try:
        if overwrite and home.read_manifest()["finished"]:
            return None
        return StoredWork(home, plan)
    except DurakError as error:
        if overwrite:
            return None
        if isinstance(error, InputError):
            raise
        raise DurakError(f"{error} Choose another --out, or add --overwrite to start afresh.") from None


def work_to_build_on(home: RunFolder, plan: Plan, overwrite: bool, coordinator: Coordinator) -> StoredWork | None:
    """The stored work to resume, from the run folder or from an attempt in it. It is None if there is none.

    Candidates are tried from the most deals to the fewest, and the first that replays confirm is returned. An attempt
    that does not fit is skipped, but the folder's own work raises Occupied, unless `overwrite` is set.
    """
    at_home = _work_at_home(home, plan, overwrite)
    candidates = []
    for attempt in home.attempts():
        with suppress(DurakError):
            candidates.append(StoredWork(attempt, plan))
    if at_home:
        candidates.append(at_home)
    candidates.sort(key=lambda work: -work.deals)
    for work in candidates:
        try:
            work.confirm_and_update(coordinator)
        except Occupied:
            if work is at_home and not overwrite:
                raise
        else:
            return work
    return None
