"""A plan: the studies that are played together and share a run folder. An experiment file holds one."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from durak_sim.errors import DurakError, InputError, unknown
from durak_sim.files import StrPath, read_toml, user_path
from durak_sim.folder_names import name_in
from durak_sim.report.page import Chart, Page, Table
from durak_sim.report.text import interval
from durak_sim.shell import join_command
from durak_sim.store.folder import FORMAT, Json, beside
from durak_sim.studies.options import RECORDED, all_options
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study
from durak_sim.values import MAX_THREADS, keyed, listed, named_whole, word
from durak_sim.wording import clipped

KINDS = {options.kind: options for options in all_options()}
MAX_STUDIES = 500
OF_ONE_PLAYER = ("tune", "ablate", "discover")  # these also take the key `strategy`


def study_of(kind: str) -> type[Study[Any]]:
    """Each is imported only when it is needed, since most take pandas and SciPy with them."""
    return getattr(import_module(f"durak_sim.studies.{KINDS[kind].kind}"), kind.capitalize())


@dataclass(repr=False, eq=False)
class ExperimentResult(Result):
    """The result of an experiment. `studies` holds each study's own, in the order of the file."""

    studies: list[Result]


@dataclass
class Plan:
    studies: list[Study[Any]]
    experiment: Json | None = None  # its title, its file and the copy of that; None for a single study
    threads: int | None = None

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
        pages = [_overview(self.experiment, results), *(page for result in results for page in result._pages)]
        return ExperimentResult(data, pages, None, list(results))


def _overview(experiment: Json, results: Sequence[Result]) -> Page:
    """A figure for each measure that several studies share."""
    title, many = experiment["title"], f"{len(results)} {'study' if len(results) == 1 else 'studies'}"
    page = Page(title, results[0].finding if len(results) == 1 else f"{title} ({many})")
    file = experiment.get("copy", experiment["file"])
    page.command = join_command(["durak-sim", "experiment", file]) if file else ""
    page.no_command = "It was given in Python, so repeat that call."
    rows = [{"study": result.title, "finding": result.finding} for result in results]
    table = Table("studies", "Studies", rows, in_terminal=False, prose=True)
    page.tables = [table] if len(results) > 1 else []
    lines = [(result, result._headline) for result in results if result._headline]
    for number, measure in enumerate(dict.fromkeys(line.measure for _, line in lines), 1):
        sharing = [(result, line) for result, line in lines if line.measure == measure]
        if 1 < len(sharing) <= 60:
            names, values, first = (
                [result.title for result, _ in sharing],
                [line.value for _, line in sharing],
                sharing[0][1],
            )
            data = {"names": names, "values": values, "axis": measure, "style": first.style, "even": first.even}
            ends = " to ".join(interval(pick(values), first.style) for pick in (min, max))
            games = sorted({line.games for _, line in sharing})
            size = " to ".join(f"{count:,}" for count in dict.fromkeys((games[0], games[-1])))
            rules = "; ".join(dict.fromkeys(line.rules for _, line in sharing))
            caption = f"Rules: {clipped(rules, 200)}. {size} games a row, with each study's interval."
            name = f"overview-{number}" if number > 1 else "overview"
            page.charts.append(Chart(name, f"The {measure} runs from {ends}", "dots", data, caption))
            if len(page.charts) == 1:
                some = many if len(sharing) == len(results) else f"{len(sharing)} of the {many}"
                page.finding = f"Over {some}, the {measure} runs from {ends}."
    return page


def single(kind: str, options: Mapping[str, Any], folder: Path = Path()) -> Plan:
    options = dict(options)
    if "strategy" in options and "strategies" not in options and kind in OF_ONE_PLAYER:
        options["strategies"] = options.pop("strategy")
    return Plan([study_of(kind).plan(options, folder)])


def _keys(kind: str) -> list[str]:
    return [*KINDS[kind].defaults(), *(["strategy"] if kind in OF_ONE_PLAYER else [])]


