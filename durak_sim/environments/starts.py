"""The positions at which a Game can start, other than a fresh deal."""

import json
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.files import StrPath
from durak_sim.game.state import OVER, GameState
from durak_sim.guesses.guessing import possible_guess, with_guess
from durak_sim.lookahead.worlds import sample
from durak_sim.native.intrinsics import mix
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.replay import walk
from durak_sim.records.sources import nth_game
from durak_sim.records.tolerance import as_the_engine_plays_it
from durak_sim.rules import Rules, make_rules
from durak_sim.views.turn import Turn
from durak_sim.views.view import View, snapshot

Origin = StrPath | Mapping[str, Any] | View | Turn


class Start(NamedTuple):
    rules: Rules
    state: GameState
    moves: list[str]  # that lead from `state` to the position


def start_of(source: Origin, game: int, step: int | None, seed: int) -> Start:
    """The start that `Game.at` is asked for. The `seed` deals the cards that the source hides."""
    if isinstance(source, View | Turn):
        if game != 1 or step is not None:
            raise InputError("a View is one position, so it has no game or step to choose. Leave them out.")
        if isinstance(source, Turn):
            start = _start_at_view(source.view, seed, rounds_over=source.round - 1)
        else:
            start = _start_at_view(source, seed, rounds_over=0)
        return start._replace(state=_possible_deal(start.state, seed, read_from=start.state))

    line = json.dumps(source) if isinstance(source, Mapping) else nth_game(source, game).line
    record = parse_record(as_the_engine_plays_it(line, f"game {game}"))
    steps_made = len(record.steps) if step is None else step - 1
    if steps_made > len(record.steps):
        raise InputError(f"the game has {len(record.steps)} steps, so there is no step {step:,}.")
    if record.viewer is None:
        return _start_in_open_record(record, steps_made)
    return _start_at_viewers_step(record, steps_made, seed)


def _start_in_open_record(record: Record, steps_made: int) -> Start:
    """Every card is known, so the game is played again from the record's first position."""
    first_position, _ = next(walk(record))
    moves = [step["move"] for step in record.steps[:steps_made]]
    return Start(record.rules, first_position, moves)


def _start_at_viewers_step(record: Record, steps_made: int, seed: int) -> Start:
    """Only one seat's cards are known, so the others are dealt anew to fit its View."""
    later_positions = islice(walk(record), steps_made, None)
    state, _ = next(later_positions)
    if state.phase == OVER or state.seat != record.viewer:
        raise InputError(f"only the hand of seat {record.viewer} is known in this game. Choose one of its steps.")
    state.decisions[:] = 0  # how often the others were asked follows from the cards that were made up
    start = _start_at_view(snapshot(state), seed, state.rounds_over)
    return start._replace(state=_possible_deal(start.state, seed, read_from=state))


def _start_at_view(view: View, seed: int, rounds_over: int) -> Start:
    options = view.rules._asdict()  # type: ignore[attr-defined]
    options["penalties"] = tuple(options["penalties"].tolist())  # an array cannot be a key of the cache
    try:
        rules = _rules_of(tuple(options.items()))
        state = GameState(sample(view, seed))
    except ValueError as error:
        raise InputError(f"{error}.") from None
    state.rounds_over = rounds_over
    return Start(rules, state, [])


def _possible_deal(state: GameState, seed: int, read_from: GameState) -> GameState:
    """The state, with its hidden cards dealt anew if the first lead tells of the deal.

    `read_from` is the same position. Unlike a View, that of a record says when the player drew each of their cards.
    """
    key = mix(state.noise, seed)
    guess = possible_guess(read_from, key)
    return state if guess is None else with_guess(state, guess, key)


@lru_cache(maxsize=64)
def _rules_of(options: tuple[tuple[str, Any], ...]) -> Rules:
    return make_rules({"preset": "classic"} | dict(options))
