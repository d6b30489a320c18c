"""An interval has every error that can be measured, and no difference is stated that the samples do not bear."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from conftest import cli, holds, write

import durak_sim
from durak_sim import Game
from durak_sim.game.notation import parse_cards
from durak_sim.judge import jobs
from durak_sim.judge.decisions import Decision
from durak_sim.judge.verdicts import Verdict
from durak_sim.records.typed_position import typed_game
from durak_sim.rules import make_rules
from durak_sim.stats.estimates import Estimate, mean_of_gains
from durak_sim.studies.coach.replies import replies_to_tries

ON_ITS_WAY_OUT = {"hand": "AH KH", "trump": "hearts", "counts": [2, 3, 0, 3], "stock": 0}
SOLVED = {"hand": "AH", "trump": "hearts", "known": {1: "7C"}, "counts": [1, 1, 0, 0], "stock": 0}


@pytest.mark.slow
@pytest.mark.parametrize("position", [ON_ITS_WAY_OUT, SOLVED])
def test_an_interval_has_the_error_of_the_rest_of_the_match_and_no_more(position):
    results = [durak_sim.analyze(**position, points=[0] * 4, policy="thrifty", seed=seed) for seed in range(120)]
    scores = [result.to_dict()["moves"][0]["score"] for result in results]
    means = [score["mean"] for score in scores]
    assert sum(holds(score, np.mean(means)) for score in scores) >= 108
    margin = np.mean([score["high"] - score["low"] for score in scores]) / 2
    assert margin < 1.4 * 1.96 * np.std(means)


HIDDEN = ["8C", "JD", "QS", "7H"]
FEW_DEALS = {"hand": "7C 9D KS", "trump": "hearts", "counts": [3, 2, 1, 1], "stock": 0}
FEW_DEALS["discards"] = " ".join(
    rank + suit for rank in "6789TJQKA" for suit in "CDHS" if rank + suit not in [*HIDDEN, "7C", "9D", "KS"]
)


def score_on(cards, move):
    hands = [["7C", "9D", "KS"], cards[:2], cards[2:3], cards[3:]]
    game = Game.at({"rules": {"teams": True}, "trump": "6H", "hands": hands, "attacker": 0, "steps": []})
    game.play(move)
    while not game.over:
        game.play(game.ask("thrifty"))
    return game.scores[0]


def test_few_deals_are_played_once_each():
    results = [durak_sim.analyze(**FEW_DEALS, policy="thrifty", seed=seed, samples=12 + seed) for seed in (0, 1)]
    assert "All 12 possible deals are played out" in " ".join(str(results[0]).split())
    assert results[0].to_dict()["moves"] == results[1].to_dict()["moves"]
    for row in results[0].to_dict()["moves"]:
        true = np.mean([score_on(list(cards), row["move"]) for cards in permutations(HIDDEN)])
        assert list(row["score"].values()) == pytest.approx([true] * 3)


@pytest.mark.parametrize("options", [{"policy": "random"}, {"policy": "thrifty", "samples": 11}])
def test_a_policy_that_uses_chance_and_too_few_samples_get_samples(options):
    assert "samples for each value" in str(durak_sim.analyze(**FEW_DEALS, **options))


@pytest.mark.slow
def test_weighed_deals_come_to_what_many_samples_do():
    durak_sim.run("thrifty", games=12, seed=3, record="games.jsonl")
    compared = 0
    for game, line in enumerate(Path("games.jsonl").read_text("utf-8").splitlines(), 1):
        for step in range(30, len(json.loads(line)["steps"]), 4):
            asked = {"game": game, "step": step, "policy": "thrifty"}
            weighed = durak_sim.analyze("games.jsonl", **asked, samples=5000)
            if "possible deals" not in str(weighed) or len(weighed.holders) < 6:
                continue
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr("durak_sim.guesses.guessing.Guesses.count", 10**9)
                sampled = durak_sim.analyze("games.jsonl", **asked, samples=5000).moves.set_index("move")
            for row in weighed.moves.itertuples():
                assert row.score == pytest.approx(sampled.score[row.move], abs=0.025 + row.score_high - row.score_low)
            compared += 1
    assert compared > 5


@pytest.mark.slow
def test_answers_that_are_kept_change_no_value(monkeypatch):
    write("game.jsonl", json.dumps(cli("run thrifty --set transfer=true --set show_trump=true --game 2 --json").json))
    line = "analyze game.jsonl --seat 0 --points 0,1,2,0 --samples 200 --json"
    kept = cli(line).out
    monkeypatch.setattr(jobs, "table_for", lambda policy: np.zeros(0, np.int64))
    assert cli(line).out == kept


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_with_few_samples_the_error_rate_still_agrees_with_the_mistakes(seed):
    durak_sim.run("pairs", "champion", rules="transfer", games=4, seed=seed, record="games.jsonl")
    result = durak_sim.coach("games.jsonl", samples=100, policy="champion")
    found = result.to_dict()
    of_mistakes = sum(mistake["cost"]["mean"] for mistake in found["mistakes"]) / found["decisions"]
    assert found["error_rate"]["mean"] >= of_mistakes - 1e-9
    (table,) = [table for table in result._pages[0].tables if table.name == "error-rates"]
    rows = table.cells()[1]
    assert [row[0] for row in rows] == ["you", "master", "champion", "lowest"]
    for row, other in zip(rows[1:], reversed(found["scale"]), strict=True):
        assert (row[2] == "no clear difference") == holds(other["lead"], 0)


def test_the_interval_of_a_lead_holds_it():
    chance = np.random.default_rng(0)
    gains = chance.normal(0.02, 0.1, (1000, 3, 20)) * (chance.random((1000, 3, 20)) < 0.4)
    assert sum(low <= 0.008 <= high for _, low, high in map(mean_of_gains, gains.tolist())) >= 940


def test_a_habit_has_an_interval_over_the_games():
    """The costs are exact, so all that is unsure is how often the habit comes up."""
    games = []
    for rank in "9TJQ":
        steps = [{"seat": 0, "move": "attack 7C"}, {"seat": 1, "move": "beat 8C"}]
        steps = steps if rank in "9T" else [{"seat": 0, "move": f"attack {rank}S"}]
        hands = [["7C", f"{rank}S"], ["8C"]]
        games.append({"rules": {"preset": "duel"}, "trump": "6H", "hands": hands, "attacker": 0, "steps": steps})
    (habit,) = durak_sim.coach(write("games.jsonl", "\n".join(map(json.dumps, games)))).to_dict()["kinds"]
    assert (habit["times"], habit["cost"]["mean"]) == (2, 0.5)
    assert habit["cost"]["low"] < 0.2 < 0.8 < habit["cost"]["high"]


def test_a_try_gets_no_verdict_that_the_samples_do_not_bear():
    rules = make_rules("duel")
    decision = Decision(rules, typed_game(rules, "6C 7D 8S 9C", "AH"), played=parse_cards("6C"))
    scores = [(0.40, 0.37, 0.43), (0.533, 0.50, 0.56), (0.47, 0.125, 0.815), (0.2, 0.1, 0.3)]
    verdict = Verdict([Estimate(*score) for score in scores], 1, Estimate(0.133, 0.10, 0.166), exact=False)
    replies = {move: "".join(parts) for move, parts in replies_to_tries(decision, verdict).items()}
    assert replies["attack 8S"].count("The samples do not show") == 2
    assert "percentage points" not in replies["attack 8S"]
    assert "20 ±10 percentage points worse" in replies["attack 9C"]
    assert "The best move is 13.3 ±3.3 percentage points better" in replies["attack 6C"]
    assert "Well found" in replies["attack 7D"]
