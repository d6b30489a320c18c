"""A game as a list of frames: the table before each move, and at the end. The viewer draws these."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from durak_sim.common.wording import joined, plural
from durak_sim.game.history import cards_in, kind_of, seat_in
from durak_sim.game.match import points_after
from durak_sim.game.notation import Cards, Move, move_name, show
from durak_sim.game.seats import among
from durak_sim.game.state import DEFEND, ENDINGS, EVENT_SIZE, OVER, TOOK, GameState, stock_size
from durak_sim.native.intrinsics import EVENT
from durak_sim.records.reading import Record
from durak_sim.records.replay import walk
from durak_sim.views.view import TASKS, table_pairs

Frame = dict[str, Any]
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")


class Exhibit(NamedTuple):
    """A round to show, as it is kept in a manifest."""

    title: str
    line: str  # its record
    seat: int = 0  # from whose view it opens
    step: int = 1  # at which it opens
    scores: dict[str, Any] | None = None  # by step: each move's score, and whether the one played was a mistake
    you: bool = False  # whether the page speaks to that seat


def place_in_words(game: GameState, seat: int) -> str:
    if among(game.fools, seat):
        return "the fool"
    if game.hands[seat]:
        return "still holds cards"
    return f"{ORDINALS[game.places[seat]]} out" if game.places[seat] < game.rules.players - 1 else "last out"


def last_bout_in_words(game: GameState, you: int | None = None) -> str:
    """How the last bout ended."""
    last = game.events - 1
    cards = show(cards_in(game, last))
    seat = seat_in(game, last)
    if kind_of(game, last) != TOOK:
        return f"Beaten off: {cards}."
    return f"You take {cards}." if seat == you else f"Seat {seat} takes {cards}."


def ending_in_words(game: GameState, you: int | None = None) -> str:
    fools = [str(seat) for seat in range(game.rules.players) if among(game.fools, seat)]
    bouts = f"after {plural(game.bout, 'bout')}"
    if not fools:
        return f"It ends in a {ENDINGS[game.ending]} {bouts}."
    if fools[1:]:
        return f"Seats {joined(fools)} are the fools, {bouts}."
    return f"You are the fool, {bouts}." if fools == [str(you)] else f"Seat {fools[0]} is the fool, {bouts}."


def asking(game: GameState, you: int | None = None) -> str:
    return f"{'You are' if game.seat == you else f'Seat {game.seat}'} to {TASKS[game.phase]}."


def frame_of_game(game: GameState, secret: Cards = 0, you: int | None = None) -> Frame:
    """The frame of a position. `secret` cards were never seen, and are only counted."""
    over = game.phase == OVER
    players = game.rules.players
    hands = game.hands[:players].tolist()
    history = game.history[: EVENT_SIZE * game.events].view(EVENT)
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
        "bout": game.bout + 1,
        "task": None if over else TASKS[game.phase],
        "now": ending_in_words(game, you) if over else f"Bout {game.bout + 1}. {asking(game, you)}",
        "teams": bool(game.rules.teams),
        "points": points_after(game) if game.in_match else [],
    }


def seen_in(frame: Frame) -> Frame:
    """What the player who is asked sees of a frame."""
    kept = ("known", "counts", "roles", "table", "trump", "stock", "teams")
    return {"hand": frame["hands"][frame["seat"]]} | {key: frame[key] for key in kept}


def _role(game: GameState, seat: int) -> str:
    if game.phase == OVER or not among(game.playing, seat):
        return place_in_words(game, seat)
    return {game.attacker: "attacks", game.defender: "defends"}.get(seat, "")


def frames_of(
    steps: Iterable[tuple[GameState, Move | None]], secret: Cards, you: int | None, open_seat: int | None = None
) -> list[Frame]:
    """Each also says what led to it, and which move was made next. The hand of `open_seat` has no secrets."""
    found: list[Frame] = []
    bout = None
    before = ""
    for game, move in steps:
        name = None if move is None else move_name(move, game.phase == DEFEND)
        after = f"{before} {last_bout_in_words(game, you)}" if bout not in (None, game.bout) else before
        own = 0 if open_seat is None else int(game.hands[open_seat])
        found.append(frame_of_game(game, secret & ~own, you) | {"before": after.strip(), "move": name})
        bout = game.bout
        before = f"{'You' if game.seat == you else f'Seat {game.seat}'}: {name}."
    return found


def frames(record: Record, you: int | None = None) -> list[Frame]:
    return frames_of(walk(record), record.hidden_cards, you)
