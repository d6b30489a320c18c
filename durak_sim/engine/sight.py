"""A Sight is a View as plain words, without its rules and history. Python reads these quickly, and can keep them."""

from collections import namedtuple
from typing import Any

import numpy as np

from durak_sim.engine.game import GameState, game_in
from durak_sim.engine.view import View, view_of
from durak_sim.native.intrinsics import scratch
from durak_sim.native.jit import entry, inline, written
from durak_sim.native.structs import Row, Struct, Word, Words, reader
from durak_sim.values import MAX_PLAYERS

ROWS = ("counts", "known", "points", "places")
WORDS = tuple(name for name in View._fields if name not in (*ROWS, "rules", "history"))
NOISE_BITS = 53  # as many as a number in JSON can hold

Sight: Any = type(
    "Sight",
    (Struct,),
    {"__module__": __name__} | {name: Word() for name in WORDS} | {name: Row(MAX_PLAYERS) for name in ROWS},
)
SightWords: Any = namedtuple("SightWords", WORDS)  # type: ignore[misc]
sight_in = reader(Sight)

_STORING = [
    "def store_view(sight, view):",
    *(f"sight.{name} = view.{name}" for name in WORDS),
    "for seat in range(view.players):",
    *(f" sight.{name}[seat] = view.{name}[seat]" for name in ROWS),
]
store_view = inline(written("store_view", "\n ".join(_STORING), {}))


@inline
def look(game: GameState, sight: Any) -> None:
    store_view(sight, view_of(game, scratch(), game.legal))


@entry
def _look_once(game_words: Words, sights: Words) -> None:
    look(game_in(game_words, 0), sight_in(sights, 0))


def sight_of(game: GameState) -> Words:
    """As an array of one Sight."""
    sights = np.zeros((1, Sight.size), np.int64)
    _look_once(game.words, sights)
    return sights


def column(name: str) -> int:
    """Of a field in an array of Sights."""
    return Sight.fields[name].offset


def short_noise(noise: Any) -> Any:
    return noise & (1 << NOISE_BITS) - 1
