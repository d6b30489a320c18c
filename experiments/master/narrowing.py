"""Makes a trained network narrower, and so faster, by taking out the units that the others can stand in for."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from durak_sim.networks.weights import Weights, Widths, in_a_row, matrices_of
from durak_sim.training.experience import OPTIONS, Experience

Matrix = NDArray[Any]
# For each layer: the matrices that have a column for each of its units, the one that reads them, and the reader's bias.
LAYERS = {
    "context": (("context", "context_bias"), "from_context", "move_bias"),
    "move": (("from_context", "move_bias", "from_suit", "from_move"), "last", "last_bias"),
    "last": (("last", "last_bias"), "worth", None),
}
RIDGE = 1e-4  # of a unit's mean variance; it keeps the sums solvable where a unit is always zero


def units_of(part: dict[str, Matrix], choices: Experience) -> dict[str, Matrix]:
    """What each layer gives, as in learner.py."""
    names = ("trumps", "plain", "plain", "plain")
    suits = [(choices.cards[:, suit] @ part[name] + part[f"{name}_bias"]).clip(0) for suit, name in enumerate(names)]
    inputs = np.hstack([suits[0], sum(suits[1:]), choices.position])
    context = (inputs @ part["context"] + part["context_bias"]).clip(0)
    owners = np.repeat(np.arange(len(context)), choices.facts[:, OPTIONS])
    of_suit = np.stack([*suits, np.zeros_like(suits[0])])[choices.suits, owners]
    start = (context @ part["from_context"] + part["move_bias"])[owners]
    move = (start + of_suit @ part["from_suit"] + choices.moves @ part["from_move"]).clip(0)
    return {"context": context, "move": move, "last": (move @ part["last"] + part["last_bias"]).clip(0)}


def fewer_units(units: Matrix, reader: Matrix, width: int) -> tuple[Matrix, Matrix, Matrix]:
    """The units to keep, the matrix that then reads them, and what to add to its bias.

    The next to go is the one that is missed least, once least squares has shared its part out among the rest.
    """
    spread, kept, mended = np.cov(units.T), np.arange(len(reader)), reader.astype(float)
    spread += RIDGE * spread.diagonal().mean() * np.eye(len(spread))
    while len(kept) > width:
        inverse = np.linalg.inv(spread[np.ix_(kept, kept)])
        least = ((mended**2).sum(1) / inverse.diagonal()).argmin()
        mended -= np.outer(inverse[least] / inverse[least, least], mended[least])
        kept, mended = np.delete(kept, least), np.delete(mended, least, 0)
    return kept, mended, units.mean(0) @ reader - units.mean(0)[kept] @ mended


def narrowed(weights: Weights, widths: Widths, lessons: Iterable[Experience]) -> Weights:
    part, choices = matrices_of(weights), Experience._make(map(np.concatenate, zip(*lessons, strict=True)))
    for layer, (makers, reader, bias) in LAYERS.items():
        reading = part[reader] if bias else part[reader].T
        kept, mended, shift = fewer_units(units_of(part, choices)[layer], reading, getattr(widths, layer))
        part |= {name: part[name][:, kept] for name in makers} | {reader: mended if bias else mended.T}
        part |= {bias: part[bias] + shift} if bias else {}
    return in_a_row(widths, part)
