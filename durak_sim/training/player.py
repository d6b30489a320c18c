"""A network in training as a player. It plays on the pausable driver, and each choice is noted with its features."""

from typing import Any, cast

import numpy as np

from durak_sim.engine.engine_job import EngineJob, job_in
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.notation import Cards
from durak_sim.game.seats import side_of
from durak_sim.game.state import GameState, game_in
from durak_sim.native.intrinsics import low_bit, scratch
from durak_sim.native.jit import entry, inline
from durak_sim.native.layers import floats_from, floats_on_stack
from durak_sim.native.structs import Integers
from durak_sim.networks.features import MOVE_SIZE, POSITION_SIZE, SUIT_SIZE, describe_cards
from durak_sim.networks.network import MOST_OPTIONS, suit_of_move, weigh_moves
from durak_sim.networks.weights import Weights
from durak_sim.players.agent import Agent
from durak_sim.players.identity.source import PYTHON, Source
from durak_sim.players.player import Player
from durak_sim.training.experience import CHOICE_ROWS, GAME, MADE, MOVE_ROWS, OPTIONS, SIDE, SUITS, Experience, Notes
from durak_sim.training.truth import TRUTH_SIZE, TRUTH_SUIT_SIZE, describe_truth
from durak_sim.views.view import View, view_of

OBVIOUS = 0.9  # a move with more chance than this is usually just made, and its choice is not noted
OBVIOUS_EVERY = 3  # one in so many obvious choices is drawn and noted like any other
UNLIKELY = 0.02  # a move with less chance has next to no gradient unless it is made, so it is not noted
DRAW_BITS = 32  # these low bits of a decision's noise draw the move, and the others pick the obvious choices to note
DRAW_RANGE = 2**DRAW_BITS

_room_for_worths = floats_on_stack(MOST_OPTIONS)


@inline
def _worthiest(worths: Any, options: int) -> int:
    best = 0
    for option in range(options):
        if worths[option] > worths[best]:
            best = option
    return best


@inline
def _turn_into_chances(worths: Any, options: int, highest_worth: float) -> None:
    """Replaces each worth by its move's chance, which goes as its exponential."""
    total = 0.0
    for option in range(options):
        worths[option] = np.exp(worths[option] - highest_worth)
        total += worths[option]
    for option in range(options):
        worths[option] /= total


@inline
def _draw(chances: Any, options: int, noise: int) -> int:
    """The option on whose stretch a random mark falls, when the chances are laid end to end."""
    mark = (noise % DRAW_RANGE) / DRAW_RANGE
    drawn = 0
    for option in range(options):
        if mark >= 0:
            drawn = option
        mark -= chances[option]
    return drawn


@inline
def _is_made_unnoted(highest_chance: float, noise: int) -> bool:
    """Whether the likeliest move is just made.

    That does not depend on the draw: noting an obvious choice only when it went wrong would teach the critic to
    expect mistakes.
    """
    return highest_chance > OBVIOUS and (noise >> DRAW_BITS) % OBVIOUS_EVERY != 0


@inline
def _keep_likely_moves(view: View, chances: Any, made: int, features: Any, suits: Integers) -> tuple[int, int]:
    """Moves their features to the front, and notes their suits. Returns their number, and the new place of `made`."""
    kept = 0
    place_of_made = 0
    for option in range(count_moves(view)):
        if option == made:
            place_of_made = kept
        if option == made or chances[option] >= UNLIKELY:
            for feature in range(MOVE_SIZE):
                features[kept * MOVE_SIZE + feature] = features[option * MOVE_SIZE + feature]
            suits[kept] = suit_of_move(view, nth_move(view, option))
            kept += 1
    return kept, place_of_made


@inline
def _note_cards(game: GameState, view: View, piles: tuple[Cards, ...], choices: Experience, row: int) -> None:
    """Fills in a choice's cards as the player sees them, and as the critic does."""
    seen_cards = floats_from(choices.cards, row * SUITS * SUIT_SIZE)
    describe_cards(piles, view.trump_card, seen_cards, SUIT_SIZE)
    true_cards = floats_from(choices.true_cards, row * SUITS * TRUTH_SUIT_SIZE)
    truth = floats_from(choices.truth, row * TRUTH_SIZE)
    describe_truth(game, view, true_cards, truth)


@inline
def _choose_option(
    game: GameState, job: EngineJob, view: View, weights: Weights, choices: Experience, used: Integers
) -> int:
    """Returns the number of the move to make, and notes the choice unless it is obvious."""
    row = used[CHOICE_ROWS]
    first_move_row = used[MOVE_ROWS]
    options = count_moves(view)
    # The network writes its features straight into the next free rows, which count only once `used` is raised.
    position = floats_from(choices.position, row * POSITION_SIZE)
    features = floats_from(choices.moves, first_move_row * MOVE_SIZE)
    worths = _room_for_worths()
    for_points = job.matches != 0
    piles = weigh_moves(view, weights, for_points, position, features, worths)

    likeliest = _worthiest(worths, options)
    _turn_into_chances(worths, options, worths[likeliest])
    chances = worths
    if _is_made_unnoted(chances[likeliest], view.noise):
        return likeliest

    made = _draw(chances, options, view.noise)
    kept, place_of_made = _keep_likely_moves(view, chances, made, features, choices.suits[first_move_row:])
    _note_cards(game, view, piles, choices, row)
    choices.facts[row, GAME] = job.played
    choices.facts[row, SIDE] = low_bit(side_of(game, view.seat))
    choices.facts[row, OPTIONS] = kept
    choices.facts[row, MADE] = place_of_made
    used[CHOICE_ROWS] = row + 1
    used[MOVE_ROWS] = first_move_row + kept
    return made


@entry
def choose_and_note(
    games: Integers,
    jobs: Integers,
    slots: Integers,
    moves: Integers,
    weights: Weights,
    choices: Experience,
    used: Integers,
) -> None:
    """Fills `moves` with a move for each of `slots`, and notes the choices. `used` counts the rows that are filled."""
    for place, slot in enumerate(slots):
        game = game_in(games, slot)
        view = view_of(game, scratch(), game.legal)
        option = 0
        if count_moves(view) > 1:
            option = _choose_option(game, job_in(jobs, slot), view, weights, choices, used)
        moves[place] = nth_move(view, option)


class LearnerAgent(Agent):
    def choose(self, slots: list[int]) -> Integers:
        player = cast(LearnerPlayer, self.entrant.player)
        games = self.games
        notes = self.resources.get(Notes)
        notes.make_room(len(slots))
        # A player that does not learn raises a copy of the counts, so its rows are written over.
        used = notes.used if player.learns else notes.used.copy()
        moves = np.empty(len(slots), np.int64)
        choose_and_note(games.games, games.jobs, np.array(slots), moves, player.weights, notes.choices, used)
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
