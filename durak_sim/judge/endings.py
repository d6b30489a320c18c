"""Which endings can be solved, and what their moves are worth.

An ending is *open* if everyone who holds cards can count every card. It is solved if two sides are left, so that what
one gains the other loses.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from durak_sim.common.background import interruptibly
from durak_sim.game.notation import Move
from durak_sim.game.scoring import score_unit
from durak_sim.game.seats import among, only, side_of
from durak_sim.game.state import OVER, GameState, stock_size
from durak_sim.judge.orders import end_in_order, order_of
from durak_sim.judge.rest_of_match import GRAIN, PARTS, chances_after, memo_for
from durak_sim.judge.scores import Parts, less, with_error_of_orders
from durak_sim.judge.solver import solve_moves
from durak_sim.lookahead.worlds import score
from durak_sim.native.intrinsics import low_bit
from durak_sim.native.structs import Integers
from durak_sim.stats.estimates import ALPHA, Estimate, estimate

# The nodes that one move may take. Small budgets need less memory, so they come first.
QUICK_BUDGETS = (20_000, 400_000)
BUDGET_OF_TWO = 10_000_000
BUDGET_OF_MORE = 2_000_000  # with more players left, five times as much solves few more endings


class Worth(NamedTuple):
    """What one way for a round to end is worth to a seat."""

    mean: float
    parts: Parts

    @property
    def score(self) -> Estimate:
        return with_error_of_orders(estimate(self.mean, self.mean, self.mean), self.parts, least=0)

    def lead(self, over: "Worth", alpha: float = ALPHA) -> Estimate:
        gain = self.mean - over.mean
        return with_error_of_orders(estimate(gain, gain, gain), less(self.parts, over.parts), least=-1, alpha=alpha)


def worth_of(game: GameState, order: int, seat: int, orders: Integers) -> Worth:
    """The seat's score if the round ends in this order. In a match it follows from the finishing `orders` of others."""
    end = game.copy()
    end_in_order(end, order, 0)
    end.phase = OVER
    if not end.in_match:
        return Worth(score(end.array, seat), parts=[])
    unit = GRAIN * score_unit(end.rules)
    parts = [Fraction(chance, unit) for chance in chances_after(end.array, orders, seat).tolist()]
    return Worth(float(sum(parts) / PARTS), parts)


def is_open(game: GameState) -> bool:
    """A stock of one card is known, since it lies face up. Each of two players can count the other's hidden cards."""
    hands = [int(hand) for hand in game.hands[: game.rules.players] if hand]
    with_hidden_cards = sum(bool(hand & ~game.seen) for hand in hands)
    return stock_size(game) <= 1 and not game.guessed and (with_hidden_cards <= 1 or len(hands) == 2)


def _orders_of_the_last_two(game: GameState, rival: int) -> list[int]:
    """The finishing orders after a loss, a draw, a win and a stalemate."""

    def ended(our_place: int, their_place: int, fools: int) -> int:
        places = game.places[: game.rules.players].tolist()
        places[game.seat] = our_place
        places[rival] = their_place
        return order_of(places, fools, first_seat=0)

    last = game.rules.players - 1
    loss = ended(last, last - 1, fools=only(game.seat))
    draw = ended(last - 1, last - 1, fools=0)
    win = ended(last - 1, last, fools=only(rival))
    stalemate = ended(last, last, fools=0)
    return [loss, draw, win, stalemate]


def _last_two_are_opposed(game: GameState, orders: Integers) -> bool:
    """Whether no ending is better than another for both. In a match of many sides, both may want a third to lose."""
    rival = low_bit(game.playing & ~only(game.seat))
    worths = []
    for order in _orders_of_the_last_two(game, rival):
        worths.append([worth_of(game, order, seat, orders).mean for seat in (game.seat, rival)])
    for (ours, theirs), (other_ours, other_theirs) in combinations(worths, 2):
        if (ours - other_ours) * (theirs - other_theirs) > 0:
            return False
    return True


def has_two_sides(game: GameState, orders: Integers) -> bool:
    if game.rules.teams or game.rules.players == 2:
        return True
    return game.playing.bit_count() == 2 and _last_two_are_opposed(game, orders)


def _solve(game: GameState, moves: Sequence[Move], seat: int, orders: Integers, budgets: Sequence[int]) -> Integers:
    for budget in budgets:
        found = solve_moves(game.array, np.array(moves), seat, orders, memo_for(game, seat, orders), budget)
        if len(found):
            break
    return found


def orders_after(game: GameState, moves: Sequence[Move], orders: Integers) -> list[int]:
    """The finishing order that each move leads to under best play. There are none if the solver cannot finish."""
    last_budget = BUDGET_OF_TWO if game.playing.bit_count() == 2 else BUDGET_OF_MORE
    return _solve(game, moves, game.seat, orders, (*QUICK_BUDGETS, last_budget))[:, 0].tolist()


def solved_move(game: GameState, moves: Sequence[Move], seat: int, orders: Integers) -> Move | None:
    """A best move for whoever is asked, in an ending that is solved for `seat`. It is None if that takes long."""
    found = interruptibly(lambda: _solve(game, moves, seat, orders, QUICK_BUDGETS))
    if not len(found):
        return None
    worths = found[:, 1]
    is_ours = among(side_of(game, seat), game.seat)
    return moves[int(worths.argmax() if is_ours else worths.argmin())]
