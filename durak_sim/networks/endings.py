"""The network for endings, in which two players know each other's cards. It does not look ahead.

Each card has a vector, and so has the whole ending. In each stage a card's vector learns of the cards of its rank, of
those above and below it in its suit, and of the whole. experiments/master/endings.py has the same network in PyTorch.
"""

from typing import Any

import numpy as np

from durak_sim.game.cardsets import ALL, highest_card, rank_of, suit_of
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.notation import SHOW, TRANSFER, Card, Cards, Move
from durak_sim.game.state import DEFEND
from durak_sim.native.intrinsics import count, each, pick
from durak_sim.native.jit import inline, inline_entry, outlined
from durak_sim.native.layers import add_scaled, floats_from, floats_on_stack, layer
from durak_sim.networks.ending_features import FEATURES, MOST_CARDS, TwoHands, describe_card, describe_ending, ending_of
from durak_sim.networks.network import MOST_OPTIONS, worth_of
from durak_sim.networks.weights import Weights
from durak_sim.views.view import View

WIDTH, STAGES = 64, 5
TO_RANK, TO_SUIT = WIDTH // 2, WIDTH // 4  # the parts of a card's vector that go to its rank, and each way in its suit
POOLED = 0.25  # the share of each card's vector in that of its side
STAGE_SHAPES = {"whole": (3 * WIDTH, WIDTH), "from_whole": (WIDTH, WIDTH), "card": (2 * WIDTH, WIDTH)}
SHAPES = {
    "first_whole": (FEATURES, WIDTH),
    "first_card": (FEATURES, WIDTH),
    **{f"{name}{stage}": shape for stage in range(STAGES) for name, shape in STAGE_SHAPES.items()},
    "worth": (5, WIDTH),  # from a card, to play, transfer or show it; from the whole, to pass, and for every move
}
PLAYING, TRANSFERRING, SHOWING, PASSING, ANY_MOVE = range(5)
NO_ENDING = -1
WEIGHTS = sum(rows * columns for rows, columns in SHAPES.values())

_features, _vector, _three_vectors = map(floats_on_stack, (FEATURES, WIDTH, 3 * WIDTH))
_by_card, _two_by_card = floats_on_stack(MOST_CARDS * WIDTH), floats_on_stack(MOST_CARDS * 2 * WIDTH)
_by_rank, _by_suit, _all_worths = map(floats_on_stack, (13 * TO_RANK, 4 * TO_SUIT, MOST_OPTIONS))


@inline
def _clear(floats: Any, size: int) -> Any:
    for at in range(size):
        floats[at] = 0
    return floats


@inline
def _rectify(source: Any, target: Any) -> None:
    for at in range(WIDTH):
        target[at] = source[at] if source[at] > 0 else np.float32(0)


@inline
def _pass_along_suit(suits: Any, card: Card, part: Any) -> None:
    """A card gets the `part` of the last one of its suit in full, and of each earlier one half as much."""
    passed = floats_from(suits, suit_of(card) * TO_SUIT)
    add_scaled(floats_from(part, WIDTH), passed, passed, 0, TO_SUIT)
    add_scaled(passed, part, passed, 0.5, TO_SUIT)


@inline
def exchange(cards: Cards, rows: Any, rising: int, falling: int) -> None:
    """Each card has a row of two vectors. This fills the second from the first vectors of the cards around it.

    The part that starts at `rising` goes up a suit, and that at `falling` goes down.
    """
    row, ranks, suits = rows, _clear(_by_rank(), 13 * TO_RANK), _clear(_by_suit(), 4 * TO_SUIT)
    for card in each(cards):
        of_rank = floats_from(ranks, rank_of(card) * TO_RANK)
        add_scaled(of_rank, of_rank, row, 1, TO_RANK)
        _pass_along_suit(suits, card, floats_from(row, rising))
        row = floats_from(row, 2 * WIDTH)
    _clear(suits, 4 * TO_SUIT)
    while cards:
        card, row = highest_card(cards), floats_from(row, -2 * WIDTH)
        add_scaled(floats_from(row, WIDTH), floats_from(ranks, rank_of(card) * TO_RANK), row, -1, TO_RANK)
        _pass_along_suit(suits, card, floats_from(row, falling))
        cards ^= card


