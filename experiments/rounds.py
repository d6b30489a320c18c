"""Rounds for learning and testing the judge's guesses, between built-ins of which some slip."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numba
import numpy as np

from durak_sim.game.deal import deal_hands, first_attacker, shuffle_until_it_stands
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.state import OVER, GameState, game_in
from durak_sim.guesses.clues import NOBODY, Clue, read_the_play
from durak_sim.lookahead.worlds import World, advance
from durak_sim.native.calls import call_strategy
from durak_sim.native.intrinsics import mix
from durak_sim.players.specs import resolve
from durak_sim.rules import Rules

Seated = tuple[str, float]  # a built-in, and the share of its moves that it makes at random
CHANCE_GRAIN = 1_000_000


@numba.njit
def _deal(world: World, key: int) -> None:
    game = game_in(world, 0)
    shuffle_until_it_stands(game, key)
    deal_hands(game, first_attacker(game))


@numba.njit
def _play(world: World, key: int, codes: Any, parameters: Any, slips: Any, moves: Any) -> int:
    """Plays the round to its end, notes its moves, and returns how many there were."""
    game = game_in(world, 0)
    made = 0
    while game.phase != OVER and made < len(moves):
        chance = mix(key, 100 + made)
        if chance % CHANCE_GRAIN < slips[game.seat] * CHANCE_GRAIN:
            moves[made] = nth_move(game, chance // CHANCE_GRAIN % count_moves(game))
        else:
            moves[made] = call_strategy(codes[game.seat], parameters[game.seat], game, game.legal, 0)
        advance(world, moves[made])
        made += 1
    return made


@cache
def code_of(name: str) -> tuple[int, Any]:
    """The address of a built-in's code, and its parameters."""
    entrant = resolve(name)
    return entrant.player.compiled.address, entrant.player.pack(entrant.values)


def play_round(rules: Rules, key: int, table: Sequence[Seated], in_match: bool = False) -> tuple[GameState, list[int]]:
    """A round as it was dealt, and its moves."""
    dealt = GameState.under(rules)
    dealt.in_match = in_match
    _deal(dealt.array, key)
    codes = np.array([code_of(name)[0] for name, _ in table])
    parameters = np.array([code_of(name)[1].ctypes.data for name, _ in table])
    moves = np.zeros(400, np.int64)
    made = _play(dealt.copy().array, key, codes, parameters, np.array([slips for _, slips in table], float), moves)
    return dealt, moves[:made].tolist()


def positions(dealt: GameState, moves: Sequence[int]) -> Iterator[tuple[GameState, int]]:
    """The game before each move, with that move. It is one object throughout."""
    game = dealt.copy()
    for move in moves:
        yield game, move
        advance(game.array, move)


def true_hands(dealt: GameState, game: GameState) -> list[list[tuple[Clue, int]]]:
    """For each seat, its clues as the player who is asked reads them, each with the hand that it really had."""
    reading = read_the_play(game)
    found = []
    for seat, trail in enumerate(reading.trails if reading.dealt else []):
        draws = [slot for slot in trail.slots if slot.deck_place != NOBODY]
        hands = []
        for number, clue in enumerate(trail.clues):
            cards = int(dealt.hands[seat])
            for slot in draws:
                if slot.first_clue <= number:
                    cards |= int(dealt.top[slot.deck_place + 1] ^ dealt.top[slot.deck_place])
            hands.append((clue, clue.known | (cards & ~clue.seen)))
        found.append(hands)
    return found
