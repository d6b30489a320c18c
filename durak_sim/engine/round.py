"""A round: what happens between bouts, how it ends and how it is scored."""

from durak_sim.engine.bout import attack, defend, note, open_bout
from durak_sim.engine.game import (
    BEATEN,
    DECIDED,
    DEFEND,
    DISCARDED,
    DRAW,
    HISTORY_KEPT,
    HISTORY_ROOM,
    OVER,
    STALEMATE,
    TAKEN,
    TOOK,
    Game,
    Shape,
)
from durak_sim.engine.seats import defended_seat, left_of, side_of
from durak_sim.native.intrinsics import count, low_bit
from durak_sim.native.jit import inline
from durak_sim.notation import Move

STALEMATE_TAKES = 100
LONGEST_BOUT = 53  # events: every card, and the take


@inline
def draw_up(game: Game, seat: int, drawn: int) -> int:
    """Fills a hand from the stock, and returns how many cards have then been drawn."""
    end = min(drawn + max(game.hand - count(game.hands[seat]), 0), game.deck)
    game.hands[seat] |= game.top[end] ^ game.top[drawn]
    return end


@inline
def draw_cards(game: Game, shape: Shape) -> None:
    """The leader draws first, then clockwise, but the last defender last."""
    drawn, leader, defender = game.drawn, game.leader, game.defender
    # Only a position set up by hand can have a stock and a player who is out.
    if shape.teams and not shape.transfer and shape.players == 4 and game.playing == 0b1111:
        drawn = draw_up(game, defender ^ 2, draw_up(game, leader ^ 2, draw_up(game, leader, drawn)))
    elif shape.players == 2:
        drawn = draw_up(game, defender ^ 1, drawn)
    else:
        for steps in range(shape.players):
            seat = left_of(shape, leader, steps)
            if seat != defender and game.playing >> seat & 1:
                drawn = draw_up(game, seat, drawn)
    game.drawn = draw_up(game, defender, drawn)


@inline
def holders(game: Game, shape: Shape) -> int:
    seats = 0
    for seat in range(shape.players):
        seats |= (game.hands[seat] != 0) << seat
    return seats


@inline
def go_out(game: Game, shape: Shape, leaving: int) -> None:
    """Those who leave take the next places, in the order of their last cards."""
    game.playing ^= leaving
    place = shape.players - count(game.playing)
    at = game.events - 2  # the bout's last card
    while leaving & (leaving - 1) and at >= 0:
        seat = game.history[2 * at + 1] >> 32
        if leaving >> seat & 1:
            place -= 1
            game.places[seat] = place
            leaving ^= 1 << seat
        at -= 1
    game.places[low_bit(leaving)] = place - 1


@inline
def one_side_left(game: Game, shape: Shape) -> bool:
    return game.playing & ~side_of(shape, low_bit(game.playing) & 7) == 0


@inline
def end_round(game: Game, shape: Shape) -> int:
    if not one_side_left(game, shape):
        game.ending, game.fools = STALEMATE, 0
    elif game.playing:
        game.ending, game.fools = DECIDED, game.playing
    elif game.draws:
        game.ending, game.fools = DRAW, 0
        game.places[game.defender] -= 1
    else:
        game.ending, game.fools = DECIDED, 1 << game.defender
    game.phase = OVER
    return OVER


@inline
def forget_old_events(game: Game) -> None:
    start = 2 * (game.events - HISTORY_KEPT)
    for word in range(2 * HISTORY_KEPT):
        game.history[word] = game.history[start + word]
    game.events = HISTORY_KEPT


@inline
def close_bout(game: Game, shape: Shape, taken: bool) -> int:
    """Clears the table, draws, lets players go out, and opens the next bout unless the round is over."""
    table = game.table
    picked_up = table & -taken
    game.hands[game.defender] |= picked_up
    game.discards |= table ^ picked_up
    game.seen |= table
    game.takes_in_row = (game.takes_in_row + 1) & -taken
    game.bout += 1
    note(game, TOOK if taken else DISCARDED, game.defender, table)
    if game.events > HISTORY_ROOM - LONGEST_BOUT:
        forget_old_events(game)

    if game.drawn < game.deck:
        draw_cards(game, shape)
    leaving = game.playing & ~holders(game, shape) if game.drawn == game.deck else 0
    if leaving:
        go_out(game, shape, leaving)
        if one_side_left(game, shape):
            return end_round(game, shape)
    if game.takes_in_row == STALEMATE_TAKES:
        return end_round(game, shape)
    return open_bout(game, shape, left_of(shape, defended_seat(game, shape), taken))


@inline
def apply(game: Game, shape: Shape, move: Move) -> int:
    """Makes a legal move, and plays on to the next decision."""
    phase = defend(game, shape, move) if game.phase == DEFEND else attack(game, shape, game.phase, move)
    if phase == TAKEN or phase == BEATEN:  # noqa: SIM109
        return close_bout(game, shape, phase == TAKEN)
    return phase


@inline
def score_unit(shape: Shape) -> int:
    """Scores are whole numbers; this one stands for 1."""
    return 2 if shape.teams else 2 * (shape.players - 1)


@inline
def score_of(game: Game, shape: Shape, seat: int) -> int:
    if shape.teams:
        side = side_of(shape, seat)
        return 1 + (game.fools & ~side != 0) - (game.fools & side != 0)
    score = -1
    for other in range(shape.players):
        score += (game.places[other] > game.places[seat]) + (game.places[other] >= game.places[seat])
    return score
