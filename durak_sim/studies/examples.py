"""Positions at which one move is better than another. One outcome is mostly luck, so they are scored over samples.

In their job the first entrant plays the games, and the last takes its place in the playouts.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from durak_sim.engine.bookkeeping import round_noise
from durak_sim.engine.leaks import REVIEWED
from durak_sim.game.deal import streams
from durak_sim.game.state import DEFEND, GameState
from durak_sim.jobs.job import Job, Playouts
from durak_sim.jobs.ledger import Ledger
from durak_sim.jobs.seatings import Seats
from durak_sim.native.intrinsics import mix
from durak_sim.notation import Move, move_name
from durak_sim.records.frames import Exhibit, frame_of_game
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import walk
from durak_sim.runner.coordinator import Coordinator, Task
from durak_sim.runner.recorder import Recorder
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.decisions import Decision
from durak_sim.views.view import snapshot

CANDIDATES, FINALISTS = 12, 3  # for each topic
GAMES_AT_ONCE, MOST_GAMES_SEARCHED = 40, 400
# For a position and the move that was made there: a topic, such as a leak, with a worse move and a better one.
Contrasts = Callable[[GameState, Move], Iterable[tuple[int, Move, Move]]]


class Example(NamedTuple):
    topic: int
    number: int  # of its game
    line: str
    step: int
    game: GameState
    moves: tuple[Move, Move]  # the worse and the better
    seats: Seats  # in the playouts

    def told(self, worse: str, better: str) -> dict[str, Any]:
        """The example as in the JSON, with these keys for its moves."""
        names = (move_name(move, self.game.phase == DEFEND) for move in self.moves)
        return {"game": self.number, "step": self.step, "seat": self.game.seat} | dict(
            zip((worse, better), names, strict=True)
        )


def exhibits_of(examples: Iterable[tuple[Example, dict[str, Any]]]) -> dict[str, Any]:
    """What a manifest keeps of them, each with what the JSON says of it."""
    exhibits: dict[str, Any] = {"games": [], "examples": []}
    for (_, number, line, step, game, *_), told in examples:
        exhibits["examples"].append([told | {"position": str(snapshot(game))}, frame_of_game(game)])
        exhibits["games"].append(list(Exhibit(f"Game {number}, step {step}", line, game.seat, step)))
    return exhibits


def _candidates(
    job: Job, games: int, topics: Sequence[int], contrasts: Contrasts, coordinator: Coordinator
) -> list[Example]:
    """Positions from the first games, and for each topic from different ones."""
    found: dict[int, list[Example]] = {topic: [] for topic in topics}
    recorder, last = Recorder(job, coordinator), min(games, MOST_GAMES_SEARCHED)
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
                for topic, worse, better in contrasts(game, move):
                    kin = found.get(topic)
                    if kin is not None and len(kin) < CANDIDATES and all(other.number != number for other in kin):
                        kin.append(Example(topic, number, line, step, game.copy(), (worse, better), taken_over))
    return [candidate for kin in found.values() for candidate in kin]


def _scored(
    job: Job, examples: Sequence[Example], seed: int, samples: int, coordinator: Coordinator
) -> list[tuple[Example, Estimate]]:
    tasks = []
    for example in examples:
        players, position = job.entrants[1:], Decision(example.game).game.words
        seats = tuple(entrant - 1 for entrant in example.seats)
        playouts = Playouts(
            job.rules, seed, players, (seats,), move_seconds=job.move_seconds, position=position, moves=example.moves
        )
        tasks.append(Task(playouts, Ledger(), samples))
    coordinator.play(tasks)
    gains = (
        Totals(task.job, task.ledger.blocks).difference("move1.score", "move0.score", "move1.cross", job.score_unit)
        for task in tasks
    )
    return [
        (example, gain.share(0.05 / FINALISTS).scaled(2, -1)) for example, gain in zip(examples, gains, strict=True)
    ]


def finalists(
    job: Job, games: int, topics: Sequence[int], contrasts: Contrasts, coordinator: Coordinator
) -> list[list[tuple[Example, Estimate]]]:
    """A few for each topic, with the better move's gain. They are picked on some samples and scored on others."""
    samples, candidates = min(max(games // 20, 200), 1000), _candidates(job, games, topics, contrasts, coordinator)
    screened = sorted(
        _scored(job, candidates, mix(job.seed, 0), samples // 8, coordinator), key=lambda row: -row[1].mean
    )
    best = [one for topic in topics for one in [one for one, _ in screened if one.topic == topic][:FINALISTS]]
    scored = _scored(job, best, job.seed, samples, coordinator)
    return [[row for row in scored if row[0].topic == topic] for topic in topics]
