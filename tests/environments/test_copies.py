"""A copy or a pickle of a Game, an Env or the PettingZoo env is independent, and goes on alike."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import FIRST_MOVE, bot, plugin, program
from games import rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st

import durak_sim
from durak_sim import Env, Game, InputError

COPIERS = [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))]
COUNTING = """
class Counting(Bot):
    def __init__(self):
        self.asked = []

    def choose(self, turn):
        self.asked.append(len(turn.events))
        return turn.moves[sum(self.asked) % len(turn.moves)]
"""


def go_on(thing, steps, player="random"):
    """Makes seeded moves, and returns all that was seen."""
    seen = []
    for _ in range(steps):
        if isinstance(thing, Game) and not thing.over:
            seen.append((thing.turn.events, str(thing.turn)))
            thing.play(thing.ask(player))
        elif isinstance(thing, Env):
            state = thing.step(105 - thing._mask[:, ::-1].argmax(1) if len(seen) % 3 else thing._mask.argmax(1))
            seen.append([array.tolist() for array in state])
        elif not isinstance(thing, Game):
            if not thing.agents:
                thing.reset()
            observed, reward, over, _, _ = thing.last()
            seen.append((observed["observation"].tolist(), reward))
            thing.step(None if over else observed["action_mask"].argmax())
    return [*seen, thing.record(), thing.scores] if isinstance(thing, Game) else seen


def begun(kind, rules, seed):
    if kind == "game":
        return Game(rules, seed)
    if kind == "pettingzoo":
        (env := durak_sim.pettingzoo.env(rules)).reset(seed=seed)
    else:
        (env := Env(rules, 3, seed, {1: "taker:until_stock=3"}, unit=kind)).reset()
    return env


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.sampled_from(["game", "round", "match", "pettingzoo"]),
    rule_sets(),
    st.integers(0, 2**63 - 1),
    st.integers(0, 80),
    st.sampled_from(COPIERS),
)
def test_a_copy_at_any_moment_is_independent_and_goes_on_alike(kind, rules, seed, moment, copier):
    original, never_copied = begun(kind, rules, seed), begun(kind, rules, seed)
    assert go_on(original, moment) == go_on(never_copied, moment)
    twin = copier(original)
    assert go_on(copier(twin), 100) == go_on(twin, 100) == go_on(original, 100) == go_on(never_copied, 100)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_keeps_what_a_bot_remembers_and_starts_its_own_program(copier):
    for player in (bot("counting.py", COUNTING), program("first.py")):
        go_on(game := Game("duel"), 9, player)
        assert go_on(copier(game), 500, player) == go_on(game, 500, player)
        assert game.over


@pytest.mark.slow
def test_a_pickle_goes_on_alike_in_another_process():
    things = [begun(kind, "transfer", 5) for kind in ("game", "match", "pettingzoo")]
    things.append(Env("duel", 4, players={0: plugin("first.py", FIRST_MOVE)}))
    things[-1].reset()
    bot("counting.py", COUNTING)
    for thing in things:
        go_on(thing, 7, "counting.py")
    Path("first.py").unlink()
    script = f"""
import pickle, sys
sys.path += {[str(folder) for folder in Path(__file__).parents[:2]]!r}
from test_copies import go_on
pickle.dump([go_on(thing, 90, "counting.py") for thing in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
"""
    there = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(things))
    assert pickle.loads(there) == [go_on(thing, 90, "counting.py") for thing in things]


@pytest.mark.parametrize("copier", COPIERS)
def test_a_turn_and_an_env_that_has_not_begun_can_be_copied(copier):
    turn = Game().turn
    assert (copier(turn).moves, str(copier(turn.view))) == (turn.moves, str(turn))
    assert all(map(np.array_equal, copier(Env(games=2)).reset(), Env(games=2).reset()))


def test_pettingzoo_envs_that_were_never_seeded_deal_differently():
    def start(env, **seed):
        env.reset(**seed)
        return env.last()[0]["observation"].tobytes()

    envs = [first := durak_sim.pettingzoo.env(), copy.deepcopy(first), durak_sim.pettingzoo.env()]
    assert len({start(env) for env in envs}) == 3
    assert len({(start(env, seed=4), start(env)) for env in envs}) == 1


@pytest.mark.parametrize("spec", [["lowest"], {"a": "lowest"}, ("lowest", []), None, 3])
def test_a_game_refuses_what_is_no_player(spec):
    with pytest.raises(InputError, match="is not a strategy"):
        Game().ask(spec)
