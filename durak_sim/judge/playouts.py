"""Valuing the moves of one position: each is played out on the same guesses at the hidden cards."""

import numpy as np

from durak_sim.engine.engine_job import DONE, STOPPED, EngineJob, decide, fail, job_in, seating_in
from durak_sim.engine.tally_layout import MOVE_MEASURES, MOVE_SIZE
from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import whole_deck
from durak_sim.game.notation import Cards, Move
from durak_sim.game.round import apply
from durak_sim.game.scoring import score_of
from durak_sim.game.state import OVER, GameState, game_in, stock_cards
from durak_sim.judge.rest_of_match import match_chance
from durak_sim.lookahead.worlds import copy_into, deal_hidden_cards
from durak_sim.native.intrinsics import keep_alive, mix, pointer, watch
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers

# The offsets within the sums of one move.
SCORE = MOVE_MEASURES.index("score")
SCORE_SQUARED = MOVE_MEASURES.index("score.squared")
SCORE_TIMES_FIRST = MOVE_MEASURES.index("cross")


@inline
def _cards_in_play(game: GameState) -> Cards:
    """The cards on the table, in the stock and in the hands."""
    cards = game.table | stock_cards(game)
    for seat in range(game.rules.players):
        cards |= game.hands[seat]
    return cards


@inline
def _guess_the_cards(game: GameState, key: int) -> None:
    """Deals the hidden cards anew.

    A typed position may not give all discards. Those that were only guessed are dealt anew with the hidden cards, and
    the cards that are left over become the discards.
    """
    guessed = game.guessed
    game.seen &= ~guessed
    deal_hidden_cards(game, key, guessed)
    if guessed:
        game.discards = whole_deck(game.rules.deck) & ~_cards_in_play(game)
        game.seen |= game.discards | game.trump_card


@inline
def _play_out(game: GameState, job: EngineJob, seatings: Integers, move: Move) -> int:
    """Makes the move, and has the policy finish the round. It returns DONE, or FAILED at an illegal move."""
    while apply(game, move) != OVER:
        move = decide(game, seating_in(seatings, 0))
        if not is_legal(game, game.phase, move):
            return fail(job, move)
    return DONE


@inline
def _add_score(sums: Integers, place: int, score: int, first_score: int) -> None:
    """Adds one sample's score for the move at index `place`. `first_score` is the first move's on the same sample."""
    start = MOVE_SIZE * place
    sums[start + SCORE] += score
    sums[start + SCORE_SQUARED] += score * score
    sums[start + SCORE_TIMES_FIRST] += score * first_score


@entry
def play_moves(
    game_array: Integers,
    job_array: Integers,
    seatings: Integers,
    moves: Integers,
    orders: Integers,
    memo: Integers,
    start: int,
    stop: int,
    sums: Integers,
    halt: Integers,
) -> int:
    """Plays each move out on each sample from `start` up to `stop`, as `play_deals` plays each seating on each deal.

    `game_array` holds the position. If there are finishing `orders`, a move is scored by the match, not the round.
    """
    position = game_array.copy()
    guess = game_array.copy()
    spare = game_array.copy()
    game = game_in(game_array, 0)
    job = job_in(job_array, 0)
    seat = game.seat
    first_score = 0
    for sample in range(start, stop):
        copy_into(guess, position)
        _guess_the_cards(game_in(guess, 0), mix(job.card_stream, sample))
        for place, move in enumerate(moves):
            if watch(pointer(halt)):
                return STOPPED
            job.played = (sample - start) * len(moves) + place
            copy_into(game_array, guess)
            status = _play_out(game, job, seatings, move)
            if status != DONE:
                return status
            if len(orders) > 0:
                key = mix(job.noise_stream, sample)
                score = match_chance(game, game_in(spare, 0), orders, memo, seat, key)
            else:
                score = score_of(game, seat)
            if place == 0:
                first_score = score
            _add_score(sums, place, score, first_score)
    copy_into(game_array, position)
    keep_alive(spare)
    return DONE


def warm_up_playouts() -> None:
    """Compiles `play_moves`, or loads it, by calling it for no sample."""
    zeros = np.zeros(GameState.size, np.int64)
    no_seatings = np.zeros((0, 1), np.int64)
    play_moves(zeros, zeros, no_seatings, zeros, zeros, zeros, 0, 0, zeros, zeros)
