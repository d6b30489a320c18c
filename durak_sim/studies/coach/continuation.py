"""A continuation: one example of how a game goes on after the better move.

The hidden cards are guessed, so it shows nothing that the player could not see. The policy is the strategy that
plays every seat. `stakes` are what the last two players play for, and are given only if the ending was solved.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.game.cardsets import ALL
from durak_sim.game.match import points_after
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Move
from durak_sim.game.seats import by_teams, team_number
from durak_sim.game.state import OVER, GameState
from durak_sim.judge.decisions import Decision
from durak_sim.judge.endings import Stakes
from durak_sim.lookahead.solver import UNKNOWN, solve_ranked
from durak_sim.lookahead.worlds import advance, play, sample, score
from durak_sim.players.compiled import ask_compiled
from durak_sim.players.entrant import Entrant
from durak_sim.records.frames import Frame, frames_of
from durak_sim.views.view import snapshot

MOST_GUESSES = 12  # guesses that are tried to find one where the better move gains; failing that, the last is shown
BOUTS_SHOWN = 3  # while there is a stock; an ending is shown whole
SOLVER_BUDGET = 100_000  # nodes for each move; if the solver needs more, the policy chooses the move


class _Playout(NamedTuple):
    outcome: float  # for the player who decided; higher is better
    shown: list[Move]


def _guess(decision: Decision, number: int) -> GameState:
    """The decision's position with the hidden cards dealt at random. The same `number` gives the same deal."""
    return GameState(sample(snapshot(decision.game), number))


def _solved_move(game: GameState, seat: int, stakes: Stakes) -> Move | None:
    """The best move of whoever is to play, or None if the solver cannot finish.

    A rank orders the outcomes for `seat`, which therefore wants the highest rank, and its rival the lowest.
    """
    ranks = {}
    for move in legal_moves(game).values():
        world = play(game.array, move)
        ranks[move] = solve_ranked(world, seat, stakes.rival, stakes.ranking, SOLVER_BUDGET)
    if UNKNOWN in ranks.values():
        return None
    if game.seat == seat:
        return max(ranks, key=lambda move: ranks[move])
    return min(ranks, key=lambda move: ranks[move])


def _next_move(game: GameState, seat: int, policy: Entrant, stakes: Stakes | None) -> Move:
    """The solver's move if there are `stakes` and it finds one, and else the policy's."""
    if stakes is not None:
        move = _solved_move(game, seat, stakes)
        if move is not None:
            return move
    return ask_compiled(policy, game)


def _outcome(end: GameState, seat: int) -> float:
    """The seat's score in the round. In a match it is the other sides' penalty points minus its own side's."""
    if not end.in_match:
        return score(end.array, seat)
    points = points_after(end)
    if end.rules.teams:
        points_of_team = by_teams(points)[team_number(seat)]
        ours = sum(points_of_team)
    else:
        ours = points[seat]
    theirs = sum(points) - ours
    return theirs - ours


def _play_out(decision: Decision, guess: int, move: Move, policy: Entrant, stakes: Stakes | None) -> _Playout:
    """Makes the move on one guess, and plays the round to its end."""
    game = _guess(decision, guess)
    seat = decision.game.seat
    stock_is_gone = decision.game.drawn == game.rules.deck
    first_bout_not_shown = decision.game.bout + BOUTS_SHOWN
    shown = []
    while True:
        if stock_is_gone or game.bout < first_bout_not_shown:
            shown.append(move)
        advance(game.array, move)
        if game.phase == OVER:
            return _Playout(_outcome(game, seat), shown)
        move = _next_move(game, seat, policy, stakes)


def continuation(decision: Decision, better: Move, policy: Entrant, stakes: Stakes | None) -> Json:
    """Returns the number of a guess and the moves to show from `better` on, as a manifest stores them.

    With `stakes` the solver plays, on the first guess. Without them the policy plays, on the first guess where the
    better move does better than the played move, or else on the last guess.
    """
    played = decision.moves[0]
    for guess in range(MOST_GUESSES):
        after_better = _play_out(decision, guess, better, policy, stakes)
        if stakes is not None:
            break
        after_played = _play_out(decision, guess, played, policy, stakes=None)
        if after_better.outcome > after_played.outcome:
            break
    return {"guess": guess, "moves": after_better.shown}


def _walk(game: GameState, moves: Sequence[Move]) -> Iterator[tuple[GameState, Move | None]]:
    """Makes the moves. It yields the game before each with that move, and lastly with None."""
    for move in moves:
        yield game, move
        advance(game.array, move)
    yield game, None


def frames_after(decision: Decision, stored: Json) -> list[Frame]:
    """The frames of a stored continuation, from after its first move."""
    seat = decision.game.seat
    steps = _walk(_guess(decision, stored["guess"]), stored["moves"])
    _, *after_first_move = frames_of(steps, secret=ALL, you=seat, open_seat=seat)
    return after_first_move
