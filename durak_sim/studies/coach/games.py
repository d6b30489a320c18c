"""The games that are coached, and the matches that they make up."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from durak_sim.common.files import digest
from durak_sim.common.json_data import Json
from durak_sim.game.state import OVER
from durak_sim.judge.decisions import KEY_LENGTH, Decision, choices_of
from durak_sim.lookahead.worlds import score
from durak_sim.records.matches import follows, match_score
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.replay import walk
from durak_sim.records.scoreboard import RoundResult, Scoreboard


def stored_game(file: str, number: int, record_line: str, seat: int) -> Json:
    """A game as the option `read` holds it. `number` is its place in the file, counted from 1."""
    return {"file": file, "game": number, "line": record_line, "seat": seat}


def _key_of(text: str) -> str:
    return digest(text.encode())[:KEY_LENGTH]


def _key_of_deal(record: Record) -> str:
    """A hash of all that is fixed before the first move."""
    start: list[Any] = [record.rules.departures(), record.trump, record.hands, record.stock, record.attacker]
    if record.in_match:
        start += [record.round, record.points]
    return _key_of(json.dumps(start))


class CoachedGame:
    """A round to coach, made from what `stored_game` returns."""

    def __init__(self, stored: Json) -> None:
        self.file: str = stored["file"]
        self.number: int = stored["game"]
        self.record_line: str = stored["line"]
        self.seat: int = stored["seat"]
        self.record = parse_record(self.record_line)
        self.deal = _key_of_deal(self.record)
        self.decisions: dict[str, Decision] = {}  # the seat's choices, by a hash of the deal and the moves so far

        choice_at = {decision.step: decision for decision in choices_of(self.record, self.seat)}
        *steps, (self.end, _) = walk(self.record)
        key = self.deal
        for step, (_, move) in enumerate(steps, 1):
            key = _key_of(f"{key} {move}")
            if step in choice_at:
                self.decisions[key] = choice_at[step]

    @property
    def score(self) -> float | None:
        """The seat's score in the round, if that is finished."""
        if self.end.phase != OVER:
            return None
        return score(self.end.array, self.seat)

    @property
    def player(self) -> str | None:
        """The name that the record gives the seat."""
        names = self.record.strategies
        if len(names) != self.record.rules.players:
            return None
        return names[self.seat]

    def comes_after(self, earlier: "CoachedGame") -> bool:
        """Whether this is the next round of the match of `earlier`, coached from the same seat."""
        return self.seat == earlier.seat and follows(self.record, earlier.record, earlier.end)


class CoachedMatch(NamedTuple):
    rounds: list[CoachedGame]

    @property
    def score(self) -> float | None:
        """The seat's score in the match, if that is finished."""
        last_round = self.rounds[-1]
        return match_score(last_round.end, last_round.seat)

    @property
    def scoreboard(self) -> Scoreboard:
        first = self.rounds[0]
        results = [RoundResult.of(game.record, game.end) for game in self.rounds]
        return Scoreboard(results, first.record, first.seat, you=True)


def matches_in(games: Sequence[CoachedGame]) -> list[CoachedMatch]:
    matches: list[CoachedMatch] = []
    for game in games:
        if not game.record.in_match:
            continue
        if matches and game.comes_after(matches[-1].rounds[-1]):
            matches[-1].rounds.append(game)
        else:
            matches.append(CoachedMatch([game]))
    return matches


class _Course(NamedTuple):
    """The identity of a coached game: two games with equal courses are duplicates."""

    seat: int
    deal: str
    moves: tuple[str, ...]

    @classmethod
    def of(cls, game: CoachedGame) -> "_Course":
        return cls(game.seat, game.deal, tuple(step["move"] for step in game.record.steps))

    def hashes_of_beginnings(self) -> list[int]:
        """The hash of each proper prefix of this course: the same seat and deal, with fewer moves."""
        return [hash(_Course(self.seat, self.deal, self.moves[:length])) for length in range(len(self.moves))]


def each_once(stored_games: Sequence[Json]) -> list[Json]:
    """Drops each game that repeats an earlier game, or that is only the beginning of another game."""
    courses = [_Course.of(CoachedGame(stored)) for stored in stored_games]
    beginnings = set()
    for course in courses:
        beginnings.update(course.hashes_of_beginnings())

    seen = set()
    distinct = []
    for stored, course in zip(stored_games, courses, strict=True):
        if course not in seen and hash(course) not in beginnings:
            distinct.append(stored)
        seen.add(course)
    return distinct
