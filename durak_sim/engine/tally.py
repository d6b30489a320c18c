"""Counting results, in integers only, so that no total depends on how the deals were shared out.

A tally is one row of words:

    sums | squares | cross | lengths | outcomes | habits

`sums` has four measures for each group (the entrants, then the seats from the first attacker on) and then four
for the game as a whole. `squares` has the squares of the same, taken deal by deal: they give the intervals.
"""

from typing import Any

from durak_sim.engine.game import DECIDED, DRAW, STALEMATE, Game, Shape
from durak_sim.engine.round import score_of
from durak_sim.engine.seats import left_of, side_of
from durak_sim.native.intrinsics import count
from durak_sim.native.jit import inline
from durak_sim.native.structs import Row, Struct, Word, reader
from durak_sim.rules import MAX_PLAYERS

MEASURES = ("score", "win", "fool", "penalty")
WHOLE_GAME = ("draws", "stalemates", "length", "unused")
HABITS = ("defences", "takes", "picked_up", "late_hands", "late_trumps")
DEFENCES, TAKES, PICKED_UP, LATE_HANDS, LATE_TRUMPS = range(len(HABITS))
MOST_TRUMPS = 13
# After those, a pair for each number of trumps dealt: how many such hands, and their score.
HABIT_WORDS = len(HABITS) + 2 * (MOST_TRUMPS + 1)
LENGTH_BINS = 128
MATCH_WIN = 840  # a whole win; it splits evenly among any number of sides


class EngineJob(Struct):
    """What to play and where to count it."""

    card_stream = Word()
    noise_stream = Word()
    matches = Word()
    why = Word()
    entrants = Word()
    measures = Word()  # the length of `sums`
    lengths = Word()
    length_step = Word()
    outcomes = Word()
    outcome_bins = Word()
    habits = Word()
    played = Word()  # how many games came before the one at hand, in this call of the engine
    bad_move = Word()
    dealt_trumps = Row(MAX_PLAYERS)
    this_deal = Row(128)


class Seating(Struct):
    """One order of the entrants round the table."""

    strategy = Row(MAX_PLAYERS)  # addresses of code
    parameters = Row(MAX_PLAYERS)  # addresses of values
    entrant = Row(MAX_PLAYERS)
    rotation = Word()


job_in, seating_in = reader(EngineJob), reader(Seating)


@inline
def side_points(game: Game, shape: Shape, seat: int) -> int:
    points = 0
    for other in range(shape.players):
        points += game.points[other] * (side_of(shape, seat) >> other & 1)
    return points


@inline
def match_result(game: Game, shape: Shape, seat: int) -> tuple[int, int]:
    """A seat's score, which ranks sides by their points as a round ranks players by place, and its share of the win."""
    own, behind, level, ahead = side_points(game, shape, seat), 0, 0, 0
    for side in range(2 if shape.teams else shape.players):
        points = side_points(game, shape, side)
        behind += points > own
        level += points == own
        ahead += points < own
    return 2 * behind + level - 1, 0 if ahead else MATCH_WIN // level


@inline
def add_measures(order: EngineJob, group: int, score: int, win: int, fool: int, penalty: int) -> None:
    order.this_deal[4 * group] += score
    order.this_deal[4 * group + 1] += win
    order.this_deal[4 * group + 2] += fool
    order.this_deal[4 * group + 3] += penalty


@inline
def seat_result(game: Game, shape: Shape, order: EngineJob, seat: int, unit: int) -> tuple[int, int, int, int, int]:
    """Score, win, fool, penalty and outcome. The outcome of a round is the place; of a match, the points."""
    if order.matches:
        score, win = match_result(game, shape, seat)
        return score, win, int(game.points[seat] >= game.target), game.points[seat], game.points[seat]
    score, place = score_of(game, shape, seat), game.places[seat]
    return score, int(score == unit), game.fools >> seat & 1, game.penalties[place], place


@inline
def count_game(
    game: Game, shape: Shape, order: EngineJob, seating: Seating, tally: Any, first: int, length: int, unit: int
) -> None:
    entrants, outcomes, bins = order.entrants, order.outcomes, order.outcome_bins
    shared = False
    for steps in range(shape.players):
        seat = left_of(shape, first, steps)
        score, win, fool, penalty, outcome = seat_result(game, shape, order, seat, unit)
        shared |= 0 < win < MATCH_WIN
        entrant = seating.entrant[seat]
        add_measures(order, entrant, score, win, fool, penalty)
        add_measures(order, entrants + steps, score, win, fool, penalty)
        tally[outcomes + entrant * bins + outcome] += 1
        tally[outcomes + (entrants + steps) * bins + outcome] += 1
        if order.why:
            luck = order.habits + entrant * HABIT_WORDS + len(HABITS) + 2 * order.dealt_trumps[seat]
            tally[luck] += 1
            tally[luck + 1] += score
    # A match whose win is shared counts as a draw.
    ending = (DRAW if shared else DECIDED) if order.matches else game.ending
    add_measures(order, entrants + shape.players, ending == DRAW, ending == STALEMATE, length, 0)
    tally[order.lengths + min(length // order.length_step if order.matches else length, LENGTH_BINS - 1)] += 1


@inline
def count_deal(order: EngineJob, tally: Any) -> None:
    measures = order.measures
    # The product of the first two entrants' scores gives the interval of their difference.
    tally[2 * measures] += order.this_deal[0] * order.this_deal[4]
    for group in range(measures >> 2):
        for step in range(4):
            measure = 4 * group + step
            value = order.this_deal[measure]
            order.this_deal[measure] = 0
            tally[measure] += value
            tally[measures + measure] += value * value


@inline
def count_defence(game: Game, order: EngineJob, seating: Seating, tally: Any, taken: bool) -> None:
    habits = order.habits + seating.entrant[game.defender] * HABIT_WORDS
    tally[habits + DEFENCES] += 1
    tally[habits + TAKES] += taken
    tally[habits + PICKED_UP] += count(game.table) * taken


@inline
def count_late_trumps(game: Game, shape: Shape, order: EngineJob, seating: Seating, tally: Any) -> None:
    """The trumps in each hand at the moment when the stock runs out."""
    for seat in range(shape.players):
        habits = order.habits + seating.entrant[seat] * HABIT_WORDS
        tally[habits + LATE_HANDS] += 1
        tally[habits + LATE_TRUMPS] += count(game.hands[seat] & game.trumps)
