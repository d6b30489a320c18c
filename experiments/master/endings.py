"""Trains master2's network for endings: python experiments/master/endings.py.

It carries on from its checkpoint, and at the end writes strategies/master2_endings.npy.
"""

import io
import time
from itertools import cycle
from random import Random
from typing import Any

import numba
import numpy as np
import torch
from ending_positions import Critic, Positions, against_master, practise
from numpy.typing import NDArray
from torch import Tensor
from train import FOLDER, ROOT, random_rules

from durak_sim.common.files import write_file
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import count, each, mix
from durak_sim.native.layers import floats_from
from durak_sim.networks.ending_features import MOST_CARDS
from durak_sim.networks.endings import ANY_MOVE, PASSING, POOLED, SHAPES, STAGES, TO_RANK, TO_SUIT, WIDTH, exchange
from durak_sim.rules import Rules, make_rules
from durak_sim.training.learner import step_matrix

SEED, RATE, WARM_STEPS = 15, 0.004, 100
PASSES, SAVE_EVERY = 100, 10  # a pass fills the store with new positions, part by part
PARTS, PART_ROWS, STEPS, BATCH = 16, 8192, 12, 1024  # after each part, so many steps on rows from the whole store
ORDER_SHARE = 4.0  # of the loss, for the differences between a position's moves, which are all that decides play
# A layer skips the inputs that are zero, so a share of the loss asks for many. It rises once the network plays well.
EARLY_PASSES, EARLY_DENSITY_SHARE, DENSITY_SHARE, DENSITY_ROWS = 40, 0.004, 0.016, 1024
TRIAL_DEALS = 4_000
CHECKPOINT = FOLDER / "endings.pt"


@numba.njit
def forward_rows(cards: Any, attackers: Any, vectors: Any, rows: Any, pooled: Any) -> None:
    place = 0
    for n in range(len(cards)):
        first = place
        for card in each(cards[n]):
            row, vector = floats_from(rows, place * 2 * WIDTH), floats_from(vectors, place * WIDTH)
            pool = floats_from(pooled, n * 2 * WIDTH + (0 if card & attackers[n] else WIDTH))
            for at in range(WIDTH):
                row[at] = vector[at] if vector[at] > 0 else np.float32(0)
            for at in range(WIDTH):
                pool[at] += np.float32(POOLED) * row[at]
            place += 1
        exchange(cards[n], floats_from(rows, first * 2 * WIDTH), TO_RANK, TO_RANK + TO_SUIT)


@numba.njit
def backward_rows(cards: Any, attackers: Any, vectors: Any, rows: Any, pooled: Any, slopes: Any) -> None:
    place, spare = 0, np.empty((MOST_CARDS, 2 * WIDTH), np.float32)
    for n in range(len(cards)):
        for k in range(count(cards[n])):
            for at in range(WIDTH):
                spare[k, at] = rows[place + k, WIDTH + at]
        exchange(cards[n], floats_from(spare, 0), TO_RANK + TO_SUIT, TO_RANK)
        k = 0
        for card in each(cards[n]):
            pool = pooled[n, (0 if card & attackers[n] else WIDTH) :]
            for at in range(WIDTH):
                slope = rows[place, at] + spare[k, WIDTH + at] + np.float32(POOLED) * pool[at]
                slopes[place, at] = slope if vectors[place, at] > 0 else np.float32(0)
            place, k = place + 1, k + 1


class Gathering(torch.autograd.Function):
    """The cards' rows and the pooled vectors of a stage. Its gradient is the same exchange, with each suit reversed."""

    @staticmethod
    def forward(context: Any, vectors: Tensor, cards: Any, attackers: Any) -> tuple[Tensor, Tensor]:
        context.given = cards, attackers, vectors.detach().numpy()
        rows, pooled = torch.empty(len(vectors), 2 * WIDTH), torch.zeros(len(cards), 2 * WIDTH)
        forward_rows(*context.given, rows.numpy(), pooled.numpy())
        return rows, pooled

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor, None, None]:
        slopes = torch.empty(len(given[0]), WIDTH)
        backward_rows(*context.given, *(slope.contiguous().numpy() for slope in given), slopes.numpy())
        return slopes, None, None


def forward(parts: dict[str, Tensor], positions: Positions, batch: NDArray[np.int64]) -> tuple[Tensor, Tensor, Tensor]:
    """The worth of each judged move, the place in the batch of its position, and the density of the layers' inputs."""
    cards, attackers = positions.cards[batch], positions.attackers[batch]
    owned, places = np.nonzero(np.arange(MOST_CARDS) < np.bitwise_count(cards)[:, None])
    owners, chances = torch.from_numpy(owned), positions.chances[batch[owned], places]
    whole = torch.from_numpy(positions.whole[batch]) @ parts["first_whole"]
    vectors = torch.from_numpy(positions.by_card[batch[owned], places]) @ parts["first_card"]
    density = torch.zeros(())
    judged, kinds = map(torch.from_numpy, np.nonzero(~np.isnan(chances)))
    for stage in range(STAGES):
        rows, pooled = Gathering.apply(vectors, cards, attackers)
        some = rows[:DENSITY_ROWS]
        density = density + some.mean() / some.square().mean().sqrt()
        if stage == STAGES - 1:
            vectors, rows, owners = (each_card.index_select(0, judged) for each_card in (vectors, rows, owners))
        whole = whole.addmm(torch.cat([whole.relu(), pooled], 1), parts[f"whole{stage}"])
        told = (whole.relu() @ parts[f"from_whole{stage}"]).index_select(0, owners)
        vectors = told.add_(vectors).addmm_(rows, parts[f"card{stage}"])
    whole = whole.relu().index_select(0, owners)
    sources = torch.where((kinds == PASSING)[:, None], whole, vectors.relu())
    worths = (sources * parts["worth"].index_select(0, kinds)).sum(1) + whole @ parts["worth"][ANY_MOVE]
    return worths, owners, density


