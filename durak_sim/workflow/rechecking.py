"""Playing stored deals again, to see whether they come to the stored tallies."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from durak_sim.runner.coordinator import Coordinator, Task
from durak_sim.runner.jobs import Job
from durak_sim.runner.ledger import Block, Books, Ledger
from durak_sim.runner.progress import Progress
from durak_sim.studies.study import Request, Study

FIRST_ROUND = 64  # games
RESUMING_SECONDS = 0.1  # no further, four times larger, round starts after this


class Stored(NamedTuple):
    label: str
    job: Job
    block: Block

    @property
    def games(self) -> int:
        return (self.block.stop - self.block.start) * self.job.games_per_deal

    def __str__(self) -> str:
        return f"deals {self.block.start:,} to {self.block.stop - 1:,} of {self.label!r}"


class _Lacking(Exception):
    pass


def retrace(study: Study[Any], books: Books) -> tuple[dict[str, Request], bool]:
    """Goes through the study with the stored tallies for answers: what it asks for, and whether they are enough."""
    asked: dict[str, Request] = {}

    def ask(requests: Sequence[Request]) -> list[Ledger]:
        asked.update((request.label, request) for request in requests)
        if any(books.get(request.label, Ledger()).deals < request.deals for request in requests):
            raise _Lacking
        return [books[request.label] for request in requests]

    with suppress(_Lacking):
        study.play(ask, Progress(quiet=True))
        return asked, True
    return asked, False


def blocks_of(asked: dict[str, Request], books: Books) -> list[Stored]:
    jobs = {label: replace(request.job, per_game=False) for label, request in asked.items() if label in books}
    return [Stored(label, job, block) for label, job in jobs.items() for block in books[label].blocks]


def replay(chosen: Sequence[Stored], coordinator: Coordinator) -> list[list[Block]]:
    tasks = [Task(job, Ledger([Block(block.start, block.start, Counter())]), block.stop) for _, job, block in chosen]
    coordinator.play(tasks)
    return [task.ledger.blocks for task in tasks]


def replay_for(
    seconds: float, left: Sequence[Stored], coordinator: Coordinator
) -> tuple[list[Stored], list[list[Block]]]:
    """Replays from the front of `left`, in growing rounds. Returns the blocks chosen, and what they came to."""
    allowance, began = FIRST_ROUND, coordinator.seconds
    done: list[Stored] = []
    found: list[list[Block]] = []
    while left and coordinator.seconds - began < seconds:
        room = max(allowance, min(stored.games for stored in left))
        if done and room > 4 * allowance:
            break
        chosen: list[Stored] = []
        rest: list[Stored] = []
        for stored in left:
            (chosen if stored.games <= room else rest).append(stored)
            room -= stored.games if stored.games <= room else 0
        done, found = done + chosen, found + replay(chosen, coordinator)
        left, allowance = rest, 4 * max(allowance, sum(stored.games for stored in chosen))
    return done, found


def _for_every_strategy(blocks: Sequence[Stored]) -> list[Stored]:
    """The first blocks that give each strategy, with each set of its constants, a round's worth of games."""
    games: Counter[Any] = Counter()
    chosen = []
    for stored in blocks:
        codes = {entrant.code_key for entrant in stored.job.entrants}
        if any(games[code] < FIRST_ROUND for code in codes):
            chosen.append(stored)
            games.update(dict.fromkeys(codes, stored.games))
    return chosen


def mismatch(study: Study[Any], books: Books, coordinator: Coordinator) -> Stored | None:
    """A stored block that the study's strategies no longer play to the same tallies, if a sample has one."""
    found_before = study.found
    blocks = sorted(blocks_of(retrace(study, books)[0], books), key=lambda stored: stored.block.start)
    study.found = found_before
    blocks = [
        stored for stored in blocks if not any(entrant.playable.compiled.unseeded for entrant in stored.job.entrants)
    ]
    first = _for_every_strategy(blocks)
    found = replay(first, coordinator)
    taken = set(map(id, first))
    more, also = replay_for(RESUMING_SECONDS, [stored for stored in blocks if id(stored) not in taken], coordinator)
    chosen, found = first + more, found + also
    wrong = [stored for stored, blocks in zip(chosen, found, strict=True) if blocks != [stored.block]]
    if not wrong:
        return None
    # Jobs that do not even repeat themselves have chance in them that the compiler could not see.
    unsteady = {
        stored.label for stored, one, two in zip(chosen, found, replay(chosen, coordinator), strict=True) if one != two
    }
    if unsteady:
        coordinator.progress.warn("a strategy plays differently each time, so its results cannot be verified.")
    return next((stored for stored in wrong if stored.label not in unsteady), None)
