"""For the solver: the *worth* of a finished round to one seat, and the worths that an unfinished round can still have.

A worth is the seat's score in the round or, in a match, its chance. In a match most worths are out of reach once
somebody is out, and knowing that spares the solver from proving it by trying every move.
"""

from typing import NamedTuple

import numpy as np

from durak_sim.game.round import STALEMATE_TAKES, end_round, go_out, one_side_left
from durak_sim.game.scoring import score_of, score_unit
from durak_sim.game.seats import among, stands_in
from durak_sim.game.state import GAME_SIZE, HISTORY_START, GameState, game_in
from durak_sim.judge.orders import order_from_seat_0
from durak_sim.judge.rest_of_match import (
    GRAIN,
    MOST_PLAYERS_FOR_MEMO,
    PARTS,
    chance_after_playout,
    chance_by_part,
    rounded_quotient,
)
from durak_sim.lookahead.worlds import World
from durak_sim.native.intrinsics import count, mix
from durak_sim.native.jit import entry, inline, outlined
from durak_sim.native.structs import Integers

REMEMBERED = 1 << 12  # entries of each hash table
MOST_LEFT = 4  # players, for whom every way to finish is gone through
DIGIT_BITS = 2  # for each of those players
EMPTY = -1


class Ends(NamedTuple):
    seat: int
    most: int  # the highest worth that there is
    orders: Integers  # finishing orders; empty outside a match
    memo: Integers  # of rest_of_match.py
    can_stall: bool  # whether the round can end in a stalemate
    spare: Integers  # two games that may be overwritten
    worths: Integers  # a hash table, whose rows have a finishing order and its worth
    ranges: Integers  # another, whose rows have the places so far, and the least and the most worth from there
    order_with: Integers  # for each worth that has come up, a finishing order that has it


@inline
def takes_can_go_on(game: GameState) -> bool:
    """Whether takes in a row can lead to a stalemate. Usually each costs the same side a card, which soon ends."""
    can_go_round = game.rules.transfer or (count(game.playing) > 2 and not stands_in(game))
    return can_go_round or game.takes_in_row + game.rules.deck >= STALEMATE_TAKES


@entry
def ends_for(world: World, seat: int, orders: Integers, memo: Integers) -> Ends:
    game = game_in(world, 0)
    most = score_unit(game.rules) * (GRAIN if len(orders) else 1)
    spare = np.empty((2, GAME_SIZE), np.int64)
    for place in range(HISTORY_START):
        spare[0, place] = world[place]
        spare[1, place] = world[place]
    worths = np.full((REMEMBERED, 2), EMPTY, np.int64)
    ranges = np.full((REMEMBERED, 3), EMPTY, np.int64)
    return Ends(seat, most, orders, memo, takes_can_go_on(game), spare, worths, ranges, np.zeros(most + 1, np.int64))


@outlined
def worth_of_end(game: GameState, ends: Ends) -> int:
    order = order_from_seat_0(game)
    row = mix(order, 0) % REMEMBERED
    if ends.worths[row, 0] != order:
        worth = score_of(game, ends.seat)
        if len(ends.orders):
            spare = game_in(ends.spare, 0)
            total = 0
            for part in range(PARTS):
                if game.rules.players <= MOST_PLAYERS_FOR_MEMO:
                    total += chance_after_playout(game, spare, ends.orders, ends.memo, part, ends.seat, 0, 0)
                else:
                    total += chance_by_part(game, spare, ends.orders, part, ends.seat)
            worth = rounded_quotient(total, PARTS)
        ends.worths[row, 0] = order
        ends.worths[row, 1] = worth
        ends.order_with[worth] = order
    return ends.worths[row, 1]


@inline
def _end_made_up(game: GameState, end: GameState, leaving: int, digits: int, can_stall: bool) -> bool:
    """Has the rules end the round with some players going out at once, and returns whether it can end so.

    Each player who is still in has a digit: when they lay their last card if they are leaving, and else their cards.
    """
    end.playing = game.playing
    times_used = 0
    latest = -1
    for seat in range(game.rules.players):
        end.places[seat] = game.places[seat]
        end.hands[seat] = 0
        if among(game.playing, seat):
            digit = digits % (1 << DIGIT_BITS)
            digits >>= DIGIT_BITS
            end.laid_last[seat] = digit
            if not among(leaving, seat):
                end.hands[seat] = (2 << digit) - 1
            elif among(times_used, digit):
                return False
            else:
                times_used |= 1 << digit
                if digit > latest:  # if all go out, the defender lays the last card
                    latest = digit
                    end.defender = seat
    go_out(end)
    if not (one_side_left(end) or can_stall):
        return False
    end_round(end)
    return True


@outlined
def range_of_worths(game: GameState, ends: Ends) -> tuple[int, int]:
    """The least and the most worth that the round can come to, going only by who is out, and in which place."""
    if count(game.playing) > MOST_LEFT or not len(ends.orders):
        return 0, ends.most
    places = game.playing
    for seat in range(game.rules.players):
        places = places << 3 | game.places[seat]
    row = mix(places, 0) % REMEMBERED
    if ends.ranges[row, 0] != places:
        end = game_in(ends.spare, 1)
        least = ends.most
        most = 0
        for leaving in range(1 << game.rules.players):
            for digits in range(0 if leaving & ~game.playing else 1 << (DIGIT_BITS * count(game.playing))):
                if _end_made_up(game, end, leaving, digits, ends.can_stall):
                    worth = worth_of_end(end, ends)
                    least = min(least, worth)
                    most = max(most, worth)
        ends.ranges[row, 0] = places
        ends.ranges[row, 1] = least
        ends.ranges[row, 2] = most
    return ends.ranges[row, 1], ends.ranges[row, 2]
