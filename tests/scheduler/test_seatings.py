"""By default nobody gains from the order in which the names are typed."""

from collections import Counter
from itertools import permutations

import pytest
from conftest import cli

import durak_sim
from durak_sim.players.specs import resolve
from durak_sim.rules import make_rules
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.seatings import fair_orders, rotations

THREE = {"preset": "classic", "players": 3}


def scores(*names, rules, **options):
    found = durak_sim.run(*names, rules=rules, games=240, **options).to_dict()
    return {one["name"]: one["score"] for one in found["strategies"]}


def test_three_entrants_get_the_same_figures_in_any_order():
    first, *others = (scores(*names, rules=THREE) for names in permutations(["thrifty", "pairs", "random"]))
    assert all(other == first for other in others)


def test_two_copies_of_a_strategy_score_alike():
    found = scores("a=thrifty", "b=thrifty", "taker", rules=THREE)
    assert found["a"] == found["b"]
    rotated = scores("a=thrifty", "b=thrifty", "taker", rules=THREE, seating="rotate")
    assert rotated["a"] != rotated["b"]


def test_teams_stay_as_they_are_named_and_partners_change_places():
    names = ["thrifty", "lowest", "random", "pairs"]
    assert scores(*names, rules="teams") == scores("pairs", "thrifty", "lowest", "random", rules="teams")
    games = durak_sim.run(*names, games=8, per_game=True).games
    assert {frozenset(pair) for pair in zip(games.strategy_0, games.strategy_2, strict=True)} == {
        frozenset(names[::2]),
        frozenset(names[1::2]),
    }


@pytest.mark.parametrize("teams", [False, True])
@pytest.mark.parametrize("line_up", [(0, 0, 0, 0), (0, 1, 0, 1), (0, 1, 1, 1), (0, 1) * 4, (0, *[1] * 7)])
def test_where_rotation_is_fair_nothing_changes(line_up, teams):
    rules = make_rules({"players": len(line_up), "teams": teams, "deck": 52})
    job = Job(rules, 0, (resolve("thrifty"), resolve("lowest")), (line_up,))
    assert job.orders_of(line_up, "fair") == rotations(line_up)


@pytest.mark.parametrize(("players", "teams"), [(5, False), (6, False), (7, False), (8, False), (6, True), (8, True)])
def test_at_a_large_table_everyone_has_each_neighbour_and_each_seat_equally_often(players, teams):
    orders = fair_orders(tuple(range(players)), teams, range(players))
    assert len(orders) <= 120
    assert len({*Counter(pair for order in orders for pair in enumerate(order)).values()}) == 1
    for steps in (1, 2):
        pairs = Counter((order[seat], order[seat - steps]) for order in orders for seat in range(players))
        rivals, partners = (players // 2, players // 2 - 1) if teams else (players - 1, players - 1)
        assert (len(pairs), len({*pairs.values()})) == (players * (rivals if steps == 1 else partners), 1)


def test_a_single_game_is_the_one_of_the_run():
    line = "run random thrifty pairs --rules classic --set players=3"
    cli(f"{line} --games 12 --record all.jsonl")
    with open("all.jsonl", encoding="utf-8") as file:
        assert cli(f"{line} --game 11 --json").out == file.readlines()[10]
