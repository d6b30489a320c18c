"""Looking ahead: `champion` proposes a move, and another replaces it only on good evidence."""

from typing import Annotated, Any

import numpy as np

from durak_sim import Range, View, helper, strategy
from durak_sim.lookahead import moves, play, rollout, sample, solvable, solve
from durak_sim.strategies import champion

BATCH = 8  # samples between one weeding of the moves and the next
SOLVER_STEPS_A_MOVE = 3  # a step of the solver costs about a third of a move by `champion`


@helper
def endgame_move(view: View, world: Any, options: Any, budget: int) -> int:
    """Both hands are known. Of the moves that keep the best result, plays the one that does best if played out."""
    best = solve(world, view.seat, budget * SOLVER_STEPS_A_MOVE)
    if best.exact and best.score * (1 if view.rules.teams else view.players - 1) > 0.75:
        return best.move
    hopes = np.empty(len(options))
    for index in range(len(options)):
        hopes[index] = rollout(play(world, options[index]), champion, view.seat)
    for _ in range(len(options)):
        index = int(hopes.argmax())
        if not best.exact or best.score == 0 or options[index] == best.move:
            return options[index]
        if solve(play(world, options[index]), view.seat, budget * SOLVER_STEPS_A_MOVE).score == best.score:
            return options[index]
        hopes[index] = -1
    return best.move


@helper
def sampled_move(view: View, options: Any, budget: int, caution: float) -> int:
    """Plays each move out on the same samples, dropping those that lag. The first is the one to beat."""
    cost = view.stock + view.counts.sum() + 4  # about the moves in one playout
    gains, squares = np.zeros(len(options)), np.zeros(len(options))
    racing, samples, best = (1 << len(options)) - 2, 0, 0
    while racing and budget > 0:
        world = sample(view, samples)
        usual = rollout(play(world, options[0]), champion, view.seat)
        budget -= cost
        for index in range(1, len(options)):
            if racing >> index & 1:
                gain = rollout(play(world, options[index]), champion, view.seat) - usual
                gains[index] += gain
                squares[index] += gain * gain
                budget -= cost
        samples += 1
        if samples % BATCH == 0:
            for index in range(1, len(options)):
                lead = max(gains[best], 0.0) - gains[index]
                if lead > np.sqrt(squares[index]) or (samples > BATCH and squares[index] == 0):
                    racing &= ~(1 << index)
            best = 0
            for index in range(1, len(options)):
                if racing >> index & 1 and gains[index] > max(gains[best], caution * np.sqrt(squares[index])):
                    best = index
            if best and racing == 1 << best and gains[best] > 3 * np.sqrt(squares[best]):
                break
    return options[best]


@strategy
def search(
    view: View,
    budget: Annotated[int, Range(0, 10_000_000)] = 10_000,
    from_stock: Annotated[int, Range(0, 52)] = 6,
    caution: Annotated[float, Range(0, 5)] = 1.0,
) -> int:
    """Plays like champion, unless trying out the rest of the round shows a clearly better move.

    `budget` is the work for one decision, in moves played out. Nothing is searched while the stock is longer than
    `from_stock`. A move must gain `caution` standard errors over champion's own.
    """
    usual = champion(view)
    if view.stock > from_stock or not budget:
        return usual
    world = sample(view, 0)
    options = moves(world)
    if len(options) == 1:
        return usual
    for index in range(len(options)):
        if options[index] == usual:
            options[0], options[index] = usual, options[0]
    if solvable(view):
        return endgame_move(view, world, options, budget)
    return sampled_move(view, options, budget, caution)
