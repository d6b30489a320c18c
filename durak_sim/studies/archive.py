"""A plan in its run folder: what may be carried on, what is saved, and what is read back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from durak_sim.errors import DurakError, InputError
from durak_sim.files import StrPath, file_digest, write_file, writing_to
from durak_sim.plugins.entrants import Entrant
from durak_sim.report import export
from durak_sim.runner.folder import GAMES, MANIFEST, RESULT, TALLIES, Json, RunFolder, as_json, as_stored, differences
from durak_sim.runner.game_rows import GameRows
from durak_sim.runner.ledger import Books, Ledger
from durak_sim.runner.tallies import TallyFile
from durak_sim.studies.plans import KINDS, ExperimentResult, Plan
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study


class Occupied(InputError):
    """The folder holds something else."""


def within(folder: str, name: str) -> str:
    return str(PurePosixPath(folder) / name)


def _essence(stored: Json) -> Json:
    """What decides a study's tallies, short of how many there are."""
    growing = KINDS[stored["kind"]].growing if stored["kind"] in KINDS else ()
    options = {name: value for name, value in stored["options"].items() if name not in ("title", "file", *growing)}
    cast = {
        f"{role} {place}": {"name": own["name"], "values": own["values"], "source": own["source"]["hash"]}
        for role, key in (("strategy", "strategies"), ("opponent", "against"))
        for place, own in enumerate(stored[key], 1)
    }
    return {"kind": stored["kind"], "rule": stored["rules"], **options, **cast}


def _conflicts(stored: Json, study: Study[Any], books: Books, finished: bool) -> list[str]:
    new = as_stored(study.to_dict())
    if stored["kind"] != new["kind"]:
        return [f"it is a {stored['kind']} there and a {new['kind']} here"]
    if found := list(differences(_essence(stored), _essence(new))):
        return found
    asked = {request.label: request.deals for request in study.requests}
    fits = asked and all(ledger.deals <= asked.get(name, 0) for name, ledger in books.items())
    # A run that was cut short may be asked for less than at first, as long as nothing played is dropped.
    loose = study.growing[:1] if fits and not finished else ()
    return [
        f"{name} is {stored['options'][name]:,} there and only {new['options'][name]:,} here"
        for name in study.growing
        if new["options"][name] < stored["options"][name] and name not in loose
    ]


class Archive:
    """Holds the folder for one plan. Make it, and use it, only under the folder's lock."""

    def __init__(self, folder: RunFolder, plan: Plan, overwrite: bool) -> None:
        self.folder, self.plan = folder, plan
        self.files = [TallyFile(folder.path / plan.folder(place) / TALLIES) for place in range(len(plan.studies))]
        self.books: list[Books] = [{} for _ in plan.studies]
        self._rows: dict[int, GameRows] = {}
        self._sources = folder.sources([entrant for study in plan.studies for entrant in study.everyone])
        self._listed: set[str] = set()
        if (folder.path / MANIFEST).exists():
            try:
                self._take_over(overwrite)
            except InputError:
                raise
            except DurakError as error:
                raise DurakError(f"{error} Choose another --out, or add --overwrite to start afresh.") from None
        elif (strangers := folder.strangers()) and not overwrite:
            raise Occupied(
                f"{folder.path} is not a run folder, and holds {strangers[0].name}. "
                "Choose another --out, or add --overwrite to write among its files."
            )
        self._fresh = [not books for books in self.books]
        for place, fresh in enumerate(self._fresh):
            if fresh:
                folder.remove([within(plan.folder(place), name) for name in (TALLIES, GAMES)])
        folder.sweep_up()
        self._listed |= {*self._sources, *self._played_files()}
        folder.write_manifest(self._manifest(), self._listed, finished=False)
        for name, content in self._sources.items():
            write_file(folder.path / name, content)

    def _take_over(self, overwrite: bool) -> None:
        folder, plan = self.folder, self.plan
        if overwrite:
            with suppress(DurakError):
                folder.remove(list(folder.read_manifest()["files"]))
            return
        manifest = folder.read_manifest()
        for place, stored in enumerate(manifest["studies"]):
            path = folder.inside(within(stored["folder"], TALLIES))
            books = TallyFile(path).read() if path.exists() else {}
            if not books and not manifest["finished"]:
                continue
            if place >= len(plan.studies) or bool(manifest["experiment"]) != bool(plan.experiment):
                found = [f"they are of {'an experiment with a' if manifest['experiment'] else 'one'} {stored['kind']}"]
            else:
                found = _conflicts(stored, plan.studies[place], books, manifest["finished"])
            if found:
                which = f"in study {place + 1}, " * bool(plan.experiment)
                raise Occupied(
                    f"{folder.path} holds other results: {which}{'; '.join(found[:4])}. "
                    "Choose another --out, or add --overwrite to replace them."
                )
            self.books[place] = books
        self._listed = set(manifest["files"])

    def _played_files(self) -> list[str]:
        return [
            within(self.plan.folder(place), name)
            for place, study in enumerate(self.plan.studies)
            for name in (TALLIES, GAMES)[: 1 + getattr(study.options, "per_game", False)]
        ]

    def _manifest(self) -> Json:
        studies = [{"folder": self.plan.folder(place)} | own.to_dict() for place, own in enumerate(self.plan.studies)]
        return {"experiment": self.plan.experiment, "studies": studies}

    def start(self, place: int) -> None:
        study = self.plan.studies[place]
        if getattr(study.options, "per_game", False):
            ((name, job, _),) = study.requests
            path = self.files[place].path.with_name(GAMES)
            self._rows[place] = GameRows(path, job, self.books[place].setdefault(name, Ledger()))

    def save(self, place: int, final: bool = False) -> None:
        if rows := self._rows.get(place):
            rows.flush()
        self.files[place].write(self.books[place], final)
        if rows and final:
            rows.join()

    def abandon(self, place: int) -> None:
        """After a strategy's fault, so that the mended strategy finds no tallies of the faulty one in its way."""
        if self._fresh[place]:
            self.folder.remove([within(self.plan.folder(place), name) for name in (TALLIES, GAMES)])
            if not any(file.path.exists() for file in self.files):
                self.folder.remove([*self._listed, MANIFEST])

    def finish(self, outcome: Result) -> None:
        drawn = drawn_files(self.plan, outcome)
        # Listed before they are written, so that no file is ever there unknown to the manifest.
        self.folder.write_manifest(self._manifest(), {*self._listed, *drawn}, finished=False)
        for name, content in drawn.items():
            write_file(self.folder.path / name, content)
        kept = {*drawn, *self._sources, *self._played_files()}
        self.folder.remove(sorted(self._listed - kept))
        self.folder.write_manifest(self._manifest(), kept, finished=True)


