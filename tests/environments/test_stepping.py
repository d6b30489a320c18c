"""Game, Env, the PettingZoo adapter, and the rows of single decisions."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import bot, cli, contents, program, refused
from games import recorded, rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st

import durak_sim
from durak_sim import Env, Game, InputError, make_view
from durak_sim.game.notation import NAMES
from durak_sim.lookahead import sample
from durak_sim.players.messages import turn_line
from durak_sim.rules import PRESETS
from durak_sim.views.flat import flat_view_of
from durak_sim.views.observation import observe
from durak_sim.views.view import snapshot

pytestmark = pytest.mark.usefixtures("undrawn", "one_host")


def test_a_game_is_that_of_run():
    game = Game(rules="transfer", number=7)
    assert (game.scores, "ending" in game.record()) == (None, False)
    while not game.over:
        game.play(game.ask("random"))
    assert game.record() == {key: value for key, value in recorded("transfer", 7).items() if key != "strategies"}
    assert game.scores == [1 - (place - np.mean(game.record()["places"]) + 0.5) for place in game.record()["places"]]
    with pytest.raises(InputError, match="is over"):
        game.play("pass")


def test_a_game_asks_any_kind_of_player():
    bot("bots.py", "class A(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    bot("batch.py", "class B(BatchBot):\n    choose = lambda self, batch: batch.mask.argmax(1)")
    game, players = Game(), ["bots.py", "batch.py", program("program.py")]
    while not game.over:
        assert {game.ask(player) for player in players} == {game.turn.moves[0]}
        game.play(game.turn.moves[0])


def test_an_illegal_move_changes_nothing():
    game, env = Game(rules="duel", number=3), Env(rules="duel", games=4)
    before, state = turn_line(game.turn), env.reset()
    with pytest.raises(InputError, match=r"'take' is not a legal move in game 3\. Position"):
        game.play("take")
    assert turn_line(game.turn) == before
    actions = state.mask.argmax(axis=1)
    for wrong in (104, -1, 106):
        with pytest.raises(InputError, match=f"action {wrong} is illegal in game 2"):
            env.step([*actions[:2], wrong, actions[3]])
    with pytest.raises(InputError, match="4 whole numbers"):
        env.step(actions * 1.0)
    after = env.step(actions)
    env.reset()
    assert all(map(np.array_equal, after, env.step(actions)))


def test_env_plays_the_deals_of_run_and_goes_straight_on():
    env, scores = Env(rules="duel", games=5, players={1: "champion"}), {}
    state, deals = env.reset(), np.arange(5)
    while deals.min() < 15:
        assert not state.seat.any()
        state = env.step(state.mask.argmax(axis=1))
        scores |= dict(zip(deals[state.done].tolist(), state.scores[state.done].tolist(), strict=True))
        deals += 5 * state.done
    for deal in range(15):
        game = Game(rules="duel", number=deal + 1)
        while not game.over:
            game.play(game.ask("champion") if game.turn.seat else game.turn.moves[0])
        assert game.scores == scores[deal]


def test_the_observation_is_what_the_manual_says():
    game = Game(rules="duel")
    while game.turn.bout < 3 or game.turn.phase != "defend":
        game.play(game.turn.moves[-1])
    turn, (observation,) = game.turn, observe(game._driver.flat_views, 2)[0]
    planes = [[NAMES[card] for card in np.flatnonzero(plane)] for plane in observation[: 11 * 52].reshape(11, 52)]
    attack, me, other = [turn.table[0]["attack"]], turn.seat, 1 - turn.seat
    trumps = [name for name in NAMES[16:] if name[1] == turn.trump[1]]
    assert planes == [
        turn.hand,
        trumps,
        [turn.trump],
        attack,
        attack,
        attack,
        [],
        turn.discards,
        turn.unseen,
        turn.known[me],
        turn.known[other],
    ]
    seats = [turn.counts[me] / 8, 0, 0, 1, 0, 1, turn.counts[other] / 8, 0, 1, 0, 0, 1]
    assert observation[11 * 52 :].tolist() == [0, 0, 1, 0, 0, turn.stock / 32, turn.room / 8, 3 / 32, 3 / 128, *seats]


@settings(max_examples=20)
@given(rule_sets(), st.integers(1, 10**9))
def test_redealing_the_hidden_cards_changes_no_observation_and_no_message(rules, number):
    game = Game(rules=rules, number=number)
    while not game.over and game.turn.bout < 12:
        true, driver = game._state, game._driver
        before, kept = (turn_line(game.turn), observe(driver.flat_views, rules["players"])), true.array.copy()
        world = type(true)(sample(snapshot(true), 1))
        true.hands[:], true.top[:] = world.hands, world.top
        driver.flat_views[:] = flat_view_of(true)
        assert turn_line(game.turn) == before[0]
        assert all(map(np.array_equal, observe(driver.flat_views, rules["players"]), before[1]))
        sent = json.loads(before[0])
        assert sent == {key: getattr(game.turn, key) for key in sent.keys() - {"type"}} | {"type": "turn"}
        true.array[:] = kept
        game.play(game.ask("random"))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("preset", PRESETS)
def test_pettingzoo_accepts_the_adapter(preset):
    from pettingzoo.test import api_test, seed_test

    api_test(durak_sim.pettingzoo.env(rules=preset), num_cycles=200)
    seed_test(lambda: durak_sim.pettingzoo.env(rules=preset), num_cycles=200)


def test_a_view_prints_as_a_position():
    text = str(make_view("TS AH", "6H", "9D/TD 9S", counts=[2, 4], stock=5))
    assert text == (
        "Position: bout 1, seat 0 to defend; hand TS AH; table 9D/TD 9S; trump 6H; stock 5; hands of 2, 4. "
        "Seat 1 attacks, and seat 0 defends. Known: no card of the others. Legal: beat TS, beat AH, take."
    )


def test_the_rows_of_moves_are_the_recorded_steps():
    rules = {"preset": "transfer", "target": 2}
    result = durak_sim.match(
        "random", "lowest", rules=rules, matches=40, per_move=True, per_game=True, record="games.jsonl"
    )
    rounds = list(map(json.loads, Path("games.jsonl").read_text("utf-8").splitlines()))
    steps = [
        (
            line["game"],
            line["round"],
            number,
            step["seat"],
            line["strategies"][step["seat"]],
            step["move"],
            len(step["legal"]),
        )
        for line in rounds
        for number, step in enumerate(line["steps"], 1)
    ]
    moves, masks = result.moves, np.stack(result.moves["mask"])
    shown = moves[["game", "round", "step", "seat", "strategy", "move"]].assign(legal=masks.sum(axis=1))
    assert list(shown.itertuples(index=False, name=None)) == steps
    assert masks[np.arange(len(moves)), moves.action].all()
    assert moves[moves.seat == 1].groupby("game").score.first().tolist() == result.games.score_1.tolist()


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_the_rows_of_moves_survive_an_interruption(cut_short):
    line = "run random thrifty --games 600 --per-move"
    cut_short(f"{line} --out resumed", 200)
    cli(f"{line} --out resumed")
    cli(f"{line} --out whole")
    assert contents("resumed") == contents("whole")
    loaded = durak_sim.load("whole")
    assert (loaded.games, loaded.moves.game.nunique(), cli("verify whole").code) == (None, 600, 0)
    refused(line, "--out")
