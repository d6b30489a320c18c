"""`verify`: proving a run folder again, by its hashes and by replaying its deals."""

import json
import os
import random
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from durak_sim.errors import DurakError, InputError
from durak_sim.files import StrPath, user_path
from durak_sim.folder_names import RESULT, TALLIES, name_in
from durak_sim.identity.source import BUILT_IN, INSTALLED, PROGRAM, PYTHON
from durak_sim.jobs.ledger import Books
from durak_sim.playbooks.reading import SUFFIX, read_line
from durak_sim.players.catalogue import from_builtin, from_file, from_name
from durak_sim.players.entrant import Entrant
from durak_sim.players.playbook import playbook_player
from durak_sim.players.player import Player
from durak_sim.players.program import ProgramPlayer
from durak_sim.players.specs import Spec, resolve
from durak_sim.plugins.builtins import BUILTIN_NAMES
from durak_sim.plugins.loading import load_file
from durak_sim.runner.coordinator import Coordinator
from durak_sim.shell import join_command
from durak_sim.stats.estimates import Estimate
from durak_sim.store.folder import Json, RunFolder, as_stored
from durak_sim.store.legacy import REWORDED, was_corrected
from durak_sim.store.tallies import TallyFile
from durak_sim.studies.study import Study
from durak_sim.values import listed
from durak_sim.wording import joined
from durak_sim.workflow.execute import RunSettings, compile_all
from durak_sim.workflow.plans import study_of
from durak_sim.workflow.rechecking import Stored, blocks_of, replay, replay_for, retrace
from durak_sim.workflow.results import result_of
from durak_sim.workflow.resuming import reading

SAMPLE_SECONDS = 2.0  # no further, four times larger, round of a study's sample starts after this


