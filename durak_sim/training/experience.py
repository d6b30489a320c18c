"""Games to learn from: the network plays on the pausable driver, and each choice is noted with its features."""

from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from durak_sim.engine.engine_job import job_in
from durak_sim.game.cardsets import beaten_by, beaten_in_suit_by, same_rank
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.seats import among, side_of
from durak_sim.game.state import GameState, game_in
from durak_sim.native.intrinsics import count, low_bit, scratch
from durak_sim.native.jit import entry, inline
from durak_sim.native.layers import floats_from, floats_on_stack, write_numbers
from durak_sim.native.structs import Integers
from durak_sim.networks.features import (
    MOVE_SIZE,
    POSITION_SIZE,
    SUIT_SIZE,
    describe_cards,
    main_rival,
    ranks_in,
    worth,
)
from durak_sim.networks.network import MOST_OPTIONS, suit_of_move, weigh_moves
from durak_sim.networks.weights import Weights
from durak_sim.players.agent import Agent
from durak_sim.players.identity.source import PYTHON, Source
from durak_sim.players.player import Player
from durak_sim.views.view import View, view_of

TRUTH_SUIT_SIZE = 65
TRUTH_SIZE = 24
NEXT_DRAWS = 4
# A move with this chance is simply made, but for one time in so many. That is settled before the draw: noting an
# obvious choice only when it went wrong would teach the critic to expect mistakes.
OBVIOUS, OBVIOUS_EVERY = 0.9, 3
UNLIKELY = 0.02  # a move with less chance has next to no gradient unless it is made, so it is not noted
Floats32 = NDArray[np.float32]


class Experience(NamedTuple):
    """A row for each choice that is noted; `moves` and `suits` have one for each of its likely moves."""

    cards: Floats32
    position: Floats32
    true_cards: Floats32  # these two are for the critic alone
    truth: Floats32
    facts: Integers  # the game, the side, the number of moves, and which one was made
    moves: Floats32
    suits: Integers

    @classmethod
    def with_room_for(cls, rows: int) -> "Experience":
        shapes = (4, SUIT_SIZE), (POSITION_SIZE,), (4, TRUTH_SUIT_SIZE), (TRUTH_SIZE,)
        by_choice = (np.empty((rows, *shape), np.float32) for shape in shapes)
        moves = np.empty((8 * rows, MOVE_SIZE), np.float32)
        return cls(*by_choice, np.empty((rows, 4), np.int64), moves, np.empty(8 * rows, np.int64))  # type: ignore[call-arg]


GAME, SIDE, OPTIONS, MADE = range(4)
_worths = floats_on_stack(MOST_OPTIONS)


@inline
def describe_truth(game: GameState, view: View, suits: Any, out: Any) -> None:
    """What only the critic sees. Knowing the hidden cards, it can tell a good move from a lucky one."""
    hand = view.hand
    rival = game.hands[main_rival(view)]
    trumps = view.trumps
    allies = 0
    others = 0
    for seat in range(view.players):
        allies |= game.hands[seat] if among(view.allies, seat) else 0
        others |= game.hands[seat]
    others &= ~(hand | rival | allies)
    coming = game.top[min(game.drawn + NEXT_DRAWS, game.rules.deck)] ^ game.top[game.drawn]
    ranks = same_rank(view.table)
    describe_cards((hand, rival, allies, others, coming), view.trump_card, suits, TRUTH_SUIT_SIZE)
    for cards in (rival, allies, others):
        out = write_numbers(out, (count(cards & trumps) / 2, worth(cards & trumps), worth(cards & ~trumps) / 2))
        out = write_numbers(out, (ranks_in(cards) / 4, count(cards & ranks) / 2))
    mine = beaten_by(hand, trumps)
    theirs = beaten_by(rival, trumps)
    out = write_numbers(
        out,
        (count(hand & ~theirs) / 2, count(rival & ~mine) / 2, ranks_in(hand & theirs) / 4, ranks_in(rival & mine) / 4),
    )
    out = write_numbers(out, (count(hand & ~beaten_in_suit_by(rival)) / 3, count(rival & ~beaten_in_suit_by(hand)) / 3))
    write_numbers(
        out,
        (count((rival | others) & ranks & ~mine) / 2, count(coming & trumps) / 2, count(same_rank(hand) & rival) / 3),
    )


@inline
def draw_move(worths: Any, options: int, noise: int) -> tuple[int, int]:
    """Turns the worths into chances, which go as their exponentials. Returns a drawn move, and the likeliest."""
    likeliest = 0
    total = 0.0
    for n in range(options):
        likeliest = n if worths[n] > worths[likeliest] else likeliest
    most = worths[likeliest]
    for n in range(options):
        worths[n] = np.exp(worths[n] - most)
        total += worths[n]
    mark = (noise % 2**32) / 2**32
    made = 0
    for n in range(options):
        worths[n] /= total
        made = n if mark >= 0 else made
        mark -= worths[n]
    return made, likeliest


