"""The rounds of a match among records: their scores, and which belong together."""

import json
from collections.abc import Sequence

from durak_sim.common.errors import InputError
from durak_sim.game.match import add_penalties, is_last_round, points_after
from durak_sim.game.scoring import match_result, score_unit
from durak_sim.game.state import OVER, GameState, game_in
from durak_sim.native.jit import entry
from durak_sim.native.structs import Integers
from durak_sim.records.reading import Record, parse_record
from durak_sim.rules import Rules

NO_MATCH = "points and round belong to a match, so they have no say with --unit round."


@entry
def _final_score(words: Integers, seat: int) -> int:
    add_penalties(game_in(words, 0))
    return match_result(game_in(words, 0), seat)[0]


def match_score(end: GameState, seat: int) -> float | None:
    """A seat's score in the match, if this round has ended it."""
    if end.phase != OVER or not is_last_round(end.array):
        return None
    return _final_score(end.array.copy(), seat) / score_unit(end.rules)


def follows(record: Record, before: Record, end: GameState) -> bool:
    """Whether a round is the next of the match, after the one that came to this `end`."""
    if not (record.in_match and before.in_match and record.rules == before.rules and record.round == before.round + 1):
        return False
    return end.phase != OVER or (not is_last_round(end.array) and record.points == points_after(end))


def round_at(rules: Rules, points: Sequence[int], given: int | None) -> int:
    """The number of the round that begins at a score. Only a fixed number of rounds needs to be told it."""
    if given is None and rules.rounds and any(points):
        raise InputError(f"the match has {rules.rounds} rounds, so say which one begins at these points, with round.")
    return given or 1 + any(points)


def with_unit(line: str, unit: str | None, points: Sequence[int] = (), number: int | None = None) -> str:
    """The record as a round by itself or of a match. Without a `unit` it stays what it is."""
    record = parse_record(line)
    keys = json.loads(line)
    if unit == "round":
        if points or number:
            raise InputError(NO_MATCH)
        return json.dumps({key: value for key, value in keys.items() if key != "round"}) if record.in_match else line
    if not (points or number or (unit and not record.in_match)):
        return line
    score = list(points or (record.points if record.in_match else [0] * record.rules.players))
    known = record.round if record.in_match else None
    return json.dumps(keys | {"round": round_at(record.rules, score, number or known), "points": score})


def score_in_words(points: Sequence[int], teams: bool, seat: int) -> str:
    """The score as that seat sees it, such as "1:6 (0,3,1,3)"."""
    each = ",".join(map(str, points))
    if teams:
        return f"{sum(points[seat % 2 :: 2])}:{sum(points[1 - seat % 2 :: 2])} ({each})"
    return f"{points[seat]}:{points[1 - seat]}" if len(points) == 2 else each
