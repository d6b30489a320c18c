"""Open endings between two sides are exact, however many players are left."""

import random
from functools import cache

import numpy as np
import pytest
from conftest import cli, quick_among
from games import rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st

import durak_sim
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import singles
from durak_sim.game.state import MOVING_SIZE, OVER, GameState
from durak_sim.judge import endings
from durak_sim.judge.endings import is_open, orders_after, worth_of
from durak_sim.judge.orders import order_of
from durak_sim.judge.rest_of_match import ORDER_ROUNDS
from durak_sim.lookahead.worlds import play
from durak_sim.records.positions import set_up
from durak_sim.rules import make_rules

FOUR_KNOWN = "--hand 'TS 6C 8H' --trump hearts --stock 0 --known '1=AD AS' --known '2=9C 8C' --known '3=QH 9S'"


def test_four_players_who_know_every_card():
    found = cli(f"analyze {FOUR_KNOWN} --json").json
    scores = {row["move"]: set(row["score"].values()) for row in found["moves"]}
    assert (found["exact"], scores) == (True, {"attack 6C": {1}, "attack 8H": {0}, "attack TS": {0}})


def test_past_its_budget_the_solver_gives_way_and_says_so(monkeypatch):
    monkeypatch.setattr(endings, "QUICK_BUDGETS", ())
    monkeypatch.setattr(endings, "BUDGET_OF_MORE", 3)
    shown = cli(f"analyze {FOUR_KNOWN} --policy lowest").out
    assert "too long to solve, so lowest played it out" in shown
    assert "exactly" not in shown


def test_an_ending_that_one_player_cannot_count_is_not_solved():
    """Seat 1 knows neither hand, though seat 0 knows both."""
    typed = {"hand": "TS 6C", "trump": "hearts", "stock": 0, "policy": "lowest", "samples": 20}
    rest = " ".join(rank + suit for rank in "6789TJQKA" for suit in "CDHS" if rank + suit not in "TS 6C AD AS 9C")
    found = durak_sim.analyze(**typed, counts=[2, 2, 1, 0], known={1: "AD AS"}, discards=rest)
    assert (found.exact, "The one possible deal is played out" in " ".join(str(found).split())) == (False, True)


def made_up_orders(players, rng):
    orders = []
    for _ in range(ORDER_ROUNDS):
        places = rng.sample(range(players), players)
        orders.append(order_of(places, 1 << places.index(players - 1), 0))
    return np.array(orders)


def minimax(game, seat, orders):
    """Each move's worth, with no pruning. Only a position that is the same to the bit is not worked out again."""
    known = {}

    @cache
    def of_order(order):
        return worth_of(game, order, seat, orders).mean

    def by_move(position):
        return [worth(GameState(play(position.array, move))) for move in legal_moves(position).values()]

    def worth(position):
        if position.phase == OVER:
            return of_order(order_of(position.places[: game.rules.players].tolist(), position.fools, 0))
        key = position.array[:MOVING_SIZE].tobytes()
        if key not in known:
            if len(known) > 4000 or position.takes_in_row > 12:
                raise TimeoutError
            known[key] = (max if position.seat % 2 == seat % 2 else min)(by_move(position))
        return known[key]

    return by_move(game)


def check_some_endings(options, seed, in_match):
    rng = random.Random(seed)
    players = rng.choice([2, 4, 4, 4, 6, 8])
    penalties = [*sorted(rng.choices(range(4), k=players - 1)), rng.choice([3, 4])]
    more = {"players": players, "teams": players > 2, "deck": 36, "hand": rng.choice([2, 4]), "redeal": 0}
    more |= {"penalties": penalties, "last_places": rng.choice(["shared", "by-cards"]), "target": rng.choice([4, 7])}
    more |= {"next_lead": rng.choice(["fresh", "at-fool", "after-fool"]), "level": rng.choice(["shared", "play-on"])}
    rules = make_rules({"preset": "classic"} | options | more)
    deck = singles(rules.cards)[-12:]
    cards = rng.sample(deck, rng.randint(4, 7))
    stock = [cards.pop()] if players == 2 and rng.random() < 0.3 else []
    hands = [[] for _ in range(players)]
    for place, card in enumerate(cards):
        hands[place if place < 2 else rng.randrange(players)].append(card)
    game = set_up(rules, stock[0] if stock else rng.choice(deck), hands, stock, turn=rng.randrange(2))
    game.seen = rules.cards
    game.in_match = in_match
    game.points[:players] = rng.choices(range(3), k=players) if in_match else 0
    orders = made_up_orders(players, rng) if in_match else np.zeros(0, np.int64)

    checked = 0
    while game.phase != OVER and game.takes_in_row < 5:
        moves = list(legal_moves(game).values())
        if len(moves) > 1:
            assert is_open(game)
            try:
                true = minimax(game, game.seat, orders)
            except TimeoutError:
                return checked
            found = [worth_of(game, order, game.seat, orders).mean for order in orders_after(game, moves, orders)]
            assert found == pytest.approx(true, abs=1.1e-4 * in_match)
            checked += 1
        game = GameState(play(game.array, rng.choice(moves)))
    return checked


@pytest.mark.parametrize("in_match", [False, True])
@pytest.mark.parametrize("examples", quick_among([10, 250], 10))
def test_values_are_those_of_plain_minimax_under_any_rules(in_match, examples):
    checked = []

    @settings(max_examples=examples)
    @given(rule_sets(), st.integers(0, 10**6))
    def check(options, seed):
        checked.append(check_some_endings(options, seed, in_match))

    check()
    assert sum(checked) > examples
