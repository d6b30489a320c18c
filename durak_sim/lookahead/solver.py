"""Exact endgames for two players: null-window alpha-beta with a memory (a transposition table) and a node budget.

A position's key holds its whole state, so there are no collisions. Transfers can bring a position back, but
each time with one more take in a row; that count is part of the key, so a cycle ends in the rules' stalemate.
"""

from typing import NamedTuple

import numpy as np

from durak_sim.game.bout import FIRST_BOUT
from durak_sim.game.cardsets import cheapest
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Move
from durak_sim.game.round import STALEMATE_TAKES, apply
from durak_sim.game.scoring import score_of, score_unit
from durak_sim.game.seats import among, only, side_of
from durak_sim.game.state import DEFEND, LEAD, MOVING_SIZE, OVER, SET, STALEMATE, GameState, game_in, stock_size
from durak_sim.lookahead.worlds import World, copy
from durak_sim.native.intrinsics import count, low_bit, mix, pointer
from durak_sim.native.jit import dual, entry, inline
from durak_sim.native.structs import Integers, Row, Scalar, Struct, reader
from durak_sim.views.view import View

# The ranks of the outcomes. Higher is better, and a stalemate is level.
LOSS, LEVEL, WIN = range(3)

# The answers to whether a rank can be forced.
NO = 0
YES = 1
UNKNOWN = -1

NO_MOVE = -1
DEEPEST = 2048  # moves from the start; a deeper search gives up
SMALLEST_MEMORY = 64  # entries
LARGEST_MEMORY = 1 << 20

# Where each small number lies in the last integer of a position's key. The phase has the lowest bits.
SEAT_AT = 3
ROOM_AT = 6
TAKES_AT = 12
OPENING_AT = 20
STOCK_AT = 21


class Solution(NamedTuple):
    exact: bool  # false if the world is no two-player endgame, or the budget ran out
    score: float
    move: Move  # a best move for the player who is asked
    nodes: int


class Node(Struct):
    """A position on the path being searched, and the moves not yet tried there."""

    state = Row(64)
    cards = Scalar()
    transfers = Scalar()
    shows = Scalar()
    may_pass = Scalar()
    move = Scalar()


class Bounds(Struct):
    """An entry of the memory: a position's key, and what is known of the rank that can be forced there."""

    mine = Scalar()
    theirs = Scalar()
    table = Scalar()
    rest = Scalar()
    at_least = Scalar()
    at_most = Scalar()


node_in = reader(Node)
bounds_in = reader(Bounds)


@dual
def solvable(view: View) -> bool:
    """Whether the stock is gone and two players are left, so that a card counter with this `view` knows both hands.

    >>> solvable(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0))
    True
    """
    return view.stock == 0 and count(view.playing) == 2


@inline
def rest_of_key(game: GameState, takes_matter: bool) -> int:
    """All of a position but the hands and the table, in one integer."""
    takes = game.takes_in_row if takes_matter else 0
    rest = game.phase | (game.seat << SEAT_AT) | (game.room << ROOM_AT) | (takes << TAKES_AT)
    if game.rules.opening == FIRST_BOUT and game.bout == 0:
        rest |= 1 << OPENING_AT
    return rest | (stock_size(game) << STOCK_AT)


@inline
def look_up(
    game: GameState, memory: Integers, me: int, other: int, takes_matter: bool, claim: bool
) -> tuple[Bounds, bool]:
    """The memory's entry for this position, and whether it is this position's. `claim` makes it so."""
    mine = game.hands[me]
    theirs = game.hands[other]
    rest = rest_of_key(game, takes_matter)
    hashed = mix(mix(mix(mine, theirs), game.table), rest)
    found = bounds_in(memory, hashed & (len(memory) - 1))  # its length is a power of two
    same = found.mine == mine and found.theirs == theirs and found.table == game.table and found.rest == rest
    if claim and not same:
        found.mine = mine
        found.theirs = theirs
        found.table = game.table
        found.rest = rest
        found.at_least = 0
        found.at_most = WIN
    return found, same


@inline
def has_key(game: GameState) -> bool:
    """Positions with cards waiting to be beaten are not stored: their key would need the cards' order."""
    return game.phase != DEFEND and game.phase != SET


@inline
def save(world: World, node: Node) -> None:
    game = game_in(world, 0)
    for place in range(MOVING_SIZE):
        node.state[place] = pointer(world)[place]
    node.cards = game.legal
    node.transfers = game.transfers
    node.shows = game.shows
    node.may_pass = game.phase != LEAD


@inline
def restore(world: World, node: Node) -> None:
    for place in range(MOVING_SIZE):
        pointer(world)[place] = node.state[place]


@inline
def next_move(node: Node, trumps: int) -> Move:
    """The next move to try: cheap cards first, and giving up last."""
    if node.cards:
        move = cheapest(node.cards, trumps)
        node.cards ^= move
    elif node.transfers:
        move = cheapest(node.transfers, trumps) | TRANSFER
        node.transfers &= ~move
    elif node.shows:
        move = node.shows | SHOW
        node.shows = 0
    else:
        move = PASS if node.may_pass else NO_MOVE
        node.may_pass = 0
    return move


