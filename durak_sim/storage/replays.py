"""Playing stored deals again, to see whether they come to the stored tallies."""

import json
import os
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from durak_sim.common.errors import StrategyError
from durak_sim.common.json_data import Json
from durak_sim.players.entrant import Entrant
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Block, Ledger, Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.recorder import Recorder
from durak_sim.scheduler.requests import NotStored, Request, stored_ledgers
from durak_sim.scheduler.schedule import Task
from durak_sim.storage.legacy import as_first_stored, without_retired_tallies
from durak_sim.studies.study import Study

FIRST_ROUND = 64  # games
TRIED_GAMES = 84
TRYING_SECONDS = 3.0
RESUMING_SECONDS = 0.1  # no further, four times larger, round starts after this


class StoredBlock(NamedTuple):
    label: str
    job: Job
    block: Block

    @property
    def games(self) -> int:
        return (self.block.stop - self.block.start) * self.job.games_per_deal

    def agrees_with(self, again: list[Block]) -> bool:
        """Whether its replay came to the same. An older folder lacks some tallies."""
        return [without_retired_tallies(self.block)] == [as_first_stored(block, self.block) for block in again]

    def __str__(self) -> str:
        return f"deals {self.block.start:,} to {self.block.stop - 1:,} of {self.label!r}"


class Retraced(NamedTuple):
    asked: dict[str, Request]
    found: Json | None  # None if the stored tallies are not enough


def retrace(study: Study[Any], ledgers: Ledgers) -> Retraced:
    """Goes through the study with the stored tallies for answers."""
    asked: dict[str, Request] = {}

    def ask(requests: Sequence[Request]) -> list[Ledger]:
        asked.update((request.label, request) for request in requests)
        return stored_ledgers(ledgers, requests)

    with suppress(NotStored):
        return Retraced(asked, study.play(ask, Progress(quiet=True)))
    return Retraced(asked, None)


def blocks_of(asked: dict[str, Request], ledgers: Ledgers) -> list[StoredBlock]:
    jobs = {
        label: replace(request.job, per_game=False, per_move=False)
        for label, request in asked.items()
        if label in ledgers
    }
    return [StoredBlock(label, job, block) for label, job in jobs.items() for block in ledgers[label].blocks]


def replay(chosen: Sequence[StoredBlock], coordinator: Coordinator) -> list[list[Block]]:
    tasks = [Task(job, Ledger([Block(block.start, block.start, Counter())]), block.stop) for _, job, block in chosen]
    coordinator.play(tasks)
    return [task.ledger.blocks for task in tasks]


def replay_for(
    seconds: float, left: Sequence[StoredBlock], coordinator: Coordinator
) -> tuple[list[StoredBlock], list[list[Block]]]:
    """Replays from the front of `left`, in growing rounds. Returns the blocks chosen, and what they came to."""
    allowance = FIRST_ROUND
    began = coordinator.seconds
    done: list[StoredBlock] = []
    found: list[list[Block]] = []
    while left and coordinator.seconds - began < seconds:
        room = max(allowance, min(stored.games for stored in left))
        if done and room > 4 * allowance:
            break
        chosen: list[StoredBlock] = []
        rest: list[StoredBlock] = []
        for stored in left:
            (chosen if stored.games <= room else rest).append(stored)
            room -= stored.games if stored.games <= room else 0
        done = done + chosen
        found = found + replay(chosen, coordinator)
        left = rest
        allowance = 4 * max(allowance, sum(stored.games for stored in chosen))
    return done, found


def _for_every_strategy(blocks: Sequence[StoredBlock]) -> list[StoredBlock]:
    """The first blocks that give each strategy, with each set of its constants, a round's worth of games."""
    games: Counter[Any] = Counter()
    chosen = []
    for stored in blocks:
        codes = {entrant.code_key for entrant in stored.job.entrants}
        if any(games[code] < FIRST_ROUND for code in codes):
            chosen.append(stored)
            games.update(dict.fromkeys(codes, stored.games))
    return chosen


def _is_unseeded(entrant: Entrant) -> bool:
    return entrant.player.is_compiled and entrant.player.compiled.unseeded


def _first_to_differ(job: Job, games: range, *coordinators: Coordinator) -> str | None:
    """The first player to move otherwise, when these games are played by both coordinators."""
    once, again = (Recorder(job, coordinator).play(games) for coordinator in coordinators)
    for first, second in zip(map(json.loads, once), map(json.loads, again), strict=False):
        for step, other in zip(first["steps"], second["steps"], strict=False):
            if step != other:
                return first["strategies"][step["seat"]]
    return None