def drawn_files(plan: Plan, outcome: Result) -> dict[str, bytes]:
    """All that follows from the tallies, by its name in the folder."""
    results: Sequence[Result] = outcome.studies if isinstance(outcome, ExperimentResult) else [outcome]
    folders = [plan.folder(place) for place in range(len(results))]
    files = export.files(outcome._pages, [""] * bool(plan.experiment) + folders)
    for folder, result in [("", outcome), *zip(folders, results, strict=True)]:
        texts = {RESULT: as_json(result.to_dict())} | result._extra_files()
        files |= {within(folder, name): text.encode() for name, text in texts.items()}
    return files


@contextmanager
def reading(folder: RunFolder) -> Iterator[None]:
    """A manifest may come from anywhere, so whatever does not fit together is damage."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, OSError) as error:
        raise DurakError(f"{folder.path} is damaged: {type(error).__name__}: {error}") from None


def stored_plan(manifest: Json, revive: Callable[[Entrant], Entrant] = lambda entrant: entrant) -> Plan:
    return Plan([KINDS[own["kind"]].from_dict(own, revive) for own in manifest["studies"]], manifest["experiment"])


def _read(folder: RunFolder, manifest: Json) -> tuple[Plan, Result]:
    if not manifest["finished"]:
        raise DurakError(f"the run in {folder.path} is not finished. The command that started it carries it on.")
    with reading(folder):
        plan, results = stored_plan(manifest), []
        for place, study in enumerate(plan.studies):
            name = within(plan.folder(place), TALLIES)
            if damage := folder.damage(name, manifest["files"][name]):
                raise DurakError(damage)
            results.append(study.result(TallyFile(folder.inside(name)).read()))
        return plan, plan.outcome(results)


def load(path: StrPath) -> Result:
    """The result that a run folder holds. No stored code is run."""
    folder = RunFolder(Path(path))
    return _read(folder, folder.read_manifest())[1]


def report(path: StrPath) -> Result:
    """Draws a run folder's report, figures and tables again from its tallies. No stored code is run."""
    folder = RunFolder(Path(path))
    folder.read_manifest()
    with folder.locked(), writing_to(path):
        manifest = folder.read_manifest()
        plan, outcome = _read(folder, manifest)
        for name, content in drawn_files(plan, outcome).items():
            write_file(folder.inside(name), content)
            manifest["files"][name] = file_digest(folder.inside(name))
        folder.seal(manifest)
    return outcome