@inline
def rank_of_end(game: GameState, me: int, other: int) -> int:
    mine = score_of(game, me)
    theirs = score_of(game, other)
    return LEVEL if game.ending == STALEMATE else LEVEL + (mine > theirs) - (mine < theirs)


@inline
def known_answer(game: GameState, memory: Integers, me: int, other: int, takes_matter: bool, goal: int) -> int:
    if game.phase == OVER:
        return YES if rank_of_end(game, me, other) >= goal else NO
    if has_key(game):
        found, same = look_up(game, memory, me, other, takes_matter, False)
        if same and (found.at_least >= goal or found.at_most < goal):
            return YES if found.at_least >= goal else NO
    return UNKNOWN


@inline
def can_reach(world: World, path: Integers, memory: Integers, me: int, goal: int, budget: int) -> tuple[int, int]:
    """Whether `me` can force the rank `goal` or better, and the nodes that it took to find out."""
    game = game_in(world, 0)
    other = low_bit(game.playing ^ only(me))
    # Without transfers the same attacker sheds a card at every take, which cannot go on for long.
    takes_matter = game.rules.transfer or game.takes_in_row + game.rules.deck >= STALEMATE_TAKES
    depth = nodes = 0
    save(world, node_in(path, 0))
    answer = UNKNOWN
    while True:
        node = node_in(path, depth)
        wanted = YES if game.seat == me else NO
        move = NO_MOVE if answer == wanted else next_move(node, game.trumps)
        if move == NO_MOVE:
            if has_key(game):
                found, _ = look_up(game, memory, me, other, takes_matter, True)
                if answer == YES:
                    found.at_least = goal
                else:
                    found.at_most = goal - 1
            if depth == 0:
                return answer, nodes
            depth -= 1
            restore(world, node_in(path, depth))
            continue
        if nodes >= budget or depth + 1 == DEEPEST:
            return UNKNOWN, nodes
        nodes += 1
        node.move = move
        apply(game, move)
        answer = known_answer(game, memory, me, other, takes_matter, goal)
        if answer == UNKNOWN:
            depth += 1
            save(world, node_in(path, depth))
        else:
            restore(world, node)


@inline
def solve_with(world: World, path: Integers, memory: Integers, seat: int, budget: int) -> Solution:
    game = game_in(world, 0)
    mover = game.seat
    nodes = 0
    if game.phase == OVER:
        return Solution(True, score_of(game, seat) / score_unit(game.rules), PASS, 0)
    if count(game.playing) != 2:
        return Solution(False, np.nan, PASS, 0)
    value = WIN
    while value > LOSS:
        answer, spent = can_reach(world, path, memory, mover, value, budget - nodes)
        nodes += spent
        if answer == UNKNOWN:
            return Solution(False, np.nan, PASS, nodes)
        if answer == YES:
            break
        value -= 1
    side = side_of(game, seat)
    points = score_of(game, seat)  # already settled for one who is out and has no partner
    if side & game.playing:
        points = value if among(side, mover) else WIN - value
    return Solution(True, points / score_unit(game.rules), node_in(path, 0).move, nodes)


NODE_SIZE = Node.size
BOUNDS_SIZE = Bounds.size


@dual
def memory_for(budget: int) -> Integers:
    entries = SMALLEST_MEMORY
    while entries < min(budget // 4, LARGEST_MEMORY):
        entries *= 2
    return np.zeros((entries, BOUNDS_SIZE), np.int64)


@entry
def solve_face_up(world: World, seat: int, budget: int) -> Solution:
    """Like `solve`, for a `seat` and within a `budget`, but the `world` may have a stock.

    Both players are then taken to see its order, and each other's hands.

    >>> world = sample(make_view(hand="7C 8C 9D JS QH AS", trump="6H", stock=1), 0)
    >>> solve(world, 0, 10**7).exact, solve_face_up(world, 0, 10**7).exact
    (False, True)
    """
    twin = copy(world)
    if not 0 <= seat < game_in(twin, 0).rules.players:
        raise ValueError("no such seat")
    return solve_with(twin, np.empty((DEEPEST, NODE_SIZE), np.int64), memory_for(budget), seat, budget)


@entry
def solve(world: World, seat: int, budget: int) -> Solution:
    """The score of `seat` under best play by both sides, in a `world` with two players left and no stock.

    It tries at most `budget` moves. The answer has `exact`, `score`, `move` and `nodes`.

    >>> world = sample(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0), 0)
    >>> solution = solve(world, 0, 10_000)
    >>> solution.exact, solution.score, show(solution.move)
    (True, 1.0, 'AS')
    """
    twin = copy(world)
    has_stock = stock_size(game_in(twin, 0)) > 0 and game_in(twin, 0).phase != OVER
    solution = solve_face_up(twin, seat, 0 if has_stock else budget)
    return Solution(False, np.nan, PASS, 0) if has_stock else solution
