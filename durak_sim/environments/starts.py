"""The positions at which a Game can start, other than a fresh deal."""

import json
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.files import StrPath
from durak_sim.game.state import OVER, GameState
from durak_sim.lookahead.worlds import sample
from durak_sim.records.reading import parse_record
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


@lru_cache(maxsize=64)
def _rules_of(options: tuple[tuple[str, Any], ...]) -> Rules:
    return make_rules({"preset": "classic"} | dict(options))


def _guessed(view: View, seed: int) -> Start:
    options = view.rules._asdict() | {"penalties": tuple(view.rules.penalties.tolist())}  # type: ignore[attr-defined]
    try:
        return Start(_rules_of(tuple(options.items())), GameState(sample(view, seed)), [])
    except ValueError as error:
        raise InputError(f"{error}.") from None


def start_of(source: Origin, game: int, step: int | None, seed: int) -> Start:
    if isinstance(source, View | Turn):
        if game != 1 or step is not None:
            raise InputError("a View is one position, so it has no game or step to choose. Leave them out.")
        start = _guessed(source.view if isinstance(source, Turn) else source, seed)
        start.state.rounds_over = source.round - 1 if isinstance(source, Turn) else 0
        return start
    line = json.dumps(source) if isinstance(source, Mapping) else nth_game(source, game).line
    record = parse_record(as_the_engine_plays_it(line, f"game {game}"))
    if step is not None and step > len(record.steps) + 1:
        raise InputError(f"the game has {len(record.steps)} steps, so there is no step {step:,}.")
    made = record.steps[: None if step is None else step - 1]
    if record.viewer is None:
        return Start(record.rules, next(walk(record))[0], [one["move"] for one in made])
    ((state, _),) = islice(walk(record), len(made), len(made) + 1)
    if state.phase == OVER or state.seat != record.viewer:
        raise InputError(f"only the hand of seat {record.viewer} is known in this game. Choose one of its steps.")
    state.decisions[:] = 0  # how often the others were asked follows from the cards that were made up
    start = _guessed(snapshot(state), seed)
    start.state.rounds_over = state.rounds_over
    return start
