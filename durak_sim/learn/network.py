"""The network that gives each legal move a worth, in compiled code. `learner.py` has the same one in PyTorch.

Each suit's cards make a vector, with the same weights for the three plain suits. Those and the counts make a context.
A move's own features, its suit's vector and the context then make its worth.
"""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from durak_sim.errors import InputError
from durak_sim.files import StrPath, user_path
from durak_sim.game.cardsets import ALL
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.seats import among, only
from durak_sim.learn.features import (
    MOVE_SIZE,
    POSITION_SIZE,
    SUIT_SIZE,
    describe_cards,
    describe_move,
    describe_position,
    suit_place,
)
from durak_sim.native.jit import entry, inline, inline_entry, outlined
from durak_sim.native.layers import floats_from, floats_on_stack, layer
from durak_sim.notation import Move
from durak_sim.views.view import View

SUIT_WIDTH, CONTEXT_WIDTH, MOVE_WIDTH, LAST_WIDTH = 32, 128, 96, 32
CONTEXT_INPUTS = 2 * SUIT_WIDTH + POSITION_SIZE
MOST_OPTIONS = 64
# The rows and columns of each matrix, in the order of a file of weights. A bias is a matrix of one row.
SHAPES = {
    "trumps": (SUIT_SIZE, SUIT_WIDTH),
    "trumps_bias": (1, SUIT_WIDTH),
    "plain": (SUIT_SIZE, SUIT_WIDTH),
    "plain_bias": (1, SUIT_WIDTH),
    "context": (CONTEXT_INPUTS, CONTEXT_WIDTH),
    "context_bias": (1, CONTEXT_WIDTH),
    "from_context": (CONTEXT_WIDTH, MOVE_WIDTH),
    "move_bias": (1, MOVE_WIDTH),
    "from_suit": (SUIT_WIDTH, MOVE_WIDTH),
    "from_move": (MOVE_SIZE, MOVE_WIDTH),
    "last": (MOVE_WIDTH, LAST_WIDTH),
    "last_bias": (1, LAST_WIDTH),
    "worth": (1, LAST_WIDTH),
}
_STARTS = list(accumulate((rows * columns for rows, columns in SHAPES.values()), initial=0))
TRUMPS, TRUMPS_BIAS, PLAIN, PLAIN_BIAS, CONTEXT, CONTEXT_BIAS, FROM_CONTEXT = _STARTS[:7]
MOVE_BIAS, FROM_SUIT, FROM_MOVE, LAST, LAST_BIAS, WORTH, WEIGHTS = _STARTS[7:]

Weights = NDArray[np.float32]

_suit_layer, _context_layer = layer(SUIT_SIZE, SUIT_WIDTH), layer(CONTEXT_INPUTS, CONTEXT_WIDTH)
_from_context, _from_suit = layer(CONTEXT_WIDTH, MOVE_WIDTH, True), layer(SUIT_WIDTH, MOVE_WIDTH, True)
_from_move, _last_layer = layer(MOVE_SIZE, MOVE_WIDTH), layer(MOVE_WIDTH, LAST_WIDTH, True)
_cards, _numbers = floats_on_stack(4 * SUIT_SIZE), floats_on_stack(CONTEXT_INPUTS)
_suit_vectors, _move_starts = floats_on_stack(4 * SUIT_WIDTH), floats_on_stack(5 * MOVE_WIDTH)
_hidden, _all_moves, _all_worths = (
    floats_on_stack(CONTEXT_WIDTH),
    floats_on_stack(MOST_OPTIONS * MOVE_SIZE),
    floats_on_stack(MOST_OPTIONS),
)
PASSING = 4  # in place of a suit


@inline
def suit_of_move(view: View, move: Move) -> int:
    return suit_place(move & ALL, view.trump_card) if move else PASSING


