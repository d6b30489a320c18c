"""`master` proposes moves. Near the end of a round they are put to the solver, or played out on likely cards."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np

from durak_sim import Range, View, helper, strategy
from durak_sim.cards import count
from durak_sim.lookahead import moves, play, rollout, sample, solve_face_up
from durak_sim.network import load_weights, worths
from durak_sim.networks.beliefs import beliefs, likely_sample
from durak_sim.strategies import master

FOR_TWO, FOR_MANY = load_weights(Path(__file__).with_name("master.npy"))
FACTORS = np.load(Path(__file__).with_suffix(".npy")).astype(np.float64)  # of its beliefs
CANDIDATES = 3
MOST_DOUBT = 5.0  # a move that lacks more worth than this is not played out
REMEMBERED = 32  # samples whose scores are kept, since the same cards come up again when few are hidden
BATCH = 8  # samples between one weeding of the candidates and the next


@helper
def is_best_result(view: View, score: float) -> bool:
    """Of the two players who are left."""
    return score * (1 if view.rules.teams else view.players - 1) > 0.75


@helper
def hopeful_move(view: View, world: Any, options: Any, order: Any) -> int:
    """Of the moves that do best when they are played out, the one that the network likes best."""
    best, most = 0, -1.0
    for index in order:
        score = rollout(play(world, options[index]), master, view.seat)
        if score > most:
            best, most = index, score
        if is_best_result(view, score):
            break
    return options[best]


@helper
def proven_move(view: View, world: Any, options: Any, order: Any, nodes: int) -> int:
    """Every card can be counted. Of the moves that keep the best result, the one that the network likes best."""
    best = solve_face_up(world, view.seat, nodes)
    if not best.exact:
        return hopeful_move(view, world, options, order)
    if is_best_result(view, best.score):
        return best.move
    for index in order:
        if best.score == 0 or options[index] == best.move:
            return options[index]
        if solve_face_up(play(world, options[index]), view.seat, nodes).score == best.score:
            return options[index]
    return best.move


@helper
def same_cards(world: Any, other: Any) -> bool:
    """Two samples of one View that hold the same cards differ in a single word: their noise, which master ignores."""
    differences = 0
    for word in range(len(world)):
        differences += world[word] != other[word]
        if differences > 1:
            return False
    return True


@helper
def sampled_move(view: View, options: Any, order: Any, doubts: Any, samples: int, trust: float) -> int:
    """Plays the likeliest moves out on the same samples. One must gain more than the network doubts it."""
    gains, squares, racing = np.zeros(CANDIDATES), np.zeros(CANDIDATES), 0
    for place in range(1, min(len(order), CANDIDATES)):
        if doubts[order[place]] < MOST_DOUBT:
            racing |= 1 << place
    if not racing:
        return options[order[0]]
    odds = beliefs(view, FACTORS)
    worlds: list[Any] = []
    scores, played = np.zeros((REMEMBERED + 1, CANDIDATES)), 0
    while racing and played < samples:
        world, row = likely_sample(view, played, odds), 0
        while row < len(worlds) and not same_cards(world, worlds[row]):
            row += 1
        if row == len(worlds):
            for place in range(CANDIDATES):
                if place == 0 or racing >> place & 1:
                    scores[row, place] = rollout(play(world, options[order[place]]), master, view.seat)
            if row < REMEMBERED:
                worlds.append(world)
        played += 1
        for place in range(1, CANDIDATES):
            if racing >> place & 1:
                gain = scores[row, place] - scores[row, 0]
                gains[place] += gain
                squares[place] += gain * gain
                if played % BATCH == 0 and (gains[place] < -0.5 * np.sqrt(squares[place]) or squares[place] == 0):
                    racing ^= 1 << place
    best, most = 0, 0.0
    for place in range(1, CANDIDATES):
        if racing >> place & 1:
            lead = gains[place] - 0.5 * np.sqrt(squares[place]) - played * trust * doubts[order[place]]
            best, most = (place, lead) if lead > most else (best, most)
    return options[order[best]]


@strategy
def grandmaster(
    view: View,
    nodes: Annotated[int, Range(0, 100_000_000)] = 60_000,
    samples: Annotated[int, Range(0, 100_000)] = 32,
    from_stock: Annotated[int, Range(0, 52)] = 7,
    trust: Annotated[float, Range(0, 1)] = 0.01,
) -> int:
    """Plays like master, but works the ending out: exactly where it can, and otherwise by sampled playouts.

    `nodes` is the solver's budget for one decision, and `samples` that of the playouts. Nothing is searched while the
    stock is longer than `from_stock`. `trust` is the score that a move must gain for each unit of worth that it lacks.
    """
    if view.stock > from_stock:
        return master(view)
    world = sample(view, 0)
    options = moves(world)
    if len(options) == 1:
        return options[0]
    worth = worths(view, FOR_TWO if view.players == 2 else FOR_MANY, False)
    doubts, order = np.empty(len(options)), np.zeros(len(options), np.int64)
    for index in range(len(options)):
        place = 0
        for other in range(len(options)):
            place += worth[other] > worth[index] or (worth[other] == worth[index] and other < index)
        order[place] = index
    for index in range(len(options)):
        doubts[index] = worth[order[0]] - worth[index]
    # The last card of the stock lies face up, so a counter then knows both hands.
    if count(view.playing) == 2 and view.stock <= 1:
        return proven_move(view, world, options, order, nodes)
    return sampled_move(view, options, order, doubts, samples, trust)