@inline
def keep_likely_moves(view: View, chances: Any, made: int, features: Any, suits: Integers) -> tuple[int, int]:
    """Moves them to the front. Returns their number, and the new place of the move that was made."""
    kept = place = 0
    for n in range(count_moves(view)):
        if n == made or chances[n] >= UNLIKELY:
            for at in range(MOVE_SIZE):
                features[kept * MOVE_SIZE + at] = features[n * MOVE_SIZE + at]
            suits[kept] = suit_of_move(view, nth_move(view, n))
            place = kept if n == made else place
            kept += 1
    return kept, place


@entry
def choose_and_note(
    games: Integers,
    jobs: Integers,
    asked: Integers,
    moves: Integers,
    weights: Weights,
    choices: Experience,
    used: Integers,
) -> None:
    """Draws a move for each slot that is asked, and notes it. `used` counts the rows of choices and of moves."""
    for place_asked, slot in enumerate(asked):
        game = game_in(games, slot)
        job = job_in(jobs, slot)
        worths = _worths()
        view = view_of(game, scratch(), game.legal)
        made = 0
        row = used[0]
        first = used[1]
        if count_moves(view) > 1:
            position = floats_from(choices.position, row * POSITION_SIZE)
            features = floats_from(choices.moves, first * MOVE_SIZE)
            piles = weigh_moves(view, weights, job.matches != 0, position, features, worths)
            made, likeliest = draw_move(worths, count_moves(view), view.noise)
            if worths[likeliest] > OBVIOUS and (view.noise >> 32) % OBVIOUS_EVERY:
                made = likeliest
            else:
                kept, place = keep_likely_moves(view, worths, made, features, choices.suits[first:])
                describe_cards(piles, view.trump_card, floats_from(choices.cards, row * 4 * SUIT_SIZE), SUIT_SIZE)
                true_cards = floats_from(choices.true_cards, row * 4 * TRUTH_SUIT_SIZE)
                describe_truth(game, view, true_cards, floats_from(choices.truth, row * TRUTH_SIZE))
                facts = choices.facts[row]
                facts[GAME] = job.played
                facts[SIDE] = low_bit(side_of(game, view.seat))
                facts[OPTIONS] = kept
                facts[MADE] = place
                used[0] = row + 1
                used[1] = first + kept
        moves[place_asked] = nth_move(view, made)


@entry
def advantages(facts: Integers, values: Floats32, results: Floats32, gae_lambda: float) -> Floats32:
    """How much better each choice turned out than the critic expected, along the choices of its side."""
    later_value = results.copy()
    later_gain = np.zeros_like(results)
    found = np.empty_like(values)
    for row in range(len(facts) - 1, -1, -1):
        game = facts[row, GAME]
        side = facts[row, SIDE]
        found[row] = later_value[game, side] - values[row] + gae_lambda * later_gain[game, side]
        later_value[game, side] = values[row]
        later_gain[game, side] = found[row]
    return found


class LearnerAgent(Agent):
    def choose(self, slots: list[int]) -> Integers:
        learner = cast(LearnerPlayer, self.entrant.player)
        games = self.games
        notes = self.resources.get(Notes)
        notes.make_room(len(slots))
        moves = np.empty(len(slots), np.int64)
        used = notes.used if learner.learns else notes.used.copy()
        choose_and_note(games.games, games.jobs, np.array(slots), moves, learner.weights, notes.choices, used)
        return moves


class LearnerPlayer(Player):
    """A network in training, which draws its moves by their chances. If it `learns`, its choices are noted."""

    agent = LearnerAgent
    kind = "a network in training"
    batched = True
    weights: Weights

    def __init__(self, name: str, learns: bool) -> None:
        self.name = name
        self.learns = learns
        self.parameters = {}
        self.source = Source(PYTHON)
        self.files = {}


class Notes:
    """Room for the choices of one range of games, which is used again for the next."""

    def __init__(self) -> None:
        self.choices = Experience.with_room_for(1 << 14)
        self.used = np.zeros(2, np.int64)

    def make_room(self, more: int) -> None:
        while self.used[0] + more > len(self.choices.facts) or self.used[1] + more * MOST_OPTIONS > len(
            self.choices.suits
        ):
            self.choices = Experience._make(np.concatenate([array, array]) for array in list[Any](self.choices))

    def taken(self) -> Experience:
        """A copy of the choices that have been noted."""
        rows = [self.used[1] if name in ("moves", "suits") else self.used[0] for name in Experience._fields]
        return Experience._make(array[:used].copy() for array, used in zip(list[Any](self.choices), rows, strict=True))
