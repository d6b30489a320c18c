"""The guesses at one position. A *guess* has the set of the unseen cards of each holder: each seat, STOCK and DISCARDS.

Its stock has no order yet. That is drawn when the guess is laid into a game.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from durak_sim.game.cardsets import nth_card
from durak_sim.game.notation import Cards, singles
from durak_sim.game.state import GameState, game_in
from durak_sim.guesses.chain import HOLDERS, below, can_have_happened, follow_chains
from durak_sim.guesses.clues import NOBODY, Reading, Trail, read_the_play
from durak_sim.guesses.evidence import DISCARDS, STOCK, Evidence, evidence_of
from durak_sim.guesses.likings import CARDS, Floats
from durak_sim.native.intrinsics import count, mix
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers

# One guess in so many heeds no clue, so that nothing possible is ruled out, whoever the players are.
ONE_UNREAD_IN = 100
WEIGHINGS = 16  # independent ones, of the possible deals. How much they differ shows their error
SWEEPS_OF_A_WEIGHING = 400
CHAINS_FOR_CHANCES = 100
SWEEPS_FOR_CHANCES = 50
SHUFFLED = -1  # in place of the number of an order of the stock
MOST_KEPT = 512  # positions whose Guesses are kept


class WeighedDeals(NamedTuple):
    """The possible deals, each once."""

    guesses: Integers
    stock_orders: Integers  # the number of each one's order of the stock
    weights: Integers  # by deal and weighing. Each weighing has the same sum


def _without_what_cannot_be(evidence: Evidence) -> Evidence:
    """A position that was set up by hand may break the rule of the first lead, or that of redealing."""
    if evidence.first_attacker == NOBODY and not evidence.redeal:
        return evidence
    for first_attacker in (evidence.first_attacker, NOBODY):
        for redeal in (evidence.redeal, 0):
            milder = evidence._replace(first_attacker=first_attacker, redeal=redeal)
            if can_have_happened(milder):
                return milder
    raise AssertionError("without those rules no deal has a flaw")


def _all_guesses(cards: Cards, sizes: Sequence[int]) -> Iterator[tuple[Cards, ...]]:
    """Every way to share the cards out among holders who have so many."""
    if not sizes:
        yield ()
        return
    for chosen in combinations(singles(cards), sizes[0]):
        for others in _all_guesses(cards ^ sum(chosen), sizes[1:]):
            yield (sum(chosen), *others)


class Guesses:
    """They follow from what the player who is asked could know, and from nothing else in the game."""

    def __init__(self, game: GameState, reading: Reading | None = None) -> None:
        self.reading = reading or read_the_play(game)
        self.evidence = _without_what_cannot_be(evidence_of(game, self.reading))
        unseen_slots = np.bincount(self.evidence.holders, minlength=HOLDERS)
        for seat, trail in enumerate(self.reading.trails):
            unseen_slots[seat] -= len(trail.revealed)
        self.sizes: list[int] = unseen_slots.tolist()  # how many unseen cards each holder has

    @property
    def has_clues(self) -> bool:
        return any(trail.clues for trail in self.reading.trails)

    @property
    def knows_of_the_deal(self) -> bool:
        """Whether the rule of the first lead, or that of redealing, rules some deals out."""
        return self.evidence.first_attacker != NOBODY or bool(self.evidence.redeal)

    @cached_property
    def count(self) -> int:
        """In how many ways the unseen cards can lie, with each order of the stock as one. Not all may be possible."""
        ways = math.factorial(sum(self.sizes))
        for holder, size in enumerate(self.sizes):
            if holder != STOCK:
                ways //= math.factorial(size)
        return ways

    def _follow(self, keys: Sequence[int], reads: Sequence[bool] | bool, later_sweeps: int) -> Integers:
        flags = np.full(len(keys), reads, np.bool_)
        return follow_chains(self.evidence, np.array(keys, np.int64), flags, later_sweeps)

    def draw(self, keys: Sequence[int], *, heeds_clues: bool = True) -> Integers:
        """One guess for each key. They are independent."""
        reads = [heeds_clues and mix(key, 0) % ONE_UNREAD_IN != 0 for key in keys]
        return self._follow(keys, reads, later_sweeps=0)[:, 0]

    def _visits(self, chains: int, sweeps: int, *, heeds_clues: bool) -> Integers:
        """By chain, so many guesses that follow one another. They are the same under every seed."""
        keys = [mix(int(heeds_clues), chain) for chain in range(chains)]
        return self._follow(keys, heeds_clues, later_sweeps=sweeps - 1)

    @cached_property
    def weighed(self) -> WeighedDeals:
        """For a position that has few possible deals. A deal's weight is how often the chains came to it."""
        if sum(size > 0 for size in self.sizes) > 1 and (self.has_clues or self.knows_of_the_deal):
            visits = [self._visits(WEIGHINGS, SWEEPS_OF_A_WEIGHING, heeds_clues=reads) for reads in (True, False)]
            guesses, numbers = np.unique(np.reshape(visits, (-1, HOLDERS)), axis=0, return_inverse=True)
            read, unread = numbers.reshape(2, WEIGHINGS, -1)
            weights = np.zeros((len(guesses), WEIGHINGS), np.int64)
            weighings = np.arange(WEIGHINGS)[:, None]
            np.add.at(weights, (read, weighings), ONE_UNREAD_IN - 1)
            np.add.at(weights, (unread, weighings), 1)
        else:
            guesses = np.array(list(_all_guesses(self.reading.unseen, self.sizes)), np.int64)
            weights = np.ones((len(guesses), WEIGHINGS), np.int64)
        orders = math.factorial(self.sizes[STOCK])
        stock_orders = np.tile(np.arange(orders), len(guesses))
        return WeighedDeals(guesses.repeat(orders, axis=0), stock_orders, weights.repeat(orders, axis=0))

    @cached_property
    def cards(self) -> Integers:
        """The unseen cards, from the lowest."""
        return CARDS[CARDS & self.reading.unseen != 0]

    @cached_property
    def even_chances(self) -> Floats:
        """By unseen card and holder, the chance that it is there if nothing is read."""
        return np.tile(np.array(self.sizes) / max(sum(self.sizes), 1), (len(self.cards), 1))

    def _chances_of_visits(self, *, heeds_clues: bool) -> Floats:
        visits = self._visits(CHAINS_FOR_CHANCES, SWEEPS_FOR_CHANCES, heeds_clues=heeds_clues).reshape(-1, HOLDERS)
        return np.array([np.count_nonzero(visits & card, axis=0) / len(visits) for card in self.cards])

    @cached_property
    def chances_by_the_deal(self) -> Floats:
        """The same, if only what the deal must be like is heeded."""
        if not (self.knows_of_the_deal and len(self.cards)):
            return self.even_chances
        return self._chances_of_visits(heeds_clues=False)

    @cached_property
    def chances(self) -> Floats:
        """The same, if the play is read too."""
        if not (self.has_clues and len(self.cards)):
            return self.chances_by_the_deal
        read = self._chances_of_visits(heeds_clues=True)
        return (read * (ONE_UNREAD_IN - 1) + self.chances_by_the_deal) / ONE_UNREAD_IN


