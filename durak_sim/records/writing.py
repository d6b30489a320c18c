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

_NO_SPACES = (",", ":")  # as the separators of json.dumps


def fools_of(game: GameState) -> list[int]:
    return [seat for seat in range(game.rules.players) if among(game.fools, seat)]


def outcome(game: GameState) -> dict[str, Any]:
    """The keys of a record that give the result of a finished round."""
    return {
        "ending": ENDINGS[game.ending],
        "places": game.places[: game.rules.players].tolist(),
        "fools": fools_of(game),
        "bouts": game.bout,
    }


class RecordWriter:
    """Writes the record of a round that has been dealt. `about` holds the record's first keys, among them `rules`.

    Each step is kept as JSON text, and the line is joined from those texts.
    """

    def __init__(self, game: GameState, about: dict[str, Any]) -> None:
        self._start = _json_members(about | _starting_keys(game))
        self.steps: list[str] = []
        self._bouts = game.bout - game.takes_in_row  # the earlier bouts that the record does not count

    def add(self, steps: Iterable[Sequence[int]]) -> None:
        """Adds steps. Each is the seat, the phase, three sets of cards, and the move that was made.

        The sets are the cards that the seat could play, transfer with, and show.
        """
        texts = list(self.steps)  # a copy of the writer shares the old list, so the old list must not change
        for seat, phase, legal, transfers, shows, move in steps:
            name = _move_name(move, phase)
            choices = _legal_moves_as_json(phase, legal, transfers, shows)
            texts.append(f'{{"seat":{seat},"move":"{name}","legal":{choices}}}')
        self.steps = texts

    def line(self, game: GameState) -> str:
        """The record as one line of JSON, with the result if the round is over.

        If the record starts in mid-round, `bouts` counts only the recorded bouts and the takes in a row before them.
        """
        steps = ",".join(self.steps)
        members = [self._start, f'"steps":[{steps}]']
        if game.phase == OVER:
            result = outcome(game)
            result["bouts"] -= self._bouts
            members.append(_json_members(result))
        return "{" + ",".join(members) + "}"


def _starting_keys(game: GameState) -> dict[str, Any]:
    """The keys of a record that give the position at the start of a bout."""
    players = game.rules.players
    top = game.top[game.drawn : game.rules.deck + 1]
    stock = top[1:] ^ top[:-1]  # top[i] is the set of the deck's first i cards, so neighbours differ by a card
    keys: dict[str, Any] = {
        "trump": show(game.trump_card),
        "hands": [names(hand) for hand in game.hands[:players].tolist()],
        "stock": [show(card) for card in stock.tolist()],
        "attacker": game.turn,
    }
    if game.in_match:
        keys["round"] = game.rounds_over + 1
        keys["points"] = points_after(game)
    out_by_seat = [seat for seat in range(players) if not among(game.playing, seat)]
    out_by_place = sorted(out_by_seat, key=lambda seat: game.places[seat])
    if out_by_place != out_by_seat:  # without this key, they are read as having gone out in seat order
        keys["out"] = out_by_place
    if game.takes_in_row:
        keys["takes_in_row"] = game.takes_in_row
    return keys


def _json_members(keys: dict[str, Any]) -> str:
    """The JSON text of an object, without its braces."""
    return json.dumps(keys, separators=_NO_SPACES).removeprefix("{").removesuffix("}")


@lru_cache(maxsize=1 << 14)
def _legal_moves_as_json(phase: int, legal: Cards, transfers: Cards, shows: Cards) -> str:
    move_names = named_moves(phase, legal, transfers, shows)
    return '["' + '","'.join(move_names) + '"]'


@lru_cache(maxsize=1 << 10)
def _move_name(move: Move, phase: int) -> str:
    return move_name(move, phase == DEFEND)
