"""Positions from a job's first games in which the judge finds one move clearly better than another.

A *topic* is the caller's number for something to illustrate, such as a leak. A *glance* is a rough estimate of a move's
gain from a few samples.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.engine.bookkeeping import round_noise
from durak_sim.engine.leaks import REVIEWED
from durak_sim.game.deal import streams
from durak_sim.game.match import points_after
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState
from durak_sim.judge.decisions import Decision
from durak_sim.judge.judge import Judge
from durak_sim.judge.sampling import Comparison
from durak_sim.judge.verdicts import is_mistake
from durak_sim.records.frames import Exhibit, Frame, frames
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.replay import checked_end, walk
from durak_sim.records.scoreboard import RoundResult
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.recorder import Recorder
from durak_sim.stats.estimates import Estimate

MOST_CANDIDATES = 12  # positions of each topic that get a glance
MOST_VALUED = 4  # of those positions, that are then valued on the full number of samples
GAMES_AT_ONCE = 40  # that are recorded before the candidates are counted again
MOST_GAMES_SEARCHED = 400  # the search ends here, even if a topic still lacks candidates

# For a position and the move that was made there, it gives topics, such as leaks, each with a worse and a better move.
Contrasts = Callable[[GameState, Move], Iterable[tuple[int, Move, Move]]]


class Example(NamedTuple):
    topic: int
    game_number: int
    record_line: str  # of its round
    decision: Decision
    moves: tuple[Move, Move]  # the worse and the better
    match: list[RoundResult]  # all the rounds of its match, if it is from one

    def to_json(self, worse: str, better: str) -> Json:
        """The example as the JSON has it. `worse` and `better` are the keys for its moves."""
        decision = self.decision
        game = decision.game
        row: Json = {"game": self.game_number, "step": decision.step, "seat": game.seat, "position": str(decision)}
        if game.in_match:
            row["round"] = game.rounds_over + 1
            row["points"] = points_after(game)
        worse_move, better_move = self.moves
        row[worse] = decision.name(worse_move)
        row[better] = decision.name(better_move)
        return row


def game_in_words(row: Json) -> str:
    """Where the example with this JSON is from, such as "game 3" or "match 3, round 2"."""
    if "round" in row:
        return f"match {row['game']}, round {row['round']}"
    return f"game {row['game']}"


def exhibits_of(examples: Sequence[tuple[Example, Json]]) -> Json:
    """What a manifest keeps of some examples. Each is given with its JSON."""
    games = []
    rows = []
    for example, row in examples:
        title = f"{game_in_words(row).capitalize()}, step {row['step']}"
        match = [list(result) for result in example.match]
        exhibit = Exhibit(title, example.record_line, row["seat"], row["step"], match=match if match else None)
        games.append(list(exhibit))
        rows.append(row)
    return {"games": games, "examples": rows}


def frames_in(exhibits: Json) -> list[Frame]:
    """The position of each example that a manifest has kept."""
    positions = []
    for stored in exhibits.get("games", ()):
        exhibit = Exhibit(*stored)
        frames_of_round = frames(parse_record(exhibit.line))
        positions.append(frames_of_round[exhibit.step - 1])
    return positions


def _moves_of_first_entrant(job: Job, game_number: int, record: Record) -> Iterator[tuple[int, GameState, Move]]:
    """The step, the position and the move for each decision of the job's first entrant in a recorded round.

    A record lacks the noise (the players' random numbers), so each position is given the noise that the players had.
    """
    deal, seating = divmod(game_number - 1, job.games_per_deal)
    rotation, entrant_in_seat = job.dealt_games[seating]
    _, noise_stream = streams(job.seed)
    for step, (game, move) in enumerate(walk(record), 1):
        if move is not None and entrant_in_seat[game.seat] == REVIEWED:
            game.noise = round_noise(noise_stream, deal, game.rounds_over, rotation)
            yield step, game, move


class _Candidates:
    """Collects positions for some topics from the rounds of a job. A topic gets at most one position a game."""

    def __init__(self, job: Job, topics: Iterable[int], contrasts: Contrasts) -> None:
        self.by_topic: dict[int, list[Example]] = {topic: [] for topic in topics}
        self._job = job
        self._contrasts = contrasts
        self._game_number = 0  # of the latest round; all rounds of a match are one game
        self._match: list[RoundResult] = []  # the examples from a match share this list, which grows to its end

    @property
    def are_enough(self) -> bool:
        return all(len(examples) >= MOST_CANDIDATES for examples in self.by_topic.values())

    def _has_room_for(self, topic: int) -> bool:
        examples = self.by_topic.get(topic)
        if examples is None or len(examples) >= MOST_CANDIDATES:
            return False
        return all(example.game_number != self._game_number for example in examples)

    def add_from(self, record_line: str) -> None:
        """Adds the candidates in the job's next round."""
        record = parse_record(record_line)
        if record.round <= 1:
            self._game_number += 1
            self._match = []
        if record.in_match:
            self._match.append(RoundResult.of(record, checked_end(record)))
        for step, game, move in _moves_of_first_entrant(self._job, self._game_number, record):
            for topic, worse, better in self._contrasts(game, move):
                if self._has_room_for(topic):
                    decision = Decision(self._job.rules, game, step)
                    example = Example(topic, self._game_number, record_line, decision, (worse, better), self._match)
                    self.by_topic[topic].append(example)


def _find_candidates(
    job: Job, games: int, topics: Iterable[int], contrasts: Contrasts, coordinator: Coordinator
) -> list[Example]:
    """Plays the job's first games again, until each topic has enough candidates."""
    candidates = _Candidates(job, topics, contrasts)
    recorder = Recorder(job, coordinator)
    stop = min(games, MOST_GAMES_SEARCHED) + 1
    for start in range(1, stop, GAMES_AT_ONCE):
        if candidates.are_enough:
            break
        game_numbers = range(start, min(start + GAMES_AT_ONCE, stop))
        for record_line in recorder.play(game_numbers):
            candidates.add_from(record_line)
    return [example for examples in candidates.by_topic.values() for example in examples]


class ValuedExample(NamedTuple):
    example: Example
    gain: Estimate  # of the better move over the worse


def _valued(judge: Judge, examples: Sequence[Example], *, at_a_glance: bool) -> list[ValuedExample]:
    comparisons = [Comparison(example.decision, example.moves) for example in examples]
    gains = judge.gains(comparisons, at_a_glance=at_a_glance)
    return [ValuedExample(example, gain) for example, (_, gain) in zip(examples, gains, strict=True)]


def _promising(judge: Judge, candidates: Sequence[Example], topics: Iterable[int]) -> dict[int, list[Example]]:
    """For each topic, the candidates whose better move gains at a glance. The largest gain comes first."""
    glances = _valued(judge, candidates, at_a_glance=True)
    glances.sort(key=lambda glance: -glance.gain.mean)
    by_topic: dict[int, list[Example]] = {topic: [] for topic in topics}
    for example, gain in glances:
        if gain.mean > 0:
            by_topic[example.topic].append(example)
    return by_topic


def clear_examples(
    judge: Judge, job: Job, games: int, wanted: dict[int, int], contrasts: Contrasts, coordinator: Coordinator
) -> list[ValuedExample]:
    """Examples in which the worse move is a clear mistake. `wanted` has the most examples for each topic.

    They are picked at a glance, and then valued on other samples.
    """
    topics = list(wanted)
    candidates = _find_candidates(job, games, topics, contrasts, coordinator)
    queues = _promising(judge, candidates, topics)
    clear: dict[int, list[ValuedExample]] = {topic: [] for topic in topics}
    for _ in range(MOST_VALUED):
        next_in_turn = []
        for topic, queue in queues.items():
            if queue and len(clear[topic]) < wanted[topic]:
                next_in_turn.append(queue.pop(0))
        for valued in _valued(judge, next_in_turn, at_a_glance=False):
            if is_mistake(valued.gain):
                clear[valued.example.topic].append(valued)
    return [valued for examples in clear.values() for valued in examples]
