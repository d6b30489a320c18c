"""A study's result, with what every study says in the same way: faults, players that do not repeat, and rows."""

from functools import partial
from pathlib import Path
from typing import Any

from durak_sim.common.wording import joined
from durak_sim.players.identity.source import PROGRAM, PYTHON
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.storage.replays import retrace
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

ON_PROGRAMS = (
    "Nobody can see which files a program opens, so the run folder has only the code that its command names. "
    "If it needs its own modules or data too, name them with --keep."
)


def _by_player(study: Study[Any], ledgers: Ledgers, tally: str) -> dict[str, int]:
    """The candidates of a sweep or a tuning count for the entrant that they came from."""
    counts = dict.fromkeys((entrant.name for entrant in study.players), 0)
    for name, request in retrace(study, ledgers).asked.items():
        for block in ledgers[name].blocks if name in ledgers else ():
            for place, entrant in enumerate(request.job.entrants):
                entered = any(entrant is other for other in study.players)
                counts[(entrant if entered else study.players[0]).name] += block.tally[f"strategy{place}.{tally}"]
    return counts


def annotated(result: Result, study: Study[Any], ledgers: Ledgers) -> Result:
    result._note_claims("match" if study.plays_for_a_match else "round")
    if study.options.on_fault == "replace":
        result._note_faults(_by_player(study, ledgers, "faults"), _by_player(study, ledgers, "moves"))
    if study.nondeterministic:
        result._note_nondeterministic(study.nondeterministic)
    return result


def note_on_cells(study: Study[Any]) -> str:
    """What to say of a folder whose players were defined in Python; nothing, if none was."""
    names = list(dict.fromkeys(one.strategy for one in study.players if one.source.origin == PYTHON))
    if not names:
        return ""
    return (
        f"This folder cannot be verified by itself, since {joined(names)} came from Python and not from a file. "
        f"Use a plug-in file, or call durak_sim.verify(folder, {', '.join(names)})."
    )


def result_of(study: Study[Any], ledgers: Ledgers, folder: Path | None = None) -> Result:
    """A study's result. Its rows are in `folder`, or else in the ledgers."""
    result = annotated(study.result(ledgers), study, ledgers)
    if folder and (note := note_on_cells(study)):
        result._pages[0].notes.append(note)
    if folder and any(player.source.origin == PROGRAM for player in study.players):
        result._pages[0].notes.append(ON_PROGRAMS)
    if study.withheld:
        result._pages[0].notes.append(study.note_on_withheld())
    for name in study.row_files:
        from durak_sim.storage.row_tables import frame_in_memory, frame_on_disk

        ((label, job, _),) = study.requests
        in_memory = partial(frame_in_memory, name, job, ledgers[label])
        result._rows[name] = partial(frame_on_disk, folder.resolve() / name) if folder else in_memory
    return result
