"""One way in which a move goes on. The hidden cards are guessed, so it shows nothing that the player could not see."""

from collections.abc import Iterator, Sequence
from typing import Any

from durak_sim.game.cardsets import ALL
from durak_sim.game.match import points_after
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Move
from durak_sim.game.state import OVER, GameState
from durak_sim.judge.decisions import Decision
from durak_sim.judge.endings import Stakes
from durak_sim.lookahead.solver import UNKNOWN, solve_ranked
from durak_sim.lookahead.worlds import advance, play, sample, score
from durak_sim.players.compiled import ask_compiled
from durak_sim.players.entrant import Entrant
from durak_sim.records.frames import Frame, frames_of
from durak_sim.views.view import snapshot

GUESSES = 12
BOUTS_SHOWN = 3
SOLVER_NODES = 100_000


def _guess(decision: Decision, number: int) -> GameState:
    return GameState(sample(snapshot(decision.game), number))


def _best_move(game: GameState, seat: int, stakes: Stakes) -> Move | None:
    moves = legal_moves(game).values()
    ranks = {
        move: solve_ranked(play(game.array, move), seat, stakes.rival, stakes.ranking, SOLVER_NODES) for move in moves
    }
    return None if UNKNOWN in ranks.values() else (max if game.seat == seat else min)(ranks, key=ranks.__getitem__)


def _outcome(game: GameState, seat: int) -> float:
    """In a match it goes by the penalty points."""
    if not game.in_match:
        return score(game.array, seat)
    points = points_after(game)
    return sum(points) - 2 * sum(points[seat % 2 :: 2] if game.rules.teams else points[seat : seat + 1])


def _played_out(
    decision: Decision, number: int, move: Move, policy: Entrant, stakes: Stakes | None
) -> tuple[float, list[Move]]:
    """The outcome, and the moves to show: those of a few bouts, or all if the stock is gone."""
    game = _guess(decision, number)
    shown = []
    seat = decision.game.seat
    while True:
        if decision.game.drawn == game.rules.deck or game.bout < decision.game.bout + BOUTS_SHOWN:
            shown.append(move)
        advance(game.array, move)
        if game.phase == OVER:
            return _outcome(game, seat), shown
        best = _best_move(game, seat, stakes) if stakes else None
        move = ask_compiled(policy, game) if best is None else best


def continuation(decision: Decision, better: Move, policy: Entrant, stakes: Stakes | None) -> dict[str, Any]:
    """How the better move goes on: by the solver if it has `stakes`, and else on a guess at which it gains."""
    for number in range(GUESSES):
        gained, moves = _played_out(decision, number, better, policy, stakes)
        if stakes or gained > _played_out(decision, number, decision.moves[0], policy, None)[0]:
            break
    return {"guess": number, "moves": moves}


def _steps(game: GameState, moves: Sequence[Move]) -> Iterator[tuple[GameState, Move | None]]:
    for move in moves:
        yield game, move
        advance(game.array, move)
    yield game, None


def frames_after(decision: Decision, found: dict[str, Any]) -> list[Frame]:
    """The frames of a continuation, from after its first move."""
    seat = decision.game.seat
    frames = frames_of(_steps(_guess(decision, found["guess"]), found["moves"]), ALL, seat, seat)
    return frames[1:]