@inline
def _understand(weights: Weights, cards: Any, position: Any, suits: Any, start: Any) -> None:
    """Leaves each suit's vector in `suits`, and in `start` what the context adds to every move."""
    inputs, context = _numbers(), _hidden()
    for suit in range(4):
        rows, bias = (PLAIN, PLAIN_BIAS) if suit else (TRUMPS, TRUMPS_BIAS)
        vector, places = floats_from(suits, suit * SUIT_WIDTH), floats_from(cards, suit * SUIT_SIZE)
        _suit_layer(vector, floats_from(weights, bias), places, floats_from(weights, rows))
    zero = np.float32(0)
    for at in range(SUIT_WIDTH):
        first, second, third = suits[SUIT_WIDTH + at], suits[2 * SUIT_WIDTH + at], suits[3 * SUIT_WIDTH + at]
        inputs[at] = suits[at] if suits[at] > 0 else zero
        inputs[SUIT_WIDTH + at] = (
            (first if first > 0 else zero) + (second if second > 0 else zero) + (third if third > 0 else zero)
        )
    for at in range(POSITION_SIZE):
        inputs[2 * SUIT_WIDTH + at] = position[at]
    _context_layer(context, floats_from(weights, CONTEXT_BIAS), inputs, floats_from(weights, CONTEXT))
    _from_context(start, floats_from(weights, MOVE_BIAS), context, floats_from(weights, FROM_CONTEXT))


@inline
def weigh_moves(
    view: View, weights: Weights, for_points: bool, cards: Any, position: Any, moves: Any, worths: Any
) -> None:
    """Fills the features of the cards, of the position and of each move, and each move's worth."""
    reading, suits, starts, hidden, ready = (
        describe_cards(view, cards),
        _suit_vectors(),
        _move_starts(),
        _hidden(),
        only(PASSING),
    )
    describe_position(view, reading, for_points, position)
    of_context = floats_from(starts, PASSING * MOVE_WIDTH)
    _understand(weights, cards, position, suits, of_context)
    for n in range(count_moves(view)):
        move = nth_move(view, n)
        suit, features = suit_of_move(view, move), floats_from(moves, n * MOVE_SIZE)
        start, last = floats_from(starts, suit * MOVE_WIDTH), floats_from(hidden, MOVE_WIDTH)
        if not among(ready, suit):
            _from_suit(start, of_context, floats_from(suits, suit * SUIT_WIDTH), floats_from(weights, FROM_SUIT))
            ready |= only(suit)
        describe_move(view, reading, move, features)
        _from_move(hidden, start, features, floats_from(weights, FROM_MOVE))
        _last_layer(last, floats_from(weights, LAST_BIAS), hidden, floats_from(weights, LAST))
        factors, one, other = floats_from(weights, WORTH), np.float32(0), np.float32(0)
        for at in range(LAST_WIDTH):
            one, other = other + (last[at] if last[at] > 0 else np.float32(0)) * factors[at], one
        worths[n] = one + other


@outlined
def _best_place(view: View, weights: Weights, for_points: bool, worths: Any) -> int:
    """Fills in each move's worth, and gives the place of the best."""
    if len(weights) != WEIGHTS or count_moves(view) > MOST_OPTIONS or not 2 <= view.players <= len(view.counts):
        raise ValueError("the weights are not from load_weights, or the View is of no game")
    weigh_moves(view, weights, for_points, _cards(), _numbers(), _all_moves(), worths)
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


def load_weights(path: StrPath) -> Weights:
    """The weights in the file at `path`, which `train` wrote. A file with several networks gives a row for each.

    >>> load_weights("runs/mine/player.npy").ndim
    1
    """
    stored = np.load(user_path(path), allow_pickle=False)
    if stored.shape[-1:] != (WEIGHTS,) or not np.isfinite(stored).all():
        raise InputError(f"{path} does not hold the weights of a network from durak-sim train.")
    weights = np.ascontiguousarray(stored, np.float32)
    weights.flags.writeable = False
    return weights
