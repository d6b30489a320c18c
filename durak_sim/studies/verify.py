"""`verify`: proving a run folder again, by its hashes and by replaying its deals."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import chdir, closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from durak_sim.engine.jit import BUILTIN_NAMES
from durak_sim.errors import DurakError, InputError
from durak_sim.files import StrPath
from durak_sim.plugins.catalogue import from_builtin, from_file, from_name
from durak_sim.plugins.entrants import BUILT_IN, INSTALLED, PYTHON, Code, Entrant
from durak_sim.plugins.loading import load_file
from durak_sim.runner.dealer import Dealer, Task
from durak_sim.runner.folder import RESULT, TALLIES, Json, RunFolder, as_stored, differences, source_folder
from durak_sim.runner.jobs import Job
from durak_sim.runner.ledger import Block, Books, Ledger
from durak_sim.runner.progress import Progress
from durak_sim.runner.tallies import TallyFile
from durak_sim.studies.archive import reading, within
from durak_sim.studies.conduct import Means, compile_all
from durak_sim.studies.plans import KINDS
from durak_sim.studies.study import Request, Study
from durak_sim.version import __version__

SAMPLE_SECONDS = 2.0  # no further, four times larger, round of a study's sample starts after this
FIRST_ROUND = 64  # games


@dataclass
class Verdict:
    """True if the folder is sound. `faults` names each damage, and each replay that had to be skipped."""

    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: int = 0
    blocks: int = 0
    replayed: int = 0
    games: int = 0
    games_replayed: int = 0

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
class _Casting:
    """Finds the code for a stored entrant, among what the user has chosen to trust."""

    folder: RunFolder
    given: list[Code]
    stored_source: bool
    verdict: Verdict

    def code_for(self, entrant: Entrant) -> Code:
        source = entrant.source
        namesakes = [code for code in self.given if code.strategy.name == entrant.strategy]
        for code in namesakes:
            if code.source["hash"] == source["hash"]:
                return code
        if source["origin"] == BUILT_IN and entrant.strategy in BUILTIN_NAMES:
            return from_builtin(entrant.strategy)
        if source["origin"] == INSTALLED:
            with suppress(InputError):
                return from_name(entrant.address, None)
        if namesakes:
            note = f"The source given for {entrant.strategy} is not the stored one; the replay decides."
            self.verdict.notes += [note] * (note not in self.verdict.notes)
            return namesakes[0]
        if self.stored_source and source["origin"] != PYTHON:
            home, files = self.folder.inside(source_folder(source)).resolve(), source["files"]
            damaged = any(self.folder.damage(within(source_folder(source), name), own) for name, own in files.items())
            if damaged or source["main"] not in files:
                raise _Skipped(f"the stored source of {entrant.strategy} is damaged")
            with chdir(home):
                return from_file(home / source["main"], entrant.strategy)
        way = "" if source["origin"] == PYTHON else f", or read {source_folder(source)} and add --run-stored"
        raise _Skipped(f"{entrant.strategy} is neither built in nor installed. Give it with --with FILE.py{way}")

    def revive(self, entrant: Entrant) -> Entrant:
        code = self.code_for(entrant)
        shapes = [
            {name: (own.kind, own.size) for name, own in side.items()}
            for side in (entrant.parameters, code.strategy.parameters)
        ]
        if shapes[0] != shapes[1]:
            raise _Skipped(f"{entrant.strategy} has other parameters than when it was played")
        return replace(entrant, code=code)


def _jobs(study: Study[Any], books: Books) -> dict[str, Job]:
    """Goes through the study with the stored tallies for answers, which shows that they are the ones it asks for."""
    asked: dict[str, Request] = {}

    def ask(requests: Sequence[Request]) -> list[Ledger]:
        for request in requests:
            if request.label not in books or books[request.label].deals < request.deals:
                raise DurakError(f"the tallies lack deals of {request.label!r}")
            asked[request.label] = request
        return [books[request.label] for request in requests]

    found = study.found
    study.play(ask, Progress(quiet=True))
    if {name: ledger.deals for name, ledger in books.items()} != {name: own.deals for name, own in asked.items()}:
        raise DurakError("the tallies hold deals that the study does not ask for")
    if as_stored(study.found) != found:
        raise DurakError("its tallies lead to another outcome than the stored one")
    return {name: replace(request.job, per_game=False) for name, request in asked.items()}


def _replay(jobs: dict[str, Job], books: Books, dealer: Dealer, everything: bool, verdict: Verdict) -> None:
    """In growing rounds of blocks drawn at random, so that each verification looks at others."""
    left = [
        (name, block, (block.stop - block.start) * jobs[name].games_per_deal)
        for name in jobs
        for block in books[name].blocks
    ]
    random.shuffle(left)
    allowance, began, wrong = FIRST_ROUND, dealer.seconds, []
    while left and (everything or dealer.seconds - began < SAMPLE_SECONDS):
        room = max(allowance, min(games for _, _, games in left))
        chosen: list[tuple[str, Block, int]] = []
        rest: list[tuple[str, Block, int]] = []
        if room > 4 * allowance and not everything and allowance > FIRST_ROUND:
            break
        for item in left:
            fits = everything or item[2] <= room
            (chosen if fits else rest).append(item)
            room -= item[2] * fits
        tasks = [
            Task(jobs[name], Ledger([Block(own.start, own.start, Counter())]), own.stop) for name, own, _ in chosen
        ]
        dealer.play(tasks)
        for (name, block, games), task in zip(chosen, tasks, strict=True):
            verdict.replayed += 1
            verdict.games_replayed += games
            if task.ledger.blocks != [block]:
                wrong.append((name, block.start, block.stop))
        left, allowance = rest, 4 * max(allowance, sum(games for _, _, games in chosen))
    if wrong:
        name, start, stop = min(wrong)
        raise DurakError(
            f"{len(wrong):,} blocks replay to other tallies, first deals {start:,} to {stop - 1:,} of {name!r}"
        )


def _check_result(folder: RunFolder, stored: Json, books: Books) -> None:
    result = KINDS[stored["kind"]].from_dict(stored).result(books).to_dict()
    written = json.loads(folder.inside(within(stored["folder"], RESULT)).read_bytes())
    if found := next(differences(written, result), None):
        raise DurakError(f"{RESULT} does not follow from the tallies: {found}")


def verify_folder(
    path: StrPath, given: Sequence[StrPath], everything: bool, stored_source: bool, means: Means
) -> Verdict:
    folder, verdict = RunFolder(Path(path)), Verdict()
    dealer, manifest = means.dealer(), folder.read_manifest()
    codes = [from_file(Path(file), name) for file in given for name in load_file(Path(file)).strategies]
    casting = _Casting(folder, codes, stored_source, verdict)
    if not manifest["finished"]:
        return Verdict([f"The run in {path} is not finished. The command that started it carries it on."])
    verdict.files = len(manifest["files"])
    verdict.faults += filter(None, (folder.damage(name, expected) for name, expected in manifest["files"].items()))
    with closing(dealer):
        dealer.progress.begin("verify", None)
        for place, stored in enumerate(manifest["studies"], 1):
            try:
                with reading(folder):
                    books = TallyFile(folder.inside(within(stored["folder"], TALLIES))).read_unchecked()
                    verdict.blocks += sum(len(ledger.blocks) for ledger in books.values())
                    study = KINDS[stored["kind"]].from_dict(stored, casting.revive)
                    jobs = _jobs(study, books)
                    verdict.games += sum(books[name].deals * job.games_per_deal for name, job in jobs.items())
                compile_all([study])
                _replay(jobs, books, dealer, everything, verdict)
                # A later version may add keys or correct an interval, so only its own results must match.
                with reading(folder):
                    if manifest["versions"]["durak-sim"] == __version__:
                        _check_result(folder, stored, books)
            except _Skipped as error:
                verdict.faults.append(f"Study {place} was not replayed: {error}.")
            except InputError:
                raise
            except DurakError as error:
                verdict.faults.append(f"Study {place}, {within(stored['folder'], TALLIES)}: {str(error).rstrip('.')}.")
    return verdict
