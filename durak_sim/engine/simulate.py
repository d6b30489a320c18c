"""Playing deals between compiled strategies."""

from typing import Any

from durak_sim.engine.bout import attack, defend, is_legal
from durak_sim.engine.deal import deal_hands, next_attacker, shuffle
from durak_sim.engine.game import (
    DEFEND,
    LEAD,
    OVER,
    PILE,
    SET,
    TAKEN,
    THROW,
    Game,
    Shape,
    duel_shape,
    game_in,
    shape_of,
    teams_shape,
)
from durak_sim.engine.round import apply, close_bout, score_unit
from durak_sim.engine.tally import (
    EngineJob,
    Seating,
    count_deal,
    count_defence,
    count_game,
    count_late_trumps,
    job_in,
    seat_result,
    seating_in,
)
from durak_sim.native.calls import call_strategy
from durak_sim.native.intrinsics import count, mix, no_vectors, pointer, watch
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Words
from durak_sim.notation import Move

LONGEST_MATCH = 10_000
DONE, STOPPED, FAILED = -1, -2, -3
STEP_WORDS = 5  # of `play_noting`
# A row of `play_deals`: these, then a score, an outcome and the trumps dealt for each seat.
ROW_START = ("first_attacker", "length", "ending", "fools")


@inline
def decide(game: Game, seating: Seating) -> Move:
    return call_strategy(seating.strategy[game.seat], seating.parameters[game.seat], game, game.legal)


@inline
def fail(order: EngineJob, move: Move) -> int:
    order.bad_move = move
    return FAILED


@inline
def play_bout(game: Game, shape: Shape, order: EngineJob, seating: Seating, tally: Any) -> int:
    """This is `apply` in a loop, unrolled by phase so that the processor can tell the decisions apart."""
    move = decide(game, seating)
    if not is_legal(game, shape, LEAD, move):
        return fail(order, move)
    phase = attack(game, shape, LEAD, move)
    while phase < TAKEN:
        if phase == DEFEND:
            move = decide(game, seating)
            if not is_legal(game, shape, DEFEND, move):
                return fail(order, move)
            phase = defend(game, shape, move)
        if phase == THROW:
            move = decide(game, seating)
            if not is_legal(game, shape, THROW, move):
                return fail(order, move)
            phase = attack(game, shape, THROW, move)
        elif phase == PILE or (shape.lead_set and phase == SET):
            phase = phase if shape.lead_set else PILE
            move = decide(game, seating)
            if not is_legal(game, shape, phase, move):
                return fail(order, move)
            phase = attack(game, shape, phase, move)
    if order.why:
        count_defence(game, order, seating, tally, phase == TAKEN)
    early = game.drawn < game.deck
    phase = close_bout(game, shape, phase == TAKEN)
    if order.why and early and game.drawn == game.deck:
        count_late_trumps(game, shape, order, seating, tally)
    return phase


@inline
def play_round(game: Game, shape: Shape, order: EngineJob, seating: Seating, tally: Any) -> bool:
    """Plays the dealt round to its end, or returns False with the game left where a strategy failed."""
    phase = LEAD
    while phase == LEAD:
        # Two copies of the bout: each call in them then keeps going to one strategy, which the processor predicts.
        if seating.entrant[game.attacker] & 1:
            phase = play_bout(game, shape, order, seating, tally)
        else:
            phase = play_bout(game, shape, order, seating, tally)
    return phase == OVER


@inline
def start_round(
    game: Game, shape: Shape, order: EngineJob, rotation: int, deal: int, number: int, shuffled: bool
) -> None:
    if not shuffled:
        shuffle(game, mix(mix(order.card_stream, deal), number))
    game.noise = mix(mix(order.noise_stream, deal), number << 16 | rotation)
    if number == 0:
        game.fools = 0
        for seat in range(shape.players):
            game.points[seat] = 0
    deal_hands(game, shape, next_attacker(game, shape, game.fools))


@inline
def match_is_over(game: Game, shape: Shape, rounds: int) -> bool:
    """Adds the penalty points of the round that has just ended."""
    most = 0
    for seat in range(shape.players):
        game.points[seat] += game.penalties[game.places[seat]]
        most = max(most, game.points[seat])
    return most >= game.target or rounds == LONGEST_MATCH


