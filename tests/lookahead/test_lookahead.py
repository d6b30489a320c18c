"""Sampling, rollouts and the solver."""

from collections import Counter

import numpy as np
import pytest
from conftest import cli, plugin
from games import Table
from hypothesis import given
from hypothesis import strategies as st

from durak_sim import make_view
from durak_sim.cards import narrowed
from durak_sim.game.notation import NAMES, names, parse_card
from durak_sim.game.state import MOVING_SIZE, GameState
from durak_sim.lookahead import moves, play, rollout, sample, score, solvable, solve, suggest, to_move
from durak_sim.strategies import lowest


def minimax(world, seat):
    if to_move(world) < 0:
        return score(world, seat)
    best = max if to_move(world) == seat else min
    return best(minimax(play(world, move), seat) for move in moves(world))


def minimax_with_memory(world, seat, known):
    game = GameState(world.copy())
    game.events = game.bout = game.decisions[:] = 0
    game.laid_last[:] = game.laid_last == game.laid_last.max()  # only who laid the last card can matter
    key = game.array[:MOVING_SIZE].tobytes()
    if key not in known:
        values = [minimax_with_memory(play(world, move), seat, known) for move in moves(world)]
        known[key] = (max if to_move(world) == seat else min)(values) if values else score(world, seat)
    return known[key]


@st.composite
def endgames(draw, most, transfer):
    cards = draw(st.lists(st.sampled_from(NAMES[36:]), min_size=2, max_size=most, unique=True))
    split, players = draw(st.integers(1, len(cards) - 1)), draw(st.sampled_from([2, 3, 4]))
    hands = [cards[:split], cards[split:], [], []][:players]
    rules = {name: draw(st.booleans()) for name in ("pile_on", "draws", "show_trump")} | {
        "lead": draw(st.sampled_from(["one", "set"]))
    }
    teams = players == 4 and draw(st.booleans())
    return Table(*hands, transfer=transfer, teams=teams, attack_limit=draw(st.sampled_from([2, 6])), **rules).game.array


@given(endgames(7, False), st.integers(0, 1))
def test_the_solver_agrees_with_plain_minimax(world, seat):
    solution = solve(world, seat, 10**6)
    assert solution.exact
    assert solution.score == minimax(world, seat) == minimax(play(world, solution.move), seat)


@given(endgames(5, True))
def test_the_solver_agrees_with_minimax_under_transfers(world):
    GameState(world).takes_in_row = 90  # so that a cycle reaches the stalemate soon
    assert solve(world, 0, 10**6).score == minimax_with_memory(world, 0, {})


@pytest.mark.slow
def test_the_solver_is_exact_where_transfers_can_go_round_for_ever():
    table = Table("JC JD QC KC", "JS QD KD", transfer=True)
    solution = solve(table.game.array, 0, 10**7)
    known = {}
    assert solution.exact
    assert solution.score == minimax_with_memory(table.game.array, 0, known)
    assert any(GameState(np.frombuffer(position, np.int64)).takes_in_row == 100 for position in known)


def test_the_solver_keeps_to_its_budget_and_its_kind_of_position():
    world = Table("6C 7D 8S 9C TD JS QC", "7C 8D 9S TC JD QS KC").game.array
    assert solve(world, 0, 50)[::3] == (False, 50)
    assert not solve(Table("6C", "7C", stock="6H").game.array, 0, 1000).exact
    assert not solvable(Table("6C", "7C", "8C").view)


def test_samples_are_uniform_and_repeat():
    view = make_view("6S 7S", "6H", counts=[2, 3], known={1: "AS"})
    hands = [int(GameState(sample(view, number)).hands[1]) for number in range(3200)]
    counts = Counter(name for hand in hands for name in names(hand))
    assert (counts.pop("AS"), len(counts)) == (3200, 32)
    assert sum((count - 200) ** 2 / 200 for count in counts.values()) < 61  # chi-squared, at one in a thousand
    assert np.array_equal(sample(view, 5), sample(view, 5))


def test_a_rollout_plays_to_the_end_and_leaves_its_world_alone():
    world = Table("KD", "7C 8S").game.array
    assert [rollout(world, lowest, seat) for seat in (0, 1)] == [1, 0]
    assert to_move(world) == 0
    with pytest.raises(ValueError, match="not legal"):
        play(world, parse_card("7C"))


def test_a_user_can_write_a_search():
    plugin(
        "mine.py",
        """
        from durak_sim.lookahead import sample, solvable, solve
        from durak_sim.strategies import thrifty

        @strategy
        def mine(view):
            if solvable(view):
                solution = solve(sample(view, 0), view.seat, 20_000)
                if solution.exact and solution.score > 0:
                    return solution.move
            return thrifty(view)
        """,
    )
    assert cli("run mine.py thrifty --rules duel --games 600 --json").json["strategies"][0]["score"]["low"] > 0.55


def test_a_world_may_be_a_column_of_a_larger_array():
    view = make_view("AS 7C 8D", "6H")
    world, column = sample(view, 1), np.stack([sample(view, number) for number in range(4)], axis=1)[:, 1]
    assert (moves(column).tolist(), to_move(column)) == (moves(world).tolist(), 0)
    assert rollout(column, lowest, 0) == rollout(world, lowest, 0)
    assert suggest(column, lowest) == suggest(world, lowest)


@pytest.mark.parametrize(
    "function",
    [
        moves,
        to_move,
        lambda own: play(own, 0),
        lambda own: score(own, 0),
        lambda own: solve(own, 0, 9),
        lambda own: suggest(own, lowest),
    ],
)
def test_an_array_that_is_no_world_is_refused(function):
    world = sample(make_view("AS 7C", "6H"), 0)
    for array in (world[:0], world[:-1], np.zeros_like(world), world + 1):
        with pytest.raises(ValueError, match="not a world"):
            function(array)


def test_no_world_is_made_of_what_is_no_array_of_words_or_no_position():
    view = make_view("AS 7C", "6H")
    for array in (sample(view, 0).astype(float), np.stack([sample(view, 0)] * 2, axis=1)):
        with pytest.raises(ValueError, match="not a world"):
            moves(array)
    for changed in (narrowed(view, 0, 0), view._replace(seat=9), view._replace(stock=50), view._replace(legal=1)):
        with pytest.raises(ValueError, match="View"):
            sample(changed, 0)


def test_samples_of_the_same_cards_differ_in_one_word_and_others_in_more():
    """grandmaster relies on this to play each only once."""
    view = make_view(
        "6S 7S 8S 9S TS JS",
        "6H",
        known={1: "AS AC AD KS"},
        discards="6C 6D 7C 7D 7H 8C 8D 8H 9C 9D 9H TC TD TH JC JD JH QC QD QH KC KD",
        stock=2,
    )
    worlds = [sample(view, number) for number in range(12)]
    pairs = [(one, other) for place, one in enumerate(worlds) for other in worlds[:place]]
    alike = [GameState(one).hands[1] == GameState(other).hands[1] for one, other in pairs]
    assert alike == [(one != other).sum() == 1 for one, other in pairs]
    assert set(alike) == {True, False}
