"""Positions for the network for endings to learn from.

`master` plays a round up to its ending. There the network plays on against itself. A move is judged by the chances
that the network sees in the positions after it, or by the solver where few cards are left.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from durak_sim.game.cardsets import ALL
from durak_sim.game.deal import deal_hands, first_attacker, shuffle_until_it_stands
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.round import apply
from durak_sim.game.scoring import score_of, score_unit
from durak_sim.game.state import DEFEND, OVER, GameState, game_in
from durak_sim.lookahead.solver import BOUNDS_SIZE, DEEPEST, NODE_SIZE, solve_with
from durak_sim.lookahead.worlds import World, ask_policy, copy, copy_into
from durak_sim.native.intrinsics import count, each, mix, scratch
from durak_sim.native.layers import floats_from
from durak_sim.networks.ending_features import FEATURES, MOST_CARDS, describe_card, describe_ending, ending_of
from durak_sim.networks.endings import ANY_MOVE, kind_of, weigh_ending
from durak_sim.networks.network import MOST_OPTIONS
from durak_sim.networks.weights import Weights
from durak_sim.strategies import master
from durak_sim.views.view import view_of

LINES, LONGEST_LINE = 4, 100  # played from each ending
STRAYING = 0.2  # the chance of a random move, in every line but the first
DEPTH, LAMBDA = 4, 0.6  # a move is judged by so many positions after it, each with this share of the last one's weight
SURE = 0.98  # a chance after which no further position is asked about
DISCOUNT = 0.995  # makes a quick win worth more than a slow one
SOLVED_CARDS, NODES = 9, 400
REMEMBERED = 1024


class Positions(NamedTuple):
    cards: NDArray[np.int64]
    attackers: NDArray[np.int64]
    whole: NDArray[np.float32]
    by_card: NDArray[np.float32]
    chances: NDArray[np.float32]  # that the attacker wins, by card and kind of move; NaN where it is not judged

    @classmethod
    def with_room_for(cls, rows: int) -> "Positions":
        whole, by_card = np.empty((rows, FEATURES), np.float32), np.empty((rows, MOST_CARDS, FEATURES), np.float32)
        cards, attackers = np.empty((2, rows), np.int64)
        return cls(cards, attackers, whole, by_card, np.empty((rows, MOST_CARDS, ANY_MOVE), np.float32))


class Critic(NamedTuple):
    """The network with its last answers, and the room that the solver needs."""

    weights: Weights
    keys: NDArray[np.int64]
    worths: NDArray[np.float32]
    path: NDArray[np.int64]
    memory: NDArray[np.int64]
    spare: World

    @classmethod
    def of(cls, weights: Weights) -> "Critic":
        answers = np.zeros(REMEMBERED, np.int64), np.zeros((REMEMBERED, MOST_OPTIONS), np.float32)
        room = np.empty((DEEPEST, NODE_SIZE), np.int64), np.zeros((REMEMBERED, BOUNDS_SIZE), np.int64)
        return cls(weights, *answers, *room, GameState().array)


@numba.njit
def happens(luck: int, chance: float) -> bool:
    return luck % 1024 < 1024 * chance


@numba.njit
def reach_ending(world: World, key: int) -> bool:
    game = game_in(world, 0)
    shuffle_until_it_stands(game, key)
    deal_hands(game, first_attacker(game))
    while game.phase != OVER and not ending_of(view_of(game, scratch(), game.legal)).cards:
        apply(game, ask_policy(world, master))
    return bool(game.phase != OVER)


@numba.njit(_nrt=False)
def opinion(world: World, critic: Critic) -> tuple[int, float, int]:
    """The place of the best move, its chance for the player who is asked, and its row in `critic.worths`."""
    game = game_in(world, 0)
    view = view_of(game, scratch(), game.legal)
    key = mix(mix(mix(view.hand, ending_of(view).cards), view.table), mix(view.to_beat, 64 * view.room + view.phase))
    worths, best, sign = critic.worths[key % REMEMBERED], 0, -1 if game.phase == DEFEND else 1
    if critic.keys[key % REMEMBERED] != key:
        critic.keys[key % REMEMBERED] = key
        weigh_ending(view, critic.weights, floats_from(worths, 0))
    for n in range(count_moves(game)):
        best = n if sign * worths[n] > sign * worths[best] else best
    return best, 1 / (1 + np.exp(-sign * worths[best])), key % REMEMBERED


@numba.njit(_nrt=False)
def chance_of(world: World, seat: int, critic: Critic) -> float:
    """The chance of a seat, with a draw as half: a weighted mean of the opinions along the best line."""
    game, total, share = game_in(world, 0), 0.0, 1.0
    for depth in range(DEPTH):
        while game.phase != OVER and count_moves(game) == 1:
            apply(game, nth_move(game, 0))
        if game.phase == OVER or count(ending_of(view_of(game, scratch(), game.legal)).cards) <= SOLVED_CARDS:
            copy_into(critic.spare, world)
            solution = solve_with(critic.spare, critic.path, critic.memory, seat, NODES)
            if solution.exact:
                return 0.5 + DISCOUNT * (total + share * (solution.score * score_unit(game.rules) / 2 - 0.5))
        best, chance, _ = opinion(world, critic)
        part = share if depth == DEPTH - 1 or abs(chance - 0.5) > SURE - 0.5 else share * (1 - LAMBDA)
        total, share = total + part * (chance - 0.5) * (1 if game.seat == seat else -1), share - part
        if not share:
            break
        apply(game, nth_move(game, best))
    return 0.5 + DISCOUNT * total


@numba.njit
def describe_position(world: World, positions: Positions, row: int) -> None:
    """Fills in what the network is shown, with no move judged yet."""
    game = game_in(world, 0)
    view = view_of(game, scratch(), game.legal)
    ending = ending_of(view)
    positions.cards[row], positions.attackers[row], positions.chances[row] = ending.cards, ending.attackers, np.nan
    describe_ending(view, ending, floats_from(positions.whole[row], 0))
    for card in each(ending.cards):
        describe_card(view, ending, card, floats_from(positions.by_card[row, count(ending.cards & card - 1)], 0))


@numba.njit
def note_position(world: World, after: World, critic: Critic, key: int, positions: Positions, row: int) -> int:
    """Judges the likely moves, and a few of the others. Returns the place of the best."""
    describe_position(world, positions, row)
    game = game_in(world, 0)
    cards, defends = positions.cards[row], game.phase == DEFEND
    liked, _, remembered = opinion(world, critic)
    worths, best, most = critic.worths[remembered].copy(), liked, -1.0
    for n in range(count_moves(game)):
        if happens(mix(key, n), max(0.2, 1.25 - abs(worths[n] - worths[liked]) / 2)):
            move = nth_move(game, n)
            copy_into(after, world)
            apply(game_in(after, 0), move)
            chance, place = chance_of(after, game.seat, critic), count(cards & (move & ALL) - 1) if move else 0
            positions.chances[row, place, kind_of(move)] = 1 - chance if defends else chance
            best, most = (n, chance) if chance > most else (best, most)
    return best


@numba.njit
def practise(start: World, key: int, critic: Critic, positions: Positions, row: int, stop: int) -> int:
    """Plays one ending, and several times if it is in doubt.

    The more open a position is, the likelier it is noted, from `row` on. Returns the next free row.
    """
    if not reach_ending(start, key):
        return row
    critic.keys[:], critic.memory[:] = 0, 0
    world, after, noted = copy(start), copy(start), {0}
    game = game_in(world, 0)
    for line in range(LINES):
        copy_into(world, start)
        doubt = 0.0
        for step in range(LONGEST_LINE):
            if game.phase == OVER or row == stop:
                break
            luck, options, best = mix(mix(key, 1000 + line), step), count_moves(game), 0
            if options > 1:
                best, chance, _ = opinion(world, critic)
                name, openness = mix(game.hands[game.seat], game.table), 4 * chance * (1 - chance)
                if name not in noted and happens(luck, 0.06 + 1.5 * openness):
                    noted.add(name)
                    best, row = note_position(world, after, critic, luck, positions, row), row + 1
                doubt += openness
                if line and happens(luck >> 10, STRAYING):
                    best = (luck >> 20) % options
            apply(game, nth_move(game, best))
        if doubt < 0.5 and not line:
            break
    return row


@numba.njit
def against_master(start: World, key: int, critic: Critic, deals: int) -> float:
    """The mean score at a table of two, when the network takes over the ending for each seat in turn."""
    world, total = copy(start), 0.0
    game = game_in(world, 0)
    for deal in range(deals):
        reach_ending(start, mix(key, deal))
        for seat in range(2):
            copy_into(world, start)
            critic.keys[:] = 0
            while game.phase != OVER:
                is_ours = game.seat == seat and ending_of(view_of(game, scratch(), game.legal)).cards
                apply(game, nth_move(game, opinion(world, critic)[0]) if is_ours else ask_policy(world, master))
            total += score_of(game, seat) / 2
    return total / (2 * deals)
