"""Showing the trump, the opening, redeals and matches of a fixed length. Hearts are trumps."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import cli, plugin, refused, write
from games import Table, recorded

import durak_sim
from durak_sim import SHOW, Event, InputError, make_view, strategy
from durak_sim.cards import forgetful, narrowed, parse_cards, show
from durak_sim.game.cardsets import longest_suit
from durak_sim.game.state import GameState
from durak_sim.lookahead import moves, sample, solve
from durak_sim.rules import READERS, Rules, make_rules
from durak_sim.strategies import random
from durak_sim.views.view import snapshot

SHOWING = {"transfer": True, "show_trump": True}
DECK_OF_20 = ("TC TD TS JC JD JS QC QD QS", "TH JH QH KC KD KS AC AD AS KH")


@strategy
def shower(view):
    return view.shows | SHOW if view.shows else random(view)


def test_a_shown_trump_stays_in_the_hand_is_known_and_is_shown_once():
    table = Table("8S 8C QC KC", "8H 9C AS", **SHOWING).play("0 attack 8S")
    assert table.choice == (1, ["beat 8H", "beat AS", "transfer 8H", "show 8H", "take"])
    view = table.play("1 show 8H").view
    assert (show(view.known[1]), show(view.table), view.defender, view.room) == ("8H", "8S", 0, 2)
    assert (view.history[-1].kind, view.history[-1].seat, show(view.shown)) == (Event.SHOW, 1, "8H")
    blank = forgetful(view)
    assert (show(blank.known[1]), blank.known[0], len(blank.history), blank.unseen & view.shown) == ("8H", 0, 2, 0)
    assert table.play("0 transfer 8C").choice == (1, ["beat 8H", "beat AS", "take"])


def test_a_show_needs_no_room_for_a_further_card():
    assert Table("8S QC", "8H 8D", **SHOWING).play("0 attack 8S").choice == (1, ["beat 8H", "show 8H", "take"])
    assert Table("8S", "8H 8D", **SHOWING).play("0 attack 8S").choice == (1, ["beat 8H", "take"])
    assert Table("8S QC", "8H 8D", show_trump=True).play("0 attack 8S").choice == (1, ["beat 8H", "take"])


def test_a_typed_position_may_have_a_show():
    view = make_view("8H 9C", "6H", "8S", rules={"preset": "duel"} | SHOWING)
    assert parse_cards("8H") | SHOW in moves(sample(view, 0))
    assert (narrowed(view, view.legal, 0).shows, narrowed(view, 0, 0, view.shows).shows) == (0, view.shows)
    after = make_view("9S TC", "6H", "8S ^8H", rules={"preset": "duel"} | SHOWING)
    assert (show(after.known[1]), show(after.shown)) == ("8H", "8H")
    with pytest.raises(InputError, match="show_trump"):
        make_view("9S TC", "6H", "8S ^8H")


def test_the_solver_finds_a_win_that_needs_a_show():
    hands = ("8S AC", "8H 9C")
    assert solve(Table(*hands, transfer=True).play("0 attack 8S").game.array, 1, 10**5).score == 0.5
    assert solve(Table(*hands, **SHOWING).play("0 attack 8S").game.array, 1, 10**5)[1:3] == (
        1,
        parse_cards("8H") | SHOW,
    )


def test_a_strategy_can_show_and_a_false_show_is_named():
    body = "from durak_sim import SHOW\n@strategy\ndef mine(view):\n"
    body += "    return {} | SHOW if {} else lowest_card(view.legal)"
    plugin("mine.py", body.format("view.shows", "view.shows"))
    line = "run mine.py lowest --rules transfer --set show_trump=true --games 40"
    cli(f"{line} --record games.jsonl")
    cli("replay games.jsonl --check")
    assert '"move":"show ' in Path("games.jsonl").read_text("utf-8")
    plugin("mine.py", body.format("lowest_card(view.hand)", "view.phase == Phase.DEFEND"))
    refused(line, "not in view.shows", code=1)


@pytest.mark.parametrize(("opening", "room"), [("until-discard", 2), ("first-bout", 6)])
def test_the_opening_may_end_with_a_first_bout_that_was_taken(opening, room):
    table = Table(*DECK_OF_20, stock="AH", trump="AH", deck=20, opening_limit=2, opening=opening, pile_on=False)
    assert table.view.room == 2
    assert table.play("0 attack TC", "1 take").view.room == room
    rules = {"preset": "duel", "opening_limit": 2, "opening": opening}
    assert [make_view("7S 8S 9S", "6H", rules=rules, bouts=bouts).room for bouts in (0, 1)] == [2, room]


def test_no_transfer_is_laid_or_shown_during_the_opening():
    table = Table(*DECK_OF_20, stock="AH", trump="AH", deck=20, opening_transfer=False, **SHOWING)
    assert not (view := table.play("0 attack TC").view).transfers | view.shows
    view = table.play("1 beat KC", "0 pass", "1 attack QH").view
    assert show(view.transfers) == "QC QD QS"


@pytest.mark.parametrize("preset", ["duel", "teams"])
def test_a_redeal_replaces_only_the_deals_that_it_must(preset):
    def longest(game):
        return max(longest_suit(parse_cards(hand)) for hand in game["hands"])

    pairs = [(recorded(preset, number), recorded({"preset": preset, "redeal": 5}, number)) for number in range(1, 160)]
    assert all(
        longest(after) < 5 and (longest(before) >= 5 or before["hands"] == after["hands"]) for before, after in pairs
    )
    void = next(before for before, _ in pairs if longest(before) >= 5)
    write("void.jsonl", json.dumps(void | {"rules": void["rules"] | {"redeal": 5}}))
    refused("replay void.jsonl --check", "the deal is void", code=1)


def test_no_world_of_the_first_bout_has_a_hand_that_would_have_been_redealt():
    def longest(redeal):
        view = make_view("6C 7C 8C 6D 7D 8D", "9C", rules={"preset": "duel", "redeal": redeal})
        return max(longest_suit(int(GameState(sample(view, number)).hands[1])) for number in range(600))

    assert (longest(0) >= 5, longest(5)) == (True, 4)


@pytest.mark.parametrize(("change", "least"), [("redeal=4", 5), ("redeal=6 --set hand=8", 7)])
def test_a_redeal_that_voids_too_many_deals_is_refused(change, least):
    refused(f"rules --set {change}", f"redeal={least}")


def test_a_match_of_fixed_length_ignores_the_target():
    result = cli(
        "match thrifty lowest --rules duel --set rounds=7 --set target=1 --matches 200 --per-game --out m --json"
    ).json
    games = pd.read_parquet("m/games.parquet")
    assert (set(games.rounds), result["rounds"]) == ({7}, {"mean": 7, "low": 7, "high": 7})
    assert len(result["strategies"][0]["points"]) == 8
    assert result["seats"][0]["fool_rate"]["mean"] + result["seats"][1]["fool_rate"]["mean"] == pytest.approx(
        (games.points_0 != games.points_1).mean()
    )


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_the_longest_match_for_the_most_points_is_counted_or_refused():
    rules = "--rules duel --set rounds=100 --set penalties=0,1000"
    found = cli(f"match lowest random {rules} --matches 20 --per-game --out m --json").json["strategies"][1]
    games = pd.read_parquet("m/games.parquet")
    assert found["penalty"]["mean"] == games.points_0.where(games.strategy_0 == "random", games.points_1).mean() > 2**15
    crowd = "--rules classic --set players=8 --set deck=52 --set rounds=100 --set penalties=0,1,2,3,4,5,6,1000"
    refused(f"match {' '.join(f'taker:until_stock={n}' for n in range(8))} {crowd} --seating all", "cannot be counted")


def test_the_other_names_of_the_presets():
    assert (make_rules("podkidnoy"), make_rules({"preset": "Perevodnoy"})) == (
        make_rules("duel"),
        make_rules("transfer"),
    )


BASE = {"preset": "teams", "players": 6, "deck": 52, "transfer": True, "opening_limit": 2, "target": 30}


@cache
def seats_under(**changes):
    return durak_sim.match(shower, rules=BASE | changes, matches=400).to_dict()["seats"]


@pytest.mark.parametrize("name", Rules.model_fields)
def test_every_option_changes_some_game_and_reaches_the_view(name):
    """An option that is declared but that no rule reads fails here."""
    usual = getattr(make_rules(BASE), name)
    numbers = {"players": 4, "deck": 48, "redeal": 5, "penalties": (0, 0, 0, 0, 0, 1)}
    others = [choice for choice in READERS[name].choices if choice != usual]
    for value in others or [numbers.get(name) or (not usual if isinstance(usual, bool) else usual + 1)]:
        assert seats_under(**{name: value}) != seats_under()
        view = make_view("AS", "KH", rules=BASE | {name: value})
        for rules in (view.rules, snapshot(GameState(sample(view, 0))).rules):
            assert np.array_equal(getattr(rules, name), value)
