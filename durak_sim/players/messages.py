"""The messages of the programs' protocol, which docs/programs.md describes."""

import json
from functools import lru_cache
from typing import Any

from durak_sim.game.notation import Card, Cards, names, show
from durak_sim.game.state import GameState
from durak_sim.views.flat import short_noise
from durak_sim.views.turn import Turn, event_of, pair_of
from durak_sim.views.view import table_pairs

PROTOCOL = 1
_MOST_CACHED_PIECES = 1 << 12  # of each kind, so that the caches cannot grow without end

compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def start_message(number: int, seat: int, rules: dict[str, Any], seconds: float) -> dict[str, Any]:
    return {
        "type": "start",
        "protocol": PROTOCOL,
        "game": number,
        "seat": seat,
        "rules": rules,
        "move_seconds": seconds,
    }


def _places_in_a_match(points: list[int]) -> list[int]:
    """A seat's place is the number of seats with fewer points."""
    places = []
    for seats_points in points:
        places.append(sum(other_points < seats_points for other_points in points))
    return places


def end_message(game: GameState, is_match: bool, score: float) -> dict[str, Any]:
    players = game.rules.players
    if not is_match:
        places = game.places[:players].tolist()
        return {"type": "end", "places": places, "score": score}
    points = game.points[:players].tolist()
    return {"type": "end", "places": _places_in_a_match(points), "score": score, "points": points}


@lru_cache(maxsize=_MOST_CACHED_PIECES)
def _cards_json(cards: Cards) -> str:
    if not cards:
        return "[]"
    card_names = '","'.join(names(cards))
    return f'["{card_names}"]'


@lru_cache(maxsize=_MOST_CACHED_PIECES)
def _event_json(event: tuple[int, int, int]) -> str:
    return compact_json(event_of(*event))


@lru_cache(maxsize=_MOST_CACHED_PIECES)
def _pair_json(pair: tuple[Card, Card]) -> str:
    return compact_json(pair_of(*pair))


def turn_line(turn: Turn) -> str:
    """The turn as JSON. Putting it together from pieces that recur takes a third of the time of encoding it.

    This runs for every move, so it uses `map`, which finds a cached piece without running any Python.
    """
    scalars = turn._scalars
    allies = turn.allies if scalars.allies else []
    pairs = table_pairs(turn._history, scalars.table)
    new_events = turn._history[turn._told :].tolist()
    table = ",".join(map(_pair_json, pairs))
    known = ",".join(map(_cards_json, turn._row("known")))
    events = ",".join(map(_event_json, new_events))
    moves = '","'.join(turn._legal)
    return (
        '{"type":"turn",'
        f'"seat":{scalars.seat},'
        f'"phase":"{turn.phase}",'
        f'"attacker":{scalars.attacker},'
        f'"defender":{scalars.defender},'
        f'"allies":{allies},'
        f'"hand":{_cards_json(scalars.hand)},'
        f'"trump":"{show(scalars.trump_card)}",'
        f'"stock":{scalars.stock},'
        f'"counts":{turn._row("counts")},'
        f'"room":{scalars.room},'
        f'"bout":{scalars.bout},'
        f'"round":{turn.round},'
        f'"points":{turn._row("points")},'
        f'"table":[{table}],'
        f'"discards":{_cards_json(scalars.discards)},'
        f'"known":[{known}],'
        f'"unseen":{_cards_json(scalars.unseen)},'
        f'"noise":{short_noise(scalars.noise)},'
        f'"events":[{events}],'
        f'"moves":["{moves}"]'
        "}"
    )
