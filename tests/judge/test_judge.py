"""A move has one value in every command, and in a small ending it is the true one."""

import io
import json
import random
import re

import pytest
from conftest import cli, write

import durak_sim
from durak_sim import Game

SMALL = "--rules duel --set deck=20 --set hand=3"


def scores_at(step, flags=""):
    moves = cli(f"analyze game.jsonl --step {step} {flags} --json").json["moves"]
    return {row["move"]: row["score"]["mean"] for row in moves}


def record(line):
    return write("game.jsonl", json.dumps(cli(f"run {line} --json").json))


@pytest.mark.slow
def test_analyze_and_coach_price_a_mistake_alike_and_as_the_position_alone_does():
    record("random champion --rules duel --set deck=24 --game 1")
    listed = cli("analyze game.jsonl --seat 0 --samples 300 --json").json["mistakes"]
    coached = cli("coach game.jsonl --samples 300 --json").json["mistakes"]
    told = [[[one[key] for key in ("step", "better", "cost")] for one in found] for found in (listed, coached)]
    assert told[0] == told[1] != []
    for mistake in coached:
        scores = scores_at(mistake["step"], "--samples 300")
        assert scores[mistake["better"]] - scores[mistake["played"]] == pytest.approx(mistake["cost"]["mean"])


@pytest.mark.whole_examples
def test_a_hint_has_the_values_of_analyze(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\nquit\n"))
    shown = cli(f"play lowest {SMALL} --set first=seat --seed 0 --record game.jsonl").out
    moves = cli("analyze game.jsonl").out
    scores = re.findall(r"\d+\.\d%", moves[moves.index("\n\n") :])
    assert len(scores) > 1
    assert [score for score in scores if score not in shown] == []


@pytest.mark.slow
@pytest.mark.whole_examples
def test_the_examples_of_a_review_have_the_values_of_analyze():
    examples = cli(f"review lowest --by champion {SMALL} --games 400 --json").json["examples"]
    assert examples
    for example in examples:
        record(f"lowest champion {SMALL} --game {example['game']}")
        scores = scores_at(example["step"])
        assert scores[example["better"]] - scores[example["played"]] == pytest.approx(example["cost"]["mean"])


def best_play(game, seat):
    if game.over:
        return game.scores[seat]
    return (max if game.turn.seat == seat else min)(by_move(game, seat))


def by_move(game, seat):
    for move in game.turn.moves:
        (after := game.copy()).play(move)
        yield best_play(after, seat)


@pytest.mark.parametrize("preset", ["duel", "transfer"])
def test_a_small_ending_has_the_values_that_brute_force_finds(preset):
    chance, deck = random.Random(5), [rank + suit for rank in "JQKA" for suit in "CDH"]
    for _ in range(8):
        cards = chance.sample(deck, 5)
        ending = {"rules": {"preset": preset}, "trump": "6H", "hands": [cards[:3], cards[3:]], "attacker": 0}
        game = Game.at(write("game.jsonl", json.dumps(ending | {"steps": []})))
        found = durak_sim.analyze("game.jsonl").to_dict()
        assert found["exact"]
        assert sorted(row["score"]["mean"] for row in found["moves"]) == sorted(by_move(game, 0))


def test_the_judge_is_strong_under_odd_rules():
    policy = durak_sim.analyze.__kwdefaults__["policy"]
    result = durak_sim.run(policy, "lowest", rules={"preset": "duel", "hand": 12, "attack_limit": 1}, games=400)
    assert result.strategies.score_low[0] > 0.5
