"""Solving an open ending between two sides, however many players are left: alpha-beta with a memory and a budget.

One side plays for the highest worth of the finished round to one seat, and all others for the lowest; see `ends.py`.
Each search asks whether a `goal` can be forced, and answers with a bound: a worth that can be forced if it is at least
the goal, and else one that cannot be beaten.
"""

from typing import NamedTuple

import numpy as np

from durak_sim.game.bout import in_opening
from durak_sim.game.history import LONGEST_BOUT
from durak_sim.game.notation import Move
from durak_sim.game.round import apply
from durak_sim.game.seats import among, side_of
from durak_sim.game.state import LEAD, OVER, GameState, game_in, stock_size
from durak_sim.judge.ends import Ends, ends_for, range_of_worths, takes_can_go_on, worth_of_end
from durak_sim.lookahead.solver import DEEPEST, NO_MOVE, UNKNOWN, Node, has_key, next_move, restore, save
from durak_sim.lookahead.worlds import World, copy
from durak_sim.native.intrinsics import keep_alive, mix
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers, Scalar, Struct, reader

SMALLEST_MEMORY = 1 << 8  # entries
LARGEST_MEMORY = 1 << 21


class Step(Node):
    """A Node of the path, with what the search has found there so far."""

    bound = Scalar()  # the best, for whoever is asked
    key = Scalar()  # 0 for a position that is not kept in the memory
    check = Scalar()
    first_move = Scalar()  # that the memory suggests, or NO_MOVE
    is_begun = Scalar()  # whether that has been tried


class Known(Struct):
    """An entry of the memory. Two independent hashes of 63 bits stand for its position."""

    key = Scalar()
    check = Scalar()
    at_least = Scalar()
    at_most = Scalar()
    move = Scalar()  # that last settled the question there, or NO_MOVE


step_in = reader(Step)
known_in = reader(Known)
STEP_SIZE = Step.size
KNOWN_SIZE = Known.size


class Search(NamedTuple):
    ends: Ends
    path: Integers
    memory: Integers


@inline
def _small_facts(game: GameState) -> int:
    """All of a position that bears on its worth, but the cards and the seats' places, in one integer."""
    facts = game.takes_in_row if takes_can_go_on(game) else 0
    facts = facts << 6 | game.room
    facts = facts << 8 | game.playing
    for number in (game.phase, game.seat, game.attacker, game.defender, game.turn):
        facts = facts << 3 | number
    facts = facts << 3 | (game.leader if stock_size(game) else 0)
    return facts << 2 | stock_size(game) << 1 | in_opening(game)


@inline
def _note_key(game: GameState, step: Step) -> None:
    key = mix(_small_facts(game), game.table)
    check = mix(game.table, _small_facts(game))
    for seat in range(game.rules.players):
        fact = game.hands[seat]
        if not among(game.playing, seat):
            fact = -1 - game.places[seat]
        elif not fact and seat != game.defender:  # it will go out, in the order of the bout's last cards
            fact = -1 - LONGEST_BOUT - game.laid_last[seat] % 64
        key = mix(key, fact)
        check = mix(fact, check)
    step.key = key | 1
    step.check = check


@inline
def _entry_for(search: Search, step: Step) -> Known:
    return known_in(search.memory, step.check & (len(search.memory) - 1))  # its length is a power of two


@inline
def _is_ours(game: GameState, search: Search) -> bool:
    return among(side_of(game, search.ends.seat), game.seat)


@inline
def _enter(world: World, search: Search, step: Step, goal: int) -> int:
    """Returns the position's bound if that is known. Otherwise it readies the step, and returns UNKNOWN."""
    game = game_in(world, 0)
    if game.phase == OVER:
        return worth_of_end(game, search.ends)
    if game.phase == LEAD:
        least, most = range_of_worths(game, search.ends)
        if least >= goal or most < goal:
            return least if least >= goal else most
    step.key = 0
    step.first_move = NO_MOVE
    if has_key(game):
        _note_key(game, step)
        known = _entry_for(search, step)
        if known.key == step.key and known.check == step.check:
            if known.at_least >= goal:
                return known.at_least
            if known.at_most < goal:
                return known.at_most
            step.first_move = known.move
    save(world, step)
    step.is_begun = 0
    step.bound = -1 if _is_ours(game, search) else search.ends.most + 1
    return UNKNOWN


@inline
def _next_move(step: Step, trumps: int) -> Move:
    if not step.is_begun:
        step.is_begun = 1
        if step.first_move != NO_MOVE:
            return step.first_move
    move = next_move(step, trumps)
    return next_move(step, trumps) if move == step.first_move else move


@inline
def _remember(search: Search, step: Step, goal: int, move: Move) -> None:
    known = _entry_for(search, step)
    if known.key != step.key or known.check != step.check:
        known.key = step.key
        known.check = step.check
        known.at_least = 0
        known.at_most = search.ends.most
    known.move = move
    if step.bound >= goal:
        known.at_least = step.bound
    else:
        known.at_most = step.bound


@entry
def _search(world: World, search: Search, goal: int, budget: int) -> tuple[int, int]:
    """The bound of a world for this goal, or UNKNOWN, and the nodes that it took. It changes the world."""
    game = game_in(world, 0)
    depth = 0
    nodes = 0
    answer = _enter(world, search, step_in(search.path, 0), goal)
    if answer != UNKNOWN:
        return answer, nodes
    while True:
        step = step_in(search.path, depth)
        is_ours = _is_ours(game, search)
        is_settled = False
        if answer != UNKNOWN:
            step.bound = max(step.bound, answer) if is_ours else min(step.bound, answer)
            is_settled = (answer >= goal) == is_ours
        move = NO_MOVE if is_settled else _next_move(step, game.trumps)
        if move == NO_MOVE:
            if step.key:
                _remember(search, step, goal, step.move if is_settled else NO_MOVE)
            answer = step.bound
            if depth == 0:
                return answer, nodes
            depth -= 1
            restore(world, step_in(search.path, depth))
            continue
        if nodes >= budget or depth + 1 == DEEPEST:
            return UNKNOWN, nodes
        nodes += 1
        step.move = move
        apply(game, move)
        answer = _enter(world, search, step_in(search.path, depth + 1), goal)
        if answer == UNKNOWN:
            depth += 1
        else:
            restore(world, step)


@entry
def solve_moves(world: World, moves: Integers, seat: int, orders: Integers, memo: Integers, budget: int) -> Integers:
    """For each move, a finishing order that best play leads to, as `seat` is concerned, and its worth.

    The result has no rows if some move takes more nodes than the budget.
    """
    entries = SMALLEST_MEMORY
    while entries < min(budget // 4, LARGEST_MEMORY):
        entries *= 2
    ends = ends_for(world, seat, orders, memo)
    search = Search(ends, np.empty((DEEPEST, STEP_SIZE), np.int64), np.zeros((entries, KNOWN_SIZE), np.int64))
    least, most = range_of_worths(game_in(world, 0), ends)
    found = np.zeros((len(moves), 2), np.int64)
    goal = (least + most + 1) // 2
    for place, move in enumerate(moves):
        after = copy(world)
        apply(game_in(after, 0), move)
        left = budget
        low = least
        high = most
        while low < high:
            bound, nodes = _search(after, search, goal, left)
            if bound == UNKNOWN:
                return found[:0]
            left -= nodes
            if bound >= goal:
                low = bound
            else:
                high = bound
            goal = (low + high + 1) // 2
        found[place, 0] = ends.order_with[low]
        found[place, 1] = low
        goal = max(low, least + 1)  # the next move is often worth as much
    keep_alive(world)
    return found
