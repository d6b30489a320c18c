"""`run` and `match`."""

import json
import re
from collections import Counter
from math import comb
from pathlib import Path

import pandas as pd
import pytest
from conftest import cli, refused

import durak_sim
from durak_sim.game.scoring import MATCH_WIN
from durak_sim.scheduler.ledger import Block, block_end
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.match import Match


@pytest.mark.specialised
@pytest.mark.parametrize(
    ("rules", "draws", "leader_loses", "bouts"), [("duel", 0.0423, 0.4541, 13.065), ("teams", 0.0073, 0.4403, 10.145)]
)
def test_lowest_gives_the_figures_of_an_independent_program_in_c(rules, draws, leader_loses, bouts):
    result = cli(f"run lowest --rules {rules} --games 3M --json").json
    assert result["draws"]["mean"] == pytest.approx(draws, abs=0.0005)
    assert result["seats"][1]["win_rate"]["mean"] == pytest.approx(leader_loses, abs=0.0012)
    assert result["bouts"]["mean"] == pytest.approx(bouts, abs=0.006)


def test_the_json_has_the_promised_keys():
    result = cli("run thrifty lowest --games 999 --json").json
    measures = ["score", "win_rate", "fool_rate", "penalty", "places"]
    assert list(result) == [
        "format",
        "rules",
        "seed",
        "games",
        "deals",
        "strategies",
        "seats",
        "draws",
        "stalemates",
        "bouts",
        "sides",
        "ways",
        "tables",
        "claims",
    ]
    assert (result["format"], result["games"], result["deals"], len(result["rules"])) == (1, 1000, 500, 23)
    assert [list(own) for own in result["strategies"]] == [["name", *measures]] * 2
    assert [list(own) for own in result["seats"]] == [measures] * 4
    assert sum(result["strategies"][0]["places"]) == pytest.approx(1)


def test_neighbours_matter_and_by_default_are_evened_out():
    def scores(line):
        result = cli(f"run {line} --rules classic --set players=3 --games 120k --json").json
        return {own["name"]: own["score"]["mean"] for own in result["strategies"]}

    assert scores("thrifty lowest random --seating rotate")["thrifty"] == pytest.approx(0.80, abs=0.01)
    assert scores("thrifty random lowest --seating rotate")["thrifty"] == pytest.approx(0.71, abs=0.01)
    assert scores("thrifty random lowest")["thrifty"] == pytest.approx(0.755, abs=0.01)
    line = "run thrifty lowest random --rules classic --set players=3 --games 30"
    assert "those neighbours alone" in cli(f"{line} --seating rotate").out
    assert "orders" not in cli("run thrifty lowest --games 30").out


def test_seats_that_play_alike_are_reported_as_one():
    result = cli("run taker lowest taker:until_stock=8 lowest --rules classic --games 100 --json").json
    assert [own["name"] for own in result["strategies"]] == ["taker", "lowest"]
    assert cli("run pairs lowest lowest lowest --rules classic --games 101 --json").json["deals"] == 26


def test_frames_hold_the_same_numbers_as_the_json():
    result = durak_sim.run("thrifty", "lowest", games=2000, rules={"penalties": [1, 1, 2, 5]})
    assert result.strategies.score_low[0] == result.to_dict()["strategies"][0]["score"]["low"]
    own = result.penalties[result.penalties.strategy == "thrifty"]
    assert own.points.tolist() == [1, 2, 5]
    assert (own.points * own.share).sum() == pytest.approx(result.strategies.penalty[0])
    assert result.lengths.share.sum() == pytest.approx(1)


@pytest.mark.parametrize("rules", ["--rules classic --set penalties=0,0,1,2", "--set next_lead=at-fool --set target=9"])
def test_a_match_is_the_sum_of_its_recorded_rounds(rules):
    result = cli(f"match thrifty lowest {rules} --matches 60 --record m.jsonl --json").json
    rounds, own = [json.loads(line) for line in Path("m.jsonl").read_text("utf-8").splitlines()], result["rules"]
    wins, finals = 0, Counter()
    for game, following in zip(rounds, [*rounds[1:], {"round": 1}], strict=True):
        points = [
            before + own["penalties"][place] for before, place in zip(game["points"], game["places"], strict=True)
        ]
        assert (max(points) >= own["target"]) == (following["round"] == 1)
        if following["round"] > 1:
            assert following["points"] == points
            if own["next_lead"] == "at-fool" and game["fools"]:
                assert following["attacker"] == (game["fools"][0] - 1) % 4
            continue
        sides = [points[seat] + points[seat ^ 2] * own["teams"] for seat in range(4)]
        level = sides.count(min(sides)) / (2 if own["teams"] else 1)
        for seat in (seat for seat in range(4) if game["strategies"][seat] == "thrifty"):
            wins += (sides[seat] == min(sides)) / level
            finals[points[seat]] += 1
    thrifty = result["strategies"][0]
    assert thrifty["win_rate"]["mean"] == pytest.approx(wins / 120)
    assert thrifty["points"] == pytest.approx([finals[total] / 120 for total in range(len(thrifty["points"]))])
    assert result["rounds"]["mean"] == pytest.approx(len(rounds) / 60)


