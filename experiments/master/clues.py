"""Learns the factors of grandmaster's beliefs, and writes strategies/grandmaster.npy.

It watches master and simple styles play, so `champion` and `search` stay a fair test.
"""

from pathlib import Path
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from durak_sim.game.deal import deal_hands, first_attacker, shuffle_until_it_stands
from durak_sim.game.state import OVER, GameState, game_in, stock_size
from durak_sim.lookahead.worlds import World, advance, ask_policy
from durak_sim.native.intrinsics import count, each, mix, scratch
from durak_sim.networks.beliefs import CLUES, LEAST_ODDS, trail_of
from durak_sim.rules import make_rules
from durak_sim.strategies import master, matcher, pairs, taker, thrifty, veteran
from durak_sim.views.view import view_of

SEED, STEPS, BATCH, RATE, SHRINKING = 4, 1200, 384, 0.05, 3e-5
TABLES = [make_rules(name) for name in ("duel", "duel", "transfer", "duel", "teams", "duel")]
LONGEST_STOCK = 12
ROWS, COLUMNS = 48, 36  # the last decisions of a player, and the unseen cards


@numba.njit
def styled_move(world: World, style: int) -> int:
    if style < 4:
        return ask_policy(world, master)
    if style < 6:
        return ask_policy(world, veteran)
    if style < 7:
        return ask_policy(world, thrifty)
    if style < 8:
        return ask_policy(world, pairs)
    return ask_policy(world, taker) if style < 9 else ask_policy(world, matcher)


@numba.njit
def watch(world: World, key: int, clues: Any, kept: Any, drawn: Any, held: Any) -> None:
    """Fills each row with one player's trail, from another's seat. `held` is 1 for their cards, and -1 for no card."""
    game, row = game_in(world, 0), 0
    while row < len(held):
        key = mix(key, 100)
        shuffle_until_it_stands(game, key)
        deal_hands(game, first_attacker(game))
        stock, moves_more = mix(key, 101) % (LONGEST_STOCK + 1), mix(key, 102) % 6
        while game.phase != OVER and moves_more >= 0:
            moves_more -= stock_size(game) <= stock
            advance(world, styled_move(world, mix(key, 103 + game.seat) % 10))
        view = view_of(game, scratch(), game.legal)
        seat = (game.seat + 1 + mix(key, 99) % (view.players - 1)) % view.players
        if game.phase == OVER or not 0 < count(game.hands[seat] & view.unseen) < count(view.unseen):
            continue
        trail = trail_of(view, seat)
        if len(trail.kept) < ROWS:
            start = ROWS - len(trail.kept)
            drawn[row, start - 1] = view.rules.hand
            for at in range(len(trail.kept)):
                kept[row, start + at], drawn[row, start + at] = trail.kept[at], trail.drawn[at]
                for card in range(count(view.unseen)):
                    clues[row, start + at, card] = trail.clues[at, card]
            column = 0
            for card in each(view.unseen):
                held[row, column], column = card & game.hands[seat] != 0, column + 1
            row += 1


def batch(step: int) -> list[Tensor]:
    clues, held = np.zeros((BATCH, ROWS, COLUMNS), np.int64), np.full((BATCH, COLUMNS), -1, np.float32)
    kept, drawn = np.ones((BATCH, ROWS), np.float32), np.zeros((BATCH, ROWS), np.float32)
    watch(GameState.under(TABLES[step % len(TABLES)]).array, mix(SEED, step), clues, kept, drawn, held)
    used = int((held >= 0).sum(1).max())
    return list(map(torch.from_numpy, (clues[:, :, :used], kept, drawn, held[:, :used])))


def log_ways(odds: Tensor, size: Tensor) -> Tensor:
    """Of the sum, over all hands of a size, of the product of their cards' odds."""
    ways = torch.zeros(len(odds), int(size.max()) + 1, dtype=odds.dtype)
    ways[:, 0] = 1
    for column in odds.T:
        ways = ways + column[:, None] * torch.nn.functional.pad(ways[:, :-1], (1, 0))
    return ways.gather(1, size[:, None])[:, 0].log()


def gain(logs: Tensor, clues: Tensor, kept: Tensor, drawn: Tensor, held: Tensor) -> Tensor:
    """The mean logarithm of how much likelier the true hand is than under an even deal."""
    odds = torch.zeros_like(held)
    for row, factors in enumerate(logs.exp()[clues].unbind(1)):
        odds = odds * factors * kept[:, row, None] + drawn[:, row, None]
    odds, exists, size = odds.double() + LEAST_ODDS, (held >= 0).double(), (held > 0).sum(1)
    return ((odds.log() * (held > 0)).sum(1) - log_ways(odds * exists, size) + log_ways(exists, size)).mean()


def learn() -> None:
    torch.set_num_threads(1)
    logs = torch.zeros(CLUES, requires_grad=True)
    adam, gains = torch.optim.Adam([logs]), []
    for step in range(STEPS):
        adam.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
        adam.zero_grad()
        (SHRINKING * logs.square().sum() - (found := gain(logs, *batch(step)))).backward()
        adam.step()
        gains.append(found.item())
        if len(gains) % 120 == 0:
            print(f"{step + 1} steps: the true hand is {np.exp(np.mean(gains[-120:])):.2f} times as likely", flush=True)
    np.save(Path(__file__).resolve().parents[2] / "strategies" / "grandmaster.npy", logs.exp().detach().numpy())


if __name__ == "__main__":
    learn()
