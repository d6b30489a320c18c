"""The sentences that all studies share: numbers, the game and its score, and the hints beside an answer."""

import json
from pathlib import Path

import pytest
from conftest import cli

import durak_sim
from durak_sim.common.wording import label
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.terms import terms_in
from durak_sim.players.plugins.builtins import BUILTIN_NAMES, builtin_summary
from durak_sim.records.scoreboard import final_in_words, score_in_words
from durak_sim.report.game_words import game_words
from durak_sim.report.text import NUMBER, PERCENT, PP, in_pp, interval, intervals
from durak_sim.rules import make_rules


@pytest.mark.parametrize(
    ("estimate", "style", "text"),
    [
        ((0.54412, 0.5432, 0.545), PERCENT, "54.41% ±0.09"),
        ((0, 0, 0.0038), PERCENT, "0.0% (0.0 to 0.4)"),
        ((1, 0.99999, 1), PERCENT, "100.00% (99.99 to 100.00)"),
        ((0.47, 0.125, 0.815), PERCENT, "47% ±34"),
        ((0.16667, 0.16664, 0.16679), PERCENT, "16.67% (16.66 to 16.68)"),
        ((0.5, 0.49992, 0.50008), PERCENT, "50.00% ±0.01"),
        ((0.50006, 0.50003, 0.50009), PERCENT, "50.006% ±0.003"),  # fewer digits would hide who is ahead
        ((-0.012, -0.015, -0.009), PP, "-1.2 ±0.3"),
        ((13.065, 13.061, 13.069), NUMBER, "13.065 ±0.004"),
    ],
)
def test_an_estimate_shows_the_digits_that_its_interval_supports(estimate, style, text):
    assert interval(estimate, style) == text


def test_a_margin_does_not_hide_a_clear_lead():
    assert in_pp((0.046, 0.0016, 0.097), "more") == "4.6 percentage points more (0.2 to 9.7)"


def test_mixed_partners_have_no_standings_by_teams():
    assert "standing" not in cli("match thrifty lowest --seating all --matches 600 --why").out


def test_an_unfinished_sweep_says_how_much_it_has_played(cut_short):
    cut_short("sweep thrifty lowest --vary deck=24,36 --games 9k --out cut", 500)
    assert "9,000" not in durak_sim.load("cut", unfinished=True)._pages[0].setting


def test_a_column_has_the_same_decimals_and_a_clear_gain_does_not_start_at_zero():
    assert intervals([(0.107, 0.105, 0.109), (0.0338, 0.0329, 0.0347)], PERCENT) == ["10.7% ±0.2", "3.4% ±0.1"]
    assert in_pp((0.0113, 0.0004, 0.0261), "more") == "1.13 percentage points more (0.04 to 2.61)"


@pytest.mark.parametrize(
    ("rules", "matches", "said", "unsaid"),
    [
        ({}, True, ["Two teams of two", "any one player has 4", "level match as a half", "be 1:6"], "stock"),
        ({"target": 7, "penalties": [0, 0, 1, 5]}, True, ["has 7 penalty", "0, 0 or 1 penalty", "be 0:10"], "4"),
        ({"rounds": 3}, True, ["a match of 3 rounds", "lower total of penalty points"], "until"),
        ({"preset": "duel", "draws": False}, False, ["a stalemate as a half"], "draw"),
        ({"preset": "classic", "level": "play-on"}, True, ["played on"], "team"),
        ({"level": "play-on"}, True, ["played on"], "half"),
        ({"last_places": "by-cards"}, True, ["only the one with the most is last"], "1:6"),
        ({"players": 6}, False, ["teams of three", "no stock", "left holding cards loses", "be 3:15"], "match"),
        ({"preset": "transfer"}, False, ["Two players", "may transfer", "first costs a player 0"], "team"),
        ({"preset": "classic"}, True, ["Four players", "lowest total", "opponents who end with more"], "won"),
    ],
)
def test_the_game_is_told_for_its_very_rules(rules, matches, said, unsaid):
    words = game_words([make_rules(rules)], matches=matches)
    text = f"{words.summary} {words.details}"
    assert ([phrase for phrase in said if phrase not in text], unsaid in text) == ([], False)


