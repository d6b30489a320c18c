"""`verify`: proving a run folder again, by its hashes and by replaying its deals."""

import json
import os
import posixpath
import random
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from durak_sim.common.errors import DurakError, InputError
from durak_sim.common.files import StrPath, file_digest, files_in, user_path
from durak_sim.common.folder_names import RESULT, TALLIES, name_in
from durak_sim.common.json_data import Json, as_stored
from durak_sim.common.shell import join_command
from durak_sim.common.values import listed
from durak_sim.common.wording import joined
from durak_sim.playbooks.files import SUFFIX
from durak_sim.playbooks.reading import read_line
from durak_sim.players.catalogue import from_builtin, from_file, from_name
from durak_sim.players.copies import copied
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN, INSTALLED, PROGRAM, PYTHON, Source, is_far
from durak_sim.players.playbook import playbook_player
from durak_sim.players.player import Player
from durak_sim.players.plugins.loading import load_file
from durak_sim.players.program import ProgramPlayer
from durak_sim.players.specs import Spec, resolve
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.stats.estimates import Estimate
from durak_sim.storage.execute import RunSettings, compile_all
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.legacy import REWORDED, keeps_its_figures, was_corrected
from durak_sim.storage.manifest import entrants_in, study_in
from durak_sim.storage.replays import StoredBlock, blocks_of, replay, replay_for, retrace
from durak_sim.storage.results import result_of
from durak_sim.storage.resuming import reporting_damage
from durak_sim.storage.tallies import TallyFile
from durak_sim.studies.study import Study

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


def _loads_the_same(stored: Source, player: Player) -> bool:
    return {*player.source.files.values()} <= {*stored.files.values()}


def _project_of(source: Source) -> str:
    """The folder of copies that holds a player's own."""
    return "/".join(source.folder.split("/")[:2])


@dataclass
class _PlayerFinder:
    """Finds the player for a stored entrant, among what the user has chosen to trust."""

    folder: RunFolder
    given: list[Player]
    supplied: dict[str, bytes]  # the files that the user gave, by their hashes
    stored_source: bool
    verdict: Verdict

    def _among(self, players: Sequence[Player], entrant: Entrant) -> list[Player]:
        """The players that may be the entrant's, the likeliest first."""
        source = entrant.source
        variable = source.variable or entrant.address.rpartition(":")[2]

        def likeness(player: Player) -> tuple[bool, ...]:
            same = player.source.fingerprint == source.fingerprint, player.source.variable == variable
            return all(same), *same, player.source.hash == source.hash, _loads_the_same(source, player)

        return sorted((player for player in players if player.name == entrant.strategy), key=likeness, reverse=True)

    def _copies(self, entrant: Entrant) -> Path:
        """A temporary folder like the run folder, with the copies of an entrant's project and the supplied files."""
        source, top = entrant.source, _project_of(entrant.source)
        hashes = {
            name: known for name, known in self.folder.read_manifest()["files"].items() if name.startswith(f"{top}/")
        }
        files = {
            name: self.folder.inside(name).read_bytes() for name in hashes if not self.folder.damage(name, hashes[name])
        }
        near = {name: posixpath.normpath(f"{source.folder}/{name}") for name in source.files if not is_far(name)}
        files |= {near[name]: self.supplied[known] for name in near if (known := source.files[name]) in self.supplied}
        lacking = [name for name in near if near[name] not in files]
        if any(name not in source.withheld for name in lacking):
            raise _Skipped(f"the stored source of {entrant.name} is damaged")
        # A program may never open the files that lay in its folder, so there the replay decides.
        if lacking and source.origin != PROGRAM:
            raise _Skipped(
                f"{entrant.name} reads {joined(lacking)}, of which the folder has only the hash. "
                "Supply the same file with --with FILE"
            )
        if lacking:
            self.verdict.note(
                f"The folder has only the hashes of {joined(lacking)}, which {entrant.name} may read. "
                "--with supplies such a file, or a folder of them."
            )
        return copied(tuple(files.items()))

    def _stored(self, entrant: Entrant) -> Player:
        source, copies = entrant.source, self._copies(entrant)
        home = RunFolder(copies).inside(source.folder)
        if source.origin == PROGRAM:
            files = {
                name: (home / name).read_bytes()
                for name in source.files
                if not is_far(name) and (home / name).is_file()
            }
            program = ProgramPlayer(entrant.strategy.removeprefix("cmd:"), Path(), files)
            if any(name.startswith("../") for name in files):  # it needs the copies above its own folder too
                return ProgramPlayer(program.address_in(home.as_posix()).removeprefix("cmd:"), Path())
            return program
        for player in self._among(_players_in(home / source.main, copies / _project_of(source)), entrant):
            return player
        raise _Skipped(f"the stored source of {entrant.name} is damaged")

    def player_for(self, entrant: Entrant) -> Player:
        if entrant.base:  # a playbook is data, so only its base needs to be trusted
            return playbook_player(
                entrant.strategy + SUFFIX, "", list(map(read_line, entrant.lines)), self.revive(entrant.base)
            )
        source, namesakes = entrant.source, self._among(self.given, entrant)
        if source.origin == BUILT_IN:
            return from_builtin(entrant.strategy)
        for player in namesakes:
            if _loads_the_same(source, player):
                return player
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
                f"Read {entrant.address!r} and its files, and add --run-stored"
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


