"""Writing a round as a line of JSON."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from durak_sim.game.match import points_after
from durak_sim.game.moves import named_moves
from durak_sim.game.notation import Cards, Move, move_name, names, show
from durak_sim.game.seats import among
from durak_sim.game.state import DEFEND, ENDINGS, OVER, GameState

_COMPACT = (",", ":")


@lru_cache(maxsize=1 << 14)
def _legal(phase: int, legal: Cards, transfers: Cards, shows: Cards) -> str:
    return '","'.join(named_moves(phase, legal, transfers, shows))


@lru_cache(maxsize=1 << 10)
def _move(move: Move, phase: int) -> str:
    return move_name(move, phase == DEFEND)


def outcome(game: GameState) -> dict[str, Any]:
    """The result keys of a record."""
    fools = [seat for seat in range(game.rules.players) if among(game.fools, seat)]
    places = game.places[: game.rules.players].tolist()
    return {"ending": ENDINGS[game.ending], "places": places, "fools": fools, "bouts": game.bout}


class RecordWriter:
    """Writes the record of a round that has been dealt. `about` are its first keys, among them `rules`."""

    def __init__(self, game: GameState, about: dict[str, Any]) -> None:
        top = game.top[game.drawn : game.rules.deck + 1]
        deal: dict[str, Any] = {
            "trump": show(game.trump_card),
            "hands": [names(hand) for hand in game.hands[: game.rules.players].tolist()],
            "stock": [show(card) for card in (top[1:] ^ top[:-1]).tolist()],
            "attacker": game.turn,
        }
        players = range(game.rules.players)
        out = sorted((seat for seat in players if not among(game.playing, seat)), key=game.places.__getitem__)
        deal |= {"round": game.rounds_over + 1, "points": points_after(game)} if game.in_match else {}
        deal |= {"out": out} if out != sorted(out) else {}
        deal |= {"takes_in_row": game.takes_in_row} if game.takes_in_row else {}
        self._start = json.dumps(about | deal, separators=_COMPACT).removesuffix("}")
        self.steps: list[str] = []
        self._bouts = game.bout - game.takes_in_row

    def add(self, steps: Iterable[Sequence[int]]) -> None:
        """Each step is the seat, the phase, its choices and the move."""
        self.steps = self.steps + [  # a copy of the writer shares the old list
            f'{{"seat":{seat},"move":"{_move(move, phase)}","legal":["{_legal(phase, *choices)}"]}}'
            for seat, phase, *choices, move in steps
        ]

    def line(self, game: GameState) -> str:
        """The record's line. One that starts late counts only its own bouts, and the takes in a row before them."""
        ending = outcome(game) | {"bouts": game.bout - self._bouts} if game.phase == OVER else {}
        result = f",{json.dumps(ending, separators=_COMPACT)[1:]}" if ending else "}"
        return f'{self._start},"steps":[{",".join(self.steps)}]{result}'
