"""The games that are coached, and the matches that they make up."""

import json
from collections.abc import Sequence

from durak_sim.common.files import digest
from durak_sim.common.json_data import Json
from durak_sim.game.state import OVER
from durak_sim.judge.decisions import Decision, choices_of
from durak_sim.lookahead.worlds import score
from durak_sim.records.matches import follows, score_in_words
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import walk


class CoachedGame:
    """A game to coach. `decisions` are the seat's choices, by a key of the game up to and with each."""

    def __init__(self, file: str, game: int, line: str, seat: int) -> None:
        self.file = file
        self.game = game
        self.line = line
        self.seat = seat
        self.record = parse_record(line)
        record = self.record
        self.decisions = dict[str, Decision]()
        start = [record.rules.departures(), record.trump, record.hands, record.stock, record.attacker]
        start += [record.round, record.points] if record.in_match else []
        self.deal = key = digest(json.dumps(start).encode())[:16]
        choices = {decision.step: decision for decision in choices_of(record, seat)}
        *steps, (end, _) = walk(record)
        for step, (_, move) in enumerate(steps, 1):
            key = digest(f"{key} {move}".encode())[:16]
            if step in choices:
                self.decisions[key] = choices[step]
        self.end = end
        self.score = score(end.array, seat) if end.phase == OVER else None

    @property
    def at(self) -> str:
        """The score of its match in words, if it is part of one."""
        return score_in_words(self.record.points, self.record.rules.teams, self.seat) if self.record.in_match else ""

    @property
    def player(self) -> str | None:
        """The name that the record gives the seat."""
        names = self.record.strategies
        return names[self.seat] if len(names) == self.record.rules.players else None


def outcome_in_words(score: float | None) -> str:
    return {None: "unfinished", 1: "you won", 0: "you lost", 0.5: "level"}.get(score) or f"you scored {score:.0%}"


def matches_in(games: Sequence[CoachedGame]) -> list[list[CoachedGame]]:
    """The rounds of each match."""
    matches: list[list[CoachedGame]] = []
    for game in (game for game in games if game.record.in_match):
        if matches and (last := matches[-1][-1]).seat == game.seat and follows(game.record, last.record, last.end):
            matches[-1].append(game)
        else:
            matches.append([game])
    return matches


def each_once(games: list[Json]) -> list[Json]:
    """The games without those that are given again, whole or up to some move."""
    keys = [
        (one.seat, one.deal, *(step["move"] for step in one.record.steps))
        for one in (CoachedGame(**game) for game in games)
    ]
    starts = {hash(key[:length]) for key in keys for length in range(2, len(key))}
    first = {key: place for place, key in reversed(list(enumerate(keys)))}
    return [games[place] for key, place in sorted(first.items(), key=lambda pair: pair[1]) if hash(key) not in starts]