def loss_of(parts: dict[str, Tensor], positions: Positions, batch: NDArray[np.int64], density_share: float) -> Tensor:
    (worths, owners, density), chances = forward(parts, positions, batch), positions.chances[batch]
    targets = torch.from_numpy(chances[~np.isnan(chances)])
    errors, zeros = worths.sigmoid() - targets, torch.zeros(len(batch))
    shared = zeros.index_add(0, owners, errors) / zeros.index_add(0, owners, torch.ones_like(errors))
    surprise = torch.nn.functional.binary_cross_entropy_with_logits(worths, targets)
    return density_share * density + surprise + ORDER_SHARE * (errors - shared.index_select(0, owners)).square().mean()


def tables(random: Random) -> list[Rules]:
    usual = [*["duel"] * 7, *["transfer"] * 4, "online", "teams", "classic"]
    odd = [random_rules(random, 2, False) for _ in range(2)]
    return [*map(make_rules, usual), make_rules("classic", {"players": random.choice([3, 6])}), *odd]


def first_spread(name: str, rows: int) -> float:
    return 0.3 if name.startswith("first") else 0.02 if name == "worth" else 0.4 / rows**0.5


class Training:
    def __init__(self) -> None:
        torch.manual_seed(SEED)
        self.parts = {name: first_spread(name, size[0]) * torch.randn(size) for name, size in SHAPES.items()}
        self.momenta = {name: torch.zeros(size) for name, size in SHAPES.items() if name != "worth"}
        self.positions, self.passes = Positions.with_room_for(PARTS * PART_ROWS), 0
        self.adam = torch.optim.Adam([self.parts["worth"]], betas=(0.9, 0.99))
        if CHECKPOINT.exists():
            vars(self).update(torch.load(CHECKPOINT, weights_only=False))
        for part in self.parts.values():
            part.requires_grad_()

    def critic(self) -> Critic:
        return Critic.of(torch.cat([part.detach().ravel() for part in self.parts.values()]).numpy())

    def fill(self, part: int) -> None:
        critic, row = self.critic(), part % PARTS * PART_ROWS
        worlds, stop = [GameState.under(rules).array for rules in tables(Random(part))], row + PART_ROWS
        for deal, world in enumerate(cycle(worlds)):
            if (row := practise(world, mix(mix(SEED, part), deal), critic, self.positions, row, stop)) == stop:
                return

    def step(self, number: int) -> None:
        rate = RATE * min(1.01 - number / (PASSES * PARTS * STEPS), (number + 1) / WARM_STEPS)
        filled = min(number // STEPS + 1, PARTS) * PART_ROWS
        batch = np.random.default_rng([SEED, number]).choice(filled, BATCH, False)
        density_share = EARLY_DENSITY_SHARE if self.passes < EARLY_PASSES else DENSITY_SHARE
        loss = loss_of(self.parts, self.positions, batch, density_share)
        for (name, part), slope in zip(
            self.parts.items(), torch.autograd.grad(loss, [*self.parts.values()]), strict=True
        ):
            if name in self.momenta:
                step_matrix(part, slope, self.momenta[name], rate)
            else:
                part.grad, self.adam.param_groups[0]["lr"] = slope, rate
                self.adam.step()

    def one_pass(self) -> None:
        for part in range(self.passes * PARTS, (self.passes + 1) * PARTS):
            self.fill(part)
            for number in range(part * STEPS, (part + 1) * STEPS):
                self.step(number)
        self.passes += 1

    def save(self) -> None:
        torch.save(vars(self), buffer := io.BytesIO())
        write_file(CHECKPOINT, buffer.getvalue())


def train() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    training = Training()
    while training.passes < PASSES:
        training.one_pass()
        if training.passes % SAVE_EVERY == 0:
            training.save()
            worlds = {name: GameState.under(make_rules(name)).array for name in ("duel", "transfer")}
            scores = (
                f"{name} {against_master(world, 0, training.critic(), TRIAL_DEALS):.1%}"
                for name, world in worlds.items()
            )
            print(f"{training.passes} passes, {time.process_time():.0f} s of processor time:", *scores, flush=True)
    np.save(ROOT / "strategies" / "master2_endings.npy", training.critic().weights.astype(np.float16))


if __name__ == "__main__":
    train()
