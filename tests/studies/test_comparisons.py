"""`tournament`, `compare` and `sweep`."""

import math
import re
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import cli, plugin, refused

import durak_sim
from durak_sim.players import compiled as compiling
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.tournament.standings import Standings


@pytest.mark.parametrize("rules", ["duel", "classic"])
def test_adding_or_reordering_entrants_changes_no_other_pairing(rules):
    def table(names):
        result = cli(f"tournament {names} --rules {rules} --games 600 --json").json
        return {
            (a, b): result["table"][i][j] for i, a in enumerate(result["names"]) for j, b in enumerate(result["names"])
        }

    few, many = table("random lowest thrifty"), table("thrifty pairs lowest random")
    assert few == {pair: many[pair] for pair in few}


def test_ratings_fit_the_table():
    result = cli("tournament lowest thrifty --rules duel --games 20k --json").json
    lowest, thrifty = result["ratings"]
    score = result["table"][1][0]
    assert score == cli("run thrifty lowest --rules duel --games 20k --json").json["strategies"][0]["score"]
    assert thrifty["elo"]["mean"] - lowest["elo"]["mean"] == pytest.approx(
        -400 * math.log10(1 / score["mean"] - 1), abs=0.02
    )
    assert (lowest["nash"], thrifty["nash"], result["beats"]) == (0, 1, [[False, False], [True, False]])


def test_a_strategy_that_never_wins_gets_a_finite_rating_and_a_word():
    plugin(
        "doormat.py", "@strategy\ndef doormat(view):\n    return lowest_card(view.legal) * (view.phase == Phase.LEAD)"
    )
    result = durak_sim.tournament("doormat.py", "lowest", "thrifty", rules="duel", games=200, why=True)
    assert result.table.loc["doormat.py", "lowest"] == 0
    assert result.ratings[["elo", "elo_low", "elo_high"]].map(math.isfinite).all(axis=None)
    assert "doormat.py never scored" in repr(result)
    assert result.habits.set_index("strategy").take_rate["doormat.py"] == 1


def test_each_strategy_is_compiled_once(monkeypatch):
    compiled, original = [], compiling.compile_strategy
    monkeypatch.setattr(compiling, "compile_strategy", lambda own: compiled.append(own.name) or original(own))
    cli("new miser")
    cli("tournament miser miser:until_stock=5 lowest thrifty --games 10")
    cli("sweep miser lowest --vary until_stock=0..3 --vary deck=36,52 --games 10")
    assert compiled.count("miser") == 1


def test_compare_is_quick_to_find_a_clear_difference():
    results = [durak_sim.compare("thrifty", "lowest", rules="duel", seed=seed).to_dict() for seed in range(9)]
    assert {result["verdict"] for result in results} == {"better"}
    assert median(result["games"] for result in results) <= 10_000


def test_compare_gives_each_verdict():
    def verdict(line):
        return cli(f"compare {line} --rules duel --json").json["verdict"]

    assert verdict("lowest thrifty") == "worse"
    assert verdict("random random --margin 0.05") == "equal"
    assert verdict("thrifty lowest --margin 0.2 --min-games 20k") == "equal"
    assert verdict("pairs thrifty --max-games 100") == "undecided"


def test_a_few_deals_without_variance_decide_nothing():
    same = cli("compare lowest lowest --json").json
    assert (same["verdict"], same["difference"]["mean"]) == ("equal", 0)
    assert same["games"] > 1000
    assert cli("compare lowest random --rules duel --max-games 6 --json").json["verdict"] == "undecided"


def test_compare_against_a_third_uses_the_same_deals():
    result = cli("compare pairs thrifty --against lowest --min-games 8192 --max-games 8192 --json").json
    a, b = (
        cli(f"run {name} lowest --games 4096 --json").json["strategies"][0]["score"]["mean"]
        for name in ("pairs", "thrifty")
    )
    assert result["difference"]["mean"] == pytest.approx(a - b)


def test_compare_does_not_depend_on_threads():
    assert cli("compare pairs thrifty --threads 1 --json").out == cli("compare pairs thrifty --threads 3 --json").out


def test_a_side_can_win_rounds_and_lose_matches():
    assert cli("compare thrifty lowest --json").json["verdict"] == "better"
    assert cli("compare thrifty lowest --unit match --json").json["verdict"] == "worse"
    wins = cli("match thrifty lowest --matches 500 --json").json["strategies"][0]["win_rate"]
    assert cli("tournament thrifty lowest --unit match --games 500 --json").json["table"][0][1] == wins
    assert cli("sweep thrifty lowest --vary deck=36 --unit match --games 500 --json").json["cells"][0]["score"] == wins


