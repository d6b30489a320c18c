"""Whether the tallies in a run folder are those of a plan, so that it may build on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from durak_sim.common.errors import DurakError, InputError
from durak_sim.common.folder_names import TALLIES, name_in
from durak_sim.common.json_data import Json, as_stored, differences
from durak_sim.common.wording import joined
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.fingerprint import IN_THIS_PROCESS
from durak_sim.players.identity.source import BUILT_IN, PYTHON
from durak_sim.players.player import Player
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.storage.folder import RunFolder, versions
from durak_sim.storage.legacy import describes
from durak_sim.storage.manifest import study_in
from durak_sim.storage.plan import Plan
from durak_sim.storage.replays import mismatch, nondeterministic_entrants
from durak_sim.storage.sources import changed_files
from durak_sim.storage.tallies import TallyFile
from durak_sim.studies.study import Study


class Occupied(InputError):
    """The folder holds something else."""


@contextmanager
def reporting_damage(folder: RunFolder) -> Iterator[None]:
    """A manifest may come from anywhere, so whatever does not fit together is damage."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, OSError) as error:
        raise DurakError(f"{folder.path} is damaged: {type(error).__name__}: {error}") from None


def read_ledgers(folder: RunFolder, stored: Json) -> Ledgers:
    path = folder.inside(name_in(stored["folder"], TALLIES))
    return TallyFile(path).read() if path.exists() else {}


