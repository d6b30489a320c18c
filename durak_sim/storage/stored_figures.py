"""Whether the figures (the numbers, not the charts) in a study's stored result follow from its tallies."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from durak_sim.common.errors import DurakError
from durak_sim.common.folder_names import RESULT, name_in
from durak_sim.common.json_data import Json
from durak_sim.common.shell import join_command
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.stats.estimates import Estimate
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.legacy import REWORDED, keeps_its_figures, was_corrected
from durak_sim.storage.manifest import study_in
from durak_sim.storage.results import result_of

Keys = tuple[str, ...]  # the keys that lead from the top of a result to one figure


def _changed_figures(written: Any, now: Any, keys: Keys = ()) -> Iterator[Keys]:
    """The keys of each written figure that differs now. Keys that have been added since do not count."""
    if isinstance(written, dict) and isinstance(now, dict):
        for key in written:
            yield from _changed_figures(written[key], now.get(key), (*keys, key))
    elif isinstance(written, list) and isinstance(now, list) and len(written) == len(now):
        for written_item, item in zip(written, now, strict=True):
            yield from _changed_figures(written_item, item, keys)
    elif written != now:
        yield keys


def corrected_figures(folder: RunFolder, entry: Json, ledgers: Ledgers, version: str) -> list[str]:
    """The names of the figures that differ because their calculation has been corrected since `version`.

    Raises DurakError if any other figure differs.
    """
    now = result_of(study_in(folder, entry), ledgers).to_dict()
    result_file = folder.inside(name_in(entry["folder"], RESULT))
    written = json.loads(result_file.read_bytes())
    changed = {keys for keys in _changed_figures(written, now) if REWORDED.isdisjoint(keys)}
    names = set()
    for keys in sorted(changed):
        if not was_corrected(version, keys):
            figure = " ".join(keys)
            if not figure:
                figure = "all of it"
            raise DurakError(f"{RESULT} does not follow from the tallies: {figure} differs")
        # An estimate is named as a whole, whichever of its parts differ.
        names.add(" ".join(key for key in keys if key not in Estimate._fields))
    return sorted(names)


def note_on_corrections(folder: RunFolder, version: str, corrected: Sequence[str]) -> str:
    if keeps_its_figures(version):
        way = "The command that made the folder writes them anew, from the same games."
    else:
        command = join_command(["durak-sim", "report", folder.path.as_posix()])
        way = f"Draw them again with: {command}"
    figures = ", ".join(corrected)
    return f"its tallies are sound, but these figures have been corrected since durak-sim {version}: {figures}. {way}"
