"""Positions from a job's first games at which one move is clearly better than another, by the judge."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.engine.bookkeeping import round_noise
from durak_sim.engine.leaks import REVIEWED
from durak_sim.game.deal import streams
from durak_sim.game.match import points_after
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState
from durak_sim.judge.decisions import Decision
from durak_sim.judge.judge import Judge, is_mistake
from durak_sim.records.frames import Exhibit, Frame, frames
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import walk
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.recorder import Recorder
from durak_sim.stats.estimates import Estimate

CANDIDATES, MOST_VALUED = 12, 4  # for each topic
GAMES_AT_ONCE = 40
MOST_GAMES_SEARCHED = 400
# For a position and the move that was made there: a topic, such as a leak, with a worse move and a better one.
Contrasts = Callable[[GameState, Move], Iterable[tuple[int, Move, Move]]]


class Example(NamedTuple):
    topic: int
    number: int  # of its game
    line: str
    decision: Decision
    moves: tuple[Move, Move]  # the worse and the better

    def told(self, worse: str, better: str) -> Json:
        """The example as in the JSON, with these keys for its moves."""
        decision = self.decision
        where: Json = {
            "game": self.number,
            "step": decision.step,
            "seat": decision.game.seat,
            "position": str(decision),
        }
        if decision.game.in_match:
            where |= {"round": decision.game.rounds_over + 1, "points": points_after(decision.game)}
        return where | dict(zip((worse, better), map(decision.name, self.moves), strict=True))


def game_of(told: Json) -> str:
    """Where an example is from, such as "game 3" or "match 3, round 2"."""
    return f"match {told['game']}, round {told['round']}" if "round" in told else f"game {told['game']}"


def exhibits_of(examples: Sequence[tuple[Example, Json]]) -> Json:
    """What a manifest keeps of them, each with what the JSON says of it."""
    games = [
        list(Exhibit(f"{game_of(told).capitalize()}, step {told['step']}", one.line, told["seat"], told["step"]))
        for one, told in examples
    ]
    return {"games": games, "examples": [told for _, told in examples]}


def frames_in(exhibits: Json) -> list[Frame]:
    """The position of each example."""
    return [
        frames(parse_record(game.line))[game.step - 1] for game in (Exhibit(*one) for one in exhibits.get("games", ()))
    ]


def _candidates(
    job: Job, games: int, topics: Sequence[int], contrasts: Contrasts, coordinator: Coordinator
) -> list[Example]:
    """Positions of the first entrant, and for each topic from different games."""
    found: dict[int, list[Example]] = {topic: [] for topic in topics}
    recorder = Recorder(job, coordinator)
    last = min(games, MOST_GAMES_SEARCHED)
    number = 0
    for first in range(1, last + 1, GAMES_AT_ONCE):
        if all(len(candidates) >= CANDIDATES for candidates in found.values()):
            break
        for line in recorder.play(range(first, min(first + GAMES_AT_ONCE, last + 1))):
            number += (record := parse_record(line)).round <= 1
            deal, index = divmod(number - 1, job.games_per_deal)
            rotation, seats = job.seatings[index]
            for step, (game, move) in enumerate(walk(record), 1):
                if move is None or seats[game.seat] != REVIEWED:
                    continue
                game.noise = round_noise(streams(job.seed)[1], deal, game.rounds_over, rotation)
                for topic, worse, better in contrasts(game, move):
                    kin = found.get(topic)
                    if kin is not None and len(kin) < CANDIDATES and all(other.number != number for other in kin):
                        kin.append(Example(topic, number, line, Decision(job.rules, game, step), (worse, better)))
    return [candidate for kin in found.values() for candidate in kin]


def clear_examples(
    judge: Judge, job: Job, games: int, wanted: dict[int, int], contrasts: Contrasts, coordinator: Coordinator
) -> list[tuple[Example, Estimate]]:
    """Up to so many for each topic, with the better move's gain. They are picked at a glance, and then valued."""
    candidates = _candidates(job, games, list(wanted), contrasts, coordinator)
    glances = judge.gains(((one.decision, one.moves) for one in candidates), at_a_glance=True)
    ranked = sorted(zip(candidates, glances, strict=True), key=lambda pair: -pair[1][1].mean)
    queues = {topic: [one for one, gains in ranked if one.topic == topic and gains[1].mean > 0] for topic in wanted}
    found: dict[int, list[tuple[Example, Estimate]]] = {topic: [] for topic in wanted}
    for place in range(MOST_VALUED):
        tried = [
            one for topic in wanted if len(found[topic]) < wanted[topic] for one in queues[topic][place : place + 1]
        ]
        for one, (_, gain) in zip(tried, judge.gains((one.decision, one.moves) for one in tried), strict=True):
            found[one.topic] += [(one, gain)] if is_mistake(gain) else []
    return [example for own in found.values() for example in own]
