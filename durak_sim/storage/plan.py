"""A plan: the studies that are played together and share a run folder."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from durak_sim.common.files import user_path
from durak_sim.common.folder_names import name_in
from durak_sim.common.json_data import Json
from durak_sim.common.version import FORMAT
from durak_sim.storage.folder import beside
from durak_sim.storage.overview import ExperimentResult, overview
from durak_sim.studies import module_of
from durak_sim.studies.options import all_options
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

KINDS = {options.kind: options for options in all_options()}


def study_of(kind: str) -> type[Study[Any]]:
    """Each is imported only when it is needed, since most take pandas and SciPy with them."""
    module = import_module(module_of(KINDS[kind].kind))
    return getattr(module, kind.capitalize())


@dataclass
class Plan:
    studies: list[Study[Any]]
    experiment: Json | None = None  # its title, its file and the copy of that; None for a single study
    threads: int | None = None
    table: Mapping[str, Any] = field(default_factory=dict)  # the experiment, as it was read

    def folder(self, place: int) -> str:
        return f"{place + 1:02}-{self.studies[place].kind}" if self.experiment else ""

    @property
    def named_files(self) -> list[Path]:
        own = [user_path(self.experiment["file"])] if self.experiment and self.experiment["file"] else []
        return own + [file for study in self.studies for file in study.named_files]

    def note_folders(self, outcome: Result, home: Path, files: Collection[str]) -> None:
        """`files` are those of the run folder."""

        def path_of(folder: str, name: str) -> Path:
            names = islice(beside(name_in(folder, name)), len(files))
            return home / next((other for other in names if other in files), name_in(folder, name))

        for place, result in enumerate(outcome.studies if isinstance(outcome, ExperimentResult) else [outcome]):
            result._kept_in(partial(path_of, self.folder(place)))

    def outcome(self, results: Sequence[Result]) -> Result:
        if not self.experiment:
            return results[0]
        data = {"format": FORMAT, "studies": [result._data for result in results]}
        pages = [overview(self.experiment, results), *(page for result in results for page in result._pages)]
        return ExperimentResult(data, pages, None, list(results))


def single(kind: str, options: Mapping[str, Any], folder: Path = Path()) -> Plan:
    options = dict(options)
    if "strategy" in options and "strategies" not in options and KINDS[kind].of_one_player:
        options["strategies"] = options.pop("strategy")
    return Plan([study_of(kind).plan(options, folder)])