@lru_cache(maxsize=MOST_KEPT)
def _guesses_of(game_bytes: bytes) -> Guesses:
    return Guesses(GameState(np.frombuffer(game_bytes, np.int64)))


def guesses_at(game: GameState) -> Guesses:
    return _guesses_of(game.array.tobytes())


@inline
def lay_guess(game: GameState, unseen: Cards, guess: Integers, stock_order: int, key: int) -> None:
    """Puts the unseen cards where a guess has them. The key gives the noise, and the order of a SHUFFLED stock."""
    for seat in range(game.rules.players):
        game.hands[seat] = (game.hands[seat] & ~unseen) | guess[seat]
    game.discards = (game.discards & ~unseen) | guess[DISCARDS]
    game.seen = (game.seen & ~unseen) | guess[DISCARDS] | game.trump_card
    game.guessed = 0
    game.noise = mix(key, 0)
    left = guess[STOCK]
    for place in range(game.drawn, game.rules.deck):
        card = game.trump_card  # it lies under the others
        if left and stock_order == SHUFFLED:
            card = nth_card(left, below(count(left), mix(key, 1 + place)))
        elif left:
            card = nth_card(left, stock_order % count(left))
            stock_order //= count(left)
        game.top[place + 1] = game.top[place] ^ card  # a draw is the xor of two of these, whatever lies above
        left &= ~card


@entry
def _lay_guess(game_array: Integers, unseen: Cards, guess: Integers, key: int) -> None:
    lay_guess(game_in(game_array, 0), unseen, guess, SHUFFLED, key)


def with_guess(game: GameState, guess: Sequence[Cards] | Integers, key: int) -> GameState:
    """A copy of the game with the unseen cards where a guess has them."""
    guessed = game.copy()
    _lay_guess(guessed.array, int(sum(guess)), np.array(guess, np.int64), key)
    return guessed


def possible_guess(game: GameState, key: int) -> Integers | None:
    """A guess that heeds what the first lead tells of the deal, and no clue. It is None if the lead tells nothing."""
    reading = read_the_play(game)
    if reading.first_attacker == NOBODY:
        return None
    trails = [Trail([slot._replace(first_clue=0) for slot in trail.slots], trail.revealed) for trail in reading.trails]
    (guess,) = Guesses(game, reading._replace(trails=trails)).draw([key], heeds_clues=False)
    return guess