@inline
def _stage(ending: TwoHands, wanted: Cards, vectors: Any, whole: Any, weights: Any) -> Any:
    """Brings the whole and the `wanted` cards up to date. Returns the weights of the next stage."""
    rows, pooled, told = _two_by_card(), _clear(_three_vectors(), 3 * WIDTH), _clear(_vector(), WIDTH)
    for card in each(ending.cards):
        place = count(ending.cards & card - 1)
        side = floats_from(pooled, pick(card & ending.attackers, WIDTH, 2 * WIDTH))
        row = floats_from(rows, place * 2 * WIDTH)
        _rectify(floats_from(vectors, place * WIDTH), row)
        add_scaled(side, side, row, POOLED, WIDTH)
    exchange(ending.cards, rows, TO_RANK, TO_RANK + TO_SUIT)
    _rectify(whole, pooled)
    from_whole, into_card = floats_from(weights, 3 * WIDTH * WIDTH), floats_from(weights, 4 * WIDTH * WIDTH)
    layer(whole, whole, pooled, 3 * WIDTH, weights, WIDTH, False)
    layer(told, told, whole, WIDTH, from_whole, WIDTH, True)
    for card in each(wanted):
        place = count(ending.cards & card - 1)
        vector = floats_from(vectors, place * WIDTH)
        add_scaled(vector, vector, told, 1, WIDTH)
        layer(vector, vector, floats_from(rows, place * 2 * WIDTH), 2 * WIDTH, into_card, WIDTH, False)
    return floats_from(into_card, 2 * WIDTH * WIDTH)


@inline
def kind_of(move: Move) -> int:
    return TRANSFERRING if move & TRANSFER else SHOWING if move & SHOW else PLAYING if move else PASSING


@outlined
def weigh_ending(view: View, weights: Weights, worths: Any) -> int:
    """Fills in each move's worth, which is the log odds that the attacker wins. Returns the place of the best."""
    ending, features, vectors, whole = ending_of(view), _features(), _by_card(), _clear(_vector(), WIDTH)
    playable = view.legal | view.transfers | view.shows
    if len(weights) != WEIGHTS or playable & ~ending.cards or count_moves(view) > MOST_OPTIONS:
        raise ValueError("the weights are not for endings, or the View is of none")
    describe_ending(view, ending, features)
    layer(whole, whole, features, FEATURES, floats_from(weights, 0), WIDTH, False)
    for card in each(ending.cards):
        vector = _clear(floats_from(vectors, count(ending.cards & card - 1) * WIDTH), WIDTH)
        describe_card(view, ending, card, features)
        layer(vector, vector, features, FEATURES, floats_from(weights, FEATURES * WIDTH), WIDTH, False)
    rest = floats_from(weights, 2 * FEATURES * WIDTH)
    for stage in range(STAGES):
        rest = _stage(ending, ending.cards if stage < STAGES - 1 else playable, vectors, whole, rest)
    shared = worth_of(whole, floats_from(rest, ANY_MOVE * WIDTH), WIDTH)
    best, sign = 0, -1 if view.phase == DEFEND else 1
    for n in range(count_moves(view)):
        move = nth_move(view, n)
        vector = floats_from(vectors, count(ending.cards & (move & ALL) - 1) * WIDTH) if move else whole
        worths[n] = shared + worth_of(vector, floats_from(rest, kind_of(move) * WIDTH), WIDTH)
        best = n if sign * worths[n] > sign * worths[best] else best
    return best


@inline_entry
def best_in_ending(view: View, weights: Weights) -> Move:
    """The move that the network likes best, or NO_ENDING if the View is of none."""
    if not ending_of(view).cards:
        return NO_ENDING
    return nth_move(view, weigh_ending(view, weights, _all_worths()) if count_moves(view) > 1 else 0)
