"""Rows of weights, and the compiled network at every width."""

import numpy as np
import pytest
from conftest import ROOT

from durak_sim import InputError, make_view
from durak_sim.network import best_move, load_weights, worths
from durak_sim.networks.weights import HEADER, SIZES, SMALL, Widths, count_weights, in_a_row, matrices_of, shapes

RELEASED = load_weights(ROOT / "strategies" / "master.npy")[0]


@pytest.fixture
def view():
    return make_view(hand="7C 9D 9S AS 8H", trump="6H", table="8D")


def padded(weights, widths):
    """The same network in wider layers, whose further units are all zero."""
    matrices = {name: np.zeros(shape, np.float32) for name, shape in shapes(widths).items()}
    for name, matrix in matrices_of(weights).items():
        rows = np.arange(len(matrix))
        if name == "context":  # its inputs are two suits' vectors and then the position
            rows += np.minimum(rows // SMALL.suit, 2) * (widths.suit - SMALL.suit)
        matrices[name][rows, : matrix.shape[1]] = matrix
    return in_a_row(widths, matrices)


@pytest.mark.parametrize("widths", [*SIZES.values(), Widths(96, 160, 224, 32)])
def test_a_file_carries_its_widths_and_they_do_not_change_a_sum(view, widths):
    np.save("net.npy", padded(RELEASED, widths).astype(np.float16))
    weights = load_weights("net.npy")
    assert len(weights) == HEADER + count_weights(widths)
    assert worths(view, weights, False).tolist() == worths(view, RELEASED, False).tolist()


@pytest.mark.parametrize(("place", "number"), [(0, 3), (1, 64), (2, 100), (3, -96), (4, 1024)])
def test_a_header_that_does_not_fit_is_refused(view, place, number):
    weights = padded(RELEASED, SMALL)
    weights[place] = number
    np.save("net.npy", weights)
    with pytest.raises(InputError, match="does not hold the weights"):
        load_weights("net.npy")
    weights.flags.writeable = False  # like loaded ones, for which the network is compiled already
    with pytest.raises(ValueError, match="not from load_weights"):
        best_move(view, weights, False)


@pytest.mark.parametrize("stored", [np.zeros(0), np.float32(2), RELEASED[:-32], RELEASED * np.nan, np.array(["2"])])
def test_other_arrays_are_refused(stored):
    np.save("net.npy", stored)
    with pytest.raises(InputError, match="does not hold the weights"):
        load_weights("net.npy")
