"""A plan: the studies that are played together and share a run folder."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from durak_sim.common.files import user_path
from durak_sim.common.folder_names import name_in
from durak_sim.common.json_data import Json
from durak_sim.common.values import keyed
from durak_sim.common.version import FORMAT
from durak_sim.report.export import REPORT
from durak_sim.storage.numbering import name_among
from durak_sim.storage.overview import ExperimentResult, overview
from durak_sim.studies import module_of
from durak_sim.studies.options import all_options
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

KINDS = {options.kind: options for options in all_options()}


def study_of(kind: str, options: Mapping[str, Any]) -> type[Study[Any]]:
    """The class of a study with these options. It is imported only now, since most import pandas and SciPy."""
    if kind == "tournament" and keyed(options).get("vary"):
        from durak_sim.studies.tournament.leagues import Leagues

        return Leagues
    module = import_module(module_of(KINDS[kind].kind))
    return getattr(module, kind.capitalize())


def folder_of(place: int, kind: str) -> str:
    """The name of the folder of an experiment's study, within the run folder."""
    return f"{place + 1:02}-{kind}"


def study_results(outcome: Result) -> list[Result]:
    """The result of each study, from that of a whole plan."""
    return outcome.studies if isinstance(outcome, ExperimentResult) else [outcome]


class _StudyFiles(NamedTuple):
    home: Path  # the run folder
    listed: Collection[str]  # the names of all the files in it
    folder: str  # the study's folder, within the run folder

    def path_of(self, name: str) -> Path:
        """Where a file of the study is."""
        return self.home / name_among(name_in(self.folder, name), self.listed)


@dataclass
class Plan:
    studies: list[Study[Any]]
    experiment: Json | None = None  # its title, its file and that file's copy; None for a single study
    threads: int | None = None
    table: Mapping[str, Any] = field(default_factory=dict)  # the experiment, as it was read

    def folder(self, place: int) -> str:
        """The name of a study's folder within the run folder. It is empty for a single study."""
        if not self.experiment:
            return ""
        return folder_of(place, self.studies[place].kind)

    @property
    def named_files(self) -> list[Path]:
        """The experiment file, if there is one, and the files that the studies' options name."""
        files = []
        if self.experiment and self.experiment["file"]:
            files.append(user_path(self.experiment["file"]))
        for study in self.studies:
            files += study.named_files
        return files

    def note_folders(self, outcome: Result, home: Path, listed: Collection[str]) -> None:
        """Tells each study's result where its files are. `listed` names all files in the run folder `home`."""
        for place, result in enumerate(study_results(outcome)):
            files = _StudyFiles(home, listed, self.folder(place))
            result._kept_in(files.path_of)
        if any(name.startswith(Path(REPORT).stem) for name in listed):  # an unfinished run may have no page
            outcome._report_file = _StudyFiles(home, listed, folder="").path_of(REPORT)

    def outcome(self, results: Sequence[Result]) -> Result:
        """The result of the whole plan, from that of each study."""
        if not self.experiment:
            return results[0]
        data = {"format": FORMAT, "studies": [result._data for result in results]}
        pages = [overview(self.experiment, results)]
        for result in results:
            pages += result._pages
        return ExperimentResult(data, pages, None, list(results))


def single(kind: str, options: Mapping[str, Any], folder: Path = Path()) -> Plan:
    """The plan of one study, from its options as they were typed. Paths are relative to `folder`."""
    options = dict(options)
    if "strategy" in options and "strategies" not in options and KINDS[kind].of_one_player:
        options["strategies"] = options.pop("strategy")
    study = study_of(kind, options).plan(options, folder)
    return Plan([study])
