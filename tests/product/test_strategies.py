"""A contract that every built-in strategy must keep, and what each one's idea is."""

import pytest
from conftest import ROOT, SEARCHING, slow_among
from games import positions, recorded, rule_sets
from hypothesis import given, settings

import durak_sim
from durak_sim import make_view, strategies
from durak_sim.cards import forgetful
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import move_name
from durak_sim.players.plugins.builtins import BUILTIN_NAMES, builtin_files
from durak_sim.views.view import snapshot

STRONG = ("veteran", "champion", "search", "master", "grandmaster", "master2")
HEURISTICS = [name for name in BUILTIN_NAMES if name not in STRONG]
USING_CHANCE = ("random", "casual", "search", "grandmaster")  # a record does not have their noise
CHEAP = {"search": "search:budget=300,from_stock=52", "grandmaster": "grandmaster:nodes=300,samples=1"}


@pytest.mark.parametrize("name", slow_among(BUILTIN_NAMES, *SEARCHING))
@settings(max_examples=25)
@given(rules=rule_sets())
def test_it_plays_legal_moves_under_any_rules(name, rules):
    assert durak_sim.run(CHEAP.get(name, name), rules=rules, games=4, threads=1).to_dict()["games"] == 4


@pytest.mark.parametrize("name", [name for name in BUILTIN_NAMES if name not in USING_CHANCE])
@pytest.mark.parametrize("rules", ["teams", "transfer"])
def test_python_and_compiled_code_make_the_same_moves(name, rules):
    for number in range(1, 4):
        for game, move in positions(rules, number, name):
            assert move is None or getattr(strategies, name)(snapshot(game)) == move


@pytest.mark.parametrize("slips", [0.0, 1.0])
@pytest.mark.parametrize("rules", ["teams", "transfer"])
def test_casual_makes_the_same_moves_in_python(slips, rules):
    for game, move in positions(rules, 1, f"casual:slips={slips}"):
        assert move is None or strategies.casual(snapshot(game), slips) == move


def test_search_can_be_called_from_python():
    view = make_view("7C AS", "6H", counts=[2, 1], known={1: "8C"}, stock=0)
    assert move_name(strategies.search(view), False) == "attack AS"


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_it_has_a_file_and_says_what_it_does(name):
    assert builtin_files(name)[0].parent == ROOT / "strategies"
    assert getattr(strategies, name).summary.endswith(".")


@pytest.mark.parametrize(
    ("name", "position", "move"),
    [
        ("lowest", {"hand": "6H 9S 9C"}, "attack 9C"),
        ("lowest", {"hand": "8H", "table": "8D", "rules": "transfer"}, "transfer 8H"),
        ("lowest", {"hand": "8H AC", "table": "8D/9D"}, "attack 8H"),
        ("thrifty", {"hand": "8H AC", "table": "8D/9D"}, "pass"),
        ("thrifty", {"hand": "8H AC", "table": "8D/9D", "stock": 0}, "attack 8H"),
        ("pairs", {"hand": "6C 8D 8S"}, "attack 8D"),
        ("taker", {"hand": "AH 6C", "table": "8D"}, "take"),
        ("hoarder", {"hand": "AC 6C", "table": "8D/AD"}, "pass"),
        ("matcher", {"hand": "9S JS", "table": "8D/JD 8S"}, "beat JS"),
        ("presser", {"hand": "6C QD 7H", "counts": [3, 1]}, "attack QD"),
        ("counter", {"hand": "9S TS", "table": "8S", "known": {1: "9C"}}, "beat TS"),
        ("teammate", {"hand": "6C 9D", "rules": "teams", "known": {2: "9S"}}, "attack 9D"),
    ],
)
def test_its_idea(name, position, move):
    view = make_view(trump="KH", **position)
    assert move_name(getattr(strategies, name)(view), view.phase == durak_sim.Phase.DEFEND) == move


