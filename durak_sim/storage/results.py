"""A study's result, with what every study says in the same way: faults, players that do not repeat, and rows."""

from functools import partial
from pathlib import Path
from typing import Any

from durak_sim.common.wording import joined
from durak_sim.players.identity.source import PROGRAM, PYTHON
from durak_sim.report.page import Note
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.storage.replays import retrace
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

NOTE_ON_PROGRAMS = (
    "Nobody can see which files a program opens, so the run folder has only the code that its command names. "
    "If it needs its own modules or data too, name them with --keep."
)


def has_a_program(study: Study[Any]) -> bool:
    return any(entrant.source.origin == PROGRAM for entrant in study.players)


def _totals_by_player(study: Study[Any], ledgers: Ledgers, tally: str) -> dict[str, int]:
    """The sum of one of a strategy's tallies, by the name of each player.

    The candidates of a sweep or a tuning count for the study's first entrant, from which they were derived.
    """
    players = study.players
    totals = {player.name: 0 for player in players}
    for label, request in retrace(study, ledgers).asked.items():
        if label not in ledgers:
            continue
        for place, entrant in enumerate(request.job.entrants):
            was_entered = any(entrant is player for player in players)
            owner = entrant if was_entered else players[0]
            for block in ledgers[label].blocks:
                totals[owner.name] += block.tally[f"strategy{place}.{tally}"]
    return totals


def annotate(result: Result, study: Study[Any], ledgers: Ledgers) -> None:
    """Notes in a result what its claims are about, the faults that were replaced, and who does not repeat its play."""
    unit = "match" if study.plays_for_a_match else "round"
    result._note_claims(unit)
    if study.options.on_fault == "replace":
        faults = _totals_by_player(study, ledgers, "faults")
        moves = _totals_by_player(study, ledgers, "moves")
        result._note_faults(faults, moves)
    if study.nondeterministic:
        result._note_nondeterministic(study.nondeterministic)


def note_on_python_players(study: Study[Any]) -> str:
    """What to say of a folder whose players were defined in Python and not in a file. It is empty if none was."""
    strategies = [entrant.strategy for entrant in study.players if entrant.source.origin == PYTHON]
    names = list(dict.fromkeys(strategies))
    if not names:
        return ""
    return (
        f"This folder cannot be verified by itself, since {joined(names)} came from Python and not from a file. "
        f"Use a plug-in file, or call durak_sim.verify(folder, {', '.join(names)})."
    )


def _notes_on_sources(study: Study[Any], is_in_a_folder: bool) -> list[str]:
    """The notes on what a run folder lacks of the players' code and data."""
    notes = []
    if is_in_a_folder:
        if note := note_on_python_players(study):
            notes.append(note)
        if has_a_program(study):
            notes.append(NOTE_ON_PROGRAMS)
    if study.withheld:
        notes.append(study.note_on_withheld())
    return notes


def _attach_rows(result: Result, study: Study[Any], ledgers: Ledgers, folder: Path | None) -> None:
    """Gives a result a function for each file of rows, which makes its data frame when the user asks for it."""
    from durak_sim.storage.row_tables import frame_in_memory, frame_on_disk

    (request,) = study.requests
    for name in study.row_files:
        if folder:
            result._rows[name] = partial(frame_on_disk, folder.resolve() / name)
        else:
            result._rows[name] = partial(frame_in_memory, name, request.job, ledgers[request.label])


def result_of(study: Study[Any], ledgers: Ledgers, folder: Path | None = None) -> Result:
    """A study's result. Its rows are in `folder`, or else in the ledgers."""
    result = study.result(ledgers)
    annotate(result, study, ledgers)
    for note in _notes_on_sources(study, is_in_a_folder=folder is not None):
        result._pages[0].parts.append(Note(note))
    if study.row_files:
        _attach_rows(result, study, ledgers, folder)
    return result
