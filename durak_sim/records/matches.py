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
def _settle_match(game_array: Integers, seat: int) -> int:
    """Adds the penalties of the last round to the points, and returns a seat's score."""
    game = game_in(game_array, 0)
    add_penalties(game)
    score, _ = match_result(game, seat)
    return score


def match_score(end: GameState, seat: int) -> float | None:
    """A seat's score in the match, or None unless the round in `end` is over and has ended the match."""
    if end.phase != OVER or not is_last_round(end.array):
        return None
    return _settle_match(end.array.copy(), seat) / score_unit(end.rules)


def follows(record: Record, before: Record, end: GameState) -> bool:
    """Whether `record` is the round after `before` in one match. `end` is the last position of `before`."""
    if not record.in_match or not before.in_match:
        return False
    if record.rules != before.rules or record.round != before.round + 1:
        return False
    if end.phase != OVER:  # an unfinished round does not determine the next round's points
        return True
    return not is_last_round(end.array) and record.points == points_after(end)


def round_at(rules: Rules, points: Sequence[int], given: int | None) -> int:
    """The number of the round that begins at these points: `given`, or else 2 if anyone has points and 1 if not.

    In a match of a fixed number of rounds, it must be given once there are points.
    """
    if given is None and rules.rounds and any(points):
        raise InputError(f"the match has {rules.rounds} rounds, so say which one begins at these points, with round.")
    if given:
        return given
    return 2 if any(points) else 1  # points show that a round has been played


def with_unit(line: str, unit: str | None, points: Sequence[int] = (), number: int | None = None) -> str:
    """Returns the record's line, changed to a single round or to round `number` of a match at these `points`.

    `unit` is "round", "match" or None. Without `unit`, `points` and `number`, the line is unchanged.
    """
    record = parse_record(line)
    is_place_in_match_given = bool(points or number)
    if unit == "round":
        if is_place_in_match_given:
            raise InputError(NO_MATCH)
        return _as_single_round(line) if record.in_match else line
    must_join_match = unit == "match" and not record.in_match
    if is_place_in_match_given or must_join_match:
        return _as_round_of_match(line, record, points, number)
    return line


def _as_single_round(line: str) -> str:
    source = json.loads(line)
    del source["round"]
    return json.dumps(source)


def _as_round_of_match(line: str, record: Record, points: Sequence[int], number: int | None) -> str:
    """Sets the line's `round` and `points`. What is not given comes from the record, or else from a new match."""
    if not points:
        points = record.points if record.in_match else [0] * record.rules.players
    if not number:
        number = record.round if record.in_match else None
    source = json.loads(line)
    source["round"] = round_at(record.rules, points, number)
    source["points"] = list(points)
    return json.dumps(source)
