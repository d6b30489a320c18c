"""Where a player loses its points."""

import re
from collections import Counter

import pytest
from conftest import bot, cli, contents, holds, plugin, refused, write
from games import rule_sets
from hypothesis import given, settings

import durak_sim
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.ledger import Ledger
from durak_sim.studies.review.review import Review

FLAWED = """
from durak_sim.strategies import champion

@strategy
def flawed(view):
    return PASS if view.phase == Phase.DEFEND and not view.stock and view.noise % 4 == 0 else champion(view)
"""


def means(found, *keys):
    return [found[key]["mean"] for key in keys]


@settings(max_examples=15)
@given(rule_sets())
def test_the_leaks_add_up_to_the_gap_between_two_runs(rules):
    found = durak_sim.review("thrifty", against="lowest", by="random", rules=rules, games=24, threads=1).to_dict()
    score, reference, gap = means(found, "score", "reference", "gap")
    assert sum(leak["cost"]["mean"] for leak in found["leaks"]) == pytest.approx(gap, abs=1e-9)
    assert (sum(means(found["stages"], *found["stages"])), reference - score) == pytest.approx((gap, gap), abs=1e-9)
    for name, mean in (("thrifty", score), ("random", reference)):
        assert durak_sim.sweep(name, "lowest", rules=rules, vary={"target": [4]}, games=24).cells.score[0] == mean


def test_a_planted_flaw_is_found_and_nothing_else_is():
    plugin("flawed.py", FLAWED)
    result = durak_sim.review("flawed.py", by="champion", rules="duel", games=4000)
    found = result.to_dict()
    assert {(leak["stage"], leak["phase"], leak["played"]) for leak in found["leaks"]} == {
        ("endgame", "defend", "take")
    }
    points = f"{100 * found['gap']['mean']:.1f}"
    assert result.finding.startswith("flawed.py does worse than champion in single rounds")
    assert re.search(
        rf"gap of {points} ±\S+ percentage points, about {points} arise once the stock is empty", result.finding
    )
    assert found["examples"]
    assert all(
        one["played"] == "take" and one["cost"]["low"] > 0 and "stock 0" in one["position"] for one in found["examples"]
    )
    assert durak_sim.review("champion", by="champion", games=50).leaks.empty


@pytest.mark.slow
def test_the_intervals_of_the_gap_hold_it():
    def gap(seed, games):
        study = Review.plan(
            {"strategies": "lowest", "by": "thrifty", "against": "lowest", "seed": seed, "games": games}
        )
        ((name, job, deals),) = study.requests
        return study.result({name: Ledger(job.play_chunk(0, deals, 1000, Worker()).pieces)}).to_dict()["gap"]

    true = gap(1000, 120_000)["mean"]
    assert sum(holds(gap(seed, 1000), true) for seed in range(60)) >= 54


@pytest.mark.slow
def test_a_bot_is_reviewed_in_an_experiment_that_grows_and_verifies():
    bot("first.py", "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    text = "[[study]]\nkind = 'review'\nstrategies = 'first.py'\nby = 'champion'\nrules = 'duel'\ngames = {}"
    for games, folder in ((40, "grown"), (300, "grown"), (300, "whole")):
        shown = cli(f"experiment {write('e.toml', text.format(games))} --out {folder} --threads 1")
    assert contents("grown") == contents("whole")
    assert durak_sim.verify("whole", "first.py")
    assert cli("report whole").out == shown.out
    refused("review lowest --by first.py", "only a compiled @strategy")


def test_a_fault_in_a_playout_names_the_reference():
    plugin(
        "wrong.py", "@strategy\ndef wrong(view):\n    return view.hand if view.bout == 9 else highest_card(view.legal)"
    )
    refused("review lowest --by wrong.py --rules duel", "wrong (", "bout 10", code=1)


def test_the_leaks_under_a_condition_and_its_opposite_add_up_to_the_whole():
    def costs(where):
        found = cli("review lowest --by thrifty --against lowest --games 1000 --json", *where).json
        return Counter({tuple(leak.values())[:4]: leak["cost"]["mean"] for leak in found["leaks"]})

    within, without = (costs(["--where", f"{start}(stock > 5 or my_trumps == 1)"]) for start in ("", "not "))
    assert 0 not in (within.total(), without.total())
    within.update(without)
    assert within == pytest.approx(costs([]))
    refused("review lowest --where 'stok > 1'", "Did you mean: stock > 1")


def test_the_condition_of_a_planted_flaw_is_the_one_that_is_found():
    write("flawed.playbook", "defend: prefer take if stock == 0 and my_trumps == 1")
    result = durak_sim.review("flawed.playbook", by="lowest", against="lowest", rules="duel", games=20_000)
    largest = result.to_dict()["leaks"][0]
    assert (largest["played"], largest["when"]) == ("take", "stock == 0 and my_trumps == 1")
    assert holds(largest["when_share"], 1)
    assert "mostly when the stock is empty and it holds exactly 1 trump" in " ".join(str(result).split())
