"""One seat as Gymnasium's environments, and compiled opponents in PettingZoo."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import api_test

import durak_sim
from durak_sim.gymnasium import env, vector_env
from durak_sim.rules import PRESETS


def reward_of(game):
    """Of the first legal action at every step."""
    while not (outcome := game.step(game.action_masks().argmax()))[2]:
        assert outcome[1] == 0
    return outcome[1]


def first_move_against_thrifty(rules, seed, number):
    game = durak_sim.Game(rules, seed, number)
    while not game.over:
        game.play(game.turn.moves[0] if game.turn.seat == 0 else game.ask("thrifty"))
    return 2 * game.scores[0] - 1


@pytest.mark.parametrize("rules", PRESETS)
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # the garbage of earlier tests can give those
def test_gymnasium_accepts_it(rules):
    check_env(env(rules, "thrifty"))


def test_it_plays_the_seeds_games_alone_and_as_a_vector():
    expected, game, rewards = (
        [first_move_against_thrifty("classic", 5, n) for n in range(1, 9)],
        env("classic", "thrifty"),
        [],
    )
    for seed in [5, *[None] * 7]:
        game.reset(seed=seed)
        rewards.append(reward_of(game))
    assert rewards == pytest.approx(expected)
    games, found = RecordEpisodeStatistics(vector_env(4, "classic", "thrifty")), [[], [], [], []]
    infos = games.reset(seed=5)[1]
    while min(map(len, found)) < 2:
        *_, ended, _, infos = games.step(infos["action_mask"].argmax(axis=1))
        for row in np.flatnonzero(ended):
            found[row].append(infos["episode"]["r"][row])
    assert [row[n] for n in (0, 1) for row in found] == pytest.approx(expected)


def test_a_forbidden_action_loses_that_game_and_no_other():
    games, usual = vector_env(2, "duel", "lowest"), vector_env(2, "duel", "lowest")
    for one in (games, usual):
        one.reset(seed=1)
    legal = games.action_masks().argmax(axis=1)
    seen, rewards, ended, _, infos = games.step([0, legal[1]])
    assert (rewards.tolist(), ended.tolist(), infos["illegal"].tolist()) == ([-1, 0], [True, False], [True, False])
    assert np.array_equal(seen[1], usual.step(legal)[0][1])
    next_deal = games.step(games.action_masks().argmax(axis=1))[0][0]
    assert np.array_equal(next_deal, vector_env(3, "duel", "lowest").reset(seed=1)[0][2])
    game = env("duel", "lowest")
    game.reset()
    assert game.step(0)[1:3] == (-1, True)
    with pytest.raises(ResetNeeded):
        game.step(0)


def test_a_copy_goes_on_alike():
    game = env("duel", "random")
    game.reset(seed=2)
    twins = copy.deepcopy(game), pickle.loads(pickle.dumps(game))
    ends = [(reward_of(one), one.reset()[0].tolist()) for one in (game, *twins)]
    assert ends[0] == ends[1] == ends[2]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoo_seats_compiled_opponents():
    game = durak_sim.pettingzoo.env("classic", players=dict.fromkeys((1, 2, 3), "thrifty"))
    game.reset(seed=5)
    for _ in game.agent_iter():
        seen, reward, over, _, _ = game.last()
        game.step(None if over else seen["action_mask"].argmax())
    assert (game.possible_agents, reward) == (["player_0"], first_move_against_thrifty("classic", 5, 1))
    api_test(durak_sim.pettingzoo.env("teams", players={0: "lowest", 2: "random"}), 100)


def test_a_mask_resets_only_its_games():
    games, mask = vector_env(4, "duel", "thrifty"), np.array([True, False, False, True])
    first, _ = games.reset(seed=1)
    later = games.step(games.action_masks().argmax(axis=1))[0]
    seen, infos = games.reset(seed=1, options={"reset_mask": mask})
    assert np.array_equal(seen, np.where(mask[:, None], first, later))
    assert infos["_action_mask"].tolist() == mask.tolist()
    assert (games.reset(options={"reset_mask": mask})[0] != seen).any(axis=1).tolist() == mask.tolist()
    with pytest.raises(ValueError, match="reset_mask must be 4 booleans"):
        games.reset(options={"reset_mask": mask[:2]})


def test_a_list_gives_each_game_its_own_seed():
    games, one = vector_env(3, "duel", "thrifty"), env("duel", "thrifty")
    assert np.array_equal(games.reset(seed=[7, 3, 7])[0], [one.reset(seed=seed)[0] for seed in (7, 3, 7)])
    assert np.array_equal(games.reset(seed=[None, 7, None])[0][1], one.reset(seed=7)[0])
    with pytest.raises(ValueError, match="each of the 3 games, not 2"):
        games.reset(seed=[1, 2])


@pytest.mark.parametrize("make", [env, lambda: vector_env(2)])
def test_a_shallow_copy_has_a_game_of_its_own(make):
    (game := make()).reset(seed=1)
    twin, action = copy.copy(game), game.action_masks().argmax(axis=-1)
    assert np.array_equal(twin.step(action)[0], game.step(action)[0])
