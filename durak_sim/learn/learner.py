"""The network in PyTorch, its critic, and one step of learning by the policy gradient."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from durak_sim.learn.experience import MADE, OPTIONS, TRUTH_SIZE, TRUTH_SUIT_SIZE, Choices, Floats32, advantages
from durak_sim.learn.features import SUIT_SIZE
from durak_sim.learn.network import CONTEXT_WIDTH, SHAPES, Weights

CRITIC_SUIT_WIDTH, CRITIC_WIDTH, CRITIC_LAST_WIDTH = 32, 128, 32
CRITIC_SHAPES = {
    "true_trumps": (TRUTH_SUIT_SIZE, CRITIC_SUIT_WIDTH),
    "true_plain": (TRUTH_SUIT_SIZE, CRITIC_SUIT_WIDTH),
    "true_bias": (1, CRITIC_SUIT_WIDTH),
    "critic": (CONTEXT_WIDTH + 2 * CRITIC_SUIT_WIDTH + TRUTH_SIZE, CRITIC_WIDTH),
    "critic_bias": (1, CRITIC_WIDTH),
    "critic_last": (CRITIC_WIDTH, CRITIC_LAST_WIDTH),
    "critic_last_bias": (1, CRITIC_LAST_WIDTH),
    "value": (1, CRITIC_LAST_WIDTH),
}
GAE_LAMBDA = 0.7  # the λ of generalised advantages
CRITIC_SHARE = 2.0
MOMENTUM, DECAY = 0.9, 0.07


def _orthogonal(step: Tensor) -> Tensor:
    """Newton–Schulz steps, with the coefficients of the Muon optimiser (Jordan and others, 2024).

    PyTorch's own Muon takes them in bfloat16, which most processors can only imitate, slowly.
    """
    wide = step.T if step.shape[0] > step.shape[1] else step
    wide = wide / (wide.norm() + 1e-12)
    for _ in range(5):
        square = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide.T if step.shape[0] > step.shape[1] else wide


class Learner(nn.Module):
    def __init__(self, seed: int) -> None:
        super().__init__()
        random = torch.Generator().manual_seed(seed)

        def first(name: str, rows: int, columns: int) -> Tensor:
            spread = (
                0.0
                if name.endswith("bias")
                else 0.03
                if rows == 1
                else 0.25
                if rows in (SUIT_SIZE, TRUTH_SUIT_SIZE)
                else rows**-0.5
            )
            return spread * torch.randn(rows, columns, generator=random)

        self.parts = nn.ParameterDict({name: first(name, *shape) for name, shape in (SHAPES | CRITIC_SHAPES).items()})
        self._adopted = False
        self._matrices = {name: part for name, part in self.parts.items() if len(part) > 1}
        self._momenta = {name: torch.zeros_like(part) for name, part in self._matrices.items()}
        self._adam = torch.optim.Adam([part for part in self.parts.values() if len(part) == 1], betas=(0.9, 0.99))

    def weights(self) -> Weights:
        """As the compiled network reads them."""
        return np.concatenate([self.parts[name].detach().numpy().ravel() for name in SHAPES])

    @torch.no_grad()
    def adopt(self, weights: Weights) -> None:
        """The reverse of `weights`. The critic knows nothing yet, so it may no longer reshape the context."""
        self._adopted = True
        pieces = torch.tensor(weights).split([rows * columns for rows, columns in SHAPES.values()])
        for (name, shape), piece in zip(SHAPES.items(), pieces, strict=True):
            self.parts[name].copy_(piece.reshape(shape))

    def saved(self) -> dict[str, Any]:
        return {"parts": self.state_dict(), "momenta": self._momenta, "adam": self._adam.state_dict()}

    def restore(self, saved: dict[str, Any]) -> None:
        self.load_state_dict(saved["parts"])
        self._momenta = saved["momenta"]
        self._adam.load_state_dict(saved["adam"])

    def forward(self, choices: Choices) -> tuple[Tensor, Tensor, Tensor]:
        """Each move's worth, the choice that it belongs to, and the critic's value of each choice."""
        cards, position, true_cards, truth, facts, moves, suits = map(torch.from_numpy, choices)
        part, owners = self.parts, torch.repeat_interleave(facts[:, OPTIONS])

        def by_suit(cards: Tensor, trumps: str, plain: str, biases: tuple[str, str]) -> list[Tensor]:
            names = [(trumps, biases[0]), *[(plain, biases[1])] * 3]
            return [
                torch.addmm(part[bias], cards[:, suit], part[name]).relu_() for suit, (name, bias) in enumerate(names)
            ]

        vectors = by_suit(cards, "trumps", "plain", ("trumps_bias", "plain_bias"))
        inputs = torch.cat([vectors[0], vectors[1] + vectors[2] + vectors[3], position], 1)
        context = torch.addmm(part["context_bias"], inputs, part["context"]).relu_()
        start = torch.addmm(part["move_bias"], context, part["from_context"])
        of_suit = torch.cat([*vectors, torch.zeros_like(vectors[0])]).index_select(0, suits * len(facts) + owners)
        hidden = (
            start.index_select(0, owners).addmm_(moves, part["from_move"]).addmm_(of_suit, part["from_suit"]).relu_()
        )
        worths = torch.addmm(part["last_bias"], hidden, part["last"]).relu_() @ part["worth"][0]

        true = by_suit(true_cards, "true_trumps", "true_plain", ("true_bias", "true_bias"))
        seen = torch.cat(
            [context.detach() if self._adopted else context, true[0], true[1] + true[2] + true[3], truth], 1
        )
        judged = torch.addmm(part["critic_bias"], seen, part["critic"]).relu_()
        judged = torch.addmm(part["critic_last_bias"], judged, part["critic_last"]).relu_()
        return worths, owners, torch.tanh(judged @ part["value"][0])

    def learn_from(self, choices: Choices, results: Floats32, entropy_bonus: float) -> None:
        """Adds to the gradient. `results` runs from -1 to 1, by game and seat; `entropy_bonus` rewards varied play."""
        worths, owners, values = self(choices)
        size, facts = len(values), torch.from_numpy(choices.facts)
        gains = torch.from_numpy(advantages(choices.facts, values.detach().numpy(), results, GAE_LAMBDA))
        worths = (
            worths - torch.zeros(size).scatter_reduce_(0, owners, worths.detach(), "amax", include_self=False)[owners]
        )
        logs = worths - torch.zeros(size).index_add_(0, owners, worths.exp()).log().index_select(0, owners)
        made = logs.index_select(0, facts[:, OPTIONS].cumsum(0) - facts[:, OPTIONS] + facts[:, MADE])
        # The reward for variety goes to the move that was made, since the unlikely ones are not among the rows.
        surprise = torch.zeros(size).index_add_(0, owners, logs.exp() * logs) - made
        credit = gains / (gains.square().mean().sqrt() + 1e-3) + entropy_bonus * surprise.detach()
        policy = -(made * credit).mean()
        (policy + CRITIC_SHARE * (values - values.detach() - gains).square().mean()).backward()

    @torch.no_grad()
    def step(self, rate: float, players_share: float = 1.0) -> None:
        """The player, unlike the critic, goes only `players_share` of the way."""
        before = {name: self.parts[name].clone() for name in SHAPES if players_share < 1}
        for name, matrix in self._matrices.items():
            if (slope := matrix.grad) is not None:
                ahead = slope.lerp(self._momenta[name].lerp_(slope, 1 - MOMENTUM), MOMENTUM)
                matrix.mul_(1 - rate * DECAY).sub_(_orthogonal(ahead), alpha=0.2 * rate * max(matrix.shape) ** 0.5)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for name, old in before.items():
            self.parts[name].lerp_(old, 1 - players_share)
        self.zero_grad()
