"""The files of a run folder that follow from its tallies, and how they are written around the user's edits.

An *edit* is a file that we wrote and that the user has changed since. It keeps its name, and our new version gets a
numbered name beside it, such as report-2.html.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from durak_sim.common.folder_names import RESULT, name_in
from durak_sim.common.json_data import Json, as_json
from durak_sim.common.shell import join_command
from durak_sim.report import export
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.numbering import numbered_names
from durak_sim.storage.plan import Plan, study_results
from durak_sim.storage.resuming import Occupied
from durak_sim.studies.result import Result


def way_to_the_top(study_folder: str) -> str:
    """The prefix of a relative path that leads from a study's folder up to the run folder."""
    return "../" if study_folder else ""


def as_files_in(study_folder: str, texts: Mapping[str, str]) -> dict[str, bytes]:
    """A study's texts as the contents of files, by their names in the run folder."""
    return {name_in(study_folder, name): text.encode() for name, text in texts.items()}


def drawn_files(plan: Plan, outcome: Result) -> dict[str, bytes]:
    """The contents of all files that follow from the tallies, by their names. The report's page comes first."""
    results_by_folder = {"": outcome}
    for place, result in enumerate(study_results(outcome)):
        results_by_folder[plan.folder(place)] = result
    files = export.files(outcome._pages, list(results_by_folder))
    for folder, result in results_by_folder.items():
        texts = {RESULT: as_json(result.to_dict())}
        texts |= result._extra_files(way_to_the_top(folder))
        files |= as_files_in(folder, texts)
    return files


def refuse_to_replace(folder: RunFolder, names: Iterable[str]) -> None:
    """Raises Occupied if writing files of these names would replace somebody else's."""
    if obstacles := folder.in_the_way(names):
        raise Occupied(
            f"{obstacles[0]} is in the way, and durak-sim did not write it. Move it, and give the command again."
        )


def _place_beside_edits(files: Mapping[str, bytes], edits: set[str]) -> tuple[dict[str, bytes], set[str]]:
    """Renames each file to its first numbered name that is not in `edits`. Also returns the edits that it skipped."""
    placed = {}
    passed_over = set()
    for name, content in files.items():
        for candidate in numbered_names(name):
            if candidate not in edits:
                placed[candidate] = content
                break
            passed_over.add(candidate)
    return placed, passed_over


def _enter_edits(manifest: Json, edited: set[str]) -> None:
    """Lists these files in the manifest as the user's, and no longer as ours."""
    if edited:
        manifest["edited"] = sorted(edited)
    else:
        manifest.pop("edited", None)
    manifest["files"] = {name: listed_hash for name, listed_hash in manifest["files"].items() if name not in edited}


def write_drawn(folder: RunFolder, manifest: Json, files: Mapping[str, bytes], home: RunFolder) -> list[str]:
    """Writes a report's files into `folder`, and returns the names that they got. Edits keep their names.

    `home` is where the files will end up: `folder` itself, or the run folder around it if `folder` is an attempt.
    """
    all_edits = home.edits() | folder.edits()
    # The result file must keep its name to be read again, so an edited one is moved to a subfolder instead.
    edits = {name for name in all_edits if Path(name).name != RESULT}
    placed, passed_over = _place_beside_edits(files, edits)
    if home.listed():
        refuse_to_replace(home, placed)
    known_edits = edits.intersection(manifest.get("edited", ()))
    _enter_edits(manifest, known_edits | passed_over)
    folder.write(manifest, placed)
    return list(placed)


def notes_on_folder(folder: RunFolder) -> list[str]:
    """Messages for the user about the edited files and the unfinished attempts in a folder that has been written."""
    notes = []
    for name in folder.read_manifest().get("edited", ()):
        notes.append(f"You have edited {folder.path / name}, so it is kept, and ours is written beside it.")
    for attempt in folder.attempts():
        command = join_command(["durak-sim", "report", attempt.path.as_posix()])
        notes.append(f"Unfinished work is kept in {attempt.path}, which you may delete. See it with: {command}")
    return notes
