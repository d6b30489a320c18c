"""Valuing the moves of one position: each is played out on the same guesses at the hidden cards."""

import numpy as np

from durak_sim.engine.engine_job import DONE, STOPPED, decide, fail, job_in, seating_in
from durak_sim.engine.tally_layout import MOVE_SIZE
from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import whole_deck
from durak_sim.game.round import apply
from durak_sim.game.scoring import score_of
from durak_sim.game.state import OVER, GameState, game_in, stock_cards
from durak_sim.judge.rest_of_match import match_chance
from durak_sim.lookahead.worlds import copy_into, deal_hidden_cards
from durak_sim.native.intrinsics import keep_alive, mix, pointer, watch
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers


@inline
def guess_the_cards(game: GameState, key: int) -> None:
    """Discards that were only guessed are dealt with the hidden cards, and those left over take their place."""
    guessed = game.guessed
    game.seen &= ~guessed
    deal_hidden_cards(game, key, guessed)
    if guessed:
        in_play = game.table | stock_cards(game)
        for seat in range(game.rules.players):
            in_play |= game.hands[seat]
        game.discards = whole_deck(game.rules.deck) & ~in_play
        game.seen |= game.discards | game.trump_card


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
    """Plays each move out on each guess, as `play_deals` plays seatings. `game_array` holds the position.

    With `orders`, a move is worth its chance in the match.
    """
    position = game_array.copy()
    guess = game_array.copy()
    spare = game_array.copy()
    game = game_in(game_array, 0)
    job = job_in(job_array, 0)
    seat = game.seat
    first = 0
    for sample in range(start, stop):
        copy_into(guess, position)
        guess_the_cards(game_in(guess, 0), mix(job.card_stream, sample))
        for index, move in enumerate(moves):
            if watch(pointer(halt)):
                return STOPPED
            job.played = (sample - start) * len(moves) + index
            copy_into(game_array, guess)
            while apply(game, move) != OVER:
                move = decide(game, seating_in(seatings, 0))
                if not is_legal(game, game.phase, move):
                    return fail(job, move)
            score = score_of(game, seat)
            if len(orders):
                score = match_chance(game, game_in(spare, 0), orders, memo, seat, mix(job.noise_stream, sample))
            first = first if index else score
            for measure, factor in enumerate((1, score, first)):
                sums[MOVE_SIZE * index + measure] += score * factor
    copy_into(game_array, position)
    keep_alive(spare)
    return DONE


def warm_up_playouts() -> None:
    """Compiles them, or loads them, by playing no sample."""
    row = np.zeros(GameState.size, np.int64)
    play_moves(row, row, np.zeros((0, 1), np.int64), row, row, row, 0, 0, row, row)
