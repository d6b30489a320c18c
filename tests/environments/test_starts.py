"""A Game starts anywhere."""

import json

import pytest
from conftest import cli, write
from games import comparable, positions, recorded, rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st

from durak_sim import Game, InputError
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import checked_end
from durak_sim.views.view import snapshot


def finished(game):
    while not game.over:
        game.play(game.turn.moves[0])
    return game


@settings(max_examples=25)
@given(rule_sets(), st.integers(0, 1000))
def test_at_a_step_and_at_its_view(rules, place):
    record = recorded(rules)
    step = place % len(record["steps"]) + 1
    view = [snapshot(game) for game, move in positions(rules) if move is not None][step - 1]
    true, guessed = Game.at(record, step=step), Game.at(view, seed=place)
    for game in (true, guessed):
        assert comparable(game.turn.view._replace(noise=0)) == comparable(view._replace(noise=0))
    for later in record["steps"][step - 1 :]:
        true.play(later["move"])
    assert true.record() == {key: record[key] for key in true.record()}
    if finished(guessed)._writer and rules["opening"] != "first-bout":
        checked_end(parse_record(json.dumps(guessed.record())))


def test_a_transcripts_hidden_cards_go_by_the_seed():
    file = write("game.txt", "trump: Q♥\nhand: 6♦ 7♥ 8♥ 9♦ 9♠ K♥\n6♦/7♦ 7♥/10♥ + K♠ 9♥\n6♣ ?")
    hands = [int(Game.at(file, seed=seed)._state.hands[1]) for seed in (0, 1, 0)]
    assert hands[0] == hands[2] != hands[1]
    for step, words in ((2, "only the hand of seat 0"), (99, "no step 99")):
        with pytest.raises(InputError, match=words):
            Game.at(file, step=step)


def test_a_file_of_games_and_independent_copies():
    cli("run lowest --rules duel --games 3 --record games.jsonl")
    game = Game.at("games.jsonl", game=3, step=17)
    before, twin = game.record(), finished(game.copy())
    assert (game.record(), len(before["steps"]), twin.record()["steps"][:16]) == (before, 16, before["steps"])
    assert (finished(game).record(), Game.at("games.jsonl").over) == (twin.record(), True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [{"preset": "classic"}, {"preset": "transfer", "opening": "first-bout", "opening_limit": 1}]
)
def test_the_record_of_a_game_that_starts_late_replays_to_the_same_end(rules):
    keys = set()
    for number in range(1, 30):
        game = Game(rules, 0, number)
        while not game.over:
            if game.turn.phase == "lead":
                late = finished(Game.at(game.turn))
                assert Game.at(late.record()).scores == late.scores
                keys |= late.record().keys()
            game.play(game.turn.moves[-1 if game.turn.bout < 2 else 0])
    assert keys >= {"takes_in_row", "out" if rules["preset"] == "classic" else "places"}
