"""A game as a list of frames: the position before each move, and at the end. A page's game viewer draws these."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from durak_sim.common.wording import joined, plural
from durak_sim.game.history import cards_in, kind_of, seat_in
from durak_sim.game.match import points_after
from durak_sim.game.notation import Cards, Move, move_name, show
from durak_sim.game.seats import among
from durak_sim.game.state import DEFEND, ENDINGS, EVENT_SIZE, OVER, PILE, TOOK, GameState, stock_size
from durak_sim.native.intrinsics import EVENT
from durak_sim.records.reading import Record
from durak_sim.records.replay import walk
from durak_sim.records.writing import fools_of
from durak_sim.views.view import TASKS, table_pairs

Frame = dict[str, Any]
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")
_SEEN_BY_ALL = ("known", "counts", "roles", "table", "trump", "stock", "teams")  # the keys of a frame that are public


class Exhibit(NamedTuple):
    """A round for a page's game viewer to show, as a run folder's manifest stores it."""

    title: str
    line: str  # the round's record, as JSON
    seat: int = 0  # the viewer opens on this seat's view
    step: int = 1  # and at this step
    scores: dict[str, Any] | None = None  # by step: each move's score, and whether the one played was a mistake
    you: bool = False  # whether the page calls that seat "you"
    match: list[Any] | None = None  # the RoundResult of each round, if the page lacks the other rounds of its match


def place_in_words(game: GameState, seat: int) -> str:
    if among(game.fools, seat):
        return "the fool"
    if game.hands[seat]:
        return "still holds cards"
    place = game.places[seat]
    if place < game.rules.players - 1:
        return f"{ORDINALS[place]} out"
    return "last out"


def last_bout_in_words(game: GameState, you: int | None = None) -> str:
    """Says how the last bout ended."""
    last_event = game.events - 1
    cards = show(cards_in(game, last_event))
    if kind_of(game, last_event) != TOOK:
        return f"Beaten off: {cards}."
    taker = seat_in(game, last_event)
    if taker == you:
        return f"You take {cards}."
    return f"Seat {taker} takes {cards}."


def ending_in_words(game: GameState, you: int | None = None) -> str:
    fools = fools_of(game)
    after = f"after {plural(game.bout, 'bout')}"
    if not fools:
        return f"It ends in a {ENDINGS[game.ending]} {after}."
    if len(fools) > 1:
        seats = joined([str(seat) for seat in fools])
        return f"Seats {seats} are the fools, {after}."
    (fool,) = fools
    if fool == you:
        return f"You are the fool, {after}."
    return f"Seat {fool} is the fool, {after}."


def asking(game: GameState, you: int | None = None) -> str:
    """A sentence that says which seat is to move, and what its task is."""
    subject = "You are" if game.seat == you else f"Seat {game.seat}"
    return f"{subject} to {TASKS[game.phase]}."


def frame_of_game(game: GameState, secret: Cards = 0, you: int | None = None) -> Frame:
    """The frame of a position. The seat `you`, if any, is called "you" in its sentences.

    A `secret` card in a hand is counted but not named, unless all players have seen it.
    """
    players = game.rules.players
    hands = game.hands[:players].tolist()
    unshown = secret & ~game.seen
    bout = game.bout + 1
    points = points_after(game) if game.in_match else []
    if game.phase == OVER:
        table = []
        seat = None
        task = None
        now = ending_in_words(game, you)
    else:
        table = _table(game)
        seat = game.seat
        task = TASKS[game.phase]
        now = f"Bout {bout}. {asking(game, you)}"
    return {
        "hands": [show(hand & ~unshown) for hand in hands],
        "known": [show(hand & game.seen) for hand in hands],
        "counts": [hand.bit_count() for hand in hands],
        "table": table,
        "trump": show(game.trump_card),
        "stock": stock_size(game),
        "discards": game.discards.bit_count(),
        "roles": [_role(game, player) for player in range(players)],
        "seat": seat,
        "bout": bout,
        "task": task,
        "taker": game.defender if game.phase == PILE else None,  # who has given up the defence
        "now": now,
        "teams": bool(game.rules.teams),
        "points": points,
    }


def _table(game: GameState) -> list[list[str]]:
    """The name of each attack card, with that of the card that beat it or an empty string."""
    history = game.history[: EVENT_SIZE * game.events].view(EVENT)
    return [[show(attack), show(defence)] for attack, defence in table_pairs(history, game.table)]


def _role(game: GameState, seat: int) -> str:
    if game.phase == OVER or not among(game.playing, seat):
        return place_in_words(game, seat)
    if seat == game.defender:
        return "defends"
    if seat == game.attacker:
        return "attacks"
    return ""


def seen_in(frame: Frame) -> Frame:
    """The part of a frame that the player to move can see."""
    seen = {"hand": frame["hands"][frame["seat"]]}
    for key in _SEEN_BY_ALL:
        seen[key] = frame[key]
    return seen


def frames_of(
    steps: Iterable[tuple[GameState, Move | None]], secret: Cards, you: int | None, open_seat: int | None = None
) -> list[Frame]:
    """A frame for each step, which also says what led to it and which move was made next.

    The hand of `open_seat` is shown in full, even where its cards are `secret`.
    """
    all_frames: list[Frame] = []
    last_bout = None
    last_move = ""  # as a sentence
    for game, move in steps:
        open_hand = 0 if open_seat is None else int(game.hands[open_seat])
        frame = frame_of_game(game, secret & ~open_hand, you)
        frame["before"] = last_move
        if last_bout is not None and game.bout != last_bout:
            frame["before"] += f" {last_bout_in_words(game, you)}"
        frame["move"] = None if move is None else move_name(move, game.phase == DEFEND)
        all_frames.append(frame)

        mover = "You" if game.seat == you else f"Seat {game.seat}"
        last_move = f"{mover}: {frame['move']}."
        last_bout = game.bout
    return all_frames


def frames(record: Record, you: int | None = None) -> list[Frame]:
    return frames_of(walk(record), record.hidden_cards, you)
