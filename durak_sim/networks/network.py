"""The network that gives each legal move a worth, in compiled code. `learner.py` has the same one in PyTorch.

Each suit's cards make a vector, with the same weights for the three plain suits. Those and the counts make a context.
A move's own features, its suit's vector and the context then make its worth.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from durak_sim.game.cardsets import ALL
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.notation import Card, Cards, Move
from durak_sim.game.seats import among, only
from durak_sim.native.intrinsics import each, pick
from durak_sim.native.jit import entry, inline, inline_entry, outlined
from durak_sim.native.layers import BLOCK, add_scaled, floats_from, floats_on_stack, layer
from durak_sim.networks.features import (
    MOVE_SIZE,
    POSITION_SIZE,
    SUIT_SIZE,
    describe_move,
    describe_position,
    feature_of,
    read_cards,
    suit_place,
)
from durak_sim.networks.weights import WIDEST, Weights, Widths, layout_of
from durak_sim.views.view import View

MOST_OPTIONS = 64
PASSING = 4  # in place of a suit

_position = floats_on_stack(POSITION_SIZE)
_one_layer, _five_layers = floats_on_stack(WIDEST), floats_on_stack(5 * WIDEST)
_all_moves, _all_worths = floats_on_stack(MOST_OPTIONS * MOVE_SIZE), floats_on_stack(MOST_OPTIONS)


@inline
def suit_of_move(view: View, move: Move) -> int:
    return suit_place(move & ALL, view.trump_card) if move else PASSING


@inline
def _rectified(value: np.float32) -> np.float32:
    return value if value > 0 else np.float32(0)


@inline
def _with_bias(outputs: Any, inputs: Any, count: int, weights: Any, width: int, rectified: bool) -> Any:
    """A layer whose bias follows its matrix. Returns the weights after both."""
    bias = floats_from(weights, count * width)
    layer(outputs, bias, inputs, count, weights, width, rectified)
    return floats_from(bias, width)


@inline
def _weigh_cards(piles: tuple[Cards, ...], trump_card: Card, weights: Any, width: int, suits: Any) -> Any:
    """Fills in each suit's vector. Its features are 0 or 1, so each card adds a row. Returns the unused weights."""
    to_plain = (SUIT_SIZE + 1) * width  # the plain suits share their weights
    for suit in range(4):
        bias = floats_from(weights, pick(suit, to_plain, 0) + SUIT_SIZE * width)
        add_scaled(floats_from(suits, suit * width), bias, bias, 0, width)
    for pile in range(len(piles)):
        for card in each(piles[pile]):
            suit = suit_place(card, trump_card)
            vector, row = floats_from(suits, suit * width), pick(suit, to_plain, 0) + feature_of(pile, card) * width
            add_scaled(vector, vector, floats_from(weights, row), 1, width)
    return floats_from(weights, 2 * to_plain)


@inline
def _weigh_position(widths: Widths, weights: Any, position: Any, suits: Any, start: Any) -> Any:
    """Leaves in `start` what the context adds to every move. Returns the unused weights."""
    inputs, context, width = _five_layers(), _one_layer(), widths.suit
    for at in range(width):
        first, second, third = suits[width + at], suits[2 * width + at], suits[3 * width + at]
        inputs[at] = _rectified(suits[at])
        inputs[width + at] = _rectified(first) + _rectified(second) + _rectified(third)
    for at in range(POSITION_SIZE):
        inputs[2 * width + at] = position[at]
    rest = _with_bias(context, inputs, 2 * width + POSITION_SIZE, weights, widths.context, False)
    return _with_bias(start, context, widths.context, rest, widths.move, True)


@inline
def worth_of(vector: Any, factors: Any, width: int) -> np.float32:
    """The sum of the rectified vector times the factors, in a fixed order."""
    products, even, odd = _one_layer(), np.float32(0), np.float32(0)
    for at in range(width):
        products[at] = _rectified(vector[at]) * factors[at]
    for start in range(0, width, BLOCK):
        block = floats_from(products, start)
        for at in range(0, BLOCK, 2):
            even, odd = even + block[at], odd + block[at + 1]
    return even + odd


@outlined
def weigh_moves(
    view: View, weights: Weights, for_points: bool, position: Any, moves: Any, worths: Any
) -> tuple[Cards, ...]:
    """Fills the features of the position and of each move, and each move's worth. Returns the piles of the cards."""
    widths, first = layout_of(weights)
    if first < 0 or count_moves(view) > MOST_OPTIONS or not 2 <= view.players <= len(view.counts):
        raise ValueError("the weights are not from load_weights, or the View is of no game")
    suits, starts, hidden, last, ready = _five_layers(), _five_layers(), _one_layer(), _one_layer(), only(PASSING)
    reading = read_cards(view)
    into_context = _weigh_cards(reading.piles, view.trump_card, floats_from(weights, first), widths.suit, suits)
    describe_position(view, reading, for_points, position)
    for n in range(count_moves(view)):
        describe_move(view, reading, nth_move(view, n), floats_from(moves, n * MOVE_SIZE))
    of_context = floats_from(starts, PASSING * widths.move)
    from_suit = _weigh_position(widths, into_context, position, suits, of_context)
    from_move = floats_from(from_suit, widths.suit * widths.move)
    into_last = floats_from(from_move, MOVE_SIZE * widths.move)
    for n in range(count_moves(view)):
        suit = suit_of_move(view, nth_move(view, n))
        start = floats_from(starts, suit * widths.move)
        if not among(ready, suit):
            layer(start, of_context, floats_from(suits, suit * widths.suit), widths.suit, from_suit, widths.move, True)
            ready |= only(suit)
        layer(hidden, start, floats_from(moves, n * MOVE_SIZE), MOVE_SIZE, from_move, widths.move, False)
        worths[n] = worth_of(last, _with_bias(last, hidden, widths.move, into_last, widths.last, True), widths.last)
    return reading.piles


@inline
def _best_place(view: View, weights: Weights, for_points: bool, worths: Any) -> int:
    """Fills in each move's worth, and gives the place of the best."""
    weigh_moves(view, weights, for_points, _position(), _all_moves(), worths)
    best = 0
    for n in range(1, count_moves(view)):
        best = n if worths[n] > worths[best] else best
    return best


@inline_entry
def best_move(view: View, weights: Weights, for_points: bool) -> Move:
    """The move that the network with these `weights` likes best in a `view`.

    With `for_points`, the first round of a match is played for its penalty points too.

    >>> weights = load_weights("runs/mine/player.npy")
    >>> move = best_move(make_view(hand="7C 9D AS", trump="6H"), weights, False)
    """
    return nth_move(view, _best_place(view, weights, for_points, _all_worths()) if count_moves(view) > 1 else 0)


@entry
def worths(view: View, weights: Weights, for_points: bool) -> NDArray[np.float64]:
    """What each legal move of a `view` is worth to a network; `weights` and `for_points` are as for `best_move`.

    They come in the order of `lookahead.moves`. A worth is the logarithm of the move's chance, plus some constant.

    >>> len(worths(make_view(hand="7C 9D AS", trump="6H"), load_weights("runs/mine/player.npy"), False))
    3
    """
    found, result = _all_worths(), np.empty(count_moves(view))
    _best_place(view, weights, for_points, found)
    for n in range(len(result)):
        result[n] = found[n]
    return result