class StoredWork:
    """What a folder has for each study of a plan. Raises Occupied if the plan would drop or mix any of it."""

    def __init__(self, folder: RunFolder, plan: Plan) -> None:
        self.folder = folder
        self.plan = plan
        self.manifest = folder.read_manifest()
        self.ledgers: list[Ledgers] = [{} for _ in plan.studies]
        self.relabelled = False  # whether a ledger has another label here than in the folder
        self.failed = [False] * len(plan.studies)  # whether a study began here, and was stopped by a player's fault
        self.files_read: list[tuple[Player, list[str]]] = []
        self._excused: dict[Any, list[str]] = {}  # by a player's code, the changed files for which a replay decides
        self._recoded: set[str] = set()  # the conflicts that are about a player's code or data
        for place, stored in enumerate(self.manifest["studies"]):
            ledgers = read_ledgers(folder, stored)
            if not (ledgers or self.manifest["finished"]):
                continue
            found = self._conflicts(place, stored, ledgers)
            if found and not (stored.get("failed") and self._recoded.issuperset(found)):
                raise self._refusal(place, "; ".join(found[:4]))
            # A player that has been mended since its fault starts afresh.
            self.failed[place] = bool(stored.get("failed"))

    @property
    def deals(self) -> int:
        return sum(ledger.deals for ledgers in self.ledgers for ledger in ledgers.values())

    def _refusal(self, place: int, cause: str) -> Occupied:
        which = f"in study {place + 1}, " if self.plan.experiment else ""
        return Occupied(
            f"{self.folder.path} holds other results: {which}{cause}. "
            "Choose another --out, or add --overwrite to replace them."
        )

    def _changes(self, old: Entrant, new: Entrant, role: str = "") -> list[str]:
        if old.members and len(old.members) == len(new.members):
            return [
                change for pair in zip(old.members, new.members, strict=True) for change in self._changes(*pair, role)
            ]
        texts = {name: one.default for name, one in new.parameters.items() if one.kind is str}
        sides = [as_stored({"name": entrant.spec, "values": texts | entrant.values}) for entrant in (old, new)]
        found = list(differences(sides[0], sides[1], role))
        if old.base and new.base:
            found += self._changes(old.base, new.base, f"{role} base")
        if old.spec == new.spec and (change := self._change_of_code(old, new)):
            self._recoded.add(conflict := f"the {role} {change}")
            found.append(conflict)
        return found

    def _change_of_code(self, old: Entrant, new: Entrant) -> str:
        stored = old.source
        player = new.player
        if BUILT_IN in (stored.origin, new.source.origin):
            return "" if stored.origin == new.source.origin else "is a built-in in only one of the two"
        if old.base and new.base:  # a playbook's notes and title have no say in its play
            return "" if old.lines == new.lines else f"source has changed, in {stored.main}"
        # Only the same durak-sim and series of Python make the same fingerprint; elsewhere the replay decides.
        builds = [(one["engine"], one["python"].split(".")[:2]) for one in (self.manifest["versions"], versions())]
        changed = changed_files(stored, player)
        same_build = builds[0] == builds[1]
        if stored.origin == PYTHON and not same_build and describes(self.folder.path, stored, player.pieces):
            changed = [name for name in changed if name != stored.main]
        if files := [name for name in changed if name not in stored.volatile or name in new.source.files]:
            return f"source has changed, in {joined(files)}"
        if same_build and stored.fingerprint != new.source.fingerprint:
            if not stored.fingerprint.startswith(IN_THIS_PROCESS):
                return "code or a constant has changed"
            changed.append("its definition")
        self._excused[new.code_key] = changed
        self.files_read.append((player, [name for name in stored.files if name not in stored.volatile]))
        return ""

    def _conflicts(self, place: int, stored: Json, ledgers: Ledgers) -> list[str]:
        manifest = self.manifest
        if place >= len(self.plan.studies) or bool(manifest["experiment"]) != bool(self.plan.experiment):
            return [f"they are of {'an experiment with a' if manifest['experiment'] else 'one'} {stored['kind']}"]
        new = self.plan.studies[place]
        if stored["kind"] != new.kind:
            return [f"it is a {stored['kind']} there and a {new.kind} here"]
        with reporting_damage(self.folder):
            old = study_in(self.folder, stored)
        found = list(differences(_essence(old), _essence(new)))
        labels, unmatched = new.labels_for(old, self._changes)
        if found := found + unmatched:
            return found
        if old.is_superseded:  # the study is done again
            return []
        self.relabelled |= any(labels.get(name, name) != name for name in ledgers)
        ledgers = self.ledgers[place] = {labels.get(name, name): ledger for name, ledger in ledgers.items()}
        asked = {request.label: request.deals for request in new.requests}
        fits = asked and all(ledger.deals <= asked.get(name, 0) for name, ledger in ledgers.items())
        # A run that was cut short may be asked for less than at first, as long as nothing played is dropped.
        loose = new.growing[:1] if fits and not manifest["finished"] else ()
        sizes = {name: (getattr(old.options, name), getattr(new.options, name)) for name in new.growing}
        return [
            f"{name} is {there:,} there and only {here:,} here"
            for name, (there, here) in sizes.items()
            if here < there and name not in loose
        ]

    def confirm(self, coordinator: Coordinator) -> None:
        """Plays some stored deals again, since no hash sees everything that a strategy depends on."""
        with coordinator.uncounted():
            for place, (study, ledgers) in enumerate(zip(self.plan.studies, self.ledgers, strict=True)):
                before = self.manifest["studies"][place].get("unsteady", []) if ledgers else []
                doubtful = [entrant for entrant in study.players if ledgers and self._excused.get(entrant.code_key)]
                nondeterministic = nondeterministic_entrants(study, ledgers, coordinator) if doubtful else []
                for entrant in (entrant for entrant in doubtful if entrant.name in nondeterministic):
                    files = joined(self._excused[entrant.code_key])
                    raise self._refusal(place, f"{entrant.name} does not repeat its play, and {files} has changed")
                if ledgers and (wrong := mismatch(study, ledgers, coordinator, before)):
                    names = " or ".join(dict.fromkeys(entrant.name for entrant in wrong.job.entrants))
                    raise self._refusal(place, f"{names} has changed, since {wrong} now come to other tallies")


def _essence(study: Study[Any]) -> Json:
    """What decides a study's tallies, short of who plays and how many there are."""
    options = {
        name: value for name, value in study.options.stored().items() if name not in study.untallied + study.growing
    }
    return as_stored({"rule": study.rules.model_dump(), **options})