@dataclass
class Verdict:
    """A verdict that is true if the folder is sound. `faults` names each damage, and each skipped replay."""

    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: int = 0
    blocks: int = 0
    replayed: int = 0
    games: int = 0
    games_replayed: int = 0

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def __bool__(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        work = (
            f"checked {self.files:,} files, and replayed {self.replayed:,} of {self.blocks:,} blocks "
            f"({self.games_replayed:,} of {self.games:,} games)"
        )
        return "\n".join([*self.notes, *self.faults, f"{'Verified' if self else 'NOT verified'}: {work}."])


class _Skipped(DurakError):
    pass


@dataclass
class _PlayerFinder:
    """Finds the player for a stored entrant, among what the user has chosen to trust."""

    folder: RunFolder
    given: list[Player]
    stored_source: bool
    verdict: Verdict

    def _among(self, players: Sequence[Player], entrant: Entrant) -> list[Player]:
        """The players that may be the entrant's, the likeliest first."""
        source = entrant.source
        variable = source.variable or entrant.address.rpartition(":")[2]

        def likeness(player: Player) -> tuple[bool, ...]:
            same = player.source.fingerprint == source.fingerprint, player.source.variable == variable
            return all(same), *same, player.source.hash == source.hash, not source.changed_files(player.source)

        return sorted((player for player in players if player.name == entrant.strategy), key=likeness, reverse=True)

    def _stored(self, entrant: Entrant) -> Player:
        source, home = entrant.source, self.folder.inside(entrant.source.folder).resolve()
        names = {name: name_in(source.folder, name) for name in source.files}
        if not any(self.folder.damage(names[name], expected) for name, expected in source.files.items()):
            if source.origin == PROGRAM:
                files = {name: (home / name).read_bytes() for name in names}
                return ProgramPlayer(entrant.strategy.removeprefix("cmd:"), Path(), files)
            for player in self._among(_players_in(home / source.main, home), entrant) if source.main in names else ():
                return player
        raise _Skipped(f"the stored source of {entrant.name} is damaged")

    def player_for(self, entrant: Entrant) -> Player:
        if entrant.base:  # a playbook is data, so only its base needs to be trusted
            return playbook_player(entrant.strategy, "", list(map(read_line, entrant.lines)), self.revive(entrant.base))
        source, namesakes = entrant.source, self._among(self.given, entrant)
        for player in namesakes:
            if not source.changed_files(player.source):
                return player
        if source.origin == BUILT_IN and entrant.strategy in BUILTIN_NAMES:
            return from_builtin(entrant.strategy)
        if source.origin == INSTALLED:
            with suppress(InputError):
                return from_name(entrant.address, None)
        if namesakes:
            self.verdict.note(f"The source given for {entrant.name} is not the stored one; the replay decides.")
            return namesakes[0]
        if self.stored_source and source.origin != PYTHON:
            return self._stored(entrant)
        if source.origin == PROGRAM:
            raise _Skipped(
                f"{entrant.name} is a program, and no stored command is started unasked. "
                f"Read {entrant.strategy!r} and its files, and add --run-stored"
            )
        way = f"read {source.folder} and add --run-stored"
        if source.origin == PYTHON:
            way = f"in Python as verify(folder, {entrant.strategy})"
        raise _Skipped(f"{entrant.name} is neither built in nor installed. Give it with --with FILE.py, or {way}")

    def revive(self, entrant: Entrant) -> Entrant:
        player = self.player_for(entrant)
        shapes = [
            {name: (parameter.kind, parameter.size) for name, parameter in side.items()}
            for side in (entrant.parameters, player.parameters)
        ]
        if shapes[0] != shapes[1]:
            raise _Skipped(f"{entrant.strategy} has other parameters than when it was played")
        return replace(entrant, loaded=player)


def _players_in(file: Path, cwd: StrPath = "") -> list[Player]:
    return [from_file(file, name, str(cwd)) for name in load_file(file, str(cwd)).players]


def _given_players(given: Spec) -> list[Player]:
    text = str(given).lower()
    if isinstance(given, str | os.PathLike) and not (text.startswith("cmd:") or text.endswith(SUFFIX)):
        return _players_in(user_path(given))
    return [resolve(given).with_bases[-1].player]


def _stored_blocks(study: Study[Any], books: Books) -> list[Stored]:
    """Shows on the way that the tallies are the ones that the study asks for."""
    asked, found = retrace(study, books)
    if found is None:
        raise DurakError("the tallies lack deals that the study asks for")
    if {name: one.deals for name, one in books.items()} != {name: one.deals for name, one in asked.items()}:
        raise DurakError("the tallies hold deals that the study does not ask for")
    if as_stored(found) != study.found:
        raise DurakError("its tallies lead to another outcome than the stored one")
    seated = {id(entrant) for request in asked.values() for entrant in request.job.entrants}
    for one, other in combinations(study.entrants, 2):
        merged = one.identity == other.identity and id(one) in seated and id(other) not in seated
        if merged and one.player.source.fingerprint != other.player.source.fingerprint:
            raise DurakError(f"{one.name} and {other.name} differ, but were played as one. Play the study again")
    return blocks_of(asked, books)


def _replay(blocks: list[Stored], coordinator: Coordinator, everything: bool, verdict: Verdict) -> None:
    """The blocks are drawn at random, so that each verification looks at others."""
    random.shuffle(blocks)
    chosen, found = (
        (blocks, replay(blocks, coordinator)) if everything else replay_for(SAMPLE_SECONDS, blocks, coordinator)
    )
    verdict.replayed += len(chosen)
    verdict.games_replayed += sum(stored.games for stored in chosen)
    if wrong := [stored for stored, again in zip(chosen, found, strict=True) if not stored.agrees_with(again)]:
        first = min(wrong, key=lambda stored: (stored.label, stored.block.start))
        raise DurakError(f"{len(wrong):,} blocks replay to other tallies, first {first}")


def _changed(written: Any, now: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each written figure that is another now. Keys that have been added do not count."""
    if isinstance(written, dict) and isinstance(now, dict):
        for key in written:
            yield from _changed(written[key], now.get(key), (*path, key))
    elif isinstance(written, list) and isinstance(now, list) and len(written) == len(now):
        for pair in zip(written, now, strict=True):
            yield from _changed(*pair, path)
    elif written != now:
        yield path


def _check_result(folder: RunFolder, stored: Json, books: Books, version: str) -> list[str]:
    """Returns the figures that this version works out better than the one that wrote them."""
    result = result_of(study_of(stored["kind"]).from_dict(stored), books).to_dict()
    written = json.loads(folder.inside(name_in(stored["folder"], RESULT)).read_bytes())
    changed = {path for path in _changed(written, result) if REWORDED not in path}
    for path in sorted(changed):
        if not was_corrected(version, path):
            raise DurakError(f"{RESULT} does not follow from the tallies: {' '.join(path) or 'all of it'} differs")
    return sorted({" ".join(key for key in path if key not in Estimate._fields) for path in changed})


def verify_folder(
    path: StrPath, given: Sequence[Spec], everything: bool, stored_source: bool, settings: RunSettings
) -> Verdict:
    folder, verdict = RunFolder(user_path(path)), Verdict()
    coordinator, manifest = settings.coordinator(), folder.settled_manifest()
    players = [player for group in given for one in listed(group) for player in _given_players(one)]
    finder = _PlayerFinder(folder, players, stored_source, verdict)
    if not manifest["finished"]:
        return Verdict([f"The run in {path} is not finished. The command that started it carries it on."])
    verdict.files, version = len(manifest["files"]), manifest["versions"]["durak-sim"]
    verdict.faults += filter(None, (folder.damage(name, expected) for name, expected in manifest["files"].items()))
    with closing(coordinator):
        coordinator.progress.begin("verify", None)
        for place, stored in enumerate(manifest["studies"], 1):
            try:
                with reading(folder):
                    books = TallyFile(folder.inside(name_in(stored["folder"], TALLIES))).read_unchecked()
                    verdict.blocks += sum(len(ledger.blocks) for ledger in books.values())
                    if unsteady := stored.get("unsteady"):
                        raise _Skipped(f"{joined(unsteady)} did not repeat the same games, so it cannot be verified")
                    study = study_of(stored["kind"]).from_dict(stored, finder.revive)
                    blocks = _stored_blocks(study, books)
                    verdict.games += sum(stored.games for stored in blocks)
                compile_all([study])
                _replay(blocks, coordinator, everything, verdict)
                with reading(folder):
                    corrected = _check_result(folder, stored, books, version)
                if corrected:
                    verdict.note(
                        f"Study {place}: its tallies are sound, but these figures have been corrected since durak-sim "
                        f"{version}: {', '.join(corrected)}. Draw them again with: "
                        + join_command(["durak-sim", "report", folder.path.as_posix()])
                    )
            except _Skipped as error:
                verdict.faults.append(f"Study {place} was not replayed: {error}.")
            except InputError:
                raise
            except DurakError as error:
                verdict.faults.append(f"Study {place}, {name_in(stored['folder'], TALLIES)}: {str(error).rstrip('.')}.")
    return verdict
