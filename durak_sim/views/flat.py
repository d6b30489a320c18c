"""A FlatView is a View as plain integers, without its rules and history. Python can read and keep these quickly."""

from collections import namedtuple
from typing import Any

import numpy as np

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.game.rule_fields import seen_rules
from durak_sim.game.state import GameState, game_in
from durak_sim.native.intrinsics import events, numbers, scratch
from durak_sim.native.jit import entry, inline, written
from durak_sim.native.structs import Integers, Row, Scalar, Struct, reader
from durak_sim.views.view import View, view_of

ROWS = ("counts", "known", "points", "places")
SCALARS = tuple(name for name in View._fields if name not in (*ROWS, "rules", "history"))
NOISE_BITS = 53  # as many as a number in JSON can hold

FlatView: Any = type(
    "FlatView",
    (Struct,),
    {"__module__": __name__} | {name: Scalar() for name in SCALARS} | {name: Row(MAX_PLAYERS) for name in ROWS},
)
FlatFields: Any = namedtuple("FlatFields", SCALARS)  # type: ignore[misc]
flat_view_in = reader(FlatView)

_STORING = [
    "def store_view(flat, view):",
    *(f"flat.{name} = view.{name}" for name in SCALARS),
    "for seat in range(view.players):",
    *(f" flat.{name}[seat] = view.{name}[seat]" for name in ROWS),
]
store_view = inline(written("store_view", "\n ".join(_STORING), {}))
_FIELDS = [f"{name}=flat.{name}{' != 0' if View.__annotations__[name] is bool else ''}" for name in SCALARS]
_FIELDS += [f"{name}=numbers(flat.{name}, 0, flat.players)" for name in ROWS]
# The View again, under the rules of `game` and with an empty history.
view_from = inline(
    written(
        "view_from",
        f"def view_from(flat, game): return View({', '.join(_FIELDS)}, "
        "rules=seen_rules(game.rules), history=events(game.history, 0, 0))",
        {"View": View, "numbers": numbers, "events": events, "seen_rules": seen_rules},
    )
)


@inline
def flatten(game: GameState, flat: Any) -> None:
    store_view(flat, view_of(game, scratch(), game.legal))


@entry
def _flatten_once(game_array: Integers, flat_views: Integers) -> None:
    flatten(game_in(game_array, 0), flat_view_in(flat_views, 0))


def flat_view_of(game: GameState) -> Integers:
    """The View of a game, as an array of one FlatView."""
    flat_views = np.zeros((1, FlatView.size), np.int64)
    _flatten_once(game.array, flat_views)
    return flat_views


def column(name: str) -> int:
    """The column of a field in an array of FlatViews."""
    return FlatView.fields[name].offset


def short_noise(noise: Any) -> Any:
    return noise & (1 << NOISE_BITS) - 1