def test_habits_are_those_of_the_dealer_and_of_the_play():
    result = cli("run taker:most_cards=12,from_rank=0,until_stock=0 lowest --rules duel --games 200k --why --json").json
    taker, lowest = (own["why"] for own in result["strategies"])
    assert taker["by_trumps"][0]["share"]["mean"] == pytest.approx(comb(27, 6) / comb(35, 6), abs=0.003)
    assert taker["take_rate"]["low"] > lowest["take_rate"]["high"]
    assert taker["late_trumps"]["low"] > lowest["late_trumps"]["high"]
    assert taker["picked_up"]["low"] > lowest["picked_up"]["high"]
    total = sum(row["share"]["mean"] * row["score"]["mean"] for row in taker["by_trumps"])
    assert total == pytest.approx(result["strategies"][0]["score"]["mean"])


def test_one_row_for_each_game():
    result = durak_sim.run("thrifty", "lowest", rules="duel", games=150_000, per_game=True, out="run")
    rows = pd.read_parquet("run/games.parquet")
    assert rows.game.tolist() == list(range(1, 150_001))
    assert rows.score_0.where(rows.strategy_0 == "thrifty", rows.score_1).mean() == pytest.approx(
        result.strategies.score[0]
    )
    refused("run lowest --per-game", "--out")


def test_no_total_overflows_at_the_largest_count():
    job = Match.plan({"strategies": "lowest", "rules": {"target": 1000, "penalties": "0,0,0,1000"}}).requests[0].job
    deals, points = 10**12, 4 * 1999
    tally = {"strategy0.penalty": deals * points // 2, "strategy0.penalty.squared": deals * points**2 // 2}
    tally |= {"strategy0.win": deals * MATCH_WIN, "strategy0.win.squared": deals * MATCH_WIN**2}
    measures = Totals(job, [Block(0, deals, Counter(tally))]).measures("strategy0")
    assert measures["penalty"] == pytest.approx((999.5, 999.5 - 0.00196, 999.5 + 0.00196), abs=1e-5)
    edges = [0]
    while edges[-1] < deals:
        edges.append(block_end(edges[-1]))
    assert len(edges) < 320


@pytest.mark.parametrize("count", ["1000", "1_000", "1e3", "1k", "1K", "0.001M", "1,000"])
def test_counts_as_people_type_them(count):
    assert cli(f"run lowest --games {count} --json").json["games"] == 1000


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run lowest --rules classic --set players=7", ["42 cards", "deck=44", "hand=5"]),
        ("run lowest --set players=3", ["teams need"]),
        ("run lowest --set deck=30", ["multiple of 4"]),
        ("run lowest --set penalties=3,2,1,0", ["never falling"]),
        ("run lowest --set dek=24", ["Did you mean deck?"]),
        ("run lowest --set deck", ["NAME=VALUE"]),
        ("run lowest --rules dual", ["Did you mean duel?"]),
        ("run lowst", ["Did you mean lowest?"]),
        ("run taker:until_stok=3", ["Did you mean until_stock?"]),
        ("run taker:until_stock=99", ["from 0 to 40"]),
        ("run lowest thrifty random", ["3 strategies cannot fill 4 seats"]),
        ("run lowest --games 1000000000001", ["1,000,000,000,000"]),
        ("run lowest --games 0", ["games must be"]),
        ("run lowest --games 1e999", ["games must be"]),
        ("run lowest --seed -1", ["seed must be"]),
        ("run lowest --seed 9223372036854775808", ["seed must be"]),
        ("run lowest --threads 0", ["threads must be", "1,024"]),
        ("run lowest --gmes 5", ["--games"]),
        ("run missing.py", ["missing.py"]),
        ("match lowest --matches many", ["matches must be"]),
    ],
)
def test_bad_input_names_the_cause_and_the_way_out(line, words):
    refused(line, *words)


def test_a_matchs_answer_counts_only_outright_wins_as_wins():
    result = durak_sim.match("champion", "thrifty", matches="2k")
    champion = result.to_dict()["strategies"][0]
    assert [champion[key]["mean"] for key in ("win_rate", "won", "level", "lost")] == [0.705, 0.5875, 0.235, 0.1775]
    assert re.search(r"champion +70.5% ±\S+ +58.8% +23.5% +17.8%", str(result))
    assert [text.get_text() for text in result.plot("win-rates").axes[0].texts[:3]] == ["59%", "24%", "18%"]
    assert result.results.won.tolist() == [0.5875, 0.1775]


@pytest.mark.parametrize(("rules", "seating"), [("classic", "rotate"), ("teams", "all"), ("duel", "rotate")])
def test_matches_won_level_and_lost_are_those_of_the_rows(rules, seating):
    options = {"rules": {"preset": rules, "rounds": 2}, "seating": seating, "matches": 300, "per_game": True}
    result = durak_sim.match("thrifty", "random", **options)
    points, names = (result.games.filter(like=column).to_numpy() for column in ("points_", "strategy_"))
    sides = points + points[:, [2, 3, 0, 1]] if rules == "teams" else points
    best = sides == sides.min(axis=1, keepdims=True)
    shared = best.sum(axis=1, keepdims=True) > (2 if rules == "teams" else 1)
    first = result.games.first_attacker.to_numpy()[:, None] == range(points.shape[1])
    for group, seats in (("strategies", names == "thrifty"), ("seats", first)):
        found = [result.to_dict()[group][0][key]["mean"] for key in ("won", "level", "lost")]
        assert found == pytest.approx([hands[seats].mean() for hands in (best & ~shared, best & shared, ~best)])
