"""The result in a run folder, worked out from its tallies. No stored code is run."""

import json
from contextlib import suppress
from typing import Any

from durak_sim.common.errors import DurakError
from durak_sim.common.files import StrPath, user_path, writing_to
from durak_sim.common.folder_names import RESULT, TALLIES, name_in
from durak_sim.common.json_data import Json
from durak_sim.report import export
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.storage.drawing import drawn_files, notes_on_folder, write_drawn
from durak_sim.storage.folder import Busy, RunFolder
from durak_sim.storage.legacy import as_written, keeps_its_figures
from durak_sim.storage.manifest import study_in
from durak_sim.storage.plan import Plan
from durak_sim.storage.replays import Retraced, retrace
from durak_sim.storage.results import annotate, result_of
from durak_sim.storage.resuming import read_ledgers
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study


def _result_so_far(study: Study[Any], ledgers: Ledgers) -> Result:
    """The result of a study in an unfinished run. If the study has all its games, the result is a finished one."""
    retraced = Retraced(asked={}, found=None) if study.is_superseded else retrace(study, ledgers)
    if retraced.found is not None:
        study.found = retraced.found
        return study.result(ledgers)

    played = {}
    games = 0
    for label, request in retraced.asked.items():
        if label in ledgers:
            played[label] = ledgers[label]
            games += ledgers[label].deals * request.job.games_per_deal
    result = study.so_far(played) if played else None
    if not result:
        result = study.nothing_yet()
    progress = f"{study.count(games)} so far"
    if study.games:
        progress += f", of {study.games:,}"
    return result._mark_unfinished(progress)


def _restore_figures(result: Result, folder: RunFolder, manifest: Json, entry: Json) -> None:
    """Gives a result the numbers that an older folder stored, even where their calculation has been corrected."""
    name = name_in(entry["folder"], RESULT)
    is_intact = name in manifest["files"] and not folder.damage(name, manifest["files"][name])
    if is_intact and keeps_its_figures(manifest["versions"]["durak-sim"]):
        written = json.loads(folder.inside(name).read_bytes())
        result._data = as_written(result._data, written)


def _read_result(folder: RunFolder, manifest: Json, entry: Json, study: Study[Any]) -> Result:
    """The result of one study, whose `entry` is in the manifest."""
    tallies = name_in(entry["folder"], TALLIES)
    if not manifest["finished"]:
        ledgers = read_ledgers(folder, entry)
        result = _result_so_far(study, ledgers)
        annotate(result, study, ledgers)
        return result
    if damage := folder.damage(tallies, manifest["files"][tallies]):
        raise DurakError(damage)
    ledgers = read_ledgers(folder, entry)
    result = result_of(study, ledgers, folder.inside(entry["folder"]))
    _restore_figures(result, folder, manifest, entry)
    return result


def _is_unfinished(result: Result) -> bool:
    return "unfinished" in result._data


def _read_run(folder: RunFolder, manifest: Json) -> tuple[Plan, Result]:
    """The plan of a folder, and the result of the whole."""
    with folder.reporting_damage():
        entries = manifest["studies"]
        studies = [study_in(folder, entry) for entry in entries]
        plan = Plan(studies, manifest["experiment"])
        results = []
        for entry, study in zip(entries, studies, strict=True):
            results.append(_read_result(folder, manifest, entry, study))
        outcome = plan.outcome(results)
        if not manifest["finished"] and not _is_unfinished(outcome):
            finished = [result for result in results if not _is_unfinished(result)]
            how_far = f"{len(finished)} of {len(results)} studies have all their games"
            if len(finished) == len(results):
                how_far = "all games are played, but the report is not yet written"
            outcome._mark_unfinished(how_far)
        return plan, outcome


def _open(folder: RunFolder, manifest: Json) -> Result:
    """Reads a folder's result, and notes in each study's result where its files are."""
    plan, outcome = _read_run(folder, manifest)
    plan.note_folders(outcome, folder.path, folder.listed())
    return outcome


def load(path: StrPath, *, unfinished: bool = False) -> Result:
    """The result that the run folder at `path` holds. It plays nothing, and runs no stored code.

    With `unfinished`, a run that was cut short gives what is known so far.

    >>> result = run("thrifty", "lowest", games=1000, out="runs/kept")
    >>> load("runs/kept").finding == result.finding
    True
    """
    folder = RunFolder(user_path(path))
    manifest = folder.settle_and_read_manifest()
    if not manifest["finished"] and not unfinished:
        raise DurakError(
            f"the run in {folder.path} is not finished. The command that started it carries it on, "
            "and load(folder, unfinished=True) gives what is known so far."
        )
    return _open(folder, manifest)


def _draw_again(folder: RunFolder) -> tuple[Result, list[str]]:
    """Does the work of `report`, under the lock."""
    manifest = folder.read_manifest()
    plan, outcome = _read_run(folder, manifest)
    if manifest["finished"]:
        files = drawn_files(plan, outcome)
    else:
        files = {export.REPORT: export.html(outcome._pages).encode()}
    page_name, *_ = write_drawn(folder, manifest, files, home=folder)
    news = [f"Open {folder.path / page_name}", *notes_on_folder(folder)]
    plan.note_folders(outcome, folder.path, folder.listed())
    return outcome, news


def report(path: StrPath) -> tuple[Result, list[str]]:
    """Draws a folder's files again, and returns its result and messages. An unfinished run gets only its page."""
    folder = RunFolder(user_path(path))
    is_attempt = folder.settle_and_read_manifest().get("attempt")
    with suppress(Busy), writing_to(path):
        # A run that works in an attempt holds the lock of the folder around it.
        home = RunFolder(folder.path.resolve().parent) if is_attempt else folder
        with home.locked():
            return _draw_again(folder)
    outcome = _open(folder, folder.read_manifest())
    return outcome, [f"A run is still at work in {path}, so no file was written."]