def test_each_cell_of_a_sweep_is_the_run_with_its_values():
    cells = cli("sweep taker lowest --rules duel --vary until_stock=0..12:6 --vary deck=24,52 --games 900 --json").json[
        "cells"
    ]
    assert [cell["values"] for cell in cells] == [{"until_stock": n, "deck": d} for n in (0, 6, 12) for d in (24, 52)]
    run = cli("run taker:until_stock=6 lowest --rules duel --set deck=52 --games 900 --json").json
    assert cells[3]["score"] == run["strategies"][0]["score"]


@pytest.mark.parametrize(
    ("flags", "values"),
    [
        ("--vary caution=0..0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("--vary throwers=All,attacker", ["all", "attacker"]),
        ("--vary penalties=[0,1,2,3],[0,0,0,1] --unit match", [[0, 1, 2, 3], [0, 0, 0, 1]]),
        ("--rules classic --vary players=2..4,6", [2, 3, 4, 6]),
        ("--set players=8 --vary deck=48,52", [48, 52]),
    ],
)
def test_the_values_of_a_sweep(flags, values):
    cells = cli(f"sweep counter lowest {flags} --games 10 --json --out run").json["cells"]
    assert [value for cell in cells for value in cell["values"].values()] == values
    cli("verify run")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tournament lowest", "at least 2"),
        ("tournament lowest thrifty lowest", "entered twice"),
        ("compare lowest", "takes 2"),
        ("compare lowest thrifty --alpha 0", "alpha must be"),
        ("compare lowest thrifty --margin nan", "margin must be"),
        ("compare lowest thrifty --unit mach", "Did you mean match?"),
        ("sweep taker lowest", "--vary"),
        ("sweep taker lowest --vary until_stock=5..2", "is empty"),
        ("sweep taker lowest --vary until_stock=", "no values"),
        ("sweep taker lowest --vary until_stock=0..1e15", "limit of 2,500"),
        ("sweep taker lowest --vary until_stock=0..40 --vary attack_limit=1..52 --vary deck=36,52", "limit of 2,500"),
        ("sweep taker lowest --vary deck=36,20", "with deck=20"),
        ("sweep taker lowest --vary dek=36", "Did you mean deck?"),
    ],
)
def test_bad_input_is_refused_before_any_game(line, words):
    refused(f"{line} --out run", words)
    assert not Path("run").exists()


@pytest.mark.slow
def test_stopping_at_a_verdict_does_not_inflate_the_difference():
    """The long run has 4.01. The plain means of these runs average 4.70."""
    found = [durak_sim.compare("thrifty", "lowest", rules="duel", seed=seed).to_dict() for seed in range(100)]
    assert sum(one["difference"]["mean"] for one in found) == pytest.approx(4.01, rel=0.05)
    assert sum(one["observed"] for one in found) > 4.5
    assert all(one["difference"]["low"] <= one["difference"]["mean"] for one in found)


def test_the_headline_of_a_sweep_allows_for_picking_the_best_cell():
    result = durak_sim.sweep("taker", "lowest", vary={"until_stock": "0..20"}, rules="duel", games=2000)
    best = result.cells.iloc[result.cells.score.argmax()]
    told = float(re.findall(r"±([\d.]+)", result.finding)[-1]) / 100
    assert told > 1.4 * (best.score_high - best.score)


def test_the_headline_names_one_that_beats_all_though_it_is_rated_second():
    means = [[0.5, 0.45, 0.99], [0.55, 0.5, 0.6], [0.01, 0.4, 0.5]]
    elo = [Estimate(rating, rating - 5, rating + 5) for rating in (150, 40, -190)]
    league = SimpleNamespace(elo=elo, beats=np.array(means) > 0.5, played=~np.eye(3, dtype=bool))
    league.penalty, league.teams, league.matches = lambda entrant: None, True, True
    league.penalty_lead = lambda *entrants: None
    names = ["bully", "solid", "weak"]
    finding = Standings(league, names, names, None, names, names, "in matches", uneven_start="").finding().text
    assert finding.startswith("bully has the highest rating")
    assert finding.endswith("But solid beats all that it played.")
