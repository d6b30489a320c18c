"""Finding the players that do not play the same games in the same way twice."""

import json
import os
import time
from contextlib import closing, suppress
from typing import Any

from durak_sim.common.errors import StrategyError
from durak_sim.players.entrant import Entrant
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.recorder import Recorder
from durak_sim.scheduler.requests import Request
from durak_sim.storage.replays import (
    GROWTH,
    CodeKey,
    StoredBlock,
    blocks_of,
    code_keys,
    first_blocks_of_each_strategy,
    replay_all,
    retrace,
)
from durak_sim.studies.study import Study

FIRST_TRIED = 4  # games of a job that are played twice, however slow its players are
MOST_TRIED = 84  # games of a job, which are three batches of 4, 16 and 64
TRYING_SECONDS = 3.0  # no further batch of a job starts after this


def is_unseeded(entrant: Entrant) -> bool:
    """Whether it is a compiled strategy in which the compiler saw chance that does not follow from the seed."""
    return entrant.player.is_compiled and entrant.player.compiled.unseeded


def _first_to_differ(job: Job, games: range, first: Coordinator, second: Coordinator) -> str | None:
    """The name of the first player to move otherwise, when these games are played by both coordinators."""
    first_record = Recorder(job, first).play(games)
    second_record = Recorder(job, second).play(games)
    for first_line, second_line in zip(first_record, second_record, strict=False):
        first_round = json.loads(first_line)
        second_round = json.loads(second_line)
        for first_step, second_step in zip(first_round["steps"], second_round["steps"], strict=False):
            if first_step != second_step:
                return first_round["strategies"][first_step["seat"]]
    return None


# Within one process


def _first_not_to_repeat(request: Request, coordinator: Coordinator) -> str | None:
    """The name of the first player to move otherwise, when the first games of a request are played twice."""
    began = time.monotonic()
    most = min(request.deals * request.job.games_per_deal, MOST_TRIED)
    tried = 0
    batch_size = FIRST_TRIED
    while tried < most:
        last = min(tried + batch_size, most)
        if culprit := _first_to_differ(request.job, range(tried + 1, last + 1), coordinator, coordinator):
            return culprit
        if time.monotonic() - began >= TRYING_SECONDS:
            break
        tried = last
        batch_size *= GROWTH
    return None


def _codes_that_do_not_repeat(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> set[CodeKey]:
    """Tries the bots and programs, which show it only when some games are played twice."""
    untried = {entrant.code_key for entrant in study.players if not entrant.player.is_compiled}
    if not untried:
        return set()
    culprits: set[CodeKey] = set()
    for request in retrace(study, ledgers).asked.values():
        playing = code_keys(request.job)
        if untried.isdisjoint(playing):
            continue
        name = _first_not_to_repeat(request, coordinator)
        caught = {entrant.code_key for entrant in request.job.entrants if entrant.name == name}
        if caught:  # the trial ended there, so the job's other players remain to be tried
            culprits |= caught
            untried -= caught
        else:
            untried -= playing
    return culprits


def nondeterministic_entrants(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> list[str]:
    """The names of the entrants that do not repeat their play."""
    culprits = {entrant.code_key for entrant in study.players if is_unseeded(entrant)}
    culprits |= _codes_that_do_not_repeat(study, ledgers, coordinator)
    names = [entrant.name for entrant in study.players if entrant.code_key in culprits]
    return list(dict.fromkeys(names))


# Between processes


def _blocks_of_bots_here(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> list[StoredBlock]:
    """The blocks that bots have played in this process and not in a host, the smallest first."""
    bots = set()
    for entrant in study.players:
        if not entrant.player.is_compiled and not entrant.player.batched:
            bots.add(entrant.code_key)
    if not bots:
        return []
    blocks = blocks_of(retrace(study, ledgers).asked, ledgers)
    blocks.sort(key=lambda stored: stored.games)
    with_bots = [stored for stored in blocks if bots & code_keys(stored.job)]
    return [stored for stored in with_bots if not coordinator.hosts.is_needed_for(stored.job)]


def _game_numbers(stored: StoredBlock) -> range:
    """The games of a block, which count from 1."""
    games_before = stored.block.start * stored.job.games_per_deal
    return range(games_before + 1, games_before + stored.games + 1)


def nondeterministic_between_processes(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> list[str]:
    """The names of the bots that have played in this process, and that play otherwise in another.

    The order of a set of texts is fixed within a process, so it takes another to show that it changes.
    """
    if os.environ.get("PYTHONHASHSEED") == "0":  # as in every host
        return []
    blocks = first_blocks_of_each_strategy(_blocks_of_bots_here(study, ledgers, coordinator))
    names = []
    # A class that cannot be sent to another process cannot be tried.
    with closing(Coordinator(1, in_process=False)) as elsewhere, suppress(StrategyError):
        for replay in replay_all(blocks, elsewhere):
            if replay.agrees:
                continue
            stored = replay.stored
            if name := _first_to_differ(stored.job, _game_numbers(stored), coordinator, elsewhere):
                names.append(name)
    return list(dict.fromkeys(names))
