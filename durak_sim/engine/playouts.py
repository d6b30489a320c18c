"""Valuing the moves of one position: each is played out on the same guesses at the hidden cards."""

from durak_sim.engine.bout import is_legal
from durak_sim.engine.game import OVER, game_in, shape_of
from durak_sim.engine.round import apply, score_of
from durak_sim.engine.simulate import DONE, FAILED, STOPPED, decide
from durak_sim.engine.tally import job_in, seating_in
from durak_sim.engine.worlds import copy_into, redeal
from durak_sim.native.intrinsics import mix, pointer, watch
from durak_sim.native.jit import entry
from durak_sim.native.structs import Words

# A move's tally: its score, the square of that, and its product with the first move's score.
MOVE_WORDS = 3


@entry
def play_moves(
    table: Words, orders: Words, seatings: Words, moves: Words, start: int, stop: int, sums: Words, halt: Words
) -> int:
    """Like `play_deals`, with a guess for a deal and a move for a seating. `table` holds the position to value."""
    position, guess = table.copy(), table.copy()
    game, order = game_in(table, 0), job_in(orders, 0)
    shape, seat, first = shape_of(game), game.seat, 0
    for sample in range(start, stop):
        copy_into(guess, position)
        redeal(game_in(guess, 0), mix(order.card_stream, sample), 0)
        for index, move in enumerate(moves):
            if watch(pointer(halt)):
                return STOPPED
            order.played = (sample - start) * len(moves) + index
            copy_into(table, guess)
            while apply(game, shape, move) != OVER:
                move = decide(game, seating_in(seatings, 0))
                if not is_legal(game, shape, game.phase, move):
                    order.bad_move = move
                    return FAILED
            score = score_of(game, shape, seat)
            first = first if index else score
            for word, factor in enumerate((1, score, first)):
                sums[MOVE_WORDS * index + word] += score * factor
    copy_into(table, position)
    return DONE