def _refuse_strays(table: Mapping[str, Any], *more: str) -> None:
    allowed = dict.fromkeys([*more, "kind", *(name for kind in KINDS for name in _keys(kind))])
    if strays := [name for name in table if name not in allowed]:
        raise unknown("key", strays[0], allowed)


def _defaults(top: Mapping[str, Any], kind: str, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The top-level options that apply to a study."""
    passed_over = set()
    if chosen.keys() & (names := {"strategies", "strategy", "policy"}):
        passed_over |= names
    if kind == "analyze":  # a record has its own rules, and a typed position no games to pick from
        passed_over |= {"rules", "set"} if chosen.get("file", top.get("file")) else set(RECORDED)
        passed_over.add("on_fault")
        passed_over |= {"strategies"} if "policy" in top else set()
    if kind == "coach":
        passed_over |= {"rules", "set", "on_fault", "strategies", "samples"}
    if kind == "discover":
        passed_over |= {"on_fault", "games"}  # a default that suits a run would make each step far too long
    if kind == "tournament":  # there it is meant for `compare` and `tune`, and would make a league a gauntlet
        passed_over.add("against")
    return {name: value for name, value in top.items() if name in _keys(kind) and name not in passed_over}


def read_experiment(
    file: StrPath | Mapping[str, Any], move_seconds: object = None, on_fault: object = None, keep: object = None
) -> Plan:
    """Checks the whole file. Top-level options are defaults for every study that has them."""
    if isinstance(file, Mapping):
        path, table, typed = Path("the experiment"), file, ""
    else:
        path, table, typed = user_path(file), read_toml(user_path(file)), os.fspath(file)
    where = f"{path}"
    try:
        top = keyed(table)
        _refuse_strays(top, "study", "format", "threads")
        if named_whole("format", top.pop("format", FORMAT), 1, 10**6) > FORMAT:
            raise InputError("its format is that of a later durak-sim. Upgrade.")
        tables = top.pop("study", [])
        tables = [tables] if isinstance(tables, dict) else tables
        if not tables or not isinstance(tables, list | tuple) or not all(isinstance(entry, dict) for entry in tables):
            raise InputError('it has no study. Start each with a line [[study]] and a line such as kind = "run".')
        if len(tables) > MAX_STUDIES:
            raise InputError(f"{len(tables):,} studies are more than the limit of {MAX_STUDIES}. Split the file.")
        plan = Plan(
            [],
            {
                "title": str(top.pop("title", path.stem if typed else "An experiment")),
                "file": typed.replace(os.sep, "/"),
            },
        )
        if "threads" in top:
            plan.threads = named_whole("threads", top.pop("threads"), 1, MAX_THREADS)
        for place, given in enumerate(tables):
            where, chosen = f"{path}, study {place + 1}", keyed(given)
            if "kind" not in top | chosen:
                _refuse_strays(chosen)
                raise InputError('it needs a kind, such as kind = "run".')
            kind = word(chosen.pop("kind", top.get("kind")), KINDS, "kind")
            if kind == "train":
                raise InputError("train has a folder of its own, so run it as a command, and name its player here.")
            limit = {} if move_seconds is None else {"move_seconds": move_seconds}
            limit |= {} if on_fault is None or kind in ("analyze", "coach", "discover") else {"on_fault": on_fault}
            options = _defaults(top, kind, chosen) | chosen | limit
            options["keep"] = [*listed(options.get("keep")), *(user_path(one).absolute() for one in listed(keep))]
            plan.studies += single(kind, options, path.parent).studies
    except DurakError as error:
        raise type(error)(f"{where}: {error}") from None
    if idle := [
        name for name in top if name != "kind" and not any(name in _keys(study.kind) for study in plan.studies)
    ]:
        raise InputError(f"{path}: no study in it has the option {idle[0]}. Remove it.")
    if "against" in top and all(
        study.kind == "tournament" or "against" not in _keys(study.kind) for study in plan.studies
    ):
        raise InputError(f"{path}: a tournament takes `against` only in its own [[study]]. Move it there.")
    return plan
