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


def start_message(number: int, seat: int, rules: dict[str, Any], seconds: float) -> dict[str, Any]:
    message = {"type": "start", "protocol": PROTOCOL, "game": number, "seat": seat}
    return message | {"rules": rules, "move_seconds": seconds}


def end_message(game: GameState, is_match: bool, score: float) -> dict[str, Any]:
    """The message at the end of a game. In a match, a seat's place is the number of seats with fewer points."""
    places, points = (row[: game.rules.players].tolist() for row in (game.places, game.points))
    if not is_match:
        return {"type": "end", "places": places, "score": score}
    places = [sum(other < mine for other in points) for mine in points]
    return {"type": "end", "places": places, "score": score, "points": points}


_compact = json.JSONEncoder(separators=(",", ":")).encode


@lru_cache(maxsize=1 << 12)
def _cards_json(cards: Cards) -> str:
    return f"""["{'","'.join(names(cards))}"]""" if cards else "[]"


@lru_cache(maxsize=1 << 12)
def _event_json(event: tuple[int, int, int]) -> str:
    return _compact(event_of(*event))


@lru_cache(maxsize=1 << 12)
def _pair_json(pair: tuple[Card, Card]) -> str:
    return _compact(pair_of(*pair))


def turn_line(turn: Turn) -> str:
    """The turn as JSON. Putting it together from pieces that recur takes a third of the time."""
    scalars = turn._scalars
    moves = '","'.join(turn._legal)
    table = map(_pair_json, table_pairs(turn._history, scalars.table))
    return (
        f'{{"type":"turn","seat":{scalars.seat},"phase":"{turn.phase}","attacker":{scalars.attacker},'
        f'"defender":{scalars.defender},"allies":{turn.allies if scalars.allies else []},"hand":{_cards_json(scalars.hand)},'
        f'"trump":"{show(scalars.trump_card)}","stock":{scalars.stock},"counts":{turn._row("counts")},"room":{scalars.room},'
        f'"bout":{scalars.bout},"round":{turn.round},"points":{turn._row("points")},"table":[{",".join(table)}],'
        f'"discards":{_cards_json(scalars.discards)},"known":[{",".join(map(_cards_json, turn._row("known")))}],'
        f'"unseen":{_cards_json(scalars.unseen)},"noise":{short_noise(scalars.noise)},'
        f'"events":[{",".join(map(_event_json, turn._history[turn._told :].tolist()))}],"moves":["{moves}"]}}'
    )