@inline
def write_row(game: Game, shape: Shape, order: EngineJob, rows: Any, number: int, first: int, length: int) -> None:
    at = number * (len(ROW_START) + 3 * shape.players)
    rows[at], rows[at + 1], rows[at + 2], rows[at + 3] = first, length, game.ending, game.fools
    for seat in range(shape.players):
        score, _, _, _, outcome = seat_result(game, shape, order, seat, 0)
        own = at + len(ROW_START) + 3 * seat
        rows[own], rows[own + 1], rows[own + 2] = score, outcome, order.dealt_trumps[seat]


@inline
def play_shaped(
    shape: Shape,
    table: Words,
    orders: Words,
    seatings: Words,
    start: int,
    stop: int,
    sums: Words,
    rows: Words,
    halt: Words,
) -> int:
    game, order, tally = game_in(table, 0), job_in(orders, 0), pointer(sums)
    number = 0
    no_vectors()
    for deal in range(start, stop):
        for index in range(len(seatings)):
            seating = seating_in(seatings, index)
            rounds = first = 0
            order.played = number
            while True:
                if watch(pointer(halt)):
                    return STOPPED
                start_round(game, shape, order, seating.rotation, deal, rounds, index > 0 and not order.matches)
                if rounds == 0:
                    first = game.attacker
                    for seat in range(shape.players):
                        order.dealt_trumps[seat] = count(game.hands[seat] & game.trumps)
                if order.why and game.drawn == game.deck:
                    count_late_trumps(game, shape, order, seating, tally)
                if not play_round(game, shape, order, seating, tally):
                    return FAILED
                rounds += 1
                if not order.matches or match_is_over(game, shape, rounds):
                    break
            length = rounds if order.matches else game.bout
            count_game(game, shape, order, seating, tally, first, length, score_unit(shape))
            if len(rows):
                write_row(game, shape, order, pointer(rows), number, first, length)
            number += 1
        count_deal(order, tally)
    return DONE


@inline
def has_shape(game: Game, shape: Shape) -> bool:
    own = shape_of(game)
    same_table = own.players == shape.players and own.stand_in == shape.stand_in and own.throwers == shape.throwers
    return same_table and not (own.lead_set or own.transfer)


@entry
def play_deals(
    table: Words, orders: Words, seatings: Words, start: int, stop: int, sums: Words, rows: Words, halt: Words
) -> int:
    """Plays each deal in each seating.

    Returns DONE, STOPPED if `halt` was set, or FAILED with the game left at a strategy's fault.
    """
    game = game_in(table, 0)
    no_vectors()
    # The same rules, compiled three times: twice with the commonest shapes as constants.
    if has_shape(game, duel_shape()):
        return play_shaped(duel_shape(), table, orders, seatings, start, stop, sums, rows, halt)
    if has_shape(game, teams_shape()):
        return play_shaped(teams_shape(), table, orders, seatings, start, stop, sums, rows, halt)
    return play_shaped(shape_of(game), table, orders, seatings, start, stop, sums, rows, halt)


@entry
def deal_round(table: Words, orders: Words, rotation: int, deal: int, number: int) -> bool:
    """Deals round `number` of a match, from 0, or returns False if the match is over."""
    game = game_in(table, 0)
    if number and match_is_over(game, shape_of(game), number):
        return False
    start_round(game, shape_of(game), job_in(orders, 0), rotation, deal, number, False)
    return True


@entry
def play_noting(table: Words, orders: Words, seatings: Words, index: int, steps: Words) -> bool:
    """Plays on until the round is over or `steps` is full, or returns False at a strategy's fault.

    Each step is (seat, phase, legal, transfers, move).
    """
    game = game_in(table, 0)
    shape, noted = shape_of(game), 0
    while game.phase != OVER and noted < len(steps):
        move = decide(game, seating_in(seatings, index))
        if not is_legal(game, shape, game.phase, move):
            fail(job_in(orders, 0), move)
            return False
        for column, value in enumerate((game.seat, game.phase, game.legal, game.transfers, move)):
            steps[noted, column] = value
        noted += 1
        apply(game, shape, move)
    return True
