"""Whether the tallies in a run folder are those of a plan, so that it may build on them."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from durak_sim.errors import DurakError, InputError
from durak_sim.folder_names import TALLIES, name_in
from durak_sim.jobs.ledger import Books
from durak_sim.players.entrant import Entrant
from durak_sim.runner.coordinator import Coordinator
from durak_sim.store.folder import Json, RunFolder, as_stored, differences
from durak_sim.store.legacy import describes
from durak_sim.store.tallies import TallyFile
from durak_sim.studies.study import Study
from durak_sim.wording import joined
from durak_sim.workflow.plans import Plan, study_of
from durak_sim.workflow.rechecking import add_missing_wins, mismatch


class Occupied(InputError):
    """The folder holds something else."""


@contextmanager
def reading(folder: RunFolder) -> Iterator[None]:
    """A manifest may come from anywhere, so whatever does not fit together is damage."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, OSError) as error:
        raise DurakError(f"{folder.path} is damaged: {type(error).__name__}: {error}") from None


def stored_books(folder: RunFolder, stored: Json) -> Books:
    path = folder.inside(name_in(stored["folder"], TALLIES))
    return TallyFile(path).read() if path.exists() else {}


class StoredWork:
    """What a folder has for each study of a plan. Raises Occupied if the plan would drop or mix any of it."""

    def __init__(self, folder: RunFolder, plan: Plan) -> None:
        self.folder, self.plan, self.manifest = folder, plan, folder.read_manifest()
        self.books: list[Books] = [{} for _ in plan.studies]
        self.relabelled = False  # whether a ledger has another label here than in the folder
        for place, stored in enumerate(self.manifest["studies"]):
            books = stored_books(folder, stored)
            if (books or self.manifest["finished"]) and (found := self._conflicts(place, stored, books)):
                raise self._refusal(place, "; ".join(found[:4]))

    @property
    def deals(self) -> int:
        return sum(ledger.deals for books in self.books for ledger in books.values())

    def _refusal(self, place: int, cause: str) -> Occupied:
        which = f"in study {place + 1}, " if self.plan.experiment else ""
        return Occupied(
            f"{self.folder.path} holds other results: {which}{cause}. "
            "Choose another --out, or add --overwrite to replace them."
        )

    def _changes(self, old: Entrant, new: Entrant, role: str = "") -> list[str]:
        sides = [as_stored({"name": entrant.spec, "values": entrant.values}) for entrant in (old, new)]
        found, files = list(differences(sides[0], sides[1], role)), old.source.changed_files(new.source)
        if old.base and new.base:
            found += self._changes(old.base, new.base, f"{role} base")
        if files and not describes(self.folder.path, old.source, new.player.pieces):
            return [*found, f"the {role} source has changed, in {joined(files)}"]
        # Bytecode differs between series of Python; there the replay alone decides.
        same_python = self.manifest["versions"]["python"].split(".")[:2] == platform.python_version().split(".")[:2]
        if same_python and old.source.fingerprint not in ("", new.source.fingerprint):
            found.append(f"the {role} code or a constant has changed")
        return found

    def _conflicts(self, place: int, stored: Json, books: Books) -> list[str]:
        manifest = self.manifest
        if place >= len(self.plan.studies) or bool(manifest["experiment"]) != bool(self.plan.experiment):
            return [f"they are of {'an experiment with a' if manifest['experiment'] else 'one'} {stored['kind']}"]
        new = self.plan.studies[place]
        if stored["kind"] != new.kind:
            return [f"it is a {stored['kind']} there and a {new.kind} here"]
        with reading(self.folder):
            old = study_of(stored["kind"]).from_dict(stored)  # this fills in the options that have been added since
        found = list(differences(_essence(old), _essence(new)))
        labels, unmatched = new.labels_for(old, self._changes)
        if found := found + unmatched:
            return found
        self.relabelled |= any(labels.get(name, name) != name for name in books)
        books = self.books[place] = {labels.get(name, name): ledger for name, ledger in books.items()}
        asked = {request.label: request.deals for request in new.requests}
        fits = asked and all(ledger.deals <= asked.get(name, 0) for name, ledger in books.items())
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
            for place, (study, books) in enumerate(zip(self.plan.studies, self.books, strict=True)):
                if books and (wrong := mismatch(study, books, coordinator)):
                    names = " or ".join(dict.fromkeys(entrant.name for entrant in wrong.job.entrants))
                    raise self._refusal(place, f"{names} has changed, since {wrong} now come to other tallies")
                add_missing_wins(study, books, coordinator)


def _essence(study: Study[Any]) -> Json:
    """What decides a study's tallies, short of who plays and how many there are."""
    options = {
        name: value for name, value in study.options.stored().items() if name not in study.untallied + study.growing
    }
    return as_stored({"rule": study.rules.model_dump(), **options})