def test_a_sweep_says_who_wins_and_calls_no_varied_rule_fixed():
    result = durak_sim.sweep("thrifty", "lowest", vary={"deck": [24, 52], "hand": [4, 6]}, games="4k")
    assert "thrifty beats lowest in 2 of 4 settings, loses in 1 and has no clear result in 1" in result.finding
    winners = [line.split("  ")[-1].strip() for line in str(result).splitlines() if line[:2] in ("24", "52")]
    assert winners == ["lowest", "no clear difference", "thrifty", "thrifty"]
    (page,) = result._pages
    assert (page.rules["deck"], page.rules["target"]) == ("varies: 24 and 52", "4")
    assert ("deck and hand varied" in page.setting, "deck has" in page.game.details) == (True, False)
    by_target = durak_sim.sweep("thrifty", "lowest", vary={"target": [4, 9]}, unit="match", games=40)
    assert "4" not in by_target._pages[0].game.summary


@pytest.mark.parametrize("line", ["run thrifty lowest --games 2k", "compare thrifty lowest"])
def test_two_that_play_alike_without_a_stock_are_told_so(line):
    shown = cli(f"{line} --set players=6").words
    assert ("they play alike" in shown, "there is no stock" in shown, "50.000" in shown) == (True, True, False)
    assert "alike" not in cli(line).words


def test_tune_says_when_a_value_is_at_the_edge_of_its_range():
    line = "tune hoarder:from_rank={} --only from_rank --against lowest --games 20 --generations 1 --step 0.001"
    assert "from_rank is at the edge of its range" in cli(line.format(12), "--test-games", 20).words
    assert "edge" not in cli(line.format(6), "--test-games", 20).words


def test_a_review_without_an_example_says_why():
    result = durak_sim.review("lowest", by="thrifty", against="lowest", games=8)
    assert (len(result.examples), "No leak is clear in so few games" in str(result)) == (0, True)
    assert "not clear" in result.plot().get_suptitle()


def test_each_built_in_is_described_as_its_listing_does():
    listed = {row["name"]: row["summary"] for row in cli("strategies --json").json["strategies"]}
    assert {name: builtin_summary(name) for name in BUILTIN_NAMES} == {name: listed[name] for name in BUILTIN_NAMES}


def test_a_score_is_told_by_sides():
    assert [score_in_words([0, 3, 1, 3], True, seat) for seat in (0, 1, 2)] == ["1:6 ahead", "6:1 behind", "1:6 ahead"]
    assert score_in_words([2, 0, 3, 0], False, 1) == "0:3:0:2 level"
    assert final_in_words([4, 3, 5, 1], True, 1, "You") == "You won the match 4:9."


@pytest.mark.usefixtures("undrawn")
def test_the_page_of_a_recorded_round_has_its_whole_match():
    cli("match lowest thrifty --matches 4 --record games.jsonl")
    records = [json.loads(line) for line in Path("games.jsonl").read_text("utf-8").splitlines()]
    assert [record["round"] for record in records[:5]] == [1, 2, 1, 2, 1]
    points = durak_sim.Game.at(records[3]).points
    for game in (3, 4):
        cli(f"replay games.jsonl --game {game} --out page")
        page = Path("page/report.html").read_text("utf-8")
        assert f" {sum(points[::2])}:{sum(points[1::2])}.</p>" in page
        assert (page.count("<h3>Round "), f'data-first="{game - 3}"' in page) == (2, True)


def test_a_card_explains_the_terms_that_it_uses_and_no_others():
    sentences = [sentence_of(read_line(line)) for line in ("pile: avoid trump", "defend: avoid invites >= 2")]
    assert list(terms_in(sentences, make_rules("teams"))) == ["Throw in", "Pile on", "They", "Could and cannot", "New"]
    assert terms_in(sentences, make_rules("duel"))["They"] == "are your opponent."


def test_a_card_explains_plain_cards_wherever_another_meaning_speaks_of_them():
    for sentence in ("Lead a cheap card.", "Lead your cheapest play.", "Lead a card that wastes no trump."):
        meanings = terms_in([sentence], make_rules("teams"))
        assert "A plain card" in meanings


@pytest.mark.parametrize("folder", ["reports/playbooks/", "../../reports/", "reports\\playbooks\\"])
def test_a_long_path_loses_its_folders_before_its_files_name(folder):
    assert label(f"{folder}no-memory.playbook", 24).startswith("no-memory.playbook ~")
