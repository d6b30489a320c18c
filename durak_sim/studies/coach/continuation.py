"""One way in which a move goes on. The hidden cards are guessed, so it shows nothing that the player could not see."""

from collections.abc import Iterator, Sequence
from typing import Any

from durak_sim.game.cardsets import ALL
from durak_sim.game.state import OVER, GameState
from durak_sim.judge.decisions import Decision
from durak_sim.lookahead.solver import solve_face_up
from durak_sim.lookahead.worlds import advance, sample, score
from durak_sim.notation import Move
from durak_sim.players.compiled import ask_compiled
from durak_sim.players.entrant import Entrant
from durak_sim.records.frames import Frame, frames_of
from durak_sim.views.view import snapshot

GUESSES, BOUTS_SHOWN, SOLVER_NODES = 12, 3, 100_000


def _guess(decision: Decision, number: int) -> GameState:
    return GameState(sample(snapshot(decision.game), number))


def _played_out(decision: Decision, number: int, move: Move, policy: Entrant, exact: bool) -> tuple[float, list[Move]]:
    """The score, and the moves to show: those of a few bouts, or all if the stock is gone."""
    game, shown = _guess(decision, number), []
    while True:
        if decision.game.drawn == game.rules.deck or game.bout < decision.game.bout + BOUTS_SHOWN:
            shown.append(move)
        advance(game.words, move)
        if game.phase == OVER:
            return score(game.words, decision.game.seat), shown
        solved = solve_face_up(game.words, game.seat, SOLVER_NODES) if exact else None
        move = solved.move if solved and solved.exact else ask_compiled(policy, game)


def continuation(decision: Decision, better: Move, policy: Entrant, exact: bool) -> dict[str, Any]:
    """How the better move goes on, on the first guess at which it does gain, or else on the last."""
    for number in range(1 if exact else GUESSES):
        gained, moves = _played_out(decision, number, better, policy, exact)
        if exact or gained > _played_out(decision, number, decision.moves[0], policy, exact)[0]:
            break
    return {"guess": number, "moves": moves}


def _steps(game: GameState, moves: Sequence[Move]) -> Iterator[tuple[GameState, Move | None]]:
    for move in moves:
        yield game, move
        advance(game.words, move)
    yield game, None


def frames_after(decision: Decision, found: dict[str, Any]) -> list[Frame]:
    """The frames of a continuation, from after its first move."""
    seat = decision.game.seat
    frames = frames_of(_steps(_guess(decision, found["guess"]), found["moves"]), ALL, seat, seat)
    return frames[1:]
