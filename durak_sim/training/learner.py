"""The network in PyTorch, its critic, and one step of learning by the policy gradient."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from durak_sim.networks.features import POSITION_SIZE
from durak_sim.networks.weights import Weights, Widths, in_a_row, matrices_of, shapes
from durak_sim.training.experience import MADE, OPTIONS, TRUTH_SIZE, TRUTH_SUIT_SIZE, Experience, Floats32, advantages

CRITIC_SUIT_WIDTH = 32
CRITIC_WIDTH = 128
CRITIC_LAST_WIDTH = 32
CRITIC_SHARE = 2.0
MOMENTUM = 0.9
DECAY = 0.07
PADDED_ROWS = 256  # in bfloat16 each new shape of a product is compiled, so rows come in multiples of this

Gradient = tuple[Tensor, ...]  # a tensor for each part


def _critic_shapes(widths: Widths) -> dict[str, tuple[int, int]]:
    return {
        "true_trumps": (TRUTH_SUIT_SIZE, CRITIC_SUIT_WIDTH),
        "true_plain": (TRUTH_SUIT_SIZE, CRITIC_SUIT_WIDTH),
        "true_bias": (1, CRITIC_SUIT_WIDTH),
        "critic": (widths.context + 2 * CRITIC_SUIT_WIDTH + TRUTH_SIZE, CRITIC_WIDTH),
        "critic_bias": (1, CRITIC_WIDTH),
        "critic_last": (CRITIC_WIDTH, CRITIC_LAST_WIDTH),
        "critic_last_bias": (1, CRITIC_LAST_WIDTH),
        "value": (1, CRITIC_LAST_WIDTH),
    }


def _first_spread(name: str, rows: int) -> float:
    if name.endswith("bias"):
        return 0.0
    if rows == 1:
        return 0.03
    return 0.25 if name.endswith(("trumps", "plain")) else float(rows**-0.5)


def _as_tensor(array: NDArray[Any], kind: torch.dtype, multiple: int) -> Tensor:
    """The array as a tensor, with rows of zeros added up to a `multiple`."""
    tensor = torch.empty((len(array) + -len(array) % multiple, *array.shape[1:]), dtype=kind)
    tensor[: len(array)] = torch.from_numpy(array)
    tensor[len(array) :] = 0
    return tensor


def _orthogonal(step: Tensor) -> Tensor:
    """Makes a step orthogonal by Newton–Schulz, with the coefficients of Muon (Jordan and others, 2024).

    PyTorch's own Muon takes them in bfloat16, which most processors can only imitate, slowly.
    """
    wide = step.T if step.shape[0] > step.shape[1] else step
    wide = wide / (wide.norm() + 1e-12)
    for _ in range(5):
        square = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide.T if step.shape[0] > step.shape[1] else wide


def step_matrix(part: Tensor, slope: Tensor, momentum: Tensor, rate: float, kind: torch.dtype = torch.float32) -> None:
    ahead = slope.lerp(momentum.lerp_(slope, 1 - MOMENTUM), MOMENTUM)
    part.data.mul_(1 - rate * DECAY).sub_(_orthogonal(ahead.to(kind)), alpha=0.2 * rate * max(part.shape) ** 0.5)


class Learner(nn.Module):
    """The network and its critic. `bfloat16` makes the products three times as fast, where a processor has it."""

    def __init__(self, seed: int, widths: Widths, bfloat16: bool = False) -> None:
        super().__init__()
        random = torch.Generator().manual_seed(seed)
        every = shapes(widths) | _critic_shapes(widths)
        self.parts = nn.ParameterDict(
            {name: _first_spread(name, size[0]) * torch.randn(size, generator=random) for name, size in every.items()}
        )
        self.widths = widths
        self._kind = torch.bfloat16 if bfloat16 else torch.float32
        self.critic_shapes_context = True
        self._momenta = {name: torch.zeros_like(part) for name, part in self.parts.items() if len(part) > 1}
        self._adam = torch.optim.Adam([part for part in self.parts.values() if len(part) == 1], betas=(0.9, 0.99))

    def weights(self) -> Weights:
        """The player's weights, as the compiled network reads them."""
        return in_a_row(self.widths, {name: part.detach().numpy() for name, part in self.parts.items()})

    @torch.no_grad()
    def adopt(self, weights: Weights) -> None:
        """Plays as a network that is no wider. Its further units start at random, and no old unit reads them yet."""
        matrices = matrices_of(weights)
        old = matrices["trumps"].shape[1]
        new = self.widths.suit
        into_context = [*range(old), *range(new, new + old), *range(2 * new, 2 * new + POSITION_SIZE)]
        for name, matrix in matrices.items():
            part = self.parts[name]
            (rows, columns) = matrix.shape
            part[:, : part.shape[1] if name == "worth" else columns] = 0
            part[into_context if name == "context" else range(rows), :columns] = torch.tensor(matrix)

    def saved(self) -> dict[str, Any]:
        return {"parts": self.state_dict(), "momenta": self._momenta, "adam": self._adam.state_dict()}

    def restore(self, saved: dict[str, Any]) -> None:
        self.load_state_dict(saved["parts"])
        self._momenta = saved["momenta"]
        self._adam.load_state_dict(saved["adam"])

    def forward(self, choices: Experience) -> tuple[Tensor, Tensor, Tensor]:
        """Each move's worth, the choice that it belongs to, and the critic's value of each choice."""
        kind = self._kind
        rows = 1 if self._kind == torch.float32 else PADDED_ROWS
        cards, position, true_cards, truth, moves = (
            _as_tensor(getattr(choices, name), kind, rows)
            for name in ("cards", "position", "true_cards", "truth", "moves")
        )
        owned_by = np.repeat(np.arange(len(choices.facts)), choices.facts[:, OPTIONS])
        owners, suits = (_as_tensor(array, torch.int64, rows) for array in (owned_by, choices.suits))
        part = {name: part.to(kind) for name, part in self.parts.items()}

        def by_suit(cards: Tensor, trumps: str, plain: str, biases: tuple[str, str]) -> list[Tensor]:
            names = [(trumps, biases[0]), *[(plain, biases[1])] * 3]
            return [
                torch.addmm(part[bias], cards[:, suit], part[name]).relu_() for suit, (name, bias) in enumerate(names)
            ]

        vectors = by_suit(cards, "trumps", "plain", ("trumps_bias", "plain_bias"))
        inputs = torch.cat([vectors[0], vectors[1] + vectors[2] + vectors[3], position], 1)
        context = torch.addmm(part["context_bias"], inputs, part["context"]).relu_()
        start = torch.addmm(part["move_bias"], context, part["from_context"])
        of_suit = torch.cat([*vectors, torch.zeros_like(vectors[0])]).index_select(0, suits * len(cards) + owners)
        hidden = (
            start.index_select(0, owners).addmm_(moves, part["from_move"]).addmm_(of_suit, part["from_suit"]).relu_()
        )
        worths = torch.addmm(part["last_bias"], hidden, part["last"]).relu_().float() @ self.parts["worth"][0]

        true = by_suit(true_cards, "true_trumps", "true_plain", ("true_bias", "true_bias"))
        seen = torch.cat(
            [context if self.critic_shapes_context else context.detach(), true[0], true[1] + true[2] + true[3], truth],
            1,
        )
        judged = torch.addmm(part["critic_bias"], seen, part["critic"]).relu_()
        judged = torch.addmm(part["critic_last_bias"], judged, part["critic_last"]).relu_()
        values = torch.tanh(judged.float() @ self.parts["value"][0])
        return worths[: len(owned_by)], owners[: len(owned_by)], values[: len(choices.facts)]

    def gradient(self, choices: Experience, results: Floats32, entropy_bonus: float, gae_lambda: float) -> Gradient:
        """The gradient of a lesson. `results` runs from -1 to 1, by game and seat; the bonus rewards varied play."""
        worths, owners, values = self(choices)
        size = len(values)
        facts = torch.from_numpy(choices.facts)
        gains = torch.from_numpy(advantages(choices.facts, values.detach().numpy(), results, gae_lambda))
        worths = (
            worths - torch.zeros(size).scatter_reduce_(0, owners, worths.detach(), "amax", include_self=False)[owners]
        )
        logs = worths - torch.zeros(size).index_add_(0, owners, worths.exp()).log().index_select(0, owners)
        made = logs.index_select(0, facts[:, OPTIONS].cumsum(0) - facts[:, OPTIONS] + facts[:, MADE])
        # The reward for variety goes to the move that was made, since the unlikely ones are not among the rows.
        surprise = torch.zeros(size).index_add_(0, owners, logs.exp() * logs) - made
        credit = gains / (gains.square().mean().sqrt() + 1e-3) + entropy_bonus * surprise.detach()
        policy = -(made * credit).mean()
        loss = policy + CRITIC_SHARE * (values - values.detach() - gains).square().mean()
        return torch.autograd.grad(loss, list(self.parts.values()))

    def step(
        self, gradients: list[Gradient], rate: float, players_share: float, spread: Callable[..., Iterable[None]] = map
    ) -> None:
        """The player, unlike the critic, goes only `players_share` of the way. `spread` may use several threads."""
        before = {name: self.parts[name].detach().clone() for name in shapes(self.widths) if players_share < 1}

        def step_part(name: str, *slopes: Tensor) -> None:
            part, slope = self.parts[name], sum(slopes[1:], slopes[0])
            if name in self._momenta:
                step_matrix(part, slope, self._momenta[name], rate, self._kind)
            else:
                part.grad = slope

        list(spread(step_part, self.parts, *gradients))
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for name, old in before.items():
            self.parts[name].data.lerp_(old, 1 - players_share)