def _given(given: Sequence[Spec], withheld: set[str]) -> tuple[list[Player], dict[str, bytes]]:
    """The players that the user trusts, and the other files by their hashes."""
    players = list[Player]()
    supplied = dict[str, bytes]()
    for one in (one for group in given for one in listed(group)):
        text = str(one).lower()
        if (
            not isinstance(one, str | os.PathLike)
            or text.startswith("cmd:")
            or text.endswith((SUFFIX, f"{SUFFIX}.txt"))
        ):
            players.append(resolve(one).with_bases[-1].player)
        elif os.path.isdir(path := user_path(one)):
            hashes = {file_digest(file): file for file in files_in(path)}
            if withheld.isdisjoint(hashes):
                raise InputError(f"{one} has none of the files that the folder lacks. Check the version.")
            supplied |= {known: file.read_bytes() for known, file in hashes.items() if known in withheld}
        elif os.path.isfile(path) and file_digest(path) in withheld:
            supplied[file_digest(path)] = path.read_bytes()
        elif text.endswith(".py") or not os.path.isfile(path):
            players += _players_in(path)
        else:
            raise InputError(f"{one} is no plug-in, and no file that the folder lacks has its hash. Check the version.")
    return players, supplied


def _stored_blocks(study: Study[Any], ledgers: Ledgers) -> list[StoredBlock]:
    """Shows on the way that the tallies are the ones that the study asks for."""
    asked, found = retrace(study, ledgers)
    if found is None:
        raise DurakError("the tallies lack deals that the study asks for")
    if {name: one.deals for name, one in ledgers.items()} != {name: one.deals for name, one in asked.items()}:
        raise DurakError("the tallies hold deals that the study does not ask for")
    if any(as_stored(found.get(key)) != value for key, value in study.found.items()):
        raise DurakError("its tallies lead to another outcome than the stored one")
    seated = {id(entrant) for request in asked.values() for entrant in request.job.entrants}
    for one, other in combinations(study.entrants, 2):  # as release 1.0 did with the products of one function
        merged = one.identity == other.identity and id(one) in seated and id(other) not in seated
        if merged and one.player.source.variable != other.player.source.variable:
            raise DurakError(f"{one.name} and {other.name} differ, but were played as one. Play the study again")
    return blocks_of(asked, ledgers)


def _replay(blocks: list[StoredBlock], coordinator: Coordinator, everything: bool, verdict: Verdict) -> None:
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


def _check_result(folder: RunFolder, stored: Json, ledgers: Ledgers, version: str) -> list[str]:
    """Returns the figures that this version works out better than the one that wrote them."""
    result = result_of(study_in(folder, stored), ledgers).to_dict()
    written = json.loads(folder.inside(name_in(stored["folder"], RESULT)).read_bytes())
    changed = {path for path in _changed(written, result) if REWORDED.isdisjoint(path)}
    for path in sorted(changed):
        if not was_corrected(version, path):
            raise DurakError(f"{RESULT} does not follow from the tallies: {' '.join(path) or 'all of it'} differs")
    return sorted({" ".join(key for key in path if key not in Estimate._fields) for path in changed})


def _on_corrections(folder: RunFolder, version: str, corrected: Sequence[str]) -> str:
    way = f"Draw them again with: {join_command(['durak-sim', 'report', folder.path.as_posix()])}"
    if keeps_its_figures(version):
        way = "The command that made the folder writes them anew, from the same games."
    figures = ", ".join(corrected)
    return f"its tallies are sound, but these figures have been corrected since durak-sim {version}: {figures}. {way}"


def verify_folder(
    path: StrPath, given: Sequence[Spec], everything: bool, stored_source: bool, settings: RunSettings
) -> Verdict:
    folder = RunFolder(user_path(path))
    verdict = Verdict()
    coordinator = settings.coordinator()
    manifest = folder.settled_manifest()
    with reporting_damage(folder):
        sources = [entrant.source for entry in manifest["studies"] for entrant in entrants_in(entry)]
        withheld = {source.files[name] for source in sources for name in source.withheld}
    finder = _PlayerFinder(folder, *_given(given, withheld), stored_source, verdict)
    if not manifest["finished"]:
        return Verdict([f"The run in {path} is not finished. The command that started it carries it on."])
    verdict.files = len(manifest["files"])
    version = manifest["versions"]["durak-sim"]
    verdict.faults += filter(None, (folder.damage(name, expected) for name, expected in manifest["files"].items()))
    with closing(coordinator):
        coordinator.progress.begin("verify", None)
        for place, stored in enumerate(manifest["studies"], 1):
            try:
                with reporting_damage(folder):
                    if study_in(folder, stored).is_superseded:
                        verdict.note(
                            f"Study {place}: the method of {stored['kind']} has changed since durak-sim {version}, so "
                            "only the hashes of its files were checked. Its command would do it again."
                        )
                        continue
                    ledgers = TallyFile(folder.inside(name_in(stored["folder"], TALLIES))).read_unchecked()
                    verdict.blocks += sum(len(ledger.blocks) for ledger in ledgers.values())
                    if nondeterministic := stored.get("unsteady"):
                        raise _Skipped(
                            f"{joined(nondeterministic)} did not repeat the same games, so it cannot be verified"
                        )
                    study = study_in(folder, stored, finder.revive)
                    blocks = _stored_blocks(study, ledgers)
                    verdict.games += sum(stored.games for stored in blocks)
                compile_all([study])
                _replay(blocks, coordinator, everything, verdict)
                with reporting_damage(folder):
                    corrected = _check_result(folder, stored, ledgers, version)
                if corrected:
                    verdict.note(f"Study {place}: {_on_corrections(folder, version, corrected)}")
            except _Skipped as error:
                verdict.faults.append(f"Study {place} was not replayed: {error}.")
            except InputError:
                raise
            except DurakError as error:
                verdict.faults.append(f"Study {place}, {name_in(stored['folder'], TALLIES)}: {str(error).rstrip('.')}.")
    return verdict
