"""The network in PyTorch, its critic, and one step of learning by the policy gradient.

A *part* is one of their matrices or biases, under the name that `shapes` or `_critic_shapes` gives it.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from durak_sim.networks.features import POSITION_SIZE
from durak_sim.networks.weights import Weights, Widths, in_a_row, matrices_of, shapes
from durak_sim.training.experience import MADE, OPTIONS, SUITS, Experience, Floats32, advantages
from durak_sim.training.truth import TRUTH_SIZE, TRUTH_SUIT_SIZE

# How many numbers each layer of the critic gives.
CRITIC_SUIT_WIDTH = 32
CRITIC_WIDTH = 128
CRITIC_LAST_WIDTH = 32

CRITIC_SHARE = 2.0  # the weight of the critic's error in the loss, where the player's has 1
OUTPUT_SPREAD = 0.03  # of the random start of the parts that give a worth or a value
SUIT_SPREAD = 0.25  # and of those that read a suit's cards
PADDED_ROWS = 256  # in bfloat16 each new shape of a product is compiled, so rows come in multiples of this
TINY_GAIN = 1e-3  # keeps a lesson whose gains are all 0 from a division by 0

# Parts of one row take their steps by Adam, and the matrices by Muon (Jordan and others, 2024).
ADAM_BETAS = (0.9, 0.99)
MOMENTUM = 0.9
DECAY = 0.07  # of a matrix in each step, as a share of the rate
MUON_SCALE = 0.2  # the root mean square of an orthogonal step's numbers, as a share of the rate
TINY_NORM = 1e-12  # keeps a step of zeros from a division by 0
NEWTON_SCHULZ_ROUNDS = 5
# Muon's coefficients of the polynomial that each round applies.
LINEAR_TERM = 3.4445
CUBIC_TERM = -4.775
QUINTIC_TERM = 2.0315

Gradient = tuple[Tensor, ...]  # a tensor for each part
Parts = dict[str, Tensor]


class Outputs(NamedTuple):
    worths: Tensor  # of each move
    owners: Tensor  # for each move, the row of the choice that it belongs to
    values: Tensor  # the critic's, of each choice


class _Layer(NamedTuple):
    matrix: Tensor
    bias: Tensor

    def rectified(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.matrix).relu_()


def _layer(parts: Parts, name: str) -> _Layer:
    return _Layer(parts[name], parts[f"{name}_bias"])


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
    """The standard deviation of a part's random start."""
    if name.endswith("bias"):
        return 0.0
    if rows == 1:
        return OUTPUT_SPREAD
    if name.endswith(("trumps", "plain")):
        return SUIT_SPREAD
    return float(rows**-0.5)


def _random_parts(seed: int, widths: Widths) -> Parts:
    random = torch.Generator().manual_seed(seed)
    all_shapes = shapes(widths) | _critic_shapes(widths)
    parts = {}
    for name, (rows, columns) in all_shapes.items():
        parts[name] = _first_spread(name, rows) * torch.randn((rows, columns), generator=random)
    return parts


def _suit_vectors(cards: Tensor, for_trumps: _Layer, for_plain: _Layer) -> list[Tensor]:
    """A vector for each suit of each choice. Trumps come first, and the plain suits share a layer."""
    vectors = [for_trumps.rectified(cards[:, 0])]
    for suit in range(1, SUITS):
        vectors.append(for_plain.rectified(cards[:, suit]))
    return vectors


