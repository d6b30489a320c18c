"""A move is not a mistake just because the policy would follow it up badly."""

import json

import pytest
from conftest import cli

import durak_sim


@pytest.fixture
def _match():
    durak_sim.match("thrifty", "champion", matches=1, record="match.jsonl")


def mistakes(game):
    found = cli(f"analyze match.jsonl --game {game} --seat 1 --samples 200 --json").json
    return {mistake["step"]: mistake for mistake in found["mistakes"]}


def scores(game, step):
    found = cli(f"analyze match.jsonl --game {game} --step {step} --samples 200 --json").json
    return {row["move"]: row["score"]["mean"] for row in found["moves"]}


@pytest.mark.slow
@pytest.mark.usefixtures("_match")
def test_a_lead_that_was_followed_up_well_is_no_mistake():
    """Seat 1 led JH and piled on JS. master2 would have kept JS, and lost the round."""
    by_the_policy = scores(game=1, step=35)
    assert by_the_policy["attack JS"] > by_the_policy["attack JH"] + 0.1
    assert 35 not in mistakes(game=1)


@pytest.mark.slow
@pytest.mark.usefixtures("_match")
def test_one_error_is_charged_once():
    """Seat 1 led 7C, which cost nothing until it threw in 7H. master2 would have thrown in too."""
    by_the_policy = scores(game=3, step=57)
    assert by_the_policy["attack JS"] > by_the_policy["attack 7C"] + 0.25
    found = mistakes(game=3)
    assert found[59]["better"] == "pass"
    assert found.get(57, {"cost": {"mean": 0}})["cost"]["mean"] < 0.1


@pytest.mark.slow
@pytest.mark.usefixtures("_match")
def test_the_scores_at_a_mistake_differ_by_its_cost():
    for game in range(1, 5):
        for mistake in mistakes(game).values():
            score_of = {row["move"]: row["score"]["mean"] for row in mistake["moves"]}
            gain = score_of[mistake["better"]] - score_of[mistake["played"]]
            assert gain == pytest.approx(mistake["cost"]["mean"], abs=1e-6), json.dumps(mistake)
