"""Playing stored deals again, to see whether they come to the stored tallies.

A *block* holds the tallies of a range of deals, and is the unit that is replayed. A *ledger* holds one job's blocks.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Block, Ledger, Ledgers, Tally
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import NotStored, Request, stored_ledgers
from durak_sim.scheduler.schedule import Task
from durak_sim.storage.legacy import as_first_stored, without_retired_tallies
from durak_sim.studies.study import Study

FIRST_BATCH = 64  # games. They are few, since a replay may have to be quick even with a slow player
GROWTH = 4  # each batch of a replay may have this many times the games of the batch before

CodeKey = tuple[Any, ...]  # an entrant's `code_key`


class StoredBlock(NamedTuple):
    label: str  # of its ledger
    job: Job
    block: Block

    @property
    def games(self) -> int:
        return (self.block.stop - self.block.start) * self.job.games_per_deal

    def __str__(self) -> str:
        return f"deals {self.block.start:,} to {self.block.stop - 1:,} of {self.label!r}"


class Replay(NamedTuple):
    stored: StoredBlock
    blocks: list[Block]  # what its deals have come to now

    @property
    def tally(self) -> Tally:
        return self.blocks[0].tally

    @property
    def agrees(self) -> bool:
        """Whether the replay came to the stored tallies, apart from those that have been added or retired since."""
        stored = self.stored.block
        comparable = [as_first_stored(block, stored) for block in self.blocks]
        return comparable == [without_retired_tallies(stored)]

    @property
    def has_added_tallies(self) -> bool:
        """Whether the replay has tallies that have been added since the block was stored."""
        comparable = as_first_stored(self.blocks[0], self.stored.block)
        return any(name not in comparable.tally for name in self.tally)


class Retraced(NamedTuple):
    asked: dict[str, Request]  # the last request for each label
    found: Json | None  # what the study's `play` returned, or None if the stored tallies are not enough


def code_keys(job: Job) -> set[CodeKey]:
    return {entrant.code_key for entrant in job.entrants}


def retrace(study: Study[Any], ledgers: Ledgers) -> Retraced:
    """Runs the study's `play`, answers its requests from the stored tallies, and returns what it asked and found.

    No game is played. It stops at the first request that the stored tallies do not cover.
    """
    asked: dict[str, Request] = {}

    def ask(requests: Sequence[Request]) -> list[Ledger]:
        for request in requests:
            asked[request.label] = request
        return stored_ledgers(ledgers, requests)

    try:
        found = study.play(ask, Progress(quiet=True))
    except NotStored:
        return Retraced(asked, found=None)
    return Retraced(asked, found)


def blocks_of(asked: Mapping[str, Request], ledgers: Ledgers) -> list[StoredBlock]:
    """The blocks of the ledgers that were asked for, each with a job that plays it again and keeps no rows."""
    blocks = []
    for label, request in asked.items():
        if label in ledgers:
            job = replace(request.job, per_game=False, per_move=False)
            blocks += [StoredBlock(label, job, block) for block in ledgers[label].blocks]
    return blocks


def first_blocks_of_each_strategy(blocks: Sequence[StoredBlock]) -> list[StoredBlock]:
    """The first blocks that give each strategy, with each set of its constants, at least FIRST_BATCH games."""
    games = Counter[CodeKey]()
    chosen = []
    for stored in blocks:
        codes = code_keys(stored.job)
        if any(games[code] < FIRST_BATCH for code in codes):
            chosen.append(stored)
            for code in codes:
                games[code] += stored.games
    return chosen


def replay_all(blocks: Sequence[StoredBlock], coordinator: Coordinator) -> list[Replay]:
    tasks = []
    for stored in blocks:
        # An empty block makes the ledger go on from the start of the stored one.
        empty = Block(stored.block.start, stored.block.start, Counter())
        tasks.append(Task(stored.job, Ledger([empty]), stored.block.stop))
    coordinator.play(tasks)
    return [Replay(stored, task.ledger.blocks) for stored, task in zip(blocks, tasks, strict=True)]


def _split_off_batch(blocks: Sequence[StoredBlock], room: int) -> tuple[list[StoredBlock], list[StoredBlock]]:
    """The blocks that fit in `room` games when they are taken in order, and the others."""
    batch = []
    others = []
    for stored in blocks:
        if stored.games <= room:
            batch.append(stored)
            room -= stored.games
        else:
            others.append(stored)
    return batch, others


def replay_for(seconds: float, blocks: Sequence[StoredBlock], coordinator: Coordinator) -> list[Replay]:
    """Replays blocks from the front, in growing batches. No batch starts after `seconds` of play.

    It also stops when even the smallest block left is more than GROWTH times the next batch's allowance of games.
    """
    began = coordinator.seconds
    allowance = FIRST_BATCH
    waiting = list(blocks)
    replays: list[Replay] = []
    while waiting and coordinator.seconds - began < seconds:
        smallest = min(stored.games for stored in waiting)
        if replays and smallest > GROWTH * allowance:
            break
        batch, waiting = _split_off_batch(waiting, max(allowance, smallest))
        replays += replay_all(batch, coordinator)
        batch_games = sum(stored.games for stored in batch)
        allowance = GROWTH * max(allowance, batch_games)
    return replays
