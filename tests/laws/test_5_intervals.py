"""An interval covers what its sentence claims, and stays within what can happen."""

import math

import pytest
from conftest import cli
from questions import EVERY_KIND, SIZES, SLOW_KINDS, SMALL, is_estimate, leaves, questions_for

import durak_sim
from durak_sim.rules import make_rules
from durak_sim.storage.plan import KINDS

pytestmark = pytest.mark.usefixtures("one_host", "bots_repeat")

# Whatever an estimate's key does not name here is a share.
DIFFERENCES = {"difference", "differences", "gain", "worth", "alone", "gap", "cost", "early", "middle", "endgame"}
DIFFERENCES |= {"lead"}
UNBOUNDED = {"elo": (-math.inf, math.inf), "when_share": (-math.inf, math.inf), "bouts": (1, math.inf)}
COUNTS_OF_CARDS = {"cards_per_take", "picked_up", "late_trumps"}


def bounds(path, data, question):
    """What can happen, worked out from the rules alone."""
    key, rules = path[-1], make_rules(data["rules"])
    if key in DIFFERENCES:
        return -1, 1
    if key in COUNTS_OF_CARDS:
        return 0, rules.deck // 4 if key == "late_trumps" else math.inf
    start = question.options.get("points", [0])
    if key == "rounds":
        return math.ceil((rules.target - max(start)) / rules.penalties[-1]), longest_match(rules, start)
    if key == "penalty":
        is_of_matches = "matches" in data or data.get("unit") == "match"
        least, most = (
            (min(start), rules.target - 1 + rules.penalties[-1]) if is_of_matches else (0, rules.penalties[-1])
        )
        members = rules.players // 2 if rules.teams and path[0] in ("sides", "ratings", "leagues") else 1
        return least * members, most * members
    return UNBOUNDED.get(key, (0, 1))


def longest_match(rules, start):
    """Among three or more, every round gives all but one player a point."""
    if rules.players == 2:
        return math.inf
    room = sorted(rules.target - 1 - points for points in (start if len(start) > 1 else [0] * rules.players))
    return room[0] + room[1] + 1


def tiny(question, games):
    sizes = {name: games for name in SIZES if name in question.options}
    return question if question.kind in ("discover", "train") else question.but(**sizes)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_every_interval_stays_within_what_can_happen(kind):
    for number, question in enumerate(questions_for(kind, seed=9)):
        for asked in (question, tiny(question, (1, 6, 20)[number % 3])):
            data = asked.ask().to_dict()
            estimates = [
                (path, value) for path, value in leaves(data) if is_estimate(value) and "games_to_lead" not in path
            ]
            assert estimates
            for path, value in estimates:
                least, most = bounds(path, data, asked)
                assert least <= value["low"] <= value["mean"] <= value["high"] <= most, (path, value, asked)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in SLOW_KINDS and kind != "tune"])
@pytest.mark.slow
def test_the_intervals_of_a_study_hold_its_long_run_values(kind):
    """A search is left out, since what it measures differs from seed to seed."""
    held = tried = 0
    for question in questions_for(kind, seed=10, most=2):
        question = question.but(strategies=[spec.replace("_bot", "") for spec in question.options["strategies"]])
        long_run = {name: 400 * SMALL[name] for name in SIZES if name in question.options}
        if "max_games" in long_run:
            long_run["min_games"] = 400_000
        truth = main_figures(question.but(seed=10_007, **long_run))
        for seed in range(60):
            figures = main_figures(question.but(seed=seed))
            for key, value in figures.items():
                tried += 1
                held += value["low"] <= true_value(key, figures, truth) <= value["high"]
    assert held / tried > 0.92


def true_value(key, figures, truth):
    """A cell's difference is from the cell that was best in that very run, which need not be the truly best."""
    if key[::2] != ("cells", "difference"):
        return truth[key]["mean"]
    scores = [one for one in figures if one[::2] == ("cells", "score")]
    best = max(scores, key=lambda one: figures[one]["mean"])
    return truth["cells", key[1], "score"]["mean"] - truth[best]["mean"]


def main_figures(question):
    """The estimates that every run of a question has: those at the top, and those of each row of a list."""
    found = {}
    for key, value in question.ask().to_dict().items():
        rows = value if key in ("strategies", "sides", "ratings", "cells", "parts") else [{key: value}]
        if key == "leagues":
            rows = [rating for league in value for rating in league["ratings"]]
        for place, row in enumerate(rows):
            found |= {(key, place, name): item for name, item in row.items() if is_estimate(item)}
    return found


def test_a_match_that_cannot_have_a_second_round_lasts_exactly_one():
    found = cli("match champion+lowest veteran --points 3,1,3,0 --matches 4k --json").json
    assert found["rounds"] == {"mean": 1, "low": 1, "high": 1}


def test_nobody_ends_a_match_with_fewer_points_than_at_its_start():
    result = durak_sim.match("thrifty", "lowest", points="3,1,3,1", matches=400)
    teams, players = (
        result.side_points.set_index(["side", "points"]),
        result.penalties.set_index(["strategy", "points"]),
    )
    assert teams.share_high["thrifty"][5] == players.share_high["thrifty"][2] == 0
    assert min(teams.share_high["thrifty"][6], teams.share_high["lowest"][2], players.share_high["lowest"][1]) > 0


def test_matches_that_were_all_equally_long_get_an_interval_that_can_be_believed():
    """A draw would give this match a second round, and nothing bounds the number of draws."""
    found = cli("match random lowest --rules duel --points 3,3 --matches 12 --seed 1 --json").json["rounds"]
    assert found["low"] == found["mean"] == 1 < found["high"] < 2


@pytest.mark.parametrize("rules", ["--set rounds=3 --set penalties=0,0,0,1", "--rules duel"])
def test_a_match_passes_a_score_once(rules):
    first, *later = cli(f"match thrifty lowest {rules} --why --matches 4k --json").json["by_score"]
    assert first["share"]["mean"] == 1
    assert (
        first["score"]["mean"]
        == cli(f"match thrifty lowest {rules} --matches 4k --json").json["strategies"][0]["score"]["mean"]
    )
    assert all(row["share"]["high"] <= 1 for row in later)
