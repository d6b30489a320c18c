"""The result in a run folder, worked out from its tallies. No stored code is run."""

import json
from contextlib import suppress
from typing import Any

from durak_sim.common.errors import DurakError
from durak_sim.common.files import StrPath, user_path, writing_to
from durak_sim.common.folder_names import RESULT, TALLIES, name_in
from durak_sim.common.json_data import Json
from durak_sim.common.shell import join_command
from durak_sim.report import export
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.storage.folder import Busy, RunFolder
from durak_sim.storage.legacy import as_written, keeps_its_figures
from durak_sim.storage.manifest import study_in
from durak_sim.storage.plan import Plan
from durak_sim.storage.replays import retrace
from durak_sim.storage.results import annotated, result_of
from durak_sim.storage.resuming import read_ledgers, reporting_damage
from durak_sim.storage.writing import drawn_files, notes_on_edits, write_drawn
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study


def _so_far(study: Study[Any], ledgers: Ledgers) -> Result:
    asked, found = ({}, None) if study.is_superseded else retrace(study, ledgers)
    if found is not None:
        study.found = found
        return study.result(ledgers)
    played = {label: ledgers[label] for label in asked if label in ledgers}
    games = sum(ledger.deals * asked[label].job.games_per_deal for label, ledger in played.items())
    result = (study.so_far(played) if played else None) or study.nothing_yet()
    planned = f", of {study.games:,}" if study.games else ""
    return result._marked_unfinished(f"{study.count(games)} so far{planned}")


def _as_stored(result: Result, folder: RunFolder, manifest: Json, stored: Json) -> Result:
    """An older folder keeps the figures that it stored, even where we now work one out better."""
    name = name_in(stored["folder"], RESULT)
    is_sound = name in manifest["files"] and not folder.damage(name, manifest["files"][name])
    if is_sound and keeps_its_figures(manifest["versions"]["durak-sim"]):
        result._data = as_written(result._data, json.loads(folder.inside(name).read_bytes()))
    return result


def _read(folder: RunFolder, manifest: Json) -> tuple[Plan, Result]:
    with reporting_damage(folder):
        plan = Plan([study_in(folder, stored) for stored in manifest["studies"]], manifest["experiment"])
        results = []
        for study, stored in zip(plan.studies, manifest["studies"], strict=True):
            name = name_in(stored["folder"], TALLIES)
            if manifest["finished"] and (damage := folder.damage(name, manifest["files"][name])):
                raise DurakError(damage)
            ledgers = read_ledgers(folder, stored)
            results.append(
                _as_stored(result_of(study, ledgers, folder.inside(stored["folder"])), folder, manifest, stored)
                if manifest["finished"]
                else annotated(_so_far(study, ledgers), study, ledgers)
            )
        outcome = plan.outcome(results)
        done = sum("unfinished" not in result._data for result in results)
        if not manifest["finished"] and "unfinished" not in outcome._data:
            outcome._marked_unfinished(f"{done} of {len(results)} played out")
        return plan, outcome


def _placed(plan: Plan, outcome: Result, folder: RunFolder) -> Result:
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
    manifest = folder.settled_manifest()
    if not (manifest["finished"] or unfinished):
        raise DurakError(
            f"the run in {folder.path} is not finished. The command that started it carries it on, "
            "and load(folder, unfinished=True) gives what is known so far."
        )
    return _placed(*_read(folder, manifest), folder)


def notes_on_attempts(folder: RunFolder) -> list[str]:
    return [
        f"Unfinished work is kept in {attempt.path}, which you may delete. "
        f"See it with: {join_command(['durak-sim', 'report', attempt.path.as_posix()])}"
        for attempt in folder.attempts()
    ]


def report(path: StrPath) -> tuple[Result, list[str]]:
    """Draws a folder's files again, and returns its result and what to tell. An unfinished run gets only its page."""
    folder = RunFolder(user_path(path))
    is_attempt = folder.settled_manifest().get("attempt")
    with (
        suppress(Busy),
        writing_to(path),
        RunFolder(folder.path.resolve().parent if is_attempt else folder.path).locked(),
    ):
        manifest = folder.read_manifest()
        plan, outcome = _read(folder, manifest)
        finished = manifest["finished"]
        drawn = drawn_files(plan, outcome) if finished else {export.REPORT: export.html(outcome._pages).encode()}
        names = write_drawn(folder, manifest, drawn, folder)
        news = [f"Open {folder.path / names[0]}", *notes_on_edits(folder), *notes_on_attempts(folder)]
        return _placed(plan, outcome, folder), news
    return _placed(*_read(folder, folder.read_manifest()), folder), [
        f"A run is still at work in {path}, so no file was written."
    ]
