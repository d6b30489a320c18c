"""What grandmaster believes of the hidden cards, and its samples of them."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from conftest import ROOT
from games import comparable, positions, rule_sets
from hypothesis import given

from durak_sim import make_view
from durak_sim.game.notation import names, singles
from durak_sim.game.state import GameState, stock_cards, stock_size
from durak_sim.networks.beliefs import beliefs, likely_sample, trail_of
from durak_sim.views.view import snapshot

FACTORS = np.load(ROOT / "strategies" / "grandmaster.npy").astype(np.float64)


@pytest.mark.slow
@given(rule_sets())
def test_a_likely_sample_agrees_with_its_view(rules):
    for step, (game, move) in enumerate(positions(rules)):
        if move is not None and step % 7 == 0:
            view = snapshot(game)
            world = GameState(likely_sample(view, step, beliefs(view, FACTORS)))
            assert comparable(snapshot(world)._replace(noise=view.noise)) == comparable(view)
            tops = world.top[world.drawn : world.rules.deck + 1]
            assert [int(top).bit_count() for top in tops] == list(range(view.stock + 1))
            assert sum(world.hands) + stock_cards(world) == sum(game.hands) + stock_cards(game)


def test_a_hand_is_sampled_as_often_as_the_product_of_its_odds():
    gone = "6C 6D 7C 7D 7H 8C 8D 8H 9C 9D 9H TC TD TH JC JD JH QC QD QH"
    view = make_view("6S 7S 8S 9S TS JS", "6H", known={1: "AS AC AD KS"}, discards=gone, stock=4)
    odds = np.ones((3, 5))
    odds[1] = 0.2, 0.5, 1, 2, 4
    own = dict(zip(singles(view.unseen), odds[1], strict=True))
    ways = {one | other: own[one] * own[other] for one, other in combinations(own, 2)}
    found = Counter(int(GameState(likely_sample(view, n, odds)).hands[1]) & view.unseen for n in range(4000))
    expected = {hand: 4000 * way / sum(ways.values()) for hand, way in ways.items()}
    assert sum((found[hand] - often) ** 2 / often for hand, often in expected.items()) < 28  # at one in a thousand


def test_one_who_beats_with_a_trump_hardly_holds_a_plain_answer():
    view = make_view("9C 6C 7C 8C TC", "6H", "9S/7H")
    odds = dict(zip(names(view.unseen), beliefs(view, FACTORS)[1], strict=True))
    assert 3 * odds["JS"] < odds["JC"]


@pytest.mark.parametrize("rules", ["duel", "transfer", "teams"])
def test_the_trail_counts_the_hidden_cards_while_there_is_a_stock(rules):
    views = [snapshot(game) for game, _ in positions(rules, strategy="champion") if stock_size(game)]
    assert len(views) > 10
    for view in views:
        trail, hidden = trail_of(view, seat := (view.seat + 1) % view.players), view.rules.hand
        for kept, drawn in zip(trail.kept, trail.drawn, strict=True):
            hidden = hidden * kept + drawn
        assert hidden == pytest.approx(view.counts[seat] - int(view.known[seat]).bit_count())


def test_beliefs_hold_for_a_player_that_they_were_not_learned_from():
    """Of a card that champion holds and one in the stock, the first mostly has the greater odds."""
    right = []
    for number in range(1, 41):
        for game, _ in positions("duel", number, "champion"):
            if 2 <= stock_size(game) <= 7:
                view = snapshot(game)
                odds = beliefs(view, FACTORS)[1 - view.seat]
                held = np.array([card & game.hands[1 - view.seat] != 0 for card in singles(view.unseen)])
                right += np.sign(odds[held, None] - odds[~held]).ravel().tolist()
    assert (np.mean(right) + 1) / 2 > 0.65
