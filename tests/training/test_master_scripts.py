"""The scripts in experiments/master, which trained the built-in networks."""

import importlib

import numpy as np
import pytest
from conftest import ROOT

from durak_sim.game.cardsets import ALL
from durak_sim.game.moves import legal_moves
from durak_sim.game.state import GameState
from durak_sim.networks.endings import SHAPES, kind_of
from durak_sim.rules import make_rules

SCRIPTS = ROOT / "experiments" / "master"


@pytest.mark.slow
def test_they_load_and_the_network_for_endings_is_the_same_in_pytorch(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.syspath_prepend(SCRIPTS)
    scripts = {file.stem: importlib.import_module(file.stem) for file in SCRIPTS.glob("*.py")}
    endings, practice = scripts["endings"], scripts["ending_positions"]
    weights = np.load(ROOT / "strategies" / "master2_endings.npy").astype(np.float32)
    pieces = torch.from_numpy(weights).split([rows * columns for rows, columns in SHAPES.values()])
    parts = {name: piece.view(shape) for (name, shape), piece in zip(SHAPES.items(), pieces, strict=True)}
    critic, positions, compared = practice.Critic.of(weights), practice.Positions.with_room_for(1), 0
    for deal in range(30):
        game = GameState.under(make_rules("transfer" if deal % 2 else "duel"))
        if not practice.reach_ending(game.array, deal) or len(moves := legal_moves(game).values()) < 2:
            continue
        practice.describe_position(game.array, positions, 0)
        cards = int(positions.cards[0])
        places = [((cards & (move & ALL) - 1).bit_count() if move else 0, kind_of.py_func(move)) for move in moves]
        positions.chances[0][tuple(zip(*places, strict=True))] = 0.5
        compiled = critic.worths[practice.opinion(game.array, critic)[2]]
        expected = [compiled[places.index(place)] for place in sorted(places)]
        assert endings.forward(parts, positions, np.array([0]))[0].tolist() == pytest.approx(expected, abs=1e-3)
        compared += 1
    assert compared > 10
