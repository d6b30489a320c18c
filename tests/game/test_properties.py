"""What holds under every rule set."""

from itertools import islice

import numpy as np
from games import comparable, positions, recorded, rule_sets
from hypothesis import given
from hypothesis import strategies as st

import durak_sim
from durak_sim.game.moves import count_moves, legal_moves, nth_move
from durak_sim.game.notation import singles
from durak_sim.game.state import OVER, GameState
from durak_sim.lookahead import sample
from durak_sim.views.view import snapshot

numbers = st.integers(1, 10**12)


@given(rule_sets(), numbers)
def test_cards_are_conserved_and_the_round_ends(rules, number):
    for game, _ in positions(rules, number):
        table = game.table if game.phase != OVER else 0
        piles = [*game.hands.tolist(), table, game.discards, int(game.top[game.rules.deck] ^ game.top[game.drawn])]
        assert sum(piles) == (1 << 52) - (1 << 52 - rules["deck"])
        assert sum(pile.bit_count() for pile in piles) == rules["deck"]
    assert game.phase == OVER


@given(rule_sets(), numbers)
def test_redealing_the_hidden_cards_leaves_the_view_unchanged(rules, number):
    shuffler = np.random.default_rng(number)
    for game, move in positions(rules, number):
        if move is None or game.bout > 20:
            break
        twin, others = game.copy(), [seat for seat in range(game.rules.players) if seat != game.seat]
        stock = int(game.top[game.rules.deck] ^ game.top[game.drawn])
        hidden = singles((stock | sum(int(game.hands[seat]) for seat in others)) & ~game.seen)
        shuffler.shuffle(hidden)
        for seat in others:
            missing = int(game.hands[seat] & ~game.seen).bit_count()
            twin.hands[seat] = (game.hands[seat] & game.seen) + sum(hidden.pop() for _ in range(missing))
            twin.decisions[seat] += 1  # whether another's pass was forced is hidden too
        for place in range(game.drawn, game.rules.deck):
            twin.top[place + 1] = twin.top[place] + (hidden.pop() if hidden else game.trump_card)
        assert comparable(snapshot(twin)) == comparable(snapshot(game))


@given(rule_sets(), numbers)
def test_a_sampled_world_agrees_with_its_view(rules, number):
    for step, (game, move) in enumerate(positions(rules, number)):
        if move is None or step > 60:
            break
        view = snapshot(game)
        world = GameState(sample(view, step))
        assert comparable(snapshot(world))._replace(noise=0) == comparable(view)._replace(noise=0)
        assert world.waiting == game.waiting
        assert int(world.top[world.rules.deck] ^ world.top[world.drawn]).bit_count() == view.stock


@given(rule_sets())
def test_the_tallies_are_those_of_the_recorded_games(rules):
    games = [recorded(rules, number) for number in range(1, 7)]
    result = durak_sim.run("random", rules=rules, games=6, threads=1).to_dict()
    assert round(6 * result["bouts"]["mean"]) == sum(game["bouts"] for game in games)
    assert round(6 * result["draws"]["mean"]) == sum(game["ending"] == "draw" for game in games)
    assert result["strategies"][0]["score"]["mean"] == 0.5
    first_places = [game["places"][game["attacker"]] for game in games]
    counted = [round(6 * share) for share in result["seats"][0]["places"]]
    assert counted == [first_places.count(place) for place in range(rules["players"])]


@given(rule_sets())
def test_python_and_the_engine_list_the_moves_alike(rules):
    for game, _ in islice(positions(rules), 80):
        assert list(legal_moves(game).values()) == [nth_move(game, n) for n in range(count_moves(game))]