@pytest.mark.parametrize(
    ("rule", "position", "move"),
    [
        (1, {"hand": "7C AS", "counts": [2, 1], "known": {1: "8C"}, "stock": 0}, "attack AS"),
        (2, {"hand": "6C 7S 9S TS AD 8H"}, "attack 7S"),
        (3, {"hand": "7C 8D 8S", "counts": [3, 2], "known": {1: "AH QH"}, "stock": 0}, "attack 8D"),
        (4, {"hand": "8S 9D", "table": "8D", "rules": "transfer"}, "transfer 8S"),
        (4, {"hand": "8H 9D", "table": "8D", "rules": "transfer"}, "beat 9D"),
        (5, {"hand": "9S JS", "table": "8D/JD 8S"}, "beat JS"),
        (6, {"hand": "9S 7H", "table": "8S", "counts": [2, 2], "known": {1: "9C 9D"}, "stock": 0}, "beat 7H"),
        (7, {"hand": "QH 6C", "table": "8D"}, "take"),
        (7, {"hand": "JH 6C", "table": "8D"}, "beat JH"),
        (8, {"hand": "AC 6C", "table": "8D/AD"}, "attack AC"),
        (9, {"hand": "8H AC", "table": "8D/9D"}, "pass"),
        (9, {"hand": "8H AC QC JC TC", "table": "8D/9D", "counts": [5, 5], "stock": 3}, "attack 8H"),
        (10, {"hand": "KC 6C", "table": "KD", "phase": "pile"}, "pass"),
        (10, {"hand": "QC 6C", "table": "QD", "phase": "pile"}, "attack QC"),
    ],
)
def test_veteran_follows_its_rules(rule, position, move):
    view = make_view(trump="KH", **position)
    assert move_name(strategies.veteran(view), view.phase == durak_sim.Phase.DEFEND) == move, rule


@pytest.mark.parametrize(
    ("position", "usual", "slip"),
    [
        ({"hand": "6H 7C 9S"}, "attack 7C", "attack 9S"),
        ({"hand": "6H 7C"}, "attack 7C", "attack 7C"),
        ({"hand": "8C AC", "table": "8D/9D"}, "attack 8C", "pass"),
        ({"hand": "8H AC", "table": "8D/9D"}, "pass", "attack 8H"),
        ({"hand": "8H AC", "table": "8D/9D", "stock": 0}, "attack 8H", "pass"),
        ({"hand": "8H AC", "table": "8D", "phase": "pile", "stock": 0}, "pass", "attack 8H"),
        ({"hand": "8S 9D", "table": "8D", "rules": "transfer"}, "transfer 8S", "beat 9D"),
        ({"hand": "9S JS", "table": "8D/JD 8S"}, "beat JS", "beat 9S"),
        ({"hand": "9S JS JC", "table": "8S"}, "beat JS", "beat 9S"),
        ({"hand": "9S 6H", "table": "8S"}, "beat 9S", "beat 9S"),
        ({"hand": "9C 6H 7H", "table": "8S"}, "beat 6H", "beat 7H"),
        ({"hand": "9C 6H", "table": "8S"}, "beat 6H", "take"),
    ],
)
def test_casual_follows_its_rules(position, usual, slip):
    view = make_view(trump="KH", **position)
    moves = [strategies.casual(view, slips) for slips in (0.0, 1.0)]
    assert [move_name(move, view.phase == durak_sim.Phase.DEFEND) for move in moves] == [usual, slip]


def test_casual_remembers_no_cards_and_slips_in_its_share_of_choices():
    games = [game.copy() for number in range(1, 41) for game, move in positions("teams", number) if move is not None]
    views = [snapshot(game) for game in games]
    assert [strategies.casual(view) for view in views] == [strategies.casual(forgetful(view)) for view in views]
    choices = [view for view in views if strategies.casual(view, 0.0) != strategies.casual(view, 1.0)]
    slipped = [strategies.casual(view, 0.25) != strategies.casual(view, 0.0) for view in choices]
    assert sum(slipped) / len(choices) == pytest.approx(0.25, abs=0.04)


