"""The history of a round. An event is two integers: its cards, and then its kind and its seat, 32 bits each."""

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.game.notation import Cards
from durak_sim.game.state import BEAT, EVENT_SIZE, SHOWED, GameState
from durak_sim.native.intrinsics import count
from durak_sim.native.jit import dual, inline
from durak_sim.native.structs import is_read

EVENTS_KEPT = 256
CUT_ABOVE = 459  # events, after a bout; strategies can see this number, so it must stay
LONGEST_BOUT = 54  # every card, a show and the take
LONGEST_HISTORY = CUT_ABOVE + LONGEST_BOUT


history_is_read = is_read(GameState, "history")
decisions_are_read = is_read(GameState, "decisions")


@inline
def count_decision(game: GameState, seat: int) -> None:
    """A player's noise follows from this count."""
    if decisions_are_read():
        game.decisions[seat] += 1


@dual
def note(game: GameState, kind: int, seat: int, cards: Cards) -> None:
    event = game.events
    if history_is_read():
        game.history[EVENT_SIZE * event] = cards
        game.history[EVENT_SIZE * event + 1] = kind | seat << 32
    game.events = event + 1  # a strategy may ask for the length alone


@dual
def cards_in(game: GameState, event: int) -> Cards:
    return game.history[EVENT_SIZE * event]


@dual
def kind_of(game: GameState, event: int) -> int:
    return game.history[EVENT_SIZE * event + 1] & 0xFFFF_FFFF


@dual
def seat_in(game: GameState, event: int) -> int:
    return game.history[EVENT_SIZE * event + 1] >> 32


@dual
def start_of_bout(game: GameState) -> int:
    """The first event of the bout that is being played."""
    return max(game.events - count(game.table) - count(game.shown), 0)


@dual
def note_last_card(game: GameState, seat: int, laid: int) -> None:
    """Notes that a seat's last card is number `laid` of this bout. Two players need no note: see `last_card_at`."""
    if game.rules.players > 2:
        game.laid_last[seat] = 64 * game.bout + laid


@inline
def last_card_at(game: GameState, seat: int) -> int:
    """A number that orders those who go out. A defender who goes out always lays the last card of the bout."""
    return game.laid_last[seat] if game.rules.players > 2 else int(seat == game.defender)


@dual
def recall_last_cards(game: GameState) -> None:
    """Works `laid_last` out from the events of this bout."""
    laid = 0
    for event in range(start_of_bout(game), game.events):
        laid += kind_of(game, event) != SHOWED
        if kind_of(game, event) != SHOWED and kind_of(game, event) != BEAT:
            note_last_card(game, seat_in(game, event) % MAX_PLAYERS, laid)


@inline
def forget_old_events(game: GameState) -> None:
    if game.events > CUT_ABOVE:
        start = EVENT_SIZE * (game.events - EVENTS_KEPT)
        for place in range(EVENT_SIZE * EVENTS_KEPT if history_is_read() else 0):
            game.history[place] = game.history[start + place]
        game.forgotten += game.events - EVENTS_KEPT
        game.events = EVENTS_KEPT
