"""Learns how players choose for the judge's guesses, and writes durak_sim/guesses/factors.npy. It needs PyTorch, and
takes a few minutes.

It watches `master` and simple players, some of which slip. So `champion` and `master2` stay a fair test.
"""

import random
from typing import Any, NamedTuple

import numpy as np
import torch
from rounds import play_round, positions, true_hands
from torch import Tensor

from durak_sim.game.state import LEAD
from durak_sim.guesses.likings import (
    CARDS,
    FACTORS_FILE,
    SHARES_OF_SLIPS,
    SLIPS,
    STYLES,
    columns_of,
    factor_count,
    places_of_factors,
)
from durak_sim.rules import make_rules

SEED = 5
BATCHES = 100
ROUNDS_IN_A_BATCH = 300
PASSES = 12
RATE = 0.08
SHRINKING = 2e-6  # of the squared logarithms of the factors
# The clues of one player are not independent, as the model takes them to be. This power of the factors makes up for it.
# With it, chances of 80% came true about 8 times in 10 in other rounds of these players.
CAUTION = 0.75
TABLES: list[Any] = [
    *["teams"] * 6,
    *["duel"] * 2,
    "classic",
    "transfer",
    "online",
    {"preset": "teams", "transfer": True},
    {"preset": "teams", "deck": 52},
    {"preset": "duel", "deck": 24},
]
# Half of the players are of each style. The styles are not given to the learning, but they set its start.
PLAYERS = [
    ["master"] * 3 + ["veteran"],
    ["lowest", "thrifty", "thrifty", "pairs", "matcher", "taker", "hoarder", "counter"],
]
SLIPS_OF_PLAYERS = [0, 0, 0, 0.03, 0.1, 0.3]


class Batch(NamedTuple):
    """The moves that were possible at some clues. A trail is the clues of one player in one round."""

    places: Tensor  # of each move's factors
    clue_of_move: Tensor
    chosen: Tensor  # by clue: the number of the move that was made
    trail_of_clue: Tensor
    style_of_trail: Tensor


def batch(rng: random.Random) -> Batch:
    clues = []
    hands = []
    trail_of_clue = []
    style_of_trail: list[int] = []
    for _ in range(ROUNDS_IN_A_BATCH):
        rules = make_rules(rng.choice(TABLES))
        styles = [rng.randrange(len(PLAYERS)) for _ in range(rules.players)]
        table = [(rng.choice(PLAYERS[style]), rng.choice(SLIPS_OF_PLAYERS)) for style in styles]
        dealt, moves = play_round(rules, rng.getrandbits(60), table, in_match=rng.random() < 0.5)
        last = next(game for number, (game, _) in enumerate(positions(dealt, moves), 1) if number == len(moves))
        for style, trail in zip(styles, true_hands(dealt, last), strict=False):
            for clue, hand in trail:
                if hand & (clue.playable | clue.transferable):
                    clues.append(clue)
                    hands.append([hand])
                    trail_of_clue.append(len(style_of_trail))
            style_of_trail.append(style)

    columns = columns_of(clues)
    held = np.array(hands) & CARDS
    possible = np.hstack([held & columns.playable != 0, held & columns.transferable != 0, columns.phase != LEAD])
    is_its_card = columns.card == CARDS
    is_transfer = columns.is_transfer != 0
    made = np.hstack([is_its_card & ~is_transfer, is_its_card & is_transfer, columns.card == 0])
    playing, transferring, passing = places_of_factors(columns)
    no_factor = np.full((len(playing) - len(passing), *passing.shape[1:]), factor_count())
    places = np.concatenate([playing, transferring, np.concatenate([passing, no_factor])], axis=2)
    arrays = [
        places[:, possible],
        np.nonzero(possible)[0],
        np.flatnonzero(made[possible]),
        trail_of_clue,
        style_of_trail,
    ]
    return Batch(*(torch.as_tensor(np.array(array)) for array in arrays))


def log_chance(logs: Tensor, batch: Batch, knows_styles: bool) -> Tensor:
    """The mean logarithm of a move's chance, for a player of an unknown kind."""
    with_none = torch.nn.functional.pad(logs, (0, 0, 0, 1))
    likings = torch.nn.functional.embedding_bag(batch.places.T, with_none, mode="sum").double().exp()
    clues = len(batch.chosen)
    totals = torch.zeros(clues, STYLES, dtype=torch.float64).index_add(0, batch.clue_of_move, likings)
    shares = (likings[batch.chosen] / totals)[:, :, None]
    moves = torch.bincount(batch.clue_of_move)[:, None, None]
    slips = torch.tensor(SLIPS)
    by_clue = ((1 - slips) * shares + slips / moves).log()
    trails = len(batch.style_of_trail)
    by_trail = torch.zeros(trails, *by_clue.shape[1:], dtype=torch.float64).index_add(0, batch.trail_of_clue, by_clue)
    by_style = (by_trail + torch.tensor(SHARES_OF_SLIPS).log()).logsumexp(2)
    if knows_styles:
        return by_style[torch.arange(trails), batch.style_of_trail % STYLES].sum() / clues
    return (by_style.logsumexp(1) - np.log(STYLES)).sum() / clues


def learn() -> None:
    torch.set_num_threads(1)
    rng = random.Random(SEED)
    held_out, *batches = (batch(rng) for _ in range(BATCHES + 1))
    # What the styles share is learned from all moves, and only their differences from their own.
    shared = torch.zeros(factor_count(), 1, requires_grad=True)
    own = torch.zeros(factor_count(), STYLES, requires_grad=True)
    adam = torch.optim.Adam([shared, own])
    for number in range(PASSES):
        adam.param_groups[0]["lr"] = RATE * (1 - number / PASSES)
        for one in batches:
            adam.zero_grad()
            size = shared.square().sum() + own.square().sum()
            (SHRINKING * size - log_chance(shared + own, one, knows_styles=number < 2)).backward()
            adam.step()
        chance = log_chance(shared + own, held_out, knows_styles=False).exp().item()
        print(f"pass {number + 1}: a move's chance is {chance:.4f}, as a geometric mean", flush=True)
    np.save(FACTORS_FILE, (CAUTION * (shared + own)).exp().detach().numpy().T.copy())


if __name__ == "__main__":
    learn()
