"""The weights of a network as one row of numbers: their order, the widths that they are for, and their files.

A row starts with a header, which has the format and the widths. A row of format 1 has none, and has the widths SMALL.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from durak_sim.common.errors import InputError
from durak_sim.common.files import StrPath, user_path
from durak_sim.native.jit import dual
from durak_sim.native.layers import BLOCK
from durak_sim.networks.features import MOVE_SIZE, POSITION_SIZE, SUIT_SIZE

Weights = NDArray[np.float32]


class Widths(NamedTuple):
    """How many numbers each layer gives."""

    suit: int
    context: int
    move: int
    last: int


SMALL = Widths(32, 128, 96, 32)
SIZES = {"small": SMALL, "large": Widths(64, 256, 192, 64), "huge": Widths(128, 512, 384, 128)}
WIDEST = max(SIZES["huge"])
FORMAT = 2
HEADER = 16  # numbers: a whole cache line, so that no vector of weights lies across two


def shapes(widths: Widths) -> dict[str, tuple[int, int]]:
    """The rows and columns of each matrix, in their order. A bias is a matrix of one row."""
    suit, context, move, last = widths
    return {
        "trumps": (SUIT_SIZE, suit),
        "trumps_bias": (1, suit),
        "plain": (SUIT_SIZE, suit),
        "plain_bias": (1, suit),
        "context": (2 * suit + POSITION_SIZE, context),
        "context_bias": (1, context),
        "from_context": (context, move),
        "move_bias": (1, move),
        "from_suit": (suit, move),
        "from_move": (MOVE_SIZE, move),
        "last": (move, last),
        "last_bias": (1, last),
        "worth": (1, last),
    }


@dual
def count_weights(widths: Widths) -> int:
    """The sum over `shapes`, for compiled code."""
    suit, context, move, last = widths
    into_context, into_move = 2 * suit + POSITION_SIZE + 1, context + 1 + suit + MOVE_SIZE
    return 2 * (SUIT_SIZE + 1) * suit + into_context * context + into_move * move + (move + 2) * last


@dual
def layout_of(weights: Weights) -> tuple[Widths, int]:
    """The widths of a row, and where its first matrix starts; that is -1 if it is the row of no network."""
    if len(weights) == count_weights(SMALL):
        return SMALL, 0
    if len(weights) < HEADER or weights[0] != FORMAT:
        return SMALL, -1
    widths = Widths(int(weights[1]), int(weights[2]), int(weights[3]), int(weights[4]))
    fits = len(weights) == HEADER + count_weights(widths)
    for width in widths:
        fits &= 0 < width <= WIDEST and width % BLOCK == 0
    return widths, HEADER if fits else -1


def in_a_row(widths: Widths, matrices: Mapping[str, Weights]) -> Weights:
    """The matrices with their header, starting on a cache line."""
    header = np.zeros(HEADER, np.float32)
    header[: 1 + len(widths)] = FORMAT, *widths
    room = np.empty(2 * HEADER + count_weights(widths), np.float32)
    row = room[-room.ctypes.data // room.itemsize % HEADER :][: len(room) - HEADER]
    return np.concatenate([header, *(matrices[name].ravel() for name in shapes(widths))], out=row)


def matrices_of(weights: Weights) -> dict[str, Weights]:
    """The reverse of `in_a_row`."""
    widths, start = layout_of(weights)
    matrices = {}
    for name, (rows, columns) in shapes(widths).items():
        matrices[name], start = weights[start : start + rows * columns].reshape(rows, columns), start + rows * columns
    return matrices


def load_weights(path: StrPath) -> Weights:
    """The weights in the file at `path`, which `train` wrote. A file with several networks gives a row for each.

    >>> load_weights("runs/mine/player.npy").ndim
    1
    """
    stored = np.load(user_path(path), allow_pickle=False)
    are_numbers = stored.ndim and stored.size and stored.dtype.kind in "fiu" and np.isfinite(stored).all()
    if not are_numbers or any(layout_of(row)[1] < 0 for row in stored.reshape(-1, stored.shape[-1])):
        raise InputError(f"{path} does not hold the weights of a network from this or an earlier durak-sim train.")
    weights = np.ascontiguousarray(stored, np.float32)
    weights.flags.writeable = False
    return weights
