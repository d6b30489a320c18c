"""The network's remembered answers are those that it would work out."""

import numba
import numpy as np
from games import positions, rule_sets
from hypothesis import given, settings

from durak_sim.game.moves import legal_moves
from durak_sim.game.state import OVER
from durak_sim.learn.features import doubts_of, keys_of
from durak_sim.network import best_move, load_weights, worths
from durak_sim.plugins.builtins import BUILTIN
from durak_sim.views.view import snapshot

FOR_TWO, FOR_MANY = load_weights(BUILTIN / "master.npy")


@numba.njit
def remembering(view):
    return best_move(view, FOR_TWO, False), best_move(view, FOR_MANY, False), best_move(view, FOR_MANY, True)


@numba.njit
def keys(view):
    return keys_of(view, doubts_of(view), 0)


def views(rules):
    return [snapshot(game) for game, _ in positions(rules) if game.phase != OVER]


def slightly_changed(view):
    """With one number changed."""
    for name, value in view._asdict().items():
        if name in ("counts", "known", "points"):
            for seat in range(view.players):
                row = value ^ (np.arange(view.players) == seat) << (40 if name == "known" else 1)
                row.flags.writeable = False
                yield view._replace(**{name: row})
        elif name == "history":
            yield view._replace(history=value[:0])
        elif name in ("attacker", "defender", "seat", "turn"):
            yield view._replace(**{name: (value + 1) % view.players})
        elif type(value) is int and name != "players":
            yield view._replace(**{name: value & value - 1 or 1 << 51 * (name in ("shows", "transfers", "to_beat"))})
    for name, value in view.rules._asdict().items():
        if type(value) in (int, bool):
            yield view._replace(rules=view.rules._replace(**{name: not value if type(value) is bool else value - 4}))


@settings(max_examples=15)
@given(rule_sets())
def test_an_answer_is_the_same_the_first_time_and_the_second(rules):
    for view in views(rules)[-40:] * 2:
        moves = list(legal_moves(view).values())
        given_networks = (FOR_TWO, False), (FOR_MANY, False), (FOR_MANY, True)
        assert remembering(view) == tuple(moves[worths(view, *network).argmax()] for network in given_networks)


@settings(max_examples=10)
@given(rule_sets())
def test_whatever_changes_a_worth_changes_the_keys(rules):
    for view in views(rules)[::12][:8]:
        usual = worths(view, FOR_MANY, True).tolist()
        for other in slightly_changed(view):
            if worths(other, FOR_MANY, True).tolist() != usual:
                assert keys(other) != keys(view)
