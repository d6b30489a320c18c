"""A round: what happens between its bouts, and how it ends."""

from durak_sim.game.bout import attack, defend, open_next_bout
from durak_sim.game.cardsets import several
from durak_sim.game.history import LONGEST_BOUT, forget_old_events, last_card_at, note, note_last_card
from durak_sim.game.notation import Move
from durak_sim.game.rule_fields import code_of
from durak_sim.game.seats import (
    across_from,
    all_seats,
    among,
    defended_seat,
    left_of,
    only,
    other_of_two,
    team_of,
)
from durak_sim.game.state import DECIDED, DEFEND, DISCARDED, DRAW, OVER, STALEMATE, TAKEN, TOOK, GameState, stock_size
from durak_sim.native.cache import cached
from durak_sim.native.intrinsics import count, pick
from durak_sim.native.jit import inline, outlined
from durak_sim.native.structs import is_read

STALEMATE_TAKES = 100
BY_CARDS = code_of("last_places", "by-cards")

places_are_read = is_read(GameState, "places")


@inline
def draw_up(game: GameState, seat: int, drawn: int) -> int:
    """Fills a hand from the stock, and returns how many cards have then been drawn, as if it had no end."""
    end = drawn + max(game.rules.hand - count(game.hands[seat]), 0)
    game.hands[seat] |= game.top[min(end, game.rules.deck)] ^ game.top[min(drawn, game.rules.deck)]
    return end


@inline
def draw_cards(game: GameState) -> None:
    """The leader draws first, then clockwise, but the last defender last. The commonest tables have short cuts."""
    drawn = game.drawn
    leader = game.leader
    defender = game.defender
    # Only a position set up by hand can have a stock and a player who is out.
    if game.rules.teams and not game.rules.transfer and game.rules.players == 4 and game.playing == all_seats(4):
        drawn = draw_up(game, leader, drawn)
        drawn = draw_up(game, across_from(leader), drawn)
        drawn = draw_up(game, across_from(defender), drawn)
    elif game.rules.players == 2:
        drawn = draw_up(game, other_of_two(defender), drawn)
    else:
        for steps in range(game.rules.players):
            seat = left_of(game, leader, steps)
            if seat != defender and among(game.playing, seat):
                drawn = draw_up(game, seat, drawn)
    game.drawn = min(draw_up(game, defender, drawn), game.rules.deck)


@inline
def holders(game: GameState) -> int:
    """The seats that hold cards."""
    seats = 0
    for seat in range(game.rules.players):
        seats |= pick(game.hands[seat], only(seat), 0)
    return seats


@inline
def give_places(game: GameState, gone: int) -> None:
    """Those who have gone out take the next places, in the order of their last cards."""
    next_place = game.rules.players - count(game.playing | gone)
    for seat in range(game.rules.players):
        earlier = 0
        for other in range(game.rules.players):
            earlier += among(gone, other) & (last_card_at(game, other) < last_card_at(game, seat))
        game.places[seat] = pick(among(gone, seat), next_place + earlier, game.places[seat])


@inline
def go_out(game: GameState) -> None:
    """Lets empty hands go out. If no strategy reads the places, they wait for the round's end, which saves a branch."""
    leaving = game.playing & ~holders(game)
    game.playing ^= leaving
    if places_are_read() and leaving:
        give_places(game, leaving)


@inline
def one_side_left(game: GameState) -> bool:
    """Whether at most one side is still in."""
    if game.rules.teams:
        return (game.playing & team_of(0) == 0) | (game.playing & team_of(1) == 0)
    return not several(game.playing)


@inline
def place_by_cards(game: GameState) -> None:
    """Of several fools, the one with fewer cards has the better place."""
    for seat in range(game.rules.players):
        for other in range(game.rules.players if among(game.fools, seat) else 0):
            game.places[seat] -= count(game.hands[other]) > count(game.hands[seat])


@inline
def end_round(game: GameState) -> int:
    if not places_are_read():
        give_places(game, all_seats(game.rules.players) ^ game.playing)
    if not one_side_left(game):
        game.ending = STALEMATE
        game.fools = 0
    elif game.playing:
        game.ending = DECIDED
        game.fools = game.playing
        if game.rules.last_places == BY_CARDS:
            place_by_cards(game)
    elif game.rules.draws:
        game.ending = DRAW
        game.fools = 0
        game.places[game.defender] -= 1
    else:
        game.ending = DECIDED
        game.fools = only(game.defender)
    game.phase = OVER
    return OVER


@inline
def clear_table(game: GameState, taken: bool) -> None:
    """The defender picks the cards up, or they are discarded."""
    table = game.table
    game.hands[game.defender] |= pick(taken, table, 0)
    game.discards |= pick(taken, 0, table)
    game.seen |= table
    game.takes_in_row = pick(taken, game.takes_in_row + 1, 0)
    note_last_card(game, game.defender, LONGEST_BOUT)  # one who goes out by beating lays the last card
    game.bout += 1
    note(game, TOOK if taken else DISCARDED, game.defender, table)
    forget_old_events(game)


@cached
@inline
def close_bout(game: GameState, taken: bool) -> int:
    """Clears the table, draws, lets players go out, and opens the next bout unless the round is over."""
    clear_table(game, taken)
    if stock_size(game):
        draw_cards(game)
    if not stock_size(game):
        go_out(game)
        if one_side_left(game):
            return end_round(game)
    if game.takes_in_row == STALEMATE_TAKES:
        return end_round(game)
    # A defender who took the cards loses the turn.
    return open_next_bout(game, left_of(game, defended_seat(game), int(taken)))


@inline
def make_move(game: GameState, move: Move) -> int:
    """Makes a legal move, and plays on to the next decision or to the end of the bout."""
    return defend(game, move) if game.phase == DEFEND else attack(game, game.phase, move)


@outlined
def apply(game: GameState, move: Move) -> int:
    """Makes a legal move, and plays on to the next decision or to the end of the round."""
    phase = make_move(game, move)
    return close_bout(game, phase == TAKEN) if phase >= TAKEN else phase