def nondeterministic_between_processes(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> list[str]:
    """The bots that have played in this process, and that play otherwise in another.

    The order of a set of texts is fixed within a process, so it takes another to show that it changes.
    """
    if os.environ.get("PYTHONHASHSEED") == "0":  # as in every host
        return []
    bots = {one.code_key for one in study.players if not (one.player.is_compiled or one.player.batched)}
    blocks = sorted(blocks_of(retrace(study, ledgers).asked, ledgers), key=lambda stored: stored.games) if bots else []
    here = [one for one in blocks if bots & {entrant.code_key for entrant in one.job.entrants}]
    chosen = _for_every_strategy([one for one in here if not coordinator.hosts.is_needed_for(one.job)])
    names = []
    # A class that cannot be sent to another process cannot be tried.
    with closing(Coordinator(1, in_process=False)) as elsewhere, suppress(StrategyError):
        for stored, again in zip(chosen, replay(chosen, elsewhere), strict=True):
            if not stored.agrees_with(again):
                first, last = (deal * stored.job.games_per_deal for deal in (stored.block.start, stored.block.stop))
                names.append(_first_to_differ(stored.job, range(first + 1, last + 1), coordinator, elsewhere))
    return list(dict.fromkeys(filter(None, names)))


def nondeterministic_entrants(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> list[str]:
    """The entrants that do not repeat their play. A bot or a program shows it only by playing some games twice."""
    found = {entrant.code_key for entrant in study.players if _is_unseeded(entrant)}
    untried = {entrant.code_key for entrant in study.players if not entrant.player.is_compiled}
    for _, job, deals in retrace(study, ledgers).asked.values() if untried else ():
        if not untried & (codes := {entrant.code_key for entrant in job.entrants}):
            continue
        began = time.monotonic()
        most = min(deals * job.games_per_deal, TRIED_GAMES)
        games = 0
        culprit = None
        while not culprit and games < most and (games == 0 or time.monotonic() - began < TRYING_SECONDS):
            more = range(games + 1, min(4 * games + 4, most) + 1)
            games = more[-1]
            culprit = _first_to_differ(job, more, coordinator, coordinator)
        guilty = {entrant.code_key for entrant in job.entrants if entrant.name == culprit}
        found = found | guilty
        untried = untried - (guilty or codes)
    return list(dict.fromkeys(entrant.name for entrant in study.players if entrant.code_key in found))


def mismatch(
    study: Study[Any], ledgers: Ledgers, coordinator: Coordinator, nondeterministic_before: list[str]
) -> StoredBlock | None:
    """A stored block that the study's strategies no longer play to the same tallies, if a sample has one.

    If the sample shows that the ledgers lack tallies which have been added since, all blocks are replayed for them.
    """
    asked = retrace(study, ledgers).asked
    blocks = sorted(blocks_of(asked, ledgers), key=lambda stored: stored.block.start)
    blocks = [stored for stored in blocks if not any(map(_is_unseeded, stored.job.entrants))]
    first = _for_every_strategy(blocks)
    found = replay(first, coordinator)
    taken = set(map(id, first))
    more, also = replay_for(RESUMING_SECONDS, [stored for stored in blocks if id(stored) not in taken], coordinator)
    chosen = first + more
    found = found + also
    if any(
        again[0].tally.keys() - as_first_stored(again[0], one.block).tally.keys()
        for one, again in zip(chosen, found, strict=True)
    ):
        chosen = blocks
        found = replay(blocks, coordinator)
        for label in ledgers.keys() - asked.keys():  # their jobs are not known yet, so they are played when they are
            del ledgers[label]
    wrong = [stored for stored, again in zip(chosen, found, strict=True) if not stored.agrees_with(again)]
    for stored, again in () if wrong else zip(chosen, found, strict=True):
        stored.block.tally = again[0].tally
    if not wrong:
        return None
    # Jobs that do not even repeat themselves have chance in them that the compiler could not see.
    nondeterministic = {
        stored.label for stored, one, two in zip(chosen, found, replay(chosen, coordinator), strict=True) if one != two
    }
    if names := {*nondeterministic_entrants(study, ledgers, coordinator), *nondeterministic_before}:
        nondeterministic |= {
            stored.label for stored in wrong if names & {entrant.name for entrant in stored.job.entrants}
        }
    if nondeterministic:
        coordinator.progress.warn("a strategy plays differently each time, so its results cannot be verified.")
    return next((stored for stored in wrong if stored.label not in nondeterministic), None)