def test_casual_is_the_weaker_the_more_it_slips():
    names = ["casual:slips=0", "casual", "casual:slips=0.3", "random"]
    league = durak_sim.tournament(*names, unit="match", games=2000)
    assert list(league.ratings.strategy) == names
    assert list(league.ratings.beats) == [3, 2, 1, 0]


def test_veteran_beats_champion_in_a_duel():
    assert durak_sim.run("veteran", "champion", rules="duel", games=100_000, seed=99).strategies.score_low[0] > 0.51


def test_random_gives_each_move_the_same_chance():
    view = make_view("8H 8S 9D", "KH", "8D", rules="transfer")
    legal = list(legal_moves(view).values())
    assert [strategies.random(view._replace(noise=noise)) for noise in range(2 * len(legal))] == 2 * legal
    assert recorded("duel", 1) != recorded("duel", 2)


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["duel", "teams", "classic", "transfer"])
def test_champion_beats_every_other_heuristic(rules):
    scores = {name: durak_sim.compare("champion", name, rules=rules, seed=99, min_games=8000) for name in HEURISTICS}
    assert {result.verdict for result in scores.values()} == {"better"}


@pytest.mark.parametrize(("rules", "least", "games"), [("duel", 0.75, 600), ("teams", 0.74, 200)])
@pytest.mark.slow
def test_the_strong_strategies_keep_their_strength(rules, least, games):
    assert durak_sim.run("champion", "lowest", rules=rules, games=200_000, seed=99).strategies.score_low[0] >= least
    assert durak_sim.run("search", "champion", rules=rules, games=games, seed=99).strategies.score_low[0] >= 0.6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "least"),
    [
        ("duel", 0.76),
        ("teams", 0.72),
        ("transfer", 0.76),
        ("classic", 0.54),
        ({"preset": "duel", "deck": 24}, 0.6),
        ({"preset": "duel", "deck": 52}, 0.6),
        ({"preset": "classic", "players": 3}, 0.54),
        ({"preset": "classic", "players": 6}, 0.52),
        ({"preset": "transfer", "show_trump": True}, 0.7),
    ],
)
def test_master_beats_champion(rules, least):
    table = durak_sim.sweep("master", "champion", rules=rules, vary={"target": [4]}, games=6000, seed=99).cells
    assert table.score_low[0] >= least


@pytest.mark.slow
def test_master_wins_matches_and_grandmaster_beats_search():
    assert durak_sim.match("master", "champion", matches=2000, seed=99).strategies.win_rate_low[0] >= 0.65
    assert durak_sim.run("grandmaster", "search", rules="duel", games=200, seed=99).strategies.score_low[0] >= 0.62


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "unit", "least"),
    [
        ("duel", "round", 0.53),
        ("transfer", "round", 0.53),
        ("teams", "round", 0.52),
        ("teams", "match", 0.53),
        ("classic", "round", 0.51),
        ({"preset": "classic", "players": 6}, "round", 0.505),
    ],
)
def test_master2_beats_master(rules, unit, least):
    master = "master:for_points=true" if unit == "match" else "master"
    table = durak_sim.sweep("master2", master, rules=rules, vary={"target": [4]}, unit=unit, games=12000, seed=99).cells
    assert table.score_low[0] >= least


def test_master2_beats_lowest_under_rules_that_master_loses_under():
    rules = {"preset": "duel", "deck": 20, "hand": 10, "attack_limit": 1, "transfer": True, "show_trump": True}
    master, master2 = (
        durak_sim.run(name, "lowest", rules=rules, games=600).strategies for name in ("master", "master2")
    )
    assert master.score_high[0] < 0.5 < master2.score_low[0]
