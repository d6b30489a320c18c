"""Finding the nondeterministic players: those that make different moves when the same games are played again.

There are two checks. One plays some games twice with the same coordinator. The other replays games in a *host*, a
subprocess in which bots play, to catch a bot whose moves depend on its process.
"""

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

FIRST_TRIED = 4  # games in a job's first batch, which is played twice however slow the players are
MOST_TRIED = 84  # games of a job in all, which is three batches of 4, 16 and 64
TRYING_SECONDS = 3.0  # no further batch of a job starts after this


def is_unseeded(entrant: Entrant) -> bool:
    """Whether the entrant is a compiled strategy in which the compiler saw randomness that ignores the seed."""
    return entrant.player.is_compiled and entrant.player.compiled.unseeded


def _first_player_to_differ(
    job: Job, games: range, coordinator_a: Coordinator, coordinator_b: Coordinator
) -> str | None:
    """Plays the games once with each coordinator, and names the player of the earliest move that differs, if any."""
    record_a = Recorder(job, coordinator_a).play(games)
    record_b = Recorder(job, coordinator_b).play(games)
    for line_a, line_b in zip(record_a, record_b, strict=False):
        round_a = json.loads(line_a)
        round_b = json.loads(line_b)
        for step_a, step_b in zip(round_a["steps"], round_b["steps"], strict=False):
            if step_a != step_b:
                return round_a["strategies"][step_a["seat"]]
    return None


# Within one process


def _culprit_in(request: Request, coordinator: Coordinator) -> str | None:
    """Plays a request's opening games twice, in growing batches, and names the first player to change a move."""
    began = time.monotonic()
    games_to_try = min(request.deals * request.job.games_per_deal, MOST_TRIED)
    tried = 0
    batch_size = FIRST_TRIED
    while tried < games_to_try:
        last = min(tried + batch_size, games_to_try)
        batch = range(tried + 1, last + 1)
        if culprit := _first_player_to_differ(request.job, batch, coordinator, coordinator):
            return culprit
        if time.monotonic() - began >= TRYING_SECONDS:
            break
        tried = last
        batch_size *= GROWTH
    return None


def _nondeterministic_code_keys(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> set[CodeKey]:
    """The code keys of the bots and programs that make a different move when some games are played twice.

    The compiler does not see these players, so only a trial can show their randomness. A code key identifies a
    player's code, so one trial covers all entrants that share the code.
    """
    untried = {entrant.code_key for entrant in study.players if not entrant.player.is_compiled}
    if not untried:
        return set()
    culprits: set[CodeKey] = set()
    for request in retrace(study, ledgers).asked.values():
        playing = code_keys(request.job)
        if untried.isdisjoint(playing):
            continue
        name = _culprit_in(request, coordinator)
        caught = {entrant.code_key for entrant in request.job.entrants if entrant.name == name}
        if caught:  # the trial stopped at the culprit's move, so the job's other players remain to be tried
            culprits |= caught
            untried -= caught
        else:
            untried -= playing
    return culprits


def nondeterministic_entrants(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> list[str]:
    """The names of the entrants that the compiler, or a trial of games played twice, shows to be nondeterministic."""
    culprits = {entrant.code_key for entrant in study.players if is_unseeded(entrant)}
    culprits |= _nondeterministic_code_keys(study, ledgers, coordinator)
    names = [entrant.name for entrant in study.players if entrant.code_key in culprits]
    return list(dict.fromkeys(names))


# Between processes


def _blocks_of_in_process_bots(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> list[StoredBlock]:
    """The blocks that bots have played in this process and not in a host, the smallest first.

    A `batched` player, which is asked about many games at once as a BatchBot is, does not count as a bot here.
    """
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
    """The numbers of a block's games. A job's games are numbered from 1."""
    games_before = stored.block.start * stored.job.games_per_deal
    return range(games_before + 1, games_before + stored.games + 1)


def nondeterministic_between_processes(study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> list[str]:
    """The names of the bots that have played in this process, and that make different moves in a host.

    The order of a set of strings depends on the hash seed, which is fixed for the life of a process. So a bot that
    relies on that order repeats its moves here, and only a process with another hash seed can expose it.
    """
    if os.environ.get("PYTHONHASHSEED") == "0":  # every host has this hash seed too, so sets have the same order there
        return []
    blocks = first_blocks_of_each_strategy(_blocks_of_in_process_bots(study, ledgers, coordinator))
    names = []
    with closing(Coordinator(threads=1, in_process=False)) as in_host:
        for stored in blocks:
            with suppress(StrategyError):  # a class that cannot be sent to a host cannot be tried
                (replay,) = replay_all([stored], in_host)
                if replay.agrees:
                    continue
                if name := _first_player_to_differ(stored.job, _game_numbers(stored), coordinator, in_host):
                    names.append(name)
    return list(dict.fromkeys(names))