def _trumps_and_plain(suit_vectors: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The vector of the trumps, and the sum of the others, in which the order of the plain suits has no say."""
    trumps, first, second, third = suit_vectors
    return trumps, first + second + third


def _log_chances(worths: Tensor, owners: Tensor, choices: int) -> Tensor:
    """The logarithm of each move's chance among the moves of its choice."""
    highest = torch.zeros(choices).scatter_reduce_(0, owners, worths.detach(), "amax", include_self=False)
    lowered = worths - highest[owners]  # so that no exponential overflows
    totals = torch.zeros(choices).index_add_(0, owners, lowered.exp())
    return lowered - totals.log().index_select(0, owners)


def _rows_of_moves_made(facts: Tensor) -> Tensor:
    options = facts[:, OPTIONS]
    first_rows = options.cumsum(0) - options
    return first_rows + facts[:, MADE]


def _orthogonal(step: Tensor) -> Tensor:
    """Makes a step orthogonal by Newton–Schulz.

    PyTorch's own Muon does that in bfloat16, which most processors can only imitate, slowly.
    """
    rows, columns = step.shape
    is_tall = rows > columns
    wide = step.T if is_tall else step
    wide = wide / (wide.norm() + TINY_NORM)
    for _ in range(NEWTON_SCHULZ_ROUNDS):
        square = wide @ wide.T
        higher_terms = torch.addmm(square, square, square, beta=CUBIC_TERM, alpha=QUINTIC_TERM)
        wide = torch.addmm(wide, higher_terms, wide, beta=LINEAR_TERM)
    return wide.T if is_tall else wide


def step_matrix(part: Tensor, slope: Tensor, momentum: Tensor, rate: float, kind: torch.dtype = torch.float32) -> None:
    """Moves a matrix by one step of Muon, and updates its momentum."""
    momentum.lerp_(slope, 1 - MOMENTUM)
    ahead = slope.lerp(momentum, MOMENTUM)  # Nesterov's momentum
    direction = _orthogonal(ahead.to(kind))
    length = MUON_SCALE * rate * max(part.shape) ** 0.5
    part.data.mul_(1 - rate * DECAY)
    part.data.sub_(direction, alpha=length)


class Learner(nn.Module):
    """The network and its critic. `bfloat16` makes the products three times as fast, where a processor has it."""

    def __init__(self, seed: int, widths: Widths, bfloat16: bool = False) -> None:
        super().__init__()
        self.parts = nn.ParameterDict(_random_parts(seed, widths))
        self.widths = widths
        self.critic_shapes_context = True  # whether the critic's error changes the player's context too
        self._kind = torch.bfloat16 if bfloat16 else torch.float32
        self._row_multiple = PADDED_ROWS if bfloat16 else 1
        self._momenta = {name: torch.zeros_like(part) for name, part in self.parts.items() if len(part) > 1}
        single_rows = [part for part in self.parts.values() if len(part) == 1]
        self._adam = torch.optim.Adam(single_rows, betas=ADAM_BETAS)

    def weights(self) -> Weights:
        """The player's weights, as the compiled network reads them."""
        matrices = {name: part.detach().numpy() for name, part in self.parts.items()}
        return in_a_row(self.widths, matrices)

    @torch.no_grad()
    def adopt(self, weights: Weights) -> None:
        """Takes over the weights of a network that is no wider, and then plays as that does.

        The further units keep their random start, and no old unit reads them yet.
        """
        matrices = matrices_of(weights)
        _, old_suit_width = matrices["trumps"].shape
        for name, matrix in matrices.items():
            part = self.parts[name]
            old_rows, old_columns = matrix.shape
            if name == "worth":  # its columns are its inputs
                part[:] = 0
            else:
                part[:, :old_columns] = 0
            rows = self._old_rows_of_context(old_suit_width) if name == "context" else list(range(old_rows))
            part[rows, :old_columns] = torch.tensor(matrix)

    def _old_rows_of_context(self, old_suit_width: int) -> list[int]:
        """Where a narrower network's inputs to the context lie among this one's."""
        width = self.widths.suit
        trumps = range(old_suit_width)
        plain = range(width, width + old_suit_width)
        position = range(2 * width, 2 * width + POSITION_SIZE)
        return [*trumps, *plain, *position]

    def saved(self) -> dict[str, Any]:
        """All that `restore` needs."""
        return {"parts": self.state_dict(), "momenta": self._momenta, "adam": self._adam.state_dict()}

    def restore(self, saved: dict[str, Any]) -> None:
        self.load_state_dict(saved["parts"])
        self._momenta = saved["momenta"]
        self._adam.load_state_dict(saved["adam"])

    def _padded(self, array: NDArray[Any], kind: torch.dtype) -> Tensor:
        """The array as a tensor, with rows of zeros added up to the next multiple."""
        rows = len(array)
        padding = -rows % self._row_multiple
        tensor = torch.empty((rows + padding, *array.shape[1:]), dtype=kind)
        tensor[:rows] = torch.from_numpy(array)
        tensor[rows:] = 0
        return tensor

    def forward(self, choices: Experience) -> Outputs:
        choice_count = len(choices.facts)
        owned_by = np.repeat(np.arange(choice_count), choices.facts[:, OPTIONS])
        move_count = len(owned_by)
        owners = self._padded(owned_by, torch.int64)
        cards = self._padded(choices.cards, self._kind)
        position = self._padded(choices.position, self._kind)
        parts = {name: part.to(self._kind) for name, part in self.parts.items()}

        suit_vectors = _suit_vectors(cards, _layer(parts, "trumps"), _layer(parts, "plain"))
        trumps, plain = _trumps_and_plain(suit_vectors)
        context = _layer(parts, "context").rectified(torch.cat([trumps, plain, position], 1))
        worths = self._worths(parts, choices, owners, suit_vectors, context)
        values = self._values(parts, choices, context)
        return Outputs(worths[:move_count], owners[:move_count], values[:choice_count])

    def _worths(
        self, parts: Parts, choices: Experience, owners: Tensor, suit_vectors: list[Tensor], context: Tensor
    ) -> Tensor:
        """Each move's worth, from its own features, its suit's vector and the context of its choice."""
        moves = self._padded(choices.moves, self._kind)
        suits = self._padded(choices.suits, torch.int64)
        from_context = torch.addmm(parts["move_bias"], context, parts["from_context"])
        for_passing = torch.zeros_like(suit_vectors[0])  # a pass has no suit
        suit_after_suit = torch.cat([*suit_vectors, for_passing])
        vector_of_each_move = suit_after_suit.index_select(0, suits * len(context) + owners)

        hidden = from_context.index_select(0, owners)
        hidden.addmm_(moves, parts["from_move"])
        hidden.addmm_(vector_of_each_move, parts["from_suit"])
        hidden.relu_()
        last = _layer(parts, "last").rectified(hidden)
        return last.float() @ self.parts["worth"][0]

    def _values(self, parts: Parts, choices: Experience, context: Tensor) -> Tensor:
        """The critic's value of each choice, from -1 to 1. It sees the player's context and the hidden cards."""
        true_cards = self._padded(choices.true_cards, self._kind)
        truth = self._padded(choices.truth, self._kind)
        for_trumps = _Layer(parts["true_trumps"], parts["true_bias"])
        for_plain = _Layer(parts["true_plain"], parts["true_bias"])
        trumps, plain = _trumps_and_plain(_suit_vectors(true_cards, for_trumps, for_plain))
        if not self.critic_shapes_context:
            context = context.detach()
        hidden = _layer(parts, "critic").rectified(torch.cat([context, trumps, plain, truth], 1))
        last = _layer(parts, "critic_last").rectified(hidden)
        return torch.tanh(last.float() @ self.parts["value"][0])

    def gradient(self, choices: Experience, results: Floats32, entropy_bonus: float, gae_lambda: float) -> Gradient:
        """The gradient of a lesson. `results` runs from -1 to 1, by game and seat; the bonus rewards varied play."""
        worths, owners, values = self(choices)
        choice_count = len(values)
        gains = torch.from_numpy(advantages(choices.facts, values.detach().numpy(), results, gae_lambda))
        log_chances = _log_chances(worths, owners, choice_count)
        rows_made = _rows_of_moves_made(torch.from_numpy(choices.facts))
        log_chance_made = log_chances.index_select(0, rows_made)

        # The reward for variety goes to the move that was made, since the unlikely ones are not among the rows.
        mean_log_chance = torch.zeros(choice_count).index_add_(0, owners, log_chances.exp() * log_chances)
        surprise = mean_log_chance - log_chance_made
        typical_gain = gains.square().mean().sqrt()
        credit = gains / (typical_gain + TINY_GAIN) + entropy_bonus * surprise.detach()
        players_loss = -(log_chance_made * credit).mean()

        # The critic should have given each value plus its gain. That target is held fixed.
        critics_errors = values - values.detach() - gains
        loss = players_loss + CRITIC_SHARE * critics_errors.square().mean()
        return torch.autograd.grad(loss, list(self.parts.values()))

    def step(
        self, gradients: list[Gradient], rate: float, players_share: float, spread: Callable[..., Iterable[None]] = map
    ) -> None:
        """Takes one step along the sum of the gradients. `spread` is a `map`, which may use several threads.

        The player, unlike the critic, goes only `players_share` of the way.
        """
        player_before = {}
        if players_share < 1:
            player_before = {name: self.parts[name].detach().clone() for name in shapes(self.widths)}

        def step_part(name: str, first_slope: Tensor, *more_slopes: Tensor) -> None:
            slope = sum(more_slopes, first_slope)
            if name in self._momenta:
                step_matrix(self.parts[name], slope, self._momenta[name], rate, self._kind)
            else:
                self.parts[name].grad = slope  # for Adam, which steps all such parts below

        list(spread(step_part, self.parts, *gradients))  # the list waits for every part
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for name, before in player_before.items():
            self.parts[name].data.lerp_(before, 1 - players_share)
