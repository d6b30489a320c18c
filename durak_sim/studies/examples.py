"""Examples for a review. One decision's cost is mostly luck, so each is scored again over sampled hidden cards."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from durak_sim.engine.bookkeeping import round_noise
from durak_sim.engine.leaks import REVIEWED
from durak_sim.engine.reviewed import leak_of
from durak_sim.game.deal import streams
from durak_sim.game.state import GameState
from durak_sim.jobs.job import Job, Playouts, Seats
from durak_sim.jobs.ledger import Ledger
from durak_sim.native.intrinsics import mix
from durak_sim.notation import Move
from durak_sim.playbooks.logic import holds
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.players.compiled import ask_compiled
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import walk
from durak_sim.runner.coordinator import Coordinator, Task
from durak_sim.runner.recorder import Recorder
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.decisions import Decision
from durak_sim.views.view import snapshot

CANDIDATES, FINALISTS, EXAMPLES = 12, 3, 2  # for each leak
GAMES_AT_ONCE, MOST_GAMES_SEARCHED = 40, 400


class Candidate(NamedTuple):
    leak: int
    number: int  # of its game
    line: str
    step: int
    game: GameState
    moves: tuple[Move, Move]  # the one played, and the reference's
    seats: Seats  # with the reference in the player's place


def _candidates(job: Job, games: int, leaks: Collection[int], coordinator: Coordinator) -> dict[int, list[Candidate]]:
    """From the first games, and for each leak from different ones."""
    found: dict[int, list[Candidate]] = {leak: [] for leak in leaks}
    recorder, last = (
        Recorder(replace(job, reviewing=False), coordinator),
        min(games, MOST_GAMES_SEARCHED),
    )
    for first in range(1, last + 1, GAMES_AT_ONCE):
        if all(len(candidates) >= CANDIDATES for candidates in found.values()):
            break
        for number, line in enumerate(recorder.play(range(first, min(first + GAMES_AT_ONCE, last + 1))), first):
            deal, index = divmod(number - 1, job.games_per_deal)
            rotation, seats = job.seatings[index]
            taken_over = tuple(len(job.entrants) - 1 if entrant == REVIEWED else entrant for entrant in seats)
            for step, (game, move) in enumerate(walk(parse_record(line)), 1):
                if move is None or seats[game.seat] != REVIEWED:
                    continue
                game.noise = round_noise(streams(job.seed)[1], deal, 0, rotation)
                better = ask_compiled(job.entrants[-1], game)
                if better == move:
                    continue
                kin = found.get(leak := leak_of(view := snapshot(game), move, better))
                if job.where and not holds(job.where, {word.name: word.meaning(view) for word in POSITION_WORDS}):
                    continue
                if kin is not None and len(kin) < CANDIDATES and all(other.number != number for other in kin):
                    kin.append(Candidate(leak, number, line, step, game.copy(), (move, better), taken_over))
    return found


def _costs(
    job: Job, candidates: Sequence[Candidate], seed: int, samples: int, coordinator: Coordinator
) -> list[Estimate]:
    tasks = []
    for candidate in candidates:
        players, position = job.entrants[1:], Decision(candidate.game).game.words
        seats = tuple(entrant - 1 for entrant in candidate.seats)
        playouts = Playouts(
            job.rules, seed, players, (seats,), move_seconds=job.move_seconds, position=position, moves=candidate.moves
        )
        tasks.append(Task(playouts, Ledger(), samples))
    coordinator.play(tasks)
    gains = (
        Totals(task.job, task.ledger.blocks).difference("move1.score", "move0.score", "move1.cross", job.score_unit)
        for task in tasks
    )
    return [gain.share(0.05 / FINALISTS).scaled(2, -1) for gain in gains]


def examples(job: Job, games: int, leaks: Sequence[int], coordinator: Coordinator) -> list[tuple[Candidate, Estimate]]:
    """They are picked on some samples and confirmed on others, so that their costs are not flattered."""
    samples, found = min(max(games // 20, 200), 1000), _candidates(job, games, leaks, coordinator)
    everyone = [candidate for leak in leaks for candidate in found[leak]]
    screened = sorted(
        zip(everyone, _costs(job, everyone, mix(job.seed, 0), samples // 8, coordinator), strict=True),
        key=lambda row: -row[1].mean,
    )
    finalists = [row[0] for leak in leaks for row in [row for row in screened if row[0].leak == leak][:FINALISTS]]
    confirmed = [
        row
        for row in zip(finalists, _costs(job, finalists, job.seed, samples, coordinator), strict=True)
        if row[1].low > 0
    ]
    return [row for leak in leaks for row in [row for row in confirmed if row[0].leak == leak][:EXAMPLES]]
