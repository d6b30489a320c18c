"""A game as a list of frames: the table before each move, and at the end. The viewer draws these."""

from typing import Any, NamedTuple

from durak_sim.game.history import cards_in, kind_of, seat_in
from durak_sim.game.seats import among
from durak_sim.game.state import DEFEND, ENDINGS, EVENT_WORDS, OVER, TOOK, GameState, stock_size
from durak_sim.native.intrinsics import EVENT
from durak_sim.notation import Cards, move_name, show
from durak_sim.records.reading import Record
from durak_sim.records.replay import walk
from durak_sim.views.view import TASKS, table_pairs
from durak_sim.wording import joined, plural

Frame = dict[str, Any]
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")


class Exhibit(NamedTuple):
    """A round to show, as it is kept in a manifest."""

    title: str
    line: str  # its record
    seat: int = 0  # from whose view it opens
    step: int = 1  # at which it opens
    scores: dict[str, Any] | None = None  # by step: each move's score, and whether the one played was a mistake


def place_in_words(game: GameState, seat: int) -> str:
    if among(game.fools, seat):
        return "the fool"
    if game.hands[seat]:
        return "still holds cards"
    return f"{ORDINALS[game.places[seat]]} out" if game.places[seat] < game.rules.players - 1 else "last out"


def last_bout_in_words(game: GameState) -> str:
    """How the last bout ended."""
    last = game.events - 1
    cards = show(cards_in(game, last))
    return f"Seat {seat_in(game, last)} takes {cards}." if kind_of(game, last) == TOOK else f"Beaten off: {cards}."


def ending_in_words(game: GameState) -> str:
    fools = [str(seat) for seat in range(game.rules.players) if among(game.fools, seat)]
    bouts = f"after {plural(game.bout, 'bout')}"
    if not fools:
        return f"It ends in a {ENDINGS[game.ending]} {bouts}."
    return f"Seats {joined(fools)} are the fools, {bouts}." if fools[1:] else f"Seat {fools[0]} is the fool, {bouts}."


def asking(game: GameState) -> str:
    return f"Seat {game.seat} to {TASKS[game.phase]}."


def frame_of_game(game: GameState, secret: Cards = 0) -> Frame:
    """`secret` cards were never seen, and are only counted."""
    over, players = game.phase == OVER, game.rules.players
    hands, history = game.hands[:players].tolist(), game.history[: EVENT_WORDS * game.events].view(EVENT)
    return {
        "hands": [show(hand & ~secret | hand & game.seen) for hand in hands],
        "known": [show(hand & game.seen) for hand in hands],
        "counts": [hand.bit_count() for hand in hands],
        "table": []
        if over
        else [[show(attack), show(defence)] for attack, defence in table_pairs(history, game.table)],
        "trump": show(game.trump_card),
        "stock": stock_size(game),
        "discards": game.discards.bit_count(),
        "roles": [_role(game, seat) for seat in range(players)],
        "seat": None if over else game.seat,
        "now": ending_in_words(game) if over else f"Bout {game.bout + 1}. {asking(game)}",
    }


def _role(game: GameState, seat: int) -> str:
    if game.phase == OVER or not among(game.playing, seat):
        return place_in_words(game, seat)
    return {game.attacker: "attacks", game.defender: "defends"}.get(seat, "")


def frames(record: Record) -> list[Frame]:
    """Each also says what led to it, and which move was made next."""
    found: list[Frame] = []
    bout, before = 0, ""
    for game, move in walk(record):
        name = None if move is None else move_name(move, game.phase == DEFEND)
        after = f"{before} {last_bout_in_words(game)}" if game.bout != bout else before
        found.append(frame_of_game(game, record.hidden_cards) | {"before": after.strip(), "move": name})
        bout, before = game.bout, f"Seat {game.seat}: {name}."
    return found
